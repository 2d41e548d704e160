//! The numbers under which metadata nodes, attribute groups and unnamed values are printed.
//!
//! All are given in order of first use, as LLVM gives them, so the output does not depend on any handle's value.

use cranelift_entity::{EntityRef, SecondaryMap};
use fxhash::FxHashMap;
use smallvec::SmallVec;

use super::text::{Name, put};
use crate::attributes::AttrSet;
use crate::code::Code;
use crate::constant::ConstKind;
use crate::debug::Gap;
use crate::intern::Symbol;
use crate::metadata::{Attachments, Content, Md, MdOperand, Metadata, attachment_rank};
use crate::module::{Context, Function};
use crate::types::Type;
use crate::value::{Block, Inst, Value, ValueKind};

/// The nodes and attribute groups that some text names directly, in order.
#[derive(Default)]
pub(super) struct Mentions {
    pub(super) nodes: Vec<Md>,
    pub(super) groups: Vec<AttrSet>,
}

impl Mentions {
    pub(super) fn of_body(context: &Context, function: &Function) -> Self {
        let Function { id, code, debug } = function;
        let mut nodes = Vec::from_iter(debug.subprogram());
        nodes.extend(context.globals[*id].attachments.iter().map(|attachment| attachment.1));
        let mut groups = Vec::new();
        for inst in code.all_insts() {
            let op = code.op(inst);
            if op != crate::Op::Phi {
                for record in debug.records_in(Gap::before(code, inst)).map(|id| &debug[id]) {
                    nodes.push(record.subject);
                    nodes.extend(record.assignment.as_ref().map(|assignment| assignment.id));
                    nodes.push(record.location);
                }
            }
            if let Some(signature) = op.signature() {
                groups.push(signature.function);
                let constants = code.operands(inst).iter().filter_map(|operand| operand.as_const());
                nodes.extend(constants.filter_map(|constant| match constant.kind() {
                    ConstKind::Metadata(MdOperand::Node(node)) => Some(node),
                    _ => None,
                }));
            }
            nodes.extend(debug.location(inst));
            nodes.extend(all_attachments(function, inst).iter().map(|attachment| attachment.1));
        }
        Self { nodes, groups }
    }
}

/// An instruction's attachments but `!dbg`. Those of the debug info override the code's.
#[inline]
pub(super) fn all_attachments(function: &Function, inst: Inst) -> SmallVec<[(Symbol, Md); 4]> {
    let (of_code, of_debug) = (function.code.attachments(inst), function.debug.attachments(inst));
    let mut all = SmallVec::from_slice(of_debug.entries());
    all.extend(
        of_code.entries().iter().copied().filter(|entry| of_debug.entries().iter().all(|other| other.0 != entry.0)),
    );
    if of_debug != Attachments::NONE {
        all.sort_by_key(|entry: &(Symbol, Md)| attachment_rank(entry.0));
    }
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
            stack.push(root);
            while let Some(id) = stack.pop() {
                if self.node_numbers[id] != 0 || matches!(metadata[id].content, Content::Expression(_)) {
                    continue;
                }
                self.nodes.push(id);
                self.node_numbers[id] = self.nodes.len() as u32;
                if follow(&metadata[id].content) {
                    let first_child = stack.len();
                    metadata[id].for_each_child(|child| stack.extend((self.node_numbers[child] == 0).then_some(child)));
                    stack[first_child..].reverse();
                }
            }
        }
    }
}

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
        let mut number = |value: Value| if code.name(value).is_empty() { next.next().unwrap_or(0) } else { 0 };
        let arguments = code.arguments().map(&mut number).collect();
        let (mut blocks, mut insts) = (vec![0; code.block_bound()], vec![0; code.inst_bound()]);
        for block in code.blocks() {
            blocks[block.index()] = number(block.into());
            code.insts(block)
                .filter(|&inst| code.type_of(inst) != Type::VOID)
                .for_each(|inst| insts[inst.index()] = number(inst.into()));
        }
        Self { code, arguments, blocks, insts }
    }

    /// Appends a local's name or number, without the sigil.
    #[inline]
    pub(super) fn append(&self, value: Value, out: &mut Vec<u8>) {
        match (self.code.name(value), value.kind()) {
            _ if self.code.is_erased(value) => put!(*out, "<erased>"),
            ([], ValueKind::Inst(inst)) => put!(*out, self.insts[inst.index()]),
            ([], ValueKind::Argument(index)) => put!(*out, self.arguments[index as usize]),
            ([], ValueKind::Block(block)) => put!(*out, self.blocks[block.index()]),
            (name, _) => put!(*out, Name(name)),
        }
    }

    /// A block as it is written in a branch, such as `%entry`.
    pub fn block(&self, block: Block) -> String {
        let mut out = vec![b'%'];
        self.append(block.into(), &mut out);
        String::from_utf8_lossy(&out).into_owned()
    }
}
