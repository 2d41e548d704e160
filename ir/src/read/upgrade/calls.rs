//! Calls of intrinsics whose parameters have changed.

use smallvec::SmallVec;

use crate::attributes::{AttrSet, Attribute};
use crate::code::Code;
use crate::constant::Const;
use crate::debug::{DebugInfo, Gap};
use crate::instruction::{CastOp, Op};
use crate::intern::Symbol;
use crate::layout::Align;
use crate::read::body::BodyParser;
use crate::types::Type;
use crate::value::{Inst, Value};

/// Ends the search in unreachable code, where a cast may use itself.
const MAX_CASTS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::read) enum OldForm {
    /// A lifetime marker, with a size before its pointer.
    Sized,
    /// The argument `at` is what is now the `align` attribute of the `pointers`.
    Aligned { at: usize, pointers: &'static [usize] },
    /// This many `false` arguments are missing at the end.
    Short(usize),
}

impl OldForm {
    /// `stem` is the name without `llvm.` and the types.
    pub(in crate::read) fn of(stem: &[u8], params: usize) -> Option<Self> {
        Some(match (stem, params) {
            (b"lifetime.start" | b"lifetime.end", 2) => Self::Sized,
            (b"memcpy" | b"memmove", 5) => Self::Aligned { at: 3, pointers: &[0, 1] },
            (b"memset", 5) => Self::Aligned { at: 3, pointers: &[0] },
            (b"masked.load" | b"masked.gather", 4) => Self::Aligned { at: 1, pointers: &[0] },
            (b"masked.store" | b"masked.scatter", 4) => Self::Aligned { at: 2, pointers: &[1] },
            (b"ctlz" | b"cttz", 1) => Self::Short(1),
            (b"objectsize", 2 | 3) => Self::Short(4 - params),
            _ => return None,
        })
    }

    /// Updates a list that has an item for each parameter. `flag` is the item for a new one.
    pub(in crate::read) fn update<T: Copy>(self, list: &mut SmallVec<T, 8>, flag: T) {
        match self {
            Self::Sized => _ = list.remove(0),
            Self::Aligned { at, .. } => _ = list.remove(at),
            Self::Short(missing) => list.extend(std::iter::repeat_n(flag, missing)),
        }
    }
}

impl BodyParser<'_> {
    /// Updates the arguments that have just been read, which have these attributes and follow the callee.
    pub(in crate::read) fn update_arguments(&mut self, form: OldForm, sets: &mut SmallVec<AttrSet, 8>) {
        let mut values: SmallVec<Value, 8> = self.operands.drain(1..).collect();
        let mut types: SmallVec<Type, 8> = self.operand_types.drain(1..).collect();
        match form {
            OldForm::Sized => {
                sets.fill(AttrSet::EMPTY);
                self.note_sized_marker();
            }
            OldForm::Aligned { at, pointers } => {
                let align = values[at].as_i64().and_then(|bytes| Align::new(bytes as u64));
                let attribute = align.map(|align| Attribute::Number(Symbol::new("align"), align.bytes()));
                for &pointer in pointers {
                    sets[pointer] = AttrSet::new(&[sets[pointer].attributes(), attribute.as_slice()].concat());
                }
            }
            OldForm::Short(_) => {}
        }
        form.update(&mut values, Const::bool(false).into());
        form.update(&mut types, Type::I1);
        form.update(sets, AttrSet::EMPTY);
        self.operands.extend(values);
        self.operand_types.extend(types);
    }
}

/// A lifetime marker must now name an alloca itself. As in LLVM, casts are looked through, and other markers dropped.
pub(in crate::read) fn tie_markers_to_allocas(code: &mut Code, debug: &mut DebugInfo, markers: &[Inst]) {
    for &marker in markers {
        let slot = code.operand_use(marker, 1);
        let pointer = code.used_value(slot);
        let object = std::iter::successors(Some(pointer), |&value| same_address(code, value)).take(MAX_CASTS).last();
        match object.and_then(Value::as_inst).filter(|&object| matches!(code.op(object), Op::Alloca(..))) {
            Some(alloca) if code.type_of(alloca) == code.type_of(pointer) => code.set_use(slot, alloca.into()),
            _ if code.op(marker).is_terminator() => {}
            _ => {
                debug.splice(Gap::After(marker), Gap::before(code, marker));
                code.set_operands(marker, &[]);
                code.detach(marker);
            }
        }
    }
}

fn same_address(code: &Code, pointer: Value) -> Option<Value> {
    let inst = pointer.as_inst()?;
    let (&base, indices) = code.operands(inst).split_first()?;
    let is_cast = matches!(code.op(inst), Op::Cast(CastOp::BitCast) | Op::Gep(_));
    (is_cast && indices.iter().all(|index| index.as_const().is_some_and(Const::is_zero))).then_some(base)
}
