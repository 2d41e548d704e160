//! The records that LLVM's DWARF writer gets wrong.
//!
//! It masks an operand that is in part of a register, and then applies that mask to every later operand of the
//! expression as well. So wide operands must be pushed before narrow ones.

use smallvec::SmallVec;

use crate::code::Code;
use crate::debug::dwarf::*;
use crate::debug::expression::operations;
use crate::debug::{Expression, Loss, Recipe, Record};
use crate::instruction::{CastOp, Op};
use crate::layout::DataLayout;
use crate::value::{Inst, Value};

const FULL: u64 = 64;

/// Keeps the work linear where many records name one address.
const USERS_EXAMINED: usize = 16;

/// How much of its register the back end may say that a value takes.
fn register_width(code: &Code, value: Value) -> u64 {
    match code.type_of(value).int_width() {
        _ if value.as_const().is_some() => FULL,
        Some(64) if value.as_inst().is_some_and(|inst| code.op(inst) == Op::Cast(CastOp::ZExt)) => 32,
        Some(width @ ..=32) => width.next_power_of_two().max(8).into(),
        _ => FULL,
    }
}

fn operand_width(code: &Code, record: &Record, index: u64) -> u64 {
    record.operands.get(index as usize).map_or(FULL, |&value| register_width(code, value))
}

/// Whether the record pushes a full-width operand after a narrow one.
pub(super) fn is_masked(code: &Code, record: &Record) -> bool {
    let pushes = record.expression.operations().filter(|operation| operation[0] == ARG);
    record.operands.len() > 1
        && pushes
            .map(|push| operand_width(code, record, push[1]))
            .skip_while(|&width| width == FULL)
            .any(|width| width == FULL)
}

/// An address in a global that only nearby accesses use is folded into them. The back end then salvages its
/// records with the index first, so this does it beforehand.
pub(super) fn with_global_first(code: &Code, layout: &DataLayout, record: &Record) -> Option<Record> {
    let &[address] = &record.operands[..] else { return None };
    let gep = address.as_inst().filter(|&inst| !code.is_erased(inst) && matches!(code.op(inst), Op::Gep(_)))?;
    let (&base, indices) = code.operands(gep).split_first()?;
    let folds = |user: Inst| {
        let is_access = match code.op(user) {
            Op::Store(_) => code.operands(user)[0] != address,
            op => matches!(op, Op::Load(_)),
        };
        is_access && code.block_of(user) == code.block_of(gep)
    };
    let is_indexed = indices.iter().any(|index| index.as_const().is_none());
    (base.is_global() && is_indexed && code.users(gep).take(USERS_EXAMINED).all(folds)).then(|| {
        let (recipe, mut record) = (Recipe::for_inst(code, layout, gep), record.clone());
        Recipe::apply(recipe.as_ref().ok_or(Loss::BackEndFault), &mut record, address, code.type_of(address));
        record
    })
}

fn is_binary(operation: u64) -> bool {
    matches!(
        operation,
        AND | OR | XOR | PLUS | MINUS | MUL | DIV | MOD | SHL | SHR | SHRA | EQ | NE | LT | LE | GT | GE
    )
}

/// The words that compute one stack entry.
struct Subexpression {
    words: Vec<u64>,
    has_wide: bool,
    has_narrow: bool,
}

/// The same computation with the wide side of each operation first. `None` unless the expression is a tree.
pub(super) fn wide_first(code: &Code, record: &Record) -> Option<Expression> {
    let mut stack: SmallVec<Subexpression, 4> = SmallVec::new();
    for operation in operations(record.expression.body()) {
        let leaf = |has_wide, has_narrow| Subexpression { words: operation.to_vec(), has_wide, has_narrow };
        match *operation {
            [ARG, index] => {
                let is_wide = operand_width(code, record, index) == FULL;
                stack.push(leaf(is_wide, !is_wide));
            }
            [CONSTU | CONSTS, _] => stack.push(leaf(false, false)),
            [PLUS_UCONST, _] | [NEG | NOT | STACK_VALUE] => stack.last_mut()?.words.extend(operation),
            [SWAP] => {
                let below = stack.len().checked_sub(2)?;
                stack.swap(below, below + 1);
            }
            [binary] if is_binary(binary) => {
                let (right, left) = (stack.pop()?, stack.pop()?);
                let is_reversed = left.has_narrow && right.has_wide && !(left.has_wide && right.has_narrow);
                let commutes = matches!(binary, AND | OR | XOR | PLUS | MUL | EQ | NE);
                let (mut first, second) = if is_reversed { (right, left) } else { (left, right) };
                first
                    .words
                    .extend(second.words.into_iter().chain((is_reversed && !commutes).then_some(SWAP)).chain([binary]));
                first.has_wide |= second.has_wide;
                first.has_narrow |= second.has_narrow;
                stack.push(first);
            }
            _ => return None,
        }
    }
    let [result] = &stack[..] else { return None };
    Some(Expression::of(&result.words, record.expression.fragment()))
}

/// How many low bits of the result are right despite the masks.
pub(super) fn right_bits(code: &Code, record: &Record) -> Option<u64> {
    let (mut stack, mut mask, mut constant) = (SmallVec::<u64, 8>::new(), FULL, None);
    for operation in operations(record.expression.body()) {
        let below = stack.len().checked_sub(2);
        match *operation {
            [ARG, index] => {
                let width = operand_width(code, record, index);
                stack.push(if width == FULL { mask } else { FULL });
                mask = mask.min(width);
            }
            [CONSTU | CONSTS, _] => stack.push(FULL),
            [PLUS_UCONST, _] | [NEG | NOT | STACK_VALUE] => {}
            [DUP] => stack.push(*stack.last()?),
            [OVER] => stack.push(stack[below?]),
            [SWAP] => stack.swap(below?, below? + 1),
            [binary] if is_binary(binary) => {
                let (right, left) = (stack.pop()?, stack.pop()?);
                stack.push(match (binary, constant) {
                    _ if left.min(right) == FULL => FULL,
                    (AND, Some(kept)) if kept >> left == 0 => FULL,
                    (SHL, Some(distance)) => left.saturating_add(distance).min(FULL),
                    (SHR | SHRA, Some(distance)) => left.saturating_sub(distance),
                    (AND | OR | XOR | PLUS | MINUS | MUL, _) => left.min(right),
                    _ => 0,
                });
            }
            _ => return None,
        }
        constant = (operation[0] == CONSTU).then(|| operation[1]);
    }
    stack.pop()
}
