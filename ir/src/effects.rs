//! What an instruction may do besides computing its result.

use crate::attributes::{Facts, Has, Signature};
use crate::code::Code;
use crate::constant::ConstKind;
use crate::instruction::{Access, AtomicOrdering, BinaryOp, Flags, Op};
use crate::intern::Ident;
use crate::intrinsics::Intrinsic;
use crate::module::{Context, FunctionHeader};
use crate::value::{Inst, Value};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct ModRef: u8 {
        const READ = 1;
        const WRITE = 2;
    }
}

/// The `memory(...)` attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryEffects {
    pub arguments: ModRef,
    /// Memory that the module cannot name.
    pub inaccessible: ModRef,
    /// Everything else, `errno` included.
    pub other: ModRef,
}

impl MemoryEffects {
    pub const NONE: Self = Self::everywhere(ModRef::empty());
    pub const ANY: Self = Self::everywhere(ModRef::all());

    pub const fn everywhere(access: ModRef) -> Self {
        Self { arguments: access, inaccessible: access, other: access }
    }

    pub const fn arguments(access: ModRef) -> Self {
        Self { arguments: access, ..Self::NONE }
    }

    pub fn anywhere(self) -> ModRef {
        self.arguments | self.inaccessible | self.other
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            arguments: self.arguments | other.arguments,
            inaccessible: self.inaccessible | other.inaccessible,
            other: self.other | other.other,
        }
    }

    pub fn intersect(self, other: Self) -> Self {
        Self {
            arguments: self.arguments & other.arguments,
            inaccessible: self.inaccessible & other.inaccessible,
            other: self.other & other.other,
        }
    }

    /// Reads what the attribute's parentheses hold. Unknown words mean the worst.
    pub(crate) fn parse(text: &str) -> Self {
        let (mut effects, mut elsewhere) = (Self::NONE, Self::NONE);
        for part in text.split(',') {
            let (place, access) = part.split_once(':').unwrap_or(("", part));
            let access = match access.trim() {
                "none" => ModRef::empty(),
                "read" => ModRef::READ,
                "write" => ModRef::WRITE,
                _ => ModRef::all(),
            };
            match place.trim() {
                "" => (effects, elsewhere.inaccessible) = (Self::everywhere(access), ModRef::empty()),
                "argmem" => effects.arguments = access,
                "inaccessiblemem" => effects.inaccessible = access,
                "target_mem0" | "target_mem1" => elsewhere.inaccessible |= access,
                _ => elsewhere.other |= access,
            }
        }
        Self {
            inaccessible: effects.inaccessible | elsewhere.inaccessible,
            other: effects.other | elsewhere.other,
            ..effects
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    /// Volatile and ordered accesses count as both reading and writing.
    pub memory: ModRef,
    pub may_unwind: bool,
    pub may_not_return: bool,
}

impl Effects {
    /// Whether the instruction matters even if its result is unused.
    pub fn are_observable(self) -> bool {
        self.memory.contains(ModRef::WRITE) || self.may_stop()
    }

    /// Whether execution may fail to reach the next instruction.
    pub fn may_stop(self) -> bool {
        self.may_unwind || self.may_not_return
    }
}

/// A `call`, `invoke` or `callbr`, with what its own attributes and its callee's say together.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub callee: Value,
    pub arguments: &'a [Value],
    pub intrinsic: Option<Intrinsic>,
    signature: Signature,
    header: Option<&'a FunctionHeader>,
}

impl Call<'_> {
    pub fn facts(&self) -> Facts {
        let mut facts = self.signature.function.facts();
        if let Some(header) = self.header {
            let mut declared = header.facts();
            // Operand bundles may let the runtime do more than the callee does.
            if !self.signature.bundles.is_empty() && self.intrinsic != Some(Intrinsic::Hint) {
                declared.memory = MemoryEffects::ANY;
            }
            facts = facts.and(declared);
        }
        facts
    }

    pub fn result_facts(&self) -> Facts {
        self.signature.result.facts().and(self.header.map_or(Facts::NONE, |header| header.signature.result.facts()))
    }

    pub fn argument_facts(&self, index: usize) -> Facts {
        self.signature.params[index].facts().and(self.header.map_or(Facts::NONE, |header| header.param_facts(index)))
    }

    pub fn has_bundles(&self) -> bool {
        !self.signature.bundles.is_empty()
    }

    fn is_volatile_assembly(&self) -> bool {
        let is_volatile = |kind: ConstKind| matches!(kind, ConstKind::InlineAsm { options, .. } if options.bytes().starts_with(b"sideeffect"));
        self.callee.as_const().is_some_and(|callee| is_volatile(callee.kind()))
    }

    /// Whether this is a `memcpy`, `memmove` or `memset` marked volatile.
    pub fn is_volatile(&self) -> bool {
        matches!(self.intrinsic, Some(Intrinsic::MemTransfer | Intrinsic::MemSet))
            && self.arguments.last().and_then(|flag| flag.as_i64()) != Some(0)
    }

    fn effects(&self) -> Effects {
        let facts = self.facts();
        let mut memory = facts.memory.anywhere();
        if self.is_volatile_assembly() || self.is_volatile() {
            memory = ModRef::all();
        } else if memory.is_empty()
            && (0..self.arguments.len()).any(|at| self.argument_facts(at).has.contains(Has::BYVAL))
        {
            // The call itself makes the copy.
            memory = ModRef::READ;
        }
        Effects {
            memory,
            may_unwind: !facts.has.contains(Has::NOUNWIND),
            may_not_return: !facts.has.contains(Has::WILLRETURN),
        }
    }
}

