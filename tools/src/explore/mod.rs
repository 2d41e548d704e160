//! `mini-opt explore`, also known as `mini-explore`: runs many pipelines and compares what they make.

mod arguments;
mod candidates;
mod figures;
mod findings;
mod laboratory;
mod output;
mod pairs;
mod search;
mod summary;
mod tree;
mod workload;

pub(crate) use self::arguments::Arguments;
use self::candidates::Plan;
pub(crate) use self::figures::code_size;
use self::laboratory::Laboratory;
pub(crate) use self::summary::Summary;
use crate::driver::{Stop, setup, tell};

pub(crate) fn run(arguments: &Arguments) -> Result<(), Stop> {
    arguments.check_inputs()?;
    let plan = Plan::new(arguments)?;
    arguments.threads.start()?;
    let summary = setup::hushing_panics(|| {
        let mut laboratory = Laboratory::new(arguments)?;
        match &plan.search_pool {
            Some(pool) => search::run(&mut laboratory, &plan, pool, arguments),
            None => laboratory.evaluate_all(plan.candidates()),
        }
        laboratory.notes.iter().for_each(|note| tell(&format!("mini-explore: note: {note}")));
        Ok(Summary::new(&laboratory, &plan, arguments.goal))
    })?;
    output::write(&summary, arguments)?;
    match summary.best {
        Some(_) => Ok(()),
        None => Err(Stop::CheckFailed("mini-explore: error: every pipeline failed".into())),
    }
}
