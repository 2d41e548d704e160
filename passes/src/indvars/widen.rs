//! Widening: a narrow counter that never wraps, and that the loop extends, is kept in the wide type instead.
//!
//! The narrow phi becomes a truncation of a wide one. Such a truncation loses nothing, so an extension of it is the wide
//! value, and arithmetic that cannot wrap, or a comparison in the same order, can be done on that too.

use mini_ir::{BinaryOp, CastOp, Editor, Flags, Inst, IntPredicate, NewInst, Op, Position, Type, Value};
use mini_pm::PassContext;
use mini_pm::analysis::{Extension, Loop, ScalarEvolution, Subject};

use crate::induction::expand::{Expander, Place};

/// How many instructions are followed from a phi in search of an extension.
const MAX_SEARCH: usize = 64;

struct Widener<'a, 'l> {
    current: Loop<'l>,
    expander: &'a mut Expander<'l>,
    extension: Extension,
    /// Whether both extensions of the phi are the same.
    is_non_negative: bool,
    wide: Type,
}

/// Returns how many phis were widened.
pub(super) fn widen_all<'l>(
    editor: &mut Editor,
    current: Loop<'l>,
    evolution: &ScalarEvolution,
    expander: &mut Expander<'l>,
    context: &PassContext,
) -> usize {
    let (subject, width) = (Subject::new(editor), editor.context().layout.index_width(Type::PTR));
    let plan = |phi: Inst| {
        editor.type_of(phi).int_width().filter(|&own| 1 < own && own < width && width <= 64)?;
        let is_wanted = |&extension: &Extension| is_extended(editor, current, phi, extension, Type::int(width));
        [Extension::Sign, Extension::Zero].into_iter().find_map(|extension| {
            let recurrence = evolution.recurrence(subject, phi.into(), extension, current)?;
            let step = recurrence.stride.as_constant().filter(|&step| step != 0)?;
            let is_non_negative = step > 0 && recurrence.start.as_constant().is_some_and(|start| start >= 0);
            let is_either = is_non_negative && extension == Extension::Sign;
            (is_wanted(&extension) || is_either && is_wanted(&Extension::Zero))
                .then_some((phi, extension, step, is_either))
        })
    };
    let plans: Vec<(Inst, Extension, i64, bool)> = editor.phis(current.header()).filter_map(plan).collect();
    for &(phi, extension, step, is_non_negative) in &plans {
        context.remark(editor, phi, |places| format!("{} widened to i{width}", places.name(phi)));
        Widener { current, expander, extension, is_non_negative, wide: Type::int(width) }.widen(editor, phi, step);
    }
    plans.len()
}

fn is_extension(editor: &Editor, inst: Inst, extension: Extension) -> bool {
    match editor.op(inst) {
        Op::Cast(CastOp::SExt) => extension == Extension::Sign,
        Op::Cast(CastOp::ZExt) => extension == Extension::Zero || editor.flags(inst).contains(Flags::NNEG),
        _ => false,
    }
}

/// Whether `inst` gives the extension of its result when it is done on the extensions of its operands.
fn distributes(editor: &Editor, current: Loop, inst: Inst, extension: Extension) -> bool {
    let no_wrap = extension.no_wrap_flag();
    let (flags, operands) = (editor.flags(inst), editor.operands(inst));
    let keeps_value = match editor.op(inst) {
        Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul) => flags.contains(no_wrap),
        Op::Binary(BinaryOp::Shl) => flags.contains(no_wrap) && operands[1].as_int().is_some(),
        Op::Binary(BinaryOp::Or) => flags.contains(Flags::DISJOINT),
        _ => false,
    };
    keeps_value
        && current.contains(editor.block_of(inst))
        && operands.iter().any(|&operand| !current.defines(editor, operand))
}

fn is_extended(editor: &Editor, current: Loop, phi: Inst, extension: Extension, wide: Type) -> bool {
    let mut pending: Vec<Inst> = editor.users(phi).take(MAX_SEARCH).collect();
    for _ in 0..MAX_SEARCH {
        let Some(inst) = pending.pop() else { break };
        if is_extension(editor, inst, extension) && editor.type_of(inst) == wide {
            return true;
        } else if distributes(editor, current, inst, extension) {
            pending.extend(editor.users(inst).take(MAX_SEARCH));
        }
    }
    false
}

