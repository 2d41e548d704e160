//! `mini-run`'s wall time beside that of the same module compiled by `llc-22 -O0`.
//!
//! `cargo bench --bench interpreter -- FILE...` times those modules instead of the usual ones.

#[expect(dead_code, reason = "only time is compared here")]
mod common;

use std::process::Command;

const RUNS: usize = 3;

fn main() -> std::io::Result<()> {
    let (scratch, mut slowdowns) = (tempfile::tempdir()?, Vec::new());
    let (object, program) = (scratch.path().join("module.o"), scratch.path().join("program"));
    println!("{:<20}{:>12}{:>20}", "module", "llc-22 -O0", "mini-run");
    for module in common::modules(&["kernels.c", "hashes.c", "images.c", "duktape.c"])? {
        common::run(
            Command::new("llc-22")
                .args(["-O0", "-relocation-model=pic", "-filetype=obj", "-o"])
                .args([&object, &module]),
        )?;
        common::run(Command::new("clang-22").arg(&object).args(["-lm", "-o"]).arg(&program))?;
        let mut interpreter = Command::new(env!("CARGO_BIN_EXE_mini-run"));
        interpreter.arg(&module);
        let [native, interpreted] = common::medians(RUNS, [Command::new(&program), interpreter])?;
        slowdowns.push(interpreted / native);
        println!(
            "{:<20}{native:>10.3} s{interpreted:>10.2} s {:>6.1}x",
            common::name_of(&module),
            interpreted / native
        );
    }
    println!("{:<32}{:>19.1}x", "geometric mean", common::geometric_mean(&slowdowns));
    Ok(())
}
