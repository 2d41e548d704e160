//! The grammar of `-passes`: `name<parameters>(children)`, separated by commas or spaces.

use super::{PipelineError, fail};

const MAX_NESTING: usize = 64;

pub(super) struct Element<'a> {
    pub(super) name: &'a str,
    pub(super) offset: usize,
    pub(super) parameters: Option<&'a str>,
    pub(super) parameters_offset: usize,
    pub(super) children: Option<Vec<Element<'a>>>,
}

pub(super) fn parse(text: &str) -> Result<Vec<Element<'_>>, PipelineError> {
    let mut parser = Parser { text, rest: text.trim_start() };
    let elements = parser.list(0)?;
    if parser.rest.is_empty() { Ok(elements) } else { fail(parser.offset(), "this ')' closes nothing") }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn eat(&mut self, punctuation: char) -> bool {
        self.rest.starts_with(punctuation) && !self.take(1).is_empty()
    }

    fn list(&mut self, depth: usize) -> Result<Vec<Element<'a>>, PipelineError> {
        if depth > MAX_NESTING {
            return fail(self.offset(), format!("a pipeline may nest at most {MAX_NESTING} deep"));
        }
        let mut elements = Vec::new();
        while !self.rest.is_empty() && !self.rest.starts_with(')') {
            elements.push(self.element(depth)?);
            self.eat(',');
        }
        Ok(elements)
    }

    fn element(&mut self, depth: usize) -> Result<Element<'a>, PipelineError> {
        let offset = self.offset();
        let name =
            self.take(self.rest.find(|c: char| c.is_whitespace() || ",()<>".contains(c)).unwrap_or(self.rest.len()));
        if name.is_empty() {
            return fail(offset, "expected the name of a pass");
        }
        let (opening, mut parameters, mut children) = (self.offset(), None, None);
        if self.eat('<') {
            let Some(length) = self.rest.find('>') else { return fail(opening, "this '<' is never closed") };
            parameters = Some(self.take(length).trim_end());
            self.eat('>');
        }
        let parenthesis = self.offset();
        if self.eat('(') {
            children = Some(self.list(depth + 1)?);
            if !self.eat(')') {
                return fail(parenthesis, "this '(' is never closed");
            }
        }
        Ok(Element { name, offset, parameters, parameters_offset: opening + 1, children })
    }
}
