//! Reads puzzles as people type or save them, in constant memory.
//!
//! Each chunk of the source is cleaned as it arrives: comments and byte-order
//! marks go, every line end becomes `\n` and other white space a space. Nothing
//! is read before it is needed, so a typed puzzle is answered at once.

mod words;

use std::fmt::{self, Display};
use std::io::{ErrorKind, Read};
use std::str;

const CHUNK: usize = 1 << 16;
/// Stands where a comment was. UTF-8 never holds this byte.
const COMMENT: u8 = 0xff;

/// Bad input: where, and why.
#[derive(Debug)]
pub struct Error {
    pub line: usize,
    pub cause: String,
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.cause)
    }
}

pub type Result<T> = std::result::Result<T, Error>;

pub struct Input<'a> {
    source: Box<dyn Read + 'a>,
    raw: Vec<u8>,
    /// The bytes at the start of `raw` that are half a character.
    carried: usize,
    cleaner: Cleaner,
    at: usize,
    ended: bool,
    /// Reported once the text before it is used up.
    fault: Option<String>,
    line: usize,
    /// The last line that held anything, which is the one to blame.
    blamed_line: usize,
}

impl<'a> Input<'a> {
    pub fn new<R: Read + 'a>(source: R) -> Self {
        Input {
            source: Box::new(source),
            raw: vec![0; CHUNK],
            carried: 0,
            cleaner: Cleaner::default(),
            at: 0,
            ended: false,
            fault: None,
            line: 1,
            blamed_line: 1,
        }
    }

    /// The line of what was last read or peeked at.
    pub fn line_number(&self) -> usize {
        self.blamed_line
    }

    /// An error on that line.
    pub fn error<C: Display>(&self, cause: C) -> Error {
        let (line, cause) = (self.blamed_line, cause.to_string());
        Error { line, cause }
    }

    /// The next byte on this line that is no space, left unread.
    #[inline]
    pub fn peek_in_line(&mut self) -> Result<Option<u8>> {
        loop {
            match self.byte()? {
                Some(b' ' | COMMENT) => self.at += 1,
                Some(b'\n') | None => return Ok(None),
                byte => {
                    self.blamed_line = self.line;
                    return Ok(byte);
                }
            }
        }
    }

    /// The next byte on any line that is no space, left unread.
    #[inline]
    pub fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            let byte = self.peek_in_line()?;
            if byte.is_some() || self.byte()?.is_none() {
                return Ok(byte);
            }
            self.at += 1;
            self.line += 1;
        }
    }

    /// The rest of this line, trimmed, for formats in which blank lines matter.
    /// A line with only a comment is passed over. `None` at the input's end.
    pub fn line(&mut self, longest: usize) -> Result<Option<String>> {
        let (mut text, mut commented) = (Vec::new(), false);
        while let Some(byte) = self.byte()? {
            self.at += 1;
            if !self.ended || byte != b'\n' {
                self.blamed_line = self.line;
            }
            match byte {
                b'\n' => {
                    self.line += 1;
                    if !std::mem::take(&mut commented) || !text.is_empty() {
                        return Ok(Some(String::from_utf8_lossy(&text).trim_end().into()));
                    }
                }
                COMMENT => commented = true,
                b' ' if text.is_empty() || text.len() >= longest => {}
                _ if text.len() < longest => text.push(byte),
                _ => return Err(self.error(format!("the line is over {} bytes long", longest))),
            }
        }
        Ok(None)
    }

    #[inline]
    fn byte(&mut self) -> Result<Option<u8>> {
        match self.cleaner.text.get(self.at) {
            Some(&byte) => Ok(Some(byte)),
            None => self.refill(),
        }
    }

    #[cold]
    fn refill(&mut self) -> Result<Option<u8>> {
        self.cleaner.text.clear();
        self.at = 0;
        while self.cleaner.text.is_empty() && !self.ended {
            if let Some(cause) = &self.fault {
                let (line, cause) = (self.line, cause.clone());
                return Err(Error { line, cause });
            }
            match self.source.read(&mut self.raw[self.carried..]) {
                Ok(count) => self.clean(count),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => self.fault = Some(format!("cannot read the input: {}", error)),
            }
        }
        Ok(self.cleaner.text.first().copied())
    }

    fn clean(&mut self, count: usize) {
        let raw = &self.raw[..self.carried + count];
        if raw.is_empty() {
            self.ended = true;
            return self.cleaner.push("\n");
        }
        let text = match str::from_utf8(raw) {
            Ok(text) => text,
            Err(error) => {
                if error.error_len().is_some() || count == 0 {
                    self.fault = Some("the input is not UTF-8 text".into());
                }
                str::from_utf8(&raw[..error.valid_up_to()]).unwrap_or_default()
            }
        };
        self.cleaner.push(text);
        let rest = text.len()..raw.len();
        self.carried = rest.len();
        self.raw.copy_within(rest, 0);
    }
}

#[derive(Default)]
struct Cleaner {
    text: Vec<u8>,
    in_comment: bool,
    /// A `/` is held back until the next character shows what it is.
    after_slash: bool,
    after_return: bool,
}

impl Cleaner {
    fn push(&mut self, chunk: &str) {
        let is_plain = |byte: u8| byte == b'\n' || (byte != b'/' && (b' '..=b'~').contains(&byte));
        // Counting, unlike `all`, has no early exit, so it is vectorised.
        if !(self.in_comment || self.after_slash || self.after_return)
            && chunk.bytes().filter(|&byte| is_plain(byte)).count() == chunk.len()
        {
            return self.text.extend_from_slice(chunk.as_bytes());
        }
        for c in chunk.chars() {
            if std::mem::take(&mut self.after_slash) {
                self.in_comment = c == '/';
                self.text.push(if c == '/' { COMMENT } else { b'/' });
            }
            match c {
                '\n' if self.after_return => {}
                '\n' | '\r' => {
                    self.in_comment = false;
                    self.text.push(b'\n');
                }
                _ if self.in_comment => {}
                '\u{feff}' => {}
                '/' => self.after_slash = true,
                _ if c.is_whitespace() => self.text.push(b' '),
                _ => self.text.extend(c.encode_utf8(&mut [0; 4]).bytes()),
            }
            self.after_return = c == '\r';
        }
    }
}
