//! Reads the solution, and each library that it names, into a [`Tree`].

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path as FilePath, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Ident, Item, Meta, Visibility};

use super::cfg::Conditions;
use super::crates::{Crate, CrateId, SOLUTION, Treatment};
use super::paths::{Mentions, Path, Role};
use super::source::SourceFile;
use super::tree::{Binding, Content, Effect, Kind, Module, ModuleId, Part, PieceId, Tree, Unit};
use crate::files::shown;

const DEEPEST_MODULE: usize = 32;

/// Where rustc looks for the files of a module's children.
struct Folders {
    by_name: PathBuf,
    by_path_attribute: PathBuf,
}

impl Folders {
    fn both(folder: PathBuf) -> Self {
        Self {
            by_name: folder.clone(),
            by_path_attribute: folder,
        }
    }
}

impl Tree {
    pub fn load(crates: Vec<Crate>) -> Result<Self> {
        let units = crates.into_iter().map(|about| Unit {
            about,
            ..Unit::default()
        });
        let mut tree = Self {
            units: units.collect(),
            ..Self::default()
        };
        tree.load_crate(SOLUTION)?;
        Ok(tree)
    }

    fn load_crate(&mut self, unit: CrateId) -> Result<()> {
        let about = &self.units[unit].about;
        let file = Rc::new(SourceFile::read(&about.root, about)?);
        let (syntax, first_piece) = (file.parse()?, self.pieces.len());
        self.units[unit].module_name = self.free_name(&self.units[unit].about.name, unit);
        let root = self.add_module(unit, None, &file, 0..file.text.len());
        self.units[unit].root = Some(root);
        // Most attributes of a crate cannot stand on a module.
        for attribute in syntax.attrs.iter().filter(|_| unit != SOLUTION) {
            let range = attribute.span().byte_range();
            if file.text[range.clone()].starts_with('#') && !attribute.path().is_ident("allow") {
                self.add_part(root, range, Content::Obsolete);
            }
        }
        self.add_items(
            root,
            &syntax.items,
            &Folders::both(file.path.with_file_name("")),
        )?;

        let paths = self.pieces[first_piece..]
            .iter()
            .flat_map(|piece| &piece.mentions.paths);
        let dependencies = &self.units[unit].about.dependencies;
        let named = paths.filter(|path| path.may_start_at_module());
        let named: Vec<CrateId> = named
            .filter_map(|path| dependencies.get(path.first()).copied())
            .collect();
        for library in named {
            let Unit { about, root, .. } = &self.units[library];
            if root.is_none() && about.treatment == Treatment::Inlined {
                self.load_crate(library)?;
            }
        }
        Ok(())
    }

    /// `name`, changed until nothing else at the top of the bundle has it.
    fn free_name(&self, name: &str, unit: CrateId) -> String {
        let Some(root) = self.units[SOLUTION].root else {
            return String::new();
        };
        let is_the_crate = |binding: &Binding| {
            let piece = &self.pieces[binding.piece];
            let dependencies = &self.units[SOLUTION].about.dependencies;
            matches!((&piece.kind, &piece.mentions.paths[..]), (Kind::Import, [path])
                if path.segments.len() == 1 && dependencies.get(path.first()) == Some(&unit))
        };
        let mut name = name.to_owned();
        while self.units.iter().any(|other| other.module_name == name)
            || (self.modules[root].names.get(&name))
                .is_some_and(|bound| !bound.iter().all(is_the_crate))
        {
            name += "_crate";
        }
        name
    }

    fn add_module(
        &mut self,
        unit: CrateId,
        parent: Option<ModuleId>,
        file: &Rc<SourceFile>,
        range: Range<usize>,
    ) -> ModuleId {
        let id = self.modules.len();
        let shell = self.add_piece(id, Kind::Shell, Mentions::default());
        let body = self.add_piece(id, Kind::Body, Mentions::default());
        self.modules.push(Module {
            name: String::new(),
            unit,
            parent,
            file: file.clone(),
            range,
            shell,
            body,
            parts: Vec::new(),
            names: BTreeMap::new(),
            globs: Vec::new(),
            possible_names: Default::default(),
            effects: Vec::new(),
        });
        id
    }

    fn add_part(&mut self, module: ModuleId, range: Range<usize>, content: Content) {
        self.modules[module].parts.push(Part { range, content });
    }

