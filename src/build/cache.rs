//! Builds kept by content.
//!
//! An entry is named by the hash of a program's sources and commands. It holds the list of further
//! files that the compiler read, such as headers, and one build for each content those have had.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::hash::Hash;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use xxhash_rust::xxh3::Xxh3;

use super::BuildError;
use crate::{files, process};

/// A name for `settings` and for the names and contents of `paths`, taken from `folder`.
pub fn digest(settings: impl Hash, folder: &Path, paths: &[PathBuf]) -> String {
    let mut hasher = Xxh3::new();
    settings.hash(&mut hasher);
    for path in paths {
        (path, fs::read(folder.join(path)).ok()).hash(&mut hasher);
    }
    format!("{:032x}", hasher.digest128())
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|file| file.modified()).ok()
}

/// The folder of an up-to-date build. If there is none, `build` fills an empty folder and returns
/// the files that it read.
pub fn get_or_build(
    settings: impl Hash,
    folder: &Path,
    sources: &[PathBuf],
    build: impl Fn(&Path) -> Result<Vec<PathBuf>, BuildError>,
) -> Result<PathBuf, BuildError> {
    for _ in 0..3 {
        let key = digest(&settings, folder, sources);
        let entry = entry_folder(&key)?;
        if let Some(built) = look_up(&entry, folder) {
            return Ok(built);
        }
        // Another test process may be building the same thing.
        let _lock = lock(&entry)?;
        if let Some(built) = look_up(&entry, folder) {
            return Ok(built);
        }
        let staging = tempfile::tempdir_in(&entry).context("cannot write to the build cache")?;
        let started = modified(staging.path());
        let read = build(staging.path())?;
        let during_build = started..Some(SystemTime::now());
        let saved_meanwhile = |path: &PathBuf| {
            let time = modified(&folder.join(path));
            time != started && during_build.contains(&time)
        };
        if key != digest(&settings, folder, sources) || read.iter().any(saved_meanwhile) {
            continue;
        }
        let built = entry.join(digest((), folder, &read));
        if !built.is_dir() {
            fs::rename(staging.path(), &built).context("cannot write to the build cache")?;
        }
        let list: Vec<&[u8]> = read
            .iter()
            .map(|path| path.as_os_str().as_bytes())
            .collect();
        files::replace(&entry.join("read"), &list.join(&0))?;
        return Ok(built);
    }
    Err(BuildError::Other(
        "its sources keep changing while it is built".into(),
    ))
}

/// Without a home to write to, builds last for this run only.
fn entry_folder(key: &str) -> Result<PathBuf> {
    let entry = dirs::cache_dir().map(|cache| cache.join("judge").join(key));
    let is_writable = |entry: &PathBuf| {
        fs::create_dir_all(entry).is_ok()
            && rustix::fs::access(entry, rustix::fs::Access::WRITE_OK).is_ok()
    };
    entry
        .filter(is_writable)
        .map_or_else(process::temporary_folder, Ok)
}

fn lock(entry: &Path) -> Result<File> {
    let lock = files::open(entry)?;
    lock.lock().context("cannot lock the build cache")?;
    Ok(lock)
}

/// The further files that the compiler read for an entry, from the program's folder.
pub fn files_read(entry: &Path) -> Option<Vec<PathBuf>> {
    let list = fs::read(entry.join("read")).ok()?;
    let names = list
        .split(|&byte| byte == 0)
        .filter(|name| !name.is_empty());
    Some(names.map(|name| OsStr::from_bytes(name).into()).collect())
}

fn look_up(entry: &Path, folder: &Path) -> Option<PathBuf> {
    let read = files_read(entry)?;
    Some(entry.join(digest((), folder, &read))).filter(|built| built.is_dir())
}

/// The prerequisites of the make rules in `text`, as compilers and cargo write them.
pub fn prerequisites(text: &[u8]) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    let (mut word, mut rest, mut past_target) = (Vec::new(), text, false);
    loop {
        rest = match rest {
            [b'\\', byte @ (b' ' | b'#'), rest @ ..] | [b'$', byte @ b'$', rest @ ..] => {
                word.push(*byte);
                rest
            }
            [b'\\', b'\n', rest @ ..] => rest,
            [] | [b' ' | b'\n', ..] => {
                if past_target && !word.is_empty() {
                    paths.push(PathBuf::from(OsStr::from_bytes(&word)));
                }
                past_target = (past_target || word.ends_with(b":")) && rest.first() != Some(&b'\n');
                word.clear();
                match rest.split_first() {
                    Some((_, rest)) => rest,
                    None => break,
                }
            }
            [byte, rest @ ..] => {
                word.push(*byte);
                rest
            }
        };
    }
    paths.sort();
    paths.dedup();
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_make_rules_with_escapes_and_continued_lines() {
        let rules = b"my out.o: a\\ b.cpp \\\n lib/$$x.h\nb.o: a\\ b.cpp\n\nlib/$$x.h:\n";
        assert_eq!(
            prerequisites(rules),
            ["a b.cpp", "lib/$x.h"].map(PathBuf::from)
        );
    }
}
