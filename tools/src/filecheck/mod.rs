//! FileCheck: matches a program's output against the directives in a test file. `docs/test-tools.md` has the language.
//!
//! ```
//! use mini_opt::filecheck::{Options, check};
//!
//! let test = b"; CHECK: [[SUM:%.*]] = add\n; CHECK-NEXT: ret i32 [[SUM]]";
//! assert!(check("test.ll", test, b"%x = add i32 1, 2\nret i32 %x", &Options::default()).is_ok());
//! assert!(check("test.ll", test, b"%x = add i32 1, 2\nret i32 %y", &Options::default()).is_err());
//! ```

mod command;
mod cursor;
mod directive;
mod matcher;
mod near_miss;
mod numeric;
mod pattern;
mod regex;
mod report;
mod scan;
mod spacing;
mod variables;

use std::borrow::Cow;

pub(crate) use self::command::Invocation;
pub use self::command::{DumpInput, Options, main};
use self::cursor::Malformed;
pub(crate) use self::directive::locate_directives;
use self::report::Place;
pub(crate) use self::spacing::without_byte_order_mark;

/// Returns a report for the user if `input` does not satisfy the directives in `test`.
pub fn check(test_name: &str, test: &[u8], input: &[u8], options: &Options) -> Result<(), String> {
    verdict(test_name, test, "<input>", input.into(), options).map_err(|failure| failure.report)
}

pub(crate) struct Failure {
    pub(crate) status: u8,
    pub(crate) report: String,
}

impl Failure {
    fn refusal(message: &str) -> Self {
        Self { status: 2, report: format!("mini-filecheck: error: {message}") }
    }
}

/// Why the test or the options cannot be used.
struct Invalid<'a> {
    place: Option<Place<'a>>,
    message: String,
}

impl<'a> Invalid<'a> {
    fn within(source: Place<'a>) -> impl Fn(Malformed) -> Self {
        move |Malformed { offset, message }| Self { place: Some(source.at(offset)), message }
    }
}

/// An input that is owned is edited in place, which spares a copy.
fn verdict(test_name: &str, test: &[u8], input_name: &str, input: Cow<[u8]>, options: &Options) -> Result<(), Failure> {
    let test = Place::start_of(test_name, without_byte_order_mark(test));
    let checks = directive::read(test, options).map_err(|Invalid { place, message }| match place {
        Some(place) => Failure { status: 2, report: place.error(&message) },
        None => Failure::refusal(&message),
    })?;
    let input = spacing::plain(input, options.strict_whitespace);
    let input = without_byte_order_mark(&input);
    if input.is_empty() && !options.allow_empty {
        return Err(Failure::refusal(&format!("{input_name} is empty; --allow-empty accepts that")));
    }
    let describe = |mismatch| report::describe(mismatch, Place::start_of(input_name, input), options);
    let mismatches = matcher::mismatches(&checks, input, options);
    let reports: Vec<String> = mismatches.iter().map(describe).collect();
    if reports.is_empty() { Ok(()) } else { Err(Failure { status: 1, report: reports.join("\n\n") }) }
}
