//! `mini-explore`: short for `mini-opt explore`.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    mini_opt::main_with(std::iter::once("explore".into()).chain(std::env::args_os().skip(1)).collect())
}
