//! Rebuilds the debug records of induction variables that go from those that stay.
//!
//! Where the old variable is a multiple of a new one plus something invariant, the record says just that. Otherwise it
//! goes through the iteration count. That is never found by division, which is wrong once a variable has wrapped, but
//! by multiplying with the inverse of the stride's odd part, which loses only the top bits that its even part shifts out.

use std::cmp::Reverse;

use mini_ir::debug::dwarf::{MINUS, MUL, PLUS, SHR, SWAP};
use mini_ir::debug::{DebugView, Recipe, RecordId};
use mini_ir::{Editor, Inst, Value};
use mini_pm::analysis::{Atom, Extension, Loop, Polynomial, Recurrence, ScalarEvolution, Subject};

use super::{Induction, Variable, express};

/// No debugger watches a loop go round 2^48 times, so this many bits of an iteration count are all of it.
const ITERATION_BITS: u32 = 48;

/// Keeps the work linear where many loops share an invariant.
const USES_EXAMINED: usize = 16;

/// Keeps the work linear where a loop has many induction variables.
const SURVIVORS_EXAMINED: usize = 8;

/// Rewrites the records that name one of `old`, which nothing else uses any more.
pub(crate) fn rebuild_records(view: &mut DebugView, within: Loop, old: &[Induction], survivors: &[Induction]) {
    if old.iter().all(|old| view.info().records_naming(old.phi.into()).is_empty()) {
        return;
    }
    let survivors = by_preference(view, within, survivors);
    for gone in old {
        let recipe = recipe_for(view, gone, &survivors, &|inst| old.iter().any(|old| old.phi == inst));
        for id in view.info().records_naming(gone.phi.into()) {
            view.substitute(id, gone.phi.into(), recipe.as_ref());
            replace_globals(view, id, &survivors);
        }
    }
}

/// Tells the editor how to salvage the loop's induction variables that are about to be erased as dead.
pub(crate) fn prepare_for_erasing(
    editor: &mut Editor,
    evolution: &ScalarEvolution,
    within: Loop,
    is_dead: &(impl Fn(Inst) -> bool + Sync),
) {
    editor.debug(|view| {
        let subject = Subject::behind(view);
        let all = Induction::all(subject, &evolution.scratch(), within);
        let (dead, survivors): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| is_dead(it.phi));
        let survivors = by_preference(view, within, &survivors);
        for gone in dead {
            recipe_for(view, &gone, &survivors, is_dead).into_iter().for_each(|recipe| view.teach(gone.phi, recipe));
        }
    });
}

/// The back end loses a variable with its register, so the induction that the header needs longest comes first.
fn by_preference<'a>(view: &DebugView, within: Loop, survivors: &'a [Induction]) -> Vec<&'a Induction> {
    let header: Vec<Inst> = view.code.body(within.header()).collect();
    let last_use = |phi: Inst| header.iter().rposition(|&inst| view.code.operands(inst).contains(&phi.into()));
    let mut survivors: Vec<&Induction> = survivors.iter().take(SURVIVORS_EXAMINED).collect();
    survivors.sort_by_cached_key(|induction| Reverse(last_use(induction.phi)));
    survivors
}

fn recipe_for(
    view: &DebugView,
    gone: &Induction,
    survivors: &[&Induction],
    is_dead: &dyn Fn(Inst) -> bool,
) -> Option<Recipe> {
    // The back end is likely to have an invariant during the loop if some block other than its own needs it.
    let is_at_hand = |value: Value| {
        let code = view.code;
        let home = code.defining_block(value).unwrap_or(code.entry());
        code.uses(value).take(USES_EXAMINED).any(|slot| code.use_block(slot) != home && !is_dead(code.user(slot)))
    };
    let old = Old { view, recurrence: &gone.variable.recurrence, start: gone.start };
    let recipes = survivors
        .iter()
        .flat_map(|induction| [old.directly(induction), old.by_iteration(induction), old.by_remainder(induction)])
        .flatten();
    recipes.min_by_key(|recipe| recipe.operands()[1..].iter().filter(|&&value| !is_at_hand(value)).count())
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
    let Variable { ty, recurrence } = &pointer.variable;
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
            express(self.view.code, self.recurrence, self.view.code.type_of(self.start), &induction.variable)?;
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
        let has_enough_bits = width - shift >= ITERATION_BITS.min(self.recurrence.start.width() - stride_shift);
        (has_enough_bits || induction.never_wraps).then_some(())?;

        let mut recipe = self.recipe_from(induction)?;
        in_steps(recipe.with_value(MINUS, induction.start), step, width);
        self.combine(&mut recipe, MUL, &self.recurrence.stride)?;
        recipe.with_value(PLUS, self.start);
        Some(recipe)
    }

    /// Counts back from the end, which the exit test keeps in a register when the start is long gone.
    fn by_remainder(&self, induction: &Induction) -> Option<Recipe> {
        let (Recurrence { start, stride }, (end, backedges)) = (self.recurrence, induction.end.as_ref()?);
        let own = &induction.variable.recurrence.stride;
        let (step, width) = (own.as_constant()?.wrapping_neg(), own.width());
        (backedges.width() >= start.width()).then_some(())?;
        let last = start.plus(&stride.times(&backedges.truncated(self.view.code, start.width()).offset(1)));

        let mut recipe = self.recipe_from(induction)?;
        in_steps(recipe.with_value(MINUS, *end), step, width);
        self.combine(&mut recipe, MUL, &stride.scaled(-1))?;
        self.combine(&mut recipe, PLUS, &last)?;
        Some(recipe)
    }

    /// Applies `operation` to the top of the stack and a polynomial.
    fn combine(&self, recipe: &mut Recipe, operation: u64, polynomial: &Polynomial) -> Option<()> {
        match polynomial.as_constant() {
            Some(constant) => recipe.with_constant(operation, constant),
            None => recipe.include(&polynomial.recipe(self.view.code, &self.view.context.layout)?).emit(&[operation]),
        };
        Some(())
    }
}

/// Turns the distance on top of the stack into the number of steps that cover it.
fn in_steps(recipe: &mut Recipe, step: i64, width: u32) {
    let shift = step.trailing_zeros();
    recipe.with_constant(MUL, inverse(step >> shift)).extend(width, false).with_constant(SHR, shift.into());
}

/// The inverse of an odd number modulo 2^64. Each of Newton's steps doubles the number of right bits, from three.
fn inverse(odd: i64) -> i64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2i64.wrapping_sub(odd.wrapping_mul(guess))))
}
