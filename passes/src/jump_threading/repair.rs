//! Restores SSA form for the values of a block that has been copied.

use std::sync::LazyLock;

use mini_ir::cfg::{ReachingDefs, Source};
use mini_ir::{Block, Copier, Editor, Inst, Op, Use, Value};
use mini_pm::analysis::{DomTree, Frontiers};
use rustc_hash::FxHashMap;

use crate::ssa::SsaVariable;

pub(super) struct Threaded {
    pub block: Block,
    pub copies: Vec<(Block, Copier)>,
}

impl Threaded {
    /// The original, then its copies.
    pub(super) fn blocks(&self) -> impl Iterator<Item = Block> {
        std::iter::once(self.block).chain(self.copies.iter().map(|copy| copy.0))
    }

    /// In the order of [`Self::blocks`].
    fn definitions(&self, inst: Inst) -> impl Iterator<Item = Inst> {
        std::iter::once(inst).chain(self.copies.iter().filter_map(move |(_, copier)| copier.get(inst).as_inst()))
    }

    pub(super) fn repair(&self, editor: &mut Editor, dominators: &DomTree, frontiers: &Frontiers) {
        let mut merges = FxHashMap::<(Inst, Block), Value>::default();
        for inst in editor.insts(self.block).collect::<Vec<_>>() {
            let beyond: Vec<Use> = editor.uses(inst).filter(|&slot| editor.use_block(slot) != self.block).collect();
            if beyond.is_empty() {
                continue;
            }
            let (ty, name) = (editor.type_of(inst), editor.derived_name(inst, ""));
            let mut variable = SsaVariable::new(editor, dominators, frontiers, ty, self.definitions(inst).collect());
            for slot in beyond {
                let value = variable.value_entering(editor, editor.use_block(slot));
                editor.redirect_use(slot, value);
            }
            variable.complete(editor, |_| name.clone());
            let values = variable.assignments(editor).into_iter().filter_map(|(_, value)| value.as_inst());
            merges.extend(
                values.filter(|&phi| editor.op(phi) == Op::Phi).map(|phi| ((inst, editor.block_of(phi)), phi.into())),
            );
        }

        let reaching = LazyLock::new(|| ReachingDefs::new(dominators, frontiers, self.blocks()));
        editor.choose_among_copies(self.block, |_, inst, home| match reaching.entering(home) {
            Source::Definition(index) => self.definitions(inst).nth(index).map(Value::from),
            Source::Join(index) => merges.get(&(inst, reaching.joins()[index])).copied(),
            Source::Undefined => None,
        });
    }
}
