//! Metadata nodes.

use smallvec::SmallVec;

use super::cursor::parse_unsigned;
use super::parser::{Lists, Parser};
use super::{ReadError, Result};
use crate::debug::{Expression, dwarf};
use crate::intern::Symbol;
use crate::metadata::schema::{Class, DiKind, Key};
use crate::metadata::{Content, Location, Md, MdOperand, Node};
use crate::verify::check_node;

impl<'a> Parser<'a> {
    /// `!0 = ...`
    pub(super) fn node_definition(&mut self) -> Result<Node> {
        let itself = MdOperand::Node(self.node()?);
        self.expect(b'=')?;
        let (distinct, content) = (self.eat_word("distinct"), self.content()?);
        self.expect_end()?;
        // Old loop ids and alias scopes were kept apart by naming themselves.
        Ok(Node {
            distinct: distinct || matches!(&content, Content::Tuple(operands) if operands.contains(&itself)),
            content,
        })
    }

    /// `!name = !{...}`
    pub(super) fn named_metadata(&mut self) -> Result<(Symbol, SmallVec<[Md; 8]>)> {
        let name = Symbol::new(self.metadata_name());
        self.expect(b'=')?;
        self.expect(b'!')?;
        let nodes = self.list(b"{}", Self::node)?;
        self.expect_end()?;
        Ok((name, nodes))
    }

    /// A node, by number or written out.
    #[inline]
    pub(super) fn node(&mut self) -> Result<Md> {
        let start = self.at;
        if self.peek() == b'!' && self.peek_at(1).is_ascii_digit() {
            self.at += 1;
            let number = self.number()?;
            return self
                .scope
                .nodes
                .get(number)
                .map_or_else(|| ReadError::at(start, format!("!{number} is not defined")), Ok);
        }
        let (distinct, content) = (self.eat_word("distinct"), self.nested(Self::content)?);
        let metadata = &*self.context.metadata;
        let id = if distinct { metadata.distinct(|_| content) } else { metadata.uniqued(content) };
        // Those within definitions are verified with them.
        if self.scope.nodes.are_read {
            check_node(metadata, id).or_else(|message| ReadError::at(start, message))?;
        }
        Ok(id)
    }

    /// `!kind !0`
    pub(super) fn attachment(&mut self) -> Result<(Symbol, Md)> {
        if !self.sees_metadata_name() {
            return self.expected("a metadata attachment");
        }
        Ok((Symbol::new(self.metadata_name()), self.node()?))
    }

    pub(super) fn metadata_operand(&mut self) -> Result<MdOperand> {
        Ok(match self.peek() {
            b'!' if self.peek_at(1) == b'"' => {
                self.advance(1);
                MdOperand::Text(Symbol::new(self.string()?))
            }
            b'!' => MdOperand::Node(self.node()?),
            _ if self.eat_word("null") => MdOperand::Null,
            _ if self.sees_word("distinct") => MdOperand::Node(self.node()?),
            _ => MdOperand::Const(self.typed_constant()?),
        })
    }

    #[inline]
    fn content(&mut self) -> Result<Content> {
        if !self.eat(b'!') {
            return self.expected("a metadata node");
        } else if self.peek() == b'{' {
            return Ok(Content::Tuple(self.list(b"{}", Self::metadata_operand)?[..].into()));
        } else if self.eat_word("DILocation") {
            return self.location().map(Content::Location);
        } else if self.eat_word("DIExpression") {
            return self.expression_operations().map(Content::Expression);
        }
        let kind = self.keyword(DiKind::from_keyword, "'{' or a kind of debug-info node")?;
        self.descriptor(kind)
    }

