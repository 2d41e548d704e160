//! From invariant polynomials back to instructions, each placed before the outermost loop that it is invariant in.

use mini_ir::{
    BinaryOp, Block, CastOp, Code, Const, Editor, Has, Inst, IntPredicate, NewInst, Op, Position, Type, Value,
    ValueKind, sole,
};
use mini_pm::analysis::{Atom, DomTree, Extension, Loop, Polynomial, Term, TripCount};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Bounds the search for an instruction that computes the same already.
const USERS_EXAMINED: usize = 16;

/// Where arithmetic goes.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    BeforeLoop,
    /// Before this instruction, with the location of that one.
    InLoop {
        before: Inst,
        origin: Inst,
    },
}

pub(crate) struct Expander<'a> {
    within: Loop<'a>,
    preheader: Block,
    dominators: &'a DomTree,
    hoisted: FxHashMap<(Op, Type, SmallVec<Value, 3>), Value>,
}

impl<'a> Expander<'a> {
    pub(crate) fn new(within: Loop<'a>, preheader: Block, dominators: &'a DomTree) -> Self {
        Self { within, preheader, dominators, hoisted: FxHashMap::default() }
    }

    pub(crate) fn emit(&mut self, editor: &mut Editor, place: Place, op: Op, ty: Type, operands: &[Value]) -> Value {
        let new = NewInst::new(op, ty, operands).named(if matches!(op, Op::Gep(_)) { "scevgep" } else { "" });
        if let Place::InLoop { before, origin } = place {
            return editor.insert(Position::Before(before), new.standing_for(&[origin])).into();
        }
        let key = (op, ty, operands.into());
        if let Some(&known) = self.hoisted.get(&key).filter(|&&known| !editor.is_erased(known)) {
            return known;
        }
        let outer_loops = std::iter::successors(self.within.parent(), |outer| outer.parent());
        let indifferent =
            outer_loops.take_while(|outer| !operands.iter().any(|&operand| outer.defines(editor, operand)));
        let block = indifferent.map_while(|outer| outer.preheader(editor)).last().unwrap_or(self.preheader);
        let is_same = |&other: &Inst| {
            let home = editor.block_of(other);
            (editor.op(other), editor.type_of(other), editor.operands(other)) == (op, ty, operands)
                && editor.flags(other).is_empty()
                && self.dominators.dominates(home, block)
                && self.within.info().loop_of(home).is_none_or(|around| around.contains(block))
        };
        let existing = operands.iter().flat_map(|&operand| editor.users(operand).take(USERS_EXAMINED)).find(is_same);
        let value = existing.unwrap_or_else(|| editor.insert(Position::End(block), new)).into();
        self.hoisted.insert(key, value);
        value
    }

    /// `base + offset`, where `base` is an integer or a pointer.
    pub(crate) fn add(&mut self, editor: &mut Editor, place: Place, base: Value, offset: Value) -> Value {
        let ty = editor.type_of(base);
        match (base.as_i64(), offset.as_i64()) {
            (_, Some(0)) => base,
            (Some(0), _) => offset,
            (Some(left), Some(right)) => Const::int(ty, left.wrapping_add(right)).into(),
            _ => self.emit(
                editor,
                place,
                if ty.is_pointer() { Op::Gep(Type::I8) } else { Op::Binary(BinaryOp::Add) },
                ty,
                &[base, offset],
            ),
        }
    }

    pub(crate) fn multiply(&mut self, editor: &mut Editor, place: Place, value: Value, by: Value) -> Value {
        let ty = editor.type_of(value);
        match (value.as_i64(), by.as_i64()) {
            (_, Some(1)) => value,
            (Some(1), _) => by,
            (Some(left), Some(right)) => Const::int(ty, left.wrapping_mul(right)).into(),
            (_, Some(by @ 2..)) if by.count_ones() == 1 => self.emit(
                editor,
                place,
                Op::Binary(BinaryOp::Shl),
                ty,
                &[value, Const::int(ty, by.ilog2().into()).into()],
            ),
            _ => self.emit(editor, place, Op::Binary(BinaryOp::Mul), ty, &[value, by]),
        }
    }

    pub(crate) fn resize(
        &mut self,
        editor: &mut Editor,
        place: Place,
        value: Value,
        width: u32,
        extension: Extension,
    ) -> Value {
        let cast = match editor.type_of(value).int_width() {
            Some(own) if own > width => CastOp::Trunc,
            Some(own) if own < width && extension == Extension::Sign => CastOp::SExt,
            Some(own) if own < width => CastOp::ZExt,
            _ => return value,
        };
        match value.as_int() {
            Some(int) => Const::int(
                Type::int(width),
                if cast == CastOp::ZExt { int.unsigned() as i64 } else { int.signed() as i64 },
            )
            .into(),
            None => self.emit(editor, place, Op::Cast(cast), Type::int(width), &[value]),
        }
    }

    /// `value`, or anything at all where that is poison.
    pub(crate) fn frozen(&mut self, editor: &mut Editor, value: Value) -> Value {
        let is_defined = match value.kind() {
            ValueKind::Argument(index) => editor.header().param_facts(index as usize).has.contains(Has::NOUNDEF),
            ValueKind::Inst(inst) => matches!(editor.op(inst), Op::Alloca(..) | Op::Freeze),
            _ => true,
        };
        if is_defined {
            value
        } else {
            self.emit(editor, Place::BeforeLoop, Op::Freeze, editor.type_of(value), &[value])
        }
    }

