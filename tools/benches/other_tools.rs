//! Small jobs, and the tools around the optimiser, each beside what LLVM offers for the same job.

#[expect(dead_code, reason = "the inputs here are fixed")]
mod common;

use std::fmt::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

const MINI_OPT: &str = env!("CARGO_BIN_EXE_mini-opt");
const MINI_FILECHECK: &str = env!("CARGO_BIN_EXE_mini-filecheck");
const PERMUTED: [&str; 4] = ["gvn", "adce", "loop-mssa(licm)", "loop(loop-rotate)"];

fn main() -> io::Result<()> {
    let (small, large) = (common::build_module("kernels.c")?, common::build_module("images.c")?);
    let scratch = tempfile::tempdir()?;
    env::set_current_dir(&scratch)?;
    println!("{:<40}{:>12}{:>12}{:>10}", "job", "LLVM", "mini-opt", "speed-up");
    short_test()?;
    for functions in [10, 10_000] {
        filecheck(functions)?;
    }
    for tests in [1, 200] {
        lit(tests)?;
    }
    for module in [&small, &large] {
        explore(module)?;
    }
    reduce(&small)
}

fn command(program: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments);
    command
}

fn print_row(job: &str, runs: usize, theirs: Command, ours: Command) -> io::Result<()> {
    let [theirs, ours] = common::medians(runs, [theirs, ours])?;
    println!("{job:<40}{theirs:>10.4} s{ours:>10.4} s{:>9.1}x", theirs / ours);
    Ok(())
}

/// So many functions of five lines, each with the usual kinds of check.
fn test_text(functions: usize) -> String {
    (0..functions).fold(String::new(), |mut text, k| {
        _ = write!(
            text,
            "; CHECK-LABEL: @f{k}(\n; CHECK-NOT: sdiv\n; CHECK: [[SUM:%.*]] = add {{{{i[0-9]+}}}} %x, {k}\n\
             ; CHECK-NEXT: ret i32 [[SUM]]\n\
             define i32 @f{k}(i32 %x) {{\n  %dead = sdiv i32 %x, 3\n  %sum = add i32 %x, {k}\n  ret i32 %sum\n}}\n"
        );
        text
    })
}

fn short_test() -> io::Result<()> {
    fs::write("short.ll", test_text(10))?;
    let arguments = ["-S", "-passes=adce", "short.ll"];
    print_row("a pass on 50 lines", 101, command("opt-22", &arguments), command(MINI_OPT, &arguments))
}

fn filecheck(functions: usize) -> io::Result<()> {
    fs::write("test.ll", test_text(functions))?;
    common::run(&mut command(MINI_OPT, &["-S", "-passes=adce", "test.ll", "-o", "output.ll"]))?;
    let arguments = ["test.ll", "--input-file=output.ll"];
    let job = format!("FileCheck, {} checks", 4 * functions);
    print_row(&job, 11, command("FileCheck-22", &arguments), command(MINI_FILECHECK, &arguments))
}

/// Both runners start the same programs.
fn lit(tests: usize) -> io::Result<()> {
    let folder = format!("suite-{tests}");
    fs::create_dir(&folder)?;
    let configuration = "import lit.formats\nconfig.suffixes = ['.ll']\nconfig.test_format = lit.formats.ShTest()\n";
    fs::write(format!("{folder}/lit.cfg.py"), configuration)?;
    let test = format!("; RUN: '{MINI_OPT}' -S -passes=adce %s | '{MINI_FILECHECK}' %s\n{}", test_text(10));
    (0..tests).try_for_each(|number| fs::write(format!("{folder}/{number}.ll"), &test))?;
    let [theirs, ours] = ["lit-22", env!("CARGO_BIN_EXE_mini-lit")].map(|runner| command(runner, &["-q", &folder]));
    print_row(&format!("lit, {tests} tests"), 3, theirs, ours)
}

fn orders(passes: &[&str]) -> Vec<String> {
    let beginning_with = |first: &&str| {
        let rest: Vec<&str> = passes.iter().copied().filter(|pass| pass != first).collect();
        orders(&rest).iter().map(|order| format!(",{first}{order}")).collect::<Vec<_>>()
    };
    if passes.is_empty() { vec![String::new()] } else { passes.iter().flat_map(beginning_with).collect() }
}

/// LLVM only optimises, two orders at a time. `mini-explore` also measures each result, on generated
/// calls: running all of `main` would only time the interpreter, which has a benchmark of its own.
fn explore(module: &Path) -> io::Result<()> {
    let path = module.display().to_string();
    fs::write("orders", orders(&PERMUTED).join("\n"))?;
    let pipeline = "-passes=function(mem2reg{})";
    let theirs = command("xargs", &["-a", "orders", "-P2", "-I{}", "opt-22", "-disable-output", pipeline, &path]);
    let ours =
        command(MINI_OPT, &["explore", &path, "-max-steps=1", "-prefix=mem2reg", "-permute", &PERMUTED.join(",")]);
    print_row(&format!("24 orders of {}", common::name_of(module)), 1, theirs, ours)
}

fn reduce(module: &Path) -> io::Result<()> {
    fs::write("keeps", "#!/bin/sh\ngrep -q 'mul nsw' \"$1\"\n")?;
    fs::set_permissions("keeps", fs::Permissions::from_mode(0o755))?;
    let path = module.display().to_string();
    let theirs = command("llvm-reduce-22", &["--test=./keeps", &path]);
    let ours = command(MINI_OPT, &["reduce", "-test=./keeps", &path]);
    print_row(&format!("reducing {}", common::name_of(module)), 1, theirs, ours)
}
