//! Polynomials over SSA values and loop iteration counts, modulo a power of two.

use std::cmp::Ordering;

use mini_ir::debug::Recipe;
use mini_ir::debug::dwarf::{MUL, PLUS};
use mini_ir::{Block, Code, DataLayout, Value, ValueKind};
use smallvec::SmallVec;

use super::Extension;

/// Past these sizes a value is left opaque, which bounds the work for each instruction.
const MAX_TERMS: usize = 8;
const MAX_FACTORS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    /// An argument, global or instruction. If it is narrower than the polynomial, it is extended as said.
    Value(Value, Extension),
    /// How often the loop with this header has gone round since it was entered.
    Iteration(Block),
}

impl Atom {
    /// Built only from numbers that the code determines; a constant's handle is not one.
    fn rank(self) -> (u8, u32, Extension) {
        match self {
            Self::Value(value, extension) => match value.kind() {
                ValueKind::Const(constant) => {
                    (0, constant.as_global().expect("no other constant is an atom").as_u32(), extension)
                }
                ValueKind::Argument(index) => (1, index, extension),
                ValueKind::Inst(inst) => (2, inst.as_u32(), extension),
                ValueKind::Block(_) => unreachable!("a block is not a number"),
            },
            Self::Iteration(header) => (3, header.as_u32(), Extension::None),
        }
    }
}

impl Ord for Atom {
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().cmp(&other.rank())
    }
}

impl PartialOrd for Atom {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    /// Sorted, and never empty.
    pub factors: SmallVec<Atom, 2>,
    /// Never zero.
    pub coefficient: i64,
}

/// Canonical: polynomials that are equal as formulae are equal as values of this type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Polynomial {
    width: u32,
    constant: i64,
    terms: Vec<Term>,
}

/// The low `width` bits of `value`, as a signed number.
fn wrapped(width: u32, value: i64) -> i64 {
    let spare = i64::BITS.saturating_sub(width);
    value << spare >> spare
}

impl Polynomial {
    pub fn new(width: u32, constant: i64, terms: impl IntoIterator<Item = Term>) -> Self {
        let mut terms: Vec<Term> = terms.into_iter().collect();
        terms.sort_by(|first, second| first.factors.cmp(&second.factors));
        terms.dedup_by(|later, earlier| {
            let alike = later.factors == earlier.factors;
            earlier.coefficient = earlier.coefficient.wrapping_add(if alike { later.coefficient } else { 0 });
            alike
        });
        terms.retain_mut(|term| {
            term.coefficient = wrapped(width, term.coefficient);
            term.coefficient != 0
        });
        Self { width, constant: wrapped(width, constant), terms }
    }

    pub fn of_constant(width: u32, constant: i64) -> Self {
        Self { width, constant: wrapped(width, constant), terms: Vec::new() }
    }

