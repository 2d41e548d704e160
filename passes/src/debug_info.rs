//! `strip-debug`, `debugify` and `check-debugify`: passes over debug info alone, which never change the code.

use mini_ir::Module;
use mini_pm::{Pass, PassContext, Preserved, Run};

mini_pm::register!(Pass::new("strip-debug", "removes all debug info", Run::Module(strip_debug)).required());
mini_pm::register!(
    Pass::new("debugify", "gives every instruction a line and every value a variable", Run::Module(debugify))
        .nesting_in_function()
        .required()
);
mini_pm::register!(
    Pass::new(
        "check-debugify",
        "reports which of debugify's lines and variables were lost",
        Run::Module(check_debugify)
    )
    .nesting_in_function()
    .required()
);

fn strip_debug(module: &mut Module, _: &mut PassContext) -> Preserved {
    module.strip_debug_info();
    Preserved::unchanged()
}

fn debugify(module: &mut Module, context: &mut PassContext) -> Preserved {
    if !module.debugify() {
        context.print(|| "ModuleDebugify: Skipping module with debug info".into());
    }
    Preserved::unchanged()
}

fn check_debugify(module: &mut Module, context: &mut PassContext) -> Preserved {
    context.print(|| match module.debugify_losses() {
        Some(losses) => losses.verdict("CheckModuleDebugify"),
        None => "CheckModuleDebugify: Skipping module without debugify metadata".into(),
    });
    Preserved::unchanged()
}
