//! The first pass over a file: where each top-level entity begins, found without looking inside brackets.
//!
//! With that known, every name can be resolved up front, and the entities can be read in any order on any thread.

use super::Result;
use super::cursor::{Cursor, RawName};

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
    pub(super) fn new(text: &'a [u8], start: usize) -> Result<Self> {
        let (mut outline, mut cursor) = (Self::default(), Cursor::new(text, start));
        let mut current: Option<(EntityKind, usize)> = None;
        while !cursor.is_at_end() {
            let start = cursor.at;
            match (outline.step(&mut cursor)?, current) {
                (Some(kind), _) => outline.close(current.replace((kind, start)), start),
                (None, None) => return super::ReadError::at(start, "expected a definition or declaration of LLVM IR"),
                (None, Some(_)) => {}
            }
        }
        outline.close(current, text.len());
        Ok(outline)
    }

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
