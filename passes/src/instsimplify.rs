//! `instsimplify`: replaces each instruction that equals a constant or an existing value, and adds none.

use mini_ir::Editor;
use mini_pm::{Pass, PassContext, Preserved, Run};

use crate::simplify::Sweep;

mini_pm::register!(Pass::new(
    "instsimplify",
    "replaces instructions that equal a constant or an existing value",
    Run::Function(instsimplify),
));

fn instsimplify(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let mut sweep = Sweep::new(editor, context);
    while let Some(inst) = sweep.next() {
        sweep.rewrite(inst, |term| term.simplified());
    }
    sweep.context.count("instructions simplified", sweep.rewritten);
    sweep.context.count("instructions erased", sweep.erased);
    Preserved::cfg().if_changed(sweep.has_changed())
}
