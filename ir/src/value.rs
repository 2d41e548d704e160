//! Handles to the things that an instruction can name.

use cranelift_entity::entity_impl;

use crate::constant::Const;
use crate::int::Int;

/// An instruction of one function. Its number is never reused.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Inst(u32);
entity_impl!(Inst, "inst");

/// A basic block of one function. Its number is never reused.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// An operand: a [`ValueKind`] packed into 32 bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Inst(Inst),
    Argument(u32),
    Block(Block),
    Const(Const),
}

const PAYLOAD: u32 = (1 << 30) - 1;
const INST: u32 = 0;
const ARGUMENT: u32 = 1 << 30;
const BLOCK: u32 = 2 << 30;
const CONST: u32 = 3 << 30;

impl Value {
    pub const fn argument(index: u32) -> Self {
        Self(ARGUMENT | index)
    }

    #[inline]
    pub fn kind(self) -> ValueKind {
        let payload = self.0 & PAYLOAD;
        match self.0 & !PAYLOAD {
            INST => ValueKind::Inst(Inst(payload)),
            ARGUMENT => ValueKind::Argument(payload),
            BLOCK => ValueKind::Block(Block(payload)),
            _ => ValueKind::Const(Const(payload)),
        }
    }

    #[inline]
    pub fn as_inst(self) -> Option<Inst> {
        if let ValueKind::Inst(inst) = self.kind() { Some(inst) } else { None }
    }

    #[inline]
    pub fn as_block(self) -> Option<Block> {
        if let ValueKind::Block(block) = self.kind() { Some(block) } else { None }
    }

    /// Whether it is the address of a global, with no offset.
    pub fn is_global(self) -> bool {
        self.as_const().and_then(Const::as_global).is_some()
    }

    #[inline]
    pub fn as_const(self) -> Option<Const> {
        if let ValueKind::Const(constant) = self.kind() { Some(constant) } else { None }
    }

    #[inline]
    pub fn as_int(self) -> Option<Int> {
        self.as_const()?.as_int()
    }

    /// The signed value of an integer constant that fits 64 bits.
    #[inline]
    pub fn as_i64(self) -> Option<i64> {
        self.as_int()?.signed().try_into().ok()
    }

    /// Whether this is `undef` or `poison`.
    #[inline]
    pub fn is_undefined(self) -> bool {
        self.as_const().is_some_and(Const::is_undefined)
    }
}

impl From<Inst> for Value {
    #[inline]
    fn from(inst: Inst) -> Self {
        Self(INST | inst.0)
    }
}

impl From<Block> for Value {
    #[inline]
    fn from(block: Block) -> Self {
        Self(BLOCK | block.0)
    }
}

impl From<Const> for Value {
    #[inline]
    fn from(constant: Const) -> Self {
        Self(CONST | constant.0)
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.kind().fmt(formatter)
    }
}
