//! The search: delta debugging with each reduction in turn, until a whole round of them achieves nothing.

use std::hash::{BuildHasher, RandomState};
use std::panic::{AssertUnwindSafe, catch_unwind};

use indicatif::ProgressBar;
use rustc_hash::FxHashSet;

use super::case::{Case, Picker};
use super::oracle::Oracle;
use super::{code, globals, pipeline, text};

/// Makes the edits that the picker selects, and returns the module's new text.
type Reduction = fn(&Case, &mut Picker) -> Option<String>;

/// These take the most away for each try, and make every later try cheaper.
const COARSE: [Reduction; 5] = [
    globals::drop_bodies,
    globals::strip_debug_info,
    globals::drop_initializers,
    text::drop_debug_lists,
    text::drop_unused_names,
];

const FINE: [Reduction; 13] = [
    code::return_early,
    code::fold_branches,
    code::replace_with_zero,
    code::merge_blocks,
    code::replace_with_operand,
    code::replace_with_argument,
    text::drop_records,
    text::drop_attachments,
    text::drop_attributes,
    text::drop_parameters,
    text::drop_module_settings,
    text::drop_listed_nodes,
    text::drop_debug_details,
];

pub(super) struct Shrinker<'a> {
    best: Case,
    oracle: &'a dyn Oracle,
    /// A hash of each candidate that the oracle has seen.
    tried: FxHashSet<u64>,
    hasher: RandomState,
    improvements: usize,
    progress: ProgressBar,
}

impl<'a> Shrinker<'a> {
    pub(super) fn new(original: Case, oracle: &'a dyn Oracle) -> Self {
        let (tried, hasher) = Default::default();
        let mut shrinker =
            Self { best: original, oracle, tried, hasher, improvements: 0, progress: ProgressBar::new_spinner() };
        if let Some(culprit) = oracle.culprit() {
            shrinker.try_module(|case| globals::keep_only(case, culprit));
        }
        shrinker
    }

    pub(super) fn best(&self) -> &Case {
        &self.best
    }

    /// Returns the smallest case, and how many candidates were tried.
    pub(super) fn finish(self) -> (Case, usize) {
        self.progress.finish_and_clear();
        (self.best, self.tried.len())
    }

    /// Tries every reduction, and says whether any helped.
    pub(super) fn round(&mut self) -> bool {
        let earlier = self.improvements;
        COARSE.into_iter().for_each(|reduction| self.shrink_module(reduction));
        self.shrink_pipeline();
        FINE.into_iter().for_each(|reduction| self.shrink_module(reduction));
        self.improvements > earlier
    }

    fn shrink_module(&mut self, reduction: Reduction) {
        self.bisect(|shrinker, picker| shrinker.try_module(|case| reduction(case, picker)));
    }

    fn shrink_pipeline(&mut self) {
        for reduction in [pipeline::drop_passes, pipeline::open_groups, pipeline::drop_passes] {
            self.bisect(|shrinker, picker| {
                let best = &shrinker.best;
                let candidate = reduction(&best.passes, picker).map(|passes| Case::new(passes, best.module.clone()));
                candidate.is_some_and(|candidate| shrinker.try_case(candidate))
            });
        }
        // The passes that only prepare the failure can be run once and for all.
        for count in (1..self.best.passes.len()).rev() {
            let (early, rest) = self.best.passes.split_at(count);
            let prepared = self.oracle.prepare(&self.best.module, &early.join(","));
            let module = prepared.and_then(|module| mini_ir::read(module.to_string().as_bytes()).ok());
            if module.map(|module| Case::new(rest.to_vec(), module)).is_some_and(|case| self.try_case(case)) {
                break;
            }
        }
    }

    /// Attempts all of a reduction's edits at once, then halves of them, and so on down to single ones.
    fn bisect(&mut self, attempt: impl Fn(&mut Self, &mut Picker) -> bool) {
        let count = |shrinker: &mut Self| {
            let mut picker = Picker::new(0..0);
            attempt(shrinker, &mut picker);
            picker.offered
        };
        let mut offered = count(self);
        let mut length = offered;
        while length > 0 {
            // From the back, so that a success leaves the edits yet to be tried at their numbers.
            let mut end = offered;
            while end > 0 {
                let start = end.saturating_sub(length);
                if attempt(self, &mut Picker::new(start..end)) {
                    offered = count(self);
                }
                end = start.min(offered);
            }
            length = if length == 1 { 0 } else { length.div_ceil(2).min(offered) };
        }
    }

    fn try_module(&mut self, reduce: impl FnOnce(&Case) -> Option<String>) -> bool {
        // The editor asserts rules that a blind edit may break.
        let text = catch_unwind(AssertUnwindSafe(|| reduce(&self.best))).ok().flatten();
        let module = text.and_then(|text| mini_ir::read(text.as_bytes()).ok());
        let candidate = module.map(|module| Case::new(self.best.passes.clone(), module));
        candidate.is_some_and(|candidate| candidate.size() < self.best.size() && self.try_case(candidate))
    }

    fn try_case(&mut self, candidate: Case) -> bool {
        let is_new = self.tried.insert(self.hasher.hash_one((&candidate.passes, &candidate.text)));
        let still_fails = is_new && self.oracle.still_fails(&candidate);
        if still_fails {
            (self.best, self.improvements) = (candidate, self.improvements + 1);
        }
        self.progress.set_message(format!("{}, after {} tries", self.best.describe(), self.tried.len()));
        still_fails
    }
}
