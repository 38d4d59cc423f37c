//! Deriving a package's time limit from the submissions that have to pass it.

use std::time::Duration;

use super::Package;
use super::submission::Submission;
use super::trial::Trial;

/// The limit under which submissions are timed, when nothing hints at the real one.
pub const LONGEST_RUN: Duration = Duration::from_secs(60);

pub struct Timing<'a> {
    pub trials: Vec<Trial<'a>>,
    /// `None` if no run that has to pass ended in time.
    pub slowest: Option<Duration>,
    /// The smallest multiple of the resolution that leaves the package's margin above that.
    pub derived_limit: Option<Duration>,
}

/// Times the submissions, stopping a run at `cap`. `say` hears what is being done.
pub fn measure<'a>(
    package: &'a Package,
    submissions: &'a [Submission],
    cap: Duration,
    jobs: usize,
    say: &dyn Fn(&str),
) -> Timing<'a> {
    let trials = submissions
        .iter()
        .map(|each| Trial::new(package, each, cap, jobs));
    let mut trials: Vec<Trial> = trials.collect();
    let times = trials.iter_mut().filter_map(|trial| {
        say(&format!("timing {}", trial.submission.name));
        trial.slowest_that_must_pass()
    });
    let slowest = times.max();
    let resolution = package.metadata.time_resolution;
    let derived_limit = slowest.map(|slowest| {
        let steps = slowest.div_duration_f64(resolution) * package.metadata.lower_margin;
        resolution * (steps.ceil() as u32).max(1)
    });
    Timing {
        trials,
        slowest,
        derived_limit,
    }
}
