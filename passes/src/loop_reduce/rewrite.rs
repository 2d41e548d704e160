//! Puts a [`Solution`] in the place of a loop's linear code.

use mini_ir::{Const, Editor, Inst, IntPredicate, NewInst, Op, Position, Type, Value};
use mini_pm::analysis::{DomTree, Extension, Polynomial, Recurrence, TripCount};

use super::choose::{Formula, Solution};
use super::uses::{LinearCode, LinearUse, Need};
use crate::induction::expand::{Expander, Place, insert_variable};
use crate::induction::records::rebuild_records;
use crate::induction::{Induction, Variable};

pub(super) fn apply(editor: &mut Editor, linear: &LinearCode, solution: &Solution, dominators: &DomTree) {
    let mut expander = Expander::new(linear.within, linear.preheader, dominators);
    // The variables are stepped last, so that only the exit test sees their next values.
    let mut end_of_latch = editor.terminator(linear.latch);
    if let Some(compare) = linear
        .uses
        .iter()
        .find_map(|used| if let Need::ExitTest(slot, _) = used.need { Some(editor.user(slot)) } else { None })
    {
        editor.move_to(compare, Position::Before(end_of_latch));
        end_of_latch = compare;
    }
    let insert = |(place, variable): (usize, &'_ Variable)| {
        let mut start = expander.expand(editor, &variable.recurrence.start);
        // To branch on poison is undefined, and the old loop may never have looked at this value.
        if solution.formulas.iter().any(|formula| matches!(*formula, (chosen, Formula::FinalValue) if chosen == place))
        {
            start = expander.frozen(editor, start);
        }
        let stride = expander.expand(editor, &variable.recurrence.stride);
        let (phi, next) = insert_variable(editor, linear.within, start, stride, end_of_latch);
        (Induction { variable: variable.clone(), start, phi, never_wraps: false, end: None }, next)
    };
    let (mut inductions, steps): (Vec<Induction>, Vec<Inst>) =
        solution.variables.iter().enumerate().map(insert).unzip();

    let mut maybe_dead = Vec::new();
    for (used, (place, formula)) in linear.uses.iter().zip(&solution.formulas) {
        let mut rewriter =
            Rewriter { editor, expander: &mut expander, induction: &inductions[*place], next: steps[*place] };
        match (formula, &used.need) {
            (Formula::Linear { scale, rest }, _) => rewriter.recompute(linear, used, scale, rest),
            (Formula::FinalValue, Need::ExitTest(_, Some(count))) => {
                let last = rewriter.test_final_value(linear, end_of_latch, count);
                inductions[*place].end = (!count.may_be_negative).then(|| (last, count.backedges.clone()));
                maybe_dead.push(end_of_latch);
            }
            (Formula::FinalValue, _) => unreachable!("only a counted exit test has a final value"),
        }
    }
    erase_old_code(editor, linear, &inductions, maybe_dead);
}

struct Rewriter<'a, 'e, 'l> {
    editor: &'a mut Editor<'e>,
    expander: &'a mut Expander<'l>,
    induction: &'a Induction,
    next: Inst,
}

