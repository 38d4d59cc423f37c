//! Starts, samples and kills programs on Windows.
