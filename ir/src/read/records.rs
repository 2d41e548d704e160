//! Debug records, whether written as such or as calls of `llvm.dbg.*`.

use super::body::BodyParser;
use super::parser::Lists;
use super::{ReadError, Result};
use crate::constant::Const;
use crate::debug::{Assignment, Expression, Record, RecordKind, dwarf};
use crate::metadata::{Content, Md};
use crate::value::Value;

/// Stands in until the location, which comes last, has been read.
fn unread() -> Md {
    Md::from_u32(0)
}

/// The kind of record that a call of the function `name` stands for, and whether its operand is an address.
pub(super) fn debug_intrinsic(name: &[u8]) -> Option<(RecordKind, bool)> {
    match name.strip_prefix(b"llvm.dbg.")? {
        b"addr" => Some((RecordKind::Value, true)),
        kind => Some((RecordKind::from_keyword(kind)?, false)),
    }
}

impl BodyParser<'_> {
    pub(super) fn record(&mut self) -> Result<Record> {
        self.at += 1;
        let kind = self.keyword(
            |word| RecordKind::from_keyword(word.strip_prefix(b"dbg_")?),
            "a debug record such as '#dbg_value'",
        )?;
        self.parenthesised(|parser| {
            let record = parser.record_fields(kind, false)?;
            parser.expect(b',')?;
            Ok(Record { location: parser.node()?, ..record })
        })
    }

    /// Reads the rest of a call of a [`debug_intrinsic`], whose name is at `start`.
    pub(super) fn record_from_call(&mut self, (kind, is_address): (RecordKind, bool), start: usize) -> Result<Record> {
        let mut record = self.parenthesised(|parser| parser.record_fields(kind, true))?;
        if is_address {
            record.expression =
                Expression::of(&[record.expression.body(), &[dwarf::DEREF]].concat(), record.expression.fragment());
        }
        self.function_attributes()?;
        let mut location = None;
        while self.eat(b',') {
            let (kind, node) = self.attachment()?;
            location = location.or(kind.is("dbg").then_some(node));
        }
        location.map_or_else(
            || ReadError::at(start, "a debug intrinsic needs a !dbg location"),
            |location| Ok(Record { location, ..record }),
        )
    }

    /// In a call, each field begins with `metadata`.
    #[inline]
    fn record_fields(&mut self, kind: RecordKind, is_call: bool) -> Result<Record> {
        let begin = |parser: &mut Self| if is_call { parser.expect_word("metadata") } else { Ok(()) };
        let next = |parser: &mut Self| parser.expect(b',').and_then(|()| begin(parser));
        let mut record = Record::new(kind, unread(), unread(), None, Expression::default());
        begin(self)?;
        if kind == RecordKind::Label {
            return Ok(Record { subject: self.node()?, ..record });
        }
        record.is_list = self.eat_word("!DIArgList");
        record.operands = if record.is_list {
            self.list(b"()", Self::record_value)?[..].into()
        } else {
            self.record_operand()?.as_slice().into()
        };
        // Before LLVM 6 an offset stood here, always zero in practice.
        if is_call && self.eat_option("i64") {
            self.expect_word("0")?;
        }
        next(self)?;
        record.subject = self.node()?;
        next(self)?;
        record.expression = self.record_expression()?;
        if kind == RecordKind::Assign {
            let id = next(self).and_then(|()| self.node())?;
            let address = next(self).and_then(|()| self.record_operand())?;
            let expression = next(self).and_then(|()| self.record_expression())?;
            record.assignment = Some(Box::new(Assignment { id, address, expression }));
        }
        Ok(record)
    }

    /// Debug info may not add instructions, so a constant that would need some is given up.
    #[inline]
    fn record_value(&mut self) -> Result<Value> {
        let (ty, retired) = (self.ty()?, self.retired.len());
        if self.peek() == b'%' {
            return self.value(ty);
        }
        let constant = self.constant(ty)?;
        Ok(if self.retired.drain(retired..).len() == 0 { constant } else { Const::poison(ty) }.into())
    }

    /// A value, or an empty tuple for none.
    fn record_operand(&mut self) -> Result<Option<Value>> {
        if self.peek() != b'!' {
            return self.record_value().map(Some);
        }
        let (start, node) = (self.at, self.node()?);
        match &self.context.metadata[node].content {
            Content::Tuple(operands) if operands.is_empty() => Ok(None),
            _ => ReadError::at(start, "expected a value, a !DIArgList or !{}"),
        }
    }

    fn record_expression(&mut self) -> Result<Expression> {
        if self.eat_word("!DIExpression") {
            return self.expression_operations();
        }
        let (start, node) = (self.at, self.node()?);
        match &self.context.metadata[node].content {
            Content::Expression(expression) => Ok(expression.clone()),
            _ => ReadError::at(start, "expected a !DIExpression"),
        }
    }
}
