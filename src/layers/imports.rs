//! Finds which files of the crate name something in which others.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree, Visibility};

/// From the crate's root, such as `["plan", "cost"]`.
pub type ModulePath = Vec<String>;

/// A module that has a file of its own and is not only for tests.
#[derive(Default)]
pub struct Module {
    pub text: String,
    /// The paths that its code names, as written.
    named: Vec<ModulePath>,
    /// What each name of a `use` stands for, as written.
    aliases: BTreeMap<String, ModulePath>,
}

pub struct Crate {
    pub modules: BTreeMap<ModulePath, Module>,
}

impl Crate {
    /// `read` gives the text of a file under `src`, if there is one.
    pub fn load(read: &dyn Fn(&Path) -> Option<String>) -> Self {
        let (mut modules, mut open) = (BTreeMap::new(), vec![ModulePath::new()]);
        while let Some(path) = open.pop() {
            let stem: PathBuf = path.iter().collect();
            let files = if path.is_empty() {
                vec!["lib.rs".into()]
            } else {
                vec![stem.with_extension("rs"), stem.join("mod.rs")]
            };
            let text =
                files.iter().find_map(|file| read(file)).unwrap_or_else(|| panic!("{path:?} has no file"));
            let mut reader = Reader::default();
            reader.visit_file(&syn::parse_file(&text).unwrap());
            open.extend(reader.children.into_iter().map(|child| [&path[..], &[child]].concat()));
            modules.insert(path, Module { text, ..reader.module });
        }
        Self { modules }
    }

    /// The other files that define what a module's code names. A re-export only passes a name on, so it counts
    /// for those who use it.
    pub fn imports(&self, module: &ModulePath) -> BTreeSet<ModulePath> {
        let Module { named, aliases, .. } = &self.modules[module];
        // A lone word that no `use` brought in is a local name, even if a module is called the same.
        let paths = named.iter().filter(|path| match &path[..] {
            [word] => word == "super" || aliases.contains_key(word),
            _ => true,
        });
        let homes = paths.filter_map(|path| self.home(module, path));
        homes.filter(|home| home != module).collect()
    }

    /// `None` for a path into another crate.
    fn home(&self, module: &[String], path: &[String]) -> Option<ModulePath> {
        let Some((first, rest)) = path.split_first() else { return Some(module.to_vec()) };
        let child = [module, std::slice::from_ref(first)].concat();
        match first.as_str() {
            "crate" => self.home(&[], rest),
            "self" => self.home(module, rest),
            "super" => self.home(&module[..module.len() - 1], rest),
            _ if self.modules.contains_key(&child) => self.home(&child, rest),
            name => match self.modules[module].aliases.get(name).filter(|alias| alias[0] != name) {
                Some(alias) if self.starts_here(module, alias) => self.home(module, &[alias, rest].concat()),
                Some(_) => None,
                None => Some(module.to_vec()),
            },
        }
    }

    fn starts_here(&self, module: &[String], path: &[String]) -> bool {
        ["crate", "self", "super"].contains(&path[0].as_str())
            || self.modules.contains_key(&[module, &path[..1]].concat())
    }
}

#[derive(Default)]
struct Reader {
    module: Module,
    children: Vec<String>,
    /// Inline modules around the place in hand. That many `super`s stay within the file.
    depth: usize,
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let condition =
        |attribute: &Attribute| attribute.meta.require_list().ok().map(|list| list.tokens.to_string());
    attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("cfg"))
        .filter_map(condition)
        .any(|own| own == "test")
}

impl Reader {
    fn outside_inline_modules(&self, path: ModulePath) -> ModulePath {
        let supers = path.iter().take_while(|segment| *segment == "super").count().min(self.depth);
        path[supers..].to_vec()
    }

    fn add_use(&mut self, tree: &UseTree, mut path: ModulePath, is_reexport: bool) {
        let name = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(&step.tree, path, is_reexport);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|item| self.add_use(item, path.clone(), is_reexport));
            }
            // What a glob passes on cannot be followed, so it counts as an import.
            UseTree::Glob(_) => return self.module.named.push(self.outside_inline_modules(path)),
            UseTree::Name(last) => {
                path.extend((last.ident != "self").then(|| last.ident.to_string()));
                path[path.len() - 1].clone()
            }
            UseTree::Rename(last) => {
                path.extend((last.ident != "self").then(|| last.ident.to_string()));
                last.rename.to_string()
            }
        };
        let path = self.outside_inline_modules(path);
        self.module.named.extend((!is_reexport).then(|| path.clone()));
        self.module.aliases.insert(name, path);
    }

    /// A macro's arguments are only tokens, among which any `a::b` counts as a path.
    fn add_tokens(&mut self, tokens: proc_macro2::TokenStream) {
        use proc_macro2::TokenTree::{Group, Ident, Punct};
        let (mut path, mut colons) = (ModulePath::new(), 0);
        for token in tokens {
            match token {
                Punct(sign) if sign.as_char() == ':' => colons += 1,
                Ident(word) if std::mem::take(&mut colons) == 2 => path.push(word.to_string()),
                other => {
                    self.module.named.push(self.outside_inline_modules(std::mem::take(&mut path)));
                    colons = 0;
                    match other {
                        Ident(word) => path.push(word.to_string()),
                        // `pub(super)` names no item.
                        Group(group) if group.to_string() != "(super)" => self.add_tokens(group.stream()),
                        _ => {}
                    }
                }
            }
        }
        self.module.named.push(self.outside_inline_modules(path));
    }
}

impl Visit<'_> for Reader {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Mod(syn::ItemMod { attrs, .. })
            | Item::Use(syn::ItemUse { attrs, .. })
            | Item::Fn(syn::ItemFn { attrs, .. })
            | Item::Impl(syn::ItemImpl { attrs, .. })
                if is_for_tests(attrs) => {}
            Item::Mod(module) if module.content.is_none() => self.children.push(module.ident.to_string()),
            Item::Mod(module) => {
                self.depth += 1;
                visit::visit_item_mod(self, module);
                self.depth -= 1;
            }
            Item::Use(import) => {
                self.add_use(&import.tree, vec![], !matches!(import.vis, Visibility::Inherited))
            }
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let segments = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        self.module.named.push(self.outside_inline_modules(segments));
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.add_tokens(call.tokens.clone());
        visit::visit_macro(self, call);
    }

    /// `pub(super)` names no item.
    fn visit_visibility(&mut self, _: &Visibility) {}
}
