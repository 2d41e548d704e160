//! The walk back from a load to the accesses that tell its value.
//!
//! At the top of a block the address is put in terms of each predecessor, so a search may follow a different address
//! on each path, though only one in each block.

use mini_ir::cfg::DomTree;
use mini_ir::{Block, Const, Editor, Inst, ModRef, Type, Value};
use mini_pm::analysis::{MemoryLocation, Subject};
use smallvec::SmallVec;

use super::across_edge;
use crate::memory::{BulkWrite, Content, Footprint, Footprints, is_plain_data, tags_across};

/// How many instructions, and how many edges, one search may pass.
const MAX_STEPS: usize = 600;
const MAX_EDGES: usize = 128;

/// Where the loaded bytes can be had without a load.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    /// So many bytes into what this instruction loaded or stored.
    Access(Inst, u64),
    /// Each of them is this `i8`.
    Fill(Value),
    Constant(Const),
}

pub(super) enum Outcome {
    Found(Source),
    Stopped,
    ReachedTop,
}

pub(super) struct Search<'a> {
    footprints: &'a mut Footprints,
    dominators: &'a DomTree,
    ty: Type,
    passes_writes: bool,
    /// Whether nothing ever changes the memory.
    is_invariant: bool,
    /// A load may give the old value of memory that has become undefined. A store must define it again.
    accepts_old_value: bool,
    steps: usize,
    edges: usize,
    /// The blocks that were entered, and the address that was sought from the end of each.
    entered: SmallVec<Block, 16>,
    sought: Vec<MemoryLocation>,
    /// What gives the value at the end of some of those blocks. Every path back through the others leads to these.
    pub(super) sources: Vec<(Source, Block)>,
    /// The last write that was in the way.
    pub(super) obstacle: Option<Inst>,
}

impl<'a> Search<'a> {
    pub(super) fn new(footprints: &'a mut Footprints, dominators: &'a DomTree, ty: Type, passes_writes: bool) -> Self {
        let (entered, sought, sources, obstacle, is_invariant, accepts_old_value) = Default::default();
        let (steps, edges) = (MAX_STEPS, MAX_EDGES);
        Self {
            footprints,
            dominators,
            ty,
            passes_writes,
            is_invariant,
            accepts_old_value,
            steps,
            edges,
            entered,
            sought,
            sources,
            obstacle,
        }
    }

    /// Takes the liberties that a load of `location` allows.
    pub(super) fn serve_load(&mut self, editor: &Editor, location: &MemoryLocation) {
        self.accepts_old_value = true;
        self.is_invariant = location.tags.get("invariant.load").is_some() || location.is_constant(Subject::new(editor));
    }

    /// Goes back from `start`, which it includes, within its block.
    pub(super) fn scan(&mut self, editor: &Editor, start: Option<Inst>, location: &mut MemoryLocation) -> Outcome {
        for inst in std::iter::successors(start, |&inst| editor.previous(inst)) {
            let Some(steps) = self.steps.checked_sub(1) else { return Outcome::Stopped };
            self.steps = steps;
            let footprint = self.footprints.of(editor, inst);
            if let Some(source) = self.source(editor, inst, footprint, location) {
                return Outcome::Found(source);
            }
            let may_write = match footprint {
                Footprint::None | Footprint::Load(_) | Footprint::Other(ModRef::READ) => false,
                Footprint::Reset(_) => {
                    !self.accepts_old_value && self.footprints.mod_ref(editor, inst, location).contains(ModRef::WRITE)
                }
                Footprint::Scopes(scopes) => {
                    location.tags = tags_across(editor, scopes, location.tags);
                    false
                }
                _ if self.is_invariant => false,
                _ if !self.passes_writes => editor.context().intrinsic(editor, inst) != Some(mini_ir::Intrinsic::Hint),
                Footprint::Store(place) | Footprint::BulkWrite(place) => {
                    self.footprints.may_alias(editor, place, location)
                }
                Footprint::Other(_) => self.footprints.mod_ref(editor, inst, location).contains(ModRef::WRITE),
            };
            if may_write {
                self.obstacle = Some(inst);
                return Outcome::Stopped;
            }
        }
        Outcome::ReachedTop
    }

