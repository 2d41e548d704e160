//! FileCheck: matches a program's output against the directives in a test file.
//!
//! It knows `CHECK` with `-NEXT`, `-SAME`, `-EMPTY`, `-NOT`, `-DAG`, `-LABEL` and `-COUNT-n`, `{{regex}}`, and string
//! variables: `[[NAME:regex]]` and `[[NAME]]`.
//!
//! ```
//! use mini_opt::filecheck::{Options, check};
//!
//! let test = b"; CHECK: [[SUM:%.*]] = add\n; CHECK-NEXT: ret i32 [[SUM]]";
//! assert!(check("test.ll", test, b"%x = add i32 1, 2\nret i32 %x", &Options::default()).is_ok());
//! assert!(check("test.ll", test, b"%x = add i32 1, 2\nret i32 %y", &Options::default()).is_err());
//! ```

mod directive;
mod matcher;
mod pattern;

use std::sync::LazyLock;

use clap::Parser;
use regex::bytes::Regex;

use self::matcher::Matcher;
use crate::diagnostic::Diagnostic;

#[derive(Clone, Debug, Default, Parser)]
pub struct Options {
    /// What directives begin with; `CHECK` if none is given
    #[arg(long = "check-prefix", alias = "check-prefixes", value_delimiter = ',')]
    pub prefixes: Vec<String>,
    /// Patterns that may match nowhere between the other matches
    #[arg(long)]
    pub implicit_check_not: Vec<String>,
}

/// A complaint about a place in the test file, and perhaps about one in the input.
struct Mismatch {
    directive: usize,
    message: String,
    input: Option<(usize, &'static str)>,
}

/// Returns a report for the user if `input` does not satisfy the directives in `test`.
pub fn check(test_name: &str, test: &[u8], input: &[u8], options: &Options) -> Result<(), String> {
    let input = with_plain_spacing(input);
    let outcome = directive::parse(test, options)
        .and_then(|(directives, forbidden)| Matcher::new(&input, &forbidden).run(&directives));
    outcome.map_err(|Mismatch { directive, message, input: place }| {
        let note = |(offset, message)| {
            format!("\n{}", Diagnostic { file: "<input>", text: &input, offset, level: "note", message })
        };
        Diagnostic::error(test_name, test, directive, &message).to_string() + &place.map(note).unwrap_or_default()
    })
}

/// Any run of spaces and tabs counts as one space, and CRLF as LF.
fn with_plain_spacing(text: &[u8]) -> Vec<u8> {
    static SPACING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[ \t]+|\r\n").expect("the pattern is valid"));
    SPACING
        .replace_all(text, |found: &regex::bytes::Captures| if &found[0] == b"\r\n" { "\n" } else { " " })
        .into_owned()
}
