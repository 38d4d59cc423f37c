//! Finds the pieces that are reachable from the solution's root module.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::crates::{CrateId, SOLUTION, Treatment};
use super::paths::{Path, Role};
use super::resolve::{Resolver, Target};
use super::source::BUILD_TIME_MACROS;
use super::tree::{Content, Effect, Kind, ModuleId, PieceId, Tree};

#[derive(Default)]
pub struct Kept {
    pub pieces: BTreeSet<PieceId>,
    /// The provided crates that they use.
    pub provided: BTreeSet<CrateId>,
}

/// With `everything`, no piece of a crate that was read is dropped.
pub fn reach(resolver: &Resolver, everything: bool) -> Result<Kept> {
    let tree = resolver.tree;
    let mut walk = Walk {
        tree,
        resolver,
        kept: Kept::default(),
        words: BTreeSet::new(),
        visited: BTreeSet::new(),
        pending: Vec::new(),
    };
    let main = tree.units[SOLUTION]
        .root
        .map(|root| tree.modules[root].body);
    let mut wanted: Vec<PieceId> = match everything {
        true => (0..tree.pieces.len()).collect(),
        false => main.into_iter().collect(),
    };
    while !wanted.is_empty() {
        wanted.iter().for_each(|&piece| walk.keep(piece));
        while let Some((piece, scope)) = walk.pending.pop() {
            walk.visit(piece, scope)?;
        }
        let unnamed = (0..tree.modules.len()).filter(|&module| walk.has_needed_effect(module));
        wanted = unnamed.map(|module| tree.modules[module].body).collect();
    }
    Ok(walk.kept)
}

struct Walk<'a> {
    tree: &'a Tree,
    resolver: &'a Resolver<'a>,
    kept: Kept,
    /// Every identifier in the kept code.
    words: BTreeSet<&'a String>,
    /// Each piece with the module in which its names were looked up. A macro is visited once for
    /// its own module and once for each module that calls it.
    visited: BTreeSet<(PieceId, ModuleId)>,
    pending: Vec<(PieceId, ModuleId)>,
}

