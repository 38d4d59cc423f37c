use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueHint};

use super::Status;
use super::options::{Jobs, RuleFlags, SolutionFlags, named_problem, typed};
use crate::commands::select::USUAL_CASES;
use crate::commands::stress::setup::Setup;
use crate::commands::stress::{Finding, Schedule, Stress};
use crate::formats::problem_toml::Helpers;
use crate::model::Case;
use crate::model::text::count;
use crate::report::failure::{self, Hints};
use crate::report::style::{BAD, GOOD};
use crate::report::{Progress, print, warn};

#[derive(Args)]
#[command(after_help = "\
Examples:
  judge stress two-sum --generator gen.py --reference brute.rs
  judge stress -s a.cpp --generator gen.py --reference slow.py --validator valid.py -d test")]
pub struct Command {
    problem: Option<String>,
    #[command(flatten)]
    solution: SolutionFlags,
    /// Prints an input, given a seed and a size
    #[arg(long, value_name = "G", value_hint = ValueHint::FilePath)]
    generator: Option<String>,
    /// A solution that is surely right, however slow
    #[arg(long, value_name = "R", value_hint = ValueHint::FilePath)]
    reference: Option<String>,
    /// Exits with 42 or 0 on a valid input; with one, lines and tokens are cut too
    #[arg(long, value_name = "V", value_hint = ValueHint::FilePath)]
    validator: Option<String>,
    /// How many inputs to try
    #[arg(long, value_name = "N", default_value = "1000")]
    runs: NonZeroU32,
    /// The first round's seed; each further round adds 1 [default: a random one]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// The last round's size [default: 100, or the number of runs if that is lower]
    #[arg(long, value_name = "N")]
    max_size: Option<NonZeroU32>,
    /// The folder to save a failing case in [default: the problem's cases, or test]
    #[arg(short = 'd', long, value_name = "CASES")]
    directory: Option<PathBuf>,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    rules: RuleFlags,
}

impl Command {
    pub(super) fn run(self) -> Result<Status> {
        let setup = self.setup()?;
        let schedule = Schedule {
            // Small enough for a generator that reads it into an `int`.
            seed: (self.seed).unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000_000),
            runs: self.runs,
            max_size: self.max_size,
        };
        let mut warnings = Vec::new();
        let referee = setup.referee(self.jobs.get(), &mut warnings)?;
        warnings.iter().for_each(|warning| warn(warning));
        let stress = Stress {
            referee,
            schedule,
            jobs: self.jobs.get(),
        };
        let spinner = Progress::spinner("building");
        let not_compiling = stress.referee.build(stress.jobs)?;
        drop(spinner);
        if let Some((case, outcome)) = not_compiling {
            print(&(failure::headline("solution", &outcome) + &failure::evidence(&case, &outcome)));
            return Ok(outcome.verdict.into());
        }

        let runs = self.runs.get() as usize;
        print(&format!(
            "{} of sizes 1 to {}, with --seed {}\n",
            count(runs, "round"),
            schedule.last().size,
            schedule.seed
        ));
        let bar = Progress::bar(runs);
        let found = stress.search(|round| {
            bar.say(&format!("size {}", round.size));
            bar.advance();
        });
        drop(bar);
        let Some(mut finding) = found? else {
            stress.check_variety()?.iter().for_each(|text| warn(text));
            print(&format!(
                "{GOOD}ok{GOOD:#}: {} passed\n",
                count(runs, "round")
            ));
            return Ok(Status::Passed);
        };
        // Saved at once and after each step, so that Ctrl-C leaves the smallest so far.
        let mut saved = Some(setup.save(&finding.contents, None)?);
        let tokens = count(finding.tokens(), "token");
        print(&format!(
            "{} at {}: {tokens}\n{}looking for a smaller input, which will be saved\n",
            finding.outcome.verdict,
            finding.round,
            failure::input("", &finding.contents.input)
        ));
        let spinner = Progress::spinner("shrinking");
        let keep = |smaller: &Finding| {
            saved = Some(setup.save(&smaller.contents, saved.take())?);
            Ok(())
        };
        let shrunk = stress.shrink(&mut finding, |step| spinner.say(step), keep);
        drop(spinner);
        if let Some(saved) = &saved {
            self.report(&setup, &saved.case, &finding);
        }
        shrunk.map(|()| Status::Failed)
    }

    fn setup(&self) -> Result<Setup> {
        Ok(Setup {
            problem: self.problem.as_deref().map(named_problem).transpose()?,
            solution: self.solution.source()?,
            helpers: Helpers {
                generator: self.generator.clone(),
                reference: self.reference.clone(),
                validator: self.validator.clone(),
            },
            cases: self.directory.clone(),
            overrides: self.rules.overrides()?,
        })
    }

    fn report(&self, setup: &Setup, case: &Case, finding: &Finding) {
        let name = match &setup.problem {
            Some(problem) => format!("{}/{}", problem.name, case.name),
            None => case.name.clone(),
        };
        // Without a problem or a folder, `judge test` would take the case's name for a problem's.
        let usual = setup.problem.is_none().then(|| PathBuf::from(USUAL_CASES));
        let directory = typed("-d", self.directory.clone().or(usual));
        let flags = self.solution.as_typed() + &directory + &self.rules.as_typed();
        print(&format!(
            "{}\n{BAD}FAILED{BAD:#}: saved a case of {}, from {}\n",
            failure::describe(&name, case, &finding.outcome, &Hints::Judge { flags }),
            count(finding.tokens(), "token"),
            finding.round
        ));
    }
}
