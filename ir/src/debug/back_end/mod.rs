//! The last step of a pipeline: records that are right in the IR must also come out of LLVM's back end right.
//!
//! [`allocator`], [`scheduler`], [`flags`], [`dropped`],
//! [`subregisters`] and [`endings`] each recognise what one part of it gets wrong.

mod allocator;
mod dropped;
mod endings;
mod flags;
mod lifetime;
mod scheduler;
mod subregisters;
mod twins;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use self::lifetime::Lifetimes;
use self::twins::Twins;
use super::dwarf::{ARG, ENTRY_VALUE, IMPLICIT_POINTER};
use super::timeline::{Entry, Timeline};
use super::{DebugInfo, DebugView, Expression, Gap, Loss, Record, RecordId, RecordKind, Unsettled};
use crate::code::Code;
use crate::metadata::Metadata;
use crate::module::{Context, Function};
use crate::value::{Block, Inst};

/// How many blocks are searched for a rival on the way to a join.
const BLOCKS_EXAMINED: usize = 16;

/// How to keep one record right.
#[derive(Clone, Copy, PartialEq)]
enum Remedy {
    /// It is gone, unavailable already, or no `#dbg_value`.
    Exempt,
    Keep,
    WriteAsList,
    HoistAbove(Inst),
    /// Unavailable for the rest of its block.
    End,
    /// Unavailable in later blocks too.
    Abandon,
}

struct Plan {
    /// The entry's record, or what stands in for it.
    id: RecordId,
    remedy: Remedy,
}

struct Guard<'a> {
    code: &'a Code,
    metadata: &'a Metadata,
    timeline: &'a Timeline,
    lifetimes: Lifetimes<'a>,
    twins: Twins,
    /// Under assignment tracking, `llc` may take a list of one for a plain operand, and crashes on its expression.
    takes_lone_lists: bool,
}

impl Function {
    /// If the function has been edited, hides the records that say nothing and changes those that LLVM's back end would
    /// get wrong. The next editor undoes this. Returns whether there was anything to do.
    pub fn suit_back_end(&mut self, context: &Context) -> bool {
        let is_due = std::mem::take(&mut self.debug.overlay.is_due);
        if is_due {
            self.view(context, &mut Unsettled::default()).suit_back_end();
        }
        is_due
    }

    /// Undoes [`Self::suit_back_end`], and deletes the records that say nothing, so that inlining does not copy them.
    pub fn tidy_records(&mut self, context: &Context) {
        self.debug.lift_overlay();
        if self.debug.overlay.is_due {
            Timeline::tidying(&mut self.view(context, &mut Unsettled::default()));
            self.debug.keep_overlay();
        }
    }

    fn view<'a>(&'a mut self, context: &'a Context, unsettled: &'a mut Unsettled) -> DebugView<'a> {
        DebugView { context, header: context.header(self.id), code: &self.code, info: &mut self.debug, unsettled }
    }
}

impl DebugView<'_> {
    fn suit_back_end(&mut self) {
        let timeline = Timeline::tidying(self);
        let mut guard = Guard::new(self.context, self.code, &timeline);
        if guard.gather_before_calls(self.info) {
            let timeline = Timeline::tidying(self);
            self.apply_remedies(Guard::new(self.context, self.code, &timeline));
        } else {
            self.apply_remedies(guard);
        }
    }

    fn apply_remedies(&mut self, mut guard: Guard) {
        let timeline = guard.timeline;
        let mut plans: Vec<Plan> = timeline.entries().iter().map(|entry| self.plan(&mut guard, entry)).collect();
        endings::abandon_enclosed_records(self.info, timeline, &mut plans);
        timeline.entries().iter().zip(plans).for_each(|(entry, plan)| guard.carry_out(self.info, entry, plan));
    }

    fn plan(&mut self, guard: &mut Guard, entry: &Entry) -> Plan {
        let record = &self.info[entry.id];
        if entry.is_removed || record.kind != RecordKind::Value || record.is_unavailable() {
            return Plan { id: entry.id, remedy: Remedy::Exempt };
        }
        let mut id = match subregisters::with_global_first(self.code, &self.context.layout, record) {
            Some(record) => self.info.overlay_replace(entry.id, record),
            None => entry.id,
        };
        let remedy = if guard.is_dropped(entry, &self.info[id]) || !self.escapes_masks(&mut id) {
            Remedy::Abandon
        } else if guard.may_be_scheduled_early(entry, &self.info[id])
            || guard.names_sinking_value(entry, &self.info[id])
        {
            Remedy::End
        } else {
            guard.allocator_remedy(entry, &self.info[id])
        };
        Plan { id, remedy }
    }

    /// Reorders the record's expression if need be. Returns whether no stray mask can change the variable then.
    fn escapes_masks(&mut self, id: &mut RecordId) -> bool {
        if !subregisters::is_masked(self.code, &self.info[*id]) {
            return true;
        }
        if let Some(expression) = subregisters::wide_first(self.code, &self.info[*id]) {
            *id = self.info.overlay_replace(*id, Record { expression, ..self.info[*id].clone() });
        }
        let record = &self.info[*id];
        let needed = self.width_of(record).unwrap_or(u64::MAX).min(u64::BITS.into());
        !subregisters::is_masked(self.code, record)
            || subregisters::right_bits(self.code, record).is_some_and(|bits| bits >= needed)
    }
}

