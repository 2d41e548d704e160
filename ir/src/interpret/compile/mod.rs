//! From a function to a [`Routine`]: registers, blocks and edges.

mod calls;
mod instructions;
mod quick;
mod shortcuts;

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::constants::block_address;
use super::shape::{Leaves, leaves, scalar_width};
use super::step::{Label, Rare, Register, Routine, Step, Table, Typed};
use super::watch::{DebugPlan, declared_range};
use super::word::Word;
use super::{Ending, Program};
use crate::debug::Gap;
use crate::{Block, Code, Const, Flags, Function, Inst, Intrinsic, Op, Type, Value, ValueKind};

pub(super) struct Compiler<'a> {
    pub(super) program: &'a Program<'a>,
    pub(super) function: &'a Function,
    code: &'a Code,
    pub(super) routine: Routine,
    registers: SecondaryMap<Inst, Register>,
    /// What the loads and stores through a pointer must add to its register.
    offsets: SecondaryMap<Inst, i32>,
    arguments: Vec<Register>,
    constants: FxHashMap<Const, Register>,
    /// Allocas that are only loaded and stored whole. Their registers hold their contents, not their addresses.
    cells: EntitySet<Inst>,
    /// The first register after those of the arguments and instructions.
    preset_start: Register,
    current: Inst,
}

/// What cannot be compiled. It becomes a step that ends any run that reaches it.
type Missing = String;

pub(super) fn compile(program: &Program, function: &Function) -> Routine {
    let (code, ty) = (&function.code, program.module.context.header(function.id).signature.ty);
    let (steps, origins, rare, calls, tables, preset) = Default::default();
    let routine = Routine {
        id: function.id,
        steps,
        origins,
        rare,
        calls,
        tables,
        ty,
        frame_size: 0,
        preset,
        debug: DebugPlan::default(),
    };
    let (registers, offsets, arguments, constants, cells) = Default::default();
    let mut compiler = Compiler {
        program,
        function,
        code,
        routine,
        registers,
        offsets,
        arguments,
        constants,
        cells,
        preset_start: 0,
        current: code.terminator(code.entry()),
    };
    compiler.assign_registers();
    compiler.confine_parameters();
    let mut starts = SecondaryMap::<Block, Label>::new();
    let mut edges = Vec::new();
    let mut continued = EntitySet::new();
    continued.extend(code.blocks().filter_map(|block| continuation(code, block)));
    for first in code.blocks().filter(|&block| !continued.contains(block)) {
        starts[first] = compiler.routine.steps.len() as Label;
        compiler.stretch(first, &mut edges);
    }
    compiler.link(&starts, &edges);
    Routine { frame_size: compiler.preset_start as usize + compiler.routine.preset.len(), ..compiler.routine }
}

/// The one successor that a branch can take.
fn certain_target(code: &Code, branch: Inst) -> Option<Block> {
    match (code.op(branch), code.operands(branch)) {
        (Op::Br, &[target]) => target.as_block(),
        (Op::Br, &[condition, if_true, if_false]) => {
            if condition.as_int()?.is_zero() { if_false } else { if_true }.as_block()
        }
        _ => None,
    }
}

/// The block that always follows `block` and nothing else, and so needs no jump.
fn continuation(code: &Code, block: Block) -> Option<Block> {
    certain_target(code, code.terminator(block))
        .filter(|&next| code.predecessors(next).eq([block]) && code.phis(next).next().is_none())
}

