//! The `FUNCTION:NAME` of `-explain-var`, and the variables that it names.

use std::collections::BTreeSet;
use std::str::FromStr;

use mini_ir::metadata::schema::Key;
use mini_ir::metadata::{Md, Metadata};
use mini_ir::{Function, GlobalId, Module};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{source, words};

/// How many of a function's variables an error lists.
const MAX_LISTED: usize = 20;

#[derive(Clone)]
pub(crate) struct Query {
    function: String,
    variable: String,
}

impl FromStr for Query {
    type Err = &'static str;

    /// A function's name may hold colons; a variable's cannot.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (function, variable) = text.rsplit_once(':').unwrap_or_default();
        // The reports shorten long template arguments to `<...>`.
        let function = function.trim_start_matches('@').trim_end_matches("<...>");
        if function.is_empty() || variable.is_empty() {
            return Err("expected a function and one of its variables, such as main:argc");
        }
        Ok(Self { function: function.to_owned(), variable: variable.to_owned() })
    }
}

/// Overloads, template instances and shadowing can give several variables the same name.
pub(super) struct Matches {
    pub(super) variables: FxHashSet<Md>,
    /// The functions that hold them, as their own or inlined, in order.
    pub(super) functions: Vec<GlobalId>,
}

/// The subprograms that a function has code or records of, each with the variables that those records are about.
fn subprograms(metadata: &Metadata, function: &Function) -> FxHashMap<Md, Vec<Md>> {
    let info = function.debug();
    let mut found: FxHashMap<Md, Vec<Md>> = info.subprogram().map(|own| (own, Vec::new())).into_iter().collect();
    let frames = function.code().all_insts().flat_map(|inst| metadata.frames(info.location(inst)));
    for subprogram in frames.filter_map(|frame| metadata.subprogram(metadata.location(frame)?.scope)) {
        found.entry(subprogram).or_default();
    }
    for node in info.records().map(|id| info[id].subject).filter(|&node| source::is_named_variable(metadata, node)) {
        if let Some(subprogram) = metadata.subprogram(node) {
            found.entry(subprogram).or_default().push(node);
        }
    }
    found
}

/// The source name, with and without template arguments, and the linkage name.
fn spellings(metadata: &Metadata, subprogram: Md) -> impl Iterator<Item = &'static str> {
    let name = source::text_field(metadata, subprogram, Key::Name);
    let template = name.and_then(|name| name.split_once('<')).map(|(template, _)| template);
    let template = template.filter(|&template| template != "operator");
    [name, template, source::text_field(metadata, subprogram, Key::LinkageName)].into_iter().flatten()
}

impl Query {
    /// The error is a message for the user.
    pub(super) fn find(&self, module: &Module) -> Result<Matches, String> {
        if !source::has_debug_info(module) {
            return Err(words::NO_DEBUG_INFO.to_owned());
        }
        let metadata = &*module.context.metadata;
        let contents: Vec<_> = module.functions.par_iter().map(|function| subprograms(metadata, function)).collect();
        let mut matches = Matches { variables: FxHashSet::default(), functions: Vec::new() };
        let (mut function_names, mut variable_names) = (FxHashSet::default(), BTreeSet::new());
        let mut is_function_known = false;
        for (function, subprograms) in module.functions.iter().zip(contents) {
            let has_symbol = module.context.globals[function.id].name.to_string() == self.function;
            is_function_known |= has_symbol;
            for (subprogram, recorded) in subprograms {
                function_names.extend(spellings(metadata, subprogram));
                if !(has_symbol && function.debug().subprogram() == Some(subprogram))
                    && spellings(metadata, subprogram).all(|name| name != self.function)
                {
                    continue;
                }
                is_function_known = true;
                for node in source::retained_variables(metadata, subprogram).chain(recorded) {
                    variable_names.insert(source::name(metadata, node));
                    if source::name(metadata, node) == self.variable {
                        matches.variables.insert(node);
                        matches.functions.push(function.id);
                    }
                }
            }
        }
        matches.functions.dedup();
        if !is_function_known {
            let suggestion = mini_pm::suggestion(&self.function, function_names);
            Err(format!("no function '{}' is defined or inlined in the input{suggestion}", self.function))
        } else if matches.variables.is_empty() {
            Err(self.unknown_variable(&variable_names))
        } else {
            Ok(matches)
        }
    }

    fn unknown_variable(&self, known: &BTreeSet<&str>) -> String {
        let Self { function, variable } = self;
        let mut hint = mini_pm::suggestion(variable, known.iter().copied());
        if known.is_empty() {
            hint = "; no debug info describes any of its variables".to_owned();
        } else if hint.is_empty() {
            hint = format!("; it has {}", known.iter().copied().take(MAX_LISTED).collect::<Vec<_>>().join(", "));
            if known.len() > MAX_LISTED {
                hint += &format!(" and {} more", known.len() - MAX_LISTED);
            }
        }
        format!("'{function}' has no variable '{variable}'{hint}")
    }
}
