//! The differences between texts that FileCheck does not see.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;

static CRLF: LazyLock<Finder> = LazyLock::new(|| Finder::new("\r\n"));
static TWO_SPACES: LazyLock<Finder> = LazyLock::new(|| Finder::new("  "));

pub(crate) fn without_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// CRLF becomes LF and, unless `is_strict`, each run of spaces and tabs one space.
pub(super) fn plain<'a>(text: impl Into<Cow<'a, [u8]>>, is_strict: bool) -> Cow<'a, [u8]> {
    let mut text = text.into();
    remove_each(&mut text, &CRLF, |_| 1);
    if !is_strict {
        if memchr::memchr(b'\t', &text).is_some() {
            text.to_mut().iter_mut().for_each(|byte| *byte = if *byte == b'\t' { b' ' } else { *byte });
        }
        remove_each(&mut text, &TWO_SPACES, |rest| rest.iter().take_while(|&&byte| byte == b' ').count() - 1);
    }
    text
}

/// Wherever `finder` finds something, removes as many bytes as `length` says of the text from there on.
fn remove_each(text: &mut Cow<[u8]>, finder: &Finder, length: impl Fn(&[u8]) -> usize) {
    let (mut kept, mut read) = (0, 0);
    while let Some(place) = finder.find(&text[read..]).map(|distance| read + distance) {
        text.to_mut().copy_within(read..place, kept);
        kept += place - read;
        read = place + length(&text[place..]);
    }
    if kept != read {
        text.to_mut().drain(kept..read);
    }
}
