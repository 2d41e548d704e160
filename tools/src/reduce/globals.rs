//! Reductions that turn definitions into declarations.

use mini_ir::{Global, GlobalId, GlobalKind, Linkage, Module};

use super::case::{Case, Picker};

fn declare(global: &mut Global) {
    (global.linkage, global.comdat) = (Linkage::External, None);
    global.attachments.clear();
    match &mut global.kind {
        GlobalKind::Function(header) => {
            (header.is_defined, header.personality, header.prefix, header.prologue) = (false, None, None, None)
        }
        GlobalKind::Variable { initializer, .. } => *initializer = None,
        GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => {}
    }
}

/// `dropped` is sorted.
fn without_definitions(module: &Module, dropped: &[GlobalId]) -> String {
    let is_dropped = |id: &GlobalId| dropped.binary_search(id).is_ok();
    let mut context = module.context.clone();
    dropped.iter().for_each(|&id| declare(&mut context.globals[id]));
    // An alias needs a definition to stand for.
    for (id, global) in &module.context.globals {
        if let GlobalKind::Alias { aliasee: target, .. } | GlobalKind::IFunc { resolver: target, .. } = global.kind
            && let Some(target) = target.as_global().filter(is_dropped)
        {
            context.globals[id] = Global { name: global.name, ..context.globals[target].clone() };
        }
    }
    let functions = module.functions.iter().filter(|function| !is_dropped(&function.id)).cloned().collect();
    Module { context, functions }.to_string()
}

pub(super) fn drop_bodies(case: &Case, picker: &mut Picker) -> Option<String> {
    let dropped = picker.pick(case.module.functions.iter().map(|function| function.id))?;
    Some(without_definitions(&case.module, &dropped))
}

/// Drops every body but that of the function `name`, such as `@f`.
pub(super) fn keep_only(case: &Case, name: &str) -> Option<String> {
    let Module { context, functions } = &case.module;
    let others = functions.iter().map(|it| it.id).filter(|&id| format!("@{}", context.globals[id].name) != name);
    Some(without_definitions(&case.module, &others.collect::<Vec<_>>()))
}

pub(super) fn drop_initializers(case: &Case, picker: &mut Picker) -> Option<String> {
    let is_initialised = |global: &Global| matches!(global.kind, GlobalKind::Variable { initializer: Some(_), .. });
    let variables = case.module.context.globals.iter().filter(|(_, global)| is_initialised(global));
    Some(without_definitions(&case.module, &picker.pick(variables.map(|(id, _)| id))?))
}

pub(super) fn strip_debug_info(case: &Case, picker: &mut Picker) -> Option<String> {
    picker.pick([()])?;
    let mut module = case.module.clone();
    module.strip_debug_info();
    Some(module.to_string())
}
