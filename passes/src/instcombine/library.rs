//! Calls of the C library whose result is plain. A function that the module defines, or `nobuiltin`, is not the library's.

use mini_ir::{Access, Align, Attribute, Flags, Ident, Math, Op, Type};
use smallvec::SmallVec;

use crate::simplify::Term;

/// Longer strings are not read.
const MAX_LENGTH: i64 = 4096;

/// The name of the library function that `it` calls.
pub(super) fn name_called(it: Term) -> Option<&'static [u8]> {
    let Op::Call(signature) = it.op().filter(|_| !it.has(Flags::MUSTTAIL))? else { return None };
    let global = &it.scene.context.globals[it.operand(0).value.as_const()?.as_global()?];
    let header = global.as_function().filter(|header| !header.is_defined && header.intrinsic.is_none())?;
    let Ident::Named(name) = global.name else { return None };
    let is_ours = || {
        let forbids = |attribute: &Attribute| match attribute.name().bytes() {
            b"nobuiltin" | b"no-builtins" => true,
            other => other.strip_prefix(b"no-builtin-") == Some(name.bytes()),
        };
        let sets = [signature.function, header.signature.function, it.scene.header.signature.function];
        !sets.iter().flat_map(|set| set.attributes()).any(forbids)
    };
    let is_plain =
        header.signature.ty == signature.ty && signature.bundles.is_empty() && signature.convention.is_none();
    (is_plain && name.bytes().len() <= "strncmp".len() && is_ours()).then_some(name.bytes())
}

pub(super) fn fold(it: Term) -> Option<Term> {
    let name = name_called(it).filter(|_| it.ty().int_width() >= Some(16))?;
    let arguments: SmallVec<Term, 3> = it.operands().skip(1).collect();
    match (name, &arguments[..]) {
        (b"abs" | b"labs" | b"llabs", &[x]) if x.ty() == it.ty() => x.call(Math::Abs, &[x.truth(true)]),
        (b"strlen", &[text]) => {
            let end = (0..MAX_LENGTH).find(|&at| byte(text, at).is_none_or(|byte| byte == 0))?;
            byte(text, end).map(|_| it.constant(end.into()))
        }
        (b"strcmp", &[p, q]) => compare(it, p, q, i64::MAX, true),
        (b"strncmp" | b"memcmp" | b"bcmp", &[p, q, count]) => {
            compare(it, p, q, count.int()?.unsigned().try_into().ok()?, name == b"strncmp")
        }
        _ => None,
    }
}

fn byte(pointer: Term, offset: i64) -> Option<u8> {
    let pointer_constant = pointer.value.as_const().filter(|constant| constant.ty().is_pointer())?;
    Some(pointer.scene.context.fold_load(pointer_constant, offset, Type::I8)?.as_int()?.unsigned() as u8)
}

fn compare<'a>(it: Term<'a>, p: Term<'a>, q: Term<'a>, count: i64, stops_at_zero: bool) -> Option<Term<'a>> {
    (p.ty().is_pointer() && q.ty().is_pointer()).then_some(())?;
    let first = |pointer| {
        it.scene.build(Op::Load(Access::plain(Align::ONE)), Flags::empty(), Type::I8, &[pointer]).resize(it.ty(), false)
    };
    if p == q {
        return Some(it.constant(0));
    } else if count == 1 {
        return Some(first(p) - first(q));
    }
    for at in 0..count {
        let (left, right) = byte(p, at).zip(byte(q, at)).filter(|_| at < MAX_LENGTH)?;
        if left != right || stops_at_zero && left == 0 {
            return Some(it.constant(left.cmp(&right) as i128));
        }
    }
    Some(it.constant(0))
}
