//! The debug view: it reads everything, and edits only records.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{DebugInfo, Gap, Loss, Recipe, Record, RecordId, RecordKind, Variable};
use crate::cfg::DomTree;
use crate::code::Code;
use crate::instruction::Op;
use crate::module::{Context, FunctionHeader};
use crate::value::{Block, Inst, Value};

/// Each round looks at the whole function.
const SALVAGE_ROUNDS: usize = 4;

/// What edits have left for [`DebugView::settle`] to put right.
#[derive(Default)]
pub(crate) struct Unsettled {
    /// Variables that have new records, and so may disagree at joins.
    pub(super) variables: FxHashSet<Variable>,
    /// Whether a record may name a value that no longer dominates it.
    pub(crate) dominance: bool,
    /// The objects whose declares became values during this edit.
    pub(super) lowered: FxHashSet<Value>,
    /// How to salvage the instructions that their operands do not explain.
    recipes: FxHashMap<Inst, Recipe>,
}

impl Unsettled {
    pub(crate) fn is_due(&self) -> bool {
        self.dominance || !self.variables.is_empty()
    }
}

/// Obtained from [`Editor::debug`](crate::Editor::debug).
pub struct DebugView<'a> {
    pub context: &'a Context,
    pub header: &'a FunctionHeader,
    pub code: &'a Code,
    pub(crate) info: &'a mut DebugInfo,
    pub(crate) unsettled: &'a mut Unsettled,
}

impl DebugView<'_> {
    pub fn info(&self) -> &DebugInfo {
        self.info
    }

    pub(super) fn note(&mut self, record: &Record) {
        self.unsettled.variables.insert(record.variable(&self.context.metadata));
    }

    /// Adds a record after those already in `gap`.
    pub fn push(&mut self, gap: Gap, record: Record) {
        self.note(&record);
        self.info.push(gap, gap.block(self.code), record);
    }

    /// Adds a record before those already in `gap`.
    pub fn push_front(&mut self, gap: Gap, record: Record) {
        self.note(&record);
        self.info.push_front(gap, gap.block(self.code), record);
    }

    /// Deletes a record, which extends the one before it. That is right only if this one says nothing new.
    pub fn remove(&mut self, id: RecordId) {
        self.info.remove(id);
    }

    /// Makes a record compute `old` by `recipe`, or say that its variable is unavailable if there is none.
    pub fn substitute(&mut self, id: RecordId, old: Value, recipe: Option<&Recipe>) {
        let loss = old.as_inst().map_or(Loss::Inexpressible, |inst| Loss::Erased(self.code.op(inst)));
        self.rewrite(id, old, recipe.ok_or(loss));
    }

    /// As [`Self::substitute`], but a record that cannot be written so stays as it is.
    pub fn try_substitute(&mut self, id: RecordId, old: Value, recipe: &Recipe) {
        self.info.update(id, |record| _ = recipe.apply_to_operands(record, old));
    }

    /// States a record again after `inst`, with `old` computed by `recipe`. It must still hold there.
    pub fn restate_after(&mut self, id: RecordId, inst: Inst, old: Value, recipe: &Recipe) {
        let mut record = self.info[id].clone();
        if recipe.apply_to_operands(&mut record, old).is_some() {
            self.info.push_front(Gap::After(inst), self.code.block_of(inst), record);
        }
    }

    pub(super) fn rewrite(&mut self, id: RecordId, old: Value, recipe: Result<&Recipe, Loss>) {
        let ty = self.code.type_of(old);
        self.info.update(id, |record| Recipe::apply(recipe, record, old, ty));
    }

    /// Makes a record name `new` in place of `old`. If `new` does not dominate it, it ends up unavailable.
    pub fn rename(&mut self, id: RecordId, old: Value, new: Value) {
        self.unsettled.dominance |= new.as_inst().is_some();
        self.info.update(id, |record| record.map_values(|value| if value == old { new } else { value }));
    }

    /// Says how to salvage `inst` if this pass erases it. The recipe must hold wherever `inst` is available.
    pub fn teach(&mut self, inst: Inst, recipe: Recipe) {
        self.unsettled.recipes.insert(inst, recipe);
    }

    /// Rewrites the records that name `inst` in terms of its operands.
    #[inline]
    pub(crate) fn salvage(&mut self, inst: Inst) {
        let records = self.info.records_naming(inst.into());
        if !records.is_empty() {
            self.salvage_records(inst, &records);
        }
    }

    #[inline(never)]
    fn salvage_records(&mut self, inst: Inst, records: &[RecordId]) {
        let is_intact = |recipe: &Recipe| !recipe.operands().iter().any(|&operand| self.code.is_erased(operand));
        let taught = self.unsettled.recipes.remove(&inst).filter(is_intact);
        let recipe = taught.or_else(|| Recipe::for_inst(self.code, &self.context.layout, inst));
        records.iter().for_each(|&id| self.substitute(id, inst.into(), recipe.as_ref()));
    }

    /// For when the values of `block` are about to be defined on several paths. A record outside the block that
    /// names one of them takes what `stand_in` offers for its own block, or else is salvaged.
    pub fn hand_over(&mut self, block: Block, stand_in: impl Fn(Inst, Block) -> Option<Value>) {
        // Users go first, so that what is salvaged into its operands is then handed over in turn.
        for inst in self.code.insts(block).collect::<Vec<_>>().into_iter().rev() {
            for id in self.info.records_naming(inst.into()) {
                let home = self.info.block_of(id);
                match stand_in(inst, home) {
                    _ if home == block => {}
                    Some(value) => self.rename(id, inst.into(), value),
                    None => self.substitute(
                        id,
                        inst.into(),
                        Recipe::for_inst(self.code, &self.context.layout, inst).as_ref(),
                    ),
                }
            }
        }
    }

    /// For when control will go from `from` straight to `to`: ends the variables that the blocks between assign.
    pub(crate) fn skip_region(&mut self, from: Block, to: Block) {
        let key = |record: &Record| (record.variable(&self.context.metadata), record.expression.fragment());
        let restated =
            self.info.records_in(Gap::Start(to)).map(|id| &self.info[id]).filter(|record| record.is_assignment());
        let mut covered: FxHashSet<_> = restated.map(key).collect();
        let (mut seen, mut pending, mut region) = (FxHashSet::from_iter([from, to]), vec![from], Vec::new());
        while let Some(block) = pending.pop() {
            for skipped in self.code.successors(block).filter(|&next| seen.insert(next)) {
                pending.push(skipped);
                region.push(skipped);
            }
        }
        // If the region leads back to `from`, its own assignments may have been repeated with other values.
        if self.code.predecessors(from).any(|block| block != to && seen.contains(&block)) {
            region.push(from);
        }
        let records =
            region.into_iter().flat_map(|block| self.info.records_of(self.code, block)).map(|id| &self.info[id]);
        let assignments = records.filter(|record| record.is_assignment() && covered.insert(key(record)));
        let endings: Vec<Record> = assignments.map(|record| record.ended(Loss::Bypassed)).collect();
        endings.into_iter().for_each(|record| self.push(Gap::last(self.code, from), record));
    }

    /// Removes the records of a block that will never run. A declare holds everywhere, so it moves to the entry.
    pub(crate) fn vacate(&mut self, block: Block) {
        for id in self.info.records_of(self.code, block).collect::<Vec<_>>() {
            let record = &self.info[id];
            if declares_frame_slot(self.code, record) {
                self.info.push(Gap::last(self.code, self.code.entry()), self.code.entry(), record.clone());
            }
            self.info.remove(id);
        }
    }

    /// Restores the two rules that single edits cannot keep cheaply: operands dominate, and joins agree.
    pub(crate) fn settle(&mut self, dominators: &DomTree) {
        if self.unsettled.dominance {
            self.salvage_undominated(dominators);
        }
        if !self.unsettled.variables.is_empty() {
            self.reconcile_joins(dominators);
        }
    }

    /// A value that has moved below its records can often be computed there from its operands.
    fn salvage_undominated(&mut self, dominators: &DomTree) {
        for _ in 0..SALVAGE_ROUNDS {
            let undominated = self.info.undominated(self.code, dominators);
            if undominated.is_empty() {
                return;
            }
            for (id, value) in undominated {
                let inst = value.as_inst().filter(|&inst| !self.code.is_erased(inst) && self.code.op(inst) != Op::Phi);
                let recipe = inst.and_then(|inst| Recipe::for_inst(self.code, &self.context.layout, inst));
                self.rewrite(id, value, recipe.as_ref().ok_or(Loss::Undominated));
            }
        }
        self.end_undominated(dominators);
    }

    pub(crate) fn end_undominated(&mut self, dominators: &DomTree) {
        for (id, value) in self.info.undominated(self.code, dominators) {
            self.rewrite(id, value, Err(Loss::Undominated));
        }
    }
}

