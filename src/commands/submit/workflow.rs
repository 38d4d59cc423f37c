//! Tests the file to send, asks, sends it and shows the verdict.

use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::domjudge::Domjudge;
use super::file::File;
use super::kattis::Kattis;
use super::{Address, Destination, Ruling, Site, follow};
use crate::commands::bundle::rust::{self, Linking};
use crate::commands::bundle::{Bundler, bundled};
use crate::commands::context::Context;
use crate::commands::{Status, select};
use crate::model::text::{count, escape_line};
use crate::model::{Problem, Program, Source};
use crate::report::style::{BAD, GOOD, NOTICE};
use crate::report::{self, print, print_aside};

#[derive(Clone, Copy)]
pub enum SiteKind {
    Kattis,
    Domjudge,
}

pub struct Options {
    pub problem: String,
    pub to: SiteKind,
    /// A DOMjudge site's address.
    pub url: Option<String>,
    pub contest: Option<String>,
    /// The problem's name at the site.
    pub id: Option<String>,
    pub language: Option<String>,
    /// Do not ask before sending.
    pub yes: bool,
    /// Send it even if it does not pass its cases.
    pub force: bool,
    /// How long to wait for the verdict.
    pub wait: Duration,
    pub bundler: Bundler,
}

pub fn run(context: &Context, options: &Options) -> Result<Status> {
    let problem = select::settings(context, &options.problem)?;
    let mut site = configured_site(options)?;
    let solution = context.solution_of(&problem)?.source;
    let (file, status) = tested_file(context, options, &problem, &solution, &*site)?;
    if status != Status::Passed {
        if !options.force {
            print_aside("nothing is sent; --force sends it all the same\n");
            return Ok(status);
        }
        report::warn("it has not passed its cases, and goes on by --force");
    }

    let address = Address {
        name: problem.name,
        title: problem.title,
        url: problem.url,
        id: options.id.clone(),
        contest: options.contest.clone(),
        language: options.language.clone(),
    };
    let destination = site.prepare(&address, &file)?;
    print(&summary(&destination, &file));
    if !options.yes {
        confirm()?;
    }
    if !rust::is_rust(&solution) && file.is_outdated(&context.builder.languages, &solution) {
        report::warn("the file has changed since it was tested; what was tested is sent");
    }
    let receipt = site.send(&destination, &file)?;
    print(&format!("sent: {}\n", escape_line(receipt.page.as_bytes())));
    let tell = |news: &str| print_aside(&format!("{news}\n"));
    let judgement = follow(&mut *site, &destination, &receipt, options.wait, tell)?;
    let (status, color) = match judgement.ruling {
        Ruling::Accepted => (Status::Passed, GOOD),
        Ruling::Rejected => (Status::Failed, BAD),
        Ruling::JudgeError => (Status::Error, NOTICE),
    };
    let (headline, detail) = (judgement.headline, judgement.detail);
    let verdict = format!("{color}{headline}{color:#}\n{detail}");
    print(&format!("{}\n", verdict.trim_end()));
    Ok(status)
}

fn configured_site(options: &Options) -> Result<Box<dyn Site>> {
    Ok(match options.to {
        SiteKind::Kattis => {
            ensure!(
                options.url.is_none(),
                "--url is for DOMjudge; Kattis's address is in .kattisrc"
            );
            Box::new(Kattis::configured()?)
        }
        SiteKind::Domjudge => Box::new(Domjudge::configured(options.url.clone())?),
    })
}

/// The file to send, and how it does on the problem's cases.
fn tested_file(
    context: &Context,
    options: &Options,
    problem: &Problem,
    solution: &Source,
    site: &dyn Site,
) -> Result<(File, Status)> {
    let bundler = &options.bundler;
    if rust::is_rust(solution) {
        let (max_bytes, edition) = (site.max_bytes(), Some(site.edition()));
        let (bundle, executable) =
            bundler.build(context, problem, max_bytes, edition, Linking::Usual)?;
        let status = match executable {
            Some(executable) => test(context, options, &bundled(&executable))?,
            None => Status::Failed,
        };
        return Ok((File::of_bundle(bundle.text), status));
    }
    let file = File::of_source(&context.builder.languages, solution)?;
    print_aside("judging the file alone, without your search paths and macros\n");
    let alone = file.alone(solution)?;
    if let Some(header) = file.local_header(&context.builder, &alone) {
        let header = escape_line(header.as_os_str().as_encoded_bytes());
        print_aside(&format!(
            "it includes {header}, which the judge will not have\n"
        ));
        return Ok((file, Status::Failed));
    }
    let status = test(context, options, &alone)?;
    Ok((file, status))
}

/// Cases that are missing or in error are a failure that `--force` can override.
fn test(context: &Context, options: &Options, program: &Program) -> Result<Status> {
    let problem = select::problem(context, &options.problem);
    match problem.and_then(|problem| options.bundler.select(context, &problem, program)) {
        Ok(selection) => options.bundler.test(context, selection),
        Err(error) => {
            report::error(&error);
            Ok(Status::Error)
        }
    }
}

fn summary(destination: &Destination, file: &File) -> String {
    let size = count(file.bytes.len(), "byte");
    let rows = [
        ("site", Some(destination.site.clone())),
        ("user", Some(destination.user.clone())),
        (
            "contest",
            destination.contest.as_ref().map(ToString::to_string),
        ),
        ("assignment", destination.assignment.clone()),
        ("problem", Some(destination.problem.to_string())),
        ("language", Some(destination.language.clone())),
        ("file", Some(format!("{}, {size}", destination.file_name))),
    ];
    let line = |(name, value): (&str, Option<String>)| {
        Some(format!("{name:<10} {}\n", escape_line(value?.as_bytes())))
    };
    rows.into_iter().filter_map(line).collect()
}

fn confirm() -> Result<()> {
    print_aside("Send it? [y/N] ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ if answer.is_empty() => {
            bail!("no answer, so nothing is sent; --yes sends without asking")
        }
        _ => bail!("nothing is sent"),
    }
}
