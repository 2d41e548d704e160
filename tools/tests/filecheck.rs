//! Every directive must accept what it describes and refuse the nearest thing that it does not.

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use mini_opt::filecheck::{Options, check};

fn verdict(options: &Options, test: &str, input: &str) -> Result<(), String> {
    check("test", test.as_bytes(), input.as_bytes(), options)
}

#[track_caller]
fn tells_apart_with(options: Options, test: &str, good: &str, bad: &str) {
    assert_eq!(verdict(&options, test, good), Ok(()));
    assert!(verdict(&options, test, bad).is_err(), "{test:?} accepts {bad:?}");
}

#[track_caller]
fn tells_apart(test: &str, good: &str, bad: &str) {
    tells_apart_with(Options::default(), test, good, bad);
}

#[track_caller]
fn complains(test: &str, input: &str, expected: &str) {
    let report = verdict(&Options::default(), test, input).expect_err(test);
    assert!(report.contains(expected), "{report}");
}

fn words(list: &[&str]) -> Vec<String> {
    list.iter().map(|&word| word.to_owned()).collect()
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
    tells_apart("CHECK-DAG: a\nCHECK-NOT: x\nCHECK-DAG: b", "x a b", "b a");
    tells_apart("CHECK-LABEL: f\nCHECK: a\nCHECK-LABEL: g", "f a g", "f g a g");
    tells_apart("CHECK-COUNT-3: a", "a a a", "a a");
    tells_apart("CHECK{LITERAL}: [[a]] {{b}}", "[[a]] {{b}}", "a b");
    tells_apart("COM: CHECK: x\nMY-CHECK: y\nCHECK: a", "a", "x y");
}

#[test]
fn regexes() {
    tells_apart("CHECK: a.b{{[0-9]+$}}", "a.b12", "axb12");
    tells_apart("CHECK: {{^(a|b{2,3})c$}}", "x\nbbbc", "x\nbbbbc");
    tells_apart("CHECK: a{{[^x]*}}b", "a b", "a\nb");
    tells_apart("CHECK: a{{[[:space:]]+}}long", "a\nlong", "along");
    tells_apart(r"CHECK: {{[]\]+ \d {x}}", r"]\ d {x", r"]\ 1 {x");
    tells_apart("CHECK: a\nCHECK-SAME: {{^}}b", "ab", "a b");
    // The longest alternative wins, not the first.
    tells_apart("CHECK: [[X:a|ab]]\nCHECK: <[[X]]>", "ab <ab>", "ab <a>");
}

#[test]
fn string_variables() {
    tells_apart("CHECK: [[X:%[a-z]]] =\nCHECK: use [[X]]", "%a =\nuse %a", "%a =\nuse %b");
    tells_apart("CHECK: add [[X:[a-z]]], [[X]]", "add a, b\nadd c, c", "add a, b");
    tells_apart("CHECK: <[[X:.*]],[[X]]>", "<a,b,a,b>", "<a,b,a,c>");
    tells_apart("CHECK: [[[X:[0-9]]]] [[X]]", "[1] 1", "[1] 2");
    tells_apart("CHECK: <[[X:a*]]>\nCHECK: [[X]]", "<a> a", "<> a");
    complains("CHECK: a\nCHECK-NOT: [[X]]", "a", "'X' is not defined");
}

#[test]
fn numeric_variables() {
    tells_apart("CHECK: r[[#N:]]\nCHECK: r[[#N+1]]", "r9 r10", "r9 r11");
    tells_apart("CHECK: [[#%#.4X,N:]]\nCHECK: [[#N+1]]", "0x00FF 0x0100", "0x00FF 0x100");
    tells_apart("CHECK: [[#%d,N:]]\nCHECK: =[[#max(mul(N, 2), -9) - (1 - div(6, 3))]];", "-3 =-5;", "-3 =-7;");
    tells_apart("\nCHECK: [[#@LINE+1]]:[[@LINE-1]]", "3:1", "2:2");
    complains("CHECK: [[#N:]]\nCHECK: [[#N-2]]", "1 -1", "negative");
    complains("CHECK: [[#div(1,0)]]", "1", "divides by zero");
    complains("CHECK: [[#%x,A:]] [[#B:]]\nCHECK: [[#A+B]]", "1 1 2", "%x and %u");
}

