//! Rebuilds the debug records of the old induction variables from the new ones.
//!
//! Where the old variable is a multiple of a new one plus something invariant, the record says just that. Otherwise it
//! goes through the iteration count. That is never found by division, which is wrong once a variable has wrapped, but
//! by multiplying with the inverse of the stride's odd part, which loses only the top bits that its even part shifts out.

use mini_ir::Value;
use mini_ir::debug::dwarf::{MINUS, MUL, PLUS, SHR};
use mini_ir::debug::{DebugView, Recipe};
use mini_pm::analysis::{Atom, Extension, Polynomial, Recurrence};

use super::choose::express;
use super::rewrite::Induction;
use super::uses::LinearCode;

/// No debugger watches a loop go round 2^48 times, so this many bits of an iteration count are all of it.
const ITERATION_BITS: u32 = 48;

pub(super) fn rebuild_records(view: &mut DebugView, linear: &LinearCode, inductions: &[Induction]) {
    for (phi, recurrence, _) in &linear.phis {
        let records = view.info().records_naming((*phi).into());
        let Some(start) = view.code.incoming_from(*phi, linear.preheader).filter(|_| !records.is_empty()) else {
            continue;
        };
        let old = Old { view, recurrence, start };
        let direct = inductions.iter().filter_map(|induction| old.directly(induction));
        let recipe = direct
            .chain(inductions.iter().filter_map(|induction| old.by_iteration(induction)))
            .min_by_key(Recipe::operand_count);
        records.into_iter().for_each(|id| view.substitute(id, (*phi).into(), recipe.as_ref()));
    }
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
