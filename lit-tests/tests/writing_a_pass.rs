//! Does what `docs/writing-a-pass.md` tells its readers to do, in a folder that holds its files.

use std::process::Command;

const FOLDER: &str = env!("OUT_DIR");

/// `faulty-opt` has the guide's pass with the guide's bug. Returns what it says, errors first.
fn with_bug(arguments: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_faulty-opt"));
    let said = command.args(arguments.split(' ')).current_dir(FOLDER).output().unwrap();
    String::from_utf8([said.stderr, said.stdout].concat()).unwrap()
}

#[test]
fn the_session_shown_is_real() {
    let session = include_str!(concat!(env!("OUT_DIR"), "/session.txt"));
    let commands: Vec<_> = session.split("$ my-opt ").filter_map(|entry| entry.split_once('\n')).collect();
    assert!(!commands.is_empty());
    for (arguments, shown) in commands {
        let said = with_bug(arguments);
        for excerpt in shown.split("...\n") {
            assert!(said.contains(excerpt), "my-opt {arguments} does not say\n{excerpt}but\n{said}");
        }
    }
}

include!(concat!(env!("OUT_DIR"), "/lit.rs"));
