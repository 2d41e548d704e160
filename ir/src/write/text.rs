//! The smallest pieces of output: numbers, strings, names and types.

use std::fmt;

use crate::intern::{Ident, Symbol};
use crate::read::{is_word_byte, plain_length};
use crate::types::{Type, TypeKind};

/// Something that can be appended to IR text without knowing the module.
pub(super) trait Text: Copy {
    fn append_to(self, out: &mut Vec<u8>);
}

/// Appends each item to a `Vec<u8>`.
macro_rules! put {
    ($out:expr, $($item:expr),+ $(,)?) => {{
        $($crate::write::text::Text::append_to($item, &mut $out);)+
    }};
}
pub(super) use put;

impl Text for &str {
    #[inline(always)]
    fn append_to(self, out: &mut Vec<u8>) {
        // The test lets the compiler see which of two literals this is, and copy it without a call.
        if !self.is_empty() {
            out.extend_from_slice(self.as_bytes());
        }
    }
}

/// Appends the first `length` bytes. A copy of a fixed size needs no call.
#[inline(always)]
fn append_prefix<const N: usize>(bytes: &[u8; N], length: usize, out: &mut Vec<u8>) {
    let end = out.len() + length;
    out.extend_from_slice(bytes);
    out.truncate(end);
}

/// The four digits of each number below 10,000, the first in the lowest byte.
static FOUR_DIGITS: [u32; 10_000] = {
    let (mut table, mut number) = ([0; 10_000], 1);
    while number < 10_000 {
        table[number] = table[number / 10] >> 8 | (number as u32 % 10) << 24;
        number += 1;
    }
    table
};

/// The digits of a number below 10^8 as the low bytes of a word, and how many there are.
#[inline(always)]
fn decimal(number: u32) -> (u64, usize) {
    let four = |part: u32| u64::from(FOUR_DIGITS[part as usize]);
    let digits = four(number / 10_000) | four(number % 10_000) << 32;
    let zeros = (digits | 1 << 56).trailing_zeros() / 8;
    ((digits | u64::from_le_bytes([b'0'; 8])) >> (8 * zeros), 8 - zeros as usize)
}

impl Text for u32 {
    #[inline(always)]
    fn append_to(self, out: &mut Vec<u8>) {
        if self >= 100_000_000 {
            return i128::from(self).append_to(out);
        }
        let (digits, length) = decimal(self);
        append_prefix(&digits.to_le_bytes(), length, out);
    }
}

impl Text for i128 {
    #[inline(never)]
    fn append_to(self, out: &mut Vec<u8>) {
        self.format_into(&mut core::fmt::NumBuffer::new()).append_to(out);
    }
}

/// A keyword and its length, in an array that can be copied without a call.
#[derive(Clone, Copy)]
pub(super) struct Padded(pub(super) &'static ([u8; 32], usize));

impl Text for Padded {
    #[inline(always)]
    fn append_to(self, out: &mut Vec<u8>) {
        append_prefix(&self.0.0, self.0.1, out);
    }
}

impl Text for Symbol {
    #[inline]
    fn append_to(self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.bytes());
    }
}

macro_rules! number_text {
    ($($number:ty),*) => {$(
        impl Text for $number {
            #[inline]
            fn append_to(self, out: &mut Vec<u8>) {
                match u32::try_from(self as i128) {
                    Ok(small) => small.append_to(out),
                    Err(_) => (self as i128).append_to(out),
                }
            }
        }
    )*};
}
number_text!(u8, u16, u64, usize, i64);

fn append_escaped(bytes: &[u8], out: &mut Vec<u8>, is_plain: impl Fn(u8) -> bool) {
    if bytes.iter().fold(true, |all, &byte| all & is_plain(byte)) {
        return out.extend_from_slice(bytes);
    }
    let hex = |digit: u8| b"0123456789ABCDEF"[usize::from(digit)];
    for &byte in bytes {
        match byte {
            _ if is_plain(byte) => out.push(byte),
            b'\\' if is_plain(b' ') => out.extend_from_slice(b"\\\\"),
            _ => out.extend([b'\\', hex(byte >> 4), hex(byte & 15)]),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Quoted<'a>(pub(super) &'a [u8]);

impl Text for Quoted<'_> {
    fn append_to(self, out: &mut Vec<u8>) {
        out.push(b'"');
        append_escaped(self.0, out, |byte| (b' '..=b'~').contains(&byte) & (byte != b'"') & (byte != b'\\'));
        out.push(b'"');
    }
}

/// A name after a sigil, quoted if it must be.
#[derive(Clone, Copy)]
pub(super) struct Name<'a>(pub(super) &'a [u8]);

impl Text for Name<'_> {
    #[inline]
    fn append_to(self, out: &mut Vec<u8>) {
        if is_plain_name(self.0) { out.extend_from_slice(self.0) } else { Quoted(self.0).append_to(out) }
    }
}

#[inline]
fn is_plain_name(name: &[u8]) -> bool {
    name.first().is_some_and(|first| !first.is_ascii_digit()) && plain_length(name) == name.len()
}

/// A [`Name`] that is the first so many bytes of a longer text, which makes it quicker to examine and to copy.
#[derive(Clone, Copy)]
pub(super) struct NameWithin<'a>(pub(super) &'a [u8], pub(super) usize);

