//! Induction variables, for the passes that add, replace or erase them.

pub(crate) mod expand;
pub(crate) mod records;

use mini_ir::{Inst, Type, Value};
use mini_pm::analysis::{Extension, Loop, Polynomial, Recurrence, ScalarEvolution, Subject};

#[derive(Clone, PartialEq)]
pub(crate) struct Variable {
    pub(crate) ty: Type,
    pub(crate) recurrence: Recurrence,
}

/// A [`Variable`] in the code.
pub(crate) struct Induction {
    pub(crate) variable: Variable,
    pub(crate) start: Value,
    pub(crate) phi: Inst,
    /// Whether it is known never to come round to its start again.
    pub(crate) never_wraps: bool,
    /// The value that the exit test waits for it to step to, and how many back edges that takes.
    pub(crate) end: Option<(Value, Polynomial)>,
}

impl Induction {
    /// The header phis that move linearly.
    pub(crate) fn all(subject: Subject, evolution: &ScalarEvolution, within: Loop) -> Vec<Self> {
        let (code, preheader) = (subject.code, within.preheader(subject.code));
        let induction = |phi: Inst| {
            let recurrence =
                evolution.recurrence(subject, phi.into(), Extension::None, within).filter(Recurrence::is_moving)?;
            let (ty, start) = (code.type_of(phi), code.incoming_from(phi, preheader?)?);
            let extends = |extension| evolution.recurrence(subject, phi.into(), extension, within).is_some();
            let never_wraps = recurrence.start.width() < 64 && (extends(Extension::Sign) || extends(Extension::Zero));
            Some(Self { variable: Variable { ty, recurrence }, start, phi, never_wraps, end: None })
        };
        code.phis(within.header()).filter_map(induction).collect()
    }
}

/// `(scale, rest)` such that `wanted` is `variable * scale + rest`.
pub(crate) fn express(
    code: &mini_ir::Code,
    wanted: &Recurrence,
    ty: Type,
    variable: &Variable,
) -> Option<(Polynomial, Polynomial)> {
    let width = wanted.start.width();
    (variable.recurrence.start.width() >= width && (variable.ty.is_int() || variable.ty == ty)).then_some(())?;
    let (start, stride) =
        (variable.recurrence.start.truncated(code, width), variable.recurrence.stride.truncated(code, width));
    let scale = match wanted.stride.ratio_to(&stride) {
        Some(ratio) => Polynomial::of_constant(width, ratio),
        None => (stride.as_constant() == Some(1) && start.as_constant() == Some(0)).then(|| wanted.stride.clone())?,
    };
    // A value that the use did not depend on might be poison, and subtracting it again would not undo that.
    let adds_nothing_new = start.atoms().all(|atom| wanted.start.atoms().any(|other| other == atom));
    (adds_nothing_new && (variable.ty.is_int() || scale.as_constant() == Some(1))).then(|| {
        let rest = wanted.start.minus(&start.times(&scale));
        (scale, rest)
    })
}
