//! A summary as a table for people, and as CSV and JSON for scripts.

use std::io::{self, Write};
use std::path::Path;

use comfy_table::{CellAlignment, Table, presets};

use super::Arguments;
use super::figures::{Figures, Goal};
use super::findings::Finding;
use super::summary::{Group, Summary};
use crate::debug_report::{counted, percentage};
use crate::driver::{Stop, files};
use crate::html;

/// Up to so many pipelines, the table names every one.
const FEW_PIPELINES: usize = 12;
/// For how many pairs of passes the table gives the better order.
const PAIRS_SHOWN: usize = 3;
/// A smaller gain would be printed as 0.0%.
const LEAST_GAIN: f64 = 0.0005;

pub(super) fn write(summary: &Summary, arguments: &Arguments) -> Result<(), Stop> {
    type Format = fn(&Summary, &mut dyn Write) -> io::Result<()>;
    let formats: [(_, Format); 3] =
        [(&arguments.json, json), (&arguments.csv, csv), (&arguments.html, html::exploration)];
    let asked = || formats.iter().filter_map(|(path, format)| Some((path.as_deref()?, format)));
    if asked().all(|(path, _)| path != Path::new("-")) {
        files::write(None, |output| output.write_all(text(summary, arguments.rows).as_bytes()))?;
    }
    asked().try_for_each(|(path, format)| files::write(Some(path), |output| format(summary, output)))
}

fn json(summary: &Summary, output: &mut dyn Write) -> io::Result<()> {
    output.write_all((serde_json::to_string_pretty(summary)? + "\n").as_bytes())
}

fn csv(summary: &Summary, output: &mut dyn Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record("passes,result,pareto,executed,size,variables,lines,compile_ms,failed_check".split(','))?;
    for (rank, Group { figures, pareto, pipelines, .. }) in (1..).zip(&summary.results) {
        let (Figures { executed, size, .. }, [variables, lines]) = (figures, figures.shares());
        for member in pipelines {
            writer.serialize((
                &member.passes,
                rank,
                pareto,
                executed,
                size,
                variables,
                lines,
                member.compile_ms,
                "",
            ))?;
        }
    }
    for Finding { pipelines, check, .. } in &summary.findings {
        pipelines.iter().try_for_each(|passes| writer.write_record([passes, "", "", "", "", "", "", "", check]))?;
    }
    output.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
}

fn text(summary: &Summary, rows: usize) -> String {
    let heading = format!(
        "{} on {}: {}, {} on the Pareto front (*)",
        counted(summary.pipelines as f64, "pipeline"),
        summary.title(),
        counted(summary.results.len() as f64, "distinct result"),
        summary.results.iter().filter(|group| group.pareto).count(),
    );
    let best = summary.results.first().map(|best| {
        let quality = match summary.goal {
            Goal::Speed => "Fastest",
            Goal::Size => "Smallest",
            Goal::Debug => "Best to debug",
        };
        format!("{quality}:\n{}", best.option)
    });
    let findings = summary.findings.iter().map(finding);
    let parts = [heading, table(summary, rows), pairs(summary)].into_iter().chain(findings).chain(best);
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
}

/// The results to show, best first. If not all fit, the front has first claim, and equal figures get one row.
fn selection(results: &[Group], rows: usize) -> Vec<&Group> {
    let repeats = |index: usize| index > 0 && results[index - 1].figures == results[index].figures;
    let mut chosen: Vec<usize> = (0..results.len()).filter(|&index| results.len() <= rows || !repeats(index)).collect();
    chosen.sort_by_key(|&index| !results[index].pareto);
    chosen.truncate(rows);
    chosen.sort_unstable();
    chosen.into_iter().map(|index| &results[index]).collect()
}

fn with_commas(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

fn table(summary: &Summary, rows: usize) -> String {
    let row = |mark: &str, figures: &Figures, rest: [String; 3]| {
        let shares = [figures.variables, figures.lines].map(|tally| percentage(tally.available, tally.total));
        let counts = [mark.into(), figures.executed.map_or("-".into(), with_commas), with_commas(figures.size as u64)];
        [&counts[..], &shares, &rest].concat()
    };
    let after = if summary.prefix.is_empty() { "passes".into() } else { format!("passes after {}", summary.prefix) };
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(["", "executed", "size", "variables", "lines", "compile", "pipelines", &after]);
    table.add_row(row("", &summary.input, [String::new(), String::new(), "(the input)".into()]));
    let shown = selection(&summary.results, rows);
    for Group { figures, pareto, pipelines, .. } in &shown {
        let named = &pipelines[..if summary.pipelines <= FEW_PIPELINES { pipelines.len() } else { 1 }];
        let times = named.iter().map(|member| format!("{:.1} ms", member.compile_ms));
        let passes = named.iter().map(|member| match member.passes[summary.prefix.len()..].trim_start_matches(',') {
            "" => "(none)",
            passes => passes,
        });
        let rest =
            [times.collect::<Vec<_>>().join("\n"), pipelines.len().to_string(), passes.collect::<Vec<_>>().join("\n")];
        table.add_row(row(if *pareto { "*" } else { "" }, figures, rest));
    }
    table.column_iter_mut().take(7).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    let more = counted((summary.results.len() - shown.len()) as f64, "more result");
    let alike = summary.results.iter().filter(|group| shown.iter().any(|it| it.figures == group.figures)).count();
    let hidden = format!("\n  and {more}, {} with the figures of a row above; see -rows", alike - shown.len());
    table.trim_fmt() + if shown.len() < summary.results.len() { &hidden } else { "" }
}

fn pairs(summary: &Summary) -> String {
    if summary.pairs.is_empty() {
        return String::new();
    }
    let commuting = summary.pairs.iter().filter(|pair| pair.commute);
    let commuting: Vec<String> = commuting.map(|pair| format!("{} and {}", pair.first, pair.second)).collect();
    let benefit = match summary.goal {
        Goal::Speed => "fewer instructions executed",
        Goal::Size => "smaller",
        Goal::Debug => "better to debug",
    };
    let weighty = summary.pairs.iter().filter(|pair| pair.gain >= LEAST_GAIN).take(PAIRS_SHOWN);
    let weighty: String = weighty
        .map(|pair| {
            format!("\n  {} before {}: {:.1}% {benefit}, on average", pair.first, pair.second, 100.0 * pair.gain)
        })
        .collect();
    format!(
        "Passes that commute: {}\nThe order that matters most:{}",
        if commuting.is_empty() { "none".into() } else { commuting.join("; ") },
        if weighty.is_empty() { " none does, on average" } else { &weighty }
    )
}

fn finding(Finding { file, message, shortest, reduce, pipelines, .. }: &Finding) -> String {
    let advice = reduce.as_ref().map_or(String::new(), |command| format!("\n  to reduce it: {command}"));
    let count = counted(pipelines.len() as f64, "pipeline");
    format!("Finding: {count} failed on {file}, soonest {shortest}\n  {}{advice}", message.replace('\n', "\n  "))
}
