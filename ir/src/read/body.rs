//! A function's body: its blocks, and what stands around each instruction.

use std::ops::{Deref, DerefMut};
use std::sync::LazyLock;

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cursor::{Cursor, RawName};
use super::instructions::Parsed;
use super::locals::Locals;
use super::parser::{Lists, Parser};
use super::upgrade::tie_markers_to_allocas;
use super::{ReadError, Result};
use crate::cfg::DomTree;
use crate::code::Code;
use crate::debug::{DebugInfo, Gap, Record, loop_without_locations};
use crate::instruction::{Flags, Op};
use crate::intern::{Ident, Symbol};
use crate::metadata::{Attachments, Md};
use crate::module::{Function, Global, GlobalId};
use crate::types::Type;
use crate::value::{Block, Inst, Value};
use crate::verify::{Site, verify_code, verify_debug_info};

/// No tables are sized for a function whose lines are shorter than this on average.
const MIN_LINE: usize = 16;
const MAX_ATTACHMENTS: usize = 100;

/// Nearly every load and store from C has one.
static TBAA: LazyLock<Symbol> = LazyLock::new(|| Symbol::new("tbaa"));

pub(super) struct Body {
    pub(super) function: Function,
    /// Intrinsics that are called but not declared. If there are any, the function is not usable.
    pub(super) undeclared: Vec<Global>,
    numbered_blocks: Vec<(u32, Block)>,
}

impl Body {
    /// Notes that `blockaddress` constants name blocks by these labels. Returns those that name none, or the entry.
    pub(super) fn label_blocks(&mut self, mut labels: FxHashSet<Ident>) -> FxHashSet<Ident> {
        let code = &mut self.function.code;
        let named = code.blocks().filter(|&block| !code.name(block).is_empty());
        let named = named.map(|block| (Ident::Named(Symbol::new(code.name(block))), block));
        let numbered = self.numbered_blocks.iter().map(|&(number, block)| (Ident::Numbered(number), block));
        let found: Vec<_> =
            named.chain(numbered).filter(|(label, block)| *block != code.entry() && labels.remove(label)).collect();
        found.into_iter().for_each(|(label, block)| code.add_label(label, block));
        labels
    }
}

pub(super) struct BodyParser<'a> {
    pub(super) parser: Parser<'a>,
    code: Code,
    debug: DebugInfo,
    locals: Locals,
    /// The operands of the instruction being read, and their types.
    pub(super) operands: Vec<Value>,
    pub(super) operand_types: Vec<Type>,
    pub(super) undeclared: Vec<Global>,
    pub(super) is_in_phi: bool,
    /// The instruction that was last put at the start of the function.
    last_prelude: Option<Inst>,
    /// The lifetime markers that had a size.
    sized_markers: Vec<Inst>,
    /// Held back until their operands are resolved.
    records: Vec<(Gap, Record)>,
    inst_offsets: Vec<usize>,
    record_offsets: Vec<usize>,
    stripped_loops: FxHashMap<Md, Option<Md>>,
}

impl<'a> Deref for BodyParser<'a> {
    type Target = Parser<'a>;

    #[inline]
    fn deref(&self) -> &Parser<'a> {
        &self.parser
    }
}

impl DerefMut for BodyParser<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.parser
    }
}

impl<'a> Lists<'a> for BodyParser<'a> {
    #[inline]
    fn cursor(&mut self) -> &mut Cursor<'a> {
        self
    }
}

pub(super) fn read_body(mut parser: Parser, id: GlobalId) -> Result<Body> {
    let start = parser.at;
    let (global, parameters) = parser.function_header()?;
    // Labels, records and blank lines make this a little too many, which leaves room for passes.
    let expected_insts = memchr::memchr_iter(b'\n', parser.rest()).count().min(parser.rest().len() / MIN_LINE);
    let mut body = BodyParser {
        parser,
        code: Code::with_capacity(expected_insts),
        debug: DebugInfo::default(),
        locals: Locals::with_capacity(expected_insts / 2),
        operands: Vec::with_capacity(16),
        operand_types: Vec::with_capacity(16),
        undeclared: Vec::new(),
        is_in_phi: false,
        last_prelude: None,
        sized_markers: Vec::new(),
        records: Vec::new(),
        inst_offsets: Vec::with_capacity(expected_insts),
        record_offsets: Vec::new(),
        stripped_loops: FxHashMap::default(),
    };
    body.debug.subprogram = global.attachments.iter().find(|(kind, _)| kind.is("dbg")).map(|&(_, node)| node);
    if body.debug.subprogram.is_some() {
        body.debug.expect_locations(expected_insts);
    }
    for (ty, offset, name) in parameters {
        let argument = body.code.add_argument(ty);
        body.locals.define(&mut body.code, name, argument, offset)?;
    }
    body.expect(b'{')?;
    loop {
        body.block()?;
        while body.eat_word("uselistorder") {
            body.typed_value()?;
            body.expect(b',')?;
            body.list(b"{}", |parser| parser.number::<u32>())?;
        }
        if body.eat(b'}') {
            body.expect_end()?;
            return body.finish(id, start);
        }
    }
}

impl<'a> BodyParser<'a> {
    #[inline(never)]
    pub(super) fn value(&mut self, ty: Type) -> Result<Value> {
        if self.peek() != b'%' {
            return self.constant_value(ty);
        }
        let (offset, name) = (self.at, self.sigil_name()?);
        self.locals.refer(&mut self.code, name, ty, offset)
    }

    #[inline(never)]
    fn constant_value(&mut self, ty: Type) -> Result<Value> {
        let constant = self.constant(ty)?;
        Ok(if self.retired.is_empty() { constant.into() } else { self.without_retired(constant) })
    }

