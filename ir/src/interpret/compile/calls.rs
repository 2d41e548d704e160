//! From a call to steps. Most intrinsics become arithmetic here, and never reach a call at all.

use smallvec::SmallVec;

use super::instructions::{operation_named, plain};
use super::{Compiler, Missing};
use crate::interpret::intrinsics::{self, Lanewise};
use crate::interpret::shape::scalar_width;
use crate::interpret::step::{CallSite, Operation, Rare, Step, Typed};
use crate::interpret::word::Word;
use crate::interpret::{Ending, libc};
use crate::{BinaryOp, Call, Const, ConstKind, Has, Inst, Intrinsic, Op, Type};

/// `llvm.umax.v4i32` and `llvm.x86.sse2.pslli.w` without `llvm.` and their suffixes.
fn stem(name: &str) -> String {
    let is_suffix = |word: &&str| {
        word.len() <= 2 && name.contains(".x86.")
            || word.starts_with(|first: char| "ifpvn".contains(first) || first.is_ascii_digit())
                && word.contains(|next: char| next.is_ascii_digit())
    };
    name.split('.')
        .skip(1)
        .enumerate()
        .take_while(|(index, word)| *index == 0 || !is_suffix(word))
        .map(|(_, word)| word)
        .collect::<Vec<_>>()
        .join(".")
}

