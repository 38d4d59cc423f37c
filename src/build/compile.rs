//! Builds a source file, or a folder of them, by its language's commands.

use std::ffi::OsString;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::language::{self, CONFIG_FILE, Language};
use super::{BuildError, Executable, cache, java, site};
use crate::files;
use crate::limits::Limits;
use crate::process::{BatchRun, Ending, Launch};

const COMPILE_TIME: Duration = Duration::from_secs(120);

pub fn build(
    path: &Path,
    language: Option<&str>,
    entry: Option<&str>,
    as_a_site: bool,
) -> Result<Executable, BuildError> {
    let (folder, all_files) = files_of(path)?;
    let has_script = path.join("build").is_file() || path.join("run").is_file();
    if language.is_none() && has_script {
        return build_by_script(folder, &all_files);
    }
    let language = match language_of(path, language) {
        Err(BuildError::Unavailable(_)) if language.is_none() && files::is_executable(path) => {
            return Ok(Executable::file(path));
        }
        found => found?,
    };
    let mut sources = Vec::new();
    for file in &all_files {
        if language::of(&folder.join(file))?.is_some_and(|found| found.name == language.name) {
            sources.push(file.clone());
        }
    }
    if sources.is_empty() {
        sources.clone_from(&all_files);
    }
    let of_site = as_a_site.then(|| site::language(language));
    let mut recipe = Recipe::new(of_site.as_ref().unwrap_or(language), folder, sources, entry)?;
    if as_a_site {
        recipe.env = site::environment();
    }
    recipe.build(&all_files)
}

/// The language called `name`, or else the one that most of a program's files are in.
pub fn language_of(path: &Path, name: Option<&str>) -> Result<&'static Language, BuildError> {
    let (folder, all_files) = files_of(path)?;
    let mut found = Vec::new();
    for file in &all_files {
        found.extend(language::of(&folder.join(file))?);
    }
    let files_in = |language: &&Language| {
        found
            .iter()
            .filter(|other| other.name == language.name)
            .count()
    };
    match name {
        Some(name) => language::all()?
            .iter()
            .find(|language| language.name == name),
        None => found.iter().copied().max_by_key(files_in),
    }
    .ok_or_else(|| unknown_language(name, &all_files))
}

/// A program's folder, and its files from there.
fn files_of(path: &Path) -> Result<(&Path, Vec<PathBuf>)> {
    if let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), path.is_dir()) {
        return Ok((folder, vec![name.into()]));
    }
    let below = files::below(path)?.into_iter();
    let relative = below.filter_map(|file| Some(file.strip_prefix(path).ok()?.to_owned()));
    Ok((path, relative.collect()))
}

fn unknown_language(name: Option<&str>, all_files: &[PathBuf]) -> BuildError {
    let what = match (name, all_files.iter().find_map(|file| file.extension())) {
        (Some(name), _) => format!("no language is called `{name}`"),
        (None, Some(extension)) => format!("no language is known for .{}", extension.display()),
        (None, None) => "it is not executable, and no extension tells its language".to_owned(),
    };
    BuildError::Unavailable(format!("{what}; languages are added in {CONFIG_FILE}"))
}

/// The ICPC convention: `build` runs in a copy of the folder, and leaves `run`.
fn build_by_script(folder: &Path, all_files: &[PathBuf]) -> Result<Executable, BuildError> {
    let built = cache::get_or_build("scripts", folder, all_files, |copy| {
        files::copy_tree(folder, copy)?;
        if copy.join("build").exists() {
            run_compiler(vec![copy.join("build").into()], copy, &[])?;
        }
        match files::is_executable(&copy.join("run")) {
            true => Ok(Vec::new()),
            false => Err(BuildError::Compile(
                "there is no executable `run`".to_owned(),
            )),
        }
    })?;
    Ok(Executable::file(built.join("run")))
}

struct Recipe<'a> {
    language: &'a Language,
    /// What `sources` and `main` are relative to.
    folder: &'a Path,
    sources: Vec<PathBuf>,
    main: PathBuf,
    class: String,
    /// The name under which a lone source is compiled, where the compiler is particular about it.
    renamed: Option<PathBuf>,
    env: Vec<(OsString, Option<OsString>)>,
}

impl<'a> Recipe<'a> {
    fn new(
        language: &'a Language,
        folder: &'a Path,
        sources: Vec<PathBuf>,
        entry: Option<&str>,
    ) -> Result<Self> {
        let is_java = language.name == "java";
        let outline = |file: &Path| {
            let bytes = is_java.then(|| fs::read(folder.join(file)).ok()).flatten();
            java::outline(&String::from_utf8_lossy(&bytes.unwrap_or_default()))
        };
        let stem = |file: &Path| file.file_stem().unwrap_or_default().display().to_string();
        let main = sources.iter().min_by_key(|file| {
            let is_entry =
                entry.is_some_and(|entry| *file == Path::new(entry) || stem(file) == entry);
            (
                !is_entry,
                outline(file).main_class.is_none(),
                !super::is_main(file),
            )
        });
        let main = main.context("it holds no source file")?.clone();
        let outline = outline(&main);
        let renamed = match language.name.as_str() {
            _ if sources.len() > 1 => None,
            "java" => Some(format!(
                "{}.java",
                outline.public_class.as_deref().unwrap_or("Main")
            )),
            "kotlin" => Some("Main.kt".to_owned()),
            "go" => Some("main.go".to_owned()),
            _ => None,
        };
        Ok(Self {
            language,
            folder,
            class: outline.main_class.unwrap_or_else(|| stem(&main)),
            renamed: renamed.map(PathBuf::from),
            env: Vec::new(),
            sources,
            main,
        })
    }

