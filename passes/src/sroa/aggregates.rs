//! A load or store of a struct or an array becomes one for each scalar in it.

use mini_ir::{Const, DataLayout, Editor, Inst, MemberPath, Op, Type, TypeKind, Value};
use smallvec::SmallVec;

use crate::memory::{Builder, LoadOrStore, alias_tags};

/// An aggregate with more members than this, at all depths together, stays whole.
const MAX_MEMBERS: u64 = 256;

/// A scalar within an aggregate.
#[derive(Clone)]
struct Leaf {
    path: SmallVec<u32, 4>,
    ty: Type,
    offset: u64,
}

pub(super) fn can_split(ty: Type) -> bool {
    let (mut pending, mut count): (SmallVec<Type, 8>, u64) = (SmallVec::from([ty]), 0);
    while let Some(ty) = pending.pop() {
        let members = ty.member_count().filter(|_| ty.is_aggregate()).unwrap_or(0);
        count = count.saturating_add(members);
        if count > MAX_MEMBERS {
            return false;
        }
        pending.extend((0..members).filter_map(|index| ty.member(index)));
    }
    ty.is_aggregate()
}

/// In the order of their addresses.
fn leaves(layout: &DataLayout, ty: Type) -> Vec<Leaf> {
    let (mut pending, mut leaves) = (vec![Leaf { path: SmallVec::new(), ty, offset: 0 }], Vec::new());
    while let Some(outer) = pending.pop() {
        let Some(count) = outer.ty.member_count().filter(|_| outer.ty.is_aggregate()) else {
            leaves.push(outer);
            continue;
        };
        pending.extend((0..count).rev().filter_map(|index| {
            let ty = outer.ty.member(index)?;
            let offset = match outer.ty.kind() {
                TypeKind::Struct { .. } => layout.field_offset(outer.ty, index as usize)?,
                _ => layout.alloc_size(ty)? * index,
            };
            let path = outer.path.iter().copied().chain([index as u32]).collect();
            Some(Leaf { path, ty, offset: outer.offset + offset })
        }));
    }
    leaves
}

pub(super) fn split(editor: &mut Editor, inst: Inst) {
    let LoadOrStore { access, pointer, ty, stored, .. } = LoadOrStore::of(editor, inst).expect("it is an access");
    let tags = alias_tags(editor.attachments(inst)).filter(|kind, _| !kind.is("tbaa"));
    let (leaves, builder) = (leaves(&editor.context().layout, ty), &mut Builder::before(editor, inst));
    stored.inspect(|&value| builder.name_after(value));
    let mut loaded: Value = if leaves.is_empty() { Const::zero(ty) } else { Const::poison(ty) }.into();
    for Leaf { path, ty: member, offset } in leaves {
        let name = path.iter().fold(".fca".to_owned(), |name, index| format!("{name}.{index}"));
        let (path, align) = (MemberPath::new(&path), access.align.at_offset(offset as i64));
        let address = builder.advance(pointer, offset as i64);
        if let Some(whole) = stored {
            let value = builder.compute(Op::ExtractValue(path), member, &[whole], &(name + ".extract"));
            builder.store(value, address, align, tags);
        } else {
            let value = builder.load(member, address, align, tags, &format!("{name}.load"));
            loaded = builder.compute(Op::InsertValue(path), ty, &[loaded, value], &(name + ".insert"));
        }
    }
    if stored.is_some() { editor.erase(inst) } else { editor.replace(inst, loaded) }
}
