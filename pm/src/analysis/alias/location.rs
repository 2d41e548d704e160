//! A range of memory, taken apart into the object that it lies in and its offset from a base.

use mini_ir::metadata::Attachments;
use mini_ir::{
    Align, Attribute, BinaryOp, CastOp, Code, Flags, GepOffsets, GlobalKind, Has, Inst, Int, Linkage, Op, Type, Value,
    ValueKind, alloca_size,
};
use smallvec::SmallVec;

use crate::analysis::Subject;

/// How many definitions are looked through for one pointer.
const MAX_STEPS: usize = 24;

/// What is known about the value that a pointer is derived from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ObjectKind {
    Alloca,
    /// The result of a call marked `noalias`, such as `malloc`.
    Allocation,
    /// A `noalias` or `byval` argument.
    Exclusive,
    Global,
    /// Given by the caller, so it is none of the local objects.
    Argument,
    /// One of several globals and such arguments.
    Outer,
    /// Loaded or returned by a call, so it can point only at what has escaped.
    Fetched,
    Unknown,
}

impl ObjectKind {
    pub(super) fn of(Subject { context, header, code }: Subject, object: Value) -> Self {
        match object.kind() {
            ValueKind::Argument(index)
                if header.param_facts(index as usize).has.intersects(Has::NOALIAS | Has::BYVAL) =>
            {
                Self::Exclusive
            }
            ValueKind::Argument(_) => Self::Argument,
            ValueKind::Const(constant) => match constant.as_global().map(|id| &context.globals[id].kind) {
                Some(GlobalKind::Variable { .. } | GlobalKind::Function(_)) => Self::Global,
                _ => Self::Fetched,
            },
            ValueKind::Inst(inst) => match (code.op(inst), context.call(code, inst)) {
                (Op::Alloca(..), _) => Self::Alloca,
                (_, Some(call)) if call.result_facts().has.contains(Has::NOALIAS) => Self::Allocation,
                (Op::Load(_) | Op::Cast(CastOp::IntToPtr) | Op::ExtractValue(_), _) | (_, Some(_)) => Self::Fetched,
                _ => Self::Unknown,
            },
            ValueKind::Block(_) => Self::Unknown,
        }
    }

    fn of_any(subject: Subject, objects: &[Value]) -> Self {
        use ObjectKind::{Argument, Fetched, Global, Outer};
        let either = |first: Self, second: Self| match (first, second) {
            (Argument, Argument) => Argument,
            (Argument | Global | Outer, Argument | Global | Outer) => Outer,
            (Argument | Global | Outer | Fetched, Argument | Global | Outer | Fetched) => Fetched,
            _ => Self::Unknown,
        };
        objects.iter().map(|&object| Self::of(subject, object)).reduce(either).unwrap_or(Self::Unknown)
    }