#[test]
fn options() {
    let with = |change: fn(&mut Options)| {
        let mut options = Options::default();
        change(&mut options);
        options
    };
    tells_apart_with(with(|options| options.prefixes = words(&["A", "B"])), "A: a\nC: c\nB: b", "a b", "a c");
    tells_apart_with(with(|options| options.implicit_check_not = words(&["x"])), "CHECK: a x", "a x", "a x x");
    tells_apart_with(with(|options| options.match_full_lines = true), "CHECK: a", "b\n  a ", "a b");
    tells_apart_with(with(|options| options.strict_whitespace = true), "CHECK: a  b", "a  b", "a b");
    tells_apart_with(with(|options| options.ignore_case = true), "CHECK: aB{{[^C]}}", "Abd", "Abc");
    tells_apart_with(with(|options| options.definitions = words(&["S=a", "#N=2+2"])), "CHECK: [[S]][[#N]]", "a4", "a2");

    let scoped = with(|options| options.enable_var_scope = true);
    let test = |name: &str| format!("CHECK: [[{name}:a]]\nCHECK-LABEL: f\nCHECK: [[{name}]]");
    assert!(verdict(&scoped, &test("$X"), "a f a").is_ok() && verdict(&scoped, &test("X"), "a f a").is_err());
}

#[test]
fn a_test_that_checks_nothing_fails() {
    complains("a", "a", "no directive begins with 'CHECK:'");
    complains("CHECK-NOT: a", "", "is empty");
    complains("CHECK:", "a", "the pattern is missing");
}

#[test]
fn near_misses_are_refused() {
    let slips = "CHEKC: CHCK: CHECKK: CHEKC-NEXT: CHECK-NXET: CHECK-LABLE: CHECK-next: check-next: CHECKNEXT: CHECK-NTO: \
                 CHECK-COUNT: CHECK-CONUT-2: CHECK CHECK-NEXT CHECK-NOT; CHECK\t: CHECK\tNEXT:";
    let lenient = Options { allow_near_misses: true, ..Options::default() };
    for test in slips.split(' ').map(|slip| format!("; CHECK: a\n; {slip} b")) {
        complains(&test, "a", "test:2:3: error: this looks like a directive");
        assert_eq!(verdict(&lenient, &test, "a"), Ok(()));
    }
    complains("CHECK: a\nCHECK_NEXT: b", "a", "a suffix follows 'CHECK-'");

    let remarks = ["CHECK2: b", "CHECKS: b", "CHECK-DBG: b", "Check: b", "The CHECK lines", "COM: CHEKC: b"];
    for remark in remarks.into_iter().chain(["CHECK-TEXT: b\nRUN: FileCheck --check-prefix=CHECK-TEXT"]) {
        assert_eq!(verdict(&Options::default(), &format!("; CHECK: a\n; {remark}"), "a"), Ok(()));
    }
}

#[test]
fn a_failure_is_shown_against_the_input() {
    let test = "CHECK-LABEL: @f\nCHECK: [[X:%.]] = add\nCHECK: ret i32 [[X]]\nCHECK-LABEL: @g\nCHECK-NOT: mul";
    let report = verdict(&Options::default(), test, "@f\n%a = add\nbr\n  ret i32 %b\n@g\nmul\n").unwrap_err();
    for expected in [
        "test:3:8: error: CHECK: this is not in the input",
        "note: X is \"%a\"",
        "     4 |  ret i32 %b\n       |  ^~~~~~~~~~ this comes closest",
        "test:5:12: error: CHECK-NOT: this is excluded",
    ] {
        assert!(report.contains(expected), "{report}");
    }
}

#[test]
fn files_as_people_save_them() {
    let test = b"\xef\xbb\xbfCHECK:\t{{^}}caf\xe9\tb\r\n; \xff\r\nCHECK-NEXT: c{{$}}";
    assert_eq!(check("test", test, b"\xef\xbb\xbfcaf\xe9 b\r\nc\r\n", &Options::default()), Ok(()));
    assert!(check("test", test, b"caf\xe8 b\nc", &Options::default()).is_err());
}

