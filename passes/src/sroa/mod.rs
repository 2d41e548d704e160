//! `sroa`: cuts allocas into the pieces that are accessed apart, and keeps in SSA values those that it can.
//!
//! If every use of an alloca is an access at a constant offset, nothing can tell that its bytes are adjacent. So
//! [`slices`] lists the accesses, [`pieces`] decides where to cut and what type each piece has, and [`rewrite`] gives
//! each piece an alloca of its own, which `mem2reg`'s code then promotes. Before that, [`aggregates`] takes apart loads
//! and stores of structs and arrays, and [`merges`] moves accesses through a phi or select onto its operands.
//!
//! An alloca is left alone if its address is stored, compared, passed to a call or indexed by a variable. A piece
//! stays in memory if it is volatile, or is large and only ever copied or filled.

mod aggregates;
mod merges;
mod pieces;
mod rewrite;
mod slices;

use cranelift_entity::EntityRef;
use mini_ir::{Editor, Inst, Op};
use mini_pm::{Parameter, Pass, PassContext, Preserved, Run};

use self::slices::{Obstacle, Uses};
use crate::mem2reg::promote_allocas;
use crate::simplify::simplify;

const MODIFY_CFG: Parameter =
    Parameter::switch("modify-cfg", true, "turn a select into branches where its accesses cannot be speculated");
const PRESERVE_CFG: Parameter = Parameter::switch("preserve-cfg", false, "the same as no-modify-cfg");

mini_pm::register!(
    Pass::new(
        "sroa",
        "cuts allocas into the pieces that are accessed apart, and promotes those to SSA values",
        Run::Function(sroa)
    )
    .with_parameters(&[MODIFY_CFG, PRESERVE_CFG])
);

/// Each round frees the allocas whose addresses the last one took out of memory. Real code needs a handful.
const MAX_ROUNDS: usize = 32;
/// Shifted copies can pass a cut back and forth byte by byte, so the pass stops at this many times the code, plus
/// that many instructions.
const MAX_GROWTH: (usize, usize) = (16, 20_000);
/// How often obstacles are cleared from one alloca, to find others behind them.
const MAX_ATTEMPTS: usize = 4;

struct Splitter {
    may_branch: bool,
    /// Whether to make integers of the small pieces that are only copied. That comes last, since until then the
    /// other side of a copy may yet tell their real type.
    types_copies: bool,
    /// Whether this round met such a piece.
    has_untyped_copies: bool,
    /// The instructions from this index on are the pass's own.
    first_new: usize,
    pending: Vec<Inst>,
}

fn sroa(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let blocks = editor.block_bound();
    let mut splitter = Splitter {
        may_branch: context.is_on(&MODIFY_CFG) && !context.is_on(&PRESERVE_CFG),
        types_copies: false,
        has_untyped_copies: false,
        first_new: editor.inst_bound(),
        pending: Vec::new(),
    };
    let mut changed = promote_allocas(editor, context, |ty| !ty.is_aggregate());
    for _ in 0..MAX_ROUNDS {
        if splitter.split_all(editor, context) {
            changed = true;
            if editor.block_bound() != blocks {
                context.invalidate(&Preserved::none());
            }
            promote_allocas(editor, context, |ty| !ty.is_aggregate());
            splitter.fold_new_code(editor);
        } else if splitter.has_untyped_copies && !splitter.types_copies {
            splitter.types_copies = true;
        } else {
            break;
        }
    }
    changed |= promote_allocas(editor, context, |_| true);
    editor.erase_if_dead(splitter.new_code(editor));
    allocas(editor).for_each(|alloca| explain(editor, context, alloca));
    if editor.block_bound() == blocks { Preserved::cfg().if_changed(changed) } else { Preserved::none() }
}

