//! `-explain-var`: one variable's availability and records, in the input and after each pass that changed them.

use std::sync::LazyLock;

use mini_ir::debug::{Gap, Record, RecordId, Variable};
use mini_ir::metadata::Metadata;
use mini_ir::{Block, Context, Function, GlobalId, Inst, Labels, Module, Site};
use mini_pm::{Objection, Observer, Pipeline};
use rayon::prelude::*;
use regex::Regex;
use rustc_hash::FxHashMap;

use super::availability::Shortfall;
use super::measure::{Decline, Measurement, Tally};
use super::points::location_of_code;
use super::query::{Matches, Query};
use super::source::{self, Line};
use super::words;

/// How many variables of one name are shown, and how many records of each after a pass.
const MAX_HISTORIES: usize = 10;
const MAX_RECORDS: usize = 24;

const DEBUGIFY: &str = "debugify";

pub(crate) struct Explainer {
    query: Query,
    /// `None` while waiting for `debugify` to make the variable.
    matches: Option<Matches>,
    /// In the module's order.
    holders: Vec<Holder>,
}

/// A function that holds the variable.
struct Holder {
    id: GlobalId,
    measurement: Measurement,
    /// One for each of the measurement's variables.
    histories: Vec<History>,
}

struct History {
    title: String,
    latest: Option<Snapshot>,
    entries: Vec<String>,
    has_declined: bool,
}

/// What counts as a change. Text would not do, since unnamed values are renumbered when others go.
#[derive(PartialEq)]
struct Snapshot {
    tally: Tally,
    /// The lines at which it is missing, in words.
    missing: Vec<String>,
    records: Vec<(Block, Record)>,
}

impl Explainer {
    /// The [`Objection::check`] that means a mistake in the query rather than in a pass.
    pub(crate) const BAD_QUERY: &str = "explain-var";

    /// Fails, with a message for the user, if the variable is not in the module and no pass can make it.
    pub(crate) fn new(query: &Query, module: &Module, pipeline: &Pipeline) -> Result<Self, String> {
        let debugifies = pipeline.to_string().split(',').any(|pass| pass == DEBUGIFY);
        let matches = match query.find(module) {
            Err(_) if debugifies => None,
            found => Some(found?),
        };
        Ok(Self { query: query.clone(), matches, holders: Vec::new() })
    }

    fn start(&mut self, heading: &str, module: &Module) {
        let ids = self.matches.as_ref().map_or(Vec::new(), |matches| matches.functions.clone());
        self.holders =
            ids.iter().map(|&id| Holder { id, measurement: Measurement::default(), histories: Vec::new() }).collect();
        self.observe(heading, module, &ids);
    }

    fn observe(&mut self, heading: &str, module: &Module, edited: &[GlobalId]) {
        let Some(matches) = &self.matches else { return };
        self.holders.par_iter_mut().filter(|holder| edited.binary_search(&holder.id).is_ok()).for_each(|holder| {
            if let Some(function) = module.body_of(holder.id) {
                holder.update(heading, &module.context, function, matches);
            }
        });
    }
}

impl Holder {
    fn update(&mut self, heading: &str, context: &Context, function: &Function, matches: &Matches) {
        let (metadata, code) = (&*context.metadata, function.code());
        let now = Measurement::new(context, function, &self.measurement, |node| matches.variables.contains(&node));
        let declines = now.declines_since(metadata, &self.measurement);
        let (mut records, labels) = (records_by_variable(metadata, function, matches), Labels::new(code));
        for (index, readings) in now.variables.iter().enumerate() {
            if index == self.histories.len() {
                let title = title(context, function, readings.variable);
                self.histories.push(History { title, latest: None, entries: Vec::new(), has_declined: false });
            }
            let (history, records) =
                (&mut self.histories[index], records.remove(&readings.variable).unwrap_or_default());
            let snapshot = Snapshot {
                tally: readings.tally(),
                missing: missing_lines(now.missing_lines(metadata, readings)),
                records: records
                    .iter()
                    .map(|&(id, next)| (code.block_of(next), function.debug()[id].clone()))
                    .collect(),
            };
            if history.latest.as_ref() == Some(&snapshot) {
                continue;
            }
            let decline = declines.iter().find(|decline| decline.variable == readings.variable);
            history.has_declined |= decline.is_some();
            history.entries.push(format!("  {heading}: {}", verdict(snapshot.tally, decline)));
            let mut details = snapshot.missing.clone();
            if records.is_empty() {
                details.push("no records".into());
            } else if history.latest.as_ref().is_some_and(|latest| latest.records == snapshot.records) {
                details.push("the same records".into());
            } else {
                let listed = records.iter().take(MAX_RECORDS);
                details.extend(listed.map(|&(id, next)| record_text(context, function, &labels, id, next)));
                if records.len() > MAX_RECORDS {
                    details
                        .push(format!("and {}", words::counted((records.len() - MAX_RECORDS) as f64, "more record")));
                }
            }
            history.entries.extend(details.iter().map(|detail| format!("      {detail}")));
            history.latest = Some(snapshot);
        }
        self.measurement = now;
    }
}

