//! A runner for lit-style tests: files that carry their own commands in `RUN:` lines. `docs/test-tools.md` has the syntax.

mod builtins;
mod command;
mod condition;
mod pipeline;
mod script;
mod shell;
mod syntax;
mod system;
mod update;

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use self::builtins::Interceptor;
pub use self::command::main;
use self::script::Script;
use self::shell::{Shell, Stopped};

/// Begins the name of the folder of `%t`.
const SCRATCH_PREFIX: &str = "mini-lit-";

/// What a configuration file would say.
#[derive(Clone, Default)]
pub struct Settings {
    /// The programs that some names stand for. The last entry for a name counts.
    pub tools: Vec<(String, PathBuf)>,
    /// Searched for programs before the `PATH`.
    pub folders: Vec<PathBuf>,
    /// What conditions find true, besides the host's features and the names of programs.
    pub features: Vec<String>,
    /// Texts to replace in each command, before it is split into words.
    pub substitutions: Vec<(String, String)>,
    /// For each test.
    pub timeout: Option<Duration>,
    /// Whether a failed test's `%t` stays on disk.
    pub keeps_temporaries: bool,
}

impl Settings {
    pub fn with_tools(tools: &[(&str, &Path)]) -> Self {
        Self { tools: tools.iter().map(|&(name, path)| (name.into(), path.into())).collect(), ..Self::default() }
    }

    fn tool(&self, name: &str) -> Option<&Path> {
        self.tools.iter().rfind(|tool| tool.0 == name).map(|tool| tool.1.as_path())
    }

    fn search_path(&self) -> Vec<PathBuf> {
        self.folders.iter().cloned().chain(env::split_paths(&env::var_os("PATH").unwrap_or_default())).collect()
    }

    fn has_program(&self, name: &str) -> bool {
        self.tool(name).is_some()
            || builtins::named(name).is_some()
            || find_in(self.search_path(), name.as_ref()).is_some()
    }
}

fn find_in(folders: impl IntoIterator<Item = PathBuf>, program: &OsStr) -> Option<PathBuf> {
    let mut file = program.to_owned();
    file.push(env::consts::EXE_SUFFIX);
    std::path::absolute(folders.into_iter().map(|folder| folder.join(&file)).find(|path| path.is_file())?).ok()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Passed,
    Unsupported,
    FailedAsExpected,
    /// The file is no proper test.
    Unresolved,
    TimedOut,
    PassedUnexpectedly,
    Failed,
}

impl Verdict {
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Passed | Self::Unsupported | Self::FailedAsExpected)
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub verdict: Verdict,
    /// Why, unless the test passed.
    pub report: String,
}

impl Outcome {
    fn new(verdict: Verdict, report: impl Into<String>) -> Self {
        Self { verdict, report: report.into() }
    }
}

pub struct Test {
    path: PathBuf,
    script: Result<Script, String>,
}

/// The tests under `folder`, sorted by path.
pub fn discover(folder: &Path) -> io::Result<Vec<Test>> {
    files_under(folder, &mut HashSet::new())?.into_iter().map(Test::read).collect()
}

/// Leaves out what is hidden, folders named `Inputs` or `Output`, and folders that were `seen` by another name.
fn files_under(folder: &Path, seen: &mut HashSet<PathBuf>) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    if seen.insert(folder.canonicalize()?) {
        let mut names: Vec<_> = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<_>>()?;
        names.sort();
        names.retain(|name| name != "Inputs" && name != "Output" && !name.as_encoded_bytes().starts_with(b"."));
        for path in names.into_iter().map(|name| folder.join(name)) {
            if path.is_dir() {
                files.extend(files_under(&path, seen)?);
            } else if path.is_file() {
                files.push(path);
            }
        }
    }
    Ok(files)
}

impl Test {
    pub fn read(path: PathBuf) -> io::Result<Self> {
        Ok(Self { script: Script::parse(&fs::read(&path)?), path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the test's conditions let it run with the programs on the `PATH`.
    pub fn is_supported(&self) -> bool {
        !matches!(self.plan(&Settings::default()), Err(Outcome { verdict: Verdict::Unsupported, .. }))
    }

    /// Returns the report if the test fails. `tools` gives the programs that some names stand for.
    pub fn run(&self, tools: &[(&str, &Path)]) -> Result<(), String> {
        let Outcome { verdict, report } = self.run_with(&Settings::with_tools(tools));
        if verdict.is_failure() { Err(report) } else { Ok(()) }
    }

    pub fn run_with(&self, settings: &Settings) -> Outcome {
        let (script, must_fail) = match self.plan(settings) {
            Ok(plan) => plan,
            Err(outcome) => return outcome,
        };
        let outcome = self.execute(script, settings, None);
        match outcome.verdict {
            Verdict::Passed if must_fail => Outcome::new(Verdict::PassedUnexpectedly, "XFAIL: the test passes"),
            Verdict::Failed if must_fail => Outcome::new(Verdict::FailedAsExpected, outcome.report),
            _ => outcome,
        }
    }

    /// The script and whether it is expected to fail, or else why it is not run.
    fn plan(&self, settings: &Settings) -> Result<(&Script, bool), Outcome> {
        let unresolved = |message: &str| Outcome::new(Verdict::Unresolved, message);
        let script = self.script.as_ref().map_err(|message| unresolved(message))?;
        let first_that_is = |wanted: bool, conditions: &[String]| -> Result<Option<String>, Outcome> {
            for condition in conditions {
                if condition::holds(condition, settings).map_err(|message| unresolved(&message))? == wanted {
                    return Ok(Some(condition.clone()));
                }
            }
            Ok(None)
        };
        if let Some(condition) = first_that_is(false, &script.requires)? {
            Err(Outcome::new(Verdict::Unsupported, format!("REQUIRES: {condition}")))
        } else if let Some(condition) = first_that_is(true, &script.unsupported)? {
            Err(Outcome::new(Verdict::Unsupported, format!("UNSUPPORTED: {condition}")))
        } else if script.commands.is_empty() {
            Err(unresolved("the test has no RUN: line"))
        } else {
            Ok((script, first_that_is(true, &script.expected_to_fail)?.is_some()))
        }
    }

    /// Runs the commands until one fails.
    fn execute(&self, script: &Script, settings: &Settings, interceptor: Option<Interceptor>) -> Outcome {
        let attempt = || -> io::Result<Outcome> {
            let scratch = tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempdir()?;
            let mut shell = Shell::new(&self.path, scratch.path(), settings, interceptor)?;
            let Err((stopped, report)) = script.commands.iter().try_for_each(|command| shell.run(command)) else {
                return Ok(Outcome::new(Verdict::Passed, ""));
            };
            if settings.keeps_temporaries {
                _ = scratch.keep();
            }
            Ok(match stopped {
                Stopped::Failed(why) => Outcome::new(Verdict::Failed, format!("{report}\n{why}")),
                Stopped::TimedOut => Outcome::new(Verdict::TimedOut, format!("{report}\nthe time ran out")),
            })
        };
        attempt().unwrap_or_else(|error| Outcome::new(Verdict::Unresolved, format!("cannot prepare the test: {error}")))
    }
}
