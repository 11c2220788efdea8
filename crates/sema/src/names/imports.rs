//! Import resolution: brings the names of imported files into each file.
//!
//! **Needs:** every file's own declarations are in its table. **Ensures:** each file's table has
//! the names that solc would give it, and clashes and unknown names are reported.
//!
//! # Algorithm
//!
//! Files are ordered by a depth-first search of the import graph, in postorder ([`import_order`]).
//! Then each directive is applied once, in that order, and copies what the imported file can see
//! at that moment. Imports are transitive: a file exports the names that it imports.
//!
//! Without cycles, a file is complete before any other imports it. In a cycle it is not, and there
//! is no iteration to a fixed point, because solc has none and must accept the same programs.
//!
//! ```text
//! a.sol: import "b.sol"; import "c.sol"; contract A {}
//! b.sol: import "a.sol";                 contract B {}
//! c.sol:                                 contract C {}
//!
//! From the root a.sol, the order is b.sol, c.sol, a.sol.
//! b.sol sees A and B, but not C, which a.sol has not imported yet.
//! a.sol sees A, B and C.
//! ```

use ferrosol_source::{FileId, Phase, code};
use ferrosol_syntax::ast::{Ident, Import, ImportKind, ImportedSymbol, Item};
use oxc_index::{IndexVec, index_vec};

use super::NameTables;
use crate::ParsedSource;
use crate::hir::{Declarations, Scope, SourceUnit};
use crate::report::Reporter;

/// The files that `roots` reach. Except in a cycle, each comes after those that it imports.
pub(crate) fn import_order(
    sources: &IndexVec<FileId, ParsedSource>,
    roots: &[FileId],
) -> Vec<FileId> {
    let mut visited = index_vec![false; sources.len()];
    let mut order = Vec::new();
    // The open files, each with the imports that it has left. The stack is explicit because a chain
    // of imports can be very long.
    let mut stack = Vec::new();
    for &root in roots {
        if visited[root] {
            continue;
        }
        visited[root] = true;
        stack.push((root, sources[root].imports.iter()));
        while let Some((file, imports)) = stack.last_mut() {
            if let Some(&imported) = imports.find(|&&imported| !visited[imported]) {
                visited[imported] = true;
                stack.push((imported, sources[imported].imports.iter()));
            } else {
                order.push(*file);
                stack.pop();
            }
        }
    }
    order
}

/// Applies the import directives of all files, which `order` lists as [`import_order`] does.
pub(crate) fn resolve_imports<'a>(
    declarations: &Declarations<'a>,
    names: &mut NameTables<'a>,
    order: &[FileId],
    report: &mut Reporter,
) {
    report.phase = Phase::Imports;
    let all_directives = order
        .iter()
        .flat_map(|&file| import_directives(&declarations.units[file]));
    names
        .files
        .find_repeated_names(all_directives.flat_map(aliases));

    for &file in order {
        let unit = &declarations.units[file];
        for (directive, &from) in import_directives(unit).zip(&unit.imports) {
            report.subject = directive.span;
            match directive.kind {
                // The name of the module was entered with the file's own declarations.
                ImportKind::Module(_) => {}
                ImportKind::All => {
                    names
                        .files
                        .import_all(declarations, from, directive.span, report)
                }
                ImportKind::Symbols(_) => {
                    import_listed(declarations, names, from, directive, report)
                }
            }
        }
    }
    warn_of_shadowing_members(declarations, names, report);
}

/// Applies `import {a, b as c} from "file";`.
fn import_listed<'a>(
    declarations: &Declarations<'a>,
    names: &mut NameTables<'a>,
    from: FileId,
    directive: &Import<'a>,
    report: &mut Reporter,
) {
    let listed = listed_symbols(directive);
    // All names are looked up before any is added. A file that imports from itself must not see
    // the names that the same directive adds.
    let exported: Vec<_> = listed
        .iter()
        .map(|imported| names.files.get(from, imported.name.text).cloned())
        .collect();

    for (imported, symbols) in listed.iter().zip(exported) {
        let Some(symbols) = symbols else {
            let wanted = imported.name.text;
            let exporter = declarations.units[from].name;
            let message = format!("`{exporter}` declares no `{wanted}`.");
            let known = names.files.iter(from).map(|(name, _)| name);
            report
                .declaration_error(code::IMPORTED_NAME_NOT_FOUND, directive.span, message)
                .suggest(wanted, known);
            continue;
        };
        let local = imported.alias.unwrap_or(imported.name);
        names
            .files
            .import_one(declarations, local, &symbols, report);
        names.warn_of_shadowing(declarations, None, local, report);
    }
}

/// Warns of each member of a contract that shadows a name of its file. This has to wait until the
/// imported names are known.
fn warn_of_shadowing_members<'a>(
    declarations: &Declarations<'a>,
    names: &NameTables<'a>,
    report: &mut Reporter,
) {
    for (id, contract) in declarations.contracts.iter_enumerated() {
        report.subject = contract.syntax.span;
        let file_scope = Scope {
            file: contract.file,
            contract: None,
        };
        for (&name, symbols) in &names.contracts[id] {
            for &symbol in symbols {
                let span = declarations.span_of(symbol);
                let declared = Ident { text: name, span };
                names.warn_of_shadowing(declarations, Some(file_scope), declared, report);
            }
        }
    }
}

/// The directives of a file, in the same order as the files in `unit.imports`.
fn import_directives<'a>(unit: &SourceUnit<'a>) -> impl Iterator<Item = &'a Import<'a>> + use<'a> {
    unit.syntax.items.iter().filter_map(|item| match *item {
        Item::Import(directive) => Some(directive),
        _ => None,
    })
}

/// The entries between the braces of a directive, if it has braces.
fn listed_symbols<'a>(directive: &Import<'a>) -> &'a [ImportedSymbol<'a>] {
    match directive.kind {
        ImportKind::Symbols(listed) => listed,
        ImportKind::All | ImportKind::Module(_) => &[],
    }
}

/// The new names that a directive gives to declarations with `as`.
fn aliases<'a>(directive: &'a Import<'a>) -> impl Iterator<Item = &'a str> {
    listed_symbols(directive)
        .iter()
        .filter_map(|imported| Some(imported.alias?.text))
}
