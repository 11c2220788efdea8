//! Outlines long pushes: keeps one copy of a push that several places need, and has the colder of
//! those places call it.
//!
//! ```text
//! before:  PUSH32 word
//! after:   PUSH back  PUSH shared  JUMP  back: …          shared: PUSH32 word  SWAP1  JUMP
//! ```

use ferrosol_ir::Opcode;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::Options;
use crate::asm::{Exit, Instr, Label, StackCode};
use crate::bytecode::SourceMapEntry;

/// The estimated size of a call: two pushes of labels, the jump, and the label to come back to.
const CALL_BYTES: f32 = 7.0;
/// The estimated gas of a call and of its return.
const CALL_GAS: f32 = 27.0;
/// The size of the shared copy's `JUMPDEST`, `SWAP1` and `JUMP`.
const SHARED_OVERHEAD_BYTES: f32 = 3.0;

/// The position of a push in the code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PushSite {
    label: Label,
    index: usize,
}

/// The places where a call would be cheaper than one particular push.
#[derive(Default)]
struct OutlineCandidate {
    sites: Vec<PushSite>,
    /// The price that the calls would save in all, if the shared copy were free.
    saving: f32,
}

pub(super) fn run(code: &mut StackCode, options: &Options) {
    let mut calls: Vec<(PushSite, Label)> = Vec::new();
    for (push, candidate) in find_candidates(code, options) {
        let shared_bytes = code.estimated_size(push) as f32 + SHARED_OVERHEAD_BYTES;
        if candidate.saving > options.cost.price(shared_bytes, 0.0, 0.0) {
            let body = [push, Instr::Swap(1), Instr::Op(Opcode::Jump)];
            let shared = code.new_cold_block(&body, Exit::None, SourceMapEntry::NONE);
            calls.extend(candidate.sites.into_iter().map(|site| (site, shared)));
        }
    }

    // Each call splits its block. Going backwards keeps the positions of the other calls valid.
    calls.sort_unstable();
    for (site, shared) in calls.into_iter().rev() {
        replace_by_call(code, site, shared);
    }
}

fn find_candidates(
    code: &StackCode,
    options: &Options,
) -> IndexMap<Instr, OutlineCandidate, FxBuildHasher> {
    let mut candidates: IndexMap<Instr, OutlineCandidate, FxBuildHasher> = IndexMap::default();
    for label in code.reachable_blocks() {
        let block = &code.blocks[label];
        for (index, instr) in block.instrs().enumerate() {
            let (Instr::PushWord(_) | Instr::LoadImmutable(_) | Instr::LinkSymbol(_)) = instr
            else {
                continue;
            };
            let added_bytes = CALL_BYTES - code.estimated_size(instr) as f32;
            let saving = -options.cost.price(added_bytes, CALL_GAS, block.frequency);
            if saving > 0.0 {
                let candidate = candidates.entry(instr).or_default();
                candidate.sites.push(PushSite { label, index });
                candidate.saving += saving;
            }
        }
    }
    candidates
}

fn replace_by_call(code: &mut StackCode, site: PushSite, shared: Label) {
    let rest = code.blocks[site.label].split_off(site.index + 1);
    let continuation = code.blocks.push(rest);

    let block = &mut code.blocks[site.label];
    block.items[site.index].instr = Instr::PushLabel(continuation);
    block.set_exit(Exit::Goto(shared), block.items[site.index].origin);
}
