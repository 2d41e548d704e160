//! `loop-rotate`: turns `while (test) body` into `if (test) do body while (test)`.
//!
//! The header is copied into the preheader as a guard, and the original becomes the latch. Nothing runs that did not
//! run before, yet the body is now sure to run whenever the loop is entered, which is what `licm` needs. Loops that
//! already test at the bottom, or but for the step of a counter, and headers that are large or cannot be duplicated, are left alone.

use mini_ir::{BinaryOp, Block, CastOp, Copier, Editor, Has, Inst, Intrinsic, Op, Position, Use, Value, sole};
use mini_pm::analysis::{DomTree, Loop};
use mini_pm::{Parameter, Pass, PassContext, Preserved, Run};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lcssa::value_at_exit;
use crate::simplify::simplify;

const DUPLICATION: Parameter = Parameter::switch("header-duplication", true, "copy a header's instructions");
const BEFORE_LTO: Parameter =
    Parameter::switch("prepare-for-lto", false, "copy no call, since it may be inlined later");
const MAX_HEADER_SIZE: Parameter = Parameter::number("max-header-size", 16, "the most instructions to duplicate");

mini_pm::register!(
    Pass::new("loop-rotate", "moves a loop's test to its bottom, behind a guard", Run::Loop(loop_rotate))
        .with_parameters(&[DUPLICATION, BEFORE_LTO, MAX_HEADER_SIZE])
);

#[derive(Clone, Copy)]
struct Shape {
    preheader: Block,
    header: Block,
    /// The header's successor in the loop, which becomes the new header.
    body: Block,
    latch: Block,
    exit: Block,
}

fn loop_rotate(editor: &mut Editor, current: Loop, context: &mut PassContext) -> Preserved {
    // Asked for before any rotation, because afterwards it would be computed for a graph that `current` does not match.
    let dominators = context.get::<DomTree>(editor);
    let folded = fold_latch(editor, current);
    let Some(shape) = rotatable_shape(editor, current, folded) else { return Preserved::none().if_changed(folded) };
    let test = editor.terminator(shape.header);
    if !can_duplicate(editor, shape.header, context) {
        context.missed(editor, test, |_| "loop not rotated: its header is too large or cannot be copied".to_owned());
        return Preserved::none().if_changed(folded);
    }
    context.remark(editor, test, |_| "loop rotated".to_owned());
    let copier = copy_header_into_preheader(editor, current, shape);
    merge_both_copies(editor, shape, &copier, &dominators);
    restore_loop_form(editor, current, shape);
    context.count("loops rotated", 1);
    Preserved::none()
}

/// Moves a latch that only steps a counter above the exit test before it, which then takes the back edge itself.
fn fold_latch(editor: &mut Editor, current: Loop) -> bool {
    let Some((latch, exiting)) = foldable_latch(editor, current) else { return false };
    for inst in editor.body(latch).filter(|&inst| !editor.op(inst).is_terminator()).collect::<Vec<_>>() {
        editor.move_to(inst, Position::End(exiting));
    }
    editor.forward_blocks(&[latch], current.header());
    true
}

fn foldable_latch(editor: &Editor, current: Loop) -> Option<(Block, Block)> {
    let latch = current.latch(editor).filter(|&latch| !editor.is_address_taken(latch))?;
    let exiting = sole(editor.predecessors(latch)).filter(|&from| current.info().loop_of(from) == Some(current))?;
    let (jump, test) = (editor.terminator(latch), editor.terminator(exiting));
    let is_shaped = editor.operands(jump) == [current.header().into()]
        && editor.op(test) == Op::Br
        && editor.successors(exiting).any(|next| !current.contains(next));
    // A counter that is also used after the loop would need a second register beside its next value.
    let is_local = |counter: Value| editor.users(counter).all(|user| current.contains(editor.block_of(user)));
    let steps = |inst: Inst| match (editor.op(inst), editor.operands(inst)) {
        _ if inst == jump => Some(0),
        (Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt), _) => Some(0),
        (Op::Binary(BinaryOp::Add | BinaryOp::Sub) | Op::Gep(_), &[counter, step]) => {
            (step.as_const().is_some() && is_local(counter)).then_some(1)
        }
        _ => None,
    };
    (is_shaped && editor.insts(latch).map(steps).sum::<Option<u32>>()? <= 1).then_some((latch, exiting))
}

fn rotatable_shape(editor: &Editor, current: Loop, was_folded: bool) -> Option<Shape> {
    let (preheader, header, latch) = (current.preheader(editor)?, current.header(), current.latch(editor)?);
    let (first, second) = editor.branch(header).map(|test| (test.if_true, test.if_false))?;
    let (body, exit) = if current.contains(first) { (first, second) } else { (second, first) };

    // Where the latch tests too, rotating pays only by freeing a phi that nothing but the header's exit needs.
    let only_leaves = |phi: Inst| editor.users(phi).all(|user| editor.block_of(user) == exit);
    let pays = was_folded
        || editor.successors(latch).all(|next| current.contains(next))
        || editor.phis(header).any(only_leaves);
    let is_simple = sole(editor.predecessors(body)) == Some(header)
        && editor.predecessors(exit).all(|from| current.contains(from) && editor.can_split_edge(from, exit));
    (!current.contains(exit) && latch != header && is_simple && pays).then_some(Shape {
        preheader,
        header,
        body,
        latch,
        exit,
    })
}

