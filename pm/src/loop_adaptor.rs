//! Runs a loop pass on a function in waves: first the innermost loops, then those that hold only these, and so on.
//!
//! The loops of a wave are disjoint, so none can outdate what the analyses say about another. Analyses are therefore
//! refreshed once for each wave, not once for each loop, and no loop pass has to update them.

use cranelift_entity::SecondaryMap;
use mini_ir::{Block, Editor};

use crate::analysis::{Loop, LoopInfo, ScalarEvolution};
use crate::pass::{Pass, PassContext, Run};
use crate::pipeline::LOOP_CANONICALISERS;
use crate::preserved::Preserved;

/// Each wave takes time for the whole function, so the loops around a nest that is this deep are left alone.
const MAX_WAVES: usize = 16;

pub(crate) fn run_on_loops(
    run: fn(&mut Editor, Loop, &mut PassContext) -> Preserved,
    editor: &mut Editor,
    context: &mut PassContext,
) -> Preserved {
    let mut total = Preserved::unchanged();
    let mut waves = headers_in_waves(&context.get(editor)).into_iter().peekable();
    while let Some(headers) = waves.next() {
        let (loops, mut wave) = (context.get::<LoopInfo>(editor), Preserved::unchanged());
        for current in headers.into_iter().rev().filter_map(|header| loops.loop_with_header(header)) {
            let preserved = run(editor, current, context);
            // Scalar evolution names values, and those of one loop may well be the next one's operands.
            context.analyses.invalidate_one::<ScalarEvolution>(&preserved);
            wave = wave.then(preserved);
        }
        if waves.peek().is_some() && !wave.is_unchanged() {
            context.invalidate(&wave);
            wave = wave.then(canonicalise(editor, context));
        }
        total = total.then(wave);
    }
    total
}

/// Within a wave, the latest loop is first.
fn headers_in_waves(loops: &LoopInfo) -> Vec<Vec<Block>> {
    let (mut waves, mut heights) = (Vec::<Vec<Block>>::new(), SecondaryMap::<Block, usize>::new());
    for current in loops.loops().rev() {
        let height = heights[current.header()];
        waves.resize_with(waves.len().max(height + 1), Vec::new);
        waves[height].push(current.header());
        if let Some(outer) = current.parent().map(Loop::header) {
            heights[outer] = heights[outer].max(height + 1);
        }
    }
    waves.truncate(MAX_WAVES);
    waves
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
