//! Finding the directives in a test file.

use regex::bytes::Regex;

use super::pattern::Pattern;
use super::{Mismatch, Options, with_plain_spacing};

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

pub(super) struct Directive {
    pub(super) kind: Kind,
    pub(super) pattern: Pattern,
    /// Where the pattern stands in the test file.
    pub(super) offset: usize,
}

impl Directive {
    pub(super) fn fail<T>(&self, message: &str, input: Option<(usize, &'static str)>) -> Result<T, Mismatch> {
        fail(self.offset, message).map_err(|mismatch| Mismatch { input, ..mismatch })
    }
}

fn fail<T>(directive: usize, message: &str) -> Result<T, Mismatch> {
    Err(Mismatch { directive, message: message.to_owned(), input: None })
}

/// The test's directives, and the implicit `-NOT`s.
pub(super) fn parse(test: &[u8], options: &Options) -> Result<(Vec<Directive>, Vec<Directive>), Mismatch> {
    let prefixes = if options.prefixes.is_empty() { vec!["CHECK".to_owned()] } else { options.prefixes.clone() };
    let alternatives = prefixes.iter().map(|prefix| regex::escape(prefix)).collect::<Vec<_>>().join("|");
    let finder = format!(
        r"(?m-u)(?:^|[^\w-])(RUN|COM|{alternatives})(?:-(NEXT|SAME|EMPTY|NOT|DAG|LABEL|COUNT-\d+))?:[ \t]*([^\r\n]*)"
    );
    let finder = Regex::new(&finder).expect("the prefixes are escaped");

    let (mut directives, mut unused) = (Vec::new(), prefixes.clone());
    for found in finder.captures_iter(test).filter(|found| !matches!(&found[1], b"RUN" | b"COM")) {
        unused.retain(|prefix| prefix.as_bytes() != &found[1]);
        let offset = found.get(3).map_or(0, |pattern| pattern.start());
        let kind = match found.get(2).map_or(&b""[..], |suffix| suffix.as_bytes()) {
            b"" => Kind::Anywhere(1),
            b"NEXT" => Kind::Next,
            b"SAME" => Kind::Same,
            b"EMPTY" => Kind::Empty,
            b"NOT" => Kind::Not,
            b"DAG" => Kind::Dag,
            b"LABEL" => Kind::Label,
            count => match String::from_utf8_lossy(&count["COUNT-".len()..]).parse() {
                Ok(count @ 1..) => Kind::Anywhere(count),
                _ => return fail(offset, "a count must be at least one"),
            },
        };
        directives.push(directive(kind, &found[3], offset)?);
    }
    if let Some(prefix) = unused.first() {
        return fail(0, &format!("no directive begins with '{prefix}:'"));
    }
    let forbidden = options.implicit_check_not.iter().map(|text| directive(Kind::Not, text.as_bytes(), 0));
    Ok((directives, forbidden.collect::<Result<_, _>>()?))
}

fn directive(kind: Kind, text: &[u8], offset: usize) -> Result<Directive, Mismatch> {
    let text = with_plain_spacing(text.trim_ascii());
    if text.is_empty() != (kind == Kind::Empty) {
        return fail(offset, "every directive but -EMPTY needs a pattern, and that one takes none");
    }
    let pattern =
        Pattern::parse(if text.is_empty() { b"{{^$}}" } else { &text }).or_else(|message| fail(offset, &message))?;
    Ok(Directive { kind, pattern, offset })
}