impl Rewriter<'_, '_, '_> {
    fn recompute(&mut self, linear: &LinearCode, used: &LinearUse, scale: &Polynomial, rest: &Polynomial) {
        let editor = &*self.editor;
        let first_of = |block| editor.body(block).find(|&inst| !editor.op(inst).is_pad()).expect("the block has room");
        let (before, is_after_step) = match used.need {
            Need::Address(access) => (access, false),
            Need::Value(_) if editor.op(used.value) == Op::Phi => (first_of(used.block), false),
            Need::Value(_) => (used.value, false),
            Need::ExitTest(slot, _) => (editor.user(slot), true),
            Need::Exit(phi) => (first_of(used.block), editor.incoming_from(phi, linear.latch).is_some()),
        };
        // Until the first step, a stride that is poison has done no harm; stepping and stepping back would not undo it.
        let Recurrence { start, stride } = &used.recurrence;
        let (variable, rest) = match is_after_step
            && stride.atoms().all(|atom| start.atoms().any(|other| other == atom))
        {
            true => (
                self.next,
                rest.minus(&scale.times(&self.induction.variable.recurrence.stride.truncated(editor, rest.width()))),
            ),
            false => (self.induction.phi, rest.clone()),
        };
        let origin = if let Need::Value(_) = used.need { used.value } else { before };
        let value = self.evaluate(Place::InLoop { before, origin }, variable.into(), scale, &rest);

        let editor = &mut *self.editor;
        match used.need {
            Need::Address(access) => {
                editor.redirect_use(editor.operand_use(access, editor.operands(access).len() - 1), value)
            }
            Need::Value(ref slots) => slots.iter().for_each(|&slot| editor.redirect_use(slot, value)),
            Need::ExitTest(slot, _) => editor.redirect_use(slot, value),
            Need::Exit(phi) => {
                // Its records stand before the new code, so they keep the old value and are rebuilt with that.
                editor.uses(phi).collect::<Vec<_>>().into_iter().for_each(|slot| editor.redirect_use(slot, value));
                editor.erase(phi);
            }
        }
    }

    /// The constant is added last, where the back end can fold it into an address.
    fn evaluate(&mut self, place: Place, variable: Value, scale: &Polynomial, rest: &Polynomial) -> Value {
        let Self { editor, expander, .. } = self;
        let (scale_value, invariant) =
            (expander.expand(editor, scale), expander.expand(editor, &rest.with_constant(0)));
        let (variable, scale_value) = (
            expander.resize(editor, place, variable, rest.width(), Extension::None),
            expander.frozen(editor, scale_value),
        );
        let scaled = expander.multiply(editor, place, variable, scale_value);
        let (base, offset) =
            if editor.type_of(invariant).is_pointer() { (invariant, scaled) } else { (scaled, invariant) };
        let sum = expander.add(editor, place, base, offset);
        expander.add(editor, place, sum, Const::int(Type::int(rest.width()), rest.constant()).into())
    }

    /// Leaves the old comparison unused, and returns the final value.
    fn test_final_value(&mut self, linear: &LinearCode, compare: Inst, count: &TripCount) -> Value {
        let Self { editor, expander, induction, next } = self;
        let (stride, before_loop) = (&induction.variable.recurrence.stride, Place::BeforeLoop);
        let distance = expander.distance(editor, count, 1, stride);
        let last = expander.add(editor, before_loop, induction.start, distance);

        let continues_if_true = editor.successors(linear.latch).next() == Some(linear.within.header());
        let op = Op::ICmp(if continues_if_true { IntPredicate::Ne } else { IntPredicate::Eq });
        let test = NewInst::new(op, Type::I1, &[(*next).into(), last]).named("exitcond").standing_for(&[compare]);
        let test = editor.insert(Position::Before(compare), test);
        editor.replace_uses(compare, test);
        last
    }
}

/// The old code goes from its uses down to the phis, so that every record ends up naming one of those.
fn erase_old_code(editor: &mut Editor, linear: &LinearCode, inductions: &[Induction], mut maybe_dead: Vec<Inst>) {
    let mut old = Vec::new();
    for &(phi, ref recurrence, _) in &linear.phis {
        let start = editor.incoming_from(phi, linear.preheader).expect("a phi has an entry for each predecessor");
        old.push(Induction {
            variable: Variable { ty: editor.type_of(phi), recurrence: recurrence.clone() },
            start,
            phi,
            never_wraps: false,
            end: None,
        });
        // Two different values, so that the editor does not take the phi for its start.
        editor
            .set_incoming(phi, &[(start, linear.preheader), (Const::poison(editor.type_of(phi)).into(), linear.latch)]);
    }
    let phis: Vec<Inst> = linear.phis.iter().map(|phi| phi.0).collect();
    let others = linear.insts.iter().map(|inst| inst.0).filter(|&inst| editor.op(inst) != Op::Phi);
    for inst in others.collect::<Vec<_>>().into_iter().chain(std::mem::take(&mut maybe_dead)).rev() {
        maybe_dead.extend(editor.operands(inst).iter().filter_map(|operand| operand.as_inst()));
        editor.erase(inst);
    }
    editor.debug(|view| rebuild_records(view, linear.within, &old, inductions));
    maybe_dead.extend(phis);
    editor.erase_if_dead(maybe_dead);
}
