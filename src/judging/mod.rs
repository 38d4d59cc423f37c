//! The one path from a solution and a case to a verdict. Every command goes through it.

mod attempt;
mod batch;
pub mod grade;
mod hints;
mod interactive;
mod parallel;
mod runs;
mod sanitizer;
mod snapshot;
mod solution_run;
mod suites;
mod timing;
mod unanswered;
mod worker;

pub use parallel::default_jobs;
pub use runs::{CaseSet, Runs, identity};
pub use timing::{LONGEST_RUN, measure};
pub use worker::{Judge, Worker};
