//! The worklist of `instsimplify` and `instcombine`.
//!
//! Reachable instructions are visited once each, definitions before uses. A change brings back only those around it.

use cranelift_entity::SecondaryMap;
use mini_ir::{Editor, Inst, Op, Value};
use mini_pm::PassContext;
use mini_pm::analysis::DomTree;
use smallvec::SmallVec;

use super::{Knowledge, Plan, Scene, Term};

/// Rules that undid one another would otherwise never stop.
const VISITS_PER_INST: usize = 64;

pub(crate) struct Sweep<'a, 'f> {
    pub editor: &'a mut Editor<'f>,
    pub context: &'a PassContext<'a>,
    pub knowledge: Knowledge,
    /// The last is visited next.
    pending: Vec<Inst>,
    is_pending: SecondaryMap<Inst, bool>,
    visits_left: usize,
    pub rewritten: usize,
    pub erased: usize,
}

impl<'a, 'f> Sweep<'a, 'f> {
    /// Erases what is dead already, so that it does not count as a use.
    pub fn new(editor: &'a mut Editor<'f>, context: &'a mut PassContext) -> Self {
        let dominators = context.get::<DomTree>(editor);
        let mut pending: Vec<Inst> =
            dominators.reverse_postorder().iter().flat_map(|&block| editor.insts(block)).collect();
        let erased = editor.erase_if_dead(pending.iter().copied().filter(|&inst| !editor.is_used(inst)).collect());
        pending.reverse();
        let mut is_pending = SecondaryMap::new();
        is_pending.resize(editor.inst_bound());
        pending.iter().for_each(|&inst| is_pending[inst] = true);
        let (knowledge, visits_left) = (Knowledge::new(dominators), VISITS_PER_INST * pending.len());
        Self { editor, context, knowledge, pending, is_pending, visits_left, rewritten: 0, erased }
    }

    pub fn has_changed(&self) -> bool {
        self.rewritten + self.erased > 0
    }

    pub fn next(&mut self) -> Option<Inst> {
        loop {
            let inst = self.pending.pop()?;
            self.is_pending[inst] = false;
            if !self.editor.is_erased(inst) && self.knowledge.dominators.is_reachable(self.editor.block_of(inst)) {
                self.visits_left = self.visits_left.checked_sub(1)?;
                self.knowledge.forget(inst);
                return Some(inst);
            }
        }
    }

    pub fn revisit(&mut self, inst: Inst) {
        if !std::mem::replace(&mut self.is_pending[inst], true) {
            self.pending.push(inst);
        }
    }

    pub fn revisit_users(&mut self, inst: Inst) {
        let users = self.editor.users(inst).filter(|&user| !self.is_pending[user]);
        users.collect::<SmallVec<Inst, 4>>().into_iter().for_each(|user| self.revisit(user));
    }

    /// Revisits the instructions that were added since the code had `bound` of them, oldest first.
    pub fn visit_new(&mut self, bound: usize) {
        (bound..self.editor.inst_bound()).rev().for_each(|number| self.revisit(Inst::from_u32(number as u32)));
    }

    /// Asks something about `inst` where it stands.
    pub fn ask<T>(&self, inst: Inst, question: impl for<'s> FnOnce(Term<'s>) -> T) -> T {
        self.plan(inst, question).0
    }

    /// As [`Self::ask`], keeping what was planned on the way.
    pub fn plan<T>(&self, inst: Inst, question: impl for<'s> FnOnce(Term<'s>) -> T) -> (T, Plan) {
        let scene = Scene::new(self.editor, inst, Some(&self.knowledge));
        (question(scene.term(inst)), scene.take_plan())
    }

    /// Replaces `inst` with the equal term that `rule` gives, if it gives one.
    pub fn rewrite(&mut self, inst: Inst, rule: impl for<'s> FnOnce(Term<'s>) -> Option<Term<'s>>) -> bool {
        let (Some(value), plan) = self.plan(inst, |term| rule(term).map(|term| term.value)) else { return false };
        let bound = self.editor.inst_bound();
        match plan.prepare(self.editor, value, inst, Some(inst)) {
            Some(new) => self.remove(inst, |editor| _ = editor.rebuild(inst, new)),
            None => self.replace(inst, value),
        }
        self.visit_new(bound);
        true
    }

    pub fn replace(&mut self, inst: Inst, value: impl Into<Value>) {
        self.remove(inst, |editor| editor.replace(inst, value));
    }

    pub fn erase(&mut self, inst: Inst) {
        self.remove(inst, |editor| editor.erase(inst));
    }

    /// Runs an `edit` that does away with `inst`, and follows it up.
    pub fn remove(&mut self, inst: Inst, edit: impl FnOnce(&mut Editor)) {
        let operands: SmallVec<Value, 4> = self.editor.operands(inst).into();
        let editor = &*self.editor;
        self.context.remark(editor, inst, |_| format!("rewriting {}", editor.op(inst).keyword()));
        self.revisit_users(inst);
        edit(self.editor);
        self.rewritten += 1;
        self.release(&operands);
    }

    /// For values that have lost a use: erases the dead, and looks again at what may now be the only user.
    pub fn release(&mut self, values: &[Value]) {
        let mut released: SmallVec<Inst, 8> = values.iter().filter_map(|value| value.as_inst()).collect();
        while let Some(inst) = released.pop() {
            let editor = &mut *self.editor;
            let (first, second) = (editor.users(inst).next(), editor.users(inst).nth(1));
            match (first, second) {
                _ if editor.is_erased(inst) => {}
                (None, _) if editor.context().is_removable(editor, inst) => {
                    released.extend(editor.operands(inst).iter().filter_map(|operand| operand.as_inst()));
                    editor.erase(inst);
                    self.erased += 1;
                }
                (Some(user), None) => self.revisit(user),
                _ => {}
            }
            if !self.editor.is_erased(inst)
                && matches!(self.editor.op(inst), Op::Alloca(..))
                && self.editor.users(inst).nth(8).is_none()
            {
                self.revisit(inst);
            }
        }
    }
}
