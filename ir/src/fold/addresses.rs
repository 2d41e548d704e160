//! Folding constant addresses: offsets from globals, their comparisons, and casts to and from integers.

use smallvec::SmallVec;

use crate::address::GepOffsets;
use crate::constant::{Const, ConstKind};
use crate::instruction::{BinaryOp, CastOp, Flags, IntPredicate, Op};
use crate::int::Int;
use crate::module::{Context, Global, GlobalKind, Linkage};
use crate::types::Type;
use crate::value::Value;

fn expression(ty: Type, op: Op, flags: Flags, operands: &[Const]) -> Const {
    Const::new(ty, ConstKind::Expr { op, flags, operands, in_range: None })
}

impl Context {
    fn constant_offset(&self, source: Type, indices: &[Const]) -> Option<i64> {
        let indices: SmallVec<Value, 4> = indices.iter().map(|&index| index.into()).collect();
        GepOffsets::new(&self.layout, source, &indices).filter(|steps| steps.scaled.is_empty()).map(|x| x.constant)
    }

    /// A constant pointer as a base and a number of bytes, with the flags that all the steps between have.
    pub fn split_address(&self, pointer: Const) -> (Const, i64, Flags) {
        let (mut base, mut offset, mut common) = (pointer, 0i64, Flags::INBOUNDS | Flags::NUW);
        while let ConstKind::Expr { op: Op::Gep(source), flags, operands: [inner, indices @ ..], .. } = base.kind()
            && base.ty().is_pointer()
            && let Some(step) = self.constant_offset(source, indices)
        {
            (base, offset, common) = (*inner, offset.wrapping_add(step), common & flags);
        }
        (base, Int::new(self.layout.index_width(pointer.ty()).min(64), offset.into()).signed() as i64, common)
    }

    pub(super) fn fold_gep(
        &self,
        source: Type,
        flags: Flags,
        ty: Type,
        base: Const,
        indices: &[Const],
    ) -> Option<Const> {
        if base.is_poison() || indices.iter().any(|index| index.is_poison()) {
            return Some(Const::poison(ty));
        } else if base.is_undefined() {
            return Some(Const::undef(ty));
        }
        let width = Some(self.layout.index_width(ty)).filter(|&width| ty.is_pointer() && width <= 64)?;
        let step = self.constant_offset(source, indices)?;
        let (base, offset, earlier) = self.split_address(base);
        let offset = offset.wrapping_add(step);
        let flags = match self.object_size(base) {
            Some(size) if (0..=size as i64).contains(&offset) => Flags::INBOUNDS | Flags::NUW,
            _ if (flags & earlier).contains(Flags::INBOUNDS) => Flags::INBOUNDS,
            _ => Flags::empty(),
        };
        Some(expression(ty, Op::Gep(Type::I8), flags, &[base, Const::int(Type::int(width), offset)]))
    }

    /// The least size of the variable at `base`, if there surely is one.
    fn object_size(&self, base: Const) -> Option<u64> {
        let global = &self.globals[base.as_global()?];
        let GlobalKind::Variable { ty, .. } = global.kind else { return None };
        (global.linkage != Linkage::ExternWeak && ty.is_sized()).then(|| self.layout.alloc_size(ty))?
    }

    /// The size of the variable at `base`, if this module has the last word on it.
    pub fn defined_size(&self, base: Const) -> Option<u64> {
        let global = &self.globals[base.as_global()?];
        let is_defined = matches!(global.kind, GlobalKind::Variable { initializer: Some(_), .. });
        (is_defined && !self.is_interposable(global)).then(|| self.object_size(base))?
    }

    /// The variable or function that `offset` bytes from `base` lie within.
    fn enclosing_object(&self, base: Const, offset: i64) -> Option<&Global> {
        let global = &self.globals[base.as_global()?];
        let size = if global.as_function().is_some() { 1 } else { self.object_size(base)? };
        (global.linkage != Linkage::ExternWeak && (offset as u64) < size).then_some(global)
    }