    pub fn of_atom(width: u32, atom: Atom) -> Self {
        Self::new(width, 0, [Term { factors: SmallVec::from([atom]), coefficient: 1 }])
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn constant(&self) -> i64 {
        self.constant
    }

    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.terms.iter().flat_map(|term| term.factors.iter().copied())
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn with_constant(&self, constant: i64) -> Self {
        Self { constant: wrapped(self.width, constant), ..self.clone() }
    }

    pub fn offset(&self, by: i64) -> Self {
        self.with_constant(self.constant.wrapping_add(by))
    }

    fn scaled_terms(&self, by: i64) -> impl Iterator<Item = Term> {
        self.terms.iter().map(move |term| Term { coefficient: term.coefficient.wrapping_mul(by), ..term.clone() })
    }

    pub fn scaled(&self, by: i64) -> Self {
        Self::new(self.width, self.constant.wrapping_mul(by), self.scaled_terms(by))
    }

    /// `self + scale * other`
    pub fn plus_scaled(&self, other: &Self, scale: i64) -> Self {
        let constant = self.constant.wrapping_add(other.constant.wrapping_mul(scale));
        Self::new(self.width, constant, self.scaled_terms(1).chain(other.scaled_terms(scale)))
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.plus_scaled(other, 1)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus_scaled(other, -1)
    }

    pub fn times(&self, other: &Self) -> Self {
        if other.terms.is_empty() {
            return self.scaled(other.constant);
        }
        let product = |first: &Term, second: &Term| {
            let mut factors: SmallVec<Atom, 2> = first.factors.iter().chain(&second.factors).copied().collect();
            factors.sort_unstable();
            Term { factors, coefficient: first.coefficient.wrapping_mul(second.coefficient) }
        };
        let products = self.terms.iter().flat_map(|first| other.terms.iter().map(move |second| product(first, second)));
        let terms = products.chain(self.scaled_terms(other.constant)).chain(other.scaled_terms(self.constant));
        Self::new(self.width, self.constant.wrapping_mul(other.constant), terms)
    }

    /// The low `width` bits. An extension that no longer shows is dropped.
    pub fn truncated(&self, code: &Code, width: u32) -> Self {
        if width == self.width {
            return self.clone();
        }
        let narrowed = |&atom: &Atom| match atom {
            Atom::Value(value, _) if code.type_of(value).int_width() >= Some(width) => {
                Atom::Value(value, Extension::None)
            }
            _ => atom,
        };
        let terms = self.terms.iter().map(|term| {
            let mut factors: SmallVec<Atom, 2> = term.factors.iter().map(narrowed).collect();
            factors.sort_unstable();
            Term { factors, coefficient: term.coefficient }
        });
        Self::new(width, self.constant, terms)
    }

    /// The constant `k` for which `self` is `k * other`, found without wrapping.
    pub fn ratio_to(&self, other: &Self) -> Option<i64> {
        let leading = |polynomial: &Self| polynomial.terms.first().map_or(polynomial.constant, |term| term.coefficient);
        leading(self).checked_div(leading(other)).filter(|&ratio| other.scaled(ratio) == *self)
    }

    /// `(a, b)` such that `self` is `a + b * atom` and `a` lacks the atom.
    pub fn split(&self, atom: Atom) -> (Self, Self) {
        let (mut without, mut with, mut constant) = (Vec::new(), Vec::new(), 0);
        for mut term in self.terms.iter().cloned() {
            match term.factors.iter().position(|&factor| factor == atom) {
                None => without.push(term),
                Some(_) if term.factors.len() == 1 => constant = term.coefficient,
                Some(place) => {
                    term.factors.remove(place);
                    with.push(term);
                }
            }
        }
        (Self::new(self.width, self.constant, without), Self::new(self.width, constant, with))
    }

    /// How a debugger computes this. `None` for a constant, and if an iteration count is among the atoms.
    pub fn recipe(&self, code: &Code, layout: &DataLayout) -> Option<Recipe> {
        let mut recipe = Recipe::new(layout);
        (!self.terms.is_empty() && self.width <= recipe.stack_width()).then_some(())?;
        for (index, term) in self.terms.iter().enumerate() {
            for (place, &factor) in term.factors.iter().enumerate() {
                let Atom::Value(value, extension) = factor else { return None };
                recipe.value(value);
                if extension != Extension::None {
                    recipe.extend(code.type_of(value).int_width()?, extension == Extension::Sign);
                }
                if place > 0 {
                    recipe.emit(&[MUL]);
                }
            }
            recipe.with_constant(MUL, term.coefficient);
            if index > 0 {
                recipe.emit(&[PLUS]);
            }
        }
        recipe.with_constant(PLUS, self.constant);
        Some(recipe)
    }

    pub(super) fn is_small(&self) -> bool {
        self.terms.len() <= MAX_TERMS && self.terms.iter().all(|term| term.factors.len() <= MAX_FACTORS)
    }

    /// As a formula, with each atom as `spell` gives it.
    pub(super) fn to_text(&self, spell: impl Fn(Atom) -> String) -> String {
        let term = |term: &Term| {
            let coefficient = (term.coefficient != 1).then(|| term.coefficient.to_string());
            coefficient.into_iter().chain(term.factors.iter().map(|&atom| spell(atom))).collect::<Vec<_>>().join(" * ")
        };
        let constant = (self.constant != 0 || self.terms.is_empty()).then(|| self.constant.to_string());
        self.terms.iter().map(term).chain(constant).collect::<Vec<_>>().join(" + ")
    }
}