impl Text for NameWithin<'_> {
    #[inline]
    fn append_to(self, out: &mut Vec<u8>) {
        let Self(text, length) = self;
        match text.first_chunk::<16>() {
            Some(window) if !window[0].is_ascii_digit() && plain_length(window) >= length => {
                append_prefix(window, length, out)
            }
            _ => Name(&text[..length]).append_to(out),
        }
    }
}

/// The name of an attachment or of named metadata, with its `!`.
#[derive(Clone, Copy)]
pub(super) struct MetadataName(pub(super) Symbol);

impl Text for MetadataName {
    fn append_to(self, out: &mut Vec<u8>) {
        let name = self.0.bytes();
        let (first, rest) = name.split_at(name.len().min(1));
        out.push(b'!');
        if name.iter().all(u8::is_ascii_lowercase) {
            return out.extend_from_slice(name);
        }
        append_escaped(first, out, |byte| is_word_byte(byte) && !byte.is_ascii_digit());
        append_escaped(rest, out, is_word_byte);
    }
}

impl Text for Ident {
    #[inline]
    fn append_to(self, out: &mut Vec<u8>) {
        match self {
            Self::Named(name) => Name(name.bytes()).append_to(out),
            Self::Numbered(number) => number.append_to(out),
        }
    }
}

/// Items separated by commas.
#[derive(Clone, Copy)]
pub(super) struct Commas<'a, T>(pub(super) &'a [T]);

impl<T: Text> Text for Commas<'_, T> {
    fn append_to(self, out: &mut Vec<u8>) {
        for (index, &item) in self.0.iter().enumerate() {
            put!(*out, comma(index), item);
        }
    }
}

/// What comes before the item at `index` of a list.
#[inline]
pub(super) fn comma(index: usize) -> &'static str {
    if index == 0 { "" } else { ", " }
}

/// ` addrspace(n)`, unless it is zero.
#[derive(Clone, Copy)]
pub(super) struct AddressSpace(pub(super) u32);

impl Text for AddressSpace {
    fn append_to(self, out: &mut Vec<u8>) {
        if self.0 != 0 {
            put!(*out, " addrspace(", self.0, ")");
        }
    }
}

/// A struct's fields, even if it has a name.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a>(pub(super) &'a [Type], pub(super) bool);

impl Text for Fields<'_> {
    fn append_to(self, out: &mut Vec<u8>) {
        let Self(fields, packed) = self;
        let space = if fields.is_empty() { "" } else { " " };
        put!(*out, if packed { "<{" } else { "{" }, space, Commas(fields), space, if packed { "}>" } else { "}" });
    }
}

impl Text for Type {
    #[inline(always)]
    fn append_to(self, out: &mut Vec<u8>) {
        match self {
            Self::PTR => put!(*out, "ptr"),
            Self::I32 => put!(*out, "i32"),
            Self::I64 => put!(*out, "i64"),
            Self::LABEL => put!(*out, "label"),
            _ => append_type(self, out),
        }
    }
}

fn append_type(ty: Type, out: &mut Vec<u8>) {
    match ty.kind() {
        TypeKind::Void => put!(*out, "void"),
        TypeKind::Label => put!(*out, "label"),
        TypeKind::Metadata => put!(*out, "metadata"),
        TypeKind::Token => put!(*out, "token"),
        TypeKind::X86Amx => put!(*out, "x86_amx"),
        TypeKind::Int(width) => put!(*out, "i", width),
        TypeKind::Float(kind) => put!(*out, kind.keyword()),
        TypeKind::Pointer { address_space } => put!(*out, "ptr", AddressSpace(address_space)),
        TypeKind::Array { length, element } => put!(*out, "[", length, " x ", element, "]"),
        TypeKind::Vector { length, element, scalable } => {
            put!(*out, if scalable { "<vscale x " } else { "<" }, length, " x ", element, ">")
        }
        TypeKind::Struct { name: Some(name), .. } | TypeKind::Opaque(name) => put!(*out, "%", name),
        TypeKind::Struct { name: None, fields, packed } => put!(*out, Fields(fields, packed)),
        TypeKind::Function { result, params, variadic } => {
            put!(*out, result, " (", Commas(params));
            if variadic {
                put!(*out, comma(params.len()), "...");
            }
            put!(*out, ")");
        }
        TypeKind::Target { name, types, integers } => {
            put!(
                *out,
                "target(",
                Quoted(name.bytes()),
                comma(types.len()),
                Commas(types),
                comma(integers.len()),
                Commas(integers),
                ")"
            );
        }
    }
}

fn display(item: impl Text, formatter: &mut fmt::Formatter) -> fmt::Result {
    let mut out = Vec::new();
    item.append_to(&mut out);
    formatter.write_str(&String::from_utf8_lossy(&out))
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        display(*self, formatter)
    }
}

impl fmt::Display for Ident {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        display(*self, formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::Text;

    #[test]
    fn numbers_are_written_as_the_standard_library_writes_them() {
        let powers = (0..10).map(|exponent| 10u32.pow(exponent)).flat_map(|power| [power - 1, power]);
        for number in (0..10_000).flat_map(|lane| [lane, lane * 10_000 + 9_999]).chain(powers).chain([u32::MAX]) {
            let mut out = b"x".to_vec();
            number.append_to(&mut out);
            assert_eq!(out, format!("x{number}").as_bytes());
        }
    }
}
