//! `globaldce`: erases the functions, variables, aliases and declarations that nothing can reach.
//!
//! What other modules may name is in use, `llvm.used` among it, and so is all that it names in turn, and the whole
//! comdat of each. A global that only debug info names is not. Virtual functions stay as long as their table does.

use mini_ir::{Global, GlobalKind, Module};
use mini_pm::{Pass, PassContext, Preserved, Run};

mini_pm::register!(Pass::new(
    "globaldce",
    "erases the globals that no other module can name and nothing in use names",
    Run::Module(globaldce)
));

fn globaldce(module: &mut Module, context: &mut PassContext) -> Preserved {
    let erased = module.erase_unused(|_, global| global.linkage.is_discardable() || is_declaration(global));
    let functions = erased.iter().filter(|global| global.as_function().is_some()).count();
    context.count("functions erased", functions);
    context.count("other globals erased", erased.len() - functions);
    Preserved::cfg().if_changed(!erased.is_empty())
}

fn is_declaration(global: &Global) -> bool {
    match &global.kind {
        GlobalKind::Variable { initializer, .. } => initializer.is_none(),
        GlobalKind::Function(header) => !header.is_defined,
        GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => false,
    }
}
