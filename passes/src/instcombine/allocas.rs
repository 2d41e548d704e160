//! Allocas that need no memory: those that nothing reads or nothing writes, and those that only hold a copy of a constant.

use mini_ir::{Align, Const, Editor, Flags, Has, Inst, Intrinsic, ModRef, Op, Value};

use crate::simplify::Sweep;

/// An alloca with more uses is left alone.
const MAX_USES: usize = 256;

/// All that is done with an alloca whose address goes nowhere.
#[derive(Default)]
struct Uses {
    /// The alloca, and the offsets from it.
    addresses: Vec<Inst>,
    markers: Vec<Inst>,
    writes: Vec<Inst>,
    /// The calls that copy its contents elsewhere.
    copies: Vec<Inst>,
    is_read: bool,
}

pub(super) fn combine(sweep: &mut Sweep, alloca: Inst) -> Option<()> {
    let editor = &*sweep.editor;
    let uses = Uses::of(editor, alloca).filter(|_| editor.flags(alloca).is_empty())?;
    if uses.is_read && uses.writes.is_empty() {
        uses.copies.into_iter().for_each(|copy| sweep.erase(copy));
        return None;
    }
    let constant = if uses.is_read { Some(copied_constant(editor, alloca, &uses.writes)?) } else { None };
    for &inst in uses.markers.iter().chain(&uses.writes) {
        if !sweep.editor.is_erased(inst) {
            sweep.erase(inst);
        }
    }
    match constant {
        _ if sweep.editor.is_erased(alloca) => {}
        Some(constant) => sweep.replace(alloca, constant),
        // The alloca must go too, or a variable in it would show what was there before.
        None => {
            let rest: Vec<Inst> =
                uses.addresses.into_iter().filter(|&address| !sweep.editor.is_erased(address)).collect();
            sweep.remove(alloca, |editor| editor.erase_all(&rest));
        }
    }

    Some(())
}

impl Uses {
    fn of(editor: &Editor, alloca: Inst) -> Option<Self> {
        let (mut uses, mut budget, mut next) = (Self { addresses: vec![alloca], ..Self::default() }, MAX_USES, 0);
        while let Some(&address) = uses.addresses.get(next) {
            for slot in editor.uses(address) {
                budget = budget.checked_sub(1)?;
                uses.note(editor, editor.user(slot), editor.operand_index(slot))?;
                (!uses.is_read || uses.writes.len() <= 1).then_some(())?;
            }
            next += 1;
        }
        Some(uses)
    }

    fn note(&mut self, editor: &Editor, user: Inst, index: usize) -> Option<()> {
        let is_volatile = editor.flags(user).contains(Flags::VOLATILE);
        match (editor.op(user), editor.context().call(editor, user)) {
            (Op::Gep(_), _) => self.addresses.push(user),
            (Op::Load(_), _) if !is_volatile => self.is_read = true,
            (Op::Store(access), _) if index == 1 && !is_volatile && access.ordering.is_none() => self.writes.push(user),
            (Op::Call(_), Some(call)) if !call.is_volatile() && !call.has_bundles() => match (call.intrinsic, index) {
                (Some(Intrinsic::Lifetime), _) => self.markers.push(user),
                (Some(Intrinsic::MemTransfer | Intrinsic::MemSet), 1) => self.writes.push(user),
                (Some(Intrinsic::MemTransfer), 2) => {
                    self.copies.push(user);
                    self.is_read = true;
                }
                _ => {
                    let facts = call.argument_facts(index.checked_sub(1)?);
                    let only_reads =
                        facts.has.contains(Has::NOCAPTURE) && !facts.memory.arguments.contains(ModRef::WRITE);
                    self.is_read = (only_reads || facts.has.contains(Has::BYVAL)).then_some(true)?;
                }
            },
            _ => return None,
        }
        Some(())
    }
}

/// The constant global that the only write copies into the alloca, if it can be read in the alloca's place.
fn copied_constant(editor: &Editor, alloca: Inst, writes: &[Inst]) -> Option<Const> {
    let (context, Op::Alloca(ty, align), &[copy]) = (editor.context(), editor.op(alloca), writes) else { return None };
    let call = context.call(editor, copy).filter(|call| call.intrinsic == Some(Intrinsic::MemTransfer))?;
    let &[target, source, ..] = call.arguments else { return None };
    let source =
        source.as_const().filter(|source| source.ty() == editor.type_of(alloca) && target == Value::from(alloca))?;
    let contents = context.constant_contents(source)?.ty();
    let is_aligned = context.globals[source.as_global()?].align.unwrap_or(Align::ONE) >= align;
    let is_as_large = editor.operands(alloca)[0].as_i64() == Some(1)
        && context.layout.alloc_size(contents)? >= context.layout.alloc_size(ty)?;
    (is_aligned && is_as_large).then_some(source)
}
