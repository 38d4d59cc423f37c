//! The tree of groups and cases under `data/`, with the settings that each inherits.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::grade::Grading;
use super::metadata::{Metadata, Version};
use super::programs;
use crate::formats::yaml::{self, OtherKeys, Scalar, Words};
use crate::model::{
    Case, Checker, Comparison, External, Program, Protocol, Rules, Task, TokenRules,
};
use crate::os::files::{self, shown};

pub struct Data {
    /// Samples and secret cases, in the order in which they are judged.
    pub cases: Vec<DataCase>,
    pub root: Group,
    /// Cases that test the validators, under `invalid_input`, `invalid_output` and `valid_output`.
    pub validator_tests: Vec<DataCase>,
}

pub struct Group {
    /// Its path under `data/`.
    pub name: String,
    pub grading: Grading,
    pub items: Vec<Item>,
}

pub enum Item {
    /// An index into [`Data::cases`].
    Case(usize),
    Group(Group),
}

impl Item {
    pub fn cases(&self) -> Vec<usize> {
        match self {
            Self::Case(index) => vec![*index],
            Self::Group(group) => group.cases(),
        }
    }
}

impl Group {
    pub fn cases(&self) -> Vec<usize> {
        self.items.iter().flat_map(Item::cases).collect()
    }
}

pub struct DataCase {
    pub case: Case,
    /// All but the time limit.
    pub rules: Rules,
    input_validator_args: Option<ValidatorArgs>,
    /// Equal for cases that are links to the same files and are judged the same way.
    pub identity: String,
}

impl DataCase {
    pub fn task(&self, time: Duration, files: &[PathBuf]) -> Task {
        let mut rules = self.rules.clone();
        rules.limits.time = time;
        rules.files.splice(..0, files.iter().cloned());
        let case = self.case.clone();
        Task {
            case,
            rules: Arc::new(rules),
        }
    }

    pub fn args_for_input_validator(&self, validator: &Path) -> Vec<String> {
        let own = match &self.input_validator_args {
            Some(ValidatorArgs::All(words)) => Some(words),
            Some(ValidatorArgs::ByName(map)) => {
                let stem = validator.file_stem().unwrap_or_default().to_string_lossy();
                map.get(&files::name(validator)).or(map.get(&*stem))
            }
            None => None,
        };
        [
            own.map(Words::to_vec).unwrap_or_default(),
            self.rules.args.clone(),
        ]
        .concat()
    }
}

#[derive(Clone, Deserialize)]
#[serde(
    untagged,
    expecting = "expected arguments, or a map from validators to their arguments"
)]
enum ValidatorArgs {
    All(Words),
    ByName(BTreeMap<String, Words>),
}

/// The keys of `testdata.yaml`, `test_group.yaml` and a case's own `.yaml`.
#[derive(Clone, Default, Deserialize)]
pub struct Settings {
    args: Option<Words>,
    #[serde(alias = "input_validator_flags")]
    input_validator_args: Option<ValidatorArgs>,
    #[serde(alias = "output_validator_flags")]
    output_validator_args: Option<Words>,

    pub on_reject: Option<String>,
    pub grading: Option<String>,
    pub grader_flags: Option<Words>,
    pub accept_score: Option<Scalar>,
    pub reject_score: Option<Scalar>,
    pub range: Option<Words>,

    #[serde(alias = "score")]
    pub max_score: Option<Scalar>,
    #[serde(alias = "aggregation")]
    pub score_aggregation: Option<String>,
    pub require_pass: Option<Words>,
    /// Where drafts of the format kept the three keys above.
    pub scoring: Option<Box<Settings>>,
    #[serde(flatten)]
    other: OtherKeys,
}

impl Settings {
    /// Fills in what is inherited. The keys of 2025-09 scoring are not.
    fn within(self, outer: &Self) -> Self {
        let outer = outer.clone();
        Self {
            args: self.args.or(outer.args),
            input_validator_args: self.input_validator_args.or(outer.input_validator_args),
            output_validator_args: self.output_validator_args.or(outer.output_validator_args),
            on_reject: self.on_reject.or(outer.on_reject),
            grading: self.grading.or(outer.grading),
            grader_flags: self.grader_flags.or(outer.grader_flags),
            accept_score: self.accept_score.or(outer.accept_score),
            reject_score: self.reject_score.or(outer.reject_score),
            range: self.range.or(outer.range),
            ..self
        }
    }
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
            real_root: root.canonicalize()?,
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
            cases,
            root,
            validator_tests,
        })
    }
}

struct Reader<'a> {
    real_root: PathBuf,
    metadata: &'a Metadata,
    validators: Vec<Arc<Program>>,
    is_graded_as_legacy: bool,
    warnings: &'a mut Vec<String>,
    cases: Vec<DataCase>,
}

impl Reader<'_> {
    fn settings(&mut self, path: &Path, outer: &Settings) -> Result<Settings> {
        let settings: Settings = yaml::read(path, |text| self.metadata.with_constants(text))?;
        let harmless =
            "full_feedback hint description input_visualizer_args output_visualizer_args";
        yaml::warn_of_unknown(path, &settings.other, harmless, self.warnings);
        Ok(settings.within(outer))
    }

    fn group(&mut self, folder: &Path, name: &str, outer: &Settings) -> Result<Group> {
        ensure!(
            name.matches('/').count() < 32,
            "{}: the links form a loop",
            shown(folder)
        );
        let files = GROUP_FILES.map(|file| folder.join(file));
        let file = files.iter().find(|file| file.exists());
        let settings = self.settings(file.unwrap_or(&files[0]), outer)?;
        let grading = match self.is_graded_as_legacy {
            true => Grading::legacy(&settings),
            false => Grading::current(&settings, name, file.is_some()),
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
                self.real_path(&path)?;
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
        Ok(Group {
            name,
            grading,
            items,
        })
    }

    fn case(&mut self, input: PathBuf, name: String, outer: &Settings) -> Result<DataCase> {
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
            ..Rules::default()
        };
        if metadata.is_interactive {
            rules.interactor = validators.next();
        } else if self.validators.is_empty() {
            let tokens = TokenRules::icpc(&validator_args)
                .with_context(|| format!("for the case {name}"))?;
            rules.checker = Some(Checker::Builtin(Comparison::Tokens(tokens)));
        } else {
            rules.checker = Some(Checker::External(validators.collect()));
        }
        let real_answer = answer
            .as_deref()
            .map(|answer| self.real_path(answer))
            .transpose()?;
        let identity = (
            self.real_path(&input)?,
            real_answer,
            &validator_args,
            &rules.args,
            &rules.files,
        );
        Ok(DataCase {
            identity: format!("{identity:?}"),
            case: Case {
                name,
                input,
                answer,
            },
            rules,
            input_validator_args: settings.input_validator_args,
        })
    }

    fn real_path(&self, path: &Path) -> Result<PathBuf> {
        let real = path
            .canonicalize()
            .with_context(|| format!("{} is a broken link", shown(path)))?;
        ensure!(
            real.starts_with(&self.real_root),
            "{} is a link that leaves the package",
            shown(path)
        );
        Ok(real)
    }
}
