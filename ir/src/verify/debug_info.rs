//! A function's locations and debug records must belong to it and to each other.

use super::{Site, Verdict, Violation, at, require};
use crate::code::Code;
use crate::debug::{Gap, Record, RecordKind, dwarf};
use crate::instruction::Op;
use crate::metadata::schema::{DiKind, Key};
use crate::metadata::{Md, Metadata};
use crate::module::{Context, Function};

pub(crate) fn verify_debug_info(context: &Context, function: &Function) -> Result<(), Violation> {
    let (metadata, Function { id, code, debug }) = (&*context.metadata, function);
    if debug.is_empty() {
        return Ok(());
    }
    let owner = debug.subprogram();
    at(Site::Global(*id), owner.map_or(Ok(()), |owner| check_subprogram(metadata, owner)))?;
    for block in code.blocks() {
        for inst in code.insts(block) {
            at(
                Site::Inst(inst),
                debug.location(inst).map_or(Ok(()), |location| check_location(metadata, owner, location)),
            )?;
            at(
                Site::Inst(inst),
                debug
                    .attachments(inst)
                    .get("DIAssignID")
                    .map_or(Ok(()), |id| check_assignment_id(metadata, code.op(inst), id)),
            )?;
            debug
                .records_in(Gap::After(inst))
                .try_for_each(|id| at(Site::Record(id), check_record(metadata, code, owner, &debug[id])))?;
        }
        debug
            .records_in(Gap::Start(block))
            .try_for_each(|id| at(Site::Record(id), check_record(metadata, code, owner, &debug[id])))?;
    }
    Ok(())
}

fn check_assignment_id(metadata: &Metadata, op: Op, id: Md) -> Verdict {
    require!(metadata.kind(id) == Some(DiKind::AssignId), "a !DIAssignID attachment must name a !DIAssignID");
    require!(matches!(op, Op::Alloca(..) | Op::Store(_) | Op::Call(_)), "'{}' cannot have a !DIAssignID", op.keyword());
    Ok(())
}

fn check_subprogram(metadata: &Metadata, owner: Md) -> Verdict {
    require!(metadata.kind(owner) == Some(DiKind::Subprogram), "a function's !dbg must be a !DISubprogram");
    require!(metadata[owner].distinct, "a function definition's !DISubprogram must be distinct");
    Ok(())
}

#[inline(always)]
fn check_location(metadata: &Metadata, owner: Option<Md>, location: Md) -> Verdict {
    require!(metadata.location(location).is_some(), "a source location must be a !DILocation");
    let subprogram = metadata.subprogram(location);
    require!(subprogram.is_some(), "the location's scope must be inside a !DISubprogram");
    require!(owner.is_none() || subprogram == owner, "the location belongs to another function's !DISubprogram");
    Ok(())
}

fn check_record(metadata: &Metadata, code: &Code, owner: Option<Md>, record: &Record) -> Verdict {
    check_location(metadata, owner, record.location)?;
    let expected = if record.kind == RecordKind::Label { DiKind::Label } else { DiKind::LocalVariable };
    require!(metadata.kind(record.subject) == Some(expected), "this debug record must name a !{}", expected.keyword());
    let scope = metadata.location(record.location).and_then(|location| metadata.subprogram(location.scope));
    require!(
        metadata.subprogram(record.subject) == scope,
        "the debug record's variable and location are in different subprograms"
    );

    for value in record.values() {
        require!(!code.is_erased(value), "a debug record names an erased value");
        require!(value.as_block().is_none(), "a debug record cannot name a block");
    }
    if record.kind == RecordKind::Declare {
        let is_address = |ty: crate::Type| ty.is_pointer() || ty.is_int();
        require!(
            record.operands.iter().all(|&address| is_address(code.type_of(address))),
            "#dbg_declare needs an address"
        );
    }
    if let Some(assignment) = &record.assignment {
        require!(metadata.kind(assignment.id) == Some(DiKind::AssignId), "#dbg_assign needs a !DIAssignID");
    }
    for operation in record.expression.operations() {
        if let [dwarf::ARG, index] = *operation {
            require!(
                (index as usize) < record.operands.len().max(1),
                "the expression names operand {index}, which the record lacks"
            );
        }
    }
    if let Some((fragment, width)) =
        record.expression.fragment().and_then(|fragment| Some((fragment, metadata.variable_width(record.subject)?)))
    {
        // The members of an anonymous union are artificial variables that share a larger storage.
        let is_artificial = matches!(metadata.field(record.subject, Key::Flags), crate::metadata::MdOperand::Word(flags) if flags.to_string().contains("Artificial"));
        require!(
            is_artificial || fragment.end() <= width && fragment.width < width,
            "the fragment must be a proper part of its variable"
        );
    }
    Ok(())
}
