//! A function's source points, and the instructions at which a debugger stops for each.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use mini_ir::debug::Variable;
use mini_ir::metadata::schema::{DiKind, Key};
use mini_ir::metadata::{Md, Metadata};
use mini_ir::{Block, Context, Function, Inst, Intrinsic};
use rustc_hash::FxHashMap;

use super::source::Line;

/// A lexical scope, and the call that it is inlined at.
pub(super) type Scope = (Md, Option<Md>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct PointId(u32);
entity_impl!(PointId);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Point {
    scope: Scope,
    line: u32,
}

/// An instruction at which control enters a point from another line or block.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub(super) block: Block,
    /// Counts the instructions before it, in the order of the blocks given to [`Points::new`].
    pub(super) position: usize,
    /// An index into [`Extent::points`].
    pub(super) point: usize,
}

/// All that lies in one scope, nested scopes included.
#[derive(Default)]
pub(super) struct Extent {
    pub(super) points: Vec<PointId>,
    /// In order of position.
    pub(super) stops: Vec<Stop>,
}

#[derive(Default)]
pub(super) struct Points {
    pub(super) lines: PrimaryMap<PointId, Line>,
    ids: FxHashMap<Point, PointId>,
    extents: Vec<Extent>,
    extent_of: FxHashMap<Scope, usize>,
    /// The function's own subprogram and each inlined one, in order of appearance.
    pub(super) frames: Vec<Scope>,
}

/// Markers and hints become no machine code, so a debugger never stops at them.
pub(super) fn location_of_code(context: &Context, function: &Function, inst: Inst) -> Option<Md> {
    let is_marker = matches!(context.intrinsic(function.code(), inst), Some(Intrinsic::Lifetime | Intrinsic::Hint));
    function.debug().location(inst).filter(|_| !is_marker)
}

impl Points {
    /// Inlined code belongs to a point in each frame: its own line, and the line of each call around it.
    pub(super) fn new(context: &Context, function: &Function, blocks: &[Block]) -> Self {
        let metadata = &*context.metadata;
        let mut points = Self::default();
        // For each point, the extents that hold it, and its index in each.
        let mut places: SecondaryMap<PointId, Vec<(usize, usize)>> = SecondaryMap::new();
        let (mut previous, mut current) = (Vec::new(), Vec::new());
        let mut position = 0;
        for &block in blocks {
            previous.clear();
            for inst in function.code().body(block) {
                for at in metadata.frames(location_of_code(context, function, inst)) {
                    let Some(location) = metadata.location(at).filter(|location| location.line != 0) else { continue };
                    let point = Point { scope: (location.scope, location.inlined_at.expand()), line: location.line };
                    current.push(point);
                    if previous.contains(&point) {
                        continue;
                    }
                    let id = *points.ids.entry(point).or_insert(points.lines.next_key());
                    if !points.lines.is_valid(id) {
                        points.lines.push(Line::new(metadata, location.scope, location.line));
                        let scopes = metadata.scopes_around(at).take_while(|scope| scope.1 == point.scope.1);
                        places[id] = scopes.map(|scope| points.enter(metadata, scope, id)).collect();
                    }
                    for &(extent, point) in &places[id] {
                        points.extents[extent].stops.push(Stop { block, position, point });
                    }
                }
                if !current.is_empty() {
                    std::mem::swap(&mut previous, &mut current);
                    current.clear();
                }
                position += 1;
            }
        }
        points
    }

    /// Adds a point to a scope. Returns the index of the scope's extent, and of the point in that.
    fn enter(&mut self, metadata: &Metadata, scope: Scope, id: PointId) -> (usize, usize) {
        let extent = *self.extent_of.entry(scope).or_insert_with(|| {
            if metadata.kind(scope.0) == Some(DiKind::Subprogram) {
                self.frames.push(scope);
            }
            self.extents.push(Extent::default());
            self.extents.len() - 1
        });
        self.extents[extent].points.push(id);
        (extent, self.extents[extent].points.len() - 1)
    }

    /// Where the variable is in scope.
    pub(super) fn extent(&self, metadata: &Metadata, variable: Variable) -> &Extent {
        static NOWHERE: Extent = Extent { points: Vec::new(), stops: Vec::new() };
        let scope = metadata.field(variable.node, Key::Scope).as_node();
        let extent = scope.and_then(|scope| self.extent_of.get(&(scope, variable.inlined_at)));
        extent.map_or(&NOWHERE, |&extent| &self.extents[extent])
    }

    /// For each point, the same one among `others`.
    pub(super) fn counterparts(&self, others: &Self) -> SecondaryMap<PointId, Option<PointId>> {
        let mut counterparts = SecondaryMap::new();
        self.ids.iter().for_each(|(point, &id)| counterparts[id] = others.ids.get(point).copied());
        counterparts
    }
}