impl Context {
    #[inline]
    pub fn call<'a>(&'a self, code: &'a Code, inst: Inst) -> Option<Call<'a>> {
        let signature = code.op(inst).signature()?;
        let operands = code.operands(inst);
        let header = self.called_function(operands[0]).filter(|header| header.signature.ty == signature.ty);
        let (arguments, intrinsic) =
            (&operands[1..=signature.params.len()], header.and_then(|header| header.intrinsic));
        Some(Call { callee: operands[0], arguments, intrinsic, signature, header })
    }

    /// Whether `call` calls the intrinsic of this name, at whatever types.
    pub fn is_call_of(&self, call: &Call, intrinsic: &str) -> bool {
        let name = call.callee.as_const().and_then(|callee| callee.as_global()).map(|id| self.globals[id].name);
        let Some(Ident::Named(name)) = name.filter(|_| call.intrinsic.is_some()) else { return false };
        name.bytes().strip_prefix(intrinsic.as_bytes()).is_some_and(|types| matches!(types, [] | [b'.', ..]))
    }

    pub fn intrinsic(&self, code: &Code, inst: Inst) -> Option<Intrinsic> {
        self.call(code, inst)?.intrinsic
    }

    #[inline]
    pub fn effects(&self, code: &Code, inst: Inst) -> Effects {
        let touching = |memory: ModRef| Effects { memory, may_unwind: false, may_not_return: false };
        let volatile = code.flags(inst).contains(Flags::VOLATILE);
        let accessing = |access: Access, plain: ModRef| {
            touching(if volatile || access.ordering > Some(AtomicOrdering::Unordered) { ModRef::all() } else { plain })
        };
        match code.op(inst) {
            Op::Load(access) => accessing(access, ModRef::READ),
            // The LangRef lets a volatile store stop the program, but not a volatile load.
            Op::Store(access) => Effects { may_not_return: volatile, ..accessing(access, ModRef::WRITE) },
            Op::CmpXchg(..) | Op::AtomicRmw(..) => Effects { may_not_return: volatile, ..touching(ModRef::all()) },
            Op::Fence(_) | Op::VaArg | Op::CatchPad | Op::CatchRet => touching(ModRef::all()),
            Op::Resume | Op::CleanupRet | Op::CatchSwitch { .. } => {
                Effects { may_unwind: true, ..touching(ModRef::empty()) }
            }
            _ => self.call(code, inst).map_or(touching(ModRef::empty()), |call| call.effects()),
        }
    }

    /// Whether an exception from `inst` may leave the function with no more of its code run. It skips a landing pad that
    /// neither catches it nor is a cleanup.
    pub fn may_unwind_to_caller(&self, code: &Code, inst: Inst) -> bool {
        let stops_all = |pad: Inst| {
            code.op(pad) != Op::LandingPad || code.flags(pad).contains(Flags::CLEANUP) || code.catches_all(pad)
        };
        let pad = || code.pad(code.successors(code.block_of(inst)).next_back()?);
        self.effects(code, inst).may_unwind && !(matches!(code.op(inst), Op::Invoke(_)) && pad().is_some_and(stops_all))
    }

    /// Whether `inst` can go once nothing uses its result.
    #[inline]
    pub fn is_removable(&self, code: &Code, inst: Inst) -> bool {
        let op = code.op(inst);
        !op.is_terminator() && !op.is_pad() && !self.effects(code, inst).are_observable()
    }

    /// Whether `inst` must keep its place among its like in a block. Arithmetic and plain loads need not.
    pub fn is_ordered(&self, code: &Code, inst: Inst) -> bool {
        match code.op(inst) {
            Op::Load(_) | Op::Binary(_) => self.effects(code, inst).are_observable(),
            Op::Call(_) => {
                !matches!(self.intrinsic(code, inst), Some(Intrinsic::Arithmetic(_)))
                    || !self.is_speculatable(code, inst)
            }
            _ => !self.is_speculatable(code, inst),
        }
    }

    /// Whether `inst` has no effect and no undefined behaviour, whatever its operands. No load qualifies.
    pub fn is_speculatable(&self, code: &Code, inst: Inst) -> bool {
        match code.op(inst) {
            Op::Binary(op @ (BinaryOp::UDiv | BinaryOp::URem | BinaryOp::SDiv | BinaryOp::SRem)) => {
                let divisor = code.operands(inst)[1].as_const().map(|divisor| match divisor.kind() {
                    ConstKind::Splat(lane) => lane,
                    _ => divisor,
                });
                let unsigned = matches!(op, BinaryOp::UDiv | BinaryOp::URem);
                divisor
                    .and_then(|divisor| divisor.as_int())
                    .is_some_and(|by| !by.is_zero() && (unsigned || by.signed() != -1))
            }
            Op::Binary(_)
            | Op::FNeg
            | Op::Cast(_)
            | Op::ICmp(_)
            | Op::FCmp(_)
            | Op::Select
            | Op::Freeze
            | Op::Gep(_) => true,
            Op::ExtractElement | Op::InsertElement | Op::ShuffleVector | Op::ExtractValue(_) | Op::InsertValue(_) => {
                true
            }
            Op::Call(_) => self.call(code, inst).is_some_and(|call| {
                let demands = |facts: Facts| facts.has.contains(Has::DEMANDING);
                call.facts().has & (Has::SPECULATABLE | Has::CONVERGENT) == Has::SPECULATABLE
                    && !call.effects().are_observable()
                    && !demands(call.result_facts())
                    && !(0..call.arguments.len()).any(|index| demands(call.argument_facts(index)))
            }),
            _ => false,
        }
    }
}

impl FunctionHeader {
    /// Whether the function may access memory at null, in address space 0.
    pub fn allows_null(&self) -> bool {
        self.signature.function.has("null_pointer_is_valid")
    }
}
