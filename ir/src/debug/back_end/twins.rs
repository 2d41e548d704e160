//! Values that instruction selection may find equal within a block, and so keep in one register.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::code::Code;
use crate::instruction::{BinaryOp, CastOp, Op};
use crate::value::{Block, Inst, Value};

#[derive(Default)]
pub(super) struct Twins {
    examined: FxHashSet<Block>,
    /// For each value that has a twin, the first of them.
    eldest: FxHashMap<Value, Value>,
}

impl Twins {
    /// The first of the values equal to `value`, which `block` defines. `None` if it has no twin.
    pub(super) fn eldest(&mut self, code: &Code, block: Block, value: Value) -> Option<Value> {
        if self.examined.insert(block) {
            self.examine(code, block);
        }
        self.eldest.get(&value).copied()
    }

    fn examine(&mut self, code: &Code, block: Block) {
        let (mut computed, mut writes) = (FxHashMap::default(), 0u32);
        for inst in code.body(block) {
            let op = code.op(inst);
            let memory = match op {
                Op::Binary(_) | Op::Cast(_) | Op::Gep(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::Freeze => 0,
                Op::Load(_) => writes,
                _ => {
                    writes += u32::from(matches!(op, Op::Store(_) | Op::Call(..)));
                    continue;
                }
            };
            let eldest = |value: Value| self.eldest.get(&value).copied().unwrap_or(value);
            let twin = unchanged_operand(code, inst).map(eldest).unwrap_or_else(|| {
                let operands: SmallVec<Value, 4> = code.operands(inst).iter().copied().map(eldest).collect();
                *computed.entry((op, code.type_of(inst), operands, memory)).or_insert(inst.into())
            });
            if twin != inst.into() && twin.as_const().is_none() {
                self.eldest.insert(inst.into(), twin);
                // Another block's value is copied in, and stays apart from its original.
                if code.defining_block(twin).unwrap_or(code.entry()) == block {
                    self.eldest.insert(twin, twin);
                }
            }
        }
    }
}

/// The value that `inst` merely passes on.
fn unchanged_operand(code: &Code, inst: Inst) -> Option<Value> {
    use BinaryOp::*;
    match (code.op(inst), code.operands(inst)) {
        (Op::Binary(op), &[left, right]) => {
            let neutral = match op {
                Add | Sub | Or | Xor | Shl | LShr | AShr => 0,
                Mul | UDiv | SDiv => 1,
                And => -1,
                _ => return None,
            };
            let commutes = matches!(op, Add | Or | Xor | Mul | And);
            let from_left = (right.as_i64() == Some(neutral)).then_some(left);
            from_left.or((commutes && left.as_i64() == Some(neutral)).then_some(right))
        }
        (Op::Cast(CastOp::BitCast | CastOp::PtrToInt | CastOp::IntToPtr) | Op::Freeze, &[source]) => Some(source),
        (Op::Cast(CastOp::Trunc), &[source]) => {
            let extension =
                source.as_inst().filter(|&it| matches!(code.op(it), Op::Cast(CastOp::ZExt | CastOp::SExt)))?;
            Some(code.operands(extension)[0]).filter(|&narrow| code.type_of(narrow) == code.type_of(inst))
        }
        (Op::Gep(_), &[base, ref indices @ ..]) => {
            indices.iter().all(|index| index.as_i64() == Some(0)).then_some(base)
        }
        _ => None,
    }
}
