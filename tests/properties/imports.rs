//! No crate has an import cycle, other than between a module and its descendants.
//!
//! A file imports whatever module defines a name that it writes after `crate::` or `super::`.
//! Re-exports are followed to the definition. Each import that is not between a module and one of
//! its ancestors is then an edge between two siblings: `a::x` importing `b::y` is an edge from `a`
//! to `b`. Those edges must have no cycle, so that siblings can be read in some order.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::Visit;

/// The names on the way from the crate's root.
type ModulePath = Vec<String>;

/// For each module, the siblings that it imports, each with one import that shows it.
type SiblingGraph = BTreeMap<ModulePath, BTreeMap<ModulePath, String>>;

/// What one file mentions.
#[derive(Default)]
struct Module {
    /// Every path in a `use`, and every other path of two or more names.
    paths: Vec<Vec<String>>,
    /// The path behind each name that a `use` brings in.
    aliases: BTreeMap<String, Vec<String>>,
    /// The modules of which a `use` brings in everything.
    globs: Vec<Vec<String>>,
    /// The types and functions that the file defines.
    definitions: BTreeSet<String>,
}

impl Module {
    fn add_use(&mut self, tree: &syn::UseTree, prefix: &[String]) {
        let joined = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            syn::UseTree::Path(path) => self.add_use(&path.tree, &joined(&path.ident)),
            syn::UseTree::Group(group) => {
                for item in &group.items {
                    self.add_use(item, prefix);
                }
            }
            syn::UseTree::Name(name) => self.add_alias(&name.ident, joined(&name.ident)),
            syn::UseTree::Rename(name) => self.add_alias(&name.rename, joined(&name.ident)),
            syn::UseTree::Glob(_) => {
                self.paths.push(prefix.to_vec());
                self.globs.push(prefix.to_vec());
            }
        }
    }

    fn add_alias(&mut self, name: &syn::Ident, path: Vec<String>) {
        self.paths.push(path.clone());
        self.aliases.insert(name.to_string(), path);
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &syn::Item) {
        let name = match item {
            // An inline module holds tests, which may import anything.
            syn::Item::Mod(_) => return,
            syn::Item::Use(item) => return self.add_use(&item.tree, &[]),
            syn::Item::Struct(item) => Some(&item.ident),
            syn::Item::Enum(item) => Some(&item.ident),
            syn::Item::Type(item) => Some(&item.ident),
            syn::Item::Fn(item) => Some(&item.sig.ident),
            _ => None,
        };
        self.definitions.extend(name.map(ToString::to_string));
        syn::visit::visit_item(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            let names = path.segments.iter().map(|name| name.ident.to_string());
            self.paths.push(names.collect());
        }
        syn::visit::visit_path(self, path);
    }
}

/// The files of one crate.
#[derive(Default)]
struct Crate {
    modules: BTreeMap<ModulePath, Module>,
}

impl Crate {
    fn read_folder(&mut self, folder: &Path, parent: &[String]) {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let stem = path.file_stem().unwrap().to_str().unwrap();
            let mut name = parent.to_vec();
            if !matches!(stem, "lib" | "main" | "mod") {
                name.push(stem.to_owned());
            }
            if path.is_dir() {
                self.read_folder(&path, &name);
            } else if path.extension().is_some_and(|ending| ending == "rs") && stem != "tests" {
                self.add_file(name, &fs::read_to_string(&path).unwrap());
            }
        }
    }

    fn add_file(&mut self, name: ModulePath, text: &str) {
        let mut module = Module::default();
        module.visit_file(&syn::parse_file(text).unwrap());
        self.modules.insert(name, module);
    }

    /// The file that defines what `path` names in `from`. A path into another crate gives `from`.
    fn resolve(&self, from: &ModulePath, path: &[String]) -> ModulePath {
        let mut current = from.clone();
        for (index, name) in path.iter().enumerate() {
            let child = [current.as_slice(), std::slice::from_ref(name)].concat();
            match name.as_str() {
                "crate" => current.clear(),
                "super" => _ = current.pop(),
                "self" => {}
                _ if self.modules.contains_key(&child) => current = child,
                _ if index == 0 => break,
                _ => return self.follow_reexport(current, name),
            }
        }
        current
    }

    fn follow_reexport(&self, holder: ModulePath, name: &str) -> ModulePath {
        let module = &self.modules[&holder];
        if let Some(path) = module.aliases.get(name) {
            return self.resolve(&holder, path);
        }
        let mut globbed = module.globs.iter().map(|path| self.resolve(&holder, path));
        let definer = globbed.find(|other| self.modules[other].definitions.contains(name));
        definer.unwrap_or(holder)
    }

    fn sibling_graph(&self) -> SiblingGraph {
        let mut graph = SiblingGraph::new();
        for (from, module) in &self.modules {
            for path in &module.paths {
                let to = self.resolve(from, path);
                let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
                if shared < from.len() && shared < to.len() {
                    let example = format!("{} uses {}", from.join("/"), path.join("::"));
                    let edges = graph.entry(from[..=shared].to_vec()).or_default();
                    edges.entry(to[..=shared].to_vec()).or_insert(example);
                }
            }
        }
        graph
    }

    /// An example for each edge that lies on a cycle.
    fn cyclic_imports(&self) -> Vec<String> {
        let graph = self.sibling_graph();
        let mut found = Vec::new();
        for (from, edges) in &graph {
            for (to, example) in edges {
                if reaches(&graph, to, from) {
                    found.push(example.clone());
                }
            }
        }
        found
    }
}

fn reaches(graph: &SiblingGraph, start: &ModulePath, goal: &ModulePath) -> bool {
    let mut seen = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(module) = pending.pop() {
        if seen.insert(module)
            && let Some(edges) = graph.get(module)
        {
            pending.extend(edges.keys());
        }
    }
    seen.contains(goal)
}

fn cyclic_imports_of(package: &Path) -> Vec<String> {
    let mut files = Crate::default();
    files.read_folder(&package.join("src"), &[]);
    files.cyclic_imports()
}

#[test]
fn no_crate_has_a_cycle() {
    let crates = fs::read_dir("../crates").unwrap();
    let mut packages: Vec<_> = crates.map(|entry| entry.unwrap().path()).collect();
    packages.push("../xtask".into());
    assert!(packages.len() > 10);
    for package in packages {
        let imports = cyclic_imports_of(&package);
        assert!(imports.is_empty(), "{}: {imports:#?}", package.display());
    }
}

#[test]
fn a_cycle_through_a_reexport_is_found() {
    let mut files = Crate::default();
    files.add_file(vec![], "pub use a::A; pub struct Root;");
    files.add_file(vec!["a".into()], "use crate::{Root, b::B}; pub struct A;");
    files.add_file(vec!["b".into()], "use crate::Root; pub struct B;");
    assert!(files.cyclic_imports().is_empty());

    files.add_file(vec!["b".into()], "pub struct B(crate::A);");
    assert_eq!(
        files.cyclic_imports(),
        ["a uses crate::b::B", "b uses crate::A"]
    );
}
