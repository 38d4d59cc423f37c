//! Decides when to judge again, and what.
//!
//! A change to any file nearby only wakes the judge. It then selects and builds as always, and runs
//! the cases whose fingerprint is new: that covers the case's files, its rules, and what the solution
//! and the checker were built from. So reads, builds and `.snap.new` files set nothing off.
//!
//! Files are polled. That sees a save however an editor makes it, and it works on the folders that
//! WSL and containers mount from their host, where inotify is silent.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use walkdir::{DirEntry, WalkDir};

use crate::build::{Builder, Inputs, Languages, Tree, is_editor_or_build_file, store};
use crate::check::snapshot::SnapshotFile;
use crate::commands::context::Context;
use crate::commands::select::{Request, USUAL_CASES};
use crate::formats::SETTINGS_FILE;
use crate::formats::beside::{OWN_CASES, USUAL_FOLDERS};
use crate::model::{Checker, Program, Rules, Source, Suite, Task};
use crate::os;
use crate::os::system::Stamp;

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
/// Among many files, pauses are this many times as long as a look at them all.
const PAUSE_PER_SCAN: u32 = 30;
/// How long files have to stay as they are before a save counts as complete.
const SETTLING: Duration = Duration::from_millis(30);

/// A folder has no stamp, as only its existence matters.
type Stamps = BTreeMap<PathBuf, Option<Stamp>>;

pub struct Watch<'a> {
    /// Tells where `judge.toml` is looked for.
    languages: &'a Languages,
    /// Files, and folders with all below them. They need not exist.
    places: BTreeSet<PathBuf>,
    /// What builds read or looked for.
    files: HashSet<PathBuf>,
    trees: BTreeSet<Tree>,
    sources: HashSet<Source>,
    /// As they were when the current round began.
    stamps: Stamps,
    began: Option<SystemTime>,
    fingerprints: HashSet<u64>,
    /// The last round stopped at a failure. The next that runs anything takes up its cases too.
    pub stopped_early: bool,
    last_run: HashSet<u64>,
}

impl<'a> Watch<'a> {
    pub fn new(languages: &'a Languages) -> Self {
        Self {
            languages,
            places: BTreeSet::new(),
            files: HashSet::new(),
            trees: BTreeSet::new(),
            sources: HashSet::new(),
            stamps: Stamps::new(),
            began: None,
            fingerprints: HashSet::new(),
            stopped_early: false,
            last_run: HashSet::new(),
        }
    }

    /// Call before a round, so that what is saved during it starts the next.
    pub fn begin_round(&mut self) {
        self.began = Some(SystemTime::now());
        self.stamps = self.scan();
        store::release();
    }

    /// Watches what a request names, so that even one that fails can be fixed.
    pub fn follow(&mut self, context: &Context, request: &Request) {
        let mut places: Vec<PathBuf> = request.cases.iter().flat_map(std::path::absolute).collect();
        if let Some(workspace) = &context.workspace {
            places.extend([workspace.problems_folder(), workspace.cases_folder()]);
            places.push(workspace.root.join("Cargo.toml"));
        }
        if request.solution.is_some() && request.cases.is_none() {
            places.extend(std::path::absolute(USUAL_CASES));
        }
        // A source file that has no case yet, or whose settings are broken.
        for file in request
            .filters
            .iter()
            .map(|filter| context.cwd.join(filter))
            .filter(|path| path.is_file())
        {
            let usual = [OWN_CASES, SETTINGS_FILE].into_iter().chain(USUAL_FOLDERS);
            places.extend(usual.map(|name| file.with_file_name(name)));
            places.push(file);
        }
        let solution = request
            .solution
            .iter()
            .map(|program| program.source.clone());
        self.widen(&context.builder, places, solution, Vec::new());
    }

