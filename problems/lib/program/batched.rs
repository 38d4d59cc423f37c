//! The loop for puzzles that take less time to solve than an answer takes to write.

use super::{fail, for_each_puzzle, print};
use crate::input::{Input, Result};
use std::cell::RefCell;
use std::io::{self, Read};

/// As [`super::answer_each`], but the puzzles that came in one read share one write.
pub fn answer_each<T: AsRef<str>, F: FnMut(&mut Input) -> Result<T>>(mut solve: F) {
    let answers = RefCell::new(String::new());
    let outcome = for_each_puzzle(PrintThenRead(&answers), |input| {
        solve(input).map(|text| answers.borrow_mut().push_str(text.as_ref()))
    });
    print(&answers.take());
    outcome.unwrap_or_else(|error| fail(error))
}

/// Standard input. A read may wait for a person, who must see the answers so far.
struct PrintThenRead<'a>(&'a RefCell<String>);

impl Read for PrintThenRead<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        print(&self.0.take());
        io::stdin().read(buffer)
    }
}
