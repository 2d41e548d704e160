//! `mini-explore`'s command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Parser;
use mini_ir::interpret::Limits;
use mini_pm::Checks;

use super::figures::Goal;
use crate::driver::setup::Threads;
use crate::driver::{Stop, refuse};

const EXAMPLES: &str = "Examples:
  mini-explore prog.ll -try 'mem2reg,licm,loop-rotate' -try 'mem2reg,loop-rotate,licm'
  mini-explore prog.ll -prefix mem2reg -permute licm,adce,loop-reduce,loop-rotate -html orders.html
  mini-explore a.ll b.ll -search -try 'default<O2>' -budget=500 -seed=1 -goal=size

Exit status: 0 if any pipeline passed its checks, 1 for bad input or flags, 2 if every pipeline failed.";

/// Compares pipelines by the speed, size and debuggability of the code that they make.
#[derive(Parser)]
#[command(name = "mini-explore", version, after_help = EXAMPLES, args_override_self = true)]
pub(crate) struct Arguments {
    /// The modules to optimise; their figures are added up
    #[arg(value_name = "FILE")]
    pub(super) inputs: Vec<PathBuf>,
    /// A pipeline to compare; may be repeated
    #[arg(long = "try", value_name = "PIPELINE")]
    pub(super) tries: Vec<String>,
    /// Try every order of these passes
    #[arg(long, value_name = "PASSES")]
    pub(super) permute: Option<String>,
    /// Look for a better pipeline, with repeats and omissions [default: of the passes of -permute, or of all]
    #[arg(long, value_name = "PASSES", num_args = 0..=1, require_equals = true)]
    pub(super) search: Option<Option<String>>,
    /// The passes that come first in every pipeline
    #[arg(long, value_name = "PIPELINE", default_value = "", hide_default_value = true)]
    pub(super) prefix: String,
    /// What the best pipeline is best at
    #[arg(long, value_enum, default_value_t = Goal::Speed)]
    pub(super) goal: Goal,
    /// How many pipelines -search may try
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    pub(super) budget: u32,
    /// The seed of -search: the same seed gives the same search
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(super) seed: u64,
    /// What to check after each pass, as for mini-opt
    #[arg(long, value_name = "LIST", default_value = "ir,analyses,debug-invariance")]
    pub(super) check: Checks,
    /// The most instructions that the input's main may execute
    #[arg(long, value_name = "N", default_value_t = Limits::default().steps)]
    pub(super) max_steps: u64,
    /// The most results to show in the table
    #[arg(long, value_name = "N", default_value_t = 20)]
    pub(super) rows: usize,
    /// Write everything as JSON, to a file or in place of the table
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true, default_missing_value = "-")]
    pub(super) json: Option<PathBuf>,
    /// Write a CSV row for each pipeline, to a file or in place of the table
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true, default_missing_value = "-")]
    pub(super) csv: Option<PathBuf>,
    /// Write a page with the Pareto plot and a sortable table
    #[arg(long, value_name = "FILE", value_parser = crate::html::page_path)]
    pub(super) html: Option<PathBuf>,
    #[command(flatten)]
    pub(super) threads: Threads,
    /// The arguments of main
    #[arg(last = true)]
    pub(super) arguments: Vec<OsString>,
}

impl Arguments {
    pub(super) fn check_inputs(&self) -> Result<(), Stop> {
        for (input, format) in self.inputs.iter().filter_map(|input| Some((input.display(), input.extension()?))) {
            if format == "json" || format == "csv" {
                return refuse(format!("{input} is no module; to make it, write -{}={input}", format.display()));
            }
        }
        if self.inputs.is_empty() { refuse("say which module to explore; - is standard input") } else { Ok(()) }
    }
}
