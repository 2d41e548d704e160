//! Induction variables that the loop can do without: copies of another, and those that only feed themselves.

use mini_ir::{Editor, Inst, Op, Value};
use mini_pm::analysis::{Loop, ScalarEvolution};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::induction::records::prepare_for_erasing;

/// A phi that more instructions than this depend on is taken to be live.
const MAX_WEB: usize = 32;

/// Merges phis that start alike and step alike. Returns how many went.
pub(super) fn merge_twins(editor: &mut Editor, current: Loop) -> usize {
    let (mut eldest, mut merged) = (FxHashMap::default(), 0);
    for phi in editor.phis(current.header()).collect::<Vec<_>>() {
        let Some((next, shape)) = shape(editor, current, phi) else { continue };
        let (elder, elder_next) = *eldest.entry(shape).or_insert((phi, next));
        if elder != phi {
            // The survivor must not be poison where the other was not.
            editor.set_flags(elder_next, editor.flags(elder_next) & editor.flags(next));
            editor.replace(phi, elder);
            editor.erase_if_dead(vec![next]);
            merged += 1;
        }
    }
    merged
}

/// The instruction that steps `phi`, and its start, operation and stride.
fn shape(editor: &Editor, current: Loop, phi: Inst) -> Option<(Inst, (Value, Op, Value))> {
    let start = editor.incoming_from(phi, current.preheader(editor)?).filter(|start| !start.is_undefined())?;
    let next = editor.incoming_from(phi, current.latch(editor)?)?.as_inst()?;
    let (op @ (Op::Binary(_) | Op::Gep(_)), &[previous, stride]) = (editor.op(next), editor.operands(next)) else {
        return None;
    };
    (previous == phi.into() && !current.defines(editor, stride)).then_some((next, (start, op, stride)))
}

/// Returns how many phis went.
pub(super) fn erase_dead(editor: &mut Editor, current: Loop, evolution: &ScalarEvolution) -> usize {
    let webs: Vec<Vec<Inst>> = editor.phis(current.header()).filter_map(|phi| dead_web(editor, phi)).collect();
    if webs.is_empty() {
        return 0;
    }
    let mut is_dead = FxHashSet::default();
    let dead: Vec<Inst> = webs.iter().flatten().copied().filter(|&inst| is_dead.insert(inst)).collect();
    prepare_for_erasing(editor, evolution, current, &|inst| is_dead.contains(&inst));
    editor.erase_all(&dead);
    webs.len()
}

/// All that depends on `phi`, if none of it matters.
fn dead_web(editor: &Editor, phi: Inst) -> Option<Vec<Inst>> {
    let mut web = vec![phi];
    for next in 0..MAX_WEB {
        let Some(&inst) = web.get(next) else { return Some(web) };
        editor.context().is_removable(editor, inst).then_some(())?;
        for user in editor.users(inst) {
            (web.len() <= MAX_WEB).then_some(())?;
            web.extend((!web.contains(&user)).then_some(user));
        }
    }
    None
}
