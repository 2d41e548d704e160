//! Address arithmetic: `getelementptr` as a sum of bytes.

use smallvec::SmallVec;

use crate::code::Code;
use crate::instruction::{BinaryOp, CastOp, Op};
use crate::layout::DataLayout;
use crate::types::{Type, TypeKind};
use crate::value::{Inst, Value};

/// What a `getelementptr` adds to its base, modulo 2^64.
pub struct GepOffsets {
    pub constant: i64,
    /// Each variable index, to be sign-extended, and its scale.
    pub scaled: SmallVec<(Value, i64), 2>,
}

impl GepOffsets {
    /// `None` if a step's size is known only to the target.
    pub fn new(layout: &DataLayout, source: Type, indices: &[Value]) -> Option<Self> {
        let mut offsets = Self { constant: 0, scaled: SmallVec::new() };
        let mut current = None;
        for &index in indices {
            let known = index.as_int().map(|int| int.signed() as i64);
            let (element, bytes) = match current.map(|ty: Type| (ty, ty.kind())) {
                Some((ty, TypeKind::Struct { fields, .. })) => {
                    let field = usize::try_from(known?).ok()?;
                    (*fields.get(field)?, layout.field_offset(ty, field)? as i64)
                }
                other => {
                    let element = other.map_or(Some(source), |(ty, _)| ty.member(0))?;
                    let in_vector = matches!(other, Some((_, TypeKind::Vector { .. })));
                    let scale =
                        if in_vector { layout.store_size(element)? } else { layout.alloc_size(element)? } as i64;
                    offsets.scaled.extend((known.is_none() && scale != 0).then_some((index, scale)));
                    (element, known.unwrap_or(0).wrapping_mul(scale))
                }
            };
            (current, offsets.constant) = (Some(element), offsets.constant.wrapping_add(bytes));
        }
        Some(offsets)
    }
}

/// If `inst` is its operand's address plus a constant, as a pointer or an integer as wide: the operand and constant.
pub fn constant_step(code: &Code, layout: &DataLayout, inst: Inst) -> Option<(Value, i64)> {
    let keeps_address = |pointer: Type, integer: Type| {
        layout.is_plain_pointer(pointer) && integer.int_width() == Some(layout.pointer_width(pointer))
    };
    let ty = code.type_of(inst);
    match (code.op(inst), code.operands(inst)) {
        (Op::Cast(CastOp::BitCast), &[source]) if code.type_of(source) == ty => Some((source, 0)),
        (Op::Cast(CastOp::PtrToInt), &[source]) if keeps_address(code.type_of(source), ty) => Some((source, 0)),
        (Op::Cast(CastOp::IntToPtr), &[source]) if keeps_address(ty, code.type_of(source)) => Some((source, 0)),
        (Op::Binary(BinaryOp::Add), &[left, right]) => {
            right.as_i64().map(|step| (left, step)).or(left.as_i64().map(|step| (right, step)))
        }
        (Op::Binary(BinaryOp::Sub), &[left, right]) => Some((left, right.as_i64()?.wrapping_neg())),
        (Op::Gep(source), &[base, ref indices @ ..]) if ty.is_pointer() => {
            let offsets = GepOffsets::new(layout, source, indices)?;
            offsets.scaled.is_empty().then_some((base, offsets.constant))
        }
        _ => None,
    }
}

/// How many bytes `inst` reserves, if it is an alloca and that is a constant.
pub fn alloca_size(code: &Code, layout: &DataLayout, inst: Inst) -> Option<u64> {
    let Op::Alloca(ty, _) = code.op(inst) else { return None };
    layout.alloc_size(ty)?.checked_mul(code.operands(inst)[0].as_int()?.unsigned().try_into().ok()?)
}
