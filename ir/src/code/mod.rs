//! One function's code: blocks, instructions and uses in dense tables.
//!
//! Blocks and instructions form linked lists, with a block's phis in a list of their own. Each value's uses form a
//! linked list through the operand table; a block's uses are the edges into it. Only the reader and the
//! [`Editor`](crate::Editor) change these tables.

mod mutate;
mod names;

use std::iter::successors;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

pub(crate) use self::names::{Name, Names};
use crate::instruction::{Flags, Op};
use crate::intern::Ident;
use crate::metadata::Attachments;
use crate::types::Type;
use crate::value::{Block, Inst, Value, ValueKind};

/// One operand slot of one instruction. Adding operands to an instruction moves its slots.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Use(u32);
entity_impl!(Use, "use");

#[derive(Clone, Copy, PartialEq)]
struct InstNode {
    op: Op,
    ty: Type,
    flags: Flags,
    attachments: Attachments,
    first_operand: u32,
    operand_count: u32,
    name: PackedOption<Name>,
    first_use: PackedOption<Use>,
    /// `None` once erased.
    block: PackedOption<Block>,
    previous: PackedOption<Inst>,
    next: PackedOption<Inst>,
}

const _: () = assert!(size_of::<InstNode>() == 48);

#[derive(Clone, Copy, Default, PartialEq)]
struct InstList {
    first: PackedOption<Inst>,
    last: PackedOption<Inst>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct BlockNode {
    phis: InstList,
    body: InstList,
    name: PackedOption<Name>,
    first_use: PackedOption<Use>,
    previous: PackedOption<Block>,
    next: PackedOption<Block>,
    erased: bool,
    address_taken: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct ArgumentNode {
    ty: Type,
    name: PackedOption<Name>,
    first_use: PackedOption<Use>,
}

#[derive(Clone, Copy, PartialEq)]
struct UseLink {
    user: Inst,
    previous: PackedOption<Use>,
    next: PackedOption<Use>,
}

/// Equality is of the tables, handles included: equal code that was built by different edits may compare unequal.
#[derive(Clone, Default, PartialEq)]
pub struct Code {
    insts: PrimaryMap<Inst, InstNode>,
    blocks: PrimaryMap<Block, BlockNode>,
    arguments: Vec<ArgumentNode>,
    operands: Vec<Value>,
    links: PrimaryMap<Use, UseLink>,
    first_block: PackedOption<Block>,
    last_block: PackedOption<Block>,
    pub(crate) names: Names,
    labels: FxHashMap<Ident, Block>,
}

impl Code {
    #[inline]
    pub fn entry(&self) -> Block {
        self.first_block.expect("a function has a block")
    }

    /// The blocks in the order in which they are printed.
    #[inline]
    pub fn blocks(&self) -> impl Iterator<Item = Block> + Clone {
        successors(self.first_block.expand(), |&block| self.next_block(block))
    }

    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].next.expand()
    }

    /// One more than the highest block number ever given out: the size for a table indexed by block.
    #[inline]
    pub fn block_bound(&self) -> usize {
        self.blocks.len()
    }

    /// As [`Self::block_bound`], for instructions.
    #[inline]
    pub fn inst_bound(&self) -> usize {
        self.insts.len()
    }

    pub fn arguments(&self) -> impl ExactSizeIterator<Item = Value> + use<> {
        (0..self.arguments.len() as u32).map(Value::argument)
    }

