//! Short diffs for failure reports.

use std::time::Duration;

use mini_ir::{Context, Function, Module};

const MAX_LINES: usize = 24;

/// The start of a unified diff, or `None` if the texts are equal.
pub(super) fn texts([old_label, new_label]: [&str; 2], old: &str, new: &str) -> Option<String> {
    (old != new).then(|| {
        let diff = similar::TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(old, new);
        let whole = diff.unified_diff().context_radius(2).header(old_label, new_label).to_string();
        let (shown, total) = (whole.lines().take(MAX_LINES).collect::<Vec<_>>().join("\n"), whole.lines().count());
        if total > MAX_LINES { format!("{shown}\n... and {} more lines", total - MAX_LINES) } else { shown }
    })
}

/// Compares code alone. The same edits give the same tables, so text is needed only when something is amiss.
pub(super) fn code(labels: [&str; 2], context: &Context, old: &Function, new: &Function) -> Option<String> {
    (old.code() != new.code()).then(|| texts(labels, &old.code_text(context), &new.code_text(context)))?
}

/// Compares all but the bodies and the debug info.
pub(super) fn outlines(labels: [&str; 2], old: &Module, new: &Module) -> Option<String> {
    (!old.has_outline_of(new)).then(|| texts(labels, &old.outline_text(), &new.outline_text()))?
}
