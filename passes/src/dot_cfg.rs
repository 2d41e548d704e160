//! `dot-cfg`: writes each function's control-flow graph for Graphviz, to `.NAME.dot` in the current directory.

use std::fmt::Write;

use mini_ir::{Block, Code, Context, Function, Labels, Module, Op};
use mini_pm::{Pass, PassContext, Preserved, Run};

mini_pm::register!(
    Pass::new("dot-cfg", "writes each function's control-flow graph to .NAME.dot, for Graphviz", Run::Module(dot_cfg))
        .nesting_in_function()
        .required()
);

/// File systems allow little more.
const MAX_NAME: usize = 200;

fn dot_cfg(module: &mut Module, context: &mut PassContext) -> Preserved {
    let mut taken = std::collections::HashSet::new();
    for (index, function) in module.functions.iter().enumerate() {
        let name = module.context.globals[function.id].name;
        if context.prints_function(name) {
            let is_plain = |letter: &char| letter.is_ascii_alphanumeric() || "_.$-".contains(*letter);
            let stem: String = name.to_string().chars().filter(is_plain).take(MAX_NAME).collect();
            let path = if taken.insert(stem.clone()) { format!(".{stem}.dot") } else { format!(".{stem}~{index}.dot") };
            // The twin prints nothing, and so writes nothing.
            context.print(|| match std::fs::write(&path, graph(&module.context, function)) {
                Ok(()) => format!("Writing '{path}'..."),
                Err(error) => format!("cannot write '{path}': {error}"),
            });
        }
    }
    Preserved::unchanged()
}

fn graph(context: &Context, function: &Function) -> String {
    let (code, text) = (function.code(), function.without_debug_info().to_text(context));
    let title = quoted(&format!("CFG for '{}' function", context.globals[function.id].name));
    let mut graph = format!("digraph {title} {{\n  label={title};\n  node [shape=box, fontname=Courier];\n");
    // An empty line separates the blocks.
    let (labels, body) = (Labels::new(code), text.split_once("{\n").map_or("", |parts| parts.1));
    for (block, lines) in code.blocks().zip(body.split("\n\n")) {
        let insts: String = lines.lines().filter(|line| line.starts_with(' ')).flat_map(|line| [line, "\n"]).collect();
        _ = writeln!(graph, "  {block} [label={}];", quoted(&format!("{}:\n{insts}", &labels.block(block)[1..])));
        for (index, target) in code.successors(block).enumerate() {
            let label = quoted(&edge_label(context, code, &labels, block, index));
            _ = writeln!(graph, "  {block} -> {target} [label={label}];");
        }
    }
    graph + "}\n"
}

fn edge_label(context: &Context, code: &Code, labels: &Labels, block: Block, index: usize) -> String {
    let terminator = code.terminator(block);
    match (code.op(terminator), code.operands(terminator), index) {
        (Op::Br, [_, _, _], _) => ["T", "F"][index].into(),
        (Op::Switch, _, 0) => "default".into(),
        (Op::Switch, operands, _) => labels.value(context, operands[2 * index]),
        (Op::Invoke(_), _, 1) => "unwind".into(),
        _ => String::new(),
    }
}

/// A string of the dot language, whose lines are flush left.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\l"))
}
