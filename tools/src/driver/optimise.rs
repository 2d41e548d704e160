//! `mini-opt` itself: reads a module, runs a pipeline on it, and writes the result.

use std::path::Path;
use std::time::Instant;

use mini_ir::Module;
use mini_pm::{Checks, ExecutionChecks, Objection, Observer, Pipeline};

use super::arguments::Arguments;
use super::{Stop, files, listings, refuse, tell};
use crate::debug_report::{Explainer, Reporter};
use crate::diagnostic::Diagnostic;

pub(super) fn run(arguments: &Arguments) -> Result<(), Stop> {
    if arguments.print_passes {
        return files::write(None, |output| output.write_all(listings::passes().as_bytes()));
    }
    let text = arguments.pipeline();
    let pipeline = Pipeline::parse(text).map_err(|error| {
        Stop::Refused(Diagnostic::error("-passes", text.as_bytes(), error.offset, &error.message).to_string())
    })?;
    if arguments.switches.print_pipeline_passes {
        return files::write(None, |output| writeln!(output, "{pipeline}"));
    }
    let threads =
        rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, usize::from)).use_current_thread();
    threads.build_global().or_else(|error| refuse(format!("cannot start threads: {error}")))?;
    match &arguments.compare[..] {
        [.., before, after] => compare(before, after),
        _ => optimise(arguments, &pipeline),
    }
}

/// Applies the checks that run the code to what some other optimiser made.
fn compare(before: &Path, after: &Path) -> Result<(), Stop> {
    let (original, optimised) = (files::read_module(Some(before))?, files::read_module(Some(after))?);
    let (mut checks, everything) =
        (ExecutionChecks::new(Checks::ALL, &original), optimised.functions.iter().map(|function| function.id));
    let verdict = checks.after_pass(&after.display().to_string(), &optimised, &everything.collect::<Vec<_>>());
    if let Err(Objection { check, detail, .. }) = verdict {
        return Err(Stop::CheckFailed(format!("mini-opt: error: check '{check}' failed: {detail}")));
    }
    tell(&checks.summary());
    if checks.has_covered_nothing() { refuse("the two modules could not be compared") } else { Ok(()) }
}

fn observers(arguments: &Arguments, module: &Module, pipeline: &Pipeline) -> Result<Vec<Box<dyn Observer>>, Stop> {
    let mut observers: Vec<Box<dyn Observer>> = Vec::new();
    if arguments.debug_report {
        observers.push(Box::new(Reporter::default()));
    }
    if let Some(query) = &arguments.explain_var {
        observers.push(Box::new(Explainer::new(query, module, pipeline).or_else(refuse)?));
    }
    Ok(observers)
}

fn optimise(arguments: &Arguments, pipeline: &Pipeline) -> Result<(), Stop> {
    let started = Instant::now();
    let mut module = files::read_module_for(arguments.input.as_deref(), &arguments.target)?;
    if arguments.strip_debug {
        module.strip_debug_info();
    }
    tracing::info!(functions = module.functions.len(), elapsed = ?started.elapsed(), "read");
    let read = Instant::now();

    let options = arguments.switches.options();
    let observers = observers(arguments, &module, pipeline)?;
    let report = mini_pm::run_observed(&mut module, pipeline, &options, observers);
    tracing::info!(%pipeline, elapsed = ?read.elapsed(), "optimised");
    let optimised = Instant::now();
    report.notes.iter().for_each(|note| tell(&format!("mini-opt: note: {note}")));
    report.output.iter().for_each(|line| tell(line));
    if let Some(failure) = &report.failure {
        if failure.check == Explainer::BAD_QUERY {
            return refuse(&failure.detail);
        }
        return Err(Stop::CheckFailed(format!("mini-opt: error: {failure}")));
    }

    if !arguments.disable_output {
        files::write(arguments.output.as_deref(), |output| module.write(output))?;
        tracing::info!(elapsed = ?optimised.elapsed(), "wrote");
    }
    if options.statistics {
        tell(&listings::statistics(&report));
    }
    if options.time_passes {
        tell(&listings::times(
            &report,
            [("read", read - started), ("optimise", optimised - read), ("write", optimised.elapsed())],
        ));
    }
    // The process is about to end, which frees the module at once.
    std::mem::forget(module);
    Ok(())
}
