//! Made-up debug info: a line for every instruction and a variable for every value.

use super::{Expression, Gap, Record, RecordKind};
use crate::constant::Const;
use crate::instruction::{Flags, Op};
use crate::intern::{Ident, Symbol};
use crate::metadata::schema::{DiKind, Key};
use crate::metadata::{Content, Location, Md, MdOperand, Metadata};
use crate::module::{Context, Function, Module};
use crate::types::Type;
use crate::value::Inst;

const TOTALS: &str = "llvm.debugify";

fn descriptor(kind: DiKind, fields: &[(Key, MdOperand)]) -> Content {
    Content::Descriptor(kind, fields.into())
}

fn text(text: &str) -> MdOperand {
    MdOperand::Text(Symbol::new(text))
}

fn word(word: &str) -> MdOperand {
    MdOperand::Word(Symbol::new(word))
}

fn i32_operand(value: u32) -> MdOperand {
    MdOperand::Const(Const::int(Type::I32, value.into()))
}

impl Function {
    /// Locates every instruction, and follows each value with a record of the kind and variable that `describe` picks.
    fn annotate(&mut self, mut locate: impl FnMut(Inst) -> Md, mut describe: impl FnMut(Inst, Md) -> (RecordKind, Md)) {
        let Self { code, debug, .. } = self;
        for block in code.blocks() {
            for inst in code.insts(block) {
                let (op, location) = (code.op(inst), locate(inst));
                debug.set_location(inst, Some(location));
                let has_gap = !op.is_terminator() && !code.flags(inst).contains(Flags::MUSTTAIL);
                let gap = if op == Op::Phi { Gap::first(code, block) } else { has_gap.then_some(Gap::After(inst)) };
                if let Some(gap) = gap.filter(|_| code.type_of(inst).is_sized()) {
                    let (kind, variable) = describe(inst, location);
                    debug.push(
                        gap,
                        block,
                        Record::new(kind, variable, location, Some(inst.into()), Expression::default()),
                    );
                }
            }
        }
    }
}

/// A few lines and variables that any number of functions can share: enough to provoke a pass that lets debug info
/// influence it, and cheap enough for every run. It is not valid debug info, and must not be printed.
pub struct Decoys {
    subprogram: Md,
    lines: Vec<Md>,
    variables: Vec<Md>,
}

impl Decoys {
    const COUNT: u32 = 61;

    pub fn new(metadata: &Metadata) -> Self {
        let subprogram = metadata.distinct(|_| descriptor(DiKind::Subprogram, &[]));
        let line = |line: u32| metadata.uniqued(Content::Location(Location::new(line, 1, subprogram, None)));
        let variable =
            |_| metadata.distinct(|_| descriptor(DiKind::LocalVariable, &[(Key::Scope, MdOperand::Node(subprogram))]));
        Self {
            subprogram,
            lines: (1..=Self::COUNT).map(line).collect(),
            variables: (0..Self::COUNT).map(variable).collect(),
        }
    }

    /// Allocas are declared, as a front end would have them.
    pub fn plant(&self, function: &mut Function) {
        let pick = |nodes: &[Md], inst: Inst| nodes[(inst.as_u32() % Self::COUNT) as usize];
        let code = &function.code;
        let mut allocas = cranelift_entity::EntitySet::new();
        allocas.extend(code.body(code.entry()).filter(|&inst| matches!(code.op(inst), Op::Alloca(..))));
        function.debug.subprogram = Some(self.subprogram);
        function.annotate(
            |inst| pick(&self.lines, inst),
            |inst, _| {
                (
                    if allocas.contains(inst) { RecordKind::Declare } else { RecordKind::Value },
                    pick(&self.variables, inst),
                )
            },
        );
    }
}

/// What a module has lost of the debug info that [`Module::debugify`] gave it.
pub struct Losses {
    pub lines: Vec<u32>,
    pub variables: Vec<u32>,
}

impl Losses {
    /// The wording is LLVM's, which tests look for. As there, a lost line is a warning and a lost variable a failure.
    pub fn verdict(&self, title: &str) -> String {
        let lines = self.lines.iter().map(|line| format!("WARNING: Missing line {line}\n"));
        let variables = self.variables.iter().map(|variable| format!("WARNING: Missing variable {variable}\n"));
        let verdict = if self.variables.is_empty() { "PASS" } else { "FAIL" };
        lines.chain(variables).chain([format!("{title}: {verdict}")]).collect()
    }
}

