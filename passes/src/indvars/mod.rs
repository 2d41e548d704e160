//! `indvars`: simplifies a loop's induction variables, and what is computed from them.
//!
//! Comparisons that a counter's range decides are [folded](facts), what the loop leaves behind is [computed without
//! it](exit_values), narrow counters that index memory are [widened](widen), and those that have become
//! [needless](needless) are erased. No block or edge changes. Sums that grow faster than linearly are left alone.

mod exit_values;
mod facts;
mod needless;
mod widen;

use mini_ir::Editor;
use mini_pm::analysis::{DomTree, Loop, ScalarEvolution};
use mini_pm::{Parameter, Pass, PassContext, Preserved, Run};

use crate::induction::expand::Expander;

const WIDEN: Parameter = Parameter::switch("widen-indvars", true, "widen the counters that are extended in the loop");

mini_pm::register!(
    Pass::new(
        "indvars",
        "widens induction variables, computes their final values before the loop, and erases the dead ones",
        Run::Loop(indvars)
    )
    .with_parameters(&[WIDEN])
);

fn indvars(editor: &mut Editor, current: Loop, context: &mut PassContext) -> Preserved {
    let has_room =
        current.latch(editor).is_some_and(|latch| editor.has_room(latch)) && editor.has_room(current.header());
    let Some(preheader) = current.preheader(editor).filter(|_| has_room) else { return Preserved::unchanged() };
    // Each step outdates what the last one found.
    let evolution = context.get::<ScalarEvolution>(editor);
    let dominators = context.get::<DomTree>(editor);
    let mut expander = Expander::new(current, preheader, &dominators);
    let mut changed = false;
    let mut count = |what: &'static str, amount: usize| {
        context.count(what, amount);
        changed |= amount > 0;
    };
    count("comparisons and divisions simplified", facts::apply(editor, current, &evolution));
    count("exit values computed", exit_values::replace(editor, current, &evolution.scratch(), &mut expander, context));
    count("duplicate variables merged", needless::merge_twins(editor, current));
    count("dead variables erased", needless::erase_dead(editor, current, &evolution));
    if context.is_on(&WIDEN) {
        count("variables widened", widen::widen_all(editor, current, &evolution.scratch(), &mut expander, context));
    }
    Preserved::cfg().if_changed(changed)
}
