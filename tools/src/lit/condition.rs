//! The conditions of `REQUIRES:`, `UNSUPPORTED:` and `XFAIL:`: features joined by `&&`, `||`, `!` and parentheses.

use regex::Regex;

use super::Settings;

const MAX_DEPTH: usize = 64;

pub(super) fn holds(condition: &str, settings: &Settings) -> Result<bool, String> {
    let mut parser = Parser { rest: condition.trim(), settings };
    let value = parser.any(0).filter(|_| parser.rest.is_empty());
    value.ok_or_else(|| format!("'{}' is not a condition", condition.trim()))
}

struct Parser<'a> {
    rest: &'a str,
    settings: &'a Settings,
}

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn any(&mut self, depth: usize) -> Option<bool> {
        let mut value = self.all(depth)?;
        while self.eat("||") {
            value |= self.all(depth)?;
        }
        Some(value)
    }

    fn all(&mut self, depth: usize) -> Option<bool> {
        let mut value = self.operand(depth)?;
        while self.eat("&&") {
            value &= self.operand(depth)?;
        }
        Some(value)
    }

    fn operand(&mut self, depth: usize) -> Option<bool> {
        if depth == MAX_DEPTH {
            None
        } else if self.eat("!") {
            self.operand(depth + 1).map(|value| !value)
        } else if self.eat("(") {
            self.any(depth + 1).filter(|_| self.eat(")"))
        } else if self.eat("*") {
            Some(true)
        } else {
            self.feature()
        }
    }

    /// A name, in which `{{regex}}` may stand.
    fn feature(&mut self) -> Option<bool> {
        let (start, mut regex) = (self.rest, String::new());
        loop {
            let length = self.rest.find(|next: char| !next.is_alphanumeric() && !"-+=._".contains(next));
            let (text, rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
            regex += &regex::escape(text);
            self.rest = rest;
            let Some((inside, rest)) = rest.strip_prefix("{{").and_then(|rest| rest.split_once("}}")) else { break };
            regex += &format!("(?:{inside})");
            self.rest = rest;
        }
        let name = &start[..start.len() - self.rest.len()];
        self.rest = self.rest.trim_start();
        let mut features = host_features().into_iter().chain(self.settings.features.iter().cloned());
        match name {
            "" => None,
            _ if name.contains("{{") => {
                Regex::new(&format!("^{regex}$")).ok().map(|regex| features.any(|feature| regex.is_match(&feature)))
            }
            "false" => Some(false),
            _ => Some(features.any(|feature| feature == name) || self.settings.has_program(name)),
        }
    }
}

fn host_features() -> [String; 5] {
    use std::env::consts::{ARCH, OS};
    let (system, platform) = match OS {
        "linux" => (OS, "unknown-linux-gnu".to_owned()),
        "macos" => ("darwin", "apple-darwin".to_owned()),
        "windows" => (OS, "pc-windows-msvc".to_owned()),
        _ => (OS, format!("unknown-{OS}")),
    };
    let target = format!("target={ARCH}-{platform}");
    ["true".to_owned(), "native".to_owned(), format!("system-{system}"), format!("{ARCH}-{system}"), target]
}
