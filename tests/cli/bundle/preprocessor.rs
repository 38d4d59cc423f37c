//! A bundle means the same as its sources, whichever macros the site's compiler turns out to have.
//! GCC's preprocessor is the judge of that.

use fastrand::Rng;

use super::*;

const HEADERS: usize = 5;

fn condition(rng: &mut Rng, depth: usize) -> String {
    let name = rng.choice(["X", "Y", "OWN", "LOCAL"]).unwrap();
    match rng.usize(..if depth == 0 { 3 } else { 6 }) {
        0 => format!("defined({name})"),
        1 => format!("!defined {name}"),
        2 => format!("{name} + 1 > {}", rng.usize(..3)),
        3 => format!("!({})", condition(rng, depth - 1)),
        _ => {
            let operator = rng.choice(["&&", "||"]).unwrap();
            format!(
                "{} {operator} {}",
                condition(rng, depth - 1),
                condition(rng, depth - 1)
            )
        }
    }
}

/// Lines that include only the headers from `first_header` on.
fn block(rng: &mut Rng, first_header: usize, depth: usize) -> String {
    let mut text = String::new();
    for _ in 0..rng.usize(1..5) {
        let name = rng.choice(["X", "OWN", "LOCAL"]).unwrap();
        text += &match rng.usize(..10) {
            0 => format!("#undef {name}\n"),
            1 => format!("#undef {name}\n#define {name} {}\n", rng.usize(..3)),
            2..6 if first_header < HEADERS => {
                format!("#include \"{}.h\"\n", rng.usize(first_header..HEADERS))
            }
            6..9 if depth > 0 => {
                let mut text = format!("#if {}\n", condition(rng, 1));
                for next in [format!("#elif {}\n", condition(rng, 1)), "#else\n".into()] {
                    text += &block(rng, first_header, depth - 1);
                    text.extend(rng.bool().then_some(next));
                }
                text + &block(rng, first_header, depth - 1) + "#endif\n"
            }
            _ => String::new(),
        };
        text += &format!("extern int v{};\n", rng.u32(..));
    }
    text
}

fn preprocessed(folder: &Folder, file: &str, flags: &[&str]) -> Vec<String> {
    let output = folder
        .program("gcc")
        .args(["-E", "-P", file])
        .args(flags)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let text = String::from_utf8(output.stdout).unwrap();
    text.split_whitespace().map(String::from).collect()
}

#[test]
fn random_headers_preprocess_to_the_same_code() {
    let seeds = std::env::var("BUNDLE_SEEDS").map_or(20, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let mut rng = Rng::with_seed(seed);
        let main = block(&mut rng, 0, 2) + &block(&mut rng, 0, 1) + "int main() {}\n";
        let folder = flat("", &[("A.c", &main)]);
        for index in 0..HEADERS {
            let (first, body) = (rng.usize(..index + 1), block(&mut rng, index + 1, 1));
            let text = match rng.usize(..5) {
                0 => body,
                1 => format!("#ifndef H{index}\n#define H{index}\n{body}#endif\n"),
                // Headers that have a guard may include each other.
                2 if index == 1 => format!("#pragma once\n#include \"{first}.h\"\n{body}"),
                3 => format!("#ifdef Y\n#pragma once\n#endif\n{body}"),
                _ => format!("#pragma once\n{body}"),
            };
            folder.write(&format!("{index}.h"), text);
        }
        let text = Bundled::of_target(&folder, "A.c --max-bytes 10000000").text;
        folder.write("alone/bundle.c", text);
        for flags in [
            &[][..],
            &["-DX"],
            &["-DY=2", "-DOWN=0"],
            &["-DX=0", "-DY", "-DOWN"],
        ] {
            let [source, bundle] =
                ["A.c", "alone/bundle.c"].map(|file| preprocessed(&folder, file, flags));
            assert!(source == bundle, "seed {seed}, {flags:?}");
        }
    }
}
