//! Which instructions run whenever a loop is entered.

use fxhash::{FxHashMap, FxHashSet};
use mini_ir::{Block, Inst};
use mini_pm::analysis::{Loop, ScalarEvolution, Subject};

/// Walks the first iteration in order, until some path may leave, stop, start the next iteration or spin for ever.
/// Up to there, a block is sure to run if every edge still open leads to it.
pub(super) fn sure_to_run(subject: Subject, current: Loop, evolution: &ScalarEvolution) -> FxHashSet<Inst> {
    let Subject { context, code, .. } = subject;
    let (mut sure, mut passed) = (FxHashSet::default(), FxHashSet::default());
    let (mut open_edges, mut open_into) = (0, FxHashMap::<Block, usize>::default());
    for &block in current.blocks() {
        open_edges -= open_into.remove(&block).unwrap_or(0);
        passed.insert(block);
        for inst in code.body(block) {
            sure.extend((open_edges == 0).then_some(inst));
            if context.effects(code, inst).may_stop() {
                return sure;
            }
        }
        for next in code.successors(block) {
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
