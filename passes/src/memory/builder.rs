//! Instructions that do to a value in a register what a store and a load of other bytes or another type would.

use mini_ir::metadata::Attachments;
use mini_ir::{
    Access, Align, BinaryOp, CastOp, Const, DataLayout, Editor, Flags, Inst, NewInst, Op, Position, Type, Value,
};

use crate::simplify::simplify;

/// Wider values are not worth taking apart as integers.
const MAX_WIDTH: u64 = 1024;

/// Whether a value of this type is just the bytes that it occupies in memory, so that casts can reinterpret it.
pub(crate) fn is_plain_data(layout: &DataLayout, ty: Type) -> bool {
    (layout.is_plain_pointer(ty) || ty.scalar().is_int() || ty.scalar().is_float())
        && layout.width_of(ty).is_some_and(|width| width % 8 == 0 && width <= MAX_WIDTH)
}

/// Inserts instructions at one position, folding them where it can. The types that it reinterprets must be
/// [plain data](is_plain_data).
pub(crate) struct Builder<'b, 'e> {
    pub(crate) editor: &'b mut Editor<'e>,
    position: Position,
    /// The instruction whose work is being done.
    origin: Inst,
    /// What the names of the new values start with. If it is empty, they have none.
    stem: Vec<u8>,
}

impl<'b, 'e> Builder<'b, 'e> {
    pub(crate) fn before(editor: &'b mut Editor<'e>, origin: Inst) -> Self {
        Self::at(editor, Position::Before(origin), origin)
    }

    pub(crate) fn at(editor: &'b mut Editor<'e>, position: Position, origin: Inst) -> Self {
        Self { stem: editor.name(origin).to_vec(), editor, position, origin }
    }

    pub(crate) fn name_after(&mut self, value: impl Into<Value>) {
        self.stem = self.editor.name(value).to_vec();
    }

    /// Inserts `new` as it is.
    pub(crate) fn insert(&mut self, new: NewInst, suffix: &str) -> Inst {
        let is_named = !self.stem.is_empty() && !suffix.is_empty();
        let new = if is_named { new.named([&self.stem, suffix.as_bytes()].concat()) } else { new };
        self.editor.insert(self.position, new.standing_for(&[self.origin]))
    }

    pub(crate) fn compute(&mut self, op: Op, ty: Type, operands: &[Value], suffix: &str) -> Value {
        let inst = self.insert(NewInst::new(op, ty, operands), suffix);
        simplify(self.editor, inst).inspect(|_| self.editor.erase(inst)).unwrap_or(inst.into())
    }

    /// The address `offset` bytes on. Both must be in the same object.
    pub(crate) fn advance(&mut self, pointer: Value, offset: i64) -> Value {
        self.offset_address(pointer, offset, Flags::INBOUNDS)
    }

    pub(crate) fn offset_address(&mut self, pointer: Value, offset: i64, flags: Flags) -> Value {
        if offset == 0 {
            return pointer;
        }
        let ty = self.editor.type_of(pointer);
        let index = Const::int(Type::int(self.layout().index_width(ty)), offset);
        let address = NewInst::new(Op::Gep(Type::I8), ty, &[pointer, index.into()]).with_flags(flags);
        self.insert(address, ".sroa_idx").into()
    }

    pub(crate) fn load(&mut self, ty: Type, pointer: Value, align: Align, tags: Attachments, suffix: &str) -> Value {
        self.insert(NewInst::new(Op::Load(Access::plain(align)), ty, &[pointer]).with_attachments(tags), suffix).into()
    }

    pub(crate) fn store(&mut self, value: Value, pointer: Value, align: Align, tags: Attachments) {
        let store = NewInst::new(Op::Store(Access::plain(align)), Type::VOID, &[value, pointer]);
        self.insert(store.with_attachments(tags), "");
    }

    /// What a load of `ty` would read `offset` bytes into `whole`.
    pub(crate) fn extract(&mut self, whole: Value, offset: u64, ty: Type) -> Value {
        let from = self.editor.type_of(whole);
        if from == ty || self.width(from) == self.width(ty) {
            return self.convert(whole, ty);
        } else if let Some(lane) = self.lane_at(from, offset, ty) {
            let element = self.compute(Op::ExtractElement, from.scalar(), &[whole, lane], ".vec.extract");
            return self.convert(element, ty);
        }
        let whole = self.with_lanes_frozen(whole);
        let (bits, shift) = (self.bits_of(whole), self.shift(from, offset, ty));
        let shifted = if shift == 0 { bits } else { self.with_constant(BinaryOp::LShr, bits, shift, ".extract.shift") };
        let part = self.compute(Op::Cast(CastOp::Trunc), Type::int(self.width(ty)), &[shifted], ".extract.trunc");
        self.convert(part, ty)
    }