    /// Whether no caller or global has a pointer to it, at least until it escapes.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Alloca | Self::Allocation | Self::Exclusive)
    }

    /// Whether it is an object of its own, apart from all other identified ones.
    pub fn is_identified(self) -> bool {
        self.is_local() || self == Self::Global
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MemoryLocation {
    /// The address is `base + offset`, plus each index times its scale.
    pub base: Value,
    pub offset: i64,
    pub indices: SmallVec<(Value, i64), 2>,
    /// `None` for any bytes of the object, before or after the address.
    pub size: Option<u64>,
    /// What `base` is derived from, phis and selects looked through.
    pub object: Value,
    pub kind: ObjectKind,
    /// The access's metadata, for `!tbaa`, `!alias.scope` and `!noalias`.
    pub tags: Attachments,
}

impl MemoryLocation {
    pub fn new(subject: Subject, pointer: Value, size: Option<u64>) -> Self {
        let (code, layout) = (subject.code, &subject.context.layout);
        let (mut base, mut offset, mut indices) = (pointer, 0i64, SmallVec::new());
        for _ in 0..MAX_STEPS {
            base = match address_operation(code, base) {
                Some((Op::Cast(CastOp::BitCast), _, operands)) => operands[0],
                Some((Op::Gep(source), _, operands)) if code.type_of(base).is_pointer() => {
                    let Some(step) = GepOffsets::new(layout, source, &operands[1..]) else { break };
                    offset = offset.wrapping_add(step.constant);
                    for (index, scale) in step.scaled {
                        let (index, addend) = split_addend(code, index);
                        offset = offset.wrapping_add(addend.wrapping_mul(scale));
                        indices.push((index, scale));
                    }
                    operands[0]
                }
                _ => break,
            };
        }
        let offset = Int::new(layout.index_width(code.type_of(pointer)).min(64), offset.into()).signed() as i64;
        let (object, kind) = object_behind(subject, base);
        Self { base, offset, indices, size, object, kind, tags: Attachments::NONE }
    }

    /// Adds `index` times `scale` to the address.
    pub fn add_index(&mut self, code: &Code, index: Value, scale: i64) {
        let (rest, addend) = split_addend(code, index);
        let addend = addend.wrapping_add(rest.as_i64().unwrap_or(0));
        self.offset = self.offset.wrapping_add(addend.wrapping_mul(scale));
        self.indices.extend(rest.as_i64().is_none().then_some((rest, scale)));
    }

    /// What a load, store, `cmpxchg` or `atomicrmw` accesses.
    pub fn accessed_by(subject: Subject, inst: Inst) -> Option<Self> {
        let code = subject.code;
        let (pointer, ty) = match (code.op(inst), code.operands(inst)) {
            (Op::Load(_), &[pointer]) => (pointer, code.type_of(inst)),
            (Op::Store(_), &[value, pointer]) | (Op::CmpXchg(..) | Op::AtomicRmw(..), &[pointer, value, ..]) => {
                (pointer, code.type_of(value))
            }
            _ => return None,
        };
        Some(Self {
            tags: code.attachments(inst),
            ..Self::new(subject, pointer, subject.context.layout.store_size(ty))
        })
    }

    /// The bytes relative to `base`, if they are known.
    pub fn range(&self) -> Option<std::ops::Range<i64>> {
        self.indices.is_empty().then_some(self.offset..self.offset.checked_add_unsigned(self.size?)?)
    }

    /// The answer, if the two differ by a constant, or if their indices step over the difference.
    pub(super) fn overlaps(&self, other: &Self) -> Option<bool> {
        let (size, other_size) = self.size.zip(other.size).filter(|_| self.base == other.base)?;
        let distance = i128::from(other.offset) - i128::from(self.offset);
        if self.indices == other.indices {
            return Some(distance < size.into() && -distance < other_size.into());
        }
        // Only a power of two still divides the steps once they have wrapped, as they may from 2^16 on.
        let scales = self.indices.iter().chain(&other.indices).fold(1 << 16, |bits, &(_, scale)| bits | scale);
        let period = 1i128 << scales.trailing_zeros();
        let phase = distance.rem_euclid(period);
        (phase >= size.into() && period - phase >= other_size.into()).then_some(false)
    }

    /// Whether the object is an argument whose memory is a variable of this function: `byval` or `sret`.
    pub fn is_callers_copy(&self, subject: Subject) -> bool {
        self.copied_type(subject).is_some()
    }

    fn copied_type(&self, subject: Subject) -> Option<Type> {
        let ValueKind::Argument(index) = self.object.kind() else { return None };
        subject.header.signature.params[index as usize].attributes().iter().find_map(|attribute| match *attribute {
            Attribute::Typed(name, ty) if name.is("byval") || name.is("sret") => Some(ty),
            _ => None,
        })
    }

    fn global<'a>(&self, subject: Subject<'a>) -> Option<&'a mini_ir::Global> {
        Some(&subject.context.globals[self.object.as_const()?.as_global()?])
    }

    /// Whether the object is an argument with one of these attributes.
    pub fn is_argument_with(&self, subject: Subject, any: Has) -> bool {
        matches!(self.object.kind(), ValueKind::Argument(index) if subject.header.param_facts(index as usize).has.intersects(any))
    }

    /// Whether the object is a constant global.
    pub fn is_constant(&self, subject: Subject) -> bool {
        self.global(subject).is_some_and(|global| matches!(global.kind, GlobalKind::Variable { constant: true, .. }))
    }

    /// Whether the object is an alloca that lasts until the function returns.
    pub fn is_in_frame(&self, Subject { code, .. }: Subject) -> bool {
        let is_fixed =
            |alloca: Inst| code.block_of(alloca) == code.entry() && code.operands(alloca)[0].as_const().is_some();
        self.kind == ObjectKind::Alloca && self.object.as_inst().is_some_and(is_fixed)
    }

    /// Whether an access with this alignment is defined anywhere in the function.
    pub fn is_dereferenceable(&self, subject: Subject, align: Align) -> bool {
        let fits = |(size, known): (u64, Align)| {
            known.at_offset(self.offset) >= align
                && self.range().is_some_and(|range| range.start >= 0 && range.end as u64 <= size)
        };
        self.base == self.object && self.extent(subject).is_some_and(fits)
    }

    /// The whole size of an alloca, or of a global that is defined here for good.
    pub(super) fn object_size(&self, subject: Subject) -> Option<u64> {
        let is_final = |global: &mini_ir::Global| {
            matches!(global.kind, GlobalKind::Variable { initializer: Some(_), .. }) && global.linkage.is_local()
        };
        (self.kind == ObjectKind::Alloca || self.global(subject).is_some_and(is_final)).then_some(())?;
        // A load may run over into the padding that the object's alignment guarantees.
        self.extent(subject).and_then(|(size, align)| size.checked_next_multiple_of(align.bytes()))
    }

    /// How many bytes are known to be at the object, and its alignment.
    fn extent(&self, subject: Subject) -> Option<(u64, Align)> {
        let (code, layout) = (subject.code, &subject.context.layout);
        match self.object.kind() {
            ValueKind::Argument(index) => {
                let facts = subject.header.param_facts(index as usize);
                let copied = self.copied_type(subject).and_then(|ty| layout.store_size(ty));
                Some((copied.unwrap_or(facts.dereferenceable), facts.align))
            }
            ValueKind::Inst(inst) => {
                let Op::Alloca(_, align) = code.op(inst) else { return None };
                Some((alloca_size(code, layout, inst).filter(|_| self.is_in_frame(subject))?, align))
            }
            _ => {
                let global = self.global(subject).filter(|global| global.linkage != Linkage::ExternWeak)?;
                let GlobalKind::Variable { ty, .. } = global.kind else { return None };
                ty.is_sized()
                    .then(|| Some((layout.store_size(ty)?, global.align.unwrap_or_else(|| layout.abi_align(ty)))))?
            }
        }
    }
}

