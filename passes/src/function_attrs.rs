//! `function-attrs`: writes into a function's header what its body shows, for the passes that run on its callers.
//!
//! It finds `memory(...)`, `nounwind`, `willreturn`, `noreturn` and `norecurse`, and for pointer parameters
//! `captures(none)`, `readnone`, `readonly` and `writeonly`. A call of the function itself is assumed to keep the
//! promises being made; any other callee is taken at its header's word, so a longer cycle gains little.
//!
//! Only exact definitions qualify. The linker may pick another copy of a `linkonce_odr` function, one in which a read
//! or a throw that was optimised out of this one is still there.

use mini_ir::{
    AttrSet, Attribute, Call, CastOp, Const, Editor, Flags, FunctionHeader, GlobalId, Has, Inst, Intrinsic, Linkage,
    MemoryEffects, ModRef, Op, Signature, SignatureData, Symbol, Value,
};
use mini_pm::analysis::{DomTree, MemoryLocation, ObjectKind, Subject};
use mini_pm::{Callees, Pass, PassContext, Preserved, Run};
use rustc_hash::FxHashSet;

mini_pm::register!(Pass::new(
    "function-attrs",
    "infers what memory a function touches, whether it unwinds or returns, and what it does with its pointers",
    Run::CallGraph(function_attrs)
));

/// How many uses of one parameter are followed.
const MAX_USES: usize = 256;
/// The older spellings of `memory(...)`, of which the first three still serve parameters.
const ACCESS_WORDS: [&str; 6] =
    ["readnone", "readonly", "writeonly", "argmemonly", "inaccessiblememonly", "inaccessiblemem_or_argmemonly"];

fn function_attrs(editor: &mut Editor, callees: &mut Callees, context: &mut PassContext) -> Preserved {
    let (id, old) = (callees.caller(), editor.header().signature);
    let global = &editor.context().globals[id];
    let is_exact = global.linkage == Linkage::External || global.linkage.is_local();
    let is_opaque = old.function.has("naked") || old.function.facts().has.contains(Has::PRESPLITCOROUTINE);
    if is_exact && !is_opaque && !editor.context().is_interposable(global) {
        let survey = Survey { subject: Subject::new(editor), id };
        let params: Vec<AttrSet> = (0..old.params.len()).map(|index| survey.parameter_attributes(index)).collect();
        let function = survey.function_attributes(&context.get::<DomTree>(editor));
        let signature = Signature::new(SignatureData { function, params: &params, ..*old });
        if signature != old {
            context.count("functions annotated", 1);
            callees.redeclare_caller(FunctionHeader { signature, ..editor.header().clone() });
        }
    }
    Preserved::unchanged()
}

struct Survey<'a> {
    subject: Subject<'a>,
    id: GlobalId,
}

