//! The differences between texts that FileCheck does not see.

use std::borrow::Cow;

use super::cursor::is_blank;

pub(crate) fn without_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// CRLF becomes LF and, unless `is_strict`, each run of spaces and tabs one space.
pub(super) fn plain(text: &[u8], is_strict: bool) -> Cow<'_, [u8]> {
    let has_returns = memchr::memchr(b'\r', text).is_some();
    let mut text = Cow::Borrowed(text);
    if has_returns {
        let is_kept = |&(index, &byte): &(usize, &u8)| byte != b'\r' || text.get(index + 1) != Some(&b'\n');
        text = text.iter().enumerate().filter(is_kept).map(|(_, &byte)| byte).collect();
    }
    if !is_strict {
        squeeze_blanks(text.to_mut());
    }
    text
}

/// Free of branches, as blanks come too irregularly to be predicted.
fn squeeze_blanks(text: &mut Vec<u8>) {
    let (mut length, mut follows_blank) = (0, false);
    for index in 0..text.len() {
        let blank = is_blank(text[index]);
        text[length] = if blank { b' ' } else { text[index] };
        length += usize::from(!(blank & follows_blank));
        follows_blank = blank;
    }
    text.truncate(length);
}
