//! The first pass over a file: where each top-level entity begins, found without looking inside brackets.
//!
//! With that known, every name can be resolved up front, and the entities can be read in any order on any thread.

use rayon::prelude::*;

use super::Result;
use super::cursor::{Cursor, RawName};
use super::scan::{find_any, number_after};

const BYTES_PER_STRETCH: usize = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EntityKind {
    /// `source_filename`, `target`, `module asm`, `attributes`, a comdat or a type.
    Preamble,
    /// A variable, alias, ifunc or function.
    Global,
    Node,
    NamedMetadata,
    /// Use-list orders and summary entries, which are hints and not part of the module.
    Ignored,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub(super) start: usize,
    pub(super) end: usize,
}

#[derive(Default)]
pub(super) struct Outline<'a> {
    pub(super) preamble: Vec<Span>,
    pub(super) globals: Vec<Span>,
    /// For each of `globals`, unless it is malformed.
    pub(super) global_names: Vec<Option<RawName<'a>>>,
    pub(super) nodes: Vec<Span>,
    pub(super) node_numbers: Vec<u32>,
    pub(super) named_metadata: Vec<Span>,
}

impl<'a> Outline<'a> {
    /// Scans stretches of the text in parallel. Each begins at a guess of where an entity does, and counts only if the
    /// scan before it arrives exactly there.
    pub(super) fn new(text: &'a [u8], start: usize) -> Result<Self> {
        let marks = (start..text.len()).step_by(BYTES_PER_STRETCH).skip(1);
        let guesses =
            marks.filter_map(|mark| Some(mark + likely_entity(&text[mark..text.len().min(mark + BYTES_PER_STRETCH)])?));
        let bounds: Vec<usize> = [start].into_iter().chain(guesses).chain([text.len()]).collect();
        let stretches: Vec<_> = bounds.par_windows(2).map(|ends| Self::scan(text, ends[0], ends[1])).collect();

        let nodes = stretches.iter().flatten().map(|(part, _)| part.nodes.len()).sum();
        let (nodes, node_numbers) = (Vec::with_capacity(nodes), Vec::with_capacity(nodes));
        let (mut whole, mut reached) = (Self { nodes, node_numbers, ..Self::default() }, start);
        for (&[start, limit], stretch) in bounds.array_windows().zip(stretches) {
            let (part, end) = if reached == start { stretch? } else { Self::scan(text, reached, limit)? };
            whole.append(part);
            reached = end;
        }
        Ok(whole)
    }

    /// The entities that begin before `limit`, and where the next one does.
    fn scan(text: &'a [u8], start: usize, limit: usize) -> Result<(Self, usize)> {
        let (mut outline, mut cursor) = (Self::default(), Cursor::new(text, start));
        let mut current: Option<(EntityKind, usize)> = None;
        while !cursor.is_at_end() {
            while let Some((number, length)) = lone_node(cursor.rest()).filter(|_| cursor.at < limit) {
                outline.node_numbers.push(number);
                outline.close(current.replace((EntityKind::Node, cursor.at)), cursor.at);
                cursor.at += length;
            }
            let start = cursor.at;
            let begins_entity = || Self::default().step(&mut { cursor }).is_ok_and(|kind| kind.is_some());
            if start >= limit && begins_entity() {
                break;
            }
            match (outline.step(&mut cursor)?, current) {
                (Some(kind), _) => outline.close(current.replace((kind, start)), start),
                (None, None) => return super::ReadError::at(start, "expected a definition or declaration of LLVM IR"),
                (None, Some(_)) => {}
            }
        }
        let end = cursor.at.min(text.len());
        outline.close(current, end);
        Ok((outline, end))
    }

    fn append(&mut self, later: Self) {
        self.preamble.extend(later.preamble);
        self.globals.extend(later.globals);
        self.global_names.extend(later.global_names);
        self.nodes.extend(later.nodes);
        self.node_numbers.extend(later.node_numbers);
        self.named_metadata.extend(later.named_metadata);
    }

