//! The checks that follow every pass.

mod claims;
mod diff;
mod execution;
mod invariance;

use std::str::FromStr;

use mini_ir::cfg::DomTree;
use mini_ir::{Context, Function, Module};

pub(crate) use self::claims::{cached_analyses, claim, needlessly_invalidated};
pub use self::execution::ExecutionChecks;
pub(crate) use self::invariance::{
    same_analyses_as_twin, same_code_as_twin, same_outline_as_twin, same_requests_as_twin,
};
use crate::pipeline::suggestion;

pub(crate) const IR: &str = "ir";
pub(crate) const ANALYSES: &str = "analyses";
pub(crate) const DEBUG_INVARIANCE: &str = "debug-invariance";
pub(crate) const BEHAVIOUR: &str = "behaviour";
pub(crate) const VARIABLES: &str = "variables";

/// Which checks run. By default all do but the two that run the code; with none, the result of the whole pipeline is still verified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checks {
    /// The verifier.
    pub ir: bool,
    /// What a pass claims to have preserved, it has.
    pub analyses: bool,
    /// The code and the analyses kept are the same with and without debug info.
    pub debug_invariance: bool,
    /// The code, when run, does what the original does.
    pub behaviour: bool,
    /// When it is run, every variable has its original value or is unavailable.
    pub variables: bool,
}

impl Checks {
    pub const NONE: Self =
        Self { ir: false, analyses: false, debug_invariance: false, behaviour: false, variables: false };
    pub const ALL: Self = Self { ir: true, analyses: true, debug_invariance: true, behaviour: true, variables: true };
}

impl Default for Checks {
    fn default() -> Self {
        Self { ir: true, analyses: true, debug_invariance: true, behaviour: false, variables: false }
    }
}

/// Takes the checks' names, `all` and `none`, separated by commas.
impl FromStr for Checks {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut checks = Self::NONE;
        for name in text.split(',').map(str::trim) {
            match name {
                IR => checks.ir = true,
                ANALYSES => checks.analyses = true,
                DEBUG_INVARIANCE => checks.debug_invariance = true,
                BEHAVIOUR => checks.behaviour = true,
                VARIABLES => checks.variables = true,
                "all" => checks = Self::ALL,
                "none" => {}
                _ => {
                    return Err(format!(
                        "unknown check '{name}'{}",
                        suggestion(name, [IR, ANALYSES, DEBUG_INVARIANCE, BEHAVIOUR, VARIABLES, "all", "none"])
                    ));
                }
            }
        }
        Ok(checks)
    }
}

/// A failed check, before it is known whom to blame.
pub(crate) struct Problem {
    pub(crate) check: &'static str,
    pub(crate) detail: String,
}

pub(crate) fn function(context: &Context, function: &Function, dominators: &DomTree) -> Result<(), Problem> {
    mini_ir::verify_function(context, function, dominators).map_err(|violation| {
        let culprit = function.site_text(context, violation.site).map_or(String::new(), |text| format!("\n  {text}"));
        Problem { check: IR, detail: violation.message + &culprit }
    })
}

/// Checks all of a module but the bodies. `unchanged` is the module before a pass that claims to have left it so.
pub(crate) fn module_outline(checks: Checks, module: &Module, unchanged: Option<&Module>) -> Result<(), Problem> {
    if checks.ir {
        mini_ir::verify_globals(&module.context)
            .map_err(|violation| Problem { check: IR, detail: violation.message })?;
    }
    let diff = unchanged.and_then(|before| diff::outlines(["before", "after"], before, module));
    diff.map_or(Ok(()), |diff| Err(Problem { check: ANALYSES, detail: format!("{}\n{diff}", claims::NO_CHANGE) }))
}
