//! The numbers under which metadata nodes, attribute groups and unnamed values are printed.
//!
//! All are given in order of first use, as LLVM gives them, so the output does not depend on any handle's value.

use std::borrow::Cow;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use super::text::{NameWithin, put};
use crate::attributes::AttrSet;
use crate::code::Code;
use crate::constant::{Const, ConstKind};
use crate::debug::Gap;
use crate::intern::Symbol;
use crate::metadata::{Content, Md, MdOperand, Metadata, attachment_rank};
use crate::module::{Context, Function, GlobalId};
use crate::types::Type;
use crate::value::{Block, Inst, Value, ValueKind};

/// What some text names directly, in order.
#[derive(Default)]
pub(super) struct Mentions {
    pub(super) nodes: Vec<Md>,
    pub(super) groups: Vec<AttrSet>,
    /// The calls of intrinsics that the input did not declare.
    pub(super) spares: Vec<GlobalId>,
}

impl Mentions {
    pub(super) fn of_body(context: &Context, function: &Function) -> Self {
        let Function { id, code, debug } = function;
        let mut mentions = Self::default();
        mentions.nodes.reserve(if debug.is_empty() { 0 } else { code.inst_bound() });
        mentions.nodes.extend(debug.subprogram());
        mentions.nodes.extend(context.globals[*id].attachments.iter().map(|attachment| attachment.1));
        for block in code.blocks() {
            code.phis(block).for_each(|phi| mentions.add_instruction(context, function, phi));
            for inst in code.body(block) {
                for record in debug.records_in(Gap::before(code, inst)).map(|id| &debug[id]) {
                    mentions.nodes.push(record.subject);
                    mentions.nodes.extend(record.assignment.as_ref().map(|assignment| assignment.id));
                    mentions.nodes.push(record.location);
                }
                mentions.add_instruction(context, function, inst);
            }
        }
        mentions
    }

    #[inline(always)]
    fn add_instruction(&mut self, context: &Context, function: &Function, inst: Inst) {
        if let Some(signature) = function.code.op(inst).signature() {
            let operands = function.code.operands(inst);
            self.groups.extend((!signature.function.is_empty()).then_some(signature.function));
            self.spares
                .extend(operands[0].as_const().and_then(Const::as_global).filter(|&id| context.spares.is_added(id)));
            for constant in operands[1..].iter().filter_map(|operand| operand.as_const()) {
                if let ConstKind::Metadata(MdOperand::Node(node)) = constant.kind() {
                    self.nodes.push(node);
                }
            }
        }
        if let Some(location) = function.debug.location(inst).filter(|location| self.nodes.last() != Some(location)) {
            self.nodes.push(location);
        }
        all_attachments(function, inst).iter().for_each(|attachment| self.nodes.push(attachment.1));
    }
}

/// An instruction's attachments but `!dbg`. Those of the debug info override the code's.
#[inline(always)]
pub(super) fn all_attachments(function: &Function, inst: Inst) -> Cow<'static, [(Symbol, Md)]> {
    match (function.code.attachments(inst).entries(), function.debug.attachments(inst).entries()) {
        (only, []) | ([], only) => only.into(),
        (of_code, of_debug) => overridden(of_code, of_debug).into(),
    }
}

fn overridden(of_code: &[(Symbol, Md)], of_debug: &[(Symbol, Md)]) -> Vec<(Symbol, Md)> {
    let kept = of_code.iter().filter(|entry| of_debug.iter().all(|other| other.0 != entry.0));
    let mut all: Vec<_> = of_debug.iter().chain(kept).copied().collect();
    all.sort_by_key(|entry| attachment_rank(entry.0));
    all
}

#[derive(Default)]
pub(super) struct Numbering {
    /// Each node's number plus one.
    node_numbers: SecondaryMap<Md, u32>,
    pub(super) nodes: Vec<Md>,
    group_numbers: FxHashMap<AttrSet, usize>,
    pub(super) groups: Vec<AttrSet>,
}

