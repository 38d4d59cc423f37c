//! From a message to a problem and its samples.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Message;
use crate::files::{self, shown};
use crate::limits::{Size, Time};
use crate::problem::{Problem, SETTINGS_FILE};
use crate::scaffold::case::{Contents, Place};
use crate::scaffold::name;
use crate::scaffold::problem::Maker;
use crate::workspace::Workspace;

pub struct Imported {
    pub folder: PathBuf,
    /// False if an earlier import made it; then only missing samples were added.
    pub is_new: bool,
    pub samples_added: usize,
    pub warnings: Vec<String>,
}

pub fn import(workspace: &Workspace, message: &Message) -> Result<Imported> {
    let maker = Maker::new(workspace)?;
    let mut warnings = Vec::new();
    let earlier = earlier_import(workspace, message)?;
    let is_new = earlier.is_none();
    let folder = match earlier {
        Some(folder) => folder,
        None => {
            let name = maker.unused_name(&name::from_title(&message.name))?;
            maker.create(&name, &settings(message, &mut warnings))?
        }
    };
    let streams = message.input.iter().chain(&message.output);
    for file in streams.filter_map(|stream| stream.file_name.as_ref().or(stream.pattern.as_ref())) {
        warnings.push(format!(
            "its judge uses the file {file}; here, cases go through standard input and output"
        ));
    }
    let samples_added = if message.interactive == Some(true) {
        warnings.push(
            "it is interactive, so its samples are no cases; name an `interactor` in its problem.toml".into(),
        );
        0
    } else {
        let cases = workspace.cases_folder().join(files::name(&folder));
        add_samples(&cases, message, &mut warnings)?
    };
    Ok(Imported {
        folder,
        is_new,
        samples_added,
        warnings,
    })
}

/// The address alone does not tell: some judges have a whole contest on one page.
fn earlier_import(workspace: &Workspace, message: &Message) -> Result<Option<PathBuf>> {
    let (stem, mut doubt) = (name::from_title(&message.name), None);
    let is_namesake = |name: &str| {
        let numbered = name.trim_end_matches(|mark: char| mark.is_ascii_digit());
        name == stem || numbered.strip_suffix('-') == Some(&stem)
    };
    let mut folders = files::entries(&workspace.problems_folder())?;
    folders.retain(|folder| folder.join(SETTINGS_FILE).is_file());
    for folder in folders {
        match Problem::title_and_url(&folder) {
            Ok((title, Some(url)))
                if url == message.url
                    && title.as_ref().is_none_or(|title| *title == message.name) =>
            {
                return Ok(Some(folder));
            }
            // It may be this problem, of which a twin would hide the user's work.
            Err(error) if is_namesake(&files::name(&folder)) => doubt = Some(error),
            _ => {}
        }
    }
    doubt.map_or(Ok(None), Err)
}

fn settings(message: &Message, warnings: &mut Vec<String>) -> Vec<(&'static str, String)> {
    let time = message.time_limit.map(|millis| {
        let time = format!("{millis}ms").parse::<Time>();
        ("time_limit", time.map(|time| time.to_string()))
    });
    let memory = message.memory_limit.map(|megabytes| {
        let size = format!("{megabytes}M").parse::<Size>();
        ("memory_limit", size.map(|size| size.to_string()))
    });
    let mut settings = vec![
        ("title", message.name.clone()),
        ("url", message.url.clone()),
    ];
    for (key, limit) in time.into_iter().chain(memory) {
        match limit {
            Ok(limit) => settings.push((key, limit.replace(' ', ""))),
            Err(cause) => warnings.push(format!("{cause}, so {key} is the template's")),
        }
    }
    settings
}

fn add_samples(cases: &Path, message: &Message, warnings: &mut Vec<String>) -> Result<usize> {
    let mut added = 0;
    for (number, sample) in (1..).zip(&message.tests) {
        let contents = Contents {
            input: sample.input.clone().into(),
            answer: Some(sample.output.clone().into()),
        };
        let place = Place::named(cases, &format!("sample/{number}"))?;
        match place.occupant()? {
            None => {
                place.save(&contents)?;
                added += 1;
            }
            Some(_) if place.holds(&contents) => {}
            Some(path) => warnings.push(format!(
                "{} differs from the page's sample, and is kept",
                shown(&path.with_extension(""))
            )),
        }
    }
    Ok(added)
}
