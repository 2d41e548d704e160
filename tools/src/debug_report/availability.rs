//! How much of one variable a debugger can read at each point of its scope.
//!
//! The variable is cut at the ends of its fragments, and each part is followed through the joins that its own records
//! give rise to. As in the back end, a location survives a join only if every path brings the same one.

use mini_ir::cfg::{DomTree, Frontiers, ReachingDefs, Source};
use mini_ir::debug::{Assignment, Fragment, Loss, Record};
use mini_ir::{Block, Code};

use super::points::Extent;

/// Why a debugger finds no value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    /// No record reaches the point on some path.
    Unassigned,
    /// A record says so, and no edit is known to have made it.
    Undefined,
    Lost(Loss),
}

impl Cause {
    const DISAGREEMENT: Self = Self::Lost(Loss::PathsDisagree);

    /// Where causes meet, the one that explains most is named. Paths often disagree only because of another cause,
    /// and a variable that may not have been assigned has no value to lose.
    fn rank(self) -> u8 {
        match self {
            Self::DISAGREEMENT => 0,
            Self::Undefined => 1,
            Self::Lost(_) => 2,
            Self::Unassigned => 3,
        }
    }

    fn of(record: &Record) -> Self {
        record.loss.map_or(Self::Undefined, Self::Lost)
    }
}

/// What is wrong with a reading.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Shortfall {
    /// The share of the variable's bits that cannot be read; above zero.
    pub(super) share: f32,
    pub(super) cause: Cause,
}

/// A record, and where it stands.
#[derive(Clone, Copy)]
pub(super) struct Statement<'a> {
    pub(super) record: &'a Record,
    pub(super) block: Block,
    /// That of the instruction after it, counted as for a [`Stop`](super::points::Stop).
    pub(super) position: usize,
}

#[derive(Clone, Copy)]
enum State<'a> {
    /// No path has been followed here yet.
    Unvisited,
    Located(&'a Record),
    Missing(Cause),
}

/// The memory in which a `#dbg_assign` says that its variable lives.
fn home(record: &Record) -> Option<&Assignment> {
    record.assignment.as_deref().filter(|assignment| assignment.address.is_some_and(|address| !address.is_undefined()))
}

fn same_location(first: &Record, second: &Record) -> bool {
    let address = |record| home(record).map(|home| (home.address, &home.expression));
    (address(first).is_some() && address(first) == address(second))
        || (!first.is_unavailable() && first.operands == second.operands && first.expression == second.expression)
}

impl<'a> State<'a> {
    fn after(record: &'a Record) -> Self {
        match record.is_unavailable() && home(record).is_none() {
            true => Self::Missing(Cause::of(record)),
            false => Self::Located(record),
        }
    }

    /// Takes in the state on another path, and says whether that changed anything.
    fn meet(&mut self, other: Self) -> bool {
        *self = match (*self, other) {
            (_, Self::Unvisited) | (Self::Missing(_), Self::Located(_)) => return false,
            (Self::Missing(known), Self::Missing(new)) if known.rank() >= new.rank() => return false,
            (Self::Located(known), Self::Located(new)) if same_location(known, new) => return false,
            (Self::Located(_), Self::Located(_)) => Self::Missing(Cause::DISAGREEMENT),
            (Self::Unvisited, _) | (_, Self::Missing(_)) => other,
        };
        true
    }
}

/// The shape of a function, which all its variables share.
pub(super) struct Flow<'a> {
    pub(super) code: &'a Code,
    pub(super) dominators: &'a DomTree,
    pub(super) frontiers: Frontiers,
}

