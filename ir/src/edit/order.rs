//! Reordering the instructions of one block.
//!
//! A debug record stays between the same two effects, so no call or store sees it early or late. Within that stretch it
//! follows its operands and the variable's earlier records. If an operand has moved beyond the stretch, the record
//! computes it from others or else says "unavailable", and is stated again once the value is there.

use rustc_hash::FxHashMap;

use super::Editor;
use crate::debug::{DebugView, Gap, Loss, Recipe, Record};
use crate::value::{Inst, Value};

/// A gap, by the number of reordered instructions before it.
type Place = usize;

/// A record, and the places between which it may stand.
struct Tethered {
    record: Record,
    earliest: Place,
    latest: Place,
}

impl Editor<'_> {
    /// Puts a run of adjacent instructions in this order, in which those that [are ordered] must keep theirs.
    ///
    /// [are ordered]: crate::Context::is_ordered
    pub fn reorder(&mut self, order: &[Inst]) {
        let places: FxHashMap<Inst, Place> = order.iter().copied().zip(1..).collect();
        let Some(block) = order.first().map(|&inst| self.block_of(inst)) else { return };
        let given: Vec<Inst> = self.body(block).filter(|inst| places.contains_key(inst)).collect();
        let records = self.view().lift_records(&given, &places);

        let mut previous = self.previous(given[0]);
        let start = previous.map_or(Gap::Start(block), Gap::After);
        given.iter().for_each(|&inst| self.code.detach(inst));
        for &inst in order {
            self.code.attach(inst, block, previous.replace(inst));
        }
        self.edits.code = true;

        let place_of = |value: Value| value.as_inst().and_then(|inst| places.get(&inst).copied()).unwrap_or(0);
        for (place, record) in self.view().place_records(records, place_of) {
            self.debug.push(place.checked_sub(1).map_or(start, |index| Gap::After(order[index])), block, record);
        }
    }
}

impl DebugView<'_> {
    /// Takes out the records that follow one of the instructions.
    fn lift_records(&mut self, given: &[Inst], places: &FxHashMap<Inst, Place>) -> Vec<Tethered> {
        let (mut lifted, mut stretch, mut opening) = (Vec::<Tethered>::new(), 0, 0);
        for &inst in given {
            if self.context.is_ordered(self.code, inst) {
                for tethered in &mut lifted[stretch..] {
                    tethered.latest = places[&inst] - 1;
                }
                (stretch, opening) = (lifted.len(), places[&inst]);
            }
            for id in self.info.records_in(Gap::After(inst)).collect::<Vec<_>>() {
                let record = self.info[id].clone();
                lifted.push(Tethered { record, earliest: places[&inst].max(opening), latest: given.len() });
                self.info.remove(id);
            }
        }
        lifted
    }

    /// The records in their new order.
    fn place_records(&self, records: Vec<Tethered>, place_of: impl Fn(Value) -> Place) -> Vec<(Place, Record)> {
        let (mut placed, mut floors, mut postponed) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
        for Tethered { mut record, earliest, latest } in records {
            let variable = record.variable(&self.context.metadata);
            let defined = |record: &Record| record.values().map(&place_of).max().unwrap_or(0);
            let original = (defined(&record) > latest).then(|| record.clone());
            let late_operand =
                |record: &Record| record.values().find(|&value| record.is_assignment() && place_of(value) > latest);
            while let Some(late) = late_operand(&record) {
                let recipe = late.as_inst().and_then(|inst| Recipe::for_inst(self.code, &self.context.layout, inst));
                Recipe::apply(recipe.as_ref().ok_or(Loss::Undominated), &mut record, late, self.code.type_of(late));
            }
            let floor: &mut Place = floors.entry(variable).or_default();
            *floor = earliest.min(latest).max(defined(&record)).max(*floor);
            // A restatement that would now come after this record is out of date.
            if let Some(index) = postponed.remove(&variable) {
                let restatement: &mut Option<(Place, Record)> = &mut placed[index];
                restatement.take_if(|(place, _)| *place > *floor);
            }
            let restatement = original.filter(|_| record.is_unavailable()).map(|it| (defined(&it), it));
            placed.push(Some((*floor, record)));
            if restatement.is_some() {
                postponed.insert(variable, placed.len());
                placed.push(restatement);
            }
        }
        placed.into_iter().flatten().collect()
    }
}
