//! From what the user asked for to the suites that will be judged.

mod filter;
mod library_checker;
mod owner;
mod polygon;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use crate::build::cargo::loose_file;
use crate::formats::icpc::{self, Package};
use crate::formats::problem_toml::Problem;
use crate::formats::workspace::Workspace;
use crate::formats::{archive, cases};
use crate::model::text::count;
use crate::model::{Checker, External, Program, Recording, Rules, Size, Source, Suite, Task, Time};
use crate::os::files::{self, shown};
pub use filter::tidy;
use filter::{name_below, select};
use owner::Owner;

/// Where the cases of a solution without a problem are, unless `-d` says otherwise.
pub const USUAL_CASES: &str = "test";

/// Settings from the command line, which go before a problem's own.
#[derive(Clone, Default)]
pub struct Overrides {
    pub time: Option<Time>,
    pub memory: Option<Size>,
    pub output: Option<Size>,
    pub checker: Option<Checker>,
    pub interactor: Option<External>,
}

impl Overrides {
    pub fn apply(&self, rules: &Rules) -> Rules {
        Rules {
            limits: rules.limits.with(self.time, self.memory, self.output),
            checker: self.checker.clone().or(rules.checker.clone()),
            checks_every_case: matches!(self.checker, Some(Checker::External(_))),
            interactor: self.interactor.clone().or(rules.interactor.clone()),
            ..rules.clone()
        }
    }

    fn apply_to_all(&self, tasks: &mut [Task]) {
        // Neighbours nearly always share their rules, and keep sharing them.
        for run in tasks.chunk_by_mut(|a, b| Arc::ptr_eq(&a.rules, &b.rules)) {
            let rules = Arc::new(self.apply(&run[0].rules));
            run.iter_mut().for_each(|task| task.rules = rules.clone());
        }
    }
}

#[derive(Clone, Default)]
pub struct Request {
    /// `PROBLEM[/CASE]`, or case names where there is no problem. None selects everything.
    pub filters: Vec<String>,
    /// In place of the problem's own solution.
    pub solution: Option<Source>,
    /// In place of the problem's own cases.
    pub cases: Option<PathBuf>,
    pub overrides: Overrides,
    /// For deriving a package's time limit.
    pub jobs: usize,
}

#[derive(Default)]
pub struct Plan {
    pub suites: Vec<Suite>,
    pub warnings: Vec<String>,
}

impl Request {
    /// The selected cases, of which there is at least one.
    pub fn plan(&self) -> Result<Plan> {
        let mut plan = Plan::default();
        let named = |filter: &String| {
            self.case_at(Path::new(filter))
                .unwrap_or_else(|| tidy(filter))
        };
        let filters: Vec<String> = self.filters.iter().map(named).collect();
        let filters: Vec<&str> = filters.iter().map(String::as_str).collect();
        let problems = self.problems(&filters)?;
        if problems.is_empty() {
            let suite = self.suite(None, &mut plan.warnings)?;
            plan.suites.push(suite);
        }
        for problem in &problems {
            let suite = self.suite(Some(problem), &mut plan.warnings)?;
            plan.suites.push(suite);
        }
        select(&mut plan.suites, &filters)?;
        let tasks = plan.suites.iter().flat_map(|suite| &suite.tasks);
        if let Some(Checker::Builtin(_)) = self.overrides.checker
            && let snapshots @ 1.. = tasks.clone().filter(|task| task.is_snapshot()).count()
        {
            plan.warnings.push(format!(
                "--checker is not applied to {} with no answer file: a snapshot has to match exactly",
                count(snapshots, "case")
            ));
        }
        let has_cases = tasks.count() > 0;
        for suite in plan.suites.iter().filter(|suite| suite.tasks.is_empty()) {
            let (problem, folder) = (&suite.problem, shown(&suite.folder));
            let lack = match suite.left_out.is_empty() {
                true => format!("{folder} has no cases, such as 1.in with 1.ans or 1.out"),
                false => format!("all the selected cases of {problem} are for its own binary only"),
            };
            ensure!(has_cases, lack);
            plan.warnings.push(lack);
        }
        Ok(plan)
    }

    /// The name of the case or group at `path`, among cases that stand alone.
    fn case_at(&self, path: &Path) -> Option<String> {
        let folder = self.cases.as_deref().unwrap_or(Path::new(USUAL_CASES));
        name_below(folder, path).filter(|_| self.solution.is_some())
    }

