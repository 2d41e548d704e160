//! Phrases that both reports use.

use mini_ir::debug::{Loss, Variable};
use mini_ir::metadata::{Md, Metadata};
use mini_ir::{Context, Function};

use super::availability::Cause;
use super::source::{self, Line};

pub(super) const NO_DEBUG_INFO: &str =
    "the input has no debug info; compile it with -g, or start the pipeline with debugify";

/// How many stretches of lines a list shows.
const MAX_STRETCHES: usize = 12;
/// In bytes. Those of C++ and Rust libraries run to several lines.
const MAX_TEMPLATE_ARGUMENTS: usize = 24;

pub(super) fn loss(loss: Loss) -> String {
    match loss {
        Loss::Erased(op) => format!("its '{}' was erased, and a debugger cannot recompute it", op.keyword()),
        Loss::Inexpressible => "no debug expression of the allowed form and length gives its value".into(),
        Loss::Undominated => "its value is no longer computed on every path".into(),
        Loss::PathsDisagree => "the paths into a join give it different values, and no phi merges them".into(),
        Loss::Bypassed => "it was assigned in code that is now skipped".into(),
        Loss::BackEndFault => "it is known, but LLVM's back end might show something else for it".into(),
        Loss::StaleMemory => "its memory is out of date while the value is kept in a register".into(),
    }
}

pub(super) fn cause(cause: Cause) -> String {
    match cause {
        Cause::Unassigned => "no record has given it a value yet".into(),
        Cause::Undefined => "its record gives no value".into(),
        Cause::Lost(why) => loss(why),
    }
}

/// Whole numbers have no decimals.
pub(super) fn amount(number: f64) -> String {
    format!("{number:.2}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

pub(crate) fn counted(number: f64, noun: &str) -> String {
    let amount = amount(number);
    format!("{amount} {noun}{}", if amount == "1" { "" } else { "s" })
}

/// Rounds down, so that 100% means all.
pub(crate) fn percentage(part: f64, whole: usize) -> String {
    if whole == 0 { "-".into() } else { format!("{:.1}%", (part * 1000.0 / whole as f64).floor() / 10.0) }
}

fn subprogram_name(metadata: &Metadata, subprogram: Md) -> String {
    let name = source::name(metadata, subprogram);
    match name.split_once('<') {
        Some((template, arguments)) if arguments.len() > MAX_TEMPLATE_ARGUMENTS => format!("{template}<...>"),
        _ => name.to_owned(),
    }
}

/// The name in the source, or else the symbol.
pub(super) fn function(context: &Context, function: &Function) -> String {
    match function.debug().subprogram() {
        Some(subprogram) => subprogram_name(&context.metadata, subprogram),
        None => context.globals[function.id].name.to_string(),
    }
}

/// Such as `i in dot (dot.c:7)`.
pub(super) fn variable(metadata: &Metadata, Variable { node, inlined_at }: Variable) -> String {
    let name_of_holder =
        |node| metadata.subprogram(node).map_or("<unknown>".into(), |it| subprogram_name(metadata, it));
    let inlining = inlined_at.and_then(|call| {
        Some(format!(", inlined into {} at {}", name_of_holder(call), Line::of_location(metadata, call)?))
    });
    let (name, declaration) = (source::name(metadata, node), Line::of_declaration(metadata, node));
    format!("{name} in {} ({declaration}{})", name_of_holder(node), inlining.unwrap_or_default())
}

/// Such as `a.c:3, 7-9, b.h:2`.
pub(super) fn lines(mut lines: Vec<Line>) -> String {
    lines.sort_unstable_by_key(|line| (line.file.map(|file| file.bytes()), line.number));
    lines.dedup();
    let mut stretches = lines.chunk_by(|first, next| first.file == next.file && next.number - first.number == 1);
    let (mut phrases, mut file) = (Vec::new(), None);
    for stretch in stretches.by_ref().take(MAX_STRETCHES) {
        let (first, last) = (stretch[0], stretch[stretch.len() - 1]);
        let is_same_file = file.replace(first.file) == Some(first.file);
        let start = if is_same_file { first.number.to_string() } else { first.to_string() };
        phrases.push(if first == last { start } else { format!("{start}-{}", last.number) });
    }
    match stretches.map(<[Line]>::len).sum() {
        0usize => phrases.join(", "),
        rest => format!("{} and {rest} more", phrases.join(", ")),
    }
}
