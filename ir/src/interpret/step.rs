//! The compiled form of a function.

use smallvec::SmallVec;

use super::intrinsics::Lanewise;
use super::shape::Leaves;
use super::watch::DebugPlan;
use super::word::Word;
use crate::{BinaryOp, Flags, GlobalId, Inst, IntPredicate, Op, Signature, Type};

/// A word of the frame. A value takes consecutive ones.
pub(super) type Register = u32;

/// A place among a routine's steps.
pub(super) type Label = u32;

/// An operation on two scalars of at most 64 bits.
#[derive(Clone, Copy)]
pub(super) struct Binary {
    pub(super) to: Register,
    pub(super) left: Register,
    pub(super) right: Register,
    /// 64 less the width.
    pub(super) spare: u8,
    /// `nsw`, and any other flag.
    pub(super) is_signed: bool,
    pub(super) is_flagged: bool,
}

/// A register's value plus a constant.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub(super) base: Register,
    pub(super) offset: i32,
}

impl From<Register> for Address {
    fn from(base: Register) -> Self {
        Self { base, offset: 0 }
    }
}

/// Where a step has a `cost`, it is the number of instructions since the last step that had one.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Move {
        to: Register,
        from: Register,
    },
    Add(Binary),
    Sub(Binary),
    Mul(Binary),
    And(Binary),
    Or(Binary),
    Xor(Binary),
    Shl(Binary),
    LShr(Binary),
    AShr(Binary),
    Divide(BinaryOp, Binary),
    Float(BinaryOp, Binary),
    Double(BinaryOp, Binary),
    Compare(IntPredicate, Binary),
    Truncate {
        to: Register,
        from: Register,
        spare: u8,
    },
    ZeroExtend {
        to: Register,
        from: Register,
        spare: u8,
    },
    SignExtend {
        to: Register,
        from: Register,
        from_spare: u8,
        spare: u8,
    },
    Select {
        to: Register,
        condition: Register,
        if_true: Register,
        if_false: Register,
        spare: u8,
    },
    /// `base + sext(index) * scale`
    Index {
        to: Register,
        base: Register,
        index: Register,
        scale: i32,
        spare: u8,
        /// `nusw`, which `inbounds` implies, and `nuw`.
        is_signed: bool,
        is_unsigned: bool,
    },
    Load1(Register, Address),
    Load2(Register, Address),
    Load4(Register, Address),
    Load8(Register, Address),
    Store1(Register, Address),
    Store2(Register, Address),
    Store4(Register, Address),
    Store8(Register, Address),
    Jump {
        target: Label,
        cost: u32,
    },
    Branch {
        condition: Register,
        if_true: Label,
        if_false: Label,
        cost: u32,
    },
    /// The index is in [`Routine::tables`].
    Switch {
        value: Register,
        table: u32,
        cost: u32,
    },
    Return {
        from: Register,
        words: u32,
        cost: u32,
    },
    /// Skips the next step, which does the same in general, if this function gives a result.
    Attempt {
        function: fn(u64, u64) -> Option<u64>,
        to: Register,
        left: Register,
        right: Register,
    },
    /// Notes that a debug record has run: the register gets the time, and the next one the record's number.
    Stamp(Register, u32),
    /// The index is in [`Routine::calls`].
    Call(u32),
    /// The index is in [`Routine::rare`].
    Rare(u32),
}

/// A register and the type of the value that begins there.
pub(super) type Typed = (Register, Type);

#[derive(Clone, Copy)]
pub(super) enum Operation {
    /// Arithmetic, a comparison, a cast or `freeze`.
    Instruction(Op, Flags),
    Intrinsic(Lanewise),
}

/// The steps that are too large or too seldom used to be a [`Step`] of their own.
pub(super) enum Rare {
    /// On scalars of any width.
    Compute {
        operation: Operation,
        to: Typed,
        operands: SmallVec<Typed, 3>,
    },
    Load {
        to: Register,
        address: Address,
        leaves: Leaves,
    },
    Store {
        from: Register,
        address: Address,
        leaves: Leaves,
    },
    Bitcast {
        to: (Register, Leaves),
        from: (Register, Leaves),
    },
    Alloca {
        to: Register,
        count: Register,
        size: u64,
        identity: u32,
    },
    Lifetime {
        address: Register,
        begins: bool,
    },
    /// Gives the bytes from an address to its object's end, or else `unknown`.
    ObjectSize {
        to: Typed,
        address: Register,
        unknown: u64,
    },
    /// Finds the address of the next variable argument.
    NextArgument {
        to: Register,
        list: Register,
        size: u64,
    },
    Volatile {
        address: Register,
        value: Register,
        words: u32,
    },
    /// Makes a value poison unless it lies in `low..high`, which may wrap.
    Confine {
        value: Register,
        width: u32,
        low: u64,
        high: u64,
    },
    /// A place where a debugger's view is compared. The index is in [`DebugPlan`]'s stops.
    Stop(u32),
    End(super::Ending),
}

pub(super) struct Table {
    /// Sorted.
    pub(super) cases: Vec<(u64, Label)>,
    pub(super) default: Label,
}

pub(super) struct CallSite {
    pub(super) callee: Register,
    pub(super) signature: Signature,
    pub(super) arguments: SmallVec<Typed, 4>,
    /// Every word of the arguments.
    pub(super) words: SmallVec<Register, 8>,
    /// How many of them are for declared parameters.
    pub(super) declared_words: usize,
    /// Whether the words can simply be copied: none is `byval` or beyond the declared parameters.
    pub(super) is_plain: bool,
    pub(super) result: Register,
    pub(super) result_type: Type,
    /// The callee, if it is known to be defined, of the right type, and to take the words as they are.
    pub(super) direct: Option<GlobalId>,
    /// The library function, if the callee is known to be one.
    pub(super) library: Option<super::libc::Function>,
}

pub(super) struct Routine {
    pub(super) id: GlobalId,
    pub(super) steps: Vec<Step>,
    /// For each step, the instruction that it is part of.
    pub(super) origins: Vec<Inst>,
    pub(super) rare: Vec<Rare>,
    pub(super) calls: Vec<CallSite>,
    pub(super) tables: Vec<Table>,
    pub(super) ty: Type,
    /// The frame begins with the parameters, and ends with the constants and whatever else has a first value.
    pub(super) frame_size: usize,
    pub(super) preset: Vec<Word>,
    pub(super) debug: DebugPlan,
}
