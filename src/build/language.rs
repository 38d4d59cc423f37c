//! The languages: built in, then changed and added to by `judge.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use toml::Spanned;

use crate::os::files;

pub const CONFIG_FILE: &str = "judge.toml";

/// Commands are lists of words, with placeholders such as `{source}`.
#[derive(Clone, Debug, Default, Hash)]
pub struct Language {
    pub name: String,
    pub extensions: Vec<String>,
    /// Empty when there is nothing to build.
    pub build: Vec<String>,
    pub run: Vec<String>,
    /// Added to `build`, to make the compiler print the files it read as a rule for make.
    pub dependency_flags: Vec<String>,
}

/// The heap is collected before it nears the memory limit, but may grow past it, so that memory
/// really used decides MLE.
const JVM: &str = "java -XX:+UseSerialGC -XX:-UsePerfData -Xms{heap_mib}m -Xmn16m \
                   -XX:MinHeapFreeRatio=10 -XX:MaxRAMPercentage=90 -Xss{stack_kib}k -Dfile.encoding=UTF-8";

pub(super) fn built_in() -> Vec<Language> {
    let words = |text: &str| text.split_whitespace().map(String::from).collect();
    let language = |name: &str, extensions, build, run: &str, dependency_flags| Language {
        name: name.to_owned(),
        extensions: words(extensions),
        build: words(build),
        run: words(run),
        dependency_flags: words(dependency_flags),
    };
    let python = |name: &str, extensions| Language {
        build: [name, "-c", PYTHON_SYNTAX_CHECK, "{source}"]
            .map(String::from)
            .into(),
        ..language(name, extensions, "", &format!("{name} -B {{source}}"), "")
    };
    vec![
        language(
            "rust",
            "rs",
            "rustc -C opt-level=3 -C strip=debuginfo --edition 2021 --crate-name main -o {binary} {source}",
            "{binary}",
            "--emit=link,dep-info=-",
        ),
        language(
            "c",
            "c",
            "gcc -O2 -std=gnu17 -o {binary} {sources} -lm -pthread",
            "{binary}",
            "-MD -MF -",
        ),
        language(
            "cpp",
            "cpp cc cxx c++ C",
            "g++ -O2 -std=gnu++23 -o {binary} {sources} -pthread",
            "{binary}",
            "-MD -MF -",
        ),
        python("python3", "py py3"),
        python("python2", "py2"),
        language(
            "java",
            "java",
            "javac -encoding UTF-8 -d {dir} {sources}",
            &format!("{JVM} -cp {{dir}} {{class}}"),
            "",
        ),
        language(
            "kotlin",
            "kt",
            "kotlinc {sources} -include-runtime -d {dir}/main.jar",
            &format!("{JVM} -jar {{dir}}/main.jar"),
            "",
        ),
        language("go", "go", "go build -o {binary} {sources}", "{binary}", ""),
        language(
            "javascript",
            "js mjs cjs",
            "node --check {source}",
            "node --stack-size={stack_kib} {source}",
            "",
        ),
    ]
}

/// Unlike `py_compile`, this writes nothing beside the source.
const PYTHON_SYNTAX_CHECK: &str = "import sys; sys.tracebacklimit = 0; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')";

/// By the `judge.toml` near a source that sets them up, if there is one.
static LANGUAGES: Mutex<BTreeMap<Option<PathBuf>, &'static [Language]>> =
    Mutex::new(BTreeMap::new());

/// Every language for a file or a folder of sources; the first that claims an extension has it.
pub fn for_source(source: &Path) -> Result<&'static [Language]> {
    let own = own_config(source);
    let mut loaded = LANGUAGES.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(languages) = loaded.get(&own) {
        return Ok(languages);
    }
    let mut languages = built_in();
    for path in config_files().chain(own.clone()) {
        configure(&mut languages, &path)?;
    }
    Ok(loaded.entry(own).or_insert(languages.leak()))
}

/// Makes the next use read `judge.toml` again. The old lists, a few kilobytes each, are never freed.
pub fn reload() {
    LANGUAGES
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .clear();
}

/// Where a source's own `judge.toml` could be, the nearest first. Those at or above the current
/// folder are left to [`config_files`].
pub fn own_config_places(source: &Path) -> Vec<PathBuf> {
    let folder = match source.is_dir() {
        true => source.to_owned(),
        false => source.with_file_name("."),
    };
    let (Ok(folder), Ok(here)) = (folder.canonicalize(), std::env::current_dir()) else {
        return Vec::new();
    };
    let apart = folder
        .ancestors()
        .take_while(|folder| !here.starts_with(folder));
    apart.map(|folder| folder.join(CONFIG_FILE)).collect()
}

