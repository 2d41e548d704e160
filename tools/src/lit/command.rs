//! The command line of `mini-lit`: choosing tests, running them in parallel and summing up.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{env, fs, thread};

use clap::Parser;
use indicatif::ProgressBar;
use regex::Regex;

use super::syntax::quoted;
use super::{Outcome, Settings, Test, Verdict, files_under, find_in};
use crate::driver::tell;

const EXAMPLES: &str = "Examples:
  mini-lit tests/
  mini-lit tests/ --filter='licm|gvn' --timeout=10
  mini-lit --update tests/hoist.ll
  mini-lit --opt=mini-opt llvm/test/Transforms/LICM

Exit status: 0 if no test fails, 1 if one does, 2 for bad flags or paths.";

/// Runs the RUN lines of test files, as LLVM's lit does, with no configuration file.
#[derive(Parser)]
#[command(name = "mini-lit", version, after_help = EXAMPLES, args_override_self = true)]
struct Arguments {
    /// Tests, or folders to search for them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The program that `opt` stands for
    #[arg(long, value_name = "PROGRAM")]
    opt: Option<PathBuf>,
    /// The program that another name stands for
    #[arg(long, value_name = "NAME=PROGRAM", value_parser = pair)]
    tool: Vec<(String, String)>,
    /// A folder to search for programs before the PATH
    #[arg(long = "path", value_name = "FOLDER")]
    folders: Vec<PathBuf>,
    /// Names that REQUIRES, UNSUPPORTED and XFAIL find true
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    feature: Vec<String>,
    /// A text to replace in every command
    #[arg(long, value_name = "%NAME=TEXT", value_parser = pair)]
    substitute: Vec<(String, String)>,
    /// Run only the tests whose path matches
    #[arg(long, value_name = "REGEX")]
    filter: Option<Regex>,
    /// Leave out the tests whose path matches
    #[arg(long, value_name = "REGEX")]
    filter_out: Option<Regex>,
    /// How many tests to run at once [default: one for each core]
    #[arg(short, long, alias = "workers", alias = "threads", value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// End a test that takes longer; 0 for no limit
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "0")]
    timeout: Duration,
    /// Write each test's CHECK lines from what its commands print now
    #[arg(long)]
    update: bool,
    /// Leave the %t of failed tests on disk
    #[arg(long)]
    keep_temporaries: bool,
    /// List the tests without running them
    #[arg(long, alias = "show-tests")]
    list: bool,
    /// Print nothing about the tests that do not fail
    #[arg(short, long, short_alias = 's', alias = "succinct")]
    quiet: bool,
    /// Say why a test was skipped or failed as expected
    #[arg(short, long)]
    verbose: bool,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let halves = text.split_once('=').filter(|(name, _)| !name.is_empty());
    halves.map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("expected a name, '=' and a value")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds")
}

/// Runs `mini-lit` on these arguments, and returns its exit status.
pub fn main(arguments: &[OsString]) -> u8 {
    let arguments = Arguments::parse_from([&"mini-lit".into()].into_iter().chain(arguments));
    let run = || -> Result<bool, String> {
        let (settings, tests) = (arguments.settings()?, arguments.tests()?);
        if arguments.list {
            tests.iter().for_each(|test| say(&test.display().to_string()));
            return Ok(false);
        }
        let verdicts = run_all(&tests, &arguments, &settings);
        say(&summary(&tests, &verdicts));
        Ok(verdicts.iter().any(|verdict| verdict.is_failure()))
    };
    run().map(u8::from).unwrap_or_else(|message| {
        tell(&format!("mini-lit: error: {message}"));
        2
    })
}

/// Standard output may well be a closed pipe.
fn say(text: &str) {
    _ = writeln!(io::stdout().lock(), "{text}");
}

impl Arguments {
    fn settings(&self) -> Result<Settings, String> {
        let absolute =
            |path: &Path| std::path::absolute(path).map_err(|error| format!("'{}': {error}", path.display()));
        let mut settings = Settings {
            tools: Vec::new(),
            folders: self.folders.iter().map(|folder| absolute(folder)).collect::<Result<_, _>>()?,
            features: self.feature.clone(),
            substitutions: self.substitute.clone(),
            timeout: Some(self.timeout).filter(|timeout| !timeout.is_zero()),
            keeps_temporaries: self.keep_temporaries,
        };
        // The tools that were installed with this one are found even if they are not on the PATH.
        if let Ok(this) = env::current_exe() {
            settings.folders.extend(this.parent().map(Path::to_owned));
            if !is_alias(&this) {
                settings.tools.push(("mini-opt".to_owned(), this));
            }
        }
        let named = self.tool.iter().map(|(name, program)| (name.as_str(), Path::new(program)));
        for (name, program) in named.chain(self.opt.as_deref().map(|program| ("opt", program))) {
            let on_path = settings.tool(&program.to_string_lossy()).map(Path::to_owned).or_else(|| {
                find_in(settings.search_path(), program.as_os_str()).filter(|_| program.components().count() == 1)
            });
            let found = on_path.or(absolute(program).ok().filter(|path| path.is_file()));
            settings
                .tools
                .push((name.to_owned(), found.ok_or(format!("there is no program '{}'", program.display()))?));
        }
        Ok(settings)
    }

