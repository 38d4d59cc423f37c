//! Flags that take one of a few values.

use super::{fail, Args};

impl Args {
    /// The meaning of `name VALUE` or `name=VALUE`; the first choice by default.
    pub fn choice<T: Copy>(&mut self, name: &str, choices: &[(&str, T)]) -> T {
        let mut chosen = choices[0].1;
        let is_it = |arg: &String| arg.split('=').next() == Some(name);
        while let Some(at) = self.0.iter().position(is_it) {
            let value = match self.0.remove(at).split_once('=') {
                Some((_, value)) => value.to_string(),
                None if at < self.0.len() => self.0.remove(at),
                None => String::new(),
            };
            let found = choices.iter().find(|choice| choice.0 == value);
            chosen = found.map(|choice| choice.1).unwrap_or_else(|| {
                let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
                let names = names.join(" or ");
                fail(format!("{} takes {}, not {:?}", name, names, value))
            });
        }
        chosen
    }
}
