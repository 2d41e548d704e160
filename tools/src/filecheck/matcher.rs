//! Matching the directives against the input, in order.
//!
//! Labels are found first and cut the input into sections, which are checked each on its own, so that one failure hides
//! no other. Within a section every search begins where the last match ended, and `^` matches there too.

use std::ops::Range;

use super::Options;
use super::directive::{Checks, Directive};
use super::regex::TooCostly;
use super::scan::Kind;
use super::variables::{Sort, Variables};

/// Later ones would scroll the first out of sight.
const MAX_MISMATCHES: usize = 10;

pub(super) enum Problem {
    /// With the pattern's literal texts, by which to guess what was meant.
    NotFound(Vec<Vec<u8>>),
    /// The pattern is in the input, but must not be there.
    Found(&'static str, Range<usize>),
    /// The pattern cannot be searched for.
    Unusable(String),
}

pub(super) struct Mismatch<'a> {
    pub(super) directive: &'a Directive<'a>,
    pub(super) problem: Problem,
    pub(super) searched: Range<usize>,
    pub(super) notes: Vec<String>,
}

type Matched<'a, T> = Result<T, Box<Mismatch<'a>>>;

pub(super) fn mismatches<'a>(checks: &'a Checks<'a>, input: &'a [u8], options: &'a Options) -> Vec<Mismatch<'a>> {
    let lowered = options.ignore_case.then(|| input.to_ascii_lowercase());
    let mut matcher = Matcher {
        input,
        searched: lowered.as_deref().unwrap_or(input),
        options,
        variables: checks.variables.clone(),
        implicit_nots: &checks.implicit_nots,
        forbidden: Vec::new(),
        position: 0,
    };
    let mut mismatches = Vec::new();
    let mut sections = checks.directives.split_inclusive(|directive| directive.kind == Kind::Label);
    while mismatches.len() < MAX_MISMATCHES {
        let section = sections.next().unwrap_or_default();
        let label = section.last().filter(|last| last.kind == Kind::Label);
        let end = match label.map(|label| matcher.expect(label, matcher.position..input.len())) {
            Some(Ok(matched)) => matched.end,
            Some(Err(mismatch)) => {
                mismatches.push(*mismatch);
                break;
            }
            None => input.len(),
        };
        mismatches.extend(matcher.match_section(section, end).err().map(|mismatch| *mismatch));
        if label.is_none() {
            break;
        } else if options.enable_var_scope {
            matcher.variables.forget_locals();
        }
        matcher.position = end;
    }
    mismatches
}

struct Matcher<'a, 's> {
    input: &'a [u8],
    /// The input, in lower case if case is ignored.
    searched: &'s [u8],
    options: &'a Options,
    variables: Variables<'a>,
    implicit_nots: &'a [Directive<'a>],
    /// The `-NOT`s since the last match.
    forbidden: Vec<&'a Directive<'a>>,
    /// Where the last match ended.
    position: usize,
}

