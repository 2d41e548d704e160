//! Showing a mismatch: the directive, and under it the lines of the input that matter, marked.

use std::fmt::Write;
use std::ops::Range;

use memchr::{memchr_iter, memrchr};

use super::matcher::{Mismatch, Problem};
use super::{DumpInput, Options};
use crate::diagnostic::Diagnostic;

/// How much of the input is searched for the line that a pattern was meant to match.
const GUESS_BYTES: usize = 1 << 14;
/// How much of a long line is shown, on each side of its mark.
const WINDOW: usize = 160;

/// A position in a named text.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) file: &'a str,
    pub(super) text: &'a [u8],
    offset: usize,
}

impl<'a> Place<'a> {
    pub(super) fn start_of(file: &'a str, text: &'a [u8]) -> Self {
        Self { file, text, offset: 0 }
    }

    pub(super) fn on_command_line(text: &'a str) -> Self {
        Self::start_of("<command line>", text.as_bytes())
    }

    pub(super) fn at(self, offset: usize) -> Self {
        Self { offset, ..self }
    }

    pub(super) fn error(self, message: &str) -> String {
        Diagnostic::error(self.file, self.text, self.offset, message).to_string()
    }

    fn line_and_column(self) -> (usize, usize) {
        let before = &self.text[..self.offset];
        (1 + memchr_iter(b'\n', before).count(), self.offset - memrchr(b'\n', before).map_or(0, |end| end + 1))
    }
}

struct Mark {
    line: usize,
    column: usize,
    length: usize,
    label: &'static str,
}

pub(super) fn describe(mismatch: &Mismatch, input: Place, options: &Options) -> String {
    let Mismatch { directive, problem, searched, notes } = mismatch;
    let mark = |range: Range<usize>, label| {
        let (line, column) = input.at(range.start).line_and_column();
        Mark { line, column, length: range.len(), label }
    };
    let (message, marks) = match problem {
        Problem::Unusable(message) => (message.as_str(), Vec::new()),
        Problem::Found(message, found) => (
            *message,
            vec![mark(searched.start..searched.start, "the search began here"), mark(found.clone(), "it is here")],
        ),
        Problem::NotFound(texts) => {
            let start = searched.end - input.text[searched.clone()].trim_ascii_start().len();
            let start = if start == searched.end { searched.start } else { start };
            let mut marks = vec![mark(start..start, "the search began here")];
            marks.extend(
                closest_line(texts, input.text, start..searched.end).map(|line| mark(line, "this comes closest")),
            );
            if searched.end != input.text.len() {
                marks.push(mark(searched.end..searched.end, "the search ended here, with the next label"));
            }
            ("this is not in the input", marks)
        }
    };

    let mut report = directive.place.error(&format!("{}: {message}", String::from_utf8_lossy(directive.name)));
    notes.iter().for_each(|note| _ = write!(report, "\nnote: {note}"));
    let context = match options.dump_input {
        DumpInput::Never => 0,
        DumpInput::Fail => options.dump_input_context.unwrap_or(3),
        DumpInput::Always => usize::MAX,
    };
    if let Some(first) = marks.first() {
        _ = write!(report, "\n{}:{}:{}: note: in the input:", input.file, first.line, first.column + 1);
        excerpt(input.text, &marks, context, &mut report);
    }
    report
}

/// The first line that holds the most of the pattern's words, if that is at least half of them.
fn closest_line(texts: &[Vec<u8>], input: &[u8], searched: Range<usize>) -> Option<Range<usize>> {
    fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
        text.split(|byte| b" \t,()[]{}".contains(byte)).filter(|word| !word.is_empty())
    }
    let wanted: Vec<&[u8]> = texts.iter().flat_map(|text| words(text)).take(64).collect();
    let (mut best, mut best_score, mut start) = (None, wanted.len().saturating_sub(1) / 2, searched.start);
    for line in input[searched.start..searched.end.min(searched.start + GUESS_BYTES)].split(|&byte| byte == b'\n') {
        let score = wanted.iter().filter(|wanted| words(line).any(|word| word == **wanted)).count();
        if score > best_score {
            (best, best_score) = (Some(start + line.len() - line.trim_ascii_start().len()..start + line.len()), score);
        }
        start += line.len() + 1;
    }
    best
}

/// Writes the marked lines, and `context` lines around each.
fn excerpt(input: &[u8], marks: &[Mark], context: usize, report: &mut String) {
    let last = marks.iter().map(|mark| mark.line).max().unwrap_or(0).saturating_add(context);
    let mut previous = None;
    for (number, line) in (1..=last).zip(input.split(|&byte| byte == b'\n')) {
        if marks.iter().all(|mark| mark.line.abs_diff(number) > context) {
            continue;
        } else if previous.replace(number).is_some_and(|previous| previous + 1 != number) {
            report.push_str("\n   ...");
        }
        let here = || marks.iter().filter(|mark| mark.line == number);
        let focus = here().next_back().map_or(0, |mark| mark.column);
        let shown = focus.saturating_sub(WINDOW)..line.len().min(focus + WINDOW);
        let printable = |range: Range<usize>| String::from_utf8_lossy(&line[range]).replace(char::is_control, " ");
        let ellipsis = if shown.len() < line.len() { " [cut]" } else { "" };
        report.push_str(format!("\n{number:>6} | {}{ellipsis}", printable(shown.clone())).trim_end());
        for mark in here().filter(|mark| (shown.start..=shown.end).contains(&mark.column)) {
            let width = |range| printable(range).chars().count();
            let underline = "~".repeat(width(mark.column..shown.end.min(mark.column + mark.length)).saturating_sub(1));
            _ = write!(report, "\n       | {}^{underline} {}", " ".repeat(width(shown.start..mark.column)), mark.label);
        }
    }
}
