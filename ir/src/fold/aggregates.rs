//! Folding vectors lane by lane, and taking constant aggregates apart and together.

use super::Constants;
use crate::constant::{Const, ConstKind};
use crate::instruction::Op;
use crate::types::Type;

/// Larger aggregates are not rebuilt member by member.
const MAX_MEMBERS: u64 = 1024;

impl Const {
    /// A member of a constant struct, array or vector.
    pub fn member(self, index: u64) -> Option<Self> {
        let ty = self.ty().member(index).filter(|_| self.ty().member_count().is_none_or(|count| index < count))?;
        match self.kind() {
            kind @ (ConstKind::Zero | ConstKind::Undef | ConstKind::Poison) => Some(Self::new(ty, kind)),
            ConstKind::Bytes(bytes) => Some(Self::int(ty, bytes[index as usize].into())),
            ConstKind::Aggregate(members) => Some(members[index as usize]),
            ConstKind::Splat(lane) => Some(lane),
            _ => None,
        }
    }

    /// What every lane of a vector holds. A scalar is its own lane.
    #[inline]
    pub fn uniform_lane(self) -> Option<Self> {
        match self.kind() {
            _ if !self.ty().is_vector() => Some(self),
            ConstKind::Aggregate(_) => None,
            _ => self.member(0),
        }
    }

    /// Whether no part can be `undef` or `poison`. Deep aggregates are not looked into.
    pub fn is_fully_defined(self) -> bool {
        match self.kind() {
            ConstKind::Undef | ConstKind::Poison | ConstKind::Expr { .. } => false,
            ConstKind::Aggregate(members) => self.ty().depth() <= 2 && members.iter().all(|x| x.is_fully_defined()),
            ConstKind::Splat(lane) => lane.is_fully_defined(),
            _ => true,
        }
    }

    pub(super) fn from_members(ty: Type, member: impl FnMut(u64) -> Option<Self>) -> Option<Self> {
        let count = ty.member_count().filter(|&count| count <= MAX_MEMBERS)?;
        Some(Self::new(ty, ConstKind::Aggregate(&(0..count).map(member).collect::<Option<Constants>>()?)))
    }

    fn with_member_at(self, path: &[u32], new: Self) -> Option<Self> {
        let Some((&first, rest)) = path.split_first() else { return Some(new) };
        Self::from_members(self.ty(), |index| {
            if index == first.into() { self.member(index)?.with_member_at(rest, new) } else { self.member(index) }
        })
    }
}

/// Applies `scalar` to each lane if `ty` is a vector, and else to the operands themselves.
pub(super) fn lanewise(
    ty: Type,
    operands: &[Const],
    scalar: impl Fn(Type, &[Const]) -> Option<Const>,
) -> Option<Const> {
    if !ty.is_vector() {
        return scalar(ty, operands);
    }
    if let Some(lanes) = operands.iter().map(|operand| operand.uniform_lane()).collect::<Option<Constants>>() {
        let lane = scalar(ty.scalar(), &lanes)?;
        let has_splat = lane.as_bits().is_some() || lane.is_undefined();
        return if has_splat {
            Some(Const::new(ty, ConstKind::Splat(lane)))
        } else {
            Const::from_members(ty, |_| Some(lane))
        };
    }
    Const::from_members(ty, |index| {
        let lane = |operand: &Const| if operand.ty().is_vector() { operand.member(index) } else { Some(*operand) };
        scalar(ty.scalar(), &operands.iter().map(lane).collect::<Option<Constants>>()?)
    })
}

pub(super) fn fold(op: Op, ty: Type, operands: &[Const]) -> Option<Const> {
    // `None` within is an index that gives poison.
    let lane_index = |vector: Const, index: Const| {
        let (length, scalable) = vector.ty().lanes()?;
        let index = if index.is_undefined() { u128::MAX } else { index.as_int()?.unsigned() };
        if index < length.into() { Some(Some(index as u32)) } else { (!scalable).then_some(None) }
    };
    match (op, operands) {
        (Op::ExtractValue(path), &[aggregate]) => {
            path.indices().iter().try_fold(aggregate, |outer, &index| outer.member(index.into()))
        }
        (Op::InsertValue(path), &[aggregate, member]) => aggregate.with_member_at(path.indices(), member),
        (Op::ExtractElement, &[vector, index]) => {
            lane_index(vector, index)?.map_or(Some(Const::poison(ty)), |index| vector.member(index.into()))
        }
        (Op::InsertElement, &[vector, lane, index]) => {
            lane_index(vector, index)?.map_or(Some(Const::poison(ty)), |index| vector.with_member_at(&[index], lane))
        }
        (Op::ShuffleVector, &[left, right, mask]) => {
            let length = left.ty().member_count()?;
            Const::from_members(ty, |lane| match mask.member(lane)?.as_int().map(|index| index.unsigned() as u64) {
                None => Some(Const::poison(ty.scalar())),
                Some(index) if index < length => left.member(index),
                Some(index) => right.member(index - length),
            })
        }
        _ => None,
    }
}
