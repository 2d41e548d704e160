//! Which globals the code names, and erasing those that it does not. Debug info keeps no global alive.

use cranelift_entity::{EntitySet, SecondaryMap};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Context, Function, Global, GlobalId, GlobalKind, Linkage, Module};
use crate::attributes::AttrSet;
use crate::constant::{Const, ConstKind};
use crate::debug::Loss;
use crate::intern::Symbol;
use crate::metadata::{Md, MdOperand};
use crate::types::Type;

/// Gathers the globals inside constants and metadata tuples, looking into each of those once.
struct Finder<'a> {
    context: &'a Context,
    opened: FxHashSet<MdOperand>,
    pending: Vec<MdOperand>,
    found: Vec<GlobalId>,
}

impl<'a> Finder<'a> {
    fn new(context: &'a Context) -> Self {
        Self { context, opened: FxHashSet::default(), pending: Vec::new(), found: Vec::new() }
    }

    fn add(&mut self, holder: MdOperand) {
        self.pending.extend(self.opened.insert(holder).then_some(holder));
    }

    fn constant(&mut self, constant: Const) {
        match constant.kind() {
            ConstKind::Global(id) | ConstKind::BlockAddress { function: id, .. } => self.found.push(id),
            ConstKind::Splat(inner) | ConstKind::Address(_, inner) => self.constant(inner),
            ConstKind::Aggregate(_) | ConstKind::Expr { .. } | ConstKind::PtrAuth(_) => {
                self.add(MdOperand::Const(constant))
            }
            ConstKind::Metadata(operand) => self.operand(operand),
            _ => {}
        }
    }

    fn operand(&mut self, operand: MdOperand) {
        match operand {
            MdOperand::Const(constant) => self.constant(constant),
            MdOperand::Node(_) => self.add(operand),
            _ => {}
        }
    }

    fn attachments(&mut self, attachments: &[(Symbol, Md)]) {
        // These are on most accesses, and hold no address.
        let others = attachments.iter().filter(|(kind, _)| !kind.is("tbaa"));
        others.for_each(|&(_, node)| self.add(MdOperand::Node(node)));
    }

    fn finish(mut self) -> Vec<GlobalId> {
        while let Some(holder) = self.pending.pop() {
            match holder {
                MdOperand::Node(node) => self.context.metadata.tuple(node).iter().for_each(|&it| self.operand(it)),
                MdOperand::Const(constant) => {
                    if let ConstKind::Aggregate(parts)
                    | ConstKind::Expr { operands: parts, .. }
                    | ConstKind::PtrAuth(parts) = constant.kind()
                    {
                        parts.iter().for_each(|&part| self.constant(part));
                    }
                }
                _ => {}
            }
        }
        self.found
    }
}

impl Context {
    /// Whether the global has been erased. Its handle stays valid, but it is not written, and metadata that still
    /// names it is written with `poison`.
    pub fn is_erased(&self, id: GlobalId) -> bool {
        self.erased.contains(id)
    }

    /// The globals that the initialiser, header or `body` of `id` names, with repeats.
    pub fn named_by(&self, id: GlobalId, body: Option<&Function>) -> Vec<GlobalId> {
        let (global, mut finder) = (&self.globals[id], Finder::new(self));
        let constants = match global.kind {
            GlobalKind::Variable { initializer, .. } => [initializer, None, None],
            GlobalKind::Function(ref header) => [header.prefix, header.prologue, header.personality],
            GlobalKind::Alias { aliasee: target, .. } | GlobalKind::IFunc { resolver: target, .. } => {
                [Some(target), None, None]
            }
        };
        constants.into_iter().flatten().for_each(|constant| finder.constant(constant));
        finder.attachments(&global.attachments);
        if let Some(Function { code, .. }) = body {
            for inst in code.all_insts() {
                code.operands(inst).iter().filter_map(|operand| operand.as_const()).for_each(|it| finder.constant(it));
                finder.attachments(code.attachments(inst).entries());
            }
        }
        finder.finish()
    }

