//! What a pass says that it left intact.

use smallvec::SmallVec;

use crate::analysis::{Analysis, AnalysisInfo};

/// A claim about the code alone. A pass that changed only debug info returns [`Self::unchanged`].
///
/// ```
/// use mini_pm::Preserved;
///
/// let (erased, folded_branches) = (2, 0);
/// let claim = Preserved::cfg().if_changed(erased > 0).then(Preserved::none().if_changed(folded_branches > 0));
/// assert!(claim.keeps_cfg() && !claim.is_unchanged());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Preserved {
    changed: bool,
    cfg: bool,
    analyses: SmallVec<&'static str, 2>,
}

impl Preserved {
    pub fn unchanged() -> Self {
        Self { changed: false, ..Self::cfg() }
    }

    /// Instructions changed, but no block or edge did.
    pub fn cfg() -> Self {
        Self { cfg: true, ..Self::none() }
    }

    pub fn none() -> Self {
        Self { changed: true, cfg: false, analyses: SmallVec::new() }
    }

    /// Also claims that the cached `A`, if there is one, equals a fresh one.
    pub fn and<A: Analysis>(mut self) -> Self {
        self.analyses.push(A::NAME);
        self
    }

    /// This claim if `changed`, and otherwise [`Self::unchanged`].
    pub fn if_changed(self, changed: bool) -> Self {
        if changed { self } else { Self::unchanged() }
    }

    /// What is left after two changes in a row.
    pub fn then(self, later: Self) -> Self {
        if self.analyses.is_empty() && later.analyses.is_empty() {
            return Self { changed: self.changed || later.changed, cfg: self.cfg && later.cfg, ..self };
        }
        let named = self.analyses.iter().chain(&later.analyses).copied();
        let both_keep =
            |name: &&str| AnalysisInfo::named(name).is_some_and(|info| self.claims(info) && later.claims(info));
        let mut analyses: SmallVec<&str, 2> = named.filter(both_keep).collect();
        analyses.sort_unstable();
        analyses.dedup();
        Self { changed: self.changed || later.changed, cfg: self.cfg && later.cfg, analyses }
    }

    pub fn is_unchanged(&self) -> bool {
        !self.changed
    }

    pub fn keeps_cfg(&self) -> bool {
        self.cfg
    }

    pub(crate) fn claims(&self, info: &AnalysisInfo) -> bool {
        !self.changed || self.cfg && info.follows_cfg || self.analyses.contains(&info.name)
    }
}
