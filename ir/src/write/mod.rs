//! The writer of IR text. It prints as LLVM 22 does, so that CHECK lines written for `opt` carry over.

mod constants;
mod globals;
mod instructions;
mod metadata;
mod numbering;
mod survey;
mod text;

use std::{fmt, io};

use rustc_hash::FxHashMap;

pub use self::numbering::Labels;
use self::numbering::{Mentions, Numbering};
use self::text::put;
use crate::debug::RecordKind;
use crate::metadata::{Content, Md};
use crate::module::{Context, Function, GlobalId, GlobalKind, Module};
use crate::parallel::stream;
use crate::value::Value;

/// How many instructions or metadata nodes one task prints. The text is still in the cache when it is written out.
const LINES_PER_PIECE: usize = 2048;
const BYTES_PER_LINE: usize = 96;

struct Writer<'a> {
    out: Vec<u8>,
    context: &'a Context,
    /// The bodies that can be printed, or that a `blockaddress` may point into.
    functions: &'a [Function],
    numbering: &'a Numbering,
    /// Those of the function being printed.
    labels: Option<Labels<'a>>,
    /// Those of the functions that a `blockaddress` has pointed into.
    addressed: FxHashMap<GlobalId, Labels<'a>>,
    /// Whether debug records are printed as calls of `llvm.dbg.*`.
    records_as_calls: bool,
}

impl<'a> Writer<'a> {
    fn new(context: &'a Context, functions: &'a [Function], numbering: &'a Numbering) -> Self {
        Self {
            out: Vec::new(),
            context,
            functions,
            numbering,
            labels: None,
            addressed: FxHashMap::default(),
            records_as_calls: false,
        }
    }

    fn body_of(&self, id: GlobalId) -> Option<&'a Function> {
        Function::among(self.functions, id)
    }

    fn into_string(self) -> String {
        String::from_utf8_lossy(&self.out).into_owned()
    }
}

