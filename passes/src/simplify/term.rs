//! Terms: values that can be asked how they are computed, so that a rule reads like the pattern that it matches.

use std::cell::{Cell, RefCell};

use mini_ir::cfg::DomTree;
use mini_ir::{
    BinaryOp, CastOp, Code, Const, Context, Editor, Flags, FunctionHeader, Inst, Int, IntPredicate, Intrinsic, Math,
    Op, Signature, Type, Value,
};

use super::{Knowledge, Plan};

/// The function that terms belong to, and the place in it at which they are considered.
pub(crate) struct Scene<'a> {
    pub code: &'a Code,
    pub context: &'a Context,
    pub header: &'a FunctionHeader,
    pub(super) place: Cell<Inst>,
    pub(super) knowledge: Option<&'a Knowledge>,
    pub(super) plan: RefCell<Plan>,
}

impl<'a> Scene<'a> {
    pub fn new(editor: &'a Editor, place: Inst, knowledge: Option<&'a Knowledge>) -> Self {
        let (place, plan) = (Cell::new(place), RefCell::new(Plan::new(editor)));
        Self { code: editor, context: editor.context(), header: editor.header(), place, knowledge, plan }
    }

    #[inline]
    pub fn term(&'a self, value: impl Into<Value>) -> Term<'a> {
        Term { scene: self, value: value.into() }
    }

    pub fn dominators(&self) -> Option<&'a DomTree> {
        self.knowledge.map(|knowledge| &*knowledge.dominators)
    }

    /// Considers terms at another place for a while.
    pub fn at<T>(&self, place: Inst, consider: impl FnOnce() -> T) -> T {
        let before = self.place.replace(place);
        let result = consider();
        self.place.set(before);
        result
    }
}

/// A value of the code, or one that a rule [plans](Plan) to compute. A planned one matches no pattern.
///
/// What is said of integers holds for each lane of a vector of them.
#[derive(Clone, Copy)]
pub(crate) struct Term<'a> {
    pub scene: &'a Scene<'a>,
    pub value: Value,
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

/// Tries a rule on two operands, and then on the two exchanged.
#[inline]
pub(crate) fn either_order<T: Copy, R>((first, second): (T, T), rule: impl Fn(T, T) -> Option<R>) -> Option<R> {
    rule(first, second).or_else(|| rule(second, first))
}

impl<'a> Term<'a> {
    #[inline]
    pub fn inst(self) -> Option<Inst> {
        self.value.as_inst().filter(|inst| (inst.as_u32() as usize) < self.scene.code.inst_bound())
    }

    #[inline]
    pub fn ty(self) -> Type {
        match self.value.as_inst() {
            Some(planned) if self.inst().is_none() => self.scene.plan.borrow().type_of(planned),
            _ => self.scene.code.type_of(self.value),
        }
    }

    /// The width of an integer, and zero for anything else.
    #[inline]
    pub fn width(self) -> u32 {
        self.ty().scalar().int_width().unwrap_or(0)
    }

    /// Whether it is anything but an integer too wide for an [`Int`]. Patterns never lead from such a term to another.
    #[inline]
    pub fn is_workable(self) -> bool {
        self.width() <= Int::MAX_WIDTH
    }

    pub fn is_bool(self) -> bool {
        self.width() == 1
    }

    #[inline]
    pub fn op(self) -> Option<Op> {
        self.inst().map(|inst| self.scene.code.op(inst))
    }

    #[inline]
    pub fn flags(self) -> Flags {
        self.inst().map_or(Flags::empty(), |inst| self.scene.code.flags(inst))
    }

    #[inline]
    pub fn has(self, flags: Flags) -> bool {
        self.flags().contains(flags)
    }