impl<'a> Matcher<'a, '_> {
    fn match_section(&mut self, section: &'a [Directive<'a>], end: usize) -> Matched<'a, ()> {
        self.forbidden.clear();
        self.forbidden.extend(self.implicit_nots);
        for group in section.chunk_by(|first, second| first.kind == Kind::Dag && second.kind == Kind::Dag) {
            match group[0].kind {
                Kind::Not => self.forbidden.push(&group[0]),
                Kind::Dag => self.match_in_any_order(group, end)?,
                Kind::Label => return self.match_in_turn(&group[0], end),
                _ => {
                    self.match_in_turn(&group[0], end)?;
                    self.forbidden.extend(self.implicit_nots);
                }
            }
        }
        self.advance_over(end..end)
    }

    fn match_in_turn(&mut self, directive: &'a Directive<'a>, end: usize) -> Matched<'a, ()> {
        let mut matched = self.expect(directive, self.position..end)?;
        matched.start += usize::from(directive.kind == Kind::Empty);
        if let Kind::Anywhere(count) = directive.kind {
            for done in 1..count {
                let next = self.expect(directive, matched.end..end).map_err(|mut mismatch| {
                    mismatch.notes.push(format!("{done} of the {count} matches were found"));
                    mismatch
                })?;
                // An empty match repeats itself for ever.
                if std::mem::replace(&mut matched.end, next.end) == next.end {
                    break;
                }
            }
        }
        let line_breaks =
            || memchr::memchr2_iter(b'\n', b'\r', &self.input[self.position..matched.start]).take(2).count();
        let complaint = match directive.kind {
            Kind::Next | Kind::Empty if line_breaks() != 1 => "this is not on the line after the last match",
            Kind::Same if line_breaks() != 0 => "this is not on the line of the last match",
            _ => return self.advance_over(matched),
        };
        Err(self.mismatch(directive, Problem::Found(complaint, matched), self.position..end))
    }

    /// The matches must not overlap.
    fn match_in_any_order(&mut self, group: &'a [Directive<'a>], end: usize) -> Matched<'a, ()> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        for directive in group {
            let (mut start, mut index) = (self.position, 0);
            loop {
                let matched = self.expect(directive, start..end)?;
                index += taken[index..].partition_point(|other| other.end <= matched.start);
                match taken.get(index) {
                    Some(other) if other.start < matched.end && !self.options.allow_deprecated_dag_overlap => {
                        (start, index) = (other.end, index + 1);
                    }
                    _ => break taken.insert(index, matched),
                }
            }
        }
        let whole = taken.into_iter().reduce(|first, second| first.start.min(second.start)..first.end.max(second.end));
        whole.map_or(Ok(()), |whole| self.advance_over(whole))
    }

    /// Accepts a match, if nothing forbidden stands before it.
    fn advance_over(&mut self, matched: Range<usize>) -> Matched<'a, ()> {
        let skipped = self.position..matched.start;
        for directive in std::mem::take(&mut self.forbidden) {
            if let Some(found) = self.find(directive, skipped.clone())? {
                return Err(self.mismatch(
                    directive,
                    Problem::Found("this is excluded, but is in the input", found),
                    skipped,
                ));
            }
        }
        self.position = matched.end;
        Ok(())
    }

    fn expect(&mut self, directive: &'a Directive<'a>, range: Range<usize>) -> Matched<'a, Range<usize>> {
        self.find(directive, range.clone())?.ok_or_else(|| {
            let program = directive.pattern.program(&self.variables).unwrap_or_default();
            self.mismatch(directive, Problem::NotFound(program.texts().map(<[u8]>::to_vec).collect()), range)
        })
    }

    /// The first match within `range`, which also defines the pattern's variables.
    fn find(&mut self, directive: &'a Directive<'a>, range: Range<usize>) -> Matched<'a, Option<Range<usize>>> {
        let search = || {
            let mut program = directive.pattern.program(&self.variables)?;
            if self.options.ignore_case {
                program.lower_texts();
            }
            let complaint = |TooCostly| "there are too many ways to match the variables of this line".to_owned();
            program.find(&self.searched[range.clone()]).map_err(complaint)
        };
        let found = search().map_err(|message| self.mismatch(directive, Problem::Unusable(message), range.clone()))?;
        let Some(found) = found else { return Ok(None) };
        for ((name, sort), group) in directive.pattern.definitions().zip(found.groups) {
            let text = &self.input[range.start..][group];
            match sort {
                Sort::Text => _ = self.variables.texts.insert(name, text),
                Sort::Number(format) => _ = self.variables.numbers.insert(name, format.read(text)),
            }
        }
        Ok(Some(range.start + found.whole.start..range.start + found.whole.end))
    }

    fn mismatch(&self, directive: &'a Directive<'a>, problem: Problem, searched: Range<usize>) -> Box<Mismatch<'a>> {
        Box::new(Mismatch { directive, problem, searched, notes: directive.pattern.describe_uses(&self.variables) })
    }
}