impl Walk<'_> {
    fn keep(&mut self, piece: PieceId) {
        self.keep_in(piece, self.tree.pieces[piece].module);
    }

    fn keep_in(&mut self, piece: PieceId, scope: ModuleId) {
        self.kept.pieces.insert(piece);
        if self.visited.insert((piece, scope)) {
            self.pending.push((piece, scope));
        }
    }

    fn visit(&mut self, id: PieceId, scope: ModuleId) -> Result<()> {
        let tree = self.tree;
        let (piece, module) = (&tree.pieces[id], &tree.modules[tree.pieces[id].module]);
        for outer in tree.ancestors(piece.module) {
            self.keep(tree.modules[outer].declaration);
        }
        let macro_sources = tree.unit_of(piece.module).macro_sources.iter();
        let is_provided =
            |library: &&CrateId| tree.units[**library].about.treatment == Treatment::Provided;
        self.kept.provided.extend(macro_sources.filter(is_provided));
        if let Kind::Body = piece.kind {
            for part in &module.parts {
                if let Content::Use {
                    imports,
                    is_private: true,
                    ..
                } = &part.content
                {
                    imports.iter().for_each(|&import| self.keep(import));
                }
            }
        }
        if let Some(offset) = piece.mentions.file_module {
            bail!(
                "{}: cannot inline a module's file from within a macro or a function",
                module.file.place(offset)
            );
        }
        for path in &piece.mentions.paths {
            let place = || module.file.place(path.head.start);
            if BUILD_TIME_MACROS.contains(&path.last())
                && let Some(failure) = module.file.failure(path.head.start)
            {
                bail!("{}: {failure}", place());
            }
            let lookup_module = if path.is_dollar_crate {
                piece.module
            } else {
                scope
            };
            for library in self.keep_named(lookup_module, scope, path) {
                let about = &tree.units[library].about;
                if let Treatment::Refused(reason) = about.treatment {
                    let name = &about.name;
                    bail!(
                        "{}: cannot inline `{name}`: {reason}; if the judge has it, or the crate that brings it in, name that with --provided",
                        place()
                    );
                }
                self.kept.provided.insert(library);
            }
        }
        // A trait has to be in scope where its methods are called, though it is not named there.
        let traits = piece
            .mentions
            .words
            .iter()
            .filter_map(|word| tree.traits_with.get(word));
        for name in traits.flatten() {
            self.keep_named(
                scope,
                scope,
                &Path {
                    segments: vec![name.clone()],
                    ..Path::default()
                },
            );
        }
        self.words.extend(&piece.mentions.words);
        Ok(())
    }

    /// Keeps whatever `path` refers to in `lookup_module`. `scope` is where the code is expanded,
    /// which differs for `$crate`. Returns the crates that it refers to but that are not inlined.
    fn keep_named(
        &mut self,
        lookup_module: ModuleId,
        scope: ModuleId,
        path: &Path,
    ) -> Vec<CrateId> {
        let found = self.resolver.resolve(lookup_module, path);
        found.route.iter().for_each(|&piece| self.keep(piece));
        let mut outside = Vec::new();
        for target in found.targets {
            match target {
                Target::Module(module) => self.keep(self.tree.modules[module].declaration),
                Target::Outside(library) => outside.push(library),
                Target::Piece(piece) => {
                    self.keep(piece);
                    if matches!(self.tree.pieces[piece].kind, Kind::Macro { .. }) {
                        self.keep_in(piece, scope);
                    }
                }
            }
        }
        outside
    }

    fn has_needed_effect(&self, module: ModuleId) -> bool {
        let within = &self.tree.modules[module];
        let is_kept = |piece: &PieceId| self.kept.pieces.contains(piece);
        if is_kept(&within.body)
            || !is_kept(&self.tree.modules[self.tree.root_of(module)].declaration)
        {
            return false;
        }
        within.effects.iter().any(|effect| match effect {
            Effect::Global => true,
            Effect::Impl { header, members } => {
                let is_called =
                    |members: &Vec<String>| members.iter().any(|name| self.words.contains(name));
                members.as_ref().is_none_or(is_called)
                    && header
                        .iter()
                        .flat_map(|path| self.bodies(module, path))
                        .all(|body| is_kept(&body))
            }
            Effect::MacroCall { call } => {
                self.may_implement(module, module, call, &mut BTreeSet::new())
            }
        })
    }

    /// Whether any of `paths`, or an `impl` in a macro that they call, names something kept.
    fn may_implement<'p>(
        &self,
        module: ModuleId,
        macro_module: ModuleId,
        paths: impl IntoIterator<Item = &'p Path>,
        seen: &mut BTreeSet<PieceId>,
    ) -> bool {
        paths.into_iter().any(|path| {
            let lookup_module = if path.is_dollar_crate {
                macro_module
            } else {
                module
            };
            if path.role != Role::MacroCall {
                return self
                    .bodies(lookup_module, path)
                    .any(|body| self.kept.pieces.contains(&body));
            }
            self.resolver
                .resolve(lookup_module, path)
                .targets
                .into_iter()
                .any(|target| {
                    let Target::Piece(id) = target else {
                        return false;
                    };
                    let called = &self.tree.pieces[id];
                    let headers = &called.mentions.impl_headers;
                    let matters = |path: &&Path| {
                        path.role == Role::MacroCall
                            || headers
                                .iter()
                                .any(|header| header.contains(&path.head.start))
                    };
                    let inner: Vec<&Path> = called.mentions.paths.iter().filter(matters).collect();
                    matches!(called.kind, Kind::Macro { .. })
                        && seen.insert(id)
                        && self.may_implement(module, called.module, inner, seen)
                })
        })
    }

    /// The bodies that may define what `path` names.
    fn bodies(&self, scope: ModuleId, path: &Path) -> impl Iterator<Item = PieceId> {
        self.resolver
            .resolve(scope, path)
            .targets
            .into_iter()
            .filter_map(|target| match target {
                Target::Piece(piece) if matches!(self.tree.pieces[piece].kind, Kind::Body) => {
                    Some(piece)
                }
                _ => None,
            })
    }
}
