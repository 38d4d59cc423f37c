//! What the problems share: reading input, boards and searches.
