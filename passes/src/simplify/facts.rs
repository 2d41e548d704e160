//! Facts about terms: their bits and bounds, and whether they can be null, `undef` or poison.
//!
//! No pass changes what an instruction computes, so what was once known of one stays true, and can be remembered.

use std::cell::RefCell;
use std::sync::Arc;

use mini_ir::IntPredicate::{Ne, Uge, Ule};
use mini_ir::cfg::DomTree;
use mini_ir::{AttrSet, Attribute, BinaryOp, CastOp, Flags, Has, Inst, Int, Math, Op, Type, ValueKind};
use rustc_hash::FxHashMap;

use super::{Known, Region, Term, either_order};

/// How far a search follows operands, with [`Knowledge`] to remember the answers and without.
const REMEMBERED_DEPTH: u32 = 6;
const DEPTH: u32 = 3;
const MAX_PHI_ENTRIES: usize = 16;

/// What a pass that keeps the control-flow graph can carry from one question to the next.
pub(crate) struct Knowledge {
    pub dominators: Arc<DomTree>,
    /// Few instructions are ever asked about, so a dense table would be mostly gaps.
    known: RefCell<FxHashMap<Inst, Known>>,
}

impl Knowledge {
    pub fn new(dominators: Arc<DomTree>) -> Self {
        Self { dominators, known: RefCell::default() }
    }

    /// For when more may now be found out about `inst`.
    pub fn forget(&self, inst: Inst) {
        self.known.borrow_mut().remove(&inst);
    }
}

