//! LLVM IR for mini-opt: the data model, its [`Editor`], the text [reader](read()) and [writer](Module::write), and
//! the verifier.
//!
//! ```
//! use mini_ir::Editor;
//!
//! let mut module = mini_ir::read(b"define void @f(i32 %x) {  %dead = add i32 %x, 1  ret void }").unwrap();
//! let mut editor = Editor::new(&module.context, &mut module.functions[0]);
//! editor.erase_if_dead(editor.all_insts().collect());
//! editor.finish(None);
//! assert_eq!(module.to_string(), "\ndefine void @f(i32 %x) {\n  ret void\n}\n");
//! ```

mod address;
mod attributes;
pub mod cfg;
mod code;
mod constant;
pub mod debug;
mod edit;
mod effects;
mod float;
mod fold;
mod instruction;
mod int;
mod intern;
pub mod interpret;
mod intrinsics;
mod keyword;
mod layout;
pub mod metadata;
mod module;
pub mod parallel;
mod read;
mod types;
mod value;
mod verify;
mod write;

pub use self::address::{GepOffsets, alloca_size, constant_step};
pub use self::attributes::{AttrSet, Attribute, Facts, Has, Signature, SignatureData};
pub use self::code::{Code, Use, sole};
pub use self::constant::{AddressKind, Const, ConstKind};
pub use self::edit::{Copier, Editor, Edits, NewInst, Position};
pub use self::effects::{Call, Effects, MemoryEffects, ModRef};
pub use self::instruction::{
    Access, AtomicOrdering, BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, MemberPath, Op, RmwOp, SyncScope,
};
pub use self::int::Int;
pub use self::intern::{Ident, Symbol};
pub use self::intrinsics::{Intrinsic, Math, Spares};
pub use self::layout::{Align, DataLayout};
pub use self::module::{Body, Context, Function, FunctionHeader, Global, GlobalId, GlobalKind, Linkage, Module};
pub use self::read::{ReadError, read};
pub use self::types::{FloatKind, Type, TypeKind};
pub use self::value::{Block, Inst, Value, ValueKind};
pub use self::verify::{Site, Violation, verify_function, verify_globals};
pub use self::write::Labels;