fn can_duplicate(editor: &Editor, header: Block, context: &PassContext) -> bool {
    let may_grow = context.is_on(&DUPLICATION) && !editor.header().facts().has.contains(Has::MINSIZE);
    let budget = if may_grow { context.number(&MAX_HEADER_SIZE) } else { 0 };
    let is_marker = |user: Inst| editor.context().intrinsic(editor, user) == Some(Intrinsic::Lifetime);
    let size = |inst: Inst| match (editor.op(inst), editor.context().call(editor, inst)) {
        // Special allocas and lifetime markers must be named directly, not through a phi.
        (Op::Alloca(..), _) => (editor.flags(inst).is_empty() && !editor.users(inst).any(is_marker)).then_some(1),
        (_, Some(call)) if call.intrinsic.is_none() && context.is_on(&BEFORE_LTO) => None,
        _ => editor.size_of_copy(inst),
    };
    !editor.is_address_taken(header)
        && editor.body(header).map(size).sum::<Option<u64>>().is_some_and(|size| size <= budget)
}

/// The preheader then ends in the copied test.
fn copy_header_into_preheader(editor: &mut Editor, current: Loop, Shape { preheader, header, .. }: Shape) -> Copier {
    let (mut copier, jump) = (Copier::default(), editor.terminator(preheader));
    for phi in editor.phis(header) {
        copier.map(phi, editor.incoming_from(phi, preheader).expect("a phi has an entry for each predecessor"));
    }
    for inst in editor.body(header).collect::<Vec<_>>() {
        let is_pure = !matches!(editor.op(inst), Op::Alloca(..))
            && editor.context().is_removable(editor, inst)
            && editor.context().effects(editor, inst).memory.is_empty();
        let may_suspend = editor.header().facts().has.contains(Has::PRESPLITCOROUTINE);
        if is_pure && !may_suspend && !editor.operands(inst).iter().any(|&operand| current.defines(editor, operand)) {
            editor.move_to(inst, Position::End(preheader));
            continue;
        }
        let copy = editor.copy_inst(inst, preheader, &mut copier);
        if let Some(value) = simplify(editor, copy) {
            editor.replace(copy, value);
            copier.map(inst, value);
        }
    }
    editor.erase(jump);
    copier
}

/// Each of the header's values now has two definitions. Beyond the header, a phi of both stands for it.
fn merge_both_copies(
    editor: &mut Editor,
    Shape { preheader, header, body, exit, .. }: Shape,
    copier: &Copier,
    dominators: &DomTree,
) {
    let at_exit: FxHashMap<Value, Inst> =
        editor.phis(exit).filter_map(|phi| Some((editor.sole_incoming(phi)?, phi))).collect();
    for successor in [body, exit] {
        editor.edit_phis(successor, |editor, phi, entries| {
            entries.extend(editor.incoming_from(phi, header).map(|value| (copier.get(value), preheader)));
        });
    }
    let mut in_body = FxHashMap::default();
    for inst in editor.insts(header).collect::<Vec<_>>() {
        let beyond: Vec<Use> =
            editor.uses(inst).filter(|&slot| ![header, preheader].contains(&editor.use_block(slot))).collect();
        if !beyond.is_empty() {
            let entries = [(copier.get(inst), preheader), (inst.into(), header)];
            let phi = editor.insert_phi(body, editor.type_of(inst), &editor.derived_name(inst, ""), &entries);
            beyond.into_iter().for_each(|slot| editor.redirect_use(slot, phi.into()));
            in_body.insert(Value::from(inst), phi);
        }
    }
    editor.debug(|view| {
        view.hand_over(header, |inst, block| {
            let (_, phis) =
                [(body, &in_body), (exit, &at_exit)].into_iter().find(|&(top, _)| dominators.dominates(top, block))?;
            phis.get(&inst.into()).map(|&phi| phi.into())
        });
    });
    // Not earlier: a phi that had lost an entry would be salvaged as what is left of it.
    editor.edit_phis(header, |_, _, entries| entries.retain(|entry| entry.1 != preheader));
}

fn restore_loop_form(editor: &mut Editor, current: Loop, Shape { preheader, header, body, latch, exit }: Shape) {
    let &[condition, if_true, _] = editor.operands(editor.terminator(preheader)) else {
        unreachable!("the guard is a copy of the test")
    };
    if condition.as_int().is_some_and(|condition| condition.is_zero() != (if_true == body.into())) {
        editor.fold_branch(preheader, body);
    } else {
        editor.split_predecessors(
            body,
            &[preheader],
            &editor.derived_name(body, ".lr.ph"),
            editor.next_block(preheader),
        );
        dedicate_exit(editor, current, preheader, exit);
    }
    let back_edge = editor.terminator(latch);
    editor.move_loop_metadata(back_edge, editor.terminator(header));
    if editor.op(back_edge) == Op::Br && editor.successors(latch).count() == 1 {
        editor.merge_into_predecessor(header);
    }
}

/// The guard now leads to `exit` too, so each edge that leaves a loop there gets a block of its own.
fn dedicate_exit(editor: &mut Editor, current: Loop, guard: Block, exit: Block) {
    let leaves_outer = current.parent().is_some_and(|outer| !outer.contains(exit));
    let mut seen = FxHashSet::default();
    let sources: Vec<Block> =
        editor.predecessors(exit).filter(|&from| (from != guard || leaves_outer) && seen.insert(from)).collect();
    for from in sources {
        let edge = editor.split_edge(from, exit, Some(exit));
        editor.edit_phis(exit, |editor, _, entries| {
            for (value, _) in entries.iter_mut().filter(|entry| entry.1 == edge && from != guard) {
                *value = value_at_exit(editor, current, *value, edge);
            }
        });
    }
}
