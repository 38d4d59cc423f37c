//! The SHA-256 of files. Data can be large and is asked about many times, so digests are remembered.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use anyhow::Result;

use super::parsers::sha256_of_file;
use crate::os::system::Stamp;

/// Each digest holds for as long as the file has that stamp.
static KNOWN: Mutex<BTreeMap<PathBuf, (Stamp, String)>> = Mutex::new(BTreeMap::new());

/// In hexadecimal.
pub fn digest_of(path: &Path) -> Result<String> {
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let (stamp, now) = (Stamp::at(path), SystemTime::now());
    if let Some((then, digest)) = known().get(path)
        && Some(*then) == stamp
    {
        return Ok(digest.clone());
    }
    let digest = sha256_of_file(path)?;
    if let Some(stamp) = stamp.filter(|stamp| stamp.shows_writes_after(now)) {
        known().insert(path.to_owned(), (stamp, digest.clone()));
    }
    Ok(digest)
}
