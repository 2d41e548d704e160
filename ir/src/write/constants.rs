//! Constants and other operands.

use std::io::Write;

use super::text::{Quoted, comma, put};
use super::{Labels, Writer};
use crate::constant::{Const, ConstKind};
use crate::float;
use crate::instruction::{Flags, Op};
use crate::types::{FloatKind, Type, TypeKind};
use crate::value::Value;

impl Writer<'_> {
    #[inline]
    pub(super) fn value(&mut self, value: Value) {
        match (value.as_const(), &self.labels) {
            (Some(constant), _) => self.constant(constant),
            (None, labels) => {
                put!(self.out, "%");
                labels.as_ref().expect("locals are printed within a function").append(value, &mut self.out);
            }
        }
    }

    #[inline]
    pub(super) fn type_of(&self, value: Value) -> Type {
        value.as_const().map_or_else(
            || self.labels.as_ref().expect("locals are printed within a function").code.type_of(value),
            Const::ty,
        )
    }

    #[inline]
    pub(super) fn typed(&mut self, value: impl Into<Value>) {
        let value = value.into();
        put!(self.out, self.type_of(value), " ");
        self.value(value);
    }

    #[inline]
    pub(super) fn typed_list(&mut self, values: &[impl Into<Value> + Copy]) {
        for (index, &value) in values.iter().enumerate() {
            put!(self.out, comma(index));
            self.typed(value);
        }
    }

    #[inline(always)]
    pub(super) fn enclosed(&mut self, open: &str, values: &[impl Into<Value> + Copy], close: &str) {
        put!(self.out, open);
        self.typed_list(values);
        put!(self.out, close);
    }

    /// Each flag that follows an opcode, after a space.
    #[inline]
    pub(super) fn flags(&mut self, mut flags: Flags) {
        for (flag, word) in Flags::KEYWORDS {
            if flags.is_empty() {
                return;
            } else if flags.contains(flag) {
                put!(self.out, " ", word);
                flags -= flag;
            }
        }
    }

    pub(super) fn constant(&mut self, constant: Const) {
        let ty = constant.ty();
        match constant.kind() {
            ConstKind::Int(value) if ty == Type::I1 => put!(self.out, if value.is_zero() { "false" } else { "true" }),
            ConstKind::Int(value) if value.width() <= 64 => put!(self.out, value.signed() as i64),
            ConstKind::Int(value) => put!(self.out, value.signed()),
            ConstKind::WideInt(bytes) => put!(self.out, &*num_bigint::BigInt::from_signed_bytes_le(bytes).to_string()),
            ConstKind::Float(bits) => self.float(ty, bits),
            ConstKind::Zero if ty.is_pointer() => put!(self.out, "null"),
            ConstKind::Zero if ty == Type::TOKEN => put!(self.out, "none"),
            ConstKind::Zero => put!(self.out, "zeroinitializer"),
            ConstKind::Undef => put!(self.out, "undef"),
            ConstKind::Poison => put!(self.out, "poison"),
            ConstKind::Bytes(bytes) => put!(self.out, "c", Quoted(bytes)),
            ConstKind::Aggregate(members) => match ty.kind() {
                TypeKind::Array { .. } => self.enclosed("[", members, "]"),
                TypeKind::Vector { .. } => self.enclosed("<", members, ">"),
                TypeKind::Struct { packed: true, .. } => self.enclosed("<{ ", members, " }>"),
                _ => self.enclosed("{ ", members, " }"),
            },
            ConstKind::Splat(lane) => self.enclosed("splat (", &[lane], ")"),
            // Only debug info can still name an erased global.
            ConstKind::Global(id) if self.context.is_erased(id) => put!(self.out, "poison"),
            ConstKind::Global(id) => put!(self.out, "@", self.context.globals[id].name),
            ConstKind::Expr { op, flags, operands, in_range } => {
                put!(self.out, op.keyword());
                self.flags(flags);
                if let Some((low, high)) = in_range {
                    put!(self.out, " inrange(", low, ", ", high, ")");
                }
                put!(self.out, " (");
                if let Op::Gep(source) = op {
                    put!(self.out, source, ", ");
                }
                self.typed_list(operands);
                if let Op::Cast(_) = op {
                    put!(self.out, " to ", ty);
                }
                put!(self.out, ")");
            }
            ConstKind::BlockAddress { function, label } => {
                put!(self.out, "blockaddress(@", self.context.globals[function].name, ", %");
                match self.body_of(function).and_then(|body| Some((&body.code, body.code.labelled_block(label)?))) {
                    Some((code, block)) if code.name(block).is_empty() => {
                        let labels = self.addressed.entry(function).or_insert_with(|| Labels::new(code));
                        labels.append(block.into(), &mut self.out)
                    }
                    Some((code, block)) => put!(self.out, super::text::Name(code.name(block))),
                    None => put!(self.out, label),
                }
                put!(self.out, ")");
            }
            ConstKind::Address(kind, function) => {
                put!(self.out, kind.keyword(), " ");
                self.constant(function);
            }
            ConstKind::PtrAuth(operands) => self.enclosed("ptrauth (", operands, ")"),
            ConstKind::InlineAsm { options, template, constraints } => {
                put!(self.out, "asm ", options, Quoted(template.bytes()), ", ", Quoted(constraints.bytes()));
            }
            ConstKind::Metadata(operand) => self.metadata_operand(operand),
        }
    }

    fn float(&mut self, ty: Type, bits: u128) {
        let TypeKind::Float(kind) = ty.kind() else { unreachable!("a float constant has a float type") };
        let value =
            if kind == FloatKind::Float { float::float_to_double(bits as u32) } else { f64::from_bits(bits as u64) };
        let written = match (float::hex_form(kind), float::to_decimal(value)) {
            (Some((letter, digits)), _) => {
                write!(self.out, "0x{}{:0digits$X}", letter as char, float::in_written_order(kind, bits))
            }
            (None, Some(decimal)) => write!(self.out, "{decimal}"),
            (None, None) => write!(self.out, "0x{:X}", value.to_bits()),
        };
        written.expect("writing to memory succeeds");
    }
}