    #[inline]
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        successors(self.blocks[block].phis.first.expand(), |&inst| self.next(inst))
    }

    /// The instructions after the phis, terminator included.
    #[inline]
    pub fn body(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        successors(self.blocks[block].body.first.expand(), |&inst| self.next(inst))
    }

    /// The phis, then the body.
    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        let BlockNode { phis, body, .. } = &self.blocks[block];
        Walk { code: self, next: phis.first, body: body.first, next_block: None.into() }
    }

    #[inline]
    pub fn all_insts(&self) -> impl Iterator<Item = Inst> {
        Walk { code: self, next: None.into(), body: None.into(), next_block: self.first_block }
    }

    /// The next phi after a phi, or the next instruction of the body.
    #[inline]
    pub fn next(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].next.expand()
    }

    #[inline]
    pub fn previous(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].previous.expand()
    }

    /// The last instruction, which a block under construction may lack.
    #[inline]
    pub fn last(&self, block: Block) -> Option<Inst> {
        self.blocks[block].body.last.expand()
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Inst {
        self.last(block).expect("the block has a terminator")
    }

    /// The instruction that receives exceptions in this block.
    #[inline]
    pub fn pad(&self, block: Block) -> Option<Inst> {
        self.body(block).next().filter(|&first| self.op(first).is_pad())
    }

    /// Whether instructions can be added to the block, which a `catchswitch` forbids.
    #[inline]
    pub fn has_room(&self, block: Block) -> bool {
        self.pad(block).is_none_or(|pad| !self.op(pad).is_terminator())
    }

    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        self.insts[inst].block.expect("the instruction is not erased")
    }

    /// The block that defines `value`, unless it is an argument or a constant.
    #[inline]
    pub fn defining_block(&self, value: Value) -> Option<Block> {
        value.as_inst().map(|inst| self.block_of(inst))
    }

    #[inline(always)]
    pub fn is_erased(&self, value: impl Into<Value>) -> bool {
        match value.into().kind() {
            ValueKind::Inst(inst) => self.insts[inst].block.is_none(),
            ValueKind::Block(block) => self.blocks[block].erased,
            ValueKind::Argument(_) | ValueKind::Const(_) => false,
        }
    }

    #[inline]
    pub fn op(&self, inst: Inst) -> Op {
        self.insts[inst].op
    }

    #[inline]
    pub fn flags(&self, inst: Inst) -> Flags {
        self.insts[inst].flags
    }

    /// The metadata that bears on the code. Locations and the like are in the debug info.
    #[inline]
    pub fn attachments(&self, inst: Inst) -> Attachments {
        self.insts[inst].attachments
    }

    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Value] {
        let node = &self.insts[inst];
        &self.operands[node.first_operand as usize..][..node.operand_count as usize]
    }

    /// The operation and operands behind `value`, whether it is an instruction or a constant expression.
    #[inline]
    pub fn operation(&self, value: Value) -> Option<(Op, Flags, smallvec::SmallVec<Value, 4>)> {
        match value.kind() {
            ValueKind::Inst(inst) => Some((self.op(inst), self.flags(inst), self.operands(inst).into())),
            ValueKind::Const(constant) => match constant.kind() {
                crate::ConstKind::Expr { op, flags, operands, .. } => {
                    Some((op, flags, operands.iter().map(|&operand| operand.into()).collect()))
                }
                _ => None,
            },
            ValueKind::Argument(_) | ValueKind::Block(_) => None,
        }
    }

    #[inline(always)]
    pub fn type_of(&self, value: impl Into<Value>) -> Type {
        let value = value.into();
        value.as_inst().map_or_else(|| self.type_of_other(value), |inst| self.insts[inst].ty)
    }

    #[inline]
    fn type_of_other(&self, value: Value) -> Type {
        match value.kind() {
            ValueKind::Inst(inst) => self.insts[inst].ty,
            ValueKind::Argument(index) => self.arguments[index as usize].ty,
            ValueKind::Block(_) => Type::LABEL,
            ValueKind::Const(constant) => constant.ty(),
        }
    }

    #[inline]
    pub(crate) fn name_of(&self, value: Value) -> Option<Name> {
        match value.kind() {
            ValueKind::Inst(inst) => self.insts[inst].name.expand(),
            ValueKind::Argument(index) => self.arguments[index as usize].name.expand(),
            ValueKind::Block(block) => self.blocks[block].name.expand(),
            ValueKind::Const(_) => None,
        }
    }

    /// The name without its sigil; empty for what is printed as a number.
    #[inline]
    pub fn name(&self, value: impl Into<Value>) -> &[u8] {
        self.name_of(value.into()).map_or(&[], |name| self.names.text(name))
    }

    /// The uses of a value, latest first. Constants' uses are not tracked, and a phi does not use its blocks.
    #[inline]
    pub fn uses<V: Into<Value>>(&self, value: V) -> impl Iterator<Item = Use> + Clone + use<'_, V> {
        let first = match value.into().kind() {
            ValueKind::Inst(inst) => self.insts[inst].first_use.expand(),
            ValueKind::Argument(index) => self.arguments[index as usize].first_use.expand(),
            ValueKind::Block(block) => self.blocks[block].first_use.expand(),
            ValueKind::Const(_) => None,
        };
        successors(first, |&slot| self.links[slot].next.expand())
    }

    /// The user of each use.
    #[inline]
    pub fn users<V: Into<Value>>(&self, value: V) -> impl Iterator<Item = Inst> + Clone + use<'_, V> {
        self.uses(value).map(|slot| self.user(slot))
    }

    #[inline]
    pub fn is_used(&self, value: impl Into<Value>) -> bool {
        self.uses(value).next().is_some()
    }

    #[inline]
    pub fn user(&self, slot: Use) -> Inst {
        self.links[slot].user
    }

    #[inline]
    pub fn used_value(&self, slot: Use) -> Value {
        self.operands[slot.0 as usize]
    }

    #[inline]
    pub fn operand_index(&self, slot: Use) -> usize {
        (slot.0 - self.insts[self.user(slot)].first_operand) as usize
    }

    #[inline]
    pub fn operand_use(&self, inst: Inst, index: usize) -> Use {
        assert!(index < self.insts[inst].operand_count as usize, "no such operand");
        Use(self.insts[inst].first_operand + index as u32)
    }

    /// Where the value must be available: for a phi that is the predecessor, not the phi's own block.
    #[inline]
    pub fn use_block(&self, slot: Use) -> Block {
        let user = self.user(slot);
        if self.op(user).is_phi() { Self::phi_block(self.operands[slot.0 as usize + 1]) } else { self.block_of(user) }
    }

    #[inline]
    fn phi_block(operand: Value) -> Block {
        operand.as_block().expect("a phi's odd operands are blocks")
    }

    /// A phi's values, each with the predecessor that it comes from.
    #[inline]
    pub fn incoming(&self, phi: Inst) -> impl ExactSizeIterator<Item = (Value, Block)> + Clone {
        self.operands(phi).as_chunks().0.iter().map(|&[value, block]| (value, Self::phi_block(block)))
    }

    pub fn incoming_from(&self, phi: Inst, predecessor: Block) -> Option<Value> {
        self.incoming(phi).find(|&(_, block)| block == predecessor).map(|(value, _)| value)
    }

    /// The one value, other than itself, that a phi merges.
    pub fn sole_incoming(&self, phi: Inst) -> Option<Value> {
        sole(self.incoming(phi).map(|(value, _)| value).filter(|&value| value != phi.into()))
    }

    /// The target of each edge out of `block`.
    #[inline]
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + Clone {
        self.last(block).map_or(&[][..], |last| self.operands(last)).iter().filter_map(|operand| operand.as_block())
    }

    /// The source of each edge into `block`.
    #[inline]
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> + Clone {
        self.users(block).map(|user| self.block_of(user))
    }

    /// The block that a `blockaddress` with this label means.
    pub fn labelled_block(&self, label: Ident) -> Option<Block> {
        self.labels.get(&label).copied()
    }

    pub fn is_address_taken(&self, block: Block) -> bool {
        self.blocks[block].address_taken
    }
}

/// Goes through the instructions in the order of the text. Nested adaptors would take several times as long.
#[derive(Clone)]
struct Walk<'a> {
    code: &'a Code,
    next: PackedOption<Inst>,
    /// What follows the phis.
    body: PackedOption<Inst>,
    next_block: PackedOption<Block>,
}

impl Iterator for Walk<'_> {
    type Item = Inst;

    #[inline(always)]
    fn next(&mut self) -> Option<Inst> {
        loop {
            if let Some(inst) = self.next.expand() {
                self.next = self.code.insts[inst].next;
                return Some(inst);
            } else if self.body.is_some() {
                self.next = std::mem::take(&mut self.body);
            } else {
                let block = &self.code.blocks[self.next_block.expand()?];
                (self.next, self.body, self.next_block) = (block.phis.first, block.body.first, block.next);
            }
        }
    }
}

/// The item that all of `items` equal, if there is at least one.
pub fn sole<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
}
