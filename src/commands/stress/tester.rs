//! One input's way through the generator, the reference, the solution and the validator.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use xxhash_rust::xxh3::Xxh3;

use super::round::{Finding, Round};
use crate::judging::{Judge, Worker};
use crate::model::{
    Case, Checker, Comparison, Contents, Ending, Finished, Limits, Outcome, Program, Recording,
    Rules, Task, Verdict,
};
use crate::os;
use crate::run::{self, BatchRun};

/// Of the generator, the reference and the validator: a reference is allowed to be slow.
const TIMES_THE_LIMIT: u32 = 5;
const LEAST_TIME: Duration = Duration::from_secs(10);
/// The statuses with which validators accept, under the ICPC and the testlib protocol.
const ACCEPTING: [Ending; 2] = [Ending::Exited(42), Ending::Exited(0)];

const COUNTED_INPUTS: usize = 1 << 20;

pub struct Programs {
    pub solution: Program,
    pub generator: Program,
    /// Without one, the answer that a checker gets is empty.
    pub reference: Option<Program>,
    pub validator: Option<Program>,
}

/// Runs the programs on one input at a time.
pub struct Tester<'a> {
    pub judge: Judge<'a>,
    programs: Programs,
    rules: Arc<Rules>,
    idle_files: Mutex<Vec<CaseFiles>>,
    /// How the validator accepted a generated input. The other protocol's status may be a rejection.
    acceptance: OnceLock<Ending>,
    /// Hashes of the inputs that were generated, up to [`COUNTED_INPUTS`].
    inputs: Mutex<HashSet<u64>>,
}

/// What came of a cut input.
#[derive(Default)]
pub struct Attempt {
    /// Only then has the solution run.
    pub is_valid: bool,
    pub found: Option<Finding>,
}

/// A case that is rewritten in place for each round: making files costs more than a round does.
struct CaseFiles {
    task: Task,
    input: File,
    answer: File,
}

impl<'a> Tester<'a> {
    pub fn new(judge: Judge<'a>, programs: Programs, rules: Arc<Rules>) -> Self {
        Self {
            judge,
            programs,
            rules,
            idle_files: Mutex::default(),
            acceptance: OnceLock::new(),
            inputs: Mutex::default(),
        }
    }

    /// Builds every program. Returns the solution's CE, if it has one.
    pub fn build(&self) -> Result<Option<(Case, Outcome)>> {
        let Programs {
            solution,
            generator,
            reference,
            validator,
        } = &self.programs;
        let helpers = [generator].into_iter().chain(reference).chain(validator);
        let tools = self.rules.tools().map(|tool| &tool.program);
        self.judge.build_all(&[solution], helpers.chain(tools))?;
        self.with_files(|files| {
            let judge = || {
                self.judge
                    .worker()
                    .judge(solution, &files.task, Recording::Never)
            };
            Ok(self
                .judge
                .builder
                .build(solution)
                .is_err()
                .then(|| (files.task.case.clone(), judge())))
        })
    }

    pub fn checks_output(&self) -> bool {
        let is_unchecked = matches!(self.rules.checker, Some(Checker::Builtin(Comparison::None)));
        !is_unchecked || self.rules.interactor.is_some()
    }

    pub fn can_validate(&self) -> bool {
        self.programs.validator.is_some()
    }

    /// How many different inputs the generator has made; `None` if too many to count.
    pub fn different_inputs(&self) -> Option<usize> {
        let inputs = self.inputs.lock().unwrap_or_else(PoisonError::into_inner);
        Some(inputs.len()).filter(|&number| number < COUNTED_INPUTS)
    }

    /// Fails if every input so far was empty, and that of `round` is too.
    pub fn ensure_some_input(&self, round: Round) -> Result<()> {
        let has_only_empty = || {
            let inputs = self.inputs.lock().unwrap_or_else(PoisonError::into_inner);
            inputs.iter().all(|&hash| hash == Xxh3::new().digest())
        };
        if has_only_empty() {
            let generated = self.with_files(|files| self.generate(round, files));
            generated.with_context(|| round.to_string())?;
        }
        let generator = &self.programs.generator;
        ensure!(
            !has_only_empty(),
            "the generator {generator} printed nothing; it has to print an input on standard output"
        );
        Ok(())
    }

