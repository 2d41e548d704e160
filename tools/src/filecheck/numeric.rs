//! Numeric blocks: `[[#%FORMAT, NAME: == EXPRESSION]]`, of which every part may be left out.

use std::fmt;

use num_bigint::{BigInt, Sign};

use super::cursor::{Cursor, Parsed};
use super::regex::Regex;
use super::variables::{Declarations, Sort, Variables};

/// Keeps a chain of multiplications from filling the memory.
const MAX_BITS: u64 = 1 << 16;
const MAX_PRECISION: usize = 255;

/// How a number is spelled.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Format {
    /// One of `udxX`, as in `printf`.
    conversion: u8,
    precision: usize,
    has_0x: bool,
}

impl Default for Format {
    fn default() -> Self {
        Self { conversion: b'u', precision: 0, has_0x: false }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let precision = if self.precision == 0 { String::new() } else { format!(".{}", self.precision) };
        write!(formatter, "%{}{precision}{}", if self.has_0x { "#" } else { "" }, char::from(self.conversion))
    }
}

impl Format {
    /// `None` for a bare `%`, which leaves the choice to the expression.
    fn parse(mut text: Cursor) -> Parsed<Option<Self>> {
        let start = *text.skip_blanks();
        let (has_percent, has_0x) = (text.eat("%"), text.eat("#"));
        let precision = if text.eat(".") { text.count() } else { Some(0) };
        let conversion = text.take_while(|byte| b"udxX".contains(&byte));
        match (precision, conversion) {
            _ if has_0x && !matches!(conversion, b"x" | b"X") => start.fail("'#' goes only with %x and %X"),
            (Some(precision @ ..=MAX_PRECISION), [] | [_]) if has_percent && text.skip_blanks().is_empty() => {
                let format = Self { conversion: conversion.first().copied().unwrap_or(b'u'), precision, has_0x };
                Ok((precision != 0 || !conversion.is_empty()).then_some(format))
            }
            _ => start.fail("expected a format such as %u, %d, %x, %#X or %.8x"),
        }
    }

    /// Matches any number in this format.
    pub(super) fn regex(self, ignores_case: bool) -> Regex {
        let letters = match self.conversion {
            b'x' => "a-f",
            b'X' => "A-F",
            _ => "",
        };
        let digits = match self.precision {
            0 => format!("[0-9{letters}]+"),
            least => format!("([1-9{letters}][0-9{letters}]*)?[0-9{letters}]{{{least}}}"),
        };
        Regex::known(
            &format!("{}{}{digits}", if self.conversion == b'd' { "-?" } else { "" }, self.prefix()),
            ignores_case,
        )
    }

    fn prefix(self) -> &'static str {
        if self.has_0x { "0x" } else { "" }
    }

    fn radix(self) -> u32 {
        if self.conversion.eq_ignore_ascii_case(&b'x') { 16 } else { 10 }
    }

    pub(super) fn write(self, value: &BigInt) -> Result<String, String> {
        let sign = if value.sign() == Sign::Minus { "-" } else { "" };
        if !sign.is_empty() && self.conversion != b'd' {
            return Err(format!("{value} is negative, which the format {self} cannot spell; %d can"));
        }
        let mut digits = value.magnitude().to_str_radix(self.radix());
        if self.conversion == b'X' {
            digits.make_ascii_uppercase();
        }
        Ok(format!("{sign}{}{digits:0>width$}", self.prefix(), width = self.precision))
    }

    /// `text` has matched this format.
    pub(super) fn read(self, text: &[u8]) -> BigInt {
        BigInt::parse_bytes(&text[self.prefix().len()..], self.radix()).expect("the text is a number")
    }
}

type Function = fn(BigInt, BigInt) -> Option<BigInt>;

fn function(name: &str) -> Option<Function> {
    Some(match name {
        "add" | "+" => |left, right| Some(left + right),
        "sub" | "-" => |left, right| Some(left - right),
        "mul" => |left, right| Some(left * right),
        "div" => |left, right| left.checked_div(&right),
        "max" => |left, right| Some(left.max(right)),
        "min" => |left, right| Some(left.min(right)),
        _ => return None,
    })
}

enum Term<'a> {
    Literal(BigInt),
    Variable(&'a str),
    Apply(Function),
}

/// In postfix order.
pub(super) struct Expression<'a>(Vec<Term<'a>>);

impl<'a> Expression<'a> {
    pub(super) fn variables(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter_map(|term| if let Term::Variable(name) = term { Some(*name) } else { None })
    }

