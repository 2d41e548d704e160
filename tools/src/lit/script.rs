//! The lines of a test that speak to the runner.

use memchr::memmem;

use crate::filecheck::without_byte_order_mark;

pub(super) const KEYWORDS: [&str; 7] = ["RUN:", "REQUIRES:", "UNSUPPORTED:", "XFAIL:", "DEFINE:", "REDEFINE:", "END."];

/// Commands are bytes, since an argument need not be UTF-8.
pub(super) struct Command {
    pub(super) line: usize,
    pub(super) text: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Script {
    pub(super) commands: Vec<Command>,
    pub(super) requires: Vec<String>,
    pub(super) unsupported: Vec<String>,
    pub(super) expected_to_fail: Vec<String>,
    /// What stands before the first `RUN:`, and so begins a comment in this file.
    pub(super) comment_leader: Vec<u8>,
}

impl Script {
    pub(super) fn parse(test: &[u8]) -> Result<Self, String> {
        let (mut script, mut definitions) = (Self::default(), Vec::<(Vec<u8>, Vec<u8>)>::new());
        let mut entries = entries(without_byte_order_mark(test));
        while let Some(Entry { line, leader, keyword, value }) = entries.next() {
            let mut text = value.to_vec();
            while text.pop_if(|last| *last == b'\\').is_some() {
                let next = entries.next().filter(|next| next.keyword == keyword);
                let next = next.ok_or(format!("line {line} ends in '\\', but no '{keyword}' line goes on with it"))?;
                text = [text.trim_ascii_end(), b" ", next.value].concat();
            }
            let conditions = match keyword {
                "REQUIRES:" => &mut script.requires,
                "UNSUPPORTED:" => &mut script.unsupported,
                "XFAIL:" => &mut script.expected_to_fail,
                "RUN:" => {
                    if script.commands.is_empty() {
                        script.comment_leader = leader.trim_ascii().to_vec();
                    }
                    // Later definitions may use earlier ones.
                    let text = definitions.iter().rev().fold(text, |text, (name, value)| replaced(&text, name, value));
                    script.commands.push(Command { line, text });
                    continue;
                }
                _ => {
                    let (name, value) = definition(&text).ok_or(format!("line {line}: expected '%{{name}} = text'"))?;
                    match definitions.iter_mut().find(|known| known.0 == name) {
                        Some(known) => known.1 = value,
                        None => definitions.push((name, value)),
                    }
                    continue;
                }
            };
            let list = String::from_utf8_lossy(&text);
            conditions.extend(list.split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned));
        }
        Ok(script)
    }
}

struct Entry<'a> {
    line: usize,
    leader: &'a [u8],
    keyword: &'static str,
    value: &'a [u8],
}

/// The first keyword of each line, up to `END.`.
fn entries(test: &[u8]) -> impl Iterator<Item = Entry<'_>> {
    let occurrences = |keyword: &'static str| memmem::find_iter(test, keyword).map(move |place| (place, keyword));
    let mut found: Vec<(usize, &str)> = KEYWORDS.into_iter().flat_map(occurrences).collect();
    found.sort_unstable();
    let (mut line, mut end) = (1, 0);
    let entry = move |(place, keyword): (usize, &'static str)| {
        let before = test.get(end..place)?;
        let leader = before.rsplit(|byte| b"\r\n".contains(byte)).next()?;
        let value = test[place + keyword.len()..].split(|byte| b"\r\n".contains(byte)).next()?;
        // `CHECK-DEFINE:` is FileCheck's, and `END.` may close a sentence.
        let ends_word = leader.last().is_some_and(|&last| last.is_ascii_alphanumeric() || last == b'_')
            || matches!(leader, [.., b'A'..=b'Z' | b'0'..=b'9', b'-']);
        if ends_word || keyword == "END." && !value.trim_ascii().is_empty() {
            return None;
        }
        (line, end) = (line + memchr::memchr_iter(b'\n', before).count(), place + keyword.len() + value.len());
        Some(Entry { line, leader, keyword, value: value.trim_ascii() })
    };
    found.into_iter().filter_map(entry).take_while(|entry| entry.keyword != "END.")
}

fn definition(text: &[u8]) -> Option<(Vec<u8>, Vec<u8>)> {
    let (name, value) = text.split_at(memchr::memchr(b'=', text)?);
    let name = name.trim_ascii();
    (name.starts_with(b"%{") && name.ends_with(b"}")).then(|| (name.to_vec(), value[1..].trim_ascii().to_vec()))
}

pub(super) fn replaced(text: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let (mut result, mut done) = (Vec::new(), 0);
    for place in memmem::find_iter(text, old) {
        result.extend([&text[done..place], new].concat());
        done = place + old.len();
    }
    result.extend(&text[done..]);
    result
}
