//! What a branch, a switch or an assumption says of values in the code that it guards.
//!
//! Equal pointers may differ in what they may access, so a pointer is only ever replaced by null, and a `ptrtoint`,
//! which an `inttoptr` would undo, neither replaces nor is replaced. Equal floats may differ in their sign, so all stay.

use cranelift_entity::SecondaryMap;
use mini_ir::{BinaryOp, Block, CastOp, Const, Editor, Inst, IntPredicate, Op, Type, Use, Value, ValueKind};
use smallvec::SmallVec;

use super::Sweep;
use super::table::Key;

/// How many parts of one condition are looked at.
const MAX_FACTS: usize = 16;

/// A value's stand-in, and the block in whose dominion it holds. Once that is left, a later fact may take the place.
type Fact = Option<(Value, Block)>;

#[derive(Default)]
pub(super) struct Equalities {
    insts: SecondaryMap<Inst, Fact>,
    arguments: Vec<Fact>,
}

impl Equalities {
    #[inline]
    fn get(&self, value: Value) -> Fact {
        match value.kind() {
            ValueKind::Inst(inst) => self.insts[inst],
            ValueKind::Argument(index) => *self.arguments.get(index as usize)?,
            ValueKind::Const(_) | ValueKind::Block(_) => None,
        }
    }

    fn set(&mut self, value: Value, stand_in: Value, block: Block) {
        match value.kind() {
            ValueKind::Inst(inst) => self.insts[inst] = Some((stand_in, block)),
            ValueKind::Argument(index) => {
                self.arguments.resize(self.arguments.len().max(index as usize + 1), None);
                self.arguments[index as usize] = Some((stand_in, block));
            }
            ValueKind::Const(_) | ValueKind::Block(_) => {}
        }
    }
}

impl Sweep {
    pub(super) fn substitute_operands(&mut self, editor: &mut Editor, inst: Inst) {
        for index in 0..editor.operands(inst).len() {
            let slot = editor.operand_use(inst, index);
            if let Some(value) = self.stand_in(editor, slot) {
                editor.redirect_use(slot, value);
                self.changed = true;
            }
        }
    }

    /// What the operand is known to equal where it is used.
    #[inline]
    fn stand_in(&self, editor: &Editor, slot: Use) -> Option<Value> {
        let (operand, user) = (editor.used_value(slot), editor.user(slot));
        match self.equalities.get(operand) {
            Some((value, home)) if self.dominators.dominates(home, editor.use_block(slot)) => {
                (!editor.is_erased(value)).then_some(value)
            }
            _ if editor.op(user) == Op::Phi && editor.type_of(operand) == Type::I1 => {
                outcome(editor, operand, editor.use_block(slot), editor.block_of(user))
            }
            _ => None,
        }
    }

    /// If `block` is entered by one edge only, notes what its source must have found.
    pub(super) fn learn_from_edge(&mut self, editor: &Editor, block: Block) {
        let Some(from) = self.dominators.parent(block) else { return };
        let exit = editor.terminator(from);
        let Some(edge) = editor.uses(block).find(|&edge| editor.user(edge) == exit) else { return };
        let (operands, index) = (editor.operands(exit), editor.operand_index(edge));
        let value = match editor.op(exit) {
            Op::Br if index > 0 => Const::bool(index == 1).into(),
            Op::Switch if index > 1 => operands[index - 1],
            _ => return,
        };
        if self.dominators.edge_dominates(editor, from, block, block) {
            self.learn(editor, operands[0], value, block);
        }
    }

    /// Returns whether `inst` is a call of `llvm.assume`.
    pub(super) fn learn_from_assumption(&mut self, editor: &Editor, inst: Inst) -> bool {
        let call = editor.context().call(editor, inst).filter(|call| editor.context().is_call_of(call, "llvm.assume"));
        let condition =
            call.and_then(|call| call.arguments.first().copied()).filter(|&it| editor.type_of(it) == Type::I1);
        condition
            .map(|condition| self.learn(editor, condition, Const::bool(true).into(), editor.block_of(inst)))
            .is_some()
    }

    /// Notes that `tested` equals `constant` from here on in `block`, and what follows from that.
    fn learn(&mut self, editor: &Editor, tested: Value, constant: Value, block: Block) {
        let (yes, no): (Value, Value) = (Const::bool(true).into(), Const::bool(false).into());
        let mut pending: SmallVec<(Value, Value), 4> = SmallVec::from([(tested, constant)]);
        for _ in 0..MAX_FACTS {
            let Some((value, known)) = pending.pop() else { break };
            self.equalities.set(value, known, block);
            let Some(inst) = value.as_inst().filter(|_| known == yes || known == no) else { continue };
            let opposite = if known == yes { no } else { yes };
            match (editor.op(inst), editor.operands(inst)) {
                (Op::Binary(BinaryOp::And), &[left, right]) if known == yes => {
                    pending.extend([(left, yes), (right, yes)])
                }
                (Op::Binary(BinaryOp::Or), &[left, right]) if known == no => pending.extend([(left, no), (right, no)]),
                (Op::Binary(BinaryOp::Xor), &[left, right]) if right == yes => pending.push((left, opposite)),
                (Op::Select, &[left, right, other]) if other == opposite => {
                    pending.extend([(left, yes), (right, known)])
                }
                (Op::Select, &[left, other, right]) if other == opposite => {
                    pending.extend([(left, no), (right, known)])
                }
                (Op::ICmp(predicate), operands) => {
                    let holding = if known == yes { predicate } else { predicate.negated() };
                    self.table.add(Key::new(Op::ICmp(holding), Type::I1, operands), yes, block);
                    self.table.add(Key::new(Op::ICmp(holding.negated()), Type::I1, operands), no, block);
                    if holding == IntPredicate::Eq && self.ambition.is_global {
                        pending.extend(self.replacement(editor, operands[0], operands[1]));
                    }
                }
                _ => {}
            }
        }
    }

    /// Which of two equal values may give way to which: the later to the earlier.
    fn replacement(&self, editor: &Editor, left: Value, right: Value) -> Option<(Value, Value)> {
        let age = |value: Value| match value.kind() {
            ValueKind::Inst(inst) => (2, self.dominators.preorder(editor.block_of(inst)), inst.as_u32()),
            ValueKind::Argument(index) => (1, 0, index),
            ValueKind::Const(_) | ValueKind::Block(_) => (0, 0, 0),
        };
        let (later, earlier) = if age(left) > age(right) { (left, right) } else { (right, left) };
        let is_address = |value: Value| matches!(editor.operation(value), Some((Op::Cast(CastOp::PtrToInt), ..)));
        let can_stand_in = match editor.type_of(later) {
            Type::PTR => earlier == Const::zero(Type::PTR).into() && !editor.header().allows_null(),
            ty => ty.is_int() && !is_address(earlier) && !is_address(later),
        };
        (later != earlier && !earlier.is_undefined() && can_stand_in).then_some((later, earlier))
    }
}

/// The value of `condition` on the edge from `from` to `to`, if it is what chose that edge.
fn outcome(editor: &Editor, condition: Value, from: Block, to: Block) -> Option<Value> {
    let branch =
        editor.branch(from).filter(|branch| branch.condition == condition && branch.if_true != branch.if_false)?;
    condition.as_const().is_none().then(|| Const::bool(branch.if_true == to).into())
}
