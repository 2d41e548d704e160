//! From lines of output to the patterns that check them.
//!
//! In a function, values and metadata nodes become variables and attribute groups any number, so that renumbering
//! breaks no test. In other text, the paths of the test and of `%t` become wildcards.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use regex::bytes::Regex;

use super::outline::{tokens, without_comment};
use crate::lit::SCRATCH_PREFIX;
use crate::lit::script::{KEYWORDS, replaced};

/// A suffix such as `-NEXT`, and a pattern.
pub(super) type Check = (&'static str, Vec<u8>);

pub(super) fn of_function(lines: &[&[u8]]) -> Vec<Check> {
    let lines: Vec<&[u8]> = lines.iter().map(|line| without_comment(line).trim_ascii_end()).collect();
    // A label cannot hold variables, so it ends where the parameters begin.
    let before_name = tokens(lines[0]).take_while(|token| !token.starts_with(b"@")).map(<[u8]>::len).sum::<usize>();
    let name = tokens(&lines[0][before_name..]).take(2).map(<[u8]>::len).sum::<usize>();
    let (label, parameters) = lines[0].split_at(before_name + name);

    let results = lines[1..].iter().filter_map(|line| tokens(line.trim_ascii_start()).next());
    let named_parameters =
        tokens(parameters).zip(tokens(parameters).skip(1)).filter(|(_, next)| matches!(*next, b"," | b")"));
    let values = results.chain(named_parameters.map(|(name, _)| name)).filter(|token| token.starts_with(b"%"));
    let mut names = Names { values: values.collect(), variables: HashMap::new(), taken: HashSet::new() };

    let mut checks = vec![("-LABEL", escaped(label))];
    checks.extend((!parameters.is_empty()).then(|| ("-SAME", names.generalised(parameters))));
    checks.extend(in_sequence(&lines[1..], true).map(|(suffix, line)| (suffix, names.generalised(line))));
    checks
}

pub(super) fn of_text(lines: &[&[u8]], test: &Path) -> Vec<Check> {
    let folder = std::path::absolute(test).ok().and_then(|test| Some(test.parent()?.to_owned())).unwrap_or_default();
    let [folder, temporary] =
        [folder, std::env::temp_dir().join(SCRATCH_PREFIX)].map(|path| regex::escape(&path.to_string_lossy()));
    let paths = Regex::new(&format!("{temporary}[[:alnum:]]+|{folder}")).expect("the paths are escaped");
    let pattern =
        |line: &[u8]| paths.split(line.trim_ascii_end()).map(escaped).collect::<Vec<_>>().join(&b"{{.*}}"[..]);
    in_sequence(lines, false).map(|(suffix, line)| (suffix, pattern(line))).collect()
}

/// The lines that hold something, each with `-NEXT` if the one before it does too.
fn in_sequence<'a>(lines: &[&'a [u8]], mut follows: bool) -> impl Iterator<Item = (&'static str, &'a [u8])> {
    lines.iter().filter_map(move |&line| {
        let has_text = !line.trim_ascii().is_empty();
        let suffix = if std::mem::replace(&mut follows, has_text) { "-NEXT" } else { "" };
        has_text.then_some((suffix, line))
    })
}

struct Names<'a> {
    values: HashSet<&'a [u8]>,
    variables: HashMap<&'a [u8], String>,
    taken: HashSet<String>,
}

impl<'a> Names<'a> {
    fn generalised(&mut self, line: &'a [u8]) -> Vec<u8> {
        let (mut pattern, mut literal) = (Vec::new(), Vec::new());
        for token in tokens(line) {
            let block = match token {
                [b'%', ..] if self.values.contains(token) => self.variable(token, "TMP", "%.*"),
                [b'!', b'0'..=b'9', ..] => self.variable(token, "META", "![0-9]+"),
                [b'#', b'0'..=b'9', ..] => "#{{[0-9]+}}".to_owned(),
                _ => {
                    literal.extend(token);
                    continue;
                }
            };
            pattern.extend(escaped(&std::mem::take(&mut literal)));
            pattern.extend(block.bytes());
        }
        pattern.extend(escaped(&literal));
        pattern
    }

    /// `stem` begins the variable's name if the token's is a number.
    fn variable(&mut self, token: &'a [u8], stem: &str, regex: &str) -> String {
        if let Some(name) = self.variables.get(token) {
            return format!("[[{name}]]");
        }
        let letter = |byte: &u8| if byte.is_ascii_alphanumeric() { char::from(byte.to_ascii_uppercase()) } else { '_' };
        let mut name: String = token[1..].iter().map(letter).collect();
        if !name.starts_with(|first: char| !first.is_ascii_digit()) {
            name.insert_str(0, stem);
        }
        while !self.taken.insert(name.clone()) {
            name.push('_');
        }
        format!("[[{}:{regex}]]", self.variables.entry(token).or_insert(name))
    }
}

/// Hides what FileCheck or the runner would take for their own syntax.
fn escaped(text: &[u8]) -> Vec<u8> {
    let mut pattern = Vec::new();
    for index in 0..text.len() {
        match &text[index..] {
            [b'{', b'{', ..] | [b'{', b'[', b'[', ..] => pattern.extend(b"{{[{]}}"),
            [b'[', b'[', ..] => pattern.extend(br"{{\[}}"),
            rest => pattern.push(rest[0]),
        }
    }
    KEYWORDS.into_iter().fold(pattern, |pattern, keyword| {
        let (word, mark) = keyword.split_at(keyword.len() - 1);
        replaced(&pattern, keyword.as_bytes(), [word, "{{[", mark, "]}}"].concat().as_bytes())
    })
}