    #[inline]
    fn field_name(&mut self) -> Result<&'a [u8]> {
        let name = self.keyword(|word| (!word.is_empty()).then_some(word), "a field's name")?;
        self.expect(b':').map(|()| name)
    }

    #[inline]
    fn location(&mut self) -> Result<Location> {
        let (start, mut scope) = (self.at, None);
        let mut location = Location::new(0, 0, Md::from_u32(0), None);
        self.each(b"()", |parser| {
            let start = parser.at;
            match parser.field_name()? {
                b"line" => location.line = parser.number()?,
                b"column" => location.column = parser.number()?,
                b"scope" => scope = Some(parser.node()?),
                b"inlinedAt" => location.inlined_at = parser.metadata_operand()?.as_node().into(),
                b"atomGroup" => location.atom_group = parser.number()?,
                b"atomRank" => location.atom_rank = parser.number()?,
                b"isImplicitCode" => location.is_implicit_code = parser.boolean()? == b"true",
                name => return ReadError::at(start, format!("!DILocation has no field '{}'", name.escape_ascii())),
            }
            Ok(())
        })?;
        scope.map_or_else(
            || ReadError::at(start, "!DILocation needs the field 'scope'"),
            |scope| Ok(Location { scope, ..location }),
        )
    }

    fn boolean(&mut self) -> Result<&'a [u8]> {
        self.keyword(|word| matches!(word, b"true" | b"false").then_some(word), "'true' or 'false'")
    }

    /// The part of a `!DIExpression` from its parenthesis on.
    #[inline]
    pub(super) fn expression_operations(&mut self) -> Result<Expression> {
        let start = self.at;
        let word = |word: &[u8]| parse_unsigned(word).or_else(|| dwarf::number_of(word));
        let words = self
            .list(b"()", |parser| parser.keyword(word, "an unsigned number or a DWARF operation that LLVM supports"))?;
        Expression::new(&words).or_else(|reason| ReadError::at(start, format!("invalid !DIExpression: {reason}")))
    }

    fn descriptor(&mut self, kind: DiKind) -> Result<Content> {
        let (start, schema) = (self.at, kind.fields());
        let (mut fields, mut seen, mut last) = (SmallVec::<[(Key, MdOperand); 16]>::new(), 0u64, 0);
        self.each(b"()", |parser| {
            let (start, name) = (parser.at, parser.field_name()?);
            // Fields usually come in order, so the search starts at the last one.
            let place =
                (last..schema.len()).chain(0..last).find(|&place| schema[place].key.keyword().as_bytes() == name);
            last = match place {
                None => {
                    return ReadError::at(start, format!("!{} has no field '{}'", kind.keyword(), name.escape_ascii()));
                }
                Some(place) if seen >> place & 1 != 0 => return ReadError::at(start, "this field is given twice"),
                Some(place) => place,
            };
            let (key, earlier) = (schema[last].key, (seen & ((1 << last) - 1)).count_ones());
            seen |= 1 << last;
            fields.insert(earlier as usize, (key, parser.field_value(key, kind.class_of(key))?));
            Ok(())
        })?;
        match schema.iter().enumerate().find(|&(place, field)| field.required && seen >> place & 1 == 0) {
            Some((_, field)) => {
                ReadError::at(start, format!("!{} needs the field '{}'", kind.keyword(), field.key.keyword()))
            }
            None => Ok(Content::Descriptor(kind, fields[..].into())),
        }
    }

    #[inline]
    fn field_value(&mut self, key: Key, class: Class) -> Result<MdOperand> {
        match (class, self.peek()) {
            (Class::Text, _) | (Class::Anything, b'"') => Ok(MdOperand::Text(Symbol::new(self.string()?))),
            (Class::Boolean, _) => Ok(MdOperand::Word(Symbol::new(self.boolean()?))),
            (Class::Number, _) | (Class::Anything, b'0'..=b'9' | b'-') => self.keyword(field_number, "a number"),
            (Class::Enumerators, _) => self.enumerators(key),
            (Class::Tuple, b'{') if key == Key::Operands => {
                let operands = self.list(b"{}", Self::metadata_operand)?;
                Ok(MdOperand::Node(self.context.metadata.uniqued(Content::Tuple(operands[..].into()))))
            }
            _ => self.metadata_operand(),
        }
    }

    fn enumerators(&mut self, key: Key) -> Result<MdOperand> {
        let mut text = SmallVec::<[u8; 128]>::new();
        loop {
            let word = self.peek_word();
            if !key.admits(word) && parse_unsigned(word).is_none() {
                return self.expected(&format!("a value of '{}'", key.keyword()));
            }
            text.extend_from_slice(self.word());
            if !self.eat(b'|') {
                return Ok(MdOperand::Word(Symbol::new(text)));
            }
            text.extend_from_slice(b" | ");
        }
    }
}

fn field_number(word: &[u8]) -> Option<MdOperand> {
    let digits = word.strip_prefix(b"-").unwrap_or(word);
    match parse_unsigned(word).map(u32::try_from) {
        Some(Ok(number)) => Some(MdOperand::Number(number)),
        other => (other.is_some() || !digits.is_empty() && digits.iter().all(u8::is_ascii_digit))
            .then(|| MdOperand::Word(Symbol::new(word))),
    }
}
