//! A module: the [`Context`] that all functions share, and the functions' bodies.

mod references;

use std::sync::Arc;

use cranelift_entity::{EntitySet, PrimaryMap, entity_impl};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::attributes::{AttrSet, Facts, Signature};
use crate::code::Code;
use crate::constant::{Const, ConstKind};
use crate::debug::DebugInfo;
use crate::intern::{Ident, Symbol};
use crate::intrinsics::Intrinsic;
use crate::keyword::keywords;
use crate::layout::{Align, DataLayout};
use crate::metadata::{Md, MdOperand, Metadata};
use crate::types::Type;
use crate::value::{Inst, Value};

#[derive(Clone)]
pub struct Module {
    pub context: Context,
    /// The definitions, in the order of their globals.
    pub functions: Vec<Function>,
}

impl Module {
    /// The definition of the function `id`, if the module has one.
    pub fn body_of(&self, id: GlobalId) -> Option<&Function> {
        Function::among(&self.functions, id)
    }

    /// Whether the two have the same tables for all that is neither a body nor metadata of the whole module.
    pub fn has_outline_of(&self, other: &Self) -> bool {
        fn target(context: &Context) -> impl PartialEq {
            let Context { source_filename, triple, layout_text, assembly, named_types, comdats, .. } = context;
            (source_filename, triple, layout_text, assembly, named_types, comdats)
        }
        let plain = |global: &Global| {
            let attachments = global.attachments.iter().copied().filter(|(kind, _)| !kind.is("dbg")).collect();
            Global { attachments, ..global.clone() }
        };
        let (ours, theirs) = (&self.context, &other.context);
        target(ours) == target(theirs)
            && self.functions.iter().map(|function| function.id).eq(other.functions.iter().map(|function| function.id))
            && ours.globals.len() == theirs.globals.len()
            && ours.globals.values().zip(theirs.globals.values()).all(|(a, b)| a == b || plain(a) == plain(b))
    }
}

/// A function's body. Code and debug info are separate tables, and nothing in the code refers to the debug info.
#[derive(Clone)]
pub struct Function {
    pub id: GlobalId,
    pub(crate) code: Code,
    pub(crate) debug: DebugInfo,
}

impl Function {
    pub(crate) fn among(sorted: &[Self], id: GlobalId) -> Option<&Self> {
        sorted.binary_search_by_key(&id, |function| function.id).ok().map(|place| &sorted[place])
    }

    pub fn code(&self) -> &Code {
        &self.code
    }

    pub fn debug(&self) -> &DebugInfo {
        &self.debug
    }
}

/// Another function's body as a pass may see it: it dereferences to the code, and hides the debug info.
#[derive(Clone, Copy)]
pub struct Body<'a>(pub(crate) &'a Function);

impl<'a> Body<'a> {
    pub fn of(function: &'a Function) -> Self {
        Self(function)
    }
}

impl std::ops::Deref for Body<'_> {
    type Target = Code;

    #[inline]
    fn deref(&self) -> &Code {
        &self.0.code
    }
}

/// A caller, a call in it, and a node of the callee's.
type InlinedNode = (GlobalId, Inst, Md);

/// Everything in a module but the bodies, and so all that a function pass may know about the rest of it.
#[derive(Clone, Default)]
pub struct Context {
    pub source_filename: Option<Symbol>,
    pub triple: Option<Symbol>,
    pub layout_text: Option<Symbol>,
    pub layout: DataLayout,
    /// The lines of `module asm`.
    pub assembly: Vec<Symbol>,
    pub named_types: Vec<Type>,
    /// Each comdat's name and selection kind.
    pub comdats: Vec<(Symbol, Symbol)>,
    pub globals: PrimaryMap<GlobalId, Global>,
    pub named_metadata: Vec<(Symbol, Vec<Md>)>,
    pub metadata: Arc<Metadata>,
    /// Whether the input gave its lifetime markers a size, as LLVM did before 22. They are written back with one.
    pub(crate) has_sized_markers: bool,
    /// The intrinsics that function passes may introduce calls of.
    pub spares: crate::intrinsics::Spares,
    /// The node that stands for another in the body inlined at some call. Clones of the context share the table, so
    /// that the same edits give a function and its twin the same nodes.
    pub(crate) renewed_nodes: Arc<Mutex<FxHashMap<InlinedNode, Md>>>,
    pub(crate) erased: EntitySet<GlobalId>,
}

impl Context {
    /// The header of the function `id`.
    pub fn header(&self, id: GlobalId) -> &FunctionHeader {
        self.globals[id].as_function().expect("the global is a function")
    }

