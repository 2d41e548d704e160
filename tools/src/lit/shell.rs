//! The state that a test's commands share, and what `%s` and its kind stand for.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{env, io};

use super::builtins::Interceptor;
use super::script::{Command, replaced};
use super::syntax::{self, After, Stage};
use super::{Settings, pipeline, system};

/// How much of a failed command's output is shown.
const MAX_SHOWN: usize = 1 << 15;

pub(super) enum Stopped {
    Failed(String),
    TimedOut,
}

pub(super) struct Shell<'a> {
    pub(super) settings: &'a Settings,
    pub(super) interceptor: Option<Interceptor<'a>>,
    pub(super) deadline: Option<Instant>,
    pub(super) folder: PathBuf,
    pub(super) environment: Vec<(OsString, Option<OsString>)>,
    /// Takes whatever the commands do not redirect.
    pub(super) log: File,
    log_path: PathBuf,
    test: PathBuf,
    scratch: &'a Path,
}

impl<'a> Shell<'a> {
    pub(super) fn new(
        test: &Path,
        scratch: &'a Path,
        settings: &'a Settings,
        interceptor: Option<Interceptor<'a>>,
    ) -> io::Result<Self> {
        let (test, log_path) = (std::path::absolute(test)?, scratch.join(".output"));
        let path = (!settings.folders.is_empty()).then(|| env::join_paths(settings.search_path()));
        let path = path.transpose().map_err(io::Error::other)?;
        Ok(Self {
            settings,
            interceptor,
            deadline: settings.timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
            folder: test.parent().unwrap_or(&test).to_owned(),
            environment: path.map(|path| ("PATH".into(), Some(path))).into_iter().collect(),
            log: File::options().append(true).create(true).open(&log_path)?,
            log_path,
            test,
            scratch,
        })
    }

    /// A failure comes with a report on the command.
    pub(super) fn run(&mut self, command: &Command) -> Result<(), (Stopped, String)> {
        let text = self
            .settings
            .substitutions
            .iter()
            .fold(command.text.clone(), |text, (name, value)| replaced(&text, name.as_bytes(), value.as_bytes()));
        let heading = |text: &str| format!("RUN: at line {}: {text}", command.line);
        let line = syntax::parse(&text, &|word| self.expanded(word, command.line))
            .map_err(|message| (Stopped::Failed(message), heading(&String::from_utf8_lossy(&text))))?;

        _ = self.log.set_len(0);
        let mut outcome = Ok(());
        for (after, stages) in &line.pipelines {
            match (after, &outcome) {
                (_, Err(Stopped::TimedOut)) | (After::Success, Err(_)) | (After::Failure, Ok(())) => {}
                _ => outcome = self.run_pipeline(stages),
            }
        }
        outcome.map_err(|stopped| {
            let output = fs::read(&self.log_path).unwrap_or_default();
            let shown = String::from_utf8_lossy(&output[output.len().saturating_sub(MAX_SHOWN)..]);
            (stopped, format!("{}\n{shown}", heading(&line.expanded)).trim_end().to_owned())
        })
    }

    fn run_pipeline(&mut self, stages: &[Stage]) -> Result<(), Stopped> {
        match stages {
            [Stage { words, .. }]
                if let [name, folder] = &words[..]
                    && name == "cd" =>
            {
                self.folder = Some(self.folder.join(folder))
                    .filter(|folder| folder.is_dir())
                    .ok_or_else(|| Stopped::Failed(format!("cd: there is no folder {}", folder.display())))?;
            }
            [Stage { words, .. }] if words[0] == "export" => {
                let assignments = words.iter().filter_map(|word| pipeline::assignment(word));
                self.environment.extend(assignments.map(|(name, value)| (name, Some(value))));
            }
            _ => pipeline::run(self, stages)?,
        }
        Ok(())
    }

    pub(super) fn find_program(&self, name: &OsStr) -> Option<PathBuf> {
        if Path::new(name).components().count() > 1 {
            return Some(self.folder.join(name));
        }
        match self.environment.iter().rfind(|(variable, _)| variable == "PATH") {
            Some((_, Some(path))) => super::find_in(env::split_paths(path), name),
            _ => super::find_in(self.settings.search_path(), name),
        }
    }

    fn expanded(&self, word: &[u8], line: usize) -> OsString {
        let (mut result, mut rest) = (Vec::new(), word);
        while let Some(percent) = memchr::memchr(b'%', rest) {
            let (before, after) = (&rest[..percent], &rest[percent + 1..]);
            let (length, value) = self.substitution(after, line).unwrap_or((0, "%".into()));
            result.extend([before, value.as_encoded_bytes()].concat());
            rest = &after[length..];
        }
        result.extend(rest);
        system::os_string(result)
    }

    /// The length and the value of the name that `text` begins with.
    fn substitution(&self, text: &[u8], line: usize) -> Option<(usize, OsString)> {
        let name = text.strip_prefix(b"/").unwrap_or(text);
        // `%phi` and `%TMP` are far more likely to be values of a module.
        let is_alone = !name.get(1).is_some_and(u8::is_ascii_alphanumeric);
        let path = match name {
            [b's', ..] => self.test.clone(),
            [b'S', ..] | [b'p', b'/', ..] => self.test.parent()?.to_owned(),
            [b't', ..] => self.scratch.join("t"),
            [b'T', ..] if is_alone => self.scratch.to_owned(),
            _ => {
                let others = [("%", "%".to_owned()), ("basename_t", "t".to_owned()), ("(line)", line.to_string())];
                let (name, value) = others.into_iter().find(|(name, _)| text.starts_with(name.as_bytes()))?;
                return Some((name.len(), value.into()));
            }
        };
        Some((text.len() - name.len() + 1, path.into()))
    }
}
