//! What a submission should get: by its folder, by `submissions.yaml`, or by a comment in it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use anyhow::{Result, anyhow, bail};
use globset::{GlobBuilder, GlobMatcher};
use serde::{Deserialize, Deserializer};

use crate::formats::yaml::Scalar;
use crate::model::Verdict;

/// The four verdicts that the format knows, and one that DOMjudge adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Class {
    Ac,
    Wa,
    Tle,
    Rte,
    #[serde(skip)]
    Ce,
}

impl Class {
    /// On judges that follow the format, too much memory or output ends in a crash.
    pub fn of(verdict: Verdict) -> Option<Self> {
        match verdict {
            Verdict::Accepted => Some(Self::Ac),
            Verdict::WrongAnswer => Some(Self::Wa),
            Verdict::TimeLimit => Some(Self::Tle),
            Verdict::RuntimeError | Verdict::MemoryLimit | Verdict::OutputLimit => Some(Self::Rte),
            Verdict::CompileError => Some(Self::Ce),
            Verdict::New | Verdict::JudgeError => None,
        }
    }

    pub fn list(classes: &[Self]) -> String {
        let code = |class: &Self| ["AC", "WA", "TLE", "RE", "CE"][*class as usize];
        classes.iter().map(code).collect::<Vec<_>>().join(" or ")
    }
}

/// One entry of `submissions.yaml`.
#[derive(Clone, Default, Deserialize)]
pub struct Entry {
    pub language: Option<String>,
    pub entrypoint: Option<String>,
    permitted: Option<Vec<Class>>,
    required: Option<Vec<Class>>,
    score: Option<ScoreRange>,
    message: Option<String>,
    use_for_time_limit: Option<Scalar>,
    #[serde(flatten)]
    other: BTreeMap<String, Nested>,
}

/// What stands under any other key: an entry for some of the cases, or why it is none.
#[derive(Clone)]
struct Nested(Result<Entry, String>);

impl<'de> Deserialize<'de> for Nested {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entry = Option::<Entry>::deserialize(deserializer).map(Option::unwrap_or_default);
        Ok(Self(entry.map_err(|error| error.to_string())))
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "expected a score, or a list of two")]
enum ScoreRange {
    Exactly(f64),
    Between(f64, f64),
}

/// A requirement on all the cases, or on those that `cases` matches.
pub struct Rule {
    pub cases: Option<Pattern>,
    pub permitted: Option<Vec<Class>>,
    pub required: Option<Vec<Class>>,
    pub score: Option<RangeInclusive<f64>>,
    pub message: Option<String>,
    /// The time limit has to leave room above these runs.
    pub is_lower_bound: bool,
    /// The time limit has to stay well below the slowest of these runs.
    pub is_upper_bound: bool,
}

impl Rule {
    pub fn covers(&self, case: &str) -> bool {
        self.cases
            .as_ref()
            .is_none_or(|pattern| pattern.covers(case))
    }
}

impl Entry {
    pub fn for_folder(folder: &str) -> Self {
        use Class::{Ac, Rte, Tle, Wa};
        let (permitted, required): (&[Class], &[Class]) = match folder {
            "accepted" => (&[Ac], &[]),
            "rejected" => (&[], &[Wa, Tle, Rte]),
            "wrong_answer" => (&[Ac, Wa], &[Wa]),
            "time_limit_exceeded" => (&[Ac, Tle], &[Tle]),
            "run_time_error" => (&[Ac, Rte], &[Rte]),
            "brute_force" => (&[Ac, Tle, Rte], &[Tle, Rte]),
            _ => (&[], &[]),
        };
        let unless_empty = |classes: &[Class]| (!classes.is_empty()).then(|| classes.to_vec());
        Self {
            permitted: unless_empty(permitted),
            required: unless_empty(required),
            ..Self::default()
        }
    }

