//! Pipelines. Each pass runs over the whole module in turn, so any nesting flattens to a list of steps.
//! All that is left of it is which steps share a walk up the call graph.

mod defaults;
mod steps;
mod syntax;

use self::defaults::DEFAULTS;
pub use self::steps::Pipeline;
pub(crate) use self::steps::{Action, Stage, Step};
use self::syntax::Element;
use crate::analysis::AnalysisInfo;
use crate::pass::{Pass, Run};

/// The passes that put loops in the form that loop passes expect.
pub(crate) const LOOP_CANONICALISERS: [&str; 2] = ["loop-simplify", "lcssa"];
const ADAPTORS: [&str; 6] = ["module", "cgscc", "function", "loop", "loop-mssa", "repeat"];
const UTILITIES: [&str; 5] = ["default", "require", "invalidate", "print", "verify"];
/// LLVM's analyses that have no counterpart to cache: the passes read the target and the assumptions from the module,
/// and ask `aa` about memory.
const UNCACHED_ANALYSES: [&str; 13] = [
    "assumptions",
    "basic-aa",
    "block-freq",
    "branch-prob",
    "globals-aa",
    "iv-users",
    "memdep",
    "memoryssa",
    "opt-remark-emit",
    "profile-summary",
    "target-ir",
    "target-lib-info",
    "verify",
];
const MAX_STEPS: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipelineError {
    /// In bytes from the start of the text.
    pub offset: usize,
    pub message: String,
}

fn fail<T>(offset: usize, message: impl Into<String>) -> Result<T, PipelineError> {
    Err(PipelineError { offset, message: message.into() })
}

/// "; did you mean ...?" with the closest of `known`, or nothing if none is close.
pub fn suggestion<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let given = given.to_lowercase();
    let distance = |name: &str| strsim::damerau_levenshtein(&given, name);
    let closest = known.into_iter().min_by_key(|&name| (distance(name), name));
    let is_close = |name: &&str| distance(name) <= name.len().max(given.len()).div_ceil(3);
    closest.filter(is_close).map_or(String::new(), |name| format!("; did you mean '{name}'?"))
}

/// What a pass or an adaptor runs on, from the outside in.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Module,
    Cgscc,
    Function,
    Loop,
}

impl Pipeline {
    /// Takes LLVM's nested spelling or a flat list, and supplies the passes that loop passes need before them.
    pub fn parse(text: &str) -> Result<Self, PipelineError> {
        let mut pipeline = Self::default();
        pipeline.add_all(&syntax::parse(text)?, (Level::Module, "module"))?;
        Ok(pipeline)
    }

    fn add_all(&mut self, elements: &[Element], within: (Level, &str)) -> Result<(), PipelineError> {
        for element in elements {
            match &element.children {
                Some(children) => self.add_adaptor(element, children, within)?,
                None => self.add_leaf(element, within)?,
            }
            if self.steps.len() > MAX_STEPS {
                return too_long(element);
            }
        }
        Ok(())
    }

    fn add_adaptor(
        &mut self,
        element: &Element,
        children: &[Element],
        within: (Level, &str),
    ) -> Result<(), PipelineError> {
        let level = match (element.name, element.parameters) {
            ("repeat", count) => {
                let Some(count) = count.and_then(|count| count.trim().parse::<usize>().ok()) else {
                    return fail(element.offset, "'repeat' needs a count, as in repeat<2>(...)");
                };
                let mut once = Self::default();
                once.add_all(children, within)?;
                let total = once.steps.len().saturating_mul(count);
                if total > MAX_STEPS {
                    return too_long(element);
                }
                (0..count.min(total)).for_each(|_| self.append(&once));
                return Ok(());
            }
            ("module", None) => Level::Module,
            ("cgscc", None) => Level::Cgscc,
            // LLVM's option to free analyses early changes nothing that can be observed.
            ("function", None | Some("eager-inv")) => Level::Function,
            ("loop" | "loop-mssa", None) => Level::Loop,
            (name, _) if ADAPTORS.contains(&name) => {
                return fail(element.offset, format!("'{name}' takes no parameters"));
            }
            (name, _) => {
                return fail(
                    element.offset,
                    format!("'{name}' cannot hold other passes{}", suggestion(name, ADAPTORS)),
                );
            }
        };
        check_nesting(element, level, within)?;
        let start = self.steps.len();
        self.add_all(children, (level, element.name))?;
        if level == Level::Cgscc {
            self.share_walk(start, element)?;
        }
        Ok(())
    }

    /// Puts the steps from `start` on into one walk up the call graph, unless none of them could tell.
    fn share_walk(&mut self, start: usize, element: &Element) -> Result<(), PipelineError> {
        let steps = &mut self.steps[start..];
        if steps.iter().any(Step::is_on_call_graph) {
            if let Some(Step { name, .. }) = steps.iter().find(|step| step.is_on_module()) {
                return fail(
                    element.offset,
                    format!("'{name}' runs on the module, so it cannot stand inside cgscc(...)"),
                );
            }
            steps.iter_mut().for_each(|step| step.walk = Some(start));
        }
        Ok(())
    }

    fn add_default(&mut self, element: &Element, within: (Level, &str)) -> Result<(), PipelineError> {
        let Some((_, text)) = DEFAULTS.iter().find(|(level, _)| Some(*level) == element.parameters) else {
            return fail(element.offset, "write default<O0>, default<O1> or default<O2>");
        };
        check_nesting(element, Level::Module, within)?;
        self.append(&Self::parse(text).map_err(|error| PipelineError { offset: element.offset, ..error })?);
        Ok(())
    }

