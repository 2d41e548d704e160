//! Analyses and their cache.
//!
//! An analysis is a function of the code alone: it cannot see debug info, and no order of queries may change an answer.
//! That is what lets the checks compare a kept one with a fresh one.

mod alias;
mod dominance;
mod loops;
mod scev;

use std::any::Any;
use std::sync::Arc;

pub use mini_ir::cfg::{DomTree, Frontiers, PostDomTree};
use mini_ir::debug::DebugView;
use mini_ir::{Code, Context, Editor, Function, FunctionHeader};

pub use self::alias::{AliasAnalysis, MemoryLocation, ObjectKind};
pub use self::loops::{Loop, LoopInfo};
pub use self::scev::{Atom, ExitTest, Extension, Polynomial, Recurrence, ScalarEvolution, Term, TripCount};
use crate::preserved::Preserved;

/// What an analysis may look at.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub context: &'a Context,
    pub header: &'a FunctionHeader,
    pub code: &'a Code,
}

impl<'a> Subject<'a> {
    pub fn of(context: &'a Context, function: &'a Function) -> Self {
        Self { context, header: context.header(function.id), code: function.code() }
    }

    pub fn behind(view: &DebugView<'a>) -> Self {
        Self { context: view.context, header: view.header, code: view.code }
    }

    pub fn new(editor: &'a Editor) -> Self {
        Self { context: editor.context(), header: editor.header(), code: editor }
    }
}

/// Register an implementation with `register!(AnalysisInfo::of::<A>())`.
pub trait Analysis: Any + Send + Sync {
    /// The name in `require<...>`.
    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    /// Whether it depends on nothing but blocks and edges, so that [`Preserved::cfg`] keeps it.
    const FOLLOWS_CFG: bool = false;
    /// The analyses that it holds on to, and so cannot outlive.
    const HOLDS: &'static [&'static str] = &[];

    fn compute(subject: Subject, analyses: &mut Analyses) -> Self;

    /// Whether `fresh` gives every answer that this gives. `self` may be stale, and name what has been erased.
    fn agrees_with(&self, fresh: &Self, subject: Subject) -> bool;

    /// Text for `print<...>` and for diffs.
    fn describe(&self, subject: Subject) -> String;
}

/// An [`Analysis`] of any type.
pub(crate) trait AnyAnalysis: Any + Send + Sync {
    fn agrees_with(&self, fresh: &dyn AnyAnalysis, subject: Subject) -> bool;
    fn describe(&self, subject: Subject) -> String;
}

impl<A: Analysis> AnyAnalysis for A {
    fn agrees_with(&self, fresh: &dyn AnyAnalysis, subject: Subject) -> bool {
        (fresh as &dyn Any).downcast_ref().is_some_and(|fresh| Analysis::agrees_with(self, fresh, subject))
    }

    fn describe(&self, subject: Subject) -> String {
        Analysis::describe(self, subject)
    }
}

pub struct AnalysisInfo {
    pub name: &'static str,
    pub description: &'static str,
    pub(crate) follows_cfg: bool,
    holds: &'static [&'static str],
    compute: fn(Subject, &mut Analyses) -> Arc<dyn AnyAnalysis>,
}

inventory::collect!(AnalysisInfo);

impl AnalysisInfo {
    pub const fn of<A: Analysis>() -> Self {
        let compute = |subject: Subject, analyses: &mut Analyses| -> Arc<dyn AnyAnalysis> {
            Arc::new(A::compute(subject, analyses))
        };
        Self { name: A::NAME, description: A::DESCRIPTION, follows_cfg: A::FOLLOWS_CFG, holds: A::HOLDS, compute }
    }

    /// Every registered analysis, sorted by name.
    pub fn all() -> Vec<&'static Self> {
        let mut all: Vec<&Self> = inventory::iter.into_iter().collect();
        all.sort_by_key(|info| info.name);
        all
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        inventory::iter.into_iter().find(|info: &&Self| info.name == name)
    }
}

/// One function's cached analyses.
#[derive(Default)]
pub struct Analyses {
    /// In the order of their completion, so each comes after those that it holds.
    cached: Vec<(&'static AnalysisInfo, Arc<dyn AnyAnalysis>)>,
    pub(crate) is_traced: bool,
    /// What happened to which analysis, for `-debug-pass-manager`.
    pub(crate) trace: Vec<(&'static str, &'static str)>,
}

impl Analyses {
    pub fn get<A: Analysis>(&mut self, subject: Subject) -> Arc<A> {
        self.cached().unwrap_or_else(|| downcast(self.get_dynamic(const { &AnalysisInfo::of::<A>() }, subject)))
    }

    pub(crate) fn get_dynamic(&mut self, info: &'static AnalysisInfo, subject: Subject) -> Arc<dyn AnyAnalysis> {
        self.find(info.name).unwrap_or_else(|| {
            self.trace.extend(self.is_traced.then_some(("Running", info.name)));
            let result = (info.compute)(subject, self);
            self.cached.push((info, result.clone()));
            result
        })
    }

    #[inline]
    fn find(&self, name: &str) -> Option<Arc<dyn AnyAnalysis>> {
        self.cached.iter().find(|entry| entry.0.name == name).map(|entry| entry.1.clone())
    }

    pub(crate) fn cached<A: Analysis>(&self) -> Option<Arc<A>> {
        self.find(A::NAME).map(downcast)
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (&'static AnalysisInfo, &dyn AnyAnalysis)> {
        self.cached.iter().map(|(info, result)| (*info, &**result))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.cached.iter().map(|entry| entry.0.name)
    }

    /// Drops the analyses that `keep` rejects, and those that hold them.
    pub(crate) fn retain(&mut self, keep: impl Fn(&AnalysisInfo) -> bool) {
        let mut dropped = smallvec::SmallVec::<&str, 8>::new();
        self.cached.retain(|(info, _)| {
            let stays = keep(info) && !info.holds.iter().any(|held| dropped.contains(held));
            if !stays {
                dropped.push(info.name);
            }
            stays
        });
        self.trace.extend(dropped.into_iter().filter(|_| self.is_traced).map(|name| ("Invalidating", name)));
    }

    pub(crate) fn invalidate(&mut self, preserved: &Preserved) {
        if !preserved.is_unchanged() {
            self.retain(|info| preserved.claims(info));
        }
    }

    pub(crate) fn invalidate_one<A: Analysis>(&mut self, preserved: &Preserved) {
        if !preserved.is_unchanged() {
            self.retain(|info| info.name != A::NAME || preserved.claims(info));
        }
    }
}

fn downcast<A: Analysis>(result: Arc<dyn AnyAnalysis>) -> Arc<A> {
    (result as Arc<dyn Any + Send + Sync>).downcast().expect("no two analyses share a name")
}
