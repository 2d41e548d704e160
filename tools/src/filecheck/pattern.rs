//! One directive's pattern: literal text, `{{regexes}}` and `[[variables]]`.

use std::borrow::Cow;

use super::Options;
use super::cursor::{Cursor, Parsed};
use super::numeric::{Expression, Format, Numeric};
use super::regex::{Program, Regex};
use super::spacing;
use super::variables::{Declarations, Sort, Variables};

enum Piece<'a> {
    Text(Cow<'a, [u8]>),
    Regex(Regex),
    /// A string variable from an earlier line.
    Variable(&'a str),
    /// The text of this pattern's nth definition.
    Again(usize),
    Number(Format, Expression<'a>),
}

struct Part<'a> {
    piece: Piece<'a>,
    defines: Option<(&'a str, Sort)>,
}

#[derive(Default)]
pub(super) struct Pattern<'a>(Vec<Part<'a>>);

impl<'a> Pattern<'a> {
    /// Matches the line break before an empty line.
    pub(super) fn empty_line() -> Self {
        Self::literal(Cow::Borrowed(b"\n")).and(Piece::Regex(Regex::known("$", false)))
    }

    pub(super) fn literal(text: Cow<'a, [u8]>) -> Self {
        Self::default().and(Piece::Text(text))
    }

    fn and(mut self, piece: Piece<'a>) -> Self {
        self.0.push(Part { piece, defines: None });
        self
    }

    /// The pattern, with nothing else on its line but, unless `is_strict`, blanks.
    pub(super) fn on_full_line(mut self, is_strict: bool) -> Self {
        let [start, end] = if is_strict { ["^", "$"] } else { ["^ *", " *$"] }.map(|text| Regex::known(text, false));
        self.0.insert(0, Part { piece: Piece::Regex(start), defines: None });
        self.and(Piece::Regex(end))
    }

    /// `line` is the value of `@LINE`.
    pub(super) fn parse(
        mut text: Cursor<'a>,
        line: usize,
        declarations: &mut Declarations<'a>,
        options: &Options,
    ) -> Parsed<Self> {
        let mut pattern = Self::default();
        while !text.is_empty() {
            let opening = text;
            pattern = if text.eat("{{") {
                let Some(regex) = text.take_until("}}") else { return opening.fail("this '{{' is never closed") };
                pattern.and(Piece::Regex(parse_regex(regex, options)?))
            } else if !text.starts_with("[[[") && text.eat("[[") {
                let block = take_block(&mut text, opening)?;
                pattern.0.push(pattern.parse_block(block, line, declarations, options)?);
                pattern
            } else {
                let next_block = text.rest().windows(2).skip(1).position(|pair| matches!(pair, b"{{" | b"[["));
                let literal = text.take(next_block.map_or(text.rest().len(), |index| index + 1));
                pattern.and(Piece::Text(spacing::plain(literal.rest(), options.strict_whitespace)))
            };
        }
        Ok(pattern)
    }

    /// What stands between `[[` and `]]`.
    fn parse_block(
        &self,
        mut text: Cursor<'a>,
        line: usize,
        declarations: &mut Declarations<'a>,
        options: &Options,
    ) -> Parsed<Part<'a>> {
        let start = text;
        let is_line_offset = |rest: &[u8]| match rest {
            [b'+' | b'-', digits @ ..] => digits.iter().all(u8::is_ascii_digit),
            _ => rest.is_empty(),
        };
        if text.eat("#") || text.rest().strip_prefix(b"@LINE").is_some_and(is_line_offset) {
            let Numeric { format, defines, expression } = Numeric::parse(text, ":", line, declarations)?;
            if let Some(name) =
                expression.iter().flat_map(Expression::variables).find(|name| self.group(name).is_some())
            {
                return start
                    .fail(format!("the numeric variable '{name}' cannot be used in the directive that defines it"));
            }
            let any = || Piece::Regex(format.regex(options.ignore_case));
            let piece = expression.map_or_else(any, |expression| Piece::Number(format, expression));
            return Ok(Part { piece, defines: defines.map(|name| (name, Sort::Number(format))) });
        }
        let name = text.name()?;
        if text.eat(":") {
            declarations.declare(name, Sort::Text, start)?;
            let regex = if text.is_empty() { Regex::default() } else { parse_regex(text, options)? };
            return Ok(Part { piece: Piece::Regex(regex), defines: Some((name, Sort::Text)) });
        }
        text.expect_end("the variable's name")?;
        let earlier = self.group(name).filter(|&(_, sort)| sort == Sort::Text);
        Ok(Part { piece: earlier.map_or(Piece::Variable(name), |(group, _)| Piece::Again(group)), defines: None })
    }

    /// The latest definition of `name` in this pattern.
    fn group(&self, name: &str) -> Option<(usize, Sort)> {
        let definitions = self.definitions().enumerate().filter(|(_, definition)| definition.0 == name);
        definitions.last().map(|(group, (_, sort))| (group, sort))
    }

    /// In the order of the program's groups.
    pub(super) fn definitions(&self) -> impl Iterator<Item = (&'a str, Sort)> {
        self.0.iter().filter_map(|part| part.defines)
    }

    pub(super) fn has_variables(&self) -> bool {
        self.0.iter().any(|part| match part.piece {
            Piece::Text(_) | Piece::Regex(_) => matches!(part.defines, Some((_, Sort::Text))),
            _ => true,
        })
    }

    /// What to search for, given the variables' present values.
    pub(super) fn program(&self, variables: &Variables) -> Result<Program, String> {
        let mut program = Program::default();
        for Part { piece, defines } in &self.0 {
            let push = |program: &mut Program| -> Result<(), String> {
                match piece {
                    Piece::Text(text) => program.push_text(text),
                    Piece::Regex(regex) => program.push_regex(regex),
                    Piece::Variable(name) => program.push_text(variables.text(name)?),
                    Piece::Again(group) => program.push_again(*group),
                    Piece::Number(format, value) => {
                        program.push_text(format.write(&value.evaluate(variables)?)?.as_bytes())
                    }
                }
                Ok(())
            };
            if defines.is_some() { program.push_group(push)? } else { push(&mut program)? }
        }
        Ok(program)
    }

    /// `NAME is "value"` for each variable that the pattern uses and that has a value.
    pub(super) fn describe_uses(&self, variables: &Variables) -> Vec<String> {
        let mut uses = Vec::new();
        for part in &self.0 {
            match &part.piece {
                Piece::Variable(name) => {
                    uses.extend(
                        variables.text(name).map(|text| format!("{name} is {:?}", String::from_utf8_lossy(text))),
                    );
                }
                Piece::Number(_, expression) => {
                    let describe = |name| variables.number(name).map(|value| format!("{name} is {value}"));
                    uses.extend(expression.variables().flat_map(describe));
                }
                _ => {}
            }
        }
        uses.dedup();
        uses
    }
}

fn parse_regex(text: Cursor, options: &Options) -> Parsed<Regex> {
    Regex::parse(
        Cursor::new(&spacing::plain(text.rest(), options.strict_whitespace), text.offset()),
        options.ignore_case,
    )
}

/// Takes the text up to the `]]` that is outside any brackets of a regex.
fn take_block<'a>(text: &mut Cursor<'a>, opening: Cursor) -> Parsed<Cursor<'a>> {
    let (mut ahead, mut depth) = (*text, 0);
    while depth != 0 || !ahead.starts_with("]]") {
        match ahead.peek() {
            None => return opening.fail("this '[[' is never closed"),
            Some(b'\\') => _ = ahead.next(),
            Some(b'[') => depth += 1,
            Some(b']') if depth == 0 => return ahead.fail("this ']' closes nothing"),
            Some(b']') => depth -= 1,
            Some(_) => {}
        }
        ahead.next();
    }
    let block = text.take(ahead.offset() - text.offset());
    text.eat("]]");
    Ok(block)
}
