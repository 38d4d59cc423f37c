//! Makes a problem's data by its plan, outside the problem: in the cache, or in temporary folders.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::cache::{Cache, Question};
use super::tool::temporary_file;
use super::worker::{Judge, Worker};
use super::{batch, reuse};
use crate::build::BuildError;
use crate::formats::generated::{Record, inside};
use crate::model::{
    Case, Content, Ending, Generator, GeneratorOutput, Limits, MIB, Plan, Problem, Program, Recipe,
    Solver, Task,
};
use crate::os;
use crate::os::files::{self, shown};
use crate::os::system::quote_word;
use crate::run::{BatchRun, Launch};

/// The CPU time of a generator, and the least that a solution gets to write an answer.
const TIME: Duration = Duration::from_secs(120);
const LARGEST_FILE: u64 = 2048 * MIB;
/// The name under which a generator's standard output is kept.
const PRINTED: &str = "judge-printed.in";

/// For each file of the plan that was made, where its contents are.
pub type Files = BTreeMap<PathBuf, PathBuf>;

#[derive(Default)]
pub struct Made {
    pub files: Files,
    /// The files that someone else wrote, and that would come out differently.
    pub differing: Vec<PathBuf>,
    /// The input of each case that could not be made, with the cause.
    pub failures: Vec<(PathBuf, String)>,
}

impl Made {
    /// Has the problem's cases use what was made, except where the same is in the problem already.
    pub fn put_into(&self, problem: &mut Problem, cache: &Cache) {
        problem.change_paths(|path| {
            if let Some(made) = self
                .files
                .get(path)
                .filter(|made| !are_equal(cache, path, made))
            {
                path.clone_from(made);
            }
        });
    }
}

pub fn are_equal(cache: &Cache, one: &Path, other: &Path) -> bool {
    matches!((cache.digest(one), cache.digest(other)), (Ok(one), Ok(other)) if one == other)
}

pub struct Maker<'a> {
    pub judge: Judge<'a>,
    pub cache: &'a Cache<'a>,
    pub problem: &'a Problem,
    pub plan: &'a Plan,
    pub record: &'a Record,
    /// Inputs that someone else wrote are made too, to be compared with theirs.
    pub makes_all_inputs: bool,
}

/// Gives a problem's cases the files that are missing or outdated, and writes nothing into it.
pub fn complete(
    judge: Judge,
    cache: &Cache,
    problem: &mut Problem,
    say: &(dyn Fn(&str) + Sync),
) -> Result<Files> {
    let Some(plan) = problem
        .plan
        .as_ref()
        .ok()
        .filter(|plan| !plan.recipes.is_empty())
    else {
        return Ok(Files::new());
    };
    let record = Record::read(&plan.record)?;
    let maker = Maker {
        judge,
        cache,
        problem,
        plan,
        record: &record,
        makes_all_inputs: false,
    };
    let made = maker.make(say);
    if let Some((_, cause)) = made.failures.first() {
        bail!("{cause}");
    }
    // A case's settings are read before anything is run.
    let is_stated = |path: &Path| {
        let of_cases = plan.recipes.iter().flat_map(|recipe| &recipe.files);
        of_cases
            .chain(&plan.files)
            .any(|(stated, _)| stated == path)
            || plan.links.iter().any(|(link, _)| link == path)
    };
    for (path, source) in made
        .files
        .iter()
        .filter(|(path, _)| path.extension() == Some("yaml".as_ref()))
    {
        ensure!(
            is_stated(path) || are_equal(cache, path, source),
            "a generator writes {}; run `judge generate` first",
            shown(path)
        );
    }
    made.put_into(problem, cache);
    Ok(made.files)
}

