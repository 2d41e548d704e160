//! What a value is when its block is entered by one particular edge.

use mini_ir::{BinaryOp, Block, Const, Editor, Op, Value, sole};
use smallvec::SmallVec;

use crate::simplify::{Knowledge, Region, Scene, Term};

/// How many instructions may lie between a phi and the branch.
const MAX_DEPTH: u32 = 3;

/// The constant that `value` is at the end of `block`, if control came from `from`. No cycle may begin at `block`.
pub(super) fn on_edge(
    editor: &Editor,
    knowledge: &Knowledge,
    value: Value,
    from: Block,
    block: Block,
) -> Option<Const> {
    let scene = Scene::new(editor, editor.terminator(from), Some(knowledge));
    Edge { scene: &scene, from, block }.translate(scene.term(value), MAX_DEPTH).value.as_const()
}

#[derive(Clone, Copy)]
struct Edge<'a> {
    scene: &'a Scene<'a>,
    from: Block,
    block: Block,
}

impl<'a> Edge<'a> {
    /// The simplest term that equals `term` on this path.
    fn translate(self, term: Term<'a>, depth: u32) -> Term<'a> {
        let code = self.scene.code;
        let simpler = match term.inst().filter(|&inst| code.block_of(inst) == self.block) {
            Some(phi) if code.op(phi) == Op::Phi => {
                code.incoming_from(phi, self.from).map(|value| self.scene.term(value))
            }
            // A frozen value keeps the reading of `undef` that it was given, which need not be the one chosen here.
            Some(inst) if depth > 0 && code.op(inst) != Op::Freeze => {
                let operands: SmallVec<_, 4> =
                    term.operands().map(|operand| self.translate(operand, depth - 1)).collect();
                let simpler = self.scene.simplify(code.op(inst), term.flags(), term.ty(), &operands);
                simpler.or_else(|| self.compared(code.op(inst), &operands).map(|outcome| term.truth(outcome)))
            }
            _ => None,
        };
        let term = simpler.unwrap_or(term);
        if term.is_constant() { term } else { self.decided(term).unwrap_or(term) }
    }

    /// The constant that taking the edge, or getting as far as it, shows `term` to be.
    fn decided(self, term: Term<'a>) -> Option<Term<'a>> {
        let (code, terminator) = (self.scene.code, self.scene.code.terminator(self.from));
        if let (Op::Switch, &[subject, default, ref cases @ ..]) = (code.op(terminator), code.operands(terminator))
            && subject == term.value
            && default != self.block.into()
        {
            let leading_here = cases.as_chunks::<2>().0.iter().filter(|case| case[1] == self.block.into());
            return sole(leading_here.map(|case| case[0])).map(|value| self.scene.term(value));
        }
        term.is_bool().then_some(())?;
        let implied = self.tests().into_iter().find_map(|(test, outcome)| test.implies(outcome, term));
        implied.or_else(|| term.outcome()).map(|outcome| term.truth(outcome))
    }

    /// The outcome of a comparison with a constant, where the edge's own test bounds the other operand.
    fn compared(self, op: Op, operands: &[Term<'a>]) -> Option<bool> {
        let (Op::ICmp(predicate), &[left, right]) = (op, operands) else { return None };
        self.tests().into_iter().find_map(|(test, outcome)| {
            let (_, region) = test.as_region_test().filter(|&(subject, _)| subject == left)?;
            let region = if outcome { region } else { region.complement()? };
            region.lies_in(Region::satisfying(predicate, right.int()?)?)
        })
    }

    /// The booleans whose values follow from taking the edge.
    fn tests(self) -> SmallVec<(Term<'a>, bool), 3> {
        let branch = self.scene.code.branch(self.from).filter(|branch| branch.if_true != branch.if_false);
        let Some(branch) = branch else { return SmallVec::new() };
        let (test, outcome) = (self.scene.term(branch.condition), branch.if_true == self.block);
        let parts = test.logical(if outcome { BinaryOp::And } else { BinaryOp::Or }).map(<[_; 2]>::from);
        std::iter::once(test).chain(parts.into_iter().flatten()).map(|test| (test, outcome)).collect()
    }
}
