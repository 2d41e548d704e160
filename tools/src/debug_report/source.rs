//! Names and places in the source, as the debug info gives them.

use mini_ir::metadata::schema::{DiKind, Key};
use mini_ir::metadata::{Md, Metadata};
use mini_ir::{Module, Symbol};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Line {
    pub(super) file: Option<Symbol>,
    pub(super) number: u32,
}

impl Line {
    /// A line in the file of a scope or variable.
    pub(super) fn new(metadata: &Metadata, node: Md, number: u32) -> Self {
        let file = std::iter::successors(Some(node), |&node| local_parent(metadata, node))
            .find_map(|node| metadata.field(node, Key::File).as_node());
        Self { file: file.and_then(|file| metadata.field(file, Key::Filename).as_text()), number }
    }

    pub(super) fn of_location(metadata: &Metadata, location: Md) -> Option<Self> {
        metadata.location(location).map(|location| Self::new(metadata, location.scope, location.line))
    }

    pub(super) fn of_declaration(metadata: &Metadata, variable: Md) -> Self {
        let number = metadata.field(variable, Key::Line).as_u64().and_then(|number| number.try_into().ok());
        Self::new(metadata, variable, number.unwrap_or(0))
    }

    pub(super) fn file_name(self) -> String {
        self.file.map_or("<unknown>".into(), |file| file.to_string())
    }
}

impl std::fmt::Display for Line {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.file_name())?;
        if self.number == 0 { Ok(()) } else { write!(formatter, ":{}", self.number) }
    }
}

fn local_parent(metadata: &Metadata, node: Md) -> Option<Md> {
    metadata.field(node, Key::Scope).as_node().filter(|_| metadata.kind(node) != Some(DiKind::Subprogram))
}

pub(super) fn text_field(metadata: &Metadata, node: Md, key: Key) -> Option<&'static str> {
    str::from_utf8(metadata.field(node, key).as_text()?.bytes()).ok().filter(|text| !text.is_empty())
}

pub(super) fn name(metadata: &Metadata, node: Md) -> &'static str {
    text_field(metadata, node, Key::Name).unwrap_or("<unnamed>")
}

/// Whether `node` is a variable that one can ask a debugger for.
pub(super) fn is_named_variable(metadata: &Metadata, node: Md) -> bool {
    metadata.kind(node) == Some(DiKind::LocalVariable) && text_field(metadata, node, Key::Name).is_some()
}

/// The variables that a subprogram lists whether or not they have records.
pub(super) fn retained_variables(metadata: &Metadata, subprogram: Md) -> impl Iterator<Item = Md> {
    let retained = metadata.field(subprogram, Key::RetainedNodes).as_node().map(|list| metadata.tuple(list));
    let nodes = retained.unwrap_or_default().iter().filter_map(|operand| operand.as_node());
    nodes.filter(|&node| is_named_variable(metadata, node))
}

pub(super) fn has_debug_info(module: &Module) -> bool {
    module.functions.iter().any(|function| function.debug().subprogram().is_some())
}
