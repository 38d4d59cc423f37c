//! Finds the items that can affect a program without being named in it, such as an `impl`.

use quote::ToTokens;
use syn::Item;
use syn::ext::IdentExt;

use super::paths::{Mentions, Path, Role};
use super::tree::{Effect, ModuleId, Tree};

impl Tree {
    pub fn effect_of(
        &mut self,
        module: ModuleId,
        item: &Item,
        siblings: &[Item],
    ) -> Option<Effect> {
        match item {
            Item::Impl(block) => Some(impl_effect(block, siblings)),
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
        }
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

fn impl_effect(block: &syn::ItemImpl, siblings: &[Item]) -> Effect {
    let mut header = Mentions::of(block.self_ty.to_token_stream());
    if let Some((_, path, _)) = &block.trait_ {
        header.scan(path.to_token_stream());
    }
    for parameter in block.generics.type_params() {
        header.paths.retain(|path| parameter.ident != path.first());
    }
    for parameter in block.generics.const_params() {
        header.paths.retain(|path| parameter.ident != path.first());
    }
    // For a type alias, what matters is the type that it stands for.
    for sibling in siblings {
        if let Item::Type(alias) = sibling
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

fn is_primitive(name: &str) -> bool {
    let width = name.strip_prefix(['i', 'u', 'f']).unwrap_or_default();
    ["8", "16", "32", "64", "128", "size"].contains(&width)
        || ["bool", "char", "str", "self", "Self"].contains(&name)
}
