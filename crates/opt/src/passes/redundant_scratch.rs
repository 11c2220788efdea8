//! Removes the stores that write to a word of scratch memory what it holds already. Users know the
//! pass as `reuse-scratch`.
//!
//! `simplify` does that for all of memory, but it runs while a slot hash is still one operation
//! that leaves scratch memory unspecified. This pass runs once hashes have become stores. It is a
//! forward data-flow analysis of the two words, which knows nothing at a loop header. An entry point
//! finds memory untouched, so both words are zero at its start.
//!
//! ```text
//! fn @f(a, b) entry_point {
//!   mstore 32, 0            ; removed, because the word is still zero
//!   mstore 0, a
//!   x = keccak256 0, 64
//!   branch x, then, else
//! then:
//!   mstore 32, 0            ; removed
//!   mstore 0, b
//! ```
//!
//! Needs: no operation is semantic.

use ferrosol_ir::{Block, Cfg, InstData, Op, Opcode, U256, Value};
use oxc_index::{IndexVec, index_vec};

use super::edit::{WORD_BYTES, may_write, remove_insts};
use crate::analysis::memory::{self, MemoryRegion};
use crate::body::{AnalyzedBody, PassContext};

/// The values that the two words of scratch memory are known to hold.
type Scratch = [Option<Value>; 2];

/// Removes the redundant stores to scratch memory from a function.
pub(crate) fn run(body: &mut AnalyzedBody, context: &PassContext) {
    // `MSIZE` can tell whether the first store to a word has run.
    let function = &body.function;
    let is_store = |inst: &InstData| stored_word(body, inst).is_some();
    if function.is_measured() || !function.placed_insts().any(is_store) {
        return;
    }
    let zero = body.function.constant(U256::ZERO);
    let function = &body.function;
    let cfg = Cfg::new(function);

    let mut at_end: IndexVec<Block, Scratch> = index_vec![[None; 2]; function.blocks.len()];
    let mut redundant = Vec::new();
    for &block in &cfg.reverse_postorder {
        let mut scratch = if block == Block::ENTRY && function.attributes.is_entry_point {
            [Some(zero); 2]
        } else {
            // The source of a back edge has not been visited yet, so nothing is known there.
            let incoming = cfg.predecessors(block).iter().map(|&source| at_end[source]);
            incoming.reduce(intersect).unwrap_or_default()
        };
        for &inst in &function.blocks[block].insts {
            let data = &function.insts[inst];
            let Some(word) = stored_word(body, data) else {
                forget_overwritten(&mut scratch, body, data, context);
                continue;
            };
            if scratch[word].replace(data.args[1]) == Some(data.args[1]) {
                redundant.push(inst);
            }
        }
        at_end[block] = scratch;
    }
    remove_insts(&mut body.function, redundant);
}

/// The index of the word of scratch memory that an instruction stores to, if it is such a store.
fn stored_word(body: &AnalyzedBody, inst: &InstData) -> Option<usize> {
    if inst.op != Op::Evm(Opcode::MStore) {
        return None;
    }
    match u32::try_from(body.function.as_constant(inst.args[0])?) {
        Ok(0) => Some(0),
        Ok(WORD_BYTES) => Some(1),
        _ => None,
    }
}

fn intersect(a: Scratch, b: Scratch) -> Scratch {
    [0, 1].map(|word| if a[word] == b[word] { a[word] } else { None })
}

fn forget_overwritten(
    scratch: &mut Scratch,
    body: &AnalyzedBody,
    inst: &InstData,
    context: &PassContext,
) {
    if *scratch == [None; 2] || !may_write(inst.op, context) {
        return;
    }
    let in_heap = |value| body.is_heap_pointer(value);
    let access = memory::access(&body.function, context, inst.op, &inst.args, in_heap);
    let Some(written) = access.write else {
        return;
    };
    for (content, address) in scratch.iter_mut().zip([0, WORD_BYTES]) {
        if written.may_overlap(&MemoryRegion::absolute(address, WORD_BYTES)) {
            *content = None;
        }
    }
}
