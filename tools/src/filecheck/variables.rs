//! Variables: what kind each is, known as the test is read, and its value, known as the input is matched.

use std::collections::HashMap;

use num_bigint::BigInt;

use super::cursor::{Cursor, Parsed};
use super::numeric::Format;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    Text,
    Number(Format),
}

/// The variables that the directives so far define.
#[derive(Default)]
pub(super) struct Declarations<'a>(HashMap<&'a str, Sort>);

impl<'a> Declarations<'a> {
    /// A name keeps its sort throughout a test.
    pub(super) fn declare(&mut self, name: &'a str, sort: Sort, place: Cursor) -> Parsed<()> {
        match *self.0.entry(name).or_insert(sort) {
            earlier if earlier == sort => Ok(()),
            Sort::Text => place.fail(format!("'{name}' is already a string variable")),
            Sort::Number(format) => place.fail(format!("'{name}' is already a numeric variable, of format {format}")),
        }
    }

    pub(super) fn format(&self, name: &str) -> Format {
        match self.0.get(name) {
            Some(Sort::Number(format)) => *format,
            _ => Format::default(),
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Variables<'a> {
    pub(super) texts: HashMap<&'a str, &'a [u8]>,
    pub(super) numbers: HashMap<&'a str, BigInt>,
}

impl<'a> Variables<'a> {
    pub(super) fn text(&self, name: &str) -> Result<&'a [u8], String> {
        self.texts.get(name).copied().ok_or_else(|| self.undefined(name))
    }

    pub(super) fn number(&self, name: &str) -> Result<&BigInt, String> {
        self.numbers.get(name).ok_or_else(|| self.undefined(name))
    }

    fn undefined(&self, name: &str) -> String {
        let hint = match name {
            _ if self.numbers.contains_key(name) => format!("; the numeric one is written [[#{name}]]"),
            _ if self.texts.contains_key(name) => format!("; the string one is written [[{name}]]"),
            _ => String::new(),
        };
        format!("the variable '{name}' is not defined{hint}")
    }

    /// Only names that begin with `$` are global.
    pub(super) fn forget_locals(&mut self) {
        self.texts.retain(|name, _| name.starts_with('$'));
        self.numbers.retain(|name, _| name.starts_with('$'));
    }
}