impl Compiler<'_> {
    pub(super) fn call(&mut self, inst: Inst, to: Typed) -> Result<(), Missing> {
        let context = &self.program.module.context;
        let call = context.call(self.code, inst).expect("the instruction is a call");
        if let Some(ConstKind::InlineAsm { template, .. }) = call.callee.as_const().map(Const::kind) {
            // An empty template is only a barrier to optimisation.
            return if template.is("") && to.1 == Type::VOID { Ok(()) } else { Err("inline assembly".into()) };
        }
        let arguments: SmallVec<Typed, 4> =
            call.arguments.iter().map(|&argument| self.typed(argument)).collect::<Result<_, _>>()?;
        let declared =
            call.callee.as_const().and_then(Const::as_global).filter(|&id| self.program.module.body_of(id).is_none());
        let mut name = declared.map_or(String::new(), |id| context.globals[id].name.to_string());
        if call.intrinsic.is_none() {
            self.mark_stop(inst);
        } else if self.intrinsic(&call, &stem(&name), to, &arguments)?.is_some() {
            return Ok(());
        } else {
            name = format!("llvm.{}", stem(&name));
            libc::find(&name).ok_or_else(|| format!("the intrinsic {name}"))?;
        }

        let signature = self.code.op(inst).signature().expect("the instruction is a call");
        let words = arguments.iter().flat_map(|&(first, ty)| first..first + self.word_count(ty)).collect();
        let is_plain = !signature.types().2
            && !(0..arguments.len()).any(|index| call.argument_facts(index).has.contains(Has::BYVAL));
        let is_direct = |&id: &crate::GlobalId| {
            is_plain
                && context.globals[id]
                    .as_function()
                    .is_some_and(|header| header.is_defined && header.signature.ty == signature.ty)
        };
        let site = CallSite {
            direct: call.callee.as_const().and_then(Const::as_global).filter(is_direct),
            result_type: to.1,
            declared_words: signature.types().1.iter().map(|&ty| self.word_count(ty) as usize).sum(),
            callee: self.register(call.callee)?,
            signature,
            arguments,
            words,
            is_plain,
            result: to.0,
            library: libc::find(&name),
        };
        self.routine.calls.push(site);
        self.emit(Step::Call(self.routine.calls.len() as u32 - 1));
        Ok(())
    }

    /// `None` if it is not one that can be done in place.
    fn intrinsic(&mut self, call: &Call, name: &str, to: Typed, arguments: &[Typed]) -> Result<Option<()>, Missing> {
        let integer = intrinsics::integer(name)
            .filter(|found| found.1 == arguments.len())
            .map(|found| Operation::Intrinsic(Lanewise::Integer(found.0)));
        let real = intrinsics::real(name)
            .filter(|found| found.1 == arguments.len())
            .map(|found| Operation::Intrinsic(Lanewise::Real(found.0)));
        let lanes = |value: Typed| value.1.lanes().map_or(0, |lanes| lanes.0);
        match (name, arguments, integer.or(real)) {
            ("lifetime.start" | "lifetime.end", &[.., (address, _)], _) => {
                match call
                    .arguments
                    .last()
                    .and_then(|object| object.as_inst())
                    .filter(|&object| self.cells.contains(object))
                    .map(|cell| self.code.op(cell))
                {
                    Some(Op::Alloca(ty, _)) => {
                        let nothing = self.register(Const::undef(ty))?;
                        self.copy(address, nothing, 1);
                    }
                    _ => self.emit_rare(Rare::Lifetime { address, begins: name == "lifetime.start" }),
                }
            }
            ("assume", ..) => return Ok(None),
            ("prefetch" | "donothing" | "va_end" | "invariant.end" | "fake.use", ..) => {}
            _ if call.intrinsic == Some(Intrinsic::Hint) => {}
            ("trap" | "ubsantrap" | "debugtrap", ..) => self.emit_rare(Rare::End(Ending::Aborted)),
            (
                "expect"
                | "expect.with.probability"
                | "threadlocal.address"
                | "launder.invariant.group"
                | "strip.invariant.group",
                &[value, ..],
                _,
            ) if value.1 == to.1 => {
                self.copy(to.0, value.0, self.word_count(to.1));
            }
            ("is.constant" | "invariant.start", ..) if self.word_count(to.1) == 1 => {
                let zero = self.preset(&[Word::new(0)]);
                self.copy(to.0, zero, 1);
            }
            ("objectsize", &[(address, _), _, ..], _) if self.word_count(to.1) == 1 => {
                let unknown = if call.arguments[1].as_i64() == Some(0) { u64::MAX } else { 0 };
                self.emit_rare(Rare::ObjectSize { to, address, unknown });
            }
            ("fptosi.sat" | "fptoui.sat", &[_], _) => {
                let saturate =
                    Lanewise::Saturate { width: scalar_width(to.1.scalar()), is_signed: name == "fptosi.sat" };
                self.lanewise(Operation::Intrinsic(saturate), to, arguments);
            }
            // Unfused, as on a processor without FMA.
            ("fmuladd", &[left, right, addend], _) => {
                self.lanewise(plain(Op::Binary(BinaryOp::FMul)), to, &[left, right]);
                self.lanewise(plain(Op::Binary(BinaryOp::FAdd)), to, &[to, addend]);
            }
            (_, [start @ .., vector], _)
                if let Some(operation) = name.strip_prefix("vector.reduce.").and_then(operation_named) =>
            {
                let mut values = start
                    .iter()
                    .copied()
                    .chain((0..lanes(*vector)).map(|lane| self.lane(*vector, lane)))
                    .collect::<Vec<_>>()
                    .into_iter();
                self.copy(to.0, values.next().ok_or("a reduction of nothing")?.0, self.word_count(to.1));
                values.for_each(|value| self.scalar(operation, to, &[to, value]));
            }
            (_, _, Some(overflows)) if name.ends_with(".with.overflow") && to.1.member_count() == Some(2) => {
                self.lanewise(operation_named(&name[1..4]).ok_or(name)?, self.member(to, &[0]), arguments);
                self.lanewise(overflows, self.member(to, &[1]), arguments);
            }
            ("x86.sse2.pmadd", &[left, right], Some(operation)) if 2 * lanes(to) == lanes(left) => {
                for lane in 0..lanes(to) {
                    let pairs = [(left, 0), (left, 1), (right, 0), (right, 1)]
                        .map(|(vector, odd)| self.lane(vector, 2 * lane + odd));
                    self.scalar(operation, self.lane(to, lane), &pairs);
                }
            }
            (_, &[low, high], Some(operation)) if name.starts_with("x86.sse2.pack") && lanes(to) == 2 * lanes(low) => {
                for lane in 0..lanes(to) {
                    self.scalar(
                        operation,
                        self.lane(to, lane),
                        &[self.lane(if lane < lanes(low) { low } else { high }, lane % lanes(low))],
                    );
                }
            }
            (_, _, Some(operation))
                if to.1.is_sized() && arguments.iter().all(|&argument| [0, lanes(to)].contains(&lanes(argument))) =>
            {
                self.lanewise(operation, to, arguments)
            }
            _ => return Ok(None),
        }
        Ok(Some(()))
    }
}
