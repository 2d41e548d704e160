//! Output that cannot be written to its end.
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const MINI_OPT: &str = env!("CARGO_BIN_EXE_mini-opt");

/// A module that is larger than a pipe's buffer.
fn large_module(folder: &Path) -> PathBuf {
    let path = folder.join("in.ll");
    fs::write(&path, format!("@text = constant [500000 x i8] c\"{}\"", "a".repeat(500_000))).unwrap();
    path
}

/// A limit on the size of files stands in for a full disk, or kills the writer if its signal is not ignored.
#[test]
fn the_old_file_stays_whole() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (large_module(folder.path()), folder.path().join("out.ll"));
    fs::write(&output, "old").unwrap();
    let run_limited = |setup: &str| {
        let script = format!("{setup}; ulimit -f 16; exec \"$@\"");
        Command::new("sh").args(["-c", &script, "sh", MINI_OPT, "-o"]).args([&output, &input]).output().unwrap()
    };

    let full = run_limited("trap '' XFSZ");
    assert_eq!(full.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&full.stderr).contains("cannot write"));
    assert_eq!(fs::read_to_string(&output).unwrap(), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2, "the temporary file is left");

    assert_eq!(run_limited("ulimit -c 0").status.code(), None);
    assert_eq!(fs::read_to_string(&output).unwrap(), "old");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(MINI_OPT);
    let mut child =
        command.arg(large_module(folder.path())).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let outcome = child.wait_with_output().unwrap();
    assert!(outcome.status.success() && outcome.stderr.is_empty());
}
