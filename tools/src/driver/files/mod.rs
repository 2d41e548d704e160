//! Input and output files. `-`, or no path, means the standard stream.

mod foreign;

use std::fs;
use std::io::{self, Read, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use mini_ir::Module;

use super::arguments::Target;
use super::{Stop, refuse};
use crate::diagnostic::Diagnostic;

/// How many symbolic links the system would follow.
const MAX_LINKS: usize = 40;
const MIN_MAPPED_BYTES: u64 = 1 << 18;

type Bytes = Box<dyn Deref<Target = [u8]> + Send>;

fn named(path: Option<&Path>) -> Option<&Path> {
    path.filter(|path| *path != Path::new("-"))
}

pub(crate) fn read_module(path: Option<&Path>) -> Result<Module, Stop> {
    read_module_for(path, &Target::default())
}

pub(crate) fn read_module_for(path: Option<&Path>, target: &Target) -> Result<Module, Stop> {
    Input::open(path)?.into_module(target)
}

/// The text of a module, not yet parsed.
pub(crate) struct Input<'a> {
    path: Option<&'a Path>,
    name: String,
    pub(crate) text: Bytes,
}

impl<'a> Input<'a> {
    pub(crate) fn open(path: Option<&'a Path>) -> Result<Self, Stop> {
        let path = named(path);
        let name = path.map_or("<stdin>".into(), |path| path.display().to_string());
        let text = contents(path).or_else(|error| refuse(format!("cannot read {name}: {error}")))?;
        Ok(Self { path, name, text })
    }

    pub(crate) fn into_module(self, target: &Target) -> Result<Module, Stop> {
        let Self { path, name, text } = self;
        let module =
            Module::read_for(&text, target.mtriple.as_deref(), target.data_layout.as_deref()).or_else(|error| {
                match foreign::advice(path, &text) {
                    Some(advice) => refuse(format!("{name} {advice}")),
                    None => {
                        Err(Stop::Refused(Diagnostic::error(&name, &text, error.offset, &error.message).to_string()))
                    }
                }
            });
        // Unmapping takes a millisecond, for which the other cores need not wait.
        rayon::spawn(move || drop(text));
        module
    }
}

/// A large file is mapped: copying it would take a tenth of a run, on one core.
fn contents(path: Option<&Path>) -> io::Result<Bytes> {
    let mut text = Vec::new();
    match path.map(fs::File::open).transpose()? {
        Some(file) if file.metadata()?.len() >= MIN_MAPPED_BYTES => {
            // SAFETY: the bytes must not change while they are mapped, which is only while they are parsed. This program
            // replaces files by renaming and never writes into one; of other programs it assumes the same as `opt` does.
            return Ok(Box::new(unsafe { Mmap::map(&file) }?));
        }
        Some(mut file) => file.read_to_end(&mut text)?,
        None => io::stdin().read_to_end(&mut text)?,
    };
    Ok(Box::new(text))
}

pub(crate) fn write(
    path: Option<&Path>,
    produce: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> Result<(), Stop> {
    let outcome = match named(path) {
        Some(path) => write_file(path, produce),
        None => produce(&mut io::stdout()).and_then(|()| io::stdout().flush()),
    };
    match outcome {
        // A reader that has seen enough is no error.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            refuse(format!("cannot write {}: {error}", named(path).unwrap_or(Path::new("<stdout>")).display()))
        }
        _ => Ok(()),
    }
}

/// A regular file is replaced in one step, so it is never seen half written. Devices and pipes are written directly.
fn write_file(path: &Path, produce: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A symbolic link stays one: it is its target that is replaced.
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let links: Vec<PathBuf> = std::iter::successors(Some(std::path::absolute(path)?), follow).take(MAX_LINKS).collect();
    let is_open_stream = links.iter().any(|link| link.starts_with("/dev/fd") || link.starts_with("/proc"));
    if is_open_stream || existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return produce(&mut fs::OpenOptions::new().append(true).open(path)?);
    } else if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let target = &links[links.len() - 1];
    let folder = target.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let mut temporary =
        tempfile::Builder::new().prefix(".mini-opt").make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(existing) = existing {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    produce(temporary.as_file_mut())?;
    temporary.persist(target).map(drop).map_err(|failure| failure.error)
}
