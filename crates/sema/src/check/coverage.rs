//! Finds a value that some patterns fit and all earlier arms miss, by splitting the first column by its constructors.

use ferrosol_source::with_stack;
use ferrosol_target::U256;

use crate::hir::{Declarations, Definition, Pattern};
use crate::ty::{Ty, TyKind};

/// The search can be exponential, so it may look at only so many rows.
const MAX_STEPS: usize = 4_000_000;

/// The first column is last.
type Row<'a> = Vec<Pattern<'a>>;
/// `None` if the budget has run out.
type Search<T> = Option<Option<T>>;

pub(super) struct Coverage<'c, 'a> {
    declarations: &'c Declarations<'a>,
    types: Vec<Ty<'a>>,
    rows: Vec<Row<'a>>,
    steps: usize,
}

fn constructor(pattern: &Pattern) -> Option<U256> {
    match *pattern {
        Pattern::Word(&word) => Some(word),
        Pattern::Variant { tag, .. } => Some(U256::from(tag)),
        Pattern::Any | Pattern::Bind(_) => None,
    }
}

/// The row for a value that is made by `wanted`, with that value's fields in its place. No pattern names `None`.
fn open<'a>(row: &Row<'a>, wanted: Option<U256>, arity: usize) -> Option<Row<'a>> {
    let (first, rest) = row.split_last()?;
    constructor(first)
        .is_none_or(|own| Some(own) == wanted)
        .then(|| match *first {
            Pattern::Variant { fields, .. } => {
                rest.iter().chain(fields.iter().rev()).copied().collect()
            }
            _ => rest
                .iter()
                .copied()
                .chain(std::iter::repeat_n(Pattern::Any, arity))
                .collect(),
        })
}

fn reversed<T: Copy>(items: &[T]) -> Vec<T> {
    items.iter().rev().copied().collect()
}

impl<'c, 'a> Coverage<'c, 'a> {
    pub(super) fn new(declarations: &'c Declarations<'a>, types: &[Ty<'a>]) -> Self {
        Coverage {
            declarations,
            types: reversed(types),
            rows: Vec::new(),
            steps: 0,
        }
    }

    pub(super) fn add(&mut self, patterns: &[Pattern<'a>]) {
        self.rows.push(reversed(patterns));
    }

    /// Such a value, as a pattern would be written.
    pub(super) fn uncovered(&mut self, patterns: &[Pattern<'a>]) -> Search<String> {
        let found = self.search(&self.rows.clone(), &reversed(patterns), &self.types.clone())?;
        Some(found.map(|parts| {
            if let [only] = &parts[..] {
                only.clone()
            } else {
                list(&parts)
            }
        }))
    }

    fn search(
        &mut self,
        rows: &[Row<'a>],
        wanted: &Row<'a>,
        types: &[Ty<'a>],
    ) -> Search<Vec<String>> {
        with_stack(|| self.search_column(rows, wanted, types))
    }

    fn search_column(
        &mut self,
        rows: &[Row<'a>],
        wanted: &Row<'a>,
        types: &[Ty<'a>],
    ) -> Search<Vec<String>> {
        self.steps += 1 + rows.len();
        (self.steps <= MAX_STEPS).then_some(())?;
        if rows
            .iter()
            .any(|row| row.iter().all(|pattern| constructor(pattern).is_none()))
        {
            return Some(None);
        }
        let (Some(first), Some((&ty, rest))) = (wanted.last(), types.split_last()) else {
            return Some(Some(Vec::new()));
        };
        let mut named: Vec<U256> = rows
            .iter()
            .filter_map(|row| constructor(row.last()?))
            .collect();
        named.sort_unstable();
        named.dedup();
        let unnamed = (0..=named.len())
            .map(U256::from)
            .find(|word| named.binary_search(word).is_err());
        let candidates = match constructor(first) {
            Some(own) => vec![Some(own)],
            None if named.is_empty() => vec![None],
            None if U256::from(named.len()) == self.count(ty) => {
                named.into_iter().map(Some).collect()
            }
            None => vec![unnamed],
        };
        for candidate in candidates {
            let fields = candidate.map_or(Vec::new(), |tag| {
                reversed(&self.declarations.variant_fields(ty, tag.saturating_to()))
            });
            let opened: Vec<Row> = rows
                .iter()
                .filter_map(|row| open(row, candidate, fields.len()))
                .collect();
            if let Some(mut parts) = self.search(
                &opened,
                &open(wanted, candidate, fields.len())?,
                &[rest, &fields].concat(),
            )? {
                let payload = parts.split_off(rest.len());
                parts.push(
                    self.show(ty, candidate)
                        + &if payload.is_empty() {
                            String::new()
                        } else {
                            list(&payload)
                        },
                );
                return Some(Some(parts));
            }
        }
        Some(None)
    }

    /// The number of constructors, or zero if they cannot all be written.
    fn count(&self, ty: Ty<'a>) -> U256 {
        match (*ty, self.declarations.definition(ty)) {
            (TyKind::Bool, _) => U256::from(2),
            (TyKind::Int { bits, .. }, _) => U256::ONE << bits,
            (_, Some((Definition::Enum(id), _))) => {
                U256::from(self.declarations.enums[id].syntax.variants.len())
            }
            _ => U256::ZERO,
        }
    }

    fn show(&self, ty: Ty<'a>, constructor: Option<U256>) -> String {
        match (constructor, self.declarations.definition(ty)) {
            (None, _) => "_".to_owned(),
            (Some(tag), Some((Definition::Enum(id), _))) => {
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

fn list(parts: &[String]) -> String {
    format!(
        "({})",
        parts.iter().rev().cloned().collect::<Vec<_>>().join(", ")
    )
}
