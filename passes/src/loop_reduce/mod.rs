//! `loop-reduce`: computes everything that moves linearly in a loop from a cheap set of induction variables.
//!
//! The pass finds the loop's linear values and the [uses](uses) that need them, chooses variables under a
//! [cost model](cost) of the target, and [rewrites](rewrite) the loop if that is cheaper than what it has. Debug
//! records of the old variables are [rebuilt](crate::induction::records) from the new ones.
//!
//! New code only adds and multiplies, without flags, values that the old code already depended on. So it cannot trap,
//! and is poison only where the old was. Operands for which that does not hold are frozen.

mod choose;
mod cost;
mod rewrite;
mod uses;

use mini_ir::Editor;
use mini_pm::analysis::{DomTree, Loop, ScalarEvolution, Subject};
use mini_pm::{Pass, PassContext, Preserved, Run};

use self::cost::Target;
use self::uses::LinearCode;

mini_pm::register!(Pass::new(
    "loop-reduce",
    "chooses cheap induction variables, and rebuilds debug values from them",
    Run::Loop(loop_reduce)
));

fn loop_reduce(editor: &mut Editor, current: Loop, context: &mut PassContext) -> Preserved {
    let (evolution, dominators) = (context.get::<ScalarEvolution>(editor), context.get::<DomTree>(editor));
    let Some(linear) = LinearCode::find(Subject::new(editor), current, &evolution, &dominators) else {
        return Preserved::unchanged();
    };
    let target = Target::of(editor.context());
    let latch = editor.terminator(linear.latch);
    let Some(solution) = choose::cheapest(Subject::new(editor), &linear, target) else {
        context.missed(editor, latch, |_| {
            "loop not rewritten: no induction variables are cheaper than its own".to_owned()
        });
        return Preserved::unchanged();
    };
    context.remark(editor, latch, |_| {
        let (uses, variables) = (linear.uses.len(), solution.variables.len());
        format!("loop rewritten; linear uses: {uses}, induction variables: {variables}")
    });
    rewrite::apply(editor, &linear, &solution, &dominators);
    context.count("loops rewritten", 1);
    Preserved::cfg()
}
