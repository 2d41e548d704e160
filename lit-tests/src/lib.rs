//! What the drivers under test share.

use std::ffi::OsString;
use std::process::ExitCode;

/// Runs the driver with every check on, unless the test chooses its own.
pub fn main_with_all_checks() -> ExitCode {
    let mut arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    match arguments.first().and_then(|first| first.to_str()) {
        Some("run" | "filecheck" | "lit") => {}
        Some("explore" | "reduce") => arguments.insert(1, "-check=all".into()),
        _ => arguments.insert(0, "-check=all".into()),
    }
    mini_opt::main_with(arguments)
}
