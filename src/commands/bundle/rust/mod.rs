//! A Rust solution and the library code that it uses, as one source file.
//!
//! `crates` asks cargo what there is. `load` reads the files, through `source`, and `items` cuts
//! them into a `tree` of pieces. `reach` finds the pieces that are needed, helped by `unnamed`.
//! `render` edits their text into one crate, and `layout` makes that fit. Names are followed without knowing types, so the
//! `compiler` and the problem's cases have the last word.

mod calls;
mod cfg;
mod compiler;
mod crates;
mod edits;
mod effects;
mod expand;
mod items;
mod layout;
mod load;
mod output;
mod paths;
mod reach;
mod render;
mod resolve;
mod source;
mod tokens;
mod tree;
mod unnamed;

use anyhow::{Result, bail};

use crate::build::Services;
use crate::model::Source;
use crate::model::text::escape_line;
use crate::os::files::shown;
pub use compiler::{Compiler, Linking};
use crates::{Crate, SOLUTION};
use layout::Layout;
pub use output::{check_replaceable, write};
use render::Rendered;
use resolve::Resolver;
use tree::Tree;

/// The dependencies that are left out of a bundle.
pub enum Provided {
    Named(Vec<String>),
    All,
}

impl Provided {
    fn names(&self) -> &[String] {
        match self {
            Self::Named(names) => names,
            Self::All => &[],
        }
    }
}

/// What is left out of a bundle if it seems unused.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pruning {
    Items,
    Modules,
    Nothing,
}

pub struct Options {
    pub provided: Provided,
    pub pruning: Pruning,
    /// The size to get down to, by giving up layout and comments.
    pub max_bytes: usize,
}

pub struct Bundle {
    pub text: String,
    /// The paths of the modules in it.
    pub modules: Vec<String>,
    /// What the library code gave up to fit.
    pub loss: Option<&'static str>,
    origin: Source,
    edition: String,
    /// The crates that it uses and leaves out.
    provided: Vec<Crate>,
}

pub fn is_rust(solution: &Source) -> bool {
    match solution {
        Source::Cargo { .. } => true,
        Source::Path { path, .. } => {
            path.is_file()
                && path
                    .extension()
                    .is_some_and(|end| end.eq_ignore_ascii_case("rs"))
        }
        Source::Command(_) => false,
    }
}

impl Bundle {
    pub fn of(
        services: &Services,
        name: &str,
        solution: &Source,
        options: &Options,
    ) -> Result<Self> {
        let crates = match solution {
            Source::Cargo { manifest, binary } => {
                crates::of_binary(services, manifest, binary, &options.provided)?
            }
            Source::Path { path, .. } if is_rust(solution) => crates::of_file(path),
            Source::Path { path, .. } => {
                bail!("only Rust is bundled, and {} is no Rust file", shown(path))
            }
            Source::Command(_) => bail!("a command cannot be bundled"),
        };
        let tree = Tree::load(crates)?;
        let resolver = Resolver::new(&tree);
        let kept = reach::reach(&resolver, options.pruning)?;
        let rendered = render::render(&resolver, &kept);
        let (layout, text) = fit(name, &rendered, options.max_bytes)?;
        Ok(Self {
            text,
            modules: rendered.modules,
            loss: layout.loss(),
            origin: solution.clone(),
            edition: tree.units[SOLUTION].about.edition.clone(),
            provided: kept
                .provided
                .iter()
                .map(|&id| tree.units[id].about.clone())
                .collect(),
        })
    }
}

/// The most readable text that fits; if none does, the most readable of all.
fn fit(name: &str, rendered: &Rendered, max_bytes: usize) -> Result<(Layout, String)> {
    let start = Layout::AsWritten.apply(&rendered.solution)?;
    let assemble = |layout: Layout| {
        let mut text = start.clone();
        for library in &rendered.libraries {
            text.push('\n');
            text.extend(
                library
                    .credit
                    .iter()
                    .map(|credit| format!("// {}\n", escape_line(credit.as_bytes()))),
            );
            text += &layout.apply(&library.text)?;
        }
        Ok((layout, output::headed(name, &text)))
    };
    let mut attempts = Layout::ALL.into_iter().map(assemble);
    let fits = |attempt: &Result<(Layout, String)>| {
        !attempt
            .as_ref()
            .is_ok_and(|(_, text)| text.len() > max_bytes)
    };
    attempts
        .find(fits)
        .unwrap_or_else(|| assemble(Layout::AsWritten))
}