    fn compare_addresses(&self, predicate: IntPredicate, left: Const, right: Const) -> Option<bool> {
        let ((left, left_offset, _), (right, right_offset, _)) = (self.split_address(left), self.split_address(right));
        if left == right {
            let is_inside = |offset: i64| self.object_size(left).is_some_and(|size| offset as u64 <= size);
            let is_ordered = !predicate.is_signed() && is_inside(left_offset) && is_inside(right_offset);
            return (predicate.is_equality() || left_offset == right_offset || is_ordered)
                .then(|| predicate.holds_for(left_offset.cmp(&right_offset)));
        }
        let is_null = |base: Const, offset: i64| base.is_zero() && offset == 0 && base.ty() == Type::PTR;
        let has_own_address = |global: &Global| {
            !self.is_interposable(global) && !global.unnamed_addr.is_some_and(|word| word.is("unnamed_addr"))
        };
        let differ = match (self.enclosing_object(left, left_offset), self.enclosing_object(right, right_offset)) {
            (Some(left), Some(right)) => has_own_address(left) && has_own_address(right),
            (Some(_), None) => is_null(right, right_offset),
            (None, Some(_)) => is_null(left, left_offset),
            (None, None) => false,
        };
        (differ && predicate.is_equality()).then_some(predicate == IntPredicate::Ne)
    }

    /// The operand of a cast between a plain pointer and an integer that is as wide.
    fn uncast(&self, cast: Const, op: CastOp) -> Option<Const> {
        let ConstKind::Expr { op: found, operands: &[source], .. } = cast.kind() else { return None };
        let pointer = if source.ty().is_pointer() { source.ty() } else { cast.ty() };
        let keeps_bits = self.layout.width_of(source.ty()) == self.layout.width_of(cast.ty());
        (found == Op::Cast(op) && self.layout.is_plain_pointer(pointer) && keeps_bits).then_some(source)
    }

    /// The address of a pointer that was made from a number.
    fn numeric_address(&self, pointer: Const) -> Option<Int> {
        let width = Some(self.layout.pointer_width(pointer.ty())).filter(|&width| width <= 64)?;
        let (base, offset, _) = self.layout.is_plain_pointer(pointer.ty()).then(|| self.split_address(pointer))?;
        let start = if base.is_zero() { Int::new(width, 0) } else { self.uncast(base, CastOp::IntToPtr)?.as_int()? };
        Some(start + start.like(offset.into()))
    }

    pub(super) fn fold_addresses(&self, op: Op, ty: Type, operands: &[Const]) -> Option<Const> {
        let as_pointer = |integer: Const| self.uncast(integer, CastOp::PtrToInt);
        match (op, operands) {
            (Op::ICmp(predicate), &[left, right]) if left.ty().is_pointer() => {
                match (self.numeric_address(left), self.numeric_address(right)) {
                    (Some(left), Some(right)) => Some(Const::bool(left.compare(predicate, right))),
                    _ => self.compare_addresses(predicate, left, right).map(Const::bool),
                }
            }
            (Op::ICmp(predicate), &[left, right]) => {
                let left = as_pointer(left)?;
                let right = if right.is_zero() { Const::zero(left.ty()) } else { as_pointer(right)? };
                self.compare_addresses(predicate, left, right).map(Const::bool)
            }
            (Op::Binary(BinaryOp::Sub), &[left, right]) => {
                let (left, right) = (self.split_address(as_pointer(left)?), self.split_address(as_pointer(right)?));
                (left.0 == right.0).then(|| Const::int(ty, left.1.wrapping_sub(right.1)))
            }
            (Op::Cast(CastOp::PtrToInt), &[source]) => match self.numeric_address(source) {
                Some(address) if ty.int_width()? <= Int::MAX_WIDTH => {
                    Some(Int::new(ty.int_width()?, address.unsigned() as i128).into())
                }
                _ => self.layout.is_plain_pointer(source.ty()).then(|| expression(ty, op, Flags::empty(), operands)),
            },
            (Op::Cast(CastOp::IntToPtr), &[source]) if self.layout.is_plain_pointer(ty) => match as_pointer(source) {
                Some(pointer) => (pointer.ty() == ty).then_some(pointer),
                None if source.is_zero() => Some(Const::zero(ty)),
                None => Some(expression(ty, op, Flags::empty(), operands)),
            },
            _ => None,
        }
    }
}
