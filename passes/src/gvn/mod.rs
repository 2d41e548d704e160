//! `gvn`: replaces each instruction whose value is already at hand.
//!
//! Blocks are visited after their dominators, and a redundant instruction is replaced at once. So equal values are the
//! same value, and an instruction repeats another if both have the same operation and operands ([`table`]). Branches
//! add what they have tested ([`equalities`]). For a load, [`search`] walks back to the accesses that tell its value,
//! and [`loads`] merges them. What is at hand on all ways into a block but one is computed on that one ([`partial`]):
//! no path gets longer.
//!
//! Volatile and atomic accesses are left alone, as are branches whose condition becomes constant. Two phis of a loop
//! that are equal only by induction are not found.

mod equalities;
mod loads;
mod partial;
mod search;
mod table;
mod touched;

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use mini_ir::cfg::DomTree;
use mini_ir::{Block, Editor, Inst, ModRef, Op, Type, Value, sole};
use mini_pm::analysis::{AliasAnalysis, ObjectKind};
use mini_pm::{Parameter, Pass, PassContext, Preserved, Run};

use self::equalities::Equalities;
use self::table::{Epoch, Key, Table};
use self::touched::Touched;
use crate::memory::{Footprint, Footprints, Place};
use crate::simplify::simplify;

const PRE: Parameter = Parameter::switch("pre", true, "compute on one way into a block what the others have already");
const LOAD_PRE: Parameter =
    Parameter::switch("load-pre", true, "load on one way into a block what the others have already");
const SPLIT_BACKEDGE: Parameter =
    Parameter::switch("split-backedge-load-pre", false, "split a loop's back edge to make room for such a load");
const MEMDEP: Parameter = Parameter::switch("memdep", true, "eliminate loads");
const MEMORYSSA: Parameter = Parameter::switch("memoryssa", false, "eliminate loads even with no-memdep");

mini_pm::register!(
    Pass::new(
        "gvn",
        "replaces computations and loads whose value is at hand on all paths, or on all but one",
        Run::Function(gvn)
    )
    .with_parameters(&[PRE, LOAD_PRE, SPLIT_BACKEDGE, MEMDEP, MEMORYSSA])
);

/// A sweep is repeated after it has split edges, or has changed what an earlier block sees through a back edge.
const MAX_SWEEPS: usize = 3;

/// What a sweep tries, beyond replacing a computation with a dominating one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ambition {
    pub(crate) loads: bool,
    /// Whether to ask alias analysis about the writes before a load.
    pub(crate) passes_writes: bool,
    /// Whether to add phis for what is loaded, and replace a value with one that a branch found equal.
    pub(crate) is_global: bool,
    pub(crate) partial_scalars: bool,
    pub(crate) partial_loads: bool,
    pub(crate) splits_back_edges: bool,
}

fn gvn(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let ambition = Ambition {
        loads: context.is_on(&MEMDEP) || context.is_on(&MEMORYSSA),
        passes_writes: true,
        is_global: true,
        partial_scalars: context.is_on(&PRE),
        partial_loads: context.is_on(&LOAD_PRE),
        splits_back_edges: context.is_on(&SPLIT_BACKEDGE),
    };
    number_values(editor, context, ambition)
}

pub(crate) fn number_values(editor: &mut Editor, context: &mut PassContext, ambition: Ambition) -> Preserved {
    let mut preserved = Preserved::unchanged();
    for sweeps_left in (0..MAX_SWEEPS).rev() {
        let mut sweep = Sweep::new(editor, context, ambition);
        sweep.run(editor, context);
        let erased = editor.erase_if_dead(editor.all_insts().filter(|&inst| !editor.is_used(inst)).collect());
        context.count("dead instructions erased", erased);
        let split = sweeps_left > 0 && partial::split_edges(editor, sweep.wanted_edges);
        let kept = if split { Preserved::none() } else { Preserved::cfg().if_changed(sweep.changed || erased > 0) };
        preserved = preserved.then(kept.clone());
        if !split && !sweep.has_merged_in_loop {
            break;
        }
        context.invalidate(&kept);
    }
    preserved
}

/// One visit to every reachable instruction.
struct Sweep {
    ambition: Ambition,
    dominators: Arc<DomTree>,
    table: Table,
    equalities: Equalities,
    footprints: Footprints,
    touched: Touched,
    /// How many blocks must be visited before every cycle that has been entered is left.
    cycles_end: u32,
    is_in_cycle: bool,
    /// The state of memory at the instruction being visited, and at the end of each visited block.
    epoch: Epoch,
    final_epochs: SecondaryMap<Block, Epoch>,
    /// The edges on which something could be computed, if they had a block.
    wanted_edges: Vec<(Block, Block)>,
    has_merged_in_loop: bool,
    changed: bool,
}

