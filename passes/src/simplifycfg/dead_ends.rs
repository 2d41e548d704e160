//! Paths that a defined execution never takes, and exception edges that make no difference.

use mini_ir::{Block, Code, Const, ConstKind, Flags, Has, Ident, Inst, Intrinsic, ModRef, NewInst, Op, Type, Value};

use super::{Applied, Round};

/// These handle faults too, so under them even a `nounwind` callee may unwind.
const ASYNCHRONOUS_PERSONALITIES: [&str; 3] = ["__C_specific_handler", "_except_handler3", "_except_handler4"];

/// Whether entering `block` is undefined behaviour.
pub(super) fn is_dead_end(code: &Code, block: Block) -> bool {
    code.body(block)
        .find(|&inst| code.op(inst) != Op::LandingPad)
        .is_some_and(|first| code.op(first) == Op::Unreachable)
}

impl Round<'_, '_, '_> {
    /// Erases what follows a call that does not return, or an instruction that is sure to be undefined.
    pub(super) fn cut_at_dead_end(&mut self, block: Block) {
        let editor = &*self.editor;
        let first_unreached = |inst: Inst| match (editor.op(inst), editor.context().call(editor, inst)) {
            (Op::Store(_), _) if !editor.flags(inst).contains(Flags::VOLATILE) => {
                self.is_bad_address(editor.operands(inst)[1]).then_some(inst)
            }
            (_, Some(call)) if self.is_bad_address(call.callee) => Some(inst),
            (_, Some(call)) if call.intrinsic == Some(Intrinsic::Hint) => {
                (call.arguments == [Const::bool(false).into()]).then_some(inst)
            }
            (_, Some(call)) if call.facts().has.contains(Has::NORETURN) => editor
                .next(inst)
                .filter(|&next| editor.op(next) != Op::Unreachable && !editor.flags(inst).contains(Flags::MUSTTAIL)),
            _ => None,
        };
        let found = editor.interior(block).find_map(first_unreached);
        if let Some(first) = found {
            self.editor.cut_off(first);
            self.applied("blocks cut short");
        }
    }

    fn is_bad_address(&self, address: Value) -> bool {
        address.as_const().is_some_and(|address| match address.kind() {
            ConstKind::Zero => address.ty() == Type::PTR && !self.editor.header().allows_null(),
            _ => address.is_undefined(),
        })
    }

    pub(super) fn avoid_dead_end(&mut self, block: Block) -> Applied {
        let (editor, terminator) = (&*self.editor, self.editor.terminator(block));
        match editor.op(terminator) {
            Op::Unreachable => self.erase_before_unreachable(terminator),
            Op::Invoke(_) => self.drop_unwind_edge(block),
            Op::Br if editor.successors(block).any(|next| is_dead_end(editor, next)) => {
                let way_out = editor.successors(block).find(|&next| !is_dead_end(editor, next));
                self.end_with(block, &[], way_out.map_or(NewInst::unreachable(), NewInst::jump));
                self.applied("branches to unreachable code folded")
            }
            _ => None,
        }
    }

    /// An instruction that is sure to be followed by `unreachable` never runs.
    fn erase_before_unreachable(&mut self, unreachable: Inst) -> Applied {
        let (editor, last) = (&*self.editor, self.editor.previous(unreachable)?);
        let may_trap =
            editor.flags(last).contains(Flags::VOLATILE) || editor.context().effects(editor, last).may_stop();
        (!may_trap && !editor.op(last).is_pad() && !editor.is_used(last)).then_some(())?;
        self.editor.erase(last);
        self.applied("instructions before unreachable erased")
    }

    fn drop_unwind_edge(&mut self, block: Block) -> Applied {
        let (editor, invoke) = (&*self.editor, self.editor.terminator(block));
        let handler = editor.successors(block).next_back()?;
        let cannot_unwind = !editor.context().effects(editor, invoke).may_unwind && !self.catches_faults();
        (cannot_unwind || self.is_idle_cleanup(handler)).then_some(())?;
        self.editor.invoke_to_call(block);
        self.applied("invokes turned into calls")
    }

    fn catches_faults(&self) -> bool {
        let (context, personality) = (self.editor.context(), self.editor.header().personality);
        let name = personality.and_then(Const::as_global).map(|id| context.globals[id].name);
        matches!(name, Some(Ident::Named(name)) if ASYNCHRONOUS_PERSONALITIES.iter().any(|known| name.is(known)))
            || context.module_flag("eh-asynch").is_some_and(|flag| flag != 0)
    }

    /// Whether `handler` catches nothing, and does nothing before it lets the exception go on or reaches `unreachable`.
    fn is_idle_cleanup(&self, handler: Block) -> bool {
        let (editor, context) = (&*self.editor, self.editor.context());
        let is_idle = |inst: Inst| {
            let effects = context.effects(editor, inst);
            editor.op(inst) == Op::LandingPad && editor.operands(inst).is_empty()
                || context.intrinsic(editor, inst) == Some(Intrinsic::Lifetime)
                || !editor.op(inst).is_pad() && !effects.memory.contains(ModRef::WRITE) && !effects.may_stop()
        };
        let last = editor.jump_target(handler).unwrap_or(handler);
        let passes_it_on = match (editor.op(editor.terminator(last)), editor.operands(editor.terminator(last))) {
            (Op::Resume, &[exception]) => {
                let merged =
                    exception.as_inst().filter(|&phi| editor.op(phi) == Op::Phi && editor.block_of(phi) == last);
                merged.map_or(Some(exception), |phi| editor.incoming_from(phi, handler))
                    == editor.pad(handler).map(Value::from)
            }
            (op, _) => op == Op::Unreachable,
        };
        passes_it_on && [handler, last].into_iter().all(|block| editor.interior(block).all(is_idle))
    }
}
