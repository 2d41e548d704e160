//! Gives each piece an alloca, and makes every access of the old alloca go to the pieces that it covers.
//!
//! A piece that has a type is only ever loaded and stored whole, so that it can be promoted.

use std::ops::Range;

use mini_ir::debug::ObjectPiece;
use mini_ir::metadata::Attachments;
use mini_ir::{
    Align, AttrSet, Attribute, BinaryOp, Const, Editor, Inst, NewInst, Op, Position, Signature, SignatureData, Symbol,
    Type, TypeKind, Value,
};

use super::pieces::Piece;
use super::slices::{Kind, Slice, Uses, other_side};
use crate::memory::{Builder, alias_tags, starts_lifetime};

/// A piece with its alloca.
struct Home<'a> {
    piece: &'a Piece,
    address: Value,
    align: Align,
}

/// The bytes that one slice and one piece share.
struct Part<'a> {
    home: &'a Home<'a>,
    size: u64,
    in_piece: u64,
    in_slice: u64,
}

pub(super) fn rewrite(editor: &mut Editor, uses: &Uses, pieces: &[Piece]) {
    editor.debug(|view| {
        let addresses = uses.addresses.iter().chain([&uses.alloca]).map(|&address| address.into());
        view.lower_assignments(&addresses.collect::<Vec<_>>());
    });
    let homes: Vec<Home> = pieces.iter().map(|piece| allocate(editor, uses, piece)).collect();
    let mut left_over = Vec::new();
    for slice in &uses.slices {
        let first = homes.partition_point(|home| home.piece.bytes.end <= slice.bytes.start);
        let covered = homes[first..].iter().take_while(|home| home.piece.bytes.start < slice.bytes.end);
        let parts: Vec<Part> = covered.map(|home| Part::new(home, &slice.bytes)).collect();
        left_over.extend(other_side(editor, slice).and_then(Value::as_inst));
        rewrite_access(editor, slice, &parts);
    }
    uses.markers.iter().for_each(|&marker| rewrite_marker(editor, marker, &homes));
    for &access in &uses.void {
        match editor.op(access) {
            _ if editor.is_erased(access) => {}
            Op::Load(_) => editor.replace(access, Const::undef(editor.type_of(access))),
            _ => editor.erase(access),
        }
    }
    uses.addresses.iter().rev().for_each(|&address| editor.erase(address));
    editor.debug(|view| {
        let pieces = homes.iter().map(|&Home { piece, address, .. }| ObjectPiece {
            bytes: piece.bytes.clone(),
            address,
            is_widened: piece.is_widened,
        });
        view.split(uses.alloca.into(), &pieces.collect::<Vec<_>>());
    });
    editor.erase(uses.alloca);
    left_over.retain(|&address| !editor.is_erased(address) && matches!(editor.op(address), Op::Gep(_)));
    editor.erase_if_dead(left_over);
}

fn allocate<'a>(editor: &mut Editor, uses: &Uses, piece: &'a Piece) -> Home<'a> {
    let bytes = Type::new(TypeKind::Array { length: piece.bytes.end - piece.bytes.start, element: Type::I8 });
    let align = uses.align.at_offset(piece.bytes.start as i64);
    let op = Op::Alloca(piece.ty.unwrap_or(bytes), align);
    let new = NewInst::new(op, editor.type_of(uses.alloca), &[Const::int(Type::I32, 1).into()])
        .named(editor.derived_name(uses.alloca, &format!(".sroa.{}", piece.bytes.start)))
        .standing_for(&[uses.alloca]);
    Home { piece, address: editor.insert(Position::Before(uses.alloca), new).into(), align }
}

fn rewrite_access(editor: &mut Editor, slice: &Slice, parts: &[Part]) {
    let access = editor.user(slice.slot);
    let builder = &mut Builder::before(editor, access);
    match (slice.kind, parts) {
        (Kind::Pinned, _) => {
            let address = parts[0].address(builder).0;
            return editor.redirect_use(slice.slot, address);
        }
        (Kind::Load(ty), [part]) => {
            let value = part.read(builder, ty);
            return editor.replace(access, value);
        }
        (Kind::Load(ty), _) => {
            let mut whole = Const::zero(ty).into();
            for (index, part) in parts.iter().enumerate() {
                let value = part.read(builder, part.integer());
                let placed = builder.place(value, part.in_slice, ty);
                let or = Op::Binary(BinaryOp::Or);
                whole = if index == 0 { placed } else { builder.compute(or, ty, &[whole, placed], ".insert.insert") };
            }
            return editor.replace(access, whole);
        }
        (Kind::Store(_), [part]) => part.write(builder, builder.editor.operands(access)[0]),
        (Kind::Store(_), _) => {
            for part in parts {
                builder.name_after(part.home.address);
                let value = builder.extract(builder.editor.operands(access)[0], part.in_slice, part.integer());
                part.write(builder, value);
            }
        }
        _ => parts.iter().for_each(|part| part.rewrite_bulk_write(builder, slice)),
    }
    editor.erase(access);
}

fn rewrite_marker(editor: &mut Editor, marker: Inst, homes: &[Home]) {
    let (is_start, callee, op) =
        (starts_lifetime(editor, marker), editor.operands(marker)[0], realigned(editor, marker, &[]));
    let builder = &mut Builder::before(editor, marker);
    for home in homes {
        match home.piece.ty {
            // This keeps a value from being carried round a loop for the next life of the object.
            Some(ty) if is_start => builder.store(Const::undef(ty).into(), home.address, home.align, Attachments::NONE),
            Some(_) => {}
            None => _ = builder.insert(NewInst::new(op, Type::VOID, &[callee, home.address]), ""),
        }
    }
    editor.erase(marker);
}

