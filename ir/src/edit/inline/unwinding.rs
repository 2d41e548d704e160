//! Inlining at an `invoke`: whatever unwound out of the callee must now reach the invoke's landing pad.
//!
//! A call that may unwind becomes an invoke of that pad. The callee's own pads catch what that pad catches too, and
//! its `resume` becomes a jump to the code behind the pad.

use crate::constant::{Const, ConstKind};
use crate::debug::Gap;
use crate::edit::{Editor, NewInst, Position};
use crate::instruction::{Flags, Op};
use crate::value::{Block, Inst, Value};

/// Where an invoke unwound to, and what it gave each phi there.
pub(super) struct Landing {
    block: Block,
    values: Vec<Value>,
}

impl Editor<'_> {
    /// Turns an invoke into a call and a jump.
    pub(super) fn detach_from_pad(&mut self, call: Inst) -> (Inst, Option<Landing>) {
        let from = self.block_of(call);
        let Some(block) = self.successors(from).last().filter(|_| self.op(call).is_terminator()) else {
            return (call, None);
        };
        let values = self.phis(block).filter_map(|phi| self.incoming_from(phi, from)).collect();
        self.invoke_to_call(from);
        (self.previous(self.terminator(from)).expect("the call precedes the jump"), Some(Landing { block, values }))
    }

    /// Each of `copies` is an original and its copy, which may be replaced.
    pub(super) fn unwind_to(&mut self, landing: Landing, copies: &mut [(Inst, Inst)]) {
        let pad = self.pad(landing.block).expect("an invoke unwinds to a pad");
        let (mut invokes, mut resumes) = (Vec::new(), Vec::new());
        for (_, copy) in copies.iter_mut().rev() {
            match self.op(*copy) {
                Op::Call(_) if self.needs_invoke(*copy) => {
                    *copy = self.call_to_invoke(*copy, landing.block);
                    invokes.push(*copy);
                }
                Op::LandingPad => self.add_clauses(*copy, pad),
                Op::Resume => resumes.push(*copy),
                _ => {}
            }
        }
        let mut values = landing.values.iter();
        self.edit_phis(landing.block, |editor, _, entries| {
            let value = *values.next().expect("each phi has a value");
            entries.extend(invokes.iter().map(|&invoke| (value, editor.block_of(invoke))));
        });
        if !resumes.is_empty() {
            self.resume_behind(pad, &landing.values, &resumes);
        }
    }

    /// Intrinsics cannot be invoked, and nor can assembly that does not say `unwind`.
    fn needs_invoke(&self, inst: Inst) -> bool {
        let call = self.context.call(self, inst).expect("it is a call");
        match call.callee.as_const().map(Const::kind) {
            Some(ConstKind::InlineAsm { options, .. }) => options.to_string().contains("unwind"),
            _ => call.intrinsic.is_none() && self.context.effects(self, inst).may_unwind,
        }
    }

    /// Leaves the phis of `unwind` to the caller.
    fn call_to_invoke(&mut self, call: Inst, unwind: Block) -> Inst {
        let (head, signature) = (self.block_of(call), self.op(call).signature().expect("it is a call"));
        let normal = self.split_keeping_frame(call, &self.derived_name(call, ".noexc"));
        self.erase(self.terminator(head));
        let operands = [self.operands(call), &[normal.into(), unwind.into()]].concat();
        let attachments = self.attachments(call).filter(|kind, _| !kind.is("prof"));
        let new = NewInst::new(Op::Invoke(signature), self.type_of(call), &operands).with_attachments(attachments);
        let invoke = self.insert(Position::End(head), new.standing_for(&[call]));
        self.debug.set_attachments(invoke, self.debug.attachments(call));
        self.take_name(invoke, call);
        self.replace(call, invoke);
        invoke
    }

    fn add_clauses(&mut self, inner: Inst, outer: Inst) {
        let own = self.operands(inner);
        let added = self.operands(outer).iter().filter(|clause| !own.contains(clause));
        let clauses: Vec<Value> = own.iter().chain(added).copied().collect();
        self.code.set_operands(inner, &clauses);
        self.set_flags(inner, self.flags(inner) | self.flags(outer) & Flags::CLEANUP);
    }

    fn resume_behind(&mut self, pad: Inst, values: &[Value], resumes: &[Inst]) {
        let block = self.block_of(pad);
        let body =
            self.split_block(self.next(pad).expect("a pad is no terminator"), &self.derived_name(block, ".body"));
        // The records behind the pad hold however the exception arrives.
        self.debug.rehome(Gap::After(pad), body);
        self.debug.splice(Gap::After(pad), Gap::Start(body));

        let merged = self.phis(block).zip(values.iter().copied().map(Some)).chain([(pad, None)]);
        for (inst, value) in merged.collect::<Vec<_>>().into_iter().rev() {
            let phi = self.insert_phi(body, self.type_of(inst), &self.derived_name(inst, ".body"), &[]);
            self.replace_uses(inst, phi);
            let entry = |&resume: &Inst| (value.unwrap_or(self.operands(resume)[0]), self.block_of(resume));
            let entries: Vec<_> = [(inst.into(), block)].into_iter().chain(resumes.iter().map(entry)).collect();
            self.set_incoming(phi, &entries);
        }
        for &resume in resumes {
            self.insert(Position::Before(resume), NewInst::jump(body).standing_for(&[resume]));
            self.erase(resume);
        }
    }
}
