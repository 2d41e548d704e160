//! The reader of IR text.
//!
//! An [`Outline`] finds the top-level entities. They are then read in phases, each on all cores and each needing only
//! the ones before: preamble, metadata, globals, function bodies. Everything is verified as soon as it is read, while
//! its place in the text is known.

mod attribute_arguments;
mod attributes;
mod body;
mod calls;
mod constants;
mod cursor;
mod globals;
mod instructions;
mod intrinsics;
mod locals;
mod metadata;
mod outline;
mod parser;
mod preamble;
mod records;
mod scan;
mod types;
mod upgrade;

use std::sync::Arc;

use cranelift_entity::EntityRef;
use parking_lot::Mutex;
use rayon::prelude::*;

use self::body::{Body, read_body};
use self::cursor::RawName;
use self::intrinsics::Declaration;
use self::outline::{Outline, Span};
use self::parser::{NodeNumbers, Parser, Scope};
use self::preamble::Target;
use self::records::debug_intrinsic;
pub(crate) use self::scan::{is_word_byte, plain_length, word_length};
use self::upgrade::OldForm;
use crate::intrinsics::Spares;
use crate::metadata::{Content, Md, Metadata, Node};
use crate::module::{Context, Function, Global, GlobalId, Module};
use crate::parallel::map_heaviest_first;
use crate::verify::{Site, verify_globals, verify_metadata};

/// How deep types, constants and inline metadata may nest.
const MAX_NESTING: u32 = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    /// In bytes from the start of the text.
    pub offset: usize,
    pub message: String,
}

type Result<T> = std::result::Result<T, Box<ReadError>>;

impl ReadError {
    #[cold]
    fn at<T>(offset: usize, message: impl Into<String>) -> Result<T> {
        Err(Box::new(Self { offset, message: message.into() }))
    }

    /// Text that was pasted from a page or a terminal may hold characters that the quoted line does not show.
    fn naming_the_invisible(mut self, text: &[u8]) -> Self {
        let next = text.get(self.offset..).and_then(|rest| rest.utf8_chunks().next()?.valid().chars().next());
        let is_invisible = |c: &char| {
            !c.is_ascii_whitespace() && (c.is_whitespace() || c.is_control() || matches!(c, '\u{200b}' | '\u{feff}'))
        };
        if text[..self.offset.min(text.len())].ends_with(b"\x1b") {
            self.message = "this is a terminal's colour code, not IR".into();
        } else if let Some(character) = next.filter(is_invisible) {
            self.message += &format!(", but found the invisible character U+{:04X}", u32::from(character));
        }
        self
    }
}

/// Reads and verifies a module.
pub fn read(text: &[u8]) -> std::result::Result<Module, ReadError> {
    Module::read_for(text, None, None)
}

impl Module {
    /// As [`read`], with a triple and a data layout that override the module's own.
    ///
    /// They cannot be set afterwards, since the layout gives the alignments that the text leaves out.
    pub fn read_for(text: &[u8], triple: Option<&str>, layout: Option<&str>) -> std::result::Result<Self, ReadError> {
        read_module(text, Target { triple, layout }).map_err(|error| error.naming_the_invisible(text))
    }
}