impl Module {
    /// Adds debug info in the form that LLVM's `debugify` gives it. Returns `false` if there is some already.
    pub fn debugify(&mut self) -> bool {
        use MdOperand::{Node, Null, Number};
        let Self { context, functions } = self;
        if context.named_metadata("llvm.dbg.cu").is_some()
            || functions.iter().any(|function| !function.debug.is_empty())
        {
            return false;
        }
        let metadata = context.metadata.clone();
        let source = context.source_filename.map_or(text("<stdin>"), MdOperand::Text);
        let file =
            Node(metadata.uniqued(descriptor(DiKind::File, &[(Key::Filename, source), (Key::Directory, text("/"))])));
        let unit = metadata.distinct(|_| {
            let producer = [(Key::Language, word("DW_LANG_C")), (Key::File, file), (Key::Producer, text("debugify"))];
            let options = [
                (Key::IsOptimized, word("true")),
                (Key::RuntimeVersion, Number(0)),
                (Key::EmissionKind, word("FullDebug")),
            ];
            descriptor(DiKind::CompileUnit, &[producer, options].concat())
        });
        let nothing = Node(metadata.uniqued(Content::Tuple([].into())));
        let signature = Node(metadata.uniqued(descriptor(DiKind::SubroutineType, &[(Key::Types, nothing)])));

        let (mut lines, mut variables) = (0, 0);
        for function in functions {
            let name = match context.globals[function.id].name {
                Ident::Named(name) => MdOperand::Text(name),
                Ident::Numbered(number) => text(&number.to_string()),
            };
            let place = [
                (Key::Name, name),
                (Key::LinkageName, name),
                (Key::Scope, Null),
                (Key::File, file),
                (Key::Line, Number(lines + 1)),
            ];
            let nature = [
                (Key::Type, signature),
                (Key::ScopeLine, Number(lines + 1)),
                (Key::SpFlags, word("DISPFlagDefinition | DISPFlagOptimized")),
            ];
            let subprogram = metadata.distinct(|_| {
                descriptor(DiKind::Subprogram, &[&place[..], &nature, &[(Key::Unit, Node(unit))]].concat())
            });
            let code = function.code.clone();
            function.debug.subprogram = Some(subprogram);
            function.annotate(
                |_| {
                    lines += 1;
                    metadata.uniqued(Content::Location(Location::new(lines, 1, subprogram, None)))
                },
                |inst, location| {
                    variables += 1;
                    let line = Number(metadata.location(location).map_or(0, |location| location.line));
                    let (name, ty) = (text(&variables.to_string()), Node(basic_type(context, code.type_of(inst))));
                    let fields = [
                        (Key::Name, name),
                        (Key::Scope, Node(subprogram)),
                        (Key::File, file),
                        (Key::Line, line),
                        (Key::Type, ty),
                    ];
                    (RecordKind::Value, metadata.uniqued(descriptor(DiKind::LocalVariable, &fields)))
                },
            );
        }

        let tuple = |operands: &[MdOperand]| metadata.uniqued(Content::Tuple(operands.into()));
        context.named_metadata_mut(Symbol::new("llvm.dbg.cu")).push(unit);
        *context.named_metadata_mut(Symbol::new(TOTALS)) =
            vec![tuple(&[i32_operand(lines)]), tuple(&[i32_operand(variables)])];
        let (flags, version) =
            (context.named_metadata_mut(Symbol::new("llvm.module.flags")), text("Debug Info Version"));
        if !flags.iter().any(|&flag| metadata.tuple(flag).get(1) == Some(&version)) {
            flags.push(tuple(&[i32_operand(2), version, i32_operand(3)]));
        }
        true
    }

    /// `None` if the module was not debugified.
    pub fn debugify_losses(&self) -> Option<Losses> {
        let metadata = &self.context.metadata;
        let total = |&node: &Md| u32::try_from(metadata.tuple(node).first()?.as_u64()?).ok();
        let &[lines, variables] =
            &self.context.named_metadata(TOTALS)?.iter().map(total).collect::<Option<Vec<_>>>()?[..]
        else {
            return None;
        };
        let (mut seen_lines, mut seen_variables) = (rustc_hash::FxHashSet::default(), rustc_hash::FxHashSet::default());
        for Function { code, debug, .. } in &self.functions {
            seen_lines.extend(code.all_insts().filter_map(|inst| Some(metadata.location(debug.location(inst)?)?.line)));
            let available = debug.records().map(|id| &debug[id]).filter(|record| !record.is_unavailable());
            let number =
                |record: &Record| metadata.field(record.subject, Key::Name).as_text()?.to_string().parse::<u32>().ok();
            seen_variables.extend(available.filter_map(number));
        }
        Some(Losses {
            lines: (1..=lines).filter(|line| !seen_lines.contains(line)).collect(),
            variables: (1..=variables).filter(|variable| !seen_variables.contains(variable)).collect(),
        })
    }
}

fn basic_type(context: &Context, ty: Type) -> Md {
    let width = context.layout.alloc_size(ty).and_then(|bytes| u32::try_from(bytes.checked_mul(8)?).ok()).unwrap_or(0);
    let fields = [
        (Key::Name, text(&format!("ty{width}"))),
        (Key::Size, MdOperand::Number(width)),
        (Key::Encoding, word("DW_ATE_unsigned")),
    ];
    context.metadata.uniqued(descriptor(DiKind::BasicType, &fields))
}
