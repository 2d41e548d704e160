//! What branches and `llvm.assume` have established by the time that control reaches the scene's place.
//!
//! The search goes from a value to the comparisons that use it, and from those to what acts on them.

use std::cmp::Ordering;

use mini_ir::{BinaryOp, Inst, IntPredicate, Op};

use super::{Known, Region, Term};

/// How many uses of a value are looked at.
const MAX_USES: usize = 12;
/// How far an assumption may precede the place in their block.
const MAX_DISTANCE: usize = 24;
/// How many `and`, `or` and `not` may lie between a comparison and what acts on it.
const MAX_CONNECTIVES: u32 = 2;

impl<'a> Term<'a> {
    /// The value that this boolean is known to have.
    pub fn outcome(self) -> Option<bool> {
        self.scene.knowledge?;
        self.outcome_within(MAX_CONNECTIVES)
    }

    fn outcome_within(self, depth: u32) -> Option<bool> {
        let Self { scene, .. } = self;
        let (code, dominators, here) =
            (scene.code, &scene.knowledge?.dominators, scene.code.block_of(scene.place.get()));
        self.users().take(MAX_USES).find_map(|user| match user.op()? {
            Op::Br => {
                let from = code.block_of(user.inst()?);
                let is_taken = |&index: &usize| {
                    let is_only_way = |to| code.predecessors(to).nth(1).is_none() && dominators.dominates(to, here);
                    from != here && user.operand(index).value.as_block().is_some_and(is_only_way)
                };
                [1, 2].into_iter().find(is_taken).map(|index| index == 1)
            }
            Op::Call(_) => {
                let call = scene.context.call(code, user.inst()?).filter(|call| call.arguments == [self.value])?;
                (scene.context.is_call_of(&call, "llvm.assume") && user.precedes(scene.place.get())).then_some(true)
            }
            Op::Binary(_) | Op::Select if depth > 0 => {
                let outcome = || user.outcome_within(depth - 1);
                match user.inverted() {
                    Some(_) => outcome().map(|outcome| !outcome),
                    None if user.logical(BinaryOp::And).is_some() => outcome().filter(|&both| both),
                    None => user.logical(BinaryOp::Or).and_then(|_| outcome()).filter(|&either| !either),
                }
            }
            _ => None,
        })
    }

    fn precedes(self, place: Inst) -> bool {
        let (code, Some(inst), Some(knowledge)) = (self.scene.code, self.inst(), self.scene.knowledge) else {
            return false;
        };
        if code.block_of(inst) != code.block_of(place) {
            return knowledge.dominators.dominates(code.block_of(inst), code.block_of(place));
        }
        std::iter::successors(code.next(inst), |&later| code.next(later)).take(MAX_DISTANCE).any(|later| later == place)
    }

    /// Each `self predicate other` that is known to hold.
    fn established(self) -> impl Iterator<Item = (IntPredicate, Self)> {
        let budget = if self.scene.knowledge.is_some() { MAX_USES } else { 0 };
        self.users().take(budget).filter_map(move |user| {
            let (predicate, left, right) = user.icmp()?;
            let predicate = if user.outcome()? { predicate } else { predicate.negated() };
            Some(if left == self { (predicate, right) } else { (predicate.swapped(), left) })
        })
    }

    pub(super) fn under_conditions(self, known: Known, known_of: impl Fn(Self) -> Known) -> Known {
        self.established().fold(known, |known, (predicate, other)| known.given(predicate, known_of(other)))
    }

    /// The outcome of `self predicate other`, if it follows from an earlier comparison of the two.
    pub fn is_established(self, predicate: IntPredicate, other: Self) -> Option<bool> {
        self.established().find_map(|(earlier, against)| self.follows((earlier, against), (predicate, other)))
    }

    /// The outcome of one comparison of this term, given that another holds.
    fn follows(self, (given, against): (IntPredicate, Self), (asked, other): (IntPredicate, Self)) -> Option<bool> {
        if let (Some(against), Some(other)) = (against.int(), other.int()) {
            return Region::satisfying(given, against)?.lies_in(Region::satisfying(asked, other)?);
        }
        let agree_on_order = || {
            given.is_equality()
                || asked.is_equality()
                || given.is_signed() == asked.is_signed()
                || self.width() > 0 && self.is_non_negative() && other.is_non_negative()
        };
        (against == other && agree_on_order()).then_some(())?;
        let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
        mini_ir::sole(orders.filter(|&order| given.holds_for(order)).map(|order| asked.holds_for(order)))
    }

    /// This boolean as a test of whether some integer lies in a region.
    pub fn as_region_test(self) -> Option<(Self, Region)> {
        let (predicate, left, right) = self.icmp()?;
        let region = Region::satisfying(predicate, right.int()?)?;
        Some(left.by_int(BinaryOp::Add).map_or((left, region), |(base, offset)| (base, region.moved_by(-offset))))
    }

    /// The value that the boolean `other` has, or else is poison, whenever this one has the value `outcome`.
    pub fn implies(self, outcome: bool, other: Self) -> Option<bool> {
        if self == other || self.is_inverse_of(other) {
            return Some(outcome == (self == other));
        }
        if let (Some((subject, given)), Some((same, asked))) = (self.as_region_test(), other.as_region_test())
            && subject == same
        {
            return if outcome { Some(given) } else { given.complement() }?.lies_in(asked);
        }
        let ((given, left, right), (asked, first, second)) = (self.icmp()?, other.icmp()?);
        let given = if outcome { given } else { given.negated() };
        let asked =
            if left == first { (asked, second) } else { (left == second).then_some((asked.swapped(), first))? };
        left.follows((given, right), asked)
    }
}
