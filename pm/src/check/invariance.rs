//! The `debug-invariance` check: a function and its twin, of which only one has debug info, must stay alike.

use mini_ir::{Context, Function, Module};

use super::{DEBUG_INVARIANCE, Problem, diff};
use crate::analysis::Analyses;
use crate::callees::Requests;
use crate::preserved::Preserved;

const CODE_DIFFERS: &str = "the code differs with and without debug info";

/// Diffs what two closures say about the one without debug info and the one with it.
fn compare<T>(
    function: &Function,
    of_function: T,
    of_twin: T,
    complaint: &str,
    diff: impl Fn([&str; 2], T, T) -> Option<String>,
) -> Result<(), Problem> {
    let found = if function.debug().is_empty() {
        diff(["without debug info", "with synthetic debug info"], of_function, of_twin)
    } else {
        diff(["without debug info", "with debug info"], of_twin, of_function)
    };
    found.map_or(Ok(()), |diff| Err(Problem { check: DEBUG_INVARIANCE, detail: format!("{complaint}\n{diff}") }))
}

pub(crate) fn same_code_as_twin(context: &Context, function: &Function, twin: &Function) -> Result<(), Problem> {
    compare(function, function, twin, CODE_DIFFERS, |labels, plain, with_debug_info| {
        diff::code(labels, context, plain, with_debug_info)
    })
}

pub(crate) fn same_outline_as_twin(module: &Module, twin: &Module) -> Result<(), Problem> {
    let diff = diff::outlines(["twin", "module"], twin, module);
    diff.map_or(Ok(()), |diff| Err(Problem { check: DEBUG_INVARIANCE, detail: format!("{CODE_DIFFERS}\n{diff}") }))
}

pub(crate) fn same_requests_as_twin(own: &Requests, twin: &Requests) -> Result<(), Problem> {
    let detail = || "the function's header or inlined callees differ with and without debug info".into();
    if own == twin { Ok(()) } else { Err(Problem { check: DEBUG_INVARIANCE, detail: detail() }) }
}

pub(crate) fn same_analyses_as_twin(
    function: &Function,
    own: (&Preserved, &Analyses),
    twin: (&Preserved, &Analyses),
) -> Result<(), Problem> {
    if own.0 == twin.0 && own.1.names().eq(twin.1.names()) {
        return Ok(());
    }
    let describe = |(preserved, analyses): (&Preserved, &Analyses)| {
        let claim = match (preserved.is_unchanged(), preserved.keeps_cfg()) {
            (true, _) => "claims no change\n",
            (false, true) => "claims the same CFG\n",
            (false, false) => "",
        };
        analyses.names().fold(claim.to_owned(), |text, name| format!("{text}keeps {name}\n"))
    };
    compare(
        function,
        own,
        twin,
        "the analyses kept differ with and without debug info",
        |labels, plain, with_debug_info| diff::texts(labels, &describe(plain), &describe(with_debug_info)),
    )
}
