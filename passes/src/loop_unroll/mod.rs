//! `loop-unroll-full`: replaces a loop that goes round a known, small number of times with that many copies of its body.
//!
//! The loop is rehearsed with the constants that it starts from, which tells how many laps there are, which branches each
//! takes, and how much of each would fold away. It is unrolled if what remains is small. Exits that constants do not
//! decide stay, in every copy. Nothing is unrolled in part, and no loop that holds something which must not be copied.

mod peel;
pub(crate) mod rehearsal;

use mini_ir::{Block, Editor, IntPredicate, Op};
use mini_pm::analysis::{DomTree, Loop, ScalarEvolution, Subject};
use mini_pm::{Parameter, Pass, PassContext, Preserved, Run};

use self::peel::Unroller;
use self::rehearsal::{Lap, Rehearsal};

const THRESHOLD: Parameter = Parameter::number("threshold", 200, "the most instructions that all copies may come to");

mini_pm::register!(
    Pass::new(
        "loop-unroll-full",
        "replaces a loop of a few known iterations with a copy of its body for each",
        Run::Loop(loop_unroll_full)
    )
    .with_parameters(&[THRESHOLD])
);

/// The threshold for a loop that the programmer has asked to have unrolled.
const REQUESTED_THRESHOLD: u64 = 16 * 1024;

/// How many instructions may be rehearsed and copied for each one that the threshold allows to remain.
const WORK_PER_INSTRUCTION: u64 = 10;

fn loop_unroll_full(editor: &mut Editor, current: Loop, context: &mut PassContext) -> Preserved {
    let dominators = context.get::<DomTree>(editor);
    let (Some(preheader), Some(latch)) = (current.preheader(editor), current.latch(editor)) else {
        return Preserved::unchanged();
    };
    let Some(laps) =
        Limits::of(editor, current, context).and_then(|limits| plan(editor, current, preheader, limits, context))
    else {
        return Preserved::unchanged();
    };
    context
        .remark(editor, editor.terminator(current.header()), |_| format!("unrolled a loop into {} copies", laps.len()));
    context.count("loops unrolled", 1);
    Unroller { editor, current, entering: preheader, latch }.unroll(&laps, &dominators);
    Preserved::none()
}

#[derive(Clone, Copy)]
struct Limits {
    size: u64,
    laps: u64,
    is_requested: bool,
}

impl Limits {
    /// `None` if the loop must stay.
    fn of(editor: &Editor, current: Loop, context: &PassContext) -> Option<Self> {
        let has = |name: &str| current.has_property(Subject::new(editor), name);
        let count = requested_count(editor, current);
        let is_requested = has("llvm.loop.unroll.full") || has("llvm.loop.unroll.enable") || count.is_some();
        let is_forbidden =
            has("llvm.loop.unroll.disable") || count == Some(1) || has("llvm.loop.disable_nonforced") && !is_requested;
        (!is_forbidden).then_some(())?;

        let (mut own_size, mut length) = (0, 0);
        for &block in current.blocks() {
            let is_plain = matches!(editor.op(editor.terminator(block)), Op::Br | Op::Switch | Op::Invoke(_));
            (is_plain && !editor.is_address_taken(block)).then_some(())?;
            own_size += editor.body(block).map(|inst| editor.size_of_copy(inst)).sum::<Option<u64>>()?;
            length += editor.insts(block).count() as u64;
        }
        let attributes = editor.header().signature.function;
        let size = match attributes.has("optsize") || attributes.has("minsize") {
            _ if is_requested => REQUESTED_THRESHOLD,
            true => own_size.min(context.number(&THRESHOLD)),
            false => context.number(&THRESHOLD),
        };
        // A loop that tests at its top begins one more lap than it has iterations.
        let laps = (size.saturating_mul(WORK_PER_INSTRUCTION) / length)
            .min(count.map_or(u64::MAX, |count| count.saturating_add(1)));
        Some(Self { size, laps, is_requested })
    }
}

fn requested_count(editor: &Editor, current: Loop) -> Option<u64> {
    let metadata = &editor.context().metadata;
    let properties = editor.attachments(editor.terminator(current.latch(editor)?)).get("llvm.loop")?;
    metadata.tuple(properties).iter().find_map(|property| match *metadata.tuple(property.as_node()?) {
        [name, count] if name.as_text()?.is("llvm.loop.unroll.count") => count.as_u64(),
        _ => None,
    })
}

/// All the laps of the loop, if they are within the limits.
fn plan(
    editor: &Editor,
    current: Loop,
    preheader: Block,
    limits: Limits,
    context: &mut PassContext,
) -> Option<Vec<Lap>> {
    let countdown = Countdown::of(editor, current, context);
    let (mut rehearsal, mut laps, mut size) = (Rehearsal::new(editor, current, preheader), Vec::new(), 0);
    let obstacle = loop {
        let lap = rehearsal.next_lap(countdown.map(|countdown| countdown.decision_in(laps.len() as u64)))?;
        let (is_last, is_blind) = (!lap.may_go_round, lap.decisions.is_empty());
        size += lap.size;
        laps.push(lap);
        if is_blind && !is_last {
            break "the number of iterations is not a known constant";
        } else if laps.len() > 1 && (size > limits.size || laps.len() as u64 > limits.laps) {
            break "it would grow too large";
        } else if is_last {
            return Some(laps);
        }
    };
    let kind = if limits.is_requested { "loop marked for unrolling" } else { "loop" };
    context.missed(editor, editor.terminator(current.header()), |_| format!("{kind} not unrolled: {obstacle}"));
    None
}

/// An exit test that passes a known number of times although its operands are not constants, as in `p != start + 4`.
#[derive(Clone, Copy)]
struct Countdown {
    block: Block,
    staying: Block,
    leaving: Block,
    passes: u64,
}

impl Countdown {
    fn of(editor: &Editor, current: Loop, context: &mut PassContext) -> Option<Self> {
        let (subject, evolution) = (Subject::new(editor), context.get::<ScalarEvolution>(editor));
        // Other counts rest on the branches that lead to the loop, and unrolling an earlier loop may have changed those.
        let mut tests = evolution.exit_tests(subject, current).filter(|test| test.predicate == IntPredicate::Ne);
        tests.find_map(|test| {
            let passes = evolution.trip_count(subject, current, &test)?.as_constant()?;
            let successor = |inside: bool| editor.successors(test.block).find(|&next| current.contains(next) == inside);
            Some(Self { block: test.block, staying: successor(true)?, leaving: successor(false)?, passes })
        })
    }

    fn decision_in(self, lap: u64) -> (Block, Block) {
        (self.block, if lap < self.passes { self.staying } else { self.leaving })
    }
}