    /// What `whole` would be after a store of the narrower `part`, `offset` bytes into it.
    pub(crate) fn deposit(&mut self, whole: Value, offset: u64, part: Value) -> Value {
        let (ty, part_type) = (self.editor.type_of(whole), self.editor.type_of(part));
        if let Some(lane) = self.lane_at(ty, offset, part_type) {
            let part = self.with_lanes_frozen(part);
            let element = self.convert(part, ty.scalar());
            return self.compute(Op::InsertElement, ty, &[whole, element, lane], ".vec.insert");
        }
        // In memory, poison in one of the two would not spread to the other.
        let [old, new] = [whole, part].map(|value| {
            let frozen = self.compute(Op::Freeze, self.editor.type_of(value), &[value], ".fr");
            self.bits_of(frozen)
        });
        let (ones, wide) = (Const::int(self.editor.type_of(new), -1), self.editor.type_of(old));
        let (new, place) = (self.place(new, offset, ty), self.place(ones.into(), offset, ty));
        let mask = self.with_constant(BinaryOp::Xor, place, -1, "");
        let kept = self.compute(Op::Binary(BinaryOp::And), wide, &[old, mask], ".insert.mask");
        let merged = self.compute(Op::Binary(BinaryOp::Or), wide, &[kept, new], ".insert.insert");
        self.convert(merged, ty)
    }

    /// An integer as wide as `whole` that has `part` at byte `offset`, and zeros elsewhere.
    pub(crate) fn place(&mut self, part: Value, offset: u64, whole: Type) -> Value {
        let (bits, shift) = (self.bits_of(part), self.shift(whole, offset, self.editor.type_of(part)));
        let wide = self.compute(Op::Cast(CastOp::ZExt), Type::int(self.width(whole)), &[bits], ".insert.ext");
        if shift == 0 { wide } else { self.with_constant(BinaryOp::Shl, wide, shift, ".insert.shift") }
    }

    /// The value of type `ty` whose every byte is `byte`.
    pub(crate) fn fill(&mut self, byte: Value, ty: Type) -> Value {
        if byte.as_int().is_some_and(|byte| byte.is_zero()) {
            return Const::zero(ty).into();
        }
        let (width, mut filled) = (self.width(ty), 8);
        let mut bits =
            if width == filled { byte } else { self.compute(Op::Cast(CastOp::ZExt), Type::int(width), &[byte], "") };
        while filled < width {
            let shifted = self.with_constant(BinaryOp::Shl, bits, filled.into(), "");
            bits = self.compute(Op::Binary(BinaryOp::Or), Type::int(width), &[bits, shifted], ".isplat");
            filled *= 2;
        }
        self.convert(bits, ty)
    }

    /// The same bytes as another type of the same size.
    pub(crate) fn convert(&mut self, value: Value, ty: Type) -> Value {
        let from = self.editor.type_of(value);
        let (op, source) = match (from.is_pointer(), ty.is_pointer()) {
            _ if from == ty => return value,
            _ if value.as_const().is_some_and(Const::is_zero) => return Const::zero(ty).into(),
            (true, _) if ty.is_int() => (CastOp::PtrToInt, value),
            (_, true) => (CastOp::IntToPtr, self.bits_of(value)),
            (true, _) => (CastOp::BitCast, self.bits_of(value)),
            _ => (CastOp::BitCast, value),
        };
        self.compute(Op::Cast(op), ty, &[source], "")
    }

    /// For a vector whose lanes are about to be fused: in memory, poison in one would not spread to the others.
    fn with_lanes_frozen(&mut self, value: Value) -> Value {
        let ty = self.editor.type_of(value);
        if ty.is_vector() { self.compute(Op::Freeze, ty, &[value], ".fr") } else { value }
    }

    fn bits_of(&mut self, value: Value) -> Value {
        self.convert(value, Type::int(self.width(self.editor.type_of(value))))
    }

    fn with_constant(&mut self, op: BinaryOp, value: Value, constant: i64, suffix: &str) -> Value {
        let ty = self.editor.type_of(value);
        self.compute(Op::Binary(op), ty, &[value, Const::int(ty, constant).into()], suffix)
    }

    /// The index of the lane of `vector` that a `part` at `offset` exactly covers.
    fn lane_at(&self, vector: Type, offset: u64, part: Type) -> Option<Value> {
        let (width, bit) = (u64::from(self.width(vector.scalar())), offset * 8);
        (vector.is_vector() && width == self.width(part).into() && bit.is_multiple_of(width))
            .then(|| Const::int(Type::I32, (bit / width) as i64).into())
    }

    /// How many bits of `whole` are less significant than a `part` at byte `offset`.
    fn shift(&self, whole: Type, offset: u64, part: Type) -> i64 {
        let before = offset as i64 * 8;
        if self.layout().big_endian { i64::from(self.width(whole) - self.width(part)) - before } else { before }
    }

    fn width(&self, ty: Type) -> u32 {
        self.layout().width_of(ty).expect("plain data has a size") as u32
    }

    fn layout(&self) -> &'e DataLayout {
        &self.editor.context().layout
    }
}
