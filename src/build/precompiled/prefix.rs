//! The directives that a C++ source starts with, up to its last standard header there.
//!
//! The compiler is given them first, precompiled, and then reads them again in the source. So they
//! must be such that a second reading changes nothing. Pragmas are not: g++ inlines differently after
//! reading two of them twice. So the compiler gets the source without those.

use std::path::Path;

use crate::build::mentions::text_of;

/// How many of the user's headers may lead to the first standard one.
const DEEPEST: usize = 4;
/// These set something that a precompiled header keeps.
const PRAGMAS: [&str; 2] = ["GCC optimize", "GCC target"];
/// These mean the same when repeated.
const REPEATABLE: [&str; 2] = ["GCC diagnostic ignored", "comment"];

/// `None` if the source does not start with a standard header.
pub fn of(source: &Path) -> Option<Start> {
    let mut prefix = Prefix::default();
    prefix.read(source, 0);
    prefix.lines.truncate(prefix.complete);
    let pragmas = prefix
        .pragmas
        .iter()
        .filter(|(index, _)| *index < prefix.complete);
    (prefix.complete > 0).then(|| Start {
        text: prefix.lines.join("\n") + "\n",
        pragma_lines: pragmas.map(|(_, line)| *line).collect(),
    })
}

pub struct Start {
    pub text: String,
    /// The source's lines, from 0, that must not be read again.
    pub pragma_lines: Vec<usize>,
}

#[derive(Default)]
struct Prefix {
    lines: Vec<String>,
    /// How many of them reach to the last include that is under no condition.
    complete: usize,
    open_conditions: usize,
    /// The place of each in `lines` and in the source.
    pragmas: Vec<(usize, usize)>,
}

impl Prefix {
    fn read(&mut self, file: &Path, depth: usize) {
        let text = text_of(file);
        let mut directives = leading_directives(&text).into_iter().peekable();
        if depth > 0 {
            let guard = directives.next_if(|(_, line)| guard_name(line).is_some());
            let name = guard.as_ref().and_then(|(_, line)| guard_name(line));
            let mut next = || directives.next().map(|(_, line)| line);
            if name.is_some_and(|name| next() != Some(format!("define {name}"))) {
                return;
            }
        }
        for (number, line) in directives {
            let length = line.find(|mark: char| !mark.is_ascii_alphabetic());
            let (word, rest) = line.split_at(length.unwrap_or(line.len()));
            let rest = rest.trim();
            match word {
                "include" if is_standard(rest) => {}
                "include" => {
                    let name = rest
                        .strip_prefix('"')
                        .and_then(|rest| rest.strip_suffix('"'));
                    let is_first = self.complete == 0 && self.open_conditions == 0;
                    if let Some(name) = name.filter(|_| is_first && depth < DEEPEST) {
                        self.read(&file.with_file_name(name), depth + 1);
                    }
                    return;
                }
                "pragma" if rest == "once" => continue,
                "pragma" if REPEATABLE.iter().any(|start| rest.starts_with(start)) => {}
                "pragma" if depth == 0 && PRAGMAS.iter().any(|start| rest.starts_with(start)) => {
                    self.pragmas.push((self.lines.len(), number));
                }
                // It could name a file beside the source, which the precompiled copy is not.
                _ if rest.contains("__has_") => return,
                "if" | "ifdef" | "ifndef" | "elif" if rest.contains("PROBLEM") => return,
                "if" | "ifdef" | "ifndef" => self.open_conditions += 1,
                "else" | "elif" if self.open_conditions > 0 => {}
                "endif" if self.open_conditions > 0 => self.open_conditions -= 1,
                // oj-verify's mark differs in each source, and means nothing to a header.
                "define" if rest.starts_with("PROBLEM \"") => continue,
                "define" | "undef" => {}
                _ => return,
            }
            self.lines.push(format!("#{line}"));
            if word == "include" && self.open_conditions == 0 {
                self.complete = self.lines.len();
            }
        }
    }
}