    #[inline]
    fn source(&self, editor: &Editor, inst: Inst, footprint: Footprint, location: &MemoryLocation) -> Option<Source> {
        let Some(place) = footprint.place() else {
            let is_reset = matches!(footprint, Footprint::Reset(object) if object == location.object);
            return is_reset.then(|| Source::Constant(Const::undef(self.ty)));
        };
        let (span, size) = (self.footprints.span(place, location)?, i64::try_from(location.size?).ok()?);
        (span.start <= 0 && size <= span.end).then_some(())?;
        let (context, offset) = (editor.context(), span.start.unsigned_abs());
        let converts = |from: Type| is_plain_data(&context.layout, from) && is_plain_data(&context.layout, self.ty);
        match footprint {
            Footprint::Load(_) => {
                // One poison byte makes all of a wider load poison.
                let is_sound = span == (0..size) || editor.attachments(inst).get("noundef").is_some();
                let from = editor.type_of(inst);
                (from == self.ty || is_sound && converts(from)).then_some(Source::Access(inst, offset))
            }
            Footprint::Store(_) => {
                let from = editor.type_of(editor.operands(inst)[0]);
                (from == self.ty || converts(from)).then_some(Source::Access(inst, offset))
            }
            _ => match BulkWrite::of(editor, inst)?.content {
                Content::Fill(byte) => converts(Type::I8).then_some(Source::Fill(byte)),
                Content::Copy(from) => context.fold_load(from.as_const()?, offset as _, self.ty).map(Source::Constant),
            },
        }
    }

    /// Whether every path back over the edge from `from` to `join` leads to a source without returning to `join`'s
    /// top. If so, the sources are added to those found before.
    pub(super) fn explore(&mut self, editor: &Editor, from: Block, join: Block, location: &MemoryLocation) -> bool {
        let (known_sources, known_blocks) = (self.sources.len(), self.entered.len());
        let found = self.follow_paths(editor, (from, join, location.clone())).is_some();
        if !found {
            self.sources.truncate(known_sources);
            self.entered.truncate(known_blocks);
            self.sought.truncate(known_blocks);
        }
        found
    }

    fn follow_paths(&mut self, editor: &Editor, edge: (Block, Block, MemoryLocation)) -> Option<()> {
        let (join, mut pending): (_, SmallVec<_, 8>) = (edge.1, SmallVec::from([edge]));
        while let Some((block, next, mut location)) = pending.pop() {
            translate(editor, &mut location, block, next)?;
            match self.entered.iter().position(|&earlier| earlier == block) {
                Some(earlier) if self.sought[earlier] == location => continue,
                Some(_) => return None,
                None => self.entered.push(block),
            }
            self.sought.push(location.clone());
            match self.scan(editor, editor.last(block), &mut location) {
                Outcome::Found(source) => self.sources.push((source, block)),
                Outcome::ReachedTop if block != join && block != editor.entry() => {
                    for from in editor.predecessors(block) {
                        self.edges = self.edges.checked_sub(1)?;
                        pending.extend(self.dominators.is_reachable(from).then(|| (from, block, location.clone())));
                    }
                }
                _ => return None,
            }
        }
        Some(())
    }
}

/// Puts `location`, which is at the top of `block`, in terms of the values at the end of `predecessor`.
pub(super) fn translate(
    editor: &Editor,
    location: &mut MemoryLocation,
    predecessor: Block,
    block: Block,
) -> Option<()> {
    let is_merged = editor.defining_block(location.base) == Some(block);
    if !is_merged && location.indices.is_empty() {
        return Some(());
    }
    let indices = std::mem::take(&mut location.indices);
    if is_merged {
        let base = across_edge(editor, location.base, predecessor, block)?;
        let inner = MemoryLocation::new(Subject::new(editor), base, location.size);
        *location = MemoryLocation { offset: inner.offset.checked_add(location.offset)?, tags: location.tags, ..inner };
    }
    // Indices are listed from the outermost address inwards.
    let inner_indices = std::mem::take(&mut location.indices);
    for (index, scale) in indices {
        location.add_index(editor, across_edge(editor, index, predecessor, block)?, scale);
    }
    location.indices.extend(inner_indices);
    Some(())
}
