//! `licm`: takes out of a loop what need not be in it.
//!
//! What only the exits use is sunk to them, what is invariant is hoisted to the preheader, and memory at an invariant
//! address is promoted to an SSA value. No block or edge changes. Volatile, atomic and convergent operations stay.

mod execution;
mod hoist;
mod memory;
mod promote;
mod sink;

use std::cell::OnceCell;
use std::sync::Arc;

use mini_ir::{Block, Editor, Has, Inst};
use mini_pm::analysis::{AliasAnalysis, Loop, ScalarEvolution, Subject};
use mini_pm::{Parameter, Pass, PassContext, Preserved, Run};

use self::memory::LoopMemory;

const SPECULATION: Parameter = Parameter::switch("allowspeculation", true, "hoist safe code that might not have run");

mini_pm::register!(
    Pass::new("licm", "hoists and sinks loop-invariant code, and promotes memory to values", Run::Loop(licm))
        .with_parameters(&[SPECULATION])
);

fn licm(editor: &mut Editor, current: Loop, context: &mut PassContext) -> Preserved {
    let Some(preheader) = current.preheader(editor) else { return Preserved::unchanged() };
    let sunk = sink::sink_to_exits(editor, current);
    if sunk > 0 {
        context.invalidate(&Preserved::cfg().and::<AliasAnalysis>());
    }
    let motion = Motion {
        current,
        preheader,
        may_speculate: context.is_on(&SPECULATION),
        aliases: context.get(editor),
        evolution: context.get(editor),
        memory: OnceCell::new(),
        sure_to_run: OnceCell::new(),
    };
    let hoisted = motion.hoist(editor);
    let promoted = motion.promote(editor, context);
    context.count("instructions sunk or erased", sunk);
    context.count("instructions hoisted", hoisted);
    Preserved::cfg().if_changed(sunk + hoisted + promoted > 0)
}

/// What is known about the loop at hand. The costly parts are found when first needed.
struct Motion<'a> {
    current: Loop<'a>,
    preheader: Block,
    may_speculate: bool,
    aliases: Arc<AliasAnalysis>,
    evolution: Arc<ScalarEvolution>,
    memory: OnceCell<LoopMemory>,
    sure_to_run: OnceCell<fxhash::FxHashSet<Inst>>,
}

impl Motion<'_> {
    fn memory(&self, editor: &Editor) -> &LoopMemory {
        self.memory.get_or_init(|| LoopMemory::new(Subject::new(editor), self.current, self.aliases.clone()))
    }

    fn is_sure_to_run(&self, editor: &Editor, inst: Inst) -> bool {
        self.sure_to_run
            .get_or_init(|| execution::sure_to_run(Subject::new(editor), self.current, &self.evolution))
            .contains(&inst)
    }

    /// A sanitiser would report a load that the program never made.
    fn may_speculate_loads(&self, editor: &Editor) -> bool {
        self.may_speculate && !editor.header().facts().has.contains(Has::SANITIZED)
    }
}
