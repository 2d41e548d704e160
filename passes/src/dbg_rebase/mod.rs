//! `dbg-rebase`: rewrites debug records over values that the back end will still have when a debugger stops.
//!
//! A record is lost with the register of any operand, and with an operand that is never computed. Such an operand can
//! often be recomputed from what it was made of, or from something made of it, that lives longer. Both ways are exact,
//! so an estimate of liveness that is off can cost a variable but never make it wrong. The code is not touched.

mod lifetimes;
mod substitutes;

use mini_ir::Editor;
use mini_ir::debug::{DebugView, Gap, Loss, RecordId, RecordKind};
use mini_pm::analysis::{DomTree, LoopInfo};
use mini_pm::{Pass, PassContext, Preserved, Run, Statistics};
use rustc_hash::FxHashMap;

use self::lifetimes::{Hold, Lifetimes, Span};
use self::substitutes::Search;

mini_pm::register!(Pass::new(
    "dbg-rebase",
    "rewrites debug records whose operands are dead or never computed over live values; meant to run last",
    Run::Function(dbg_rebase)
));

fn dbg_rebase(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    rebase_records(editor, context);
    Preserved::unchanged()
}

pub(crate) fn rebase_records(editor: &mut Editor, context: &mut PassContext) {
    let (dominators, loops) = (context.get::<DomTree>(editor), context.get::<LoopInfo>(editor));
    let statistics = context.statistics();
    editor.debug(|view| {
        let lifetimes = Lifetimes::new(view, &dominators, &loops);
        let search = Search { lifetimes: &lifetimes, dominators: &dominators };
        spans(view, &dominators, &lifetimes)
            .into_iter()
            .for_each(|(id, span)| rebase(view, &search, id, span, statistics));
    });
}

/// Each `#dbg_value` with the stretch of its block in which it holds.
fn spans(view: &DebugView, dominators: &DomTree, lifetimes: &Lifetimes) -> Vec<(RecordId, Span)> {
    let (code, info) = (view.code, view.info());
    let (mut spans, mut latest) = (Vec::<(RecordId, Span)>::new(), FxHashMap::default());
    for &block in dominators.reverse_postorder() {
        for inst in code.body(block) {
            for id in info.records_in(Gap::before(code, inst)).filter(|&id| info[id].is_assignment()) {
                let span = Span { block, start: lifetimes.time(inst), end: lifetimes.time(code.terminator(block)) + 1 };
                let previous = latest.insert(info[id].variable(&view.context.metadata), spans.len());
                if let Some((_, earlier)) = previous.map(|index| &mut spans[index]).filter(|it| it.1.block == block) {
                    earlier.end = span.start;
                }
                spans.push((id, span));
            }
        }
    }
    spans.retain(|&(id, _)| info[id].kind == RecordKind::Value);
    spans
}

fn rebase(view: &mut DebugView, search: &Search, id: RecordId, span: Span, statistics: Statistics) {
    let record = &view.info()[id];
    statistics
        .count("records that named a value before its definition", usize::from(record.loss == Some(Loss::Undominated)));
    let weakest = |view: &DebugView| view.info()[id].operands.iter().map(|&value| search.hold(view, value, span)).min();
    if record.is_unavailable() || weakest(view).is_none_or(|hold| hold == Hold::Live) {
        return;
    }
    statistics.count("records with a dead operand", 1);
    for operand in record.operands.clone() {
        match search.better_than(view, operand, span) {
            Some((recipe, None)) => view.try_substitute(id, operand, &recipe),
            Some((recipe, Some(copy))) => view.restate_after(id, copy, operand, &recipe),
            None => {}
        }
    }
    statistics.count("records rebased on live values", usize::from(weakest(view) == Some(Hold::Live)));
}
