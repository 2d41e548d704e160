//! Reductions that delete pieces of the printed module. The reader rejects a deletion that leaves it invalid.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::case::{Case, Picker};

/// A pattern that is compiled once.
macro_rules! pattern {
    ($($text:literal)+) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(concat!($($text),+)).expect("it is valid"));
        &*PATTERN
    }};
}

/// `spans` are in order, and do not overlap.
fn without(case: &Case, picker: &mut Picker, spans: impl Iterator<Item = Range<usize>>) -> Option<String> {
    let (mut text, mut rest) = (String::new(), 0);
    for span in picker.pick(spans)? {
        text += &case.text[rest..span.start];
        rest = span.end;
    }
    Some(text + &case.text[rest..])
}

fn without_lines(case: &Case, picker: &mut Picker, lines: &Regex) -> Option<String> {
    without(case, picker, lines.find_iter(&case.text).map(|line| line.range()))
}

/// Deletes matches of `piece` within `lines`.
fn without_pieces(case: &Case, picker: &mut Picker, lines: &Regex, piece: &Regex) -> Option<String> {
    let spans = lines.find_iter(&case.text).flat_map(|line| {
        let pieces = piece.find_iter(line.as_str());
        pieces.map(move |piece| line.start() + piece.start()..line.start() + piece.end())
    });
    without(case, picker, spans)
}

/// Declarations, variables, types and comdats that nothing else names.
pub(super) fn drop_unused_names(case: &Case, picker: &mut Picker) -> Option<String> {
    let (names, mut mentions) = (pattern!(r#"[@%$](?:"[^"\n]*"|[-a-zA-Z0-9_$.]+)"#), HashMap::<&str, usize>::new());
    names.find_iter(&case.text).for_each(|name| *mentions.entry(name.as_str()).or_default() += 1);
    // A global's own comdat is not named where it is used.
    let has_namesake = |name: &str| {
        let global = name.strip_prefix('$').map(|name| format!("@{name}"));
        global.is_some_and(|global| mentions.contains_key(&*global))
    };
    let is_unused = |line: &regex::Match| {
        let is_own = |name: &&str| !line.as_str().starts_with("declare") || name.starts_with('@');
        let name = names.find_iter(line.as_str()).map(|name| name.as_str()).find(is_own);
        name.is_some_and(|name| mentions.get(name) == Some(&1) && !has_namesake(name))
    };
    let lines = pattern!(r"(?m)^(?:[@%$]|declare ).*\n").find_iter(&case.text);
    without(case, picker, lines.filter(is_unused).map(|line| line.range()))
}

fn debug_nodes() -> &'static Regex {
    pattern!(r"(?m)^![0-9]+ = (?:distinct )?!DI.*")
}

/// The fields that keep most of a program's types and variables alive.
pub(super) fn drop_debug_lists(case: &Case, picker: &mut Picker) -> Option<String> {
    let lists = pattern!(
        ", (?:enums|retainedTypes|globals|imports|macros|retainedNodes|elements|templateParams|declaration): ![0-9]+"
    );
    without_pieces(case, picker, debug_nodes(), lists)
}

pub(super) fn drop_debug_details(case: &Case, picker: &mut Picker) -> Option<String> {
    let details = pattern!(
        r#", (?:checksumkind: [A-Z0-9_]+, checksum|producer|linkageName|source): "[^"]*""#
        "|, (?:atomGroup: [0-9]+, atomRank|column|scopeLine|splitDebugInlining|nameTableKind): [A-Za-z0-9]+"
    );
    without_pieces(case, picker, debug_nodes(), details)
}

pub(super) fn drop_records(case: &Case, picker: &mut Picker) -> Option<String> {
    without_lines(case, picker, pattern!(r"(?m)^ +#dbg_.*\n"))
}

/// A definition keeps its subprogram, without which its records would describe nothing.
pub(super) fn drop_attachments(case: &Case, picker: &mut Picker) -> Option<String> {
    without_pieces(case, picker, pattern!("(?m)^(?:  |@|declare ).*"), pattern!(",? ![a-zA-Z][-a-zA-Z0-9_.]* ![0-9]+"))
}

/// Attributes, flags, alignments, linkage and personalities.
pub(super) fn drop_attributes(case: &Case, picker: &mut Picker) -> Option<String> {
    let words = pattern!(
        r" #[0-9]+|,? align [0-9]+| (?:captures|dereferenceable|dereferenceable_or_null|initializes|range)\([^()]*\)"
        r"| personality ptr @[a-zA-Z0-9_]+"
        r"| (?:dso_local|internal|private|hidden|linkonce_odr|weak_odr|(?:local_)?unnamed_addr|comdat|noundef|nonnull"
        r"|noalias|readonly|writeonly|readnone|signext|zeroext|nuw|nsw|exact|disjoint|nneg|inbounds|tail)(?-u:\b)"
    );
    without_pieces(case, picker, pattern!("(?m)^(?:  |@|define |declare ).*"), words)
}

pub(super) fn drop_parameters(case: &Case, picker: &mut Picker) -> Option<String> {
    let parameter = pattern!("[^(),]+ %[-a-zA-Z0-9_$.]+(?:, )?");
    Some(without_pieces(case, picker, pattern!("(?m)^define .*"), parameter)?.replace(", )", ")"))
}

pub(super) fn drop_module_settings(case: &Case, picker: &mut Picker) -> Option<String> {
    without_lines(case, picker, pattern!(r"(?m)^(?:source_filename|target |module asm|![a-zA-Z]).*\n"))
}

/// The members of named metadata, such as the module's flags.
pub(super) fn drop_listed_nodes(case: &Case, picker: &mut Picker) -> Option<String> {
    Some(without_pieces(case, picker, pattern!("(?m)^![a-zA-Z].*"), pattern!("![0-9]+(?:, )?"))?.replace(", }", "}"))
}
