//! Rebuilds the tables of a function without their unused entries. Users know the pass as
//! `compact`. It is required.
//!
//! Ensures: blocks are numbered in reverse postorder, and values in the order in which they are
//! met. So equal code has equal tables, which function merging relies on.

use ferrosol_ir::{Block, Function, Value, Values};

use super::copy::copy_code;
use crate::body::{AnalyzedBody, PassContext};

/// Replaces a function by a copy of its reachable code.
pub(crate) fn run(body: &mut AnalyzedBody, _: &PassContext) {
    let old = &mut body.function;
    let mut new = Function::new(
        old.name.clone(),
        old.span,
        old.parameters().len(),
        old.result_count,
    );
    new.attributes = old.attributes;
    new.frequency = old.frequency;
    new.sites = std::mem::take(&mut old.sites);
    new.counts = old.counts.take();

    let inst_count = old.blocks.iter().map(|block| block.insts.len()).sum();
    new.insts.reserve(inst_count);
    // An instruction brings about one result and one constant.
    new.values.reserve(2 * inst_count);

    let parameters = Values::from_slice(new.parameters());
    let new_values = copy_code(&mut new, old, Block::ENTRY, &parameters, |origin| origin).values;
    for set in [&mut body.heap_pointers, &mut body.small_values] {
        *set = set
            .ones()
            .filter_map(|index| new_values.raw[index])
            .map(Value::index)
            .collect();
    }
    body.function = new;
}
