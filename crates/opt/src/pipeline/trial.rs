//! Checks a pass by running the function before and after it on the interpreter.

use ferrosol_ir::interpret::{Start, Trial};
use ferrosol_ir::{FuncId, Function, U256};
use ferrosol_target::word::sign_extend;
use oxc_index::IndexVec;

use crate::analysis::Fact;
use crate::body::Body;

/// Panics if some input that the function may be given tells the two apart.
pub(super) fn check(before: &Function, after: &Body, callees: &IndexVec<FuncId, Function>, runs: u64) {
    let adjust = |arguments: &mut [U256]| {
        arguments
            .iter_mut()
            .zip(&after.parameters)
            .all(|(word, fact)| fitted(*word, fact).map(|fitted| *word = fitted).is_some())
    };
    let sides = [(before, callees), (&after.function, callees)];
    let start = if before.can_return() || !before.parameters().is_empty() { Start::Inner } else { Start::Object };
    if let Err(difference) = (Trial { sides, start, places_objects: true, adjust: &adjust }).compare(runs) {
        panic!("the pass changed what the function does, {difference}");
    }
}

/// A word of which the fact holds, made from `word` if possible.
fn fitted(word: U256, fact: &Fact) -> Option<U256> {
    if fact.heap {
        let pointer = U256::from(Trial::HEAP.start + 32 * (word.wrapping_to::<usize>() % 16));
        return fact.admits(pointer).then_some(pointer);
    }
    [word & fact.bits, sign_extend(fact.signed_width.into(), word), fact.min]
        .into_iter()
        .find(|&word| fact.admits(word))
}
