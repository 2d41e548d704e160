//! Types. A typed pointer such as `i32*` is read as `ptr`.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::cursor::{RawName, parse_unsigned};
use super::outline::Span;
use super::parser::{Lists, NamedTypes, Parser};
use super::scan::is_word_byte;
use super::{MAX_NESTING, ReadError, Result};
use crate::intern::{Ident, Symbol};
use crate::types::{FloatKind, MAX_INT_WIDTH, Type, TypeKind};

/// Only structs keep their names. Other types are written out, so names that use names could grow exponentially.
const MAX_ALIAS_BYTES: usize = 1024;

/// A named type, which is read when it is first needed.
pub(super) struct TypeDefinition {
    pub(super) span: Span,
    is_begun: AtomicBool,
    ty: OnceLock<Type>,
}

impl TypeDefinition {
    pub(super) fn new(span: Span) -> Self {
        Self { span, is_begun: false.into(), ty: OnceLock::new() }
    }
}

pub(super) fn simple_type(word: &[u8]) -> Option<Type> {
    match word {
        b"ptr" => Some(Type::PTR),
        [b'i', digits @ ..] => parse_unsigned(digits)
            .filter(|width| (1..=MAX_INT_WIDTH.into()).contains(width))
            .map(|width| Type::int(width as u32)),
        b"void" => Some(Type::VOID),
        b"label" => Some(Type::LABEL),
        b"metadata" => Some(Type::METADATA),
        b"token" => Some(Type::TOKEN),
        b"x86_amx" => Some(Type::X86_AMX),
        _ => FloatKind::from_keyword(word).map(Type::float),
    }
}

/// The type that `text` begins with and its length, if it is one of the few that make up nearly all.
#[inline(always)]
pub(super) fn common_type(text: &[u8]) -> Option<(Type, usize)> {
    let (ty, length) = match text.first_chunk::<3>()? {
        b"ptr" => (Type::PTR, 3),
        b"i32" => (Type::I32, 3),
        b"i64" => (Type::I64, 3),
        [b'i', b'8', _] => (Type::I8, 2),
        [b'i', b'1', _] => (Type::I1, 2),
        _ => return None,
    };
    (!is_word_byte(*text.get(length)?)).then_some((ty, length))
}

pub(super) fn begins_type(word: &[u8]) -> bool {
    simple_type(word).is_some() || word == b"target" || matches!(word, [b'i', b'0'..=b'9', ..])
}