fn guard_name(directive: &str) -> Option<&str> {
    let name = directive.strip_prefix("ifndef ")?.trim();
    let words = ["H", "HPP", "INCLUDED"];
    name.split('_')
        .any(|word| words.contains(&word))
        .then_some(name)
}

fn is_standard(name: &str) -> bool {
    let Some(name) = name
        .strip_prefix('<')
        .and_then(|rest| rest.strip_suffix('>'))
    else {
        return false;
    };
    match name.split_once('/') {
        Some((folder, _)) => ["bits", "ext", "tr2", "atcoder"].contains(&folder),
        None => {
            let of_c = "assert ctype limits math stdint stdio stdlib string time";
            let is_of_c = |stem| of_c.split(' ').any(|known| known == stem);
            !name.contains('.') || name.strip_suffix(".h").is_some_and(is_of_c)
        }
    }
}

/// Each with its line's number, and without its `#` and its comment. They end at the first code, or at anything unusual.
fn leading_directives(text: &str) -> Vec<(usize, String)> {
    let mut directives = Vec::new();
    let mut rest = text.trim_start_matches('\u{feff}');
    loop {
        rest = rest.trim_start();
        if let Some(comment) = rest.strip_prefix("/*") {
            rest = comment.split_once("*/").map_or("", |(_, after)| after);
            continue;
        }
        let number = text[..text.len() - rest.len()].matches('\n').count();
        let is_after_comment = text[..text.len() - rest.len()]
            .trim_end_matches([' ', '\t'])
            .ends_with("*/");
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        rest = after;
        let line = line.trim_end();
        let (code, comment) = line.split_once("//").unwrap_or((line, ""));
        let is_in_quotes = !comment.is_empty() && code.matches('"').count() % 2 == 1;
        if line.ends_with('\\')
            || (is_after_comment && !code.is_empty())
            || line.contains('\r')
            || code.contains("/*")
            || is_in_quotes
        {
            return directives;
        }
        match code.strip_prefix('#') {
            Some(directive) => directives.push((number, directive.trim().to_owned())),
            None if code.is_empty() && !line.is_empty() => {}
            None => return directives,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn prefix(source: &str, header: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.cpp"), source).unwrap();
        std::fs::write(folder.path().join("lib.hpp"), header).unwrap();
        of(&folder.path().join("a.cpp"))
            .map(|start| start.text)
            .unwrap_or_default()
    }

    #[test]
    fn reaches_to_the_last_standard_header_before_any_code() {
        let start =
            "#pragma GCC target(\"avx2\")\n#ifdef LOCAL\n#define A 1\n#endif\n#include<map>\n";
        let saved = format!(
            "\u{feff}/* by\n me */\n// now\n{start}#define int long\nint x;\n#include <set>"
        );
        assert_eq!(prefix(&saved.replace('\n', "\r\n"), ""), start);
        assert_eq!(
            prefix(
                "#include <map>\n#ifdef LOCAL\n#include \"lib.hpp\"\n#endif\n#include <set>",
                ""
            ),
            "#include <map>\n"
        );
    }

    #[test]
    fn follows_the_users_first_header() {
        let source = "#define A\n#include \"lib.hpp\"\n#include <set>\n";
        for header in [
            "#pragma once\n#include <map>\n",
            "#ifndef LIB_H\n#define LIB_H\n#include <map>\n#endif",
        ] {
            assert_eq!(prefix(source, header), "#define A\n#include <map>\n");
        }
    }

    #[test]
    fn stops_at_what_a_second_reading_would_change() {
        for start in [
            "#pragma pack(push, 1)",
            "// a \\",
            "#define A /*",
            "using T = int;",
            "#include <lib.hpp>",
        ] {
            assert_eq!(
                prefix(&format!("{start}\n#include <map>\n"), ""),
                "",
                "{start}"
            );
        }
    }
}
