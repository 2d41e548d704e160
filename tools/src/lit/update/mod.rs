//! `--update`: writes a test's CHECK lines from what its commands print.
//!
//! The commands run with each `FileCheck %s` only noting its input. New directives are made of those inputs and put in
//! the place of the old ones; every other byte of the file stays. The file is written only if all inputs satisfy it.

mod layout;
mod outline;
mod patterns;

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::Read;
use std::path::Path;

use parking_lot::Mutex;

use self::layout::{Block, Draft};
use self::outline::functions;
use super::script::Script;
use super::{Outcome, Settings, Test, Verdict};
use crate::driver::{Stop, files};
use crate::filecheck::{self, Invocation, Options};

/// New lines move the old ones, which changes output that gives line numbers; then a second round settles it.
const ROUNDS: usize = 2;

/// One run of FileCheck.
struct Observation {
    options: Options,
    input: Vec<u8>,
}

impl Test {
    /// Rewrites the test's directives and runs it. Also returns whether the file changed.
    pub fn update(&self, settings: &Settings) -> (Outcome, bool) {
        let Ok((script, false)) = self.plan(settings) else { return (self.run_with(settings), false) };
        let (mut is_changed, mut notes) = (false, String::new());
        for _ in 0..ROUNDS {
            match self.observe(script, settings).and_then(|observations| self.rewrite(script, &observations)) {
                Ok(Some(note)) => (is_changed, notes) = (true, notes + &note),
                Ok(None) => break,
                Err(outcome) => return (outcome, is_changed),
            }
        }
        let outcome = self.run_with(settings);
        (Outcome::new(outcome.verdict, notes + &outcome.report), is_changed)
    }

    fn observe(&self, script: &Script, settings: &Settings) -> Result<Vec<Observation>, Outcome> {
        let (observations, this) = (Mutex::new(Vec::new()), self.path.canonicalize().ok());
        let note = |invocation: &Invocation, folder: &Path, standard_input: &mut dyn Read| {
            let keep =
                |(_, input)| observations.lock().push(Observation { options: invocation.options.clone(), input });
            (folder.join(&invocation.test).canonicalize().ok() == this)
                .then(|| invocation.input(folder, standard_input).map(keep))
        };
        let outcome = self.execute(script, settings, Some(&note));
        if outcome.verdict == Verdict::Passed { Ok(observations.into_inner()) } else { Err(outcome) }
    }

    /// Returns a note for the user, perhaps an empty one, if the file changed.
    fn rewrite(&self, script: &Script, observations: &[Observation]) -> Result<Option<String>, Outcome> {
        let failure = |why: String| Outcome::new(Verdict::Failed, format!("the test cannot be updated: {why}"));
        if observations.iter().any(|run| run.input.contains(&0)) {
            return Err(failure("a command prints something that is not text".into()));
        }
        let old = fs::read(&self.path).map_err(|error| failure(error.to_string()))?;
        let blocks = blocks(observations, &self.path);
        let draft = Draft::new(&old, observations, &blocks, &script.comment_leader);
        let verify = |text: Vec<u8>| {
            let check = |run: &Observation| filecheck::check("<updated test>", &text, &run.input, &run.options);
            observations.iter().try_for_each(check).map(|()| text)
        };
        let (new, note) = match verify(draft.text(true)) {
            Ok(new) => (new, ""),
            Err(_) => (
                verify(draft.text(false)).map_err(failure)?,
                "the directives outside functions no longer held, and were removed",
            ),
        };
        if new == old {
            return Ok(None);
        }
        files::write(Some(&self.path), |file| file.write_all(&new)).map_err(|stop| match stop {
            Stop::Refused(why) | Stop::CheckFailed(why) => failure(why.replace("mini-opt: error: ", "")),
        })?;
        Ok(Some(note.to_owned()))
    }
}

/// What each function of the inputs is checked by. An input that defines no function is checked as a whole.
fn blocks<'a>(observations: &'a [Observation], test: &Path) -> Vec<Block<'a>> {
    let patterns_of = |run: &'a Observation| {
        let lines: Vec<&[u8]> = run.input.split(|&byte| byte == b'\n').collect();
        let mut found = functions(&lines);
        found.retain(|function| lines[function.lines.start].starts_with(b"define"));
        if found.is_empty() {
            return vec![(None, patterns::of_text(&lines, test))];
        }
        found.into_iter().map(|function| (Some(function.name), patterns::of_function(&lines[function.lines]))).collect()
    };
    let runs: Vec<Vec<_>> = observations.iter().map(patterns_of).collect();
    let by_name: Vec<HashMap<_, _>> =
        runs.iter().map(|run| run.iter().map(|(name, patterns)| (*name, patterns)).collect()).collect();

    let (mut blocks, mut done) = (Vec::new(), HashSet::new());
    for (observation, run) in observations.iter().zip(&runs) {
        let prefixes = observation.options.check_prefixes();
        for (function, patterns) in run {
            // The first prefix whose every user prints the same.
            let is_agreed = |prefix: &&str| {
                let mut users = observations
                    .iter()
                    .zip(&by_name)
                    .filter(|(other, _)| other.options.check_prefixes().contains(prefix));
                users.all(|(_, other)| other.get(function) == Some(&patterns))
            };
            let is_covered = prefixes.iter().any(|prefix| done.contains(&(*prefix, *function)));
            // If there is none, the first one makes the conflict show.
            let prefix = prefixes.iter().copied().find(is_agreed).unwrap_or(prefixes[0]);
            if !is_covered {
                done.insert((prefix, *function));
                blocks.push(Block { function: *function, prefix, patterns: patterns.clone() });
            }
        }
    }
    blocks
}
