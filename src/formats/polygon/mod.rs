//! A Polygon problem, from its `problem.xml`. Only sources are used, never the package's binaries.

mod file;
mod programs;
mod test_set;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::parsers::parse_xml;
use super::{Format, deferred, plain, planned};
use crate::model::{Checker, External, Limits, Problem, Protocol, Rules};
use crate::os::files::{self, shown};
use file::{Asset, ProblemFile, TestSet};
use programs::Programs;

pub const FORMAT: Format = Format { find, read };

/// In the folder itself, or beside it if it is a set of tests.
fn find(folder: &Path) -> Option<PathBuf> {
    let name = files::name(folder);
    let is_test_set = name.starts_with("tests") || name.ends_with("tests");
    let places = [Some(folder), folder.parent().filter(|_| is_test_set)];
    let mut candidates = places
        .into_iter()
        .flatten()
        .map(|place| place.join("problem.xml"));
    candidates.find(|settings| settings.is_file())
}

fn read(settings: &Path, folder: &Path) -> Result<Problem> {
    let file: ProblemFile = parse_xml(&files::read_text(settings)?)?;
    let is_whole = folder.join("problem.xml").is_file();
    let root = match is_whole {
        true => folder,
        false => folder
            .parent()
            .filter(|root| root.join("problem.xml").is_file() && folder.file_name().is_some())
            .or(settings.parent())
            .unwrap_or(folder),
    };
    let set_named = |name: &str| file.judging.testset.iter().find(|set| set.name == name);
    let own_set = set_named(&super::folder_name(folder)).filter(|_| !is_whole);
    let tests = own_set.or_else(|| set_named("tests"));
    let tests = tests.context("it has no testset named `tests`")?;
    let programs = Programs { root, file: &file };
    let mut problem = plain::with_rules(folder, rules(&programs, tests)?);

    let main = programs.main_solution()?;
    let plan = test_set::plan(&programs, tests, folder, main.clone())?;
    // A folder that the file does not describe is taken as it is.
    if plan
        .recipes
        .iter()
        .all(|recipe| recipe.input.starts_with(folder))
    {
        planned::list_cases(&mut problem, plan, &[folder, &folder.join(&tests.name)])?;
    }
    if !problem.tasks.is_empty() {
        test_set::add_groups(&mut problem, tests);
    }
    let validators = file
        .assets
        .validators
        .all
        .iter()
        .chain(&file.assets.validator);
    let input_validators = validators
        .clone()
        .map(|asset| programs.program(asset, "validator"));
    problem.input_validators = deferred(input_validators.collect());
    problem.valid_statuses = &[0];
    problem.validator_tests = test_set::validator_tests(&programs, &problem.groups[0].rules)?;
    problem.submissions = deferred(programs.submissions(tests, &problem.tasks));
    problem.reference = main.map(Ok);
    problem.answers_are_outputs = !problem.is_interactive();
    if validators.count() == 0 {
        problem
            .setter_warnings
            .push("there is no input validator".to_owned());
    }
    Ok(problem)
}

fn rules(programs: &Programs, tests: &TestSet) -> Result<Rules> {
    let time = format!("{}ms", tests.time_limit).parse();
    let memory = format!("{}K", tests.memory_limit / 1024).parse();
    let limits = Limits::default().with(
        Some(time.map_err(|cause: String| anyhow!(cause))?),
        Some(memory.map_err(|cause: String| anyhow!(cause))?),
        None,
    );
    let tool = |asset: &Option<Asset>, role| -> Result<Option<External>> {
        let Some(asset) = asset else { return Ok(None) };
        let path = programs.root.join(&asset.source.path);
        ensure!(path.is_file(), "there is no file {}", shown(&path));
        Ok(Some(External::new(
            Protocol::Testlib,
            programs.program(asset, role)?,
        )))
    };
    let ProblemFile {
        assets, judging, ..
    } = programs.file;
    let named_file = |name: &str| {
        let is_stream = matches!(name, "" | "stdin" | "stdout") || assets.interactor.is_some();
        (!is_stream)
            .then(|| name.parse())
            .transpose()
            .map_err(|cause: String| anyhow!(cause))
    };
    Ok(Rules {
        input_file: named_file(&judging.input_file)?,
        output_file: named_file(&judging.output_file)?,
        limits,
        checker: tool(&assets.checker, "checker")?.map(|checker| Checker::External(vec![checker])),
        interactor: tool(&assets.interactor, "interactor")?,
        ..Rules::default()
    })
}
