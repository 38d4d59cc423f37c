//! The hash that names builds and tells whether a file has changed.
//!
//! A stranger's source must not be able to pass for another program in the cache, so this is
//! SHA-256, cut to the 128 bits of an entry's name. Without the command there is neither that crate
//! nor a sandbox. Such builds get a faster hash, and with it entries of their own.

use std::hash::{Hash, Hasher};

#[cfg(feature = "cli")]
use sha2::Digest as _;

pub type Digest = u128;

#[derive(Default)]
pub struct Digester(
    #[cfg(feature = "cli")] sha2::Sha256,
    #[cfg(not(feature = "cli"))] xxhash_rust::xxh3::Xxh3,
);

impl Digester {
    #[cfg(feature = "cli")]
    pub fn digest(&self) -> Digest {
        let bytes = self.0.clone().finalize();
        Digest::from_be_bytes(std::array::from_fn(|index| bytes[index]))
    }

    #[cfg(not(feature = "cli"))]
    pub fn digest(&self) -> Digest {
        self.0.digest128()
    }
}

impl Hasher for Digester {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        self.digest() as u64
    }
}

pub fn hash(value: impl Hash) -> Digest {
    let mut digester = Digester::default();
    value.hash(&mut digester);
    digester.digest()
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use super::*;

    #[test]
    fn it_is_the_start_of_sha_256() {
        let mut digester = Digester::default();
        digester.write(b"abc");
        // The first example of FIPS 180.
        assert_eq!(digester.digest(), 0xba7816bf_8f01cfea_414140de_5dae2223);
    }
}
