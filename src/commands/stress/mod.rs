//! `judge stress`: finds a small input on which a solution fails, and saves it as a case.

mod cut;
mod helpers;
mod round;
mod search;
mod setup;
mod tester;

use anyhow::Result;

use super::Status;
use super::context::Context;
use super::select::Request;
use crate::model::Case;
use crate::model::text::count;
use crate::report::failure::{self, Hints};
use crate::report::style::{BAD, GOOD};
use crate::report::{Progress, print, warn};
pub use helpers::Helpers;
use round::Finding;
pub use round::Schedule;
use search::Search;
use setup::Destination;

pub struct Options {
    pub problem: Option<String>,
    pub helpers: Helpers,
    pub schedule: Schedule,
    /// What has to follow the saved case's name on a command line to run it again.
    pub flags: String,
}

pub fn run(context: &Context, request: &Request, options: &Options) -> Result<Status> {
    let problem = setup::problem(context, options.problem.as_deref(), request)?;
    let mut destination = Destination::of(&problem)?;
    let search = Search {
        tester: setup::tester(context, &problem, request, &options.helpers, &destination)?,
        schedule: options.schedule,
    };
    let spinner = Progress::spinner("building");
    let not_compiling = search.tester.build()?;
    drop(spinner);
    if let Some((case, outcome)) = not_compiling {
        print(&(failure::headline("solution", &outcome) + &failure::evidence(&case, &outcome)));
        return Ok(outcome.verdict.into());
    }
    let Some(mut finding) = run_rounds(&search)? else {
        return Ok(Status::Passed);
    };

    // Saved at once and after each step, so that Ctrl-C leaves the smallest so far.
    destination.save(&finding.contents)?;
    print(&format!(
        "{} at {}: {}\n{}looking for a smaller input, which will be saved\n",
        finding.outcome.verdict,
        finding.round,
        count(finding.tokens(), "token"),
        failure::input("", &finding.contents.input)
    ));
    let spinner = Progress::spinner("shrinking");
    let keep = |smaller: &Finding| destination.save(&smaller.contents);
    let shrunk = search.shrink(&mut finding, |step| spinner.say(step), keep);
    drop(spinner);
    if let Some(case) = &destination.saved {
        let problem = options.problem.as_ref().map(|_| problem.name.as_str());
        show_saved(problem, case, &finding, options.flags.clone());
    }
    shrunk.map(|()| Status::Failed)
}

/// The first round that fails.
fn run_rounds(search: &Search) -> Result<Option<Finding>> {
    let schedule = search.schedule;
    let runs = schedule.runs.get() as usize;
    let (rounds, size, seed) = (count(runs, "round"), schedule.last().size, schedule.seed);
    print(&format!(
        "{rounds} of sizes 1 to {size}, with --seed {seed}\n"
    ));
    let bar = Progress::bar(runs);
    let found = search.first_failure(|round| {
        bar.say(&format!("size {}", round.size));
        bar.advance();
    })?;
    drop(bar);
    if found.is_none() {
        search.check_variety()?.iter().for_each(|text| warn(text));
        let rest = match search.tester.checks_output() {
            true => "passed",
            false => "ran within the limits; their output was not checked",
        };
        print(&format!("{GOOD}ok{GOOD:#}: {rounds} {rest}\n"));
    }
    Ok(found)
}

fn show_saved(problem: Option<&str>, case: &Case, finding: &Finding, flags: String) {
    let name = match problem {
        Some(problem) => format!("{problem}/{}", case.name),
        None => case.name.clone(),
    };
    print(&format!(
        "{}\n{BAD}FAILED{BAD:#}: saved a case of {}, from {}\n",
        failure::describe(&name, case, &finding.outcome, &Hints::Judge { flags }),
        count(finding.tokens(), "token"),
        finding.round
    ));
}
