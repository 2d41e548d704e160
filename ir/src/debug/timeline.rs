//! A function's instructions and assignments in the order of its text, less the records that say nothing.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use super::{DebugView, Fragment, Gap, Record, RecordId, RecordKind};
use crate::code::{Code, sole};
use crate::value::{Block, Inst, Value};

/// How many of a variable's earlier records each record is compared with, which keeps the work linear.
const WINDOW: usize = 32;

/// Counts instructions through the text. A block's phis share one; a gap has that of what precedes it.
pub(super) type Time = u32;

/// A record that assigns a variable. Its rivals are the other records about any of the same bits.
pub(super) struct Entry {
    pub(super) id: RecordId,
    pub(super) block: Block,
    /// The first of the blocks that run straight on into this one.
    pub(super) stretch: Block,
    pub(super) time: Time,
    /// The instruction that follows it.
    pub(super) before: Inst,
    pub(super) has_rival: bool,
    /// Whether a rival follows in the same block.
    pub(super) is_superseded: bool,
    pub(super) fragment: Option<Fragment>,
    /// The index of the variable's previous entry.
    previous: Option<u32>,
    pub(super) is_removed: bool,
}

pub(super) struct Timeline {
    times: Vec<Time>,
    stretches: SecondaryMap<Block, PackedOption<Block>>,
    entries: Vec<Entry>,
}

impl Timeline {
    /// Hides each record that is overwritten within its gap, or repeats the one before it in its block.
    pub(super) fn tidying(view: &mut DebugView) -> Self {
        let code = view.code;
        let (times, records) = (vec![0; code.inst_bound()], view.info.records.len());
        let mut timeline = Self { times, stretches: SecondaryMap::new(), entries: Vec::with_capacity(records) };
        timeline.stretches.resize(code.block_bound());
        let mut latest = FxHashMap::with_capacity_and_hasher(records / 4, Default::default());
        let (mut time, mut ids) = (0, Vec::new());
        for block in code.blocks() {
            code.phis(block).for_each(|phi| timeline.times[phi.as_u32() as usize] = time);
            let only_way_in = sole(code.predecessors(block)).filter(|&from| code.successors(from).nth(1).is_none());
            timeline.stretches[block] =
                only_way_in.and_then(|from| timeline.stretches[from].expand()).unwrap_or(block).into();
            for (gap, inst) in Gap::before_each(code, block) {
                view.info.records_in(gap).for_each(|id| ids.push(id));
                for &id in &ids {
                    if view.info[id].is_assignment() {
                        let variable = view.info[id].variable(&view.context.metadata);
                        timeline.add(view, id, inst, time, latest.entry(variable).or_default());
                    }
                }
                ids.clear();
                time += 1;
                timeline.times[inst.as_u32() as usize] = time;
            }
            time += 1;
        }
        timeline
    }

    fn add(&mut self, view: &mut DebugView, id: RecordId, before: Inst, time: Time, latest: &mut Option<u32>) {
        let (block, fragment) = (view.code.block_of(before), view.info[id].expression.fragment());
        let (mut has_rival, mut cursor) = (false, *latest);
        for distance in 1..=WINDOW {
            let Some(index) = cursor else { break };
            let earlier = &mut self.entries[index as usize];
            cursor = earlier.previous;
            // What leaves the window is taken for a rival.
            if earlier.is_removed || (distance < WINDOW && !Fragment::overlap(earlier.fragment, fragment)) {
                has_rival |= distance == WINDOW;
                continue;
            }
            let (old, new) = (&view.info[earlier.id], &view.info[id]);
            if earlier.time == time && Fragment::covers(fragment, earlier.fragment) && is_plain(old) {
                earlier.is_removed = true;
                view.info.overlay_remove(earlier.id);
                continue;
            }
            let is_near = earlier.block == block;
            if is_near && !has_rival && repeats(old, new) {
                return view.info.overlay_remove(id);
            }
            (has_rival, earlier.has_rival) = (true, true);
            earlier.is_superseded |= is_near;
            if Fragment::covers(earlier.fragment, fragment) {
                break;
            }
        }
        let previous = latest.replace(self.entries.len() as u32);
        let (is_superseded, is_removed, stretch) = (false, false, self.stretches[block].unwrap());
        self.entries.push(Entry {
            id,
            stretch,
            block,
            time,
            has_rival,
            is_superseded,
            before,
            fragment,
            previous,
            is_removed,
        });
    }

    /// Removed ones included.
    pub(super) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The variable's latest entries before `entry`, going back, each with its index.
    pub(super) fn history(&self, entry: &Entry) -> impl Iterator<Item = (usize, &Entry)> {
        let indices = std::iter::successors(entry.previous, |&index| self.entries[index as usize].previous);
        indices
            .take(WINDOW)
            .map(|index| (index as usize, &self.entries[index as usize]))
            .filter(|(_, it)| !it.is_removed)
    }

    /// Whether an earlier record, at `time`, assigns all the bits that `entry` does.
    pub(super) fn is_stated_at(&self, entry: &Entry, time: Time) -> bool {
        let mut since = self.history(entry).map(|(_, earlier)| earlier).take_while(|earlier| earlier.time >= time);
        since.any(|earlier| earlier.time == time && Fragment::covers(earlier.fragment, entry.fragment))
    }

    pub(super) fn time_of(&self, inst: Inst) -> Time {
        self.times[inst.as_u32() as usize]
    }

    /// Where and when an instruction or an argument gets its value.
    pub(super) fn definition(&self, code: &Code, value: Value) -> Option<(Block, Time)> {
        match value.as_inst() {
            Some(inst) => (!code.is_erased(inst)).then(|| (code.block_of(inst), self.time_of(inst))),
            None => value.as_const().is_none().then(|| (code.entry(), 0)),
        }
    }
}

/// Other records also tie their variable to its memory.
fn is_plain(record: &Record) -> bool {
    record.kind == RecordKind::Value && !record.was_declare
}

fn repeats(old: &Record, new: &Record) -> bool {
    let is_same = old.operands == new.operands && old.is_list == new.is_list && old.expression == new.expression;
    let both_end = || old.is_unavailable() && new.is_unavailable();
    old.kind == RecordKind::Value
        && is_plain(new)
        && (is_same || (both_end() && old.expression.fragment() == new.expression.fragment()))
}
