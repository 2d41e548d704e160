//! Runs one `RUN:` line. The stages of a pipeline run one after another, and any of them can fail it.

use std::fs;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::Command;

use clap::Parser;

use crate::filecheck;

pub(super) struct Shell<'a> {
    pub(super) tools: &'a [(&'a str, &'a Path)],
    /// The letters after `%`.
    pub(super) substitutions: [(char, &'a Path); 3],
}

#[derive(Default)]
struct Outcome {
    /// `None` if a signal ended the program.
    status: Option<i32>,
    output: Vec<u8>,
    errors: Vec<u8>,
}

/// FileCheck's command line.
#[derive(Parser)]
struct FileCheckArguments {
    test: String,
    #[command(flatten)]
    options: filecheck::Options,
}

impl Shell<'_> {
    pub(super) fn run(&self, line: &str) -> Result<(), String> {
        let words: Vec<String> =
            shlex::split(line).ok_or("a quote is never closed")?.iter().map(|word| self.substituted(word)).collect();
        let mut piped = Vec::new();
        for stage in words.split(|word| word == "|") {
            let outcome = self.stage(stage, piped).map_err(|error| format!("{}: {error}", stage.join(" ")))?;
            if outcome.status != Some(0) {
                let said =
                    String::from_utf8_lossy(if outcome.errors.is_empty() { &outcome.output } else { &outcome.errors });
                return Err(format!("failed: {}\n{said}", stage.join(" ")));
            }
            piped = outcome.output;
        }
        Ok(())
    }

    /// Done word by word, so that a path with spaces stays one word.
    fn substituted(&self, word: &str) -> String {
        let mut pieces = word.split('%');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |text, piece| {
            match self.substitutions.iter().find(|(letter, _)| piece.starts_with(*letter)) {
                Some((_, path)) => format!("{text}{}{}", path.display(), &piece[1..]),
                None => format!("{text}%{piece}"),
            }
        })
    }

    fn stage(&self, words: &[String], mut input: Vec<u8>) -> io::Result<Outcome> {
        let (mut command, mut output_file, mut error_file, mut merges) = (Vec::new(), None, None, false);
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let mut file = || words.next().ok_or_else(|| io::Error::other(format!("'{word}' needs a file")));
            match word {
                "<" => input = fs::read(file()?)?,
                ">" => output_file = Some(file()?),
                "2>" => error_file = Some(file()?),
                "2>&1" => merges = true,
                _ => command.push(word),
            }
        }
        let mut outcome = self.execute(&command, &input, merges)?;
        for (file, text) in [(output_file, &mut outcome.output), (error_file, &mut outcome.errors)] {
            file.map_or(Ok(()), |file| fs::write(file, std::mem::take(text)))?;
        }
        Ok(outcome)
    }

    fn execute(&self, command: &[&str], input: &[u8], merges: bool) -> io::Result<Outcome> {
        let expecting = |command: &[&str], is_expected: &dyn Fn(i32) -> bool| {
            let mut outcome = self.execute(command, input, merges)?;
            let status = outcome.status.filter(|&status| is_expected(status)).map(|_| 0);
            if status.is_none() {
                writeln!(outcome.errors, "unexpected exit status: {:?}", outcome.status)?;
            }
            Ok(Outcome { status, ..outcome })
        };
        match command {
            [] => Err(io::Error::other("a command is missing")),
            ["not", rest @ ..] => expecting(rest, &|status| status != 0),
            ["exits", wanted, rest @ ..] => expecting(rest, &|status| wanted.parse() == Ok(status)),
            ["FileCheck", ..] => {
                let FileCheckArguments { test, options } =
                    FileCheckArguments::try_parse_from(command).map_err(io::Error::other)?;
                let report = filecheck::check(&test, &fs::read(&test)?, input, &options).err();
                let (status, text) = (Some(report.is_some().into()), report.unwrap_or_default().into_bytes());
                Ok(if merges {
                    Outcome { status, output: text, errors: Vec::new() }
                } else {
                    Outcome { status, errors: text, output: Vec::new() }
                })
            }
            [name, arguments @ ..] => {
                let program = self.tools.iter().find(|tool| tool.0 == *name).map_or(Path::new(name), |tool| tool.1);
                spawn(Command::new(program).args(arguments), input, merges)
            }
        }
    }
}

fn spawn(command: &mut Command, input: &[u8], merges: bool) -> io::Result<Outcome> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    command.stdin(file);
    if !merges {
        return command.output().map(|done| Outcome {
            status: done.status.code(),
            output: done.stdout,
            errors: done.stderr,
        });
    }
    let (mut both, mut output) = (tempfile::tempfile()?, Vec::new());
    let status = command.stdout(both.try_clone()?).stderr(both.try_clone()?).status()?.code();
    both.rewind()?;
    both.read_to_end(&mut output)?;
    Ok(Outcome { status, output, errors: Vec::new() })
}
