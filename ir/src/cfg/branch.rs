//! Reading a block's terminator: where it leads, on what condition, and how often.

use smallvec::SmallVec;

use crate::code::Code;
use crate::constant::Const;
use crate::instruction::Op;
use crate::intern::Symbol;
use crate::metadata::{Attachments, Content, MdOperand};
use crate::module::Context;
use crate::types::Type;
use crate::value::{Block, Inst, Value};

/// A conditional `br`.
#[derive(Clone, Copy)]
pub struct Branch {
    pub inst: Inst,
    pub condition: Value,
    pub if_true: Block,
    pub if_false: Block,
}

impl Code {
    /// The conditional branch that ends `block`.
    #[inline]
    pub fn branch(&self, block: Block) -> Option<Branch> {
        let inst = self.terminator(block);
        let (Op::Br, &[condition, if_true, if_false]) = (self.op(inst), self.operands(inst)) else { return None };
        Some(Branch { inst, condition, if_true: if_true.as_block()?, if_false: if_false.as_block()? })
    }

    /// Where `block` goes, if it ends in an unconditional branch.
    #[inline]
    pub fn jump_target(&self, block: Block) -> Option<Block> {
        let inst = self.terminator(block);
        let (Op::Br, &[target]) = (self.op(inst), self.operands(inst)) else { return None };
        target.as_block()
    }

    /// What the conditional branch or switch that ends `block` decides by.
    #[inline]
    pub fn condition(&self, block: Block) -> Option<Value> {
        let inst = self.terminator(block);
        let (Op::Br | Op::Switch, &[condition, _, ..]) = (self.op(inst), self.operands(inst)) else { return None };
        Some(condition)
    }

    /// Where the conditional branch or switch that ends `block` goes when its condition is `value`, if that is a number.
    pub fn target_for(&self, block: Block, value: Const) -> Option<Block> {
        let is_zero = value.as_int()?.is_zero();
        match self.branch(block) {
            Some(branch) => Some(if is_zero { branch.if_false } else { branch.if_true }),
            None => {
                let operands = self.operands(self.terminator(block));
                let case = operands[2..].as_chunks().0.iter().find(|[case, _]| *case == value.into());
                case.map_or(operands[1], |&[_, target]| target).as_block()
            }
        }
    }

    /// The source of the only edge into `block`.
    #[inline]
    pub fn only_predecessor(&self, block: Block) -> Option<Block> {
        let mut predecessors = self.predecessors(block);
        predecessors.next().filter(|_| predecessors.next().is_none())
    }

    /// Whether a landing pad has a clause that catches any exception.
    pub fn catches_all(&self, pad: Inst) -> bool {
        let mut clauses = self.operands(pad).iter().filter_map(|clause| clause.as_const());
        clauses.any(|clause| clause.ty().is_pointer() && clause.is_zero())
    }

    /// The instructions between the phis and the terminator.
    #[inline]
    pub fn interior(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        let terminator = self.terminator(block);
        self.body(block).take_while(move |&inst| inst != terminator)
    }
}

impl Context {
    /// How often a terminator takes each of its edges, relative to the others.
    pub fn branch_weights(&self, code: &Code, terminator: Inst) -> Option<SmallVec<u64, 2>> {
        let (kind, rest) = self.metadata.tuple(code.attachments(terminator).get("prof")?).split_first()?;
        let weights: SmallVec<_, _> = rest.iter().filter_map(|weight| weight.as_u64()).collect();
        let fits = weights.len() == code.successors(code.block_of(terminator)).count()
            && weights.iter().all(|&weight| weight <= u32::MAX.into());
        (kind.as_text()?.is("branch_weights") && fits).then_some(weights)
    }

    /// `attachments` with a `!prof` of these weights, scaled to fit. They are `expected` if the programmer gave them.
    pub fn with_branch_weights(&self, attachments: Attachments, weights: &[u64], expected: bool) -> Attachments {
        let scale = weights.iter().max().map_or(1, |most| most / (1 << 32) + 1);
        let words = ["branch_weights"].into_iter().chain(expected.then_some("expected"));
        let numbers = weights.iter().map(|weight| MdOperand::Const(Const::int(Type::I32, (weight / scale) as i64)));
        let operands = words.map(|word| MdOperand::Text(Symbol::new(word))).chain(numbers).collect();
        attachments.with(Symbol::new("prof"), self.metadata.uniqued(Content::Tuple(operands)))
    }
}
