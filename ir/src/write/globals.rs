//! Everything at the top level but metadata nodes.

use super::text::{AddressSpace, Fields, MetadataName, Name, Quoted, comma, put};
use super::{Labels, Writer};
use crate::attributes::{AttrSet, Attribute};
use crate::constant::ConstKind;
use crate::intern::Ident;
use crate::module::{Function, FunctionHeader, Global, GlobalId, GlobalKind, Linkage};
use crate::types::TypeKind;
use crate::value::Value;

impl<'a> Writer<'a> {
    /// What precedes `globals`, which are in the order in which they will be printed.
    pub(super) fn preamble(&mut self, globals: &[GlobalId]) {
        let context = self.context;
        for (key, text) in [
            ("source_filename", context.source_filename),
            ("target datalayout", context.layout_text),
            ("target triple", context.triple),
        ] {
            text.inspect(|text| put!(self.out, key, " = ", Quoted(text.bytes()), "\n"));
        }
        self.paragraph(&context.assembly, |writer, line| put!(writer.out, "module asm ", Quoted(line.bytes()), "\n"));
        let mut seen = rustc_hash::FxHashSet::default();
        self.paragraph(&context.named_types, |writer, &ty| match ty.kind() {
            // A second name for a type is not a type of its own.
            _ if !seen.insert(ty) => {}
            TypeKind::Struct { name: Some(name), fields, packed } => {
                put!(writer.out, "%", name, " = type ", Fields(fields, packed), "\n")
            }
            TypeKind::Opaque(name) => put!(writer.out, "%", name, " = type opaque\n"),
            _ => {}
        });
        for &(name, selection) in &context.comdats {
            put!(self.out, "\n$", Name(name.bytes()), " = comdat ", selection, "\n");
        }
        if globals.first().is_some_and(|&first| context.globals[first].as_function().is_none()) {
            put!(self.out, "\n");
        }
    }

    /// Prints the items after a blank line, if there are any.
    fn paragraph<T>(&mut self, items: &[T], mut print: impl FnMut(&mut Self, &T)) {
        put!(self.out, if items.is_empty() { "" } else { "\n" });
        items.iter().for_each(|item| print(self, item));
    }

    /// What stands between the globals and the metadata nodes.
    pub(super) fn tables(&mut self) {
        self.paragraph(&self.numbering.groups, |writer, &set| writer.attribute_group(set));
        self.paragraph(&self.context.named_metadata, |writer, (name, nodes)| {
            put!(writer.out, MetadataName(*name), " = !{");
            for (index, &node) in nodes.iter().enumerate() {
                put!(writer.out, comma(index));
                writer.node(node);
            }
            put!(writer.out, "}\n");
        });
        self.paragraph(&self.numbering.nodes, |_, _| {});
    }

    fn attribute(&mut self, attribute: Attribute, in_group: bool) {
        match attribute {
            Attribute::Word(name) => put!(self.out, " ", name),
            Attribute::Number(name, number) if in_group && name.bytes().starts_with(b"align") => {
                put!(self.out, " ", name, "=", number)
            }
            Attribute::Number(name, number) if name.is("align") => put!(self.out, " align ", number),
            Attribute::Number(name, number) => put!(self.out, " ", name, "(", number, ")"),
            Attribute::Typed(name, ty) => put!(self.out, " ", name, "(", ty, ")"),
            Attribute::Call(name, argument) => put!(self.out, " ", name, "(", argument, ")"),
            Attribute::Text(key, value) if value.is("") => put!(self.out, " ", Quoted(key.bytes())),
            Attribute::Text(key, value) => put!(self.out, " ", Quoted(key.bytes()), "=", Quoted(value.bytes())),
        }
    }

    /// Each attribute after a space.
    #[inline]
    pub(super) fn attributes(&mut self, set: AttrSet) {
        set.attributes().iter().for_each(|&attribute| self.attribute(attribute, false));
    }

    pub(super) fn group_number(&mut self, set: AttrSet) {
        if !set.is_empty() {
            put!(self.out, " #", self.numbering.group(set));
        }
    }

    pub(super) fn attribute_group(&mut self, set: AttrSet) {
        put!(self.out, "attributes #", self.numbering.group(set), " = {");
        set.attributes().iter().for_each(|&attribute| self.attribute(attribute, true));
        put!(self.out, " }\n");
    }

    fn linkage(&mut self, global: &Global, spell_external: bool) {
        if spell_external || global.linkage != Linkage::External {
            put!(self.out, " ", global.linkage.keyword());
        }
        global.qualifiers.iter().for_each(|&qualifier| put!(self.out, " ", qualifier));
    }

