//! What must be known before any part of a module can be printed: which globals are, and the numbers of nodes.

use rustc_hash::FxHashSet;

use super::numbering::{Mentions, Numbering};
use crate::metadata::Md;
use crate::module::{Context, Function, Global, GlobalId, GlobalKind, Module};
use crate::parallel::map_heaviest_first;

impl Module {
    /// The globals to print, in order, and the numbering that LLVM would give to what they name.
    pub(super) fn survey(&self) -> (Vec<GlobalId>, Numbering) {
        let Self { context, functions } = self;
        let of_body = |function: &Function| Mentions::of_body(context, function);
        let ((mut ids, mut numbering), bodies) = rayon::join(
            || survey_variables(context),
            || map_heaviest_first(functions, |function| function.code.inst_bound(), of_body).collect::<Vec<_>>(),
        );
        let called: FxHashSet<GlobalId> = bodies.iter().flat_map(|body| body.spares.iter().copied()).collect();
        ids.retain(|&id| !context.spares.is_added(id) || called.contains(&id));

        let globals = ids.iter().map(|&id| &context.globals[id]);
        let headers = globals.filter_map(|global| Some((global, global.as_function()?)));
        headers.clone().for_each(|(_, header)| numbering.add_group(header.signature.function));
        let mut bodies = bodies.into_iter();
        for (global, header) in headers {
            let mentions = match header.is_defined {
                true => bodies.next().expect("each definition has a body"),
                false => Mentions { nodes: attached(global).collect(), ..Mentions::default() },
            };
            numbering.add_nodes(&context.metadata, mentions.nodes, |_| true);
            mentions.groups.into_iter().for_each(|set| numbering.add_group(set));
        }
        (ids, numbering)
    }
}

/// Orders the globals, and numbers what comes before the functions.
fn survey_variables(context: &Context) -> (Vec<GlobalId>, Numbering) {
    let mut ids: Vec<GlobalId> = context.globals.keys().filter(|&id| !context.is_erased(id)).collect();
    ids.sort_by_key(|&id| match context.globals[id].kind {
        GlobalKind::Variable { .. } => 0,
        GlobalKind::Alias { .. } => 1,
        GlobalKind::IFunc { .. } => 2,
        GlobalKind::Function(_) => 3,
    });
    let mut numbering = Numbering::with_room_for(&context.metadata);
    for global in ids.iter().map(|&id| &context.globals[id]).filter(|global| global.as_function().is_none()) {
        numbering.add_nodes(&context.metadata, attached(global), |_| true);
        if let GlobalKind::Variable { attributes, .. } = global.kind {
            numbering.add_group(attributes);
        }
    }
    let named = context.named_metadata.iter().flat_map(|(_, nodes)| nodes.iter().copied());
    numbering.add_nodes(&context.metadata, named, |_| true);
    (ids, numbering)
}

fn attached(global: &Global) -> impl Iterator<Item = Md> {
    global.attachments.iter().map(|attachment| attachment.1)
}
