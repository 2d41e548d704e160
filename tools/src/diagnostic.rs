//! Errors that point at a place in some text.

use std::fmt;

/// How much of a long line is shown on each side of the caret.
const WINDOW: usize = 100;

/// Prints as `file:line:column: error: message`, the line, and a caret.
pub(crate) struct Diagnostic<'a> {
    pub(crate) file: &'a str,
    pub(crate) text: &'a [u8],
    pub(crate) offset: usize,
    pub(crate) level: &'a str,
    pub(crate) message: &'a str,
}

impl<'a> Diagnostic<'a> {
    pub(crate) fn error(file: &'a str, text: &'a [u8], offset: usize, message: &'a str) -> Self {
        Self { file, text, offset, level: "error", message }
    }
}

impl fmt::Display for Diagnostic<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (before, after) = self.text.split_at(self.offset.min(self.text.len()));
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        let before = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let after = after.split(|&byte| byte == b'\n' || byte == b'\r').next().unwrap_or_default();
        writeln!(formatter, "{}:{line}:{}: {}: {}", self.file, before.len() + 1, self.level, self.message)?;

        // Control characters would move the caret, or worse, so they are not passed on.
        let printable = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace(char::is_control, " ");
        let ellipsis = |part: &[u8]| if part.len() > WINDOW { "..." } else { "" };
        let left = format!("{}{}", ellipsis(before), printable(&before[before.len().saturating_sub(WINDOW)..]));
        writeln!(formatter, "{left}{}{}", printable(&after[..after.len().min(WINDOW)]), ellipsis(after))?;
        write!(formatter, "{}^", " ".repeat(left.chars().count()))
    }
}
