//! The runner must fail a test when any of its commands does, and `--update` must change nothing but directives.

use std::fs;
use std::process::Command;
use std::time::Duration;

use mini_opt::lit::{Settings, Test, Verdict};

fn test_of(text: impl AsRef<[u8]>) -> (tempfile::TempDir, Test) {
    let folder = tempfile::Builder::new().prefix("with spac\u{e9} and 'quote").tempdir().unwrap();
    fs::write(folder.path().join("test"), text).unwrap();
    let test = Test::read(folder.path().join("test")).unwrap();
    (folder, test)
}

fn verdict(text: &str) -> Verdict {
    test_of(text).1.run_with(&Settings { features: vec!["fast".into()], ..Settings::default() }).verdict
}

fn passes(text: impl AsRef<[u8]>) -> bool {
    test_of(text).1.run(&[]).is_ok()
}

#[test]
fn verdicts() {
    assert!(passes("RUN: echo a > %t\nRUN: cat < %t \\\nRUN: | FileCheck %s\nCHECK: a"));
    assert!(!passes("RUN: echo b | FileCheck %s\nCHECK: a"));
    assert!(!passes("RUN: false | true"));
    assert!(passes("RUN: yes | head -n 2 | count 2") && !passes("RUN: echo | count 2"));
    assert!(!passes("RUN: true\nRUN: not true"));
    assert!(passes("RUN: exits 1 false") && !passes("RUN: exits 2 false"));
    assert!(passes("RUN: not --crash sh -c 'kill -9 $$'") && !passes("RUN: not sh -c 'kill -9 $$'"));
    assert!(!passes("RUN: not no-such-program"));
    assert!(passes("RUN: true\nEND.\nRUN: false"));
    assert_eq!(verdict("no commands"), Verdict::Unresolved);
    assert_eq!(verdict("RUN: true \\"), Verdict::Unresolved);
}

#[test]
fn shell_syntax() {
    assert!(passes("RUN: echo a>%t; echo b >>%t && cat <%t|count 2"));
    assert!(passes("RUN: false || true") && !passes("RUN: false && true"));
    assert!(passes("RUN: not cat %t 2>&1 >/dev/null | count 1\nRUN: not cat %t 2> %t.errors | count 0"));
    assert!(passes("RUN: echo '|' \"a > b\" licm<x;y> 100%% %phi | FileCheck %s\nCHECK: | a > b licm<x;y> 100% %phi"));
    assert!(passes("RUN: export A=1\nRUN: env B=2 sh -c 'test $A$B = 12'\nRUN: cd %T\nRUN: touch t\nRUN: test -f %t"));
    assert!(passes("DEFINE: %{a} = false\nRUN: not %{a}\nREDEFINE: %{a} = true\nRUN: %{a}"));
    for malformed in ["echo 'a", "echo |", "| cat", "echo >"] {
        assert!(!passes(format!("RUN: {malformed}")), "{malformed}");
    }
}

#[test]
fn split_file() {
    assert!(passes(
        "RUN: split-file %s %t\nRUN: count 2 < %t/a\nRUN: count 1 < %t/b/c\n;--- a\n1\n2\n//--- b/c\r\n3\n"
    ));
    assert!(!passes("RUN: split-file %s %t\n;--- ../a\n"));
}

#[test]
fn conditions() {
    assert!(test_of("REQUIRES: sh").1.is_supported());
    assert!(!test_of("REQUIRES: sh, no-such-program").1.is_supported());
    assert_eq!(verdict("RUN: true\nREQUIRES: fast && !(slow || target={{.*}}-aix)"), Verdict::Passed);
    assert_eq!(verdict("RUN: false\nUNSUPPORTED: slow, f{{.*}}"), Verdict::Unsupported);
    assert_eq!(verdict("RUN: false\nXFAIL: *"), Verdict::FailedAsExpected);
    assert_eq!(verdict("RUN: true\nXFAIL: fast"), Verdict::PassedUnexpectedly);
    assert_eq!(verdict("RUN: false\nXFAIL: slow"), Verdict::Failed);
    assert_eq!(verdict("RUN: true\nREQUIRES: fast slow"), Verdict::Unresolved);
}

#[test]
fn a_time_out_ends_the_pipeline() {
    let settings = Settings { timeout: Some(Duration::from_millis(100)), ..Settings::default() };
    assert_eq!(test_of("RUN: sleep 600 | count 0").1.run_with(&settings).verdict, Verdict::TimedOut);
}

#[test]
fn files_as_people_save_them() {
    assert!(passes(b"\xef\xbb\xbfRUN:\techo\tcaf\xe9 \\\r\n; \xff\r\nRUN: | FileCheck %s\r\nCHECK: caf\xe9{{$}}"));
}