impl Numbering {
    /// With room for all of a module's nodes.
    pub(super) fn with_room_for(metadata: &Metadata) -> Self {
        let mut numbering = Self { nodes: Vec::with_capacity(metadata.bound()), ..Self::default() };
        numbering.node_numbers.resize(metadata.bound());
        numbering
    }

    #[inline]
    pub(super) fn node(&self, id: Md) -> Option<u32> {
        self.node_numbers[id].checked_sub(1)
    }

    pub(super) fn group(&self, set: AttrSet) -> usize {
        self.group_numbers[&set]
    }

    pub(super) fn add_group(&mut self, set: AttrSet) {
        if !set.is_empty() {
            self.group_numbers.entry(set).or_insert_with(|| {
                self.groups.push(set);
                self.groups.len() - 1
            });
        }
    }

    /// Numbers the roots, and the nodes behind each for which `follow` holds. Expressions are written inline.
    pub(super) fn add_nodes(
        &mut self,
        metadata: &Metadata,
        roots: impl IntoIterator<Item = Md>,
        follow: impl Fn(&Content) -> bool,
    ) {
        let mut stack = Vec::new();
        for root in roots {
            let mut root = Some(root);
            while let Some(id) = root.take().or_else(|| stack.pop()) {
                if self.node_numbers[id] != 0 || matches!(metadata[id].content, Content::Expression(_)) {
                    continue;
                }
                self.nodes.push(id);
                self.node_numbers[id] = self.nodes.len() as u32;
                if follow(&metadata[id].content) {
                    let first_child = stack.len();
                    metadata[id].for_each_child(|child| {
                        if self.node_numbers[child] == 0 {
                            stack.push(child);
                        }
                    });
                    stack[first_child..].reverse();
                }
            }
        }
    }
}

/// The number of what is in no block, which only a faulty pass leaves in use.
const ERASED: u32 = u32::MAX;

/// How a function's values and blocks are spelt: by name, or by the number that an unnamed one is printed under.
pub struct Labels<'a> {
    pub(super) code: &'a Code,
    arguments: Vec<u32>,
    blocks: Vec<u32>,
    insts: Vec<u32>,
}

impl<'a> Labels<'a> {
    pub fn new(code: &'a Code) -> Self {
        let mut next = 0..;
        let mut number = |value: Value| if code.name_of(value).is_none() { next.next().unwrap_or(0) } else { 0 };
        let arguments = code.arguments().map(&mut number).collect();
        let (mut blocks, mut insts) = (vec![ERASED; code.block_bound()], vec![ERASED; code.inst_bound()]);
        for block in code.blocks() {
            blocks[block.index()] = number(block.into());
            code.insts(block).for_each(|inst| {
                insts[inst.index()] = if code.type_of(inst) == Type::VOID { 0 } else { number(inst.into()) };
            });
        }
        Self { code, arguments, blocks, insts }
    }

    /// Appends a local's name or number, without the sigil.
    #[inline]
    pub(super) fn append(&self, value: Value, out: &mut Vec<u8>) {
        if let Some(name) = self.code.name_of(value) {
            let (text, length) = self.code.names.text_from(name);
            return put!(*out, NameWithin(text, length));
        }
        let number = match value.kind() {
            ValueKind::Inst(inst) => self.insts[inst.index()],
            ValueKind::Argument(index) => self.arguments[index as usize],
            ValueKind::Block(block) => self.blocks[block.index()],
            ValueKind::Const(_) => unreachable!("a constant has no label"),
        };
        if number == ERASED { put!(*out, "<erased>") } else { put!(*out, number) }
    }

    /// A block as it is written in a branch, such as `%entry`.
    pub fn block(&self, block: Block) -> String {
        let mut out = vec![b'%'];
        self.append(block.into(), &mut out);
        String::from_utf8_lossy(&out).into_owned()
    }
}
