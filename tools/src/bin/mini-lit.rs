//! `mini-lit`: short for `mini-opt lit`. It names that tool alone, so the optimiser is not linked in.

use std::process::ExitCode;

fn main() -> ExitCode {
    mini_opt::lit::main(&std::env::args_os().skip(1).collect::<Vec<_>>()).into()
}