impl Flow<'_> {
    /// One reading for each of the extent's points: that of its worst stop. `statements` are in order of position.
    pub(super) fn read(&self, statements: &[Statement], width: Option<u64>, extent: &Extent) -> Vec<Option<Shortfall>> {
        let parts = parts(statements, width);
        let width: u64 = parts.iter().map(|part| part.width).sum();
        let mut missing = vec![(0, Cause::Unassigned); extent.stops.len()];
        for part in parts {
            let overlaps = |it: &&Statement| Fragment::overlap(it.record.expression.fragment(), Some(part));
            let (assignments, declares): (Vec<Statement>, Vec<Statement>) =
                statements.iter().filter(overlaps).partition(|statement| statement.record.is_assignment());
            if extent.stops.is_empty() || declares.iter().any(|declare| !declare.record.is_unavailable()) {
                continue;
            }
            let initial = declares.first().map_or(Cause::Unassigned, |declare| Cause::of(declare.record));
            PartFlow::solve(self, &assignments, initial).for_each_missing(extent, |stop, cause| {
                let (bits, known) = &mut missing[stop];
                *bits += part.width;
                // Padding is never assigned, and must not hide what happened to the rest.
                *known = if *known == Cause::Unassigned { cause } else { *known };
            });
        }
        let mut readings: Vec<Option<Shortfall>> = vec![None; extent.points.len()];
        for (stop, (bits, cause)) in extent.stops.iter().zip(missing).filter(|(_, (bits, _))| *bits > 0) {
            let (share, reading) = (bits as f32 / width as f32, &mut readings[stop.point]);
            if reading.is_none_or(|known| known.share < share) {
                *reading = Some(Shortfall { share, cause });
            }
        }
        readings
    }
}

/// The variable cut so that each record covers a part wholly or not at all.
fn parts(statements: &[Statement], width: Option<u64>) -> Vec<Fragment> {
    let fragments = statements.iter().filter_map(|statement| statement.record.expression.fragment());
    let ends = fragments.flat_map(|fragment| [fragment.offset, fragment.end()]);
    let width = width.or_else(|| ends.clone().max()).unwrap_or(1).max(1);
    let mut cuts: Vec<u64> = ends.filter(|&end| end < width).chain([0, width]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    cuts.array_windows().map(|&[offset, end]| Fragment { offset, width: end - offset }).collect()
}

/// The states of one part of a variable.
struct PartFlow<'a> {
    assignments: &'a [Statement<'a>],
    reaching: ReachingDefs<'a>,
    initial: Cause,
    at_joins: Vec<State<'a>>,
}

impl<'a> PartFlow<'a> {
    /// Starts by assuming agreement, so that a loop which leaves the variable alone keeps its location.
    fn solve(flow: &Flow<'a>, assignments: &'a [Statement<'a>], initial: Cause) -> Self {
        let reaching = ReachingDefs::new(flow.dominators, &flow.frontiers, assignments.iter().map(|it| it.block));
        let mut edges = Vec::new();
        for (index, &join) in reaching.joins().iter().enumerate() {
            let predecessors = flow.code.predecessors(join).filter(|&block| flow.dominators.is_reachable(block));
            edges.extend(predecessors.map(|block| (index, reaching.leaving(block))));
        }
        let mut part =
            Self { at_joins: vec![State::Unvisited; reaching.joins().len()], assignments, reaching, initial };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &(join, source) in &edges {
                let arriving = part.state(source);
                changed |= part.at_joins[join].meet(arriving);
            }
        }
        part
    }

    fn state(&self, source: Source) -> State<'a> {
        match source {
            Source::Undefined => State::Missing(self.initial),
            Source::Join(join) => self.at_joins[join],
            Source::Definition(index) => {
                let Statement { record, block, .. } = self.assignments[index];
                let mut state = State::after(record);
                // The editor's record at a join only sums up the paths into it, which may know the deeper cause.
                if matches!(state, State::Missing(Cause::DISAGREEMENT))
                    && let Source::Join(join) = self.reaching.entering(block)
                {
                    state.meet(self.at_joins[join]);
                }
                state
            }
        }
    }

    /// Calls `visit` with the index of each stop at which the part has no location.
    fn for_each_missing(&self, extent: &Extent, mut visit: impl FnMut(usize, Cause)) {
        let (mut passed, mut block, mut state) = (0, None, State::Unvisited);
        for (index, stop) in extent.stops.iter().enumerate() {
            if block.replace(stop.block) != Some(stop.block) {
                state = self.state(self.reaching.entering(stop.block));
            }
            while let Some(next) = self.assignments.get(passed).filter(|next| next.position <= stop.position) {
                if next.block == stop.block {
                    state = self.state(Source::Definition(passed));
                }
                passed += 1;
            }
            if let State::Missing(cause) = state {
                visit(index, cause);
            }
        }
    }
}
