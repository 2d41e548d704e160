//! From one instruction to steps. A vector operation becomes one for each lane.

use smallvec::SmallVec;

use super::quick::{common_case, quick_step, spare};
use super::{Compiler, Missing};
use crate::intern::hash_of;
use crate::interpret::intrinsics::{self, Lanewise};
use crate::interpret::shape::Leaf;
use crate::interpret::step::{Address, Operation, Rare, Register, Step, Typed};
use crate::interpret::word::{Word, mask};
use crate::{BinaryOp, CastOp, Const, ConstKind, Flags, GepOffsets, Inst, IntPredicate, Op, RmwOp, Type, Value};

/// A larger value is loaded and stored in one general step.
const MAX_PARTS: usize = 16;
const LOADS: [fn(Register, Address) -> Step; 4] = [Step::Load1, Step::Load2, Step::Load4, Step::Load8];
const STORES: [fn(Register, Address) -> Step; 4] = [Step::Store1, Step::Store2, Step::Store4, Step::Store8];

pub(super) fn plain(op: Op) -> Operation {
    Operation::Instruction(op, Flags::empty())
}

impl Compiler<'_> {
    pub(super) fn instruction(&mut self, inst: Inst) -> Result<(), Missing> {
        let (code, layout) = (self.code, &self.program.module.context.layout);
        self.aim_at_cell(inst);
        let (op, to) = (code.op(inst), self.typed(inst)?);
        if op.signature().is_some() {
            return self.call(inst, to);
        }
        let cell = self.accessed_cell(inst);
        let operands: SmallVec<Typed, 4> =
            code.operands(inst).iter().map(|&operand| self.typed(operand)).collect::<Result<_, _>>()?;
        let offset =
            code.operands(inst).last().and_then(|last| last.as_inst()).map_or(0, |pointer| self.offsets[pointer]);
        match (op, &operands[..]) {
            (_, &[source, ..]) if self.forward(inst, source.0) => {}
            (Op::Load(_), &[from]) if cell.is_some() => self.copy(to.0, from.0, 1),
            (Op::Store(_), &[from, to]) if cell.is_some() => self.copy(to.0, from.0, 1),
            (Op::Load(_), &[address]) => {
                self.load(to, Address { base: address.0, offset })?;
                self.note_if_volatile(inst, address.0, to);
                self.confine_loaded(inst, to);
            }
            (Op::Store(_), &[value, address]) => self
                .store(value, Address { base: address.0, offset })
                .map(|()| self.note_if_volatile(inst, address.0, value))?,
            (Op::Alloca(..), _) if self.cells.contains(inst) => {}
            (Op::Alloca(ty, _), &[count]) => {
                // The inliner adds suffixes to a name, and a clash adds digits.
                let stem: Vec<u8> = code
                    .name(inst)
                    .iter()
                    .copied()
                    .take_while(|byte| *byte != b'.' && !byte.is_ascii_digit())
                    .collect();
                let size = layout.alloc_size(ty).ok_or_else(|| format!("memory for {ty}"))?;
                self.emit_rare(Rare::Alloca { to: to.0, count: count.0, size, identity: hash_of(stem) as u32 });
            }
            (Op::Gep(source), _) => self.address(inst, source, to)?,
            (Op::Cast(CastOp::BitCast), &[from]) => self.bitcast(to, from)?,
            (Op::Select, &[condition, if_true, if_false]) => self.select(to, condition, if_true.0, if_false.0)?,
            (Op::Freeze, &[from]) => (0..self.word_count(to.1))
                .for_each(|word| self.scalar(plain(op), (to.0 + word, Type::I64), &[(from.0 + word, Type::I64)])),
            (Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_), _) => {
                self.lanewise(Operation::Instruction(op, code.flags(inst)), to, &operands)
            }
            (Op::ExtractValue(path), &[whole]) => {
                self.copy(to.0, self.member(whole, path.indices()).0, self.word_count(to.1))
            }
            (Op::InsertValue(path), &[whole, part]) => {
                self.copy(to.0, whole.0, self.word_count(to.1));
                self.copy(self.member(to, path.indices()).0, part.0, self.word_count(part.1));
            }
            (Op::ExtractElement | Op::InsertElement | Op::ShuffleVector, _) => self.rearrange(inst, to, &operands)?,
            (Op::AtomicRmw(_, operation), &[address, value]) => {
                self.read_modify_write(operation, to, address.0, value)?
            }
            (Op::CmpXchg(..), &[address, expected, new]) => {
                let (old, is_equal, kept) =
                    ((to.0, new.1), self.member(to, &[1]), (self.temporary(self.word_count(new.1)), new.1));
                self.load(old, address.0)?;
                self.scalar(plain(Op::ICmp(IntPredicate::Eq)), is_equal, &[old, expected]);
                self.select(kept, is_equal, new.0, old.0)?;
                self.store(kept, address.0)?;
            }
            (Op::VaArg, &[list]) => {
                let (address, size) = (self.temporary(1), layout.alloc_size(to.1).ok_or("such a variable argument")?);
                self.emit_rare(Rare::NextArgument { to: address, list: list.0, size });
                self.load(to, address)?;
            }
            (Op::Fence(_), _) => {}
            _ => return Err(format!("'{}'", op.keyword())),
        }
        Ok(())
    }

    fn note_if_volatile(&mut self, inst: Inst, address: Register, value: Typed) {
        if self.code.flags(inst).contains(Flags::VOLATILE) {
            self.emit_rare(Rare::Volatile { address, value: value.0, words: self.word_count(value.1) });
            self.mark_stop(inst);
        }
    }

    /// Makes a loaded integer poison outside its `!range`. The gaps between several intervals are not checked.
    fn confine_loaded(&mut self, load: Inst, (value, ty): Typed) -> Option<()> {
        let bounds = self.program.module.context.metadata.tuple(self.code.attachments(load).get("range")?);
        let width = ty.int_width().filter(|&width| width <= 64)?;
        let (low, high) = (bounds.first()?.as_u64()?, bounds.last()?.as_u64()?);
        if low == 0 {
            let right = self.preset(&[Word::new(high & mask(width))]);
            self.emit(Step::Attempt {
                function: |bits, end| (bits < end).then_some(bits),
                to: value,
                left: value,
                right,
            });
        }
        self.emit_rare(Rare::Confine { value, width, low, high });
        Some(())
    }

    /// Where each word of a value is, if each is a whole power of two of bytes and they are few.
    fn simple_parts(&self, ty: Type, address: Address) -> Option<SmallVec<(u32, Address), MAX_PARTS>> {
        let part = |leaf: &Leaf| {
            let offset = address.offset.checked_add((leaf.offset / 8).try_into().ok()?)?;
            (matches!(leaf.width, 8 | 16 | 32 | 64) && leaf.offset.is_multiple_of(8))
                .then_some((leaf.width, Address { offset, ..address }))
        };
        self.leaves(ty).ok().filter(|leaves| leaves.len() <= MAX_PARTS)?.iter().map(part).collect()
    }

    pub(super) fn load(&mut self, (to, ty): Typed, address: impl Into<Address>) -> Result<(), Missing> {
        let address = address.into();
        match self.simple_parts(ty, address) {
            Some(parts) => (to..)
                .zip(parts)
                .for_each(|(to, (width, address))| self.emit(LOADS[width.ilog2() as usize - 3](to, address))),
            None => self.emit_rare(Rare::Load { to, address, leaves: self.leaves(ty)? }),
        }
        Ok(())
    }

    fn store(&mut self, (from, ty): Typed, address: impl Into<Address>) -> Result<(), Missing> {
        let address = address.into();
        match self.simple_parts(ty, address) {
            Some(parts) => (from..)
                .zip(parts)
                .for_each(|(from, (width, address))| self.emit(STORES[width.ilog2() as usize - 3](from, address))),
            None => self.emit_rare(Rare::Store { from, address, leaves: self.leaves(ty)? }),
        }
        Ok(())
    }

    fn bitcast(&mut self, to: Typed, from: Typed) -> Result<(), Missing> {
        let (targets, sources) = (self.leaves(to.1)?, self.leaves(from.1)?);
        if targets.iter().map(|leaf| leaf.width).eq(sources.iter().map(|leaf| leaf.width)) {
            self.copy(to.0, from.0, targets.len() as u32);
        } else {
            self.emit_rare(Rare::Bitcast { to: (to.0, targets), from: (from.0, sources) });
        }
        Ok(())
    }

    /// A member of an aggregate, or a lane of a vector.
    pub(super) fn member(&self, whole: Typed, path: &[u32]) -> Typed {
        path.iter().fold(whole, |(first, ty), &index| {
            let member = |index: u32| ty.member(index.into()).expect("the verifier checks paths");
            let before = match ty.kind() {
                crate::TypeKind::Struct { .. } => (0..index).map(|earlier| self.word_count(member(earlier))).sum(),
                _ => index * self.word_count(member(0)),
            };
            (first + before, member(index))
        })
    }

    /// A scalar stands for itself in every lane.
    pub(super) fn lane(&self, value: Typed, lane: u32) -> Typed {
        if value.1.is_vector() { self.member(value, &[lane]) } else { value }
    }

    pub(super) fn lanewise(&mut self, operation: Operation, to: Typed, operands: &[Typed]) {
        for lane in 0..to.1.lanes().map_or(1, |lanes| lanes.0) {
            let operands: SmallVec<Typed, 3> = operands.iter().map(|&operand| self.lane(operand, lane)).collect();
            self.scalar(operation, self.lane(to, lane), &operands);
        }
    }

    pub(super) fn scalar(&mut self, operation: Operation, to: Typed, operands: &[Typed]) {
        match quick_step(operation, to, operands) {
            Some(step) => self.emit(step),
            None => {
                if let Some(function) = common_case(operation, operands[0].1, to.1) {
                    self.emit(Step::Attempt {
                        function,
                        to: to.0,
                        left: operands[0].0,
                        right: operands[operands.len() - 1].0,
                    });
                }
                self.emit_rare(Rare::Compute { operation, to, operands: operands.into() });
            }
        }
    }

    fn select(&mut self, to: Typed, condition: Typed, if_true: Register, if_false: Register) -> Result<(), Missing> {
        let leaves = self.leaves(to.1)?;
        let words_per_lane = leaves.len() as u32 / condition.1.lanes().map_or(1, |lanes| lanes.0);
        for (word, leaf) in (0..).zip(leaves) {
            let (condition, spare) = (condition.0 + word / words_per_lane, 64 - leaf.width as u8);
            self.emit(Step::Select {
                to: to.0 + word,
                condition,
                if_true: if_true + word,
                if_false: if_false + word,
                spare,
            });
        }
        Ok(())
    }

    /// An offset that overflows against a flag is poison. Whether it leaves its object is checked only by an access.
    fn address(&mut self, inst: Inst, source: Type, to: Typed) -> Result<(), Missing> {
        let operands = self.code.operands(inst);
        let offsets = GepOffsets::new(&self.program.module.context.layout, source, &operands[1..])
            .ok_or("such a getelementptr")?;
        let constant = (offsets.constant != 0 || offsets.scaled.is_empty())
            .then(|| (Const::int(Type::I64, offsets.constant).into(), 1));
        let mut base = self.typed(operands[0])?;
        // The constants are added at once, and so that an address near null wraps no sooner than in its own order.
        let (first, last) = if offsets.constant > 0 { (constant, None) } else { (None, constant) };
        for (index, scale) in first.into_iter().chain(offsets.scaled).chain(last) {
            let (index, scale) = (self.typed(index)?, i32::try_from(scale).map_err(|_| "elements of 2 GB")?);
            for lane in 0..to.1.lanes().map_or(1, |lanes| lanes.0) {
                let (index, ty) = self.lane(index, lane);
                self.emit(Step::Index {
                    to: self.lane(to, lane).0,
                    base: self.lane(base, lane).0,
                    index,
                    scale,
                    spare: spare(ty),
                    is_signed: self.code.flags(inst).contains(Flags::NUSW),
                    is_unsigned: self.code.flags(inst).contains(Flags::NUW),
                });
            }
            base = to;
        }
        Ok(())
    }

    fn rearrange(&mut self, inst: Inst, to: Typed, operands: &[Typed]) -> Result<(), Missing> {
        let (vector, last) = (operands[0], self.code.operands(inst)[operands.len() - 1]);
        let (length, element) = (vector.1.lanes().map_or(0, |lanes| lanes.0), vector.1.scalar());
        let (words, poison) = (self.word_count(element), self.register(Const::poison(element))?);
        if self.code.op(inst) == Op::ShuffleVector {
            for lane in 0..to.1.lanes().map_or(0, |lanes| lanes.0) {
                let pick =
                    mask_lane(last, lane).map(|pick| self.lane(operands[(pick / length) as usize], pick % length).0);
                self.copy(self.lane(to, lane).0, pick.unwrap_or(poison), words);
            }
            return Ok(());
        }
        let is_insertion = operands.len() == 3;
        self.copy(to.0, if is_insertion { vector.0 } else { poison }, self.word_count(to.1));
        // Each lane is taken if the index is its number, which a constant index settles now.
        for lane in (0..length).filter(|&lane| last.as_int().is_none_or(|index| index.unsigned() == lane.into())) {
            let (target, source) =
                if is_insertion { (self.lane(to, lane), operands[1].0) } else { (to, self.lane(vector, lane).0) };
            let (index, is_chosen) = (operands[operands.len() - 1], (self.temporary(1), Type::I1));
            let number = self.typed(Const::int(index.1, lane.into()))?;
            self.scalar(plain(Op::ICmp(IntPredicate::Eq)), is_chosen, &[index, number]);
            self.select(target, is_chosen, source, target.0)?;
        }
        Ok(())
    }

    fn read_modify_write(
        &mut self,
        operation: RmwOp,
        old: Typed,
        address: Register,
        value: Typed,
    ) -> Result<(), Missing> {
        let name = match operation {
            RmwOp::Max => "smax",
            RmwOp::Min => "smin",
            other => other.keyword(),
        };
        self.load(old, address)?;
        if operation == RmwOp::Xchg {
            return self.store(value, address);
        }
        let new = (self.temporary(self.word_count(old.1)), old.1);
        self.lanewise(operation_named(name).ok_or_else(|| format!("'atomicrmw {name}'"))?, new, &[old, value]);
        self.store(new, address)
    }
}

/// A binary instruction, or an integer intrinsic such as `umax`.
pub(super) fn operation_named(name: &str) -> Option<Operation> {
    let intrinsic = || {
        intrinsics::integer(name)
            .filter(|found| found.1 == 2)
            .map(|found| Operation::Intrinsic(Lanewise::Integer(found.0)))
    };
    BinaryOp::from_keyword(name.as_bytes()).map(|op| plain(Op::Binary(op))).or_else(intrinsic)
}

/// `None` for a lane that is poison.
fn mask_lane(mask: Value, lane: u32) -> Option<u32> {
    let pick = match mask.as_const()?.kind() {
        ConstKind::Zero => return Some(0),
        ConstKind::Splat(pick) => pick,
        ConstKind::Aggregate(picks) => picks[lane as usize],
        _ => return None,
    };
    Some(pick.as_int()?.unsigned() as u32)
}
