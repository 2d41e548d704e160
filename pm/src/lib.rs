//! mini-opt's pass manager. It runs a [`Pipeline`] of registered passes over a module, caches [analyses](analysis),
//! and after every pass [checks](Checks) what the pass did and what it claimed.
//!
//! A pass is a function and its registration:
//!
//! ```
//! use mini_ir::Editor;
//! use mini_pm::{Options, Pass, PassContext, Pipeline, Preserved, Run};
//!
//! mini_pm::register!(Pass::new("sweep", "erases unused instructions", Run::Function(sweep)));
//!
//! fn sweep(editor: &mut Editor, _: &mut PassContext) -> Preserved {
//!     let erased = editor.erase_if_dead(editor.all_insts().collect());
//!     Preserved::cfg().if_changed(erased > 0)
//! }
//!
//! let mut module = mini_ir::read(b"define void @f() {  %dead = add i32 1, 2  ret void }").unwrap();
//! let report = mini_pm::run(&mut module, &Pipeline::parse("sweep").unwrap(), &Options::default());
//! assert!(report.failure.is_none());
//! assert!(!module.to_string().contains("%dead"));
//! ```

pub mod analysis;
mod bottom_up;
mod call_graph;
mod callees;
mod check;
mod dump;
mod function_run;
mod loop_adaptor;
mod manager;
mod module_run;
mod observer;
mod options;
mod pass;
mod pipeline;
mod preserved;
mod remark;
mod replay;
mod report;

pub use inventory::submit as register;

pub use self::callees::Callees;
pub use self::check::{Checks, ExecutionChecks};
pub use self::manager::{run, run_observed};
pub use self::observer::{Objection, Observer};
pub use self::options::{Changes, Options};
pub use self::pass::{Parameter, Pass, PassContext, Run, Statistics};
pub use self::pipeline::{Pipeline, PipelineError, suggestion};
pub use self::preserved::Preserved;
pub use self::remark::{Places, Remark};
pub use self::report::{Failure, PassRun, Report};
