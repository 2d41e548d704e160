//! Who says whether a candidate still fails.

use mini_ir::Module;
use mini_pm::{Checks, Failure, Options, Pipeline};

use super::case::Case;
use crate::command_text::{self, checking, passes_option, quoted};
use crate::driver::{Stop, refuse, tell};

pub(super) trait Oracle {
    fn still_fails(&self, case: &Case) -> bool;

    /// The words before and after the file's name, in a command that fails for as long as the fault exists.
    fn command(&self, case: &Case) -> [String; 2];

    /// What goes wrong.
    fn account(&self, case: &Case) -> String;

    /// The function that the original fails in, such as `@f`.
    fn culprit(&self) -> Option<&str> {
        None
    }

    /// The module after `pipeline`, if that can be had safely.
    fn prepare(&self, _module: &Module, _pipeline: &str) -> Option<Module> {
        None
    }
}

/// Wants the same pass to fail the same check, or to panic, with the same complaint.
pub(super) struct SameFailure {
    options: Options,
    original: Failure,
}

fn run(module: &Module, pipeline: &str, options: &Options) -> Option<Result<Module, Failure>> {
    let mut module = module.clone();
    let report = mini_pm::run(&mut module, &Pipeline::parse(pipeline).ok()?, options);
    Some(report.failure.map_or(Ok(module), Err))
}

fn failure(case: &Case, options: &Options) -> Option<Failure> {
    run(&case.module, &case.pipeline(), options)?.err()
}

/// Names, types and numbers change as the module shrinks, so the complaint is compared without them.
fn symptom(failure: &Failure) -> (&str, Option<&str>, Vec<&str>) {
    let words = failure.detail.lines().next().unwrap_or_default().split_whitespace();
    let is_general = |word: &&str| !word.contains(|c: char| c.is_ascii_digit() || "%@!".contains(c));
    (failure.check, failure.step.as_ref().map(|step| &*step.0), words.filter(is_general).collect())
}

impl SameFailure {
    pub(super) fn new(case: &Case, chosen: Option<Checks>, debugify_each: bool) -> Result<Self, Stop> {
        let with = |checks| Options { checks, debugify_each, ..Options::default() };
        let attempts = chosen.map_or(vec![Checks::default(), Checks::ALL], |checks| vec![checks]);
        let found = attempts.iter().find_map(|&checks| Some((checks, failure(case, &with(checks))?)));
        let Some((checks, original)) = found else {
            let option = checking(&with(attempts[attempts.len() - 1]));
            return refuse(format!("there is nothing to reduce: the pipeline passes with {option}"));
        };
        tell(&format!("reducing: {}", original.to_string().lines().next().unwrap_or_default()));
        // The other checks only cost time, and could report something else first. A panic may be the twin's.
        let needed = format!("ir,{}", original.check).parse().unwrap_or(Checks::default());
        let narrow = Self { options: with(needed), original };
        Ok(if needed == checks || narrow.still_fails(case) { narrow } else { Self { options: with(checks), ..narrow } })
    }
}

impl Oracle for SameFailure {
    fn still_fails(&self, case: &Case) -> bool {
        failure(case, &self.options).is_some_and(|failure| symptom(&failure) == symptom(&self.original))
    }

    fn command(&self, case: &Case) -> [String; 2] {
        let driver = command_text::driver();
        let (passes, checks) = (passes_option(&case.pipeline()), checking(&self.options));
        [
            quoted(&driver.file_stem().unwrap_or_default().to_string_lossy()).into_owned(),
            format!(" {passes} {checks} -disable-output"),
        ]
    }

    fn account(&self, case: &Case) -> String {
        failure(case, &self.options).as_ref().unwrap_or(&self.original).to_string()
    }

    fn culprit(&self) -> Option<&str> {
        self.original.function.as_deref()
    }

    fn prepare(&self, module: &Module, pipeline: &str) -> Option<Module> {
        run(module, pipeline, &Options { checks: Checks::NONE, ..self.options.clone() })?.ok()
    }
}
