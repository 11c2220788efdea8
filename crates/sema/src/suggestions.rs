//! Finds the name that a misspelt one was meant to be.

use ferrosol_source::Diagnostic;

use crate::hir::{ContractId, Declarations, Scope, StructId};
use crate::names::Names;

/// The most errors that get a suggestion, since each search looks at every visible name.
pub(crate) const MAX_SUGGESTIONS: usize = 20;
/// A comparison is quadratic in the length of the names.
const MAX_NAME_BYTES: usize = 64;

/// A list of names that many errors may share, however long it is.
#[derive(Clone, Copy)]
pub(crate) enum Candidates {
    /// All the declarations that code in a scope can name.
    InScope(Scope),
    Fields(StructId),
    Interface(ContractId),
}

/// A name whose search waits until it is known which errors come first.
pub(crate) struct Misspelling {
    pub written: String,
    pub candidates: Candidates,
    pub nearest_local: Option<String>,
}

impl Misspelling {
    pub(crate) fn suggest<'a>(
        &self,
        declarations: &Declarations<'a>,
        names: &Names<'a>,
        diagnostic: &mut Diagnostic,
    ) {
        let mut known: Vec<&str> = match self.candidates {
            Candidates::InScope(scope) => names.in_scope(scope).map(|(name, _)| name).collect(),
            Candidates::Fields(id) => declarations.structs[id]
                .syntax
                .fields
                .iter()
                .map(|it| it.name_text())
                .collect(),
            Candidates::Interface(id) => declarations.contracts[id]
                .interface
                .iter()
                .map(|it| it.name())
                .collect(),
        };
        known.extend(self.nearest_local.as_deref());
        suggest(diagnostic, nearest(&self.written, known));
    }
}

pub(crate) fn suggest(diagnostic: &mut Diagnostic, name: Option<&str>) {
    if let Some(name) = name {
        diagnostic.message += &format!(" Did you mean `{name}`?");
    }
}

/// The candidate nearest to a name, if one is near enough to be what was meant.
pub(crate) fn nearest<'n>(
    written: &str,
    candidates: impl IntoIterator<Item = &'n str>,
) -> Option<&'n str> {
    if written.len() > MAX_NAME_BYTES {
        return None;
    }
    let max_edits = (written.len() / 3).clamp(1, 3);
    let nearest = candidates
        .into_iter()
        .filter(|candidate| {
            *candidate != written && candidate.len().abs_diff(written.len()) <= max_edits
        })
        .map(|candidate| (strsim::osa_distance(written, candidate), candidate))
        .filter(|&(edits, _)| edits <= max_edits && edits < written.len())
        .min();
    nearest.map(|(_, name)| name)
}
