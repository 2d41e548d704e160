//! Alias analysis: whether two accesses may touch the same bytes, and what an instruction may do to some.
//!
//! An SSA value that two locations share is taken to have the same value in both. So across iterations of a loop,
//! answers hold if at least one of the two locations is invariant in it.

mod escapes;
mod location;
mod tags;

use std::sync::OnceLock;

use mini_ir::{Access, AtomicOrdering, Call, Flags, Has, Inst, Intrinsic, Labels, ModRef, Op, Value};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

pub use self::location::{MemoryLocation, ObjectKind};
use super::{Analyses, Analysis, AnalysisInfo, Subject};

crate::register!(AnalysisInfo::of::<AliasAnalysis>());

#[derive(Default)]
pub struct AliasAnalysis {
    /// For the local objects asked about so far.
    escapes: Mutex<FxHashMap<Value, bool>>,
    /// Whether the function calls `setjmp` or its like.
    may_resume: OnceLock<bool>,
}

impl AliasAnalysis {
    /// Whether the object's address may be known to other functions or threads, or be in memory.
    fn escapes(&self, subject: Subject, object: Value) -> bool {
        *self.escapes.lock().entry(object).or_insert_with(|| escapes::escapes(subject, object, &self.may_resume))
    }

    /// Whether only pointers that this function derives from the object can reach it.
    pub fn is_private(&self, subject: Subject, location: &MemoryLocation) -> bool {
        location.kind.is_local() && !self.escapes(subject, location.object)
    }

    pub fn may_alias(&self, subject: Subject, first: &MemoryLocation, second: &MemoryLocation) -> bool {
        if let Some(overlap) = first.overlaps(second) {
            return overlap;
        }
        let excludes = |local: &MemoryLocation, other: &MemoryLocation| match other.kind {
            ObjectKind::Argument | ObjectKind::Outer => local.kind.is_local(),
            ObjectKind::Fetched => self.is_private(subject, local),
            kind => kind.is_identified() && local.kind.is_identified(),
        };
        let outgrows = |access: &MemoryLocation, other: &MemoryLocation| {
            access.size.is_some_and(|size| other.object_size(subject).is_some_and(|room| size > room))
        };
        let are_distinct_objects = first.object != second.object
            && (excludes(first, second)
                || excludes(second, first)
                || outgrows(first, second)
                || outgrows(second, first));
        !are_distinct_objects && !tags::are_disjoint(&subject.context.metadata, first.tags, second.tags)
    }

    /// What `inst` may do to the bytes at `location`.
    pub fn mod_ref(&self, subject: Subject, inst: Inst, location: &MemoryLocation) -> ModRef {
        let Subject { context, code, .. } = subject;
        let own = match code.op(inst) {
            // Being volatile keeps an access in its place, but does not make it touch more.
            Op::Load(Access { ordering: None, .. }) => ModRef::READ,
            Op::Store(Access { ordering: None, .. }) => ModRef::WRITE,
            _ => context.effects(code, inst).memory,
        };
        let possible = if location.is_constant(subject) { own & ModRef::READ } else { own };
        if possible.is_empty() {
            return possible;
        } else if let Some(call) = context.call(code, inst) {
            let is_excluded = tags::scopes_are_disjoint(&context.metadata, code.attachments(inst), location.tags);
            let spares_frame = code.flags(inst).intersects(Flags::TAIL | Flags::MUSTTAIL)
                && location.kind == ObjectKind::Alloca
                && call.intrinsic.is_none()
                && !(0..call.arguments.len()).any(|index| call.argument_facts(index).has.contains(Has::BYVAL));
            return if is_excluded || spares_frame {
                ModRef::empty()
            } else {
                possible & self.call_mod_ref(subject, &call, location)
            };
        }
        // An access that acquires or releases lets other threads' writes be seen, and theirs see ours.
        let synchronises = match code.op(inst) {
            Op::Load(access) | Op::Store(access) => access.ordering > Some(AtomicOrdering::Monotonic),
            _ => true,
        };
        let touches = match MemoryLocation::accessed_by(subject, inst) {
            Some(accessed) => self.may_alias(subject, &accessed, location),
            None => !matches!(code.op(inst), Op::Fence(_)),
        };
        if touches || synchronises && !self.is_private(subject, location) { possible } else { ModRef::empty() }
    }

    fn call_mod_ref(&self, subject: Subject, call: &Call, location: &MemoryLocation) -> ModRef {
        let facts = call.facts();
        // Whatever happens before a second return happens, as far as this function can tell, in the call.
        let is_hidden = self.is_private(subject, location) && !facts.has.contains(Has::RETURNS_TWICE);
        let mut access = if is_hidden { ModRef::empty() } else { facts.memory.other };
        let size = match call.intrinsic {
            Some(Intrinsic::MemTransfer | Intrinsic::MemSet) => {
                call.arguments.get(2).and_then(|size| size.as_i64()?.try_into().ok())
            }
            // `llvm.stackrestore` and its like free allocas that they do not name.
            Some(Intrinsic::Other) if location.kind == ObjectKind::Alloca && !location.is_in_frame(subject) => {
                return ModRef::all();
            }
            _ => None,
        };
        for (index, &argument) in call.arguments.iter().enumerate() {
            let (declared, ty) = (call.argument_facts(index), subject.code.type_of(argument));
            let through = if declared.has.contains(Has::BYVAL) {
                ModRef::READ
            } else {
                declared.memory.arguments & facts.memory.arguments
            };
            if ty.scalar().is_pointer() && !access.contains(through) {
                let reached = MemoryLocation::new(subject, argument, size);
                access |= if ty.is_vector() || self.may_alias(subject, &reached, location) {
                    through
                } else {
                    ModRef::empty()
                };
            }
        }
        access
    }
}

impl Analysis for AliasAnalysis {
    const NAME: &'static str = "aa";
    const DESCRIPTION: &'static str = "which memory accesses may overlap, and which local objects escape";

    fn compute(_: Subject, _: &mut Analyses) -> Self {
        Self::default()
    }

    fn agrees_with(&self, fresh: &Self, subject: Subject) -> bool {
        self.escapes
            .lock()
            .iter()
            .all(|(&object, &escapes)| subject.code.is_erased(object) || escapes == fresh.escapes(subject, object))
    }

    fn describe(&self, subject: Subject) -> String {
        let (code, labels) = (subject.code, Labels::new(subject.code));
        let pointers =
            code.arguments().chain(code.all_insts().map(Value::from)).filter(|&value| code.type_of(value).is_pointer());
        let line = |object: Value| {
            format!(
                "{}: {}\n",
                labels.value(subject.context, object),
                if self.escapes(subject, object) { "escapes" } else { "does not escape" }
            )
        };
        pointers.filter(|&value| ObjectKind::of(subject, value).is_local()).map(line).collect()
    }
}
