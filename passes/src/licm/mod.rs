//! `licm`: takes out of a loop what need not be in it.
//!
//! What only the exits use is sunk to them, what is invariant is hoisted to the preheader, and memory at an invariant
//! address is promoted to an SSA value. No block or edge changes. Volatile, ordered and convergent operations stay,
//! as does everything in a loop marked `llvm.licm.disable`.

mod execution;
mod hoist;
mod memory;
mod promotable;
mod promote;
mod regroup;
mod sink;

use std::cell::OnceCell;
use std::sync::Arc;

use mini_ir::{Block, Editor, Has, Inst, ModRef, Op};
use mini_pm::analysis::{AliasAnalysis, DomTree, Loop, MemoryLocation, ScalarEvolution, Subject};
use mini_pm::{Parameter, Pass, PassContext, Preserved, Run};

use self::memory::{LoopMemory, footprint};

/// Keeps the work linear where a pointer has many users.
const USERS_EXAMINED: usize = 8;

const SPECULATION: Parameter = Parameter::switch("allowspeculation", true, "hoist safe code that might not have run");

mini_pm::register!(
    Pass::new("licm", "hoists and sinks loop-invariant code, and promotes memory to values", Run::Loop(licm))
        .with_parameters(&[SPECULATION])
);

fn licm(editor: &mut Editor, current: Loop, context: &mut PassContext) -> Preserved {
    let Some(preheader) = current.preheader(editor) else { return Preserved::unchanged() };
    if current.has_property(Subject::new(editor), "llvm.licm.disable") {
        return Preserved::unchanged();
    }
    let motion = Motion {
        current,
        preheader,
        may_speculate: context.is_on(&SPECULATION),
        aliases: context.get(editor),
        dominators: context.get(editor),
        evolution: context.get(editor),
        memory: OnceCell::new(),
        sure_to_run: OnceCell::new(),
    };
    let sunk = motion.sink(editor, context);
    let hoisted = motion.hoist(editor, context);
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
    dominators: Arc<DomTree>,
    evolution: Arc<ScalarEvolution>,
    memory: OnceCell<LoopMemory<'a>>,
    sure_to_run: OnceCell<rustc_hash::FxHashSet<Inst>>,
}

impl<'a> Motion<'a> {
    fn memory(&self, editor: &Editor) -> &LoopMemory<'a> {
        self.memory.get_or_init(|| LoopMemory::new(Subject::new(editor), self.current, self.aliases.clone()))
    }

    /// Another instruction of the loop that may write what `inst` reads or writes.
    fn clobber(&self, editor: &Editor, inst: Inst) -> Option<Inst> {
        let subject = Subject::new(editor);
        if subject.context.effects(editor, inst).memory.is_empty() {
            return None;
        }
        let memory = self.memory(editor);
        let Some(locations) = footprint(subject, inst) else { return memory.any_writer(subject) };
        locations.into_iter().find_map(|location| {
            // Only for an invariant address do offsets say anything across iterations.
            let moves = editor.operands(inst).iter().any(|&operand| self.current.defines(editor, operand));
            let location = if moves { MemoryLocation { size: None, ..location } } else { location };
            // Whoever makes a volatile read may be watching for a store.
            let access = if matches!(editor.op(inst), Op::Store(_)) { ModRef::all() } else { ModRef::WRITE };
            let is_harmless = |other: Inst| other == inst || !subject.context.effects(editor, other).are_observable();
            memory.conflict(subject, &location, access, is_harmless)
        })
    }

    /// Whether metadata, or an `llvm.invariant.start` before the loop that nothing ends, says that the value stays.
    /// The memory may still be freed, so such a load can move up past writes but not down.
    fn loads_frozen_memory(&self, editor: &Editor, inst: Inst) -> bool {
        let (Op::Load(_), &[pointer]) = (editor.op(inst), editor.operands(inst)) else { return false };
        let context = editor.context();
        let freezes = |user: Inst| {
            let call = context.call(editor, user).filter(|call| context.is_call_of(call, "llvm.invariant.start"))?;
            let covered = u64::try_from(call.arguments.first()?.as_i64()?).ok()?;
            let holds = !editor.is_used(user) && self.dominators.dominates(editor.block_of(user), self.preheader);
            Some(holds && context.layout.store_size(editor.type_of(inst))? <= covered)
        };
        editor.attachments(inst).get("invariant.load").is_some()
            || editor.users(pointer).take(USERS_EXAMINED).any(|user| freezes(user) == Some(true))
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
