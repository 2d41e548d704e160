//! Finding an existing value that equals an instruction, for every pass that wants to.

use mini_ir::{Editor, Inst, Value};

/// A constant or an existing value that `inst` can be replaced with. Nothing is edited.
pub fn simplify(editor: &Editor, inst: Inst) -> Option<Value> {
    editor.context().fold_inst(editor, inst, |_| None).map(Value::from).or_else(|| mini_ir::fold(editor, inst))
}
