//! Metadata nodes.

use smallvec::SmallVec;

use super::cursor::parse_unsigned;
use super::parser::{Lists, Parser};
use super::scan::{number_after, short_decimal, word_length};
use super::{ReadError, Result};
use crate::debug::{Expression, dwarf};
use crate::intern::Symbol;
use crate::metadata::schema::{Class, DiKind, Key, MAX_FIELDS};
use crate::metadata::{Content, Location, Md, MdOperand, Node};
use crate::verify::check_node;

impl<'a> Parser<'a> {
    /// `!0 = ...`, which defines `itself` and must end at `end`.
    #[inline]
    pub(super) fn node_definition(&mut self, itself: Md, end: usize) -> Result<Node> {
        let digits = word_length(&self.rest()[1..]);
        self.advance(1 + digits);
        self.expect(b'=')?;
        let distinct = self.eat_word("distinct");
        let content = match self.tidy_location() {
            Some(location) => Content::Location(location),
            None => self.content()?,
        };
        // Only now, since the lexer is slow on the last bytes of its text.
        self.text = &self.text[..end.max(self.at)];
        self.expect_end()?;
        // Old loop ids and alias scopes were kept apart by naming themselves.
        Ok(Node {
            distinct: distinct
                || matches!(&content, Content::Tuple(operands) if operands.contains(&MdOperand::Node(itself))),
            content,
        })
    }

    /// `!name = !{...}`
    pub(super) fn named_metadata(&mut self) -> Result<(Symbol, SmallVec<Md, 8>)> {
        let name = Symbol::new(self.metadata_name());
        self.expect(b'=')?;
        self.expect(b'!')?;
        let nodes = self.list(b"{}", Self::node)?;
        self.expect_end()?;
        Ok((name, nodes))
    }

    /// A node, by number or written out.
    #[inline(always)]
    pub(super) fn node(&mut self) -> Result<Md> {
        if let [b'!', digits @ ..] = self.rest()
            && let Some((number, length)) = short_decimal(digits)
            && let Some(node) = self.scope.nodes.get(number)
        {
            self.advance(1 + length);
            return Ok(node);
        }
        self.unusual_node()
    }

