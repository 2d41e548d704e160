//! The commands that come with LLVM's lit, so that a suite needs no LLVM to run.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::path::{Component, Path};

use clap::Parser;

use crate::filecheck::{Failure, Invocation, without_byte_order_mark};

/// Takes a FileCheck's place, unless it returns `None`.
pub(super) type Interceptor<'a> = &'a (dyn Fn(&Invocation, &Path, &mut dyn Read) -> Option<Result<(), Failure>> + Sync);

pub(super) struct Call<'a> {
    pub(super) arguments: &'a [OsString],
    pub(super) folder: &'a Path,
    pub(super) input: &'a mut dyn Read,
    pub(super) interceptor: Option<Interceptor<'a>>,
}

pub(super) fn named(name: &str) -> Option<fn(Call) -> Result<(), Failure>> {
    Some(match name {
        "FileCheck" | "mini-filecheck" => file_check,
        "count" => count,
        "split-file" => split_file,
        ":" => |_| Ok(()),
        _ => return None,
    })
}

fn misuse(error: impl ToString) -> Failure {
    Failure { status: 2, report: error.to_string() }
}

fn file_check(Call { arguments, folder, input, interceptor }: Call) -> Result<(), Failure> {
    let invocation = Invocation::from_words(arguments).map_err(misuse)?;
    let intercepted = interceptor.and_then(|intercept| intercept(&invocation, folder, input));
    intercepted.unwrap_or_else(|| invocation.run(folder, input))
}

fn parse<Arguments: Parser>(name: &str, arguments: &[OsString]) -> Result<Arguments, Failure> {
    Arguments::try_parse_from([&name.into()].into_iter().chain(arguments)).map_err(misuse)
}

#[derive(Parser)]
struct Count {
    lines: usize,
}

fn count(call: Call) -> Result<(), Failure> {
    let (Count { lines }, mut text) = (parse("count", call.arguments)?, Vec::new());
    call.input.read_to_end(&mut text).map_err(misuse)?;
    match memchr::memchr_iter(b'\n', &text).count() {
        found if found == lines => Ok(()),
        found => {
            Err(Failure { status: 1, report: format!("count: error: expected {lines} lines, but there are {found}") })
        }
    }
}

#[derive(Parser)]
struct SplitFile {
    file: OsString,
    folder: OsString,
    /// Pads each part with empty lines, so that its lines keep their numbers
    #[arg(long)]
    leading_lines: bool,
    #[arg(long, overrides_with = "leading_lines")]
    no_leading_lines: bool,
}

/// Writes each part of a file, from a line `;--- NAME` or `//--- NAME` on, to `FOLDER/NAME`.
fn split_file(call: Call) -> Result<(), Failure> {
    let SplitFile { file, folder, leading_lines, .. } = parse("split-file", call.arguments)?;
    let fail =
        |message: String| Failure { status: 1, report: format!("split-file: error: {}: {message}", file.display()) };
    let text = fs::read(call.folder.join(&file)).map_err(|error| fail(error.to_string()))?;

    let mut parts: Vec<(String, Vec<u8>)> = Vec::new();
    for (index, line) in without_byte_order_mark(&text).split_inclusive(|&byte| byte == b'\n').enumerate() {
        let leader = if line.starts_with(b"//") { 2 } else { 1 };
        if let Some(name) = line[leader..].strip_prefix(b"--- ") {
            let name = String::from_utf8_lossy(name.trim_ascii()).into_owned();
            let stays_inside =
                Path::new(&name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
            if name.is_empty() || !stays_inside || parts.iter().any(|part| part.0 == name) {
                return Err(fail(format!("line {}: a part needs a name of its own, inside the folder", index + 1)));
            }
            parts.push((name, vec![b'\n'; if leading_lines { index + 1 } else { 0 }]));
        } else if let Some((_, part)) = parts.last_mut() {
            part.extend(line);
        }
    }
    if parts.is_empty() {
        return Err(fail("no line such as ';--- NAME' begins a part".into()));
    }
    let write = |path: &Path, part: &[u8]| -> io::Result<()> {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        fs::write(path, part)
    };
    parts.iter().try_for_each(|(name, part)| {
        write(&call.folder.join(&folder).join(name), part)
            .map_err(|error| fail(format!("cannot write {name}: {error}")))
    })
}
