//! Ways for a debugger to recompute a value from others.
//!
//! DWARF's stack is as wide as an address and untyped, and a register's bits above a value's width are garbage.
//! So a recipe promises only the low bits of its result, and extends its operands wherever their high bits matter.

use smallvec::SmallVec;

use super::dwarf::*;
use super::expression::{Expression, operations};
use super::record::{Loss, Record, RecordKind};
use crate::layout::DataLayout;
use crate::types::Type;
use crate::value::Value;

/// Beyond these an expression costs more space than it is worth, and salvaging a long chain would be quadratic.
const MAX_WORDS: usize = 128;
const MAX_OPERANDS: usize = 8;

/// A stack program that leaves one value, built operation by operation.
#[derive(Clone, Debug)]
pub struct Recipe {
    stack_width: u32,
    operands: SmallVec<Value, 4>,
    words: SmallVec<u64, 16>,
    /// Where the last operations add a constant: the index of their first word, and the constant.
    last_offset: Option<(usize, i64)>,
}

impl Recipe {
    pub fn new(layout: &DataLayout) -> Self {
        let stack_width = layout.pointer_width(Type::PTR).min(64);
        Self { stack_width, operands: SmallVec::new(), words: SmallVec::new(), last_offset: None }
    }

    /// The width of the debugger's arithmetic.
    pub fn stack_width(&self) -> u32 {
        self.stack_width
    }

    /// The values that must be at hand, in the order of their first mention.
    pub fn operands(&self) -> &[Value] {
        &self.operands
    }

    /// Appends one operation with its arguments.
    pub fn emit(&mut self, operation: &[u64]) -> &mut Self {
        match (operation, &self.words[..]) {
            (&[PLUS_UCONST, offset], _) => return self.add(offset as i64),
            (&[MINUS], &[.., CONSTU, offset]) if operations(&self.words).last() == Some(&[CONSTU, offset]) => {
                self.words.truncate(self.words.len() - 2);
                return self.add((offset as i64).wrapping_neg());
            }
            _ => self.words.extend_from_slice_copy(operation),
        }
        self
    }

    pub fn value(&mut self, value: Value) -> &mut Self {
        let index = self.operands.iter().position(|&other| other == value).unwrap_or_else(|| {
            self.operands.push(value);
            self.operands.len() - 1
        });
        self.emit(&[ARG, index as u64])
    }

    pub fn constant(&mut self, value: i64) -> &mut Self {
        self.emit(&[if value < 0 { CONSTS } else { CONSTU }, value as u64])
    }

    /// Applies a binary operation to the top of the stack and a constant.
    pub fn with_constant(&mut self, operation: u64, value: i64) -> &mut Self {
        match (operation, value) {
            (PLUS, _) => self.add(value),
            (MINUS, _) => self.add(value.wrapping_neg()),
            (MUL | DIV, 1) | (SHL | SHR | SHRA, 0) => self,
            _ => self.constant(value).emit(&[operation]),
        }
    }

    /// Applies a binary operation to the top of the stack and a value.
    pub fn with_value(&mut self, operation: u64, value: Value) -> &mut Self {
        match value.as_i64() {
            Some(constant) => self.with_constant(operation, constant),
            None => self.value(value).emit(&[operation]),
        }
    }

    /// This recipe with one operand computed by another. `None` if that is too long.
    pub fn with_operand_from(&self, operand: Value, other: &Self) -> Option<Self> {
        other.substituted(operand, &self.operands, true, &self.words)
    }

    fn add(&mut self, mut offset: i64) -> &mut Self {
        let length = |offset: i64| if offset < 0 { 3 } else { 2 };
        if let Some((start, earlier)) =
            self.last_offset.filter(|&(start, earlier)| start + length(earlier) == self.words.len())
        {
            self.words.truncate(start);
            offset = offset.wrapping_add(earlier);
        }
        self.last_offset = (offset != 0).then_some((self.words.len(), offset));
        match offset {
            0 => {}
            1.. => self.words.extend([PLUS_UCONST, offset as u64]),
            _ => self.words.extend([CONSTU, offset.unsigned_abs(), MINUS]),
        }
        self
    }

