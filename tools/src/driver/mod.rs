//! The driver: picks the tool that the command line names, and turns its outcome into an exit status.

mod arguments;
pub(crate) mod files;
mod interpret;
mod listings;
mod optimise;
pub(crate) mod setup;
mod switches;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

pub(crate) use self::arguments::{Target, parse};
use crate::{explore, filecheck, lit, reduce};

/// Why a run ends without output.
pub(crate) enum Stop {
    /// Bad input or flags: the user's to mend.
    Refused(String),
    /// A pass failed a check: its author's to mend.
    CheckFailed(String),
}

/// Runs `mini-opt` on the process's arguments, with every pass that the program has registered.
///
/// This is a whole driver, with the checks, `explore` and `reduce`, and one pass more than `mini-opt`:
///
/// ```no_run
/// use mini_pm::{Pass, Preserved, Run};
///
/// mini_pm::register!(Pass::new("idle", "does nothing", Run::Function(|_, _| Preserved::unchanged())));
///
/// fn main() -> std::process::ExitCode {
///     mini_opt::main()
/// }
/// ```
pub fn main() -> ExitCode {
    main_with(std::env::args_os().skip(1).collect())
}

/// As [`main`], on these arguments. If the first is `explore`, `filecheck`, `lit`, `reduce` or `run`, the rest are
/// that tool's.
pub fn main_with(arguments: Vec<OsString>) -> ExitCode {
    if std::env::var_os("RUST_LOG").is_some() {
        tracing_subscriber::fmt()
            .with_env_filter(tracing_subscriber::EnvFilter::from_default_env())
            .with_writer(io::stderr)
            .with_ansi(io::stderr().is_terminal())
            .init();
    }
    let outcome = match &arguments[..] {
        [tool, rest @ ..] if tool == "run" => parse(rest).and_then(|arguments| interpret::run(&arguments)),
        [tool, rest @ ..] if tool == "explore" => parse(rest).and_then(|it| explore::run(&it)).map(|()| 0),
        [tool, rest @ ..] if tool == "reduce" => parse(rest).and_then(|it| reduce::run(&it)).map(|()| 0),
        [tool, rest @ ..] if tool == "filecheck" => Ok(filecheck::main(rest)),
        [tool, rest @ ..] if tool == "lit" => Ok(lit::main(rest)),
        _ => parse(&arguments).and_then(|arguments| optimise::run(&arguments)).map(|()| 0),
    };
    let (status, message) = match outcome {
        Ok(status) => return ExitCode::from(status),
        Err(Stop::Refused(message)) => (1, message),
        Err(Stop::CheckFailed(message)) => (2, message),
    };
    tell(&message);
    ExitCode::from(status)
}

/// Writes a line to standard error, which may well be a closed pipe.
pub(crate) fn tell(line: &str) {
    _ = writeln!(io::stderr().lock(), "{line}");
}

pub(crate) fn refuse<T>(message: impl std::fmt::Display) -> Result<T, Stop> {
    Err(Stop::Refused(format!("mini-opt: error: {message}")))
}