    /// DOMjudge's `@EXPECTED_RESULTS@: CORRECT, TIMELIMIT`.
    pub fn from_comment(source: &str) -> Option<Self> {
        let listed = source.split_once("@EXPECTED_RESULTS@:")?.1.lines().next()?;
        let class = |name: &str| match name.split_whitespace().next()?.replace('_', "-").as_str() {
            "CORRECT" | "ACCEPTED" => Some(Class::Ac),
            "WRONG-ANSWER" | "NO-OUTPUT" => Some(Class::Wa),
            "TIMELIMIT" | "TIME-LIMIT-EXCEEDED" => Some(Class::Tle),
            "RUN-ERROR" | "RUN-TIME-ERROR" | "OUTPUT-LIMIT" => Some(Class::Rte),
            "COMPILER-ERROR" => Some(Class::Ce),
            _ => None,
        };
        let classes: Vec<Class> = listed.to_uppercase().split(',').filter_map(class).collect();
        Some(Self {
            permitted: Some([&[Class::Ac], &classes[..]].concat()),
            required: Some(classes),
            use_for_time_limit: Some(Scalar::Truth(false)),
            ..Self::default()
        })
    }

    /// An entry under a folder's bare name replaces the keys that it gives.
    pub fn over(self, defaults: Self) -> Self {
        Self {
            permitted: self.permitted.or(defaults.permitted),
            required: self.required.or(defaults.required),
            ..self
        }
    }

    /// Its own rule, and one for each pattern of cases under it.
    pub fn rules(&self) -> Result<Vec<Rule>> {
        let mut rules = vec![self.rule(None)];
        for (key, Nested(entry)) in &self.other {
            if !matches!(key.as_str(), "authors" | "model_solution") {
                let entry = entry
                    .as_ref()
                    .map_err(|cause| anyhow!("the key `{key}`: {cause}"))?;
                if let Some(unknown) = entry.other.keys().next() {
                    bail!("the key `{unknown}` under `{key}` is unknown");
                }
                rules.push(entry.rule(Some(Pattern::new(key)?)));
            }
        }
        Ok(rules)
    }

    fn rule(&self, cases: Option<Pattern>) -> Rule {
        let choice = self.use_for_time_limit.as_ref().map(Scalar::text);
        let (permitted, required) = match choice.as_deref() {
            Some("lower") => (
                self.permitted
                    .clone()
                    .or(Some(vec![Class::Ac, Class::Wa, Class::Rte])),
                self.required.clone(),
            ),
            Some("upper") => (
                self.permitted.clone(),
                self.required.clone().or(Some(vec![Class::Tle])),
            ),
            _ => (self.permitted.clone(), self.required.clone()),
        };
        // The other two are how YAML 1.1 may spell it.
        let counts = !matches!(choice.as_deref(), Some("false" | "no" | "off"));
        Rule {
            cases,
            is_lower_bound: counts
                && permitted
                    .as_ref()
                    .is_some_and(|classes| !classes.contains(&Class::Tle)),
            is_upper_bound: counts && required.as_deref() == Some(&[Class::Tle]),
            permitted,
            required,
            score: self.score.map(|score| match score {
                ScoreRange::Exactly(score) => score..=score,
                ScoreRange::Between(low, high) => low..=high,
            }),
            message: self.message.clone(),
        }
    }
}

/// A glob in which `*` stays within one part of a path.
pub struct Pattern(GlobMatcher);

impl Pattern {
    pub fn new(text: &str) -> Result<Self> {
        let glob = GlobBuilder::new(text.trim_end_matches('/'))
            .literal_separator(true)
            .build()?;
        Ok(Self(glob.compile_matcher()))
    }

    pub fn text(&self) -> &str {
        self.0.glob().glob()
    }

    pub fn matches(&self, name: &str) -> bool {
        self.0.is_match(name)
    }

    /// Whether it matches `name` or a folder around it.
    pub fn covers(&self, name: &str) -> bool {
        std::path::Path::new(name)
            .ancestors()
            .any(|path| self.0.is_match(path))
    }
}
