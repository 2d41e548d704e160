//! `lcssa`: makes every value that outlives its loop leave it through a phi at the exit.
//!
//! A loop pass can then change how a value is computed and mend only those phis. Tokens cannot go through phis, nor
//! can the alloca that a lifetime marker names.

use mini_ir::{Block, Const, Editor, Inst, Intrinsic, Op, Type, Use, Value};
use mini_pm::analysis::{DomTree, Loop, LoopInfo};
use mini_pm::{Pass, PassContext, Preserved, Run};
use rustc_hash::FxHashMap;

mini_pm::register!(Pass::new(
    "lcssa",
    "routes values that leave a loop through phis at its exits",
    Run::Function(lcssa)
));

fn lcssa(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let (loops, dominators) = (context.get::<LoopInfo>(editor), context.get::<DomTree>(editor));
    let outermost = loops.loops().filter(|current| current.parent().is_none());
    let inserted = outermost.map(|current| close_nest(editor, current, &dominators)).sum();
    context.count("phis inserted", inserted);
    Preserved::cfg().if_changed(inserted > 0)
}

/// Closes the loop and those inside it. Returns how many phis that took.
pub(crate) fn close_nest(editor: &mut Editor, nest: Loop, dominators: &DomTree) -> usize {
    let mut pending = Vec::new();
    for &block in nest.blocks() {
        let leaves_block = |&inst: &Inst| editor.users(inst).any(|user| editor.block_of(user) != block);
        editor.insts(block).filter(leaves_block).for_each(|inst| pending.push(inst));
    }
    let (loops, mut inserted) = (nest.info(), 0);
    while let Some(inst) = pending.pop() {
        let Some(home) = loops.loop_of(editor.block_of(inst)).filter(|_| editor.type_of(inst) != Type::TOKEN) else {
            continue;
        };
        let must_leave = |&slot: &Use| {
            let block = editor.use_block(slot);
            !home.contains(block)
                && dominators.is_reachable(block)
                && editor.context().intrinsic(editor, editor.user(slot)) != Some(Intrinsic::Lifetime)
        };
        if editor.uses(inst).any(|slot| must_leave(&slot)) {
            let outside: Vec<Use> = editor.uses(inst).filter(must_leave).collect();
            let phis =
                Closer { inst, home, dominators, known: FxHashMap::default(), phis: Vec::new() }.close(editor, outside);
            inserted += phis.len();
            // A new phi may itself be in a loop that its users are not in.
            pending.extend(phis);
        }
    }
    inserted
}

/// What stands for `value` in a dedicated exit of the loop: a phi if the loop defines it.
pub(crate) fn value_at_exit(editor: &mut Editor, current: Loop, value: Value, exit: Block) -> Value {
    if !current.defines(editor, value) {
        return value;
    }
    let passes_it_on = |&user: &Inst| {
        editor.op(user) == Op::Phi && editor.block_of(user) == exit && editor.sole_incoming(user) == Some(value)
    };
    let existing = editor.users(value).find(passes_it_on);
    let phi = existing.unwrap_or_else(|| {
        let entries: Vec<(Value, Block)> = editor.predecessors(exit).map(|from| (value, from)).collect();
        editor.insert_phi(exit, editor.type_of(value), &editor.derived_name(value, ".lcssa"), &entries)
    });
    phi.into()
}

/// Finds what stands for one instruction in the blocks outside its loop.
struct Closer<'a> {
    inst: Inst,
    home: Loop<'a>,
    dominators: &'a DomTree,
    known: FxHashMap<Block, Inst>,
    phis: Vec<Inst>,
}

impl Closer<'_> {
    fn close(mut self, editor: &mut Editor, outside: Vec<Use>) -> Vec<Inst> {
        for slot in outside {
            let value = self.value_in(editor, editor.use_block(slot));
            editor.redirect_use(slot, value);
        }
        for next in 0.. {
            let Some(&phi) = self.phis.get(next) else { break };
            let predecessors: Vec<Block> = editor.predecessors(editor.block_of(phi)).collect();
            let entries: Vec<(Value, Block)> =
                predecessors.into_iter().map(|block| (self.value_in(editor, block), block)).collect();
            editor.set_incoming(phi, &entries);
        }
        let (name, mut in_text_order) = (editor.derived_name(self.inst, ".lcssa"), self.phis.clone());
        in_text_order.sort_unstable_by_key(|&phi| editor.block_of(phi));
        in_text_order.into_iter().for_each(|phi| editor.set_name(phi, &name));
        self.phis
    }

    /// A block inherits its dominator's value, unless that is in the loop: then it needs a phi of its own.
    fn value_in(&mut self, editor: &mut Editor, block: Block) -> Value {
        let ty = editor.type_of(self.inst);
        if self.home.contains(block) {
            return self.inst.into();
        } else if !self.dominators.is_reachable(block) {
            return Const::poison(ty).into();
        }
        let outside_above = |block: &Block| {
            self.dominators
                .parent(*block)
                .filter(|&parent| !self.home.contains(parent) && !self.known.contains_key(block))
        };
        let path: Vec<Block> = std::iter::successors(Some(block), outside_above).collect();
        let top = path[path.len() - 1];
        let phi = self.known.get(&top).copied().unwrap_or_else(|| {
            self.phis.push(editor.insert_phi(top, ty, b"", &[]));
            self.phis[self.phis.len() - 1]
        });
        self.known.extend(path.into_iter().map(|block| (block, phi)));
        phi.into()
    }
}
