//! `dce`: erases instructions that have no effect and no use. Dead cycles and branches are for `adce`.

use mini_ir::Editor;
use mini_pm::{Pass, PassContext, Preserved, Run};

mini_pm::register!(Pass::new("dce", "erases unused instructions that have no effect", Run::Function(dce)));

fn dce(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let erased = editor.erase_if_dead(editor.all_insts().collect());
    context.count("instructions erased", erased);
    Preserved::cfg().if_changed(erased > 0)
}
