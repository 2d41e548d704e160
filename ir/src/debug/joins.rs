//! Where predecessors disagree about a variable in scope, the join begins with a record for it.
//!
//! The record names phis if the join has ones that merge the right values, and otherwise says "unavailable".
//! Without it, whoever later removes one of the paths (the back end does) would leave the other's value standing.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::scopes::Visibility;
use super::{DebugView, Fragment, Gap, Loss, Record, RecordId, RecordKind, Variable};
use crate::cfg::{DomTree, Frontiers, ReachingDefs, Source};
use crate::code::Code;
use crate::value::{Block, Inst, Value};

/// A variable with more parts than this is reconciled as a whole, which keeps the work linear.
const MAX_FRAGMENTS: usize = 32;

/// Bounds the search through phis that only pass a value on.
const RELAYS: usize = 8;
/// Bounds the search for a block above a variable's scope.
const MAX_CLIMB: usize = 16;

#[derive(Clone, Copy)]
struct Statement {
    id: RecordId,
    block: Block,
    opens_block: bool,
    fragment: Option<Fragment>,
}

impl Statement {
    /// Given that it overlaps `part`, which is one of [`smallest_parts`].
    fn covers(&self, part: Option<Fragment>) -> bool {
        part.is_some() || self.fragment.is_none()
    }
}

/// What is known of one fragment of a variable at some point.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Unavailable,
    Stated(RecordId),
    /// It differs from path to path, or is partly overwritten.
    Mixed,
}

struct Reconciler<'a, 'v> {
    view: &'a mut DebugView<'v>,
    dominators: &'a DomTree,
    frontiers: Frontiers,
    visibility: Visibility,
}

impl DebugView<'_> {
    /// For when `block` is about to vanish, and the paths through it to go straight to its successors.
    pub(crate) fn pass_on_assignments(&mut self, block: Block) {
        let assignments: SmallVec<RecordId, 8> = self.assignments_in(block).collect();
        for successor in self.code.successors(block).filter(|_| !assignments.is_empty()) {
            match Gap::first(self.code, successor).filter(|_| self.code.only_predecessor(successor).is_some()) {
                Some(gap) => assignments.iter().rev().for_each(|&id| self.push_front(gap, self.info[id].clone())),
                None => self.end_assignments(&[block], successor),
            }
        }
    }

    /// Makes `join` begin by ending each variable that the `skipped` blocks assign, unless it begins by stating it.
    pub(crate) fn end_assignments(&mut self, skipped: &[Block], join: Block) {
        let assignments = skipped.iter().flat_map(|&block| self.assignments_in(block));
        let assignments: SmallVec<RecordId, 8> = assignments.collect();
        let Some(gap) = Gap::first(self.code, join).filter(|_| !assignments.is_empty()) else { return };
        let part = |record: &Record| (record.variable(&self.context.metadata), record.expression.fragment());
        let opening = self.info.records_in(gap).map(|id| &self.info[id]).filter(|record| record.is_assignment());
        let mut stated: FxHashSet<_> = opening.map(part).collect();
        let unstated = assignments.into_iter().map(|id| &self.info[id]).filter(|record| stated.insert(part(record)));
        let endings: Vec<Record> = unstated.map(|record| record.ended(Loss::Bypassed)).collect();
        endings.into_iter().for_each(|record| self.push_front(gap, record));
    }

    /// Repeats at the end of `to` what `block` assigns; as unavailable, unless it `has_run` for sure.
    pub(crate) fn restate_assignments(&mut self, block: Block, has_run: bool, to: Block) {
        for id in self.assignments_in(block).collect::<Vec<_>>() {
            let record = if has_run { self.info[id].clone() } else { self.info[id].ended(Loss::Bypassed) };
            self.push(Gap::last(self.code, to), record);
        }
    }

    fn assignments_in(&self, block: Block) -> impl Iterator<Item = RecordId> {
        self.info.records_of(self.code, block).filter(|&id| self.info[id].is_assignment())
    }

    pub(super) fn reconcile_joins(&mut self, dominators: &DomTree) {
        if self.code.next_block(self.code.entry()).is_none() {
            return;
        }
        let (mut histories, frontiers) = (self.histories(dominators), Frontiers::new(self.code, dominators));
        histories.retain(|(_, statements)| statements.iter().any(|it| frontiers.of(it.block).next().is_some()));
        if histories.is_empty() {
            return;
        }
        let visibility = Visibility::new(self, dominators);
        let mut reconciler = Reconciler { view: self, dominators, frontiers, visibility };
        for (variable, statements) in histories {
            let top = reconciler.block_above(variable, &statements);
            for fragment in smallest_parts(&statements) {
                reconciler.reconcile(variable, fragment, &statements, top);
            }
        }
    }

    /// The records of each unsettled variable. A block's records are adjacent and in order.
    fn histories(&self, dominators: &DomTree) -> Vec<(Variable, SmallVec<Statement, 4>)> {
        let mut places: FxHashMap<Variable, Option<usize>> =
            self.unsettled.variables.iter().map(|&variable| (variable, None)).collect();
        let mut histories = Vec::with_capacity(places.len());
        for &block in dominators.reverse_postorder() {
            for (gap, _) in Gap::before_each(self.code, block) {
                for id in self.info.records_in(gap) {
                    let record = &self.info[id];
                    let variable = record.variable(&self.context.metadata);
                    let Some(place) = places.get_mut(&variable).filter(|_| record.is_assignment()) else { continue };
                    let place = *place.get_or_insert_with(|| {
                        histories.push((variable, SmallVec::new()));
                        histories.len() - 1
                    });
                    let opens_block = gap == Gap::Start(block) || Some(gap) == Gap::first(self.code, block);
                    histories[place].1.push(Statement {
                        id,
                        block,
                        opens_block,
                        fragment: record.expression.fragment(),
                    });
                }
            }
        }
        histories
    }
}