/// Such a record holds for the whole function, wherever it stands.
fn declares_frame_slot(code: &Code, record: &Record) -> bool {
    let is_slot = |inst: Inst| {
        !code.is_erased(inst) && matches!(code.op(inst), Op::Alloca(..)) && code.block_of(inst) == code.entry()
    };
    record.kind == RecordKind::Declare
        && record.operands.first().and_then(|address| address.as_inst()).is_some_and(is_slot)
}

impl DebugInfo {
    /// Each reachable record that names an instruction which does not dominate it, with that instruction.
    pub(crate) fn undominated(&self, code: &Code, dominators: &DomTree) -> Vec<(RecordId, Value)> {
        let names_no_result = |record: &Record| record.operands.iter().all(|operand| operand.as_inst().is_none());
        if self.records().all(|id| declares_frame_slot(code, &self[id]) || names_no_result(&self[id])) {
            return Vec::new();
        }
        let mut passed = vec![false; code.inst_bound()];
        let mut found = Vec::new();
        for &block in dominators.reverse_postorder() {
            code.phis(block).for_each(|phi| passed[phi.as_u32() as usize] = true);
            for (gap, inst) in Gap::before_each(code, block) {
                for id in self.records_in(gap).filter(|&id| !declares_frame_slot(code, &self[id])) {
                    let is_available = |definition: Inst| {
                        passed[definition.as_u32() as usize]
                            && (code.block_of(definition) == block || dominators.reaches(code, definition, block))
                    };
                    for &value in &self[id].operands {
                        if value.as_inst().is_some_and(|definition| !is_available(definition)) {
                            found.push((id, value));
                        }
                    }
                }
                passed[inst.as_u32() as usize] = true;
            }
        }
        found
    }
}
