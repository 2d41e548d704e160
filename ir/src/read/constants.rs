//! Constants, and the flags that constant expressions share with instructions.

use num_bigint::{BigInt, BigUint};

use super::cursor::RawName;
use super::parser::{Lists, Parser};
use super::scan::{is_word_byte, short_decimal};
use super::types::common_type;
use super::upgrade::is_retired;
use super::{ReadError, Result};
use crate::constant::{AddressKind, Const, ConstKind};
use crate::float;
use crate::instruction::{BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, Op};
use crate::int::Int;
use crate::intern::Symbol;
use crate::module::GlobalId;
use crate::types::{FloatKind, Type, TypeKind};
use crate::value::Value;
use crate::verify::{check_operation, result_type};

/// Converting between decimal and binary takes quadratic time.
const MAX_DIGITS: usize = 20_000;

/// Types and predicates are stand-ins until the rest has been read.
fn expression_op(word: &[u8]) -> Option<Op> {
    match word {
        b"getelementptr" => Some(Op::Gep(Type::I8)),
        b"extractelement" => Some(Op::ExtractElement),
        b"insertelement" => Some(Op::InsertElement),
        b"shufflevector" => Some(Op::ShuffleVector),
        b"icmp" => Some(Op::ICmp(IntPredicate::Eq)),
        b"fcmp" => Some(Op::FCmp(FloatPredicate::False)),
        b"select" => Some(Op::Select),
        b"fneg" => Some(Op::FNeg),
        _ => CastOp::from_keyword(word).map(Op::Cast).or_else(|| BinaryOp::from_keyword(word).map(Op::Binary)),
    }
}

pub(super) fn begins_constant(word: &[u8]) -> bool {
    matches!(word, b"null" | b"true" | b"false" | b"undef" | b"poison" | b"zeroinitializer" | b"none" | b"c")
        || matches!(word, b"splat" | b"blockaddress" | b"ptrauth" | b"asm" | [b'u' | b's' | b'f', b'0', b'x', ..])
        || AddressKind::from_keyword(word).is_some()
        || expression_op(word).is_some()
}