fn read_module(text: &[u8], target: Target) -> Result<Module> {
    const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
    let outline = Outline::new(text, if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 })?;
    let (mut scope, mut context) = (Scope { text, ..Scope::default() }, Context::default());

    preamble::read(&outline.preamble, target, &mut scope, &mut context)?;
    number_nodes(&outline, &mut scope)?;
    let global_spans = declare_globals(&outline, &mut scope, &mut context)?;
    read_metadata(&outline, &mut scope, &mut context)?;
    let globals: Vec<_> = global_spans.par_iter().map(|&span| Parser::new(&scope, &context, span).global()).collect();
    context.globals = globals.into_iter().collect::<Result<Vec<Global>>>()?.into();
    if let Err(violation) = verify_metadata(&context).and_then(|()| verify_globals(&context)) {
        let span = match violation.site {
            Site::Global(id) => global_spans.get(id.index()),
            Site::Node(id) => outline
                .nodes
                .get(id.index())
                .or_else(|| outline.nodes.get(enclosing_node(&context, id, outline.nodes.len())?)),
            _ => None,
        };
        return ReadError::at(span.map_or(0, |span| span.start), violation.message);
    }

    let is_defined = |id: GlobalId| context.globals[id].as_function().is_some_and(|header| header.is_defined);
    let definitions: Vec<_> = context.globals.keys().zip(global_spans).filter(|&(id, _)| is_defined(id)).collect();
    let functions = read_bodies(&definitions, &mut scope, &mut context)?;
    let space = context.layout.program_address_space;
    context.spares = Spares::declare(&mut context, |name, signature| Global::intrinsic(name, signature, space));
    Ok(Module { context, functions })
}

/// Gives each global its id. The debug intrinsics get none, since their calls become records.
///
/// An intrinsic that is declared in an outdated way comes last, as in LLVM, unless it is there already.
fn declare_globals<'a>(outline: &Outline<'a>, scope: &mut Scope<'a>, context: &mut Context) -> Result<Vec<Span>> {
    let (mut entries, mut outdated) = (Vec::with_capacity(outline.globals.len()), Vec::new());
    for (&span, name) in outline.globals.iter().zip(&outline.global_names) {
        match name {
            None => return ReadError::at(span.start, "this function has no '@' name"),
            Some(name @ RawName::Named(text))
                if text.starts_with(b"llvm.") && scope.text[span.start..].starts_with(b"declare") =>
            {
                if debug_intrinsic(text).is_none() {
                    let header = Parser::new(scope, context, span).function_header()?.0;
                    let ty = header.as_function().expect("it is a function").signature.ty;
                    match Declaration::of(header.name, ty) {
                        Ok(Some(proper)) if proper.old_form == Some(OldForm::Sized) => {
                            context.has_sized_markers = true;
                            entries.push((span, name, Some(proper.name)));
                        }
                        Ok(Some(proper)) if proper.name != header.name || proper.old_form.is_some() => {
                            outdated.push((span, name, Some(proper.name)))
                        }
                        verdict => {
                            scope.mistyped.extend(verdict.is_err().then_some(header.name));
                            entries.push((span, name, Some(header.name)));
                        }
                    }
                }
            }
            Some(name) => entries.push((span, name, None)),
        }
    }
    let mut spans = Vec::with_capacity(entries.len());
    scope.globals.reserve(entries.len());
    for (span, name, intrinsic) in entries.into_iter().chain(outdated) {
        let next = GlobalId::new(spans.len());
        let id = intrinsic.map_or(next, |intrinsic| *scope.intrinsics.entry(intrinsic).or_insert(next));
        spans.extend((id == next).then_some(span));
        if scope.globals.insert(name.clone(), id).is_some() {
            return ReadError::at(span.start, format!("@{} is defined twice", name.interned()));
        }
    }
    Ok(spans)
}

fn number_nodes(outline: &Outline, scope: &mut Scope) -> Result<()> {
    let count = outline.nodes.len();
    scope.nodes = NodeNumbers { count, ..NodeNumbers::default() };
    if !outline.node_numbers.iter().copied().eq(0..count as u32) {
        let places = scope.nodes.places.insert(Default::default());
        for (place, &number) in outline.node_numbers.iter().enumerate() {
            if places.insert(number, place as u32).is_some() {
                return ReadError::at(outline.nodes[place].start, format!("!{number} is defined twice"));
            }
        }
    }
    Ok(())
}

