//! The [`Recipe`] for what an instruction computes, in terms of its operands.

use super::Recipe;
use super::dwarf::*;
use crate::address::GepOffsets;
use crate::code::Code;
use crate::instruction::{BinaryOp, CastOp, IntPredicate, Op};
use crate::layout::DataLayout;
use crate::value::{Inst, Value};

/// What the bits above an operand's width must be for an operation to come out right.
#[derive(Clone, Copy, PartialEq)]
enum HighBits {
    Any,
    Zero,
    Sign,
}

struct Salvager<'a> {
    code: &'a Code,
    layout: &'a DataLayout,
    recipe: Recipe,
}

impl Recipe {
    /// `None` if a debugger cannot recompute `inst`: it reads memory, or works on floats, vectors or wide integers.
    pub fn for_inst(code: &Code, layout: &DataLayout, inst: Inst) -> Option<Self> {
        let mut salvager = Salvager { code, layout, recipe: Self::new(layout) };
        let identical = match (code.op(inst), code.operands(inst)) {
            (Op::Phi, _) => Some(code.sole_incoming(inst)?),
            (Op::Freeze | Op::Cast(CastOp::BitCast), &[source]) if code.type_of(source) == code.type_of(inst) => {
                Some(source)
            }
            _ => None,
        };
        match identical {
            Some(source) => _ = salvager.recipe.value(source),
            None => salvager.compute(inst)?,
        }
        Some(salvager.recipe)
    }
}