    #[inline(never)]
    fn unusual_node(&mut self) -> Result<Md> {
        let start = self.at;
        if self.peek() == b'!' && self.peek_at(1).is_ascii_digit() {
            self.at += 1;
            let number = self.number()?;
            let node = self.scope.nodes.get(number);
            return node.map_or_else(|| ReadError::at(start, format!("!{number} is not defined")), Ok);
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

    #[inline]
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

    /// Takes `name:`.
    #[inline(always)]
    fn eat_field(&mut self, name: &str) -> Result<bool> {
        Ok(self.eat_word(name) && self.expect(b':').map(|()| true)?)
    }

    #[cold]
    fn unknown_field<T>(&self, kind: &str) -> Result<T> {
        match self.peek_word() {
            [] => self.expected("a field's name"),
            name => self.fail(format!("!{kind} has no field '{}'", name.escape_ascii())),
        }
    }

    /// Takes a location that is spelled just as LLVM writes one. Those are most of a module's nodes, and need no lexing.
    #[inline(always)]
    fn tidy_location(&mut self) -> Option<Location> {
        let (rest, nodes) = (&mut self.rest(), &self.scope.nodes);
        let (line, column) = (number_after("!DILocation(line: ", rest)?, number_after(", column: ", rest).unwrap_or(0));
        let scope = nodes.get(number_after(", scope: !", rest)?)?;
        let call = number_after(", inlinedAt: !", rest).map_or(Some(None), |number| nodes.get(number).map(Some))?;
        let location = Location {
            atom_group: number_after(", atomGroup: ", rest).unwrap_or(0),
            atom_rank: number_after(", atomRank: ", rest).unwrap_or(0).try_into().ok()?,
            ..Location::new(line, column.try_into().ok()?, scope, call)
        };
        let length = self.rest().len() - rest.strip_prefix(b")")?.len();
        self.advance(length);
        Some(location)
    }

    #[inline(never)]
    fn location(&mut self) -> Result<Location> {
        let (start, mut scope) = (self.at, None);
        let mut location = Location::new(0, 0, Md::from_u32(0), None);
        self.each(b"()", |parser| {
            match parser.peek() {
                b'l' if parser.eat_field("line")? => location.line = parser.number()?,
                b'c' if parser.eat_field("column")? => location.column = parser.number()?,
                b's' if parser.eat_field("scope")? => scope = Some(parser.node()?),
                b'a' if parser.eat_field("atomGroup")? => location.atom_group = parser.number()?,
                b'a' if parser.eat_field("atomRank")? => location.atom_rank = parser.number()?,
                _ if parser.eat_field("inlinedAt")? => {
                    location.inlined_at = parser.metadata_operand()?.as_node().into()
                }
                _ if parser.eat_field("isImplicitCode")? => location.is_implicit_code = parser.boolean()? == b"true",
                _ => return parser.unknown_field("DILocation"),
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
        if self.rest().starts_with(b"()") {
            self.advance(2);
            return Ok(Expression::default());
        }
        let start = self.at;
        let word = |word: &[u8]| parse_unsigned(word).or_else(|| dwarf::number_of(word));
        let words = self
            .list(b"()", |parser| parser.keyword(word, "an unsigned number or a DWARF operation that LLVM supports"))?;
        Expression::new(&words).or_else(|reason| ReadError::at(start, format!("invalid !DIExpression: {reason}")))
    }

    #[inline(never)]
    fn descriptor(&mut self, kind: DiKind) -> Result<Content> {
        let (start, schema) = (self.at, kind.schema());
        let (mut values, mut seen, mut next) = ([MdOperand::Null; MAX_FIELDS], 0u32, 0);
        self.each(b"()", |parser| {
            let Some(place) = schema.place_of(parser.rest(), next) else { return parser.unknown_field(kind.keyword()) };
            if seen >> place & 1 != 0 {
                return parser.fail("this field is given twice");
            }
            let field = &schema.fields[place];
            parser.advance(field.name.len());
            parser.expect(b':')?;
            (values[place], seen, next) = (parser.field_value(field.key, field.class)?, seen | 1 << place, place + 1);
            Ok(())
        })?;
        if let Some(missing) = schema.fields.get((schema.required & !seen).trailing_zeros() as usize) {
            return ReadError::at(start, format!("!{} needs the field '{}'", kind.keyword(), missing.name));
        }
        let count = seen.count_ones();
        let next_field = |_| {
            let place = seen.trailing_zeros() as usize;
            seen &= seen - 1;
            (schema.fields[place].key, values[place])
        };
        Ok(Content::Descriptor(kind, (0..count).map(next_field).collect()))
    }

    #[inline(always)]
    fn field_value(&mut self, key: Key, class: Class) -> Result<MdOperand> {
        match (class, self.peek()) {
            (Class::Text, _) | (Class::Anything, b'"') => Ok(MdOperand::Text(Symbol::new(self.string()?))),
            (Class::Boolean, _) => Ok(MdOperand::Word(Symbol::new(self.boolean()?))),
            (Class::Number, _) | (Class::Anything, b'0'..=b'9' | b'-') => match short_decimal(self.rest()) {
                Some((number, length)) => {
                    self.advance(length);
                    Ok(MdOperand::Number(number))
                }
                None => self.keyword(field_number, "a number"),
            },
            (Class::Enumerators, _) => self.enumerators(key),
            (_, b'!') if self.peek_at(1).is_ascii_digit() => self.node().map(MdOperand::Node),
            (Class::Tuple, b'{') if key == Key::Operands => {
                let operands = self.list(b"{}", Self::metadata_operand)?;
                Ok(MdOperand::Node(self.context.metadata.uniqued(Content::Tuple(operands[..].into()))))
            }
            _ => self.metadata_operand(),
        }
    }

    /// They are kept as text, with one space on each side of a `|`.
    fn enumerators(&mut self, key: Key) -> Result<MdOperand> {
        let enumerator = |parser: &mut Self| {
            let is_valid = |word: &&[u8]| key.admits(word) || parse_unsigned(word).is_some();
            let word = parser.eat_keyword(|word| Some(word).filter(is_valid));
            word.map_or_else(|| parser.expected(&format!("a value of '{}'", key.keyword())), Ok)
        };
        let first = enumerator(self)?;
        if self.peek() != b'|' {
            return Ok(MdOperand::Word(Symbol::new(first)));
        }
        let mut text = SmallVec::<u8, 128>::from(first);
        while self.eat(b'|') {
            text.extend_from_slice_copy(b" | ");
            text.extend_from_slice_copy(enumerator(self)?);
        }
        Ok(MdOperand::Word(Symbol::new(text)))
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