    fn tests(&self) -> Result<Vec<PathBuf>, String> {
        let (mut tests, mut seen) = (Vec::new(), HashSet::new());
        for path in &self.paths {
            let unreadable = |error: io::Error| format!("cannot read {}: {error}", path.display());
            if fs::metadata(path).map_err(unreadable)?.is_dir() {
                tests.extend(
                    files_under(path, &mut seen).map_err(unreadable)?.into_iter().filter(|file| seems_a_test(file)),
                );
            } else {
                tests.push(path.clone());
            }
        }
        let (found, matches) = (tests.len(), |regex: &Regex, test: &Path| regex.is_match(&test.to_string_lossy()));
        tests.retain(|test| {
            self.filter.as_ref().is_none_or(|regex| matches(regex, test))
                && !self.filter_out.as_ref().is_some_and(|regex| matches(regex, test))
                && seen.insert(test.canonicalize().unwrap_or_else(|_| test.clone()))
        });
        match found {
            0 => Err("there are no tests in these folders".into()),
            _ if tests.is_empty() => Err(format!("the filters leave none of the {found} tests")),
            _ => Ok(tests),
        }
    }

    /// A command that runs `test` alone, as it was run now.
    fn command_for(&self, test: &Path) -> String {
        let mut words: Vec<OsString> = env::args_os().take(1).collect();
        words.extend(env::current_exe().is_ok_and(|this| !is_alias(&this)).then(|| "lit".into()));
        let mut add = |option: &str, value: &dyn std::fmt::Display| words.push(format!("--{option}={value}").into());
        self.opt.iter().for_each(|program| add("opt", &program.display()));
        self.folders.iter().for_each(|folder| add("path", &folder.display()));
        self.feature.iter().for_each(|feature| add("feature", feature));
        for (option, pairs) in [("tool", &self.tool), ("substitute", &self.substitute)] {
            pairs.iter().for_each(|(name, value)| add(option, &format!("{name}={value}")));
        }
        if !self.timeout.is_zero() {
            add("timeout", &self.timeout.as_secs_f64());
        }
        words.extend(test.as_os_str().as_encoded_bytes().starts_with(b"-").then(|| "--".into()));
        words.push(test.into());
        words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
    }
}

/// Whether the program is `mini-lit`, rather than a driver that was called as `X lit`.
fn is_alias(program: &Path) -> bool {
    program.file_stem().is_some_and(|name| name == "mini-lit")
}

/// A module that lacks its `RUN:` line is a faulty test, but a note or a configuration file is none.
fn seems_a_test(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    let holds_commands = || fs::read(file).is_ok_and(|text| memchr::memmem::find(&text, b"RUN:").is_some());
    ends_in(&[".ll", ".test"])
        || !ends_in(&[".md", ".rst", ".cfg", ".cfg.py", ".orig", ".bak", "~"]) && holds_commands()
}

fn run_all(tests: &[PathBuf], arguments: &Arguments, settings: &Settings) -> Vec<Verdict> {
    let progress = ProgressBar::new(tests.len() as u64);
    // On a terminal, the bar takes the place of a line for each test that passes.
    let lists_all = !arguments.quiet && (arguments.verbose || arguments.update || !io::stdout().is_terminal());
    let run = |path: &Path| {
        let (Outcome { verdict, report }, is_updated) = match Test::read(path.to_owned()) {
            Ok(test) if arguments.update => test.update(settings),
            Ok(test) => (test.run_with(settings), false),
            Err(error) => (Outcome::new(Verdict::Unresolved, format!("cannot read the test: {error}")), false),
        };
        let mut text =
            format!("{}: {}{}", names(verdict).0, path.display(), if is_updated { " (updated)" } else { "" });
        if verdict.is_failure() {
            text += &format!("\n{report}\nTo repeat: {}\n", arguments.command_for(path));
        } else if !report.is_empty() && (arguments.verbose || is_updated) {
            text += &format!("\n{report}");
        }
        if verdict.is_failure() || lists_all {
            progress.suspend(|| say(&text));
        }
        progress.inc(1);
        verdict
    };

    let next = AtomicUsize::new(0);
    let work = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, run(tests.get(index)?)))).collect::<Vec<_>>()
    };
    let jobs = arguments.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let verdicts: BTreeMap<usize, Verdict> = thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs.min(tests.len())).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a worker does not panic")).collect()
    });
    progress.finish_and_clear();
    verdicts.into_values().collect()
}

/// As a line about one test has it, and as the summary does.
fn names(verdict: Verdict) -> (&'static str, &'static str) {
    match verdict {
        Verdict::Passed => ("PASS", "passed"),
        Verdict::Unsupported => ("UNSUPPORTED", "unsupported"),
        Verdict::FailedAsExpected => ("XFAIL", "failed as expected"),
        Verdict::Unresolved => ("UNRESOLVED", "unresolved"),
        Verdict::TimedOut => ("TIMEOUT", "timed out"),
        Verdict::PassedUnexpectedly => ("XPASS", "passed unexpectedly"),
        Verdict::Failed => ("FAIL", "failed"),
    }
}

fn summary(tests: &[PathBuf], verdicts: &[Verdict]) -> String {
    let mut groups = BTreeMap::<Verdict, Vec<&Path>>::new();
    tests.iter().zip(verdicts).for_each(|(test, verdict)| groups.entry(*verdict).or_default().push(test));
    let mut text = String::new();
    for (verdict, tests) in groups.iter().filter(|(verdict, _)| verdict.is_failure() && tests.len() > 1) {
        text += &format!(
            "Tests that {}{}:\n",
            if *verdict == Verdict::Unresolved { "are " } else { "" },
            names(*verdict).1
        );
        text.extend(tests.iter().map(|test| format!("  {}\n", test.display())));
    }
    let counts: Vec<String> =
        groups.iter().map(|(verdict, tests)| format!("{} {}", tests.len(), names(*verdict).1)).collect();
    format!("{text}{} test{}: {}", tests.len(), if tests.len() == 1 { "" } else { "s" }, counts.join(", "))
}