    #[inline]
    fn close(&mut self, entity: Option<(EntityKind, usize)>, end: usize) {
        let (list, start) = match entity {
            Some((EntityKind::Preamble, start)) => (&mut self.preamble, start),
            Some((EntityKind::Global, start)) => (&mut self.globals, start),
            Some((EntityKind::Node, start)) => (&mut self.nodes, start),
            Some((EntityKind::NamedMetadata, start)) => (&mut self.named_metadata, start),
            Some((EntityKind::Ignored, _)) | None => return,
        };
        list.push(Span { start, end });
    }

    /// Steps over one token or bracketed group, and says if it begins an entity.
    fn step(&mut self, cursor: &mut Cursor<'a>) -> Result<Option<EntityKind>> {
        match cursor.peek() {
            b'(' | b'[' | b'{' => drop(cursor.skip_group()?),
            b'"' => drop(cursor.string()?),
            b'!' if cursor.sees_metadata_name() => {
                cursor.metadata_name();
                return Ok(cursor.eat(b'=').then_some(EntityKind::NamedMetadata));
            }
            b'!' if !cursor.peek_at(1).is_ascii_digit() => cursor.advance(1),
            sigil @ (b'!' | b'@' | b'%' | b'$' | b'^') => {
                let name = cursor.sigil_name()?;
                match (sigil, name, cursor.eat(b'=')) {
                    (b'!', RawName::Numbered(number), true) => {
                        self.node_numbers.push(number);
                        return Ok(Some(EntityKind::Node));
                    }
                    (b'@', name, true) => {
                        self.global_names.push(Some(name));
                        return Ok(Some(EntityKind::Global));
                    }
                    // The first global that a function's header mentions is the function.
                    (b'@', name, false) => drop(self.global_names.last_mut().map(|last| last.get_or_insert(name))),
                    (b'%' | b'$', _, true) => return Ok(Some(EntityKind::Preamble)),
                    (b'^', _, true) => return Ok(Some(EntityKind::Ignored)),
                    _ => {}
                }
            }
            _ => match cursor.word() {
                b"define" | b"declare" => {
                    self.global_names.push(None);
                    return Ok(Some(EntityKind::Global));
                }
                b"source_filename" | b"module" | b"attributes" if cursor.peek() != b':' => {
                    return Ok(Some(EntityKind::Preamble));
                }
                b"target" if cursor.peek() != b'(' => return Ok(Some(EntityKind::Preamble)),
                b"uselistorder" | b"uselistorder_bb" => return Ok(Some(EntityKind::Ignored)),
                [] => cursor.refuse_open_comment().map(|()| cursor.advance(1))?,
                _ => {}
            },
        }
        Ok(None)
    }
}

/// The number and length of a node that has the rest of its line to itself and is followed by another, as nearly all are.
///
/// Its brackets need no matching then: on the way stands no `=` or `@`, so no other definition or declaration.
#[inline(always)]
fn lone_node(text: &[u8]) -> Option<(u32, usize)> {
    let mut rest = text;
    let number = number_after("!", &mut rest)?;
    let mut at = text.len() - rest.strip_prefix(b" = ")?.len();
    loop {
        at += find_any(&text[at..], *b"\n\"=@;/")?;
        match text[at..] {
            [b'"', ref rest @ ..] => at += find_any(rest, *b"\"")? + 2,
            [b'\n', b'!', b'0'..=b'9', ..] if matches!(text[..at], [.., b')' | b'}']) => return Some((number, at + 1)),
            _ => return None,
        }
    }
}

/// The first line that begins as a function or a numbered node does.
fn likely_entity(text: &[u8]) -> Option<usize> {
    let mut lines = memchr::memchr_iter(b'\n', text).map(|end| end + 1);
    lines.find(|&line| matches!(text[line..], [b'!', b'0'..=b'9', ..]) || text[line..].starts_with(b"define "))
}
