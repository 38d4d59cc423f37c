//! From what the user asked for to the suites that will be judged.

mod filter;
mod target;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, ensure};

use super::context::Context;
use crate::formats::{self, archive};
use crate::judging::{self, CaseSet};
use crate::model::text::count;
use crate::model::{
    Checker, Overrides, Preparation, Problem, Program, Recording, Suite, Task, Time, is_under,
    natural_order,
};
use crate::os::files::shown;
pub use target::{problem, settings};

/// Where the cases of a solution without a problem are, unless `-d` says otherwise.
pub const USUAL_CASES: &str = "test";

#[derive(Clone, Default)]
pub struct Request {
    /// `PROBLEM[/CASE]`, or case names where there is no problem. None selects everything.
    pub filters: Vec<String>,
    /// In place of the problem's own solution.
    pub solution: Option<Program>,
    /// In place of the problem's own cases.
    pub cases: Option<PathBuf>,
    pub overrides: Overrides,
    /// How many cases run at once.
    pub jobs: usize,
}

#[derive(Default)]
pub struct Selection {
    pub suites: Vec<Suite>,
    pub warnings: Vec<String>,
}

impl Request {
    /// The selected cases, of which there is at least one.
    pub fn select(&self, context: &Context) -> Result<Selection> {
        let filters = self
            .filters
            .iter()
            .map(|filter| self.filter(context, filter));
        let filters: Vec<String> = filters.collect();
        let names = self.problem_names(context, &filters)?;
        if names.is_empty() {
            return self.select_among(context, vec![self.read(context, None)?], &filters, true);
        }
        let problems = names.iter().map(|name| self.read(context, Some(name)));
        self.select_among(context, problems.collect::<Result<_>>()?, &filters, false)
    }

    /// Every case of a problem, of which there is at least one.
    pub fn select_all(&self, context: &Context, problem: &Problem) -> Result<Selection> {
        self.select_among(context, vec![problem.clone()], &[], false)
    }

    /// Every case of a problem, which may have none, and the warnings.
    pub fn whole_suite(
        &self,
        context: &Context,
        problem: &Problem,
    ) -> Result<(Suite, Vec<String>)> {
        let mut warnings = problem.warnings.clone();
        let mut suite = self.suite(context, problem, false)?;
        let overrides = self.overrides_for(context, problem, &mut warnings)?;
        overrides.apply_to_all(&mut suite.tasks);
        Ok((suite, warnings))
    }

    fn select_among(
        &self,
        context: &Context,
        problems: Vec<Problem>,
        filters: &[String],
        stands_alone: bool,
    ) -> Result<Selection> {
        let mut selection = Selection::default();
        for problem in &problems {
            selection.warnings.extend_from_slice(&problem.warnings);
            selection
                .suites
                .push(self.suite(context, problem, stands_alone)?);
        }
        filter::apply(&mut selection.suites, filters)?;
        selection.require_cases()?;
        // Only now, as deriving a time limit runs the problem's submissions.
        for (suite, problem) in selection.suites.iter_mut().zip(&problems) {
            let overrides = self.overrides_for(context, problem, &mut selection.warnings)?;
            overrides.apply_to_all(&mut suite.tasks);
        }
        selection
            .warnings
            .extend(self.unapplied_checker(&selection));
        Ok(selection)
    }

    /// A filter by name, also where the user gave a path.
    fn filter(&self, context: &Context, filter: &str) -> String {
        let folder = self.cases.as_deref().unwrap_or(Path::new(USUAL_CASES));
        let among_loose_cases = filter::name_below(folder, Path::new(filter));
        among_loose_cases
            .filter(|_| self.solution.is_some())
            .unwrap_or_else(|| filter::by_name(context.workspace.as_ref(), filter))
    }

