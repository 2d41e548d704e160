//! Which pipelines the command line asks for.

use mini_pm::Pass;

use super::Arguments;
use crate::command_text::elements;
use crate::driver::{Stop, refuse, setup};

/// Eight passes have 40,320 orders.
const MAX_PERMUTED: usize = 8;

/// Passes that report on the code or tamper with its debug info, which no search should draw.
const NOT_OPTIMISATIONS: [&str; 3] = ["debugify", "strip-debug", "dot-"];

/// A pipeline, cut into stages wherever another one may part from it. Each stage runs once on each module.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Candidate {
    pub(super) stages: Vec<String>,
}

impl Candidate {
    pub(super) fn text(&self) -> String {
        self.stages.join(",")
    }
}

pub(super) struct Plan {
    pub(super) prefix: String,
    /// The elements of each `-try`.
    pub(super) tries: Vec<Vec<String>>,
    pub(super) permuted: Vec<String>,
    pub(super) search_pool: Option<Vec<String>>,
}

impl Plan {
    pub(super) fn new(arguments: &Arguments) -> Result<Self, Stop> {
        let parse = |option, text: &str| setup::parse_pipeline(option, text).map(|_| elements(text));
        let prefix = parse("-prefix", &arguments.prefix)?.join(",");
        let tries: Vec<_> = arguments.tries.iter().map(|text| parse("-try", text)).collect::<Result<_, _>>()?;
        let permuted = parse("-permute", arguments.permute.as_deref().unwrap_or_default())?;
        let search_pool = match &arguments.search {
            None => None,
            Some(Some(passes)) => Some(parse("-search", passes)?),
            Some(None) if !permuted.is_empty() => Some(permuted.clone()),
            Some(None) => Some(optimisations()),
        };
        match &search_pool {
            None if tries.is_empty() && permuted.is_empty() => {
                refuse("say which pipelines to compare, with -try, -permute or -search")
            }
            None if permuted.len() > MAX_PERMUTED => refuse(format!(
                "-permute takes at most {MAX_PERMUTED} passes; add -search to sample their orders, \
                 or keep some together as in function(a,b)"
            )),
            Some(pool) if pool.is_empty() => refuse("-search has no passes to choose from"),
            _ => Ok(Self { prefix, tries, permuted, search_pool }),
        }
    }

    pub(super) fn after_prefix(&self, stages: &[String]) -> Candidate {
        Candidate { stages: [&self.prefix].into_iter().chain(stages).filter(|it| !it.is_empty()).cloned().collect() }
    }

    /// Every `-try`, then every order.
    pub(super) fn candidates(&self) -> Vec<Candidate> {
        let tries = self.tries.iter().map(|elements| self.cut_at_forks(elements));
        tries.chain(self.orders()).map(|stages| self.after_prefix(&stages)).collect()
    }

    /// Between forks the passes stay in one stage, where they share analyses as they do in `mini-opt`.
    fn cut_at_forks(&self, elements: &[String]) -> Vec<String> {
        let shared = |other: &Vec<String>| elements.iter().zip(other).take_while(|(own, other)| own == other).count();
        let mut cuts: Vec<usize> = self.tries.iter().map(shared).chain([0]).collect();
        cuts.sort_unstable();
        cuts.array_windows().map(|&[start, end]| elements[start..end].join(",")).collect()
    }

    /// The distinct orders of `-permute`, those with a common start next to one another. A search has none.
    pub(super) fn orders(&self) -> Vec<Vec<String>> {
        fn orders_of(passes: &[String]) -> Vec<Vec<String>> {
            let firsts = (0..passes.len()).filter(|&index| !passes[..index].contains(&passes[index]));
            let starting_with = |index: usize| {
                let tails = orders_of(&[&passes[..index], &passes[index + 1..]].concat());
                tails.into_iter().map(move |tail| [&passes[index..=index], &tail].concat())
            };
            if passes.is_empty() { vec![Vec::new()] } else { firsts.flat_map(starting_with).collect() }
        }
        if self.permuted.is_empty() || self.search_pool.is_some() { Vec::new() } else { orders_of(&self.permuted) }
    }
}

fn optimisations() -> Vec<String> {
    let names = Pass::all().into_iter().map(|pass| pass.name);
    names.filter(|name| !NOT_OPTIMISATIONS.iter().any(|part| name.contains(part))).map(str::to_owned).collect()
}