    fn bind(&mut self, module: ModuleId, name: impl ToString, piece: PieceId, is_private: bool) {
        let bindings = self.modules[module].names.entry(name.to_string());
        bindings.or_default().push(Binding { piece, is_private });
    }

    fn add_items(&mut self, module: ModuleId, items: &[Item], folders: &Folders) -> Result<()> {
        for item in items {
            let content = match item {
                Item::Mod(child) => self.add_child(module, child, folders)?,
                Item::Use(import) => {
                    let paths = Mentions::of(import.to_token_stream()).paths;
                    self.add_use(module, item, import.use_token.span, paths, &import.vis)
                }
                Item::ExternCrate(import) => self.add_extern_crate(module, item, import),
                Item::Macro(syn::ItemMacro {
                    ident: Some(name),
                    attrs,
                    mac,
                    ..
                }) => {
                    let is_exported = has_attribute(attrs, "macro_export");
                    self.add_macro(module, name, is_exported, Mentions::of(mac.tokens.clone()))
                }
                _ => self.add_to_body(module, item, items),
            };
            self.add_part(module, item.span().byte_range(), content);
        }
        self.add_local_imports(self.modules[module].body);
        Ok(())
    }

    fn add_child(
        &mut self,
        parent: ModuleId,
        item: &syn::ItemMod,
        folders: &Folders,
    ) -> Result<Content> {
        let (unit, outer) = (self.modules[parent].unit, self.modules[parent].file.clone());
        let name = item.ident.unraw().to_string();
        let place = || outer.place(item.ident.span().byte_range().start);
        ensure!(
            self.ancestors(parent).count() < DEEPEST_MODULE,
            "{}: the module `{name}` contains itself",
            place()
        );
        let mut given = None;
        for attribute in &item.attrs {
            if let Some(path) = path_attribute(attribute).with_context(place)? {
                given = Some(folders.by_path_attribute.join(path));
                self.add_part(parent, attribute.span().byte_range(), Content::Obsolete);
            }
        }
        let folder = folders.by_name.join(&name);
        let module = if let Some((braces, items)) = &item.content {
            let inside =
                braces.span.open().byte_range().end..braces.span.close().byte_range().start;
            let module = self.add_module(unit, Some(parent), &outer, inside);
            self.add_items(module, items, &Folders::both(given.unwrap_or(folder)))?;
            module
        } else {
            let owns_folder = given.is_some();
            let path = given
                .map_or_else(|| module_file(&folder), Ok)
                .with_context(place)?;
            let about = &self.units[unit].about;
            let file = Rc::new(SourceFile::read(&path, about)?);
            let (syntax, conditions) = (
                file.parse()?,
                Conditions {
                    features: &about.features,
                },
            );
            if syntax
                .attrs
                .iter()
                .any(|attribute| conditions.excludes(attribute))
            {
                return Ok(Content::Obsolete);
            }
            let mut inner = Folders::both(path.with_file_name(""));
            if !owns_folder {
                inner.by_name = folder;
            }
            let module = self.add_module(unit, Some(parent), &file, 0..file.text.len());
            self.add_items(module, &syntax.items, &inner)?;
            module
        };
        self.modules[module].name.clone_from(&name);
        self.bind(
            parent,
            name,
            self.modules[module].shell,
            is_private(&item.vis),
        );
        Ok(Content::Module {
            module,
            semicolon: item.semi.map(|mark| mark.span.byte_range()),
        })
    }

    fn add_import(&mut self, module: ModuleId, path: Path, is_private: bool) -> PieceId {
        let name = (path.role != Role::Glob).then(|| path.imported_name().to_owned());
        let mentions = Mentions {
            paths: vec![path],
            ..Mentions::default()
        };
        let piece = self.add_piece(module, Kind::Import, mentions);
        match name {
            Some(name) => self.bind(module, name, piece, is_private),
            None => self.modules[module]
                .globs
                .push(Binding { piece, is_private }),
        }
        piece
    }

    /// A `use` within a function or a macro counts for its whole module, which can only keep more.
    fn add_local_imports(&mut self, piece: PieceId) {
        let (module, paths) = (
            self.pieces[piece].module,
            self.pieces[piece].mentions.paths.iter(),
        );
        for path in paths
            .filter(|path| path.is_import())
            .cloned()
            .collect::<Vec<_>>()
        {
            self.add_import(module, path, true);
        }
    }

