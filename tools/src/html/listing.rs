//! A function's text in a form that diffs well.
//!
//! The writer numbers unnamed values, metadata and attribute groups afresh each time, so one erased instruction would
//! change every later line. Here a value keeps its first number, and the other numbers are left out.

use std::sync::LazyLock;

use mini_ir::debug::{Gap, RecordId};
use mini_ir::metadata::schema::Key;
use mini_ir::metadata::{Md, Metadata};
use mini_ir::{Code, Context, Function, Labels, Type, Value};
use regex::{Captures, Regex};
use rustc_hash::FxHashMap;
use serde::Serialize;

/// The text, an index into [`Lister::files`], and the source line, which is 0 if there is none.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub(super) struct Line(String, pub(super) usize, pub(super) u32);

/// Lists the successive versions of one function.
#[derive(Default)]
pub(super) struct Lister {
    numbers: FxHashMap<Value, usize>,
    /// The `DIFile`s that its lines come from.
    pub(super) files: Vec<Md>,
}

/// The writer's lines for each instruction and record. Some instructions take several.
fn statements(text: &str) -> Vec<String> {
    let mut statements: Vec<String> = Vec::new();
    for line in text.lines().filter(|line| line.starts_with("  ")) {
        let continues = line == "  ]" || line.starts_with("  ],") || line.starts_with("   ") && !line.contains("#dbg_");
        match statements.last_mut() {
            Some(statement) if continues => *statement += &format!("\n{line}"),
            _ => statements.push(line.to_owned()),
        }
    }
    statements
}

/// `stable` gives the lasting number for each of the writer's.
fn steady(text: &str, stable: &[usize]) -> String {
    static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"("[^"]*")|%([0-9]+)|,? !dbg ![0-9]+|(?:,? )?[!#][0-9]+|, !DIExpression\(\)"#)
            .expect("it is valid")
    });
    let replacement =
        |found: &Captures| match found.get(2).and_then(|it| stable.get(it.as_str().parse::<usize>().ok()?)) {
            Some(number) => format!("%{number}"),
            None if found.get(1).or(found.get(2)).is_some() => found[0].to_owned(),
            None => String::new(),
        };
    NUMBERED.replace_all(text, replacement).into_owned()
}

impl Lister {
    pub(super) fn list(&mut self, context: &Context, function: &Function) -> Vec<Line> {
        let (code, debug, metadata) = (function.code(), function.debug(), &*context.metadata);
        let (text, labels, stable) = (function.to_text(context), Labels::new(code), self.stable_numbers(code));
        let mut statements = statements(&text).into_iter().map(|statement| steady(&statement, &stable));
        let header = text.lines().find(|line| line.starts_with("define")).unwrap_or_default();
        let mut lines = vec![self.line(metadata, steady(header, &stable), debug.subprogram())];
        let subject = |id: RecordId| metadata.field(debug[id].subject, Key::Name).as_text();
        for block in code.blocks() {
            lines.push(Line(format!("{}:", &steady(&labels.block(block), &stable)[1..]), 0, 0));
            for inst in code.insts(block) {
                for id in debug.records_in(Gap::before(code, inst)).filter(|_| code.op(inst) != mini_ir::Op::Phi) {
                    let name = subject(id).map_or(String::new(), |name| format!(" ; {name}"));
                    lines.push(Line(statements.next().unwrap_or_default() + &name, 0, 0));
                }
                lines.push(self.line(metadata, statements.next().unwrap_or_default(), debug.location(inst)));
            }
        }
        lines.push(Line("}".into(), 0, 0));
        lines
    }

    fn stable_numbers(&mut self, code: &Code) -> Vec<usize> {
        let of_block = |block| {
            let results = code.insts(block).filter(|&inst| code.type_of(inst) != Type::VOID).map(Value::from);
            [Value::from(block)].into_iter().chain(results)
        };
        let unnamed = code.arguments().chain(code.blocks().flat_map(of_block)).filter(|&it| code.name(it).is_empty());
        let number = |value| {
            let next = self.numbers.len();
            *self.numbers.entry(value).or_insert(next)
        };
        unnamed.map(number).collect()
    }

    /// `place` is a location or a subprogram.
    fn line(&mut self, metadata: &Metadata, text: String, place: Option<Md>) -> Line {
        let source = place.and_then(|place| {
            let file_of = |scope| metadata.field(scope, Key::File).as_node();
            match metadata.location(place) {
                Some(at) => Some((metadata.scopes_around(place).find_map(|scope| file_of(scope.0))?, at.line)),
                None => Some((file_of(place)?, metadata.field(place, Key::Line).as_u64()?.try_into().ok()?)),
            }
        });
        let Some((file, number)) = source.filter(|source| source.1 != 0) else { return Line(text, 0, 0) };
        let index = self.files.iter().position(|&known| known == file).unwrap_or_else(|| {
            self.files.push(file);
            self.files.len() - 1
        });
        Line(text, index, number)
    }
}
