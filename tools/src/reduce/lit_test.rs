//! The reduced case as a regression test.

use super::case::Case;
use super::oracle::Oracle;

/// A test that fails now, and passes once the fault is mended. After `END.`, no name or string can pass for a command.
pub(super) fn of(case: &Case, oracle: &dyn Oracle) -> String {
    let [before, after] = oracle.command(case).map(|words| words.replace('%', "%%").replace(['\n', '\r'], " "));
    let account: String =
        oracle.account(case).lines().map(|line| format!(";   {}\n", line.replace('\r', " "))).collect();
    format!("; RUN: {before} %s{after}\n; END.\n; This test fails for as long as:\n{account}\n{}\n", case.text.trim())
}
