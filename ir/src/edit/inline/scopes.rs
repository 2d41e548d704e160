//! Alias scopes and loop nodes stand for one place in the code, so each inlined copy gets its own.
//!
//! A scope's promise holds within one call of the callee: if two copies shared it, it would hold between them too.

use crate::constant::{Const, ConstKind};
use crate::metadata::{Attachments, Content, Md, MdOperand};
use crate::module::{Context, GlobalId};
use crate::value::{Inst, Value};

pub(super) struct Renewer<'a> {
    context: &'a Context,
    caller: GlobalId,
    call: Inst,
}

impl<'a> Renewer<'a> {
    pub(super) fn new(context: &'a Context, caller: GlobalId, call: Inst) -> Self {
        Self { context, caller, call }
    }

    pub(super) fn attachments(&self, old: Attachments) -> Attachments {
        old.entries().iter().fold(old, |new, &(kind, node)| match kind.bytes() {
            b"alias.scope" | b"noalias" => new.with(kind, self.list(node)),
            b"llvm.loop" => new.with(kind, self.node(node)),
            _ => new,
        })
    }

    /// Renews the list that `llvm.experimental.noalias.scope.decl` is given.
    pub(super) fn operand(&self, value: Value) -> Value {
        let Some(constant) = value.as_const() else { return value };
        let metadata = &self.context.metadata;
        let is_scope = |it: &MdOperand| it.as_node().is_some_and(|scope| metadata.tuple(scope).len() >= 2);
        match constant.kind() {
            ConstKind::Metadata(MdOperand::Node(list)) if metadata.tuple(list).first().is_some_and(is_scope) => {
                Const::new(constant.ty(), ConstKind::Metadata(MdOperand::Node(self.list(list)))).into()
            }
            _ => value,
        }
    }

    fn list(&self, scopes: Md) -> Md {
        let metadata = &self.context.metadata;
        let renewed = |&scope: &MdOperand| scope.as_node().map_or(scope, |node| MdOperand::Node(self.node(node)));
        metadata.uniqued(Content::Tuple(metadata.tuple(scopes).iter().map(renewed).collect()))
    }

    fn node(&self, old: Md) -> Md {
        let Context { metadata, renewed_nodes, .. } = self.context;
        let fresh = || metadata.self_named(metadata.tuple(old).get(1..).unwrap_or_default());
        *renewed_nodes.lock().entry((self.caller, self.call, old)).or_insert_with(fresh)
    }
}