    pub(super) fn evaluate(&self, variables: &Variables) -> Result<BigInt, String> {
        let mut stack = Vec::new();
        for term in &self.0 {
            let value = match term {
                Term::Literal(value) => value.clone(),
                Term::Variable(name) => variables.number(name)?.clone(),
                Term::Apply(function) => {
                    let (right, left) = stack.pop().zip(stack.pop()).expect("a function follows its operands");
                    function(left, right).ok_or("this divides by zero")?
                }
            };
            if value.bits() > MAX_BITS {
                return Err(format!("a number here has more than {MAX_BITS} bits"));
            }
            stack.push(value);
        }
        Ok(stack.pop().expect("an expression has a value"))
    }
}

pub(super) struct Numeric<'a> {
    pub(super) format: Format,
    pub(super) defines: Option<&'a str>,
    /// Without one, any number matches.
    pub(super) expression: Option<Expression<'a>>,
}

impl<'a> Numeric<'a> {
    /// `text` is what follows the `#`, `colon` what follows a name that is defined, and `line` the value of `@LINE`.
    pub(super) fn parse(
        mut text: Cursor<'a>,
        colon: &str,
        line: usize,
        declarations: &mut Declarations<'a>,
    ) -> Parsed<Self> {
        let has_format = text.rest().iter().find(|byte| b",(".contains(byte)) == Some(&b',');
        let explicit = has_format.then(|| text.take_until(",")).flatten().map(Format::parse).transpose()?.flatten();
        let definition = text.take_until(colon);
        let (has_constraint, start) = (text.skip_blanks().eat("=="), *text.skip_blanks());

        let mut parser = Parser { text, line, declarations, terms: Vec::new(), formats: Vec::new() };
        if has_constraint || !text.is_empty() {
            parser.sum()?;
            parser.text.expect_end("the expression, '+' or '-'")?;
        }
        let Parser { terms, mut formats, .. } = parser;
        formats.dedup();
        let format = match (explicit, &formats[..]) {
            (None, [first, second, ..]) => {
                return start.fail(format!("the variables have the formats {first} and {second}; name the one to use"));
            }
            _ => explicit.or(formats.pop()).unwrap_or_default(),
        };

        let declare = |mut text: Cursor<'a>| {
            let (place, name) = (*text.skip_blanks(), text.name()?);
            text.skip_blanks().expect_end("the variable's name")?;
            declarations.declare(name, Sort::Number(format), place).map(|()| name)
        };
        let defines = definition.map(declare).transpose()?;
        Ok(Self { format, defines, expression: (!terms.is_empty()).then_some(Expression(terms)) })
    }
}

struct Parser<'a, 'd> {
    text: Cursor<'a>,
    line: usize,
    declarations: &'d Declarations<'a>,
    terms: Vec<Term<'a>>,
    /// Those of the variables used.
    formats: Vec<Format>,
}

impl Parser<'_, '_> {
    fn sum(&mut self) -> Parsed<()> {
        self.operand()?;
        while let Some(operator) = ["+", "-"].into_iter().find(|operator| self.text.skip_blanks().eat(operator)) {
            self.operand()?;
            self.terms.extend(function(operator).map(Term::Apply));
        }
        Ok(())
    }

    fn operand(&mut self) -> Parsed<()> {
        let start = *self.text.skip_blanks();
        let term = match self.text.peek() {
            None => return start.fail("expected a number or a variable"),
            Some(b'(') => return self.arguments(1),
            Some(b'-' | b'0'..=b'9') => Term::Literal(self.literal()?),
            _ if self.text.eat("@LINE") => {
                self.formats.push(Format::default());
                Term::Literal(self.line.into())
            }
            _ => match (self.text.name()?, self.text.skip_blanks().peek()) {
                (name, Some(b'(')) => {
                    let Some(function) = function(name) else {
                        return start.fail("the functions are add, sub, mul, div, max and min");
                    };
                    self.arguments(2)?;
                    Term::Apply(function)
                }
                (name, _) => {
                    self.formats.push(self.declarations.format(name));
                    Term::Variable(name)
                }
            },
        };
        self.terms.push(term);
        Ok(())
    }

    fn arguments(&mut self, count: usize) -> Parsed<()> {
        let opening = self.text;
        self.text.open_parenthesis()?;
        for index in 0..count {
            if index != 0 && !self.text.eat(",") {
                return self.text.fail("expected ',' and another argument");
            }
            self.sum()?;
        }
        self.text.close_parenthesis(opening)
    }

    fn literal(&mut self) -> Parsed<BigInt> {
        let (start, is_negative) = (self.text, self.text.eat("-"));
        let (digits, radix) = match self.text.take_while(|byte| byte.is_ascii_alphanumeric()) {
            [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
            [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
            [b'0', b'o', digits @ ..] | digits @ [b'0', ..] => (digits, 8),
            digits => (digits, 10),
        };
        let Some(value) = BigInt::parse_bytes(digits, radix) else { return start.fail("this is not a number") };
        Ok(if is_negative { -value } else { value })
    }
}