/// A stretch of the output that one thread prints.
enum Piece<'a> {
    Preamble,
    Globals(&'a [GlobalId]),
    DebugIntrinsics(&'a [RecordKind]),
    Tables,
    Nodes(&'a [Md]),
}

impl Module {
    /// Writes the module as text, printing on all cores.
    pub fn write(&self, output: &mut (dyn io::Write + Send)) -> io::Result<()> {
        self.write_with(output, None)
    }

    /// As [`Self::write`], with calls of `llvm.dbg.*` in place of debug records.
    ///
    /// Fails before it writes anything if there is a `#dbg_declare_value`, which has no intrinsic.
    pub fn write_with_debug_intrinsics(&self, output: &mut (dyn io::Write + Send)) -> io::Result<()> {
        let mut kinds = Vec::new();
        for Function { debug, .. } in &self.functions {
            for kind in debug.records().map(|id| debug[id].kind) {
                kinds.extend((!kinds.contains(&kind)).then_some(kind));
            }
        }
        if kinds.contains(&RecordKind::DeclareValue) {
            return Err(io::Error::other("LLVM has no intrinsic for the module's #dbg_declare_value records"));
        }
        kinds.sort_by_key(|kind| kind.keyword());
        self.write_with(output, Some(&kinds))
    }

    /// `intrinsics` are the kinds of record to declare, if records are written as calls.
    fn write_with(&self, output: &mut (dyn io::Write + Send), intrinsics: Option<&[RecordKind]>) -> io::Result<()> {
        let (globals, numbering) = self.survey();
        let mut lines = 0;
        let fills_piece = |&id: &GlobalId| {
            lines = lines % LINES_PER_PIECE + self.body_of(id).map_or(1, |body| body.code.inst_bound());
            lines >= LINES_PER_PIECE
        };
        let mut pieces = vec![Piece::Preamble];
        pieces.extend(globals.split_inclusive(fills_piece).map(Piece::Globals));
        pieces.extend(intrinsics.map(Piece::DebugIntrinsics));
        pieces.push(Piece::Tables);
        pieces.extend(numbering.nodes.chunks(LINES_PER_PIECE).map(Piece::Nodes));

        let print = |piece: &Piece| {
            let mut writer = Writer::new(&self.context, &self.functions, &numbering);
            writer.records_as_calls = intrinsics.is_some();
            writer.out.reserve(LINES_PER_PIECE * BYTES_PER_LINE);
            match *piece {
                Piece::Preamble => writer.preamble(&globals),
                Piece::Globals(ids) => ids.iter().for_each(|&id| writer.global(id)),
                Piece::DebugIntrinsics(kinds) => kinds.iter().for_each(|&kind| writer.debug_intrinsic(kind)),
                Piece::Tables => writer.tables(),
                Piece::Nodes(nodes) => nodes.iter().for_each(|&id| writer.node_definition(id)),
            }
            writer.out
        };
        stream(&pieces, print, |text| output.write_all(&text))
    }

    /// All that is neither debug info nor a function's body, as text: equal outlines give equal text.
    pub fn outline_text(&self) -> String {
        let mut context = self.context.clone();
        context.strip_debug_info();
        context.named_metadata.clear();
        let mut outline = Self { context, functions: Vec::new() };
        for global in outline.context.globals.values_mut() {
            if let GlobalKind::Function(header) = &mut global.kind {
                header.is_defined = false;
            }
        }
        self.functions.iter().fold(outline.to_string(), |text, function| {
            text + &format!("; defines @{}\n", self.context.globals[function.id].name)
        })
    }

    /// Such as `@f at a.c:13`; without a source line, the instruction itself.
    pub fn describe_place(&self, id: GlobalId, inst: crate::Inst) -> String {
        let place = self.body_of(id).and_then(|function| {
            let line = function.debug.location(inst).and_then(|location| self.context.metadata.file_and_line(location));
            line.or_else(|| {
                Some(format!("'{}'", function.site_text(&self.context, crate::Site::Inst(inst))?.lines().next()?))
            })
        });
        format!("@{} at {}", self.context.globals[id].name, place.unwrap_or_default())
    }
}

impl fmt::Display for Module {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut text = Vec::new();
        self.write(&mut text).map_err(|_| fmt::Error)?;
        formatter.write_str(&String::from_utf8_lossy(&text))
    }
}

impl Function {
    /// Runs `print` on a writer whose metadata and attribute groups are numbered for this function alone.
    fn print_alone(&self, context: &Context, print: impl FnOnce(&mut Writer)) -> String {
        let (mentions, mut numbering) = (Mentions::of_body(context, self), Numbering::default());
        numbering.add_nodes(&context.metadata, mentions.nodes, |content| matches!(content, Content::Tuple(_)));
        numbering.add_group(context.header(self.id).signature.function);
        mentions.groups.into_iter().for_each(|set| numbering.add_group(set));
        let mut writer = Writer::new(context, std::slice::from_ref(self), &numbering);
        writer.labels = Some(Labels::new(&self.code));
        print(&mut writer);
        writer.into_string()
    }

    /// The definition as text.
    pub fn to_text(&self, context: &Context) -> String {
        self.print_alone(context, |writer| writer.global(self.id)).trim_start().to_owned()
    }

    /// All of the function that is not debug info, as text: equal code gives equal text.
    pub fn code_text(&self, context: &Context) -> String {
        let stripped = self.without_debug_info();
        stripped.print_alone(context, |writer| {
            writer.function(&context.globals[self.id], context.header(self.id), writer.functions.first(), false);
            let numbering = writer.numbering;
            numbering.groups.iter().for_each(|&set| writer.attribute_group(set));
            numbering.nodes.iter().for_each(|&id| writer.node_definition(id));
        })
    }

    /// One instruction or record as text.
    pub fn site_text(&self, context: &Context, site: crate::Site) -> Option<String> {
        let text = self.print_alone(context, |writer| match site {
            crate::Site::Inst(inst) => writer.instruction(self, inst),
            crate::Site::Record(id) => writer.record(&self.debug[id]),
            crate::Site::Global(_) | crate::Site::Node(_) => {}
        });
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }
}

impl<'a> Labels<'a> {
    /// A value as it is written as an operand, such as `%x` or `@g`.
    pub fn value(&self, context: &Context, value: Value) -> String {
        let numbering = Numbering::default();
        let mut writer = Writer::new(context, &[], &numbering);
        match value.as_const() {
            Some(constant) => writer.constant(constant),
            None => {
                put!(writer.out, "%");
                self.append(value, &mut writer.out);
            }
        }
        writer.into_string()
    }
}
