//! `mini-filecheck`: short for `mini-opt filecheck`. It names that tool alone, so the optimiser is not linked in.

use std::process::ExitCode;

fn main() -> ExitCode {
    mini_opt::filecheck::main(&std::env::args_os().skip(1).collect::<Vec<_>>()).into()
}
