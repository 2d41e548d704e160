//! `dse`: deletes the stores, `memset`s and copies whose bytes nothing can read.
//!
//! A write is dead if on every path from it the bytes are overwritten, or their object's life ends, before anything
//! may read them. Returning, unwinding and running forever all count as reading memory that outlives the function.
//!
//! Volatile and atomic stores are left alone, and so is a write of which only a part is dead.

mod variables;
mod walk;

use cranelift_entity::EntitySet;
use mini_ir::debug::Staleness;
use mini_ir::{Editor, Inst};
use mini_pm::analysis::{AliasAnalysis, DomTree, MemoryLocation};
use mini_pm::{Pass, PassContext, Preserved, Run};

use self::walk::Walker;
use crate::memory::{Footprint, Footprints, starts_lifetime};

mini_pm::register!(Pass::new(
    "dse",
    "deletes stores and copies that are overwritten, or whose object dies, before anything reads them",
    Run::Function(dse)
));

struct DeadWrite {
    inst: Inst,
    location: MemoryLocation,
    staleness: Staleness,
}

fn dse(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let (dominators, footprints) =
        (context.get::<DomTree>(editor), Footprints::new(editor, context.get::<AliasAnalysis>(editor)));
    let mut walker = Walker::new(footprints, &dominators);
    let (mut dead, mut is_dead, mut renewals) = (Vec::new(), EntitySet::new(), Vec::new());
    // Going backwards, a dead copy is known not to read its source by the time that the source's stores are judged.
    for &block in dominators.reverse_postorder().iter().rev() {
        for inst in std::iter::successors(editor.last(block), |&inst| editor.previous(inst)) {
            match walker.footprints.of(editor, inst) {
                Footprint::Store(place) | Footprint::BulkWrite(place) => {
                    let location = walker.footprints[place].clone();
                    if let Some(staleness) = walker.follow(editor, inst, &location, &is_dead) {
                        context.remark(editor, inst, |_| format!("deleting a dead {}", editor.op(inst).keyword()));
                        is_dead.insert(inst);
                        dead.push(DeadWrite { inst, location, staleness });
                    }
                }
                Footprint::Reset(object) if starts_lifetime(editor, inst) => renewals.push((object, inst)),
                _ => {}
            }
        }
    }
    if dead.is_empty() {
        return Preserved::unchanged();
    }
    context.count("dead writes deleted", dead.len());
    editor.debug(|view| variables::protect(view, &dead, &renewals));
    let operands =
        dead.iter().flat_map(|write| editor.operands(write.inst)).filter_map(|operand| operand.as_inst()).collect();
    dead.iter().for_each(|write| editor.erase(write.inst));
    editor.erase_if_dead(operands);
    Preserved::cfg()
}
