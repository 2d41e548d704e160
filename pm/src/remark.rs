//! Remarks: a pass's own account of what it did, or why it did not.

use std::cell::OnceCell;
use std::fmt;

use mini_ir::debug::DebugInfo;
use mini_ir::{Code, Context, Editor, Inst, Labels, Type, Value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// Whether it says why something was not done.
    pub is_missed: bool,
    /// Such as `a.c:14`. `None` if the instruction has no source line.
    pub line: Option<String>,
    pub message: String,
}

impl Remark {
    /// The line of `-pass-remarks`. Without a source line, the function stands in for it.
    pub(crate) fn to_text(&self, pass: &str, function: impl fmt::Display) -> String {
        let place = self.line.clone().unwrap_or_else(|| function.to_string());
        format!("{}: {place}: {} [{pass}]", if self.is_missed { "missed" } else { "remark" }, self.message)
    }
}

/// Names things for a remark's message.
pub struct Places<'a> {
    context: &'a Context,
    code: &'a Code,
    debug: &'a DebugInfo,
    labels: OnceCell<Labels<'a>>,
}

impl<'a> Places<'a> {
    pub(crate) fn new(editor: &'a Editor) -> Self {
        Self { context: editor.context(), code: editor, debug: editor.leak_debug_info(), labels: OnceCell::new() }
    }

    /// Where the instruction is: `a.c:14`, or without a source line `%name`, or without a name either `%block`.
    pub fn of(&self, inst: Inst) -> String {
        self.line(inst).unwrap_or_else(|| match self.code.type_of(inst) {
            Type::VOID if !self.code.is_erased(inst) => self.name(self.code.block_of(inst)),
            _ => self.name(inst),
        })
    }

    /// A value or block as it is written as an operand, such as `%x` or `@g`.
    pub fn name(&self, value: impl Into<Value>) -> String {
        self.labels.get_or_init(|| Labels::new(self.code)).value(self.context, value.into())
    }

    pub(crate) fn line(&self, inst: Inst) -> Option<String> {
        let (metadata, location) = (&self.context.metadata, self.debug.location(inst)?);
        metadata.location(location).filter(|location| location.line != 0)?;
        metadata.file_and_line(location)
    }
}
