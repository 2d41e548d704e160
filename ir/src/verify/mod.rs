//! The verifier: the rules that input must obey and that every pass may rely on and must keep.

mod attachments;
mod attributes;
mod calls;
mod debug_info;
mod exceptions;
mod globals;
mod metadata;
mod operations;
mod structure;

pub(crate) use self::attributes::check_attributes;
pub(crate) use self::debug_info::verify_debug_info;
pub use self::globals::verify_globals;
pub(crate) use self::metadata::{check_node, verify_metadata};
pub(crate) use self::operations::{check_operation, result_type};
pub(crate) use self::structure::verify_code;
use crate::cfg::DomTree;
use crate::debug::RecordId;
use crate::metadata::Md;
use crate::module::{Context, Function, GlobalId};
use crate::value::Inst;

/// What a broken rule is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    Global(GlobalId),
    Node(Md),
    Inst(Inst),
    Record(RecordId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub site: Site,
    pub message: String,
}

/// The outcome of a rule, before it is known where it was applied.
type Verdict = Result<(), String>;

/// Returns a failed [`Verdict`] unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}
use require;

#[inline]
fn at(site: Site, verdict: Verdict) -> Result<(), Violation> {
    verdict.map_err(|message| Violation { site, message })
}

/// Verifies a function's code and debug info, given its true dominator tree.
pub fn verify_function(context: &Context, function: &Function, dominators: &DomTree) -> Result<(), Violation> {
    verify_code(context, function, dominators)?;
    verify_debug_info(context, function)?;
    let Function { code, debug, .. } = function;
    match (!debug.has_early_records).then(|| debug.undominated(code, dominators)).as_deref() {
        Some(&[(id, _), ..]) => {
            at(Site::Record(id), Err("a debug record names a value that does not dominate it".into()))
        }
        _ => Ok(()),
    }
}
