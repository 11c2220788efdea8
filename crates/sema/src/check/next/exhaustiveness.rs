//! Exhaustiveness and reachability checking for `match`.
//!
//! This is the usefulness algorithm of Luc Maranget, "Warnings for pattern matching" (2007). A row
//! of patterns is *useful* if it matches some value that no earlier row matches. An arm is
//! reachable if its row is useful, and a `match` is exhaustive if a row of wildcards is not.
//!
//! The search splits the first column by constructor and recurses on the specialized rows. For a
//! wildcard it tries every constructor if the column names them all, and otherwise only one that
//! the column lacks. It builds a witness, an unmatched value, as it returns.
//!
//! ```text
//! rows: (true, _), (false, true)    is (_, _) useful?
//!   column 1 names both constructors, so both are tried, in order
//!   false: the rows become (true), which lacks false    witness: (false, false)
//! ```

use ferrosol_source::with_stack;
use ferrosol_target::U256;

use crate::hir::{Declarations, Pattern, TypeDefinition};
use crate::ty::{Ty, TyKind};

/// The search can be exponential, so it may look at only so many rows.
const MAX_STEPS: usize = 4_000_000;

/// The patterns of one arm in reverse order, so that the first column is cheap to remove.
type PatternRow<'a> = Vec<Pattern<'a>>;
/// The outer `None` means that the budget has run out, and the inner one that there is no witness.
type WitnessSearch<T> = Option<Option<T>>;

/// The patterns of the arms so far: a row for each arm and a column for each matched value.
pub(super) struct PatternMatrix<'c, 'a> {
    declarations: &'c Declarations<'a>,
    types: Vec<Ty<'a>>,
    rows: Vec<PatternRow<'a>>,
    steps: usize,
}

/// Returns the tag or the literal value that a pattern requires, or `None` for a wildcard.
fn constructor(pattern: &Pattern) -> Option<U256> {
    match *pattern {
        Pattern::Word(&word) => Some(word),
        Pattern::Variant { tag, .. } => Some(U256::from(tag)),
        Pattern::Any | Pattern::Bind(_) => None,
    }
}

/// Specializes `row` for the constructor `wanted`: replaces its first pattern by the patterns for
/// the `arity` fields, or returns `None` if that pattern names another constructor. A `wanted` of
/// `None` stands for a constructor that no pattern names.
fn specialize<'a>(
    row: &PatternRow<'a>,
    wanted: Option<U256>,
    arity: usize,
) -> Option<PatternRow<'a>> {
    let (first, rest) = row.split_last()?;
    if constructor(first).is_some_and(|own| Some(own) != wanted) {
        return None;
    }
    let rest = rest.iter().copied();
    Some(match *first {
        Pattern::Variant { fields, .. } => rest.chain(fields.iter().rev().copied()).collect(),
        _ => rest
            .chain(std::iter::repeat_n(Pattern::Any, arity))
            .collect(),
    })
}

fn reversed<T: Copy>(items: &[T]) -> Vec<T> {
    items.iter().rev().copied().collect()
}

