//! The values of constants, in registers and in memory.

use smallvec::SmallVec;

use super::memory::{Allocation, Region, address_of};
use super::shape::{self, leaves, member_offset};
use super::step::Operation;
use super::word::{Word, mask};
use super::{Program, arithmetic};
use crate::{Block, Const, ConstKind, GepOffsets, GlobalId, GlobalKind, Op, Value};

/// An alias that leads through more aliases than this is circular.
const MAX_ALIASES: u32 = 64;

pub(super) type Words = SmallVec<Word, 4>;

/// A block's address lies within its function's.
pub(super) fn block_address(function: GlobalId, block: Block) -> u64 {
    address_of(Region::Global, function.as_u32() as usize) + 1 + u64::from(block.as_u32())
}

impl Program<'_> {
    /// `None` if the constant is beyond the interpreter.
    pub(super) fn words_of(&self, constant: Const) -> Option<Words> {
        self.evaluate(constant, MAX_ALIASES)
    }

    fn evaluate(&self, constant: Const, aliases: u32) -> Option<Words> {
        let (context, ty) = (&self.module.context, constant.ty());
        let parts = leaves(&context.layout, ty)?;
        let each = |word: &dyn Fn(&shape::Leaf) -> Word| Some(parts.iter().map(word).collect());
        let of_bits = |bits: u128| each(&|leaf| Word::new((bits >> leaf.offset) as u64));
        match constant.kind() {
            ConstKind::Int(int) => of_bits(int.unsigned()),
            ConstKind::Float(bits) => of_bits(bits),
            ConstKind::WideInt(bytes) => {
                let byte =
                    |at: u64| bytes.get(at as usize).copied().unwrap_or((*bytes.last().unwrap_or(&0) as i8 >> 7) as u8);
                each(&|leaf| {
                    Word::new(
                        u64::from_le_bytes(std::array::from_fn(|at| byte(leaf.offset / 8 + at as u64)))
                            & mask(leaf.width),
                    )
                })
            }
            ConstKind::Zero | ConstKind::Metadata(_) => each(&|_| Word::new(0)),
            ConstKind::Undef => each(&|leaf| Word::undef(leaf.width)),
            ConstKind::Poison => each(&|leaf| Word::poison(leaf.width)),
            ConstKind::Bytes(bytes) => Some(bytes.iter().map(|&byte| Word::new(byte.into())).collect()),
            ConstKind::Aggregate(members) => members.iter().try_fold(Words::new(), |mut words, &member| {
                words.extend(self.evaluate(member, aliases)?);
                Some(words)
            }),
            ConstKind::Splat(lane) => {
                Some(self.evaluate(lane, aliases)?.into_iter().cycle().take(parts.len()).collect())
            }
            ConstKind::Global(id) => match context.globals[id].kind {
                GlobalKind::Alias { aliasee, .. } => self.evaluate(aliasee, aliases.checked_sub(1)?),
                _ if context.globals[id].linkage == crate::Linkage::ExternWeak => of_bits(0),
                _ => of_bits(address_of(Region::Global, id.as_u32() as usize).into()),
            },
            ConstKind::Address(_, function) => self.evaluate(function, aliases),
            ConstKind::BlockAddress { function, label } => {
                of_bits(block_address(function, self.module.body_of(function)?.code.labelled_block(label)?).into())
            }
            ConstKind::Expr { op: Op::Gep(source), operands: [base, indices @ ..], .. } if ty.is_pointer() => {
                let indices: Vec<Value> = indices.iter().map(|&index| index.into()).collect();
                let offsets =
                    GepOffsets::new(&context.layout, source, &indices).filter(|offsets| offsets.scaled.is_empty())?;
                let base = self.evaluate(*base, aliases)?[0];
                Some(SmallVec::from([if base.undefined == 0 {
                    Word::new(base.bits.wrapping_add_signed(offsets.constant))
                } else {
                    base
                }]))
            }
            ConstKind::Expr { op: op @ (Op::Binary(_) | Op::Cast(_)), flags, operands, .. } if !ty.is_vector() => {
                let values: Vec<Words> =
                    operands.iter().map(|&operand| self.evaluate(operand, aliases)).collect::<Option<_>>()?;
                let typed: Vec<_> =
                    values.iter().zip(operands).map(|(words, operand)| (&words[..], operand.ty())).collect();
                (typed.iter().all(|operand| !operand.1.is_vector())).then_some(())?;
                arithmetic::compute(Operation::Instruction(op, flags), ty, &typed).ok()
            }
            ConstKind::Expr { .. } | ConstKind::PtrAuth(_) | ConstKind::InlineAsm { .. } => None,
        }
    }

    /// Writes an initialiser into memory that is all zeros. If `is_strict`, what it leaves undefined stays so.
    pub(super) fn lay_out(
        &self,
        constant: Const,
        target: &mut Allocation,
        offset: usize,
        is_strict: bool,
    ) -> Option<()> {
        let (layout, ty) = (&self.module.context.layout, constant.ty());
        match constant.kind() {
            ConstKind::Undef | ConstKind::Poison if is_strict => {
                target.undefined[offset..][..layout.store_size(ty)? as usize].fill(u8::MAX)
            }
            // A loader fills the gaps with zeros, and programs compare and hash them.
            ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => {}
            ConstKind::Bytes(bytes) => target.bits[offset..][..bytes.len()].copy_from_slice(bytes),
            ConstKind::Aggregate(members) if !ty.is_vector() => {
                for (index, &member) in members.iter().enumerate() {
                    self.lay_out(
                        member,
                        target,
                        offset + (member_offset(layout, ty, index as u64)? / 8) as usize,
                        is_strict,
                    )?;
                }
            }
            _ => target.set_words(
                offset,
                layout.store_size(ty)? as usize,
                &shape::pack(&leaves(layout, ty)?, &self.words_of(constant)?),
            ),
        }
        Some(())
    }
}
