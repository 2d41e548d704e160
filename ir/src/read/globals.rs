//! Global variables, aliases and function headers.

use smallvec::SmallVec;

use super::cursor::RawName;
use super::intrinsics::Declaration;
use super::parser::{Lists, Parser};
use super::preamble::comdat_name;
use super::{ReadError, Result};
use crate::attributes::{AttrSet, Signature, SignatureData};
use crate::constant::Const;
use crate::intern::{Ident, Symbol};
use crate::intrinsics::Intrinsic;
use crate::module::{FunctionHeader, Global, GlobalKind, Linkage};
use crate::types::Type;
use crate::verify::check_attributes;

const QUALIFIERS: [&str; 8] =
    ["dso_local", "dso_preemptable", "default", "hidden", "protected", "dllimport", "dllexport", "thread_local"];
const NAMED_PLACEMENTS: [&str; 3] = ["section", "partition", "code_model"];
const SANITIZER_WORDS: [&str; 4] =
    ["no_sanitize_address", "no_sanitize_hwaddress", "sanitize_memtag", "sanitize_address_dyninit"];

/// A parameter's type, and its name with the place where it is written.
pub(super) type Parameter<'a> = (Type, usize, Option<RawName<'a>>);

impl Global {
    /// The declaration of an intrinsic that the text lacks. `signature` must suit it.
    pub(super) fn intrinsic(name: Ident, signature: Signature, address_space: u32) -> Self {
        let known = Declaration::of(name, signature.ty).ok().flatten();
        Self::declared(name, known.map_or(signature, |known| known.signature), address_space)
    }

    /// An external function with nothing but a signature.
    pub(super) fn declared(name: Ident, signature: Signature, address_space: u32) -> Self {
        let intrinsic = if let Ident::Named(name) = name { Intrinsic::from_name(name.bytes()) } else { None };
        let header = FunctionHeader {
            signature,
            intrinsic,
            is_defined: false,
            gc: None,
            prefix: None,
            prologue: None,
            personality: None,
        };
        Self::plain(name, GlobalKind::Function(header), address_space)
    }

    /// Checks a function's attributes. A known intrinsic gets LLVM's instead, with its proper name and type.
    fn settle_signature(&mut self) -> std::result::Result<(), String> {
        let GlobalKind::Function(header) = &mut self.kind else { return Ok(()) };
        match Declaration::of(self.name, header.signature.ty) {
            Err(_) => {
                header.intrinsic = Some(Intrinsic::Other);
                Ok(())
            }
            Ok(None) => check_attributes(header.signature, header.signature.types().1),
            Ok(Some(Declaration { name, signature, .. })) => {
                if name != self.name || signature.ty != header.signature.ty {
                    (self.name, self.unnamed_addr, self.qualifiers) = (name, None, Vec::new());
                }
                header.signature =
                    Signature::new(SignatureData { convention: header.signature.convention, ..*signature });
                Ok(())
            }
        }
    }

    fn plain(name: Ident, kind: GlobalKind, address_space: u32) -> Self {
        let (qualifiers, placement, attachments) = Default::default();
        let linkage = Linkage::External;
        Self {
            name,
            kind,
            linkage,
            qualifiers,
            unnamed_addr: None,
            address_space,
            placement,
            comdat: None,
            align: None,
            attachments,
        }
    }
}

impl<'a> Parser<'a> {
    /// Reads a global up to its body.
    pub(super) fn global(&mut self) -> Result<Global> {
        let start = self.at;
        let mut global = if self.peek() == b'@' { self.variable_or_alias()? } else { self.function_header()?.0 };
        global.settle_signature().or_else(|message| ReadError::at(start, message))?;
        if global.as_function().is_some_and(|header| header.is_defined) {
            global.attachments.retain(|(kind, _)| !kind.is("dbg"));
        } else {
            self.expect_end()?;
        }
        Ok(global)
    }