impl Compiler<'_> {
    pub(super) fn leaves(&self, ty: Type) -> Result<Leaves, Missing> {
        leaves(&self.program.module.context.layout, ty).ok_or_else(|| format!("values of type {ty}"))
    }

    pub(super) fn word_count(&self, ty: Type) -> u32 {
        self.leaves(ty).map_or(0, |leaves| leaves.len() as u32)
    }

    fn assign_registers(&mut self) {
        let code = self.code;
        for value in code.arguments().chain(code.all_insts().map(Value::from)) {
            match value.as_inst() {
                Some(inst) => self.registers[inst] = self.preset_start,
                None => self.arguments.push(self.preset_start),
            }
            self.preset_start += self.word_count(code.type_of(value));
        }
        for alloca in code.body(code.entry()) {
            if let Some(ty) = self.cell_type(alloca) {
                self.registers[alloca] = self.preset(&[Word::undef(scalar_width(ty))]);
                self.cells.insert(alloca);
            }
        }
    }

    fn confine_parameters(&mut self) {
        let signature = self.program.module.context.header(self.function.id).signature;
        for (index, (ty, &attributes)) in signature.types().1.iter().zip(signature.params).enumerate() {
            if let (Some(width @ ..=64), Some((low, high))) = (ty.int_width(), declared_range(attributes)) {
                self.emit_rare(Rare::Confine { value: self.arguments[index], width, low, high });
            }
        }
    }

    fn is_watched(&self, inst: Inst) -> bool {
        self.program.is_watched && !self.function.debug.records_naming(inst.into()).is_empty()
    }

    fn cell_type(&self, alloca: Inst) -> Option<Type> {
        let code = self.code;
        let Op::Alloca(ty, _) = code.op(alloca) else { return None };
        let is_whole_access = |user: Inst| match (code.op(user), code.operands(user)) {
            (Op::Load(_), _) => code.type_of(user) == ty,
            (Op::Store(_), &[value, _]) => code.type_of(value) == ty && value != alloca.into(),
            _ => self.program.module.context.intrinsic(code, user) == Some(Intrinsic::Lifetime),
        };
        let is_scalar =
            ty.member_count().is_none() && self.word_count(ty) == 1 && code.operands(alloca)[0].as_i64() == Some(1);
        (is_scalar
            && !self.is_watched(alloca)
            && code.users(alloca).all(|user| is_whole_access(user) && !code.flags(user).contains(Flags::VOLATILE)))
        .then_some(ty)
    }

    /// Registers that hold `words` when the function is entered.
    pub(super) fn preset(&mut self, words: &[Word]) -> Register {
        self.routine.preset.extend_from_slice(words);
        self.preset_start + (self.routine.preset.len() - words.len()) as Register
    }

    pub(super) fn temporary(&mut self, words: u32) -> Register {
        self.preset(&vec![Word::default(); words as usize])
    }

    pub(super) fn register(&mut self, value: impl Into<Value>) -> Result<Register, Missing> {
        let value = value.into();
        match value.kind() {
            ValueKind::Inst(inst) => self.leaves(self.code.type_of(inst)).map(|_| self.registers[inst]),
            ValueKind::Argument(index) => self.leaves(self.code.type_of(value)).map(|_| self.arguments[index as usize]),
            ValueKind::Const(constant) if let Some(&known) = self.constants.get(&constant) => Ok(known),
            ValueKind::Const(constant) => {
                let words = self
                    .program
                    .words_of(constant)
                    .ok_or_else(|| format!("such a constant of type {}", constant.ty()))?;
                let register = self.preset(&words);
                Ok(*self.constants.entry(constant).or_insert(register))
            }
            ValueKind::Block(_) => Err("a block as a value".into()),
        }
    }

    fn typed(&mut self, value: impl Into<Value>) -> Result<Typed, Missing> {
        let value = value.into();
        Ok((self.register(value)?, self.code.type_of(value)))
    }

    pub(super) fn emit(&mut self, step: Step) {
        self.routine.steps.push(step);
        self.routine.origins.push(self.current);
    }

    pub(super) fn emit_rare(&mut self, step: Rare) {
        self.routine.rare.push(step);
        self.emit(Step::Rare(self.routine.rare.len() as u32 - 1));
    }

    pub(super) fn copy(&mut self, to: Register, from: Register, words: u32) {
        (0..words).filter(|_| to != from).for_each(|word| self.emit(Step::Move { to: to + word, from: from + word }));
    }

    fn or_end(&mut self, compiled: Result<(), Missing>) {
        if let Err(missing) = compiled {
            self.emit_rare(Rare::End(Ending::Unsupported(missing)));
        }
    }

    /// Compiles a block and its continuations. Jumps name their place in `edges` until all blocks have labels.
    fn stretch(&mut self, first: Block, edges: &mut Vec<(Block, Block)>) {
        let (code, mut cost) = (self.code, 0);
        for block in std::iter::successors(Some(first), |&block| continuation(code, block)) {
            cost += code.insts(block).count() as u32;
            for inst in code.body(block) {
                self.current = inst;
                if self.program.is_watched {
                    self.function.debug.records_in(Gap::before(code, inst)).for_each(|record| self.capture(record));
                }
                let compiled = match code.op(inst).is_terminator() {
                    false => self.instruction(inst),
                    true if continuation(code, block).is_some() => Ok(()),
                    true => self.terminator(inst, cost, edges),
                };
                self.or_end(compiled);
            }
        }
    }

    fn terminator(&mut self, inst: Inst, cost: u32, edges: &mut Vec<(Block, Block)>) -> Result<(), Missing> {
        let (code, block, first_edge) = (self.code, self.code.block_of(inst), edges.len() as Label);
        let certain = certain_target(code, inst);
        edges.extend(code.successors(block).map(|successor| (block, certain.unwrap_or(successor))));
        let step = match (code.op(inst), code.operands(inst)) {
            _ if certain.is_some() => Step::Jump { target: first_edge, cost },
            (Op::Br, &[condition, ..]) => Step::Branch {
                condition: self.register(condition)?,
                if_true: first_edge,
                if_false: first_edge + 1,
                cost,
            },
            (Op::Invoke(_), _) => self.instruction(inst).map(|()| Step::Jump { target: first_edge, cost })?,
            (Op::Switch | Op::IndirectBr, &[value, ..]) if self.word_count(code.type_of(value)) == 1 => {
                let keys: Vec<u64> = match code.op(inst) {
                    Op::Switch => code.operands(inst)[2..]
                        .iter()
                        .filter_map(|case| Some(case.as_int()?.unsigned() as u64))
                        .collect(),
                    _ => code.successors(block).skip(1).map(|target| block_address(self.function.id, target)).collect(),
                };
                code.successors(block).next().ok_or("an indirectbr without targets")?;
                let mut cases: Vec<(u64, Label)> = keys.into_iter().zip(first_edge + 1..).collect();
                cases.sort_unstable();
                self.routine.tables.push(Table { cases, default: first_edge });
                Step::Switch { value: self.register(value)?, table: self.routine.tables.len() as u32 - 1, cost }
            }
            (Op::Ret, operands) => {
                self.mark_stop(inst);
                let (from, ty) = operands.first().map_or(Ok((0, Type::VOID)), |&value| self.typed(value))?;
                Step::Return { from, words: self.word_count(ty), cost }
            }
            (Op::Unreachable, _) => {
                self.emit_rare(Rare::End(Ending::Undefined("'unreachable' is reached".into())));
                return Ok(());
            }
            (op, _) => return Err(format!("'{}'", op.keyword())),
        };
        self.emit(step);
        Ok(())
    }

    /// Gives each edge into a block with phis some steps of its own, and points all jumps at their labels.
    fn link(&mut self, starts: &SecondaryMap<Block, Label>, edges: &[(Block, Block)]) {
        let jumps = self.routine.steps.len();
        let mut sources = FxHashMap::<(Block, Block), Vec<(Inst, Value)>>::default();
        for phi in self.code.blocks().flat_map(|block| self.code.phis(block)) {
            for (value, from) in self.code.incoming(phi) {
                let moves = sources.entry((from, self.code.block_of(phi))).or_default();
                moves.extend(moves.last().is_none_or(|last| last.0 != phi).then_some((phi, value)));
            }
        }
        let label_of = |&(from, to): &(Block, Block)| {
            let Some(moves) = sources.get(&(from, to)) else { return starts[to] };
            let label = self.routine.steps.len() as Label;
            self.current = self.code.terminator(from);
            let compiled = self.phis(to, moves);
            self.or_end(compiled);
            self.emit(Step::Jump { target: starts[to], cost: 0 });
            label
        };
        let labels: Vec<Label> = edges.iter().map(label_of).collect();
        let resolve = |edge: &mut Label| *edge = labels[*edge as usize];
        for step in &mut self.routine.steps[..jumps] {
            match step {
                Step::Jump { target, .. } => resolve(target),
                Step::Branch { if_true, if_false, .. } => [if_true, if_false].into_iter().for_each(resolve),
                _ => {}
            }
        }
        for table in &mut self.routine.tables {
            table.cases.iter_mut().map(|case| &mut case.1).chain([&mut table.default]).for_each(resolve);
        }
        // A jump to a jump or branch can do what that does.
        let steps = &mut self.routine.steps;
        for place in (0..steps.len()).rev() {
            if let Step::Jump { target, cost: first } = steps[place]
                && let mut next @ (Step::Jump { .. } | Step::Branch { .. }) = steps[target as usize]
                && let Step::Jump { cost, .. } | Step::Branch { cost, .. } = &mut next
            {
                *cost = cost.saturating_add(first);
                (steps[place], self.routine.origins[place]) = (next, self.routine.origins[target as usize]);
            }
        }
    }

    /// Phis take their values at once, so one that another reads is saved first.
    fn phis(&mut self, block: Block, moves: &[(Inst, Value)]) -> Result<(), Missing> {
        let mut copies = Vec::new();
        for &(phi, value) in moves {
            let (mut from, words) = (self.register(value)?, self.word_count(self.code.type_of(phi)));
            if value
                .as_inst()
                .is_some_and(|source| self.code.op(source) == Op::Phi && self.code.block_of(source) == block)
            {
                let saved = self.temporary(words);
                self.copy(saved, std::mem::replace(&mut from, saved), words);
            }
            copies.push((self.registers[phi], from, words));
        }
        copies.into_iter().for_each(|(to, from, words)| self.copy(to, from, words));
        Ok(())
    }
}
