//! Runs one pipeline. Its stages run at once, programs as processes and builtins as threads, and any can fail it.

use std::ffi::{OsStr, OsString};
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::process::{Child, Command, Stdio};
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::Instant;

use wait_timeout::ChildExt;

use super::builtins::{self, Call};
use super::shell::{Shell, Stopped};
use super::syntax::{Redirection, Stage};
use super::system;

/// `None` stands for a crash.
type Status = Option<i32>;

/// What a word before the command makes of its status.
#[derive(Clone, Copy)]
enum Expectation {
    Failure,
    Crash,
    Status(i32),
}

impl Expectation {
    fn apply(self, status: Status) -> Status {
        let is_met = match self {
            Self::Failure => status? != 0,
            Self::Crash => status.is_none(),
            Self::Status(wanted) => status? == wanted,
        };
        Some(i32::from(!is_met))
    }
}

/// A command, after the words that only say how to run or judge it.
struct Wrapped<'a> {
    expectations: Vec<Expectation>,
    /// A variable without a value is removed.
    environment: Vec<(OsString, Option<OsString>)>,
    words: &'a [OsString],
}

impl<'a> Wrapped<'a> {
    fn parse(words: &'a [OsString]) -> Self {
        let (mut wrapped, mut takes_variables) =
            (Self { expectations: Vec::new(), environment: Vec::new(), words }, false);
        while let [first, second, rest @ ..] = wrapped.words {
            let mut length = 1;
            match first.to_str().unwrap_or_default() {
                "not" if second == "--crash" && !rest.is_empty() => {
                    wrapped.expectations.push(Expectation::Crash);
                    length = 2;
                }
                "not" => wrapped.expectations.push(Expectation::Failure),
                "exits"
                    if !rest.is_empty()
                        && let Ok(status) = second.to_string_lossy().parse() =>
                {
                    wrapped.expectations.push(Expectation::Status(status));
                    length = 2;
                }
                "env" if second == "-u" || !second.as_encoded_bytes().starts_with(b"-") => takes_variables = true,
                "-u" if takes_variables && !rest.is_empty() => {
                    wrapped.environment.push((second.clone(), None));
                    length = 2;
                }
                _ if let Some((name, value)) = assignment(first) => wrapped.environment.push((name, Some(value))),
                _ => break,
            }
            wrapped.words = &wrapped.words[length..];
        }
        wrapped
    }
}