impl Parser<'_> {
    /// Any type but `void`.
    #[inline(always)]
    pub(super) fn ty(&mut self) -> Result<Type> {
        match common_type(self.rest()) {
            // Before a comma or a local, it can have no suffix.
            Some((ty, length)) if matches!(self.rest()[length..], [b',', ..] | [b' ', b'%', ..]) => {
                self.advance(length);
                Ok(ty)
            }
            _ => self.value_type(),
        }
    }

    #[inline(never)]
    fn value_type(&mut self) -> Result<Type> {
        let start = self.at;
        match self.result_type()? {
            Type::VOID => ReadError::at(start, "only a function's result can be void"),
            ty => Ok(ty),
        }
    }

    #[inline(always)]
    pub(super) fn result_type(&mut self) -> Result<Type> {
        let ty = match common_type(self.rest()) {
            Some((ty, length)) => {
                self.advance(length);
                ty
            }
            None => self.other_type()?,
        };
        if matches!(self.peek(), b'*' | b'(') || self.sees_word("addrspace") { self.type_suffixes(ty) } else { Ok(ty) }
    }

    #[inline(never)]
    fn other_type(&mut self) -> Result<Type> {
        self.eat_keyword(simple_type).map_or_else(|| self.nested(Self::compound_type), Ok)
    }

    #[inline(never)]
    fn type_suffixes(&mut self, mut ty: Type) -> Result<Type> {
        if ty == Type::PTR {
            ty = Type::pointer(self.address_space()?.unwrap_or(0));
        }
        loop {
            let mut ahead = self.detour(Span { start: self.at, end: self.text.len() });
            let space = ahead.address_space()?;
            if ahead.eat(b'*') {
                (**self, ty) = (*ahead, Type::pointer(space.unwrap_or(0)));
            } else if self.peek() == b'(' {
                ty = self.nested(|parser| parser.function_type(ty))?;
            } else {
                return Ok(ty);
            }
        }
    }

    #[inline]
    pub(super) fn address_space(&mut self) -> Result<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        let layout = &self.context.layout;
        self.parenthesised(|parser| match parser.peek() {
            b'"' => match &*parser.string()? {
                b"A" => Ok(Some(layout.alloca_address_space)),
                b"G" => Ok(Some(layout.globals_address_space)),
                b"P" => Ok(Some(layout.program_address_space)),
                _ => parser.fail("a symbolic address space is \"A\", \"G\" or \"P\""),
            },
            _ => match parser.number()? {
                space @ ..0x100_0000 => Ok(Some(space)),
                _ => parser.fail("an address space must fit 24 bits"),
            },
        })
    }

    fn function_type(&mut self, result: Type) -> Result<Type> {
        let (mut params, mut variadic) = (Vec::new(), false);
        self.each(b"()", |parser| {
            match variadic {
                true => return parser.expected("')' after '...'"),
                false if parser.eat_word("...") => variadic = true,
                false => params.push(parser.ty()?),
            }
            Ok(())
        })?;
        self.make_function_type(result, &params, variadic)
    }

    pub(super) fn make_function_type(&self, result: Type, params: &[Type], variadic: bool) -> Result<Type> {
        let can_be_returned =
            result == Type::VOID || result.is_first_class() && result != Type::LABEL && result != Type::METADATA;
        if !can_be_returned || !params.iter().all(|param| param.is_first_class()) {
            return ReadError::at(self.last_end - 1, "a function cannot take or return such a type");
        }
        Ok(Type::new(TypeKind::Function { result, params, variadic }))
    }

    fn compound_type(&mut self) -> Result<Type> {
        let ty = match self.peek() {
            b'%' => {
                let start = self.at;
                let name = self.sigil_name()?;
                let Some(definition) = self.scope.type_definitions.get(&name) else {
                    return ReadError::at(start, format!("the type %{} is not defined", name.interned()));
                };
                // What a typed pointer points to is of no interest, and may be the type being defined.
                if self.peek() == b'*' || self.named_types == NamedTypes::Ignored {
                    Type::I8
                } else {
                    self.named_type(&name, definition)?
                }
            }
            b'[' => {
                self.advance(1);
                let length = self.length()?;
                let element = self.member_type()?;
                self.expect(b']')?;
                Type::new(TypeKind::Array { length, element })
            }
            b'{' | b'<' => self.struct_or_vector(None)?,
            _ if self.eat_word("target") => self.target_type()?,
            _ if begins_type(self.peek_word()) => {
                return self.fail(format!("an integer type has 1 to {MAX_INT_WIDTH} bits"));
            }
            _ => return self.expected("a type"),
        };
        if ty.depth() > MAX_NESTING { self.too_deep() } else { Ok(ty) }
    }

    /// A number and an `x`, with or without a space between them.
    fn length<T: TryFrom<u64>>(&mut self) -> Result<T> {
        match self.eat_keyword(|word| parse_unsigned(word.strip_suffix(b"x")?)?.try_into().ok()) {
            Some(length) => Ok(length),
            None => self.number().and_then(|length| self.expect_word("x").map(|()| length)),
        }
    }

    /// Takes a typed pointer such as `[2 x %s]*`, without reading the definition of `%s`, which may need this one.
    fn eat_typed_pointer(&mut self) -> Option<Type> {
        let mut ahead = self.detour(Span { start: self.at, end: self.text.len() });
        ahead.named_types = NamedTypes::Ignored;
        let pointer = ahead.ty().ok().filter(|_| self.text[ahead.last_end - 1] == b'*')?;
        **self = *ahead;
        Some(pointer)
    }

    fn member_type(&mut self) -> Result<Type> {
        if let Some(pointer) = (self.named_types == NamedTypes::Pending).then(|| self.eat_typed_pointer()).flatten() {
            return Ok(pointer);
        }
        let (start, ty) = (self.at, self.ty()?);
        let is_storable = ty.is_first_class() && !matches!(ty, Type::LABEL | Type::METADATA | Type::TOKEN);
        if is_storable { Ok(ty) } else { ReadError::at(start, format!("{ty} cannot be part of an aggregate")) }
    }

    fn struct_or_vector(&mut self, name: Option<Ident>) -> Result<Type> {
        let packed = self.eat(b'<');
        let ty = if self.peek() == b'{' {
            Type::new(TypeKind::Struct { name, fields: &self.list(b"{}", Self::member_type)?, packed })
        } else {
            let scalable = self.eat_word("vscale") && self.expect_word("x").map(|()| true)?;
            let (start, length) = (self.at, self.length()?);
            let element = self.ty()?;
            if length == 0 || !(element.is_int() || element.is_float() || element.is_pointer()) {
                return ReadError::at(start, "a vector holds one or more integers, floats or pointers");
            }
            Type::new(TypeKind::Vector { length, element, scalable })
        };
        if packed { self.expect(b'>').map(|()| ty) } else { Ok(ty) }
    }

    fn target_type(&mut self) -> Result<Type> {
        self.parenthesised(|parser| {
            let (name, mut types, mut integers) = (Symbol::new(parser.string()?), Vec::new(), Vec::new());
            while parser.eat(b',') {
                if parser.peek().is_ascii_digit() {
                    integers.push(parser.number()?)
                } else {
                    types.push(parser.result_type()?)
                }
            }
            Ok(Type::new(TypeKind::Target { name, types: &types, integers: &integers }))
        })
    }

    /// Reads the definition the first time that it is needed, which is before any threads start.
    pub(super) fn named_type(&mut self, name: &RawName, definition: &TypeDefinition) -> Result<Type> {
        let span = definition.span;
        if let Some(&known) = definition.ty.get() {
            return Ok(known);
        } else if definition.is_begun.swap(true, Ordering::Relaxed) {
            return ReadError::at(span.start, format!("the type %{} contains itself", name.interned()));
        }

        let mut parser = self.detour(span);
        parser.named_types = NamedTypes::Pending;
        parser.sigil_name()?;
        parser.expect(b'=')?;
        parser.expect_word("type")?;
        let ty = match parser.peek() {
            _ if parser.eat_word("opaque") => Type::new(TypeKind::Opaque(name.interned())),
            _ if let Some(pointer) = parser.eat_typed_pointer() => pointer,
            b'{' | b'<' => parser.struct_or_vector(Some(name.interned()))?,
            _ => parser.ty()?,
        };
        parser.expect_end()?;
        let is_alias = !matches!(ty.kind(), TypeKind::Struct { name: Some(_), .. });
        if is_alias && ty.to_string().len() > MAX_ALIAS_BYTES + span.end - span.start {
            return ReadError::at(
                span.start,
                format!("this type is over {MAX_ALIAS_BYTES} bytes long when written out"),
            );
        }
        Ok(*definition.ty.get_or_init(|| ty))
    }
}
