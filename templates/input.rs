//! Fast reading of tokens that white space separates.
//!
//! Nothing is read ahead of need, so this serves interactive problems too. Input that is cut short
//! or of the wrong type is a panic that shows the token.

#![allow(dead_code)]

use std::any::type_name;
use std::io::{self, BufRead, BufReader, Stdin};

/// Some editors start a file with it.
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub struct Input<R = BufReader<Stdin>> {
    reader: R,
    token: Vec<u8>,
}

impl Input {
    pub fn stdin() -> Self {
        Input::new(BufReader::with_capacity(1 << 16, io::stdin()))
    }
}

impl<R: BufRead> Input<R> {
    pub fn new(reader: R) -> Self {
        let token = Vec::new();
        Input { reader, token }
    }

    /// The next token as a number, a `char` or a `String`.
    #[track_caller]
    pub fn read<T: Token>(&mut self) -> T {
        match self.try_read() {
            Some(value) => value,
            None => panic!("expected {}, found the end of input", type_name::<T>()),
        }
    }

    /// The next `length` tokens.
    pub fn vec<T: Token>(&mut self, length: usize) -> Vec<T> {
        (0..length).map(|_| self.read()).collect()
    }

    /// The next token's bytes, such as a row of a grid.
    #[track_caller]
    pub fn bytes(&mut self) -> Vec<u8> {
        self.read::<String>().into_bytes()
    }

    /// Like `read`, but `None` at the end of input.
    #[track_caller]
    pub fn try_read<T: Token>(&mut self) -> Option<T> {
        let token = self.next_token()?;
        match T::parse(token) {
            Some(value) => Some(value),
            None => {
                let found = String::from_utf8_lossy(token);
                panic!("expected {}, found {:?}", type_name::<T>(), found)
            }
        }
    }

    /// The next line without its end; `None` at the end of input. After a token, that is the rest
    /// of the token's line.
    pub fn line(&mut self) -> Option<String> {
        let mut line = String::new();
        match self.reader.read_line(&mut line).expect("cannot read input") {
            0 => None,
            _ => Some(line.trim_end_matches(&['\r', '\n'][..]).to_owned()),
        }
    }

    fn next_token(&mut self) -> Option<&[u8]> {
        self.token.clear();
        loop {
            let buffer = self.reader.fill_buf().expect("cannot read input");
            let start = match self.token.is_empty() {
                true => buffer.iter().take_while(|&&byte| byte <= b' ').count(),
                false => 0,
            };
            let length = buffer[start..].iter().take_while(|&&byte| byte > b' ');
            let end = start + length.count();
            self.token.extend_from_slice(&buffer[start..end]);
            let is_whole = end < buffer.len() || buffer.is_empty();
            self.reader.consume(end);
            if self.token == BYTE_ORDER_MARK {
                self.token.clear();
            } else if is_whole {
                let token = self.token.strip_prefix(BYTE_ORDER_MARK);
                return Some(token.unwrap_or(&self.token)).filter(|token| !token.is_empty());
            }
        }
    }
}

pub trait Token: Sized {
    fn parse(token: &[u8]) -> Option<Self>;
}

macro_rules! integer_tokens {
    ($($integer:ty)*) => {$(
        impl Token for $integer {
            #[inline]
            fn parse(token: &[u8]) -> Option<Self> {
                let (is_negative, digits) = match token {
                    [b'-', digits @ ..] => (true, digits),
                    [b'+', digits @ ..] | digits => (false, digits),
                };
                digits.first()?;
                digits.iter().try_fold(0, |value: Self, &byte| {
                    let digit = (byte as char).to_digit(10)? as Self;
                    match is_negative {
                        true => value.checked_mul(10)?.checked_sub(digit),
                        false => value.checked_mul(10)?.checked_add(digit),
                    }
                })
            }
        }
    )*};
}
integer_tokens!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

macro_rules! text_tokens {
    ($($parsed:ty)*) => {$(
        impl Token for $parsed {
            fn parse(token: &[u8]) -> Option<Self> {
                std::str::from_utf8(token).ok()?.parse().ok()
            }
        }
    )*};
}
text_tokens!(f32 f64 char String);
