//! Partial redundancy: what all ways into a block but one have computed already is computed on that one too.
//!
//! The instruction must be sure to run once the block is entered, so that no path does more than it did.

use mini_ir::metadata::Md;
use mini_ir::{Block, Editor, Inst, NewInst, Op, Position, Value, sole};
use smallvec::SmallVec;

use super::table::Key;
use super::{Sweep, across_edge};
use crate::memory::{declared_scopes, tags_across};

/// A join with more ways into it is not looked through.
pub(super) const MAX_PREDECESSORS: usize = 32;
/// How many instructions may stand between a join and what is moved above it.
const MAX_DISTANCE: usize = 100;
/// How many instructions may move along with a load, to compute its address.
const MAX_COPIES: usize = 8;

/// The straight-line code from the top of a join to some instruction, which runs whenever the join does.
pub(super) struct Stretch {
    join: Block,
    blocks: SmallVec<Block, 4>,
    /// The lists of alias scopes that it declares, which say nothing of what moves above it.
    scopes: Vec<Md>,
}

impl Stretch {
    pub(super) fn leading_to(editor: &Editor, join: Block, inst: Inst) -> Option<Self> {
        let (mut blocks, mut last): (SmallVec<_, _>, _) = (SmallVec::from([editor.block_of(inst)]), inst);
        let mut scopes = Vec::new();
        for _ in 0..MAX_DISTANCE {
            let block = editor.block_of(last);
            last = match editor.previous(last) {
                Some(previous) => previous,
                None if block == join => return Some(Self { join, blocks, scopes }),
                None => {
                    let from =
                        sole(editor.predecessors(block)).filter(|&from| editor.successors(from).nth(1).is_none())?;
                    blocks.push(from);
                    editor.terminator(from)
                }
            };
            (!editor.context().effects(editor, last).may_stop()).then_some(())?;
            scopes.extend(declared_scopes(editor, last));
        }
        None
    }

    fn computes(&self, editor: &Editor, value: Value) -> Option<Inst> {
        let is_merged = |inst: Inst| editor.op(inst) == Op::Phi && editor.block_of(inst) == self.join;
        value.as_inst().filter(|&inst| self.blocks.contains(&editor.block_of(inst)) && !is_merged(inst))
    }

    /// Whether the operands of `inst` can be computed before the join.
    pub(super) fn can_copy(&self, editor: &Editor, inst: Inst) -> bool {
        let mut pending: SmallVec<Inst, 4> = SmallVec::from([inst]);
        for _ in 0..MAX_COPIES {
            let Some(user) = pending.pop() else { return true };
            if user != inst && !editor.context().is_speculatable(editor, user) {
                break;
            }
            pending.extend(editor.operands(user).iter().filter_map(|&operand| self.computes(editor, operand)));
        }
        false
    }

    /// Repeats `inst`, and what the stretch computes for it, at the end of a predecessor of the join.
    pub(super) fn copy(&self, editor: &mut Editor, inst: Inst, from: Block) -> Value {
        let mut operands: SmallVec<Value, 4> = editor.operands(inst).into();
        for operand in &mut operands {
            *operand = match self.computes(editor, *operand) {
                Some(inner) => self.copy(editor, inner, from),
                None => across_edge(editor, *operand, from, self.join).expect("it is a phi, or from further up"),
            };
        }
        let name = if editor.name(inst).is_empty() { Vec::new() } else { editor.derived_name(inst, ".pre") };
        let tags = self.scopes.iter().fold(editor.attachments(inst), |tags, &scopes| tags_across(editor, scopes, tags));
        editor
            .insert(Position::End(from), NewInst::like(editor, inst, &operands).with_attachments(tags).named(name))
            .into()
    }
}

impl Sweep {
    /// Whether code at the end of `from` runs only on the way to `join`. If not, the edge may be split for next time.
    pub(super) fn has_room_on_edge(&mut self, editor: &Editor, from: Block, join: Block) -> bool {
        let exit = editor.terminator(from);
        if editor.op(exit) == Op::Br && editor.operands(exit).len() == 1 {
            return true;
        }
        let is_plain = matches!(editor.op(exit), Op::Br | Op::Switch | Op::Invoke(_)) && editor.pad(join).is_none();
        if is_plain && (self.ambition.splits_back_edges || !self.is_back_edge(from, join)) {
            self.wanted_edges.push((from, join));
        }
        false
    }

    /// Replaces `inst` with a phi if at most one predecessor lacks its value.
    pub(super) fn merge_scalar(&mut self, editor: &mut Editor, inst: Inst) -> Option<Inst> {
        // Comparisons and addresses cost nothing beside their users, and would cost a register in a phi.
        matches!(editor.op(inst), Op::Binary(_) | Op::Cast(_) | Op::FNeg | Op::Select).then_some(())?;
        let join = editor.block_of(inst);
        editor.predecessors(join).nth(1).filter(|_| editor.predecessors(join).nth(MAX_PREDECESSORS).is_none())?;
        let (mut entries, mut missing) = (SmallVec::<(Value, Block), 4>::new(), None);
        for from in editor.predecessors(join) {
            (!self.is_back_edge(from, join)).then_some(())?;
            let operands = editor.operands(inst).iter().map(|&operand| across_edge(editor, operand, from, join));
            let key = Key::of(editor, inst, &operands.collect::<Option<SmallVec<Value, 4>>>()?, None)?;
            match self.table.find(editor, &self.dominators, &key, from) {
                Some(value) => entries.push((value, from)),
                None if missing.is_none() => missing = Some(from),
                None => return None,
            }
        }
        if let Some(from) = missing {
            let stretch = Stretch::leading_to(editor, join, inst)?;
            // It is not worth a jump.
            editor.successors(from).nth(1).is_none().then_some(())?;
            self.has_room_on_edge(editor, from, join).then_some(())?;
            entries.push((stretch.copy(editor, inst, from), from));
        }
        entries.iter().filter_map(|entry| entry.0.as_inst()).for_each(|kept| editor.weaken_to_match(kept, inst));
        let phi = editor.insert_phi(join, editor.type_of(inst), &editor.derived_name(inst, ".pre-phi"), &entries);
        self.replace(editor, inst, phi.into());
        Some(phi)
    }
}

/// Gives each edge a block, and returns whether there were any.
pub(super) fn split_edges(editor: &mut Editor, mut edges: Vec<(Block, Block)>) -> bool {
    edges.sort_unstable();
    edges.dedup();
    for &(from, to) in &edges {
        editor.split_edge(from, to, editor.next_block(from));
    }
    !edges.is_empty()
}
