//! The parsers whose crates come with the feature `cli`. `absent.rs` stands in without it.

mod sha;
mod yaml;
mod zip;

pub use quick_xml::de::from_str as parse_xml;

pub use self::sha::{sha256, sha256_of_file, sha512};
pub use self::yaml::parse_yaml;
pub use self::zip::unzip;
