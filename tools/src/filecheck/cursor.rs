//! Reading a piece of the test, with errors that point into it.

/// How deeply parentheses may nest.
const MAX_DEPTH: usize = 64;

/// Something in the test that cannot be understood.
#[derive(Debug)]
pub(super) struct Malformed {
    pub(super) offset: usize,
    pub(super) message: String,
}

pub(super) type Parsed<T> = Result<T, Malformed>;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    rest: &'a [u8],
    offset: usize,
    depth: usize,
}

fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

impl<'a> Cursor<'a> {
    /// `offset` is where `text` stands in its file.
    pub(super) fn new(text: &'a [u8], offset: usize) -> Self {
        Self { rest: text, offset, depth: 0 }
    }

    pub(super) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub(super) fn offset(&self) -> usize {
        self.offset
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.rest.first().copied()
    }

    pub(super) fn starts_with(&self, text: &str) -> bool {
        self.rest.starts_with(text.as_bytes())
    }

    /// Splits off the next `length` bytes.
    pub(super) fn take(&mut self, length: usize) -> Self {
        let (taken, rest) = self.rest.split_at(length);
        let front = Self { rest: taken, ..*self };
        (self.rest, self.offset) = (rest, self.offset + length);
        front
    }

    /// Splits off what stands before `separator`, if there is one, and skips that.
    pub(super) fn take_until(&mut self, separator: &str) -> Option<Self> {
        let length = self.rest.windows(separator.len()).position(|window| window == separator.as_bytes())?;
        let front = self.take(length);
        self.take(separator.len());
        Some(front)
    }

    pub(super) fn take_while(&mut self, belongs: impl Fn(u8) -> bool) -> &'a [u8] {
        self.take(self.rest.iter().position(|&byte| !belongs(byte)).unwrap_or(self.rest.len())).rest
    }

    pub(super) fn next(&mut self) -> Option<u8> {
        self.peek().inspect(|_| _ = self.take(1))
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        self.starts_with(text).then(|| self.take(text.len())).is_some()
    }

    pub(super) fn skip_blanks(&mut self) -> &mut Self {
        self.take_while(is_blank);
        self
    }

    pub(super) fn drop_final_blanks(&mut self) {
        self.rest = &self.rest[..self.rest.iter().rposition(|&byte| !is_blank(byte)).map_or(0, |last| last + 1)];
    }

    /// A decimal number; one that is too large counts as `u32::MAX`.
    pub(super) fn count(&mut self) -> Option<usize> {
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        let append = |count: u32, digit: &u8| count.saturating_mul(10).saturating_add(u32::from(digit - b'0'));
        (!digits.is_empty()).then(|| digits.iter().fold(0, append) as usize)
    }

    /// A variable's name, with its `$` if it has one.
    pub(super) fn name(&mut self) -> Parsed<&'a str> {
        let mut start = *self;
        self.eat("$");
        match self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            [] | [b'0'..=b'9', ..] => start.fail("expected the name of a variable"),
            _ => Ok(str::from_utf8(start.take(self.offset - start.offset).rest).expect("a name is ASCII")),
        }
    }

    pub(super) fn open_parenthesis(&mut self) -> Parsed<()> {
        if self.depth == MAX_DEPTH {
            return self.fail("parentheses are nested too deeply");
        }
        self.depth += 1;
        self.next();
        Ok(())
    }

    pub(super) fn close_parenthesis(&mut self, opening: Self) -> Parsed<()> {
        self.depth -= 1;
        if self.eat(")") { Ok(()) } else { opening.fail("this '(' is never closed") }
    }

    pub(super) fn expect_end(&self, of: &str) -> Parsed<()> {
        if self.is_empty() { Ok(()) } else { self.fail(format!("expected the end of {of}")) }
    }

    pub(super) fn fail<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err(Malformed { offset: self.offset, message: message.into() })
    }
}
