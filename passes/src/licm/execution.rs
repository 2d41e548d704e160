//! Which instructions run whenever a loop is entered.

use mini_ir::cfg::Branch;
use mini_ir::{Block, Code, Inst, Op, Value};
use mini_pm::analysis::{Loop, ScalarEvolution, Subject};
use rustc_hash::{FxHashMap, FxHashSet};

/// Walks the first iteration in order, until some path may leave, stop, start the next iteration or spin for ever.
/// Up to there, a block is sure to run if every edge still open leads to it.
pub(super) fn sure_to_run(subject: Subject, current: Loop, evolution: &ScalarEvolution) -> FxHashSet<Inst> {
    let Subject { context, code, .. } = subject;
    let (mut sure, mut passed) = (FxHashSet::default(), FxHashSet::default());
    let (mut open_edges, mut open_into) = (0, FxHashMap::<Block, usize>::default());
    for &block in current.blocks() {
        passed.insert(block);
        match open_into.remove(&block) {
            Some(arriving) => open_edges -= arriving,
            None if block != current.header() => continue,
            None => {}
        }
        for inst in code.body(block) {
            sure.extend((open_edges == 0).then_some(inst));
            if context.effects(code, inst).may_stop() {
                return sure;
            }
        }
        let chosen = first_choice(code, current, block);
        for next in code.successors(block).filter(|&next| chosen.is_none_or(|chosen| next == chosen)) {
            let ends =
                |inner: Loop| inner != current && inner.contains(block) && evolution.is_sure_to_end(subject, inner);
            if current.contains(next) && !passed.contains(&next) {
                *open_into.entry(next).or_default() += 1;
                open_edges += 1;
            } else if !current.contains(next) || !current.info().loop_with_header(next).is_some_and(ends) {
                return sure;
            }
        }
    }
    sure
}

/// Where one of the loop's own blocks goes in the first iteration, if it compares only constants then.
fn first_choice(code: &Code, current: Loop, block: Block) -> Option<Block> {
    let Branch { condition, if_true, if_false, .. } = code.branch(block)?;
    (current.info().loop_of(block) == Some(current)).then_some(())?;
    let at_first = |value: Value| match value.as_inst() {
        Some(phi) if code.op(phi) == Op::Phi && code.block_of(phi) == current.header() => {
            code.incoming_from(phi, current.preheader(code)?)?.as_int()
        }
        _ => value.as_int(),
    };
    let holds = match condition.as_inst().map(|compare| (code.op(compare), code.operands(compare))) {
        Some((Op::ICmp(predicate), &[left, right])) => at_first(left)?.compare(predicate, at_first(right)?),
        _ => !at_first(condition)?.is_zero(),
    };
    Some(if holds { if_true } else { if_false })
}
