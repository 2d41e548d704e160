//! Uses what is known of a counter in every iteration: its range, and the tests that it has passed.

use mini_ir::{BinaryOp, Const, Editor, Inst, IntPredicate, NewInst, Op, Value};
use mini_pm::analysis::{Loop, ScalarEvolution, Subject};

/// Each question looks at the loop's exits and guards, so a huge loop is asked only this many.
const MAX_QUESTIONS: usize = 256;

enum Simpler {
    Value(Value),
    Operation(BinaryOp),
}

/// Returns how many instructions were simplified.
pub(super) fn apply(editor: &mut Editor, current: Loop, evolution: &ScalarEvolution) -> usize {
    let subject = Subject::new(editor);
    let is_candidate = |&inst: &Inst| {
        matches!(editor.op(inst), Op::ICmp(_) | Op::Binary(BinaryOp::SDiv | BinaryOp::SRem | BinaryOp::URem))
            && editor.type_of(editor.operands(inst)[0]).is_int()
            && editor.operands(inst).iter().any(|&operand| current.defines(editor, operand))
    };
    let candidates = current.own_blocks().flat_map(|block| editor.body(block)).filter(is_candidate).take(MAX_QUESTIONS);
    let found: Vec<(Inst, Simpler)> =
        candidates.filter_map(|inst| Some((inst, simpler(subject, current, evolution, inst)?))).collect();
    let count = found.len();
    // Backwards, because a remainder's replacement is its operand, which may be replaced in turn.
    for (inst, simpler) in found.into_iter().rev() {
        match simpler {
            Simpler::Value(value) => editor.replace(inst, value),
            Simpler::Operation(op) => {
                let new = NewInst::new(Op::Binary(op), editor.type_of(inst), editor.operands(inst));
                editor.rebuild(inst, new.with_flags(editor.flags(inst)));
            }
        }
    }
    count
}

fn simpler(subject: Subject, current: Loop, evolution: &ScalarEvolution, inst: Inst) -> Option<Simpler> {
    let code = subject.code;
    let &[left, right] = code.operands(inst) else { return None };
    let ranges = || Some((evolution.range(subject, left)?, evolution.range(subject, right)?));
    if let Op::ICmp(predicate) = code.op(inst) {
        let passes = |counter: Value, predicate, limit: Value| {
            let phi = counter.as_inst().filter(|&phi| code.op(phi) == Op::Phi);
            phi.is_some_and(|phi| evolution.always_passes(subject, current, phi, predicate, limit))
        };
        let holds =
            |predicate: IntPredicate| passes(left, predicate, right) || passes(right, predicate.swapped(), left);
        let width = code.type_of(left).int_width()?;
        let result = ranges()
            .and_then(|(left, right)| ScalarEvolution::decide(predicate, width, left, right))
            .or_else(|| holds(predicate).then_some(true))
            .or_else(|| holds(predicate.negated()).then_some(false))?;
        return Some(Simpler::Value(Const::bool(result).into()));
    }
    let (dividend, divisor) = ranges().filter(|(dividend, divisor)| *dividend.start() >= 0 && *divisor.start() >= 0)?;
    match code.op(inst) {
        Op::Binary(BinaryOp::SDiv) => Some(Simpler::Operation(BinaryOp::UDiv)),
        _ if dividend.end() < divisor.start() => Some(Simpler::Value(left)),
        op => (op == Op::Binary(BinaryOp::SRem)).then_some(Simpler::Operation(BinaryOp::URem)),
    }
}
