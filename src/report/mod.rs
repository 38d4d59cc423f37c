//! Views of outcomes: text for people, JSON and JUnit XML for programs.

mod diff;
mod encoding;
pub mod failure;
mod human;
mod json;
mod junit;
mod output;
pub mod style;
pub mod verification;

use std::io::{self, Write};

use crate::model::{Outcome, Suite, Task, text};
pub use human::Progress;
pub use output::{note_write, output_failed, print, print_aside};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
    Junit,
}

/// Takes outcomes in the order of their cases, then the end of the run.
pub trait Reporter: Send {
    fn case(&mut self, suite: &Suite, task: &Task, outcome: &Outcome);
    fn finish(&mut self, suites: &[Suite]);
}

/// `flags` is what has to follow a case's name on a command line to repeat its run.
pub fn reporter(
    format: Format,
    suites: &[Suite],
    flags: String,
    verbose: bool,
) -> Box<dyn Reporter> {
    let hints = failure::Hints::Judge { flags };
    match format {
        Format::Human => Box::new(human::Human::new(suites, hints, verbose, print)),
        Format::Json => Box::new(json::Json::default()),
        Format::Junit => Box::new(junit::Junit::new(hints)),
    }
}

/// The report for a person, on standard error: for a command whose output is something else.
pub fn reporter_aside(suites: &[Suite]) -> impl Reporter + use<> {
    let hints = failure::Hints::Judge {
        flags: String::new(),
    };
    human::Human::new(suites, hints, false, print_aside)
}

/// The report of a `judge test` that could not start, for a program that waits for one.
pub fn not_started(format: Format, error: &anyhow::Error) {
    let message = format!("{error:#}");
    match format {
        Format::Human => {}
        Format::Json => json::print_error(&message),
        Format::Junit => junit::print_error(&message),
    }
}

/// Prints one line that may hold users' text.
pub fn say(line: &str) {
    print(&(text::escape_line(line.as_bytes()) + "\n"));
}

pub fn warn(message: &str) {
    complain(style::NOTICE, "warning", message);
}

pub fn error(error: &anyhow::Error) {
    complain(style::BAD, "error", &format!("{error:#}"));
}

fn complain(color: anstyle::Style, kind: &str, message: &str) {
    let message = text::escape(message.trim_end().as_bytes());
    let _: io::Result<()> = writeln!(anstream::stderr(), "{color}{kind}{color:#}: {message}");
}

/// Rows of users' text in aligned columns, the first row as the heading.
pub fn table<const COLUMNS: usize>(rows: &[[String; COLUMNS]]) -> String {
    let rows = rows.iter().map(|row| {
        row.each_ref()
            .map(|cell| text::escape_line(cell.as_bytes()))
    });
    let rows: Vec<[String; COLUMNS]> = rows.collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; COLUMNS] = std::array::from_fn(|column| width(column).unwrap_or(0));
    let line = |(index, row): (usize, &[String; COLUMNS])| {
        let cells: String = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:<width$}  "))
            .collect();
        let style = if index == 0 {
            style::STRONG
        } else {
            anstyle::Style::new()
        };
        format!("{style}{}{style:#}\n", cells.trim_end())
    };
    rows.iter().enumerate().map(line).collect()
}
