//! Lines that look like a directive but are none, and so would silently check nothing.
//!
//! Only the first word of a line is judged. Tests often hold directives for several prefixes that resemble one another
//! (`AVX1` and `AVX2`, `CHECK-DBG` and `CHECK-DAG`), so the shorter a word, the fewer slips count as a misspelling of it,
//! and a prefix that the test passes to FileCheck somewhere is never one.

use std::cell::OnceCell;

use memchr::memmem;

use super::cursor::{Cursor, Parsed};
use super::scan::{SUFFIXES, Scanner, is_word_byte};

pub(super) struct NearMisses<'a> {
    test: &'a [u8],
    scanner: &'a Scanner<'a>,
    /// The words that follow `check-prefix` on any line.
    other_prefixes: OnceCell<Vec<&'a [u8]>>,
}

impl<'a> NearMisses<'a> {
    pub(super) fn new(test: &'a [u8], scanner: &'a Scanner<'a>) -> Self {
        Self { test, scanner, other_prefixes: OnceCell::new() }
    }

    /// `line` holds no directive.
    pub(super) fn refuse(&self, mut line: Cursor) -> Parsed<()> {
        line.take_while(|byte| !byte.is_ascii_alphanumeric());
        let start = line;
        let word = line.take_while(is_word_byte);
        if !word.iter().any(u8::is_ascii_uppercase) && !word.contains(&b'-') {
            return Ok(());
        }
        let word = str::from_utf8(word).expect("a word is ASCII");
        match self.scanner.prefixes.iter().find_map(|prefix| meant(word, line, prefix)) {
            Some(meant) if !self.belongs_elsewhere(word) => start.fail(format!(
                "this looks like a directive but is none; write '{meant}:', or begin a remark with '{}:'",
                self.scanner.comment_prefixes[0]
            )),
            _ => Ok(()),
        }
    }

    fn belongs_elsewhere(&self, word: &str) -> bool {
        let words_after = |place: usize| {
            let line = self.test[place..].split(|&byte| byte == b'\n').next().unwrap_or_default();
            line.split(|&byte| !is_word_byte(byte))
        };
        let others = self
            .other_prefixes
            .get_or_init(|| memmem::find_iter(self.test, "check-prefix").flat_map(words_after).collect());
        let is_other = |prefix: &str| {
            !self.scanner.prefixes.contains(&prefix)
                && (others.contains(&prefix.as_bytes()) || self.scanner.comment_prefixes.contains(&prefix))
        };
        is_other(word) || is_other(split_suffix(word).0)
    }
}

/// The directive that `word`, followed by `rest`, seems meant to be.
fn meant(word: &str, mut rest: Cursor, prefix: &str) -> Option<String> {
    let has_colon = rest.starts_with(":");
    let (head, suffix) = split_suffix(word);
    if head == prefix {
        if suffix.is_empty() && rest.skip_blanks().peek().is_some_and(|byte| byte.is_ascii_uppercase()) {
            let next = String::from_utf8_lossy(rest.take_while(is_word_byte));
            if rest.starts_with(":") && SUFFIXES.iter().any(|(suffix, _)| *suffix == next) {
                return Some(format!("{prefix}-{next}"));
            }
        }
        // Prose may well begin with a prefix such as `LICM`, and the input may be in the test.
        let lacks_colon = !suffix.is_empty() || prefix.starts_with("CHECK") || rest.starts_with(":");
        return (lacks_colon && !has_colon).then(|| word.to_owned());
    } else if !has_colon {
        return None;
    } else if is_slip(head, prefix) || !suffix.is_empty() && head.eq_ignore_ascii_case(prefix) {
        return Some(format!("{prefix}{suffix}"));
    }
    let tail = word.get(prefix.len()..).filter(|_| word[..prefix.len()].eq_ignore_ascii_case(prefix))?;
    let tail = tail.trim_start_matches(['-', '_']).to_ascii_uppercase();
    let uncounted = tail.trim_end_matches(|last: char| last.is_ascii_digit()).trim_end_matches(['-', '_']);
    if uncounted == "COUNT" || is_slip(uncounted, "COUNT") {
        return Some(format!("{prefix}-COUNT-<n>"));
    }
    let close = SUFFIXES.iter().find(|(suffix, _)| tail == *suffix || is_slip(&tail, suffix))?;
    Some(format!("{prefix}-{}", close.0))
}

/// Splits off a well-spelled suffix, with its dash.
fn split_suffix(word: &str) -> (&str, &str) {
    let known = |(suffix, _): &(&str, _)| word.strip_suffix(suffix)?.strip_suffix('-');
    let counted = || word.trim_end_matches(|last: char| last.is_ascii_digit()).strip_suffix("-COUNT-");
    word.split_at(SUFFIXES.iter().find_map(known).or_else(counted).map_or(word.len(), str::len))
}

/// Whether `word` is `right` with one slip of the fingers.
fn is_slip(word: &str, right: &str) -> bool {
    let common =
        |pairs: &mut dyn Iterator<Item = (u8, u8)>| pairs.take_while(|(first, second)| first == second).count();
    let front = common(&mut word.bytes().zip(right.bytes()));
    let back = common(&mut word[front..].bytes().rev().zip(right[front..].bytes().rev()));
    let (typed, wanted) = (&word.as_bytes()[front..word.len() - back], &right.as_bytes()[front..right.len() - back]);
    let is_keyword = right == "CHECK" || right == "COUNT" || SUFFIXES.iter().any(|(suffix, _)| *suffix == right);
    let is_distinctive = right.len() >= if is_keyword { 4 } else { 6 };
    // Families of prefixes differ in digits, or at the end.
    typed.iter().chain(wanted).all(u8::is_ascii_alphabetic)
        && match (typed, wanted) {
            ([first, second], [third, fourth]) => first == fourth && second == third && (is_keyword || right.len() > 3),
            ([extra], []) if right.as_bytes()[..front].last() == Some(extra) => is_keyword || is_distinctive,
            ([_], []) => is_distinctive && back != 0,
            ([] | [_], [_]) => is_distinctive && (is_keyword || back != 0),
            _ => false,
        }
}
