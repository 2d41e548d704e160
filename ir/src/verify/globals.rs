//! The rules for global variables and function headers.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Site, Verdict, Violation, at, require};
use crate::constant::{Const, ConstKind};
use crate::intern::Symbol;
use crate::metadata::schema::DiKind;
use crate::module::{Context, Global, GlobalId, GlobalKind, Linkage};
use crate::types::TypeKind;

/// Verifies the global variables and the functions' headers.
pub fn verify_globals(context: &Context) -> Result<(), Violation> {
    let comdats: FxHashSet<Symbol> = context.comdats.iter().map(|comdat| comdat.0).collect();
    context
        .globals
        .iter()
        .try_for_each(|(id, global)| at(Site::Global(id), check_global(context, &comdats, global)))?;
    check_alias_cycles(context)
}

/// Whoever follows an alias must come to an end.
fn check_alias_cycles(context: &Context) -> Result<(), Violation> {
    enum Step {
        Enter(Const),
        Leave(GlobalId),
    }
    let aliasee = |id: GlobalId| {
        if let GlobalKind::Alias { aliasee, .. } = context.globals[id].kind { Some(aliasee) } else { None }
    };
    let mut is_open = FxHashMap::default();
    let mut steps: Vec<Step> = context.globals.keys().filter_map(aliasee).map(Step::Enter).collect();
    while let Some(step) = steps.pop() {
        match step {
            Step::Leave(id) => _ = is_open.insert(id, false),
            Step::Enter(constant) => match constant.kind() {
                ConstKind::Expr { operands, .. } => steps.extend(operands.iter().copied().map(Step::Enter)),
                ConstKind::Global(id) if is_open.get(&id) == Some(&true) => {
                    return at(Site::Global(id), Err("this alias leads back to itself".into()));
                }
                ConstKind::Global(id) if !is_open.contains_key(&id) => {
                    is_open.insert(id, true);
                    steps.push(Step::Leave(id));
                    steps.extend(aliasee(id).map(Step::Enter));
                }
                _ => {}
            },
        }
    }
    Ok(())
}

fn check_global(context: &Context, comdats: &FxHashSet<Symbol>, global: &Global) -> Verdict {
    if let Some(comdat) = global.comdat {
        require!(comdats.contains(&comdat), "the comdat ${comdat} is not defined");
    }
    let described_by = match &global.kind {
        GlobalKind::Variable { ty, initializer, .. } => {
            require!(
                ty.is_first_class() && (initializer.is_none() || ty.is_sized()),
                "a global variable cannot be {ty}"
            );
            require!(
                global.linkage != Linkage::Appending || matches!(ty.kind(), TypeKind::Array { .. }),
                "only an array can have 'appending' linkage"
            );
            DiKind::GlobalVariableExpression
        }
        GlobalKind::Function(header) => {
            let suits = if header.is_defined {
                global.linkage < Linkage::Common
            } else {
                matches!(global.linkage, Linkage::External | Linkage::ExternWeak)
            };
            require!(suits, "this function cannot have '{}' linkage", global.linkage.keyword());
            require!(!header.is_defined || header.intrinsic.is_none(), "an intrinsic cannot be defined");
            require!(header.is_defined || global.comdat.is_none(), "a declaration cannot be in a comdat");
            let has = |word: &str| header.signature.function.has(word);
            require!(!(has("noinline") && has("alwaysinline")), "a function cannot be both noinline and alwaysinline");
            DiKind::Subprogram
        }
        GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => return Ok(()),
    };
    for &(_, node) in global.attachments.iter().filter(|(kind, _)| kind.is("dbg")) {
        require!(
            context.metadata.kind(node) == Some(described_by),
            "this global's !dbg must be a !{}",
            described_by.keyword()
        );
    }
    Ok(())
}
