//! `mini-opt` with passes that are broken on purpose, each in a way that one of the checks must catch.

use mini_ir::debug::{Gap, Recipe, dwarf};
use mini_ir::{BinaryOp, Editor, Flags, Inst, Module, NewInst, Op, Position};
use mini_pm::analysis::{DomTree, Extension, LoopInfo, ScalarEvolution, Subject};
use mini_pm::{Pass, PassContext, Preserved, Run, register};

register!(Pass::new("use-before-def", "moves an instruction above its operand", Run::Function(use_before_def)));
register!(Pass::new("split-keeping-cfg", "splits a block, yet keeps the CFG set", Run::Function(split_keeping_cfg)));
register!(Pass::new(
    "split-keeping-domtree",
    "splits a block, yet keeps dominators",
    Run::Function(split_keeping_domtree)
));
register!(Pass::new("split-keeping-loops", "splits a block, yet keeps loops", Run::Function(split_keeping_loops)));
register!(Pass::new(
    "split-keeping-both",
    "splits a block, yet keeps dominators and loops one by one",
    Run::Function(split_keeping_both)
));
register!(Pass::new("drop-nsw-silently", "drops nsw, yet claims no change", Run::Function(drop_nsw_silently)));
register!(Pass::new(
    "drop-nsw-keeping-scev",
    "drops nsw, yet keeps scalar evolution",
    Run::Function(drop_nsw_keeping_scev)
));
register!(Pass::new("count-records", "counts debug records towards a size threshold", Run::Function(count_records)));
register!(Pass::new(
    "invalidate-on-record",
    "invalidates loops only if it deleted a debug record",
    Run::Function(invalidate_on_record)
));
register!(Pass::new(
    "forget-everything",
    "changes nothing, yet preserves nothing",
    Run::Function(|_, _| Preserved::none())
));
register!(Pass::new(
    "retarget-silently",
    "changes the module's triple, yet claims no change",
    Run::Module(retarget_silently)
));
register!(Pass::new("sub-for-add", "turns additions into subtractions", Run::Function(sub_for_add)));
register!(Pass::new(
    "wrong-salvage",
    "salvages a signed division without extending its operand",
    Run::Function(wrong_salvage)
));
register!(Pass::new(
    "stale-record",
    "deletes a variable's last record, leaving the one before",
    Run::Function(stale_record)
));
register!(Pass::new("panic", "panics", Run::Function(|_, _| panic!("on purpose"))));

/// `div-to-shift`, with the bug that `docs/writing-a-pass.md` shows.
#[expect(unused, reason = "the guide's program has its own main, and the bug leaves an import idle")]
mod guide {
    include!(concat!(env!("OUT_DIR"), "/main-with-bug.rs"));
}

fn main() -> std::process::ExitCode {
    lit_tests::main_with_all_checks()
}

fn use_before_def(editor: &mut Editor, _: &mut PassContext) -> Preserved {
    let follows_operand =
        |&inst: &Inst| editor.previous(inst).is_some_and(|previous| editor.operands(inst).contains(&previous.into()));
    let culprit = editor.blocks().flat_map(|block| editor.body(block)).find(follows_operand);
    culprit.inspect(|&inst| editor.move_to(inst, Position::Start(editor.block_of(inst))));
    Preserved::cfg().if_changed(culprit.is_some())
}

/// Splits the header of the first loop, or else the entry.
fn split(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let block = context.get::<LoopInfo>(editor).loops().next().map_or(editor.entry(), |first| first.header());
    editor.split_block(editor.terminator(block), b"split");
    Preserved::none()
}

fn split_keeping_cfg(editor: &mut Editor, _: &mut PassContext) -> Preserved {
    editor.split_block(editor.terminator(editor.entry()), b"split");
    Preserved::cfg()
}

fn split_keeping_domtree(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    split(editor, context).and::<DomTree>()
}

fn split_keeping_loops(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    split(editor, context).and::<LoopInfo>()
}

fn split_keeping_both(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    split(editor, context).and::<DomTree>().and::<LoopInfo>()
}

fn drop_nsw(editor: &mut Editor) {
    let flagged: Vec<Inst> = editor.all_insts().filter(|&inst| editor.flags(inst).contains(Flags::NSW)).collect();
    flagged.into_iter().for_each(|inst| editor.set_flags(inst, editor.flags(inst) - Flags::NSW));
}

fn drop_nsw_silently(editor: &mut Editor, _: &mut PassContext) -> Preserved {
    drop_nsw(editor);
    Preserved::unchanged()
}

fn drop_nsw_keeping_scev(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let evolution = context.get::<ScalarEvolution>(editor);
    editor.all_insts().for_each(|inst| _ = evolution.polynomial(Subject::new(editor), inst.into(), Extension::None));
    drop_nsw(editor);
    Preserved::cfg().and::<ScalarEvolution>()
}

/// Drops `nsw` in functions of at most ten "instructions".
fn count_records(editor: &mut Editor, _: &mut PassContext) -> Preserved {
    let is_small = editor.all_insts().count() + editor.leak_debug_info().records().count() <= 10;
    if is_small {
        drop_nsw(editor);
    }
    Preserved::cfg().if_changed(is_small)
}

/// The code stays the same either way, but what later passes compute from fresh or cached loops need not.
fn invalidate_on_record(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    context.get::<LoopInfo>(editor);
    let records_before = editor.leak_debug_info().records().count();
    editor.debug(|view| {
        let after_phis =
            view.code.blocks().filter(|&block| view.code.insts(block).any(|inst| view.code.op(inst) == Op::Phi));
        let first = after_phis.flat_map(|block| view.info().records_in(Gap::Start(block))).next();
        first.inspect(|&record| view.remove(record));
    });
    if editor.leak_debug_info().records().count() < records_before {
        Preserved::none().and::<DomTree>()
    } else {
        Preserved::cfg()
    }
}

fn retarget_silently(module: &mut Module, _: &mut PassContext) -> Preserved {
    module.context.triple = Some(mini_ir::Symbol::new("riscv64"));
    Preserved::unchanged()
}

fn all_of(editor: &Editor, op: BinaryOp) -> Vec<Inst> {
    editor.all_insts().filter(|&inst| editor.op(inst) == Op::Binary(op)).collect()
}

fn sub_for_add(editor: &mut Editor, _: &mut PassContext) -> Preserved {
    for sum in all_of(editor, BinaryOp::Add) {
        editor.rebuild(sum, NewInst::new(Op::Binary(BinaryOp::Sub), editor.type_of(sum), editor.operands(sum)));
    }
    Preserved::cfg()
}

fn wrong_salvage(editor: &mut Editor, _: &mut PassContext) -> Preserved {
    let divisions = all_of(editor, BinaryOp::SDiv);
    editor.debug(|view| {
        for &division in &divisions {
            let (mut recipe, operands) = (Recipe::new(&view.context.layout), view.code.operands(division));
            recipe.value(operands[0]).with_constant(dwarf::DIV, operands[1].as_i64().unwrap_or(1));
            view.info()
                .records_naming(division.into())
                .into_iter()
                .for_each(|id| view.substitute(id, division.into(), Some(&recipe)));
        }
    });
    editor.erase_if_dead(divisions);
    Preserved::cfg()
}

fn stale_record(editor: &mut Editor, _: &mut PassContext) -> Preserved {
    editor.debug(|view| {
        let last = view.code.blocks().flat_map(|block| view.info().records_of(view.code, block)).last();
        last.inspect(|&record| view.remove(record));
    });
    Preserved::unchanged()
}