    /// The constant that names a global.
    pub fn address_of(&self, id: GlobalId) -> Const {
        Const::new(Type::pointer(self.globals[id].address_space), ConstKind::Global(id))
    }

    /// The function that `callee` names directly.
    #[inline]
    pub fn called_function(&self, callee: Value) -> Option<&FunctionHeader> {
        self.globals[callee.as_const()?.as_global()?].as_function()
    }

    pub fn named_metadata(&self, name: &str) -> Option<&[Md]> {
        self.named_metadata.iter().find(|(other, _)| other.is(name)).map(|(_, nodes)| &nodes[..])
    }

    /// The value of an integer flag in `!llvm.module.flags`.
    pub fn module_flag(&self, name: &str) -> Option<u64> {
        self.named_metadata("llvm.module.flags")?.iter().find_map(|&flag| match *self.metadata.tuple(flag) {
            [_, MdOperand::Text(key), value] if key.is(name) => value.as_u64(),
            _ => None,
        })
    }

    /// Whether the linker or loader may put a definition that does something else in the place of `global`'s.
    pub fn is_interposable(&self, global: &Global) -> bool {
        let is_bound = || global.linkage.is_local() || global.qualifiers.iter().any(|word| word.is("dso_local"));
        matches!(global.linkage, Linkage::LinkOnce | Linkage::Weak | Linkage::Common | Linkage::ExternWeak)
            || !is_bound() && self.module_flag("SemanticInterposition").is_some_and(|on| on != 0)
    }

    /// The list of that name, which is added if the module lacks it.
    pub fn named_metadata_mut(&mut self, name: Symbol) -> &mut Vec<Md> {
        let index = self.named_metadata.iter().position(|(other, _)| *other == name).unwrap_or_else(|| {
            self.named_metadata.push((name, Vec::new()));
            self.named_metadata.len() - 1
        });
        &mut self.named_metadata[index].1
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

keywords! {
    pub enum Linkage {
        External = "external", Private = "private", Internal = "internal", AvailableExternally = "available_externally",
        LinkOnce = "linkonce", LinkOnceOdr = "linkonce_odr", Weak = "weak", WeakOdr = "weak_odr",
        Common = "common", Appending = "appending", ExternWeak = "extern_weak",
    }
}

impl Linkage {
    /// Whether no other module can name the global.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    /// Whether a definition may be left out if this module does not use it.
    pub fn is_discardable(self) -> bool {
        self.is_local() || matches!(self, Self::AvailableExternally | Self::LinkOnce | Self::LinkOnceOdr)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Global {
    pub name: Ident,
    pub kind: GlobalKind,
    pub linkage: Linkage,
    /// The words for the linker that follow the linkage, such as `dso_local` and `thread_local(localexec)`.
    pub qualifiers: Vec<Symbol>,
    /// `unnamed_addr` or `local_unnamed_addr`
    pub unnamed_addr: Option<Symbol>,
    pub address_space: u32,
    /// `section`, `partition` and the like, each with its string if it takes one.
    pub placement: Vec<(Symbol, Option<Symbol>)>,
    pub comdat: Option<Symbol>,
    pub align: Option<Align>,
    /// A definition's `!dbg` is not here but in its [`DebugInfo`].
    pub attachments: Vec<(Symbol, Md)>,
}

impl Global {
    #[inline]
    pub fn as_function(&self) -> Option<&FunctionHeader> {
        if let GlobalKind::Function(header) = &self.kind { Some(header) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum GlobalKind {
    Variable { ty: Type, constant: bool, externally_initialized: bool, initializer: Option<Const>, attributes: AttrSet },
    Function(FunctionHeader),
    Alias { ty: Type, aliasee: Const },
    IFunc { ty: Type, resolver: Const },
}

#[derive(Clone, Debug, PartialEq)]
pub struct FunctionHeader {
    pub signature: Signature,
    pub intrinsic: Option<Intrinsic>,
    pub is_defined: bool,
    pub gc: Option<Symbol>,
    pub prefix: Option<Const>,
    pub prologue: Option<Const>,
    pub personality: Option<Const>,
}

impl FunctionHeader {
    #[inline]
    pub fn facts(&self) -> Facts {
        self.signature.function.facts().and(self.intrinsic.map_or(Facts::NONE, Intrinsic::facts))
    }

    pub fn param_facts(&self, index: usize) -> Facts {
        let declared = self.signature.params.get(index).map_or(Facts::NONE, |set| set.facts());
        declared.and(self.intrinsic.map_or(Facts::NONE, |intrinsic| intrinsic.param_facts(index)))
    }
}
