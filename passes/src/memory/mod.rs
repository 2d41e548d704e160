//! What the passes that take loads and stores away have in common.

mod builder;
mod footprints;

use mini_ir::metadata::{Attachments, Md};
use mini_ir::{Access, Call, Code, ConstKind, Editor, Flags, Has, Inst, Intrinsic, Op, Type, Value};

pub(crate) use self::builder::{Builder, is_plain_data};
pub(crate) use self::footprints::{Footprint, Footprints, Place};

/// A load or a store.
#[derive(Clone, Copy)]
pub(crate) struct LoadOrStore {
    pub(crate) access: Access,
    pub(crate) pointer: Value,
    pub(crate) ty: Type,
    /// `None` for a load.
    pub(crate) stored: Option<Value>,
    pub(crate) is_volatile: bool,
}

impl LoadOrStore {
    #[inline]
    pub(crate) fn of(code: &Code, inst: Inst) -> Option<Self> {
        let (access, pointer, stored) = match (code.op(inst), code.operands(inst)) {
            (Op::Load(access), &[pointer]) => (access, pointer, None),
            (Op::Store(access), &[value, pointer]) => (access, pointer, Some(value)),
            _ => return None,
        };
        let (ty, is_volatile) =
            (code.type_of(stored.unwrap_or(inst.into())), code.flags(inst).contains(Flags::VOLATILE));
        Some(Self { access, pointer, ty, stored, is_volatile })
    }

    /// Whether it is neither volatile nor atomic.
    pub(crate) fn is_simple(&self) -> bool {
        !self.is_volatile && self.access.ordering.is_none()
    }
}

/// A `memset`, `memcpy` or `memmove`.
#[derive(Clone, Copy)]
pub(crate) struct BulkWrite {
    pub(crate) destination: Value,
    pub(crate) content: Content,
    /// In bytes, if it is constant.
    pub(crate) length: Option<u64>,
    pub(crate) is_volatile: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Content {
    /// This `i8`, repeated.
    Fill(Value),
    /// The bytes at this address.
    Copy(Value),
}

impl BulkWrite {
    pub(crate) fn of(editor: &Editor, inst: Inst) -> Option<Self> {
        let call = editor.context().call(editor, inst).filter(|_| matches!(editor.op(inst), Op::Call(_)))?;
        let &[destination, second, length, _] = call.arguments else { return None };
        let content = match call.intrinsic? {
            Intrinsic::MemSet if editor.type_of(second) == Type::I8 => Content::Fill(second),
            Intrinsic::MemTransfer if editor.type_of(second).is_pointer() => Content::Copy(second),
            _ => return None,
        };
        let length = length.as_int().and_then(|length| length.unsigned().try_into().ok());
        let write = Self { destination, content, length, is_volatile: call.is_volatile() };
        (editor.type_of(destination).is_pointer() && !call.has_bundles()).then_some(write)
    }
}

/// The instructions of the block before `inst`, going back.
pub(crate) fn preceding(code: &Code, inst: Inst) -> impl Iterator<Item = Inst> + Clone {
    std::iter::successors(code.previous(inst), |&later| code.previous(later))
}

/// Whether a call gives the same result wherever it finds the same arguments and memory. A coroutine may resume on
/// another thread, where even a call that reads nothing can give another.
pub(crate) fn is_movable(editor: &Editor, inst: Inst, call: &Call) -> bool {
    !call.facts().has.intersects(Has::CONVERGENT | Has::RETURNS_TWICE)
        && !call.result_facts().has.contains(Has::NOALIAS)
        && !call.has_bundles()
        && !editor.flags(inst).contains(Flags::MUSTTAIL)
        && editor.type_of(inst) != Type::TOKEN
        && !editor.header().facts().has.contains(Has::PRESPLITCOROUTINE)
}

/// The object of a lifetime marker. Its content is undefined after either kind.
pub(crate) fn marked_object(editor: &Editor, inst: Inst) -> Option<Value> {
    let call = editor.context().call(editor, inst).filter(|_| matches!(editor.op(inst), Op::Call(_)))?;
    call.arguments.last().copied().filter(|_| call.intrinsic == Some(Intrinsic::Lifetime))
}

/// Whether this is `llvm.lifetime.start`.
pub(crate) fn starts_lifetime(editor: &Editor, marker: Inst) -> bool {
    let context = editor.context();
    context.call(editor, marker).is_some_and(|call| context.is_call_of(&call, "llvm.lifetime.start"))
}

/// The metadata that tells alias analysis about an access.
pub(crate) fn alias_tags(attachments: Attachments) -> Attachments {
    attachments.filter(|kind, _| matches!(kind.bytes(), b"tbaa" | b"alias.scope" | b"noalias"))
}

/// The list of alias scopes that `inst` declares anew.
pub(crate) fn declared_scopes(editor: &Editor, inst: Inst) -> Option<Md> {
    let context = editor.context();
    let call =
        context.call(editor, inst).filter(|call| context.is_call_of(call, "llvm.experimental.noalias.scope.decl"))?;
    if let ConstKind::Metadata(list) = call.arguments.first()?.as_const()?.kind() { list.as_node() } else { None }
}

/// `tags` as they hold on the other side of a declaration of `scopes`.
pub(crate) fn tags_across(editor: &Editor, scopes: Md, tags: Attachments) -> Attachments {
    let metadata = &editor.context().metadata;
    let is_renewed = |list: Md| metadata.tuple(scopes).iter().any(|scope| metadata.tuple(list).contains(scope));
    tags.filter(|kind, list| !(matches!(kind.bytes(), b"alias.scope" | b"noalias") && is_renewed(list)))
}
