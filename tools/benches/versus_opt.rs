//! Whole-process wall time beside `opt-22`: the same text in, the same pipeline, text out.
//!
//! `cargo bench` builds its modules from the programs in `programs/`; `cargo bench -- FILE...` times those instead.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

const RUNS: usize = 5;
const CORE: &str = "-passes=function(mem2reg,loop-mssa(loop-rotate,licm),adce,loop(loop-reduce))";
const LARGE_PROGRAMS: [&str; 4] = ["duktape.c", "images.c", "json.cpp", "collections.rs"];

fn run(command: &mut Command) -> io::Result<Duration> {
    let started = Instant::now();
    match command.status() {
        Ok(status) if status.success() => Ok(started.elapsed()),
        outcome => Err(io::Error::other(format!("{command:?} failed ({outcome:?}); .ci/install lists what is needed"))),
    }
}

/// Unoptimised IR with debug info.
fn build_module(program: &str) -> io::Result<PathBuf> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/programs").join(program);
    let module = Path::new(env!("CARGO_TARGET_TMPDIR")).join(program).with_extension("g.ll");
    let front_end = match program.ends_with(".rs") {
        true => "rustc --edition 2021 -O -g -C no-prepopulate-passes -C codegen-units=1 --emit=llvm-ir",
        false => "clang-22 -w -O2 -g -Xclang -disable-llvm-passes -fno-discard-value-names -S -emit-llvm",
    };
    let words: Vec<&str> = front_end.split(' ').collect();
    run(Command::new(words[0]).args(&words[1..]).arg(source).arg("-o").arg(&module))?;
    Ok(module)
}

/// The median time of each command. They take turns, so that a busy machine slows them alike.
fn medians<const N: usize>(commands: &mut [Command; N]) -> io::Result<[f64; N]> {
    let mut times: [Vec<Duration>; N] = std::array::from_fn(|_| Vec::new());
    for _ in 0..RUNS {
        for (command, times) in commands.iter_mut().zip(&mut times) {
            times.push(run(command)?);
        }
    }
    Ok(times.map(|mut times| times.select_nth_unstable(RUNS / 2).1.as_secs_f64()))
}

fn main() -> io::Result<()> {
    let mut modules: Vec<PathBuf> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).map(PathBuf::from).collect();
    if modules.is_empty() {
        modules = LARGE_PROGRAMS.into_iter().map(build_module).collect::<io::Result<_>>()?;
    }
    let scratch = tempfile::tempdir()?;
    let mut log_sums = [0.0; 2];
    println!("{:<20}{:>9}{:>24}{:>24}", "module", "opt-22", "default checks", "-check=none");
    for module in &modules {
        let command = |program: &str, flags: &[&str]| {
            let mut command = Command::new(program);
            command.args(flags).args(["-S", CORE]).arg(module).arg("-o").arg(scratch.path().join("out.ll"));
            command
        };
        let ours = env!("CARGO_BIN_EXE_mini-opt");
        let [peer, checked, unchecked] =
            medians(&mut [command("opt-22", &[]), command(ours, &[]), command(ours, &["-check=none"])])?;
        print!("{:<20}{peer:>7.3} s", module.file_name().unwrap_or_default().display().to_string());
        for (log_sum, seconds) in log_sums.iter_mut().zip([checked, unchecked]) {
            *log_sum += (peer / seconds).ln();
            print!("{seconds:>14.3} s {:>6.1}x", peer / seconds);
        }
        println!();
    }
    let [checked, unchecked] = log_sums.map(|log_sum| (log_sum / modules.len() as f64).exp());
    println!("{:<29}{checked:>23.1}x{unchecked:>23.1}x", "geometric mean");
    Ok(())
}
