//! Rebuilds the debug records of the old induction variables from the new ones.
//!
//! Where the old variable is a multiple of a new one plus something invariant, the record says just that. Otherwise it
//! goes through the iteration count. That is never found by division, which is wrong once a variable has wrapped, but
//! by multiplying with the inverse of the stride's odd part, which loses only the top bits that its even part shifts out.

use std::cmp::Reverse;

use mini_ir::debug::dwarf::{MINUS, MUL, PLUS, SHR, SWAP};
use mini_ir::debug::{DebugView, Recipe, RecordId};
use mini_ir::{Inst, Value};
use mini_pm::analysis::{Atom, Extension, Polynomial, Recurrence};

use super::choose::{Variable, express};
use super::rewrite::Induction;
use super::uses::LinearCode;

/// No debugger watches a loop go round 2^48 times, so this many bits of an iteration count are all of it.
const ITERATION_BITS: u32 = 48;

/// Keeps the work linear where many loops share an invariant.
const USES_EXAMINED: usize = 16;

pub(super) fn rebuild_records(view: &mut DebugView, linear: &LinearCode, inductions: &[Induction]) {
    // The back end loses a variable with its register, so the induction that the header needs longest comes first.
    let mut inductions: Vec<&Induction> = inductions.iter().collect();
    if linear.phis.iter().any(|&(phi, ..)| !view.info().records_naming(phi.into()).is_empty()) {
        let header: Vec<Inst> = view.code.body(linear.within.header()).collect();
        let last_use = |phi: Inst| header.iter().rposition(|&inst| view.code.operands(inst).contains(&phi.into()));
        inductions.sort_by_cached_key(|induction| Reverse(last_use(induction.phi)));
    }
    for (phi, recurrence, _) in &linear.phis {
        let records = view.info().records_naming((*phi).into());
        let Some(start) = view.code.incoming_from(*phi, linear.preheader).filter(|_| !records.is_empty()) else {
            continue;
        };
        let old = Old { view, recurrence, start };
        let recipe = inductions
            .iter()
            .flat_map(|induction| [old.directly(induction), old.by_iteration(induction)])
            .flatten()
            .min_by_key(|recipe| {
                let invariants = &recipe.operands()[1..];
                invariants.iter().filter(|&&value| !is_at_hand(view, linear, value)).count()
            });
        for id in records {
            view.substitute(id, (*phi).into(), recipe.as_ref());
            replace_globals(view, id, &inductions);
        }
    }
}

/// Whether the back end is likely to have an invariant during the loop: some block other than its own needs it.
fn is_at_hand(view: &DebugView, linear: &LinearCode, value: Value) -> bool {
    let code = view.code;
    let home = code.defining_block(value).unwrap_or(code.entry());
    let is_old = |user: Inst| linear.phis.iter().any(|&(phi, ..)| phi == user);
    code.uses(value).take(USES_EXAMINED).any(|slot| code.use_block(slot) != home && !is_old(code.user(slot)))
}

/// The back end drops a record that names a global's address, but a pointer that walks the global leads back to it.
fn replace_globals(view: &mut DebugView, id: RecordId, inductions: &[&Induction]) {
    for global in view.info()[id].operands.clone().into_iter().filter(|operand| operand.is_global()) {
        let pairs = inductions.iter().flat_map(|pointer| inductions.iter().map(move |counter| (pointer, counter)));
        if let Some(recipe) = { pairs }.find_map(|(pointer, counter)| base_of(view, global, pointer, counter)) {
            view.substitute(id, global, Some(&recipe));
        }
    }
}

/// `base`, as `pointer` less the distance that it has come from there.
fn base_of(view: &DebugView, base: Value, pointer: &Induction, counter: &Induction) -> Option<Recipe> {
    let Variable { ty, recurrence } = pointer.variable;
    (ty.is_pointer() && counter.variable.ty.is_int()).then_some(())?;
    let atom = Atom::Value(base, Extension::None);
    let start = recurrence.start.minus(&Polynomial::of_atom(recurrence.start.width(), atom));
    start.atoms().all(|other| other != atom).then_some(())?;
    let distance = Recurrence { start, stride: recurrence.stride.clone() };
    let mut recipe = Old { view, recurrence: &distance, start: pointer.start }.directly(counter)?;
    recipe.value(pointer.phi.into()).emit(&[SWAP]).emit(&[MINUS]);
    Some(recipe)
}

struct Old<'a, 'v> {
    view: &'a DebugView<'v>,
    recurrence: &'a Recurrence,
    start: Value,
}

impl Old<'_, '_> {
    fn recipe_from(&self, induction: &Induction) -> Option<Recipe> {
        let mut recipe = Recipe::new(&self.view.context.layout);
        recipe.value(induction.phi.into());
        (induction.variable.recurrence.start.width().max(self.recurrence.start.width()) <= recipe.stack_width())
            .then_some(recipe)
    }

    fn directly(&self, induction: &Induction) -> Option<Recipe> {
        let (scale, rest) =
            express(self.view.code, self.recurrence, self.view.code.type_of(self.start), induction.variable)?;
        let mut recipe = self.recipe_from(induction)?;
        self.combine(&mut recipe, MUL, &scale)?;
        self.combine(&mut recipe, PLUS, &rest)?;
        Some(recipe)
    }

    fn by_iteration(&self, induction: &Induction) -> Option<Recipe> {
        let stride = &induction.variable.recurrence.stride;
        let (step, width) = (stride.as_constant()?, stride.width());
        let shift = step.trailing_zeros();
        let stride_shift = self.recurrence.stride.as_constant().map_or(0, i64::trailing_zeros);
        (width - shift >= ITERATION_BITS.min(self.recurrence.start.width() - stride_shift)).then_some(())?;

        let mut recipe = self.recipe_from(induction)?;
        with_value(&mut recipe, MINUS, induction.start);
        recipe.with_constant(MUL, inverse(step >> shift)).extend(width, false).with_constant(SHR, shift.into());
        self.combine(&mut recipe, MUL, &self.recurrence.stride)?;
        with_value(&mut recipe, PLUS, self.start);
        Some(recipe)
    }

    /// Applies `operation` to the top of the stack and a polynomial.
    fn combine(&self, recipe: &mut Recipe, operation: u64, polynomial: &Polynomial) -> Option<()> {
        for (index, term) in polynomial.terms().iter().enumerate() {
            for (place, &factor) in term.factors.iter().enumerate() {
                let Atom::Value(value, extension) = factor else { return None };
                recipe.value(value);
                if extension != Extension::None {
                    recipe.extend(self.view.code.type_of(value).int_width()?, extension == Extension::Sign);
                }
                if place > 0 {
                    recipe.emit(&[MUL]);
                }
            }
            recipe.with_constant(MUL, term.coefficient);
            if index > 0 {
                recipe.emit(&[PLUS]);
            }
        }
        match polynomial.as_constant() {
            Some(constant) => recipe.with_constant(operation, constant),
            None => recipe.with_constant(PLUS, polynomial.constant()).emit(&[operation]),
        };
        Some(())
    }
}

fn with_value(recipe: &mut Recipe, operation: u64, value: Value) {
    match value.as_i64() {
        Some(constant) => recipe.with_constant(operation, constant),
        None => recipe.value(value).emit(&[operation]),
    };
}

/// The inverse of an odd number modulo 2^64. Each of Newton's steps doubles the number of right bits, from three.
fn inverse(odd: i64) -> i64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2i64.wrapping_sub(odd.wrapping_mul(guess))))
}
