//! Moving operations through phis, in whichever direction leaves fewer, and dropping webs of phis that merge one value.

use mini_ir::{Block, CastOp, Const, Flags, Inst, ModRef, NewInst, Op, Position, Type, Value, sole};
use smallvec::SmallVec;

use super::is_common_width;
use super::select::{sole_variable, substituted};
use crate::simplify::{Sweep, Term};

type Entries = SmallVec<(Value, Block), 4>;

/// How many phis of a web or a block are looked at.
const MAX_PHIS: usize = 16;
/// How far from the end of its block a load may be, to move on into the next.
const MAX_DISTANCE: usize = 8;

pub(super) fn combine(sweep: &mut Sweep, phi: Inst) -> Option<()> {
    erase_cycle(sweep, phi)
        .or_else(|| collapse_web(sweep, phi))
        .or_else(|| merge_twins(sweep, phi))
        .or_else(|| merge_operations(sweep, phi))
        .or_else(|| as_condition(sweep, phi))
}

/// Erases a phi that only feeds itself, through a chain of instructions with one use each.
fn erase_cycle(sweep: &mut Sweep, phi: Inst) -> Option<()> {
    let editor = &*sweep.editor;
    let mut cycle: SmallVec<Inst, 4> = SmallVec::from([phi]);
    loop {
        let last = cycle[cycle.len() - 1];
        let user =
            editor.users(last).next().filter(|_| editor.users(last).nth(1).is_none() && cycle.len() < MAX_PHIS)?;
        if user == phi {
            break;
        }
        cycle.push(Some(user).filter(|&user| editor.context().is_removable(editor, user))?);
    }
    let operands: Vec<Value> = cycle.iter().flat_map(|&inst| editor.operands(inst)).copied().collect();
    sweep.remove(phi, |editor| editor.erase_all(&cycle));
    sweep.release(&operands);
    Some(())
}

/// Replaces a phi of phis into which only one other value flows.
fn collapse_web(sweep: &mut Sweep, phi: Inst) -> Option<()> {
    let editor = &*sweep.editor;
    let (mut web, mut source, mut next): (SmallVec<Inst, 4>, _, _) = (SmallVec::from([phi]), None, 0);
    while let Some(&member) = web.get(next) {
        for (value, _) in editor.incoming(member) {
            match value.as_inst().filter(|&inst| editor.op(inst) == Op::Phi) {
                Some(inner) if web.contains(&inner) => {}
                Some(inner) => web.push((web.len() < MAX_PHIS).then_some(inner)?),
                None => (*source.get_or_insert(value) == value).then_some(())?,
            }
        }
        next += 1;
    }
    let dominates = |definition: Inst| {
        let here = editor.block_of(phi);
        editor.block_of(definition) != here && sweep.knowledge.dominators.reaches(editor, definition, here)
    };
    sweep.replace(phi, source.filter(|source| source.as_inst().is_none_or(dominates))?);
    Some(())
}

fn merge_twins(sweep: &mut Sweep, phi: Inst) -> Option<()> {
    let editor = &*sweep.editor;
    let is_twin = |&other: &Inst| {
        other != phi
            && editor.type_of(other) == editor.type_of(phi)
            && editor.flags(other) == editor.flags(phi)
            && (editor.operands(other) == editor.operands(phi)
                || editor.incoming(phi).len() <= MAX_PHIS
                    && editor.incoming(phi).all(|(value, from)| editor.incoming_from(other, from) == Some(value)))
    };
    let twin = editor.phis(editor.block_of(phi)).take(MAX_PHIS).find(is_twin)?;
    sweep.replace(phi, twin);
    Some(())
}

/// Replaces a phi of `true` and `false` with the condition that chose between them.
fn as_condition(sweep: &mut Sweep, phi: Inst) -> Option<()> {
    let (editor, dominators) = (&*sweep.editor, &sweep.knowledge.dominators);
    // `simplifycfg` does better with a branch on it: it sends each predecessor its own way.
    (editor.type_of(phi) == Type::I1 && editor.users(phi).all(|user| editor.op(user) != Op::Br)).then_some(())?;
    let block = editor.block_of(phi);
    let fork = dominators.parent(block)?;
    let branch = editor.branch(fork).filter(|branch| branch.if_true != branch.if_false)?;
    let follows_branch = |(value, from): (Value, Block)| {
        let side = if value.as_int()?.is_one() { branch.if_true } else { branch.if_false };
        let is_behind = editor.only_predecessor(side).is_some() && dominators.dominates(side, from);
        (is_behind || (from, block) == (fork, side)).then_some(())
    };
    editor.incoming(phi).try_for_each(follows_branch)?;
    sweep.replace(phi, branch.condition);
    Some(())
}

/// If every entry is the same operation on another first operand, does it once on a phi of those.
fn merge_operations(sweep: &mut Sweep, phi: Inst) -> Option<()> {
    let block = sweep.editor.block_of(phi);
    let (model, entries) = sweep.ask(phi, first_operands).filter(|_| sweep.editor.has_room(block))?;
    let editor = &mut *sweep.editor;
    let origins: SmallVec<Inst, 4> = editor.incoming(phi).filter_map(|(value, _)| value.as_inst()).collect();
    let flags = origins.iter().fold(editor.flags(model), |common, &origin| common & editor.flags(origin));
    let (bound, mut operands) = (editor.inst_bound(), editor.operands(model).to_vec());
    operands[0] = editor.insert_phi(block, editor.type_of(operands[0]), &[], &entries).into();
    let tags = sole(origins.iter().map(|&origin| editor.attachments(origin))).unwrap_or_default();
    let new = NewInst::new(editor.op(model), editor.type_of(phi), &operands)
        .with_flags(flags)
        .with_attachments(tags)
        .standing_for(&origins);
    let merged = editor.insert(Position::Start(block), new);
    editor.take_name(merged, phi);
    sweep.replace(phi, merged);
    sweep.visit_new(bound);
    Some(())
}

