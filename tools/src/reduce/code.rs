//! Reductions of function bodies, made with the editor so that phis and debug records follow.

use mini_ir::cfg::DomTree;
use mini_ir::{Block, Code, Const, Editor, Inst, Labels, Module, NewInst, Op, Position, Type, sole};

use super::case::{Case, Picker};

/// Picks among the sites that `find` gives for each function, and lets `edit` change those of one function.
fn edited<Site: Copy>(
    case: &Case,
    picker: &mut Picker,
    find: impl Fn(&Code) -> Vec<Site>,
    mut edit: impl FnMut(usize, &mut Editor, Vec<Site>),
) -> Option<Module> {
    let functions = case.module.functions.iter().enumerate();
    let picked =
        picker.pick(functions.flat_map(|(index, it)| find(it.code()).into_iter().map(move |site| (index, site))))?;
    let mut module = case.module.clone();
    for sites in picked.chunk_by(|first, second| first.0 == second.0) {
        let index = sites[0].0;
        let mut editor = Editor::new(&module.context, &mut module.functions[index]);
        edit(index, &mut editor, sites.iter().map(|site| site.1).collect());
        editor.finish(None);
    }
    Some(module)
}

fn ordinary_insts(code: &Code) -> impl Iterator<Item = Inst> {
    code.all_insts().filter(|&inst| !code.op(inst).is_terminator() && !code.op(inst).is_pad())
}

fn zero_uses(editor: &mut Editor, inst: Inst) {
    if editor.is_used(inst) {
        editor.replace_uses(inst, Const::zero(editor.type_of(inst)));
    }
}

fn erase_unreachable(editor: &mut Editor) {
    let dominators = DomTree::new(editor);
    let dead: Vec<Block> = editor.blocks().filter(|&block| !dominators.is_reachable(block)).collect();
    editor.erase_blocks(&dead);
}

pub(super) fn return_early(case: &Case, picker: &mut Picker) -> Option<String> {
    let cut = |_, editor: &mut Editor, blocks: Vec<Block>| {
        let result = editor.header().signature.types().0;
        let returned = Vec::from_iter((result != Type::VOID).then(|| Const::zero(result).into()));
        for block in blocks {
            for successor in editor.successors(block).collect::<Vec<_>>() {
                editor.edit_phis(successor, |_, _, entries| entries.retain(|entry| entry.1 != block));
            }
            let old = editor.terminator(block);
            zero_uses(editor, old);
            editor.insert(Position::End(block), NewInst::new(Op::Ret, Type::VOID, &returned).standing_for(&[old]));
            editor.erase(old);
        }
        erase_unreachable(editor);
    };
    Some(edited(case, picker, |code| code.blocks().collect(), cut)?.to_string())
}

pub(super) fn fold_branches(case: &Case, picker: &mut Picker) -> Option<String> {
    let edges = |code: &Code| {
        let forks = code.blocks().filter(|&block| code.successors(block).nth(1).is_some());
        let mut edges: Vec<_> =
            forks.flat_map(|block| code.successors(block).enumerate().map(move |(n, to)| (n, block, to))).collect();
        // A run of these then holds one edge of many branches, rather than all edges of a few.
        edges.sort_by_key(|edge| edge.0);
        edges
    };
    let fold = |_, editor: &mut Editor, edges: Vec<(usize, Block, Block)>| {
        for (_, block, target) in edges {
            if editor.successors(block).nth(1).is_some() {
                zero_uses(editor, editor.terminator(block));
                editor.fold_branch(block, target);
            }
        }
        erase_unreachable(editor);
    };
    Some(edited(case, picker, edges, fold)?.to_string())
}

pub(super) fn merge_blocks(case: &Case, picker: &mut Picker) -> Option<String> {
    let is_mergeable = |code: &Code, block: Block| {
        let only_jumps = |from: Block| from != block && code.operands(code.terminator(from)) == [block.into()];
        !code.is_address_taken(block) && sole(code.predecessors(block)).is_some_and(only_jumps)
    };
    let merge = |_, editor: &mut Editor, blocks: Vec<Block>| {
        blocks.into_iter().for_each(|block| _ = editor.merge_into_predecessor(block));
    };
    let find = |code: &Code| code.blocks().filter(|&block| is_mergeable(code, block)).collect();
    Some(edited(case, picker, find, merge)?.to_string())
}

pub(super) fn replace_with_zero(case: &Case, picker: &mut Picker) -> Option<String> {
    let erase = |_, editor: &mut Editor, insts: Vec<Inst>| {
        for inst in insts.into_iter().rev() {
            zero_uses(editor, inst);
            editor.erase(inst);
        }
    };
    Some(edited(case, picker, |code| ordinary_insts(code).collect(), erase)?.to_string())
}

pub(super) fn replace_with_operand(case: &Case, picker: &mut Picker) -> Option<String> {
    let stand_ins = |code: &Code| {
        let slots = ordinary_insts(code).flat_map(|inst| (0..code.operands(inst).len()).map(move |n| (inst, n)));
        slots.filter(|&(inst, n)| code.type_of(code.operands(inst)[n]) == code.type_of(inst)).collect()
    };
    let replace = |_, editor: &mut Editor, slots: Vec<(Inst, usize)>| {
        for (inst, n) in slots {
            if !editor.is_erased(inst) && editor.operands(inst)[n] != inst.into() {
                editor.replace(inst, editor.operands(inst)[n]);
            }
        }
    };
    Some(edited(case, picker, stand_ins, replace)?.to_string())
}

/// Where zero would fold the failure away, an unknown value may keep it. Parameters are added in the text, since the
/// editor cannot change a function's type.
pub(super) fn replace_with_argument(case: &Case, picker: &mut Picker) -> Option<String> {
    let mut moved: Vec<(usize, Vec<(Type, String)>)> = Vec::new();
    let name = |index, editor: &mut Editor, insts: Vec<Inst>| {
        for &inst in &insts {
            if editor.name(inst).is_empty() {
                editor.set_name(inst, b"x");
            }
        }
        let labels = Labels::new(editor);
        let parameter = |inst: Inst| (editor.type_of(inst), labels.value(editor.context(), inst.into()));
        moved.push((index, insts.into_iter().map(parameter).collect()));
    };
    let module = edited(case, picker, |code| ordinary_insts(code).filter(|&it| code.is_used(it)).collect(), name)?;
    let text = module.to_string();
    let mut definitions: Vec<String> = text.split("\ndefine ").map(str::to_owned).collect();
    for (index, parameters) in moved {
        let definition = &mut definitions[index + 1];
        let opening = format!("@{}(", module.context.globals[module.functions[index].id].name);
        let list = definition.find(&opening)? + opening.len();
        for (ty, label) in parameters {
            let start = definition.find(&format!("\n  {label} = "))? + 1;
            definition.replace_range(start..=start + definition[start..].find('\n')?, "");
            let separator = if definition[list..].starts_with(')') { "" } else { ", " };
            definition.insert_str(list, &format!("{ty} {label}{separator}"));
        }
    }
    Some(definitions.join("\ndefine "))
}
