//! What `mini-opt` means in a test. Cargo builds it along with the tests, so it is never stale.

fn main() -> std::process::ExitCode {
    lit_tests::main_with_all_checks()
}