    fn build(&self, all_files: &[PathBuf]) -> Result<Executable, BuildError> {
        let language = self.language;
        let built = match language.build.first() {
            None => self.folder.to_owned(),
            Some(compiler) => {
                let compiler = self.locate(compiler.into())?;
                let version = cache::modified(Path::new(&compiler));
                let settings = (language, &self.main, &compiler, version, &self.env);
                cache::get_or_build(settings, self.folder, all_files, |into| self.compile(into))?
            }
        };
        let sources: Vec<PathBuf> = self
            .sources
            .iter()
            .map(|file| self.folder.join(file))
            .collect();
        let argv = self.command(
            &language.run,
            &built,
            &self.folder.join(&self.main),
            &sources,
        )?;
        Ok(Executable {
            argv,
            env: self.env.clone(),
        })
    }

    fn compile(&self, into: &Path) -> Result<Vec<PathBuf>, BuildError> {
        let words = [&self.language.build[..], &self.language.dependency_flags].concat();
        // Relative names keep the cache entry true of a copy of the sources in another folder.
        let relative = |file: &PathBuf| match file.as_os_str().as_encoded_bytes().first() {
            Some(b'-' | b'@') => Path::new(".").join(file),
            _ => file.clone(),
        };
        let (folder, main, sources) = match &self.renamed {
            Some(name) => {
                files::copy(&self.folder.join(&self.main), &into.join(name))?;
                (into, name.clone(), vec![name.clone()])
            }
            None => (
                self.folder,
                relative(&self.main),
                self.sources.iter().map(relative).collect(),
            ),
        };
        let stdout = run_compiler(
            self.command(&words, into, &main, &sources)?,
            folder,
            &self.env,
        )?;
        Ok(match self.language.dependency_flags.is_empty() {
            true => Vec::new(),
            false => cache::prerequisites(&stdout),
        })
    }

    fn command(
        &self,
        words: &[String],
        built: &Path,
        main: &Path,
        sources: &[PathBuf],
    ) -> Result<Vec<OsString>, BuildError> {
        let binary = built.join("main");
        let values = [
            ("{source}", main),
            ("{binary}", &binary),
            ("{dir}", built),
            ("{class}", Path::new(&self.class)),
        ];
        let mut argv = Vec::new();
        for word in words {
            match word.as_str() {
                "{sources}" => argv.extend(sources.iter().map(OsString::from)),
                _ => argv.push(fill(word, &values)),
            }
        }
        argv[0] = self.locate(argv[0].clone())?;
        Ok(argv)
    }

    fn locate(&self, tool: OsString) -> Result<OsString, BuildError> {
        which::which(&tool).map(OsString::from).map_err(|_| {
            let (tool, language) = (tool.display(), &self.language.name);
            BuildError::Unavailable(format!(
                "`{tool}` is not installed, or not on PATH; [languages.{language}] in {CONFIG_FILE} can name another"
            ))
        })
    }
}

/// Replaces placeholders in one pass, so that a path which looks like one stays as it is.
fn fill(mut rest: &str, values: &[(&str, &Path)]) -> OsString {
    let mut word = OsString::new();
    while let Some(first) = rest.chars().next() {
        let placeholder = values.iter().find(|(name, _)| rest.starts_with(name));
        let (taken, value) = match placeholder {
            Some((name, value)) => (name.len(), *value),
            None => (first.len_utf8(), Path::new(&rest[..first.len_utf8()])),
        };
        word.push(value);
        rest = &rest[taken..];
    }
    word
}

/// Runs a build command and returns its standard output.
fn run_compiler(
    argv: Vec<OsString>,
    folder: &Path,
    env: &[(OsString, Option<OsString>)],
) -> Result<Vec<u8>, BuildError> {
    let compiler = files::name(Path::new(&argv[0]));
    let launch = Launch {
        argv,
        limits: Limits {
            output: Limits::default().output,
            ..Limits::for_tool(COMPILE_TIME)
        },
        folder: Some(folder),
        env: env.to_vec(),
    };
    let mut run = BatchRun::start(&launch, None)?;
    let mut stdout = Vec::new();
    run.read_to_end(&mut stdout)
        .map_err(|error| anyhow!(error))?;
    let finished = run.finish()?;
    let mut message = finished.stderr.text();
    if message.trim().is_empty() {
        message = String::from_utf8_lossy(&stdout).into_owned();
    }
    match finished.ending {
        Ending::Exited(0) => Ok(stdout),
        // A version manager's stand-in says so when the real thing is missing.
        Ending::Exited(127) => Err(BuildError::Unavailable(format!(
            "`{compiler}` cannot be run: {}",
            message.lines().next().unwrap_or_default()
        ))),
        Ending::Exited(_) if !message.trim().is_empty() => Err(BuildError::Compile(message)),
        ending => Err(BuildError::Compile(format!(
            "{compiler} {ending}\n{message}"
        ))),
    }
}