/// One that came with a download must not choose the commands that run here.
fn own_config(source: &Path) -> Option<PathBuf> {
    if crate::os::is_temporary(source) {
        return None;
    }
    let nearest = own_config_places(source)
        .into_iter()
        .find(|path| path.is_file())?;
    let is_package = |folder: &Path| {
        let marks = ["problem.yaml", "problem.xml", "domjudge-problem.ini"];
        marks.iter().any(|mark| folder.join(mark).is_file())
    };
    let is_in_package = source
        .ancestors()
        .chain(nearest.ancestors())
        .any(is_package);
    (!is_in_package).then_some(nearest)
}

/// The language that a file's extension stands for.
pub fn of(file: &Path) -> Result<Option<&'static Language>> {
    Ok(among(for_source(file)?, file))
}

pub fn among(languages: &'static [Language], file: &Path) -> Option<&'static Language> {
    let mut extension = file.extension()?.to_str()?;
    if extension == "py" && asks_for_python2(file) {
        extension = "py2";
    }
    let claims = |wanted: &str| {
        let mut languages = languages.iter();
        languages.find(|language| language.extensions.iter().any(|known| known == wanted))
    };
    // `.C` is C++, so the exact spelling goes first.
    claims(extension).or_else(|| claims(&extension.to_lowercase()))
}

fn asks_for_python2(file: &Path) -> bool {
    let start = files::read_start(file, 128).unwrap_or_default();
    let start = String::from_utf8_lossy(&start);
    (start.lines().next()).is_some_and(|line| line.starts_with("#!") && line.contains("python2"))
}

/// The user's file, then the nearest one at or above the current folder.
pub fn config_files() -> impl Iterator<Item = PathBuf> {
    let personal = dirs::config_dir().map(|folder| folder.join("judge").join(CONFIG_FILE));
    let here = std::env::current_dir().unwrap_or_default();
    let mut candidates = here.ancestors().map(|folder| folder.join(CONFIG_FILE));
    let nearest = candidates.find(|path| path.is_file());
    personal
        .filter(|path| path.is_file())
        .into_iter()
        .chain(nearest)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Config {
    #[serde(default)]
    languages: BTreeMap<Spanned<String>, LanguageConfig>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LanguageConfig {
    extensions: Option<Vec<String>>,
    build: Option<Command>,
    run: Option<Command>,
    dependency_flags: Option<Command>,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Command(Vec<String>);

impl TryFrom<String> for Command {
    type Error = anyhow::Error;

    fn try_from(text: String) -> Result<Self> {
        const PLACEHOLDERS: [&str; 8] = [
            "source",
            "sources",
            "binary",
            "dir",
            "class",
            "memory_mib",
            "heap_mib",
            "stack_kib",
        ];
        for (before, after) in text.split('{').zip(text.split('{').skip(1)) {
            let name = after.split_once('}').map_or("", |(name, _)| name);
            let is_word = name
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte == b'_');
            ensure!(
                name.is_empty()
                    || !is_word
                    || before.ends_with('$')
                    || PLACEHOLDERS.contains(&name),
                "unknown placeholder {{{name}}}; there are {{{}}}",
                PLACEHOLDERS.join("}, {")
            );
        }
        shlex::split(&text)
            .map(Self)
            .context("a quote is not closed")
    }
}

fn configure(languages: &mut Vec<Language>, path: &Path) -> Result<()> {
    let text = files::read_text(path)?;
    let config: Config = files::parse_toml(path, &text)?;
    for (name, changes) in config.languages {
        let line = files::line_at(text.as_bytes(), name.span().start);
        let name = name.into_inner();
        let known = languages.iter().position(|language| language.name == name);
        let mut language = known
            .map(|index| languages.remove(index))
            .unwrap_or_default();
        if let Some(extensions) = changes.extensions {
            let bare = extensions
                .iter()
                .map(|extension| extension.trim_start_matches('.'));
            language.extensions = bare.map(String::from).collect();
        }
        for (command, change) in [
            (&mut language.build, changes.build),
            (&mut language.run, changes.run),
            (&mut language.dependency_flags, changes.dependency_flags),
        ] {
            if let Some(Command(words)) = change {
                *command = words;
            }
        }
        ensure!(
            !language.run.is_empty() && !language.extensions.is_empty(),
            "{}:{line}: the new language `{name}` needs `extensions` and `run`",
            files::shown(path)
        );
        languages.insert(0, Language { name, ..language });
    }
    Ok(())
}
