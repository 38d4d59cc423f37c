//! Grades one submission, and compares the result with what was expected.

use super::expected::{self, unexpected};
use crate::build::BuildError;
use crate::judging::Runs;
use crate::judging::grade::{Grade, Grader, rounded};
use crate::model::{Class, Grading, GroupGrading, Judged, Verdict, Verification};

pub fn judge(runs: &mut Runs, grading: &Grading, found: &mut Verification) -> Judged {
    let (problem, submission) = (runs.problem(), runs.submission);
    let mut grader = Grader::new(runs, grading);
    let graded = grader.grade(&grading.root);
    let groups = grader.groups;
    let mut grade = graded.as_ref().cloned().unwrap_or_default();
    let is_partial = submission.is_in("partially_accepted") && submission.expected().is_empty();
    let unexpected = match (graded, runs.judge.builder.build(&submission.program)) {
        (_, Err(BuildError::Compile(_))) => {
            grade = Grade {
                verdict: Verdict::CompileError,
                score: 0.0,
                deciding_case: Some(0),
            };
            unexpected("it does not compile", grade.deciding_case)
                .filter(|_| !submission.expected().contains(&Class::Ce))
        }
        (Err(error), _) => {
            grade.verdict = Verdict::JudgeError;
            unexpected(format!("{error:#}"), None)
        }
        _ if grade.verdict == Verdict::JudgeError => {
            unexpected("it could not be judged", grade.deciding_case)
        }
        _ if is_partial => {
            // Since 2025-09 a scoring problem has no overall verdict; a score above 0 stands for AC.
            if matches!(grading.root.grading, GroupGrading::Current(_)) && grade.score > 0.0 {
                grade.verdict = Verdict::Accepted;
            }
            let mut earlier = found.submissions.iter();
            let accepted = earlier.find(|judged| judged.name.starts_with("accepted/"));
            expected::check_partial_score(grading, &grade, accepted.and_then(|judged| judged.score))
        }
        _ => expected::check_verdicts(runs, grading, &grade, &groups)
            .or_else(|| expected::check_margins(runs, found.time_limit, &mut found.warnings)),
    };
    let deciding_case = unexpected
        .as_ref()
        .map_or(grade.deciding_case, |it| it.case);
    let with_outcome = |index: usize| {
        let outcome = runs.known(index)?.clone();
        Some((problem.tasks[index].case.clone(), outcome))
    };
    let is_subtask = |name: &str| grading.is_scoring && name.starts_with("secret/");
    let subtasks = groups.into_iter().filter(|(name, _)| is_subtask(name));
    Judged {
        name: submission.name.clone(),
        expected: match is_partial {
            true => "partial score".into(),
            false => Class::list(&submission.expected()),
        },
        verdict: grade.verdict,
        score: grading.is_scoring.then_some(rounded(grade.score)),
        group_scores: Vec::from_iter(subtasks.map(|(name, grade)| (name, rounded(grade.score)))),
        slowest: runs.slowest(0..problem.tasks.len()).unwrap_or_default(),
        deciding_case: deciding_case.and_then(with_outcome),
        unexpected: unexpected.map(|unexpected| unexpected.what),
    }
}
