//! What the parentheses of an attribute hold. It is kept as text, in the one spelling that LLVM prints.

use std::ops::Range;

use super::parser::{Lists, Parser};
use super::{ReadError, Result};
use crate::attributes::{AttrSet, Attribute};
use crate::constant::Const;
use crate::effects::{MemoryEffects, ModRef};
use crate::intern::Symbol;
use crate::types::Type;

/// Indexed by a bit for reading and a bit for writing.
const ACCESSES: [&str; 4] = ["none", "read", "write", "readwrite"];
const PLACES: [&str; 5] = ["argmem", "inaccessiblemem", "errnomem", "target_mem0", "target_mem1"];
/// The function attributes that `memory` replaced.
const BEFORE_MEMORY: [&str; 6] =
    ["readnone", "readonly", "writeonly", "argmemonly", "inaccessiblememonly", "inaccessiblemem_or_argmemonly"];

/// Names for sets of bits, in the order in which they are printed. Each comes before those that it includes.
type Names = [(&'static str, u32)];

const CAPTURES: &Names =
    &[("address", 3), ("address_is_null", 1), ("provenance", 12), ("read_provenance", 4), ("none", 0)];
#[rustfmt::skip]
const FLOAT_CLASSES: &Names = &[
    ("all", 0x3ff), ("nan", 0x3), ("snan", 0x1), ("qnan", 0x2), ("inf", 0x204), ("ninf", 0x4), ("pinf", 0x200),
    ("zero", 0x60), ("nzero", 0x20), ("pzero", 0x40), ("sub", 0x90), ("nsub", 0x10), ("psub", 0x80),
    ("norm", 0x108), ("nnorm", 0x8), ("pnorm", 0x100),
];

fn spelled(mut bits: u32, names: &Names, separator: &str) -> String {
    let mut words = Vec::new();
    for &(name, part) in names {
        if part != 0 && bits & part == part {
            words.push(name);
            bits &= !part;
        }
    }
    if words.is_empty() { "none".into() } else { words.join(separator) }
}

/// `at_places` has the access to each of [`PLACES`].
fn spelled_memory(elsewhere: usize, at_places: [usize; 5]) -> String {
    let exceptions = PLACES.iter().zip(at_places).filter(|&(_, access)| access != elsewhere);
    let mut parts: Vec<String> = exceptions.map(|(place, access)| format!("{place}: {}", ACCESSES[access])).collect();
    if elsewhere != 0 || parts.is_empty() {
        parts.insert(0, ACCESSES[elsewhere].into());
    }
    parts.join(", ")
}

/// The set of these function attributes, with `readonly` and its like said by `memory`.
pub(super) fn function_set(attributes: &[Attribute]) -> AttrSet {
    let is_old = |attribute: &Attribute| matches!(attribute, Attribute::Word(word) if BEFORE_MEMORY.iter().any(|old| word.is(old)));
    if !attributes.iter().any(is_old) {
        return AttrSet::new(attributes);
    }
    let (old, mut new): (Vec<Attribute>, Vec<Attribute>) = attributes.iter().copied().partition(is_old);
    let MemoryEffects { arguments, inaccessible, other } = AttrSet::new(&old).facts().memory;
    let [arguments, inaccessible, other] = [arguments, inaccessible, other]
        .map(|access| usize::from(access.contains(ModRef::READ)) + 2 * usize::from(access.contains(ModRef::WRITE)));
    let text = spelled_memory(other, [arguments, inaccessible, other, other, other]);
    new.push(Attribute::Call(Symbol::new("memory"), Symbol::new(text)));
    AttrSet::new(&new)
}

impl Parser<'_> {
    /// Reads the parentheses after the attribute `name`. Those of an unknown attribute may hold anything.
    pub(super) fn attribute_arguments(&mut self, name: &[u8]) -> Result<Symbol> {
        let text = match name {
            b"captures" if self.rest().starts_with(b"(none)") => return self.skip_group().map(Symbol::new),
            b"captures" => self.captures()?,
            b"memory" => self.memory()?,
            b"nofpclass" => self.parenthesised(Self::float_classes)?,
            b"range" => self.parenthesised(Self::range)?,
            b"initializes" => self.list(b"()", Self::byte_range)?.join(", "),
            b"allocsize" | b"vscale_range" => {
                let mut numbers = self.list(b"()", |parser| parser.number::<u32>().map(|number| number.to_string()))?;
                if name == b"vscale_range" && numbers.len() == 1 {
                    numbers.push(numbers[0].clone());
                }
                numbers.join(",")
            }
            _ => return self.group_text(),
        };
        Ok(Symbol::new(text))
    }

    fn place_in(&mut self, words: &[&str]) -> Option<usize> {
        self.eat_keyword(|word| words.iter().position(|known| known.as_bytes() == word))
    }

    fn named_bits(&mut self, names: &Names) -> Result<u32> {
        let found = self.eat_keyword(|word| names.iter().find(|name| name.0.as_bytes() == word));
        let choices = || names.iter().map(|name| name.0).collect::<Vec<_>>().join(", ");
        found.map_or_else(|| self.expected(&format!("one of {}", choices())), |name| Ok(name.1))
    }

    /// Some of [`PLACES`]. LLVM 23 has one word for the last two.
    fn places(&mut self) -> Option<Range<usize>> {
        if self.eat_word("target_mem") {
            return Some(PLACES.len() - 2..PLACES.len());
        }
        self.place_in(&PLACES).map(|place| place..place + 1)
    }

    fn memory(&mut self) -> Result<String> {
        let (mut elsewhere, mut at_places) = (0, [None; PLACES.len()]);
        let parts = self.list(b"()", |parser| {
            let (start, places) = (parser.at, parser.places());
            places.as_ref().map(|_| parser.expect(b':')).transpose()?;
            match (places, parser.place_in(&ACCESSES)) {
                (Some(places), Some(access)) => at_places[places].fill(Some(access)),
                (None, Some(access)) if at_places.iter().all(Option::is_none) => elsewhere = access,
                (None, Some(_)) => return ReadError::at(start, "the access to all other memory must come first"),
                (Some(_), None) => return parser.expected(&format!("one of {}", ACCESSES.join(", "))),
                (None, None) => {
                    return parser.expected(&format!("one of {}", [&ACCESSES[..], &PLACES].concat().join(", ")));
                }
            }
            Ok(())
        })?;
        if parts.is_empty() {
            return ReadError::at(self.last_end - 1, "expected an access such as 'none'");
        }
        Ok(spelled_memory(elsewhere, at_places.map(|access| access.unwrap_or(elsewhere))))
    }

    fn captures(&mut self) -> Result<String> {
        let (mut otherwise, mut by_result) = (0, None);
        self.each(b"()", |parser| {
            if parser.eat_word("ret") {
                by_result = parser.expect(b':').map(|()| Some(0))?;
            }
            *by_result.as_mut().unwrap_or(&mut otherwise) |= parser.named_bits(CAPTURES)?;
            Ok(())
        })?;
        let text = |bits: u32| spelled(bits, CAPTURES, ", ");
        Ok(match by_result.filter(|&bits| bits != otherwise) {
            None => text(otherwise),
            Some(bits) if otherwise == 0 => format!("ret: {}", text(bits)),
            Some(bits) => format!("{}, ret: {}", text(otherwise), text(bits)),
        })
    }

    fn float_classes(&mut self) -> Result<String> {
        let start = self.at;
        let mut bits = if self.peek().is_ascii_digit() { self.number()? } else { self.named_bits(FLOAT_CLASSES)? };
        while self.peek() != b')' {
            bits |= self.named_bits(FLOAT_CLASSES)?;
        }
        if !(1..=FLOAT_CLASSES[0].1).contains(&bits) {
            return ReadError::at(start, "this is no set of floating-point classes");
        }
        Ok(spelled(bits, FLOAT_CLASSES, " "))
    }

    fn byte_range(&mut self) -> Result<String> {
        let start = self.at;
        match self.list(b"()", |parser| parser.integer(Type::I64).map(decimal))?.as_slice() {
            [low, high] if low < high => Ok(format!("({low}, {high})")),
            _ => ReadError::at(start, "expected a range of bytes such as '(0, 8)'"),
        }
    }

    fn range(&mut self) -> Result<String> {
        let (start, ty) = (
            self.at,
            self.keyword(|word| super::types::simple_type(word).filter(|ty| ty.is_int()), "an integer type")?,
        );
        let (low, high) = (self.integer(ty)?, self.expect(b',').and_then(|()| self.integer(ty))?);
        if low == high && !low.is_zero() {
            return ReadError::at(start, "an empty range is written 0, 0");
        }
        Ok(format!("{ty} {}, {}", decimal(low), decimal(high)))
    }
}

fn decimal(integer: Const) -> num_bigint::BigInt {
    match integer.kind() {
        crate::ConstKind::WideInt(bytes) => num_bigint::BigInt::from_signed_bytes_le(bytes),
        _ => integer.as_int().map_or(0, |value| value.signed()).into(),
    }
}
