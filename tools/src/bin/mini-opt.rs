//! The `mini-opt` command.

use std::process::ExitCode;

/// Reading and checking allocate many small tables on all threads, at which the system allocator is far slower.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    mini_opt::main()
}