impl Parser<'_> {
    /// Takes any of the `allowed` flags, in any order.
    #[inline(always)]
    pub(super) fn flags(&mut self, allowed: Flags) -> Flags {
        let named = |word: &[u8]| {
            let is_it = |&&(flag, name): &&(Flags, &str)| name.as_bytes() == word && allowed.contains(flag);
            Flags::KEYWORDS.iter().find(is_it).map(|&(flag, _)| flag)
        };
        let mut flags = Flags::empty();
        while !allowed.is_empty()
            && common_type(self.rest()).is_none()
            && let Some(flag) = self.eat_keyword(named)
        {
            flags |= flag;
        }
        flags
    }

    pub(super) fn typed_constant(&mut self) -> Result<Const> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    #[inline]
    pub(super) fn constant(&mut self, ty: Type) -> Result<Const> {
        let start = self.at;
        let constant = match self.peek() {
            b'0'..=b'9' | b'-' if ty.is_int() => return self.integer(ty),
            b'@' => self.global_address(ty)?,
            _ => self.nested(|parser| parser.other_constant(ty))?,
        };
        if constant.ty() == ty {
            Ok(constant)
        } else {
            ReadError::at(start, format!("this is {}, but {ty} is expected", constant.ty()))
        }
    }

    fn global_id(&mut self) -> Result<GlobalId> {
        if self.peek() != b'@' {
            return self.expected("a global");
        }
        let (start, name) = (self.at, self.sigil_name()?);
        self.scope
            .globals
            .get(&name)
            .map_or_else(|| ReadError::at(start, format!("@{} is not defined", name.interned())), |&id| Ok(id))
    }

    /// Until the globals have been read, the address space is taken on trust.
    fn global_address(&mut self, ty: Type) -> Result<Const> {
        let id = self.global_id()?;
        let space = self.context.globals.get(id).map(|global| global.address_space).or(ty.address_space());
        Ok(Const::new(Type::pointer(space.unwrap_or(0)), ConstKind::Global(id)))
    }

    #[inline]
    pub(super) fn integer(&mut self, ty: Type) -> Result<Const> {
        let short = short_decimal(self.rest()).filter(|_| ty.int_width() <= Some(Int::MAX_WIDTH));
        let Some((number, length)) = short else { return self.unusual_integer(ty) };
        self.advance(length);
        Ok(Const::int(ty, number.into()))
    }

    fn unusual_integer(&mut self, ty: Type) -> Result<Const> {
        let small = |word: &[u8]| match word {
            [b'-', digits @ ..] => i64::try_from(super::cursor::parse_unsigned(digits)?).ok().map(|value| -value),
            _ => i64::try_from(super::cursor::parse_unsigned(word)?).ok(),
        };
        match self.eat_keyword(small) {
            Some(value) if ty.int_width() <= Some(Int::MAX_WIDTH) => Ok(Const::int(ty, value)),
            Some(value) => Ok(wrapped(ty, value.into())),
            None if self.peek_word().len() > MAX_DIGITS => {
                self.fail(format!("an integer has at most {MAX_DIGITS} digits"))
            }
            None => Ok(wrapped(ty, self.keyword(big_integer, "an integer")?)),
        }
    }

    fn float(&mut self, ty: Type, kind: FloatKind) -> Result<Const> {
        let rest = self.rest();
        let mut length = rest.iter().position(|&byte| !is_word_byte(byte) && byte != b'+').unwrap_or(rest.len());
        if rest[..length].ends_with(b"nan") && rest[length..].starts_with(b"(") {
            length = memchr::memchr(b')', rest).map_or(length, |end| end + 1);
        }
        let text = str::from_utf8(&rest[..length]).ok().filter(|_| length <= MAX_DIGITS);
        let Some(bits) = text.and_then(|text| float::parse(kind, text)) else {
            return self.fail(format!("expected a number that a {ty} can hold"));
        };
        self.advance(length);
        Ok(Const::new(ty, ConstKind::Float(bits)))
    }

    pub(super) fn other_constant(&mut self, ty: Type) -> Result<Const> {
        let start = self.at;
        let unfit = || ReadError::at(start, format!("this cannot be a constant of type {ty}"));
        match (self.peek(), ty.kind()) {
            (b'0'..=b'9' | b'-' | b'+', TypeKind::Float(kind)) => return self.float(ty, kind),
            (b'f', TypeKind::Float(kind)) if self.peek_at(1) == b'0' => return self.float(ty, kind),
            (b'0'..=b'9' | b'-' | b'+', _) => return unfit(),
            (b'u' | b's', TypeKind::Int(_)) if self.peek_at(1) == b'0' => return self.integer(ty),
            (b'[', TypeKind::Array { .. }) => return self.members(ty, b"[]"),
            (b'<', TypeKind::Vector { .. }) => return self.members(ty, b"<>"),
            (b'{', TypeKind::Struct { packed: false, .. }) => return self.members(ty, b"{}"),
            (b'<', TypeKind::Struct { packed: true, .. }) => {
                self.advance(1);
                return self.members(ty, b"{}").and_then(|packed| self.expect(b'>').map(|()| packed));
            }
            (b'[' | b'<' | b'{', _) => return unfit(),
            _ => {}
        }
        let has_values = ty.is_first_class() && ty != Type::LABEL && ty != Type::METADATA;
        match self.keyword(|word| begins_constant(word).then_some(word), "a value")? {
            b"true" => Ok(Const::bool(true)),
            b"false" => Ok(Const::bool(false)),
            b"null" if ty.is_pointer() => Ok(Const::zero(ty)),
            b"none" if ty == Type::TOKEN => Ok(Const::zero(ty)),
            b"zeroinitializer" if has_values => Ok(Const::zero(ty)),
            b"undef" if has_values => Ok(Const::undef(ty)),
            b"poison" if has_values => Ok(Const::poison(ty)),
            b"c" => {
                let bytes = self.string()?;
                Ok(Const::new(
                    Type::new(TypeKind::Array { length: bytes.len() as u64, element: Type::I8 }),
                    ConstKind::Bytes(&bytes),
                ))
            }
            b"splat" if ty.is_vector() => {
                let lane = self.parenthesised(Self::typed_constant)?;
                if lane.ty() == ty.scalar() { Ok(Const::new(ty, ConstKind::Splat(lane))) } else { unfit() }
            }
            b"blockaddress" if ty.is_pointer() => self.parenthesised(|parser| parser.block_address(ty)),
            b"ptrauth" if ty.is_pointer() => {
                Ok(Const::new(ty, ConstKind::PtrAuth(&self.list(b"()", Self::typed_constant)?)))
            }
            b"asm" if ty.is_pointer() => self.inline_assembly(ty),
            word => match (AddressKind::from_keyword(word), expression_op(word)) {
                (Some(kind), _) if ty.is_pointer() => {
                    Ok(Const::new(ty, ConstKind::Address(kind, self.global_address(ty)?)))
                }
                (_, Some(op)) => self.expression(op, start),
                _ => unfit(),
            },
        }
    }

    fn members(&mut self, ty: Type, brackets: &[u8; 2]) -> Result<Const> {
        let (start, members) = (self.at, self.list(brackets, Self::typed_constant)?);
        let fits = |(index, member): (usize, &Const)| ty.member(index as u64) == Some(member.ty());
        if ty.member_count() != Some(members.len() as u64) || !members.iter().enumerate().all(fits) {
            return ReadError::at(start, format!("these are not the members of {ty}"));
        }
        Ok(Const::new(ty, ConstKind::Aggregate(&members)))
    }

    fn block_address(&mut self, ty: Type) -> Result<Const> {
        let function = self.global_id()?;
        self.expect(b',')?;
        if self.peek() != b'%' {
            return self.expected("a block");
        }
        let (start, label) = (self.at, RawName::interned(&self.sigil_name()?));
        self.scope.block_addresses.lock().push((start, function, label));
        Ok(Const::new(ty, ConstKind::BlockAddress { function, label }))
    }

    fn inline_assembly(&mut self, ty: Type) -> Result<Const> {
        let options =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].into_iter().filter(|word| self.eat_word(word));
        let options = Symbol::new(options.flat_map(|word| [word, " "]).collect::<String>());
        let template = Symbol::new(self.string()?);
        self.expect(b',')?;
        Ok(Const::new(ty, ConstKind::InlineAsm { options, template, constraints: Symbol::new(self.string()?) }))
    }

    fn expression(&mut self, mut op: Op, start: usize) -> Result<Const> {
        if is_retired(op) {
            self.retired.push((start, op.keyword()));
        }
        let flags = self.flags(match op {
            Op::Binary(op) => op.allowed_flags(),
            Op::Gep(_) => Flags::INBOUNDS | Flags::NUW,
            _ => Flags::empty(),
        });
        match &mut op {
            Op::ICmp(predicate) => *predicate = self.keyword(IntPredicate::from_keyword, "a predicate")?,
            Op::FCmp(predicate) => *predicate = self.keyword(FloatPredicate::from_keyword, "a predicate")?,
            _ => {}
        }
        let bound = |parser: &mut Self| parser.integer(Type::I64).map(|bound| Value::from(bound).as_i64().unwrap_or(0));
        let in_range = match self.eat_word("inrange").then(|| self.list(b"()", bound)).transpose()?.as_deref() {
            None => None,
            Some(&[low, high]) => Some((low, high)),
            Some(_) => return ReadError::at(start, "'inrange' takes two offsets"),
        };
        self.expect(b'(')?;
        if let Op::Gep(source) = &mut op {
            *source = self.ty()?;
            self.expect(b',')?;
        }
        let mut operands = vec![self.typed_constant()?];
        while self.eat(b',') {
            // Until LLVM 19 this promise stood before an index. Nothing is lost without it.
            self.eat_word("inrange");
            operands.push(self.typed_constant()?);
        }
        let (values, types): (Vec<Value>, Vec<Type>) =
            operands.iter().map(|&operand| (Value::from(operand), operand.ty())).unzip();
        let ty = if matches!(op, Op::Cast(_)) {
            self.expect_word("to").and_then(|()| self.ty())?
        } else {
            result_type(op, &types)
        };
        self.expect(b')')?;
        check_operation(op, ty, &values, &types).or_else(|message| ReadError::at(start, message))?;
        Ok(Const::new(ty, ConstKind::Expr { op, flags, operands: &operands, in_range }))
    }
}

fn big_integer(word: &[u8]) -> Option<BigInt> {
    match word {
        [b'u', b'0', b'x', digits @ ..] => BigUint::parse_bytes(digits, 16).map(BigInt::from),
        // LLVM drops leading zeros, then takes the top bit for the sign.
        [b's', b'0', b'x', digits @ ..] => {
            BigInt::parse_bytes(digits, 16).map(|value| sign_extended(value.bits(), value))
        }
        _ => BigInt::parse_bytes(word, 10),
    }
}

/// The low `width` bits of `value`, as a signed number.
fn sign_extended(width: u64, value: BigInt) -> BigInt {
    if value.bits() < width || width == 0 {
        return value;
    }
    let modulus = BigInt::from(1) << width;
    let low: BigInt = value & (&modulus - 1);
    if low.bit(width - 1) { low - modulus } else { low }
}

fn wrapped(ty: Type, value: BigInt) -> Const {
    let width = ty.int_width().expect("an integer type");
    let value = sign_extended(width.into(), value);
    match i128::try_from(&value) {
        Ok(value) if width <= Int::MAX_WIDTH => Int::new(width, value).into(),
        _ => Const::new(ty, ConstKind::WideInt(&value.to_signed_bytes_le())),
    }
}
