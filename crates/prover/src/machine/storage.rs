//! Storage and transient storage, as a list of writes over unknown contents.
//!
//! A load compares its slot with that of each write, the latest first. Where two slots may or may
//! not be the same, the path is split, so a loaded word is never a choice between several.

use ferrosol_target::word::magnitude;
use ferrosol_target::{Opcode, U256};
use rustc_hash::FxHashSet;

use super::{Context, Question};
use crate::bounds::Bound;
use crate::term::{HASH_SPACING_BITS, Linear, Node, Space, Symbol, Term, Terms, Transaction};

const INDEX_BITS: usize = 64;

#[derive(Clone)]
pub(crate) struct Writes {
    transaction: Transaction,
    space: Space,
    /// The epoch whose contents are below the writes. A new contract has only zeros.
    epoch: Option<usize>,
    /// Slots and words, the oldest first.
    entries: Vec<(Term, Term)>,
}

impl Writes {
    pub(super) fn new(transaction: Transaction, space: Space) -> Writes {
        Writes {
            transaction,
            space,
            epoch: (transaction == Transaction::Call).then_some(0),
            entries: Vec::new(),
        }
    }

    pub(crate) fn entries(&self) -> &[(Term, Term)] {
        &self.entries
    }

    /// Makes every slot unknown.
    pub(crate) fn forget(&mut self, epoch: usize) {
        self.epoch = Some(epoch);
        self.entries.clear();
    }

    pub(super) fn store(&mut self, slot: Term, word: Term, context: &mut Context) {
        let slot = context.path.simplify(slot, context.terms);
        self.entries.retain(|&(written, _)| written != slot);
        self.entries.push((slot, word));
    }

    pub(crate) fn load(&self, slot: Term, context: &mut Context) -> Result<Term, Question> {
        let slot = context.path.simplify(slot, context.terms);
        for &(written, word) in self.entries.iter().rev() {
            let written = context.path.simplify(written, context.terms);
            if written == slot || is_same_slot(written, slot, context)? {
                return Ok(word);
            }
        }
        Ok(self.epoch.map_or(Term::ZERO, |epoch| {
            let contents = Symbol::Slot(self.transaction, self.space, epoch);
            context.terms.input_at(contents, slot)
        }))
    }
}

fn is_same_slot(a: Term, b: Term, context: &mut Context) -> Result<bool, Question> {
    // An element of an array is at a hash plus an index. Hashes are far apart, so two such slots
    // are the same only if their hashes are the same.
    let mut bases = context.terms.difference(a, b);
    let mut indices = Linear::constant(U256::ZERO);
    (bases.parts, indices.parts) = bases
        .parts
        .iter()
        .partition(|part| is_hash(part.0, context.terms));

    if !indices.parts.is_empty()
        && has_base(&bases, context.terms)
        && let Some(reach) = limit_indices(&indices, [a, b], context)?
        && let Some((have_same_base, distance)) = context.terms.cancel_hashes(&bases, reach)
    {
        indices.constant = distance;
        let distance = context.terms.sum(indices);
        let is_same = context.terms.is_zero(distance);
        return Ok(context.decide(have_same_base)? && context.decide(is_same)?);
    }
    let is_same = context.terms.apply(Opcode::Eq, &[a, b]);
    context.decide(is_same)
}

fn is_hash(term: Term, terms: &Terms) -> bool {
    matches!(*terms.node(term), Node::Hash(_))
}

/// Whether a sum has a hash in it, or a constant that may be one.
fn has_base(sum: &Linear, terms: &Terms) -> bool {
    magnitude(sum.constant).bit_len() > HASH_SPACING_BITS
        || sum.parts.iter().any(|part| is_hash(part.0, terms))
}

/// Whether a term is added to the base of this slot, and is not itself computed from a hash.
fn is_index(term: Term, slot: Term, terms: &Terms) -> bool {
    let sum = terms.linear(slot);
    if !has_base(&sum, terms) || sum.parts.iter().all(|part| part.0 != term) {
        return false;
    }
    let mut seen = FxHashSet::default();
    let mut pending = vec![term];
    while let Some(term) = pending.pop() {
        match &*terms.node(term) {
            Node::Hash(_) => return false,
            Node::Input(..) => {}
            node if seen.insert(term) => pending.extend(node.operands()),
            _ => {}
        }
    }
    true
}

/// Makes sure that each part of the sum is small, if it is an index in one of the slots. Returns
/// the greatest magnitude that the sum then has, or `None` if some part may be large.
fn limit_indices(
    indices: &Linear,
    slots: [Term; 2],
    context: &mut Context,
) -> Result<Option<U256>, Question> {
    let limit = context.terms.constant(U256::ONE << INDEX_BITS);
    let mut reach = U256::ZERO;
    let mut needed = None;
    for &(part, factor) in &indices.parts {
        let is_small = context.terms.apply(Opcode::Lt, &[part, limit]);
        match context.path.decide(is_small, context.terms) {
            Ok(true) => {}
            Err(condition)
                if slots
                    .iter()
                    .any(|&slot| is_index(part, slot, context.terms)) =>
            {
                needed = Some(condition)
            }
            _ => return Ok(None),
        }
        reach = reach.saturating_add(magnitude(factor).saturating_mul(U256::ONE << INDEX_BITS));
    }
    match needed {
        Some(condition) => Err(Question::Limit(condition, Bound::StorageIndex)),
        None => Ok(Some(reach)),
    }
}
