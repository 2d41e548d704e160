//! `loop-rotate`: turns `while (test) body` into `if (test) do body while (test)`.
//!
//! The header is copied into the preheader as a guard, and the original becomes the latch. Nothing runs that did not
//! run before, yet the body is now sure to run whenever the loop is entered, which is what `licm` needs. Loops that
//! already test at the bottom, and headers that are large or cannot be duplicated, are left alone.

use fxhash::FxHashMap;
use mini_ir::{Block, CastOp, Copier, Editor, Has, Inst, Intrinsic, Op, Position, Type, Use, Value, fold, sole};
use mini_pm::analysis::{DomTree, Loop};
use mini_pm::{Parameter, Pass, PassContext, Preserved, Run};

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
    let Some(shape) = rotatable_shape(editor, current).filter(|shape| can_duplicate(editor, shape.header, context))
    else {
        return Preserved::unchanged();
    };
    let copier = copy_header_into_preheader(editor, current, shape);
    merge_both_copies(editor, shape, &copier, &dominators);
    restore_loop_form(editor, current, shape);
    context.count("loops rotated", 1);
    Preserved::none()
}

fn rotatable_shape(editor: &Editor, current: Loop) -> Option<Shape> {
    let (preheader, header, latch) = (current.preheader(editor)?, current.header(), current.latch(editor)?);
    let test = editor.terminator(header);
    let (Op::Br, &[_, first, second]) = (editor.op(test), editor.operands(test)) else { return None };
    let (first, second) = (first.as_block()?, second.as_block()?);
    let (body, exit) = if current.contains(first) { (first, second) } else { (second, first) };

    // Where the latch tests too, rotating pays only by freeing a phi that nothing but the header's exit needs.
    let only_leaves = |phi: Inst| editor.users(phi).all(|user| editor.block_of(user) == exit);
    let pays = editor.successors(latch).all(|next| current.contains(next)) || editor.phis(header).any(only_leaves);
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
    let size = |inst: Inst| match (editor.op(inst), editor.context().call(editor, inst)) {
        (op, _) if op.is_pad() || matches!(op, Op::Alloca(..)) || editor.type_of(inst) == Type::TOKEN => None,
        (_, Some(call)) if call.facts().has.intersects(Has::CONVERGENT | Has::NODUPLICATE | Has::RETURNS_TWICE) => None,
        (_, Some(call)) if call.intrinsic.is_none() && context.is_on(&BEFORE_LTO) => None,
        // A copy of a scope's declaration would need scopes of its own.
        (_, Some(call)) if call.arguments.iter().any(|&argument| editor.type_of(argument) == Type::METADATA) => None,
        (_, Some(call)) if matches!(call.intrinsic, Some(Intrinsic::Lifetime | Intrinsic::Hint)) => Some(0),
        (
            Op::Gep(_)
            | Op::ExtractValue(_)
            | Op::Cast(CastOp::Trunc | CastOp::BitCast | CastOp::PtrToInt | CastOp::IntToPtr),
            _,
        ) => Some(0),
        _ => Some(1),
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
        let is_pure =
            editor.context().is_removable(editor, inst) && editor.context().effects(editor, inst).memory.is_empty();
        let may_suspend = editor.header().facts().has.contains(Has::PRESPLITCOROUTINE);
        if is_pure && !may_suspend && !editor.operands(inst).iter().any(|&operand| current.defines(editor, operand)) {
            editor.move_to(inst, Position::End(preheader));
            continue;
        }
        let copy = editor.copy_inst(inst, preheader, &mut copier);
        if let Some(value) = fold(editor, copy) {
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
        let exiting: Vec<Block> = editor.predecessors(exit).filter(|&from| current.contains(from)).collect();
        let name = [editor.name(header), b".", editor.name(exit), b"_crit_edge"].concat();
        editor.split_predecessors(exit, &exiting, &name, Some(exit));
    }
    let back_edge = editor.terminator(latch);
    editor.move_loop_metadata(back_edge, editor.terminator(header));
    if editor.op(back_edge) == Op::Br && editor.successors(latch).count() == 1 {
        editor.merge_into_predecessor(header);
    }
}
