//! Each debug-info node must name nodes of the right kinds.

use std::sync::LazyLock;

use cranelift_entity::EntityRef;
use memchr::memmem::Finder;
use rayon::prelude::*;

use super::{Site, Verdict, Violation, at, require};
use crate::metadata::schema::{Class, DiKind, Key};
use crate::metadata::{Content, Md, MdOperand, Metadata};
use crate::module::Context;

/// Nodes never change, so this is needed only once.
pub(crate) fn verify_metadata(context: &Context) -> Result<(), Violation> {
    let metadata = &*context.metadata;
    let units = context.named_metadata("llvm.dbg.cu").unwrap_or_default();
    if let Some(&other) = units.iter().find(|&&unit| metadata.kind(unit) != Some(DiKind::CompileUnit)) {
        return at(Site::Node(other), Err("!llvm.dbg.cu may list only !DICompileUnit nodes".into()));
    }
    if let [first, ..] = *units
        && context.module_flag("Debug Info Version") != Some(3)
    {
        let message =
            "LLVM would discard this debug info: !llvm.module.flags lacks !{i32 2, !\"Debug Info Version\", i32 3}";
        return at(Site::Node(first), Err(message.into()));
    }
    let check = |id: Md| at(Site::Node(id), check_node(metadata, id)).err();
    (0..metadata.read_count()).into_par_iter().map(Md::new).find_map_first(check).map_or(Ok(()), Err)
}

pub(crate) fn check_node(metadata: &Metadata, id: Md) -> Verdict {
    let is_local_scope = |scope: Md| metadata.kind(scope).is_some_and(DiKind::is_local_scope);
    let (kind, fields) = match &metadata[id].content {
        Content::Descriptor(kind, fields) => (*kind, fields),
        Content::Location(location) => {
            require!(is_local_scope(location.scope), "a location's scope must be a subprogram or a block");
            require!(
                location.inlined_at.expand().is_none_or(|call| metadata.location(call).is_some()),
                "'inlinedAt' must be a !DILocation"
            );
            require!(metadata.subprogram(id).is_some(), "the location's scopes must lead to a !DISubprogram");
            return Ok(());
        }
        Content::Tuple(_) | Content::Expression(_) => return Ok(()),
    };
    for &(key, operand) in fields.iter().filter(|field| !matches!(field.1, MdOperand::Number(_) | MdOperand::Word(_))) {
        let class = kind.class_of(key);
        require!(suits(metadata, class, operand), "the field '{}' names the wrong kind of node", key.keyword());
        let members = operand.as_node().filter(|_| class == Class::Tuple).map_or(&[][..], |list| metadata.tuple(list));
        require!(
            members.iter().all(|&member| belongs(metadata, key, member)),
            "the list in '{}' holds the wrong kind of node",
            key.keyword()
        );
    }
    match kind {
        DiKind::LexicalBlock | DiKind::LexicalBlockFile | DiKind::LocalVariable | DiKind::Label => {
            let scope = metadata.field(id, Key::Scope).as_node();
            require!(
                scope.is_some_and(is_local_scope) && metadata.subprogram(id).is_some(),
                "the scope must lead to a !DISubprogram"
            );
        }
        DiKind::CompileUnit | DiKind::AssignId => {
            require!(metadata[id].distinct, "a !{} must be distinct", kind.keyword())
        }
        DiKind::Subprogram => {
            static DEFINITION: LazyLock<Finder> = LazyLock::new(|| Finder::new("DISPFlagDefinition"));
            let is_definition =
                |flags| matches!(flags, MdOperand::Word(word) if DEFINITION.find(word.bytes()).is_some());
            require!(
                metadata.field(id, Key::Unit).as_node().is_some() || !is_definition(metadata.field(id, Key::SpFlags)),
                "a subprogram that is a definition needs a 'unit'"
            );
        }
        _ => {}
    }
    Ok(())
}

fn suits(metadata: &Metadata, class: Class, operand: MdOperand) -> bool {
    let MdOperand::Node(node) = operand else {
        return operand == MdOperand::Null
            || !matches!(class, Class::Scope | Class::File | Class::Type | Class::Tuple | Class::Unit);
    };
    let kind = metadata.kind(node);
    match class {
        Class::Scope => kind.is_some_and(DiKind::is_scope),
        Class::Type => kind.is_some_and(DiKind::is_type),
        Class::File => kind == Some(DiKind::File),
        Class::Unit => kind == Some(DiKind::CompileUnit),
        Class::Tuple => matches!(metadata[node].content, Content::Tuple(_)),
        _ => true,
    }
}

fn belongs(metadata: &Metadata, list: Key, member: MdOperand) -> bool {
    use DiKind::*;
    let kind = member.as_node().and_then(|node| metadata.kind(node));
    match list {
        Key::Types | Key::ThrownTypes => suits(metadata, Class::Type, member),
        Key::RetainedNodes => matches!(kind, Some(LocalVariable | Label | ImportedEntity)),
        Key::RetainedTypes => kind.is_some_and(|kind| kind.is_type() || kind == Subprogram),
        Key::TemplateParams => matches!(kind, Some(TemplateTypeParameter | TemplateValueParameter)),
        Key::Enums => kind == Some(CompositeType),
        Key::Globals => kind == Some(GlobalVariableExpression),
        Key::Imports => kind == Some(ImportedEntity),
        Key::Macros | Key::Nodes => matches!(kind, Some(Macro | MacroFile)),
        _ => true,
    }
}