    fn add_use(
        &mut self,
        module: ModuleId,
        item: &Item,
        keyword: proc_macro2::Span,
        paths: Vec<Path>,
        visibility: &Visibility,
    ) -> Content {
        let is_private = is_private(visibility);
        let imports = paths.into_iter().filter(Path::is_import);
        Content::Use {
            opening: item.span().byte_range().start..keyword.byte_range().start,
            imports: imports
                .map(|path| self.add_import(module, path, is_private))
                .collect(),
            is_extern_crate: matches!(item, Item::ExternCrate(_)),
            is_private,
        }
    }

    fn add_extern_crate(
        &mut self,
        module: ModuleId,
        item: &Item,
        import: &syn::ItemExternCrate,
    ) -> Content {
        let id = self.modules[module].unit;
        let unit = &mut self.units[id];
        let alias = import.rename.as_ref().map(|(_, alias)| alias.to_string());
        let is_self = import.ident == "self";
        let name = alias
            .clone()
            .filter(|_| is_self)
            .unwrap_or_else(|| import.ident.to_string());
        if let Some(library) = is_self
            .then_some(id)
            .or(unit.about.dependencies.get(&name).copied())
        {
            unit.about
                .dependencies
                .extend(alias.clone().map(|alias| (alias, library)));
            if has_attribute(&import.attrs, "macro_use") {
                unit.macro_sources.push(library);
            }
        }
        let path = Path {
            segments: vec![name],
            head: import.ident.span().byte_range(),
            has_leading_colons: true,
            role: Role::Import { alias },
            ..Path::default()
        };
        self.add_use(
            module,
            item,
            import.extern_token.span,
            vec![path],
            &import.vis,
        )
    }

    fn add_macro(
        &mut self,
        module: ModuleId,
        name: &Ident,
        is_exported: bool,
        mentions: Mentions,
    ) -> Content {
        let (unit, place, name) = (
            self.modules[module].unit,
            name.span().byte_range(),
            name.unraw().to_string(),
        );
        let export = (is_exported && unit != SOLUTION).then(|| (name.clone(), place));
        let piece = self.add_piece(module, Kind::Macro { export }, mentions);
        if is_exported {
            self.bind(self.root_of(module), &name, piece, false);
        }
        self.units[unit].macros.entry(name).or_default().push(piece);
        self.add_local_imports(piece);
        Content::Piece(piece)
    }

