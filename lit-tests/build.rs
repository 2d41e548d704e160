//! Takes the code out of `docs/writing-a-pass.md`, so that the tests compile and run just what its readers see.

use std::path::PathBuf;
use std::{env, fs, io};

const GUIDE: &str = "../docs/writing-a-pass.md";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={GUIDE}");
    let guide = fs::read_to_string(GUIDE)?.replace('\r', "");
    let blocks = |language: &str| -> Vec<&str> {
        let fenced = guide.split("```").skip(1).step_by(2);
        fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
    };
    let (pass, harness) = (blocks("rust")[0], blocks("rust")[1]);
    let [right, wrong] = ['-', '+'].map(|sign| blocks("diff")[0].lines().find_map(|line| line.strip_prefix(sign)));
    let with_bug = pass.replace(right.expect("the diff removes a line"), wrong.expect("the diff adds a line"));

    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    fs::create_dir_all(folder.join("suite"))?;
    // The guide's test runs in its own crate's folder.
    let harness = harness.replace("\"suite\"", "concat!(env!(\"OUT_DIR\"), \"/suite\")");
    let files = [
        ("main.rs", pass),
        ("main-with-bug.rs", &with_bug),
        ("lit.rs", &harness),
        ("suite/div-to-shift.ll", blocks("llvm")[0]),
        ("session.txt", blocks("console")[0]),
    ];
    files.into_iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))
}
