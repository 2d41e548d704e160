//! Where new directives go, and which old ones they replace.
//!
//! A function owns the directives in its body and in the comments that touch it. Its new ones go where the first of
//! those stood, or else under its `define`. Those for anything else go where the prefix's old ones stood, or at the end.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Observation;
use super::outline::{functions, without_comment};
use super::patterns::Check;
use crate::filecheck::{locate_directives, without_byte_order_mark};

/// Keeps FileCheck from refusing a prefix that is left with nothing to check.
const ANYTHING: &[u8] = b"{{.*}}";

pub(super) struct Block<'a> {
    /// `None` if the block checks a whole input.
    pub(super) function: Option<&'a [u8]>,
    pub(super) prefix: &'a str,
    pub(super) patterns: Vec<Check>,
}

struct OldDirective<'a> {
    prefix: &'a str,
    column: usize,
}

pub(super) struct Draft<'a> {
    test: &'a [u8],
    /// Each with its line break.
    lines: Vec<&'a [u8]>,
    leader: &'a [u8],
    prefixes: Vec<&'a str>,
    /// By line.
    old: BTreeMap<usize, OldDirective<'a>>,
    /// The lines whose directives new ones replace.
    replaced: HashSet<usize>,
    /// By the line before which they go.
    new: BTreeMap<usize, Vec<&'a Block<'a>>>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(
        test: &'a [u8],
        observations: &'a [Observation],
        blocks: &'a [Block<'a>],
        leader: &'a [u8],
    ) -> Self {
        let ends_no_line = |byte: &u8, next: &u8| *byte != b'\n' && (*byte != b'\r' || *next == b'\n');
        let lines = without_byte_order_mark(test).chunk_by(ends_no_line).collect();
        let (old, replaced, new) = Default::default();
        let mut draft = Self { test, lines, leader, prefixes: Vec::new(), old, replaced, new };
        for Observation { options, .. } in observations {
            draft.prefixes.extend(options.check_prefixes());
            for (line, found) in locate_directives(&draft.lines, options).into_iter().enumerate() {
                draft.old.extend(found.map(|(column, prefix)| (line, OldDirective { prefix, column })));
            }
        }
        draft.place(blocks);
        draft
    }

    fn place(&mut self, blocks: &'a [Block<'a>]) {
        let is_comment = |line: &&[u8]| without_comment(line).trim_ascii().is_empty() && !line.trim_ascii().is_empty();
        let (mut homes, mut owned) = (HashMap::new(), HashSet::new());
        for function in functions(&self.lines) {
            let above = self.lines[..function.lines.start].iter().rev().take_while(|line| is_comment(line)).count();
            let below = self.lines[function.lines.end..].iter().take_while(|line| is_comment(line)).count();
            // A comment that touches two functions is the second one's.
            let is_followed =
                self.lines.get(function.lines.end + below).is_some_and(|line| !line.trim_ascii().is_empty());
            let reach = function.lines.start - above..function.lines.end + if is_followed { 0 } else { below };
            let own: Vec<usize> = self.old.range(reach).map(|(line, _)| *line).collect();
            homes.entry(function.name).or_insert(own.first().copied().unwrap_or(function.lines.start + 1));
            owned.extend(own);
        }

        let home = |block: &Block| homes.get(block.function?).copied();
        let homed: HashSet<&str> =
            blocks.iter().filter(|block| home(block).is_some()).map(|block| block.prefix).collect();
        let whole: HashSet<&str> =
            blocks.iter().map(|block| block.prefix).filter(|prefix| !homed.contains(prefix)).collect();
        for block in blocks {
            let first_old = || self.old.iter().find(|(_, old)| old.prefix == block.prefix).map(|(line, _)| *line);
            // A function that the commands made has no place among those of the test, and goes unchecked.
            let place = if whole.contains(block.prefix) { first_old().or(Some(self.lines.len())) } else { home(block) };
            if let Some(line) = place {
                self.new.entry(line).or_default().push(block);
            }
        }
        let is_filler = |line: usize, old: &OldDirective| {
            self.lines[line][old.column + old.prefix.len()..].strip_prefix(b": ").map(<[u8]>::trim_ascii)
                == Some(ANYTHING)
        };
        let replaced = self
            .old
            .iter()
            .filter(|&(line, old)| owned.contains(line) || whole.contains(old.prefix) || is_filler(*line, old));
        self.replaced = replaced.map(|(line, _)| *line).collect();
    }

    /// The updated test. Old directives that no new ones replace, such as those for globals, stay if `keeps_others`.
    pub(super) fn text(&self, keeps_others: bool) -> Vec<u8> {
        let line_break = self.lines.first().and_then(|line| line_break_of(line)).unwrap_or(b"\n");
        let mut text = self.test[..self.test.len() - without_byte_order_mark(self.test).len()].to_vec();
        let mut used = HashSet::new();
        for index in 0..=self.lines.len() {
            for block in self.new.get(&index).into_iter().flatten().filter(|block| !block.patterns.is_empty()) {
                used.insert(block.prefix);
                text.extend(block.patterns.iter().flat_map(|check| self.directive(block.prefix, check, line_break)));
            }
            let Some(line) = self.lines.get(index) else { break };
            match self.old.get(&index) {
                Some(old) if !keeps_others || self.replaced.contains(&index) => {
                    let code = self.code_before(&line[..old.column]);
                    text.extend(if code.is_empty() { Vec::new() } else { [code, line_break].concat() });
                }
                old => {
                    used.extend(old.map(|old| old.prefix));
                    text.extend([*line, if line_break_of(line).is_some() { &[][..] } else { line_break }].concat());
                }
            }
        }
        for prefix in self.prefixes.iter().filter(|prefix| used.insert(prefix)) {
            text.extend([self.leader, b" ", prefix.as_bytes(), b": ", ANYTHING].concat().trim_ascii_start());
            text.extend(line_break);
        }
        if line_break_of(self.test).is_none() && text.ends_with(line_break) {
            text.truncate(text.len() - line_break.len());
        }
        text
    }

    /// What stands before the comment that holds a directive.
    fn code_before<'t>(&self, before: &'t [u8]) -> &'t [u8] {
        let comment = if self.leader.is_empty() { None } else { memchr::memmem::rfind(before, self.leader) };
        let code = before[..comment.unwrap_or(before.len())].trim_ascii_end();
        if code.iter().all(|byte| b" \t;/#".contains(byte)) { &[] } else { code }
    }

    fn directive(&self, prefix: &str, (suffix, pattern): &Check, line_break: &[u8]) -> Vec<u8> {
        let name = format!("{}{prefix}{:<8}", if self.leader.is_empty() { "" } else { " " }, format!("{suffix}:"));
        [self.leader, name.as_bytes(), pattern, line_break].concat()
    }
}

fn line_break_of(line: &[u8]) -> Option<&'static [u8]> {
    ["\r\n", "\n", "\r"].into_iter().map(str::as_bytes).find(|ending| line.ends_with(ending))
}
