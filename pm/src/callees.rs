//! What a call-graph pass may know and do beyond its own function's body.

use mini_ir::{Body, FunctionHeader, GlobalId};

use crate::call_graph::CallGraph;
use crate::function_run::Unit;

/// The call graph, and by their places the functions of the levels that are done.
#[derive(Clone, Copy)]
pub(crate) struct Below<'a> {
    pub(crate) graph: &'a CallGraph,
    pub(crate) finished: &'a [Option<Box<Unit>>],
}

/// What a call-graph pass leaves for the manager to do once the whole level has run it.
#[derive(Default, PartialEq)]
pub(crate) struct Requests {
    pub(crate) header: Option<FunctionHeader>,
    pub(crate) inlined: Vec<GlobalId>,
}

/// A call-graph pass's view of the functions that `cgscc(...)` has finished.
pub struct Callees<'a> {
    pub(crate) below: Below<'a>,
    pub(crate) caller: GlobalId,
    pub(crate) is_for_twin: bool,
    pub(crate) requests: &'a mut Requests,
}

impl<'a> Below<'a> {
    pub(crate) fn inlining_depth(self, id: GlobalId) -> u32 {
        self.unit(id).map_or(0, |unit| unit.state.inlining_depth)
    }

    fn unit(self, id: GlobalId) -> Option<&'a Unit> {
        self.finished[self.graph.place_of(id)?].as_deref()
    }
}

impl<'a> Callees<'a> {
    /// The function that the pass is running on.
    pub fn caller(&self) -> GlobalId {
        self.caller
    }

    /// Whether the caller is on a cycle of direct calls.
    pub fn is_caller_recursive(&self) -> bool {
        self.below.graph.is_recursive(self.caller)
    }

    /// `None` for a declaration, and for a function that a cycle has kept from going before the caller.
    pub fn body(&self, id: GlobalId) -> Option<Body<'a>> {
        let Unit { function, state, .. } = self.below.unit(id)?;
        Some(Body::of(if self.is_for_twin { state.twin.as_ref()? } else { function }))
    }

    /// Whether the module named `id` just once when the walk began, and in the caller.
    pub fn is_named_only_here(&self, id: GlobalId) -> bool {
        self.below.graph.is_named_once_by(id, self.caller)
    }

    /// How deeply the bodies that were inlined into `id` nest.
    pub fn inlining_depth(&self, id: GlobalId) -> u32 {
        self.below.inlining_depth(id)
    }

    /// Has `id` erased at the end of the walk, if nothing needs it then.
    pub fn note_inlined(&mut self, id: GlobalId) {
        self.requests.inlined.push(id);
    }

    /// Gives the caller new attributes or a personality, from the next pass on.
    pub fn redeclare_caller(&mut self, header: FunctionHeader) {
        self.requests.header = Some(header);
    }
}
