//! Reading constants as memory: loads from constant globals, and bit casts.

use smallvec::SmallVec;

use crate::constant::{Const, ConstKind};
use crate::instruction::{CastOp, Flags, Op};
use crate::int::Int;
use crate::module::{Context, GlobalKind};
use crate::types::{Type, TypeKind};

/// Wider values are not put together from bytes.
const MAX_BYTES: u64 = 64;

impl Context {
    /// What the global at `base` holds whenever the program runs.
    pub fn constant_contents(&self, base: Const) -> Option<Const> {
        let global = &self.globals[base.as_global()?];
        match global.kind {
            GlobalKind::Variable { constant: true, externally_initialized: false, initializer, .. } => {
                initializer.filter(|_| !self.is_interposable(global))
            }
            _ => None,
        }
    }

    /// What a load of `ty` gives, `offset` bytes from `pointer`.
    pub fn fold_load(&self, pointer: Const, offset: i64, ty: Type) -> Option<Const> {
        let (base, start, _) = self.split_address(pointer);
        self.read_constant(self.constant_contents(base)?, start.checked_add(offset)?.try_into().ok()?, ty)
    }

    /// What a load of `ty` gives, `offset` bytes into memory that holds `contents`.
    pub fn read_constant(&self, mut contents: Const, mut offset: u64, ty: Type) -> Option<Const> {
        let size = self.layout.store_size(ty)?;
        (offset.checked_add(size)? <= self.layout.store_size(contents.ty())?).then_some(())?;
        while !(offset == 0 && contents.ty() == ty)
            && let Some((member, start)) = self.member_around(contents, offset)
            && offset - start + size <= self.layout.store_size(member.ty())?
        {
            (contents, offset) = (member, offset - start);
        }
        match contents.kind() {
            _ if offset == 0 && contents.ty() == ty => Some(contents),
            kind @ (ConstKind::Undef | ConstKind::Poison) => Some(Const::new(ty, kind)),
            _ if contents.is_zero() && ty != Type::X86_AMX => Some(Const::zero(ty)),
            _ if contents.ty().is_pointer()
                && ty.is_int()
                && self.layout.width_of(ty) == self.layout.width_of(contents.ty()) =>
            {
                self.fold(Op::Cast(CastOp::PtrToInt), Flags::empty(), ty, &[contents])
            }
            _ if size <= MAX_BYTES => {
                let bytes = (offset..offset + size).map(|at| self.byte_at(contents, at));
                self.assemble(ty, &bytes.collect::<Option<SmallVec<u8, 16>>>()?)
            }
            _ => None,
        }
    }

    pub(super) fn reinterpret(&self, source: Const, ty: Type) -> Option<Const> {
        match source.as_bits() {
            _ if source.ty() == ty => Some(source),
            _ if [ty, source.ty()].iter().any(|&ty| ty == Type::X86_AMX || is_double_double(ty)) => None,
            Some(bits) if !ty.is_vector() => Some(Const::from_bits(ty, bits)),
            _ if source.is_zero() || source.is_undefined() => {
                Some(if source.is_zero() { Const::zero(ty) } else { Const::new(ty, source.kind()) })
            }
            _ => self.read_constant(source, 0, ty),
        }
    }

    /// The distance between the members of an array, or of a vector of whole bytes.
    fn stride(&self, ty: Type) -> Option<u64> {
        match ty.kind() {
            TypeKind::Array { element, .. } => self.layout.alloc_size(element),
            TypeKind::Vector { element, .. } => self.whole_bytes(element),
            _ => None,
        }
    }

    fn whole_bytes(&self, ty: Type) -> Option<u64> {
        self.layout.width_of(ty).filter(|width| width % 8 == 0 && !is_double_double(ty)).map(|width| width / 8)
    }

    /// The last member that starts no later than `offset`, and where it does.
    fn member_around(&self, outer: Const, offset: u64) -> Option<(Const, u64)> {
        let ty = outer.ty();
        let TypeKind::Struct { fields, .. } = ty.kind() else {
            let index = offset.checked_div(self.stride(ty)?)?;
            return Some((outer.member(index)?, index * self.stride(ty)?));
        };
        let (mut low, mut high) = (0, fields.len());
        while high - low > 1 {
            let middle = low.midpoint(high);
            *(if self.layout.field_offset(ty, middle)? <= offset { &mut low } else { &mut high }) = middle;
        }
        Some((outer.member(low as u64)?, self.layout.field_offset(ty, low)?))
    }

    /// Padding and undefined bytes read as zero.
    fn byte_at(&self, mut contents: Const, mut offset: u64) -> Option<u8> {
        while let Some((member, start)) = self.member_around(contents, offset) {
            (contents, offset) = (member, offset - start);
        }
        if contents.is_zero() || contents.is_undefined() || offset >= self.layout.store_size(contents.ty())? {
            return Some(0);
        }
        let size = self.whole_bytes(contents.ty())?;
        let place = if self.layout.big_endian { size - 1 - offset } else { offset };
        Some((contents.as_bits()?.unsigned() >> (8 * place)) as u8)
    }

    fn assemble(&self, ty: Type, bytes: &[u8]) -> Option<Const> {
        if ty.is_vector() {
            let stride = self.stride(ty)? as usize;
            return Const::from_members(ty, |lane| {
                self.assemble(ty.scalar(), &bytes[lane as usize * stride..][..stride])
            });
        }
        let size = self.whole_bytes(ty).filter(|&size| size <= 16 && !ty.is_aggregate())?;
        let mut ordered = SmallVec::<u8, 16>::from(bytes);
        if !self.layout.big_endian {
            ordered.reverse();
        }
        let bits = Int::new(size as u32 * 8, ordered.iter().fold(0, |high, &byte| high << 8 | i128::from(byte)));
        if ty.is_pointer() {
            return self.fold(Op::Cast(CastOp::IntToPtr), Flags::empty(), ty, &[bits.into()]);
        }
        Some(Const::from_bits(ty, bits))
    }
}

/// Its halves lie in memory in an order of their own.
fn is_double_double(ty: Type) -> bool {
    ty.scalar().kind() == TypeKind::Float(crate::FloatKind::PpcFp128)
}
