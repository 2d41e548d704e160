//! The shape of a function: terminators, phis and dominance.

use cranelift_entity::EntityRef;

use super::attachments::check_attachments;
use super::calls::{check_call, check_error_slot};
use super::exceptions::{check_edge, check_handling};
use super::{Site, Verdict, Violation, at, check_operation, require};
use crate::cfg::DomTree;
use crate::code::Code;
use crate::instruction::{Flags, Op};
use crate::module::{Context, Function, FunctionHeader};
use crate::types::Type;
use crate::value::{Block, Inst, Value};

struct Verifier<'a> {
    context: &'a Context,
    header: &'a FunctionHeader,
    code: &'a Code,
    dominators: &'a DomTree,
    /// Whether each instruction has been visited.
    passed: Vec<bool>,
    /// For each block, how many edges lead from it to the block being visited.
    edge_counts: Vec<u32>,
    /// For each block, the phi that last named it, the value that it gave, and how often.
    entries: Vec<Option<(Inst, Value, u32)>>,
    /// Those of the instruction being visited.
    operand_types: Vec<Type>,
}

pub(crate) fn verify_code(context: &Context, function: &Function, dominators: &DomTree) -> Result<(), Violation> {
    let code = &function.code;
    let (passed, edge_counts, entries) =
        (vec![false; code.inst_bound()], vec![0; code.block_bound()], vec![None; code.block_bound()]);
    let (header, operand_types) = (context.header(function.id), Vec::with_capacity(16));
    let mut verifier = Verifier { context, header, code, dominators, passed, edge_counts, entries, operand_types };
    for (argument, &set) in code.arguments().zip(verifier.header.signature.params) {
        if set.has("swifterror") {
            at(Site::Global(function.id), check_error_slot(code, argument))?;
        }
    }
    for block in code.blocks() {
        let Some(last) = code.last(block) else {
            return at(Site::Global(function.id), Err("a block has no terminator".into()));
        };
        verifier.phis(block)?;
        for inst in code.body(block) {
            at(Site::Inst(inst), verifier.instruction(inst, block, inst == last))?;
        }
    }
    Ok(())
}

impl Verifier<'_> {
    #[inline(always)]
    fn types(&mut self, inst: Inst) -> Verdict {
        let (code, operands, mut any_erased) = (self.code, self.code.operands(inst), false);
        self.operand_types.clear();
        self.operand_types.extend(operands.iter().map(|&operand| {
            any_erased |= code.is_erased(operand);
            code.type_of(operand)
        }));
        require!(!any_erased, "an operand has been erased");
        check_operation(code.op(inst), code.type_of(inst), operands, &self.operand_types)?;
        check_attachments(&self.context.metadata, self.code, inst)
    }

    fn phis(&mut self, block: Block) -> Result<(), Violation> {
        let code = self.code;
        if code.phis(block).next().is_none() {
            return Ok(());
        }
        let edges = code.predecessors(block).inspect(|predecessor| self.edge_counts[predecessor.index()] += 1).count();
        code.phis(block).try_for_each(|phi| at(Site::Inst(phi), self.phi(phi, block, edges)))?;
        code.predecessors(block).for_each(|predecessor| self.edge_counts[predecessor.index()] = 0);
        Ok(())
    }

    fn phi(&mut self, phi: Inst, block: Block, edges: usize) -> Verdict {
        let code = self.code;
        self.types(phi)?;
        require!(
            code.incoming(phi).len() == edges,
            "the phi has {} entries, but {edges} edges lead to its block",
            code.incoming(phi).len()
        );
        for (value, predecessor) in code.incoming(phi) {
            let entry = &mut self.entries[predecessor.index()];
            let (_, earlier, count) = entry.filter(|entry| entry.0 == phi).unwrap_or((phi, value, 0));
            *entry = Some((phi, value, count + 1));
            require!(
                count < self.edge_counts[predecessor.index()],
                "the phi's entries do not match its block's predecessors"
            );
            require!(earlier == value, "the phi has different values for one predecessor");
            if let Some(definition) = value.as_inst().filter(|_| self.dominators.is_reachable(predecessor)) {
                let is_available = match code.op(definition) {
                    Op::Invoke(_) if code.block_of(definition) == predecessor => {
                        code.successors(predecessor).next() == Some(block)
                    }
                    _ => self.dominators.reaches(code, definition, predecessor),
                };
                require!(is_available, "a value of the phi does not dominate the predecessor that it comes from");
            }
        }
        self.passed[phi.index()] = true;
        Ok(())
    }

    #[inline]
    fn instruction(&mut self, inst: Inst, block: Block, is_last: bool) -> Verdict {
        let (code, op) = (self.code, self.code.op(inst));
        self.types(inst)?;
        require!(op.is_terminator() == is_last, "a block must end with its only terminator");
        if self.dominators.is_reachable(block) {
            for definition in code.operands(inst).iter().filter_map(|operand| operand.as_inst()) {
                let is_local = code.block_of(definition) == block;
                let is_available = if is_local {
                    self.passed[definition.index()]
                } else {
                    self.dominators.reaches(code, definition, block)
                };
                require!(is_available, "an operand does not dominate this use");
            }
        }
        self.passed[inst.index()] = true;
        if op.is_pad() || matches!(op, Op::Resume | Op::CatchRet | Op::CleanupRet) {
            check_handling(self.header, code, inst)?;
        } else if let Some(signature) = op.signature() {
            check_call(self.context, code, inst, signature)?;
        }
        match op {
            Op::Ret => {
                let (returned, declared) = (
                    code.operands(inst).first().map_or(Type::VOID, |&value| code.type_of(value)),
                    self.header.signature.types().0,
                );
                require!(returned == declared, "this returns {returned}, but the function returns {declared}");
                Ok(())
            }
            Op::Alloca(..) if code.flags(inst).contains(Flags::SWIFTERROR) => check_error_slot(code, inst.into()),
            _ if is_last => self.edges(inst, block),
            _ => Ok(()),
        }
    }

    fn edges(&self, terminator: Inst, block: Block) -> Verdict {
        for (index, successor) in self.code.successors(block).enumerate() {
            require!(successor != self.code.entry(), "nothing may branch to the entry block");
            check_edge(self.code, terminator, index, successor)?;
        }
        Ok(())
    }
}
