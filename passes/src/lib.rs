//! mini-opt's passes. Each registers itself, so a program links them all with `use mini_passes as _;`.

mod adce;
mod dce;
mod debug_info;
mod lcssa;
mod licm;
mod loop_reduce;
mod loop_rotate;
mod loop_simplify;
mod mem2reg;
mod simplify_allocas;
pub mod ssa;
