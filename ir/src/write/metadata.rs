//! Metadata nodes and debug records.

use super::Writer;
use super::text::{Commas, MetadataName, Padded, Quoted, comma, put};
use crate::debug::{Expression, Record, RecordKind, dwarf};
use crate::intern::Symbol;
use crate::metadata::schema::{Class, DiKind, Key};
use crate::metadata::{Content, Location, Md, MdOperand};
use crate::value::Value;

impl Writer<'_> {
    #[inline(always)]
    pub(super) fn node(&mut self, id: Md) {
        match self.numbering.node(id) {
            Some(number) => put!(self.out, "!", number),
            None => self.unnumbered_node(id),
        }
    }

    #[inline(never)]
    fn unnumbered_node(&mut self, id: Md) {
        match &self.context.metadata[id].content {
            Content::Expression(expression) => self.expression(expression),
            // Only a function that is printed alone leaves other nodes unnumbered.
            _ => put!(self.out, "!{...}"),
        }
    }

    #[inline]
    pub(super) fn metadata_operand(&mut self, operand: MdOperand) {
        match operand {
            MdOperand::Null => put!(self.out, "null"),
            MdOperand::Node(id) => self.node(id),
            MdOperand::Text(text) => put!(self.out, "!", Quoted(text.bytes())),
            MdOperand::Const(constant) => self.typed(constant),
            MdOperand::Number(number) => put!(self.out, number),
            MdOperand::Word(word) => put!(self.out, word),
        }
    }

    #[inline(always)]
    pub(super) fn attachments(&mut self, separator: &str, attachments: &[(Symbol, Md)]) {
        for &(kind, node) in attachments {
            put!(self.out, separator, MetadataName(kind), " ");
            self.node(node);
        }
    }

    pub(super) fn node_definition(&mut self, id: Md) {
        let node = &self.context.metadata[id];
        self.node(id);
        if node.distinct {
            put!(self.out, " = distinct !")
        } else {
            put!(self.out, " = !")
        }
        match &node.content {
            Content::Tuple(operands) => self.tuple(operands),
            Content::Location(location) => self.location(location),
            Content::Descriptor(kind, fields) => self.descriptor(*kind, fields),
            Content::Expression(_) => unreachable!("expressions are written inline"),
        }
        put!(self.out, "\n");
    }

    fn tuple(&mut self, operands: &[MdOperand]) {
        put!(self.out, "{");
        for (index, &operand) in operands.iter().enumerate() {
            put!(self.out, comma(index));
            self.metadata_operand(operand);
        }
        put!(self.out, "}");
    }

    fn location(&mut self, location: &Location) {
        put!(self.out, "DILocation(line: ", location.line);
        if location.column != 0 {
            put!(self.out, ", column: ", location.column);
        }
        put!(self.out, ", scope: ");
        self.node(location.scope);
        if let Some(call) = location.inlined_at.expand() {
            put!(self.out, ", inlinedAt: ");
            self.node(call);
        }
        if location.is_implicit_code {
            put!(self.out, ", isImplicitCode: true");
        }
        if location.atom_group != 0 {
            put!(self.out, ", atomGroup: ", location.atom_group);
        }
        if location.atom_rank != 0 {
            put!(self.out, ", atomRank: ", location.atom_rank);
        }
        put!(self.out, ")");
    }

    fn descriptor(&mut self, kind: DiKind, fields: &[(Key, MdOperand)]) {
        put!(self.out, Padded(kind.padded()), "(");
        for (index, &(key, operand)) in fields.iter().enumerate() {
            put!(self.out, comma(index), Padded(key.padded()), ": ");
            match operand {
                MdOperand::Text(text) if kind.class_of(key) == Class::Text || kind == DiKind::Macro => {
                    put!(self.out, Quoted(text.bytes()))
                }
                MdOperand::Node(operands) if key == Key::Operands => self.tuple(self.context.metadata.tuple(operands)),
                MdOperand::Node(id) => self.node(id),
                MdOperand::Number(number) => put!(self.out, number),
                _ => self.metadata_operand(operand),
            }
        }
        put!(self.out, ")");
    }

    fn expression(&mut self, expression: &Expression) {
        put!(self.out, "!DIExpression(");
        for (index, operation) in expression.operations().enumerate() {
            put!(self.out, comma(index), "DW_OP_", dwarf::describe(operation[0]).map_or("", |(name, _)| name));
            for (place, &argument) in operation.iter().enumerate().skip(1) {
                match dwarf::ENCODINGS
                    .iter()
                    .find(|entry| (operation[0], place, argument) == (dwarf::CONVERT, 2, entry.0))
                {
                    Some(&(_, encoding)) => put!(self.out, ", ", encoding),
                    None => put!(self.out, ", ", argument),
                }
            }
        }
        put!(self.out, ")");
    }

    fn record_operand(&mut self, operand: Option<Value>) {
        match operand {
            Some(value) => self.typed(value),
            None => put!(self.out, "!{}"),
        }
    }

    pub(super) fn record(&mut self, record: &Record) {
        let (start, open, next, before_location, end) = match self.records_as_calls {
            false => ("    #dbg_", "(", ", ", ", ", ")\n"),
            true => ("  call void @llvm.dbg.", "(metadata ", ", metadata ", "), !dbg ", "\n"),
        };
        put!(self.out, start, record.kind.keyword(), open);
        if record.kind == RecordKind::Label {
            self.node(record.subject);
        } else {
            match record.is_list {
                true => self.enclosed("!DIArgList(", &record.operands, ")"),
                false => self.record_operand(record.operands.first().copied()),
            }
            put!(self.out, next);
            self.node(record.subject);
            put!(self.out, next);
            self.expression(&record.expression);
        }
        if let Some(assignment) = &record.assignment {
            put!(self.out, next);
            self.node(assignment.id);
            put!(self.out, next);
            self.record_operand(assignment.address);
            put!(self.out, next);
            self.expression(&assignment.expression);
        }
        put!(self.out, before_location);
        self.node(record.location);
        put!(self.out, end);
    }

    pub(super) fn debug_intrinsic(&mut self, kind: RecordKind) {
        let params = match kind {
            RecordKind::Label => 1,
            RecordKind::Assign => 6,
            _ => 3,
        };
        put!(self.out, "\ndeclare void @llvm.dbg.", kind.keyword(), "(", Commas(&["metadata"; 6][..params]), ")\n");
    }
}
