//! Storage and transient storage, as a list of writes over unknown contents.
//!
//! A load compares its slot with that of each write, the latest first. Where two slots may or may
//! not be the same, the path is split, so a loaded word is never a choice between several.

use ferrosol_target::word::magnitude;
use ferrosol_target::{Opcode, U256};

use super::{Context, Question};
use crate::bounds::Bound;
use crate::term::{HASH_SPACING_BITS, Linear, Node, Space, Symbol, Term, Transaction};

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
    // An element of an array is at a hash plus an index. Hashes are far apart, so two such slots are
    // the same only if their hashes are the same.
    let mut bases = context.terms.difference(a, b);
    let mut indices = Linear::constant(U256::ZERO);
    let is_hash = |term: Term| matches!(*context.terms.node(term), Node::Hash(_));
    (bases.parts, indices.parts) = bases.parts.iter().partition(|part| is_hash(part.0));
    let is_far = magnitude(bases.constant).bit_len() > HASH_SPACING_BITS;

    if !indices.parts.is_empty() && (is_far || !bases.parts.is_empty()) {
        let reach = limit_indices(&indices, context)?;
        if let Some((have_same_base, distance)) = context.terms.cancel_hashes(&bases, reach) {
            indices.constant = distance;
            let distance = context.terms.sum(indices);
            let is_same = context.terms.is_zero(distance);
            return Ok(context.decide(have_same_base)? && context.decide(is_same)?);
        }
    }
    let is_same = context.terms.apply(Opcode::Eq, &[a, b]);
    context.decide(is_same)
}

/// Makes sure that each part of the sum is an index that an array can have. Returns the greatest
/// magnitude that the sum then has.
fn limit_indices(indices: &Linear, context: &mut Context) -> Result<U256, Question> {
    let limit = context.terms.constant(U256::ONE << INDEX_BITS);
    let mut reach = U256::ZERO;
    for &(index, factor) in &indices.parts {
        let is_small = context.terms.apply(Opcode::Lt, &[index, limit]);
        match context.decide(is_small) {
            Ok(true) => {}
            Ok(false) => return Ok(U256::MAX),
            Err(_) => return Err(Question::Limit(is_small, Bound::StorageIndex)),
        }
        reach = reach.saturating_add(magnitude(factor).saturating_mul(U256::ONE << INDEX_BITS));
    }
    Ok(reach)
}
