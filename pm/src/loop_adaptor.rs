//! Runs a loop pass on a function, one depth of loops at a time from the deepest up.
//!
//! Loops of one depth are disjoint, so none can outdate what the analyses say about another. Analyses are therefore
//! refreshed once for each depth, not once for each loop, and no loop pass has to update them.

use mini_ir::Editor;

use crate::analysis::{Loop, LoopInfo, ScalarEvolution};
use crate::pass::{Pass, PassContext, Run};
use crate::pipeline::LOOP_CANONICALISERS;
use crate::preserved::Preserved;

pub(crate) fn run_on_loops(
    run: fn(&mut Editor, Loop, &mut PassContext) -> Preserved,
    editor: &mut Editor,
    context: &mut PassContext,
) -> Preserved {
    let mut total = Preserved::unchanged();
    let deepest = context.get::<LoopInfo>(editor).loops().map(Loop::depth).max().unwrap_or(0);
    for depth in (1..=deepest).rev() {
        let (loops, mut wave) = (context.get::<LoopInfo>(editor), Preserved::unchanged());
        for current in loops.loops().filter(|current| current.depth() == depth) {
            let preserved = run(editor, current, context);
            // Scalar evolution names values, and those of one loop may well be the next one's operands.
            context.analyses.invalidate_one::<ScalarEvolution>(&preserved);
            wave = wave.then(preserved);
        }
        if depth > 1 && !wave.is_unchanged() {
            context.invalidate(&wave);
            wave = wave.then(canonicalise(editor, context));
        }
        total = total.then(wave);
    }
    total
}

fn canonicalise(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let passes = LOOP_CANONICALISERS.into_iter().filter_map(Pass::named);
    passes.fold(Preserved::unchanged(), |total, pass| {
        let Run::Function(run) = pass.run else { panic!("{} must be a function pass", pass.name) };
        let preserved = run(editor, context);
        context.invalidate(&preserved);
        total.then(preserved)
    })
}