    fn placement(&mut self, global: &Global, separator: &str) {
        for &(word, text) in &global.placement {
            put!(self.out, separator, word);
            text.inspect(|text| put!(self.out, " ", Quoted(text.bytes())));
        }
        match global.comdat {
            Some(comdat) if global.name == Ident::Named(comdat) => put!(self.out, separator, "comdat"),
            Some(comdat) => put!(self.out, separator, "comdat($", Name(comdat.bytes()), ")"),
            None => {}
        }
        global.align.inspect(|align| put!(self.out, separator, "align ", align.bytes()));
    }

    pub(super) fn global(&mut self, id: GlobalId) {
        let global = &self.context.globals[id];
        if let GlobalKind::Function(header) = &global.kind {
            return self.function(global, header, self.body_of(id), true);
        }
        put!(self.out, "@", global.name, " =");
        self.linkage(global, matches!(global.kind, GlobalKind::Variable { initializer: None, .. }));
        global.unnamed_addr.inspect(|&word| put!(self.out, " ", word));
        let mut group = AttrSet::EMPTY;
        match global.kind {
            GlobalKind::Variable { ty, constant, externally_initialized, initializer, attributes } => {
                put!(
                    self.out,
                    AddressSpace(global.address_space),
                    if externally_initialized { " externally_initialized" } else { "" }
                );
                put!(
                    self.out,
                    if constant { " constant " } else { " global " },
                    ty,
                    if initializer.is_some() { " " } else { "" }
                );
                initializer.inspect(|&initializer| self.constant(initializer));
                group = attributes;
            }
            GlobalKind::Alias { ty, aliasee: target } | GlobalKind::IFunc { ty, resolver: target } => {
                put!(
                    self.out,
                    if matches!(global.kind, GlobalKind::Alias { .. }) { " alias " } else { " ifunc " },
                    ty,
                    ", "
                );
                if matches!(target.kind(), ConstKind::Expr { .. }) { self.constant(target) } else { self.typed(target) }
            }
            GlobalKind::Function(_) => unreachable!("functions are printed above"),
        }
        self.placement(global, ", ");
        self.attachments(", ", &global.attachments);
        self.group_number(group);
        put!(self.out, "\n");
    }

    pub(super) fn function(
        &mut self,
        global: &Global,
        header: &FunctionHeader,
        body: Option<&'a Function>,
        with_comments: bool,
    ) {
        let signature = header.signature;
        let mut listed = signature
            .function
            .attributes()
            .iter()
            .filter(|attribute| !matches!(attribute, Attribute::Text(..)))
            .peekable();
        if with_comments && listed.peek().is_some() {
            put!(self.out, "\n; Function Attrs:");
            listed.for_each(|&attribute| self.attribute(attribute, false));
        }
        self.labels = body.map(|body| Labels::new(&body.code));
        put!(self.out, if body.is_some() { "\ndefine" } else { "\ndeclare" });
        self.attachments(" ", if body.is_some() { &[] } else { &global.attachments });
        self.linkage(global, false);
        signature.convention.inspect(|&convention| put!(self.out, " ", convention));
        self.attributes(signature.result);

        let (result, params, variadic) = signature.types();
        put!(self.out, " ", result, " @", global.name, "(", if self.takes_size(header) { "i64 immarg, " } else { "" });
        for (index, (&ty, &set)) in params.iter().zip(signature.params).enumerate() {
            put!(self.out, comma(index), ty);
            self.attributes(set);
            if body.is_some() {
                put!(self.out, " ");
                self.value(Value::argument(index as u32));
            }
        }
        put!(self.out, if variadic { comma(params.len()) } else { "" }, if variadic { "...)" } else { ")" });
        global.unnamed_addr.inspect(|&word| put!(self.out, " ", word));
        if global.address_space != 0 || self.context.layout.program_address_space != 0 {
            put!(self.out, " addrspace(", global.address_space, ")");
        }
        self.group_number(signature.function);
        self.placement(global, " ");
        header.gc.inspect(|gc| put!(self.out, " gc ", Quoted(gc.bytes())));
        for (word, constant) in
            [(" prefix ", header.prefix), (" prologue ", header.prologue), (" personality ", header.personality)]
        {
            constant.inspect(|&constant| self.enclosed(word, &[constant], ""));
        }

        if let Some(body) = body {
            if let Some(subprogram) = body.debug.subprogram() {
                put!(self.out, " !dbg ");
                self.node(subprogram);
            }
            self.attachments(" ", &global.attachments);
            put!(self.out, " {");
            body.code.blocks().for_each(|block| self.block(body, block, with_comments));
            put!(self.out, "}");
        }
        put!(self.out, "\n");
    }
}
