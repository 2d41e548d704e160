//! `lower-expect`: turns `llvm.expect` into weights on the branches, switches and selects that it steers.
//!
//! The call itself returns its first argument, and so gives way to it. An expectation is followed through one comparison
//! with a constant, but not back through a phi.

use mini_ir::{Const, ConstKind, Editor, Inst, Op, Value};
use mini_pm::{Pass, PassContext, Preserved, Run};

mini_pm::register!(Pass::new(
    "lower-expect",
    "replaces llvm.expect with weights on the branches that depend on it",
    Run::Function(lower_expect)
));

/// The weights of the expected edge and of each other one, where no probability is given.
const PLAIN_WEIGHTS: (u64, u64) = (2000, 1);

#[derive(Clone, Copy)]
struct Expectation {
    value: Const,
    probability: Option<f64>,
}

fn lower_expect(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let calls: Vec<Inst> = editor.all_insts().filter(|&inst| is_expect(editor, inst)).collect();
    for &call in &calls {
        if let Some(expectation) = Expectation::of(editor, call) {
            for user in editor.users(call).collect::<Vec<_>>() {
                weigh(editor, user, call.into(), expectation);
                let outcome =
                    editor.context().fold_inst(editor, user, |used| (used == call.into()).then_some(expectation.value));
                if let (Op::ICmp(_), Some(value)) = (editor.op(user), outcome) {
                    for chooser in editor.users(user).collect::<Vec<_>>() {
                        weigh(editor, chooser, user.into(), Expectation { value, ..expectation });
                    }
                }
            }
        }
        // Only in unreachable code can it be its own argument.
        let argument = Some(editor.operands(call)[1]).filter(|&argument| argument != call.into());
        editor.replace(call, argument.unwrap_or(Const::poison(editor.type_of(call)).into()));
    }
    context.count("expectations lowered", calls.len());
    Preserved::cfg().if_changed(!calls.is_empty())
}

fn is_expect(editor: &Editor, inst: Inst) -> bool {
    let call = editor.context().call(editor, inst).filter(|_| matches!(editor.op(inst), Op::Call(_)));
    call.is_some_and(|call| {
        editor.context().is_call_of(&call, "llvm.expect")
            && call.arguments.first().is_some_and(|&argument| editor.type_of(argument) == editor.type_of(inst))
    })
}

impl Expectation {
    fn of(editor: &Editor, call: Inst) -> Option<Self> {
        let constant = |index: usize| editor.operands(call).get(index)?.as_const();
        let probability = constant(3).and_then(|probability| match probability.kind() {
            ConstKind::Float(bits) => Some(f64::from_bits(bits as u64).clamp(0.0, 1.0)),
            _ => None,
        });
        Some(Self { value: constant(2).filter(|value| value.as_int().is_some())?, probability })
    }

    fn weights(self, edges: usize, expected_edge: usize) -> Vec<u64> {
        let scaled = |share: f64| (share * f64::from(i32::MAX - 1) + 1.0).ceil() as u64;
        let shares = |probability: f64| (scaled(probability), scaled((1.0 - probability) / (edges - 1).max(1) as f64));
        let (likely, unlikely) = self.probability.map_or(PLAIN_WEIGHTS, shares);
        (0..edges).map(|edge| if edge == expected_edge { likely } else { unlikely }).collect()
    }
}

/// Gives weights to `chooser`, if it chooses by `condition`.
fn weigh(editor: &mut Editor, chooser: Inst, condition: Value, expectation: Expectation) {
    let weights = match (editor.op(chooser), editor.operands(chooser)) {
        (_, operands) if operands[0] != condition => return,
        (Op::Br | Op::Select, _) => expectation.weights(2, expectation.value.is_zero().into()),
        (Op::Switch, operands) => {
            let case = operands.iter().step_by(2).position(|&case| case == expectation.value.into());
            expectation.weights(operands.len() / 2, case.unwrap_or(0))
        }
        _ => return,
    };
    editor.set_attachments(chooser, editor.context().with_branch_weights(editor.attachments(chooser), &weights, true));
}
