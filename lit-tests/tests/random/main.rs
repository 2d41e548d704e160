//! Properties of seeded random programs. `RANDOM_SEEDS=FIRST..END` replaces the quick slice that runs by default.

mod evolution;
mod program;
mod salvage;

use std::ops::Range;

use fastrand::Rng;
use mini_passes as _;
use mini_pm::{Checks, Options, Pass, Pipeline, Report};

fn seeds(quick: u64) -> Range<u64> {
    let Ok(range) = std::env::var("RANDOM_SEEDS") else { return 0..quick };
    let (first, end) = range.split_once("..").expect("RANDOM_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

/// Runs the passes under every check. A module that fails is kept for `mini-reduce`.
fn run_checked(name: &str, text: &str, passes: &str) -> Result<(String, Report), String> {
    let keep = |problem: String| {
        let path = format!("{}/{name}.ll", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(&path, text).unwrap();
        format!("mini-reduce {path} -check=all -passes='{passes}'\n{problem}\n")
    };
    let mut module = mini_ir::read(text.as_bytes()).map_err(|error| keep(format!("{error:?}")))?;
    let options = Options { checks: Checks::ALL, statistics: true, ..Options::default() };
    let report = mini_pm::run(&mut module, &Pipeline::parse(passes).unwrap(), &options);
    match &report.failure {
        Some(failure) => Err(keep(failure.to_string())),
        None => Ok((module.to_string(), report)),
    }
}

fn assert_none(failures: impl Iterator<Item = String>) {
    assert_eq!(failures.inspect(|failure| eprintln!("{failure}")).count(), 0, "failures");
}

/// Mostly after a pass that makes SSA values, since few others have anything to do before that.
fn random_order(seed: u64) -> String {
    let is_wanted = |name: &&str| !["dot-cfg", "strip-debug", evolution::NAME].contains(name);
    let names: Vec<&str> = Pass::all().iter().map(|pass| pass.name).filter(is_wanted).collect();
    let mut rng = Rng::with_seed(seed);
    let first =
        rng.choice(["mem2reg", "mem2reg,loop-rotate", "sroa", "sroa,instcombine", "default<O2>", "verify"]).unwrap();
    (0..10).fold(first.to_owned(), |order, _| order + "," + rng.choice(&names).unwrap())
}

#[test]
fn any_order_passes_every_check_and_prints_what_reads_back() {
    assert_none(seeds(24).filter_map(|seed| {
        let (printed, _) = match run_checked(&format!("order-{seed}"), &program::module(seed), &random_order(seed)) {
            Ok(result) => result,
            Err(failure) => return Some(failure),
        };
        // The comments list predecessors in the order in which the edges were made.
        let uncommented =
            |text: &str| text.lines().map(|line| line.split("; preds").next().unwrap().to_owned()).collect::<Vec<_>>();
        let again = mini_ir::read(printed.as_bytes()).map(|module| uncommented(&module.to_string()));
        (again.ok() != Some(uncommented(&printed))).then(|| format!("seed {seed} does not read back as it was printed"))
    }));
}

#[test]
fn scalar_evolution_agrees_with_execution() {
    let mut recomputed = 0;
    assert_none(seeds(24).filter_map(|seed| {
        let preparation = ["mem2reg", "mem2reg,loop-rotate", "sroa,instcombine,loop-rotate,indvars"][seed as usize % 3];
        let passes = format!("{preparation},loop-simplify,lcssa,{}", evolution::NAME);
        let outcome = run_checked(&format!("evolution-{seed}"), &program::module(seed), &passes);
        let counts = outcome.iter().flat_map(|(_, report)| &report.statistics);
        recomputed +=
            counts.filter(|((_, what), _)| what.ends_with("recomputed")).map(|(_, count)| count).sum::<usize>();
        outcome.err()
    }));
    assert!(recomputed > 0);
}

#[test]
fn a_salvaged_expression_gives_the_erased_value_at_every_width() {
    let cases = seeds(1).flat_map(|seed| (2..=64).map(move |width| (width, seed * 64 + u64::from(width))));
    assert_none(cases.filter_map(|(width, seed)| {
        match run_checked(&format!("salvage-{seed}"), &salvage::module(width, seed), "dce") {
            Ok((printed, _)) => {
                (!printed.contains("DW_OP_stack_value")).then(|| format!("nothing salvaged:\n{printed}"))
            }
            Err(failure) => Some(failure),
        }
    }));
}
