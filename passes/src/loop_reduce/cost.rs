//! The cost model, in sixteenths of an instruction for each iteration.
//!
//! | What | Cost |
//! |---|---|
//! | an addition, multiplication or sign extension that no addressing mode absorbs | one instruction |
//! | the same in a block that some iterations skip | half |
//! | a register held across the loop | an eighth; one instruction beyond those that the loop can spare |
//! | a term computed before the loop | a sixteenth |

use mini_ir::{CastOp, Context, GepOffsets, Inst, Op};
use mini_pm::analysis::Subject;

use super::uses::LinearCode;

pub(super) type Cost = u32;

pub(super) const INSTRUCTION: Cost = 16;
pub(super) const SETUP_TERM: Cost = 1;
const REGISTER: Cost = 2;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    /// `base + index * {1, 2, 4, 8} + displacement`
    X86,
    /// `base + index * {1, access size}` or `base + displacement`
    AArch64,
    /// `base + displacement`
    Generic,
}

impl Target {
    /// A module that names no target is taken to be for x86-64.
    pub(super) fn of(context: &Context) -> Self {
        match context.triple.map_or(&b""[..], |triple| triple.bytes()) {
            [] | [b'x', b'8', b'6', ..] | [b'i', _, b'8', b'6', ..] => Self::X86,
            triple if triple.starts_with(b"aarch64") || triple.starts_with(b"arm64") => Self::AArch64,
            _ => Self::Generic,
        }
    }

    /// The instructions that `base + index * scale + displacement` takes as the address of `size` bytes.
    pub(super) fn address(self, scale: Option<i64>, displacement: i64, size: u64) -> Cost {
        let (scale_fits, displacement_fits) = match self {
            Self::X86 => (matches!(scale, None | Some(1 | 2 | 4 | 8)), i32::try_from(displacement).is_ok()),
            Self::AArch64 => (
                scale.is_none_or(|scale| scale == 1 || scale == size as i64),
                displacement == 0 || scale.is_none() && (-256..4096).contains(&displacement),
            ),
            Self::Generic => (matches!(scale, None | Some(1)), (-2048..2048).contains(&displacement)),
        };
        INSTRUCTION
            * (Cost::from(!scale_fits)
                + Cost::from(!displacement_fits)
                + Cost::from(self == Self::Generic && scale.is_some()))
    }

    /// The instructions that `variable * scale`, perhaps plus an invariant, takes as a value. `None` is a variable scale.
    pub(super) fn arithmetic(self, scale: Option<i64>, adds: bool) -> Cost {
        let is_fused = matches!((self, scale), (_, Some(-1)) | (Self::X86, Some(2 | 4 | 8)) | (Self::AArch64, _));
        let multiplies = scale != Some(1);
        INSTRUCTION * if is_fused { Cost::from(multiplies || adds) } else { Cost::from(multiplies) + Cost::from(adds) }
    }

    /// The registers that a loop can spare for induction variables and their invariants.
    pub(super) fn spare_registers(self, Subject { context, code, .. }: Subject, linear: &LinearCode) -> u32 {
        let within = linear.within;
        let is_call = |inst: Inst| context.call(code, inst).is_some_and(|call| call.intrinsic.is_none());
        let is_crowded = within.own_blocks().count() < within.blocks().len()
            || within.blocks().iter().any(|&block| code.body(block).any(is_call));
        match (self, is_crowded) {
            (Self::X86, true) => 3,
            (Self::X86, false) | (_, true) => 8,
            (_, false) => 20,
        }
    }

    /// What the loop's linear code costs as it stands.
    pub(super) fn present(self, subject: Subject, linear: &LinearCode, spare: u32) -> Cost {
        let code = subject.code;
        let operands = linear
            .insts
            .iter()
            .filter(|(inst, _)| code.op(*inst) != Op::Phi)
            .flat_map(|&(inst, _)| code.operands(inst));
        let invariants: rustc_hash::FxHashSet<_> =
            operands.filter(|&&operand| operand.as_int().is_none() && !linear.within.defines(code, operand)).collect();
        let instructions: Cost =
            linear.insts.iter().map(|&(inst, is_hot)| weighted(self.instruction(subject, inst), is_hot)).sum();
        instructions + registers((linear.phis.len() + invariants.len()) as u32, spare)
    }

    fn instruction(self, Subject { context, code, .. }: Subject, inst: Inst) -> Cost {
        match (code.op(inst), code.operands(inst)) {
            (Op::Phi | Op::Cast(CastOp::Trunc | CastOp::BitCast), _) => 0,
            (Op::Gep(source), [base, indices @ ..]) => {
                let Some(GepOffsets { constant, scaled }) = GepOffsets::new(&context.layout, source, indices) else {
                    return INSTRUCTION;
                };
                let folds = |slot| {
                    matches!(
                        (code.op(code.user(slot)), code.operand_index(slot)),
                        (Op::Load(_) | Op::Gep(_), 0) | (Op::Store(_), 1)
                    )
                };
                let parts: Cost =
                    scaled.iter().map(|&(_, scale)| self.address(Some(scale), constant, scale as u64)).sum();
                // An address has room for one index, and a global's own address takes an instruction.
                let is_full = base.as_const().is_some()
                    || base.as_inst().is_some_and(|base| {
                        matches!(code.op(base), Op::Gep(_)) && code.block_of(base) == code.block_of(inst)
                    });
                let additions =
                    scaled.len().saturating_sub(usize::from(!is_full)) + usize::from(!code.uses(inst).all(folds));
                parts + INSTRUCTION * additions as Cost
            }
            _ => INSTRUCTION,
        }
    }
}

pub(super) fn weighted(cost: Cost, is_hot: bool) -> Cost {
    if is_hot { cost } else { cost / 2 }
}

pub(super) fn registers(needed: u32, spare: u32) -> Cost {
    REGISTER * needed + INSTRUCTION * needed.saturating_sub(spare)
}
