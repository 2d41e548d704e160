//! Regions: the integers that satisfy a comparison with a constant.

use mini_ir::{Int, IntPredicate};

/// The integers from `first` up to `last`, wrapping around if need be. It is never empty.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Region {
    pub first: Int,
    pub last: Int,
}

impl Region {
    /// Where `x predicate bound` holds, if anywhere.
    pub fn satisfying(predicate: IntPredicate, bound: Int) -> Option<Self> {
        use IntPredicate::*;
        let (least, most) = Int::limits(bound.width(), predicate.is_signed());
        match predicate {
            Eq => Some(Self { first: bound, last: bound }),
            Ule | Sle => Some(Self { first: least, last: bound }),
            Uge | Sge => Some(Self { first: bound, last: most }),
            Ne | Ult | Slt | Ugt | Sgt => Self::satisfying(predicate.negated(), bound)?.complement(),
        }
    }

    /// One less than the number of members.
    fn span(self) -> u128 {
        (self.last - self.first).unsigned()
    }

    pub fn complement(self) -> Option<Self> {
        let one = self.first.like(1);
        (self.last + one != self.first).then(|| Self { first: self.last + one, last: self.first - one })
    }

    pub fn moved_by(self, offset: Int) -> Self {
        Self { first: self.first + offset, last: self.last + offset }
    }

    pub fn contains(self, value: Int) -> bool {
        (value - self.first).unsigned() <= self.span()
    }

    fn overlaps(self, other: Self) -> bool {
        self.contains(other.first) || other.contains(self.first)
    }

    /// Whether every member of this region, or none, lies in `other`.
    pub fn lies_in(self, other: Self) -> Option<bool> {
        let is_inside = other.complement().is_none_or(|outside| !outside.overlaps(self));
        (is_inside || !self.overlaps(other)).then_some(is_inside)
    }

    /// The members of either, if there is no gap between the two.
    pub fn union(self, other: Self) -> Option<Self> {
        let Some(gap) = self.complement() else { return Some(self) };
        match (other.contains(gap.first), other.contains(gap.last)) {
            _ if other.lies_in(self) == Some(true) => Some(self),
            _ if gap.lies_in(other) == Some(true) => Some(Self { first: self.first, last: gap.last }),
            (true, true) => Some(other),
            (true, false) if self.contains(other.first) || other.first == gap.first => {
                Some(Self { last: other.last, ..self })
            }
            (false, true) if self.contains(other.last) || other.last == gap.last => {
                Some(Self { first: other.first, ..self })
            }
            _ => None,
        }
    }

    /// The least and the greatest member.
    pub fn bounds(self, signed: bool) -> (Int, Int) {
        let wraps = self.first.compare(IntPredicate::Ugt.with_sign(signed), self.last);
        if wraps { Int::limits(self.first.width(), signed) } else { (self.first, self.last) }
    }

    /// The canonical comparison with a constant that holds just here, if there is one.
    pub fn as_comparison(self) -> Option<(IntPredicate, Int)> {
        use IntPredicate::*;
        let outside = self.complement()?;
        Some(match self {
            _ if self.span() == 0 => (Eq, self.first),
            _ if outside.span() == 0 => (Ne, outside.first),
            _ if self.first.is_signed_min() => (Slt, outside.first),
            _ if outside.first.is_signed_min() => (Sgt, outside.last),
            _ if self.first.is_zero() => (Ult, outside.first),
            _ if outside.first.is_zero() => (Ugt, outside.last),
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn regions_agree_with_sets() {
        let values = || (0..8).map(|value| Int::new(3, value));
        let regions = || values().flat_map(move |first| values().map(move |last| Region { first, last }));
        let set = |region: Region| values().fold(0u8, |set, value| set << 1 | u8::from(region.contains(value)));
        for region in regions() {
            if let Some((predicate, bound)) = region.as_comparison() {
                assert!(values().all(|value| value.compare(predicate, bound) == region.contains(value)));
            }
            for other in regions() {
                let (both, either) = (set(region) & set(other), set(region) | set(other));
                assert_eq!(region.lies_in(other), (both == 0 || both == set(region)).then_some(both != 0));
                assert_eq!(region.union(other).map(set), regions().map(set).find(|&set| set == either));
            }
        }
    }
}