    pub fn named_by_named_metadata(&self) -> Vec<GlobalId> {
        let mut finder = Finder::new(self);
        self.named_metadata.iter().flat_map(|(_, nodes)| nodes).for_each(|&node| finder.add(MdOperand::Node(node)));
        finder.finish()
    }

    /// Erases a global that has no body, and that no code names.
    fn erase(&mut self, id: GlobalId) {
        let (ty, attributes) = (Type::I8, AttrSet::EMPTY);
        let global = &mut self.globals[id];
        global.kind =
            GlobalKind::Variable { ty, constant: false, externally_initialized: false, initializer: None, attributes };
        (global.linkage, global.comdat, global.attachments) = (Linkage::External, None, Vec::new());
        self.erased.insert(id);
    }

    /// An alias is in the comdat of what it stands for.
    fn comdat_of(&self, global: &Global) -> Option<Symbol> {
        let GlobalKind::Alias { aliasee, .. } = global.kind else { return global.comdat };
        self.globals[aliasee.as_global()?].comdat
    }
}

impl Module {
    /// For each global in order, the globals that its initialiser, header or code names, with repeats.
    pub fn references(&self) -> Vec<Vec<GlobalId>> {
        let ids: Vec<GlobalId> = self.context.globals.keys().collect();
        ids.into_par_iter().map(|id| self.context.named_by(id, self.body_of(id))).collect()
    }

    /// Erases those of the globals that `may_go` which no other global leads to. A comdat stays or goes as a whole.
    /// Returns the erased globals as they were.
    pub fn erase_unused(&mut self, may_go: impl Fn(GlobalId, &Global) -> bool) -> Vec<Global> {
        let (used, context) = (self.used_globals(may_go), &mut self.context);
        let unused: Vec<GlobalId> =
            context.globals.keys().filter(|&id| !used.contains(id) && !context.is_erased(id)).collect();
        let erased: Vec<Global> = unused.iter().map(|&id| context.globals[id].clone()).collect();
        if !unused.is_empty() {
            let emptied: FxHashSet<Symbol> = erased.iter().filter_map(|global| global.comdat).collect();
            context.comdats.retain(|(name, _)| !emptied.contains(name));
            unused.into_iter().for_each(|id| context.erase(id));
            self.functions.retain(|function| used.contains(function.id));
            self.functions.par_iter_mut().for_each(|function| function.end_records_of_erased_globals(context));
        }
        erased
    }

    fn used_globals(&self, may_go: impl Fn(GlobalId, &Global) -> bool) -> EntitySet<GlobalId> {
        let (context, references) = (&self.context, self.references());
        let (mut members, mut comdats) = (FxHashMap::<Symbol, Vec<GlobalId>>::default(), SecondaryMap::new());
        for (id, global) in context.globals.iter() {
            comdats[id] = context.comdat_of(global);
            comdats[id].inspect(|&comdat| members.entry(comdat).or_default().push(id));
        }
        let (mut pending, mut used) = (context.named_by_named_metadata(), EntitySet::new());
        pending.extend(context.globals.iter().filter(|&(id, global)| !may_go(id, global)).map(|(id, _)| id));
        pending.extend(context.spares.ids());
        while let Some(id) = pending.pop() {
            if used.insert(id) {
                pending.extend(&references[id.as_u32() as usize]);
                pending.extend(comdats[id].and_then(|comdat| members.remove(&comdat)).into_iter().flatten());
            }
        }
        used
    }
}

impl Function {
    fn end_records_of_erased_globals(&mut self, context: &Context) {
        let is_dangling = |constant: &Const| {
            let mut finder = Finder::new(context);
            finder.constant(*constant);
            finder.finish().into_iter().any(|id| context.is_erased(id))
        };
        self.debug.update_all(|record| {
            if let Some(constant) = record.operands.iter().filter_map(|operand| operand.as_const()).find(is_dangling) {
                record.end(constant.ty(), Loss::Inexpressible);
            }
        });
    }
}
