//! What the benchmarks share: their inputs, and timing of whole processes.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub fn run(command: &mut Command) -> io::Result<Duration> {
    let started = Instant::now();
    match command.stdout(Stdio::null()).stderr(Stdio::null()).status() {
        Ok(status) if status.success() => Ok(started.elapsed()),
        outcome => Err(io::Error::other(format!("{command:?} failed ({outcome:?}); .ci/install lists what is needed"))),
    }
}

/// The files named on the command line, or else unoptimised IR with debug info for each of `programs`.
pub fn modules(programs: &[&str]) -> io::Result<Vec<PathBuf>> {
    let given: Vec<PathBuf> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).map(PathBuf::from).collect();
    if given.is_empty() { programs.iter().map(|program| build_module(program)).collect() } else { Ok(given) }
}

pub fn build_module(program: &str) -> io::Result<PathBuf> {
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

pub fn name_of(module: &Path) -> String {
    module.file_name().unwrap_or_default().display().to_string()
}

/// The median seconds of each command. They take turns, so that a busy machine slows them alike.
pub fn medians<const N: usize>(runs: usize, mut commands: [Command; N]) -> io::Result<[f64; N]> {
    let mut times: [Vec<Duration>; N] = std::array::from_fn(|_| Vec::new());
    for _ in 0..runs {
        for (command, times) in commands.iter_mut().zip(&mut times) {
            times.push(run(command)?);
        }
    }
    Ok(times.map(|mut times| times.select_nth_unstable(runs / 2).1.as_secs_f64()))
}

/// The most memory that a run of `command` holds, in kilobytes.
pub fn peak_memory(command: &Command) -> io::Result<f64> {
    let report = tempfile::NamedTempFile::new()?;
    let mut timed = Command::new("time");
    run(timed.args(["-f", "%M", "-o"]).arg(report.path()).arg(command.get_program()).args(command.get_args()))?;
    std::fs::read_to_string(report)?.trim().parse().map_err(io::Error::other)
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}
