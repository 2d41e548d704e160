//! The names, types and attributes that LLVM gives its intrinsics, whatever their declarations say.
//!
//! Passes rely on the types, and tests are written against the names and attributes. An intrinsic that is not in
//! `intrinsics.txt` is taken as it is declared.

use std::sync::LazyLock;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Result;
use super::outline::Span;
use super::parser::{Lists, Parser, Scope};
use super::upgrade::OldForm;
use crate::attributes::{AttrSet, Attribute, Signature, SignatureData};
use crate::intern::{Ident, Symbol};
use crate::module::Context;
use crate::types::{Type, TypeKind};

/// Longer than any name in the table.
const MAX_STEM: usize = 64;

/// A type in the table.
#[derive(Clone, Copy)]
enum Slot {
    Fixed(Type),
    /// A type that the declaration chooses, the same wherever the letter stands, and that goes into the name:
    /// `A` any, `V` a vector, `P` and `Q` pointers, `N` an integer, `I` and `F` integers and floats or vectors of
    /// them, `J` integers in the shape of the first such type.
    Overloaded(u8),
    /// `M`: `i1` in the shape of the first overloaded type.
    Mask,
    /// `L`: the lane of the first overloaded type.
    Lane,
}

/// The declaration that some intrinsics share.
#[derive(Clone)]
struct Prototype {
    /// Two stand for a struct.
    results: SmallVec<Slot, 2>,
    params: Vec<Slot>,
    variadic: bool,
    function_attributes: AttrSet,
    result_attributes: AttrSet,
    param_attributes: Vec<AttrSet>,
}

static PROTOTYPES: LazyLock<HashMap<&[u8], Prototype>> = LazyLock::new(|| {
    static SCOPE: LazyLock<Scope> =
        LazyLock::new(|| Scope { text: include_bytes!("intrinsics.txt"), ..Scope::default() });
    static CONTEXT: LazyLock<Context> = LazyLock::new(Context::default);
    let mut parser = Parser::new(&SCOPE, &CONTEXT, Span { start: 0, end: SCOPE.text.len() });
    parser.prototypes().expect("the table is well-formed")
});

/// An intrinsic as LLVM 22 declares it.
pub(super) struct Declaration {
    pub(super) name: Ident,
    pub(super) signature: Signature,
    /// How calls of the type that was asked about differ from today's.
    pub(super) old_form: Option<OldForm>,
}

impl Declaration {
    /// For an intrinsic of which nothing is known but its function type.
    pub(super) fn bare(name: Ident, ty: Type) -> Self {
        let TypeKind::Function { params, .. } = ty.kind() else { unreachable!("a function's type") };
        let (none, params) = (AttrSet::EMPTY, &vec![AttrSet::EMPTY; params.len()]);
        let data = SignatureData { ty, convention: None, function: none, result: none, params, bundles: &[] };
        Self { name, signature: Signature::new(data), old_form: None }
    }

    /// The intrinsic that is meant by `name` at the function type `ty`, or why there can be none.
    pub(super) fn of(name: Ident, ty: Type) -> std::result::Result<Option<Self>, String> {
        let Ident::Named(name) = name else { return Ok(None) };
        let Some(rest) = name.bytes().strip_prefix(b"llvm.") else { return Ok(None) };
        let rest = &rest[..rest.len().min(MAX_STEM)];
        let mut stems = std::iter::once(rest.len()).chain(memchr::memrchr_iter(b'.', rest)).map(|end| &rest[..end]);
        let Some((stem, prototype)) = stems.find_map(|stem| PROTOTYPES.get_key_value(stem)) else { return Ok(None) };
        let TypeKind::Function { result, params, variadic } = ty.kind() else { unreachable!("a function's type") };

        let (old_form, mut params) = (OldForm::of(stem, params.len()), SmallVec::from(params));
        old_form.inspect(|form| form.update(&mut params, Type::I1));
        let mut name = format!("llvm.{}", stem.escape_ascii());
        let Some(overloads) = prototype.overloads(result, &params).filter(|_| variadic == prototype.variadic) else {
            return Err(format!("@{name} cannot have the type {ty}"));
        };
        name.extend(overloads.iter().map(|&ty| format!(".{}", mangled(ty))));
        let signature = Signature::new(SignatureData {
            ty: Type::new(TypeKind::Function { result, params: &params, variadic }),
            convention: None,
            function: prototype.function_attributes,
            result: match *stem {
                b"scmp" | b"ucmp" => {
                    let range = Symbol::new(format!("{} -1, 2", result.scalar()));
                    AttrSet::new(&[Attribute::Call(Symbol::new("range"), range)])
                }
                _ => prototype.result_attributes,
            },
            params: &prototype.param_attributes,
            bundles: &[],
        });
        Ok(Some(Self { name: Ident::Named(Symbol::new(name)), signature, old_form }))
    }
}