impl Salvager<'_> {
    /// The width of an integer or pointer that fits the debugger's stack.
    fn width(&self, value: Value) -> Option<u32> {
        let ty = self.code.type_of(value);
        let width =
            ty.int_width().or_else(|| self.layout.is_plain_pointer(ty).then(|| self.layout.pointer_width(ty)))?;
        (width <= self.recipe.stack_width()).then_some(width)
    }

    fn as_constant(&self, value: Value, high: HighBits) -> Option<i64> {
        let known =
            value.as_int().map(|int| if high == HighBits::Zero { int.unsigned() as i64 } else { int.signed() as i64 });
        known.or_else(|| value.as_const()?.is_zero().then_some(0))
    }

    fn push(&mut self, value: Value, high: HighBits) -> Option<&mut Recipe> {
        let width = self.width(value)?;
        self.recipe.value(value);
        Some(if high == HighBits::Any { &mut self.recipe } else { self.recipe.extend(width, high == HighBits::Sign) })
    }

    /// Pushes both operands. A constant goes into the expression, so that a lone variable operand comes first.
    fn push_pair(&mut self, left: (Value, HighBits), right: (Value, HighBits)) -> Option<&mut Recipe> {
        match (self.as_constant(left.0, left.1), self.as_constant(right.0, right.1)) {
            (_, Some(constant)) => Some(self.push(left.0, left.1)?.constant(constant)),
            (Some(constant), None) => Some(self.push(right.0, right.1)?.constant(constant).emit(&[SWAP])),
            (None, None) if left == right => Some(self.push(left.0, left.1)?.emit(&[DUP])),
            (None, None) => self.push(left.0, left.1).map(drop).and_then(|()| self.push(right.0, right.1)),
        }
    }

    fn compute(&mut self, inst: Inst) -> Option<()> {
        let width = self.width(inst.into())?;
        match (self.code.op(inst), self.code.operands(inst)) {
            (Op::Binary(op), &[left, right]) => self.binary(op, left, right, width)?,
            (Op::ICmp(predicate), &[left, right]) => return self.compare(predicate, left, right),
            (
                Op::Cast(op @ (CastOp::SExt | CastOp::ZExt | CastOp::Trunc | CastOp::PtrToInt | CastOp::IntToPtr)),
                &[source],
            ) => {
                let filled = if op == CastOp::SExt { HighBits::Sign } else { HighBits::Zero };
                self.push(source, if self.width(source)? < width { filled } else { HighBits::Any })?;
            }
            (Op::Select, &[condition, if_true, if_false]) => {
                // if_false + (if_true - if_false) * condition
                self.push_pair((if_false, HighBits::Any), (if_true, HighBits::Any))?.emit(&[OVER]).emit(&[MINUS]);
                self.push(condition, HighBits::Zero)?.emit(&[MUL]).emit(&[PLUS]);
            }
            (Op::Gep(source), &[base, ref indices @ ..]) => {
                let offsets = GepOffsets::new(self.layout, source, indices)?;
                self.push(base, HighBits::Any)?;
                for (index, scale) in offsets.scaled {
                    self.push(index, HighBits::Sign)?.with_constant(MUL, scale).emit(&[PLUS]);
                }
                self.recipe.with_constant(PLUS, offsets.constant);
            }
            _ => return None,
        }
        // The debugger reads whole bytes.
        if !width.is_multiple_of(8) {
            self.recipe.extend(width, false);
        }
        Some(())
    }

    fn binary(&mut self, op: BinaryOp, left: Value, right: Value, width: u32) -> Option<()> {
        use HighBits::*;
        let power_of_two = right.as_int().map(|int| int.unsigned()).filter(|bits| bits.is_power_of_two());
        let (operation, left_bits, right_bits) = match (op, power_of_two) {
            (BinaryOp::UDiv | BinaryOp::URem, Some(divisor)) => {
                let (operation, constant) =
                    if op == BinaryOp::UDiv { (SHR, divisor.ilog2().into()) } else { (AND, (divisor - 1) as i64) };
                self.push(left, Zero)?.with_constant(operation, constant);
                return Some(());
            }
            // DWARF's division is signed, so the stack's top bit must be clear.
            (BinaryOp::UDiv, _) if width == self.recipe.stack_width() => return None,
            (BinaryOp::UDiv, _) => (DIV, Zero, Zero),
            (BinaryOp::URem, _) => (MOD, Zero, Zero),
            (BinaryOp::SDiv, _) => (DIV, Sign, Sign),
            // Its remainder is unsigned: left - left / right * right.
            (BinaryOp::SRem, _) => {
                self.push_pair((left, Sign), (right, Sign))?
                    .emit(&[OVER])
                    .emit(&[OVER])
                    .emit(&[DIV])
                    .emit(&[MUL])
                    .emit(&[MINUS]);
                return Some(());
            }
            (BinaryOp::Add, _) => (PLUS, Any, Any),
            (BinaryOp::Sub, _) => (MINUS, Any, Any),
            (BinaryOp::Mul, _) => (MUL, Any, Any),
            (BinaryOp::And, _) => (AND, Any, Any),
            (BinaryOp::Or, _) => (OR, Any, Any),
            (BinaryOp::Xor, _) => (XOR, Any, Any),
            (BinaryOp::Shl, _) => (SHL, Any, Zero),
            (BinaryOp::LShr, _) => (SHR, Zero, Zero),
            (BinaryOp::AShr, _) => (SHRA, Sign, Zero),
            _ => return None,
        };
        match self.as_constant(right, right_bits) {
            Some(constant) => self.push(left, left_bits)?.with_constant(operation, constant),
            None => self.push_pair((left, left_bits), (right, right_bits))?.emit(&[operation]),
        };
        Some(())
    }

    fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Option<()> {
        use IntPredicate::*;
        let high = if predicate.is_signed() { HighBits::Sign } else { HighBits::Zero };
        let fills_stack = self.width(left)? == self.recipe.stack_width();
        let recipe = self.push_pair((left, high), (right, high))?;
        // DWARF compares signed numbers; flipping both sign bits turns that into the unsigned order.
        if fills_stack && matches!(predicate, Ugt | Uge | Ult | Ule) {
            let sign_bit = -1 << (recipe.stack_width() - 1);
            recipe.with_constant(XOR, sign_bit).emit(&[SWAP]).with_constant(XOR, sign_bit).emit(&[SWAP]);
        }
        recipe.emit(&[match predicate {
            Eq => EQ,
            Ne => NE,
            Ugt | Sgt => GT,
            Uge | Sge => GE,
            Ult | Slt => LT,
            Ule | Sle => LE,
        }]);
        Some(())
    }
}
