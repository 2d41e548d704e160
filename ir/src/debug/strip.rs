//! Removing debug info.

use rustc_hash::FxHashMap;

use super::DebugInfo;
use crate::metadata::{Content, Md, MdOperand, Metadata};
use crate::module::{Context, Function, Module};

/// How deep `llvm.loop.*.followup` properties are searched for locations.
const MAX_LOOP_NESTING: u32 = 4;

impl Function {
    pub fn strip_debug_info(&mut self) {
        self.debug = DebugInfo::default();
    }

    /// A copy with the same code, handles included, and no debug info.
    pub fn without_debug_info(&self) -> Self {
        Self { id: self.id, code: self.code.clone(), debug: DebugInfo::default() }
    }
}

impl Context {
    /// Removes the compile units, and the debug info of variables and declarations.
    pub fn strip_debug_info(&mut self) {
        self.named_metadata.retain(|(name, _)| !name.bytes().starts_with(b"llvm.dbg.") && !name.is("llvm.gcov"));
        self.globals.values_mut().for_each(|global| global.attachments.retain(|(kind, _)| !kind.is("dbg")));
    }
}

impl Module {
    pub fn strip_debug_info(&mut self) {
        self.context.strip_debug_info();
        self.functions.iter_mut().for_each(Function::strip_debug_info);
    }
}

/// The `!llvm.loop` node that a build without debug info would have in place of `id`, if any.
pub(crate) fn loop_without_locations(metadata: &Metadata, id: Md) -> Option<Md> {
    without_locations(metadata, id, MAX_LOOP_NESTING, &mut FxHashMap::default())
}

/// `done` has the answers so far, since a node may be reached in many ways.
fn without_locations(metadata: &Metadata, id: Md, depth: u32, done: &mut FxHashMap<Md, Option<Md>>) -> Option<Md> {
    let operands = match &metadata[id].content {
        Content::Location(_) => return None,
        Content::Tuple(operands) if depth > 0 => operands,
        _ => return Some(id),
    };
    let itself = MdOperand::Node(id);
    let strip = |&operand: &MdOperand| match operand {
        MdOperand::Node(child) if child != id => {
            let stripped =
                done.get(&child).copied().unwrap_or_else(|| without_locations(metadata, child, depth - 1, done));
            done.insert(child, stripped);
            stripped.map(MdOperand::Node)
        }
        _ => Some(operand),
    };
    let kept: Box<[MdOperand]> = operands.iter().filter_map(strip).collect();
    if kept == *operands {
        Some(id)
    } else if kept.iter().all(|&operand| operand == itself) {
        None
    } else if metadata[id].distinct || kept.contains(&itself) {
        let renamed = |new: Md| {
            kept.iter().map(|&operand| if operand == itself { MdOperand::Node(new) } else { operand }).collect()
        };
        Some(metadata.distinct(|new| Content::Tuple(renamed(new))))
    } else {
        Some(metadata.uniqued(Content::Tuple(kept)))
    }
}
