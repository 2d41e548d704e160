//! `mini-opt`'s speed as a multiple of `opt-22`'s: the same text in, the same pipeline, text out.
//!
//! `cargo bench --bench versus_opt -- FILE...` times those modules instead of the usual ones.

mod common;

use std::io;
use std::path::PathBuf;
use std::process::Command;

const CORE: &str = "function(mem2reg,loop-mssa(loop-rotate,licm),adce,loop(loop-reduce))";
const O2: &str = "default<O2>,function(loop(loop-reduce))";
const SCALAR_ONLY: &[&str] = &["-vectorize-loops=false", "-vectorize-slp=false"];

/// A name, a pipeline, and flags for `mini-opt` alone.
const PIPELINES: [(&str, &str, &[&str]); 9] = [
    ("read and write", "verify", &[]),
    ("core", CORE, &[]),
    ("core", CORE, &["-check=none"]),
    ("core", CORE, &["-check=none", "-threads=1"]),
    ("core", CORE, &["-debug-report"]),
    ("core", CORE, &["-html=/dev/null"]),
    ("core", CORE, &["-check=all"]),
    ("O2", O2, &[]),
    ("O2", O2, &["-check=none"]),
];

const PASSES_ON_MEMORY: &str = "mem2reg sroa";
/// Each is timed after `sroa`, so that it has something to do.
const OTHER_PASSES: &str = "early-cse simplifycfg instsimplify instcombine<no-verify-fixpoint> reassociate sccp gvn dse \
    dce adce jump-threading lower-expect loop-simplify lcssa loop(loop-rotate) loop-mssa(licm) loop(indvars) \
    loop(loop-deletion) loop(loop-reduce) loop(loop-unroll-full) cgscc(inline) cgscc(function-attrs) globaldce";

fn main() -> io::Result<()> {
    let (modules, scratch) =
        (common::modules(&["duktape.c", "images.c", "json.cpp", "collections.rs"])?, tempfile::tempdir()?);
    let table = Table { modules, output: scratch.path().join("out.ll") };
    let names: String = table.modules.iter().map(|module| format!("{:>18}", common::name_of(module))).collect();
    println!("{:<40}{names}{:>10}{:>10}", "", "mean", "memory");
    for (name, pipeline, flags) in PIPELINES {
        table.print_row(&format!("{name} {}", flags.join(" ")), 5, pipeline, flags)?;
    }
    for (preparation, passes) in [("", PASSES_ON_MEMORY), ("function(sroa),", OTHER_PASSES)] {
        for pass in passes.split(' ') {
            let is_on_module = pass.starts_with("cgscc") || pass == "globaldce";
            let spelled = if is_on_module { pass.into() } else { format!("function({pass})") };
            table.print_row(pass, 1, &format!("{preparation}{spelled}"), &[])?;
        }
    }
    Ok(())
}

struct Table {
    modules: Vec<PathBuf>,
    output: PathBuf,
}

impl Table {
    fn print_row(&self, name: &str, runs: usize, pipeline: &str, flags: &[&str]) -> io::Result<()> {
        let (mut speed_ups, mut memories) = (Vec::new(), Vec::new());
        for module in &self.modules {
            let commands =
                [("opt-22", SCALAR_ONLY), (env!("CARGO_BIN_EXE_mini-opt"), flags)].map(|(program, flags)| {
                    let mut command = Command::new(program);
                    command.args(flags).args(["-S", &format!("-passes={pipeline}")]);
                    command.arg(module).arg("-o").arg(&self.output);
                    command
                });
            if runs > 1 {
                memories.push(common::peak_memory(&commands[1])? / common::peak_memory(&commands[0])?);
            }
            let [theirs, ours] = common::medians(runs, commands)?;
            speed_ups.push(theirs / ours);
        }
        let cells: String = speed_ups.iter().map(|speed_up| format!("{speed_up:>17.1}x")).collect();
        let memory = if runs > 1 { format!("{:>10.2}", common::geometric_mean(&memories)) } else { String::new() };
        println!("{name:<40}{cells}{:>9.1}x{memory}", common::geometric_mean(&speed_ups));
        Ok(())
    }
}
