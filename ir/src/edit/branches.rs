//! Edits that change where a block leads, or take blocks out of a path.
//!
//! What a vanishing block says about variables is passed on to its successors: as it stands where no other path leads
//! there, and otherwise as "unavailable", unless the successor begins by stating the variable anyway.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Copier, Editor, NewInst, Position};
use crate::attributes::Has;
use crate::code::{Code, Use};
use crate::constant::Const;
use crate::instruction::{CastOp, Op};
use crate::intern::Symbol;
use crate::intrinsics::Intrinsic;
use crate::types::Type;
use crate::value::{Block, Inst, Value};

impl NewInst {
    pub fn unreachable() -> Self {
        Self::new(Op::Unreachable, Type::VOID, &[])
    }
}

impl Editor<'_> {
    /// Ends `block` with `new`, which also makes the decisions of the `absorbed` blocks. Those are erased.
    ///
    /// An absorbed block has no phi, effect or value that is used elsewhere, and its only edge comes from `block` or an
    /// earlier one of them. Each target of `new` is a successor of some of these blocks, which give its phis one value.
    pub fn replace_terminator(&mut self, block: Block, absorbed: &[Block], new: NewInst) -> Inst {
        let sources = || std::iter::once(block).chain(absorbed.iter().copied());
        let old: SmallVec<Inst, 3> = sources().map(|source| self.terminator(source)).collect();
        absorbed.iter().for_each(|&vanishing| self.view().pass_on_assignments(vanishing));

        let mut is_source: SmallVec<Block, 4> = sources().collect();
        is_source.sort_unstable();
        let is_source = |other: Block| is_source.binary_search(&other).is_ok();
        let mut targets: SmallVec<Block, 4> = new.operands.iter().filter_map(|operand| operand.as_block()).collect();
        targets.sort_unstable();
        let edges_to = |to: Block| targets.partition_point(|&at| at <= to) - targets.partition_point(|&at| at < to);
        for successor in self.distinct_successors(sources()) {
            self.edit_phis(successor, |_, _, entries| {
                let Some(place) = entries.iter().position(|entry| is_source(entry.1)) else { return };
                let value = entries[place].0;
                entries.retain(|entry| !is_source(entry.1));
                entries.splice(place..place, std::iter::repeat_n((value, block), edges_to(successor)));
            });
        }

        // Without one of its edges a terminator may no longer be the latch that its loop metadata is about.
        let is_kept = |next: Block| edges_to(next) > 0 || next != block && is_source(next);
        let intact = old.iter().copied().filter(|&old| self.successors(self.block_of(old)).all(is_kept));
        let latch = intact.max_by_key(|&old| self.attachments(old).get("llvm.loop").is_some());
        let new = self.insert(Position::Before(old[0]), new.standing_for(&old[..1]));
        if let Some(latch) = latch {
            self.move_loop_metadata(latch, new);
        }
        self.erase(old[0]);
        absorbed.iter().for_each(|&vanishing| self.erase_skipped_block(vanishing));
        new
    }

    /// Erases a block that no edge leads to any more, and that its successors' phis have forgotten.
    fn erase_skipped_block(&mut self, block: Block) {
        self.view().vacate(block);
        for inst in self.insts(block).collect::<SmallVec<Inst, 4>>().into_iter().rev() {
            self.erase(inst);
        }
        self.code.remove_block(block);
    }

    /// Gives the edges from `from` to `to` a block of their own, to be printed before `next`.
    pub fn split_edge(&mut self, from: Block, to: Block, next: Option<Block>) -> Block {
        let name = [self.name(from), b".", self.name(to), b"_crit_edge"].concat();
        self.split_predecessors(to, &[from], &name, next)
    }

    /// Makes `block` jump to `target`, the successor that it is known to choose.
    pub fn fold_branch(&mut self, block: Block, target: Block) {
        self.replace_terminator(block, &[], NewInst::jump(target));
    }

    /// Makes `block` jump to `target`, which all its paths reach without doing anything that matters. Unless `target`
    /// is a successor already, it must have no phis. Variables that the skipped blocks assign become unavailable.
    pub fn bypass(&mut self, block: Block, target: Block) {
        if self.debug.has_records() {
            self.view().skip_region(block, target);
        }
        self.fold_branch(block, target);
    }

    /// Erases a loop, and makes its `preheader` jump to `exit`, whose phis must expect that already.
    ///
    /// `last_lap` has the loop's blocks in the order in which they may have run for the last time, each with whether it is
    /// sure to have run in the last lap. Variables keep what those blocks assign, computed from the `final_values` of the
    /// header's phis; what the others assign becomes unavailable.
    pub fn skip_loop(
        &mut self,
        preheader: Block,
        last_lap: &[(Block, bool)],
        final_values: &[(Inst, Const)],
        exit: Option<Block>,
    ) {
        for &(block, has_run) in last_lap {
            self.view().restate_assignments(block, has_run, preheader);
            self.view().vacate(block);
        }
        // What the header's phis receive from the lap before must not be taken for this lap's.
        let header = self.jump_target(preheader).expect("a preheader ends in a jump");
        for phi in self.phis(header).filter(|&phi| self.sole_incoming(phi).is_none()).collect::<Vec<_>>() {
            self.set_incoming(phi, &[]);
        }
        final_values.iter().for_each(|&(phi, value)| self.replace(phi, value));

        let blocks: Vec<Block> = last_lap.iter().map(|&(block, _)| block).collect();
        let is_inside = FxHashSet::from_iter(&blocks);
        let mut insts: Vec<Inst> = blocks.iter().flat_map(|&block| self.insts(block)).collect();
        // Unreachable code may still name them.
        let uses = insts.iter().flat_map(|&inst| self.uses(inst));
        for slot in uses.filter(|&slot| !is_inside.contains(&self.block_of(self.user(slot)))).collect::<Vec<_>>() {
            self.redirect_use(slot, Const::poison(self.type_of(self.used_value(slot))).into());
        }
        // A constant makes a plainer record than a salvaged computation does.
        insts.retain(|&inst| {
            self.context.fold_inst(self, inst, |_| None).map(|value| self.replace(inst, value)).is_none()
        });
        self.erase_all(&insts);
        self.replace_terminator(preheader, &[], exit.map_or(NewInst::unreachable(), NewInst::jump));
        self.erase_blocks(&blocks);
    }

    /// For an instruction that no longer takes a back edge.
    pub fn drop_loop_metadata(&mut self, inst: Inst) {
        let is_other = |kind: Symbol, _| !kind.is("llvm.loop");
        self.set_attachments(inst, self.attachments(inst).filter(is_other));
        self.debug.set_attachments(inst, self.debug.attachments(inst).filter(is_other));
    }

    /// Replaces `first` and the rest of its block with `unreachable`.
    pub fn cut_off(&mut self, first: Inst) {
        let block = self.block_of(first);
        let tail = self.split_block(first, b"");
        self.replace_terminator(block, &[], NewInst::unreachable());
        self.erase_blocks(&[tail]);
    }

    /// Turns the `invoke` that ends `block` into a call and a jump, so that an exception leaves the function.
    pub fn invoke_to_call(&mut self, block: Block) {
        let invoke = self.terminator(block);
        let (Op::Invoke(signature), &[ref operands @ .., normal, _]) = (self.op(invoke), self.operands(invoke)) else {
            panic!("the block does not end in an invoke")
        };
        let attachments = self.attachments(invoke).filter(|kind, _| !kind.is("prof"));
        let call = NewInst::new(Op::Call(signature), self.type_of(invoke), operands).with_flags(self.flags(invoke));
        let call = self.insert(Position::Before(invoke), call.with_attachments(attachments).standing_for(&[invoke]));
        self.debug.set_attachments(call, self.debug.attachments(invoke));
        self.drop_loop_metadata(call);
        self.take_name(call, invoke);
        self.replace_uses(invoke, call);
        self.fold_branch(block, normal.as_block().expect("an invoke's last operands are blocks"));
    }

    /// Erases blocks that only jump, each to `target` or to an earlier one of them, and sends their edges to `target`.
    ///
    /// Their phis feed only the phis of the next block, and a block that comes to lead to `target` by several edges must
    /// give each phi there one value. The cost is linear however many blocks go.
    pub fn forward_blocks(&mut self, empty: &[Block], target: Block) {
        let is_empty: FxHashSet<Block> = empty.iter().copied().collect();
        self.edit_phis(target, |editor, _, entries| {
            let mut pending: Vec<(Value, Block)> = entries.drain(..).rev().collect();
            while let Some((value, from)) = pending.pop() {
                match value.as_inst().filter(|&inner| editor.block_of(inner) == from) {
                    _ if !is_empty.contains(&from) => entries.push((value, from)),
                    Some(inner) => pending.extend(editor.incoming(inner).collect::<Vec<_>>().into_iter().rev()),
                    None => pending.extend(editor.predecessors(from).map(|predecessor| (value, predecessor))),
                }
            }
        });
        self.view().end_assignments(empty, target);
        for &block in empty {
            let (jump, edges): (Inst, SmallVec<Use, 4>) = (self.terminator(block), self.uses(block).collect());
            if let [edge] = edges[..]
                && self.attachments(self.user(edge)).get("llvm.loop").is_none()
            {
                self.move_loop_metadata(jump, self.user(edge));
            }
            edges.into_iter().rev().for_each(|edge| self.redirect_use(edge, target.into()));
            self.erase_skipped_block(block);
        }
    }

    /// Roughly how many machine instructions a copy of `inst` takes. `None` if it must not be copied.
    pub fn size_of_copy(&self, inst: Inst) -> Option<u64> {
        let is_unique = Has::CONVERGENT | Has::NODUPLICATE | Has::RETURNS_TWICE;
        match (self.op(inst), self.context.call(self, inst)) {
            (op, _) if op.is_pad() || matches!(op, Op::Alloca(..)) || self.type_of(inst) == Type::TOKEN => None,
            (_, Some(call)) if call.facts().has.intersects(is_unique) => None,
            // A copy of a scope's declaration would need scopes of its own.
            (_, Some(call)) if call.arguments.iter().any(|&argument| self.type_of(argument) == Type::METADATA) => None,
            (_, Some(call)) if matches!(call.intrinsic, Some(Intrinsic::Lifetime | Intrinsic::Hint)) => Some(0),
            (Op::Cast(CastOp::Trunc | CastOp::BitCast | CastOp::PtrToInt | CastOp::IntToPtr), _) => Some(0),
            (Op::Gep(_) | Op::ExtractValue(_), _) => Some(0),
            _ => Some(1),
        }
    }

    /// Gives `predecessors` a copy of `block` of their own, which jumps to `target`, the successor that `block` is known
    /// to choose when it is entered from them. Each phi and instruction has one for its copy.
    ///
    /// The block's values now have two definitions. The caller mends their uses beyond the successors' phis, and calls
    /// [`Self::choose_among_copies`], before anything else is done to them.
    pub fn thread_edges(&mut self, predecessors: &[Block], block: Block, target: Block) -> (Block, Copier) {
        let copy = self.split_predecessors(block, predecessors, &self.derived_name(block, ".thread"), Some(block));
        let (mut copier, jump) = (Copier::default(), self.terminator(copy));
        self.edit_phis(block, |editor, phi, entries| {
            let (value, _) =
                entries.remove(entries.iter().position(|entry| entry.1 == copy).expect("each edge has an entry"));
            let made = value.as_inst().filter(|&made| editor.block_of(made) == copy).unwrap_or_else(|| {
                let entries: SmallVec<_, 4> = editor.predecessors(copy).map(|from| (value, from)).collect();
                editor.insert_phi(copy, editor.type_of(phi), &editor.derived_name(phi, ""), &entries)
            });
            copier.map(phi, made);
        });
        for inst in self.body(block).collect::<Vec<_>>() {
            self.copy_inst(inst, copy, &mut copier);
        }
        self.erase(jump);
        self.edit_phis(target, |editor, phi, entries| {
            entries.extend(editor.incoming_from(phi, block).map(|value| (copier.get(value), copy)));
        });
        self.fold_branch(copy, target);
        (copy, copier)
    }

    /// For when `block` has copies. `stand_in` says which value, if any, stands for one of its own in another block.
    pub fn choose_among_copies(&mut self, block: Block, stand_in: impl Fn(&Code, Inst, Block) -> Option<Value> + Sync) {
        self.debug(|view| {
            let code = view.code;
            // A phi may have lost entries to a copy, and must not be salvaged as what is left of it.
            let lost = |inst: Inst| (code.op(inst) == Op::Phi).then(|| Const::poison(code.type_of(inst)).into());
            view.hand_over(block, |inst, home| stand_in(code, inst, home).or_else(|| lost(inst)));
        });
    }
}
