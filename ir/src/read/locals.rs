//! The `%` names of the function being read.
//!
//! A name used before its definition reads as a placeholder, which is resolved once the body is complete. So blocks
//! and instructions are numbered in the order of their definitions, whatever a debug record mentions first.

use cranelift_entity::EntityRef;

use super::cursor::RawName;
use super::{ReadError, Result};
use crate::code::{Code, Name};
use crate::types::Type;
use crate::value::{Value, ValueKind};

/// Placeholders are arguments from this index on, which no function has.
const FIRST_PLACEHOLDER: u32 = 1 << 29;

#[derive(Clone, Copy)]
enum Key {
    Named(Name),
    Numbered(u32),
}

#[derive(Clone, Copy)]
struct Reference {
    key: Key,
    ty: Type,
    offset: usize,
}

pub(super) struct Locals {
    /// For each [`Name`].
    named: Vec<Option<Value>>,
    /// In increasing order, and nearly always without gaps.
    pub(super) numbered: Vec<(u32, Value)>,
    next_number: u32,
    forward: Vec<Reference>,
}

impl Locals {
    pub(super) fn with_capacity(count: usize) -> Self {
        let (named, numbered, forward) = (Vec::with_capacity(count), Vec::with_capacity(count), Vec::new());
        Self { named, numbered, next_number: 0, forward }
    }

    #[inline]
    fn intern(&mut self, code: &mut Code, text: &[u8]) -> Name {
        let name = code.names.intern(text);
        if name.index() == self.named.len() {
            self.named.push(None);
        }
        name
    }

    /// Binds `value` to `name`, or to the next number.
    #[inline(always)]
    pub(super) fn define(&mut self, code: &mut Code, name: Option<RawName>, value: Value, offset: usize) -> Result<()> {
        let number = match name {
            Some(RawName::Named(text)) if !text.is_empty() => {
                let name = self.intern(code, &text);
                if !code.names.take(name) {
                    return ReadError::at(offset, format!("%{} is defined twice", text.escape_ascii()));
                }
                code.set_name(value, Some(name));
                self.named[name.index()] = Some(value);
                return Ok(());
            }
            Some(RawName::Numbered(number)) if number < self.next_number => {
                return ReadError::at(
                    offset,
                    format!("numbers must increase: this one must be %{} or more", self.next_number),
                );
            }
            Some(RawName::Numbered(number)) => number,
            _ => self.next_number,
        };
        self.numbered.push((number, value));
        self.next_number = number.saturating_add(1);
        Ok(())
    }

    #[inline(always)]
    fn lookup(&self, code: &Code, Reference { key, ty, offset }: Reference) -> Result<Option<Value>> {
        let found = match key {
            Key::Named(name) => self.named[name.index()],
            Key::Numbered(number) => match self.numbered.get(number as usize) {
                Some(&(found, value)) if found == number => Some(value),
                _ if number > self.next_number => None,
                _ => self.numbered.binary_search_by_key(&number, |entry| entry.0).ok().map(|at| self.numbered[at].1),
            },
        };
        match found.map(|value| code.type_of(value)) {
            Some(actual) if actual != ty => mistyped(code, Reference { key, ty, offset }, actual),
            _ => Ok(found),
        }
    }

    #[inline(always)]
    pub(super) fn refer(&mut self, code: &mut Code, name: RawName, ty: Type, offset: usize) -> Result<Value> {
        let key = match name {
            RawName::Named(text) => Key::Named(self.intern(code, &text)),
            RawName::Numbered(number) => Key::Numbered(number),
        };
        let reference = Reference { key, ty, offset };
        Ok(self.lookup(code, reference)?.unwrap_or_else(|| {
            self.forward.push(reference);
            Value::argument(FIRST_PLACEHOLDER + self.forward.len() as u32 - 1)
        }))
    }

    /// A function that replaces placeholders with what they stand for.
    pub(super) fn resolver(&self, code: &Code) -> Result<impl Fn(Value) -> Value + use<>> {
        let resolve = |&reference: &Reference| match self.lookup(code, reference)? {
            Some(value) => Ok(value),
            None => ReadError::at(reference.offset, format!("{} is not defined", spelled(code, reference.key))),
        };
        let resolved: Vec<Value> = self.forward.iter().map(resolve).collect::<Result<_>>()?;
        Ok(move |value: Value| match value.kind() {
            ValueKind::Argument(index @ FIRST_PLACEHOLDER..) => resolved[(index - FIRST_PLACEHOLDER) as usize],
            _ => value,
        })
    }
}

#[cold]
fn mistyped<T>(code: &Code, Reference { key, ty, offset }: Reference, actual: Type) -> Result<T> {
    ReadError::at(offset, format!("{} is {actual}, but {ty} is expected", spelled(code, key)))
}

fn spelled(code: &Code, key: Key) -> String {
    match key {
        Key::Named(name) => format!("%{}", String::from_utf8_lossy(code.names.text(name))),
        Key::Numbered(number) => format!("%{number}"),
    }
}
