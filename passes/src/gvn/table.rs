//! The expressions seen so far, and the values that compute them.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, entity_impl};
use mini_ir::cfg::DomTree;
use mini_ir::{BinaryOp, Block, Const, Editor, GepOffsets, Inst, Op, Type, Value, ValueKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::memory::is_movable;

/// How many of an expression's latest values are considered. A dominating one is usually the very last.
const MAX_CANDIDATES: usize = 8;

/// A state of memory, named by the write or the join that began it.
pub(super) type Epoch = Option<Value>;

/// Instructions with equal keys have equal values, unless flags or metadata make one of them poison.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Key {
    op: Op,
    ty: Type,
    operands: SmallVec<Value, 4>,
    /// For a call that reads memory. For a phi, its block.
    epoch: Epoch,
}

impl Key {
    /// The key of `inst`, which must write no memory, if it had these operands.
    pub(super) fn of(editor: &Editor, inst: Inst, operands: &[Value], epoch: Epoch) -> Option<Self> {
        let (op, ty) = (editor.op(inst), editor.type_of(inst));
        (ty.is_sized() && !op.is_terminator() && !op.is_pad()).then_some(())?;
        match op {
            Op::Load(_) => None,
            Op::Call(_) => is_movable(editor, inst, &editor.context().call(editor, inst)?)
                .then(|| Self { epoch, ..Self::new(op, ty, operands) }),
            Op::Phi => {
                let mut entries: SmallVec<&[Value], 4> = operands.chunks(2).collect();
                entries.sort_unstable_by_key(|entry| entry[1].as_block());
                let operands = entries.iter().map(|entry| entry[0]).collect();
                Some(Self { op, ty, operands, epoch: Some(editor.block_of(inst).into()) })
            }
            // The same offset is the same address, whatever the types that spell it.
            Op::Gep(source) if ty.is_pointer() && goes_straight(&operands[1..]) => {
                let offset = GepOffsets::new(&editor.context().layout, source, &operands[1..]);
                let bytes =
                    offset.map(|offset| SmallVec::from([operands[0], Const::int(Type::I64, offset.constant).into()]));
                Some(bytes.map_or_else(
                    || Self::new(op, ty, operands),
                    |operands| Self { op: Op::Gep(Type::VOID), ty, operands, epoch },
                ))
            }
            _ => Some(Self::new(op, ty, operands)),
        }
    }

    /// Orders the operands where their order does not matter.
    pub(super) fn new(op: Op, ty: Type, operands: &[Value]) -> Self {
        use BinaryOp::*;
        let mut key = Self { op, ty, operands: SmallVec::from(operands), epoch: None };
        let swapped = match op {
            Op::Binary(Add | Mul | And | Or | Xor | FAdd | FMul) => op,
            Op::ICmp(predicate) => Op::ICmp(predicate.swapped()),
            _ => return key,
        };
        if rank(operands[0]) > rank(operands[1]) {
            key.op = swapped;
            key.operands.swap(0, 1);
        }
        key
    }
}

/// Whether constant indices lead to their address with no detour that a flag could turn into poison.
fn goes_straight(indices: &[Value]) -> bool {
    let least = if indices.len() == 1 { i32::MIN } else { 0 };
    indices.iter().all(|index| index.as_i64().is_some_and(|index| (least.into()..=i32::MAX.into()).contains(&index)))
}

fn rank(value: Value) -> (u8, u32) {
    match value.kind() {
        ValueKind::Inst(inst) => (0, inst.as_u32()),
        ValueKind::Argument(index) => (1, index),
        ValueKind::Const(_) | ValueKind::Block(_) => (2, 0),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct CandidateId(u32);
entity_impl!(CandidateId);

struct Candidate {
    value: Value,
    home: Block,
    /// The one before it with the same key.
    earlier: PackedOption<CandidateId>,
}

pub(super) struct Table {
    latest: FxHashMap<Key, CandidateId>,
    candidates: PrimaryMap<CandidateId, Candidate>,
}

impl Table {
    pub(super) fn with_capacity(expressions: usize) -> Self {
        let latest = FxHashMap::with_capacity_and_hasher(expressions, Default::default());
        Self { latest, candidates: PrimaryMap::with_capacity(expressions) }
    }

    /// Notes that the expression has `value` from now on in `block`, and in all that it dominates.
    pub(super) fn add(&mut self, key: Key, value: Value, block: Block) {
        let earlier = self.latest.insert(key, self.candidates.next_key()).into();
        self.candidates.push(Candidate { value, home: block, earlier });
    }

    /// The expression's value as far as `block` has been visited.
    pub(super) fn find(&self, editor: &Editor, dominators: &DomTree, key: &Key, block: Block) -> Option<Value> {
        let latest = &self.candidates[*self.latest.get(key)?];
        std::iter::successors(Some(latest), |later| Some(&self.candidates[later.earlier.expand()?]))
            .take(MAX_CANDIDATES)
            .find(|candidate| dominators.dominates(candidate.home, block) && !editor.is_erased(candidate.value))
            .map(|candidate| candidate.value)
    }
}
