//! `schedule`: list scheduling within each block, to hide latency or, with `schedule<pressure>`, to save registers.
//!
//! Instructions with effects keep their order, and the rest move as far as their [dependences](graph) allow. A block is
//! reordered only if the model says that this is better. The editor keeps each debug record between the two effects
//! that it stood between, and the records are then [rebased](crate::dbg_rebase) on values that are still live.

mod graph;
mod latency;
mod pressure;

use mini_ir::{Editor, Inst};
use mini_pm::analysis::{AliasAnalysis, Subject};
use mini_pm::{Parameter, Pass, PassContext, Preserved, Run};

use self::graph::Graph;
use crate::dbg_rebase::rebase_records;

const PRESSURE: Parameter = Parameter::switch("pressure", false, "keep few values live, instead of hiding latency");

mini_pm::register!(
    Pass::new(
        "schedule",
        "reorders each block's instructions for latency or register pressure, with their debug records",
        Run::Function(schedule)
    )
    .with_parameters(&[PRESSURE])
);

/// A way to order a [`Graph`]'s nodes, and to price an order.
struct Goal {
    order: fn(&Graph) -> Vec<usize>,
    cost: fn(&Graph, &[usize]) -> usize,
    unit: &'static str,
}

fn schedule(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let goal = match context.is_on(&PRESSURE) {
        true => Goal { order: pressure::order, cost: pressure::peak, unit: "live values" },
        false => Goal { order: latency::order, cost: latency::cycles, unit: "cycles" },
    };
    let (aliases, mut reordered) = (context.get::<AliasAnalysis>(editor), 0);
    for &block in context.get::<mini_pm::analysis::DomTree>(editor).reverse_postorder() {
        let graph = Graph::new(Subject::new(editor), &aliases, block);
        let (given, order) = ((0..graph.nodes.len()).collect::<Vec<_>>(), (goal.order)(&graph));
        let (before, after) = ((goal.cost)(&graph, &given), (goal.cost)(&graph, &order));
        if after < before {
            let unit = goal.unit;
            context
                .remark(editor, editor.terminator(block), |_| format!("block reordered: {after} {unit}, not {before}"));
            editor.reorder(&order.iter().map(|&node| graph.nodes[node].inst).collect::<Vec<Inst>>());
            reordered += 1;
        }
    }
    context.count("blocks reordered", reordered);
    rebase_records(editor, context);
    Preserved::cfg().if_changed(reordered > 0)
}
