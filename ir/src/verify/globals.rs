//! The rules for global variables and function headers.

use fxhash::FxHashSet;

use super::{Site, Verdict, Violation, at, require};
use crate::intern::Symbol;
use crate::metadata::schema::DiKind;
use crate::module::{Context, Global, GlobalKind, Linkage};

/// Verifies the global variables and the functions' headers.
pub fn verify_globals(context: &Context) -> Result<(), Violation> {
    let comdats: FxHashSet<Symbol> = context.comdats.iter().map(|comdat| comdat.0).collect();
    context.globals.iter().try_for_each(|(id, global)| at(Site::Global(id), check_global(context, &comdats, global)))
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
