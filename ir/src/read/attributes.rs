//! Attributes and calling conventions. Any word that cannot be something else is taken for an attribute.

use std::cell::RefCell;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::Result;
use super::attribute_arguments::function_set;
use super::constants::begins_constant;
use super::parser::{Lists, Parser};
use super::scan::find_any;
use super::types::begins_type;
use crate::attributes::{AttrSet, Attribute};
use crate::intern::Symbol;
use crate::layout::Align;

/// The longest text of attributes that is remembered.
const MAX_SPELLING: usize = 128;

/// Words that can follow a function's attributes.
const AFTER_FUNCTION_ATTRIBUTES: [&str; 9] =
    ["to", "align", "section", "partition", "comdat", "gc", "prefix", "prologue", "personality"];

impl Parser<'_> {
    /// The attributes of a parameter, an argument or a result.
    #[inline]
    pub(super) fn value_attributes(&mut self) -> Result<AttrSet> {
        match self.peek() {
            b'a'..=b'z' | b'"' => self.remembered_attributes(),
            _ => Ok(AttrSet::EMPTY),
        }
    }

    /// A few spellings make up nearly all, so each is read only once.
    ///
    /// What is looked up runs to the first byte that could begin something that differs from module to module. It
    /// counts only if the attributes and the token after them lie within it.
    fn remembered_attributes(&mut self) -> Result<AttrSet> {
        /// Each text with its attributes and their length.
        type Spellings = HashMap<Box<[u8]>, (AttrSet, usize)>;
        thread_local!(static SPELLINGS: RefCell<Spellings> = RefCell::default());
        let (start, near) = (self.at, &self.rest()[..self.rest().len().min(MAX_SPELLING)]);
        let Some(spelling) = find_any(near, *b"%@,\"\n").map(|end| &near[..=end]) else { return self.attribute_list() };
        if let Some((set, length)) = SPELLINGS.with_borrow(|known| known.get(spelling).copied()) {
            if length > 0 {
                self.advance(length);
            }
            return Ok(set);
        }
        let set = self.attribute_list()?;
        if self.at < start + spelling.len() {
            SPELLINGS
                .with_borrow_mut(|known| known.insert(spelling.into(), (set, self.last_end.saturating_sub(start))));
        }
        Ok(set)
    }

    fn attribute_list(&mut self) -> Result<AttrSet> {
        let mut attributes = SmallVec::<Attribute, 8>::new();
        loop {
            let word = self.peek_word();
            let is_word = word.first().is_some_and(u8::is_ascii_lowercase) && word != b"addrspace";
            if !(self.peek() == b'"' || word == b"noundef" || is_word && !begins_type(word) && !begins_constant(word)) {
                return Ok(AttrSet::new(&attributes));
            }
            attributes.push(self.attribute()?);
        }
    }

    /// The attributes after a parameter list, with those of any groups that they name.
    pub(super) fn function_attributes(&mut self) -> Result<AttrSet> {
        let (mut inline, mut groups) = (SmallVec::<Attribute, 8>::new(), SmallVec::<AttrSet, 2>::new());
        loop {
            if self.peek() == b'#' && self.peek_at(1).is_ascii_digit() {
                self.advance(1);
                // LLVM, too, takes an undefined group for an empty one.
                groups.extend(self.scope.attribute_groups.get(&self.number()?).copied());
            } else if self.peek() == b'"'
                || self.peek().is_ascii_lowercase() && self.is_function_attribute(self.peek_word())
            {
                inline.push(self.attribute()?);
            } else {
                break;
            }
        }
        Ok(match (&inline[..], &groups[..]) {
            ([], []) => AttrSet::EMPTY,
            ([], &[group]) => group,
            _ => {
                inline.extend(groups.iter().flat_map(|group| group.attributes()).copied());
                function_set(&inline)
            }
        })
    }

    /// After a call comes the next instruction, so an unknown word counts only on the same line.
    fn is_function_attribute(&self, word: &[u8]) -> bool {
        (self.continues_line() || Attribute::is_known(word))
            && !AFTER_FUNCTION_ATTRIBUTES.iter().any(|other| other.as_bytes() == word)
            && !super::instructions::begins_instruction(word)
    }

    pub(super) fn attribute_group(&mut self) -> Result<(u32, AttrSet)> {
        self.expect_word("attributes")?;
        self.expect(b'#')?;
        let number = self.number()?;
        self.expect(b'=')?;
        let set = self.attributes_in_braces()?;
        self.expect_end()?;
        Ok((number, set))
    }

    pub(super) fn attributes_in_braces(&mut self) -> Result<AttrSet> {
        self.expect(b'{')?;
        let mut attributes = Vec::new();
        while !self.eat(b'}') {
            attributes.push(self.attribute()?);
        }
        Ok(function_set(&attributes))
    }

    fn attribute(&mut self) -> Result<Attribute> {
        if self.peek() == b'"' {
            let key = Symbol::new(self.string()?);
            return Ok(Attribute::Text(
                key,
                Symbol::new(if self.eat(b'=') { self.string()? } else { Default::default() }),
            ));
        }
        let word =
            self.keyword(|word| word.first().is_some_and(u8::is_ascii_alphabetic).then_some(word), "an attribute")?;
        let name = Symbol::new(word);
        Ok(match (word, self.peek()) {
            (b"nocapture", _) => Attribute::Call(Symbol::new("captures"), Symbol::new("none")),
            (b"align" | b"alignstack", b'(') => Attribute::Number(name, self.parenthesised(Self::alignment)?.bytes()),
            (b"align" | b"alignstack", _) => {
                self.eat(b'=');
                Attribute::Number(name, self.alignment()?.bytes())
            }
            (b"dereferenceable" | b"dereferenceable_or_null", _) => {
                Attribute::Number(name, self.parenthesised(|parser| parser.number())?)
            }
            (b"byval" | b"byref" | b"sret" | b"inalloca" | b"preallocated" | b"elementtype", _) => {
                Attribute::Typed(name, self.parenthesised(Self::result_type)?)
            }
            (b"uwtable", b'(') => match self.parenthesised(|parser| Ok(parser.word()))? {
                b"async" => Attribute::Word(name),
                b"sync" => Attribute::Call(name, Symbol::new("sync")),
                _ => return super::ReadError::at(self.last_end - 1, "expected 'sync' or 'async'"),
            },
            (_, b'(') => Attribute::Call(name, self.attribute_arguments(word)?),
            (b"memory" | b"captures" | b"range" | b"nofpclass" | b"initializes" | b"allocsize" | b"allockind", _) => {
                return self.expected("'('");
            }
            _ => Attribute::Word(name),
        })
    }

    /// What the parentheses hold, with each stretch of white space as one space.
    pub(super) fn group_text(&mut self) -> Result<Symbol> {
        let words: SmallVec<&[u8], 8> =
            self.skip_group()?.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect();
        Ok(Symbol::new(words.join(&b' ')))
    }

    #[inline]
    pub(super) fn alignment(&mut self) -> Result<Align> {
        let start = self.at;
        Align::new(self.number()?)
            .map_or_else(|| super::ReadError::at(start, "an alignment is a power of two up to 2^32"), Ok)
    }

    pub(super) fn calling_convention(&mut self) -> Result<Option<Symbol>> {
        const FAMILIES: [&str; 6] = ["amdgpu_", "ptx_", "spir_", "aarch64_", "riscv_", "cheriot_"];
        let word = self.peek_word();
        let is_numbered = matches!(word, [b'c', b'c', b'0'..=b'9', ..]);
        if !(word.ends_with(b"cc")
            || is_numbered
            || word.contains(&b'_') && FAMILIES.iter().any(|family| word.starts_with(family.as_bytes())))
        {
            return Ok(None);
        }
        self.advance(word.len());
        Ok(match word {
            b"ccc" => None,
            b"cc" => Some(Symbol::new(format!("cc{}", self.number::<u32>()?))),
            b"riscv_vls_cc" if self.peek() == b'(' => {
                Some(Symbol::new(format!("riscv_vls_cc({})", self.group_text()?)))
            }
            _ => Some(Symbol::new(word)),
        })
    }
}
