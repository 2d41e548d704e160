//! Watching the whole module from pass to pass.

use mini_ir::{GlobalId, Module};

/// What an [`Observer`] found wrong with a pass. It ends the run as a failed check.
pub struct Objection {
    pub check: &'static str,
    pub function: Option<GlobalId>,
    pub detail: String,
}

/// With an observer, each pass runs on all functions before the next begins.
pub trait Observer {
    fn before_pipeline(&mut self, _module: &Module) {}

    /// `edited` lists, in order, the functions whose code or debug info the pass may have changed.
    fn after_pass(&mut self, pass: &str, module: &Module, edited: &[GlobalId]) -> Result<(), Objection>;

    /// What to tell the user once every pass has run.
    fn summary(&self) -> String;
}
