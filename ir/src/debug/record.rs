//! Debug records: statements about a source variable, made at a point between instructions.

use smallvec::SmallVec;

use super::expression::{Expression, Fragment};
use crate::constant::Const;
use crate::instruction::Op;
use crate::keyword::keywords;
use crate::metadata::{Md, Metadata};
use crate::types::Type;
use crate::value::Value;

keywords! {
    pub enum RecordKind {
        Value = "value", Declare = "declare", DeclareValue = "declare_value", Assign = "assign", Label = "label",
    }
}

/// Why an edit made a record say that its variable is unavailable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// An instruction of this kind went, and a debugger cannot recompute it.
    Erased(Op),
    /// The expression would be too long, or of a form that the record does not allow.
    Inexpressible,
    /// Its operand is no longer computed on every path to it.
    Undominated,
    /// The paths into a join give it different values, and no phi merges them.
    PathsDisagree,
    /// It was assigned in code that is now skipped.
    Bypassed,
    /// Its memory is out of date while the value is kept in a register.
    StaleMemory,
    /// It is known, but LLVM's back end might show something else for it.
    BackEndFault,
}

/// What `#dbg_assign` adds to `#dbg_value`.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub id: Md,
    /// `None` is written `!{}`.
    pub address: Option<Value>,
    pub expression: Expression,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub kind: RecordKind,
    /// The variable, or the label.
    pub subject: Md,
    pub location: Md,
    pub operands: SmallVec<Value, 4>,
    /// Whether the operands are a `!DIArgList`. If not, the expression starts with the operand on its stack.
    pub is_list: bool,
    pub expression: Expression,
    pub assignment: Option<Box<Assignment>>,
    /// Set on a `#dbg_value` that was a `#dbg_declare`: every store to its memory assigns the variable.
    pub(crate) was_declare: bool,
    /// Not part of the text, so it is known only for edits made since the module was read.
    pub loss: Option<Loss>,
}

/// A source variable in one inlined copy of its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    pub node: Md,
    pub inlined_at: Option<Md>,
}

impl Record {
    pub fn new(kind: RecordKind, subject: Md, location: Md, operand: Option<Value>, expression: Expression) -> Self {
        let operands = SmallVec::from(operand.as_slice());
        Self {
            kind,
            subject,
            location,
            operands,
            is_list: false,
            expression,
            assignment: None,
            was_declare: false,
            loss: None,
        }
    }

    /// A `#dbg_value` about the same variable as this record.
    pub(crate) fn restated(&self, operand: Value, body: &[u64], fragment: Option<Fragment>) -> Self {
        Self::new(RecordKind::Value, self.subject, self.location, Some(operand), Expression::of(body, fragment))
    }

    /// A `#dbg_value` that says that this record's part of the variable is unavailable.
    pub fn ended(&self, loss: Loss) -> Self {
        self.ended_in(self.expression.fragment(), loss)
    }

    pub(crate) fn ended_in(&self, fragment: Option<Fragment>, loss: Loss) -> Self {
        Self { loss: Some(loss), ..self.restated(Const::poison(Type::I1).into(), &[], fragment) }
    }

    /// Makes this record say that the variable is unavailable.
    pub(crate) fn end(&mut self, ty: Type, loss: Loss) {
        self.loss = Some(loss);
        (self.operands, self.is_list, self.was_declare) = (SmallVec::from([Const::poison(ty).into()]), false, false);
        self.expression = Expression::of(&[], self.expression.fragment());
    }

    /// Whether the record gives the variable a value from here on, as opposed to a home for all time.
    #[inline]
    pub fn is_assignment(&self) -> bool {
        matches!(self.kind, RecordKind::Value | RecordKind::Assign)
    }

    pub fn is_unavailable(&self) -> bool {
        (self.operands.is_empty() && self.expression.body().is_empty())
            || self.operands.iter().any(|operand| operand.is_undefined())
    }

    #[inline]
    pub fn variable(&self, metadata: &Metadata) -> Variable {
        Variable {
            node: self.subject,
            inlined_at: metadata.location(self.location).and_then(|at| at.inlined_at.expand()),
        }
    }

    /// The operands, and an assignment's address.
    #[inline]
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.operands.iter().copied().chain(self.assignment.as_ref().and_then(|assignment| assignment.address))
    }

    #[inline]
    pub(crate) fn map_values(&mut self, map: impl Fn(Value) -> Value) {
        let address = self.assignment.as_mut().and_then(|assignment| assignment.address.as_mut());
        self.operands.iter_mut().chain(address).for_each(|value| *value = map(*value));
    }
}
