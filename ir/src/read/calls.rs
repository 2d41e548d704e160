//! `call`, `invoke` and `callbr`.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::body::BodyParser;
use super::cursor::RawName;
use super::instructions::Parsed;
use super::intrinsics::Declaration;
use super::parser::Lists;
use super::records::debug_intrinsic;
use super::upgrade::OldForm;
use super::{ReadError, Result};
use crate::attributes::{AttrSet, Signature, SignatureData};
use crate::constant::{Const, ConstKind};
use crate::instruction::{Flags, Op};
use crate::intern::Symbol;
use crate::module::{Global, GlobalId};
use crate::types::{Type, TypeKind};
use crate::verify::check_attributes;

impl<'a> BodyParser<'a> {
    pub(super) fn call(&mut self, word: &[u8]) -> Result<Parsed> {
        let mut flags = Flags::empty();
        if let Some(&(tail, _)) = Flags::TAIL_KEYWORDS.iter().find(|(_, keyword)| keyword.as_bytes() == word) {
            self.expect_word("call")?;
            flags = tail;
        }
        if !self.sees_word("void") {
            flags |= self.flags(Flags::FAST);
        }
        let (convention, result) = (self.calling_convention()?, self.value_attributes()?);
        let pointer = Type::pointer(self.address_space()?.unwrap_or(self.context.layout.program_address_space));
        let written = self.result_type()?;

        let (start, intrinsic) = (self.at, self.intrinsic_name());
        if let Some(kind) = intrinsic.as_deref().and_then(debug_intrinsic) {
            return self.record_from_call(kind, start).map(|record| self.add_record(record));
        }
        let callee = if intrinsic.is_some() { Const::poison(pointer).into() } else { self.value(pointer)? };
        self.push_operand(callee, pointer);
        let mut params = self.arguments()?;
        let mut ty = match written.kind() {
            TypeKind::Function { .. } => written,
            _ => self.make_function_type(written, &self.operand_types[1..], false)?,
        };
        let mut function = self.function_attributes()?;
        if let Some(name) = intrinsic {
            let upgraded =
                self.call_intrinsic(name, ty, &mut params).or_else(|message| ReadError::at(start, message))?;
            if let Some((form, new)) = upgraded {
                ty = new;
                if form == OldForm::Sized {
                    (function, flags) = (AttrSet::EMPTY, Flags::empty());
                }
            }
        }
        let bundles = self.bundles()?;
        let signature =
            Signature::new(SignatureData { ty, convention, function, result, params: &params, bundles: &bundles });
        check_attributes(signature, &self.operand_types[1..]).or_else(|message| ReadError::at(start, message))?;

        let op = match word {
            b"invoke" | b"callbr" => {
                self.expect_word("to")?;
                self.target()?;
                if word == b"invoke" {
                    self.expect_word("unwind")?;
                    self.target().map(|()| Op::Invoke(signature))?
                } else {
                    self.each(b"[]", Self::target).map(|()| Op::CallBr(signature))?
                }
            }
            _ => Op::Call(signature),
        };
        Ok(Parsed::Inst(op, signature.types().0, flags))
    }

    /// Takes the callee if it is an intrinsic.
    fn intrinsic_name(&mut self) -> Option<Cow<'a, [u8]>> {
        let mut ahead = *self.parser;
        let may_be = ahead.rest().starts_with(b"@llvm.") || ahead.rest().starts_with(b"@\"llvm.");
        let RawName::Named(name) = may_be.then(|| ahead.sigil_name().ok())?? else { return None };
        *self.parser = ahead;
        Some(name)
    }

    /// Fills in the callee, which only the type of the call tells. If the arguments had an old form, they are updated,
    /// and the call's new type is returned.
    fn call_intrinsic(
        &mut self,
        name: Cow<'a, [u8]>,
        ty: Type,
        sets: &mut SmallVec<AttrSet, 8>,
    ) -> std::result::Result<Option<(OldForm, Type)>, String> {
        let (scope, context, pointer) = (self.scope, self.context, self.operand_types[0]);
        let name = RawName::Named(name);
        let written = scope.globals.get(&name).copied();
        let has_type = |&id: &GlobalId| {
            context.globals[id]
                .as_function()
                .is_none_or(|header| header.signature.ty == ty && !scope.mistyped.contains(&context.globals[id].name))
        };
        let (mut callee, mut upgraded) = (written.filter(has_type), None);
        if callee.is_none() {
            let declaration = Declaration::of(name.interned(), ty)?;
            let Declaration { name, signature, old_form } =
                declaration.unwrap_or_else(|| Declaration::bare(name.interned(), ty));
            if let Some(form) = old_form {
                let TypeKind::Function { params, .. } = ty.kind() else { unreachable!("a function's type") };
                if params != &self.operand_types[1..] {
                    return Err(format!("the call does not match its type {ty}"));
                }
                self.update_arguments(form, sets);
                upgraded = Some((form, signature.ty));
            }
            callee = scope.intrinsics.get(&name).copied();
            if callee.is_none() {
                self.undeclared.push(Global::declared(name, signature, pointer.address_space().unwrap_or(0)));
            }
        }
        if let Some(id) = callee {
            self.operands[0] =
                Const::new(Type::pointer(context.globals[id].address_space), ConstKind::Global(id)).into();
        }
        Ok(upgraded)
    }

    fn arguments(&mut self) -> Result<SmallVec<AttrSet, 8>> {
        let mut sets = SmallVec::new();
        self.each(b"()", |parser| {
            // A `musttail` call passes on its caller's variable arguments; the writer puts this back.
            if parser.eat_word("...") {
                return Ok(());
            }
            let (start, ty) = (parser.at, parser.ty()?);
            sets.push(parser.value_attributes()?);
            let value = match ty {
                Type::LABEL => return ReadError::at(start, "a label cannot be an argument"),
                Type::METADATA if parser.peek() == b'!' => {
                    Const::new(ty, ConstKind::Metadata(parser.metadata_operand()?)).into()
                }
                Type::METADATA => parser.typed_value()?,
                _ => parser.value(ty)?,
            };
            parser.push_operand(value, ty);
            Ok(())
        })?;
        Ok(sets)
    }

    fn bundles(&mut self) -> Result<SmallVec<(Symbol, u32), 8>> {
        if self.peek() != b'[' {
            return Ok(SmallVec::new());
        }
        self.list(b"[]", |parser| {
            let tag = Symbol::new(parser.string()?);
            let operands = parser.list(b"()", |parser| match parser.eat_word("metadata") {
                true => parser.metadata_operand().map(|operand| {
                    parser
                        .push_operand(Const::new(Type::METADATA, ConstKind::Metadata(operand)).into(), Type::METADATA);
                }),
                false => parser.operand().map(drop),
            })?;
            Ok((tag, operands.len() as u32))
        })
    }
}