/// Splits `NAME=VALUE`.
pub(super) fn assignment(word: &OsStr) -> Option<(OsString, OsString)> {
    let bytes = word.as_encoded_bytes();
    let (name, value) = bytes.split_at(bytes.iter().position(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_')?);
    Some((system::os_string(name.to_vec()), system::os_string(value.strip_prefix(b"=")?.to_vec())))
}

enum Running<'scope> {
    Program(Child),
    Builtin(ScopedJoinHandle<'scope, u8>),
}

pub(super) fn run(shell: &Shell, stages: &[Stage]) -> Result<(), Stopped> {
    let commands: Vec<Wrapped> = stages.iter().map(|stage| Wrapped::parse(&stage.words)).collect();
    thread::scope(|scope| {
        let (mut piped, mut started) = (None, Vec::new());
        for (index, (stage, command)) in stages.iter().zip(&commands).enumerate() {
            let streams = Streams::open(shell, stage, &mut piped, index + 1 == stages.len());
            started.push(streams.and_then(|streams| start(shell, command, streams, scope)));
        }

        // Every stage is waited for, whatever becomes of the others.
        let (mut complaints, mut is_late) = (Vec::new(), false);
        for (index, (running, command)) in started.into_iter().zip(&commands).enumerate() {
            let name = command.words[0].display();
            let may_lose_reader = index + 1 != stages.len() && command.expectations.is_empty();
            match running.and_then(|running| finish(running, shell.deadline, may_lose_reader)) {
                Ok((status, how)) => {
                    if command.expectations.iter().rfold(status, |status, wanted| wanted.apply(status)) != Some(0) {
                        let surprise =
                            if command.expectations.is_empty() { "" } else { ", which the test does not expect" };
                        complaints.push(format!("{name} ended with {how}{surprise}"));
                    }
                }
                Err(error) if error.kind() == io::ErrorKind::TimedOut => is_late = true,
                Err(error) => complaints.push(format!("cannot run {name}: {error}")),
            }
        }
        match complaints[..] {
            _ if is_late => Err(Stopped::TimedOut),
            [] => Ok(()),
            _ => Err(Stopped::Failed(complaints.join("\n"))),
        }
    })
}

struct Streams {
    input: Option<File>,
    /// Standard output and standard error.
    outputs: [File; 2],
}

impl Streams {
    /// Takes what the last stage writes from `piped`, and leaves there what this one writes.
    fn open(shell: &Shell, stage: &Stage, piped: &mut Option<File>, is_last: bool) -> io::Result<Self> {
        let mut input = piped.take();
        let output = if is_last {
            shell.log.try_clone()?
        } else {
            let (reader, writer) = system::pipe()?;
            *piped = Some(reader);
            writer
        };
        let mut outputs = [output, shell.log.try_clone()?];
        for (redirection, file) in &stage.redirections {
            let open = |options: &mut OpenOptions| {
                let named = |error| io::Error::other(format!("{}: {error}", file.display()));
                options.open(shell.folder.join(file)).map_err(named)
            };
            match *redirection {
                Redirection::Input => input = Some(open(File::options().read(true))?),
                Redirection::Output { stream, appends } => {
                    outputs[stream - 1] = match file.to_str() {
                        // Opened here, these would be the runner's own.
                        Some("/dev/stdout") => outputs[0].try_clone()?,
                        Some("/dev/stderr") => outputs[1].try_clone()?,
                        _ => open(File::options().write(true).create(true).append(appends).truncate(!appends))?,
                    };
                }
                Redirection::Join { stream } => outputs[stream - 1] = outputs[2 - stream].try_clone()?,
            }
        }
        Ok(Self { input, outputs })
    }
}

fn start<'scope>(
    shell: &'scope Shell,
    command: &'scope Wrapped,
    Streams { input, outputs: [output, mut errors] }: Streams,
    scope: &'scope Scope<'scope, '_>,
) -> io::Result<Running<'scope>> {
    let (name, arguments) = (&command.words[0], &command.words[1..]);
    let tool = name.to_str().and_then(|name| shell.settings.tool(name));
    // A FileCheck that must fail is not one whose directives could be written.
    let interceptor = shell.interceptor.filter(|_| command.expectations.is_empty());
    if let Some(builtin) = name.to_str().and_then(builtins::named).filter(|_| tool.is_none()) {
        return Ok(Running::Builtin(scope.spawn(move || {
            let (mut file, mut nothing) = (input, io::empty());
            let input: &mut dyn io::Read = if let Some(file) = &mut file { file } else { &mut nothing };
            builtin(Call { arguments, folder: &shell.folder, input, interceptor }).err().map_or(0, |failure| {
                _ = writeln!(errors, "{}", failure.report);
                failure.status
            })
        })));
    }

    let program =
        tool.map(Into::into).or_else(|| shell.find_program(name)).ok_or(io::Error::other("it is not on the PATH"))?;
    let mut process = Command::new(program);
    for (name, value) in shell.environment.iter().chain(&command.environment) {
        match value {
            Some(value) => process.env(name, value),
            None => process.env_remove(name),
        };
    }
    process.args(arguments).current_dir(&shell.folder).stdin(input.map_or(Stdio::null(), Stdio::from));
    process.stdout(output).stderr(errors).spawn().map(Running::Program)
}

/// The status, and the same in words.
fn finish(running: Running, deadline: Option<Instant>, may_lose_reader: bool) -> io::Result<(Status, String)> {
    let mut child = match running {
        Running::Program(child) => child,
        Running::Builtin(thread) => {
            let status = thread.join().map_err(|_| io::Error::other("it panicked"))?;
            return Ok((Some(status.into()), format!("exit status: {status}")));
        }
    };
    let status = match deadline {
        Some(deadline) => child.wait_timeout(deadline.saturating_duration_since(Instant::now()))?,
        None => Some(child.wait()?),
    };
    let Some(status) = status else {
        system::end_with_descendants(&mut child);
        return Err(io::ErrorKind::TimedOut.into());
    };
    // Whether `cat | head` ends that way is a matter of timing, which must not decide a test.
    Ok((if may_lose_reader && system::lost_its_reader(status) { Some(0) } else { status.code() }, status.to_string()))
}
