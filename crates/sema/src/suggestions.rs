//! Finds the name that a misspelled one was probably meant to be.
//!
//! Names are compared by optimal string alignment distance: the number of insertions, deletions,
//! substitutions and swaps of adjacent characters that turn one into the other.

use ferrosol_source::Diagnostic;

use crate::hir::{ContractId, Scope, StructId};

/// The most errors that get a suggestion, since each search looks at every visible name.
pub(crate) const MAX_SUGGESTIONS: usize = 20;
/// A longer name gets no suggestion, since a comparison is quadratic in the length.
const MAX_NAME_BYTES: usize = 64;
/// A candidate may differ by one edit for every so many bytes of the written name.
const BYTES_PER_EDIT: usize = 3;
/// The most edits by which a candidate may differ, however long the name is.
const MAX_EDITS: usize = 3;

/// Describes a list of names without copying it, because many errors may share one long list.
#[derive(Clone, Copy)]
pub(crate) enum NameList {
    /// All the declarations that code in a scope can name.
    InScope(Scope),
    /// The fields of a struct.
    Fields(StructId),
    /// The external functions and getters of a contract.
    Interface(ContractId),
}

/// An unknown name whose search is put off until it is known which errors are shown first.
pub(crate) struct Misspelling {
    /// The name as it appears in the source.
    pub written: String,
    /// The declarations to search.
    pub candidates: NameList,
    /// The best match among the local variables, which no longer exist when the search runs.
    pub nearest_local: Option<String>,
}

impl Misspelling {
    /// Adds a suggestion to `diagnostic`. `known` holds the names that `candidates` describes.
    pub(crate) fn suggest(&self, known: Vec<&str>, diagnostic: &mut Diagnostic) {
        let candidates = known.into_iter().chain(self.nearest_local.as_deref());
        if let Some(name) = nearest(&self.written, candidates) {
            append_suggestion(diagnostic, name);
        }
    }
}

/// Ends the message of `diagnostic` with a question that proposes `name`.
pub(crate) fn append_suggestion(diagnostic: &mut Diagnostic, name: &str) {
    diagnostic.message += &format!(" Did you mean `{name}`?");
}

/// Returns the candidate that is nearest to `written`, if one is near enough to be what was meant.
///
/// Ties go to the candidate that sorts first, so the order of the candidates does not matter.
pub(crate) fn nearest<'n>(
    written: &str,
    candidates: impl IntoIterator<Item = &'n str>,
) -> Option<&'n str> {
    if written.len() > MAX_NAME_BYTES {
        return None;
    }
    let max_edits = (written.len() / BYTES_PER_EDIT).clamp(1, MAX_EDITS);
    let (_, name) = candidates
        .into_iter()
        .filter(|&candidate| candidate != written)
        .filter(|candidate| candidate.len().abs_diff(written.len()) <= max_edits)
        .map(|candidate| (strsim::osa_distance(written, candidate), candidate))
        .filter(|&(edits, _)| edits <= max_edits && edits < written.len())
        .min()?;
    Some(name)
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn a_swap_of_neighbours_is_one_edit() {
        assert_eq!(nearest("onwer", ["total", "owner"]), Some("owner"));
    }

    #[test]
    fn longer_names_allow_more_edits() {
        assert_eq!(nearest("ownxx", ["owner"]), None);
        assert_eq!(nearest("balanxx", ["balance"]), Some("balance"));
    }

    #[test]
    fn ties_do_not_depend_on_the_order_of_candidates() {
        assert_eq!(nearest("fee0", ["fee2", "fee1"]), Some("fee1"));
        assert_eq!(nearest("fee0", ["fee1", "fee2"]), Some("fee1"));
    }

    #[test]
    fn a_name_is_neither_replaced_whole_nor_suggested_for_itself() {
        assert_eq!(nearest("x", ["y"]), None);
        assert_eq!(nearest("owner", ["owner"]), None);
    }
}
