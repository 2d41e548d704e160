//! Printing the code around a pass. The banners are `opt`'s, which people's scripts look for.

use mini_ir::{Ident, Module};

use crate::options::Options;
use crate::report::StepLog;

impl Options {
    /// Whether `-filter-print-funcs` lets the function through.
    pub fn prints_function(&self, name: Ident) -> bool {
        self.filter_print_funcs.is_empty() || self.filter_print_funcs.contains(&name.to_string().replace('"', ""))
    }

    /// The module, or as much of it as the filter lets through.
    pub(crate) fn printed_part(&self, module: &Module) -> String {
        if self.print_module_scope || self.filter_print_funcs.is_empty() {
            return module.to_string();
        }
        let Module { context, functions } = module;
        let chosen = functions.iter().filter(|function| self.prints_function(context.globals[function.id].name));
        chosen.map(|function| function.to_text(context)).collect::<Vec<_>>().join("\n")
    }
}

/// What is left to print once a pass has run.
#[derive(Default)]
pub(crate) struct Dump {
    is_wanted: bool,
    /// For `-print-changed`.
    before: Option<String>,
}

impl Dump {
    pub(crate) fn before(log: StepLog, text: impl Fn() -> String) -> Self {
        let options = log.log.options;
        if log.name.is_some_and(|name| options.print_module_scope || !options.prints_function(name)) {
            return Self::default();
        }
        if options.print_before_all || log.is_among(&options.print_before) {
            log.print(format!("; *** IR Dump Before {} ***\n{}", title(log), text()));
        }
        let is_wanted = options.print_after_all || log.is_among(&options.print_after);
        Self { is_wanted, before: options.print_changed.map(|_| text()) }
    }

    pub(crate) fn after(self, log: StepLog, text: impl Fn() -> String) {
        if self.is_wanted {
            log.print(format!("; *** IR Dump After {} ***\n{}", title(log), text()));
        }
        let Some((before, changes)) = self.before.zip(log.log.options.print_changed) else { return };
        let after = text();
        if after != before {
            let shown = if changes.as_diff { marked(&before, &after) } else { after };
            log.print(format!("*** IR Dump After {} ***\n{shown}", title(log)));
        } else if !changes.is_quiet {
            log.print(format!("*** IR Dump After {} omitted because no change ***", title(log)));
        }
    }
}

fn title(log: StepLog) -> String {
    format!("{} on {}", log.pass, log.name.map_or("the module".into(), |name| name.to_string()))
}

/// Every line, after a `-`, a `+` or a space.
fn marked(before: &str, after: &str) -> String {
    let diff = similar::TextDiff::from_lines(before, after);
    diff.iter_all_changes().map(|change| format!("{}{change}", change.tag())).collect()
}
