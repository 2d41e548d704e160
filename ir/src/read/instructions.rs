//! The syntax of each instruction. Whether the types fit together is the verifier's business.

use super::body::BodyParser;
use super::parser::Lists;
use super::{ReadError, Result};
use crate::constant::{Const, ConstKind};
use crate::instruction::{
    Access, AtomicOrdering, BinaryOp, CastOp, Flags, FloatPredicate, IntPredicate, MemberPath, Op, RmwOp, SyncScope,
};
use crate::intern::Symbol;
use crate::layout::Align;
use crate::types::Type;
use crate::value::Value;
use crate::verify::result_type;

pub(super) enum Parsed {
    /// The operands are left in the parser.
    Inst(Op, Type, Flags),
    /// A debug record, which has been added.
    Record,
}

pub(super) fn begins_instruction(word: &[u8]) -> bool {
    matches!(word, b"ret" | b"br" | b"switch" | b"indirectbr" | b"invoke" | b"callbr" | b"resume" | b"unreachable")
        || matches!(word, b"catchswitch" | b"catchret" | b"cleanupret" | b"landingpad" | b"catchpad" | b"cleanuppad")
        || matches!(word, b"alloca" | b"load" | b"store" | b"getelementptr" | b"fence" | b"cmpxchg" | b"atomicrmw")
        || matches!(word, b"extractelement" | b"insertelement" | b"shufflevector" | b"extractvalue" | b"insertvalue")
        || matches!(word, b"fneg" | b"icmp" | b"fcmp" | b"select" | b"freeze" | b"phi")
        || matches!(word, b"call" | b"tail" | b"musttail" | b"notail" | b"va_arg")
        || BinaryOp::from_keyword(word).is_some()
        || CastOp::from_keyword(word).is_some()
}

