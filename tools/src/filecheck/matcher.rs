//! Matching a list of directives against the input, in order.

use std::ops::Range;

use super::Mismatch;
use super::directive::{Directive, Kind};
use super::pattern::Variables;

pub(super) struct Matcher<'a> {
    input: &'a [u8],
    variables: Variables,
    always_forbidden: &'a [Directive],
    /// The `-NOT`s since the last match.
    forbidden: Vec<&'a Directive>,
    /// Where the last match ended.
    position: usize,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(input: &'a [u8], always_forbidden: &'a [Directive]) -> Self {
        Self { input, variables: Variables::new(), always_forbidden, forbidden: Vec::new(), position: 0 }
    }

    /// Each label is found first, and the directives before it must match before it.
    pub(super) fn run(mut self, directives: &'a [Directive]) -> Result<(), Mismatch> {
        for section in directives.split_inclusive(|directive| directive.kind == Kind::Label) {
            let end = match section.last().filter(|last| last.kind == Kind::Label) {
                Some(label) => self.expect(label, self.position..self.input.len())?.end,
                None => self.input.len(),
            };
            for group in section.chunk_by(|first, second| first.kind == Kind::Dag && second.kind == Kind::Dag) {
                match group[0].kind {
                    Kind::Not => self.forbidden.push(&group[0]),
                    Kind::Dag => self.match_in_any_order(group, end)?,
                    Kind::Anywhere(count) => (0..count).try_for_each(|_| self.match_next(&group[0], end))?,
                    _ => self.match_next(&group[0], end)?,
                }
            }
        }
        self.advance_over(self.input.len()..self.input.len())
    }

    fn find(&mut self, directive: &Directive, range: Range<usize>) -> Result<Option<Range<usize>>, Mismatch> {
        directive.pattern.find(self.input, range, &mut self.variables).or_else(|message| directive.fail(&message, None))
    }

    fn expect(&mut self, directive: &Directive, range: Range<usize>) -> Result<Range<usize>, Mismatch> {
        let next_text =
            range.start + self.input[range.clone()].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
        self.find(directive, range)?
            .map_or_else(|| directive.fail("this is not in the input", Some((next_text, "the search began here"))), Ok)
    }

    /// Accepts a match, if nothing forbidden stands before it.
    fn advance_over(&mut self, matched: Range<usize>) -> Result<(), Mismatch> {
        for directive in std::mem::take(&mut self.forbidden).into_iter().chain(self.always_forbidden) {
            if let Some(found) = self.find(directive, self.position..matched.start)? {
                return directive.fail("something that is excluded is in the input", Some((found.start, "it is here")));
            }
        }
        self.position = matched.end;
        Ok(())
    }

    fn match_next(&mut self, directive: &Directive, end: usize) -> Result<(), Mismatch> {
        let start = (self.position + usize::from(directive.kind == Kind::Empty)).min(end);
        let matched = self.expect(directive, start..end)?;
        let line_breaks = self.input[self.position..matched.start].iter().filter(|&&byte| byte == b'\n').count();
        let complaint = match (directive.kind, line_breaks) {
            (Kind::Next | Kind::Empty, 0 | 2..) => "this is not on the line after the last match",
            (Kind::Same, 1..) => "this is not on the line of the last match",
            _ => return self.advance_over(matched),
        };
        directive.fail(complaint, Some((matched.start, "it is here")))
    }

    /// The matches must not overlap.
    fn match_in_any_order(&mut self, group: &[Directive], end: usize) -> Result<(), Mismatch> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        for directive in group {
            let mut matched = self.expect(directive, self.position..end)?;
            while let Some(other) = taken.iter().find(|other| other.start < matched.end && matched.start < other.end) {
                matched = self.expect(directive, other.end..end)?;
            }
            taken.push(matched);
        }
        let whole = taken.into_iter().reduce(|first, second| first.start.min(second.start)..first.end.max(second.end));
        whole.map_or(Ok(()), |whole| self.advance_over(whole))
    }
}
