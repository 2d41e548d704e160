//! Every directive must accept what it describes and refuse the nearest thing that it does not.

use mini_opt::filecheck::{Options, check};

#[track_caller]
fn tells_apart(test: &str, good: &str, bad: &str) {
    let verdict = |input: &str| check("test", test.as_bytes(), input.as_bytes(), &Options::default());
    assert_eq!(verdict(good), Ok(()));
    assert!(verdict(bad).is_err(), "{test:?} accepts {bad:?}");
}

#[test]
fn directives() {
    tells_apart("CHECK: a  b\nCHECK: c", "a\tb c", "c a b");
    tells_apart("CHECK: a\nCHECK-NEXT: b", "a\r\nb", "a\n\nb");
    tells_apart("CHECK: a\nCHECK-SAME: b", "a b", "a\nb");
    tells_apart("CHECK: a\nCHECK-EMPTY:\nCHECK-NEXT: b", "a\n\nb", "a\nb\n\nb");
    tells_apart("CHECK: a\nCHECK-NOT: x\nCHECK: b", "x a b x", "a x b");
    tells_apart("CHECK: a\nCHECK-NOT: x", "x a", "a x");
    tells_apart("CHECK-DAG: a\nCHECK-DAG: a\nCHECK-DAG: b", "b a a", "b a");
    tells_apart("CHECK-LABEL: f\nCHECK: a\nCHECK-LABEL: g", "f a g", "f g a g");
    tells_apart("CHECK-COUNT-3: a", "a a a", "a a");
}

#[test]
fn patterns() {
    tells_apart("CHECK: a.b{{[0-9]+$}}", "a.b12", "axb12");
    tells_apart("CHECK: [[X:%[a-z]]] =\nCHECK: use [[X]]", "%a =\nuse %a", "%a =\nuse %b");
    tells_apart("CHECK: add [[X:[a-z]]], [[X]]", "add a, b\nadd c, c", "add a, b");
}

#[test]
fn a_test_that_checks_nothing_fails() {
    let report = check("test", b"CHEKC: a", b"a", &Options::default()).unwrap_err();
    assert!(report.contains("no directive begins with 'CHECK:'"), "{report}");
}
