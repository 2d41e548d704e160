//! `reassociate`: regroups each tree of one associative integer operation, so that what is known early is combined first.
//!
//! Operands are ranked by where they become available, and an expression is as late as its latest operand. Sorting
//! by rank puts loop invariants together for `licm`, gives equal sums one shape for `gvn`, and brings constants and
//! operands that cancel side by side. Wrapping arithmetic gives the same result in any order; the new instructions
//! promise nothing about wrapping, unless every old one of a sum promised `nuw`.
//!
//! The tree is built anew, so the editor salvages the variables that named its inner values.
//!
//! Left alone: floats, and the order of a tree whose `nsw` lets an index be widened.

use cranelift_entity::SecondaryMap;
use mini_ir::BinaryOp::{self, *};
use mini_ir::{Block, CastOp, Editor, Flags, Inst, Int, Op, Value, ValueKind};
use mini_pm::analysis::DomTree;
use mini_pm::{Pass, PassContext, Preserved, Run};

use crate::simplify::{Sweep, Term};

mini_pm::register!(Pass::new(
    "reassociate",
    "regroups integer sums, products and bitwise operations so that constants and invariants come together",
    Run::Function(reassociate),
));

fn reassociate(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let dominators = context.get::<DomTree>(editor);
    let (mut sweep, mut ranks) = (Sweep::new(editor, context), Ranks::default());
    ranks.of_inst.resize(sweep.editor.inst_bound());
    for &block in dominators.reverse_postorder() {
        for inst in sweep.editor.insts(block).collect::<Vec<_>>() {
            let bound = sweep.editor.inst_bound();
            if sweep.editor.is_erased(inst) || !sweep.rewrite(inst, |root| regrouped(root, &ranks)) {
                ranks.assign(sweep.editor, &dominators, block, inst);
            }
            for new in (bound..sweep.editor.inst_bound()).map(|number| Inst::from_u32(number as u32)) {
                ranks.assign(sweep.editor, &dominators, block, new);
            }
        }
    }
    sweep.context.count("expressions regrouped", sweep.rewritten);
    Preserved::cfg().if_changed(sweep.has_changed())
}

/// The block's place in reverse postorder, then how many operations deep the value is, then a serial number.
type Rank = (u32, u32, u32);

#[derive(Default)]
struct Ranks {
    of_inst: SecondaryMap<Inst, Rank>,
    count: u32,
}

impl Ranks {
    /// Only constants share a rank.
    fn of(&self, value: Value) -> Rank {
        match value.kind() {
            ValueKind::Inst(inst) => self.of_inst[inst],
            ValueKind::Argument(index) => (0, 1, index),
            _ => (0, 0, 0),
        }
    }

    fn assign(&mut self, editor: &Editor, dominators: &DomTree, block: Block, inst: Inst) {
        let (place, depth, _) = match editor.op(inst) {
            // What a loop carries round goes last, which keeps the chain from one iteration to the next short.
            Op::Phi => (dominators.order(block) + 1, u32::MAX / 2, 0),
            _ if !editor.context().is_speculatable(editor, inst) => (dominators.order(block) + 1, 0, 0),
            _ => editor.operands(inst).iter().map(|&operand| self.of(operand)).max().unwrap_or_default(),
        };
        self.count += 1;
        self.of_inst[inst] = (place, depth.max(1) + 1, self.count);
    }
}

/// The associative operation that `term` is. A difference is a sum.
fn kind(term: Term) -> Option<BinaryOp> {
    match term.binary().filter(|_| term.is_workable() && !term.is_bool())?.0 {
        Sub => Some(Add),
        op => matches!(op, Add | Mul | And | Or | Xor).then_some(op),
    }
}

/// Whether `term` is only a step towards its user's result. One in another block may run less often than its user.
fn is_inner(term: Term) -> bool {
    let block_of = |term: Term| term.scene.code.defining_block(term.value);
    term.is_used_once() && term.users().any(|user| kind(user) == kind(term) && block_of(user) == block_of(term))
}

