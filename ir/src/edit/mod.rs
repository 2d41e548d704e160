//! The editor: the one door through which passes change a function.
//!
//! Every edit keeps uses, source locations and debug records right, and is noted for the pass manager. The editor
//! shows a pass the code and nothing of the debug info, so that the debug info cannot influence it.

mod blocks;
mod branches;
mod copy;
mod erase;
mod inline;
mod memory;
mod new_inst;
mod order;
mod values;

pub use self::copy::Copier;
pub use self::new_inst::NewInst;
use crate::cfg::DomTree;
use crate::code::{Code, Use};
use crate::debug::{DebugInfo, DebugView, Gap, Unsettled};
use crate::instruction::{Flags, Op};
use crate::metadata::Attachments;
use crate::module::{Context, Function, FunctionHeader};
use crate::types::Type;
use crate::value::{Block, Inst, Value};

/// Where to put an instruction. Debug records may stand between two instructions, so each variant picks a side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// After the phis and any exception pad, before any records.
    Start(Block),
    /// Straight after an instruction of the body, before any records.
    After(Inst),
    /// Straight before an instruction of the body, after any records.
    Before(Inst),
    /// Before the terminator if there is one yet, after any records.
    End(Block),
}

/// Which kinds of edit an editor has seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Edits {
    pub code: bool,
    /// Blocks or edges.
    pub cfg: bool,
    pub debug_info: bool,
}

/// Dereferences to the [`Code`] that it edits.
pub struct Editor<'a> {
    context: &'a Context,
    header: &'a FunctionHeader,
    code: &'a mut Code,
    debug: &'a mut DebugInfo,
    unsettled: Unsettled,
    last_atom_group: Option<u32>,
    edits: Edits,
}

impl std::ops::Deref for Editor<'_> {
    type Target = Code;

    #[inline]
    fn deref(&self) -> &Code {
        self.code
    }
}

impl<'a> Editor<'a> {
    /// The debug info is right again only after [`Self::finish`].
    pub fn new(context: &'a Context, function: &'a mut Function) -> Self {
        let Function { id, code, debug } = function;
        debug.lift_overlay();
        let (unsettled, edits) = (Unsettled::default(), Edits::default());
        let mut editor =
            Self { context, header: context.header(*id), code, debug, unsettled, last_atom_group: None, edits };
        if std::mem::take(&mut editor.debug.has_early_records) {
            editor.debug(|view| view.end_undominated(&DomTree::new(view.code)));
        }
        editor
    }

    /// Settles the debug info. `dominators` saves computing them, if no edit touched the control-flow graph.
    ///
    /// After a function's last edit, [`Function::suit_back_end`] makes its records safe to compile.
    pub fn finish(mut self, dominators: Option<&DomTree>) -> Edits {
        let edits = self.edits;
        self.unsettled.dominance |= edits.cfg;
        if self.debug.has_records() && self.unsettled.is_due() {
            let mut view = self.view();
            match dominators.filter(|_| !edits.cfg) {
                Some(dominators) => view.settle(dominators),
                None => view.settle(&DomTree::new(view.code)),
            }
        }
        if edits.code || edits.debug_info {
            self.debug.note_edit();
        }
        edits
    }