fn read_metadata(outline: &Outline, scope: &mut Scope, context: &mut Context) -> Result<()> {
    context.metadata = Arc::new(Metadata::reserving(outline.nodes.len()));
    let read = |(place, &Span { start, end })| {
        Parser::new(scope, context, Span { start, end: scope.text.len() }).node_definition(Md::new(place), end)
    };
    // The room at the end is for nodes that are written inline.
    let mut nodes = Vec::with_capacity(outline.nodes.len() * 9 / 8);
    let errors = Mutex::new(None::<Box<ReadError>>);
    let keep_earliest = |error: Box<ReadError>| {
        let mut earliest = errors.lock();
        *earliest = earliest.take().into_iter().chain([error]).min_by_key(|error| error.offset);
        Node { distinct: true, content: Content::Tuple(Box::default()) }
    };
    let spans = outline.nodes.par_iter().enumerate().with_max_len(1024);
    nodes.par_extend(spans.map(|span| read(span).unwrap_or_else(keep_earliest)));
    errors.into_inner().map_or(Ok(()), Err)?;
    let unfinished = Arc::into_inner(std::mem::take(&mut context.metadata)).expect("no parser is left");
    let (metadata, representatives) = unfinished.finish(nodes);
    (context.metadata, scope.nodes.nodes) = (Arc::new(metadata), representatives);
    scope.nodes.are_read = true;

    let mut places = rustc_hash::FxHashMap::default();
    for &span in &outline.named_metadata {
        let (name, nodes) = Parser::new(scope, context, span).named_metadata()?;
        let lists = &mut context.named_metadata;
        let place = *places.entry(name).or_insert(lists.len());
        if place == lists.len() {
            lists.push((name, Vec::new()));
        }
        lists[place].1.extend(nodes);
    }
    Ok(())
}

/// The place of the numbered node in which the node `id` is written inline.
fn enclosing_node(context: &Context, mut id: Md, numbered: usize) -> Option<usize> {
    let metadata = &context.metadata;
    while id.index() >= numbered {
        id = (0..metadata.bound()).map(Md::new).find(|&parent| {
            let mut found = false;
            metadata[parent].for_each_child(|child| found |= child == id);
            found
        })?;
    }
    Some(id.index())
}

fn read_bodies(definitions: &[(GlobalId, Span)], scope: &mut Scope, context: &mut Context) -> Result<Vec<Function>> {
    let read = |scope: &Scope, context: &Context| {
        let read = |&(id, span)| read_body(Parser::new(scope, context, span), id);
        map_heaviest_first(definitions, |(_, span)| span.end - span.start, read).collect::<Result<Vec<Body>>>()
    };
    let mut bodies = read(scope, context)?;
    // An intrinsic may be called without a declaration. That is rare, so declare them all and start again.
    if bodies.iter().any(|body| !body.undeclared.is_empty()) {
        let mut undeclared: Vec<Global> = bodies.into_iter().flat_map(|body| body.undeclared).collect();
        undeclared.sort_by_cached_key(|intrinsic| intrinsic.name.to_string());
        for intrinsic in undeclared {
            scope.intrinsics.entry(intrinsic.name).or_insert_with(|| context.globals.push(intrinsic));
        }
        bodies = read(scope, context)?;
    }
    label_addressed_blocks(&mut bodies, scope)?;
    Ok(bodies.into_iter().map(|body| body.function).collect())
}

fn label_addressed_blocks(bodies: &mut [Body], scope: &mut Scope) -> Result<()> {
    let addresses = scope.block_addresses.get_mut();
    addresses.sort_unstable_by_key(|&(offset, function, _)| (function, offset));
    for addresses in addresses.chunk_by(|left, right| left.1 == right.1) {
        let mut missing = addresses.iter().map(|address| address.2).collect();
        if let Ok(place) = bodies.binary_search_by_key(&addresses[0].1, |body| body.function.id) {
            missing = bodies[place].label_blocks(missing);
        }
        if let Some(&(offset, _, label)) = addresses.iter().find(|address| missing.contains(&address.2)) {
            return ReadError::at(offset, format!("the function has no block %{label} whose address could be taken"));
        }
    }
    Ok(())
}
