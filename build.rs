//! Records the git repository that this build comes from, for `judge init` to depend on, and
//! sets the stack on Windows.

use std::path::Path;
use std::{env, fs};

fn main() {
    let folder = env::var("CARGO_MANIFEST_DIR").unwrap_or_default();
    // By its full path, or a copy elsewhere that shares the target folder would pass for this one.
    println!("cargo::rerun-if-changed={folder}/build.rs");
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        // The main thread gets the stack that it has elsewhere, for parsing deeply nested sources.
        let is_msvc = env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|name| name == "msvc");
        let flag = if is_msvc { "/STACK:" } else { "-Wl,--stack," };
        println!("cargo::rustc-link-arg-bins={flag}{}", 8 << 20);
    }
    if let Some((url, commit)) = git_origin(Path::new(&folder)) {
        println!("cargo::rustc-env=JUDGE_GIT_URL={url}");
        println!("cargo::rustc-env=JUDGE_GIT_COMMIT={commit}");
    }
}

/// Cargo builds a git source in `git/checkouts/NAME/SHORT_COMMIT`, and tells a build script no more.
/// Its bare clone in `git/db/NAME` remembers the URL, at the end of each line of `FETCH_HEAD`.
fn git_origin(checkout: &Path) -> Option<(String, String)> {
    let short_commit = checkout.file_name()?.to_str()?;
    let repository = checkout.parent()?;
    let checkouts = repository
        .parent()
        .filter(|path| path.ends_with("git/checkouts"))?;
    let clone = checkouts.with_file_name("db").join(repository.file_name()?);
    let fetched = fs::read_to_string(clone.join("FETCH_HEAD")).ok()?;
    let url = fetched.lines().next()?.rsplit(['\t', ' ']).next()?;
    let mut words = fetched.split_whitespace();
    let commit = words.find(|word| word.starts_with(short_commit));
    Some((url.to_owned(), commit.unwrap_or(short_commit).to_owned()))
}
