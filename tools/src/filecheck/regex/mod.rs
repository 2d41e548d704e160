//! The regular expressions of FileCheck: POSIX extended ones, over bytes.
//!
//! The `regex` crate does not fit. POSIX takes the longest match where it takes the first, a variable used on the line
//! that defines it is a back reference, and a pattern is mostly searched for once, so compiling must cost next to nothing.

mod parse;
mod search;

use std::ops::Range;

pub(super) use self::parse::Regex;
pub(super) use self::search::TooCostly;

#[derive(Clone, Copy, Default)]
struct ByteSet([u64; 4]);

impl ByteSet {
    fn insert(&mut self, byte: u8) {
        self.0[usize::from(byte / 64)] |= 1 << (byte % 64);
    }

    fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] >> (byte % 64) & 1 != 0
    }

    /// Every other byte of a line.
    fn negated(mut self) -> Self {
        self.insert(b'\n');
        Self(self.0.map(|word| !word))
    }
}

/// Distances are relative to the step, so that lists of steps can be joined and repeated.
#[derive(Clone)]
enum Step {
    OneOf(ByteSet),
    /// Prefers the next step, but may go this far ahead instead.
    Fork(usize),
    Jump(isize),
    LineStart,
    LineEnd,
    WordStart,
    WordEnd,
    // No fork skips the following steps and no loop holds them: every match takes each exactly once.
    Text(Vec<u8>),
    GroupStart(usize),
    GroupEnd(usize),
    /// The text of a group, again.
    Again(usize),
}

/// A sequence of texts, regexes and groups to search for.
#[derive(Default)]
pub(super) struct Program {
    steps: Vec<Step>,
    groups: usize,
    /// The first group that must occur again.
    first_repeated: Option<usize>,
}

pub(super) struct Match {
    pub(super) whole: Range<usize>,
    /// In the order in which they were pushed.
    pub(super) groups: Vec<Range<usize>>,
}

impl Program {
    pub(super) fn push_text(&mut self, text: &[u8]) {
        match self.steps.last_mut() {
            Some(Step::Text(earlier)) => earlier.extend(text),
            _ if text.is_empty() => {}
            _ => self.steps.push(Step::Text(text.to_vec())),
        }
    }

    pub(super) fn push_regex(&mut self, regex: &Regex) {
        self.steps.extend_from_slice(&regex.0);
    }

    /// Captures whatever `contents` pushes.
    pub(super) fn push_group<T>(&mut self, contents: impl FnOnce(&mut Self) -> T) -> T {
        let group = self.groups;
        self.groups += 1;
        self.steps.push(Step::GroupStart(group));
        let outcome = contents(self);
        self.steps.push(Step::GroupEnd(group));
        outcome
    }

    pub(super) fn push_again(&mut self, group: usize) {
        self.first_repeated = Some(self.first_repeated.map_or(group, |first| first.min(group)));
        self.steps.push(Step::Again(group));
    }

    /// Makes the program fit an input in lower case. Regexes see to that when they are parsed.
    pub(super) fn lower_texts(&mut self) {
        for step in &mut self.steps {
            if let Step::Text(text) = step {
                text.make_ascii_lowercase();
            }
        }
    }

    /// The texts that every match holds.
    pub(super) fn texts(&self) -> impl Iterator<Item = &[u8]> {
        self.steps.iter().filter_map(|step| if let Step::Text(text) = step { Some(&text[..]) } else { None })
    }
}
