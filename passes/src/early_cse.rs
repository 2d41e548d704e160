//! `early-cse`: one quick sweep of [`gvn`](crate::gvn)'s numbering, which adds no phi and moves nothing.
//!
//! A load is found again only if a single earlier access gives its value, and with `memssa` only if alias analysis
//! clears the writes between the two; without it, there must be none.

use mini_ir::Editor;
use mini_pm::{Parameter, Pass, PassContext, Preserved, Run};

use crate::gvn::{Ambition, number_values};

const MEMSSA: Parameter = Parameter::switch("memssa", false, "find loads again past writes that cannot alias them");

mini_pm::register!(
    Pass::new(
        "early-cse",
        "simplifies instructions, and replaces computations and loads that repeat a dominating one",
        Run::Function(early_cse)
    )
    .with_parameters(&[MEMSSA])
);

fn early_cse(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let ambition = Ambition { loads: true, passes_writes: context.is_on(&MEMSSA), ..Ambition::default() };
    number_values(editor, context, ambition)
}
