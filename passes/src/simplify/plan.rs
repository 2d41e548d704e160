//! Plans: the instructions that a rule would add. Writing `(x + y) & mask` plans two, and edits nothing.
//!
//! So a rule may plan and then give up. Only what its result needs is ever inserted.

use mini_ir::{
    BinaryOp, CastOp, Code, Editor, Flags, Inst, Int, IntPredicate, Math, NewInst, Op, Position, Type, Value,
};
use smallvec::SmallVec;

use super::{Scene, Term};

struct Step {
    op: Op,
    flags: Flags,
    ty: Type,
    operands: SmallVec<Value, 4>,
}

/// Until it is inserted, a step goes by a number that no instruction has yet.
pub(crate) struct Plan {
    first_number: u32,
    steps: Vec<Step>,
}

impl Plan {
    pub(super) fn new(code: &Code) -> Self {
        Self { first_number: code.inst_bound() as u32, steps: Vec::new() }
    }

    fn index_of(&self, value: Value) -> Option<usize> {
        Some(value.as_inst()?.as_u32().checked_sub(self.first_number)? as usize)
    }

    pub(super) fn type_of(&self, planned: Inst) -> Type {
        self.steps[(planned.as_u32() - self.first_number) as usize].ty
    }

    /// Inserts what a planned `value` is computed from before `next`, as work of `origin`, and describes the last step.
    pub fn prepare(&self, editor: &mut Editor, value: Value, next: Inst, origin: Option<Inst>) -> Option<NewInst> {
        let last = self.index_of(value)?;
        // A step's operands come before it.
        let mut needed: SmallVec<Option<Value>, 8> = smallvec::from_elem(None, last);
        for index in (0..=last).rev() {
            if index == last || needed[index].is_some() {
                for &operand in &self.steps[index].operands {
                    self.index_of(operand).inspect(|&earlier| needed[earlier] = Some(operand));
                }
            }
        }
        let describe = |step: &Step, real: &[Option<Value>]| {
            let resolve = |&operand: &Value| self.index_of(operand).and_then(|index| real[index]).unwrap_or(operand);
            let operands: SmallVec<Value, 4> = step.operands.iter().map(resolve).collect();
            NewInst::new(step.op, step.ty, &operands).with_flags(step.flags).standing_for(origin.as_slice())
        };
        for index in 0..last {
            let new = needed[index].map(|_| describe(&self.steps[index], &needed));
            needed[index] = new.map(|new| editor.insert(Position::Before(next), new).into());
        }
        Some(describe(&self.steps[last], &needed))
    }

    /// The real value for one that may be planned, which is then computed before `next`, on no line.
    pub fn insert(&self, editor: &mut Editor, value: Value, next: Inst) -> Value {
        self.prepare(editor, value, next, None).map_or(value, |new| editor.insert(Position::Before(next), new).into())
    }
}

impl<'a> Scene<'a> {
    /// Plans an instruction, unless it is a constant.
    pub fn build(&'a self, op: Op, flags: Flags, ty: Type, operands: &[Term<'a>]) -> Term<'a> {
        self.fold(op, flags, ty, operands).unwrap_or_else(|| {
            let operands = operands.iter().map(|operand| operand.value).collect();
            let mut plan = self.plan.borrow_mut();
            plan.steps.push(Step { op, flags, ty, operands });
            self.term(Inst::from_u32(plan.first_number + plan.steps.len() as u32 - 1))
        })
    }

    pub fn take_plan(&self) -> Plan {
        self.plan.replace(Plan::new(self.code))
    }
}

/// What can stand beside a term in an operation. A number takes the term's type.
pub(crate) trait Operand<'a> {
    fn beside(self, other: Term<'a>) -> Term<'a>;
}

impl<'a> Operand<'a> for Term<'a> {
    fn beside(self, _: Term<'a>) -> Term<'a> {
        self
    }
}

impl<'a> Operand<'a> for Int {
    fn beside(self, other: Term<'a>) -> Term<'a> {
        other.constant(self.signed())
    }
}

impl<'a> Operand<'a> for u32 {
    fn beside(self, other: Term<'a>) -> Term<'a> {
        other.constant(self.into())
    }
}

impl<'a> Term<'a> {
    pub fn apply(self, op: BinaryOp, right: impl Operand<'a>) -> Self {
        self.apply_with(op, Flags::empty(), right)
    }

    /// Takes those of `flags` that the operation can have.
    pub fn apply_with(self, op: BinaryOp, flags: Flags, right: impl Operand<'a>) -> Self {
        self.scene.build(Op::Binary(op), flags & op.allowed_flags(), self.ty(), &[self, right.beside(self)])
    }

    pub fn compare(self, predicate: IntPredicate, right: impl Operand<'a>) -> Self {
        let ty = self.ty().with_scalar(Type::I1);
        self.scene.build(Op::ICmp(predicate), Flags::empty(), ty, &[self, right.beside(self)])
    }

    pub fn select(self, if_true: Self, if_false: Self) -> Self {
        self.scene.build(Op::Select, Flags::empty(), if_true.ty(), &[self, if_true, if_false])
    }

    pub fn convert(self, op: CastOp, ty: Type) -> Self {
        self.convert_with(op, Flags::empty(), ty)
    }

    pub fn convert_with(self, op: CastOp, flags: Flags, ty: Type) -> Self {
        if self.ty() == ty { self } else { self.scene.build(Op::Cast(op), flags & op.allowed_flags(), ty, &[self]) }
    }

    /// Truncates or extends an integer.
    pub fn resize(self, ty: Type, signed: bool) -> Self {
        let extension = if signed { CastOp::SExt } else { CastOp::ZExt };
        self.convert(if ty.scalar().int_width() < Some(self.width()) { CastOp::Trunc } else { extension }, ty)
    }

    /// Calls an intrinsic with this as its first argument, if the module has it for this type.
    pub fn call(self, function: Math, rest: &[Self]) -> Option<Self> {
        let Scene { context, .. } = self.scene;
        let (id, signature) = context.spares.get(function, self.ty())?;
        let callee = context.address_of(id);
        let operands: SmallVec<_, 4> =
            [self.scene.term(callee), self].into_iter().chain(rest.iter().copied()).collect();
        Some(self.scene.build(Op::Call(signature), Flags::empty(), self.ty(), &operands))
    }

    /// This instruction's operation and flags, on other operands.
    pub fn with_operands(self, operands: &[Self]) -> Self {
        self.scene.build(self.op().expect("the term is an instruction"), self.flags(), self.ty(), operands)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident),*) => {$(
        impl<'a, Right: Operand<'a>> std::ops::$trait<Right> for Term<'a> {
            type Output = Self;

            fn $method(self, right: Right) -> Self {
                self.apply(BinaryOp::$op, right)
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Sub, Mul mul Mul, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor);
operators!(Shl shl Shl, Shr shr LShr);

impl std::ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.inverted().unwrap_or_else(|| self ^ self.constant(-1))
    }
}

impl std::ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.constant(0) - self
    }
}
