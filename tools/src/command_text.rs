//! Pipelines and commands as the text that a user types.

use std::borrow::Cow;
use std::path::PathBuf;

use mini_pm::{Checks, Options};

/// The outermost elements of a pipeline: `a,loop(b,c) d<x>` has three.
pub(crate) fn elements(pipeline: &str) -> Vec<String> {
    let (mut elements, mut depth, mut is_open) = (Vec::<String>::new(), 0, false);
    for character in pipeline.chars() {
        if depth == 0 && (character == ',' || character.is_whitespace()) {
            is_open = false;
            continue;
        }
        match elements.last_mut() {
            Some(element) if is_open || "(<".contains(character) => {
                element.push(if character.is_whitespace() { ' ' } else { character })
            }
            _ => elements.push(character.into()),
        }
        depth += i32::from("(<".contains(character)) - i32::from(")>".contains(character));
        is_open = depth > 0 || !")>".contains(character);
    }
    elements
}

/// `word` as a shell must be given it.
pub(crate) fn quoted(word: &str) -> Cow<'_, str> {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.,/=+:@".contains(c));
    if is_plain { word.into() } else { shlex::try_quote(word).unwrap_or_default() }
}

pub(crate) fn passes_option(pipeline: &str) -> String {
    format!("-passes={}", quoted(pipeline))
}

/// The options that decide whether a pipeline fails.
pub(crate) fn checking(options: &Options) -> String {
    check_option(options.checks) + if options.debugify_each { " -debugify-each" } else { "" }
}

fn check_option(checks: Checks) -> String {
    let Checks { ir, analyses, debug_invariance, behaviour, variables } = checks;
    let all = [
        ("ir", ir),
        ("analyses", analyses),
        ("debug-invariance", debug_invariance),
        ("behaviour", behaviour),
        ("variables", variables),
    ];
    match all.iter().filter(|check| check.1).map(|check| check.0).collect::<Vec<_>>() {
        names if names.is_empty() => "-check=none".into(),
        names if names.len() == all.len() => "-check=all".into(),
        names => format!("-check={}", names.join(",")),
    }
}

/// The running driver as the user named it. An alias such as `mini-explore` stands for the `mini-opt` beside it.
pub(crate) fn driver() -> PathBuf {
    let path = PathBuf::from(std::env::args_os().next().unwrap_or_else(|| "mini-opt".into()));
    let is_alias = path.file_stem().is_some_and(|name| name == "mini-explore" || name == "mini-reduce");
    if is_alias { path.with_file_name("mini-opt") } else { path }
}

#[cfg(test)]
mod tests {
    use super::{elements, quoted};

    #[test]
    fn splits_only_between_outermost_elements() {
        assert_eq!(elements(" a,loop (b, c)d<x;y> ,\n e"), ["a", "loop(b, c)", "d<x;y>", "e"]);
        assert_eq!(elements("repeat<2>(a,b)"), ["repeat<2>(a,b)"]);
        assert!(elements("").is_empty());
    }

    #[test]
    fn quotes_what_a_shell_would_act_on() {
        assert_eq!(quoted("a,b-c"), "a,b-c");
        assert_eq!(quoted("default<O2>"), "'default<O2>'");
        assert_eq!(quoted("$(x) y"), "'$(x) y'");
    }
}
