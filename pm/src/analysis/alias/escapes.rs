//! Whether a pointer's provenance gets out of sight.

use std::sync::OnceLock;

use mini_ir::{CastOp, Has, Op, Value};
use rustc_hash::FxHashSet;

use crate::analysis::Subject;

/// Returning the pointer does not count: nothing in this function happens afterwards.
pub(super) fn escapes(Subject { context, code, .. }: Subject, object: Value, may_resume: &OnceLock<bool>) -> bool {
    // After a `longjmp`, this function goes on and may read the object. Only its own locals are then indeterminate.
    let returns_twice =
        |inst| context.call(code, inst).is_some_and(|call| call.facts().has.contains(Has::RETURNS_TWICE));
    let is_alloca = object.as_inst().is_some_and(|inst| matches!(code.op(inst), Op::Alloca(..)));
    if !is_alloca && *may_resume.get_or_init(|| code.all_insts().any(returns_twice)) {
        return true;
    }
    let (mut pending, mut seen) = (vec![object], FxHashSet::default());
    while let Some(pointer) = pending.pop() {
        for slot in code.uses(pointer) {
            let (user, index) = (code.user(slot), code.operand_index(slot));
            match (code.op(user), index) {
                (Op::Load(_) | Op::ICmp(_) | Op::Ret, _)
                | (Op::Store(_), 1)
                | (Op::CmpXchg(..) | Op::AtomicRmw(..), 0) => {}
                (Op::Gep(_) | Op::Phi | Op::Select | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast), _) => {
                    pending.extend(seen.insert(user).then_some(Value::from(user)));
                }
                _ => {
                    let call = context.call(code, user).filter(|call| (1..=call.arguments.len()).contains(&index));
                    if !call
                        .is_some_and(|call| call.argument_facts(index - 1).has.intersects(Has::NOCAPTURE | Has::BYVAL))
                    {
                        return true;
                    }
                }
            }
        }
    }
    false
}
