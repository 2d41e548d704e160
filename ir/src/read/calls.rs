//! `call`, `invoke` and `callbr`.

use smallvec::SmallVec;

use super::body::BodyParser;
use super::cursor::RawName;
use super::instructions::Parsed;
use super::parser::Lists;
use super::{ReadError, Result};
use crate::attributes::{AttrSet, Signature, SignatureData};
use crate::constant::{Const, ConstKind};
use crate::instruction::{Flags, Op};
use crate::intern::Symbol;
use crate::module::Global;
use crate::types::{Type, TypeKind};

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

        let (start, undeclared) = (self.at, self.undeclared_intrinsic());
        if let Some(kind) = undeclared.as_deref().and_then(|name| name.strip_prefix(b"llvm.dbg.")) {
            return self.record_from_call(kind, start).map(Parsed::Record);
        }
        let callee = if undeclared.is_some() { Const::poison(pointer).into() } else { self.value(pointer)? };
        self.push_operand(callee, pointer);
        let params = self.arguments()?;
        let ty = match written.kind() {
            TypeKind::Function { .. } => written,
            _ => self.make_function_type(written, &self.operand_types[1..], false)?,
        };
        let (function, bundles) = (self.function_attributes()?, self.bundles()?);
        let signature =
            Signature::new(SignatureData { ty, convention, function, result, params: &params, bundles: &bundles });
        if let Some(name) = undeclared {
            let (none, params) = (AttrSet::EMPTY, vec![AttrSet::EMPTY; signature.types().1.len()]);
            let bare = Signature::new(SignatureData {
                ty,
                convention: None,
                function: none,
                result: none,
                params: &params,
                bundles: &[],
            });
            self.undeclared.push(Global::declared(
                RawName::Named(name).interned(),
                bare,
                pointer.address_space().unwrap_or(0),
            ));
        }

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

    /// Takes the callee if it is an intrinsic that is not among the globals.
    fn undeclared_intrinsic(&mut self) -> Option<std::borrow::Cow<'a, [u8]>> {
        let mut ahead = *self.parser;
        let name = ahead.rest().starts_with(b"@llvm.").then(|| ahead.sigil_name().ok())??;
        let RawName::Named(text) = Some(name).filter(|name| !self.scope.globals.contains_key(name))? else {
            return None;
        };
        *self.parser = ahead;
        Some(text)
    }

    fn arguments(&mut self) -> Result<SmallVec<[AttrSet; 8]>> {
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

    fn bundles(&mut self) -> Result<SmallVec<[(Symbol, u32); 8]>> {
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
