//! No build is stale.

fn main() {}
