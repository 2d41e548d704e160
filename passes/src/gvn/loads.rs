//! Replaces a load with what earlier accesses stored or loaded, merged by phis if the paths differ.

use mini_ir::cfg::Frontiers;
use mini_ir::{Block, Editor, Inst, Op, Value, sole};
use mini_pm::PassContext;
use mini_pm::analysis::MemoryLocation;
use smallvec::SmallVec;

use super::Sweep;
use super::partial::{MAX_PREDECESSORS, Stretch};
use super::search::{Outcome, Search, Source, translate};
use crate::memory::{Builder, LoadOrStore, Place};
use crate::ssa::SsaVariable;

/// How many blocks without a join a search climbs through, looking for one.
const MAX_CLIMB: usize = 32;

/// Where a load's value can be had.
enum Finding {
    /// At the load itself.
    Dominating(Source),
    /// At the end of these blocks, which cover all ways into `join` but the one from `missing`.
    Merging { join: Block, sources: Vec<(Source, Block)>, missing: Option<Block> },
}

impl Sweep {
    pub(super) fn eliminate_load(&mut self, editor: &mut Editor, context: &mut PassContext, load: Inst, place: Place) {
        let value = match self.find(editor, load, place, self.ambition.is_global) {
            Ok(Finding::Dominating(source)) => materialise(&mut Builder::before(editor, load), source, load),
            Ok(Finding::Merging { join, sources, missing }) => {
                return self.merge_load(editor, context, load, join, &sources, missing);
            }
            Err(Some(write)) if self.ambition.is_global => {
                let what = editor.op(write).keyword();
                return context.missed(editor, load, |places| {
                    format!("load not eliminated: the {what} at {} may change it", places.of(write))
                });
            }
            Err(_) => return,
        };
        context.remark(editor, load, |_| "eliminating a load".into());
        context.count("loads eliminated", 1);
        self.replace(editor, load, value);
    }

    /// Whether the memory is known to hold the stored value already.
    pub(super) fn stores_nothing_new(&mut self, editor: &Editor, store: Inst, place: Place) -> bool {
        let stored = editor.operands(store)[0];
        let may_be_known =
            stored.as_const().is_some() || stored.as_inst().is_some_and(|it| matches!(editor.op(it), Op::Load(_)));
        // A store also gives the memory a type, which a later access may rely on.
        let has_same_type =
            |other: Inst| editor.attachments(other).get("tbaa") == editor.attachments(store).get("tbaa");
        may_be_known
            && match self.find(editor, store, place, false) {
                Ok(Finding::Dominating(Source::Access(other, 0))) => {
                    held(editor, other) == stored && has_same_type(other)
                }
                Ok(Finding::Dominating(Source::Fill(byte))) => {
                    [byte, stored].iter().all(|it| it.as_const().is_some_and(|it| it.is_zero()))
                }
                _ => false,
            }
    }

    /// What `access` would load. The error is the write that was in the way, if one was.
    fn find(&mut self, editor: &Editor, access: Inst, place: Place, may_merge: bool) -> Result<Finding, Option<Inst>> {
        let (mut location, dominators) = (self.footprints[place].clone(), &*self.dominators);
        let ty = LoadOrStore::of(editor, access).expect("it is an access").ty;
        let mut search = Search::new(&mut self.footprints, dominators, ty, self.ambition.passes_writes);
        if matches!(editor.op(access), Op::Load(_)) {
            search.serve_load(editor, &location);
        }
        let join = match climb(editor, &mut search, access, &mut location).ok_or(search.obstacle)? {
            Ok(source) => return Ok(Finding::Dominating(source)),
            Err(join) => join,
        };
        let mut ways: SmallVec<Block, 8> = editor.predecessors(join).take(MAX_PREDECESSORS + 1).collect();
        if ways.is_empty() || ways.len() > MAX_PREDECESSORS || !self.ambition.passes_writes {
            return Err(None);
        }
        ways.retain(|from| dominators.is_reachable(*from));
        ways.sort_unstable();
        ways.dedup();

        let mut missing = None;
        for &from in &ways {
            let may_miss = may_merge && self.ambition.partial_loads && ways.len() > 1;
            if !search.explore(editor, from, join, &location) && (!may_miss || missing.replace(from).is_some()) {
                return Err(search.obstacle);
            }
        }
        // A load that finds itself round a loop still has the value that it had before.
        let is_other = |&(source, _): &(Source, Block)| {
            source != Source::Access(access, 0) || !matches!(editor.op(access), Op::Load(_))
        };
        match sole(search.sources.iter().copied().filter(is_other)) {
            Some((source, block)) if missing.is_none() && block != join && dominators.dominates(block, join) => {
                Ok(Finding::Dominating(source))
            }
            _ if may_merge => Ok(Finding::Merging { join, sources: search.sources, missing }),
            _ => Err(None),
        }
    }

