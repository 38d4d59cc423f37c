//! Compilers and interpreters: the names and flags that differ between systems.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

/// The stack on Windows and macOS, where it is set when a program is linked.
pub const LINKED_STACK: u32 = 256 << 20;

/// Changes the commands of a built-in language, which are written for Linux, for this system.
pub fn adapt(language: &str, build: &mut Vec<String>, run: &mut Vec<String>) {
    if cfg!(windows) {
        adapt_to_windows(language, build, run);
    } else if cfg!(target_os = "macos") {
        static NEWEST_GCC: OnceLock<Option<u32>> = OnceLock::new();
        let newest = NEWEST_GCC.get_or_init(|| newest_gcc(&env::var_os("PATH")?));
        adapt_to_macos(language, build, *newest);
    }
}

fn adapt_to_windows(language: &str, build: &mut Vec<String>, run: &mut Vec<String>) {
    match language {
        // Without `-static`, any other program's libstdc++-6.dll on PATH may be loaded.
        "c" | "cpp" => build.extend(["-static".into(), format!("-Wl,--stack={LINKED_STACK}")]),
        // Its streams would be in the system's code page.
        "python3" => run.insert(1, "-Xutf8".into()),
        _ => {}
    }
}

fn adapt_to_macos(language: &str, build: &mut Vec<String>, gcc: Option<u32>) {
    let stack = format!("-Wl,-stack_size,{LINKED_STACK:#x}");
    match (language, gcc) {
        ("c" | "cpp", Some(version)) => build[0] += &format!("-{version}"),
        // Apple's clang has known this name of the standard for longer.
        ("cpp", None) => (build.iter_mut()).for_each(|word| *word = word.replace("++23", "++2b")),
        _ => {}
    }
    match language {
        "c" | "cpp" => build.push(stack),
        "rust" => build.push(format!("-Clink-arg={stack}")),
        _ => {}
    }
}

/// The highest N of Homebrew's `g++-N`. Plain `g++` on macOS is clang.
fn newest_gcc(search_path: &OsStr) -> Option<u32> {
    const FIRST_WITH_CPP23: u32 = 11;
    let entries = env::split_paths(search_path)
        .flat_map(fs::read_dir)
        .flatten();
    let version = |entry: fs::DirEntry| {
        let name = entry.file_name();
        let version = name.to_str()?.strip_prefix("g++-")?.parse().ok()?;
        (version >= FIRST_WITH_CPP23 && entry.path().is_file()).then_some(version)
    };
    entries.flatten().filter_map(version).max()
}

/// Looks for a program on `PATH`. On Windows, Python 3 has two more names.
pub fn find(tool: impl AsRef<OsStr>) -> Option<PathBuf> {
    if !cfg!(windows) || tool.as_ref() != "python3" {
        return which::which(tool).ok();
    }
    // Windows comes with a python3.exe there that only advertises its store.
    let is_from_store = |path: &PathBuf| path.with_file_name("").ends_with("WindowsApps");
    let found = ["python3", "python", "py"].into_iter();
    (found.flat_map(which::which_all).flatten()).min_by_key(is_from_store)
}

/// The flag for a faster linker than the usual one, unless the command has its own ideas of linking.
pub fn fast_linker(language: &str, build: &[String]) -> Option<String> {
    let own_ideas = [
        "-fuse-ld", "-flto", "-Wl,", "-static", "-B", "-mcmodel", "-m32", "@",
    ];
    let is_own_idea = |word: &String| own_ideas.iter().any(|start| word.starts_with(start));
    let compiler = build
        .first()?
        .trim_end_matches(|mark: char| mark.is_ascii_digit() || mark == '-');
    let is_plain = cfg!(target_os = "linux")
        && ["c", "cpp"].contains(&language)
        && ["gcc", "g++", "clang", "clang++"].contains(&compiler)
        && !build.iter().any(is_own_idea);
    let is_there = |name: &&str| is_plain && which::which(format!("ld.{name}")).is_ok();
    let linker = ["mold", "lld", "gold"].into_iter().find(is_there)?;
    Some(format!("-fuse-ld={linker}"))
}

/// The files that a command's name stands for in one folder.
pub fn spellings(tool: &Path) -> impl Iterator<Item = PathBuf> {
    let endings: &[&str] = match cfg!(windows) {
        true => &["", ".exe", ".cmd", ".bat"],
        false => &[""],
    };
    let with = move |ending: &&str| {
        let mut path = tool.as_os_str().to_owned();
        path.push(ending);
        PathBuf::from(path)
    };
    endings.iter().map(with)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn macos_takes_the_newest_gcc_or_else_clang() {
        let folder = tempfile::tempdir().unwrap();
        let command = || {
            let mut build = vec!["g++".to_owned(), "-std=gnu++23".to_owned()];
            adapt_to_macos("cpp", &mut build, newest_gcc(folder.path().as_os_str()));
            build.join(" ")
        };
        let install = |name| fs::write(folder.path().join(name), "").unwrap();
        ["g++", "g++-9", "g++-15.bak"].into_iter().for_each(install);
        assert_eq!(command(), "g++ -std=gnu++2b -Wl,-stack_size,0x10000000");
        ["g++-14", "g++-12"].into_iter().for_each(install);
        assert_eq!(command(), "g++-14 -std=gnu++23 -Wl,-stack_size,0x10000000");
    }
}