    #[inline]
    fn operand_values(self) -> &'a [Value] {
        self.inst().map_or(&[], |inst| self.scene.code.operands(inst))
    }

    #[inline]
    pub fn operands(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        self.operand_values().iter().map(move |&operand| self.scene.term(operand))
    }

    #[inline]
    pub fn operand(self, index: usize) -> Self {
        self.scene.term(self.operand_values()[index])
    }

    #[inline]
    fn pair(self) -> (Self, Self) {
        (self.operand(0), self.operand(1))
    }

    /// The user of each use of an instruction or argument.
    pub fn users(self) -> impl Iterator<Item = Self> {
        let exists = self.value.as_inst() == self.inst();
        let users = exists.then(|| self.scene.code.users(self.value)).into_iter().flatten();
        users.map(move |user| self.scene.term(user))
    }

    /// Whether it is an instruction with one use, and so goes when its user does.
    #[inline]
    pub fn is_used_once(self) -> bool {
        self.inst().is_some_and(|inst| self.scene.code.uses(inst).nth(1).is_none())
    }

    #[inline]
    pub fn once(self) -> Option<Self> {
        self.is_used_once().then_some(self)
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        self.value.as_const().is_some()
    }

    /// The constant in every lane.
    #[inline]
    pub fn lane(self) -> Option<Const> {
        self.value.as_const()?.uniform_lane()
    }

    #[inline]
    pub fn int(self) -> Option<Int> {
        let constant = self.value.as_const()?;
        constant.as_int().or_else(|| constant.uniform_lane()?.as_int())
    }

    /// Whether it is the integer with the low bits of `value`.
    #[inline]
    pub fn is(self, value: i128) -> bool {
        self.int().is_some_and(|int| int == int.like(value))
    }

    /// Whether it is a constant of any type with no bit set.
    pub fn is_zero(self) -> bool {
        self.value.as_const().is_some_and(Const::is_zero)
    }

    pub fn is_poison(self) -> bool {
        self.value.as_const().is_some_and(Const::is_poison)
    }

    /// The low bits of `value`, as many as this term has.
    pub fn bits(self, value: i128) -> Int {
        Int::new(self.width(), value)
    }

    /// An integer constant of this term's type.
    pub fn constant(self, value: i128) -> Self {
        self.scene.term(Const::from_bits(self.ty(), self.bits(value)))
    }

    /// A constant of the type that comparing this term gives.
    pub fn truth(self, value: bool) -> Self {
        self.scene.term(Const::from_bits(self.ty().with_scalar(Type::I1), Int::new(1, value.into())))
    }

    #[inline]
    pub fn binary(self) -> Option<(BinaryOp, Self, Self)> {
        let Op::Binary(op) = self.op()? else { return None };
        Some((op, self.operand(0), self.operand(1)))
    }

    /// The operands, if this is the operation `op`.
    #[inline]
    pub fn of(self, op: BinaryOp) -> Option<(Self, Self)> {
        matches!(self.op(), Some(Op::Binary(found)) if found == op).then(|| self.pair())
    }

    /// As [`Self::of`], where the right operand is a constant.
    #[inline]
    pub fn by_int(self, op: BinaryOp) -> Option<(Self, Int)> {
        let (left, right) = self.of(op)?;
        Some((left, right.int()?))
    }

    /// As [`Self::by_int`], for a shift by less than the width.
    #[inline]
    pub fn shifted(self, op: BinaryOp) -> Option<(Self, u32)> {
        let (left, amount) = self.by_int(op)?;
        Some((left, amount.as_shift()?))
    }

    /// The other operand, if this is the commutative `op` of `known` and another.
    pub fn beside(self, op: BinaryOp, known: Self) -> Option<Self> {
        either_order(self.of(op)?, |first, second| (first == known).then_some(second))
    }

    /// `x`, of `x + c` or of an `or disjoint` that means the same, with `c` and the promises not to wrap.
    pub fn offset(self) -> Option<(Self, Int, Flags)> {
        match self.binary()? {
            (BinaryOp::Add, base, offset) => Some((base, offset.int()?, self.flags())),
            (BinaryOp::Or, base, offset) if self.has(Flags::DISJOINT) => {
                Some((base, offset.int()?, Flags::NUW | Flags::NSW))
            }
            _ => None,
        }
    }

    /// `x`, of `x * c` or of a shift that means the same, with `c` and the promises not to wrap.
    pub fn multiple(self) -> Option<(Self, Int, Flags)> {
        if let Some((base, amount)) = self.shifted(BinaryOp::Shl) {
            let factor = self.bits(1 << amount);
            return Some((base, factor, if factor.is_negative() { self.flags() - Flags::NSW } else { self.flags() }));
        }
        self.by_int(BinaryOp::Mul).map(|(base, factor)| (base, factor, self.flags()))
    }

    /// `x`, of `~x`.
    pub fn inverted(self) -> Option<Self> {
        self.of(BinaryOp::Xor).filter(|(_, right)| right.is(-1)).map(|(left, _)| left)
    }

    /// `x`, of `-x`.
    pub fn negated(self) -> Option<Self> {
        self.of(BinaryOp::Sub).filter(|(left, _)| left.is_zero()).map(|(_, right)| right)
    }

    #[inline]
    pub fn cast(self) -> Option<(CastOp, Self)> {
        let Op::Cast(op) = self.op()? else { return None };
        Some((op, self.operand(0))).filter(|(_, source)| source.is_workable())
    }

    /// The operand, if this is the cast `op`.
    #[inline]
    pub fn source(self, op: CastOp) -> Option<Self> {
        self.cast().filter(|cast| cast.0 == op).map(|cast| cast.1)
    }

    /// The narrower integer that this is the signed or unsigned extension of.
    pub fn extended(self, signed: bool) -> Option<Self> {
        match self.cast()? {
            (CastOp::SExt, source) if signed => Some(source),
            (CastOp::ZExt, source) if !signed || self.has(Flags::NNEG) => Some(source),
            _ => None,
        }
    }

    #[inline]
    pub fn icmp(self) -> Option<(IntPredicate, Self, Self)> {
        let Op::ICmp(predicate) = self.op()? else { return None };
        Some((predicate, self.operand(0), self.operand(1))).filter(|(_, left, _)| left.is_workable())
    }

    #[inline]
    pub fn choice(self) -> Option<(Self, Self, Self)> {
        matches!(self.op()?, Op::Select).then(|| (self.operand(0), self.operand(1), self.operand(2)))
    }

    /// The operands of an `and` or `or` of booleans, or of the `select` that shields against poison in the second.
    pub fn logical(self, op: BinaryOp) -> Option<(Self, Self)> {
        let shielded = || match self.choice().filter(|(condition, ..)| condition.ty() == self.ty())? {
            (first, second, otherwise) if op == BinaryOp::And && otherwise.is(0) => Some((first, second)),
            (first, then, second) if op == BinaryOp::Or && then.is(1) => Some((first, second)),
            _ => None,
        };
        self.is_bool().then(|| self.of(op).or_else(shielded))?
    }

    pub(super) fn as_math_callee(self, signature: Signature) -> Option<Math> {
        let header = self.scene.context.called_function(self.value)?;
        let Intrinsic::Arithmetic(function) = header.intrinsic? else { return None };
        (header.signature.ty == signature.ty && signature.bundles.is_empty()).then_some(function)
    }

    /// The intrinsic that this calls, with its first and its second argument. A lone argument is given twice.
    #[inline]
    pub fn math(self) -> Option<(Math, Self, Self)> {
        let Op::Call(signature) = self.op()? else { return None };
        let function = self.operand(0).as_math_callee(signature)?;
        let (first, second) = (self.operands().nth(1)?, self.operands().take(3).last()?);
        first.is_workable().then_some((function, first, second))
    }
}
