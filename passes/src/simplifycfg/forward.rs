//! Empty blocks: their predecessors go straight to where they lead.
//!
//! That is impossible where a predecessor would then give a phi two values. All the empty blocks before one join go
//! together, so that its phis are rewritten once.

use mini_ir::{Block, Code, Op, Use, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{KEEP_LOOPS, Round};

/// What each phi of the join, by its place, receives on the path through a block.
type Arrivals = FxHashMap<(usize, Block), Value>;

fn is_empty(code: &Code, block: Block) -> bool {
    code.interior(block).next().is_none() && code.jump_target(block).is_some()
}

impl Round<'_, '_, '_> {
    pub(super) fn forward_empty_predecessors(&mut self, join: Block) {
        let code: &Code = self.editor;
        let empty_predecessors = |block: Block| code.predecessors(block).filter(|&from| is_empty(code, from));
        let mut pending: SmallVec<Block, 8> = empty_predecessors(join).collect();
        if pending.is_empty() {
            return;
        }
        let mut arrivals = Arrivals::default();
        for (place, phi) in code.phis(join).enumerate() {
            arrivals.extend(code.incoming(phi).map(|(value, from)| ((place, from), value)));
        }
        let (phi_count, mut chosen) = (code.phis(join).count(), Vec::new());
        while let Some(block) = pending.pop() {
            if self.may_forward(block, join) && admit_predecessors(code, block, phi_count, &mut arrivals) {
                chosen.push(block);
                pending.extend(empty_predecessors(block));
            }
        }
        if !chosen.is_empty() {
            self.editor.forward_blocks(&chosen, join);
            self.context.count("empty blocks erased", chosen.len());
            self.changed = true;
        }
    }

    fn may_forward(&self, block: Block, join: Block) -> bool {
        let code: &Code = self.editor;
        let feeds_next_phi = |slot: Use| code.op(code.user(slot)) == Op::Phi && code.use_block(slot) == block;
        block != join
            && code.is_used(block)
            && !code.is_address_taken(block)
            && code.users(block).all(|from| matches!(code.op(from), Op::Br | Op::Switch | Op::Invoke(_)))
            && code.phis(block).all(|phi| code.uses(phi).all(feeds_next_phi))
            && self.leaves_loops_intact(block, join)
    }

    fn leaves_loops_intact(&self, block: Block, join: Block) -> bool {
        let code: &Code = self.editor;
        let has_loop_metadata = |block: Block| code.attachments(code.terminator(block)).get("llvm.loop").is_some();
        if !self.headers.contains(join) {
            return !self.headers.contains(block);
        }
        let is_latch = self.dominators.order(block) >= self.dominators.order(join);
        // One terminator cannot carry the metadata of two loops.
        !self.headers.contains(block)
            && !code.predecessors(block).any(has_loop_metadata)
            && (is_latch && code.only_predecessor(block).is_some()
                || !self.context.is_on(&KEEP_LOOPS) && !has_loop_metadata(block))
    }
}

/// Notes what the predecessors of `block` give the join's phis, unless one gives something else by another edge.
fn admit_predecessors(code: &Code, block: Block, phi_count: usize, arrivals: &mut Arrivals) -> bool {
    let mut new = SmallVec::<((usize, Block), Value), 8>::new();
    for place in 0..phi_count {
        let value = arrivals[&(place, block)];
        match value.as_inst().filter(|&phi| code.block_of(phi) == block) {
            Some(phi) => new.extend(code.incoming(phi).map(|(value, from)| ((place, from), value))),
            None => new.extend(code.predecessors(block).map(|from| ((place, from), value))),
        }
    }
    let agrees = new.iter().all(|(key, value)| arrivals.get(key).is_none_or(|known| known == value));
    arrivals.extend(new.into_iter().filter(|_| agrees));
    agrees
}
