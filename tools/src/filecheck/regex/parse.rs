//! From the text of a POSIX extended regular expression to its steps.

use super::{ByteSet, Step};
use crate::filecheck::cursor::{Cursor, Parsed};

const MAX_COUNT: usize = 255;
const MAX_STEPS: usize = 10_000;

#[derive(Default)]
pub(in crate::filecheck) struct Regex(pub(super) Vec<Step>);

impl Regex {
    /// With `ignores_case`, the regex fits an input in lower case.
    pub(in crate::filecheck) fn parse(text: Cursor, ignores_case: bool) -> Parsed<Self> {
        let mut parser = Parser { text, ignores_case };
        let steps = parser.alternatives()?;
        if parser.text.is_empty() { Ok(Self(steps)) } else { parser.text.fail("this ')' closes nothing") }
    }

    /// For the regexes that FileCheck writes itself.
    pub(in crate::filecheck) fn known(text: &str, ignores_case: bool) -> Self {
        Self::parse(Cursor::new(text.as_bytes(), 0), ignores_case).expect("the regex is valid")
    }
}

struct Parser<'a> {
    text: Cursor<'a>,
    ignores_case: bool,
}

impl Parser<'_> {
    fn alternatives(&mut self) -> Parsed<Vec<Step>> {
        let mut steps = self.sequence()?;
        while self.text.eat("|") {
            let other = self.sequence()?;
            steps.insert(0, Step::Fork(steps.len() + 2));
            steps.push(Step::Jump(other.len() as isize + 1));
            steps.extend(other);
            self.check_size(steps.len())?;
        }
        Ok(steps)
    }

    fn sequence(&mut self) -> Parsed<Vec<Step>> {
        let is_at_end = |text: &Cursor| matches!(text.peek(), None | Some(b'|' | b')'));
        if is_at_end(&self.text) {
            return self.text.fail("a regex, and each of its alternatives, must hold something");
        }
        let mut steps = Vec::new();
        while !is_at_end(&self.text) {
            let atom = self.atom()?;
            let (least, most) = self.repetition()?;
            self.check_size(steps.len() + (atom.len() + 2) * most.unwrap_or(least + 1))?;
            repeat(&atom, least, most, &mut steps);
        }
        Ok(steps)
    }

    fn check_size(&self, steps: usize) -> Parsed<()> {
        if steps > MAX_STEPS { self.text.fail("this regex is too large") } else { Ok(()) }
    }

    fn atom(&mut self) -> Parsed<Vec<Step>> {
        let step = match self.text.rest() {
            [b'(', ..] => return self.group(),
            [b'*' | b'+' | b'?', ..] | [b'{', b'0'..=b'9', ..] => return self.text.fail("there is nothing to repeat"),
            [b'\\'] => return self.text.fail("a regex cannot end in a backslash"),
            [b'\\', b'1'..=b'9', ..] => return self.text.fail("write a back reference as [[X:regex]] and [[X]]"),
            _ if self.text.eat("^") => Step::LineStart,
            _ if self.text.eat("$") => Step::LineEnd,
            _ if self.text.eat("[[:<:]]") => Step::WordStart,
            _ if self.text.eat("[[:>:]]") => Step::WordEnd,
            _ if self.text.eat(".") => Step::OneOf(ByteSet::default().negated()),
            [b'[', ..] => Step::OneOf(self.bracket()?),
            _ => {
                self.text.eat("\\");
                let (mut set, byte) = (ByteSet::default(), self.text.next());
                self.insert(&mut set, byte);
                Step::OneOf(set)
            }
        };
        Ok(vec![step])
    }

    fn group(&mut self) -> Parsed<Vec<Step>> {
        let opening = self.text;
        self.text.open_parenthesis()?;
        let steps = if self.text.peek() == Some(b')') { Vec::new() } else { self.alternatives()? };
        self.text.close_parenthesis(opening)?;
        Ok(steps)
    }

    /// The least and the most times that the last atom occurs.
    fn repetition(&mut self) -> Parsed<(usize, Option<usize>)> {
        let opening = self.text;
        match self.text.rest() {
            _ if self.text.eat("*") => Ok((0, None)),
            _ if self.text.eat("+") => Ok((1, None)),
            _ if self.text.eat("?") => Ok((0, Some(1))),
            [b'{', b'0'..=b'9', ..] => {
                self.text.next();
                let least = self.text.count().unwrap_or(0);
                let most = if self.text.eat(",") { self.text.count() } else { Some(least) };
                if !self.text.eat("}") {
                    opening.fail("this '{' is never closed; before '}}', put a count in parentheses: {{(a{2})}}")
                } else if !(least..=MAX_COUNT).contains(&most.unwrap_or(least)) {
                    opening.fail(format!("counts must be in order, and at most {MAX_COUNT}"))
                } else {
                    Ok((least, most))
                }
            }
            _ => Ok((1, Some(1))),
        }
    }

    fn bracket(&mut self) -> Parsed<ByteSet> {
        let (opening, mut set) = (self.text, ByteSet::default());
        self.text.next();
        let is_negated = self.text.eat("^");
        loop {
            let member = self.text;
            if self.text.eat("[:") {
                let name = self.text.take_while(|byte| byte.is_ascii_alphabetic());
                let Some(holds) = named_class(name).filter(|_| self.text.eat(":]")) else {
                    return member.fail("this is not a character class");
                };
                self.insert(&mut set, (0..128).filter(holds));
            } else {
                let Some(first) = self.bracket_byte() else { return opening.fail("this '[' is never closed") };
                let is_range = !self.text.starts_with("-]") && self.text.eat("-");
                let last = is_range.then(|| self.bracket_byte()).flatten().unwrap_or(first);
                if last < first {
                    return member.fail("this range runs backwards");
                }
                self.insert(&mut set, first..=last);
            }
            if self.text.eat("]") {
                return Ok(if is_negated { set.negated() } else { set });
            }
        }
    }

    fn bracket_byte(&mut self) -> Option<u8> {
        match *self.text.rest() {
            [b'[', b'.', byte, b'.', b']', ..] | [b'[', b'=', byte, b'=', b']', ..] => {
                self.text.take(5);
                Some(byte)
            }
            _ => self.text.next(),
        }
    }

    fn insert(&self, set: &mut ByteSet, bytes: impl IntoIterator<Item = u8>) {
        for byte in bytes {
            set.insert(if self.ignores_case { byte.to_ascii_lowercase() } else { byte });
        }
    }
}

