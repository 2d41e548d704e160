//! Lexing on demand: the parser asks for the token that it expects, so none is ever built or stored.

use std::borrow::Cow;

use super::scan::{find_any, is_word_byte, short_decimal, space_length, word_length};
use super::{ReadError, Result};

/// Whether each byte is white space, or may begin a comment.
const MAY_BE_SKIPPED: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = matches!(byte, b' ' | b'\n' | b'\t' | b'\r' | b';' | b'/');
        byte += 1;
    }
    table
};

#[inline(always)]
fn begins_token(byte: u8) -> bool {
    !MAY_BE_SKIPPED[usize::from(byte)]
}

/// What follows a sigil, as written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum RawName<'a> {
    Named(Cow<'a, [u8]>),
    Numbered(u32),
}

impl RawName<'_> {
    pub(super) fn interned(&self) -> crate::Ident {
        match self {
            Self::Named(name) => crate::Ident::Named(crate::Symbol::new(name)),
            Self::Numbered(number) => crate::Ident::Numbered(*number),
        }
    }
}

/// Always stands at the start of a token, or at the end of the text.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub(super) text: &'a [u8],
    pub(super) at: usize,
    /// Where the previous token ended.
    pub(super) last_end: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a [u8], at: usize) -> Self {
        let mut cursor = Self { text, at, last_end: at };
        cursor.advance(0);
        cursor
    }

    /// Steps over a token of `length` bytes, and the space and comments after it.
    #[inline(always)]
    pub(super) fn advance(&mut self, length: usize) {
        let end = self.at + length;
        self.last_end = end;
        self.at = match self.text.get(end..end + 2) {
            Some(&[b' ', next]) if begins_token(next) => end + 1,
            Some(&[next, _]) if begins_token(next) => end,
            _ => next_token(self.text, end),
        };
    }

    /// The cursor stops at a comment only if that has no end.
    pub(super) fn refuse_open_comment(&self) -> Result<()> {
        if self.rest().starts_with(b"/*") { self.fail("this comment is never closed") } else { Ok(()) }
    }

    #[inline]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    /// Zero at the end.
    #[inline]
    pub(super) fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline]
    pub(super) fn peek_at(&self, ahead: usize) -> u8 {
        self.text.get(self.at + ahead).copied().unwrap_or(0)
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    /// Whether the next token is on the same line as the previous one.
    pub(super) fn continues_line(&self) -> bool {
        !self.text[self.last_end..self.at].iter().any(|byte| matches!(byte, b'\n' | b'\r'))
    }

    #[cold]
    pub(super) fn fail<T>(&self, message: impl Into<String>) -> Result<T> {
        ReadError::at(self.at, message)
    }

    /// Something missing at the end of a line is reported there, not at whatever begins the next.
    #[cold]
    pub(super) fn expected<T>(&self, what: &str) -> Result<T> {
        let at = if self.continues_line() && !self.is_at_end() { self.at } else { self.last_end };
        ReadError::at(at, format!("expected {what}"))
    }

    #[cold]
    fn lacks(&self, punctuation: u8) -> Result<()> {
        self.expected(&format!("'{}'", punctuation as char))
    }

    #[inline(always)]
    pub(super) fn eat(&mut self, punctuation: u8) -> bool {
        let found = self.peek() == punctuation;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { self.lacks(punctuation) }
    }

    /// The keyword or number that comes next; empty if there is none.
    #[inline]
    pub(super) fn peek_word(&self) -> &'a [u8] {
        let rest = self.rest();
        &rest[..word_length(rest)]
    }

    #[inline]
    pub(super) fn word(&mut self) -> &'a [u8] {
        let word = self.peek_word();
        if !word.is_empty() {
            self.advance(word.len());
        }
        word
    }

    #[inline(always)]
    pub(super) fn sees_word(&self, word: &str) -> bool {
        self.rest().starts_with(word.as_bytes()) && !is_word_byte(self.peek_at(word.len()))
    }

    #[inline(always)]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let found = self.sees_word(word);
        if found {
            self.advance(word.len());
        }
        found
    }

    #[inline(always)]
    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected(&format!("'{word}'")) }
    }

    /// Takes the next word if `recognise` does.
    #[inline]
    pub(super) fn eat_keyword<T>(&mut self, recognise: impl FnOnce(&'a [u8]) -> Option<T>) -> Option<T> {
        let word = self.peek_word();
        recognise(word).inspect(|_| self.advance(word.len()))
    }

    #[inline]
    pub(super) fn keyword<T>(&mut self, recognise: impl FnOnce(&'a [u8]) -> Option<T>, what: &str) -> Result<T> {
        self.eat_keyword(recognise).map_or_else(|| self.expected(what), Ok)
    }

    /// Takes a comma only if `word` follows it, and the word too.
    #[inline(always)]
    pub(super) fn eat_option(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.eat(b',') && ahead.eat_word(word);
        *self = if found { ahead } else { *self };
        found
    }

    /// Takes a comma unless it introduces a metadata attachment.
    #[inline(always)]
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        let mut ahead = *self;
        let found = ahead.eat(b',') && ahead.peek() != b'!';
        *self = if found { ahead } else { *self };
        found
    }

    #[inline(always)]
    pub(super) fn number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let (number, length) = match short_decimal(self.rest()) {
            Some((number, length)) => (number.into(), length),
            None => self.peek_long_number()?,
        };
        let Ok(number) = T::try_from(number) else { return self.fail("this number is too large") };
        self.advance(length);
        Ok(number)
    }

    #[cold]
    fn peek_long_number(&self) -> Result<(u64, usize)> {
        let word = self.peek_word();
        parse_unsigned(word).map_or_else(|| self.expected("an unsigned number"), |number| Ok((number, word.len())))
    }

    pub(super) fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        let [b'"', rest @ ..] = self.rest() else { return self.expected("a string") };
        let plain = find_any(rest, *b"\"\\").filter(|&length| rest[length] == b'"');
        let Some(length) = plain.or_else(|| memchr::memchr(b'"', rest)) else {
            return self.fail("this string is never closed");
        };
        self.advance(length + 2);
        Ok(if plain.is_some() { rest[..length].into() } else { unescape(&rest[..length]).into() })
    }

    /// The name after the sigil that the cursor stands at.
    #[inline(always)]
    pub(super) fn sigil_name(&mut self) -> Result<RawName<'a>> {
        self.at += 1;
        self.name()
    }

    #[inline(always)]
    pub(super) fn name(&mut self) -> Result<RawName<'a>> {
        if self.peek().is_ascii_digit()
            && let Some((number, length)) = short_decimal(self.rest())
        {
            self.advance(length);
            return Ok(RawName::Numbered(number));
        }
        match self.peek_word() {
            word @ [first, ..] if !first.is_ascii_digit() => {
                self.advance(word.len());
                Ok(RawName::Named(word.into()))
            }
            word => self.unusual_name(word),
        }
    }

    #[inline(never)]
    fn unusual_name(&mut self, word: &[u8]) -> Result<RawName<'a>> {
        match word {
            [] if self.peek() == b'"' => Ok(RawName::Named(self.string()?)),
            [] => self.fail("expected a name"),
            _ if word.iter().all(u8::is_ascii_digit) => Ok(RawName::Numbered(self.number()?)),
            _ => Ok(RawName::Named(self.word().into())),
        }
    }

    /// The name of an attachment or of named metadata, after the `!` that the cursor stands at.
    #[inline]
    pub(super) fn metadata_name(&mut self) -> Cow<'a, [u8]> {
        let rest = &self.rest()[1..];
        let plain = word_length(rest);
        let mut length = plain;
        while rest.get(length) == Some(&b'\\') {
            length += 1 + word_length(&rest[length + 1..]);
        }
        self.advance(1 + length);
        if length == plain { rest[..length].into() } else { unescape(&rest[..length]).into() }
    }

    #[inline]
    pub(super) fn sees_metadata_name(&self) -> bool {
        let first = self.peek_at(1);
        self.peek() == b'!' && (is_word_byte(first) || first == b'\\') && !first.is_ascii_digit()
    }

    /// Steps over the bracket that the cursor stands at and all up to its partner, and returns what is between.
    pub(super) fn skip_group(&mut self) -> Result<&'a [u8]> {
        let (start, open) = (self.at, self.peek());
        let close = if open == b'(' { b')' } else { open + 2 };
        let mut depth = 0usize;
        while let Some(found) = find_any(self.rest(), [open, close, b'"', b';', b'/']) {
            self.at += found;
            match self.peek() {
                b'"' => {
                    let length = memchr::memchr(b'"', &self.rest()[1..]);
                    self.at += length.map_or_else(|| self.fail("this string is never closed"), Ok)? + 2;
                }
                b';' | b'/' if let Some(length) = comment_length(self.rest()) => self.at += length,
                b'/' => self.at += self.refuse_open_comment().map(|()| 1)?,
                byte => {
                    depth = if byte == open { depth + 1 } else { depth - 1 };
                    if depth == 0 {
                        let inside = &self.text[start + 1..self.at];
                        self.advance(1);
                        return Ok(inside);
                    }
                    self.at += 1;
                }
            }
        }
        ReadError::at(start, format!("this '{}' is never closed", open as char))
    }
}

