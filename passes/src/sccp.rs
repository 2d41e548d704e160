//! `sccp`: sparse conditional constant propagation, after Wegman and Zadeck.
//!
//! Every value is taken to be a constant and every block to be unreachable until something shows otherwise, which finds
//! constants that depend on themselves round a loop. `undef` and `poison` may be any value, so they give way to any other
//! at a phi, and nothing is concluded from what is computed from them. Ranges, memory and arguments are not tracked.

use cranelift_entity::{EntitySet, SecondaryMap};
use fxhash::FxHashSet;
use mini_ir::{Block, Const, Editor, Inst, Op, Type, Use, Value, ValueKind};
use mini_pm::{Pass, PassContext, Preserved, Run};

mini_pm::register!(Pass::new(
    "sccp",
    "replaces values that are constant on every path that can run, and erases the other paths",
    Run::Function(sccp)
));

fn sccp(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let Solver { knowledge, reached, .. } = Solver::solve(editor);
    let blocks: Vec<Block> = editor.blocks().filter(|&block| reached.contains(block)).collect();

    let constant = |inst: Inst| Some((inst, knowledge[inst].constant().filter(|_| editor.is_used(inst))?));
    let constants: Vec<(Inst, Const)> = blocks.iter().flat_map(|&block| editor.insts(block)).filter_map(constant).collect();
    constants.iter().for_each(|&(inst, constant)| editor.replace_uses(inst, constant));
    editor.erase_if_dead(constants.iter().map(|&(inst, _)| inst).collect());

    let decision = |&block: &Block| Some((block, editor.target_for(block, editor.condition(block)?.as_const()?)?));
    let decisions: Vec<(Block, Block)> = blocks.iter().filter_map(decision).collect();
    decisions.iter().for_each(|&(block, target)| editor.fold_branch(block, target));
    let erased = editor.erase_unreachable_blocks(|block| reached.contains(block));

    context.count("values replaced", constants.len());
    context.count("branches folded", decisions.len());
    context.count("unreachable blocks erased", erased);
    if decisions.len() + erased > 0 { Preserved::none() } else { Preserved::cfg().if_changed(!constants.is_empty()) }
}

/// What a value has been so far. It only ever moves down this list.
#[derive(Clone, Copy, Default, PartialEq)]
enum Knowledge {
    #[default]
    Nothing,
    /// Only `undef` or `poison`.
    Undefined,
    Always(Const),
    Varies,
}

impl Knowledge {
    fn of(constant: Const) -> Self {
        if constant.is_undefined() { Self::Undefined } else { Self::Always(constant) }
    }

    fn constant(self) -> Option<Const> {
        if let Self::Always(constant) = self { Some(constant) } else { None }
    }

    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, either) | (either, Self::Nothing) => either,
            // A constant with poison in it cannot stand for `undef`.
            (Self::Undefined, either) | (either, Self::Undefined) if either.constant().is_none_or(is_not_poison) => either,
            _ if self == other => self,
            _ => Self::Varies,
        }
    }
}

fn is_not_poison(constant: Const) -> bool {
    constant.as_global().is_some() || constant.is_fully_defined()
}

struct Solver<'a, 'e> {
    editor: &'a Editor<'e>,
    knowledge: SecondaryMap<Inst, Knowledge>,
    reached: EntitySet<Block>,
    /// The edges that can be taken into blocks with phis.
    taken: FxHashSet<(Block, Block)>,
    /// For each edge into a block with phis that is not yet taken, the entries that wait for it.
    waiting: fxhash::FxHashMap<(Block, Block), smallvec::SmallVec<[Use; 2]>>,
    new_blocks: Vec<Block>,
    changed: Vec<Inst>,
}
