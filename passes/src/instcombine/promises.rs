//! Adding the flags that an instruction is known to honour. It computes what it did, and later passes know more.

use mini_ir::BinaryOp::*;
use mini_ir::{CastOp, Flags, Inst, Op};

use crate::simplify::{Sweep, Term};

pub(super) fn infer(sweep: &mut Sweep, inst: Inst) -> Option<()> {
    let before = sweep.editor.flags(inst);
    let flags = Some(before | sweep.ask(inst, honoured)?).filter(|&flags| flags != before)?;
    sweep.editor.set_flags(inst, flags);
    sweep.rewritten += 1;
    sweep.revisit_users(inst);
    Some(())
}

fn honoured(it: Term) -> Option<Flags> {
    let x = it.operands().next().filter(|x| x.is_workable())?;
    let flag_if = |flag: Flags, holds: &dyn Fn() -> bool| if it.has(flag) || !holds() { Flags::empty() } else { flag };
    Some(match it.op()? {
        Op::Binary(op @ (Add | Sub | Mul | Shl)) if !it.has(op.allowed_flags()) => x.kept_promises(op, it.operand(1)),
        Op::Binary(op @ (LShr | AShr)) => {
            let (_, amount) = it.shifted(op)?;
            flag_if(Flags::EXACT, &|| x.zeros().unsigned().trailing_ones() >= amount)
        }
        Op::Binary(Or) => flag_if(Flags::DISJOINT, &|| x.shares_no_bit_with(it.operand(1))),
        Op::Cast(CastOp::ZExt | CastOp::UiToFp) => flag_if(Flags::NNEG, &|| x.is_non_negative()),
        Op::Cast(CastOp::Trunc) => {
            flag_if(Flags::NUW, &|| x.fits(it.width(), false)) | flag_if(Flags::NSW, &|| x.fits(it.width(), true))
        }
        Op::Gep(_) if it.has(Flags::NUSW) => flag_if(Flags::NUW, &|| {
            it.operands().skip(1).all(|index| index.is_workable() && index.width() <= 64 && index.is_non_negative())
        }),
        _ => return None,
    })
}
