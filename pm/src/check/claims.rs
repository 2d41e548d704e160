//! The `analyses` check: what a pass says that it preserved, it preserved.

use std::fmt::Write;

use mini_ir::{Code, Context, Edits, Function, Labels};

use super::{ANALYSES, Problem, diff};
use crate::analysis::{Analyses, AnalysisInfo, Subject};
use crate::preserved::Preserved;

pub(super) const NO_CHANGE: &str = "the pass claims to have changed nothing, but it changed the code";

fn problem(complaint: &str, diff: Option<String>) -> Result<(), Problem> {
    Err(Problem { check: ANALYSES, detail: format!("{complaint}\n{}", diff.unwrap_or_default()) })
}

/// Checks the claims that hold whether or not any analysis is cached: "no change" and "the same graph".
pub(crate) fn claim(
    context: &Context,
    before: &Function,
    after: &Function,
    preserved: &Preserved,
    edits: Edits,
) -> Result<(), Problem> {
    const LABELS: [&str; 2] = ["before", "after"];
    if let Some(diff) = preserved.is_unchanged().then(|| diff::code(LABELS, context, before, after)).flatten() {
        return problem(NO_CHANGE, Some(diff));
    }
    let (old, new) = (before.code(), after.code());
    let is_same_graph =
        || old.blocks().eq(new.blocks()) && old.blocks().all(|block| old.successors(block).eq(new.successors(block)));
    if edits.cfg && preserved.keeps_cfg() && !is_same_graph() {
        return problem(
            "the pass claims to preserve the CFG, but it changed blocks or edges",
            diff::texts(LABELS, &edges(old), &edges(new)),
        );
    }
    Ok(())
}

fn edges(code: &Code) -> String {
    let labels = Labels::new(code);
    code.blocks().fold(String::new(), |mut text, block| {
        let targets: Vec<String> = code.successors(block).map(|target| labels.block(target)).collect();
        writeln!(text, "{} -> {}", labels.block(block), targets.join(", ")).expect("writing to a string succeeds");
        text
    })
}

/// Compares each cached analysis that `is_suspect` with a fresh one.
pub(crate) fn cached_analyses(
    subject: Subject,
    cached: &Analyses,
    is_suspect: impl Fn(&AnalysisInfo) -> bool,
) -> Result<(), Problem> {
    let mut fresh = Analyses::default();
    for (info, kept) in cached.entries().filter(|(info, _)| is_suspect(info)) {
        let recomputed = fresh.get_dynamic(info, subject);
        if !kept.agrees_with(&*recomputed, subject) {
            let diff = diff::texts(["kept", "fresh"], &kept.describe(subject), &recomputed.describe(subject));
            return problem(&format!("'{}' was kept, but differs from a fresh one", info.name), diff);
        }
    }
    Ok(())
}

/// How many cached analyses `preserved` gives up although they are still right.
pub(crate) fn needlessly_invalidated(subject: Subject, cached: &Analyses, preserved: &Preserved) -> usize {
    let mut fresh = Analyses::default();
    let dropped = cached.entries().filter(|(info, _)| !preserved.claims(info));
    dropped.filter(|(info, old)| old.agrees_with(&*fresh.get_dynamic(info, subject), subject)).count()
}
