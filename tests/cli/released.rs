//! What earlier releases stored still works.