    pub fn context(&self) -> &'a Context {
        self.context
    }

    /// The declaration of the function being edited.
    pub fn header(&self) -> &'a FunctionHeader {
        self.header
    }

    #[inline]
    fn view(&mut self) -> DebugView<'_> {
        DebugView {
            context: self.context,
            header: self.header,
            code: self.code,
            info: self.debug,
            unsettled: &mut self.unsettled,
        }
    }

    /// Runs `edit` on the debug view, if there are any records. Being `Fn + Sync`, it can pass nothing back.
    #[inline]
    pub fn debug(&mut self, edit: impl Fn(&mut DebugView) + Sync) {
        if self.debug.has_records() {
            self.debug.is_touched = false;
            edit(&mut self.view());
            self.edits.debug_info |= self.debug.is_touched;
        }
    }

    /// Shows debug info to the code side. It exists so that tests can prove that such leaks are caught.
    pub fn leak_debug_info(&self) -> &DebugInfo {
        self.debug
    }

    #[inline]
    fn note_edit_of(&mut self, inst: Inst) {
        self.edits.code = true;
        self.edits.cfg |= self.op(inst).is_terminator();
    }

    fn attach(&mut self, inst: Inst, position: Position) {
        let (block, previous, before_records) = match position {
            Position::Start(block) => (block, self.pad(block), true),
            Position::After(previous) => (self.block_of(previous), Some(previous), true),
            Position::Before(next) => (self.block_of(next), self.previous(next), false),
            Position::End(block) => match self.last(block) {
                Some(last) if self.op(last).is_terminator() => (block, self.previous(last), false),
                last => (block, last, false),
            },
        };
        assert!(previous.is_none_or(|previous| !self.op(previous).is_phi()), "a position among the phis");
        self.code.attach(inst, block, previous);
        if before_records {
            self.debug.splice(Gap::before(self.code, inst), Gap::After(inst));
        }
        self.note_edit_of(inst);
    }

    /// Takes `inst` out of its block. The records around it stay where they are.
    #[inline]
    fn detach(&mut self, inst: Inst) {
        self.note_edit_of(inst);
        self.debug.splice(Gap::After(inst), Gap::before(self.code, inst));
        self.code.detach(inst);
    }

    fn create(&mut self, new: &NewInst) -> Inst {
        let inst = self.code.add_unlinked(new.op, new.ty, new.flags, &new.operands);
        self.code.link_operands(inst);
        self.code.set_attachments(inst, new.attachments);
        self.set_name(inst, &new.name);
        inst
    }

    /// Adds an instruction to the body of a block.
    ///
    /// ```
    /// use mini_ir::{Editor, NewInst, Op, Position, Type};
    ///
    /// let mut module = mini_ir::read(b"define i32 @f(i32 %x) {  ret i32 %x }").unwrap();
    /// let mut editor = Editor::new(&module.context, &mut module.functions[0]);
    /// let ret = editor.terminator(editor.entry());
    /// let freeze = NewInst::new(Op::Freeze, Type::I32, editor.operands(ret)).named("firm").standing_for(&[ret]);
    /// editor.insert(Position::Before(ret), freeze);
    /// editor.finish(None);
    /// assert!(module.to_string().contains("%firm = freeze i32 %x"));
    /// ```
    pub fn insert(&mut self, position: Position, new: NewInst) -> Inst {
        assert!(!new.op.is_phi(), "phis go through insert_phi");
        let inst = self.create(&new);
        self.attach(inst, position);
        if !self.debug.is_empty() {
            self.view().merge_locations(inst, &new.origins);
        }
        inst
    }

    /// Adds a phi at the head of `block`. The incoming values may be left to [`Self::set_incoming`].
    pub fn insert_phi(&mut self, block: Block, ty: Type, name: &[u8], incoming: &[(Value, Block)]) -> Inst {
        let phi = self.create(&NewInst::new(Op::Phi, ty, &[]).named(name));
        self.code.attach(phi, block, None);
        self.set_incoming(phi, incoming);
        phi
    }

    /// Replaces a phi's entries. On every path that remains, it must merge the value that it did.
    pub fn set_incoming(&mut self, phi: Inst, incoming: &[(Value, Block)]) {
        let operands: smallvec::SmallVec<Value, 8> =
            incoming.iter().flat_map(|&(value, block)| [value, block.into()]).collect();
        self.code.set_operands(phi, &operands);
        self.edits.code = true;
    }

    /// Moves an instruction of a body. In another block it no longer has its source line.
    pub fn move_to(&mut self, inst: Inst, position: Position) {
        let origin = self.block_of(inst);
        self.detach(inst);
        self.attach(inst, position);
        self.unsettled.dominance = true;
        if self.block_of(inst) != origin {
            self.view().drop_location(inst);
        }
    }

    /// Makes one use name `value`, which must equal the old operand wherever the user runs.
    #[inline]
    pub fn redirect_use(&mut self, slot: Use, value: Value) {
        self.edits.code = true;
        self.edits.cfg |= value.as_block().is_some();
        self.code.set_use(slot, value);
    }

    /// Makes everything that names `old`, debug records included, name the equal value `new`.
    pub fn replace_uses(&mut self, old: impl Into<Value>, new: impl Into<Value>) {
        let (old, new) = (old.into(), new.into());
        assert!(old != new && old.as_block().is_none(), "a value is replaced by another value");
        while let Some(slot) = { self.uses(old).next() } {
            self.redirect_use(slot, new);
        }
        for id in self.debug.records_naming(old) {
            self.edits.debug_info = true;
            self.view().rename(id, old, new);
        }
    }

    pub fn set_flags(&mut self, inst: Inst, flags: Flags) {
        self.edits.code = true;
        self.code.set_flags(inst, flags);
    }

    pub fn set_attachments(&mut self, inst: Inst, attachments: Attachments) {
        // The debug info's copy of a loop's node, which has its locations, would hide a change.
        if attachments.get("llvm.loop") != self.attachments(inst).get("llvm.loop") {
            self.debug.set_attachments(inst, self.debug.attachments(inst).filter(|kind, _| !kind.is("llvm.loop")));
        }
        self.edits.code = true;
        self.code.set_attachments(inst, attachments);
    }

    /// Prepares `inst` to run where it did not: drops the metadata whose breach would be undefined behaviour.
    pub fn drop_promises(&mut self, inst: Inst) {
        let kept = self.attachments(inst).filter(|kind, _| {
            matches!(kind.bytes(), b"range" | b"nonnull" | b"align" | b"fpmath" | b"prof" | b"annotation")
        });
        if kept != self.attachments(inst) {
            self.set_attachments(inst, kept);
        }
    }

    /// Gives `to` the `!llvm.loop` of `from`, for when it takes the same back edge.
    pub fn copy_loop_metadata(&mut self, from: Inst, to: Inst) {
        let copied = |from: Attachments, to: Attachments| {
            let loops = from.entries().iter().filter(|entry| entry.0.is("llvm.loop"));
            loops.fold(to, |to, &(kind, node)| to.with(kind, node))
        };
        let debug = copied(self.debug.attachments(from), self.debug.attachments(to));
        self.set_attachments(to, copied(self.attachments(from), self.attachments(to)));
        self.debug.set_attachments(to, debug);
    }

    /// Moves `!llvm.loop` to the terminator that now takes the back edge.
    pub fn move_loop_metadata(&mut self, from: Inst, to: Inst) {
        self.copy_loop_metadata(from, to);
        let others = |attachments: Attachments| attachments.filter(|kind, _| !kind.is("llvm.loop"));
        self.set_attachments(from, others(self.attachments(from)));
        self.debug.set_attachments(from, others(self.debug.attachments(from)));
    }

    /// Names a value or block, adding a number if the name is in use. An empty name leaves it unnamed.
    pub fn set_name(&mut self, value: impl Into<Value>, name: &[u8]) {
        let value = value.into();
        self.edits.code = true;
        self.code.set_name(value, None);
        if !name.is_empty() {
            let name = self.code.names.take_unique(name);
            self.code.set_name(value, Some(name));
        }
    }

    /// Gives `to` the name of `from`, which loses it.
    pub fn take_name(&mut self, to: impl Into<Value>, from: impl Into<Value>) {
        let from = from.into();
        let name = self.name(from).to_vec();
        self.set_name(from, &[]);
        self.set_name(to, &name);
    }

    /// `value`'s name with `suffix` appended.
    pub fn derived_name(&self, value: impl Into<Value>, suffix: &str) -> Vec<u8> {
        [self.name(value), suffix.as_bytes()].concat()
    }
}
