//! Sinking: what a loop computes only for the code after it needs computing only once, at the exit.

use mini_ir::{Block, Editor, Inst, NewInst, Op, Position, Type, Value};
use mini_pm::analysis::Loop;

use super::hoist::is_movable;

/// An instruction is copied to at most this many exits.
const MAX_COPIES: usize = 4;

/// Also erases what nothing uses. Returns how many instructions left the loop.
pub(super) fn sink_to_exits(editor: &mut Editor, current: Loop) -> usize {
    let mut removed = 0;
    // Backwards, so that the operands of a sunk instruction can follow it.
    for inst in current.own_blocks().flat_map(|block| editor.body(block)).collect::<Vec<_>>().into_iter().rev() {
        if let Some(mut phis) = exit_phis(editor, current, inst) {
            // Two copies of a `freeze` in one exit could differ.
            phis.sort_by_key(|&phi| editor.block_of(phi));
            for twins in
                phis.chunk_by(|&first, &second| editor.block_of(first) == editor.block_of(second)).collect::<Vec<_>>()
            {
                let copy = compute_at_exit(editor, current, inst, twins[0]);
                twins.iter().for_each(|&phi| editor.replace(phi, copy));
            }
            editor.erase(inst);
            removed += 1;
        }
    }
    removed
}

/// The phis through which `inst` leaves the loop, if it can be computed there instead and has no other use.
fn exit_phis(editor: &Editor, current: Loop, inst: Inst) -> Option<Vec<Inst>> {
    let mut phis = Vec::new();
    for user in editor.users(inst) {
        let block = editor.block_of(user);
        (editor.op(user) == Op::Phi && !current.contains(block)).then_some(())?;
        if !phis.contains(&user) {
            let only_passes_it_on =
                editor.incoming(user).all(|(value, from)| value == inst.into() && current.contains(from));
            // In a funclet, a call would need a bundle that names it.
            let is_funclet = editor.pad(block).is_some_and(|pad| editor.op(pad) != Op::LandingPad);
            (only_passes_it_on && !is_funclet && phis.len() < MAX_COPIES).then_some(())?;
            phis.push(user);
        }
    }
    let context = editor.context();
    let can_move = || {
        context.effects(editor, inst).memory.is_empty()
            && !matches!(editor.op(inst), Op::Alloca(..))
            && context.call(editor, inst).is_none_or(|call| is_movable(editor, inst, &call))
            && !editor.operands(inst).iter().any(|&operand| editor.type_of(operand) == Type::TOKEN)
    };
    (context.is_removable(editor, inst) && (phis.is_empty() || can_move())).then_some(phis)
}

fn compute_at_exit(editor: &mut Editor, current: Loop, inst: Inst, phi: Inst) -> Inst {
    let exit = editor.block_of(phi);
    let predecessors: Vec<Block> = editor.incoming(phi).map(|(_, from)| from).collect();
    let mut operands = editor.operands(inst).to_vec();
    for operand in &mut operands {
        if current.defines(editor, *operand) {
            let entries: Vec<(Value, Block)> = predecessors.iter().map(|&from| (*operand, from)).collect();
            let existing = editor.users(*operand).find(|&user| {
                editor.op(user) == Op::Phi
                    && editor.block_of(user) == exit
                    && editor.sole_incoming(user) == Some(*operand)
            });
            *operand = existing
                .unwrap_or_else(|| {
                    editor.insert_phi(
                        exit,
                        editor.type_of(*operand),
                        &editor.derived_name(*operand, ".lcssa"),
                        &entries,
                    )
                })
                .into();
        }
    }
    let name = if editor.name(inst).is_empty() { Vec::new() } else { editor.derived_name(inst, ".le") };
    editor.insert(Position::Start(exit), NewInst::like(editor, inst, &operands).named(name))
}
