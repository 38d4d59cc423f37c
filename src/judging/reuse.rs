//! When the kept outcome of a case stands for a new run.

use std::time::Duration;

use super::cache::Question;
use crate::model::{Checker, External, Limits, Outcome, Program, Rules, Task, Verdict};

/// A time is close to a limit if the two differ by less than this factor.
const CLOSE_TIME: f64 = 1.4;
const CLOSE_MEMORY: f64 = 1.1;
/// A run that is too slow goes on until this many times the limit, which is not close to it.
pub const LEAST_STOP: f64 = 1.5;
/// How a system that runs out of memory ends a program.
pub const KILLED: &str = "SIGKILL";

/// All that decides how an output is checked on `task`.
pub fn of_check(task: &Task) -> Question<'_> {
    let mut question = of_rules(task);
    // A checker is given the names of the files, and may act on them.
    let names = [Some(&task.case.input), task.case.answer.as_ref()]
        .map(|path| path.and_then(|path| path.file_name()));
    if !question.programs.is_empty() {
        question.settings += &format!("{names:?}");
    }
    question
}

/// The same, less the names of the case's files.
pub fn of_rules(task: &Task) -> Question<'_> {
    let Task { case, rules } = task;
    // Every field is named, so that a new one cannot be left out of the key.
    let Rules {
        limits,
        args,
        checker,
        checks_every_case,
        interactor,
        input_file,
        output_file,
        files,
        own_binary_only: _,
        validator_args: _,
        answer_validator_args: _,
    } = &**rules;
    let call = |tool: &External| {
        let External {
            protocol,
            program: _,
            args,
            time,
            full_score,
            passes,
            among_submission,
        } = tool;
        format!(
            "{:?}",
            (protocol, args, time, full_score, passes, among_submission)
        )
    };
    let comparison = checker
        .as_ref()
        .filter(|checker| matches!(checker, Checker::Builtin(_)));
    let checking = (
        comparison,
        checks_every_case,
        interactor.is_some(),
        Vec::from_iter(rules.tools().map(call)),
    );
    let running = (limits, args, input_file, output_file);
    let paths = [&case.input].into_iter().chain(&case.answer).chain(files);
    Question {
        programs: rules.tools().map(|tool| &tool.program).collect(),
        files: paths.map(|path| &**path).collect(),
        settings: format!("{:?}", (checking, running, case.answer.is_some())),
    }
}

/// All that decides a solution's outcome on `task`, except for a snapshot.
pub fn of_run<'a>(solution: &'a Program, task: &'a Task) -> Question<'a> {
    let mut question = of_check(task);
    question.programs.insert(0, solution);
    question.settings += &format!(
        "{:?}",
        solution.source.path().map(std::path::Path::file_name)
    );
    question
}

/// False if the machine or the judge may have caused it, and not the program.
pub fn is_lasting(outcome: &Outcome) -> bool {
    outcome.verdict != Verdict::JudgeError && !outcome.message.contains(KILLED)
}

pub fn is_close(time: Duration, limit: Duration) -> bool {
    time.mul_f64(CLOSE_TIME) > limit && time < limit.mul_f64(CLOSE_TIME)
}

/// Whether another run might well end on the other side of a limit.
pub fn is_borderline(outcome: &Outcome, limits: Limits) -> bool {
    let usage = outcome.usage;
    let memory = (usage.memory_kib * 1024) as f64;
    let memory_is_close = match outcome.verdict {
        Verdict::MemoryLimit => memory < limits.memory as f64 * CLOSE_MEMORY,
        _ => memory * CLOSE_MEMORY > limits.memory as f64,
    };
    let wall_is_close =
        outcome.verdict != Verdict::TimeLimit && is_close(usage.wall, limits.wall());
    is_close(usage.cpu, limits.time) || wall_is_close || memory_is_close
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Usage;

    #[test]
    fn only_a_run_that_ends_near_a_limit_is_borderline() {
        // The limits are 2 s of CPU time, 5 s of wall time and 1024 MiB.
        for (verdict, cpu_ms, wall_ms, memory_mib, expected) in [
            (Verdict::Accepted, 1000, 1000, 500, false),
            (Verdict::Accepted, 1900, 1900, 1, true),
            (Verdict::WrongAnswer, 10, 4500, 1, true),
            (Verdict::Accepted, 10, 10, 1000, true),
            (Verdict::TimeLimit, 2100, 2100, 1, true),
            (Verdict::TimeLimit, 3000, 3000, 1, false),
            (Verdict::TimeLimit, 10, 5000, 1, false),
            (Verdict::MemoryLimit, 10, 10, 1030, true),
            (Verdict::MemoryLimit, 10, 10, 2000, false),
        ] {
            let usage = Usage {
                cpu: Duration::from_millis(cpu_ms),
                wall: Duration::from_millis(wall_ms),
                memory_kib: memory_mib << 10,
            };
            let outcome = Outcome {
                usage,
                ..Outcome::new(verdict, "")
            };
            assert_eq!(
                is_borderline(&outcome, Limits::default()),
                expected,
                "{verdict} {usage:?}"
            );
        }
    }
}
