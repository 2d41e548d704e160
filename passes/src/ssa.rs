//! Turns one variable with several definitions into SSA values. Phis are made only where a value is asked for.

use mini_ir::cfg::{DomTree, Frontiers, ReachingDefs, Source};
use mini_ir::debug::Gap;
use mini_ir::{Block, Code, Const, Editor, Inst, Op, Type, Value};
use smallvec::SmallVec;

pub struct SsaVariable<'a> {
    ty: Type,
    /// Stores, which define their operand, and other values, which define themselves.
    definitions: SmallVec<Value, 4>,
    reaching: ReachingDefs<'a>,
    /// For each of `reaching`'s joins.
    phis: SmallVec<Option<Inst>, 4>,
    /// The joins whose phis have no entries yet.
    incomplete: Vec<usize>,
    dominators: &'a DomTree,
    order: fn(&Code, Block) -> Vec<Block>,
}

/// Read afresh each time, because a stored value may be a load that has since been replaced.
fn defined_value(code: &Code, definition: Value) -> Value {
    let store = definition.as_inst().filter(|&inst| matches!(code.op(inst), Op::Store(_)));
    store.map_or(definition, |store| code.operands(store)[0])
}

fn oldest_edge_first(code: &Code, block: Block) -> Vec<Block> {
    code.predecessors(block).collect::<Vec<_>>().into_iter().rev().collect()
}

fn as_in_other_phis(code: &Code, block: Block) -> Vec<Block> {
    match code.phis(block).find(|&phi| code.incoming(phi).len() > 0) {
        Some(phi) => code.incoming(phi).map(|(_, from)| from).collect(),
        None => code.predecessors(block).collect(),
    }
}

impl<'a> SsaVariable<'a> {
    /// The definitions of one block must be in order.
    pub fn new(code: &Code, dominators: &'a DomTree, frontiers: &Frontiers, ty: Type, definitions: Vec<Inst>) -> Self {
        let placed: SmallVec<_, 8> = definitions.into_iter().map(|inst| (inst.into(), code.block_of(inst))).collect();
        Self::leaving(dominators, frontiers, ty, &placed)
    }

    /// A variable that has each of these values at the end of its block.
    pub fn leaving(dominators: &'a DomTree, frontiers: &Frontiers, ty: Type, values: &[(Value, Block)]) -> Self {
        Self::below(None, dominators, frontiers, ty, values)
    }

    /// The memory behind `accesses`, as [`Self::replace_loads`] takes them. Only those may ask for its value.
    pub fn behind(code: &Code, dominators: &'a DomTree, frontiers: &Frontiers, ty: Type, accesses: &[Inst]) -> Self {
        let is_store = |access: &Inst| matches!(code.op(*access), Op::Store(_));
        let earliest = accesses.iter().copied().min_by_key(|&access| dominators.preorder(code.block_of(access)));
        // No value from before a store that dominates every access is ever read.
        let dominates_all = |&top: &Block| accesses.iter().all(|&it| dominators.dominates(top, code.block_of(it)));
        let top = earliest.filter(is_store).map(|store| code.block_of(store)).filter(dominates_all);
        let stores = accesses.iter().copied().filter(is_store).map(|store| (store.into(), code.block_of(store)));
        Self::below(top, dominators, frontiers, ty, &stores.collect::<SmallVec<_, 8>>())
    }

    fn below(
        top: Option<Block>,
        dominators: &'a DomTree,
        frontiers: &Frontiers,
        ty: Type,
        values: &[(Value, Block)],
    ) -> Self {
        let reaching = ReachingDefs::below(top, dominators, frontiers, values.iter().map(|&(_, block)| block));
        let definitions = values.iter().map(|&(value, _)| value).collect();
        Self {
            ty,
            definitions,
            phis: smallvec::from_elem(None, reaching.joins().len()),
            reaching,
            incomplete: Vec::new(),
            dominators,
            order: oldest_edge_first,
        }
    }