impl Splitter {
    /// Returns whether anything changed.
    fn split_all(&mut self, editor: &mut Editor, context: &PassContext) -> bool {
        self.pending.extend(allocas(editor));
        self.pending.reverse();
        let mut changed = false;
        while let Some(alloca) = self.pending.pop() {
            let has_room = editor.inst_bound() < MAX_GROWTH.0 * self.first_new + MAX_GROWTH.1;
            changed |= has_room && !editor.is_erased(alloca) && self.split(editor, context, alloca);
        }
        changed
    }

    /// Returns whether anything changed.
    fn split(&mut self, editor: &mut Editor, context: &PassContext, alloca: Inst) -> bool {
        let mut changed = false;
        for _ in 0..MAX_ATTEMPTS {
            let Ok(uses) = Uses::of(editor, alloca) else { break };
            if uses.obstacles.is_empty() {
                return self.cut(editor, context, &uses) || changed;
            }
            for &obstacle in &uses.obstacles {
                if !self.clear(editor, obstacle) {
                    return changed;
                }
                changed = true;
            }
        }
        changed
    }

    fn clear(&self, editor: &mut Editor, obstacle: Obstacle) -> bool {
        match obstacle {
            Obstacle::Aggregate(inst) | Obstacle::Needless(inst) | Obstacle::Merge(inst) if editor.is_erased(inst) => {}
            Obstacle::Aggregate(access) => aggregates::split(editor, access),
            Obstacle::Needless(inst) if !editor.is_used(inst) => editor.erase(inst),
            Obstacle::Needless(inst) => return fold(editor, inst),
            Obstacle::Merge(merge) => return merges::unfold(editor, merge, self.may_branch),
        }
        true
    }

    /// Returns whether there was anything to gain.
    fn cut(&mut self, editor: &mut Editor, context: &PassContext, uses: &Uses) -> bool {
        let Some(pieces) = pieces::plan(editor, uses, self.types_copies) else { return false };
        self.has_untyped_copies |= pieces.iter().any(|piece| piece.awaits_type);
        if matches!(&pieces[..], [piece] if piece.ty.is_none() && piece.bytes == (0..uses.size)) {
            return false;
        }
        context.remark(editor, uses.alloca, |places| {
            format!("splitting {} into {} pieces", places.name(uses.alloca), pieces.len())
        });
        context.count("allocas split", 1);
        context.count("pieces made", pieces.len());
        // The other side of a copy is now accessed in the same pieces and types.
        self.pending.extend(uses.copy_partners(editor));
        rewrite::rewrite(editor, uses, &pieces);
        true
    }

    fn new_code(&self, editor: &Editor) -> Vec<Inst> {
        (self.first_new..editor.inst_bound()).map(Inst::new).filter(|&inst| !editor.is_erased(inst)).collect()
    }

    /// Promotion has brought casts together with their inverses, which may hide the address of an alloca.
    fn fold_new_code(&self, editor: &mut Editor) {
        for inst in self.new_code(editor) {
            if !matches!(editor.op(inst), Op::Phi | Op::Load(_) | Op::Store(_)) && editor.is_used(inst) {
                fold(editor, inst);
            }
        }
    }
}

fn allocas(editor: &Editor) -> impl Iterator<Item = Inst> {
    editor.body(editor.entry()).filter(|&inst| matches!(editor.op(inst), Op::Alloca(..)))
}

/// Says why an alloca is still there.
fn explain(editor: &Editor, context: &PassContext, alloca: Inst) {
    context.missed(editor, alloca, |places| {
        let reason = match Uses::of(editor, alloca) {
            Err(user) if user == alloca => "it is not a plain local of known size".into(),
            Err(user) => format!("its address goes to the {} at {}", editor.op(user).keyword(), places.of(user)),
            Ok(uses) if !uses.obstacles.is_empty() => "its address is merged with another".into(),
            Ok(_) => "no one type of value suits its accesses".into(),
        };
        format!("{} stays in memory: {reason}", places.name(alloca))
    });
}

/// Returns whether `inst` was replaced.
fn fold(editor: &mut Editor, inst: Inst) -> bool {
    simplify(editor, inst).filter(|&value| value != inst.into()).map(|value| editor.replace(inst, value)).is_some()
}