    fn generate(&self, round: Round, files: &mut CaseFiles) -> Result<()> {
        let generator = &self.programs.generator;
        let args = [round.seed, round.size].map(|number| number.to_string());
        let (finished, hash) = self.run(generator, &args, &mut files.input)?;
        succeeded("generator", generator, &finished)?;
        let mut inputs = self.inputs.lock().unwrap_or_else(PoisonError::into_inner);
        if inputs.len() < COUNTED_INPUTS {
            inputs.insert(hash);
        }
        Ok(())
    }

    /// Judges the solution on a generated input.
    pub fn try_round(&self, worker: &mut Worker, round: Round) -> Result<Option<Finding>> {
        let result = self.with_files(|files| {
            self.generate(round, files)?;
            let found = self.judge_solution(worker, files, round);
            // Whoever failed is to blame only if the input is valid.
            if !matches!(found, Ok(None)) {
                self.ensure_valid(files)?;
            }
            found
        });
        result.with_context(|| round.to_string())
    }

    /// Judges the solution on what is left of the input of `round`, if the validator accepts that.
    pub fn try_cut(&self, worker: &mut Worker, round: Round, input: &[u8]) -> Result<Attempt> {
        let result = self.with_files(|files| {
            rewrite(&mut files.input, &mut &*input)?;
            match self.validate(files)? {
                Some((finished, _)) if self.acceptance.get() == Some(&finished.ending) => {
                    let found = self.judge_solution(worker, files, round)?;
                    Ok(Attempt {
                        is_valid: true,
                        found,
                    })
                }
                _ => Ok(Attempt::default()),
            }
        });
        result.context("a cut input that the validator accepts")
    }

    fn judge_solution(
        &self,
        worker: &mut Worker,
        files: &mut CaseFiles,
        round: Round,
    ) -> Result<Option<Finding>> {
        let input = files.task.case.input.clone();
        let with_input =
            |error: anyhow::Error| anyhow!("{error:#}\nThe input:\n{}", excerpt(&input));
        self.consult_reference(worker, files).map_err(with_input)?;
        let outcome = worker.judge(&self.programs.solution, &files.task, Recording::Never);
        // With nothing to check by, an empty answer would be a wrong one.
        let is_known = self.programs.reference.is_some() || self.checks_output();
        let answer = files.task.case.answer.as_ref().filter(|_| is_known);
        match outcome.verdict {
            Verdict::Accepted => Ok(None),
            Verdict::JudgeError => Err(with_input(anyhow!(outcome.message))),
            _ => Ok(Some(Finding {
                round,
                contents: Contents {
                    input: fs::read(&input)?,
                    answer: answer.map(fs::read).transpose()?,
                },
                outcome,
            })),
        }
    }

    /// Writes the answer. In an interactive problem the reference shows only that there is one.
    fn consult_reference(&self, worker: &mut Worker, files: &mut CaseFiles) -> Result<()> {
        let Some(reference) = &self.programs.reference else {
            return Ok(());
        };
        if self.rules.interactor.is_none() {
            let executable = self.judge.builder.executable(reference)?;
            let launch = executable.launch(self.helper_limits(), [""; 0]);
            let mut run = worker.start(launch, &files.task)?;
            rewrite(&mut files.answer, &mut run)
                .with_context(|| format!("cannot store the output of {reference}"))?;
            let name = self
                .rules
                .output_file
                .as_ref()
                .filter(|_| run.lacks_output());
            let finished = run.finish()?;
            if let (Some(name), Ending::Exited(0)) = (name, finished.ending) {
                bail!("the reference {reference} wrote no file {}", name.as_str());
            }
            return succeeded("reference", reference, &finished);
        }
        let task = Task {
            case: files.task.case.clone(),
            rules: Arc::new(Rules {
                limits: self.helper_limits(),
                ..Rules::clone(&self.rules)
            }),
        };
        match worker.judge(reference, &task, Recording::Never) {
            outcome if outcome.passed() => Ok(()),
            Outcome {
                verdict, message, ..
            } => bail!("the reference {reference} gets {verdict}: {message}"),
        }
    }

