//! One directive's pattern: literal text, regular expressions and variables.

use std::collections::HashMap;
use std::ops::Range;

use regex::bytes::RegexBuilder;

pub(super) type Variables = HashMap<String, Vec<u8>>;

enum Part {
    /// In the syntax of the `regex` crate; literal text is escaped.
    Regex(String),
    Definition {
        name: String,
        regex: String,
    },
    Use(String),
}

pub(super) struct Pattern(Vec<Part>);

fn escaped(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!(r"\x{byte:02x}")).collect()
}

/// POSIX takes a brace that begins no repetition, and a `[` in a class, literally. The `regex` crate does not.
fn from_posix(regex: &[u8]) -> String {
    let (text, mut translated, mut in_class) = (String::from_utf8_lossy(regex), String::new(), false);
    let mut characters = text.char_indices();
    while let Some((index, character)) = characters.next() {
        let rest = &text[index + character.len_utf8()..];
        match character {
            '\\' => translated.extend([Some('\\'), characters.next().map(|(_, next)| next)].into_iter().flatten()),
            '[' if in_class && rest.starts_with(':') => {
                translated.extend(
                    std::iter::once('[')
                        .chain(characters.by_ref().map(|(_, next)| next).take_while(|&next| next != ']'))
                        .chain([']']),
                );
            }
            '[' if in_class => translated.push_str(r"\["),
            '{' if !rest.starts_with(|next: char| next.is_ascii_digit()) => translated.push_str(r"\{"),
            _ => {
                in_class = character == '[' || in_class && character != ']';
                translated.push(character);
            }
        }
    }
    format!("(?:{translated})")
}

/// The length of a variable's text, up to the `]]` that is outside any character class.
fn variable_length(text: &[u8]) -> Option<usize> {
    let mut depth = 0usize;
    (0..text.len()).find(|&index| {
        let is_end = depth == 0 && text[index..].starts_with(b"]]");
        depth = (depth + usize::from(text[index] == b'[')).saturating_sub(usize::from(text[index] == b']'));
        is_end
    })
}

impl Pattern {
    pub(super) fn parse(mut text: &[u8]) -> Result<Self, String> {
        let mut parts = Vec::new();
        while let Some(first) = text.first() {
            let (part, length) = if let Some(rest) = text.strip_prefix(b"{{") {
                let end = rest.windows(2).position(|pair| pair == b"}}").ok_or("this '{{' is never closed")?;
                (Part::Regex(from_posix(&rest[..end])), end + 4)
            } else if let Some(rest) = text.strip_prefix(b"[[").filter(|rest| !rest.starts_with(b"[")) {
                let end = variable_length(rest).ok_or("this '[[' is never closed")?;
                let mut pieces = rest[..end].splitn(2, |&byte| byte == b':');
                let name = String::from_utf8_lossy(pieces.next().unwrap_or_default()).into_owned();
                if name.is_empty()
                    || !name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
                {
                    return Err(format!("'{name}' is not the name of a string variable"));
                }
                (
                    pieces
                        .next()
                        .map_or(Part::Use(name.clone()), |regex| Part::Definition { name, regex: from_posix(regex) }),
                    end + 4,
                )
            } else {
                (Part::Regex(escaped(&[*first])), 1)
            };
            parts.push(part);
            text = &text[length..];
        }
        Ok(Self(parts))
    }

    /// The first match within `range` of `input`, which also defines the pattern's variables.
    pub(super) fn find(
        &self,
        input: &[u8],
        range: Range<usize>,
        variables: &mut Variables,
    ) -> Result<Option<Range<usize>>, String> {
        // A variable that is used where it is defined is captured twice, and the two captures are compared.
        let (mut source, mut groups) = (String::new(), Vec::<(&str, &str)>::new());
        for part in &self.0 {
            let (name, regex) = match part {
                Part::Regex(regex) => {
                    source += regex;
                    continue;
                }
                Part::Definition { name, regex } => (name.as_str(), regex.as_str()),
                Part::Use(name) if let Some(&earlier) = groups.iter().find(|group| group.0 == name) => earlier,
                Part::Use(name) => {
                    source +=
                        &escaped(variables.get(name).ok_or_else(|| format!("the variable '{name}' is not defined"))?);
                    continue;
                }
            };
            source += &format!("(?<group{}>{regex})", groups.len());
            groups.push((name, regex));
        }
        let regex =
            RegexBuilder::new(&source).unicode(false).multi_line(true).build().map_err(|error| error.to_string())?;

        let mut start = range.start;
        while let Some(found) = (start <= range.end).then(|| regex.captures_at(&input[..range.end], start)).flatten() {
            let (whole, mut defined) = (found.get_match().range(), Variables::new());
            let agrees = |(index, &(name, _)): (usize, &(&str, &str))| {
                let text = &found[format!("group{index}").as_str()];
                *defined.entry(name.to_owned()).or_insert_with(|| text.to_vec()) == text
            };
            if groups.iter().enumerate().all(agrees) {
                variables.extend(defined);
                return Ok(Some(whole));
            }
            start = whole.start + 1;
        }
        Ok(None)
    }
}
