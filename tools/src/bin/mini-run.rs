//! `mini-run`: short for `mini-opt run`.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    mini_opt::main_with(std::iter::once("run".into()).chain(std::env::args_os().skip(1)).collect())
}
