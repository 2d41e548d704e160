//! Finding the leftmost, longest match of a program.
//!
//! A literal search picks the places worth trying. From there every path through the forks is followed, but no fork
//! twice at one position, since what can follow is the same: time is linear in the input. Only a back reference makes
//! what follows depend on the path, and that work has a budget.

use std::ops::Range;

use memchr::{memmem, memrchr};
use rustc_hash::FxHashSet;

use super::{Match, Program, Step};

/// Forks that may depend on a group's text: in one attempt, and in a search for each byte of the input.
const BUDGET: usize = 1 << 20;
const BUDGET_PER_BYTE: usize = 64;

pub(in crate::filecheck) struct TooCostly;

/// A text that every match holds on its first line.
#[derive(Clone, Copy)]
struct Landmark<'a> {
    text: &'a [u8],
    is_first: bool,
}

impl Program {
    pub(in crate::filecheck) fn find(&self, input: &[u8]) -> Result<Option<Match>, TooCostly> {
        // A pattern that is only empty variables would check nothing.
        if self.steps.is_empty() {
            return Ok(None);
        } else if let [Step::Text(text)] = &self.steps[..] {
            return Ok(memmem::find(input, text).map(|at| Match { whole: at..at + text.len(), groups: Vec::new() }));
        }
        let mut search = Search::new(self, input);
        let Some(Landmark { text, is_first }) = self.landmark() else { return search.try_each(0..input.len() + 1) };
        let (finder, mut untried) = (memmem::Finder::new(text), 0);
        while let Some(place) = finder.find(&input[untried..]).map(|offset| untried + offset) {
            let line_start = || memrchr(b'\n', &input[untried..place]).map_or(untried, |end| untried + end + 1);
            if let Some(found) = search.try_each(if is_first { place } else { line_start() }..place + 1)? {
                return Ok(Some(found));
            }
            untried = place + 1;
        }
        Ok(None)
    }

    /// The longest, as it is likely the rarest.
    fn landmark(&self) -> Option<Landmark<'_>> {
        let mut best: Option<Landmark> = None;
        for (index, step) in self.steps.iter().enumerate() {
            if let Step::Text(text) = step
                && best.is_none_or(|best| text.len() > best.text.len())
            {
                best = Some(Landmark { text, is_first: index == 0 });
            }
            match step {
                Step::Text(text) if text.contains(&b'\n') => break,
                Step::OneOf(set) if set.contains(b'\n') => break,
                _ => {}
            }
        }
        best
    }
}

#[derive(Clone, Copy)]
struct Path {
    step: usize,
    position: usize,
    /// Names the bounds that the groups have had since the first repeated one began; zero before that.
    bounds: usize,
}

struct Search<'a> {
    program: &'a Program,
    input: &'a [u8],
    /// A fork is resumed before any earlier one, so the groups before it still have the bounds that they had.
    groups: Vec<Range<usize>>,
    pending: Vec<Path>,
    /// A bit for each step and each position from `origin`.
    visited: Vec<u64>,
    origin: usize,
    visited_with_bounds: FxHashSet<(usize, usize, usize)>,
    latest_bounds: usize,
    budget: usize,
}

impl<'a> Search<'a> {
    fn new(program: &'a Program, input: &'a [u8]) -> Self {
        Self {
            program,
            input,
            groups: vec![0..0; program.groups],
            pending: Vec::new(),
            visited: Vec::new(),
            origin: 0,
            visited_with_bounds: FxHashSet::default(),
            latest_bounds: 0,
            budget: BUDGET + BUDGET_PER_BYTE * input.len(),
        }
    }

    fn try_each(&mut self, starts: Range<usize>) -> Result<Option<Match>, TooCostly> {
        starts.into_iter().find_map(|start| self.longest_from(start).transpose()).transpose()
    }

    fn longest_from(&mut self, start: usize) -> Result<Option<Match>, TooCostly> {
        if (start - self.origin) * self.program.steps.len() >= self.visited.len() * 64 {
            self.visited.clear();
            self.origin = start;
        }
        self.visited_with_bounds.clear();
        let mut best: Option<Match> = None;
        self.pending.push(Path { step: 0, position: start, bounds: 0 });
        while let Some(path) = self.pending.pop() {
            if let Some(end) = self.follow(path).filter(|&end| best.as_ref().is_none_or(|best| end > best.whole.end)) {
                best = Some(Match { whole: start..end, groups: self.groups.clone() });
            }
            if self.budget == 0 || self.visited_with_bounds.len() > BUDGET {
                return Err(TooCostly);
            }
        }
        Ok(best)
    }

    /// Takes the preferred side of each fork, and returns where the match ends.
    fn follow(&mut self, mut path: Path) -> Option<usize> {
        let is_word = |byte: Option<&u8>| byte.is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        while let Some(step) = self.program.steps.get(path.step) {
            let (before, after) = self.input.split_at(path.position);
            let length_of = |text: &[u8]| after.starts_with(text).then_some(text.len());
            path.position += match step {
                Step::OneOf(set) => set.contains(*after.first()?).then_some(1)?,
                Step::Text(text) => length_of(text)?,
                Step::Again(group) => length_of(&self.input[self.groups[*group].clone()])?,
                Step::LineStart => matches!(before.last(), None | Some(b'\n')).then_some(0)?,
                Step::LineEnd => matches!(after.first(), None | Some(b'\n')).then_some(0)?,
                Step::WordStart => (!is_word(before.last()) && is_word(after.first())).then_some(0)?,
                Step::WordEnd => (is_word(before.last()) && !is_word(after.first())).then_some(0)?,
                Step::Fork(distance) => {
                    self.is_first_visit(path)
                        .then(|| self.pending.push(Path { step: path.step + distance, ..path }))?;
                    0
                }
                Step::Jump(distance) => {
                    path.step = path.step.wrapping_add_signed(*distance);
                    continue;
                }
                Step::GroupStart(group) | Step::GroupEnd(group) => {
                    let range = &mut self.groups[*group];
                    *(if matches!(step, Step::GroupStart(_)) { &mut range.start } else { &mut range.end }) =
                        path.position;
                    if self.program.first_repeated.is_some_and(|first| first <= *group) {
                        self.latest_bounds += 1;
                        path.bounds = self.latest_bounds;
                    }
                    0
                }
            };
            path.step += 1;
        }
        Some(path.position)
    }

    fn is_first_visit(&mut self, Path { step, position, bounds }: Path) -> bool {
        if bounds != 0 {
            self.budget = self.budget.saturating_sub(1);
            return self.visited_with_bounds.insert((step, position, bounds));
        }
        let index = (position - self.origin) * self.program.steps.len() + step;
        if index / 64 >= self.visited.len() {
            self.visited.resize(index / 64 + 1, 0);
        }
        let (word, bit) = (&mut self.visited[index / 64], 1 << (index % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }
}
