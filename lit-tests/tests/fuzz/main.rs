//! A mutation fuzzer for the reader and the pipeline parser, seeded with the file tests.
//!
//! Whatever the reader accepts must be printed so that it reads back the same, and must survive every pass, in a
//! random order. `FUZZ_SECONDS` makes the run longer and adds the checks that run the code; `FUZZ_SEED` gives it other
//! cases.

mod mutate;

use std::collections::BTreeMap;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{env, fs, panic};

use fastrand::Rng;
use mini_passes as _;
use mini_pm::{Checks, Options, Pass, Pipeline};

use self::mutate::Mutator;

/// Without `FUZZ_SECONDS`.
const QUICK_CASES: u64 = 400;
/// Larger tests would take most of the time.
const MAX_SAMPLE_BYTES: usize = 16 << 10;

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// The text of each file under `folder`, in the order of their paths.
fn files_under(folder: &Path) -> Vec<String> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let texts =
        |path: &PathBuf| if path.is_dir() { files_under(path) } else { fs::read_to_string(path).into_iter().collect() };
    paths.iter().flat_map(texts).collect()
}

fn suite() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("suite")
}

/// Runs `case` on one mutant after another. It returns what went wrong, if anything did.
///
/// The shortest input of each kind of failure is kept in a file. So is the running case, in case it never returns.
fn fuzz(name: &str, samples: &[String], case: impl Fn(&[u8], &mut Rng) -> Result<Outcome, String>) {
    let (seconds, seed, started) = (setting("FUZZ_SECONDS"), setting("FUZZ_SEED").unwrap_or(0), Instant::now());
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{name}-{seed}"));
    fs::create_dir_all(&folder).unwrap();
    let running = fs::File::create(folder.join("running")).unwrap();
    let (mutator, mut random) = (Mutator::new(samples), Rng::with_seed(seed));
    let (mut cases, mut accepted, mut failures) = (0, 0, BTreeMap::<String, (Vec<u8>, String)>::new());
    while seconds.map_or(cases < QUICK_CASES, |seconds| started.elapsed().as_secs() < seconds) {
        let (input, mut choices) = (mutator.mutant(&mut random), random.fork());
        // Overwritten in place: on some file systems, emptying a file waits for the disk.
        running.write_all_at(&input, 0).and_then(|()| running.set_len(input.len() as u64)).unwrap();
        let outcome = panic::catch_unwind(panic::AssertUnwindSafe(|| case(&input, &mut choices)));
        match outcome.unwrap_or_else(|_| Err("it panicked".into())) {
            Ok(outcome) => accepted += u64::from(outcome == Outcome::Accepted),
            Err(report) => {
                let kind = report.lines().next().unwrap_or_default().to_owned();
                if failures.get(&kind).is_none_or(|(shortest, _)| input.len() < shortest.len()) {
                    failures.insert(kind, (input, report));
                }
            }
        }
        cases += 1;
    }
    println!("{name}: {cases} cases, of which {accepted} were valid");
    for (number, (input, report)) in failures.values().enumerate() {
        let path = folder.join(format!("failure-{number}"));
        fs::write(&path, input).unwrap();
        println!("\n{}: {report}", path.display());
    }
    assert!(failures.is_empty(), "{} kinds of failure", failures.len());
    assert!(0 < accepted && accepted < cases, "the mutants must include both valid and invalid ones");
}

#[derive(PartialEq)]
enum Outcome {
    Accepted,
    Refused,
}

#[test]
fn modules() {
    let tail = fs::read_to_string(suite().join("Inputs/debug-tail.ll")).unwrap();
    let is_valid = |text: &String| mini_ir::read(text.as_bytes()).is_ok_and(|module| !module.functions.is_empty());
    let sample = |text: String| {
        let code: String = text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with(';')).collect();
        [code.clone(), code + &tail].into_iter().find(is_valid).filter(|code| code.len() <= MAX_SAMPLE_BYTES)
    };
    let samples: Vec<String> = files_under(&suite()).into_iter().filter_map(sample).collect();
    let is_long = setting("FUZZ_SECONDS").is_some();
    fuzz("modules", &samples, |text, random| {
        let mut module = match mini_ir::read(text) {
            Ok(module) => module,
            Err(error) if error.offset <= text.len() => return Ok(Outcome::Refused),
            Err(error) => return Err(format!("an error points past the end: {}", error.message)),
        };
        let printed = module.to_string();
        if read_back(&printed)? != printed {
            return Err("the module changed when it was read back".into());
        }

        let mut passes: Vec<&str> = Pass::all().iter().map(|pass| pass.name).collect();
        // These would write files, or hide the debug info from the passes after them.
        passes.retain(|name| !name.starts_with("dot-") && *name != "strip-debug");
        random.shuffle(&mut passes);
        // Running the code costs more than all the rest.
        let checks = if is_long && random.u8(..8) == 0 { Checks::ALL } else { Checks::default() };
        let (passes, options) = (passes.join(","), Options { checks, ..Options::default() });
        let report = mini_pm::run(&mut module, &Pipeline::parse(&passes).unwrap(), &options);
        let verdict = match report.failure {
            None => read_back(&module.to_string()).map(|_| Outcome::Accepted),
            Some(failure) => {
                let pass = failure.step.as_ref().map_or("the pipeline", |step| &step.0);
                Err(format!("{pass} failed the check '{}'\n{failure}", failure.check))
            }
        };
        verdict.map_err(|report| format!("{report}\nwith -check=all -passes={passes}"))
    });
}

fn read_back(printed: &str) -> Result<String, String> {
    let module = mini_ir::read(printed.as_bytes());
    module.map(|module| module.to_string()).map_err(|error| format!("the output is refused: {}", error.message))
}

#[test]
fn pipelines() {
    let files = files_under(&suite());
    let spellings = files.iter().flat_map(|text| text.split("-passes=").skip(1));
    let pipelines = spellings.filter_map(|rest| rest.split_whitespace().next());
    let samples: Vec<String> = pipelines.map(|word| word.trim_matches(['\'', '"']).to_owned()).collect();
    fuzz("pipelines", &samples, |bytes, _| {
        let text = String::from_utf8_lossy(bytes);
        match Pipeline::parse(&text).map(|pipeline| pipeline.to_string()) {
            Ok(printed) if Pipeline::parse(&printed).is_ok_and(|again| again.to_string() == printed) => {
                Ok(Outcome::Accepted)
            }
            Ok(printed) => Err(format!("the pipeline changed when it was read back\n{printed}")),
            Err(error) if error.offset <= text.len() => Ok(Outcome::Refused),
            Err(error) => Err(format!("an error points past the end: {}", error.message)),
        }
    });
}
