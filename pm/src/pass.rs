//! What a pass is, how it registers, and what it is given besides the code.

use std::sync::Arc;

use bumpalo::Bump;
use mini_ir::{Editor, Ident, Inst, Module};

use crate::analysis::{Analyses, Analysis, Loop, Subject};
use crate::callees::Callees;
use crate::preserved::Preserved;
use crate::remark::{Places, Remark};
use crate::report::StepLog;

#[derive(Clone, Copy)]
pub enum Run {
    /// Runs on each function, several at a time.
    Function(fn(&mut Editor, &mut PassContext) -> Preserved),
    /// Runs on each loop, inner loops first, after `loop-simplify` and `lcssa`.
    ///
    /// It may change its loop, the preheader and the exits. The loops of one wave are disjoint, so they share the
    /// analyses from before the first of them ran: those stay right about everything in and around the loop at hand.
    Loop(fn(&mut Editor, Loop, &mut PassContext) -> Preserved),
    /// Runs on each function after its callees, whose bodies it may read. See `cgscc(...)`.
    CallGraph(fn(&mut Editor, &mut Callees, &mut PassContext) -> Preserved),
    /// Runs once. What it returns applies to every function.
    Module(fn(&mut Module, &mut PassContext) -> Preserved),
}

/// An option written as `pass<name>` or `pass<no-name>`, or for a number as `pass<name=3>`.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub description: &'static str,
    pub is_switch: bool,
    pub default: u64,
}

impl Parameter {
    pub const fn switch(name: &'static str, default: bool, description: &'static str) -> Self {
        Self { name, description, is_switch: true, default: default as u64 }
    }

    pub const fn number(name: &'static str, default: u64, description: &'static str) -> Self {
        Self { name, description, is_switch: false, default }
    }
}

/// Submit one with [`register!`](crate::register).
pub struct Pass {
    pub name: &'static str,
    pub description: &'static str,
    pub parameters: &'static [Parameter],
    pub run: Run,
    pub(crate) nests_in_function: bool,
    pub(crate) is_required: bool,
}

inventory::collect!(Pass);

impl Pass {
    pub const fn new(name: &'static str, description: &'static str, run: Run) -> Self {
        Self { name, description, parameters: &[], run, nests_in_function: false, is_required: false }
    }

    pub const fn with_parameters(self, parameters: &'static [Parameter]) -> Self {
        Self { parameters, ..self }
    }

    /// Lets a module pass stand in `function(...)` too, because it treats each function by itself.
    pub const fn nesting_in_function(self) -> Self {
        Self { nests_in_function: true, ..self }
    }

    /// Makes the pass run on `optnone` functions too, and whatever `-opt-bisect-limit` says.
    pub const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    /// Every registered pass, sorted by name.
    pub fn all() -> Vec<&'static Self> {
        let mut passes: Vec<&Self> = inventory::iter.into_iter().collect();
        passes.sort_by_key(|pass| pass.name);
        passes
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        inventory::iter.into_iter().find(|pass: &&Self| pass.name == name)
    }
}

/// A running pass's figures of `-stats`, which it can add to but not read.
#[derive(Clone, Copy)]
pub struct Statistics<'a>(Option<StepLog<'a>>);

impl Statistics<'_> {
    pub fn count(self, what: &'static str, amount: usize) {
        self.0.inspect(|log| log.count(what, amount));
    }
}

/// A running pass's access to analyses, its parameters, scratch memory and the user.
///
/// ```
/// use mini_ir::Editor;
/// use mini_pm::analysis::LoopInfo;
/// use mini_pm::{Options, Parameter, Pass, PassContext, Pipeline, Preserved, Run};
///
/// const LEAST: Parameter = Parameter::number("least", 1, "how many loops are worth a mention");
/// mini_pm::register!(Pass::new("census", "counts loops", Run::Function(census)).with_parameters(&[LEAST]));
///
/// fn census(editor: &mut Editor, context: &mut PassContext) -> Preserved {
///     let loops = context.get::<LoopInfo>(editor).loops().count();
///     if loops as u64 >= context.number(&LEAST) {
///         context.print(|| format!("{loops} loops"));
///     }
///     Preserved::unchanged()
/// }
///
/// let mut module = mini_ir::read(b"define void @f() {  ret void }").unwrap();
/// let report = mini_pm::run(&mut module, &Pipeline::parse("census<least=0>").unwrap(), &Options::default());
/// assert_eq!(report.output, ["0 loops"]);
/// ```
pub struct PassContext<'a> {
    pub(crate) analyses: &'a mut Analyses,
    pub(crate) settings: &'a [(&'static str, u64)],
    /// `None` for the twin, which must stay silent.
    pub(crate) log: Option<StepLog<'a>>,
    pub(crate) scratch: &'a Bump,
}

impl<'a> PassContext<'a> {
    /// The cached analysis, which is computed if there is none. It does not reflect the running pass's later edits.
    pub fn get<A: Analysis>(&mut self, editor: &Editor) -> Arc<A> {
        self.analyses.get(Subject::new(editor))
    }

    /// Drops what edits have outdated, for a pass that needs fresh analyses midway.
    pub fn invalidate(&mut self, preserved: &Preserved) {
        self.analyses.invalidate(preserved);
    }

    /// Memory that is freed when the pass has finished with the function.
    pub fn scratch(&self) -> &'a Bump {
        self.scratch
    }

    pub fn number(&self, parameter: &Parameter) -> u64 {
        self.settings.iter().rfind(|setting| setting.0 == parameter.name).map_or(parameter.default, |setting| setting.1)
    }

    pub fn is_on(&self, parameter: &Parameter) -> bool {
        self.number(parameter) != 0
    }

    /// Adds to a figure of `-stats`.
    pub fn count(&self, what: &'static str, amount: usize) {
        self.statistics().count(what, amount);
    }

    /// A way to count from inside [`Editor::debug`].
    pub fn statistics(&self) -> Statistics<'a> {
        Statistics(self.log)
    }

    /// Tells `-pass-remarks` what is done to `inst`. Call it before the edit, which may take away the source line.
    ///
    /// `message` runs only if someone listens. It sees source lines, and being `Fn + Sync` it can pass nothing back.
    #[inline]
    pub fn remark(&self, editor: &Editor, inst: Inst, message: impl Fn(&Places) -> String + Sync) {
        self.add_remark(false, editor, inst, &message);
    }

    /// As [`Self::remark`], telling `-pass-remarks-missed` why something is not done to `inst`.
    #[inline]
    pub fn missed(&self, editor: &Editor, inst: Inst, message: impl Fn(&Places) -> String + Sync) {
        self.add_remark(true, editor, inst, &message);
    }

    fn add_remark(&self, is_missed: bool, editor: &Editor, inst: Inst, message: &dyn Fn(&Places) -> String) {
        self.log.inspect(|log| {
            log.remark(is_missed, || {
                let places = Places::new(editor);
                Remark { is_missed, line: places.line(inst), message: message(&places) }
            })
        });
    }

    /// Whether `-filter-print-funcs` lets the function through.
    pub fn prints_function(&self, name: Ident) -> bool {
        self.log.is_none_or(|log| log.log.options.prints_function(name))
    }

    /// Shows a line to the user. Lines come out in pipeline order, whatever the threads do.
    pub fn print(&self, line: impl FnOnce() -> String) {
        self.log.inspect(|log| log.print(line()));
    }
}
