//! From instructions to polynomials.

use mini_ir::{BinaryOp, CastOp, Flags, GepOffsets, Inst, Op, Value};
use smallvec::SmallVec;

use super::{Atom, Cache, Extension, Polynomial, ScalarEvolution};
use crate::analysis::{Loop, Subject};

/// How many instructions may lie between a header phi and its next value, or make up an invariant step.
const MAX_CHAIN: usize = 16;

enum Stop {
    /// This operand must be evaluated first. The work is then retried, so that long chains need no recursion.
    Needs(Value, Extension),
    /// Nothing is known about the value but that it is itself.
    Opaque,
}

type Attempt = Result<Polynomial, Stop>;

pub(super) struct Evaluator<'a> {
    pub(super) subject: Subject<'a>,
    pub(super) evolution: &'a ScalarEvolution,
    pub(super) cache: &'a mut Cache,
}

impl Extension {
    /// The flag under which extending a sum or product is the same as extending its operands.
    pub fn no_wrap_flag(self) -> Flags {
        match self {
            Self::None => Flags::empty(),
            Self::Sign => Flags::NSW,
            Self::Zero => Flags::NUW,
        }
    }
}

impl Evaluator<'_> {
    pub(super) fn evaluate(&mut self, value: Value, extension: Extension) -> Option<Polynomial> {
        let mut pending = SmallVec::<_, 16>::new();
        loop {
            let (value, extension) = match (self.operand(value, extension), pending.last()) {
                (Ok(known), _) => return Some(known),
                (Err(Stop::Opaque), _) => return None,
                (Err(Stop::Needs(value, extension)), None) | (_, Some(&(value, extension))) => (value, extension),
            };
            let result = match self.attempt(value, extension) {
                Ok(polynomial) if polynomial.is_small() => Some(polynomial),
                Err(Stop::Needs(operand, extension)) => {
                    pending.push((operand, extension));
                    continue;
                }
                _ => self.opaque(value, extension),
            };
            self.cache.insert((value, extension), result);
            pending.pop();
        }
    }

    fn own_width(&self, value: Value) -> Option<u32> {
        let (ty, layout) = (self.subject.code.type_of(value), &self.subject.context.layout);
        ty.int_width()
            .or_else(|| layout.is_plain_pointer(ty).then(|| layout.pointer_width(ty)))
            .filter(|&width| width <= 64)
    }

    fn width(&self, value: Value, extension: Extension) -> Result<u32, Stop> {
        self.own_width(value).map(|width| if extension == Extension::None { width } else { 64 }).ok_or(Stop::Opaque)
    }

    fn opaque(&self, value: Value, extension: Extension) -> Option<Polynomial> {
        let can_be_atom = value.as_const().is_none_or(|constant| constant.as_global().is_some());
        self.width(value, extension)
            .ok()
            .filter(|_| can_be_atom)
            .map(|width| Polynomial::of_atom(width, Atom::Value(value, extension)))
    }

    fn operand(&self, value: Value, extension: Extension) -> Attempt {
        let own_width = self.own_width(value).ok_or(Stop::Opaque)?;
        let extension = if own_width == 64 { Extension::None } else { extension };
        match (value.as_int(), self.cache.get(&(value, extension))) {
            (Some(int), _) => {
                let constant = if extension == Extension::Zero { int.unsigned() as i64 } else { int.signed() as i64 };
                Ok(Polynomial::of_constant(self.width(value, extension)?, constant))
            }
            (None, Some(known)) => known.clone().ok_or(Stop::Opaque),
            (None, None) => Err(Stop::Needs(value, extension)),
        }
    }

    /// An operand extended or truncated to `width`.
    fn resized(&self, value: Value, extension: Extension, width: u32) -> Attempt {
        let needs_extension = self.own_width(value) < Some(width);
        Ok(self
            .operand(value, if needs_extension { extension } else { Extension::None })?
            .truncated(self.subject.code, width))
    }

    fn attempt(&self, value: Value, extension: Extension) -> Attempt {
        let (code, width) = (self.subject.code, self.width(value, extension)?);
        // Unreachable code may refer to itself.
        if code.defining_block(value).is_some_and(|block| !self.evolution.dominators.is_reachable(block)) {
            return Err(Stop::Opaque);
        } else if let Some(phi) = value.as_inst().filter(|&inst| code.op(inst) == Op::Phi) {
            return self.induction_variable(phi, extension);
        }
        let (op, flags, operands) = code.operation(value).ok_or(Stop::Opaque)?;
        let operand = |index: usize| self.operand(operands[index], extension);
        let distributes = flags.contains(extension.no_wrap_flag());
        match op {
            Op::Binary(BinaryOp::Add) if distributes => Ok(operand(0)?.plus(&operand(1)?)),
            Op::Binary(BinaryOp::Or) if flags.contains(Flags::DISJOINT) => Ok(operand(0)?.plus(&operand(1)?)),
            Op::Binary(BinaryOp::Sub) if distributes => Ok(operand(0)?.minus(&operand(1)?)),
            Op::Binary(BinaryOp::Mul) if distributes => Ok(operand(0)?.times(&operand(1)?)),
            Op::Binary(BinaryOp::Shl) if distributes => match operands[1].as_i64() {
                Some(amount @ 0..64) => Ok(operand(0)?.scaled(1 << amount)),
                _ => Err(Stop::Opaque),
            },
            Op::Cast(CastOp::Trunc) if distributes => self.resized(operands[0], extension, width),
            Op::Cast(CastOp::SExt) if extension != Extension::Zero => self.resized(operands[0], Extension::Sign, width),
            Op::Cast(CastOp::ZExt) => {
                // A value known not to be negative extends either way, and front ends mark more as `nsw` than as `nuw`.
                self.resized(
                    operands[0],
                    if flags.contains(Flags::NNEG) { Extension::Sign } else { Extension::Zero },
                    width,
                )
            }
            Op::Cast(CastOp::BitCast) if code.type_of(operands[0]) == code.type_of(value) => operand(0),
            Op::Gep(source) if extension == Extension::None => {
                Ok(operand(0)?.plus(&self.offset(source, &operands[1..], width)?))
            }
            _ => Err(Stop::Opaque),
        }
    }

    fn offset(&self, source: mini_ir::Type, indices: &[Value], width: u32) -> Attempt {
        let offsets = GepOffsets::new(&self.subject.context.layout, source, indices).ok_or(Stop::Opaque)?;
        let add = |sum: Polynomial, &(index, scale): &(Value, i64)| {
            Ok(sum.plus_scaled(&self.resized(index, Extension::Sign, width)?, scale))
        };
        offsets.scaled.iter().try_fold(Polynomial::of_constant(width, offsets.constant), add)
    }

    /// A header phi whose next value is itself plus something invariant.
    fn induction_variable(&self, phi: Inst, extension: Extension) -> Attempt {
        let code = self.subject.code;
        let within = self.evolution.loops.loop_with_header(code.block_of(phi)).ok_or(Stop::Opaque)?;
        let from = |inside: bool| {
            let values = code.incoming(phi).filter(|entry| within.contains(entry.1) == inside).map(|entry| entry.0);
            mini_ir::sole(values).ok_or(Stop::Opaque)
        };
        let (start, next) = (from(false)?, from(true)?);
        let stride = match self.stride(phi, next, extension, within) {
            Err(Stop::Opaque) if extension != Extension::None => {
                let step = self.stride(phi, next, Extension::None, within)?.as_constant().ok_or(Stop::Opaque)?;
                let is_held_back =
                    self.evolution.exit_prevents_wrap(self.subject, within, [start, phi.into(), next], step, extension);
                is_held_back.then(|| Polynomial::of_constant(64, step)).ok_or(Stop::Opaque)?
            }
            other => other?,
        };
        let iteration = Polynomial::of_atom(stride.width(), Atom::Iteration(within.header()));
        Ok(self.operand(start, extension)?.plus(&stride.times(&iteration)))
    }

    /// Sums what is added on the way from `phi` to `next`. The chain may pass through wider types, as C's do.
    fn stride(&self, phi: Inst, mut next: Value, extension: Extension, within: Loop) -> Attempt {
        let (code, width) = (self.subject.code, self.width(phi.into(), extension)?);
        let is_invariant = |value: &Value| self.is_plainly_invariant(*value, within, &mut { MAX_CHAIN });
        let mut total = Polynomial::of_constant(width, 0);
        for _ in 0..MAX_CHAIN {
            let inst = next
                .as_inst()
                .filter(|_| within.defines(code, next) && self.own_width(next) >= self.own_width(phi.into()));
            let inst = inst.ok_or(Stop::Opaque)?;
            let distributes = code.flags(inst).contains(extension.no_wrap_flag());
            let step = |value: Value| self.resized(value, extension, width);
            (next, total) = match (code.op(inst), code.operands(inst)) {
                _ if inst == phi => return Ok(total),
                (Op::Binary(BinaryOp::Add), &[left, right]) if distributes && is_invariant(&right) => {
                    (left, total.plus(&step(right)?))
                }
                (Op::Binary(BinaryOp::Add), &[left, right]) if distributes && is_invariant(&left) => {
                    (right, total.plus(&step(left)?))
                }
                (Op::Binary(BinaryOp::Sub), &[left, right]) if distributes && is_invariant(&right) => {
                    (left, total.minus(&step(right)?))
                }
                (Op::Cast(CastOp::Trunc | CastOp::SExt | CastOp::ZExt), &[source]) if extension == Extension::None => {
                    (source, total)
                }
                (Op::Gep(source), &[base, ref indices @ ..])
                    if extension == Extension::None && indices.iter().all(is_invariant) =>
                {
                    (base, total.plus(&self.offset(source, indices, width)?))
                }
                _ => break,
            };
        }
        Err(Stop::Opaque)
    }

    /// Decided without evaluating anything, which could lead back to the phi in question.
    fn is_plainly_invariant(&self, value: Value, within: Loop, budget: &mut usize) -> bool {
        let code = self.subject.code;
        let Some(inst) = value.as_inst().filter(|_| within.defines(code, value)) else { return true };
        *budget = budget.saturating_sub(1);
        *budget > 0
            && matches!(code.op(inst), Op::Binary(_) | Op::Cast(_))
            && code.operands(inst).iter().all(|&operand| self.is_plainly_invariant(operand, within, budget))
    }
}