    fn add_to_body(&mut self, module: ModuleId, item: &Item, neighbours: &[Item]) -> Content {
        let body = self.modules[module].body;
        self.pieces[body].mentions.scan(item.to_token_stream());
        for (name, visibility) in names(item) {
            self.bind(module, name.unraw(), body, is_private(visibility));
        }
        let effect = match item {
            Item::Trait(definition) => {
                for member in definition.items.iter().filter_map(trait_member) {
                    let traits = self.traits_with.entry(member.unraw().to_string());
                    traits
                        .or_default()
                        .insert(definition.ident.unraw().to_string());
                }
                None
            }
            Item::Impl(block) => Some(impl_effect(block, neighbours)),
            Item::Macro(call) => Some(self.macro_effect(module, &call.mac)),
            Item::Const(constant) if constant.ident == "_" => Some(Effect::MacroCall {
                call: Mentions::of(constant.expr.to_token_stream()).paths,
            }),
            Item::Static(syn::ItemStatic { attrs, .. }) | Item::Fn(syn::ItemFn { attrs, .. }) => {
                let words = Mentions::of(quote::quote!(#(#attrs)*)).words;
                let marks = [
                    "global_allocator",
                    "no_mangle",
                    "export_name",
                    "link_section",
                ];
                marks
                    .iter()
                    .any(|mark| words.contains(*mark))
                    .then_some(Effect::Global)
            }
            _ => None,
        };
        self.modules[module].effects.extend(effect);
        Content::Piece(body)
    }

    fn macro_effect(&mut self, module: ModuleId, call: &syn::Macro) -> Effect {
        let paths = Mentions::of(call.to_token_stream()).paths;
        let called = paths
            .first()
            .and_then(|path| self.unit_of(module).macros.get(path.last()));
        let in_macro = called
            .into_iter()
            .flatten()
            .flat_map(|&piece| &self.pieces[piece].mentions.defined);
        let arguments = paths
            .iter()
            .filter(|path| path.role == Role::Plain && path.segments.len() == 1);
        let arguments = arguments
            .map(Path::first)
            .filter(|name| !is_primitive(name));
        let names: Vec<String> = arguments
            .map(String::from)
            .chain(in_macro.cloned())
            .collect();
        self.modules[module].possible_names.extend(names);
        Effect::MacroCall { call: paths }
    }
}

fn impl_effect(block: &syn::ItemImpl, neighbours: &[Item]) -> Effect {
    let mut header = Mentions::of(block.self_ty.to_token_stream());
    if let Some((_, path, _)) = &block.trait_ {
        header.scan(path.to_token_stream());
    }
    // An alias says nothing about where its type is defined.
    for neighbour in neighbours {
        if let Item::Type(alias) = neighbour
            && header
                .paths
                .extract_if(.., |path| alias.ident == path.first())
                .count()
                > 0
        {
            header.scan(alias.ty.to_token_stream());
        }
    }
    let member = |member: &syn::ImplItem| match member {
        syn::ImplItem::Fn(function) => Some(function.sig.ident.unraw().to_string()),
        syn::ImplItem::Const(constant) => Some(constant.ident.unraw().to_string()),
        _ => None,
    };
    let members = block.items.iter().map(member).collect::<Option<_>>();
    Effect::Impl {
        header: header.paths,
        members: members.filter(|_| block.trait_.is_none()),
    }
}

fn trait_member(member: &syn::TraitItem) -> Option<&Ident> {
    match member {
        syn::TraitItem::Fn(function) => Some(&function.sig.ident),
        syn::TraitItem::Const(constant) => Some(&constant.ident),
        _ => None,
    }
}

/// What an item defines in its module.
fn names(item: &Item) -> Vec<(&Ident, &Visibility)> {
    fn foreign(item: &syn::ForeignItem) -> Option<(&Ident, &Visibility)> {
        match item {
            syn::ForeignItem::Fn(item) => Some((&item.sig.ident, &item.vis)),
            syn::ForeignItem::Static(item) => Some((&item.ident, &item.vis)),
            _ => None,
        }
    }
    match item {
        Item::Const(syn::ItemConst { ident, vis, .. })
        | Item::Enum(syn::ItemEnum { ident, vis, .. })
        | Item::Static(syn::ItemStatic { ident, vis, .. })
        | Item::Struct(syn::ItemStruct { ident, vis, .. })
        | Item::Trait(syn::ItemTrait { ident, vis, .. })
        | Item::Type(syn::ItemType { ident, vis, .. })
        | Item::Union(syn::ItemUnion { ident, vis, .. }) => vec![(ident, vis)],
        Item::Fn(function) => vec![(&function.sig.ident, &function.vis)],
        Item::ForeignMod(block) => block.items.iter().filter_map(foreign).collect(),
        _ => Vec::new(),
    }
}

fn is_primitive(name: &str) -> bool {
    let width = name.strip_prefix(['i', 'u', 'f']).unwrap_or_default();
    ["8", "16", "32", "64", "128", "size"].contains(&width)
        || ["bool", "char", "str", "self", "Self"].contains(&name)
}

fn is_private(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Inherited)
}

fn has_attribute(attributes: &[Attribute], name: &str) -> bool {
    attributes
        .iter()
        .any(|attribute| attribute.path().is_ident(name))
}

fn path_attribute(attribute: &Attribute) -> Result<Option<String>> {
    match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("path") => Ok(Some(
            syn::parse2::<syn::LitStr>(pair.value.to_token_stream())?.value(),
        )),
        Meta::List(list)
            if list.path.is_ident("cfg_attr")
                && Mentions::of(list.tokens.clone()).words.contains("path") =>
        {
            bail!(
                "cannot inline a module whose path depends on the target; write one `#[cfg(…)] mod` for each"
            )
        }
        _ => Ok(None),
    }
}

fn module_file(folder: &FilePath) -> Result<PathBuf> {
    let [beside, within] = [folder.with_extension("rs"), folder.join("mod.rs")];
    match (beside.is_file(), within.is_file()) {
        (true, false) => Ok(beside),
        (false, true) => Ok(within),
        (true, true) => bail!("both {} and {} exist", shown(&beside), shown(&within)),
        (false, false) => bail!("there is neither {} nor {}", shown(&beside), shown(&within)),
    }
}