/// Whether `inst` is a phi that only passes a value on, as at a loop's exit.
fn is_relay(code: &Code, inst: Inst) -> bool {
    code.op(inst).is_phi() && code.incoming(inst).len() == 1
}

fn origin(code: &Code, value: Value) -> Value {
    let relayed = |value: &Value| value.as_inst().filter(|&inst| is_relay(code, inst)).map(|phi| code.operands(phi)[0]);
    std::iter::successors(Some(value), relayed).take(RELAYS).last().unwrap_or(value)
}

/// The variable cut at every fragment's ends, so that each record covers a part wholly or not at all.
fn smallest_parts(statements: &[Statement]) -> SmallVec<Option<Fragment>, 4> {
    let fragments = || statements.iter().filter_map(|statement| statement.fragment);
    let mut cuts: SmallVec<u64, 8> = fragments().flat_map(|fragment| [fragment.offset, fragment.end()]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    if !(2..=MAX_FRAGMENTS).contains(&cuts.len()) {
        return SmallVec::from([None]);
    }
    cuts.array_windows().map(|&[offset, end]| Some(Fragment { offset, width: end - offset })).collect()
}

impl Reconciler<'_, '_> {
    /// A block that strictly dominates the variable's records and all code in its scope, if one is near.
    fn block_above(&self, variable: Variable, statements: &[Statement]) -> Option<Block> {
        let (dominators, of_scope) = (self.dominators, self.visibility.extent(&self.view.context.metadata, variable)?);
        let [first, last] = statements.iter().fold(of_scope, |extent, it| dominators.extent(extent, [it.block; 2]));
        let upwards = std::iter::successors(dominators.parent(first), |&block| dominators.parent(block));
        upwards.take(MAX_CLIMB).find(|&block| dominators.dominates(block, last))
    }

    fn reconcile(
        &mut self,
        variable: Variable,
        fragment: Option<Fragment>,
        statements: &[Statement],
        top: Option<Block>,
    ) {
        let relevant: SmallVec<&Statement, 8> =
            statements.iter().filter(|it| Fragment::overlap(it.fragment, fragment)).collect();
        let reaching = ReachingDefs::below(top, self.dominators, &self.frontiers, relevant.iter().map(|it| it.block));
        if reaching.joins().is_empty() {
            return;
        }
        let mut merged: SmallVec<State, 8> = smallvec::from_elem(State::Mixed, reaching.joins().len());
        let mut opened: SmallVec<bool, 16> = smallvec::from_elem(false, merged.len());
        for statement in relevant.iter().filter(|it| it.opens_block && it.covers(fragment)) {
            if let Ok(join) = reaching
                .joins()
                .binary_search_by_key(&self.dominators.order(statement.block), |&join| self.dominators.order(join))
            {
                opened[join] = true;
            }
        }
        for (index, &join) in reaching.joins().iter().enumerate() {
            if opened[index] || !self.visibility.shows(&self.view.context.metadata, variable, join) {
                continue;
            }
            let state_after = |block: Block| match reaching.leaving(block) {
                Source::Undefined => Some(if reaching.omits_joins { State::Mixed } else { State::Unavailable }),
                Source::Join(other) => (other != index).then(|| merged[other]),
                Source::Definition(at) if !relevant[at].covers(fragment) => Some(State::Mixed),
                Source::Definition(at) if self.view.info[relevant[at].id].is_unavailable() => Some(State::Unavailable),
                Source::Definition(at) => Some(State::Stated(relevant[at].id)),
            };
            let predecessors = self.view.code.predecessors(join).filter(|&block| self.dominators.is_reachable(block));
            let arriving: SmallVec<(Block, State), 4> =
                predecessors.filter_map(|block| Some((block, state_after(block)?))).collect();
            merged[index] = self.merge(join, &arriving, relevant[0].id, fragment);
        }
    }

    /// The state at the start of `join`, which gets a record unless all paths agree.
    fn merge(
        &mut self,
        join: Block,
        arriving: &[(Block, State)],
        model: RecordId,
        fragment: Option<Fragment>,
    ) -> State {
        let Some(gap) = Gap::first(self.view.code, join) else { return State::Mixed };
        if arriving.iter().all(|&(_, state)| state == State::Unavailable) {
            return State::Unavailable;
        }
        let info = &*self.view.info;
        let record = match (self.common_record(join, arriving), arriving[0].1) {
            (Some(record), State::Stated(first)) if record.operands == info[first].operands => {
                return State::Stated(first);
            }
            (Some(record), _) if record.expression.fragment() == fragment => record,
            _ => info[model].ended_in(fragment, Loss::PathsDisagree),
        };
        let is_unavailable = record.is_unavailable();
        self.view.info.push_front(gap, join, record);
        self.view.info.records_in(gap).next().filter(|_| !is_unavailable).map_or(State::Unavailable, State::Stated)
    }

    /// A record that is right whichever way control arrives.
    fn common_record(&self, join: Block, arriving: &[(Block, State)]) -> Option<Record> {
        let stated = |&(block, state): &(Block, State)| {
            if let State::Stated(id) = state { Some((block, &self.view.info[id])) } else { None }
        };
        arriving.iter().all(|(_, state)| matches!(state, State::Stated(_))).then_some(())?;
        let records: FxHashMap<Block, &Record> = arriving.iter().map(stated).collect::<Option<_>>()?;
        let first = records[&arriving[0].0];
        let shape = |record: &Record| (record.is_list, record.operands.len());
        records
            .values()
            .all(|other| other.expression == first.expression && shape(other) == shape(first))
            .then_some(())?;

        let code = self.view.code;
        let merge_operand = |index: usize| -> Option<Value> {
            let from = |block: Block| records.get(&block).map(|record| record.operands[index]);
            let mut values = arriving.iter().filter_map(|&(block, _)| from(block));
            if let Some(value) = crate::code::sole(values.clone()) {
                return Some(value);
            }
            let merges = |&phi: &Inst| {
                let expected = |block: Block| from(block).unwrap_or(phi.into());
                code.incoming(phi).all(|(value, block)| {
                    origin(code, value) == origin(code, expected(block)) || !self.dominators.is_reachable(block)
                })
            };
            // A value's users are usually fewer than a block's phis.
            match values.find(|value| value.as_inst().is_some()) {
                Some(value) => code
                    .users(value)
                    .flat_map(|user| {
                        std::iter::once(user).chain(code.users(user).take(if is_relay(code, user) {
                            RELAYS
                        } else {
                            0
                        }))
                    })
                    .filter(|&user| code.op(user).is_phi() && code.block_of(user) == join)
                    .filter(merges)
                    .min(),
                None => code.phis(join).filter(merges).min(),
            }
            .map(Value::from)
        };
        let operands = (0..first.operands.len()).map(merge_operand).collect::<Option<_>>()?;
        Some(Record { kind: RecordKind::Value, operands, assignment: None, was_declare: false, ..first.clone() })
    }
}