    /// A pointer if the polynomial is one plus an offset, and otherwise an integer.
    pub(crate) fn expand(&mut self, editor: &mut Editor, polynomial: &Polynomial) -> Value {
        let ty = Type::int(polynomial.width());
        let as_pointer = |term: &Term| match term.factors[..] {
            [Atom::Value(value, _)] if editor.type_of(value).is_pointer() => Some((value, term.coefficient)),
            _ => None,
        };
        let base = sole(polynomial.terms().iter().filter_map(as_pointer)).filter(|&(_, coefficient)| coefficient == 1);
        let offsets: Vec<&Term> =
            polynomial.terms().iter().filter(|term| base.is_none() || as_pointer(term).is_none()).collect();
        let mut sum = base.map_or(Const::int(ty, 0).into(), |(base, _)| base);
        for term in offsets {
            let product = self.term(editor, term, ty);
            sum = self.add(editor, Place::BeforeLoop, sum, product);
        }
        self.add(editor, Place::BeforeLoop, sum, Const::int(ty, polynomial.constant()).into())
    }

    /// How far a variable with this stride moves in `count + extra` iterations.
    pub(crate) fn distance(
        &mut self,
        editor: &mut Editor,
        count: &TripCount,
        extra: i64,
        stride: &Polynomial,
    ) -> Value {
        let (width, before_loop) = (stride.width(), Place::BeforeLoop);
        if !count.may_be_negative && count.backedges.width() >= width {
            return self.expand(editor, &count.backedges.truncated(editor, width).offset(extra).times(stride));
        }
        let mut backedges = self.expand(editor, &count.backedges);
        if count.may_be_negative {
            let ty = editor.type_of(backedges);
            let zero = Const::int(ty, 0).into();
            let is_positive = self.emit(editor, before_loop, Op::ICmp(IntPredicate::Sgt), Type::I1, &[backedges, zero]);
            backedges = self.emit(editor, before_loop, Op::Select, ty, &[is_positive, backedges, zero]);
        }
        let backedges = self.resize(editor, before_loop, backedges, width, Extension::Zero);
        let iterations = self.add(editor, before_loop, backedges, Const::int(Type::int(width), extra).into());
        let stride = self.expand(editor, stride);
        self.multiply(editor, before_loop, iterations, stride)
    }

    /// Whether every outer loop whose iterations the polynomial counts can be given a counter.
    pub(crate) fn can_expand(code: &Code, within: Loop, polynomial: &Polynomial) -> bool {
        polynomial.atoms().all(|atom| match atom {
            Atom::Iteration(header) => within.info().loop_with_header(header).is_some_and(|outer| {
                outer.preheader(code).is_some() && outer.latch(code).is_some_and(|latch| code.has_room(latch))
            }),
            Atom::Value(..) => true,
        })
    }

    fn term(&mut self, editor: &mut Editor, term: &Term, ty: Type) -> Value {
        let width = ty.int_width().expect("offsets are integers");
        let mut product = Const::int(ty, term.coefficient).into();
        for &factor in &term.factors {
            let value = match factor {
                Atom::Value(value, _) if editor.type_of(value).is_pointer() => {
                    self.emit(editor, Place::BeforeLoop, Op::Cast(CastOp::PtrToInt), ty, &[value])
                }
                Atom::Value(value, extension) => self.resize(editor, Place::BeforeLoop, value, width, extension),
                Atom::Iteration(header) => {
                    // In the first iteration, a stride that is poison has not yet been added to anything.
                    product = self.frozen(editor, product);
                    self.counter(editor, header, ty).into()
                }
            };
            product = self.multiply(editor, Place::BeforeLoop, value, product);
        }
        product
    }

    /// A phi that counts an outer loop's iterations. That loop's own turn comes later, and may find it a better form.
    fn counter(&mut self, editor: &mut Editor, header: Block, ty: Type) -> Inst {
        let outer = self.within.info().loop_with_header(header).expect("an iteration is that of a loop");
        let (preheader, latch) =
            outer.preheader(editor).zip(outer.latch(editor)).expect("uses are of loops in simple form");
        let (zero, one) = (Const::int(ty, 0).into(), Const::int(ty, 1).into());
        let is_increment = |next: Inst, phi: Inst| {
            editor.op(next) == Op::Binary(BinaryOp::Add)
                && editor.flags(next).is_empty()
                && editor.operands(next) == [phi.into(), one]
        };
        let counts = |&phi: &Inst| {
            editor.incoming_from(phi, preheader) == Some(zero)
                && editor.incoming_from(phi, latch).and_then(Value::as_inst).is_some_and(|next| is_increment(next, phi))
        };
        let existing = editor.phis(header).find(counts);
        existing.unwrap_or_else(|| insert_variable(editor, outer, zero, one, editor.terminator(latch)).0)
    }
}

/// Adds an induction variable that is stepped just before `before`, in the latch. Returns the phi and the step.
pub(crate) fn insert_variable(
    editor: &mut Editor,
    within: Loop,
    start: Value,
    stride: Value,
    before: Inst,
) -> (Inst, Inst) {
    let ty = editor.type_of(start);
    let phi = editor.insert_phi(within.header(), ty, b"lsr.iv", &[]);
    let step = NewInst::new(
        if ty.is_pointer() { Op::Gep(Type::I8) } else { Op::Binary(BinaryOp::Add) },
        ty,
        &[phi.into(), stride],
    );
    let next = editor.insert(Position::Before(before), step.named("lsr.iv.next").standing_for(&[before]));
    let mut entries: Vec<(Value, Block)> = editor
        .predecessors(within.header())
        .map(|from| (if within.contains(from) { next.into() } else { start }, from))
        .collect();
    entries.sort_by_key(|entry| within.contains(entry.1));
    editor.set_incoming(phi, &entries);
    (phi, next)
}