    /// Adds the passes that a loop pass needs before it, unless they were written there.
    fn supply_canonicalisers(&mut self, offset: usize) -> Result<(), PipelineError> {
        let latest = self.steps.iter().rev().take(LOOP_CANONICALISERS.len()).rev();
        if !latest.map(|step| step.name.as_str()).eq(LOOP_CANONICALISERS) {
            for name in LOOP_CANONICALISERS {
                self.push(name.into(), Action::Pass(find_pass(name, offset)?, Vec::new()));
            }
        }
        Ok(())
    }

    fn add_leaf(&mut self, element: &Element, within: (Level, &str)) -> Result<(), PipelineError> {
        let analysis =
            || element.parameters.map(|name| find_analysis(name.trim(), element.parameters_offset)).transpose();
        let action = match (element.name, element.parameters) {
            ("default", _) => return self.add_default(element, within),
            (name @ ("require" | "invalidate"), None) => {
                return fail(element.offset, format!("'{name}' needs an analysis, as in {name}<domtree>"));
            }
            ("require" | "invalidate" | "verify", Some(name))
                if UNCACHED_ANALYSES.contains(&name) && AnalysisInfo::named(name).is_none() =>
            {
                Action::Nothing
            }
            ("require", Some(name)) => Action::Require(find_analysis(name.trim(), element.parameters_offset)?),
            ("invalidate", Some("all")) => Action::Invalidate(None),
            ("invalidate", _) => Action::Invalidate(analysis()?),
            ("print", _) => Action::Print(analysis()?),
            ("verify", _) => Action::Verify(analysis()?),
            (name, _) => {
                let pass = find_pass(name, element.offset)?;
                let level = match pass.run {
                    Run::Module(_) if pass.nests_in_function => Level::Function,
                    Run::Module(_) => Level::Module,
                    Run::CallGraph(_) => Level::Cgscc,
                    Run::Function(_) => Level::Function,
                    Run::Loop(_) => Level::Loop,
                };
                check_nesting(element, level, within)?;
                if level == Level::Loop {
                    self.supply_canonicalisers(element.offset)?;
                }
                Action::Pass(pass, settings(pass, element)?)
            }
        };
        let name =
            element.parameters.map_or(element.name.into(), |parameters| format!("{}<{parameters}>", element.name));
        self.push(name, action);
        Ok(())
    }
}

fn too_long(element: &Element) -> Result<(), PipelineError> {
    fail(element.offset, format!("a pipeline may have at most {MAX_STEPS} steps"))
}

fn check_nesting(element: &Element, level: Level, (outer, adaptor): (Level, &str)) -> Result<(), PipelineError> {
    if level >= outer {
        return Ok(());
    }
    let unit = ["the module", "the call graph", "functions", "loops"][level as usize];
    fail(element.offset, format!("'{}' runs on {unit}, so it cannot stand inside {adaptor}(...)", element.name))
}

fn find_pass(name: &str, offset: usize) -> Result<&'static Pass, PipelineError> {
    match Pass::named(name) {
        Some(pass) => Ok(pass),
        None if ADAPTORS.contains(&name) => {
            fail(offset, format!("'{name}' needs passes in parentheses, as in {name}(...)"))
        }
        None if AnalysisInfo::named(name).is_some() => {
            fail(offset, format!("'{name}' is an analysis; write require<{name}> or print<{name}>"))
        }
        None => {
            let hint = suggestion(name, Pass::all().iter().map(|pass| pass.name).chain(UTILITIES));
            fail(
                offset,
                format!("unknown pass '{name}'{}", if hint.is_empty() { "; -print-passes lists them" } else { &hint }),
            )
        }
    }
}

fn find_analysis(name: &str, offset: usize) -> Result<&'static AnalysisInfo, PipelineError> {
    let hint = || suggestion(name, AnalysisInfo::all().iter().map(|info| info.name));
    AnalysisInfo::named(name).map_or_else(|| fail(offset, format!("unknown analysis '{name}'{}", hint())), Ok)
}

fn settings(pass: &Pass, element: &Element) -> Result<Vec<(&'static str, u64)>, PipelineError> {
    let setting = |text: &str| {
        let (name, value) =
            text.split_once('=').map_or((text, None), |(name, value)| (name.trim(), Some(value.trim())));
        let positive = name.strip_prefix("no-").unwrap_or(name);
        let Some(parameter) = pass.parameters.iter().find(|parameter| parameter.name == positive) else {
            let hint = suggestion(positive, pass.parameters.iter().map(|parameter| parameter.name));
            return fail(element.parameters_offset, format!("'{}' has no parameter '{name}'{hint}", pass.name));
        };
        match (parameter.is_switch, value.map(str::parse)) {
            (true, None) => Ok((parameter.name, (name == positive).into())),
            (false, Some(Ok(number))) if name == positive => Ok((parameter.name, number)),
            (true, _) => fail(element.parameters_offset, format!("write '{positive}' or 'no-{positive}'")),
            (false, _) => fail(
                element.parameters_offset,
                format!("'{positive}' needs a number, as in {positive}={}", parameter.default),
            ),
        }
    };
    element.parameters.unwrap_or("").split(';').map(str::trim).filter(|text| !text.is_empty()).map(setting).collect()
}
