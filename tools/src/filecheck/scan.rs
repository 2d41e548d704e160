//! Finding the directive on a line: a prefix that begins a word, perhaps a suffix and `{LITERAL}`, and a colon.

use super::Options;
use super::cursor::{Cursor, Parsed};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Matches this many times, each anywhere after the last.
    Anywhere(usize),
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
}

pub(super) const SUFFIXES: [(&str, Kind); 6] = [
    ("NEXT", Kind::Next),
    ("SAME", Kind::Same),
    ("EMPTY", Kind::Empty),
    ("NOT", Kind::Not),
    ("DAG", Kind::Dag),
    ("LABEL", Kind::Label),
];

/// A directive whose pattern is still text.
#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    /// From the prefix to the colon, which is left out.
    pub(super) name: Cursor<'a>,
    pub(super) prefix: &'a str,
    pub(super) kind: Kind,
    pub(super) is_literal: bool,
    pub(super) pattern: Cursor<'a>,
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_'
}

pub(super) struct Scanner<'a> {
    pub(super) prefixes: Vec<&'a str>,
    pub(super) comment_prefixes: Vec<&'a str>,
    /// Whether any prefix begins with the byte.
    is_initial: [bool; 256],
}

impl<'a> Scanner<'a> {
    pub(super) fn new(options: &'a Options) -> Self {
        let (mut prefixes, comment_prefixes) = (options.check_prefixes(), options.comment_prefixes());
        prefixes.sort_by_key(|prefix| std::cmp::Reverse(prefix.len()));
        let mut is_initial = [false; 256];
        for initial in prefixes.iter().chain(&comment_prefixes).filter_map(|prefix| prefix.bytes().next()) {
            is_initial[usize::from(initial)] = true;
        }
        Self { prefixes, comment_prefixes, is_initial }
    }

    /// The line's first directive, unless a comment prefix comes before it.
    pub(super) fn directive(&self, mut line: Cursor<'a>) -> Parsed<Option<Found<'a>>> {
        loop {
            let skipped = line.take_while(|byte| !self.is_initial[usize::from(byte)]);
            if line.is_empty() {
                return Ok(None);
            }
            let (start, word) = (line, line.take_while(is_word_byte));
            if word.is_empty() {
                line.next();
            } else if skipped.last().is_some_and(|&byte| is_word_byte(byte)) {
                continue;
            } else if line.starts_with(":") && self.comment_prefixes.iter().any(|prefix| prefix.as_bytes() == word) {
                return Ok(None);
            }
            for prefix in self.prefixes.iter().filter(|prefix| word.starts_with(prefix.as_bytes())) {
                if let Some(found) = directive_at(start, prefix)? {
                    return Ok(Some(found));
                }
            }
        }
    }
}

/// `start` begins with `prefix`.
fn directive_at<'a>(mut start: Cursor<'a>, prefix: &'a str) -> Parsed<Option<Found<'a>>> {
    let mut text = start;
    text.take(prefix.len());
    let has_underscore = text.eat("_");
    let kind = if !has_underscore && !text.eat("-") {
        Kind::Anywhere(1)
    } else if text.eat("COUNT-") {
        match text.count() {
            Some(count @ 1..=0x7fff_ffff) if matches!(text.peek(), Some(b':' | b'{')) => Kind::Anywhere(count),
            _ => return start.fail(format!("expected a count from 1 up and a colon, as in '{prefix}-COUNT-2:'")),
        }
    } else if let Some(&(suffix, kind)) = SUFFIXES.iter().find(|(suffix, _)| text.eat(suffix)) {
        let is_second_suffix = |(other, _): &(&str, Kind)| {
            let mut text = text;
            let refused = matches!(
                (suffix, *other),
                ("NOT", "NEXT" | "SAME" | "EMPTY" | "DAG") | ("NEXT" | "SAME" | "EMPTY" | "DAG", "NOT")
            );
            refused && text.eat("-") && text.eat(other) && text.eat(":")
        };
        if SUFFIXES.iter().any(is_second_suffix) {
            return start.fail("-NOT does not combine with another suffix");
        }
        kind
    } else {
        return Ok(None);
    };

    let is_literal = text.eat("{");
    while is_literal && text.skip_blanks().eat("LITERAL") && text.skip_blanks().eat(",") {}
    let modifiers = start.rest()[..text.offset() - start.offset()].trim_ascii_end();
    if is_literal && !(modifiers.ends_with(b"LITERAL") && text.eat("}")) {
        return Ok(None);
    }
    let end = text.offset();
    match text.eat(":") {
        true if has_underscore => start.fail(format!("a suffix follows '{prefix}-', not '{prefix}_'")),
        true => Ok(Some(Found { name: start.take(end - start.offset()), prefix, kind, is_literal, pattern: text })),
        false => Ok(None),
    }
}