/// An index as a value that sign-extends to the same, less a constant.
fn split_addend(code: &Code, index: Value) -> (Value, i64) {
    let definition = |value: Value| value.as_inst().map(|inst| (code.op(inst), code.flags(inst), code.operands(inst)));
    let index = match definition(index) {
        Some((Op::Cast(CastOp::SExt), _, &[source])) => source,
        Some((Op::Cast(CastOp::ZExt), Flags::NNEG, &[source])) => source,
        _ => index,
    };
    let split = match definition(index) {
        Some((Op::Binary(BinaryOp::Add), flags, &[rest, addend]))
            if flags.contains(Flags::NSW) || code.type_of(index).int_width() >= Some(64) =>
        {
            addend.as_i64().map(|addend| (rest, addend))
        }
        _ => None,
    };
    split.unwrap_or((index, 0))
}

/// As [`Code::operation`], but only for those that may pass an address on.
#[inline]
fn address_operation(code: &Code, value: Value) -> Option<(Op, Flags, SmallVec<Value, 4>)> {
    let passes_on = |inst: Inst| matches!(code.op(inst), Op::Gep(_) | Op::Cast(_) | Op::Select | Op::Phi);
    value.as_inst().is_none_or(passes_on).then(|| code.operation(value))?
}

fn object_behind(subject: Subject, base: Value) -> (Value, ObjectKind) {
    if address_operation(subject.code, base).is_none() {
        return (base, ObjectKind::of(subject, base));
    }
    match underlying_objects(subject, base).as_deref() {
        Some(&[object]) => (object, ObjectKind::of(subject, object)),
        Some(several) => (base, ObjectKind::of_any(subject, several)),
        None => (base, ObjectKind::Unknown),
    }
}

/// The values that the paths through phis, selects and offsets lead back to.
fn underlying_objects(Subject { code, .. }: Subject, base: Value) -> Option<SmallVec<Value, 4>> {
    let (mut seen, mut found): (SmallVec<Value, 8>, _) = (SmallVec::from([base]), SmallVec::new());
    for next in 0..MAX_STEPS {
        let Some(&value) = seen.get(next) else { return Some(found) };
        let is_phi = |inst: &Inst| code.op(*inst) == Op::Phi;
        if value.as_inst().filter(is_phi).is_some_and(|phi| code.incoming(phi).len() > MAX_STEPS) {
            return None;
        }
        let sources: SmallVec<Value, 4> = match address_operation(code, value) {
            Some((Op::Gep(_) | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast), _, operands)) => {
                SmallVec::from([operands[0]])
            }
            Some((Op::Select, _, operands)) => operands[1..].into(),
            Some((Op::Phi, _, operands)) => operands.into_iter().step_by(2).collect(),
            _ => {
                found.push(value);
                continue;
            }
        };
        for source in sources {
            seen.extend((!seen.contains(&source)).then_some(source));
        }
    }
    None
}
