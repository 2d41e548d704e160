//! The description of an instruction to be inserted.

use smallvec::SmallVec;

use crate::code::Code;
use crate::instruction::{Flags, Op};
use crate::metadata::Attachments;
use crate::types::Type;
use crate::value::{Block, Inst, Value};

#[must_use]
pub struct NewInst {
    pub(super) op: Op,
    pub(super) ty: Type,
    pub(super) flags: Flags,
    pub(super) operands: SmallVec<Value, 4>,
    pub(super) attachments: Attachments,
    pub(super) name: SmallVec<u8, 24>,
    pub(super) origins: SmallVec<Inst, 4>,
}

impl NewInst {
    /// See [`Op`] for the order of the operands.
    pub fn new(op: Op, ty: Type, operands: &[Value]) -> Self {
        let (operands, name, origins) = (SmallVec::from(operands), SmallVec::new(), SmallVec::new());
        Self { op, ty, flags: Flags::empty(), operands, attachments: Attachments::NONE, name, origins }
    }

    pub fn jump(target: Block) -> Self {
        Self::new(Op::Br, Type::VOID, &[target.into()])
    }

    /// The same operation as `inst`, with its flags, metadata and name, on the given operands.
    pub fn like(code: &Code, inst: Inst, operands: &[Value]) -> Self {
        Self::new(code.op(inst), code.type_of(inst), operands)
            .with_flags(code.flags(inst))
            .with_attachments(code.attachments(inst))
            .named(code.name(inst))
    }

    pub fn with_flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    pub fn with_attachments(self, attachments: Attachments) -> Self {
        Self { attachments, ..self }
    }

    pub fn named(self, name: impl AsRef<[u8]>) -> Self {
        Self { name: SmallVec::from(name.as_ref()), ..self }
    }

    /// Says which instructions this one does the work of. It gets the source location that they have in common.
    pub fn standing_for(self, origins: &[Inst]) -> Self {
        Self { origins: SmallVec::from(origins), ..self }
    }
}