    fn one_of(&mut self, words: &[&'static str]) -> Option<&'static str> {
        self.eat_keyword(|word| words.iter().copied().find(|known| known.as_bytes() == word))
    }

    fn qualifiers(&mut self) -> Result<Vec<Symbol>> {
        let mut qualifiers = Vec::new();
        while let Some(word) = self.one_of(&QUALIFIERS) {
            match word {
                "dso_preemptable" | "default" => {}
                "thread_local" if self.peek() == b'(' => {
                    qualifiers.push(Symbol::new(format!("{word}({})", self.group_text()?)))
                }
                _ => qualifiers.push(Symbol::new(word)),
            }
        }
        Ok(qualifiers)
    }

    fn unnamed_addr(&mut self) -> Option<Symbol> {
        self.one_of(&["unnamed_addr", "local_unnamed_addr"]).map(Symbol::new)
    }

    /// Reads one of the options that variables and functions share, if one comes next.
    fn global_option(&mut self, global: &mut Global) -> Result<bool> {
        if self.eat_word("align") {
            global.align = Some(self.alignment()?);
        } else if self.eat_word("comdat") {
            global.comdat = Some(match global.name {
                _ if self.peek() == b'(' => self.parenthesised(|parser| comdat_name(parser))?,
                Ident::Named(name) => name,
                Ident::Numbered(_) => return self.fail("an unnamed global must name its comdat"),
            });
        } else if let Some(word) = self.one_of(&NAMED_PLACEMENTS) {
            global.placement.push((Symbol::new(word), Some(Symbol::new(self.string()?))));
        } else if let Some(word) = self.one_of(&SANITIZER_WORDS) {
            global.placement.push((Symbol::new(word), None));
        } else if self.sees_metadata_name() {
            global.attachments.push(self.attachment()?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn variable_or_alias(&mut self) -> Result<Global> {
        let name = self.sigil_name()?.interned();
        self.expect(b'=')?;
        let linkage = self.eat_keyword(Linkage::from_keyword);
        let (qualifiers, unnamed_addr) = (self.qualifiers()?, self.unnamed_addr());
        let mut address_space = self.address_space()?.unwrap_or(0);
        let externally_initialized = self.eat_word("externally_initialized");
        let Some(word) = self.one_of(&["global", "constant", "alias", "ifunc"]) else {
            return self.expected("'global', 'constant', 'alias' or 'ifunc'");
        };
        let ty = self.ty()?;
        let kind = if matches!(word, "alias" | "ifunc") {
            self.expect(b',')?;
            let target = self.alias_target()?;
            address_space =
                target.ty().address_space().map_or_else(|| self.fail("an alias must be of a pointer"), Ok)?;
            if word == "alias" {
                GlobalKind::Alias { ty, aliasee: target }
            } else {
                GlobalKind::IFunc { ty, resolver: target }
            }
        } else {
            let is_declaration = matches!(linkage, Some(Linkage::External | Linkage::ExternWeak));
            let initializer = (!is_declaration).then(|| self.constant(ty)).transpose()?;
            GlobalKind::Variable {
                ty,
                constant: word == "constant",
                externally_initialized,
                initializer,
                attributes: AttrSet::EMPTY,
            }
        };
        let linkage = linkage.unwrap_or(Linkage::External);
        let mut global = Global { linkage, qualifiers, unnamed_addr, ..Global::plain(name, kind, address_space) };
        while self.eat(b',') {
            if !self.global_option(&mut global)? {
                return self.expected("an option such as 'align' or 'section'");
            }
        }
        if let GlobalKind::Variable { attributes, .. } = &mut global.kind {
            *attributes = self.function_attributes()?;
        }
        Ok(global)
    }

    /// An expression stands here without a type before it.
    fn alias_target(&mut self) -> Result<Const> {
        if super::constants::begins_constant(self.peek_word()) {
            self.other_constant(Type::PTR)
        } else {
            self.typed_constant()
        }
    }

    pub(super) fn function_header(&mut self) -> Result<(Global, SmallVec<Parameter<'a>, 8>)> {
        let is_defined = self.word() == b"define";
        let mut attachments = Vec::new();
        while !is_defined && self.sees_metadata_name() {
            attachments.push(self.attachment()?);
        }
        let linkage = self.eat_keyword(Linkage::from_keyword).unwrap_or(Linkage::External);
        let (qualifiers, convention) = (self.qualifiers()?, self.calling_convention()?);
        let (result, result_type) = (self.value_attributes()?, self.result_type()?);
        if self.peek() != b'@' {
            return self.expected("the function's name");
        }
        let name = self.sigil_name()?.interned();

        let (mut parameters, mut sets, mut variadic) =
            (SmallVec::<Parameter, 8>::new(), SmallVec::<AttrSet, 8>::new(), false);
        self.each(b"()", |parser| {
            if variadic {
                return ReadError::at(parser.at, "nothing may follow '...'");
            }
            variadic = parser.eat_word("...");
            if !variadic {
                let ty = parser.ty()?;
                sets.push(parser.value_attributes()?);
                parameters.push((ty, parser.at, (parser.peek() == b'%').then(|| parser.sigil_name()).transpose()?));
            }
            Ok(())
        })?;
        let types: SmallVec<Type, 8> = parameters.iter().map(|parameter| parameter.0).collect();
        let ty = self.make_function_type(result_type, &types, variadic)?;
        let unnamed_addr = self.unnamed_addr();
        let address_space = self.address_space()?.unwrap_or(self.context.layout.program_address_space);

        let signature = |function: AttrSet| {
            Signature::new(SignatureData { ty, convention, function, result, params: &sets, bundles: &[] })
        };
        let declared = Global::declared(name, signature(self.function_attributes()?), address_space);
        let mut global = Global { linkage, qualifiers, unnamed_addr, attachments, ..declared };
        let mut header = FunctionHeader { is_defined, ..global.as_function().expect("it is a function").clone() };
        let mut late_attributes = Vec::new();
        loop {
            match self.one_of(&["gc", "prefix", "prologue", "personality"]) {
                Some("gc") => header.gc = Some(Symbol::new(self.string()?)),
                Some("prefix") => header.prefix = Some(self.typed_constant()?),
                Some("prologue") => header.prologue = Some(self.typed_constant()?),
                Some(_) => header.personality = Some(self.typed_constant()?),
                None if self.global_option(&mut global)? => {}
                // Attributes may follow `align`, which is one of them to LLVM.
                None => match self.function_attributes()? {
                    AttrSet::EMPTY => break,
                    more => late_attributes.extend_from_slice(more.attributes()),
                },
            }
        }
        if !late_attributes.is_empty() {
            header.signature =
                signature(AttrSet::new(&[header.signature.function.attributes(), &late_attributes].concat()));
        }
        global.kind = GlobalKind::Function(header);
        Ok((global, parameters))
    }
}
