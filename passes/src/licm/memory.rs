//! A loop's memory accesses, indexed so that finding those that may touch a location does not mean trying them all.

use std::sync::Arc;

use mini_ir::{AtomicOrdering, Inst, Intrinsic, ModRef, Op, Type, Value};
use mini_pm::analysis::{AliasAnalysis, Loop, MemoryLocation, Subject};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// After this many alias queries about one location the worst is assumed, which keeps huge loops linear.
const MAX_QUERIES: usize = 512;

/// The accesses to one identified object.
#[derive(Default)]
struct Object {
    /// Those at known offsets, sorted by them.
    placed: Vec<(i64, Inst)>,
    widest: i64,
    unplaced: Vec<Inst>,
}

#[derive(Default)]
struct Index {
    all: Vec<Inst>,
    objects: FxHashMap<Value, Object>,
    /// Calls, ordered accesses, and accesses to unknown objects.
    unattributed: Vec<Inst>,
}

impl Index {
    fn add(&mut self, inst: Inst, location: Option<&MemoryLocation>) {
        self.all.push(inst);
        let Some(location) = location.filter(|location| location.kind.is_identified()) else {
            return self.unattributed.push(inst);
        };
        let object = self.objects.entry(location.object).or_default();
        match placement(location) {
            Some(range) => {
                object.placed.push((range.start, inst));
                object.widest = object.widest.max(range.end - range.start);
            }
            None => object.unplaced.push(inst),
        }
    }

    fn sorted(mut self) -> Self {
        self.objects.values_mut().for_each(|object| object.placed.sort_unstable());
        self
    }

    /// A superset of the accesses that may touch `location`.
    fn near(&self, location: &MemoryLocation) -> impl Iterator<Item = Inst> {
        let (general, object) = match location.kind.is_identified() {
            true => (&self.unattributed, self.objects.get(&location.object)),
            false => (&self.all, None),
        };
        let range = placement(location).unwrap_or(i64::MIN..i64::MAX);
        let own = object.into_iter().flat_map(move |object| {
            let first = object.placed.partition_point(|entry| entry.0.saturating_add(object.widest) <= range.start);
            let placed = object.placed[first..].iter().take_while(move |entry| entry.0 < range.end);
            placed.map(|entry| entry.1).chain(object.unplaced.iter().copied())
        });
        own.chain(general.iter().copied())
    }
}

/// The bytes within the object, if they are known.
pub(super) fn placement(location: &MemoryLocation) -> Option<std::ops::Range<i64>> {
    location.range().filter(|_| location.base == location.object)
}

/// All the memory that `inst` may touch, if its operands point to it.
pub(super) fn footprint(subject: Subject, inst: Inst) -> Option<SmallVec<MemoryLocation, 1>> {
    let Subject { context, code, .. } = subject;
    let Some(call) = context.call(code, inst) else {
        return Some(SmallVec::from([MemoryLocation::accessed_by(subject, inst)?]));
    };
    let effects = call.facts().memory;
    (effects.other | effects.inaccessible).is_empty().then_some(())?;
    let pointers = call.arguments.iter().filter(|&&argument| code.type_of(argument).scalar().is_pointer());
    pointers
        .map(|&pointer| code.type_of(pointer).is_pointer().then(|| MemoryLocation::new(subject, pointer, None)))
        .collect()
}

pub(super) struct LoopMemory<'a> {
    current: Loop<'a>,
    aliases: Arc<AliasAnalysis>,
    writers: Index,
    readers: Index,
    /// If the loop declares alias scopes, they are new in each iteration and say nothing across iterations.
    declares_scopes: bool,
    /// Whether an exception or a `longjmp` may leave the function without passing one of the loop's exits.
    pub(super) may_unwind: bool,
}

impl<'a> LoopMemory<'a> {
    pub(super) fn new(subject: Subject, current: Loop<'a>, aliases: Arc<AliasAnalysis>) -> Self {
        let Subject { context, code, .. } = subject;
        let (mut writers, mut readers, mut declares_scopes, mut may_unwind) =
            (Index::default(), Index::default(), false, false);
        for inst in current.blocks().iter().flat_map(|&block| code.body(block)) {
            let effects = context.effects(code, inst);
            // To find its way, a `longjmp` must read memory.
            let may_jump = effects.may_not_return && !effects.memory.is_empty() && code.op(inst).signature().is_some();
            may_unwind |= may_jump || effects.may_unwind && context.may_unwind_to_caller(code, inst);
            let location = match (code.op(inst), context.call(code, inst)) {
                _ if effects.memory.is_empty() => continue,
                (Op::Load(access) | Op::Store(access), _) if access.ordering <= Some(AtomicOrdering::Unordered) => {
                    MemoryLocation::accessed_by(subject, inst)
                }
                (_, Some(call)) if call.intrinsic == Some(Intrinsic::Lifetime) => call
                    .arguments
                    .last()
                    .filter(|&&object| code.type_of(object).is_pointer())
                    .map(|&object| MemoryLocation::new(subject, object, None)),
                (_, Some(call)) if call.intrinsic == Some(Intrinsic::Hint) => {
                    declares_scopes |= call.arguments.iter().any(|&argument| code.type_of(argument) == Type::METADATA);
                    continue;
                }
                _ => None,
            };
            let index = if effects.memory.contains(ModRef::WRITE) { &mut writers } else { &mut readers };
            index.add(inst, location.as_ref());
        }
        Self { current, aliases, writers: writers.sorted(), readers: readers.sorted(), declares_scopes, may_unwind }
    }

    fn is_still_inside(&self, Subject { code, .. }: Subject, inst: Inst) -> bool {
        !code.is_erased(inst) && self.current.contains(code.block_of(inst))
    }

    pub(super) fn any_writer(&self, subject: Subject) -> Option<Inst> {
        self.writers.all.iter().copied().rfind(|&inst| self.is_still_inside(subject, inst))
    }

    /// Something in the loop, other than what `is_exempt`, that may access the invariant `location` in that way.
    pub(super) fn conflict(
        &self,
        subject: Subject,
        location: &MemoryLocation,
        access: ModRef,
        is_exempt: impl Fn(Inst) -> bool,
    ) -> Option<Inst> {
        let tags = if self.declares_scopes { location.tags.filter(|kind, _| kind.is("tbaa")) } else { location.tags };
        let location = &MemoryLocation { tags, ..location.clone() };
        let readers = access.contains(ModRef::READ).then(|| self.readers.near(location));
        let others = self
            .writers
            .near(location)
            .chain(readers.into_iter().flatten())
            .filter(|&inst| self.is_still_inside(subject, inst) && !is_exempt(inst));
        let conflicts = |&(asked, inst): &(usize, Inst)| {
            asked >= MAX_QUERIES || self.aliases.mod_ref(subject, inst, location).intersects(access)
        };
        others.enumerate().find(conflicts).map(|(_, inst)| inst)
    }
}
