//! `strip-debug`, `debugify` and `check-debugify`: passes over debug info alone, which never change the code.

use mini_ir::Module;
use mini_pm::{Pass, PassContext, Preserved, Run};

mini_pm::register!(Pass::new("strip-debug", "removes all debug info", Run::Module(strip_debug)));
mini_pm::register!(
    Pass::new("debugify", "gives every instruction a line and every value a variable", Run::Module(debugify))
        .nesting_in_function()
);
mini_pm::register!(
    Pass::new(
        "check-debugify",
        "reports which of debugify's lines and variables were lost",
        Run::Module(check_debugify)
    )
    .nesting_in_function()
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

/// The wording is LLVM's, which tests look for. As there, a lost line is a warning and a lost variable a failure.
fn check_debugify(module: &mut Module, context: &mut PassContext) -> Preserved {
    context.print(|| {
        let Some(losses) = module.debugify_losses() else {
            return "CheckModuleDebugify: Skipping module without debugify metadata".into();
        };
        let lines = losses.lines.iter().map(|line| format!("WARNING: Missing line {line}\n"));
        let variables = losses.variables.iter().map(|variable| format!("WARNING: Missing variable {variable}\n"));
        let verdict = if losses.variables.is_empty() { "PASS" } else { "FAIL" };
        lines.chain(variables).chain([format!("CheckModuleDebugify: {verdict}")]).collect()
    });
    Preserved::unchanged()
}
