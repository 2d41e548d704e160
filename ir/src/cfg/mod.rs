//! Facts about the control-flow graph that the editor, the verifier and the passes all need.

mod branch;
mod dominators;
mod graph;
mod post_dominators;
mod reaching;

pub use self::branch::Branch;
pub use self::dominators::DomTree;
pub use self::post_dominators::PostDomTree;
pub use self::reaching::{Frontiers, ReachingDefs, Source};
