//! Branches whose outcome is known, and pairs of branches that can be one.

use mini_ir::cfg::Branch;
use mini_ir::{BinaryOp, Block, Code, Const, Editor, NewInst, Op, Position, Type, Value, sole};

use super::speculate::{cost_of_speculating, move_up};
use super::{Applied, BONUS, COMBINE, Round, arrive_alike, is_arm_of, is_crowded};

/// How many blocks back an earlier branch on the same condition is looked for.
const MAX_CLIMB: usize = 4;

/// The value that `condition` must have had for control to reach `block`.
fn decided_earlier(code: &Code, block: Block, condition: Value) -> Option<Const> {
    let mut to = block;
    for _ in 0..MAX_CLIMB {
        let from = code.only_predecessor(to)?;
        match code.branch(from) {
            Some(branch) if branch.condition == condition => return Some(Const::bool(branch.if_true == to)),
            _ => to = from,
        }
    }
    None
}

impl Round<'_, '_, '_> {
    pub(super) fn fold_known_branch(&mut self, block: Block) -> Applied {
        let code: &Code = self.editor;
        let condition = code.condition(block)?;
        let known = || condition.as_const().or_else(|| decided_earlier(code, block, condition));
        let target = sole(code.successors(block)).or_else(|| code.target_for(block, known()?))?;
        self.end_with(block, &[], NewInst::jump(target));
        self.applied("branches folded")
    }

    /// `if (a) goto x; if (b) goto x;` becomes `if (a || b) goto x;`, where `b` is cheap and safe to compute.
    pub(super) fn combine_conditions(&mut self, block: Block, first: Branch) -> Applied {
        self.context.is_on(&COMBINE).then_some(())?;
        let sides = [(first.if_true, first.if_false), (first.if_false, first.if_true)];
        let (second, common) = sides.into_iter().find_map(|(arm, common)| {
            let second = self.editor.branch(arm).filter(|_| is_arm_of(self.editor, arm, block))?;
            self.should_combine(first, second, common).then_some((second, common))
        })?;

        let editor = &mut *self.editor;
        let (arm, is_or) = (editor.block_of(second.inst), second.if_true == common);
        let (weights, is_opposed) =
            (combined_weights(editor, first, second, common), (first.if_true == common) != is_or);
        let decided = if is_opposed { negation(editor, first) } else { first.condition };
        move_up(editor, arm, block);
        // Not `and` or `or`, through which poison in the second condition would get where it never went.
        let shortcut = Const::bool(is_or).into();
        let [if_so, if_not] = if is_or { [shortcut, second.condition] } else { [second.condition, shortcut] };
        let both = NewInst::new(Op::Select, Type::I1, &[decided, if_so, if_not]).named("or.cond");
        let both = editor.insert(Position::End(block), both.standing_for(&[first.inst]));
        let mut new = NewInst::new(Op::Br, Type::VOID, &[both.into(), second.if_true.into(), second.if_false.into()]);
        if let Some(weights) = weights {
            new = new.with_attachments(editor.context().with_branch_weights(Default::default(), &weights, false));
        }
        self.end_with(block, &[arm], new);
        self.applied("pairs of branches combined")
    }

    fn should_combine(&self, first: Branch, second: Branch, common: Block) -> bool {
        let editor = &*self.editor;
        let (block, arm) = (editor.block_of(first.inst), editor.block_of(second.inst));
        let extras = editor.interior(arm).filter(|&inst| second.condition != inst.into());
        let test = second.condition.as_inst().filter(|&test| editor.block_of(test) == arm);
        (second.if_true == common) != (second.if_false == common)
            && cost_of_speculating(editor, extras).is_some_and(|cost| cost <= self.context.number(&BONUS))
            && cost_of_speculating(editor, test.into_iter()).is_some_and(|cost| cost <= 1)
            && self.likely_target(first) != Some(common)
            && [first, second].iter().any(|branch| editor.attachments(branch.inst).get("llvm.loop").is_none())
            && !editor.successors(arm).any(|next| is_crowded(editor, next))
            && arrive_alike(editor, common, block, arm)
    }
}

/// The opposite of the branch's condition, computed just before it.
fn negation(editor: &mut Editor, Branch { inst, condition, .. }: Branch) -> Value {
    let only_for_branch = condition.as_inst().filter(|&test| editor.uses(test).nth(1).is_none());
    let new = match only_for_branch.map(|test| (test, editor.op(test))) {
        Some((test, Op::ICmp(predicate))) => {
            NewInst::new(Op::ICmp(predicate.negated()), Type::I1, editor.operands(test))
                .with_flags(editor.flags(test))
                .standing_for(&[test])
        }
        _ => NewInst::new(Op::Binary(BinaryOp::Xor), Type::I1, &[condition, Const::bool(true).into()])
            .standing_for(&[inst]),
    };
    editor.insert(Position::Before(inst), new.named(editor.derived_name(condition, ".not"))).into()
}

/// The weights of the second branch's edges, once the first one's way to `common` is among them.
fn combined_weights(editor: &Editor, first: Branch, second: Branch, common: Block) -> Option<[u64; 2]> {
    let weights = [first, second].map(|branch| editor.context().branch_weights(editor, branch.inst));
    weights.iter().any(Option::is_some).then_some(())?;
    // Halved, so that the sums of products fit.
    let [outer, inner] =
        weights.map(|weights| weights.map_or([1, 1], |weights| [0, 1].map(|at| weights[at].div_ceil(2))));
    let [direct, onward] = if first.if_true == common { outer } else { [outer[1], outer[0]] };
    let share =
        |at: usize, to: Block| onward * inner[at] + if to == common { direct * (inner[0] + inner[1]) } else { 0 };
    Some([share(0, second.if_true), share(1, second.if_false)])
}