    /// The workspace's problems concerned; none when a solution and its cases stand alone.
    fn problem_names(&self, context: &Context, filters: &[String]) -> Result<Vec<String>> {
        let mut names: Vec<String> = Vec::new();
        for name in filters.iter().filter_map(|filter| filter.split('/').next()) {
            if !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
        if self.solution.is_some() {
            let has_loose_cases = self.cases.is_some() || Path::new(USUAL_CASES).is_dir();
            let is_problem = |name| context.workspace().and_then(|all| all.has(name));
            match names.first() {
                Some(name) if !has_loose_cases || is_problem(name).unwrap_or(false) => {}
                _ => return Ok(Vec::new()),
            }
        }
        let workspace = context.workspace()?;
        if names.is_empty() {
            names = workspace.names()?;
        }
        ensure!(
            !names.is_empty(),
            "this workspace has no problems yet; make one with `judge new NAME`"
        );
        let is_mixed = self.solution.is_some() || self.cases.is_some();
        ensure!(
            !is_mixed || names.len() == 1,
            "-s, -c and -d go with one problem; name it"
        );
        Ok(names)
    }

    /// The workspace's problem `name`, with the cases that were asked for.
    fn read(&self, context: &Context, name: Option<&str>) -> Result<Problem> {
        let folder = match (&self.cases, name) {
            (None, Some(name)) => return context.workspace()?.problem(name),
            (Some(path), _) => archive::folder_or_archive(path)?,
            (None, None) => Some(context.cwd.join(USUAL_CASES))
                .filter(|folder| folder.is_dir())
                .context("name a problem, or a folder of cases with -d")?,
        };
        let named = name.map(|name| context.workspace()?.settings(name));
        formats::read(&folder, named.transpose()?)
    }

    /// All the cases of a problem, still under its own rules.
    fn suite(&self, context: &Context, problem: &Problem, stands_alone: bool) -> Result<Suite> {
        let (tasks, left_out): (Vec<Task>, Vec<Task>) = chosen_tasks(problem)
            .into_iter()
            .partition(|task| self.solution.is_none() || !task.rules.own_binary_only);
        let recording = match (&self.solution, &self.cases) {
            (None, None) => Recording::AsInsta,
            (Some(_), None) if !stands_alone => Recording::Refused,
            (_, Some(archive)) if archive.is_file() => Recording::Refused,
            // Nothing is written unasked beside other people's cases.
            _ => Recording::Never,
        };
        Ok(Suite {
            problem: problem.name.clone(),
            stands_alone,
            folder: problem.cases_folder.clone(),
            solution: self.solution_for(context, problem)?,
            tasks,
            left_out: left_out.into_iter().map(|task| task.case.name).collect(),
            recording,
        })
    }

    pub fn solution_for(&self, context: &Context, problem: &Problem) -> Result<Program> {
        let solution = match &self.solution {
            Some(solution) => solution.clone(),
            None => context.solution_of(problem)?,
        };
        Ok(match &problem.packaging {
            Some(packaging) => solution.prepared(Preparation::Solution(packaging.clone())),
            None => solution,
        })
    }

    /// The user's settings, and a time limit if neither they nor the problem state one.
    pub fn overrides_for(
        &self,
        context: &Context,
        problem: &Problem,
        warnings: &mut Vec<String>,
    ) -> Result<Overrides> {
        let mut overrides = self.overrides.clone();
        if overrides.time.is_none() && problem.time_limit.stated.is_none() {
            let derived = self.derived_time_limit(context, problem)?;
            let fallback = problem.time_limit.fallback;
            overrides.time = Some(Time(derived.unwrap_or(fallback)));
            if derived.is_none() {
                warnings.push(format!(
                    "the package states no time limit and has no accepted submission that runs here; using {}",
                    Time(fallback)
                ));
            }
        }
        Ok(overrides)
    }

    fn derived_time_limit(&self, context: &Context, problem: &Problem) -> Result<Option<Duration>> {
        let submissions = problem.submissions.as_ref();
        let submissions = &submissions.map_err(|cause| anyhow!("{cause}"))?.all;
        let (judge, cases) = (context.judge(self.jobs), CaseSet::of(problem));
        let timing = judging::measure(judge, &cases, submissions, judging::LONGEST_RUN, &|_| {});
        Ok(timing.derived_limit)
    }

    fn unapplied_checker(&self, selection: &Selection) -> Option<String> {
        let Some(Checker::Builtin(_)) = self.overrides.checker else {
            return None;
        };
        let tasks = selection.suites.iter().flat_map(|suite| &suite.tasks);
        let snapshots = tasks.filter(|task| task.is_snapshot()).count();
        (snapshots > 0).then(|| {
            let cases = count(snapshots, "case");
            format!(
                "--checker is not applied to {cases} with no answer file: a snapshot has to match exactly"
            )
        })
    }
}

impl Selection {
    /// A suite with no case is an error if all are so, and otherwise a warning.
    fn require_cases(&mut self) -> Result<()> {
        let has_cases = self.suites.iter().any(|suite| !suite.tasks.is_empty());
        for suite in self.suites.iter().filter(|suite| suite.tasks.is_empty()) {
            let (problem, folder) = (&suite.problem, shown(&suite.folder));
            let lack = match suite.left_out.is_empty() {
                true => format!("{folder} has no cases, such as 1.in with 1.ans or 1.out"),
                false => format!("all the selected cases of {problem} are for its own binary only"),
            };
            ensure!(has_cases, lack);
            self.warnings.push(lack);
        }
        Ok(())
    }
}

/// The cases in the problem's `cases_folder`, named from there and in natural order.
fn chosen_tasks(problem: &Problem) -> Vec<Task> {
    let group = &problem.chosen_group;
    let mut tasks = problem.tasks.clone();
    tasks.retain(|task| is_under(&task.case.name, group));
    for Task { case, .. } in tasks.iter_mut().filter(|_| !group.is_empty()) {
        case.name.drain(..=group.len());
    }
    tasks.sort_by(|a, b| natural_order(&a.case.name, &b.case.name));
    tasks
}