impl Maker<'_> {
    /// `say` hears the name of each case that is started.
    pub fn make(&self, say: &(dyn Fn(&str) + Sync)) -> Made {
        let recipes = &self.plan.recipes;
        // Neighbours share their generator, and would all wait for its build.
        let mut seen = HashSet::new();
        let needed = recipes
            .iter()
            .filter(|recipe| self.is_wanted(&recipe.input));
        let generators = needed.filter_map(|recipe| Some(&recipe.generator.as_ref()?.program));
        self.judge.map(
            generators.filter(|program| seen.insert(*program)),
            |_, program| {
                say(&format!("building {program}"));
                drop(self.judge.builder.build(program));
            },
        );
        let tasks = HashMap::<&Path, &Task>::from_iter(
            self.problem
                .tasks
                .iter()
                .map(|task| (&*task.case.input, task)),
        );
        let results = self.judge.map(recipes, |worker, recipe| {
            say(&format!("generating {}", recipe.name));
            self.case(worker, recipe, tasks.get(&*recipe.input).copied())
        });
        let mut made = Made::default();
        let of_plan = self.plan.files.iter().map(|(path, content)| {
            (
                path,
                self.stated(content)
                    .map(|file| Files::from([(path.clone(), file)])),
                shown(path),
            )
        });
        let of_cases = recipes
            .iter()
            .zip(results)
            .map(|(recipe, files)| (&recipe.input, files, recipe.name.clone()));
        for (path, files, name) in of_cases.chain(of_plan) {
            match files {
                Ok(files) => made.files.extend(files),
                Err(error) => made
                    .failures
                    .push((path.clone(), format!("cannot make {name}: {error:#}"))),
            }
        }
        made.files.retain(|path, source| {
            let is_converted = || self.plan.may_have_returns && has_returns(path).unwrap_or(false);
            let is_kept = self.is_wanted(path) || is_converted();
            if !is_kept && self.makes_all_inputs && !are_equal(self.cache, path, source) {
                made.differing.push(path.clone());
            }
            is_kept
        });
        for (link, target) in self
            .plan
            .links
            .iter()
            .filter(|(link, _)| self.is_wanted(link))
        {
            let is_foreign = !self.is_wanted(target);
            let source = if is_foreign {
                Some(target)
            } else {
                made.files.get(target)
            }
            .cloned();
            made.files
                .extend(source.map(|source| (link.clone(), source)));
        }
        made
    }

    /// Whether a file is missing, or was written by the judge and so may be outdated.
    fn is_wanted(&self, path: &Path) -> bool {
        !path.exists() || self.record.owns(path)
    }

    fn stated(&self, content: &Content) -> Result<PathBuf> {
        match content {
            Content::Text(text) => temporary_file(text.as_bytes()),
            Content::File(source) => files::ensure_ordinary(source).map(|()| source.clone()),
        }
    }

    fn case(&self, worker: &mut Worker, recipe: &Recipe, task: Option<&Task>) -> Result<Files> {
        let Recipe { input, answer, .. } = recipe;
        let (wants_input, wants_answer) = (self.is_wanted(input), self.is_wanted(answer));
        let mut made = Files::new();
        if let Some(generator) = &recipe.generator {
            let may_write_answer = wants_answer && generator.output == GeneratorOutput::Case;
            if wants_input || may_write_answer || self.makes_all_inputs {
                made = self.generate(worker, generator, input)?;
            }
        }
        for (path, content) in &recipe.files {
            if self.makes_all_inputs || self.is_wanted(path) {
                made.insert(path.clone(), self.stated(content)?);
            }
        }
        let mut source = match made.get(input) {
            Some(generated) if wants_input => generated.clone(),
            // What was made along with another input does not go with this one.
            Some(generated)
                if !are_equal(self.cache, generated, input) && recipe.generator.is_some() =>
            {
                made.remove(answer);
                input.clone()
            }
            _ => input.clone(),
        };
        ensure!(
            source.exists(),
            "there is no file {}, and nothing makes it",
            shown(input)
        );
        if self.plan.may_have_returns && has_returns(&source)? {
            source = without_returns(&source)?;
            made.insert(input.clone(), source.clone());
        }
        if wants_answer && !made.contains_key(answer) {
            let case = Case {
                name: recipe.name.clone(),
                input: source,
                answer: None,
            };
            let rules = task
                .map_or(&self.problem.groups[0].rules, |task| &task.rules)
                .clone();
            let solved = self.solve(worker, &recipe.solver, Task { case, rules })?;
            let is_needed = task.is_some_and(|task| task.case.answer.is_some());
            ensure!(
                solved.is_some() || !is_needed || answer.exists(),
                "no solution is named to write its answer"
            );
            made.extend(solved.map(|solved| (answer.clone(), solved)));
        }
        Ok(made)
    }

    fn generate(&self, worker: &mut Worker, generator: &Generator, input: &Path) -> Result<Files> {
        let mut attempts = generator
            .attempts
            .iter()
            .map(|args| self.run_generator(worker, generator, args));
        let first = attempts.next().context("the generator has no command")?;
        let folder = first.or_else(|error| attempts.find_map(Result::ok).ok_or(error))?;
        let mut made = Files::from([(input.to_owned(), folder.join(PRINTED))]);
        match &generator.output {
            GeneratorOutput::Printed => {}
            GeneratorOutput::File(name) => {
                let file = inside(&folder, name)?;
                ensure!(file.is_file(), "{} wrote no file {name}", generator.program);
                made.insert(input.to_owned(), file);
            }
            GeneratorOutput::Case => {
                for file in files::entries(&folder)? {
                    if let Some(extension) = files::name(&file).strip_prefix("testcase.") {
                        made.insert(input.with_extension(extension), file);
                    }
                }
            }
        }
        Ok(made)
    }

    /// Returns a folder with what it printed and wrote.
    fn run_generator(
        &self,
        worker: &mut Worker,
        generator: &Generator,
        args: &[String],
    ) -> Result<PathBuf> {
        let program = &generator.program;
        let executable = self.judge.builder.executable(program)?;
        let keeps_files = generator.output != GeneratorOutput::Printed;
        let question = Question {
            programs: vec![program],
            files: Vec::new(),
            settings: format!("{:?}", (PRINTED, args, keeps_files)),
        };
        self.cache.get_or_fill(&question, |into| {
            let folder = worker.tool_folder(&[])?;
            let limits = Limits {
                output: LARGEST_FILE,
                counts_files: true,
                ..Limits::for_tool(TIME)
            };
            let launch = Launch {
                folder: Some(&folder),
                ..executable.launch(limits, args)
            };
            let mut run = BatchRun::start(self.judge.runner, &launch, None)?;
            batch::save(&mut run, &into.join(PRINTED)).context("cannot store the input")?;
            let finished = run.finish()?;
            if finished.ending != Ending::Exited(0) {
                let args =
                    String::from_iter(args.iter().map(|arg| format!(" {}", quote_word(arg))));
                bail!(
                    "`{program}{args}` {}\n{}",
                    finished.ending,
                    finished.stderr.text().trim_end()
                );
            }
            if keeps_files {
                files::copy_tree(&folder, into)?;
            }
            Ok(())
        })
    }

    fn solve(
        &self,
        worker: &mut Worker,
        solver: &Solver,
        mut task: Task,
    ) -> Result<Option<PathBuf>> {
        let solution = match solver {
            Solver::None => return Ok(None),
            Solver::Empty => return temporary_file(b"").map(Some),
            Solver::AnyOf(solutions) => self.first_installed(solutions)?,
        };
        // A reference solution may be slow, and an answer does not depend on the limits or the checker.
        let rules = Arc::make_mut(&mut task.rules);
        let time = match rules.interactor {
            // A deadlock lasts until the wall time is up.
            Some(_) => 5 * rules.limits.time,
            None => TIME.max(rules.limits.time),
        };
        let roomy = Limits::for_tool(time);
        rules.limits = Limits {
            output: LARGEST_FILE,
            memory: roomy.memory.max(rules.limits.memory),
            ..roomy
        };
        rules.checker = None;
        let mut question = reuse::of_run(solution, &task);
        question.settings = format!(
            "{:?}",
            (
                "answer",
                &task.rules.args,
                &task.rules.input_file,
                &task.rules.output_file
            )
        );
        let folder = self.cache.get_or_fill(&question, |into| {
            let outcome = worker.solve(solution, &task, &into.join("answer"))?;
            let stderr = outcome.evidence.stderr.text();
            ensure!(
                outcome.passed(),
                "{solution} gets {}: {}\n{}",
                outcome.verdict,
                outcome.message,
                stderr.trim_end()
            );
            Ok(())
        })?;
        Ok(Some(folder.join("answer")))
    }

    fn first_installed<'p>(&self, solutions: &'p [Program]) -> Result<&'p Program> {
        let is_installed = |program: &&Program| {
            !matches!(
                self.judge.builder.build(program),
                Err(BuildError::Unavailable(_))
            )
        };
        let found = solutions.iter().find(is_installed).or(solutions.first());
        found.ok_or_else(|| anyhow!("there is no accepted submission to write its answer"))
    }
}

fn has_returns(path: &Path) -> Result<bool> {
    Ok(memchr::memmem::find(&files::read_start(path, MIB)?, b"\r\n").is_some())
}

/// A temporary copy of a file with `\n` for each `\r\n`.
fn without_returns(path: &Path) -> Result<PathBuf> {
    let copy = os::temporary_folder()?.join(files::name(path));
    let mut reader = BufReader::new(files::open(path)?);
    let mut writer = BufWriter::new(std::fs::File::create(&copy)?);
    let mut line = Vec::new();
    while reader.read_until(b'\n', &mut line)? > 0 {
        if line.ends_with(b"\r\n") {
            line.remove(line.len() - 2);
        }
        writer.write_all(&line)?;
        line.clear();
    }
    writer.flush()?;
    Ok(copy)
}