/// In the order of the text, each with the instruction after it.
fn records_by_variable(
    metadata: &Metadata,
    function: &Function,
    matches: &Matches,
) -> FxHashMap<Variable, Vec<(RecordId, Inst)>> {
    let (code, info) = (function.code(), function.debug());
    let mut records: FxHashMap<Variable, Vec<_>> = FxHashMap::default();
    for inst in code.blocks().flat_map(|block| code.body(block)) {
        for id in info.records_in(Gap::before(code, inst)).filter(|&id| matches.variables.contains(&info[id].subject)) {
            records.entry(info[id].variable(metadata)).or_default().push((id, inst));
        }
    }
    records
}

/// The symbol tells overloads apart.
fn title(context: &Context, function: &Function, variable: Variable) -> String {
    let symbol = context.globals[function.id].name.to_string();
    let name = function.debug().subprogram().map(|subprogram| source::name(&context.metadata, subprogram));
    let suffix = if name == Some(&symbol) { String::new() } else { format!(", in @{symbol}") };
    format!("History of {}{suffix}:", words::variable(&context.metadata, variable))
}

fn verdict(Tally { available, total }: Tally, decline: Option<&Decline>) -> String {
    if total == 0 {
        return "no line in its scope has code".into();
    }
    let lost = decline.map(|decline| format!(", {} lost", words::amount(decline.causes.iter().map(|it| it.1).sum())));
    let (share, readings) = (words::percentage(available, total), words::counted(total as f64, "reading"));
    format!("{share} available ({} of {readings}{})", words::amount(available), lost.unwrap_or_default())
}

/// A sentence for each cause, in the order of their first lines.
fn missing_lines(mut missing: Vec<(Line, Shortfall)>) -> Vec<String> {
    missing.sort_by_key(|(line, _)| line.number);
    let mut groups: Vec<(_, Vec<Line>)> = Vec::new();
    for (line, Shortfall { share, cause }) in missing {
        let kind = (if share < 1.0 { "partly unavailable" } else { "unavailable" }, cause);
        match groups.iter_mut().find(|group| group.0 == kind) {
            Some(group) => group.1.push(line),
            None => groups.push((kind, vec![line])),
        }
    }
    let describe = |((state, cause), lines)| format!("{state} at {}: {}", words::lines(lines), words::cause(cause));
    groups.into_iter().map(describe).collect()
}

/// A record's own location is usually the declaration, so it is placed by the code that follows it in its frame.
fn record_text(context: &Context, function: &Function, labels: &Labels, id: RecordId, next: Inst) -> String {
    let (metadata, code, info) = (&*context.metadata, function.code(), function.debug());
    let frame = info[id].variable(metadata).inlined_at;
    let line = std::iter::successors(Some(next), |&inst| code.next(inst))
        .flat_map(|inst| metadata.frames(location_of_code(context, function, inst)))
        .filter_map(|location| metadata.location(location))
        .find(|location| location.line != 0 && location.inlined_at.expand() == frame);
    let line = line.map_or(String::new(), |location| format!(", before line {}", location.line));
    // The numbers of the variable and the location are those of neither the input nor the output.
    static NODE: LazyLock<Regex> = LazyLock::new(|| Regex::new(", ![0-9]+").expect("the pattern is valid"));
    let text = function.site_text(context, Site::Record(id)).unwrap_or_default();
    let text = NODE.replace_all(&text, "");
    let why = info[id].loss.map_or(String::new(), |loss| format!("  ; {}", words::loss(loss)));
    format!("{}{line}: {text}{why}", labels.block(code.block_of(next)))
}

impl Observer for Explainer {
    fn before_pipeline(&mut self, module: &Module) {
        self.start("input", module);
    }

    fn after_pass(&mut self, pass: &str, module: &Module, edited: &[GlobalId]) -> Result<(), Objection> {
        let heading = format!("after {pass}");
        if self.matches.is_none() && pass == DEBUGIFY {
            let objection = |detail| Objection { check: Self::BAD_QUERY, function: None, detail };
            self.matches = Some(self.query.find(module).map_err(objection)?);
            self.start(&heading, module);
        } else {
            self.observe(&heading, module, edited);
        }
        Ok(())
    }

    fn summary(&self) -> String {
        let mut histories: Vec<&History> = self.holders.iter().flat_map(|holder| &holder.histories).collect();
        if histories.is_empty() {
            return "The variable's function has no reachable code with a line.".into();
        }
        // Those that lost something are what the user came for, so they must survive the cut.
        histories.sort_by_key(|history| !history.has_declined);
        let (listed, rest) = histories.split_at(histories.len().min(MAX_HISTORIES));
        let mut text: Vec<String> =
            listed.iter().map(|history| format!("{}\n{}", history.title, history.entries.join("\n"))).collect();
        if !rest.is_empty() {
            text.push(format!("Not shown: {} of that name.", words::counted(rest.len() as f64, "more variable")));
        }
        text.join("\n")
    }
}
