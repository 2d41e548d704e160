//! What globals and metadata rest on: the target, named types, comdats and attribute groups.

use rustc_hash::FxHashMap;

use super::cursor::{Cursor, RawName};
use super::outline::Span;
use super::parser::{Parser, Scope};
use super::types::TypeDefinition;
use super::{ReadError, Result};
use crate::attributes::{AttrSet, Attribute};
use crate::intern::Symbol;
use crate::layout::DataLayout;
use crate::module::Context;

const COMDAT_SELECTIONS: [&str; 5] = ["any", "exactmatch", "largest", "nodeduplicate", "samesize"];

/// What overrides the module's `target` lines.
pub(super) struct Target<'a> {
    pub(super) triple: Option<&'a str>,
    pub(super) layout: Option<&'a str>,
}

pub(super) fn read(spans: &[Span], target: Target, scope: &mut Scope, context: &mut Context) -> Result<()> {
    let (mut type_names, mut groups, mut layout_start) = (Vec::new(), Vec::new(), 0);
    for &span in spans {
        let mut cursor = Cursor::new(&scope.text[..span.end], span.start);
        if cursor.peek() == b'%' {
            let name = cursor.sigil_name()?;
            if scope.type_definitions.insert(name.clone(), TypeDefinition::new(span)).is_some() {
                return ReadError::at(span.start, format!("the type %{} is defined twice", name.interned()));
            }
            type_names.push(name);
        } else if cursor.sees_word("attributes") {
            groups.push(span);
        } else {
            setting(&mut cursor, context, &mut layout_start)?;
        }
    }
    context.triple = target.triple.map(Symbol::new).or(context.triple);
    context.layout_text = target.layout.map(Symbol::new).or(context.layout_text);
    let implied = || DataLayout::implied_by(&context.triple.map(|triple| triple.to_string()).unwrap_or_default());
    context.layout = DataLayout::parse(&context.layout_text.map_or_else(implied, |text| text.to_string()))
        .or_else(|specifier| ReadError::at(layout_start, format!("'{specifier}' in the data layout is malformed")))?;

    for name in type_names {
        let definition = &scope.type_definitions[&name];
        let ty = Parser::new(scope, context, definition.span).named_type(&name, definition)?;
        context.named_types.push(ty);
    }
    // The definitions of one group add up.
    let mut definitions = FxHashMap::<u32, Vec<Attribute>>::default();
    for span in groups {
        let (number, set) = Parser::new(scope, context, span).attribute_group()?;
        definitions.entry(number).or_default().extend(set.attributes());
    }
    scope.attribute_groups =
        definitions.iter().map(|(&number, attributes)| (number, AttrSet::new(attributes))).collect();
    Ok(())
}

fn setting(cursor: &mut Cursor, context: &mut Context, layout_start: &mut usize) -> Result<()> {
    let assigned =
        |cursor: &mut Cursor| cursor.expect(b'=').and_then(|()| cursor.string().map(|text| Some(Symbol::new(text))));
    if cursor.peek() == b'$' {
        let name = comdat_name(cursor)?;
        cursor.expect(b'=')?;
        cursor.expect_word("comdat")?;
        let selection = |word: &[u8]| COMDAT_SELECTIONS.iter().find(|known| known.as_bytes() == word).map(Symbol::new);
        context.comdats.push((name, cursor.keyword(selection, "a comdat selection kind")?));
    } else if cursor.eat_word("source_filename") {
        context.source_filename = assigned(cursor)?;
    } else if cursor.eat_word("module") {
        cursor.expect_word("asm")?;
        context.assembly.push(Symbol::new(cursor.string()?));
    } else {
        cursor.expect_word("target")?;
        let start = cursor.at;
        if cursor.eat_word("triple") {
            context.triple = assigned(cursor)?;
        } else {
            cursor.keyword(|word| (word == b"datalayout").then_some(()), "'triple' or 'datalayout'")?;
            context.layout_text = assigned(cursor)?;
            *layout_start = start;
        }
    }
    if cursor.is_at_end() { Ok(()) } else { cursor.fail("expected the next definition or declaration") }
}

pub(super) fn comdat_name(cursor: &mut Cursor) -> Result<Symbol> {
    if cursor.peek() != b'$' {
        return cursor.expected("a comdat");
    }
    match cursor.sigil_name()? {
        RawName::Named(name) => Ok(Symbol::new(name)),
        RawName::Numbered(_) => cursor.fail("a comdat's name cannot be a number"),
    }
}
