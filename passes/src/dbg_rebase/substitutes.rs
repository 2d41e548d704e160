//! The search for another way to compute a value, from ones that last longer.

use mini_ir::cfg::DomTree;
use mini_ir::debug::dwarf::{MINUS, PLUS, XOR};
use mini_ir::debug::{DebugView, Recipe};
use mini_ir::{BinaryOp, CastOp, Inst, Op, Value, constant_step};

use super::lifetimes::{Hold, Lifetimes, Span};

/// How many instructions are looked through for one operand.
const MAX_STEPS: usize = 24;
const USERS_EXAMINED: usize = 8;

pub(super) struct Search<'a> {
    pub(super) lifetimes: &'a Lifetimes,
    pub(super) dominators: &'a DomTree,
}

/// A way to compute a value, and the hold of its weakest operand.
type Way = (Recipe, Hold);

impl Search<'_> {
    /// A recipe for `value` that holds better than the value itself. If it names a copy that is made only during the
    /// span, that comes with it.
    pub(super) fn better_than(&self, view: &DebugView, value: Value, span: Span) -> Option<(Recipe, Option<Inst>)> {
        let own = self.hold(view, value, span);
        let now = self.improved(view, value, span, &mut { MAX_STEPS });
        let hold = now.as_ref().map_or(own, |way| way.1);
        let is_later = |copy: Inst| {
            view.code.block_of(copy) == span.block && (span.start..span.end).contains(&self.lifetimes.time(copy))
        };
        let later = self.by_users(view, value, span, is_later).filter(|((_, later), _)| *later > hold.max(Hold::Dead));
        later.map(|((recipe, _), copy)| (recipe, Some(copy))).or(now.map(|(recipe, _)| (recipe, None)))
    }

    pub(super) fn hold(&self, view: &DebugView, value: Value, span: Span) -> Hold {
        let code = view.code;
        let is_in_frame = |inst: Inst| matches!(code.op(inst), Op::Alloca(..)) && code.block_of(inst) == code.entry();
        if value.as_inst().is_some_and(is_in_frame) { Hold::Live } else { self.lifetimes.hold(value, span) }
    }

    fn improved(&self, view: &DebugView, value: Value, span: Span, steps: &mut usize) -> Option<Way> {
        let own = self.hold(view, value, span);
        *steps = steps.checked_sub(1).filter(|_| own < Hold::Live)?;
        let is_earlier = |copy: Inst| match view.code.block_of(copy) {
            block if block == span.block => self.lifetimes.time(copy) < span.start,
            _ => self.dominators.reaches(view.code, copy, span.block),
        };
        let by_users = self.by_users(view, value, span, is_earlier).map(|(way, _)| way);
        let ways = [self.by_operands(view, value, span, steps), by_users];
        ways.into_iter().flatten().filter(|way| way.1 > own).max_by_key(|way| way.1)
    }

    fn by_operands(&self, view: &DebugView, value: Value, span: Span, steps: &mut usize) -> Option<Way> {
        let mut recipe = Recipe::for_inst(view.code, &view.context.layout, value.as_inst()?)?;
        for operand in recipe.operands().to_vec() {
            if let Some((inner, _)) = self.improved(view, operand, span, steps) {
                recipe = recipe.with_operand_from(operand, &inner)?;
            }
        }
        self.rated(view, recipe, span)
    }

    fn by_users(
        &self,
        view: &DebugView,
        value: Value,
        span: Span,
        is_placed: impl Fn(Inst) -> bool,
    ) -> Option<(Way, Inst)> {
        let users = view.code.users(value).take(USERS_EXAMINED).filter(|&user| is_placed(user));
        let ways = users.filter_map(|user| Some((self.rated(view, undoing(view, user, value)?, span)?, user)));
        ways.max_by_key(|(way, _)| (way.1, std::cmp::Reverse(way.0.operands().len())))
    }

    fn rated(&self, view: &DebugView, recipe: Recipe, span: Span) -> Option<Way> {
        let weakest = recipe.operands().iter().map(|&operand| self.hold(view, operand, span)).min()?;
        Some((recipe, weakest))
    }
}

/// How to get `value` back from an instruction that uses it. With flags the result may be poison, but the register
/// still holds what the machine computed.
fn undoing(view: &DebugView, user: Inst, value: Value) -> Option<Recipe> {
    let (code, layout) = (view.code, &view.context.layout);
    let mut recipe = Recipe::new(layout);
    let width = layout.width_of(code.type_of(user)).filter(|&width| width <= recipe.stack_width().into())?;
    let is_scalar = |value: Value| code.type_of(value).is_int() || layout.is_plain_pointer(code.type_of(value));
    let is_copy =
        matches!(code.op(user), Op::Freeze | Op::Cast(CastOp::BitCast)) && code.type_of(user) == code.type_of(value);
    (is_copy || is_scalar(user.into()) && is_scalar(value) && width % 8 == 0).then_some(())?;
    recipe.value(user.into());
    match (constant_step(code, layout, user), code.op(user), code.operands(user)) {
        (Some((base, step)), ..) if base == value => recipe.with_constant(MINUS, step),
        (_, Op::Freeze | Op::Cast(CastOp::BitCast | CastOp::ZExt), _) => &mut recipe,
        (_, Op::Cast(CastOp::SExt), _) if layout.width_of(code.type_of(value))? % 8 == 0 => &mut recipe,
        (_, Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor)), &[left, right]) if left != right => {
            let (other, inverse) = match op {
                BinaryOp::Sub => ((left == value).then_some(right)?, PLUS),
                _ => (if left == value { right } else { left }, if op == BinaryOp::Add { MINUS } else { XOR }),
            };
            recipe.with_value(inverse, other)
        }
        _ => return None,
    };
    Some(recipe)
}
