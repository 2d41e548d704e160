//! `mini-opt -html`: what each pass did to each function.
//!
//! The page holds a function's first text and then only what changed. Each function has its own piece of JSON, which
//! the browser parses when it is chosen, so that a large module opens quickly.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use askama::Template;
use mini_ir::{Context, Function, GlobalId, Module};
use mini_pm::{Objection, Observer, Options, PassRun, Report};
use parking_lot::Mutex;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;
use similar::{Algorithm, DiffTag};

use super::listing::{Line, Lister};
use super::sources::Sources;
use crate::debug_report::Histories;
use crate::driver::{Stop, files, refuse};

/// After this, a diff is still right but no longer the shortest.
const DIFF_TIME: Duration = Duration::from_secs(2);

#[derive(Template)]
#[template(path = "passes.html")]
struct PassesPage {
    title: String,
    data: String,
    functions: Vec<String>,
}

/// From where to where in the earlier version, and the lines that take their place.
#[derive(Serialize)]
struct Edit(usize, usize, Vec<Line>);

/// One function's past.
#[derive(Default)]
struct Chronicle {
    lister: Lister,
    latest: Vec<Line>,
    /// The steps that changed it. The input is step 0.
    versions: Vec<(usize, Vec<Edit>)>,
    variables: Histories,
}

impl Chronicle {
    /// `function` is `None` once it has been removed.
    fn update(&mut self, step: usize, context: &Context, function: Option<&Function>) {
        function.inspect(|function| self.variables.update(step, context, function));
        let lines = function.map_or_else(Vec::new, |function| self.lister.list(context, function));
        if lines != self.latest {
            let deadline = Some(Instant::now() + DIFF_TIME);
            let diff = similar::capture_diff_slices_deadline(Algorithm::Patience, &self.latest, &lines, deadline);
            let changes = diff.iter().map(|it| it.as_tag_tuple()).filter(|change| change.0 != DiffTag::Equal);
            self.versions
                .push((step, changes.map(|(_, old, new)| Edit(old.start, old.end, lines[new].to_vec())).collect()));
            self.latest = lines;
        }
    }
}

#[derive(Default)]
struct Journal {
    steps: Vec<String>,
    /// Such as `@f`, in order of appearance.
    names: Vec<String>,
    chronicles: Vec<Chronicle>,
}

/// Watches a pipeline, and then writes the page. Its clones share what they see.
#[derive(Clone)]
pub(crate) struct Recorder {
    journal: Arc<Mutex<Journal>>,
    options: Options,
}

impl Recorder {
    pub(crate) fn new(options: &Options) -> Self {
        Self { journal: Arc::default(), options: options.clone() }
    }

    fn record(&self, pass: &str, module: &Module, is_edited: impl Fn(GlobalId) -> bool + Sync) {
        let Journal { steps, names, chronicles } = &mut *self.journal.lock();
        let name_of = |function: &Function| module.context.globals[function.id].name;
        let shown = module.functions.iter().filter(|function| self.options.prints_function(name_of(function)));
        let named: Vec<(String, &Function)> = shown.map(|it| (format!("@{}", name_of(it)), it)).collect();
        let mut unclaimed: HashMap<_, _> = named.iter().map(|(name, it)| (name, *it)).collect();
        let mut bodies: Vec<Option<&Function>> = names.iter().map(|name| unclaimed.remove(name)).collect();
        for (name, function) in named.iter().filter(|(name, _)| unclaimed.contains_key(name)) {
            names.push(name.clone());
            bodies.push(Some(function));
        }
        chronicles.resize_with(names.len(), Chronicle::default);
        let pairs = chronicles.par_iter_mut().zip(bodies).filter(|(_, body)| body.is_none_or(|it| is_edited(it.id)));
        pairs.for_each(|(chronicle, body)| chronicle.update(steps.len(), &module.context, body));
        steps.push(pass.to_owned());
    }

    /// `input` is the file that `module` was read from. After a failure, the page ends with the last pass that passed.
    pub(crate) fn write(
        &self,
        path: &Path,
        input: Option<&Path>,
        module: &Module,
        report: &Report,
    ) -> Result<(), Stop> {
        let Journal { steps, names, chronicles } = &*self.journal.lock();
        let (runs, folder) = (runs_by_function(steps, &report.history), input.and_then(Path::parent));
        let mut sources = Sources::new(&module.context.metadata, folder.unwrap_or(Path::new("")));
        let details = |(name, chronicle): (&String, &Chronicle)| {
            let lines = || chronicle.versions.iter().flat_map(|version| &version.1).flat_map(|edit| &edit.2);
            let numbers = |file| lines().filter(|line| line.1 == file && line.2 != 0).map(|line| line.2).collect();
            let files = chronicle.lister.files.iter().enumerate();
            let sources: Vec<_> = files.map(|(index, &file)| sources.excerpt(file, numbers(index))).collect();
            super::json(&(&chronicle.versions, &chronicle.variables, sources, runs.get(name.as_str())))
        };
        let functions = names.iter().zip(chronicles).map(details).collect();
        let index =
            names.iter().zip(chronicles).map(|(name, it)| json!({ "name": name, "lost": it.variables.damaged() }));
        let failure = report.failure.as_ref().map(ToString::to_string);
        let data = super::json(&json!({ "steps": steps, "functions": Vec::from_iter(index), "failure": failure }));
        let title = input.and_then(Path::file_name).map_or("<stdin>".into(), |name| name.display().to_string());
        let page = PassesPage { title, data, functions }.render().or_else(refuse)?;
        files::write(Some(path), |output| output.write_all(page.as_bytes()))
    }
}

/// The step, the analyses kept and dropped, and each remark's kind, place and message.
type Run<'a> = (usize, &'a [&'a str], &'a [&'a str], Vec<(bool, &'a Option<String>, &'a str)>);

/// The history numbers all of the pipeline's steps, and the page only those that are passes.
fn runs_by_function<'a>(steps: &[String], history: &'a [PassRun]) -> HashMap<&'a str, Vec<Run<'a>>> {
    let (mut runs, mut steps) = (HashMap::<_, Vec<_>>::default(), steps.iter().enumerate().skip(1));
    for same_step in history.chunk_by(|first, next| first.step == next.step) {
        let Some((step, _)) = steps.find(|(_, pass)| **pass == same_step[0].pass) else { break };
        for PassRun { function, kept, dropped, remarks, .. } in same_step {
            let remarks = remarks.iter().map(|it| (it.is_missed, &it.line, it.message.as_str())).collect();
            runs.entry(function.as_str()).or_default().push((step, &kept[..], &dropped[..], remarks));
        }
    }
    runs
}

impl Observer for Recorder {
    fn before_pipeline(&mut self, module: &Module) {
        self.record("input", module, |_| true);
    }

    fn after_pass(&mut self, pass: &str, module: &Module, edited: &[GlobalId]) -> Result<(), Objection> {
        self.record(pass, module, |id| edited.binary_search(&id).is_ok());
        Ok(())
    }

    fn summary(&self) -> String {
        format!("The page shows {}.", crate::debug_report::counted(self.journal.lock().names.len() as f64, "function"))
    }
}
