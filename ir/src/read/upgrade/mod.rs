//! What older releases of LLVM wrote, turned into what LLVM 22 writes, so that passes meet one form of each thing.

mod calls;
mod expressions;

pub(super) use self::calls::{OldForm, tie_markers_to_allocas};
pub(super) use self::expressions::is_retired;
