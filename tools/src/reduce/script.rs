//! `-test=SCRIPT`: the user's own judge of candidates.

use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use tempfile::TempDir;
use wait_timeout::ChildExt;

use super::case::Case;
use super::oracle::Oracle;
use crate::command_text::quoted;
use crate::driver::{Stop, refuse};

pub(super) struct Script {
    /// The program, and the arguments before the candidate's path.
    words: Vec<String>,
    timeout: Duration,
    folder: TempDir,
}

impl Script {
    /// `command` is a file, or else a program with arguments. It must accept `original`.
    pub(super) fn new(command: &str, arguments: &[String], timeout: Duration, original: &Case) -> Result<Self, Stop> {
        let words = match std::path::absolute(command) {
            Ok(path) if Path::new(command).is_file() => Some(vec![path.to_string_lossy().into_owned()]),
            _ => shlex::split(command).filter(|words| !words.is_empty()),
        };
        let Some(words) = words else { return refuse(format!("-test needs a script or a command, not '{command}'")) };
        let folder = tempfile::tempdir().or_else(|error| refuse(format!("cannot make a folder: {error}")))?;
        let script = Self { words: [&words, arguments].concat(), timeout, folder };
        match script.run(original) {
            Ok(Some(status)) if status.success() => Ok(script),
            Ok(Some(status)) => refuse(format!(
                "there is nothing to reduce: on the input, {command} ends with {status}, \
                 and it must exit with 0 while the failure remains"
            )),
            Ok(None) => refuse(format!("{command} takes over {timeout:?} on the input; -timeout allows it more")),
            Err(error) => refuse(format!("cannot run {command}: {error}")),
        }
    }

    /// `None` if it had to be stopped.
    fn run(&self, case: &Case) -> io::Result<Option<ExitStatus>> {
        let path = self.folder.path().join("candidate.ll");
        std::fs::write(&path, &case.text)?;
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).arg(path).env("PASSES", case.pipeline());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let status = child.wait_timeout(self.timeout)?;
        if status.is_none() {
            stop(&mut child)?;
        }
        Ok(status)
    }
}

/// What hangs is seldom the script but something that it started, so its whole process group goes.
fn stop(child: &mut Child) -> io::Result<()> {
    #[cfg(unix)]
    Command::new("sh").args(["-c", &format!("kill -s KILL -- -{}", child.id())]).output()?;
    child.kill()?;
    child.wait().map(drop)
}

impl Oracle for Script {
    fn still_fails(&self, case: &Case) -> bool {
        self.run(case).is_ok_and(|status| status.is_some_and(|status| status.success()))
    }

    fn command(&self, case: &Case) -> [String; 2] {
        let passes = (!case.passes.is_empty()).then(|| format!("env PASSES={} ", quoted(&case.pipeline())));
        let words: Vec<_> = self.words.iter().map(|word| quoted(word)).collect();
        [format!("not {}{}", passes.unwrap_or_default(), words.join(" ")), String::new()]
    }

    fn account(&self, _: &Case) -> String {
        "the script exits with 0, so it finds the failure".into()
    }
}
