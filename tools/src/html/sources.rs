//! The source text that debug info refers to. Only lines near those that have code reach the page.

use std::path::{Path, PathBuf};

use mini_ir::metadata::schema::Key;
use mini_ir::metadata::{Md, Metadata};
use rustc_hash::FxHashMap;
use serde::Serialize;

const MAX_FILE_BYTES: u64 = 64 << 20;
/// In characters. Generated code has lines of any length.
const MAX_LINE: usize = 400;
/// Lines with code that are no further apart are shown with all between them.
const MAX_GAP: u32 = 12;

#[derive(Serialize)]
pub(super) struct Excerpt {
    name: String,
    /// Each with its number. Empty if the file cannot be read.
    lines: Vec<(u32, String)>,
}

pub(super) struct Sources<'a> {
    metadata: &'a Metadata,
    /// The module's folder.
    folder: &'a Path,
    texts: FxHashMap<Md, Vec<String>>,
}

impl<'a> Sources<'a> {
    pub(super) fn new(metadata: &'a Metadata, folder: &'a Path) -> Self {
        Self { metadata, folder, texts: FxHashMap::default() }
    }

    /// The lines of `file` around `wanted`.
    pub(super) fn excerpt(&mut self, file: Md, mut wanted: Vec<u32>) -> Excerpt {
        let field = |key| self.metadata.field(file, key).as_text().map(|text| String::from_utf8_lossy(text.bytes()));
        let name = field(Key::Filename).unwrap_or_default().into_owned();
        let text = self.texts.entry(file).or_insert_with(|| {
            let compiled = Path::new(&*field(Key::Directory).unwrap_or_default()).join(&name);
            let moved = Path::new(&name).file_name().map(|name| self.folder.join(name));
            let paths = [self.folder.join(&compiled), compiled].into_iter().chain(moved);
            let embedded = field(Key::Source).filter(|text| !text.is_empty()).map(String::from);
            let text = embedded.or_else(|| paths.into_iter().find_map(read)).unwrap_or_default();
            text.lines().map(|line| line.chars().take(MAX_LINE).collect()).collect()
        });
        wanted.sort_unstable();
        let stretches = wanted.chunk_by(|first, next| next - first <= MAX_GAP);
        let numbers = stretches.flat_map(|stretch| stretch[0]..=stretch[stretch.len() - 1].saturating_add(1));
        Excerpt { name, lines: numbers.filter_map(|it| Some((it, text.get(it as usize - 1)?.clone()))).collect() }
    }
}

/// Devices and pipes could block for ever, and the kernel's files, which claim to be empty, are no sources either.
fn read(path: PathBuf) -> Option<String> {
    path.metadata().ok().filter(|file| file.is_file() && (1..=MAX_FILE_BYTES).contains(&file.len()))?;
    Some(String::from_utf8_lossy(&std::fs::read(path).ok()?).into_owned())
}
