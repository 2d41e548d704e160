//! The `-html` pages. Each is one file that holds its style, its script and its data, and loads nothing.
//!
//! The user's text reaches a page only as JSON, which the scripts in `templates/` put into text nodes.

mod listing;
mod passes;
mod sources;

use std::io::{self, Write};
use std::path::PathBuf;

use askama::Template;
use serde::Serialize;

pub(crate) use self::passes::Recorder;
use crate::explore::Summary;

#[derive(Template)]
#[template(path = "explore.html")]
struct ExplorePage {
    title: String,
    data: String,
}

/// With no `<` in it, no string can end the element that holds it.
fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("all keys are strings").replace('<', "\\u003c")
}

pub(crate) fn exploration(summary: &Summary, output: &mut dyn Write) -> io::Result<()> {
    output.write_all(ExplorePage { title: summary.title(), data: json(summary) }.render()?.as_bytes())
}

/// Parses the value of `-html`. Taking it for a switch would otherwise overwrite the module that follows.
pub(crate) fn page_path(text: &str) -> Result<PathBuf, &'static str> {
    if text.ends_with(".ll") { Err("it names the page to write, as in -html report.html") } else { Ok(text.into()) }
}