impl<'a> Guard<'a> {
    fn new(context: &'a Context, code: &'a Code, timeline: &'a Timeline) -> Self {
        let takes_lone_lists = context.module_flag("debug-info-assignment-tracking").is_none_or(|on| on == 0);
        let (lifetimes, twins) = (Lifetimes::new(context, code, timeline), Twins::default());
        Self { code, metadata: &context.metadata, timeline, lifetimes, twins, takes_lone_lists }
    }

    /// Whether the back end loses the record, once remedied, before its block ends.
    fn is_cut_short(&mut self, entry: &Entry, record: &Record, remedy: Remedy) -> bool {
        match remedy {
            Remedy::Exempt => false,
            // The allocator moves other records to their operand's stack slot, but a list is lost with its registers.
            Remedy::Keep => {
                record.is_list && record.operands.iter().any(|&value| self.unspilled(entry, value).is_some())
            }
            _ => true,
        }
    }

    /// The successors that reload the record's operand before a call. A record that has followed its operand into a
    /// slot also follows it out again, and is lost at that call.
    fn reloading_successors(&mut self, entry: &Entry, record: &Record) -> SmallVec<Block, 2> {
        let code = self.code;
        let is_local = |inst: &Inst| !code.op(*inst).is_phi() && code.block_of(*inst) == entry.block;
        let Some(spilled) = record.operands.first().and_then(|value| value.as_inst()).filter(is_local) else {
            return SmallVec::new();
        };
        code.successors(entry.block).filter(|&next| self.lifetimes.is_read_before_call(spilled.into(), next)).collect()
    }

    fn carry_out(&mut self, info: &mut DebugInfo, entry: &Entry, Plan { id, remedy }: Plan) {
        let is_cut_short = self.is_cut_short(entry, &info[id], remedy);
        let mut at_risk = match remedy {
            _ if entry.is_superseded => SmallVec::new(),
            Remedy::Abandon | Remedy::Exempt => SmallVec::new(),
            _ if is_cut_short => self.code.successors(entry.block).collect(),
            _ => self.reloading_successors(entry, &info[id]),
        };
        if !is_cut_short && at_risk.is_empty() {
            return;
        }
        let (record, mut seen) = (info[id].clone(), FxHashSet::default());
        at_risk.retain(|next| seen.insert(*next));
        if self.outlives_block(entry, &record) {
            at_risk.into_iter().for_each(|next| self.restate(info, entry, &record, next));
        }
        match remedy {
            Remedy::Exempt | Remedy::Keep => {}
            Remedy::WriteAsList => _ = info.overlay_replace(id, as_list(record)),
            Remedy::End | Remedy::Abandon => _ = info.overlay_replace(id, record.ended(Loss::BackEndFault)),
            Remedy::HoistAbove(inst) => {
                info.overlay_remove(id);
                info.overlay_push(Gap::before(self.code, inst), entry.block, record);
            }
        }
    }

    /// Whether later blocks can find all the record's operands.
    fn outlives_block(&mut self, entry: &Entry, record: &Record) -> bool {
        record.operands.iter().all(|&value| match self.unspilled(entry, value) {
            Some((home, _)) => home == entry.block && self.lifetimes.is_live_out(value),
            None => !value.is_global(),
        })
    }

    /// An earlier block is allocated too soon, so those are left alone.
    fn restate(&self, info: &mut DebugInfo, entry: &Entry, record: &Record, next: Block) {
        let is_later = self.timeline.time_of(self.code.terminator(next)) > entry.time && next != entry.block;
        if let Some(gap) =
            Gap::first(self.code, next).filter(|_| is_later && self.holds_on_every_path(info, entry, record, next))
        {
            info.overlay_push_front(gap, next, record.clone());
        }
    }

    /// Whether every path to `target` comes from the entry's block, with no other record about the variable since.
    fn holds_on_every_path(&self, info: &DebugInfo, entry: &Entry, record: &Record, target: Block) -> bool {
        let code = self.code;
        let is_rival = |id: RecordId| {
            info[id].subject == record.subject
                && info[id].variable(self.metadata) == record.variable(self.metadata)
                && info[id] != *record
        };
        let mut between = vec![target];
        for next in 0..BLOCKS_EXAMINED {
            let Some(&block) = between.get(next) else { return true };
            if block == code.entry() || next > 0 && info.records_of(code, block).any(is_rival) {
                return false;
            }
            for from in code.predecessors(block).filter(|&from| from != entry.block) {
                if from == target || between.len() > BLOCKS_EXAMINED {
                    return false;
                }
                between.extend((!between.contains(&from)).then_some(from));
            }
        }
        false
    }
}

fn as_list(record: Record) -> Record {
    let expression = &record.expression;
    if [ARG, ENTRY_VALUE, IMPLICIT_POINTER].into_iter().any(|operation| expression.contains(operation)) {
        return record.ended(Loss::BackEndFault);
    }
    let expression = Expression::of(&[&[ARG, 0], expression.body()].concat(), expression.fragment());
    Record { is_list: true, expression, ..record }
}
