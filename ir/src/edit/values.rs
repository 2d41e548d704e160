//! Edits that peephole passes need beyond replacing a value: sinking one, and restating a terminator's condition.
//!
//! There is no edit that changes what an instruction computes. A pass builds a new one, and the old one is salvaged.

use super::{Editor, Position};
use crate::cfg::DomTree;
use crate::debug::{DebugView, Gap, Recipe, Record, RecordId};
use crate::value::{Block, Inst, Value};

/// How many records at the end of a block are searched for those that are still in force.
const MAX_RECORDS: usize = 64;

impl Editor<'_> {
    /// Moves `inst` to the start of a block that dominates all of its uses.
    ///
    /// The records that it leaves behind recompute it from its operands. Where they cannot, those that would have
    /// been in force in `block` are said again there.
    pub fn sink(&mut self, inst: Inst, block: Block, dominators: &DomTree) {
        let home = self.block_of(inst);
        self.move_to(inst, Position::Start(block));
        self.debug(|view| {
            let mut left = view.info.records_naming(inst.into());
            left.retain(|id| !dominators.dominates(block, view.info.block_of(*id)));
            let recipe = left.first().and_then(|_| Recipe::for_inst(view.code, &view.context.layout, inst));
            if recipe.is_none() && !left.is_empty() && view.code.only_predecessor(block) == Some(home) {
                view.still_in_force(home, &left)
                    .into_iter()
                    .for_each(|record| view.push_front(Gap::After(inst), record));
            }
            left.into_iter().for_each(|id| view.substitute(id, inst.into(), recipe.as_ref()));
        });
    }

    /// Makes a conditional branch decide by `inverse`, the opposite of its condition.
    pub fn invert_branch(&mut self, branch: Inst, inverse: Value) {
        let weights = self.context.branch_weights(self, branch);
        let &[_, if_true, if_false] = self.operands(branch) else { panic!("the branch is not conditional") };
        for (index, operand) in [inverse, if_false, if_true].into_iter().enumerate() {
            self.redirect_use(self.operand_use(branch, index), operand);
        }
        if let Some(&[first, second]) = weights.as_deref() {
            self.set_attachments(
                branch,
                self.context.with_branch_weights(self.attachments(branch), &[second, first], false),
            );
        }
    }

    /// Gives a switch another value and other cases, which must lead the same way.
    pub fn restate_switch(&mut self, switch: Inst, value: Value, cases: &[Value]) {
        for (index, &operand) in (0..).step_by(2).zip([value].iter().chain(cases)) {
            self.redirect_use(self.operand_use(switch, index), operand);
        }
    }
}

impl DebugView<'_> {
    /// Copies of those of `candidates` that no later record of `block` overrides.
    fn still_in_force(&self, block: Block, candidates: &[RecordId]) -> Vec<Record> {
        let backwards =
            std::iter::successors(self.code.last(block), |&inst| self.code.previous(inst)).take(MAX_RECORDS);
        let records = backwards
            .flat_map(|inst| self.info.records_in(Gap::before(self.code, inst)).collect::<Vec<_>>().into_iter().rev());
        let mut seen = rustc_hash::FxHashSet::default();
        let latest = records
            .take(MAX_RECORDS)
            .filter(|&id| self.info[id].is_assignment() && seen.insert(self.info[id].variable(&self.context.metadata)));
        latest
            .filter(|id| candidates.contains(id) && self.info[*id].assignment.is_none())
            .map(|id| self.info[id].clone())
            .collect()
    }
}
