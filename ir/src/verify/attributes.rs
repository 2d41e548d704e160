//! Attributes must suit the types that they stand on. No pass changes a type, so only the reader asks.

use super::{Verdict, require};
use crate::attributes::{AttrSet, Attribute, Signature};
use crate::types::Type;

/// `types` are those of the parameters, or of a call's arguments.
pub(crate) fn check_attributes(signature: Signature, types: &[Type]) -> Verdict {
    let result = signature.types().0;
    check_value(signature.result, result, Type::VOID)?;
    signature.params.iter().zip(types).try_for_each(|(&set, &ty)| check_value(set, ty, result))
}

#[inline]
fn check_value(set: AttrSet, ty: Type, result: Type) -> Verdict {
    for &attribute in set.attributes() {
        let suits = match (attribute.name().bytes(), attribute) {
            (_, Attribute::Text(..)) => true,
            (b"noundef", _) => ty != Type::VOID,
            (b"elementtype", _) => ty.is_pointer(),
            (name, Attribute::Typed(_, pointee)) => {
                require!(pointee.is_sized() || name == b"sret", "'{}' needs a type with a size", attribute.name());
                ty.is_pointer()
            }
            (b"align", _) => ty.scalar().is_pointer(),
            (b"noalias" | b"nonnull" | b"captures" | b"readnone" | b"readonly" | b"writeonly" | b"writable", _)
            | (b"dereferenceable" | b"dereferenceable_or_null" | b"initializes" | b"swifterror", _)
            | (b"dead_on_unwind" | b"dead_on_return", _) => ty.is_pointer(),
            (b"signext" | b"zeroext", _) => ty.is_int(),
            (b"range", Attribute::Call(_, text)) => {
                let width = text.bytes().strip_prefix(b"i").and_then(|rest| rest.split(|&byte| byte == b' ').next());
                let spelled = |own: u32| width == Some(own.format_into(&mut core::fmt::NumBuffer::new()).as_bytes());
                ty.scalar().int_width().is_some_and(spelled)
            }
            (b"returned", _) => ty == result || ty.is_vector() && ty.primitive_width() == result.primitive_width(),
            _ => true,
        };
        require!(suits, "the attribute '{}' cannot stand on this {ty}", attribute.name());
    }
    Ok(())
}
