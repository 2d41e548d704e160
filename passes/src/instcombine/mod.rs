//! `instcombine`: rewrites small groups of instructions into fewer or cheaper ones, and into LLVM's canonical forms.
//!
//! A rule is a function from a [`Term`] to an equal term, in which `x + y` plans an instruction. It never changes what
//! an existing instruction computes: the editor replaces the old one and salvages what dies, so variables stay right.
//! A rule adds no more instructions than it makes dead, except to split an address or to expose a constant. The new
//! term may be poison only where the old one was, and new instructions have only the flags that the rule gives them.
//!
//! Left alone: blocks and edges, shuffles, integers beyond 128 bits, and regrouping of floats.

mod addresses;
mod allocas;
mod arithmetic;
mod bitwise;
mod branches;
mod calls;
mod casts;
mod compare;
mod compare_constant;
mod demanded;
mod floats;
mod idioms;
mod library;
mod memory;
mod phis;
mod promises;
mod select;
mod shifts;
mod sink;

use mini_ir::BinaryOp::*;
use mini_ir::{Editor, Inst, Op};
use mini_pm::analysis::AliasAnalysis;
use mini_pm::{Parameter, Pass, PassContext, Preserved, Run};

use crate::simplify::{Sweep, Term};

const MAX_ITERATIONS: Parameter =
    Parameter::number("max-iterations", 1, "sweep again until nothing changes, at most this often");
const VERIFY_FIXPOINT: Parameter =
    Parameter::switch("verify-fixpoint", false, "accepted for LLVM's pipelines, and ignored");

mini_pm::register!(
    Pass::new(
        "instcombine",
        "rewrites groups of instructions into fewer, cheaper and canonical ones",
        Run::Function(instcombine)
    )
    .with_parameters(&[MAX_ITERATIONS, VERIFY_FIXPOINT])
);

type Rule = for<'a> fn(Term<'a>) -> Option<Term<'a>>;

/// The rules for an operation, in the order in which they are tried.
fn rules(op: Op) -> &'static [Rule] {
    match op {
        Op::Binary(Add) => {
            &[constant_last, arithmetic::merge_constants, select::distribute, arithmetic::add, arithmetic::factor]
        }
        Op::Binary(Sub) => &[select::distribute, arithmetic::sub, addresses::difference, arithmetic::factor],
        Op::Binary(Mul) => &[constant_last, arithmetic::merge_constants, select::distribute, arithmetic::mul],
        Op::Binary(UDiv | SDiv | URem | SRem) => &[select::distribute, arithmetic::divide],
        Op::Binary(And | Or | Xor) => &[
            constant_last,
            arithmetic::merge_constants,
            select::distribute,
            demanded::operand,
            idioms::rotate,
            idioms::byte_swap,
            bitwise::with_constant,
            bitwise::with_variables,
            bitwise::join_tests,
        ],
        Op::Binary(Shl | LShr | AShr) => &[select::distribute, shifts::shift, demanded::operand],
        Op::Binary(FAdd | FSub | FMul | FDiv | FRem) => &[constant_last, floats::binary],
        Op::FNeg => &[floats::negation],
        Op::Cast(_) => &[casts::merge, select::distribute, casts::integer, demanded::operand, floats::cast],
        Op::ICmp(_) => &[constant_last, compare_constant::fold, select::distribute, compare::fold, addresses::compare],
        Op::FCmp(_) => &[floats::compare],
        Op::Select => &[select::of_booleans, bitwise::join_tests, idioms::extremum, select::fold],
        Op::Gep(_) => &[addresses::split, addresses::fold],
        Op::ExtractValue(_) => &[calls::checked_arithmetic, select::distribute],
        Op::Call(_) => &[calls::intrinsic, library::fold],
        _ => &[],
    }
}

fn instcombine(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let mut preserved = Preserved::unchanged();
    for _ in 0..context.number(&MAX_ITERATIONS) {
        let latest = sweep_once(editor, context);
        if latest.is_unchanged() {
            break;
        }
        context.invalidate(&latest);
        preserved = preserved.then(latest);
    }
    preserved
}

fn sweep_once(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let aliases = context.get::<AliasAnalysis>(editor);
    let mut sweep = Sweep::new(editor, context);
    while let Some(inst) = sweep.next() {
        combine(&mut sweep, &aliases, inst);
    }
    let sunk = sink::sink_into_users(sweep.editor, sweep.context, &sweep.knowledge.dominators);
    let inverted = branches::drop_inversions(&mut sweep);
    sweep.context.count("instructions combined", sweep.rewritten);
    sweep.context.count("instructions erased", sweep.erased);
    sweep.context.count("instructions sunk", sunk);
    if inverted > 0 { Preserved::none() } else { Preserved::cfg().if_changed(sweep.has_changed() || sunk > 0) }
}

fn combine(sweep: &mut Sweep, aliases: &AliasAnalysis, inst: Inst) {
    let op = sweep.editor.op(inst);
    if sweep.rewrite(inst, |term| term.simplified().or_else(|| by_rules(op, term))) {
        return;
    }
    // These edit more than one value.
    match op {
        Op::Phi => phis::combine(sweep, inst),
        Op::Alloca(..) => allocas::combine(sweep, inst),
        Op::Load(_) => memory::load(sweep, aliases, inst),
        Op::Store(_) => memory::store(sweep, inst),
        Op::Call(_) => memory::call(sweep, inst),
        Op::Switch => branches::switch(sweep, inst),
        _ => phis::distribute(sweep, inst).or_else(|| promises::infer(sweep, inst)),
    };
}

fn by_rules(op: Op, term: Term) -> Option<Term> {
    let rules = rules(op);
    (!rules.is_empty() && term.is_workable() && term.operands().all(Term::is_workable)).then_some(())?;
    rules.iter().find_map(|rule| rule(term))
}

/// The other rules look for a constant only on the right.
fn constant_last(it: Term) -> Option<Term> {
    let (x, y) = (it.operand(0), it.operand(1));
    (x.is_constant() && !y.is_constant() || x.int().is_some() && y.int().is_none()).then_some(())?;
    match it.op()? {
        Op::ICmp(predicate) => Some(y.compare(predicate.swapped(), x)),
        Op::Binary(op) => op.is_commutative().then(|| it.with_operands(&[y, x])),
        _ => None,
    }
}

/// Whether machines compute well in this width, so that arithmetic may be moved into it.
fn is_common_width(width: u32) -> bool {
    matches!(width, 8 | 16 | 32 | 64)
}
