//! mini-opt's tools as a library: the driver, and the lit runner and FileCheck that test it.
//!
//! A program that registers passes of its own and calls [`main`] is a `mini-opt` that has them too.

mod command_text;
mod debug_report;
mod diagnostic;
mod driver;
mod explore;
pub mod filecheck;
mod html;
pub mod lit;
mod reduce;

use mini_passes as _;

pub use self::driver::{main, main_with};