impl Term<'_> {
    /// What is known of an integer at the scene's place. `None` if it is too wide, or no integer.
    pub fn known(self) -> Option<Known> {
        let depth = if self.scene.knowledge.is_some() { REMEMBERED_DEPTH } else { DEPTH };
        (1..=Known::MAX_WIDTH).contains(&self.width()).then(|| self.known_here(depth))
    }

    /// The bits that are surely zero.
    pub fn zeros(self) -> Int {
        self.int().map_or_else(|| self.bits(self.known().map_or(0, |known| known.zeros.into())), |int| !int)
    }

    /// The bits that are surely one.
    pub fn ones(self) -> Int {
        self.int().unwrap_or_else(|| self.bits(self.known().map_or(0, |known| known.ones.into())))
    }

    pub fn is_non_negative(self) -> bool {
        self.zeros().is_negative() || self.source(CastOp::ZExt).is_some()
    }

    /// Whether truncating to `width` loses nothing.
    pub fn fits(self, width: u32, signed: bool) -> bool {
        width >= self.width() || self.known().is_some_and(|known| known.fits(width, signed))
    }

    pub fn shares_no_bit_with(self, other: Self) -> bool {
        (self.zeros() | other.zeros()).is_all_ones()
    }

    /// Those of `nuw` and `nsw` that `self op other` is sure to keep.
    pub fn kept_promises(self, op: BinaryOp, other: Self) -> Flags {
        let kept =
            self.known().zip(other.known()).map_or(Flags::empty(), |(left, right)| left.kept_promises(op, right));
        let is_greater = || self.is_established(Uge, other) == Some(true);
        if op == BinaryOp::Sub && !kept.contains(Flags::NUW) && is_greater() { kept | Flags::NUW } else { kept }
    }

    fn known_here(self, depth: u32) -> Known {
        match self.int() {
            Some(int) => Known::exactly(int),
            None => self.under_conditions(self.known_anywhere(depth), |other| other.known_anywhere(depth.min(2))),
        }
    }

    fn known_anywhere(self, depth: u32) -> Known {
        let nothing = Known::nothing(self.width());
        let Some(inst) = self.inst() else {
            let declared = || in_declared_range(nothing, self.attributes());
            return self.int().map_or_else(declared, Known::exactly);
        };
        let memory = self.scene.knowledge.map(|knowledge| &knowledge.known);
        let remembered = memory.and_then(|memory| memory.borrow().get(&inst).copied());
        remembered.unwrap_or_else(|| {
            let Some(depth) = depth.checked_sub(1) else { return nothing };
            let known = self.scene.at(inst, || self.derive(depth)).unwrap_or(nothing);
            memory.inspect(|memory| _ = memory.borrow_mut().insert(inst, known));
            known
        })
    }

    fn derive(self, depth: u32) -> Option<Known> {
        let of = |term: Self| (term.width() <= Known::MAX_WIDTH).then(|| term.known_here(depth));
        let nothing = Known::nothing(self.width());
        match self.op()? {
            Op::Binary(op) => Some(of(self.operand(0))?.apply(op, self.flags(), of(self.operand(1))?)),
            Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)) => {
                Some(of(self.operand(0))?.cast(op, self.flags(), self.width()))
            }
            Op::Select => Some(of(self.operand(1))?.or(of(self.operand(2))?)),
            Op::Phi => self.derive_phi(depth),
            Op::Call(_) if let Some((function, first, second)) = self.math() => {
                let between = |least, most| Some(nothing.with_bounds(true, (least, most)));
                match function {
                    Math::CtPop | Math::Ctlz | Math::Cttz => Some(nothing.with_bounds(false, (0, self.width().into()))),
                    Math::SCmp | Math::UCmp => between(-1, 1),
                    Math::Abs if second.is(1) => between(0, i128::MAX),
                    Math::UAddSat => Some(nothing.given(Uge, of(first)?).given(Uge, of(second)?)),
                    Math::USubSat => Some(nothing.given(Ule, of(first)?)),
                    _ => {
                        let (at_least, first, second) =
                            (function.preference()?.swapped().negated(), of(first)?, of(second)?);
                        Some(first.or(second).given(at_least, first).given(at_least, second))
                    }
                }
            }
            Op::Load(_) | Op::Call(_) | Op::Invoke(_) => {
                let known = in_declared_range(nothing, self.attributes());
                let node = self.scene.code.attachments(self.inst()?).get("range");
                let ends = node.map_or(&[][..], |node| self.scene.context.metadata.tuple(node));
                let end = |end: &mini_ir::metadata::MdOperand| Some(self.bits(end.as_u64()?.into()));
                let (ranges, _) = ends.as_chunks();
                let parts = ranges.iter().map(|[low, high]| Some(known.within(up_to(end(low)?, end(high)?))));
                parts.reduce(|all, part| Some(all?.or(part?))).flatten().or(Some(known))
            }
            _ => None,
        }
    }

    fn derive_phi(self, depth: u32) -> Option<Known> {
        let code = self.scene.code;
        let entries = Some(code.incoming(self.inst()?)).filter(|entries| entries.len() <= MAX_PHI_ENTRIES)?;
        // Nothing remembers the answers, so the search must not branch out.
        let depth = if self.scene.knowledge.is_some() { depth } else { 0 };
        let (mut start, mut steps) = (None::<Known>, smallvec::SmallVec::<_, 2>::new());
        for (value, from) in entries.filter(|&(value, _)| value != self.value) {
            let value = self.scene.term(value);
            let stepping = value.binary().and_then(|(op, left, right)| match op {
                BinaryOp::Add => Some((op, value.beside(op, self)?)),
                BinaryOp::Sub | BinaryOp::LShr | BinaryOp::UDiv | BinaryOp::And if left == self => Some((op, right)),
                _ => None,
            });
            match stepping {
                Some((op, step)) => steps.push((op, value.flags(), step.known_anywhere(depth.min(2)))),
                None => {
                    let known = self.scene.at(code.last(from)?, || value.known_here(depth));
                    start = Some(start.map_or(known, |start| start.or(known)));
                }
            }
        }
        match steps[..] {
            [] => start,
            [(op, flags, step), ..] => {
                mini_ir::sole(steps.iter())?;
                Some(repeatedly(start?, op, flags, step))
            }
        }
    }

    /// Those of an argument, or of a call's result.
    fn attributes(self) -> [AttrSet; 2] {
        let of_callee = || self.scene.context.called_function(self.operand(0).value).map(|header| header.signature);
        match (self.value.kind(), self.op().and_then(Op::signature)) {
            (ValueKind::Argument(index), _) => [self.scene.header.signature.params[index as usize], AttrSet::EMPTY],
            (_, Some(signature)) => {
                let declared = of_callee().filter(|declared| declared.ty == signature.ty);
                [signature.result, declared.map_or(AttrSet::EMPTY, |declared| declared.result)]
            }
            _ => [AttrSet::EMPTY; 2],
        }
    }

    fn has_metadata(self, kind: &str) -> bool {
        self.inst().is_some_and(|inst| self.scene.code.attachments(inst).get(kind).is_some())
    }

    pub fn is_non_null(self) -> bool {
        self.ty() == Type::PTR && self.points_somewhere(DEPTH) && !self.scene.header.allows_null()
    }

    fn points_somewhere(self, depth: u32) -> bool {
        let follow = |term: Self| depth > 0 && term.points_somewhere(depth - 1);
        let is_declared = |set: &AttrSet| set.facts().dereferenceable > 0 || set.has("nonnull");
        match self.op() {
            Some(Op::Alloca(..)) => true,
            Some(Op::Gep(Type::I8))
                if self.has(Flags::NUW)
                    && self.operands().nth(1).and_then(Self::int).is_some_and(|by| !by.is_zero()) =>
            {
                true
            }
            Some(Op::Gep(_)) => {
                self.flags().intersects(Flags::NUW | (Flags::INBOUNDS - Flags::NUSW)) && follow(self.operand(0))
            }
            Some(Op::Select) => self.operands().skip(1).all(follow),
            Some(Op::Phi) if self.operands().len() <= 4 => self.operands().step_by(2).all(follow),
            Some(Op::Load(_)) => self.has_metadata("nonnull"),
            _ if self.is_constant() => self.compare(Ne, self.scene.term(mini_ir::Const::zero(Type::PTR))).is(1),
            _ => self.attributes().iter().any(is_declared),
        }
    }

    /// Whether it is neither `undef` nor poison.
    pub fn is_well_defined(self) -> bool {
        self.is_defined_given(None, DEPTH)
    }

    /// Whether it can be poison only if `other` is.
    pub fn is_as_defined_as(self, other: Self) -> bool {
        self.is_defined_given(Some(other), DEPTH)
    }

    fn is_defined_given(self, given: Option<Self>, depth: u32) -> bool {
        if let Some(constant) = self.value.as_const() {
            return constant.is_fully_defined();
        }
        let is_promised = self.attributes().iter().any(|set| set.facts().has.contains(Has::NOUNDEF));
        let follows = || depth > 0 && self.operands().all(|operand| operand.is_defined_given(given, depth - 1));
        match self.op() {
            _ if is_promised || given.is_some_and(|given| given.is_poisoned_by(self, 2)) => true,
            Some(Op::Freeze | Op::Alloca(..)) => true,
            Some(Op::Load(_)) => self.has_metadata("noundef"),
            _ if !self.flags().is_empty() => false,
            Some(Op::Binary(op)) if op.is_shift() => self.shifted(op).is_some() && follows(),
            Some(Op::Cast(CastOp::FpToSi | CastOp::FpToUi | CastOp::AddrSpaceCast)) => false,
            Some(Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select | Op::ExtractValue(_)) => {
                follows()
            }
            _ => false,
        }
    }

    fn is_poisoned_by(self, other: Self, depth: u32) -> bool {
        let spreads =
            matches!(self.op(), Some(Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_))) || self.extended(false).is_some();
        self == other || depth > 0 && spreads && self.operands().any(|operand| operand.is_poisoned_by(other, depth - 1))
    }

    /// Whether one of the two is the other with every bit inverted.
    pub fn is_inverse_of(self, other: Self) -> bool {
        either_order((self, other), |first, second| (first.inverted()? == second).then_some(())).is_some()
    }
}