impl Sweep {
    fn new(editor: &Editor, context: &mut PassContext, ambition: Ambition) -> Self {
        Self {
            ambition,
            dominators: context.get::<DomTree>(editor),
            table: Table::with_capacity(editor.inst_bound() / 3),
            equalities: Equalities::default(),
            footprints: Footprints::new(editor, context.get::<AliasAnalysis>(editor)),
            touched: Touched::default(),
            cycles_end: 0,
            is_in_cycle: false,
            epoch: None,
            final_epochs: SecondaryMap::new(),
            wanted_edges: Vec::new(),
            has_merged_in_loop: false,
            changed: false,
        }
    }

    fn run(&mut self, editor: &mut Editor, context: &mut PassContext) {
        // In this order a block comes after its predecessors too, loops aside.
        let mut blocks = self.dominators.reverse_postorder().to_vec();
        blocks.sort_unstable_by_key(|&block| self.dominators.preorder(block));
        let mut insts = Vec::new();
        for block in blocks {
            self.epoch = sole(editor.predecessors(block)).map_or(Some(block.into()), |from| self.final_epochs[from]);
            self.note_cycles(editor, block);
            self.learn_from_edge(editor, block);
            insts.extend(editor.insts(block));
            for inst in insts.drain(..) {
                if !editor.is_erased(inst) {
                    self.visit(editor, context, inst);
                }
            }
            self.final_epochs[block] = self.epoch;
        }
    }

    fn note_cycles(&mut self, editor: &Editor, block: Block) {
        let reachable = editor.predecessors(block).filter(|&from| self.dominators.is_reachable(from));
        self.cycles_end = reachable.map(|from| self.dominators.preorder(from) + 1).fold(self.cycles_end, u32::max);
        self.is_in_cycle = self.dominators.preorder(block) < self.cycles_end;
    }

    fn visit(&mut self, editor: &mut Editor, context: &mut PassContext, inst: Inst) {
        self.substitute_operands(editor, inst);
        if editor.type_of(inst) != Type::VOID
            && editor.context().is_removable(editor, inst)
            && let Some(value) = simplify(editor, inst).filter(|&value| value != inst.into())
        {
            context.count("instructions simplified", 1);
            return self.replace(editor, inst, value);
        }
        let footprint = self.footprints.refresh(editor, inst);
        let may_repeat = footprint.place().is_some_and(|place| self.note_access(editor, place));
        match footprint {
            Footprint::None => self.number(editor, context, inst, None),
            Footprint::Other(ModRef::READ) if self.ambition.loads => self.number(editor, context, inst, self.epoch),
            Footprint::Load(place) if may_repeat => self.eliminate_load(editor, context, inst, place),
            Footprint::Store(place) if may_repeat && self.stores_nothing_new(editor, inst, place) => {
                context.count("stores of what was there already", 1);
                editor.erase(inst);
                self.changed = true;
            }
            Footprint::Load(_) | Footprint::Scopes(_) | Footprint::Other(ModRef::READ) => {}
            _ if self.learn_from_assumption(editor, inst) => {}
            _ => self.epoch = Some(inst.into()),
        }
    }

    /// Returns whether a search could find what is there. It may come by a back edge, or from an alloca's beginning,
    /// or under another name through a phi.
    fn note_access(&mut self, editor: &Editor, place: Place) -> bool {
        let location = &self.footprints[place];
        self.ambition.loads
            && (self.touched.add(location)
                || self.is_in_cycle && self.ambition.is_global
                || location.kind == ObjectKind::Alloca
                || location.base.as_inst().is_some_and(|base| editor.op(base) == Op::Phi))
    }

    fn number(&mut self, editor: &mut Editor, context: &mut PassContext, inst: Inst, epoch: Epoch) {
        let Some(key) = Key::of(editor, inst, editor.operands(inst), epoch) else { return };
        let block = editor.block_of(inst);
        if let Some(leader) = self.table.find(editor, &self.dominators, &key, block) {
            leader.as_inst().inspect(|&kept| editor.weaken_to_match(kept, inst));
            context.count("repeated instructions replaced", 1);
            return self.replace(editor, inst, leader);
        }
        let merged = self.ambition.partial_scalars.then(|| self.merge_scalar(editor, inst)).flatten();
        context.count("partly repeated instructions replaced", merged.is_some().into());
        self.table.add(key, merged.unwrap_or(inst).into(), block);
    }

    fn replace(&mut self, editor: &mut Editor, inst: Inst, value: Value) {
        editor.replace(inst, value);
        self.changed = true;
    }

    /// Whether the edge leads to a block that is visited first.
    fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.dominators.preorder(from) >= self.dominators.preorder(to)
    }
}

/// What `value` is at the end of `predecessor`, seen from the top of `block`. `None` if the block's body computes it.
fn across_edge(editor: &Editor, value: Value, predecessor: Block, block: Block) -> Option<Value> {
    match value.as_inst().filter(|&inst| editor.block_of(inst) == block) {
        Some(inst) if editor.op(inst) == Op::Phi => editor.incoming_from(inst, predecessor),
        Some(_) => None,
        None => Some(value),
    }
}
