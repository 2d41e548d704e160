//! What the front end's metadata promises: type-based aliasing (`!tbaa`) and scopes (`!alias.scope`, `!noalias`).

use mini_ir::metadata::{Attachments, Md, MdOperand, Metadata};
use smallvec::SmallVec;

use super::AliasAnalysis;

/// A type hierarchy deeper than this, or circular, promises nothing.
const MAX_DEPTH: usize = 64;

pub(super) fn are_disjoint(metadata: &Metadata, first: Attachments, second: Attachments) -> bool {
    let tag = |tags: Attachments| Tag::new(metadata, tags.get("tbaa")?);
    first != Attachments::NONE
        && (tag(first)
            .zip(tag(second))
            .is_some_and(|(first, second)| types_are_disjoint(metadata, first, second) == Some(true))
            || scopes_are_disjoint(metadata, first, second))
}

pub(super) fn scopes_are_disjoint(metadata: &Metadata, first: Attachments, second: Attachments) -> bool {
    // Some domain must have scopes of the one access, and the other must exclude them all.
    let excludes = |access: Attachments, other: Attachments| {
        let (scopes, excluded) = (metadata.tuple(access.get("alias.scope")?), metadata.tuple(other.get("noalias")?));
        let domain = |scope: &MdOperand| metadata.tuple(scope.as_node()?).get(1)?.as_node();
        let is_covered = |chosen: Md| {
            scopes.iter().filter(|scope| domain(scope) == Some(chosen)).all(|scope| excluded.contains(scope))
        };
        scopes.iter().filter_map(domain).any(is_covered).then_some(())
    };
    excludes(first, second).or_else(|| excludes(second, first)).is_some()
}

impl AliasAnalysis {
    /// The metadata that holds for an access which stands for two others to the same address.
    pub fn common_tags(metadata: &Metadata, first: Attachments, second: Attachments) -> Attachments {
        let shared = first.filter(|kind, node| second.entries().contains(&(kind, node)));
        // An access to a scalar as such may alias whatever one to a member of that type may.
        let generalises = |general: Attachments, other: Attachments| {
            let &(kind, node) = general.entries().iter().find(|entry| entry.0.is("tbaa"))?;
            let (general, other) = (Tag::new(metadata, node)?, Tag::new(metadata, other.get("tbaa")?)?);
            (general.base == general.access && general.access == other.access).then(|| shared.with(kind, node))
        };
        generalises(first, second).or_else(|| generalises(second, first)).unwrap_or(shared)
    }
}

/// An access to a scalar of type `access`, at `offset` within an object of type `base`.
#[derive(Clone, Copy)]
struct Tag {
    base: Md,
    access: Md,
    offset: u64,
}

impl Tag {
    /// Only the struct-path format that clang emits by default is understood.
    fn new(metadata: &Metadata, node: Md) -> Option<Self> {
        let &[MdOperand::Node(base), MdOperand::Node(access), offset, ..] = metadata.tuple(node) else { return None };
        metadata.tuple(base).first()?.as_text().and(Some(Self { base, access, offset: offset.as_u64()? }))
    }

    /// The types that enclose the access from `base` inwards, then the scalar's ancestors, each with the offset in it.
    fn path(self, metadata: &Metadata) -> Option<SmallVec<(Md, u64), 8>> {
        let inwards = |&(ty, offset): &(Md, u64)| {
            let members = metadata.tuple(ty).get(1..)?.chunks(2);
            let start_of = |member: &[MdOperand]| member.get(1).and_then(|start| start.as_u64()).unwrap_or(0);
            let member = members.take_while(|member| start_of(member) <= offset).last()?;
            Some((member[0].as_node()?, offset - start_of(member)))
        };
        let path: SmallVec<_, _> =
            std::iter::successors(Some((self.base, self.offset)), inwards).take(MAX_DEPTH).collect();
        (path.len() < MAX_DEPTH).then_some(path)
    }
}

/// Two accesses may alias only if one's path passes through the other's base type, at the same offset.
fn types_are_disjoint(metadata: &Metadata, first: Tag, second: Tag) -> Option<bool> {
    let (first_path, second_path) = (first.path(metadata)?, second.path(metadata)?);
    let share_root = first_path.last()?.0 == second_path.last()?.0;
    let is_inside = |path: &[(Md, u64)], outer: Tag, inner: Tag| {
        let meets = |&(ty, offset): &(Md, u64)| {
            ty == inner.base && (offset == inner.offset || ty == outer.access || inner.base == inner.access)
        };
        path.iter().any(meets)
    };
    Some(share_root && !is_inside(&first_path, first, second) && !is_inside(&second_path, second, first))
}
