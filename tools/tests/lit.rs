//! The runner must fail a test when any of its commands does.

use mini_opt::lit::Test;

fn test_of(text: &str) -> (tempfile::TempDir, Test) {
    let folder = tempfile::Builder::new().prefix("with space").tempdir().unwrap();
    std::fs::write(folder.path().join("test"), text).unwrap();
    let test = Test::read(folder.path().join("test")).unwrap();
    (folder, test)
}

fn passes(text: &str) -> bool {
    test_of(text).1.run(&[]).is_ok()
}

#[test]
fn verdicts() {
    assert!(passes("RUN: echo a > %t\nRUN: cat < %t \\\nRUN: | FileCheck %s\nCHECK: a"));
    assert!(!passes("RUN: echo b | FileCheck %s\nCHECK: a"));
    assert!(!passes("RUN: false | true"));
    assert!(!passes("RUN: true\nRUN: not true"));
    assert!(passes("RUN: exits 1 false") && !passes("RUN: exits 2 false"));
    assert!(!passes("no commands"));
}

#[test]
fn requirements() {
    assert!(test_of("REQUIRES: sh").1.is_supported());
    assert!(!test_of("REQUIRES: sh, no-such-program").1.is_supported());
}