    fn merge_load(
        &mut self,
        editor: &mut Editor,
        context: &mut PassContext,
        load: Inst,
        join: Block,
        sources: &[(Source, Block)],
        missing: Option<Block>,
    ) {
        let mut values = Vec::new();
        if let Some(from) = missing {
            let Some(stretch) = Stretch::leading_to(editor, join, load).filter(|it| it.can_copy(editor, load)) else {
                return;
            };
            if !self.has_room_on_edge(editor, from, join) {
                return;
            }
            let copy = stretch.copy(editor, load, from);
            if let Some(place) = copy.as_inst().and_then(|copy| self.footprints.of(editor, copy).place()) {
                self.touched.add(&self.footprints[place]);
            }
            values.push((copy, from));
        }
        let (remark, count) = match missing {
            Some(_) => ("moving a load to the one path that lacks its value", "loads moved to a predecessor"),
            None => ("eliminating a load", "loads eliminated"),
        };
        context.remark(editor, load, |_| remark.into());
        context.count(count, 1);
        for &(source, block) in sources {
            values.push((materialise(&mut Builder::before(editor, editor.terminator(block)), source, load), block));
        }
        let (dominators, frontiers) = (self.dominators.clone(), context.get::<Frontiers>(editor));
        let mut variable = SsaVariable::leaving(&dominators, &frontiers, editor.type_of(load), &values);
        let (value, name) = (variable.value_entering(editor, join), editor.name(load).to_vec());
        editor.set_name(load, b"");
        variable.complete(editor, |_| name.clone());
        self.replace(editor, load, value);
        variable.simplify_phis(editor);
        self.has_merged_in_loop |= values.iter().any(|&(_, block)| self.is_back_edge(block, join));
    }
}

/// Searches back from `access` while there is only one way. Gives the source, or else the block where paths join.
fn climb(
    editor: &Editor,
    search: &mut Search,
    access: Inst,
    location: &mut MemoryLocation,
) -> Option<Result<Source, Block>> {
    let (mut block, mut start) = (editor.block_of(access), editor.previous(access));
    for _ in 0..MAX_CLIMB {
        match search.scan(editor, start, location) {
            Outcome::Found(source) => return Some(Ok(source)),
            Outcome::Stopped => return None,
            Outcome::ReachedTop => {}
        }
        let Some(from) = sole(editor.predecessors(block)) else { return Some(Err(block)) };
        translate(editor, location, from, block)?;
        (block, start) = (from, editor.last(from));
    }
    None
}

/// What a load gives, or a store writes.
fn held(editor: &Editor, access: Inst) -> Value {
    if let Op::Store(_) = editor.op(access) { editor.operands(access)[0] } else { access.into() }
}

/// The value that `source` gives to `load`.
fn materialise(builder: &mut Builder, source: Source, load: Inst) -> Value {
    let ty = builder.editor.type_of(load);
    builder.name_after(load);
    match source {
        Source::Constant(constant) => constant.into(),
        Source::Fill(byte) => builder.fill(byte, ty),
        Source::Access(access, offset) => {
            if let Op::Load(_) = builder.editor.op(access) {
                builder.editor.weaken_to_match(access, load);
            }
            builder.extract(held(builder.editor, access), offset, ty)
        }
    }
}
