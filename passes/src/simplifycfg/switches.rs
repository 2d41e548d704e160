//! A chain of comparisons of one value becomes a switch, and a switch with little to choose from becomes a branch.

use mini_ir::{
    BinaryOp, Block, Code, Const, Editor, Flags, Inst, Int, IntPredicate, NewInst, Op, Position, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dead_ends::is_dead_end;
use super::{Applied, RANGES, Round, arrive_alike, is_arm_of};

#[derive(Clone, Copy)]
struct Case {
    value: Int,
    target: Block,
    weight: u64,
}

/// A `switch`, or a branch that could be written as one.
struct Switch {
    subject: Value,
    cases: Vec<Case>,
    default: Block,
    /// `None` if the terminator has no weights.
    default_weight: Option<u64>,
}

/// The value that `block` ends by comparing with constants.
fn subject_of(code: &Code, block: Block) -> Option<Value> {
    let condition = code.condition(block)?;
    if code.branch(block).is_none() {
        return Some(condition);
    }
    let test = condition.as_inst().filter(|&test| code.uses(test).nth(1).is_none())?;
    let (Op::ICmp(IntPredicate::Eq | IntPredicate::Ne), &[subject, constant]) = (code.op(test), code.operands(test))
    else {
        return None;
    };
    constant.as_int().map(|_| subject)
}

impl Switch {
    fn ending(editor: &Editor, block: Block) -> Option<Self> {
        let (subject, terminator) = (subject_of(editor, block)?, editor.terminator(block));
        let weights = editor.context().branch_weights(editor, terminator);
        let weight = |edge: usize| weights.as_ref().map(|weights| weights[edge]);
        let case = |value: Value, target: Value, edge: usize| {
            Some(Case { value: value.as_int()?, target: target.as_block()?, weight: weight(edge).unwrap_or(0) })
        };
        let operands = editor.operands(terminator);
        let (cases, default_edge) = match editor.branch(block).and_then(|branch| branch.condition.as_inst()) {
            Some(test) => {
                let edge = usize::from(editor.op(test) == Op::ICmp(IntPredicate::Ne));
                (vec![case(editor.operands(test)[1], operands[1 + edge], edge)?], 1 - edge)
            }
            None => {
                let pairs = operands[2..].as_chunks::<2>().0.iter().zip(1..);
                (pairs.map(|(pair, edge)| case(pair[0], pair[1], edge)).collect::<Option<_>>()?, 0)
            }
        };
        Some(Self {
            subject,
            cases,
            default: operands[1 + default_edge].as_block()?,
            default_weight: weight(default_edge),
        })
    }

    fn targets(&self) -> impl Iterator<Item = Block> {
        self.cases.iter().map(|case| case.target)
    }

    /// Leaves the cases that `is_dropped` picks to the default.
    fn drop_cases(&mut self, is_dropped: impl Fn(&Case) -> bool) {
        let weight: u64 = self.cases.extract_if(.., |case| is_dropped(case)).map(|case| case.weight).sum();
        self.default_weight = self.default_weight.map(|default| default + weight);
    }

    /// The first value, if the cases are a run of consecutive values with one target.
    fn run_start(&self) -> Option<Int> {
        mini_ir::sole(self.targets())?;
        let values = || self.cases.iter().map(|case| case.value);
        let (low, high) = (values().min_by_key(|value| value.signed())?, values().max_by_key(|value| value.signed())?);
        let is_everything = self.cases.len().checked_shr(low.width()).is_some_and(|above| above != 0);
        (high.signed().abs_diff(low.signed()) == self.cases.len() as u128 - 1 && !is_everything).then_some(low)
    }

    fn weighted(&self, editor: &Editor, new: NewInst, weights: impl FnOnce(u64) -> Vec<u64>) -> NewInst {
        let profile = |default| editor.context().with_branch_weights(Default::default(), &weights(default), false);
        new.with_attachments(self.default_weight.map(profile).unwrap_or_default())
    }

    fn to_switch(&self, editor: &Editor) -> NewInst {
        let cases = self.cases.iter().flat_map(|case| [Const::from(case.value).into(), case.target.into()]);
        let operands: Vec<Value> = [self.subject, self.default.into()].into_iter().chain(cases).collect();
        self.weighted(editor, NewInst::new(Op::Switch, Type::VOID, &operands), |default| {
            std::iter::once(default).chain(self.cases.iter().map(|case| case.weight)).collect()
        })
    }

    /// A branch on whether the subject is in the run of cases from `start`. The test goes before `old`.
    fn to_branch(&self, editor: &mut Editor, old: Inst, start: Int) -> NewInst {
        let ty = editor.type_of(self.subject);
        let mut compute = |op: Op, ty: Type, left: Value, right: Const, name: &str| {
            let new = NewInst::new(op, ty, &[left, right.into()]).named(name).standing_for(&[old]);
            Value::from(editor.insert(Position::Before(old), new))
        };
        let test = if self.cases.len() == 1 {
            compute(Op::ICmp(IntPredicate::Eq), Type::I1, self.subject, start.into(), "cond")
        } else {
            let offset = match Int::new(start.width(), 0).apply(BinaryOp::Sub, Flags::empty(), start) {
                Some(by) if !by.is_zero() => {
                    compute(Op::Binary(BinaryOp::Add), ty, self.subject, by.into(), "switch.off")
                }
                _ => self.subject,
            };
            compute(Op::ICmp(IntPredicate::Ult), Type::I1, offset, Const::int(ty, self.cases.len() as i64), "switch")
        };
        let new = NewInst::new(Op::Br, Type::VOID, &[test, self.cases[0].target.into(), self.default.into()]);
        self.weighted(editor, new, |default| vec![self.cases.iter().map(|case| case.weight).sum(), default])
    }
}

impl Round<'_, '_, '_> {
    /// Tests that have weights keep their order, which the programmer may have chosen with care.
    pub(super) fn gather_comparisons(&mut self, block: Block) -> Applied {
        let editor = &*self.editor;
        let subject = subject_of(editor, block)?;
        let only_tests = |next: Block, owner: Block| {
            is_arm_of(editor, next, owner)
                && subject_of(editor, next) == Some(subject)
                && editor.interior(next).all(|inst| editor.branch(next).is_some_and(|br| br.condition == inst.into()))
        };
        let plain_switch = |block: Block| {
            Switch::ending(editor, block).filter(|_| editor.attachments(editor.terminator(block)).entries().is_empty())
        };
        editor.successors(block).take(2).any(|next| only_tests(next, block)).then_some(())?;

        let (mut whole, mut chain) = (plain_switch(block)?, vec![block]);
        let mut tested: FxHashSet<Int> = whole.cases.iter().map(|case| case.value).collect();
        let mut sources: FxHashMap<Block, Block> = whole.targets().map(|target| (target, block)).collect();
        while whole.default != block
            && only_tests(whole.default, chain[chain.len() - 1])
            && let (link, Some(more)) = (whole.default, plain_switch(whole.default))
            && editor
                .successors(link)
                .all(|to| sources.get(&to).is_none_or(|&from| arrive_alike(editor, to, from, link)))
        {
            sources.extend(more.targets().map(|target| (target, link)));
            whole.cases.extend(more.cases.into_iter().filter(|case| tested.insert(case.value)));
            whole.default = more.default;
            chain.push(link);
        }
        (chain.len() > 1).then_some(())?;
        self.context
            .remark(editor, editor.terminator(block), |_| format!("gathered {} tests into a switch", chain.len()));
        let tests = chain[1..].iter().filter_map(|&link| editor.condition(link)?.as_inst()).collect();
        self.end_with(block, &chain[1..], whole.to_switch(editor));
        self.editor.erase_if_dead(tests);
        self.applied("chains of comparisons turned into switches")
    }

    pub(super) fn shrink_switch(&mut self, block: Block) -> Applied {
        let (editor, old) = (&*self.editor, self.editor.terminator(block));
        (editor.op(old) == Op::Switch).then_some(())?;
        let mut switch = Switch::ending(editor, block)?;
        let (case_count, default) = (switch.cases.len(), switch.default);
        switch.drop_cases(|case| case.target == default || is_dead_end(editor, case.target));

        // With no default to reach, the last target of two can take its place. With more, the back end has a use for it.
        if let Some(last) = switch.targets().last().filter(|_| is_dead_end(editor, default)) {
            let others = || switch.targets().filter(|&target| target != last);
            if others().next().is_none() || mini_ir::sole(others()).is_some() {
                switch.default = last;
                switch.drop_cases(|case| case.target == last);
            }
        }
        let new = match switch.run_start().filter(|_| switch.cases.len() == 1 || self.context.is_on(&RANGES)) {
            Some(start) => switch.to_branch(self.editor, old, start),
            None if switch.cases.len() < case_count => switch.to_switch(editor),
            None => return None,
        };
        self.end_with(block, &[], new);
        self.applied("switches shrunk")
    }
}
