//! The primitive changes to [`Code`]'s tables. They keep the lists linked and know nothing of debug info.

use cranelift_entity::PrimaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::{ArgumentNode, BlockNode, Code, InstList, InstNode, Name, Names, Use, UseLink};
use crate::instruction::{Flags, Op};
use crate::intern::Ident;
use crate::metadata::Attachments;
use crate::types::Type;
use crate::value::{Block, Inst, Value, ValueKind};

impl Code {
    pub(crate) fn with_capacity(insts: usize) -> Self {
        Self {
            insts: PrimaryMap::with_capacity(insts),
            blocks: PrimaryMap::with_capacity(insts / 6),
            operands: Vec::with_capacity(2 * insts),
            links: PrimaryMap::with_capacity(2 * insts),
            names: Names::with_capacity(insts / 2),
            ..Self::default()
        }
    }

    pub(crate) fn add_argument(&mut self, ty: Type) -> Value {
        self.arguments.push(ArgumentNode { ty, name: None.into(), first_use: None.into() });
        Value::argument(self.arguments.len() as u32 - 1)
    }

    /// Adds an empty block before `next`, or last.
    pub(crate) fn add_block(&mut self, next: Option<Block>) -> Block {
        let previous = next.map_or(self.last_block, |next| self.blocks[next].previous);
        let block = self.blocks.push(BlockNode { previous, next: next.into(), ..BlockNode::default() });
        self.join_blocks(previous.expand(), Some(block));
        self.join_blocks(Some(block), next);
        block
    }

    pub(crate) fn remove_block(&mut self, block: Block) {
        let BlockNode { previous, next, .. } = self.blocks[block];
        self.join_blocks(previous.expand(), next.expand());
        self.set_name(block.into(), None);
        self.blocks[block].erased = true;
    }

    fn join_blocks(&mut self, first: Option<Block>, second: Option<Block>) {
        *first.map_or(&mut self.first_block, |first| &mut self.blocks[first].next) = second.into();
        *second.map_or(&mut self.last_block, |second| &mut self.blocks[second].previous) = first.into();
    }

    pub(crate) fn add_label(&mut self, label: Ident, block: Block) {
        self.blocks[block].address_taken = true;
        self.labels.insert(label, block);
    }

