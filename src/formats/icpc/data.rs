//! The tree of groups and cases under `data/`, with the settings that each inherits.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::default_validator::token_rules;
use super::group_settings::Settings;
use super::metadata::{Metadata, Version};
use super::programs;
use crate::formats::yaml;
use crate::model::{
    Case, Checker, Comparison, External, GradedGroup, GroupGrading, Item, Program, Protocol, Rules,
    Task,
};
use crate::os::RealPath;
use crate::os::files::{self, shown};

pub struct Data {
    /// Samples and secret cases, in the order in which they are judged.
    pub tasks: Vec<Task>,
    pub root: GradedGroup,
    pub validator_tests: Vec<Task>,
}

const VALIDATOR_TESTS: [&str; 3] = ["invalid_input", "invalid_output", "valid_output"];
const GROUP_FILES: [&str; 2] = ["test_group.yaml", "testdata.yaml"];

impl Data {
    pub fn read(root: &Path, metadata: &Metadata, warnings: &mut Vec<String>) -> Result<Self> {
        let data = root.join("data");
        let has_file = |name: &str| -> Result<bool> {
            let entries = walkdir::WalkDir::new(&data)
                .into_iter()
                .collect::<Result<Vec<_>, _>>()?;
            Ok(entries.iter().any(|entry| entry.file_name() == name))
        };
        let mut reader = Reader {
            real_root: root.real_path()?,
            validators: programs::output_validators(root, metadata, warnings)?,
            is_graded_as_legacy: match metadata.version {
                Version::Legacy => true,
                Version::Draft => !has_file(GROUP_FILES[0])?,
                Version::Current => false,
            },
            metadata,
            warnings,
            cases: Vec::new(),
        };
        let root = reader.group(&data, "", &metadata.group_defaults)?;
        let cases = std::mem::take(&mut reader.cases);
        ensure!(
            !cases.is_empty(),
            "{} has no cases in sample/ or secret/",
            shown(&data)
        );
        for name in VALIDATOR_TESTS {
            reader.group(&data.join(name), name, &Settings::default())?;
        }
        let validator_tests = reader.cases;
        Ok(Self {
            tasks: cases,
            root,
            validator_tests,
        })
    }
}

struct Reader<'a> {
    real_root: PathBuf,
    metadata: &'a Metadata,
    validators: Vec<Program>,
    is_graded_as_legacy: bool,
    warnings: &'a mut Vec<String>,
    cases: Vec<Task>,
}

impl Reader<'_> {
    fn settings(&mut self, path: &Path, outer: &Settings) -> Result<Settings> {
        let settings: Settings = yaml::read(path, |text| self.metadata.constants.fill_in(text))?;
        let harmless =
            "full_feedback hint description input_visualizer_args output_visualizer_args";
        yaml::warn_of_unknown(path, &settings.other, harmless, self.warnings);
        Ok(settings.within(outer))
    }

    fn group(&mut self, folder: &Path, name: &str, outer: &Settings) -> Result<GradedGroup> {
        ensure!(
            name.matches('/').count() < 32,
            "{}: the links form a loop",
            shown(folder)
        );
        let files = GROUP_FILES.map(|file| folder.join(file));
        let file = files.iter().find(|file| file.exists());
        let settings = self.settings(file.unwrap_or(&files[0]), outer)?;
        let grading = match self.is_graded_as_legacy {
            true => settings.legacy_grader().map(GroupGrading::Legacy),
            false => settings
                .scoring(name, file.is_some())
                .map(GroupGrading::Current),
        };
        let grading = grading.with_context(|| shown(file.map_or(folder, PathBuf::as_path)))?;
        let mut items = Vec::new();
        for path in programs::entries(folder)? {
            let entry = files::name(&path);
            let (stem, extension) = entry.rsplit_once('.').unwrap_or((&entry, ""));
            let below = |part: &str| {
                if name.is_empty() {
                    part.to_owned()
                } else {
                    format!("{name}/{part}")
                }
            };
            let is_group = path.is_dir() && extension != "files";
            if !is_group && !matches!(extension, "in" | "ans") {
                continue;
            }
            if name.is_empty() && !matches!(entry.as_str(), "sample" | "secret") {
                if !VALIDATOR_TESTS.contains(&entry.as_str()) {
                    self.warnings.push(format!(
                        "{} is outside sample/ and secret/, so it is not judged",
                        shown(&path)
                    ));
                }
            } else if !programs::has_valid_name(&path) {
                self.warnings.push(format!(
                    "{} has a name that the format forbids, so it is not judged",
                    shown(&path)
                ));
            } else if is_group {
                self.require_inside(&path)?;
                items.push(Item::Group(self.group(&path, &below(&entry), &settings)?));
            } else if extension == "in" {
                let case = self.case(path, below(stem), &settings)?;
                items.push(Item::Case(self.cases.len()));
                self.cases.push(case);
            } else {
                ensure!(
                    path.with_extension("in").exists(),
                    "{} is an answer with no input",
                    shown(&path)
                );
            }
        }
        items.retain(|item| !item.cases().is_empty());
        let name = name.to_owned();
        Ok(GradedGroup {
            name,
            grading,
            items,
        })
    }

    fn case(&mut self, input: PathBuf, name: String, outer: &Settings) -> Result<Task> {
        let metadata = self.metadata;
        let settings = self.settings(&input.with_extension("yaml"), outer)?;
        let answer =
            Some(input.with_extension("ans")).filter(|path| path.symlink_metadata().is_ok());
        if answer.is_none() && !metadata.is_interactive && !name.starts_with("invalid_input/") {
            bail!("{} has no answer file", shown(&input));
        }
        let validator_args = [
            metadata.validator_flags.clone(),
            yaml::words(&settings.output_validator_args),
        ]
        .concat();
        let mut validators = self.validators.iter().map(|program| External {
            args: validator_args.clone(),
            time: Some(metadata.validation_time),
            ..External::new(Protocol::Icpc, program.clone())
        });
        let mut rules = Rules {
            limits: metadata.limits,
            args: yaml::words(&settings.args),
            files: Some(input.with_extension("files"))
                .into_iter()
                .filter(|folder| folder.is_dir())
                .collect(),
            validator_args: settings.validator_args(),
            ..Rules::default()
        };
        if metadata.is_interactive {
            rules.interactor = validators.next();
        } else if self.validators.is_empty() {
            let tokens =
                token_rules(&validator_args).with_context(|| format!("for the case {name}"))?;
            rules.checker = Some(Checker::Builtin(Comparison::Tokens(tokens)));
        } else {
            rules.checker = Some(Checker::External(validators.collect()));
        }
        for file in answer.iter().chain([&input]) {
            self.require_inside(file)?;
        }
        Ok(Task {
            case: Case {
                name,
                input,
                answer,
            },
            rules: Arc::new(rules),
        })
    }

    fn require_inside(&self, path: &Path) -> Result<()> {
        let real = path
            .real_path()
            .with_context(|| format!("{} is a broken link", shown(path)))?;
        ensure!(
            real.starts_with(&self.real_root),
            "{} is a link that leaves the package",
            shown(path)
        );
        Ok(())
    }
}
