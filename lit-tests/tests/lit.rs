//! Runs each file under `suite/` as one test.

use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use mini_opt::lit;

fn main() -> std::io::Result<ExitCode> {
    let suite = Path::new(env!("CARGO_MANIFEST_DIR")).join("suite");
    let trial = |test: lit::Test| {
        let (name, is_skipped) =
            (test.path().strip_prefix(&suite).unwrap().display().to_string(), !test.is_supported());
        let tools = [
            ("mini-opt", Path::new(env!("CARGO_BIN_EXE_tested-opt"))),
            ("faulty-opt", Path::new(env!("CARGO_BIN_EXE_faulty-opt"))),
        ];
        Trial::test(name, move || Ok(test.run(&tools)?)).with_ignored_flag(is_skipped)
    };
    let trials = lit::discover(&suite)?.into_iter().map(trial).collect();
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
