//! Brings the names of imported files into each file.
//!
//! Files are taken in solc's order, imports first. In a cycle of imports a file therefore sees only
//! what the other has by then, as it does under solc.

use ferrosol_source::{FileId, Phase, code};
use ferrosol_syntax::ast::{Import, ImportKind, Item};
use oxc_index::{IndexVec, index_vec};

use super::Names;
use crate::Source;
use crate::hir::{Declarations, Scope, Unit};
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

fn imports_of<'a>(unit: &Unit<'a>) -> impl Iterator<Item = &'a Import<'a>> + use<'a> {
    unit.syntax.items.iter().filter_map(|item| {
        if let Item::Import(import) = *item {
            Some(import)
        } else {
            None
        }
    })
}

/// The new names that an import gives to declarations.
fn aliases<'a>(import: &'a Import<'a>) -> impl Iterator<Item = &'a str> {
    let listed = if let ImportKind::Symbols(listed) = import.kind {
        listed
    } else {
        &[]
    };
    listed
        .iter()
        .filter_map(|imported| Some(imported.alias?.text))
}

pub(crate) fn import<'a>(
    declarations: &Declarations<'a>,
    names: &mut Names<'a>,
    order: &[FileId],
    report: &mut Reporter,
) {
    report.phase = Phase::Imports;
    names.files.find_contested(
        order
            .iter()
            .flat_map(|&file| imports_of(&declarations.units[file]))
            .flat_map(aliases),
    );
    for &file in order {
        let unit = &declarations.units[file];
        for (import, &from) in imports_of(unit).zip(&unit.imports) {
            report.subject = import.span;
            match import.kind {
                ImportKind::Module(_) => {}
                ImportKind::All => {
                    names
                        .files
                        .import_all(declarations, file, (from, import.span), report)
                }
                ImportKind::Symbols(listed) => {
                    // A file that imports from itself does not see the names which the same directive adds.
                    let exported: Vec<_> = listed
                        .iter()
                        .map(|imported| names.files.get(from, imported.name.text).cloned())
                        .collect();
                    for (imported, symbols) in listed.iter().zip(exported) {
                        let wanted = imported.name.text;
                        let local = imported.alias.unwrap_or(imported.name);
                        let Some(symbols) = symbols else {
                            let message = format!(
                                "`{}` declares no `{wanted}`.",
                                declarations.units[from].name
                            );
                            let known = names.files.iter(from).map(|(name, _)| name);
                            report
                                .declaration_error(
                                    code::IMPORTED_NAME_NOT_FOUND,
                                    import.span,
                                    message,
                                )
                                .suggest(wanted, known);
                            continue;
                        };
                        names.files.import_one(
                            declarations,
                            file,
                            (local.text, local.span),
                            &symbols,
                            report,
                        );
                        names.warn_of_hiding(declarations, None, (local.text, local.span), report);
                    }
                }
            }
        }
    }

    for (id, contract) in declarations.contracts.iter_enumerated() {
        report.subject = contract.syntax.span;
        let outer = Some(Scope {
            file: contract.file,
            contract: None,
        });
        for (&name, symbols) in &names.contracts[id] {
            for &it in symbols.iter() {
                names.warn_of_hiding(
                    declarations,
                    outer,
                    (name, declarations.span_of(it)),
                    report,
                );
            }
        }
    }
}
