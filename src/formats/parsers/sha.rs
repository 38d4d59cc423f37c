//! The hashes that formats prescribe.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256, Sha512};

use crate::os::files::{self, shown};

pub fn sha512(text: &str) -> Result<Vec<u8>> {
    Ok(Sha512::digest(text).to_vec())
}

/// In hexadecimal.
pub fn sha256(text: &str) -> Result<String> {
    Ok(hexadecimal(&Sha256::digest(text)))
}

/// In hexadecimal.
pub fn sha256_of_file(path: &Path) -> Result<String> {
    let (mut file, mut hasher) = (files::open(path)?, Sha256::new());
    let mut buffer = [0; 64 << 10];
    loop {
        let read = file.read(&mut buffer);
        match read.with_context(|| format!("cannot read {}", shown(path)))? {
            0 => return Ok(hexadecimal(&hasher.finalize())),
            length => hasher.update(&buffer[..length]),
        }
    }
}

fn hexadecimal(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    let digits = digits.filter_map(|digit| char::from_digit(digit.into(), 16));
    digits.collect()
}
