//! Where the functions of a module's text are. The text need not be valid, so it is not parsed.

use std::ops::Range;

pub(super) struct Function<'a> {
    pub(super) name: &'a [u8],
    pub(super) lines: Range<usize>,
}

pub(super) fn functions<'a>(lines: &[&'a [u8]]) -> Vec<Function<'a>> {
    let (mut functions, mut depth) = (Vec::<Function>::new(), 0);
    let mut is_open = false;
    for (index, line) in lines.iter().enumerate() {
        let code = without_comment(line).trim_ascii();
        if code.strip_prefix(b"define").is_some_and(|rest| rest.first().is_none_or(u8::is_ascii_whitespace)) {
            functions.push(Function { name: b"", lines: index..index });
            (is_open, depth) = (true, 0);
        }
        let Some(function) = functions.last_mut().filter(|_| is_open) else { continue };
        function.lines.end = index + 1;
        for token in tokens(code) {
            match token {
                [b'@', ..] if function.name.is_empty() => function.name = token,
                b"{" => depth += 1,
                b"}" => depth -= 1,
                _ => {}
            }
        }
        is_open = depth > 0 || function.name.is_empty() || !code.ends_with(b"}");
    }
    functions
}

pub(super) fn without_comment(line: &[u8]) -> &[u8] {
    &line[..tokens(line).take_while(|token| *token != b";").map(<[u8]>::len).sum()]
}

/// Cuts a line into strings, names with their sigils, and single bytes.
pub(super) fn tokens(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let sigil = usize::from(b"%@!#".contains(rest.first()?));
        let length = match &rest[sigil..] {
            [b'"', string @ ..] => memchr::memchr(b'"', string).map_or(string.len() + 1, |end| end + 2),
            name if sigil == 1 => {
                name.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"-$._".contains(byte)).count()
            }
            _ => 1,
        };
        rest.split_off(..sigil + length)
    })
}