    /// Adds an instruction that is in no block, and whose operands are not yet among their values' uses.
    #[inline]
    pub(crate) fn add_unlinked(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Inst {
        let inst = self.insts.push(InstNode {
            op,
            ty,
            flags,
            attachments: Attachments::NONE,
            first_operand: self.operands.len() as u32,
            operand_count: operands.len() as u32,
            name: None.into(),
            first_use: None.into(),
            block: None.into(),
            previous: None.into(),
            next: None.into(),
        });
        self.push_slots(inst, operands);
        inst
    }

    #[inline]
    fn push_slots(&mut self, user: Inst, operands: &[Value]) {
        for &operand in operands {
            self.operands.push(operand);
            self.links.push(UseLink { user, previous: None.into(), next: None.into() });
        }
    }

    /// Passes every operand of every instruction through `resolve`, and links it.
    pub(crate) fn link_all(&mut self, resolve: impl Fn(Value) -> Value) {
        for slot in self.links.keys() {
            self.operands[slot.0 as usize] = resolve(self.used_value(slot));
            self.link(slot);
        }
    }

    fn slots(&self, inst: Inst) -> impl Iterator<Item = Use> + use<> {
        let InstNode { first_operand, operand_count, .. } = self.insts[inst];
        (first_operand..first_operand + operand_count).map(Use)
    }

    /// The head of the list that `slot` belongs in.
    #[inline(always)]
    fn use_list(&mut self, slot: Use) -> Option<&mut PackedOption<Use>> {
        match self.used_value(slot).kind() {
            ValueKind::Inst(inst) => Some(&mut self.insts[inst].first_use),
            ValueKind::Argument(index) => Some(&mut self.arguments[index as usize].first_use),
            ValueKind::Block(block) if !self.op(self.user(slot)).is_phi() => Some(&mut self.blocks[block].first_use),
            ValueKind::Block(_) | ValueKind::Const(_) => None,
        }
    }

    #[inline(always)]
    fn link(&mut self, slot: Use) {
        let Some(head) = self.use_list(slot) else { return };
        let next = std::mem::replace(head, slot.into());
        (self.links[slot].previous, self.links[slot].next) = (None.into(), next);
        if let Some(next) = next.expand() {
            self.links[next].previous = slot.into();
        }
    }

    #[inline]
    fn unlink(&mut self, slot: Use) {
        let UseLink { previous, next, .. } = self.links[slot];
        let Some(head) = self.use_list(slot) else { return };
        match previous.expand() {
            None => *head = next,
            Some(previous) => self.links[previous].next = next,
        }
        if let Some(next) = next.expand() {
            self.links[next].previous = previous;
        }
    }

    pub(crate) fn link_operands(&mut self, inst: Inst) {
        self.slots(inst).for_each(|slot| self.link(slot));
    }

    #[inline]
    pub(crate) fn set_use(&mut self, slot: Use, value: Value) {
        self.unlink(slot);
        self.operands[slot.0 as usize] = value;
        self.link(slot);
    }

    #[inline]
    pub(crate) fn clear_operands(&mut self, inst: Inst) {
        self.slots(inst).for_each(|slot| self.unlink(slot));
        self.insts[inst].operand_count = 0;
    }

    pub(crate) fn set_operands(&mut self, inst: Inst, operands: &[Value]) {
        self.slots(inst).for_each(|slot| self.unlink(slot));
        let node = &mut self.insts[inst];
        let fits = operands.len() <= node.operand_count as usize;
        node.operand_count = operands.len() as u32;
        if fits {
            self.operands[node.first_operand as usize..][..operands.len()].copy_from_slice(operands);
        } else {
            node.first_operand = self.operands.len() as u32;
            self.push_slots(inst, operands);
        }
        self.link_operands(inst);
    }

    fn list_of(&mut self, inst: Inst, block: Block) -> &mut InstList {
        let node = &mut self.blocks[block];
        if self.insts[inst].op.is_phi() { &mut node.phis } else { &mut node.body }
    }

    /// Puts `inst` among the phis or into the body of `block`, after `previous` or else first.
    #[inline(always)]
    pub(crate) fn attach(&mut self, inst: Inst, block: Block, previous: Option<Inst>) {
        let next = match previous {
            Some(previous) => std::mem::replace(&mut self.insts[previous].next, inst.into()),
            None => std::mem::replace(&mut self.list_of(inst, block).first, inst.into()),
        };
        match next.expand() {
            Some(next) => self.insts[next].previous = inst.into(),
            None => self.list_of(inst, block).last = inst.into(),
        }
        let node = &mut self.insts[inst];
        (node.block, node.previous, node.next) = (block.into(), previous.into(), next);
    }

    #[inline]
    pub(crate) fn append(&mut self, inst: Inst, block: Block) {
        let last = self.list_of(inst, block).last;
        self.attach(inst, block, last.expand());
    }

    #[inline]
    pub(crate) fn detach(&mut self, inst: Inst) {
        let (block, InstNode { previous, next, .. }) = (self.block_of(inst), self.insts[inst]);
        match previous.expand() {
            Some(previous) => self.insts[previous].next = next,
            None => self.list_of(inst, block).first = next,
        }
        match next.expand() {
            Some(next) => self.insts[next].previous = previous,
            None => self.list_of(inst, block).last = previous,
        }
        self.insts[inst].block = None.into();
    }

    pub(crate) fn set_flags(&mut self, inst: Inst, flags: Flags) {
        self.insts[inst].flags = flags;
    }

    pub(crate) fn set_attachments(&mut self, inst: Inst, attachments: Attachments) {
        self.insts[inst].attachments = attachments;
    }

    /// Gives `value` a name that the caller has taken, and frees the one it had.
    #[inline]
    pub(crate) fn set_name(&mut self, value: Value, name: Option<Name>) {
        let slot = match value.kind() {
            ValueKind::Inst(inst) => &mut self.insts[inst].name,
            ValueKind::Argument(index) => &mut self.arguments[index as usize].name,
            ValueKind::Block(block) => &mut self.blocks[block].name,
            ValueKind::Const(_) => panic!("a constant has no name"),
        };
        if let Some(old) = std::mem::replace(slot, name.into()).expand() {
            self.names.release(old);
        }
    }
}
