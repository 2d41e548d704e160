//! The endings that `llc -O2` deletes.
//!
//! It takes an ending for a repetition of the one before it in the block, overlooking the records between that name
//! instructions. The last of those would then hold for too long, so they are given up.

use super::{Plan, Remedy};
use crate::debug::DebugInfo;
use crate::debug::timeline::Timeline;

/// `plans` has one plan for each of the timeline's entries.
pub(super) fn abandon_enclosed_records(info: &DebugInfo, timeline: &Timeline, plans: &mut [Plan]) {
    let ends = |plan: &Plan| matches!(plan.remedy, Remedy::End | Remedy::Abandon) || info[plan.id].is_unavailable();
    for (index, entry) in timeline.entries().iter().enumerate() {
        if !entry.has_rival || entry.is_removed || !ends(&plans[index]) {
            continue;
        }
        let earlier = || {
            timeline
                .history(entry)
                .take_while(|(_, other)| other.stretch == entry.stretch && other.fragment == entry.fragment)
        };
        // It does notice a constant.
        let is_noticed =
            |plan: &Plan| ends(plan) || info[plan.id].operands.iter().all(|value| value.as_const().is_some());
        let Some((first, _)) = earlier().find(|&(other, _)| is_noticed(&plans[other])) else { continue };
        if ends(&plans[first]) {
            for (other, _) in earlier().take_while(|&(other, _)| other >= first) {
                if plans[other].remedy != Remedy::Exempt {
                    plans[other].remedy = Remedy::Abandon;
                }
            }
        }
    }
}
