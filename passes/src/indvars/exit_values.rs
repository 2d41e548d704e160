//! Exit values: where the trip count is known, what a linear value leaves behind can be computed before the loop.
//!
//! The new code only adds and multiplies, without flags. It pays if it is a constant or the loop then needs the value
//! less, so a value that the loop's effects need anyway is left to be carried out of it.

use mini_ir::{Block, Editor, Inst, Use, Value};
use mini_pm::PassContext;
use mini_pm::analysis::{Extension, Loop, Polynomial, Recurrence, ScalarEvolution, Subject, TripCount};
use rustc_hash::FxHashSet;

use crate::induction::expand::{Expander, Place};

/// How many of a value's users, and theirs, are examined for an effect.
const MAX_USERS: usize = 32;

enum Final {
    Known(Polynomial),
    Counted(Recurrence, TripCount),
}

/// Returns how many were replaced.
pub(super) fn replace(
    editor: &mut Editor,
    current: Loop,
    evolution: &ScalarEvolution,
    expander: &mut Expander,
    context: &PassContext,
) -> usize {
    let phis: Vec<Inst> = current.exits(editor).into_iter().flat_map(|exit| editor.phis(exit)).collect();
    let slots = phis.iter().flat_map(|&phi| (0..editor.incoming(phi).len()).map(move |entry| (phi, 2 * entry)));
    let plan = |slot: Use| {
        Some((slot, plan(Subject::new(editor), current, evolution, editor.used_value(slot), editor.use_block(slot))?))
    };
    let plans: Vec<(Use, Final)> = slots.map(|(phi, index)| editor.operand_use(phi, index)).filter_map(plan).collect();
    let mut maybe_dead = Vec::new();
    for (slot, plan) in &plans {
        let old = editor.used_value(*slot).as_inst().expect("the loop defines it");
        context.remark(editor, old, |places| {
            format!("the final value of {} is computed before the loop", places.name(old))
        });
        let value = match plan {
            Final::Known(polynomial) => expander.expand(editor, polynomial),
            Final::Counted(Recurrence { start, stride }, count) => {
                let (start, distance) = (expander.expand(editor, start), expander.distance(editor, count, 0, stride));
                // If the loop never went round, a stride that is poison did no harm.
                let distance =
                    if stride.as_constant().is_some() { distance } else { expander.frozen(editor, distance) };
                expander.add(editor, Place::BeforeLoop, start, distance)
            }
        };
        editor.redirect_use(*slot, value);
        maybe_dead.push(old);
    }
    for &(slot, _) in &plans {
        let phi = editor.user(slot);
        let stays_closed = |value: &Value| {
            let home = editor.defining_block(*value).and_then(|block| current.info().loop_of(block));
            !current.defines(editor, *value) && home.is_none_or(|home| home.contains(editor.block_of(phi)))
        };
        if let Some(value) = (!editor.is_erased(phi)).then(|| editor.sole_incoming(phi).filter(stays_closed)).flatten()
        {
            editor.replace(phi, value);
        }
    }
    editor.erase_if_dead(maybe_dead);
    plans.len()
}

fn plan(subject: Subject, current: Loop, evolution: &ScalarEvolution, value: Value, exiting: Block) -> Option<Final> {
    let code = subject.code;
    let inst = value.as_inst().filter(|_| current.defines(code, value) && current.contains(exiting))?;
    let recurrence = evolution.recurrence(subject, value, Extension::None, current)?;
    // An address must keep the provenance of the one pointer that it starts from.
    let is_pointer =
        |atom| matches!(atom, mini_pm::analysis::Atom::Value(value, _) if code.type_of(value).is_pointer());
    let pointers = recurrence.start.atoms().filter(|&atom| is_pointer(atom)).count();
    (pointers == usize::from(code.type_of(value).is_pointer())).then_some(())?;
    let can_expand = |polynomial: &Polynomial| Expander::can_expand(code, current, polynomial);

    let known = evolution.value_at_exit(subject, current, value, exiting);
    let is_trivial = known.as_ref().is_some_and(|known| known.terms().len() <= 1 && known.atoms().count() <= 1);
    let is_free = known.as_ref().is_some_and(|known| known.as_constant().is_some());
    (is_free || !feeds_an_effect(subject, current, inst) || is_trivial && code.type_of(value).is_int()).then_some(())?;
    let count = evolution.count_at_exit(subject, current, exiting);
    let needs_no_freeze = recurrence.stride.as_constant().is_some() || count.as_ref()?.as_constant().is_some();
    match known.filter(|known| needs_no_freeze && code.type_of(value).is_int() && !known.atoms().any(is_pointer)) {
        Some(known) => can_expand(&known).then_some(Final::Known(known)),
        None => {
            let count = count?;
            let parts = [&recurrence.start, &recurrence.stride, &count.backedges];
            let is_plain = !count.backedges.atoms().any(is_pointer);
            (is_plain && parts.into_iter().all(can_expand)).then_some(Final::Counted(recurrence, count))
        }
    }
}

fn feeds_an_effect(Subject { context, code, .. }: Subject, current: Loop, inst: Inst) -> bool {
    let (mut pending, mut seen) = (vec![inst], FxHashSet::default());
    while let Some(inst) = pending.pop() {
        if seen.len() > MAX_USERS || context.effects(code, inst).are_observable() {
            return true;
        }
        let users = code.users(inst).filter(|&user| current.contains(code.block_of(user)));
        pending.extend(users.filter(|&user| seen.insert(user)).take(MAX_USERS + 1));
    }
    false
}
