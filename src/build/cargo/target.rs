//! The judge's place in a target folder.

use std::path::Path;
use std::{fs, io};

const CACHE_TAG: &[u8] = b"Signature: 8a477f597d28d172789f06886806bc55\n";

/// Makes `judge` in a target folder. A new one is marked as cargo marks it, for backups to skip.
pub fn make_target(target: &Path) -> io::Result<()> {
    let is_new = !target.exists();
    fs::create_dir_all(target.join("judge"))?;
    if is_new {
        fs::write(target.join("CACHEDIR.TAG"), CACHE_TAG)?;
    }
    Ok(())
}
