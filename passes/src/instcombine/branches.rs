//! The conditions of branches and switches.

use mini_ir::{BinaryOp, CastOp, Const, Inst, Int, Value};

use crate::simplify::Sweep;

/// Makes a branch on `!c` one on `c`. That reorders successors, so it is done last. Returns how many were changed.
pub(super) fn drop_inversions(sweep: &mut Sweep) -> usize {
    let mut count = 0;
    for &block in sweep.knowledge.dominators.clone().reverse_postorder() {
        let Some(branch) = sweep.editor.branch(block) else { continue };
        if let Some(inverse) = sweep.ask(branch.inst, |it| Some(it.operand(0).inverted()?.value)) {
            sweep.editor.invert_branch(branch.inst, inverse);
            sweep.release(&[branch.condition]);
            count += 1;
        }
    }
    count
}

/// Switches on `x` in place of `x + c` or of an extension of `x`.
pub(super) fn switch(sweep: &mut Sweep, inst: Inst) -> Option<()> {
    let (subject, cases) = sweep.ask(inst, |it| {
        let (old, cases) = (it.operand(0), it.operands().skip(2).step_by(2));
        if let Some((x, offset)) = old.by_int(BinaryOp::Add) {
            return Some((x.value, cases.map(|case| Some(case.int()? - offset)).collect::<Option<Vec<Int>>>()?));
        }
        let (op, x) = old
            .cast()
            .filter(|(op, x)| matches!(op, CastOp::ZExt | CastOp::SExt) && super::is_common_width(x.width()))?;
        let narrow = |case| super::casts::unextended(case, x.ty(), op == CastOp::SExt)?.int();
        Some((x.value, cases.map(narrow).collect::<Option<_>>()?))
    })?;
    let old = sweep.editor.operands(inst)[0];
    let cases: Vec<Value> = cases.into_iter().map(|case| Const::from(case).into()).collect();
    sweep.editor.restate_switch(inst, subject, &cases);
    sweep.rewritten += 1;
    sweep.release(&[old]);
    sweep.revisit(inst);
    Some(())
}
