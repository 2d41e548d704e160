//! What is being reduced, and how a reduction is told which of its possible edits to make.

use std::ops::Range;
use std::sync::LazyLock;

use mini_ir::Module;
use regex::Regex;

use crate::debug_report::counted;

pub(super) struct Case {
    /// The pipeline's outermost elements.
    pub(super) passes: Vec<String>,
    pub(super) module: Module,
    /// The module as it is printed, without comments.
    pub(super) text: String,
}

impl Case {
    pub(super) fn new(passes: Vec<String>, module: Module) -> Self {
        static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?m)^;.*\n| ; (?:preds = [^"\n]*|No predecessors!)$"#).expect("the pattern is valid")
        });
        let printed = module.to_string();
        let text = COMMENT.replace_all(&printed, "").lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
        Self { passes, module, text }
    }

    pub(super) fn pipeline(&self) -> String {
        self.passes.join(",")
    }

    /// Every reduction of the module lowers this, so reducing ends.
    pub(super) fn size(&self) -> (usize, usize) {
        (crate::explore::code_size(&self.module), self.text.len())
    }

    /// Such as `12 instructions in 1 function, 2 passes`.
    pub(super) fn describe(&self) -> String {
        let (instructions, functions) = (self.size().0 as f64, self.module.functions.len() as f64);
        let code = format!("{} in {}", counted(instructions, "instruction"), counted(functions, "function"));
        match self.passes.len() {
            0 => code,
            1 => format!("{code}, 1 pass"),
            passes => format!("{code}, {passes} passes"),
        }
    }
}

/// Selects a run of the edits that a reduction could make, and learns how many there are.
pub(super) struct Picker {
    range: Range<usize>,
    pub(super) offered: usize,
}

impl Picker {
    pub(super) fn new(range: Range<usize>) -> Self {
        Self { range, offered: 0 }
    }

    /// The edits to make; `None` if there are none.
    pub(super) fn pick<T>(&mut self, edits: impl IntoIterator<Item = T>) -> Option<Vec<T>> {
        let numbered = edits.into_iter().enumerate().inspect(|_| self.offered += 1);
        let picked: Vec<T> = numbered.filter(|(index, _)| self.range.contains(index)).map(|(_, edit)| edit).collect();
        (!picked.is_empty()).then_some(picked)
    }
}