struct Tree<'a> {
    op: BinaryOp,
    /// From left to right, each with how often it counts.
    leaves: Vec<(Term<'a>, Int)>,
    /// Whether every right operand is a leaf.
    is_chain: bool,
    promises: Flags,
}

impl<'a> Tree<'a> {
    fn under(root: Term<'a>) -> Option<Self> {
        let op = kind(root).filter(|_| !is_inner(root))?;
        let mut tree = Self { op, leaves: Vec::new(), is_chain: true, promises: Flags::all() };
        let mut pending = vec![(root, root.bits(1), false)];
        while let Some((term, weight, is_right)) = pending.pop() {
            match term.binary().filter(|_| term == root || kind(term) == Some(op) && is_inner(term)) {
                Some((own, left, right)) => {
                    tree.is_chain &= !is_right;
                    tree.promises &= if own == Sub { term.flags() - Flags::NUW } else { term.flags() };
                    pending.extend([(right, if own == Sub { -weight } else { weight }, true), (left, weight, false)]);
                }
                None => tree.leaves.push((term, weight)),
            }
        }
        Some(tree)
    }

    /// The leaves by rank, with equal ones merged, and then one constant unless it would change nothing.
    fn ordered(&self, ranks: &Ranks) -> Vec<(Term<'a>, Int)> {
        let (op, model) = (self.op, self.leaves[0].0);
        let neutral = model.constant(if op == Mul { 1 } else { -i128::from(op == And) });
        let (constants, mut leaves): (Vec<_>, Vec<_>) = self.leaves.iter().partition(|leaf| leaf.0.int().is_some());
        let constant = constants.iter().fold(neutral, |all, &(leaf, weight)| all.apply(op, leaf * weight));
        leaves.sort_by_key(|leaf: &(Term, Int)| ranks.of(leaf.0.value));
        if op != Mul {
            leaves.dedup_by(|later, first| {
                let is_same = later.0 == first.0;
                match op {
                    Add if is_same => first.1 = first.1 + later.1,
                    Xor if is_same => first.1 = first.1 ^ later.1,
                    _ => {}
                }
                is_same
            });
        }
        leaves.retain(|leaf| !leaf.1.is_zero());
        leaves.extend((constant != neutral || leaves.is_empty()).then_some((constant, model.bits(1))));
        // Beginning with a subtraction would take a negation.
        let first_added = leaves.iter().position(|leaf| !leaf.1.is_all_ones()).unwrap_or(0);
        leaves[..=first_added].rotate_right(1);
        leaves
    }
}

fn regrouped<'a>(root: Term<'a>, ranks: &Ranks) -> Option<Term<'a>> {
    let tree = Tree::under(root).filter(|tree| tree.leaves.len() > 2)?;
    let leaves = tree.ordered(ranks);
    let is_widened = || root.users().any(|user| matches!(user.cast(), Some((CastOp::SExt | CastOp::ZExt, _))));
    let is_shorter = leaves.len() + usize::from(leaves[0].1.is_all_ones()) < tree.leaves.len();
    let is_reordered =
        !tree.is_chain || !leaves.iter().eq(tree.leaves.iter().skip(usize::from(tree.leaves[0].0.is(0))));
    (is_shorter || is_reordered && !(tree.promises.contains(Flags::NSW) && is_widened())).then_some(())?;

    let flags = if tree.op == Mul { Flags::empty() } else { tree.promises - Flags::NSW };
    let weighted = |(leaf, weight): (Term<'a>, Int)| if weight.is_one() { leaf } else { leaf * weight };
    let first = if leaves[0].1.is_all_ones() { -leaves[0].0 } else { weighted(leaves[0]) };
    Some(leaves[1..].iter().fold(first, |all, &(leaf, weight)| {
        if weight.is_all_ones() { all - leaf } else { all.apply_with(tree.op, flags, weighted((leaf, weight))) }
    }))
}