impl Widener<'_, '_> {
    fn widen(&mut self, editor: &mut Editor, phi: Inst, step: i64) {
        let (header, mut entries) = (self.current.header(), editor.incoming(phi).collect::<Vec<_>>());
        let latch = self.current.latch(editor).expect("the loop is in simple form");
        let old_next = editor.incoming_from(phi, latch).and_then(Value::as_inst).expect("a moving phi has a step");
        let wide_phi = editor.insert_phi(header, self.wide, b"indvars.iv", &[]);

        // The wide step stands where the narrow one did, so that it can take that one's place if the flags allow.
        let never_negative = if self.is_non_negative || self.extension == Extension::Zero && step > 0 {
            Flags::NUW
        } else {
            Flags::empty()
        };
        let add = NewInst::new(
            Op::Binary(BinaryOp::Add),
            self.wide,
            &[wide_phi.into(), mini_ir::Const::int(self.wide, step).into()],
        );
        let add = add.with_flags(Flags::NSW | never_negative).named("indvars.iv.next").standing_for(&[old_next]);
        let wide_next = editor.insert(Position::Before(old_next), add);
        for (value, from) in &mut entries {
            *value = if *from == latch { wide_next.into() } else { self.extended(editor, *value, self.extension) };
        }
        editor.set_incoming(wide_phi, &entries);

        let is_exact = editor.operands(old_next).contains(&phi.into())
            && distributes(editor, self.current, old_next, self.extension);
        let mut pending = vec![(self.narrow(editor, phi, wide_phi, Position::Start(header)), self.is_non_negative)];
        if is_exact {
            pending.push((self.narrow(editor, old_next, wide_next, Position::After(old_next)), self.is_non_negative));
        }
        let mut maybe_dead = if is_exact { Vec::new() } else { vec![old_next] };
        while let Some((narrow, is_non_negative)) = pending.pop() {
            for user in editor.users(narrow).collect::<Vec<_>>() {
                if !editor.is_erased(user) && self.current.contains(editor.block_of(user)) {
                    pending.extend(self.widen_user(editor, narrow, user, is_non_negative).map(|next| (next, false)));
                }
            }
            maybe_dead.push(narrow);
        }
        editor.erase_if_dead(maybe_dead);
    }

    fn extended(&mut self, editor: &mut Editor, invariant: Value, extension: Extension) -> Value {
        let width = self.wide.int_width().expect("the wide type is an integer");
        self.expander.resize(editor, Place::BeforeLoop, invariant, width, extension)
    }

    /// Replaces `old` with a truncation of `wide`, and returns that.
    fn narrow(&self, editor: &mut Editor, old: Inst, wide: Inst, position: Position) -> Inst {
        let lossless = self.extension.no_wrap_flag();
        let new = NewInst::new(Op::Cast(CastOp::Trunc), editor.type_of(old), &[wide.into()]).with_flags(lossless);
        let new = editor.insert(position, new.standing_for(&[old]));
        editor.take_name(new, old);
        editor.replace(old, new);
        new
    }

    /// Returns the truncation that replaces `user`, if its own users can be widened in turn.
    fn widen_user(&mut self, editor: &mut Editor, narrow: Inst, user: Inst, is_non_negative: bool) -> Option<Inst> {
        let (wide, op) = (editor.operands(narrow)[0], editor.op(user));
        let undoes_truncation =
            is_extension(editor, user, self.extension) || is_non_negative && op == Op::Cast(CastOp::ZExt);
        if undoes_truncation && editor.type_of(user) == self.wide {
            editor.replace(user, wide);
            return None;
        }
        let extension = match op {
            Op::ICmp(IntPredicate::Eq | IntPredicate::Ne) => self.extension,
            // Sign extension keeps both orders.
            Op::ICmp(predicate) if predicate.is_signed() && self.extension == Extension::Zero => return None,
            Op::ICmp(predicate)
                if !predicate.is_signed() && is_non_negative && !editor.flags(user).contains(Flags::SAMESIGN) =>
            {
                Extension::Zero
            }
            Op::ICmp(_) => self.extension,
            _ => distributes(editor, self.current, user, self.extension).then_some(self.extension)?,
        };
        let mut operands = editor.operands(user).to_vec();
        operands.iter().any(|&operand| !self.current.defines(editor, operand)).then_some(())?;
        for operand in &mut operands {
            *operand = if *operand == narrow.into() { wide } else { self.extended(editor, *operand, extension) };
        }
        if let Op::ICmp(_) = op {
            editor.rebuild(user, NewInst::like(editor, user, &operands).named(""));
            return None;
        }
        let kept = editor.flags(user) & (Flags::DISJOINT | extension.no_wrap_flag());
        let new = editor.insert(
            Position::Before(user),
            NewInst::new(op, self.wide, &operands).with_flags(kept).standing_for(&[user]),
        );
        Some(self.narrow(editor, user, new, Position::After(user)))
    }
}
