//! `mini-opt`'s wall time beside `opt-22`'s: the same text in, the same pipeline, text out.
//!
//! `cargo bench --bench versus_opt -- FILE...` times those modules instead of the usual ones.

mod common;

use std::process::Command;

const RUNS: usize = 5;
const CORE: &str = "-passes=function(mem2reg,loop-mssa(loop-rotate,licm),adce,loop(loop-reduce))";

fn main() -> std::io::Result<()> {
    let (scratch, mut speed_ups) = (tempfile::tempdir()?, [Vec::new(), Vec::new()]);
    println!("{:<20}{:>9}{:>24}{:>24}", "module", "opt-22", "default checks", "-check=none");
    for module in common::modules(&["duktape.c", "images.c", "json.cpp", "collections.rs"])? {
        let command = |program: &str, flags: &[&str]| {
            let mut command = Command::new(program);
            command.args(flags).args(["-S", CORE]).arg(&module).arg("-o").arg(scratch.path().join("out.ll"));
            command
        };
        let ours = env!("CARGO_BIN_EXE_mini-opt");
        let [peer, checked, unchecked] =
            common::medians(RUNS, [command("opt-22", &[]), command(ours, &[]), command(ours, &["-check=none"])])?;
        print!("{:<20}{peer:>7.3} s", common::name_of(&module));
        for (speed_ups, seconds) in speed_ups.iter_mut().zip([checked, unchecked]) {
            speed_ups.push(peer / seconds);
            print!("{seconds:>14.3} s {:>6.1}x", peer / seconds);
        }
        println!();
    }
    let [checked, unchecked] = speed_ups.map(|speed_ups| common::geometric_mean(&speed_ups));
    println!("{:<29}{checked:>23.1}x{unchecked:>23.1}x", "geometric mean");
    Ok(())
}