/// The file after an update, which a second one must leave alone.
#[track_caller]
fn updated(text: &[u8]) -> Vec<u8> {
    let (_folder, test) = test_of(text);
    let settings = Settings::with_tools(&[("opt", env!("CARGO_BIN_EXE_mini-opt").as_ref())]);
    let (outcome, _) = test.update(&settings);
    assert_eq!(outcome.verdict, Verdict::Passed, "{}", outcome.report);
    assert!(!test.update(&settings).1);
    fs::read(test.path()).unwrap()
}

#[test]
fn update_replaces_only_the_directives_of_functions() {
    let before = "; RUN: opt -S -passes=dce %s | FileCheck %s
; CHECK: @g = global
@g = global i32 0

; A remark.
; CHECK-LABEL: @stale(
define i32 @f(i32 %a) {
entry:
  %dead = mul i32 %a, 3 ; CHECK: mul
  %0 = add i32 %a, 1
  ret i32 %0
}
";
    let after = before.replace(" ; CHECK: mul", "").replace(
        "; CHECK-LABEL: @stale(\n",
        "; CHECK-LABEL: define i32 @f(
; CHECK-SAME:  i32 [[A:%.*]]) {
; CHECK-NEXT:  entry:
; CHECK-NEXT:    [[TMP0:%.*]] = add i32 [[A]], 1
; CHECK-NEXT:    ret i32 [[TMP0]]
; CHECK-NEXT:  }
",
    );
    assert_eq!(String::from_utf8(updated(before.as_bytes())).unwrap(), after);
}

#[test]
fn update_keeps_the_way_that_a_file_was_saved() {
    let before = "; RUN: echo '[[a]] {{b}}' | FileCheck %s\n; CHECK: stale\n; The end.";
    let after = before.replace("stale", r"      {{\[}}[a]] {{[{]}}{b}}");
    for line_break in ["\r\n", "\r"] {
        let saved = |text: &str| {
            [b"\xef\xbb\xbf; caf\xe9\t", format!("\n{text}").replace('\n', line_break).as_bytes()].concat()
        };
        assert_eq!(updated(&saved(before)), saved(&after));
    }
}

#[test]
fn update_shares_a_prefix_where_the_commands_agree() {
    let test = b"; RUN: opt -S -passes=dce %s | FileCheck %s --check-prefixes=ALL,DCE
; RUN: opt -S %s | FileCheck %s --check-prefixes=ALL,PLAIN
define void @same() {
  ret void
}
define void @differs() {
  %dead = add i32 1, 2
  ret void
}
";
    let text = String::from_utf8(updated(test)).unwrap();
    let labels: Vec<&str> = text.lines().filter(|line| line.contains("-LABEL")).collect();
    let expected = [
        "; ALL-LABEL: define void @same(",
        "; DCE-LABEL: define void @differs(",
        "; PLAIN-LABEL: define void @differs(",
    ];
    assert_eq!(labels, expected);
}

#[test]
fn update_leaves_a_test_that_it_cannot_mend() {
    for text in ["RUN: false | FileCheck %s\nCHECK: a", "RUN: echo a | FileCheck %s\nRUN: echo b | FileCheck %s"] {
        let (_folder, test) = test_of(text);
        assert_eq!(test.update(&Settings::default()).0.verdict, Verdict::Failed);
        assert_eq!(fs::read_to_string(test.path()).unwrap(), text);
    }
}

#[test]
fn command_line() {
    let (folder, _) = test_of("RUN: opt -S < /dev/null");
    fs::write(folder.path().join("bad one.ll"), "; RUN: not opt -S < /dev/null").unwrap();
    fs::write(folder.path().join("notes.txt"), "no test").unwrap();
    let run = |command: &mut Command| {
        let output = command.output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    let lit = |flag: &str| {
        run(Command::new(env!("CARGO_BIN_EXE_mini-lit")).args(["--opt=mini-opt", flag]).arg(folder.path()))
    };

    let (status, report) = lit("-j2");
    assert!(status == 1 && report.ends_with("2 tests: 1 passed, 1 failed\n"), "{report}");
    let repeat = report.lines().find_map(|line| line.strip_prefix("To repeat: ")).unwrap();
    let (status, report) = run(Command::new("sh").args(["-c", repeat]));
    assert!(status == 1 && report.ends_with("1 test: 1 failed\n"), "{report}");

    assert_eq!(lit("--filter-out=bad one").0, 0);
    assert_eq!(lit("--filter=nothing at all").0, 2);
}
