//! Keeps the table of `docs/passes.md` equal to the registry. With `UPDATE_DOCS=1` it rewrites the table instead.

use std::{env, fs};

use mini_opt as _;
use mini_pm::{Parameter, Pass};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/passes.md");
const REFRESH: &str = "UPDATE_DOCS=1 cargo test -p lit-tests --test passes_page";
const START: &str = "<!-- Generated from the registry; do not edit. -->";
const END: &str = "<!-- End of the generated table. -->";

/// Keeps a description from ending its cell or, outside backquotes, from being read as HTML or emphasis.
fn cell(text: &str) -> String {
    let escape = |(index, span): (usize, &str)| match index % 2 {
        0 => span.replace('<', "&lt;").replace('*', r"\*"),
        _ => span.to_owned(),
    };
    text.split('`').enumerate().map(escape).collect::<Vec<_>>().join("`").replace('|', r"\|")
}

fn parameter(&Parameter { name, description, is_switch, default, .. }: &Parameter) -> String {
    match (is_switch, default) {
        (true, 0) => format!("`[no-]{name}`: {} (off)", cell(description)),
        (true, _) => format!("`[no-]{name}`: {} (on)", cell(description)),
        (false, _) => format!("`{name}=N`: {} ({default})", cell(description)),
    }
}

fn table() -> String {
    let row = |pass: &Pass| {
        let parameters: Vec<String> = pass.parameters.iter().map(parameter).collect();
        format!("| `{}` | {} | {} |\n", pass.name, cell(pass.description), parameters.join("<br>"))
    };
    let rows: String = Pass::all().into_iter().map(row).collect();
    format!("\n\n| Pass | What it does | Parameters (default) |\n|---|---|---|\n{rows}\n")
}

#[test]
fn the_passes_page_is_current() {
    let page = fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n");
    let (before, rest) = page.split_once(START).expect("the page marks where the table starts");
    let (written, after) = rest.split_once(END).expect("the page marks where the table ends");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, [before, START, &table(), END, after].concat()).unwrap();
    } else {
        assert_eq!(written, table(), "docs/passes.md is out of date; refresh it with: {REFRESH}");
    }
}
