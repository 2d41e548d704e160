//! Erasing instructions. Their debug records are salvaged into expressions over the values that survive.

use super::{Editor, NewInst, Position};
use crate::constant::Const;
use crate::value::{Inst, Value};

impl Editor<'_> {
    /// Erases an instruction that nothing uses.
    #[inline]
    pub fn erase(&mut self, inst: Inst) {
        assert!(!self.is_used(inst), "erasing an instruction that is still in use");
        self.view().salvage(inst);
        self.code.clear_operands(inst);
        self.code.set_name(inst.into(), None);
        self.detach(inst);
    }

    /// Replaces `inst` with the equal value `new`.
    pub fn replace(&mut self, inst: Inst, new: impl Into<Value>) {
        self.replace_uses(inst, new);
        self.erase(inst);
    }

    /// Replaces `inst` with another way to compute the same, which takes its place, name and debug info.
    ///
    /// ```
    /// use mini_ir::{BinaryOp, Editor, NewInst, Op, Type};
    ///
    /// let mut module = mini_ir::read(b"define i32 @f(i32 %x) {  %twice = mul i32 %x, 2  ret i32 %twice }").unwrap();
    /// let mut editor = Editor::new(&module.context, &mut module.functions[0]);
    /// let product = editor.all_insts().next().unwrap();
    /// let x = editor.operands(product)[0];
    /// editor.rebuild(product, NewInst::new(Op::Binary(BinaryOp::Add), Type::I32, &[x, x]));
    /// editor.finish(None);
    /// assert!(module.to_string().contains("%twice = add i32 %x, %x"));
    /// ```
    pub fn rebuild(&mut self, inst: Inst, new: NewInst) -> Inst {
        let new = self.insert(Position::After(inst), new.standing_for(&[inst]));
        self.debug.set_attachments(new, self.debug.attachments(inst));
        self.take_name(new, inst);
        self.replace(inst, new);
        new
    }

    /// Erases instructions that only one another use, in any order and cycles included.
    pub fn erase_all(&mut self, dead: &[Inst]) {
        // Every reachable cycle goes through a phi. One that merges a single value stands for it.
        for &phi in dead {
            if self.op(phi).is_phi() {
                match self.sole_incoming(phi) {
                    Some(value) => self.replace(phi, value),
                    None => self.code.clear_operands(phi),
                }
            }
        }
        // Users go before their operands, so that a record is salvaged all the way down a chain.
        let doomed: rustc_hash::FxHashSet<Inst> = dead.iter().copied().collect();
        self.erase_unused(dead.to_vec(), |_, inst| doomed.contains(&inst));
        for &inst in dead {
            if !self.is_erased(inst) {
                self.replace(inst, Const::poison(self.type_of(inst)));
            }
        }
    }

    /// Erases those of `candidates` that are unused and have no effect, and then what only they used.
    /// Returns how many instructions went.
    pub fn erase_if_dead(&mut self, candidates: Vec<Inst>) -> usize {
        self.erase_unused(candidates, |editor, inst| editor.context.is_removable(editor, inst))
    }

    fn erase_unused(&mut self, mut pending: Vec<Inst>, may_go: impl Fn(&Self, Inst) -> bool) -> usize {
        let mut erased = 0;
        while let Some(inst) = pending.pop() {
            if !self.is_erased(inst) && !self.is_used(inst) && may_go(self, inst) {
                pending.extend(self.operands(inst).iter().filter_map(|operand| operand.as_inst()));
                self.erase(inst);
                erased += 1;
            }
        }
        erased
    }
}