fn repeat(atom: &[Step], least: usize, most: Option<usize>, steps: &mut Vec<Step>) {
    (0..least).for_each(|_| steps.extend_from_slice(atom));
    let Some(most) = most else {
        steps.push(Step::Fork(atom.len() + 2));
        steps.extend_from_slice(atom);
        return steps.push(Step::Jump(-(atom.len() as isize + 1)));
    };
    for remaining in (1..=most - least).rev() {
        steps.push(Step::Fork(remaining * (atom.len() + 1)));
        steps.extend_from_slice(atom);
    }
}

fn named_class(name: &[u8]) -> Option<fn(&u8) -> bool> {
    Some(match name {
        b"alnum" => u8::is_ascii_alphanumeric,
        b"alpha" => u8::is_ascii_alphabetic,
        b"blank" => |byte| matches!(byte, b' ' | b'\t'),
        b"cntrl" => u8::is_ascii_control,
        b"digit" => u8::is_ascii_digit,
        b"graph" => u8::is_ascii_graphic,
        b"lower" => u8::is_ascii_lowercase,
        b"print" => |byte| matches!(byte, b' '..=b'~'),
        b"punct" => u8::is_ascii_punctuation,
        b"space" => |byte| matches!(byte, b' ' | b'\t'..=b'\r'),
        b"upper" => u8::is_ascii_uppercase,
        b"xdigit" => u8::is_ascii_hexdigit,
        _ => return None,
    })
}
