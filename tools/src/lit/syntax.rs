//! The part of the shell's syntax that `RUN:` lines use: quotes, pipes, redirections, `&&`, `||` and `;`.

use std::ffi::OsString;

use memchr::memmem;

/// When a pipeline runs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum After {
    Anything,
    Success,
    Failure,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Redirection {
    Input,
    Output {
        stream: usize,
        appends: bool,
    },
    /// Sends a stream where the other one goes.
    Join {
        stream: usize,
    },
}

#[derive(Clone, Copy)]
enum Operator {
    Pipe,
    Then(After),
    Redirect(&'static [Redirection]),
}

const fn output(stream: usize, appends: bool) -> Redirection {
    Redirection::Output { stream, appends }
}

/// An operator comes before those that it begins with.
const OPERATORS: [(&str, Operator); 15] = [
    ("||", Operator::Then(After::Failure)),
    ("&&", Operator::Then(After::Success)),
    (";", Operator::Then(After::Anything)),
    ("|", Operator::Pipe),
    ("2>&1", Operator::Redirect(&[Redirection::Join { stream: 2 }])),
    ("1>&2", Operator::Redirect(&[Redirection::Join { stream: 1 }])),
    (">&2", Operator::Redirect(&[Redirection::Join { stream: 1 }])),
    ("&>", Operator::Redirect(&[output(1, false), Redirection::Join { stream: 2 }])),
    ("2>>", Operator::Redirect(&[output(2, true)])),
    ("2>", Operator::Redirect(&[output(2, false)])),
    ("1>>", Operator::Redirect(&[output(1, true)])),
    ("1>", Operator::Redirect(&[output(1, false)])),
    (">>", Operator::Redirect(&[output(1, true)])),
    (">", Operator::Redirect(&[output(1, false)])),
    ("<", Operator::Redirect(&[Redirection::Input])),
];

#[derive(Default)]
pub(super) struct Stage {
    pub(super) words: Vec<OsString>,
    /// With the file of each, which is empty for a join.
    pub(super) redirections: Vec<(Redirection, OsString)>,
}

pub(super) struct Line {
    pub(super) pipelines: Vec<(After, Vec<Stage>)>,
    /// The line with its substitutions made, quoted for a real shell.
    pub(super) expanded: String,
}

/// `expand` is applied to each word once it has lost its quotes, so that a path with spaces stays one word.
pub(super) fn parse(text: &[u8], expand: &dyn Fn(&[u8]) -> OsString) -> Result<Line, String> {
    let mut lexer = Lexer { rest: text, expand, shown: Vec::new() };
    let (mut pipelines, mut after, mut stages, mut stage) = (Vec::new(), After::Anything, Vec::new(), Stage::default());
    loop {
        match lexer.operator() {
            Some((spelling, Operator::Redirect(redirections))) => {
                for &redirection in redirections {
                    let file = match redirection {
                        Redirection::Join { .. } => OsString::new(),
                        _ => lexer.word()?.ok_or(format!("'{spelling}' needs a file"))?,
                    };
                    stage.redirections.push((redirection, file));
                }
            }
            Some((spelling, _)) if stage.words.is_empty() => {
                return Err(format!("a command is missing before '{spelling}'"));
            }
            Some((_, Operator::Pipe)) => stages.push(std::mem::take(&mut stage)),
            Some((_, Operator::Then(next))) => {
                stages.push(std::mem::take(&mut stage));
                pipelines.push((std::mem::replace(&mut after, next), std::mem::take(&mut stages)));
            }
            None if let Some(word) = lexer.word()? => stage.words.push(word),
            None => break,
        }
    }
    if !stage.words.is_empty() {
        stages.push(stage);
        pipelines.push((after, stages));
    } else if !stages.is_empty() || !stage.redirections.is_empty() || after != After::Anything {
        return Err("a command is missing at the end".into());
    }
    Ok(Line { pipelines, expanded: lexer.shown.join(" ") })
}

/// The word as a shell needs it.
pub(super) fn quoted(word: &std::ffi::OsStr) -> String {
    let word = word.to_string_lossy();
    let is_plain = !word.is_empty() && word.chars().all(|next| next.is_alphanumeric() || "-_=+,./:@%".contains(next));
    if is_plain { word.into_owned() } else { shlex::try_quote(&word).unwrap_or_default().into_owned() }
}

struct Lexer<'a> {
    rest: &'a [u8],
    expand: &'a dyn Fn(&[u8]) -> OsString,
    shown: Vec<String>,
}

fn operator_at(text: &[u8]) -> Option<(&'static str, Operator)> {
    OPERATORS.into_iter().find(|(spelling, _)| text.starts_with(spelling.as_bytes()))
}

impl Lexer<'_> {
    fn operator(&mut self) -> Option<(&'static str, Operator)> {
        self.rest = self.rest.trim_ascii_start();
        let (spelling, operator) = operator_at(self.rest)?;
        self.rest = &self.rest[spelling.len()..];
        self.shown.push(spelling.to_owned());
        Some((spelling, operator))
    }

    /// `None` at an operator, a comment or the end.
    fn word(&mut self) -> Result<Option<OsString>, String> {
        let text = self.rest.trim_ascii_start();
        let (mut length, mut quote) = (0, None);
        while let rest @ [first, ..] = text.get(length..).unwrap_or_default() {
            match (quote, *first) {
                (None | Some(b'"'), b'\\') => length += 1,
                (Some(open), byte) => quote = quote.filter(|_| byte != open),
                (None, byte @ (b'"' | b'\'')) => quote = Some(byte),
                (None, b'<')
                    if length != 0
                        && let Some(end) = closed(rest, ">") =>
                {
                    length += end
                }
                (None, b'{')
                    if rest.starts_with(b"{{")
                        && let Some(end) = closed(rest, "}}") =>
                {
                    length += end
                }
                (None, b'0'..=b'9') => {}
                (None, byte) if byte.is_ascii_whitespace() || operator_at(rest).is_some() => break,
                _ => {}
            }
            length += 1;
        }
        let (raw, rest) = text.split_at(length.min(text.len()));
        self.rest = rest;
        let word = shlex::bytes::split(raw).ok_or("a quote is never closed")?.pop().map(|word| (self.expand)(&word));
        self.shown.extend(word.as_deref().map(quoted));
        Ok(word)
    }
}

/// Where `closer` last stands before the next blank. This lets `-passes=licm<no-allowspeculation>` do without quotes.
fn closed(text: &[u8], closer: &str) -> Option<usize> {
    memmem::rfind(text.split(u8::is_ascii_whitespace).next()?, closer.as_bytes())
}
