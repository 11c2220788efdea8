//! Brings the names of imported files into each file.
//!
//! Files are taken in solc's order, imports first. In a cycle of imports a file therefore sees only
//! what the other has by then, as it does under solc.

use ferrosol_source::{FileId, Phase};
use ferrosol_syntax::ast::{ImportKind, Item};
use oxc_index::{IndexVec, index_vec};

use super::{Names, Table};
use crate::Source;
use crate::hir::{Declarations, Scope};
use crate::report::Reporter;

/// The files that `roots` reach, each after those that it imports.
pub(crate) fn import_order(sources: &IndexVec<FileId, Source>, roots: &[FileId]) -> Vec<FileId> {
    let mut seen = index_vec![false; sources.len()];
    let mut order = Vec::new();
    let mut path = vec![(None, roots.iter())];
    while let Some((file, imports)) = path.last_mut() {
        match imports.find(|&&next| !std::mem::replace(&mut seen[next], true)) {
            Some(&next) => path.push((Some(next), sources[next].imports.iter())),
            None => {
                order.extend(*file);
                path.pop();
            }
        }
    }
    order
}

pub(crate) fn import<'a>(
    declarations: &Declarations<'a>,
    names: &mut Names<'a>,
    order: &[FileId],
    report: &mut Reporter,
) {
    report.phase = Phase::Imports;
    for &file in order {
        let unit = &declarations.units[file];
        let imports =
            unit.syntax.items.iter().filter_map(|item| if let Item::Import(it) = item { Some(it) } else { None });
        for (import, &from) in imports.zip(&unit.imports) {
            report.subject = import.span;
            let mut table = std::mem::take(&mut names.files[file]);
            let own_copy = (from == file).then(|| table.clone());
            let exported: &Table = own_copy.as_ref().unwrap_or(&names.files[from]);
            match import.kind {
                ImportKind::Module(_) => {}
                ImportKind::All => {
                    for (&name, symbols) in exported {
                        symbols
                            .iter()
                            .for_each(|&it| declarations.declare(&mut table, (name, import.span), it, report));
                    }
                }
                ImportKind::Symbols(listed) => {
                    for imported in listed {
                        let (wanted, local) = (imported.name.text, imported.alias.unwrap_or(imported.name));
                        let Some(symbols) = exported.get(wanted) else {
                            let message = format!("`{}` declares no `{wanted}`.", declarations.units[from].name);
                            report
                                .declaration_error(2904, import.span, message)
                                .suggest(wanted, exported.keys().copied());
                            continue;
                        };
                        for &symbol in symbols {
                            declarations.declare(&mut table, (local.text, local.span), symbol, report);
                        }
                        names.warn_of_hiding(declarations, None, (local.text, local.span), report);
                    }
                }
            }
            names.files[file] = table;
        }
    }

    for (id, contract) in declarations.contracts.iter_enumerated() {
        report.subject = contract.syntax.span;
        let outer = Some(Scope { file: contract.file, contract: None });
        for (&name, symbols) in &names.contracts[id] {
            symbols
                .iter()
                .for_each(|&it| names.warn_of_hiding(declarations, outer, (name, declarations.span_of(it)), report));
        }
    }
}