impl<'a> Part<'a> {
    fn new(home: &'a Home<'a>, slice: &Range<u64>) -> Self {
        let piece = &home.piece.bytes;
        let start = piece.start.max(slice.start);
        Self {
            home,
            size: piece.end.min(slice.end) - start,
            in_piece: start - piece.start,
            in_slice: start - slice.start,
        }
    }

    fn integer(&self) -> Type {
        Type::int(self.size as u32 * 8)
    }

    fn is_whole_piece(&self) -> bool {
        self.size == self.home.piece.bytes.end - self.home.piece.bytes.start
    }

    fn address(&self, builder: &mut Builder) -> (Value, Align) {
        builder.name_after(self.home.address);
        (builder.advance(self.home.address, self.in_piece as i64), self.home.align.at_offset(self.in_piece as i64))
    }

    fn read(&self, builder: &mut Builder, ty: Type) -> Value {
        let Some(held) = self.home.piece.ty else {
            let (address, align) = self.address(builder);
            return builder.load(ty, address, align, Attachments::NONE, ".load");
        };
        let whole = builder.load(held, self.home.address, self.home.align, Attachments::NONE, "");
        builder.name_after(self.home.address);
        builder.extract(whole, self.in_piece, ty)
    }

    fn write(&self, builder: &mut Builder, value: Value) {
        let &Home { piece, address, align } = self.home;
        let ((address, align), value) = match piece.ty {
            None => (self.address(builder), value),
            Some(held) if self.is_whole_piece() => ((address, align), builder.convert(value, held)),
            Some(held) => {
                builder.name_after(address);
                let old = builder.load(held, address, align, Attachments::NONE, "");
                ((address, align), builder.deposit(old, self.in_piece, value))
            }
        };
        builder.store(value, address, align, Attachments::NONE);
    }

    /// Does this part of a `memset`, `memcpy` or `memmove`.
    fn rewrite_bulk_write(&self, builder: &mut Builder, slice: &Slice) {
        let call = builder.editor.user(slice.slot);
        let ty = self.home.piece.ty.map(|held| if self.is_whole_piece() { held } else { self.integer() });
        builder.name_after(self.home.address);
        let Some(other) = other_side(builder.editor, slice) else {
            let byte = builder.editor.operands(call)[2];
            return match ty {
                Some(ty) => {
                    let value = builder.fill(byte, ty);
                    self.write(builder, value)
                }
                None => {
                    let (address, align) = self.address(builder);
                    self.call_again(builder, call, [address, byte], &[align])
                }
            };
        };
        let copies_in = slice.kind == Kind::CopyIn;
        let facts =
            builder.editor.context().call(builder.editor, call).map(|call| call.argument_facts(copies_in.into()));
        let other_align = facts.map_or(Align::ONE, |facts| facts.align).at_offset(self.in_slice as i64);
        let (other, tags) = (builder.advance(other, self.in_slice as i64), self.tags(builder.editor, call));
        match ty {
            Some(ty) if copies_in => {
                let value = builder.load(ty, other, other_align, tags, ".copyload");
                self.write(builder, value);
            }
            Some(ty) => {
                let value = self.read(builder, ty);
                builder.store(value, other, other_align, tags);
            }
            None => match self.address(builder) {
                (own, align) if copies_in => self.call_again(builder, call, [own, other], &[align, other_align]),
                (own, align) => self.call_again(builder, call, [other, own], &[other_align, align]),
            },
        }
    }

    /// Repeats a bulk write with this part's size and other first arguments.
    fn call_again(&self, builder: &mut Builder, call: Inst, arguments: [Value; 2], aligns: &[Align]) {
        let mut operands = builder.editor.operands(call).to_vec();
        operands[1..3].copy_from_slice(&arguments);
        operands[3] = Const::int(builder.editor.type_of(operands[3]), self.size as i64).into();
        let new = NewInst::new(realigned(builder.editor, call, aligns), Type::VOID, &operands);
        builder.insert(new.with_attachments(self.tags(builder.editor, call)), "");
    }

    /// What a copy tells alias analysis about these bytes. `!tbaa.struct` lists an offset, size and tag for each field.
    fn tags(&self, editor: &Editor, copy: Inst) -> Attachments {
        let tags = alias_tags(editor.attachments(copy));
        let fields = editor.attachments(copy).get("tbaa.struct").map(|fields| editor.context().metadata.tuple(fields));
        let (fields, _) = fields.unwrap_or_default().as_chunks();
        let place = (Some(self.in_slice), Some(self.size));
        let field = fields.iter().find(|[offset, size, _]| (offset.as_u64(), size.as_u64()) == place);
        field.and_then(|[.., tag]| tag.as_node()).map_or(tags, |tag| tags.with(Symbol::new("tbaa"), tag))
    }
}

/// The operation of `call`, with nothing said of its arguments but the alignments of the first few.
fn realigned(editor: &Editor, call: Inst, aligns: &[Align]) -> Op {
    let signature = editor.op(call).signature().expect("it is a call");
    let mut params = vec![AttrSet::EMPTY; signature.params.len()];
    for (param, align) in params.iter_mut().zip(aligns) {
        *param = AttrSet::new(&[Attribute::Number(Symbol::new("align"), align.bytes())]);
    }
    Op::Call(Signature::new(SignatureData { params: &params, ..*signature }))
}
