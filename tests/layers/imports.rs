//! Which source files use which, by following each path to the file that defines its item.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree};

/// The text of each file, by its path below `src/`.
pub type Sources = BTreeMap<String, String>;
type ItemPath = Vec<String>;

/// More re-exports in a row than any honest path has.
const LONGEST_CHAIN: usize = 16;

#[derive(Default)]
struct Module {
    file: String,
    /// What each name of a `use` stands for. Under `cfg`s there may be several.
    aliases: Vec<(String, ItemPath)>,
    globs: Vec<ItemPath>,
    defined: BTreeSet<String>,
    /// Every path that the module spells out.
    paths: BTreeSet<ItemPath>,
}

#[derive(Default)]
struct Modules(BTreeMap<ItemPath, Module>);

pub fn module_of(file: &str) -> ItemPath {
    let parts = file.trim_end_matches(".rs").split('/');
    let parts = parts.filter(|part| *part != "mod" && file != "lib.rs");
    parts.map(String::from).collect()
}

/// Each pair of a file and another that it uses.
pub fn imports(sources: &Sources) -> BTreeSet<(String, String)> {
    let mut modules = Modules::default();
    for (file, text) in sources.iter().filter(|(file, _)| *file != "main.rs") {
        let syntax = syn::parse_file(text).unwrap_or_else(|error| panic!("{file}: {error}"));
        let mut reader = Reader {
            modules: &mut modules,
            file,
            inside: module_of(file),
        };
        reader.module();
        reader.visit_file(&syntax);
    }
    let mut pairs = BTreeSet::new();
    for (name, module) in &modules.0 {
        for path in &module.paths {
            let used = modules.resolve(name, path, 0).into_iter();
            let files = used.map(|used| modules.0[&used].file.clone());
            let others = files.filter(|file| *file != module.file);
            pairs.extend(others.map(|file| (module.file.clone(), file)));
        }
    }
    pairs
}

impl Modules {
    /// The modules that are, or define, what `path` means in `from`. None for another crate's item.
    fn resolve(&self, from: &[String], path: &[String], depth: usize) -> Vec<ItemPath> {
        let Some((first, rest)) = path.split_first() else {
            return vec![from.to_vec()];
        };
        let Some(module) = self.0.get(from).filter(|_| depth < LONGEST_CHAIN) else {
            return Vec::new();
        };
        let child = [from, &path[..1]].concat();
        match first.as_str() {
            "crate" => return self.resolve(&[], rest, depth),
            "self" => return self.resolve(from, rest, depth),
            "super" => return self.resolve(&from[..from.len() - 1], rest, depth),
            _ if self.0.contains_key(&child) => return self.resolve(&child, rest, depth),
            _ if module.defined.contains(first) => return vec![from.to_vec()],
            _ => {}
        }
        let aliases = module.aliases.iter().filter(|(name, _)| name == first);
        let mut longer: Vec<ItemPath> = aliases.map(|(_, to)| [to, rest].concat()).collect();
        if longer.is_empty() {
            let is_ours = |glob: &&ItemPath| {
                let child = [from, &glob[..1]].concat();
                ["crate", "self", "super"].contains(&&*glob[0]) || self.0.contains_key(&child)
            };
            let globs = module.globs.iter().filter(is_ours);
            longer.extend(globs.map(|glob| [glob, path].concat()));
        }
        let resolved = longer
            .iter()
            .map(|path| self.resolve(from, path, depth + 1));
        resolved.flatten().collect()
    }
}

struct Reader<'a> {
    modules: &'a mut Modules,
    file: &'a str,
    inside: ItemPath,
}

impl Reader<'_> {
    fn module(&mut self) -> &mut Module {
        let module = self.modules.0.entry(self.inside.clone()).or_default();
        self.file.clone_into(&mut module.file);
        module
    }

    fn read_use(&mut self, tree: &UseTree, mut path: ItemPath) {
        let (item, alias) = match tree {
            UseTree::Path(tree) => {
                path.push(tree.ident.to_string());
                return self.read_use(&tree.tree, path);
            }
            UseTree::Group(group) => {
                return (group.items.iter()).for_each(|tree| self.read_use(tree, path.clone()));
            }
            UseTree::Glob(_) => {
                self.module().paths.insert(path.clone());
                return self.module().globs.push(path);
            }
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        };
        if item != "self" {
            path.push(item.to_string());
        }
        let name = alias.unwrap_or_else(|| path[path.len() - 1].clone());
        self.module().paths.insert(path.clone());
        self.module().aliases.push((name, path));
    }

    /// A macro's arguments are not parsed, so each run of names joined by `::` counts as a path.
    fn read_tokens(&mut self, tokens: TokenStream) {
        let (mut path, mut colons) = (ItemPath::new(), 0);
        for token in tokens {
            match &token {
                TokenTree::Punct(mark) if mark.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(name) if colons == 2 => path.push(name.to_string()),
                TokenTree::Ident(name) => {
                    self.note(std::mem::replace(&mut path, vec![name.to_string()]));
                }
                TokenTree::Group(group) => self.read_tokens(group.stream()),
                _ => self.note(std::mem::take(&mut path)),
            }
            colons = 0;
        }
        self.note(path);
    }

    /// A lone name is a variable, or has a `use` that counts already.
    fn note(&mut self, path: ItemPath) {
        if path.len() > 1 {
            self.module().paths.insert(path);
        }
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_item(&mut self, item: &syn::Item) {
        use syn::Item::{Const, Enum, Fn, Macro, Static, Struct, Trait, Type, Union};
        let name = match item {
            Const(item) => Some(&item.ident),
            Enum(item) => Some(&item.ident),
            Fn(item) => Some(&item.sig.ident),
            Macro(item) => item.ident.as_ref(),
            Static(item) => Some(&item.ident),
            Struct(item) => Some(&item.ident),
            Trait(item) => Some(&item.ident),
            Type(item) => Some(&item.ident),
            Union(item) => Some(&item.ident),
            _ => None,
        };
        self.module().defined.extend(name.map(ToString::to_string));
        visit::visit_item(self, item);
    }

    fn visit_item_mod(&mut self, item: &ItemMod) {
        if item.content.is_some() {
            self.inside.push(item.ident.to_string());
            self.module();
            visit::visit_item_mod(self, item);
            self.inside.pop();
        }
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        self.read_use(&item.tree, Vec::new());
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.note(
            path.segments
                .iter()
                .map(|part| part.ident.to_string())
                .collect(),
        );
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.read_tokens(call.tokens.clone());
    }

    /// `pub(in crate::a)` uses nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}
