//! Reads words and numbers, for formats in which blank lines do not matter.

use super::{Input, Result, COMMENT};

const LONGEST_WORD: usize = 64;

impl Input<'_> {
    /// Reads `wanted`, in either case, if it comes next on this line.
    #[inline]
    pub fn eat(&mut self, wanted: u8) -> Result<bool> {
        let next = self.peek_in_line()?;
        let found = next.map_or(false, |byte| byte.eq_ignore_ascii_case(&wanted));
        self.at += usize::from(found);
        Ok(found)
    }

    /// The next word. `what` names it in errors: "a board".
    pub fn word(&mut self, what: &str) -> Result<String> {
        self.expect_more(what)?;
        self.finish_word(Vec::new())
    }

    /// The next whole number. `what` names it in errors: "a tile".
    #[inline]
    pub fn number(&mut self, what: &str) -> Result<u64> {
        self.expect_more(what)?;
        let (mut value, mut digits) = (0, 0);
        loop {
            match self.byte()? {
                Some(digit @ b'0'..=b'9') if digits < 18 => {
                    value = value * 10 + u64::from(digit - b'0');
                    digits += 1;
                    self.at += 1;
                }
                Some(b' ' | b'\n' | b',' | b';' | b'}' | COMMENT) | None if digits > 0 => {
                    return Ok(value)
                }
                _ => break,
            }
        }
        let mut read = format!("{:01$}", value, digits).into_bytes();
        read.truncate(digits);
        let word = self.finish_word(read)?;
        Err(self.error(format!("expected {}, found {:?}", what, word)))
    }

    /// Checks that the line holds no more. `what` names what it did hold.
    #[inline]
    pub fn end_line(&mut self, what: &str) -> Result<()> {
        if self.peek_in_line()?.is_none() {
            return Ok(());
        }
        let word = self.finish_word(Vec::new())?;
        Err(self.error(format!("{:?} is left over after {}", word, what)))
    }

    #[inline]
    fn expect_more(&mut self, what: &str) -> Result<()> {
        match self.peek()? {
            Some(_) => Ok(()),
            None => Err(self.error(format!("expected {}, but the input ends", what))),
        }
    }

    fn finish_word(&mut self, mut word: Vec<u8>) -> Result<String> {
        loop {
            match self.byte()? {
                Some(b' ' | b'\n' | COMMENT) | None => break,
                Some(byte) => word.push(byte),
            }
            self.at += 1;
            if word.len() > LONGEST_WORD {
                let start: String = String::from_utf8_lossy(&word).chars().take(12).collect();
                return Err(self.error(format!("the word that starts {:?} is too long", start)));
            }
        }
        Ok(String::from_utf8_lossy(&word).into_owned())
    }
}
