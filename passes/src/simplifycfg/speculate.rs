//! A branch round a little code that is safe to run anyway becomes selects.
//!
//! A speculated instruction keeps its flags: it may now give poison, but only where the select does not choose it.

use mini_ir::cfg::Branch;
use mini_ir::{BinaryOp, Block, CastOp, Editor, Inst, NewInst, Op, Position, Type, Value};
use smallvec::SmallVec;

use super::{Applied, Round, SPECULATE, is_arm_of, is_crowded};

/// The most to speculate, and the most selects to make, if the join then merges with the branch's block.
const LIMITS_FOR_WHOLE_JOIN: (u64, usize) = (4, 3);
/// The same if other paths lead to the join too.
const LIMITS_FOR_SHARED_JOIN: (u64, usize) = (1, 2);
/// Even free instructions are not speculated without end.
const MAX_INSTRUCTIONS: usize = 10;

/// What it costs to run all of `insts` needlessly, in simple machine instructions. `None` unless that is safe.
pub(super) fn cost_of_speculating(editor: &Editor, insts: impl Iterator<Item = Inst>) -> Option<u64> {
    let cost = |(index, inst): (usize, Inst)| {
        (index < MAX_INSTRUCTIONS && editor.context().is_speculatable(editor, inst)).then_some(())?;
        Some(match editor.op(inst) {
            Op::Cast(CastOp::Trunc | CastOp::BitCast | CastOp::PtrToInt | CastOp::IntToPtr) => 0,
            Op::ExtractValue(_) | Op::InsertValue(_) | Op::Freeze => 0,
            Op::Gep(_) if editor.operands(inst)[1..].iter().all(|index| index.as_const().is_some()) => 0,
            Op::Binary(BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem) => 5,
            Op::Binary(BinaryOp::FDiv | BinaryOp::FRem) => 5,
            Op::Call(_) if editor.type_of(inst).scalar().is_float() => 5,
            _ => 1,
        })
    };
    insts.enumerate().map(cost).sum()
}

/// Moves everything but the terminator from `arm` to the end of `block`.
pub(super) fn move_up(editor: &mut Editor, arm: Block, block: Block) {
    while let Some(inst) = { editor.interior(arm).next() } {
        editor.drop_promises(inst);
        editor.move_to(inst, Position::End(block));
    }
}

impl Round<'_, '_, '_> {
    pub(super) fn speculate(&mut self, block: Block, branch: Branch) -> Applied {
        let editor = &*self.editor;
        // Each side of the branch as the last block before the join, and the join.
        let side = |next: Block| match editor.jump_target(next) {
            Some(join) if is_arm_of(editor, next, block) => (next, join),
            _ => (block, next),
        };
        let ((if_true, join), (if_false, other_join)) = (side(branch.if_true), side(branch.if_false));
        (join == other_join && self.context.is_on(&SPECULATE) && !is_crowded(editor, join)).then_some(())?;
        let arms: SmallVec<Block, 2> = [if_true, if_false].into_iter().filter(|&arm| arm != block).collect();

        let choice =
            |phi: Inst| Some((phi, [editor.incoming_from(phi, if_true)?, editor.incoming_from(phi, if_false)?]));
        let choices: SmallVec<(Inst, [Value; 2]), 4> =
            editor.phis(join).filter_map(choice).filter(|(_, values)| values[0] != values[1]).collect();
        let is_whole = editor.predecessors(join).nth(2).is_none();
        let (max_cost, max_selects) = if is_whole { LIMITS_FOR_WHOLE_JOIN } else { LIMITS_FOR_SHARED_JOIN };
        let cost = cost_of_speculating(editor, arms.iter().flat_map(|&arm| editor.interior(arm)))?;
        let pays = cost <= max_cost
            && choices.iter().filter(|&&(phi, _)| editor.is_used(phi)).count() <= max_selects
            && choices.iter().all(|&(phi, _)| editor.type_of(phi) != Type::X86_AMX)
            && self.likely_target(branch).is_none();
        pays.then_some(())?;
        self.context.remark(editor, branch.inst, |_| "replaced a branch with selects".into());

        arms.iter().for_each(|&arm| move_up(self.editor, arm, block));
        let selects =
            choices.into_iter().map(|(phi, values)| self.select_for(phi, branch, values, [if_true, if_false]));
        let selects: Vec<Inst> = selects.collect();
        self.end_with(block, &arms, NewInst::jump(join));
        if is_whole {
            self.fold_phis(join);
        }
        self.editor.erase_if_dead(selects);
        self.applied("branches turned into selects")
    }

    /// Makes `phi` take, from both `sides` of the branch, a select of the `values` that it took from them.
    fn select_for(&mut self, phi: Inst, branch: Branch, values: [Value; 2], sides: [Block; 2]) -> Inst {
        let editor = &mut *self.editor;
        let odds = editor.attachments(branch.inst).filter(|kind, _| kind.is("prof") || kind.is("unpredictable"));
        let select = NewInst::new(Op::Select, editor.type_of(phi), &[branch.condition, values[0], values[1]]);
        let select = select.with_flags(editor.flags(phi)).with_attachments(odds).standing_for(&[branch.inst]);
        let select = editor.insert(Position::Before(branch.inst), select);
        if editor.incoming(phi).len() == 2 {
            editor.take_name(select, phi);
        } else {
            editor.set_name(select, b"spec.select");
        }
        let entry = |(value, from): (Value, Block)| (if sides.contains(&from) { select.into() } else { value }, from);
        editor.set_incoming(phi, &editor.incoming(phi).map(entry).collect::<SmallVec<_, 4>>());
        select
    }
}