    fn ensure_valid(&self, files: &CaseFiles) -> Result<()> {
        let Some((finished, said)) = self.validate(files)? else {
            return Ok(());
        };
        let ending = finished.ending;
        if ACCEPTING.contains(&ending) && *self.acceptance.get_or_init(|| ending) == ending {
            return Ok(());
        }
        let complaint = format!("{ending}\n{said}{}", finished.stderr.text());
        bail!(
            "the generator {} made an invalid input: the validator {}\nThe input:\n{}",
            self.programs.generator,
            complaint.trim_end(),
            excerpt(&files.task.case.input)
        )
    }

    /// The validator's run and its standard output, if there is a validator.
    fn validate(&self, files: &CaseFiles) -> Result<Option<(Finished, String)>> {
        let Some(validator) = &self.programs.validator else {
            return Ok(None);
        };
        let launch = self
            .judge
            .builder
            .executable(validator)?
            .launch(self.helper_limits(), [""; 0]);
        let (finished, stdout) =
            run::run_to_end(self.judge.runner, &launch, Some(&files.task.case.input))?;
        Ok(Some((finished, stdout.text())))
    }

    /// Runs a helper into a file, and gives the hash of what it wrote.
    fn run(
        &self,
        program: &Program,
        args: &[String],
        output: &mut File,
    ) -> Result<(Finished, u64)> {
        let launch = self
            .judge
            .builder
            .executable(program)?
            .launch(self.helper_limits(), args);
        let mut run = BatchRun::start(self.judge.runner, &launch, None)?;
        let hash = rewrite(output, &mut run)
            .with_context(|| format!("cannot store the output of {program}"))?;
        Ok((run.finish()?, hash))
    }

    fn helper_limits(&self) -> Limits {
        let (own, usual) = (self.rules.limits, Limits::default());
        let tool = Limits::for_tool((TIMES_THE_LIMIT * own.time).max(LEAST_TIME));
        Limits {
            memory: tool.memory.max(own.memory),
            output: usual.output.max(own.output),
            ..tool
        }
    }

    fn with_files<T>(&self, work: impl FnOnce(&mut CaseFiles) -> Result<T>) -> Result<T> {
        let idle = || {
            self.idle_files
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        let reused = idle().pop();
        let mut files = reused.map_or_else(|| CaseFiles::new(&self.rules), Ok)?;
        let result = work(&mut files);
        idle().push(files);
        result
    }
}

impl CaseFiles {
    fn new(rules: &Arc<Rules>) -> Result<Self> {
        let folder = os::temporary_folder()?;
        let [input, answer]: [PathBuf; 2] = ["case.in", "case.ans"].map(|name| folder.join(name));
        Ok(Self {
            input: File::create(&input)?,
            answer: File::create(&answer)?,
            task: Task {
                case: Case {
                    name: "generated".to_owned(),
                    input,
                    answer: rules.interactor.is_none().then_some(answer),
                },
                rules: rules.clone(),
            },
        })
    }
}

/// Overwrites and then trims: emptying a file first would make the disk give up its block.
/// Returns the hash of the contents.
fn rewrite(file: &mut File, contents: &mut impl Read) -> io::Result<u64> {
    let old_length = file.stream_position()?;
    file.rewind()?;
    let (mut hasher, mut buffer, mut length) = (Xxh3::new(), [0; 16 << 10], 0);
    while let read @ 1.. = contents.read(&mut buffer)? {
        hasher.update(&buffer[..read]);
        file.write_all(&buffer[..read])?;
        length += read as u64;
    }
    if length < old_length {
        file.set_len(length)?;
    }
    Ok(hasher.digest())
}

fn succeeded(role: &str, program: &Program, finished: &Finished) -> Result<()> {
    let hint = match finished.ending {
        Ending::Exited(0) => return Ok(()),
        Ending::Exceeded(_) => "; a lower --max-size keeps inputs small",
        _ => "",
    };
    let (ending, stderr) = (finished.ending, finished.stderr.text());
    let message = format!("the {role} {program} {ending}{hint}\n{stderr}");
    Err(anyhow!(message.trim_end().to_owned()))
}

fn excerpt(input: &Path) -> String {
    const LENGTH: usize = 500;
    let start = crate::os::files::read_start(input, LENGTH as u64).unwrap_or_default();
    let more = if start.len() == LENGTH { "…" } else { "" };
    format!("{}{more}", String::from_utf8_lossy(&start))
}
