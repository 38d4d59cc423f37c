//! Builds by cargo.