impl Prototype {
    /// The types that the overloaded slots stand for, if these types fit.
    fn overloads(&self, result: Type, params: &[Type]) -> Option<SmallVec<Type, 4>> {
        let results = match result.kind() {
            TypeKind::Struct { name: None, fields, packed: false } if self.results.len() > 1 => fields,
            _ => &[result],
        };
        (results.len() == self.results.len() && params.len() == self.params.len()).then_some(())?;
        let mut slots = self.results.iter().chain(&self.params).zip(results.iter().chain(params));
        let mut chosen = SmallVec::<(u8, Type), 4>::new();
        for (&slot, &ty) in slots.clone() {
            if let Slot::Overloaded(letter) = slot
                && chosen.iter().all(|other| other.0 != letter)
            {
                chosen.push((letter, ty));
            }
        }
        let first = chosen.first().map_or(Type::VOID, |first| first.1);
        let suits = |letter: u8, ty: Type| match letter {
            b'V' => ty.is_vector(),
            b'P' | b'Q' => ty.is_pointer(),
            b'N' => ty.is_int(),
            b'I' => ty.scalar().is_int(),
            b'J' => ty.scalar().is_int() && ty.lanes() == first.lanes(),
            b'F' => ty.scalar().is_float(),
            _ => ty.is_first_class(),
        };
        let fits = slots.all(|(&slot, &ty)| match slot {
            Slot::Fixed(fixed) => ty == fixed,
            Slot::Overloaded(letter) => suits(letter, ty) && chosen.contains(&(letter, ty)),
            Slot::Mask => ty == first.with_scalar(Type::I1),
            Slot::Lane => ty == first.scalar(),
        });
        fits.then(|| chosen.iter().map(|choice| choice.1).collect())
    }
}

/// A type as it is spelt in an intrinsic's name.
fn mangled(ty: Type) -> String {
    let all = |types: &[Type], before: &str| types.iter().map(|&ty| before.to_owned() + &mangled(ty)).collect();
    match ty.kind() {
        TypeKind::Float(_) => match ty.to_string().as_str() {
            "bfloat" => "bf16".into(),
            "ppc_fp128" => "ppcf128".into(),
            _ => format!("f{}", ty.primitive_width().unwrap_or(0)),
        },
        TypeKind::Pointer { address_space } => format!("p{address_space}"),
        TypeKind::Array { length, element } => format!("a{length}{}", mangled(element)),
        TypeKind::Vector { length, element, scalable } => {
            format!("{}v{length}{}", if scalable { "nx" } else { "" }, mangled(element))
        }
        TypeKind::Struct { name: Some(Ident::Named(name)), .. } | TypeKind::Opaque(Ident::Named(name)) => {
            format!("s_{name}s")
        }
        TypeKind::Struct { name: Some(number), .. } | TypeKind::Opaque(number) => format!("s_s.{number}"),
        TypeKind::Struct { name: None, fields, .. } => ["sl_".into(), all(fields, ""), "s".to_owned()].concat(),
        TypeKind::Target { name, types, integers } => {
            let integers: String = integers.iter().map(|integer| format!("_{integer}")).collect();
            [format!("t{name}"), all(types, "_"), integers, "t".into()].concat()
        }
        _ => ty.to_string(),
    }
}

impl<'a> Parser<'a> {
    fn prototypes(&mut self) -> Result<HashMap<&'a [u8], Prototype>> {
        let (mut prototypes, mut function_attributes) = (HashMap::default(), AttrSet::EMPTY);
        while !self.is_at_end() {
            if self.rest().starts_with(b"{ ") {
                function_attributes = self.attributes_in_braces()?;
            }
            let prototype = self.prototype(function_attributes)?;
            self.expect(b':')?;
            while self.continues_line() && !self.is_at_end() {
                prototypes.insert(self.word(), prototype.clone());
            }
        }
        Ok(prototypes)
    }

    fn prototype(&mut self, function_attributes: AttrSet) -> Result<Prototype> {
        let results =
            if self.peek() == b'{' { self.list(b"{}", Self::slot)?[..].into() } else { [self.slot()?][..].into() };
        let result_attributes = self.value_attributes_before_list();
        let (mut params, mut param_attributes, mut variadic) = (Vec::new(), Vec::new(), false);
        self.each(b"()", |parser| {
            variadic = parser.eat_word("...");
            if !variadic {
                params.push(parser.slot()?);
                param_attributes.push(parser.value_attributes()?);
            }
            Ok(())
        })?;
        Ok(Prototype { results, params, variadic, function_attributes, result_attributes, param_attributes })
    }

    /// At most one plain word, so that the parameter list is not taken for its argument.
    fn value_attributes_before_list(&mut self) -> AttrSet {
        match self.word() {
            [] => AttrSet::EMPTY,
            word => AttrSet::new(&[Attribute::Word(Symbol::new(word))]),
        }
    }

    fn slot(&mut self) -> Result<Slot> {
        let slot = |word: &[u8]| match *word {
            [b'M'] => Some(Slot::Mask),
            [b'L'] => Some(Slot::Lane),
            [letter] => Some(Slot::Overloaded(letter)),
            _ => super::types::simple_type(word).map(Slot::Fixed),
        };
        self.keyword(slot, "a type")
    }
}