impl BodyParser<'_> {
    #[inline(always)]
    pub(super) fn push_operand(&mut self, value: Value, ty: Type) {
        self.operands.push(value);
        self.operand_types.push(ty);
    }

    /// Reads an operand whose type is not written.
    #[inline(always)]
    fn operand_of(&mut self, ty: Type) -> Result<()> {
        self.value(ty).map(|value| self.push_operand(value, ty))
    }

    /// Reads a type and an operand of that type.
    #[inline]
    pub(super) fn operand(&mut self) -> Result<Type> {
        let ty = self.ty()?;
        if ty == Type::LABEL {
            return self.fail("a label cannot be an operand here");
        }
        self.operand_of(ty).map(|()| ty)
    }

    #[inline]
    fn next_operand(&mut self) -> Result<Type> {
        self.expect(b',')?;
        self.operand()
    }

    fn operand_list(&mut self, count: usize) -> Result<()> {
        self.operand()?;
        (1..count).try_for_each(|_| self.next_operand().map(drop))
    }

    /// Reads a type and two operands of that type.
    #[inline]
    fn operand_pair(&mut self) -> Result<()> {
        let ty = self.operand()?;
        self.expect(b',')?;
        self.operand_of(ty)
    }

    #[inline]
    pub(super) fn target(&mut self) -> Result<()> {
        self.expect_word("label")?;
        self.operand_of(Type::LABEL)
    }

    #[inline]
    fn next_target(&mut self) -> Result<()> {
        self.expect(b',')?;
        self.target()
    }

    pub(super) fn instruction(&mut self) -> Result<Parsed> {
        self.is_in_phi = false;
        self.operands.clear();
        self.operand_types.clear();
        let (start, word) = (self.at, self.word());
        let mut flags = Flags::empty();
        // The instructions that write their result type set it here.
        let mut written = None;
        let op = match word {
            // With a constant for the word, the code for the other kinds of access folds away.
            b"load" => return self.memory_access(b"load"),
            b"store" => return self.memory_access(b"store"),
            b"cmpxchg" | b"atomicrmw" | b"fence" => return self.memory_access(word),
            b"call" | b"tail" | b"musttail" | b"notail" | b"invoke" | b"callbr" => return self.call(word),
            b"alloca" => return self.alloca(),
            b"getelementptr" => {
                flags = self.flags(Flags::INBOUNDS | Flags::NUW);
                let source = self.ty()?;
                self.next_operand()?;
                while self.eat_operand_comma() {
                    self.operand()?;
                }
                Op::Gep(source)
            }
            b"br" if self.sees_word("label") => self.target().map(|()| Op::Br)?,
            b"br" => {
                self.operand()?;
                self.next_target()?;
                self.next_target().map(|()| Op::Br)?
            }
            b"ret" => match self.result_type()? {
                Type::VOID => Op::Ret,
                ty => self.operand_of(ty).map(|()| Op::Ret)?,
            },
            b"icmp" => {
                flags = self.flags(Flags::SAMESIGN);
                let predicate = self.keyword(IntPredicate::from_keyword, "an integer predicate such as 'eq'")?;
                self.operand_pair().map(|()| Op::ICmp(predicate))?
            }
            b"fcmp" => {
                flags = self.flags(Flags::FAST);
                let predicate =
                    self.keyword(FloatPredicate::from_keyword, "a floating-point predicate such as 'oeq'")?;
                self.operand_pair().map(|()| Op::FCmp(predicate))?
            }
            b"phi" => {
                self.is_in_phi = true;
                flags = self.flags(Flags::FAST);
                let ty = *written.insert(self.ty()?);
                self.phi_entries(ty).map(|()| Op::Phi)?
            }
            b"select" | b"fneg" => {
                flags = self.flags(Flags::FAST);
                let (op, count) = if word == b"select" { (Op::Select, 3) } else { (Op::FNeg, 1) };
                self.operand_list(count).map(|()| op)?
            }
            b"switch" => self.switch()?,
            b"indirectbr" => {
                self.operand()?;
                self.expect(b',')?;
                self.each(b"[]", Self::target).map(|()| Op::IndirectBr)?
            }
            b"unreachable" => Op::Unreachable,
            b"resume" => self.operand_list(1).map(|()| Op::Resume)?,
            b"freeze" => self.operand_list(1).map(|()| Op::Freeze)?,
            b"extractelement" => self.operand_list(2).map(|()| Op::ExtractElement)?,
            b"insertelement" => self.operand_list(3).map(|()| Op::InsertElement)?,
            b"shufflevector" => self.shuffle()?,
            b"extractvalue" => self.operand_list(1).and_then(|()| self.member_path()).map(Op::ExtractValue)?,
            b"insertvalue" => self.operand_list(2).and_then(|()| self.member_path()).map(Op::InsertValue)?,
            b"va_arg" => {
                self.operand()?;
                self.expect(b',')?;
                written = Some(self.ty()?);
                Op::VaArg
            }
            b"landingpad" => {
                written = Some(self.ty()?);
                flags.set(Flags::CLEANUP, self.eat_word("cleanup"));
                while self.eat_word("catch") || self.eat_word("filter") {
                    self.operand()?;
                }
                Op::LandingPad
            }
            b"catchswitch" | b"catchpad" | b"cleanuppad" | b"catchret" | b"cleanupret" => {
                self.funclet_instruction(word)?
            }
            _ => match (BinaryOp::from_keyword(word), CastOp::from_keyword(word)) {
                (Some(op), _) => {
                    flags = self.flags(op.allowed_flags());
                    self.operand_pair().map(|()| Op::Binary(op))?
                }
                (_, Some(op)) => {
                    flags = self.flags(op.allowed_flags());
                    self.operand()?;
                    self.expect_word("to")?;
                    written = Some(self.ty()?);
                    Op::Cast(op)
                }
                _ if self.peek() == b':' || self.peek() == b'}' => {
                    return ReadError::at(start, "the block before this lacks a terminator");
                }
                _ => return ReadError::at(start, "expected an instruction"),
            },
        };
        Ok(Parsed::Inst(op, written.unwrap_or_else(|| result_type(op, &self.operand_types)), flags))
    }

    fn phi_entries(&mut self, ty: Type) -> Result<()> {
        let mut more = self.peek() == b'[';
        while more {
            self.expect(b'[')?;
            self.operand_of(ty)?;
            self.expect(b',')?;
            self.operand_of(Type::LABEL)?;
            self.expect(b']')?;
            more = self.eat_operand_comma();
        }
        Ok(())
    }

    fn shuffle(&mut self) -> Result<Op> {
        self.operand_list(3)?;
        // In a mask `undef` means `poison`, and is printed so.
        let pick = |pick: Const| if pick.is_undefined() { Const::poison(pick.ty()) } else { pick };
        if let Some(mask) = self.operands[2].as_const() {
            self.operands[2] = match mask.kind() {
                ConstKind::Aggregate(picks) => {
                    Const::new(mask.ty(), ConstKind::Aggregate(&picks.iter().copied().map(pick).collect::<Vec<_>>()))
                }
                _ => pick(mask),
            }
            .into();
        }
        Ok(Op::ShuffleVector)
    }

    fn switch(&mut self) -> Result<Op> {
        self.operand()?;
        self.next_target()?;
        self.expect(b'[')?;
        while !self.eat(b']') {
            self.operand()?;
            self.next_target()?;
        }
        Ok(Op::Switch)
    }

    fn member_path(&mut self) -> Result<MemberPath> {
        let mut indices = smallvec::SmallVec::<u32, 4>::new();
        while self.eat_operand_comma() {
            indices.push(self.number()?);
        }
        if indices.is_empty() { self.expected("an index") } else { Ok(MemberPath::new(&indices)) }
    }

    fn funclet_instruction(&mut self, word: &[u8]) -> Result<Op> {
        self.expect_word(if word.ends_with(b"ret") { "from" } else { "within" })?;
        self.operand_of(Type::TOKEN)?;
        let unwind_target = |parser: &mut Self| {
            parser.expect_word("unwind")?;
            if parser.eat_word("to") {
                parser.expect_word("caller").map(|()| false)
            } else {
                parser.target().map(|()| true)
            }
        };
        match word {
            b"catchswitch" => {
                self.each(b"[]", Self::target)?;
                Ok(Op::CatchSwitch { has_unwind_target: unwind_target(self)? })
            }
            b"catchret" => self.expect_word("to").and_then(|()| self.target()).map(|()| Op::CatchRet),
            b"cleanupret" => unwind_target(self).map(|_| Op::CleanupRet),
            _ => {
                self.each(b"[]", |parser| parser.operand().map(drop))?;
                Ok(if word == b"catchpad" { Op::CatchPad } else { Op::CleanupPad })
            }
        }
    }

    fn alloca(&mut self) -> Result<Parsed> {
        let flags = self.flags(Flags::INALLOCA | Flags::SWIFTERROR);
        let (allocated, mut align, mut space) = (self.ty()?, None, None);
        while self.eat_operand_comma() {
            if self.eat_word("align") {
                align = Some(self.alignment()?);
            } else if self.sees_word("addrspace") {
                space = self.address_space()?;
            } else {
                self.operand()?;
            }
        }
        if self.operands.is_empty() {
            self.push_operand(Const::int(Type::I32, 1).into(), Type::I32);
        }
        let align = align.unwrap_or_else(|| self.context.layout.preferred_align(allocated));
        Ok(Parsed::Inst(Op::Alloca(allocated, align), Type::pointer(space.unwrap_or(0)), flags))
    }

    #[inline(always)]
    fn memory_access(&mut self, word: &[u8]) -> Result<Parsed> {
        let is_plain = matches!(word, b"load" | b"store") && !self.eat_word("atomic");
        let mut flags = Flags::empty();
        flags.set(Flags::WEAK, word == b"cmpxchg" && self.eat_word("weak"));
        flags.set(Flags::VOLATILE, self.eat_word("volatile"));
        let operation = (word == b"atomicrmw")
            .then(|| self.keyword(RmwOp::from_keyword, "an atomic operation such as 'add'"))
            .transpose()?;
        let accessed = match word {
            b"load" => (self.ty()?, self.next_operand()?).0,
            b"store" => (self.operand()?, self.next_operand()?).0,
            b"fence" => Type::I8,
            _ => self.operand_list(if operation.is_some() { 2 } else { 3 }).map(|()| self.operand_types[1])?,
        };

        let mut access = Access::plain(Align::ONE);
        if !is_plain {
            access.scope = self.sync_scope()?;
            access.ordering = Some(self.ordering()?);
        }
        let on_failure = (word == b"cmpxchg").then(|| self.ordering()).transpose()?;
        let layout = &self.parser.context.layout;
        access.align = match self.eat_option("align") {
            true => self.alignment()?,
            false if is_plain => layout.abi_align(accessed),
            false => layout.store_size(accessed).and_then(Align::new).unwrap_or(Align::ONE),
        };
        let op = match (word, operation, on_failure) {
            (_, Some(operation), _) => Op::AtomicRmw(access, operation),
            (_, _, Some(on_failure)) => Op::CmpXchg(access, on_failure),
            (b"load", ..) => return Ok(Parsed::Inst(Op::Load(access), accessed, flags)),
            (b"store", ..) => Op::Store(access),
            _ => Op::Fence(access),
        };
        Ok(Parsed::Inst(op, result_type(op, &self.operand_types), flags))
    }

    fn ordering(&mut self) -> Result<AtomicOrdering> {
        self.keyword(AtomicOrdering::from_keyword, "an atomic ordering such as 'seq_cst'")
    }

    fn sync_scope(&mut self) -> Result<SyncScope> {
        if !self.eat_word("syncscope") {
            return Ok(SyncScope::SYSTEM);
        }
        let name = Symbol::new(self.parenthesised(|parser| parser.string())?);
        SyncScope::named(name).map_or_else(|| self.fail("there are too many synchronisation scopes"), Ok)
    }
}
