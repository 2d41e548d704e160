//! `mini-opt`'s speed as a multiple of `opt-22`'s: the same text in, the same pipeline, text out.
//!
//! `cargo bench --bench versus_opt -- FILE...` times those modules instead of the usual ones.

mod common;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

const CORE: &str = "function(mem2reg,loop-mssa(loop-rotate,licm),adce,loop(loop-reduce))";
const O2: &str = "default<O2>,function(loop(loop-reduce))";

/// A name, a pipeline, and flags for `mini-opt` alone.
const PIPELINES: [(&str, &str, &[&str]); 8] = [
    ("read and write", "verify", &[]),
    ("core", CORE, &[]),
    ("core", CORE, &["-check=none"]),
    ("core", CORE, &["-check=none", "-threads=1"]),
    ("core", CORE, &["-debug-report"]),
    ("core", CORE, &["-check=all"]),
    ("O2", O2, &[]),
    ("O2", O2, &["-check=none"]),
];

/// Each is timed after `sroa`, so that it has something to do.
const PASSES: &str = "early-cse simplifycfg instcombine<no-verify-fixpoint> reassociate sccp gvn dse adce jump-threading \
    loop(loop-rotate) loop-mssa(licm) loop(indvars) loop(loop-reduce) loop(loop-unroll-full)";

fn main() -> io::Result<()> {
    let (modules, scratch) =
        (common::modules(&["duktape.c", "images.c", "json.cpp", "collections.rs"])?, tempfile::tempdir()?);
    let output = scratch.path().join("out.ll");
    let names: String = modules.iter().map(|module| format!("{:>18}", common::name_of(module))).collect();
    println!("{:<40}{names}{:>10}", "", "mean");
    for (name, pipeline, flags) in PIPELINES {
        print_row(&format!("{name} {}", flags.join(" ")), &modules, |module| {
            speed_up(3, module, pipeline, flags, &output)
        })?;
    }
    for pass in PASSES.split(' ') {
        print_row(pass, &modules, |module| speed_up(1, module, &format!("function(sroa,{pass})"), &[], &output))?;
    }
    Ok(())
}

fn print_row(name: &str, modules: &[PathBuf], speed_up: impl Fn(&Path) -> io::Result<f64>) -> io::Result<()> {
    let speed_ups: Vec<f64> = modules.iter().map(|module| speed_up(module)).collect::<Result<_, _>>()?;
    let cells: String = speed_ups.iter().map(|speed_up| format!("{speed_up:>17.1}x")).collect();
    println!("{name:<40}{cells}{:>9.1}x", common::geometric_mean(&speed_ups));
    Ok(())
}

fn speed_up(runs: usize, module: &Path, pipeline: &str, flags: &[&str], output: &Path) -> io::Result<f64> {
    let command = |program: &str, flags: &[&str]| {
        let mut command = Command::new(program);
        command.args(flags).args(["-S", &format!("-passes={pipeline}")]).arg(module).arg("-o").arg(output);
        command.stderr(std::process::Stdio::null());
        command
    };
    let peer = command("opt-22", &["-vectorize-loops=false", "-vectorize-slp=false"]);
    let [theirs, ours] = common::medians(runs, [peer, command(env!("CARGO_BIN_EXE_mini-opt"), flags)])?;
    Ok(theirs / ours)
}