    /// The problems concerned; none when a solution and its cases stand alone.
    fn problems(&self, filters: &[&str]) -> Result<Vec<Problem>> {
        let mut names: Vec<String> = Vec::new();
        for name in filters.iter().filter_map(|filter| filter.split('/').next()) {
            if !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
        if self.solution.is_some()
            && (names.is_empty() || self.cases.is_some() || Path::new(USUAL_CASES).is_dir())
        {
            let known = || Workspace::find().and_then(|workspace| workspace.names());
            if names.is_empty() || !known().is_ok_and(|known| known.contains(&names[0])) {
                return Ok(Vec::new());
            }
        }
        let workspace = Workspace::find()?;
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
        names.iter().map(|name| workspace.problem(name)).collect()
    }

    /// All the cases of one problem, or of a solution that has none.
    pub fn suite(&self, problem: Option<&Problem>, warnings: &mut Vec<String>) -> Result<Suite> {
        let mut solution = loose_file::program(match (&self.solution, problem) {
            (Some(source), _) => source.clone(),
            (None, Some(problem)) => problem.solution()?,
            (None, None) => bail!("name a problem, or a solution with -s or -c"),
        })?;
        let folder = match (&self.cases, problem) {
            (Some(path), _) => archive::folder_or_archive(path)?,
            (None, Some(problem)) => problem.cases_folder.clone(),
            (None, None) => Some(std::path::absolute(USUAL_CASES)?)
                .filter(|folder| folder.is_dir())
                .context("name a problem, or a folder of cases with -d")?,
        };
        let mut left_out = Vec::new();
        warnings.extend(problem.iter().flat_map(|problem| problem.warnings.clone()));
        let packaged = self.package_tasks(&folder, problem, &mut solution, warnings)?;
        let stated = self.stated_rules(&folder, problem, warnings);
        let mut tasks = match (packaged, stated, problem) {
            (Some(tasks), ..) => tasks,
            (None, Some(rules), _) => plain_tasks(&folder, rules, warnings)?,
            (None, None, None) => plain_tasks(&folder, Rules::default(), warnings)?,
            (None, None, Some(problem)) => {
                let (mut cases, strays) = match self.cases {
                    Some(_) => cases::find(&folder)?.with_warnings(cases::looks_like_a_case),
                    None => problem.cases()?,
                };
                warnings.extend(strays);
                let is_foreign = self.solution.is_some();
                let unfit =
                    cases.extract_if(.., |case| is_foreign && problem.is_own_binary_only(case));
                left_out = unfit.map(|case| case.name).collect();
                cases.into_iter().map(|case| problem.task(case)).collect()
            }
        };
        self.overrides.apply_to_all(&mut tasks);
        let recording = match (&self.solution, &self.cases) {
            (None, None) => Recording::from_environment(),
            (Some(_), None) if problem.is_some() => Recording::Refused,
            (_, Some(archive)) if archive.is_file() => Recording::Refused,
            // Nothing is written unasked beside other people's cases.
            _ => Recording::Never,
        };
        Ok(Suite {
            problem: problem.map_or_else(|| folder_name(&folder), |problem| problem.name.clone()),
            stands_alone: problem.is_none(),
            recording,
            folder,
            solution,
            tasks,
            left_out,
        })
    }

    /// The cases of an ICPC package, or of a folder under its `data/`, with the package's rules.
    pub fn package_tasks(
        &self,
        folder: &Path,
        problem: Option<&Problem>,
        solution: &mut Arc<Program>,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Vec<Task>>> {
        let usual = problem.map(|problem| problem.rules().limits);
        let fallback = usual.unwrap_or_default().time;
        let known_time = self.overrides.time.map(|time| time.0);
        if icpc::is_package(folder) {
            let package = Package::load(folder)?;
            let tasks = package.tasks_for(solution, known_time, fallback, self.jobs, warnings)?;
            return Ok(Some(tasks));
        }
        let owner = self.cases.as_ref().and_then(|_| Owner::of(folder));
        let Some(Owner::Package { root, group }) = owner else {
            return Ok(None);
        };
        let mut in_group = || {
            let package = Package::load(&root)?;
            let mut tasks =
                package.tasks_for(solution, known_time, fallback, self.jobs, warnings)?;
            tasks.retain(|task| cases::is_under(&task.case.name, &group));
            ensure!(!tasks.is_empty(), "it judges no case in {}", shown(folder));
            for Task { case, .. } in &mut tasks {
                case.name = case.name[group.len()..].trim_start_matches('/').to_owned();
            }
            Ok(tasks)
        };
        // Such a folder can still be judged as a plain one.
        let tasks = in_group().inspect_err(|error| {
            warnings.push(owner::not_applied(&root, &format!("{error:#}")));
        });
        Ok(tasks.ok())
    }

    /// The rules that come with a folder of cases in another tool's format.
    pub fn stated_rules(
        &self,
        folder: &Path,
        problem: Option<&Problem>,
        warnings: &mut Vec<String>,
    ) -> Option<Rules> {
        match self.cases.as_ref().and_then(|_| Owner::of(folder))? {
            // The problem that is named has rules of its own.
            Owner::Unread(..) if problem.is_some() => None,
            owner => owner.rules(warnings),
        }
    }
}

fn plain_tasks(folder: &Path, rules: Rules, warnings: &mut Vec<String>) -> Result<Vec<Task>> {
    let rules = Arc::new(rules);
    let (cases, strays) = cases::find(folder)?.with_warnings(cases::looks_like_a_case);
    warnings.extend(strays);
    let task = |case| Task {
        case,
        rules: rules.clone(),
    };
    Ok(cases.into_iter().map(task).collect())
}

fn folder_name(folder: &Path) -> String {
    match folder.file_name() {
        Some(_) => files::name(folder),
        None => files::name(&folder.canonicalize().unwrap_or_default()),
    }
}
