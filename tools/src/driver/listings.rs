//! The tables of `-print-passes`, `-stats` and `-time-passes`.

use std::time::Duration;

use mini_pm::analysis::AnalysisInfo;
use mini_pm::{Parameter, Pass, Report, Run};

const UTILITIES: [(&str, &str); 6] = [
    ("default<O0|O1|O2>", "a standard pipeline, which -print-pipeline-passes spells out"),
    ("require<ANALYSIS>", "computes an analysis unless it is cached"),
    ("invalidate<ANALYSIS>", "drops a cached analysis; invalidate<all> drops every one"),
    ("print<ANALYSIS>", "prints an analysis; print alone prints the function"),
    ("verify<ANALYSIS>", "compares a cached analysis with a fresh one; verify alone runs the verifier"),
    ("repeat<N>(...)", "runs its passes N times"),
];

fn row(name: &str, description: &str) -> String {
    format!("  {name:<24}{description}\n")
}

fn parameter_row(parameter: &Parameter) -> String {
    let Parameter { name, description, default, .. } = parameter;
    match parameter.is_switch {
        true => row(
            &format!("  <no-{name}> "),
            &format!("{description} (default: {})", if *default == 0 { "off" } else { "on" }),
        )
        .replace("<no-", "<[no-]"),
        false => row(&format!("  <{name}=N> "), &format!("{description} (default: {default})")),
    }
}

pub(super) fn passes() -> String {
    let section = |title: &str, belongs: fn(&Run) -> bool| {
        let rows = |pass: &Pass| {
            row(pass.name, pass.description) + &pass.parameters.iter().map(parameter_row).collect::<String>()
        };
        format!("{title}:\n{}", Pass::all().into_iter().filter(|pass| belongs(&pass.run)).map(rows).collect::<String>())
    };
    [
        section("Module passes", |run| matches!(run, Run::Module(_))),
        section("Call-graph passes", |run| matches!(run, Run::CallGraph(_))),
        section("Function passes", |run| matches!(run, Run::Function(_))),
        section("Loop passes", |run| matches!(run, Run::Loop(_))),
        format!(
            "Analyses:\n{}",
            AnalysisInfo::all().iter().map(|info| row(info.name, info.description)).collect::<String>()
        ),
        format!("Utilities:\n{}", UTILITIES.map(|(name, description)| row(name, description)).concat()),
    ]
    .concat()
}

pub(super) fn statistics(report: &Report) -> String {
    let rows = report.statistics.iter().map(|((pass, what), count)| format!("\n{count:>9} {pass} - {what}"));
    rows.fold("Statistics:".to_owned(), |text, row| text + &row)
}

pub(super) fn times(report: &Report, phases: [(&str, Duration); 3]) -> String {
    let row = |name: &str, time: Duration| format!("\n{:>9.2} ms  {name}", time.as_secs_f64() * 1e3);
    let mut parts: Vec<_> = report.times.iter().collect();
    parts.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
    let parts: String = parts.into_iter().map(|(name, &time)| row(name, time)).collect();
    format!(
        "Passes and checks, summed over threads:{parts}\nWall time:{}",
        phases.map(|(name, time)| row(name, time)).concat()
    )
}
