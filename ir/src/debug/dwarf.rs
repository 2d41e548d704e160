//! The operations that a `!DIExpression` may contain.

macro_rules! operations {
    ($($constant:ident = $code:literal, $name:literal, $arguments:literal;)*) => {
        $(#[doc = concat!("`DW_OP_", $name, "`")] pub const $constant: u64 = $code;)*
        const OPERATIONS: &[(u64, &str)] = &[$(($code, $name)),*];

        /// An operation's name, without `DW_OP_`, and the number of its arguments.
        #[inline]
        pub(crate) fn describe(code: u64) -> Option<(&'static str, usize)> {
            match code {
                $($code => Some(($name, $arguments)),)*
                _ => None,
            }
        }
    };
}

operations! {
    DEREF = 0x06, "deref", 0;
    CONSTU = 0x10, "constu", 1;
    PLUS_UCONST = 0x23, "plus_uconst", 1;
    STACK_VALUE = 0x9f, "stack_value", 0;
    FRAGMENT = 0x1000, "LLVM_fragment", 2;
    ARG = 0x1005, "LLVM_arg", 1;
    CONSTS = 0x11, "consts", 1;
    DUP = 0x12, "dup", 0;
    OVER = 0x14, "over", 0;
    SWAP = 0x16, "swap", 0;
    ROT = 0x17, "rot", 0;
    XDEREF = 0x18, "xderef", 0;
    ABS = 0x19, "abs", 0;
    AND = 0x1a, "and", 0;
    DIV = 0x1b, "div", 0;
    MINUS = 0x1c, "minus", 0;
    MOD = 0x1d, "mod", 0;
    MUL = 0x1e, "mul", 0;
    NEG = 0x1f, "neg", 0;
    NOT = 0x20, "not", 0;
    OR = 0x21, "or", 0;
    PLUS = 0x22, "plus", 0;
    SHL = 0x24, "shl", 0;
    SHR = 0x25, "shr", 0;
    SHRA = 0x26, "shra", 0;
    XOR = 0x27, "xor", 0;
    EQ = 0x29, "eq", 0;
    GE = 0x2a, "ge", 0;
    GT = 0x2b, "gt", 0;
    LE = 0x2c, "le", 0;
    LT = 0x2d, "lt", 0;
    NE = 0x2e, "ne", 0;
    LIT0 = 0x30, "lit0", 0;
    REGX = 0x90, "regx", 1;
    BREGX = 0x92, "bregx", 2;
    DEREF_SIZE = 0x94, "deref_size", 1;
    PUSH_OBJECT_ADDRESS = 0x97, "push_object_address", 0;
    CONVERT = 0x1001, "LLVM_convert", 2;
    TAG_OFFSET = 0x1002, "LLVM_tag_offset", 1;
    ENTRY_VALUE = 0x1003, "LLVM_entry_value", 1;
    IMPLICIT_POINTER = 0x1004, "LLVM_implicit_pointer", 0;
    EXTRACT_BITS_SEXT = 0x1006, "LLVM_extract_bits_sext", 2;
    EXTRACT_BITS_ZEXT = 0x1007, "LLVM_extract_bits_zext", 2;
}

/// The encodings that [`CONVERT`] takes as its second argument.
pub(crate) const ENCODINGS: [(u64, &str); 8] = [
    (1, "DW_ATE_address"),
    (2, "DW_ATE_boolean"),
    (3, "DW_ATE_complex_float"),
    (4, "DW_ATE_float"),
    (5, "DW_ATE_signed"),
    (6, "DW_ATE_signed_char"),
    (7, "DW_ATE_unsigned"),
    (8, "DW_ATE_unsigned_char"),
];

/// The number that an operation's or an encoding's name stands for.
pub(crate) fn number_of(word: &[u8]) -> Option<u64> {
    match word.strip_prefix(b"DW_OP_") {
        Some(name) => OPERATIONS.iter().find(|entry| entry.1.as_bytes() == name).map(|entry| entry.0),
        None => ENCODINGS.iter().find(|entry| entry.1.as_bytes() == word).map(|entry| entry.0),
    }
}