impl<'a> Survey<'a> {
    fn call(&self, inst: Inst) -> Option<Call<'a>> {
        self.subject.context.call(self.subject.code, inst)
    }

    fn is_self_call(&self, inst: Inst) -> bool {
        let Subject { code, header, .. } = self.subject;
        code.op(inst).signature().is_some_and(|called| called.ty == header.signature.ty && called.bundles.is_empty())
            && code.operands(inst)[0].as_const().and_then(Const::as_global) == Some(self.id)
    }

    fn function_attributes(&self, dominators: &DomTree) -> AttrSet {
        let Subject { context, header, code } = self.subject;
        let (declared, mut attributes) = (header.facts(), header.signature.function);
        let blocks = dominators.reverse_postorder();
        let insts = || blocks.iter().flat_map(|&block| code.body(block));

        let mut memory = insts().fold(MemoryEffects::NONE, |memory, inst| memory.union(self.memory_of(inst)));
        if header.signature.params.iter().any(|set| set.facts().has.contains(Has::WRITABLE)) {
            memory.arguments |= ModRef::WRITE;
        }
        memory = memory.intersect(declared.memory);
        if memory != declared.memory {
            attributes = attributes.without(&ACCESS_WORDS).with(spelled(memory));
        }

        let goes_back =
            |&block: &_| code.successors(block).any(|next| dominators.order(next) <= dominators.order(block));
        let must_end = declared.has.contains(Has::MUSTPROGRESS) && !memory.anywhere().contains(ModRef::WRITE);
        let ends = || !blocks.iter().any(goes_back) && !insts().any(|inst| context.effects(code, inst).may_not_return);
        let never_returns = !insts().any(|inst| code.op(inst) == Op::Ret);
        let found = [
            ("nounwind", !insts().any(|inst| self.may_unwind_out(inst))),
            ("willreturn", !never_returns && (must_end || ends())),
            ("noreturn", never_returns),
            ("norecurse", !insts().any(|inst| self.may_call_back(inst))),
        ];
        found.iter().filter(|word| word.1).fold(attributes, |attributes, word| attributes.with_word(word.0))
    }

    fn may_unwind_out(&self, inst: Inst) -> bool {
        let Subject { context, code, .. } = self.subject;

        match code.op(inst) {
            Op::Invoke(_) => false,
            // The search for a handler passes through a pad that does not catch the exception.
            Op::LandingPad => !code.catches_all(inst),
            op => op.is_pad() || !self.is_self_call(inst) && context.effects(code, inst).may_unwind,
        }
    }

    fn may_call_back(&self, inst: Inst) -> bool {
        self.call(inst).is_some_and(|call| {
            let callee = self.subject.context.called_function(call.callee).map(|header| header.signature.function);
            call.intrinsic.is_none_or(|intrinsic| intrinsic == Intrinsic::Other)
                && !callee.is_some_and(|callee| callee.has("norecurse") || callee.has("nocallback"))
        })
    }

    fn memory_of(&self, inst: Inst) -> MemoryEffects {
        let Subject { context, code, .. } = self.subject;
        let own = context.effects(code, inst).memory;
        match (code.op(inst), self.call(inst)) {
            _ if own.is_empty() => MemoryEffects::NONE,
            // One that counts as both reading and writing is volatile or ordered.
            (Op::Load(_) | Op::Store(_), _) if own != ModRef::all() => {
                self.through(code.operands(inst)[code.operands(inst).len() - 1], own)
            }
            (_, Some(call))
                if !call.is_volatile() && call.callee.as_const().is_none_or(|it| it.as_global().is_some()) =>
            {
                self.memory_of_call(inst, &call)
            }
            _ => MemoryEffects::ANY,
        }
    }

    fn memory_of_call(&self, inst: Inst, call: &Call) -> MemoryEffects {
        let code = self.subject.code;
        let callee =
            if self.is_self_call(inst) { MemoryEffects::arguments(ModRef::all()) } else { call.facts().memory };
        // A target's intrinsic may mean state that `memory(...)` has a word of its own for.
        if call.intrinsic == Some(Intrinsic::Other) && !callee.inaccessible.is_empty() {
            return MemoryEffects::ANY;
        }
        let pointers = call.arguments.iter().enumerate().filter(|(_, it)| code.type_of(**it).scalar().is_pointer());
        // What the callee reaches by other ways may be this function's arguments, if they have escaped.
        pointers.fold(MemoryEffects { arguments: callee.other, ..callee }, |memory, (index, &pointer)| {
            memory.union(self.through(pointer, access_through(call, index, callee.arguments)))
        })
    }

    fn through(&self, pointer: Value, access: ModRef) -> MemoryEffects {
        let (location, none) = (MemoryLocation::new(self.subject, pointer, None), MemoryEffects::NONE);
        match location.kind {
            ObjectKind::Alloca => none,
            _ if location.is_constant(self.subject) => none,
            ObjectKind::Argument | ObjectKind::Exclusive => MemoryEffects::arguments(access),
            ObjectKind::Global | ObjectKind::Allocation => MemoryEffects { other: access, ..none },
            ObjectKind::Outer | ObjectKind::Fetched | ObjectKind::Unknown => {
                MemoryEffects { other: access, arguments: access, ..none }
            }
        }
    }

    fn parameter_attributes(&self, index: usize) -> AttrSet {
        let Subject { header, code, .. } = self.subject;
        let (mut attributes, argument) = (header.signature.params[index], Value::argument(index as u32));
        let is_callees =
            ["inalloca", "preallocated", "writable", "initializes"].iter().any(|name| attributes.has(name));
        let Some((access, is_captured)) = code.type_of(argument).is_pointer().then(|| self.uses_of(index)).flatten()
        else {
            return attributes;
        };
        if !is_captured {
            attributes = attributes.with(Attribute::Call(Symbol::new("captures"), Symbol::new("none")));
        }
        let access = access & attributes.facts().memory.arguments;
        match ACCESS_WORDS[..3].get(usize::from(access.bits())) {
            Some(word) if !is_callees => attributes.without(&ACCESS_WORDS).with_word(word),
            _ => attributes,
        }
    }

    /// What is done through a pointer parameter, and whether it is compared or returned. `None` if it gets out of sight.
    fn uses_of(&self, index: usize) -> Option<(ModRef, bool)> {
        let code = self.subject.code;
        let (mut pending, mut seen) = (vec![Value::argument(index as u32)], FxHashSet::default());
        let (mut access, mut is_captured, mut budget) = (ModRef::empty(), false, MAX_USES);
        while let Some(pointer) = pending.pop() {
            for slot in code.uses(pointer) {
                let (user, place) = (code.user(slot), code.operand_index(slot));
                budget = budget.checked_sub(1).filter(|_| !code.flags(user).contains(Flags::VOLATILE))?;
                match (code.op(user), place) {
                    (Op::Load(_), _) | (Op::Store(_), 1) => access |= self.subject.context.effects(code, user).memory,
                    (Op::ICmp(_) | Op::Ret, _) => is_captured = true,
                    (Op::Gep(_) | Op::Phi | Op::Select | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast), _) => {
                        pending.extend(seen.insert(user).then_some(Value::from(user)));
                    }
                    _ if self.is_self_call(user) && place == index + 1 && !code.type_of(user).is_first_class() => {}
                    _ => {
                        let call = self.call(user).filter(|call| (1..=call.arguments.len()).contains(&place))?;
                        let is_kept = call.argument_facts(place - 1).has.intersects(Has::NOCAPTURE | Has::BYVAL);
                        (is_kept && !call.is_volatile()).then_some(())?;
                        access |= access_through(&call, place - 1, call.facts().memory.arguments);
                    }
                }
            }
        }
        Some((access, is_captured))
    }
}

fn spelled(memory: MemoryEffects) -> Attribute {
    let word = |access: ModRef| ["none", "read", "write", "readwrite"][usize::from(access.bits())];
    let places = [("argmem", memory.arguments), ("inaccessiblemem", memory.inaccessible)];
    let exceptions = places.iter().filter(|place| place.1 != memory.other);
    let mut parts: Vec<String> = exceptions.map(|&(place, access)| format!("{place}: {}", word(access))).collect();
    if parts.is_empty() || !memory.other.is_empty() {
        parts.insert(0, word(memory.other).into());
    }
    Attribute::Call(Symbol::new("memory"), Symbol::new(parts.join(", ")))
}

/// What a call does through one argument, if its callee does at most `limit` through any.
fn access_through(call: &Call, index: usize, limit: ModRef) -> ModRef {
    let facts = call.argument_facts(index);
    if facts.has.contains(Has::BYVAL) { ModRef::READ } else { facts.memory.arguments & limit }
}
