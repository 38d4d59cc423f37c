//! Files and commands on Windows.