/// Where the first token from `at` on begins.
#[inline(never)]
fn next_token(text: &[u8], at: usize) -> usize {
    match text.get(at..at + 4) {
        Some(&[b'\n', b' ', b' ', next]) if begins_token(next) => at + 3,
        Some(&[b'\n', next, ..]) if begins_token(next) => at + 1,
        _ => skip_space(text, at),
    }
}

#[inline(never)]
fn skip_space(text: &[u8], mut at: usize) -> usize {
    loop {
        at += space_length(&text[at..]);
        let Some(length) = comment_length(&text[at..]) else { return at };
        at += length;
    }
}

#[inline(always)]
fn comment_length(text: &[u8]) -> Option<usize> {
    #[cold]
    fn of_block_comment(rest: &[u8]) -> Option<usize> {
        memchr::memmem::find(rest, b"*/").map(|end| end + 4)
    }
    match text {
        [b';', ..] => Some(find_any(text, *b"\n\r").unwrap_or(text.len())),
        [b'/', b'*', rest @ ..] => of_block_comment(rest),
        _ => None,
    }
}

#[inline]
pub(super) fn parse_unsigned(word: &[u8]) -> Option<u64> {
    if let Some(digits) = word.strip_prefix(b"u0x") {
        return u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    }
    let digit = |number: u64, byte: &u8| number.checked_mul(10)?.checked_add(char::from(*byte).to_digit(10)?.into());
    word.iter().try_fold(0, digit).filter(|_| !word.is_empty())
}

fn unescape(mut text: &[u8]) -> Vec<u8> {
    let hex = |digit: u8| char::from(digit).to_digit(16).unwrap_or(0) as u8;
    let mut bytes = Vec::with_capacity(text.len());
    loop {
        let (byte, rest) = match text {
            [] => return bytes,
            [b'\\', b'\\', rest @ ..] => (b'\\', rest),
            [b'\\', high, low, rest @ ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (hex(*high) << 4 | hex(*low), rest)
            }
            [byte, rest @ ..] => (*byte, rest),
        };
        bytes.push(byte);
        text = rest;
    }
}
