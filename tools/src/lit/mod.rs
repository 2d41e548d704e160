//! A runner for lit-style tests: files that carry their own commands in `RUN:` lines.
//!
//! A command is a pipeline, with `<`, `>`, `2>` and `2>&1`. A line that ends in `\` goes on in the next. `%s` is the
//! test, `%S` its folder and `%t` a path to write to. `FileCheck`, `not COMMAND` and `exits N COMMAND` are built in.
//! `REQUIRES:` lists programs without which the test is skipped.

mod shell;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use self::shell::Shell;

pub struct Test {
    path: PathBuf,
    commands: Vec<String>,
    requirements: Vec<String>,
}

/// The files under `folder`, sorted by path. Folders named `Inputs` hold no tests.
pub fn discover(folder: &Path) -> io::Result<Vec<Test>> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    paths.sort();
    let mut tests = Vec::new();
    for path in paths.into_iter().filter(|path| !path.ends_with("Inputs")) {
        if path.is_dir() { tests.extend(discover(&path)?) } else { tests.push(Test::read(path)?) }
    }
    Ok(tests)
}

impl Test {
    pub fn read(path: PathBuf) -> io::Result<Self> {
        let bytes = fs::read(&path)?;
        let text = String::from_utf8_lossy(&bytes);
        let after =
            |keyword: &'static str| text.lines().filter_map(move |line| Some(line.split_once(keyword)?.1.trim()));
        let commands =
            after("RUN:").collect::<Vec<_>>().join("\n").replace("\\\n", " ").lines().map(str::to_owned).collect();
        let requirements =
            after("REQUIRES:").flat_map(|list| list.split(',')).map(|name| name.trim().to_owned()).collect();
        Ok(Self { path, commands, requirements })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether every program that the test requires is on the `PATH`.
    pub fn is_supported(&self) -> bool {
        let folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        self.requirements.iter().all(|program| folders.iter().any(|folder| folder.join(program).is_file()))
    }

    /// Runs the commands until one fails. `tools` gives the programs that some names stand for.
    pub fn run(&self, tools: &[(&str, &Path)]) -> Result<(), String> {
        if self.commands.is_empty() {
            return Err("the test has no RUN: line".into());
        }
        let scratch = tempfile::tempdir().map_err(|error| format!("cannot make a folder for %t: {error}"))?;
        let (temporary, folder) = (scratch.path().join("t"), self.path.parent().unwrap_or(Path::new(".")));
        let shell = Shell { tools, substitutions: [('s', &self.path), ('S', folder), ('t', &temporary)] };
        self.commands
            .iter()
            .try_for_each(|command| shell.run(command).map_err(|report| format!("RUN: {command}\n{report}")))
    }
}
