//! Finding an existing value that equals an instruction, for every pass that wants to.
//!
//! The value may be more defined than the instruction: it stands in for `poison`, and picks a value for `undef`. It is
//! a constant or something that the instruction is computed from, so it is available wherever the instruction is.
//!
//! The rules speak of [`Term`]s, as those of `instcombine` do, and share with them what is [`Known`] about values.

mod compare;
mod conditions;
mod facts;
mod integers;
mod known;
mod others;
mod plan;
mod region;
mod sweep;
mod term;

use mini_ir::{Const, Editor, Flags, Inst, Op, Type, Value};
use smallvec::SmallVec;

pub(crate) use self::facts::Knowledge;
pub(crate) use self::known::Known;
pub(crate) use self::plan::Plan;
pub(crate) use self::region::Region;
pub(crate) use self::sweep::Sweep;
pub(crate) use self::term::{Scene, Term, either_order};

/// A constant or an existing value that `inst` can be replaced with. Nothing is edited.
pub fn simplify(editor: &Editor, inst: Inst) -> Option<Value> {
    Scene::new(editor, inst, None).term(inst).simplified().map(|simpler| simpler.value)
}

impl<'a> Term<'a> {
    /// What this instruction can be replaced with.
    pub(crate) fn simplified(self) -> Option<Self> {
        let simpler = match self.op()? {
            Op::Phi => others::phi(self),
            op if self.ty() == Type::VOID || op.is_terminator() || op.is_pad() => None,
            op => self.scene.simplify(op, self.flags(), self.ty(), &self.operands().collect::<SmallVec<_, 4>>()),
        };
        // Unreachable code may use itself.
        simpler.filter(|&simpler| simpler != self)
    }
}

impl<'a> Scene<'a> {
    /// A constant or an existing value that equals an operation, which need not be in the code.
    pub(crate) fn simplify(&'a self, op: Op, flags: Flags, ty: Type, operands: &[Term<'a>]) -> Option<Term<'a>> {
        if let Some(constant) = self.fold(op, flags, ty, operands) {
            return Some(constant);
        }
        let spreads_poison = matches!(op, Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Gep(_));
        if spreads_poison && operands.iter().any(|operand| operand.is_poison()) {
            return Some(self.term(Const::poison(ty)));
        }
        match (op, operands) {
            (Op::Binary(op), &[left, right]) if op.is_float() => others::float(op, flags, left, right),
            (Op::Binary(op), &[left, right]) if left.is_workable() => integers::binary(op, flags, left, right),
            (Op::FNeg, &[operand]) => (operand.op()? == Op::FNeg).then(|| operand.operand(0)),
            (Op::ICmp(predicate), &[left, right]) if left.is_workable() => compare::icmp(predicate, left, right),
            (Op::FCmp(predicate), &[left, right]) => compare::fcmp(predicate, flags, left, right),
            (Op::Select, &[condition, if_true, if_false]) => others::select(condition, if_true, if_false),
            (Op::Cast(op), &[source]) => others::cast(op, source, ty),
            (Op::Freeze, &[source]) => source.is_well_defined().then_some(source),
            (Op::Gep(source), &[base, ref indices @ ..]) if base.ty() == ty => others::gep(source, base, indices),
            (Op::ExtractValue(path), &[aggregate]) => others::member(aggregate, path),
            (Op::InsertValue(path), &[aggregate, member]) => others::with_member(aggregate, member, path),
            (Op::ExtractElement, &[vector, index]) => others::lane(vector, index),
            (Op::Call(signature), &[callee, ref arguments @ ..]) if !flags.contains(Flags::MUSTTAIL) => {
                integers::intrinsic(callee.as_math_callee(signature)?, ty, arguments)
            }
            _ => None,
        }
    }

    fn fold(&'a self, op: Op, flags: Flags, ty: Type, operands: &[Term<'a>]) -> Option<Term<'a>> {
        operands.iter().all(|operand| operand.is_constant()).then_some(())?;
        let constants: SmallVec<Const, 4> = operands.iter().filter_map(|operand| operand.value.as_const()).collect();
        self.context.fold(op, flags, ty, &constants).map(|constant| self.term(constant))
    }
}