/// One of the phi's entries, and the first operand of each.
fn first_operands(phi: Term) -> Option<(Inst, Entries)> {
    let model = phi.operands().next()?.once()?;
    let source = model.operands().next()?;
    let is_worthwhile = match model.op()? {
        Op::Cast(CastOp::ZExt | CastOp::SExt) => source.is_bool(),
        Op::Cast(CastOp::Trunc) => is_common_width(source.width()),
        Op::Binary(op) => !op.is_division(),
        Op::Load(access) => access.ordering.is_none(),
        Op::Gep(_) => {
            model.operands().len() == 2 && !source.is_constant() && !matches!(source.op(), Some(Op::Alloca(..)))
        }
        op => matches!(op, Op::Cast(_) | Op::ExtractValue(_) | Op::FNeg),
    };
    (is_worthwhile && model.operands().skip(1).all(Term::is_constant)).then_some(())?;
    let entries = phi.scene.code.incoming(phi.inst()?).map(|(value, from)| {
        let entry = phi.scene.term(value).once().filter(|entry| entry.op() == model.op())?;
        let is_alike = entry.operand(0).ty() == source.ty() && entry.operands().skip(1).eq(model.operands().skip(1));
        let can_move = !matches!(entry.op(), Some(Op::Load(_))) || is_last_word(entry, from);
        (is_alike && can_move && entry.operand(0) != phi).then_some((entry.operand(0).value, from))
    });
    Some((model.inst()?, entries.collect::<Option<_>>()?))
}

/// Whether `load` would give the same, as often, on the way out of `block`. Loads of locals are left for `sroa`.
fn is_last_word(load: Term, block: Block) -> bool {
    let (code, context) = (load.scene.code, load.scene.context);
    let mut backwards = std::iter::successors(code.last(block), |&inst| code.previous(inst)).take(MAX_DISTANCE);
    let writes = |inst: Inst| context.effects(code, inst).memory.contains(ModRef::WRITE);
    let is_field = |address: Term| {
        matches!(address.op(), Some(Op::Gep(_))) && !matches!(address.operand(0).op(), Some(Op::Alloca(..)))
    };
    is_field(load.operand(0))
        && !load.has(Flags::VOLATILE)
        && code.jump_target(block).is_some()
        && backwards.find(|&inst| Some(inst) == load.inst() || writes(inst)) == load.inst()
}

/// Replaces an operation on a phi with a phi of its results, if at most one predecessor has to compute anything.
pub(super) fn distribute(sweep: &mut Sweep, inst: Inst) -> Option<()> {
    let op = sweep.editor.op(inst);
    matches!(op, Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::ExtractValue(_)).then_some(())?;
    let (found, plan) = sweep.plan(inst, results_by_edge);
    let (phi, mut entries) = found?;
    let editor = &mut *sweep.editor;
    let bound = editor.inst_bound();
    for (value, from) in &mut entries {
        let end = editor.terminator(*from);
        *value = plan.insert(editor, *value, end);
    }
    let merged = editor.insert_phi(editor.block_of(phi), editor.type_of(inst), &[], &entries);
    editor.take_name(merged, inst);
    sweep.replace(inst, merged);
    sweep.visit_new(bound);
    Some(())
}

fn results_by_edge(it: Term) -> Option<(Inst, Entries)> {
    let (scene, op) = (it.scene, it.op()?);
    let phi = sole_variable(it).filter(|phi| phi.op() == Some(Op::Phi) && phi.operands().len() <= 8 * MAX_PHIS)?;
    // The members of a pair are taken one by one, and then the pair goes.
    let is_taken_apart = || {
        phi.users().take(5).filter(|user| matches!(user.op(), Some(Op::ExtractValue(_)))).count()
            == phi.users().take(6).count()
    };
    let stays_common = it.width() <= 1 || is_common_width(it.width()) || it.ty() == phi.ty();
    ((phi.is_used_once() || is_taken_apart()) && stays_common).then_some(())?;
    let (code, block) = (scene.code, scene.code.block_of(phi.inst()?));
    let mut may_compute = !matches!(op, Op::Binary(op) if op.is_division()) && code.block_of(it.inst()?) == block;
    let mut entries = Entries::new();
    for (value, from) in code.incoming(phi.inst()?) {
        let (operands, end) = (substituted(it, scene.term(value)), code.terminator(from));
        let result = match scene.at(end, || scene.simplify(op, it.flags(), it.ty(), &operands)) {
            _ if !scene.dominators()?.is_reachable(from) => scene.term(Const::poison(it.ty())),
            Some(result) if result != it && result != phi => result,
            _ => {
                // Computing on a back edge would only turn the loop's cycle round.
                let is_plain = code.operands(end).len() == 1
                    && code.op(end) == Op::Br
                    && scene.dominators()?.order(from) < scene.dominators()?.order(block);
                (std::mem::take(&mut may_compute) && is_plain && phi.operands().len() > 2)
                    .then(|| it.with_operands(&operands))?
            }
        };
        entries.push((result.value, from));
    }
    Some((phi.inst()?, entries))
}