/// What holds of a variable that begins as `start`, and is stepped by `op` any number of times.
fn repeatedly(start: Known, op: BinaryOp, flags: Flags, step: Known) -> Known {
    let nothing = Known::nothing(start.width());
    if !matches!(op, BinaryOp::Add | BinaryOp::Sub) {
        return nothing.with_bounds(false, (0, start.bounds(false).1));
    }
    let onwards = |known: Known, signed: bool, rises: bool| {
        let (least, most) = start.bounds(signed);
        known.with_bounds(signed, if rises { (least, i128::MAX) } else { (i128::MIN, most) })
    };
    let aligned = start.trailing_zeros().min(step.trailing_zeros()).min(63);
    let mut known = nothing.with_bits((1 << aligned) - 1, 0);
    if flags.contains(Flags::NUW) {
        known = onwards(known, false, op == BinaryOp::Add);
    }
    match step.bounds(true) {
        (0.., _) if flags.contains(Flags::NSW) => onwards(known, true, op == BinaryOp::Add),
        (_, ..=0) if flags.contains(Flags::NSW) => onwards(known, true, op == BinaryOp::Sub),
        _ => known,
    }
}

fn up_to(first: Int, end: Int) -> Region {
    Region { first, last: end - end.like(1) }
}

/// Reads `range(i32 1, 10)`.
fn in_declared_range(known: Known, sets: [AttrSet; 2]) -> Known {
    let region = |attribute: &Attribute| {
        let Attribute::Call(name, text) = attribute else { return None };
        let (ty, ends) = str::from_utf8(text.bytes()).ok().filter(|_| name.is("range"))?.split_once(' ')?;
        let width = ty.strip_prefix('i')?.parse().ok().filter(|&width| width == known.width())?;
        let (first, end) = ends.split_once(',')?;
        let number = |text: &str| Some(Int::new(width, text.trim().parse().ok()?));
        Some(up_to(number(first)?, number(end)?))
    };
    sets.iter().flat_map(|set| set.attributes()).filter_map(region).fold(known, Known::within)
}