    /// Watches the programs and cases of suites, before they are built.
    pub fn follow_suites(&mut self, builder: &Builder, suites: &[Suite]) {
        let tasks = suites.iter().flat_map(|suite| &suite.tasks);
        let tools = tasks.flat_map(|task| task.rules.tools().map(|tool| &tool.program));
        let programs = suites.iter().map(|suite| &suite.solution).chain(tools);
        let sources = programs.map(|program| program.source.clone());
        let others = suites.iter().flat_map(|suite| &suite.other_case_places);
        let places = suites.iter().map(|suite| &suite.folder).chain(others);
        self.widen(builder, places.cloned(), sources, Vec::new());
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// Leaves in built suites only the cases that may end otherwise than in the last round.
    pub fn keep_affected(&mut self, builder: &Builder, suites: &mut Vec<Suite>) {
        let (mut places, mut inputs) = (Vec::new(), Vec::new());
        let mut known = HashMap::new();
        let mut of_program = |program: &Program| {
            *known.entry(program.clone()).or_insert_with(|| {
                // Without the folder of its copies, which is new in each round.
                let built = format!("{:?}", builder.build(program)).into_bytes();
                let built = builder.services.with_real_paths(&built).unwrap_or(built);
                let read = builder.inputs(program);
                if builder.is_built_by_cargo(program) {
                    // Its inputs are more than it depends on, so the binary itself decides.
                    places.extend(read.files);
                    return hash((
                        built,
                        builder.build(program).ok().map(|built| built.digest()),
                    ));
                }
                let mut found = input_stamps(&read.files, &read.trees);
                found.retain(|_, stamp| stamp.is_some());
                inputs.push(read);
                hash((built, found))
            })
        };
        suites.retain(|suite| !suite.tasks.is_empty());
        let mut fingerprints = Vec::new();
        for suite in suites.iter() {
            let solution = hash((of_program(&suite.solution), &suite.refusal));
            for run in suite.tasks.chunk_by(|a, b| Arc::ptr_eq(&a.rules, &b.rules)) {
                let rules = of_rules(&run[0].rules, &mut of_program);
                let of_task = |task| hash((&suite.problem, solution, rules, of_case(task)));
                fingerprints.extend(run.iter().map(of_task));
            }
        }
        self.widen(builder, places, [], inputs);
        let due = self.due(fingerprints.iter().copied().collect());
        let mut is_due = fingerprints.iter().map(|case| due.contains(case));
        for suite in suites.iter_mut() {
            suite.tasks.retain(|_| is_due.next().unwrap_or(true));
        }
        suites.retain(|suite| !suite.tasks.is_empty());
    }

    /// Those of the current fingerprints whose cases have to run.
    fn due(&mut self, current: HashSet<u64>) -> HashSet<u64> {
        let mut due = &current - &self.fingerprints;
        if self.stopped_early && current != self.fingerprints {
            due.extend(&self.last_run);
        }
        if !due.is_empty() {
            self.last_run.clone_from(&due);
        }
        self.fingerprints = current;
        due
    }

    /// Makes the next round run every case.
    pub fn forget(&mut self) {
        self.fingerprints.clear();
    }

    /// Returns once a file has changed since the round began, and all are at rest.
    pub fn wait(&self) {
        let mut seen = loop {
            let start = Instant::now();
            let seen = self.scan();
            if seen != self.stamps {
                break seen;
            }
            sleep(SHORTEST_PAUSE.max(PAUSE_PER_SCAN * start.elapsed()));
        };
        // A file that is written without end must not hold everything up.
        for _ in 0..30 {
            sleep(SETTLING);
            if std::mem::replace(&mut seen, self.scan()) == seen {
                break;
            }
        }
    }

    fn widen(
        &mut self,
        builder: &Builder,
        places: impl IntoIterator<Item = PathBuf>,
        sources: impl IntoIterator<Item = Source>,
        inputs: Vec<Inputs>,
    ) {
        let known = self.count();
        self.places.extend(places);
        for source in sources {
            if self.sources.insert(source.clone()) {
                self.places.extend(builder.languages.places_of(&source));
                self.trees.extend(builder.languages.neighbours_of(&source));
            }
        }
        for inputs in inputs {
            self.files.extend(inputs.files);
            self.trees.extend(inputs.trees);
        }
        if known == self.count() {
            return;
        }
        // A file that was written during this round stays unknown, and so starts the next.
        for (path, stamp) in self.scan() {
            if stamp.map(|stamp| stamp.changed) < self.began {
                self.stamps.entry(path).or_insert(stamp);
            }
        }
    }

    fn count(&self) -> usize {
        self.places.len() + self.files.len() + self.trees.len()
    }

    fn scan(&self) -> Stamps {
        let mut places = self.places.clone();
        places.extend(self.languages.config_files());
        // Only the judge writes there.
        places.retain(|place| !os::is_temporary(place));
        // In this order, what lies in a folder directly follows it.
        let mut outermost: Vec<PathBuf> = places.into_iter().collect();
        outermost.dedup_by(|inner, outer| inner.starts_with(outer));
        let mut found = input_stamps(&self.files, &self.trees);
        found.extend(stamps(&outermost));
        found
    }
}

fn input_stamps<'a>(
    files: impl IntoIterator<Item = &'a PathBuf>,
    trees: impl IntoIterator<Item = &'a Tree>,
) -> Stamps {
    let stamp = |path: &PathBuf| {
        let stamp = Stamp::at(path).filter(|_| !os::is_temporary(path))?;
        Some((path.clone(), stamp.is_file.then_some(stamp)))
    };
    let mut found = Stamps::from_iter(files.into_iter().filter_map(stamp));
    for files in trees
        .into_iter()
        .filter_map(|tree| tree.files(Path::new("")))
    {
        found.extend(files.iter().filter_map(stamp));
    }
    found
}

fn stamps(places: &[PathBuf]) -> Stamps {
    let walk = |place| {
        let walk = WalkDir::new(place).follow_links(true).into_iter();
        walk.filter_entry(|entry| !is_editor_or_build_file(entry))
    };
    let stamp = |entry: DirEntry| {
        let file = entry.metadata().ok().filter(|file| file.is_file())?;
        let stamp = Stamp::of(entry.path(), &file);
        Some((entry.into_path(), stamp))
    };
    (places.iter().flat_map(walk).flatten())
        .filter_map(stamp)
        .collect()
}

fn of_case(task: &Task) -> u64 {
    let input: &Path = &task.case.input;
    let snapshot = || SnapshotFile::beside(input).path().to_owned();
    hash(stamps(&[
        input.into(),
        task.case.answer.clone().unwrap_or_else(snapshot),
    ]))
}

fn of_rules(rules: &Rules, mut of_program: impl FnMut(&Program) -> u64) -> u64 {
    let comparison = match &rules.checker {
        Some(Checker::Builtin(comparison)) => format!("{comparison:?}"),
        _ => String::new(),
    };
    let tools = rules
        .tools()
        .map(|tool| (tool.protocol as u8, &tool.args, of_program(&tool.program)));
    let tools: Vec<_> = tools.collect();
    hash((
        rules.limits,
        (&rules.args, &rules.input_file, &rules.output_file),
        comparison,
        tools,
        stamps(&rules.files),
    ))
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
