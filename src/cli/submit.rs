use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};

use super::Status;
use super::bundle::{BundleFlags, bundled, prove};
use super::options::named_problem;
use crate::commands::bundle::check;
use crate::commands::bundle::rust::{self, Linking};
use crate::commands::submit::domjudge::Domjudge;
use crate::commands::submit::kattis::Kattis;
use crate::commands::submit::{self, Address, Destination, File, Ruling, Site};
use crate::formats::problem_toml::Problem;
use crate::model::text::{count, escape_line};
use crate::model::{Source, Time};
use crate::report::style::{BAD, GOOD, NOTICE};
use crate::report::{self, print, print_aside};

#[derive(Args)]
#[command(after_help = "\
Examples:
  judge submit flowfree --to kattis
  judge submit hello --to domjudge --url https://judge.example.org --contest demo --id A")]
pub struct Submit {
    /// A problem of this workspace
    problem: String,
    /// The kind of judge
    #[arg(long, value_enum)]
    to: Judge,
    /// The DOMjudge site's address, or that of a team's page there [default: SUBMITBASEURL]
    #[arg(long)]
    url: Option<String>,
    /// The contest [default: Kattis's guess; for DOMjudge, SUBMITCONTEST or the only one]
    #[arg(long, value_name = "NAME")]
    contest: Option<String>,
    /// The problem's name or label at the judge [default: from its url or title, or its name here]
    #[arg(long, value_name = "NAME")]
    id: Option<String>,
    /// The language's name at the judge [default: by the file's extension]
    #[arg(long, value_name = "NAME")]
    language: Option<String>,
    /// Do not ask before sending
    #[arg(short, long)]
    yes: bool,
    /// Send it even if cases fail, or there are none
    #[arg(long)]
    force: bool,
    /// How long to wait for the verdict
    #[arg(long, value_name = "TIME", default_value = "300s")]
    wait: Time,
    #[command(flatten, next_help_heading = "Bundling and testing")]
    flags: BundleFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Judge {
    Kattis,
    Domjudge,
}

impl Submit {
    pub(super) fn run(self) -> Result<Status> {
        let problem = named_problem(&self.problem)?;
        let mut site: Box<dyn Site> = match self.to {
            Judge::Kattis => {
                ensure!(
                    self.url.is_none(),
                    "--url is for DOMjudge; Kattis's address is in .kattisrc"
                );
                Box::new(Kattis::configured()?)
            }
            Judge::Domjudge => Box::new(Domjudge::configured(self.url.clone())?),
        };
        let solution = problem.solution()?;
        let (file, status) = self.tested_file(&problem, &solution, &*site)?;
        if status != Status::Passed {
            if !self.force {
                print_aside("nothing is sent; --force sends it all the same\n");
                return Ok(status);
            }
            report::warn("it has not passed its cases, and goes on by --force");
        }

        let (title, _) = Problem::title_and_url(&problem.folder).unwrap_or_default();
        let address = Address {
            title,
            name: problem.name,
            url: problem.url,
            id: self.id,
            contest: self.contest,
            language: self.language,
        };
        let destination = site.prepare(&address, &file)?;
        print(&summary(&destination, &file));
        if !self.yes {
            confirm()?;
        }
        if !rust::is_rust(&solution) && file.is_outdated(&solution) {
            report::warn("the file has changed since it was tested; what was tested is sent");
        }
        let receipt = site.send(&destination, &file)?;
        print(&format!("sent: {}\n", escape_line(receipt.page.as_bytes())));
        let tell = |news: &str| print_aside(&format!("{news}\n"));
        let judgement = submit::follow(&mut *site, &destination, &receipt, self.wait.0, tell)?;
        let (status, color) = match judgement.ruling {
            Ruling::Accepted => (Status::Passed, GOOD),
            Ruling::Rejected => (Status::Failed, BAD),
            Ruling::JudgeError => (Status::Error, NOTICE),
        };
        let verdict = format!(
            "{color}{}{color:#}\n{}",
            judgement.headline, judgement.detail
        );
        print(&format!("{}\n", verdict.trim_end()));
        Ok(status)
    }

    /// The file to send, and how it does on the problem's cases.
    fn tested_file(
        &self,
        problem: &Problem,
        solution: &Source,
        site: &dyn Site,
    ) -> Result<(File, Status)> {
        let judge = |program| match check::plan(problem, &program) {
            Ok(plan) => prove(&plan, self.flags.jobs.get()),
            Err(error) => {
                report::error(&error);
                Ok(Status::Error)
            }
        };
        if !rust::is_rust(solution) {
            let file = File::of_source(solution)?;
            print_aside("judging the file alone, without your search paths and macros\n");
            let alone = file.alone(solution)?;
            if let Some(header) = file.local_header(&alone) {
                let header = escape_line(header.as_os_str().as_encoded_bytes());
                print_aside(&format!(
                    "it includes {header}, which the judge will not have\n"
                ));
                return Ok((file, Status::Failed));
            }
            let status = judge(alone)?;
            return Ok((file, status));
        }
        let bundle = self
            .flags
            .bundle(problem, site.max_bytes(), Linking::Usual)?;
        let executable = self
            .flags
            .compile(&bundle, Some(site.edition()), Linking::Usual)?;
        let status = match &executable {
            Some(executable) => judge(bundled(executable)?)?,
            None => Status::Failed,
        };
        Ok((File::of_bundle(bundle.text), status))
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