impl<'c, 'a> PatternMatrix<'c, 'a> {
    pub(super) fn new(declarations: &'c Declarations<'a>, types: &[Ty<'a>]) -> Self {
        PatternMatrix {
            declarations,
            types: reversed(types),
            rows: Vec::new(),
            steps: 0,
        }
    }

    pub(super) fn add(&mut self, patterns: &[Pattern<'a>]) {
        self.rows.push(reversed(patterns));
    }

    /// Returns a value that `patterns` match and no row does, written as a pattern.
    pub(super) fn find_witness(&mut self, patterns: &[Pattern<'a>]) -> WitnessSearch<String> {
        let found = self.search(&self.rows.clone(), &reversed(patterns), &self.types.clone())?;
        Some(found.map(|parts| {
            if let [only] = &parts[..] {
                only.clone()
            } else {
                list(&parts)
            }
        }))
    }

    /// Finds a value that `wanted` matches and `rows` do not, as one pattern text per column. Like
    /// the rows, `types` and the result are in reverse order.
    fn search(
        &mut self,
        rows: &[PatternRow<'a>],
        wanted: &PatternRow<'a>,
        types: &[Ty<'a>],
    ) -> WitnessSearch<Vec<String>> {
        with_stack(|| self.search_column(rows, wanted, types))
    }

    fn search_column(
        &mut self,
        rows: &[PatternRow<'a>],
        wanted: &PatternRow<'a>,
        types: &[Ty<'a>],
    ) -> WitnessSearch<Vec<String>> {
        self.steps += 1 + rows.len();
        if self.steps > MAX_STEPS {
            return None;
        }
        // A row of wildcards matches everything, so nothing is left over.
        if rows
            .iter()
            .any(|row| row.iter().all(|pattern| constructor(pattern).is_none()))
        {
            return Some(None);
        }
        // With no column left there is no row either, so the empty value is a witness.
        let (Some(first), Some((&ty, rest))) = (wanted.last(), types.split_last()) else {
            return Some(Some(Vec::new()));
        };
        let candidates = self.constructors_to_try(rows, first, ty);
        for candidate in candidates {
            let fields = candidate.map_or(Vec::new(), |tag| {
                reversed(&self.declarations.variant_fields(ty, tag.saturating_to()))
            });
            let specialized: Vec<PatternRow> = rows
                .iter()
                .filter_map(|row| specialize(row, candidate, fields.len()))
                .collect();
            let wanted = specialize(wanted, candidate, fields.len())?;
            let types = [rest, &fields].concat();
            let Some(mut parts) = self.search(&specialized, &wanted, &types)? else {
                continue;
            };

            // Fold the witnesses for the fields back into one for this column.
            let payload = parts.split_off(rest.len());
            let mut witness = self.show(ty, candidate);
            if !payload.is_empty() {
                witness += &list(&payload);
            }
            parts.push(witness);
            return Some(Some(parts));
        }
        Some(None)
    }

    /// Chooses the constructors by which to split the first column, whose type is `ty`.
    fn constructors_to_try(
        &self,
        rows: &[PatternRow<'a>],
        first: &Pattern<'a>,
        ty: Ty<'a>,
    ) -> Vec<Option<U256>> {
        let mut named: Vec<U256> = rows
            .iter()
            .filter_map(|row| constructor(row.last()?))
            .collect();
        named.sort_unstable();
        named.dedup();
        let unnamed = (0..=named.len())
            .map(U256::from)
            .find(|word| named.binary_search(word).is_err());
        match constructor(first) {
            Some(own) => vec![Some(own)],
            None if named.is_empty() => vec![None],
            None if U256::from(named.len()) == self.constructor_count(ty) => {
                named.into_iter().map(Some).collect()
            }
            None => vec![unnamed],
        }
    }

    /// The number of constructors, or zero if they cannot all be written.
    fn constructor_count(&self, ty: Ty<'a>) -> U256 {
        match (*ty, self.declarations.type_definition(ty)) {
            (TyKind::Bool, _) => U256::from(2),
            (TyKind::Int { bits, .. }, _) => U256::ONE << bits,
            (_, Some((TypeDefinition::Enum(id), _))) => {
                U256::from(self.declarations.enums[id].syntax.variants.len())
            }
            _ => U256::ZERO,
        }
    }

    fn show(&self, ty: Ty<'a>, constructor: Option<U256>) -> String {
        match (constructor, self.declarations.type_definition(ty)) {
            (None, _) => "_".to_owned(),
            (Some(tag), Some((TypeDefinition::Enum(id), _))) => {
                let syntax = self.declarations.enums[id].syntax;
                format!(
                    "{}.{}",
                    syntax.name.text,
                    syntax.variants[tag.to::<usize>()].name.text
                )
            }
            (Some(word), _) if ty == Ty::BOOL => (!word.is_zero()).to_string(),
            (Some(word), _) => word.to_string(),
        }
    }
}

/// Writes reversed `parts` as a parenthesized list in source order.
fn list(parts: &[String]) -> String {
    format!(
        "({})",
        parts.iter().rev().cloned().collect::<Vec<_>>().join(", ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn constructors(row: Option<PatternRow>) -> Option<Vec<Option<U256>>> {
        Some(row?.iter().map(constructor).collect())
    }

    #[test]
    fn a_wildcard_specializes_to_one_wildcard_per_field() {
        let row = reversed(&[Pattern::Any, Pattern::Word(&U256::ONE)]);
        assert_eq!(
            constructors(specialize(&row, Some(U256::ZERO), 2)),
            Some(vec![Some(U256::ONE), None, None])
        );
    }

    #[test]
    fn a_variant_specializes_only_for_its_own_tag() {
        let fields = [Pattern::Word(&U256::ZERO), Pattern::Any];
        let row = vec![Pattern::Variant {
            tag: 1,
            fields: &fields,
        }];
        assert_eq!(
            constructors(specialize(&row, Some(U256::ONE), 2)),
            Some(vec![None, Some(U256::ZERO)])
        );
        assert_eq!(constructors(specialize(&row, Some(U256::ZERO), 0)), None);
        assert_eq!(constructors(specialize(&row, None, 0)), None);
    }
}
