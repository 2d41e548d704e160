//! `mini-opt` itself: reads a module, runs a pipeline on it, and writes the result.

use std::path::Path;
use std::time::Instant;

use mini_ir::Module;
use mini_pm::{Checks, ExecutionChecks, Objection, Observer, Options, Pipeline};

use super::arguments::{Arguments, DebugFormat};
use super::{Stop, files, listings, refuse, setup, tell};
use crate::debug_report::{Explainer, Reporter};
use crate::html::Recorder;
use crate::reduce;

/// A module of this size takes about a millisecond.
const BRIEF_BYTES: usize = 32 << 10;

pub(super) fn run(arguments: &Arguments) -> Result<(), Stop> {
    if arguments.print_passes {
        return files::write(None, |output| output.write_all(listings::passes().as_bytes()));
    }
    let pipeline = setup::parse_pipeline("-passes", arguments.pipeline())?;
    if arguments.switches.print_pipeline_passes {
        return files::write(None, |output| writeln!(output, "{pipeline}"));
    }
    match &arguments.compare[..] {
        [.., before, after] => arguments.threads.start().and_then(|()| compare(before, after)),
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
    let options = Options { history: arguments.html.is_some(), ..arguments.switches.options() };
    let input = files::Input::open(arguments.input.as_deref())?;
    let runs_code = options.checks.behaviour || options.checks.variables;
    arguments.threads.start_for(input.text.len() <= BRIEF_BYTES && !runs_code)?;
    let mut module = input.into_module(&arguments.target)?;
    if arguments.strip_debug {
        module.strip_debug_info();
    }
    tracing::info!(functions = module.functions.len(), elapsed = ?started.elapsed(), "read");
    let read = Instant::now();

    let page = arguments.html.as_deref().map(|path| (path, Recorder::new(&options)));
    let mut observers = observers(arguments, &module, pipeline)?;
    observers.extend(page.iter().map(|(_, recorder)| Box::new(recorder.clone()) as Box<dyn Observer>));
    let report = mini_pm::run_observed(&mut module, pipeline, &options, observers);
    tracing::info!(%pipeline, elapsed = ?read.elapsed(), "optimised");
    let optimised = Instant::now();
    report.notes.iter().for_each(|note| tell(&format!("mini-opt: note: {note}")));
    report.output.iter().for_each(|line| tell(line));
    if let Some((path, recorder)) = page {
        recorder.write(path, arguments.input.as_deref(), &module, &report)?;
    }
    if let Some(failure) = &report.failure {
        if failure.check == Explainer::BAD_QUERY {
            return refuse(&failure.detail);
        }
        let stripping = if arguments.strip_debug { "strip-debug," } else { "" };
        let passes = format!("{stripping}{}", arguments.pipeline());
        let advice = reduce::advice(arguments.input.as_deref(), &passes, &options, &arguments.target);
        return Err(Stop::CheckFailed(format!("mini-opt: error: {failure}\n{advice}")));
    }

    if !arguments.disable_output {
        files::write(arguments.output.as_deref(), |output| match arguments.debug_format {
            DebugFormat::Records => module.write(output),
            DebugFormat::Intrinsics => module.write_with_debug_intrinsics(output),
        })?;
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