#[test]
fn hard_regexes_end() {
    let input = "a".repeat(20_000);
    complains("CHECK: {{(a*)*(a|aa)+.*.*b}}", &input, "not in the input");
    complains("CHECK: [[X:a*]][[Y:a*]][[Z:a*]][[X]][[Y]][[Z]]{{b}}", &input[..2000], "too many ways");
    complains(&format!("CHECK: {{{{{}}}}}", "(".repeat(10_000)), "a", "nested too deeply");
}

#[test]
fn command_line() {
    let folder = tempfile::Builder::new().prefix("d\u{e9}j\u{e0} vu").tempdir().unwrap();
    let test = folder.path().join("test");
    fs::write(&test, "one 1\nA: {{^}}[[S]] [[#N]]").unwrap();
    let status = |arguments: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mini-filecheck"));
        command.arg(&test).arg("-input-file").arg(&test).args(arguments.split(' ')).output().unwrap().status.code()
    };
    assert_eq!(status("-check-prefix A -DS=one -D #N=1 --implicit-check-not -x"), Some(0));
    assert_eq!(status("--check-prefixes=A -DS=two -D#N=1"), Some(1));
    assert_eq!(status("-check-prefixes=A,B -DS=one -D#N=1"), Some(2));
    assert_eq!(status("-no-such-option"), Some(2));
}

/// `FUZZ_SECONDS=60` goes on for that long; `FUZZ_SEED` says where to begin.
#[test]
fn mutated_tests_never_panic() {
    const TEST: &str = "; CHECK-LABEL: @f(\n; CHECK-SAME: [[A:%[a-z]+]], {{(i32|i64){1,2} .*}})\n; CHECK-DAG: [[#%#.2x,N:]]\n\
        ; CHECK-DAG: [[B:[[:alpha:]]*]] = [[B]]\n; CHECK-NOT: [[#%d,max(N, 0x3) - (@LINE + 1)]]\n; CHECK-COUNT-2: [[A]]\n\
        ; CHECK-NEXT{LITERAL}: }\n; CHECK-EMPTY:\n";
    const INPUT: &str = "@f(%a, i32 %b)\n 0x1f\n x = x\n %a %a\n}\n\n";
    const FRAGMENTS: &str = "{{ }} [[ ]] [[# ( ) [ ] [^ * + ? | \\ ^ $ : , - == %d @LINE {255} 99999999999999999999 \
        [: :] -NOT -COUNT- CHECK \n \r \t \u{e9} \0";
    assert_eq!(verdict(&Options::default(), TEST, INPUT), Ok(()));

    let setting = |name| std::env::var(name).map_or(0, |value| value.parse().expect(name));
    let (first, end) = (setting("FUZZ_SEED"), Instant::now() + Duration::from_secs(setting("FUZZ_SECONDS")));
    let fragments: Vec<&str> = FRAGMENTS.split(' ').collect();
    for seed in (first..).take_while(|seed| *seed < first + 3000 || Instant::now() < end) {
        let (mut random, mut texts) =
            (fastrand::Rng::with_seed(seed), [TEST, INPUT].map(|text| text.as_bytes().to_vec()));
        for _ in 0..random.usize(1..6) {
            let text = &mut texts[usize::from(random.u8(..5) == 0)];
            let [gone, copied] = [4, 16].map(|most| {
                let start = random.usize(..text.len());
                start..text.len().min(start + random.usize(..most))
            });
            let new = match random.u8(..4) {
                0 => text[copied].to_vec(),
                1 => vec![random.u8(..)],
                _ => fragments[random.usize(..fragments.len())].into(),
            };
            text.splice(gone, new);
        }
        let [match_full_lines, strict_whitespace, ignore_case] = [(); 3].map(|()| random.u8(..4) == 0);
        let options = Options { match_full_lines, strict_whitespace, ignore_case, ..Options::default() };
        let outcome = std::panic::catch_unwind(|| check("test", &texts[0], &texts[1], &options));
        let report = outcome.unwrap_or_else(|_| panic!("seed {seed} panics")).err();
        assert!(report.is_none_or(|report| report.contains("error: ")), "seed {seed} fails without saying why");
    }
}