    /// Makes the bits above the low `width` copies of the sign, or zeros.
    pub fn extend(&mut self, width: u32, signed: bool) -> &mut Self {
        match i64::from(self.stack_width.saturating_sub(width)) {
            0 => self,
            spare if signed => self.with_constant(SHL, spare).with_constant(SHRA, spare),
            _ => self.with_constant(AND, ((1u64 << width) - 1) as i64),
        }
    }

    /// Pushes what `other` computes.
    pub fn include(&mut self, other: &Self) -> &mut Self {
        for operation in operations(&other.words) {
            match *operation {
                [ARG, index] => self.value(other.operands[index as usize]),
                _ => self.emit(operation),
            };
        }
        self
    }

    /// The program of a record with every mention of `old` replaced by this recipe.
    fn substituted(&self, old: Value, operands: &[Value], is_list: bool, body: &[u64]) -> Option<Self> {
        let mut result = Self { operands: SmallVec::new(), words: SmallVec::new(), last_offset: None, ..*self };
        let implicit: &[u64] = if is_list { &[] } else { &[ARG, 0] };
        for operation in operations(implicit).chain(operations(body)) {
            match *operation {
                [ENTRY_VALUE | IMPLICIT_POINTER, ..] => return None,
                [ARG, index] if *operands.get(index as usize)? == old => _ = result.include(self),
                [ARG, index] => _ = result.value(operands[index as usize]),
                _ => _ = result.emit(operation),
            }
        }
        (result.words.len() <= MAX_WORDS && (1..=MAX_OPERANDS).contains(&result.operands.len())).then_some(result)
    }

    /// The program for a record whose lone operand is already on the stack, if it can be written so.
    fn without_list(&self) -> Option<&[u64]> {
        self.words.strip_prefix(&[ARG, 0]).filter(|rest| operations(rest).all(|operation| operation[0] != ARG))
    }

    /// Rewrites `record` to compute `old` by this recipe. What cannot be expressed becomes unavailable.
    pub(crate) fn apply(recipe: Result<&Self, Loss>, record: &mut Record, old: Value, ty: Type) {
        let (recipe, loss) = (recipe.ok(), recipe.err().unwrap_or(Loss::Inexpressible));
        if let Some(assignment) = record.assignment.as_mut().filter(|assignment| assignment.address == Some(old)) {
            let address =
                recipe.and_then(|recipe| recipe.substituted(old, &[old], false, assignment.expression.body()));
            match address.as_ref().and_then(|address| Some((address.operands[0], address.without_list()?))) {
                Some((base, body)) => {
                    (assignment.address, assignment.expression) = (Some(base), Expression::of(body, None))
                }
                None => assignment.address = Some(crate::Const::poison(ty).into()),
            }
        }
        if record.operands.contains(&old) && recipe.and_then(|recipe| recipe.apply_to_operands(record, old)).is_none() {
            record.end(ty, loss);
        }
    }

    pub(super) fn apply_to_operands(&self, record: &mut Record, old: Value) -> Option<()> {
        let body = record.expression.body();
        let mut result = self.substituted(old, &record.operands, record.is_list, body)?;
        // An empty expression means the operand itself. Any other computes an address unless it says otherwise.
        if record.kind != RecordKind::Declare && matches!(body, [] | [ARG, _]) && result.words.len() > 2 {
            result.emit(&[STACK_VALUE]);
        }
        let short = result.without_list();
        if short.is_none()
            && (record.kind != RecordKind::Value || operations(&result.words).last() != Some(&[STACK_VALUE]))
        {
            return None;
        }
        record.expression = Expression::of(short.unwrap_or(&result.words), record.expression.fragment());
        record.is_list = short.is_none();
        record.operands = result.operands;
        Some(())
    }
}
