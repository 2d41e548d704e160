//! Blocks and instructions.

use super::Writer;
use super::numbering::all_attachments;
use super::text::{AddressSpace, Commas, Padded, Quoted, comma, put};
use crate::attributes::Signature;
use crate::debug::Gap;
use crate::instruction::{Access, Flags, Op};
use crate::intrinsics::Intrinsic;
use crate::module::{Function, FunctionHeader};
use crate::types::{Type, TypeKind};
use crate::value::{Block, Inst, Value};

/// The column of the comment that lists a block's predecessors.
const COMMENT_COLUMN: usize = 50;

impl Writer<'_> {
    pub(super) fn block(&mut self, function: &Function, block: Block, with_comments: bool) {
        let Function { code, debug, .. } = function;
        let is_entry = block == code.entry();
        put!(self.out, "\n");
        let line_start = self.out.len();
        if !is_entry || !code.name(block).is_empty() {
            self.labels.as_ref().expect("blocks are printed within a function").append(block.into(), &mut self.out);
            put!(self.out, ":");
            if with_comments && !is_entry {
                self.out.resize((line_start + COMMENT_COLUMN).max(self.out.len() + 1), b' ');
                put!(self.out, if code.is_used(block) { "; preds = " } else { "; No predecessors!" });
                for (index, predecessor) in code.predecessors(block).enumerate() {
                    put!(self.out, comma(index));
                    self.value(predecessor.into());
                }
            }
            put!(self.out, "\n");
        }
        code.phis(block).for_each(|phi| self.instruction(function, phi));
        for inst in code.body(block) {
            debug.records_in(Gap::before(code, inst)).for_each(|id| self.record(&debug[id]));
            self.instruction(function, inst);
        }
    }

    pub(super) fn instruction(&mut self, function: &Function, inst: Inst) {
        let code = &function.code;
        let (op, ty, flags) = (code.op(inst), code.type_of(inst), code.flags(inst));
        put!(self.out, "  ");
        if ty != Type::VOID {
            self.value(inst.into());
            put!(self.out, " = ");
        }
        // A literal is copied without a call.
        match op {
            Op::Load(access) => put!(self.out, "load", if access.ordering.is_some() { " atomic" } else { "" }),
            Op::Store(access) => put!(self.out, "store", if access.ordering.is_some() { " atomic" } else { "" }),
            Op::Binary(op) => put!(self.out, Padded(op.padded())),
            Op::Cast(op) => put!(self.out, Padded(op.padded())),
            Op::Gep(_) => put!(self.out, "getelementptr"),
            Op::Br => put!(self.out, "br"),
            _ => {
                let tail = Flags::TAIL_KEYWORDS.iter().find(|entry| flags.contains(entry.0));
                tail.inspect(|&&(_, word)| put!(self.out, word, " "));
                put!(self.out, op.keyword());
            }
        }
        self.flags(flags);
        match op.signature() {
            Some(signature) => {
                let forwards_arguments =
                    flags.contains(Flags::MUSTTAIL) && self.context.header(function.id).signature.types().2;
                self.call(op, signature, code.operands(inst), forwards_arguments);
            }
            None => self.operands(op, ty, flags, code.operands(inst)),
        }
        if let Some(location) = function.debug.location(inst) {
            put!(self.out, ", !dbg ");
            self.node(location);
        }
        self.attachments(", ", &all_attachments(function, inst));
        put!(self.out, "\n");
    }

    /// What follows the opcode and its flags.
    #[inline]
    fn operands(&mut self, op: Op, ty: Type, flags: Flags, operands: &[Value]) {
        match (op, operands) {
            (Op::Load(access), _) => {
                put!(self.out, " ", ty, ", ");
                self.typed_list(operands);
                self.access(access, "");
            }
            (Op::Store(access), _) => self.accessing(operands, access, ""),
            (Op::CmpXchg(access, on_failure), _) => self.accessing(operands, access, on_failure.keyword()),
            (Op::AtomicRmw(access, operation), _) => {
                put!(self.out, " ", operation.keyword());
                self.accessing(operands, access, "");
            }
            (Op::Fence(access), _) => self.ordering(access),
            (Op::Gep(source), _) => {
                put!(self.out, " ", source, ", ");
                self.typed_list(operands);
            }
            (Op::Binary(_), &[left, right]) => self.pair("", left, right),
            (Op::ICmp(predicate), &[left, right]) => self.pair(predicate.keyword(), left, right),
            (Op::FCmp(predicate), &[left, right]) => self.pair(predicate.keyword(), left, right),
            (Op::Cast(_) | Op::VaArg, _) => {
                self.enclosed(" ", operands, if op == Op::VaArg { ", " } else { " to " });
                put!(self.out, ty);
            }
            (Op::Alloca(allocated, align), &[count]) => {
                put!(self.out, " ", allocated);
                if count != crate::Const::int(Type::I32, 1).into() {
                    self.enclosed(", ", operands, "");
                }
                let space = ty.address_space().unwrap_or(0);
                put!(self.out, ", align ", align.bytes(), if space == 0 { "" } else { "," }, AddressSpace(space));
            }
            (Op::Phi, _) => {
                put!(self.out, " ", ty, " ");
                for (index, &[value, block]) in operands.as_chunks().0.iter().enumerate() {
                    put!(self.out, comma(index));
                    self.between("[ ", value, ", ");
                    self.between("", block, " ]");
                }
            }
            (Op::Ret, []) => put!(self.out, " void"),
            (Op::Unreachable, _) => {}
            (Op::Switch, [_, _, cases @ ..]) => {
                self.enclosed(" ", &operands[..2], " [");
                cases.chunks(2).for_each(|case| self.enclosed("\n    ", case, ""));
                put!(self.out, "\n  ]");
            }
            (Op::IndirectBr, [address, targets @ ..]) => {
                self.enclosed(" ", &[*address], ", ");
                self.enclosed("[", targets, "]");
            }
            (Op::ExtractValue(path) | Op::InsertValue(path), _) => {
                self.enclosed(" ", operands, ", ");
                put!(self.out, Commas(path.indices()));
            }
            (Op::LandingPad, _) => {
                put!(self.out, " ", ty, if flags.contains(Flags::CLEANUP) { "\n          cleanup" } else { "" });
                for &clause in operands {
                    let is_filter = matches!(self.type_of(clause).kind(), TypeKind::Array { .. });
                    self.enclosed(if is_filter { "\n          filter " } else { "\n          catch " }, &[clause], "");
                }
            }
            (Op::CatchPad | Op::CleanupPad, [parent, arguments @ ..]) => {
                self.between(" within ", *parent, " ");
                self.enclosed("[", arguments, "]");
            }
            (Op::CatchSwitch { has_unwind_target }, [parent, targets @ ..]) => {
                let (handlers, unwind) = targets.split_at(targets.len().saturating_sub(has_unwind_target.into()));
                self.between(" within ", *parent, " ");
                self.enclosed("[", handlers, "]");
                self.unwind_target(unwind);
            }
            (Op::CatchRet, [pad, target @ ..]) => {
                self.between(" from ", *pad, " to ");
                self.typed_list(target);
            }
            (Op::CleanupRet, [pad, unwind @ ..]) => {
                self.between(" from ", *pad, "");
                self.unwind_target(unwind);
            }
            _ => self.enclosed(" ", operands, ""),
        }
    }

    #[inline(always)]
    fn between(&mut self, before: &str, value: Value, after: &str) {
        put!(self.out, before);
        self.value(value);
        put!(self.out, after);
    }

    fn unwind_target(&mut self, target: &[Value]) {
        self.enclosed(if target.is_empty() { " unwind to caller" } else { " unwind " }, target, "");
    }

    #[inline(always)]
    fn pair(&mut self, predicate: &str, left: Value, right: Value) {
        put!(self.out, if predicate.is_empty() { "" } else { " " }, predicate, " ");
        self.typed(left);
        self.between(", ", right, "");
    }

    #[inline(always)]
    fn accessing(&mut self, operands: &[Value], access: Access, on_failure: &str) {
        self.enclosed(" ", operands, "");
        self.access(access, on_failure);
    }

    #[inline(always)]
    fn access(&mut self, access: Access, on_failure: &str) {
        self.ordering(access);
        put!(self.out, if on_failure.is_empty() { "" } else { " " }, on_failure, ", align ", access.align.bytes());
    }

    #[inline(always)]
    fn ordering(&mut self, access: Access) {
        access.scope.name().inspect(|scope| put!(self.out, " syncscope(", Quoted(scope.bytes()), ")"));
        access.ordering.inspect(|ordering| put!(self.out, " ", ordering.keyword()));
    }

    pub(super) fn takes_size(&self, callee: &FunctionHeader) -> bool {
        self.context.has_sized_markers && callee.intrinsic == Some(Intrinsic::Lifetime)
    }

    fn size_of(&self, object: Value) -> Option<i64> {
        let (Op::Alloca(ty, _), _, count) = self.labels.as_ref()?.code.operation(object)? else { return None };
        i64::try_from(self.context.layout.alloc_size(ty)?).ok()?.checked_mul(count[0].as_i64()?)
    }

    fn call(&mut self, op: Op, signature: Signature, operands: &[Value], forwards_arguments: bool) {
        let (result, params, variadic) = signature.types();
        let (callee, (arguments, mut rest)) =
            (operands[0], operands[1..].split_at(signature.params.len().min(operands.len() - 1)));
        signature.convention.inspect(|&convention| put!(self.out, " ", convention));
        self.attributes(signature.result);
        let space = self.type_of(callee).address_space().unwrap_or(0);
        if space != 0 || self.context.layout.program_address_space != 0 {
            put!(self.out, " addrspace(", space, ")");
        }
        put!(self.out, " ", if variadic { signature.ty } else { result });
        self.between(" ", callee, "(");
        if self.context.called_function(callee).is_some_and(|header| self.takes_size(header)) {
            put!(self.out, "i64 ", arguments.first().and_then(|&object| self.size_of(object)).unwrap_or(-1), ", ");
        }
        for (index, (&argument, &set)) in arguments.iter().zip(signature.params).enumerate() {
            let ty = self.type_of(argument);
            let is_wrapped = params.get(index) == Some(&Type::METADATA) && ty != Type::METADATA;
            put!(self.out, comma(index), if is_wrapped { "metadata " } else { "" }, ty);
            self.attributes(set);
            self.between(" ", argument, "");
        }
        if forwards_arguments {
            put!(self.out, comma(arguments.len()), "...");
        }
        put!(self.out, ")");
        self.group_number(signature.function);
        for (index, &(tag, count)) in signature.bundles.iter().enumerate() {
            put!(self.out, if index == 0 { " [ " } else { ", " }, Quoted(tag.bytes()));
            self.enclosed("(", rest.split_off(..count as usize).unwrap_or_default(), ")");
        }
        put!(self.out, if signature.bundles.is_empty() { "" } else { " ]" });
        if let [normal, others @ ..] = rest {
            self.enclosed("\n          to ", &[*normal], "");
            if let Op::Invoke(_) = op { self.unwind_target(others) } else { self.enclosed(" [", others, "]") }
        }
    }
}
