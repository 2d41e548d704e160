//! `mini-explore` and `mini-reduce` are the driver's tools of those names.

use std::process::Command;

#[test]
fn each_alias_is_its_tool() {
    let said = |program: &str, words: &[&str]| {
        String::from_utf8(Command::new(program).args(words).output().unwrap().stdout).unwrap()
    };
    for (alias, tool) in
        [(env!("CARGO_BIN_EXE_mini-explore"), "explore"), (env!("CARGO_BIN_EXE_mini-reduce"), "reduce")]
    {
        assert_eq!(said(alias, &["--version"]), format!("mini-{tool} {}\n", env!("CARGO_PKG_VERSION")));
        assert!(said(alias, &["--help"]).contains(&format!("Examples:\n  mini-{tool} ")));
        assert_eq!(said(alias, &["--help"]), said(env!("CARGO_BIN_EXE_mini-opt"), &[tool, "--help"]));
    }
}
