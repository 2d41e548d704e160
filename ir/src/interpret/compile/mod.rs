//! From a function to a [`Routine`]: registers, blocks and edges.

mod calls;
mod instructions;

use cranelift_entity::{EntitySet, SecondaryMap};
use fxhash::FxHashMap;

use super::constants::block_address;
use super::shape::{Leaves, leaves, scalar_width};
use super::step::{Label, Rare, Register, Routine, Step, Table, Typed};
use super::watch::DebugPlan;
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
    let (registers, arguments, constants, cells) = Default::default();
    let mut compiler = Compiler {
        program,
        function,
        code,
        routine,
        registers,
        arguments,
        constants,
        cells,
        preset_start: 0,
        current: code.terminator(code.entry()),
    };
    compiler.assign_registers();
    let mut starts = SecondaryMap::<Block, Label>::new();
    let mut edges = Vec::new();
    for block in code.blocks() {
        starts[block] = compiler.routine.steps.len() as Label;
        compiler.block(block, &mut edges);
    }
    compiler.link(&starts, &edges);
    Routine { frame_size: compiler.preset_start as usize + compiler.routine.preset.len(), ..compiler.routine }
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
        (0..words).for_each(|word| self.emit(Step::Move { to: to + word, from: from + word }));
    }

    fn or_end(&mut self, compiled: Result<(), Missing>) {
        if let Err(missing) = compiled {
            self.emit_rare(Rare::End(Ending::Unsupported(missing)));
        }
    }

    /// Jumps name their place in `edges` until all blocks have theirs.
    fn block(&mut self, block: Block, edges: &mut Vec<(Block, Block)>) {
        let code = self.code;
        for inst in code.body(block) {
            self.current = inst;
            if self.program.is_watched {
                self.function.debug.records_in(Gap::before(code, inst)).for_each(|record| self.capture(record));
            }
            let compiled = if code.op(inst).is_terminator() {
                self.terminator(inst, block, edges)
            } else {
                self.instruction(inst)
            };
            self.or_end(compiled);
        }
    }

    fn terminator(&mut self, inst: Inst, block: Block, edges: &mut Vec<(Block, Block)>) -> Result<(), Missing> {
        let (code, first_edge) = (self.code, edges.len() as Label);
        let cost = code.insts(block).count() as u32;
        edges.extend(code.successors(block).map(|successor| (block, successor)));
        let step = match (code.op(inst), code.operands(inst)) {
            (Op::Br, [_]) => Step::Jump { target: first_edge, cost },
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
                return Ok(self.emit_rare(Rare::End(Ending::Undefined("'unreachable' is reached".into()))));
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