    /// Lists each phi's entries as its block's other phis do, which is LLVM's habit in loop passes.
    pub fn like_other_phis(self) -> Self {
        Self { order: as_in_other_phis, ..self }
    }

    fn value_of(&mut self, editor: &mut Editor, source: Source) -> Value {
        match source {
            Source::Undefined => Const::undef(self.ty).into(),
            Source::Definition(index) => defined_value(editor, self.definitions[index]),
            Source::Join(index) => Value::from(*self.phis[index].get_or_insert_with(|| {
                self.incomplete.push(index);
                editor.insert_phi(self.reaching.joins()[index], self.ty, b"", &[])
            })),
        }
    }

    pub fn value_entering(&mut self, editor: &mut Editor, block: Block) -> Value {
        self.value_of(editor, self.reaching.entering(block))
    }

    /// Replaces each load among `accesses`, in which a block's loads and stores must be adjacent and in order.
    pub fn replace_loads(&mut self, editor: &mut Editor, accesses: &[Inst]) {
        let mut last_store = None;
        for &access in accesses {
            let block = editor.block_of(access);
            if let Op::Store(_) = editor.op(access) {
                last_store = Some(access);
                continue;
            }
            let value = match last_store.filter(|&store| editor.block_of(store) == block) {
                Some(store) => editor.operands(store)[0],
                None => self.value_entering(editor, block),
            };
            // Only in unreachable code can a load read itself.
            editor.replace(access, if value == access.into() { Const::poison(self.ty).into() } else { value });
        }
    }

    pub fn has_phis(&self) -> bool {
        self.phis.iter().any(Option::is_some)
    }

    /// Fills in the phis, and names them in the order of their blocks.
    pub fn complete(&mut self, editor: &mut Editor, name: impl Fn(usize) -> Vec<u8>) {
        while let Some(index) = self.incomplete.pop() {
            let (mut predecessors, dominators) = ((self.order)(editor, self.reaching.joins()[index]), self.dominators);
            predecessors.sort_by_key(|&block| !dominators.is_reachable(block));
            let entry = |block: Block| match dominators.is_reachable(block) {
                true => (self.value_of(editor, self.reaching.leaving(block)), block),
                false => (Const::poison(self.ty).into(), block),
            };
            let entries: Vec<(Value, Block)> = predecessors.into_iter().map(entry).collect();
            editor.set_incoming(self.phis[index].expect("an incomplete join has a phi"), &entries);
        }
        let mut phis: Vec<Inst> = self.phis.iter().flatten().copied().collect();
        phis.sort_unstable_by_key(|&phi| editor.block_of(phi));
        phis.into_iter().enumerate().for_each(|(number, phi)| editor.set_name(phi, &name(number)));
    }

    /// Each place where the variable takes a value, for its debug records.
    pub fn assignments(&self, code: &Code) -> Vec<(Gap, Value)> {
        let merges =
            self.phis.iter().flatten().filter_map(|&phi| Some((Gap::first(code, code.block_of(phi))?, phi.into())));
        let assigned = |&definition: &Value| Some((Gap::After(definition.as_inst()?), defined_value(code, definition)));
        self.definitions.iter().filter_map(assigned).chain(merges).collect()
    }

    /// Erases the phis that merge only one value, and returns how many remain.
    pub fn simplify_phis(self, editor: &mut Editor) -> usize {
        if !self.has_phis() {
            return 0;
        }
        let phis: rustc_hash::FxHashSet<Inst> = self.phis.iter().flatten().copied().collect();
        let mut pending: Vec<Inst> = self.phis.iter().rev().flatten().copied().collect();
        while let Some(phi) = pending.pop() {
            if let Some(value) = (!editor.is_erased(phi)).then(|| editor.sole_incoming(phi)).flatten() {
                pending.extend(editor.users(phi).filter(|user| phis.contains(user)));
                editor.replace(phi, value);
            }
        }
        phis.into_iter().filter(|&phi| !editor.is_erased(phi)).count()
    }
}