    pub(super) fn typed_value(&mut self) -> Result<Value> {
        let ty = self.ty()?;
        self.value(ty)
    }

    /// Adds an instruction for the one being read to use: just before it, or for a phi at the function's start.
    pub(super) fn add_helper(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) -> Value {
        let inst = self.code.add_unlinked(op, ty, flags, operands);
        self.inst_offsets.push(self.parser.last_end);
        if self.is_in_phi {
            self.code.attach(inst, self.code.entry(), self.last_prelude.replace(inst));
        } else {
            self.code.append(inst, self.current_block());
        }
        inst.into()
    }

    pub(super) fn add_record(&mut self, record: Record) -> Parsed {
        let block = self.current_block();
        self.records.push((self.code.last(block).map_or(Gap::Start(block), Gap::After), record));
        Parsed::Record
    }

    fn current_block(&self) -> Block {
        Block::new(self.code.block_bound() - 1)
    }

    /// Notes that the instruction being read is a lifetime marker in its old form.
    pub(super) fn note_sized_marker(&mut self) {
        self.sized_markers.push(Inst::new(self.code.inst_bound()));
    }

    fn label(&mut self) -> Option<RawName<'a>> {
        let mut ahead = *self.parser;
        let name = ahead.name().ok().filter(|_| ahead.eat(b':'))?;
        *self.parser = ahead;
        Some(name)
    }

    fn block(&mut self) -> Result<()> {
        let (offset, label) = (self.at, self.label());
        let block = self.code.add_block(None);
        self.locals.define(&mut self.code, label, block.into(), offset)?;
        let mut accepts_phis = true;
        loop {
            let offset = self.at;
            let name = (self.peek() == b'%')
                .then(|| self.sigil_name().and_then(|name| self.expect(b'=').map(|()| name)))
                .transpose()?;
            let parsed = if self.peek() == b'#' {
                self.record().map(|record| self.add_record(record))?
            } else {
                self.instruction()?
            };
            let (op, ty, flags) = match parsed {
                Parsed::Inst(op, ty, flags) if ty != Type::VOID || name.is_none() => (op, ty, flags),
                Parsed::Record if name.is_none() => {
                    self.record_offsets.push(offset);
                    accepts_phis = false;
                    continue;
                }
                _ => return ReadError::at(offset, "this has no result, so it cannot have a name"),
            };
            if op.is_phi() && !accepts_phis {
                return ReadError::at(
                    offset,
                    "a phi must come before every other instruction and every debug record of its block",
                );
            }
            accepts_phis = op.is_phi();
            let inst = self.code.add_unlinked(op, ty, flags, &self.operands);
            self.code.append(inst, block);
            self.inst_offsets.push(offset);
            if ty != Type::VOID {
                self.locals.define(&mut self.code, name, inst.into(), offset)?;
            }
            self.attachments(inst)?;
            if op.is_terminator() {
                return Ok(());
            }
        }
    }

    /// Sorts an instruction's metadata into what belongs to the code and what to the debug info.
    #[inline]
    fn attachments(&mut self, inst: Inst) -> Result<()> {
        let (mut of_code, mut of_debug) = (Attachments::NONE, Attachments::NONE);
        while self.eat(b',') {
            if self.eat_word("!dbg") {
                let location = self.node()?;
                self.debug.set_location(inst, Some(location));
                continue;
            }
            if of_code.entries().len() >= MAX_ATTACHMENTS {
                return self.fail(format!("an instruction has at most {MAX_ATTACHMENTS} attachments"));
            }
            let (kind, node) = if self.eat_word("!tbaa") { (*TBAA, self.node()?) } else { self.attachment()? };
            let for_code = match kind.bytes() {
                b"DIAssignID" | b"heapallocsite" => None,
                b"llvm.loop" => *self
                    .stripped_loops
                    .entry(node)
                    .or_insert_with(|| loop_without_locations(&self.parser.context.metadata, node)),
                _ => Some(node),
            };
            of_code = for_code.map_or(of_code, |node| of_code.with(kind, node));
            if for_code != Some(node) {
                of_debug = of_debug.with(kind, node);
            }
        }
        self.code.set_attachments(inst, of_code);
        if of_debug != Attachments::NONE {
            self.debug.set_attachments(inst, of_debug);
        }
        Ok(())
    }

    fn finish(self, id: GlobalId, start: usize) -> Result<Body> {
        let Self {
            parser,
            mut code,
            mut debug,
            locals,
            undeclared,
            sized_markers,
            records,
            inst_offsets,
            record_offsets,
            ..
        } = self;
        let resolve = locals.resolver(&code)?;
        code.link_all(&resolve);
        if !records.is_empty() {
            debug.expect_records(records.len(), code.inst_bound());
        }
        for (gap, mut record) in records {
            record.map_values(&resolve);
            debug.push(gap, gap.block(&code), record);
        }
        tie_markers_to_allocas(&mut code, &mut debug, &sized_markers);
        let numbered_blocks =
            locals.numbered.into_iter().filter_map(|(number, value)| Some((number, value.as_block()?))).collect();
        let mut function = Function { id, code, debug };

        if undeclared.is_empty() {
            let (context, dominators) = (parser.context, DomTree::new(&function.code));
            let verified =
                verify_code(context, &function, &dominators).and_then(|()| verify_debug_info(context, &function));
            verified.or_else(|violation| {
                let offset = match violation.site {
                    Site::Inst(inst) => inst_offsets[inst.index()],
                    Site::Record(record) => record_offsets[record.index()],
                    Site::Global(_) | Site::Node(_) => start,
                };
                ReadError::at(offset, violation.message)
            })?;
            function.debug.has_early_records = !function.debug.undominated(&function.code, &dominators).is_empty();
        }
        Ok(Body { function, undeclared, numbered_blocks })
    }
}
