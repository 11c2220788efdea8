//! Outlining: keeps one copy of a sequence of instructions that several places have, and has the
//! colder of those places call it. The shortest such sequence is one long push.
//!
//! ```text
//! before:  PUSH32 word
//! after:   PUSH back  PUSH shared  JUMP  back: …          shared: PUSH32 word  SWAP1  JUMP
//! ```
//!
//! # Algorithm
//!
//! 1. The blocks that are cold enough for any call to pay are written as a [`text`].
//! 2. Its maximal [`repeats`] are the candidates. Each is priced by the cost model: every
//!    occurrence that is cheaper as a call counts, less the price of the [`routine`].
//! 3. The candidates are taken greedily, from the one that saves most. Occurrences may overlap, so
//!    a candidate is priced again when its turn comes, and goes back into the queue if it has lost
//!    some.
//!
//! At high effort, further rounds find what is left of the repeats that overlapped. Routines are not
//! searched, so they never call each other, and only one return address is added to the stack.
//!
//! The jumps are not marked as calls, and stack traces get no frames for them.

mod repeats;
mod routine;
mod text;

use std::collections::BinaryHeap;

use ferrosol_ir::EvmVersion;
use ferrosol_ir::tuning::backend::{BEAM_WIDTH, MAX_OUTLINED_SYMBOLS, MAX_OUTLINING_ROUNDS};
use ferrosol_ir::tuning::search::OFF_CHAIN_BEAM_WIDTH;
use fixedbitset::FixedBitSet;

use self::repeats::{Repeat, RepeatStart};
use self::routine::RoutineSignature;
use self::text::{CodeRange, CodeText};
use crate::Options;
use crate::asm::{AsmItem, Exit, Instr, JUMP_BYTES, Label, SIMPLE_INSTRUCTION_GAS, StackCode};
use crate::bytecode::SourceMapEntry;

/// The size of a call: two pushes of labels, the jump, and the label to come back to.
const CALL_BYTES: u32 = 8;
/// The gas of a call and of its return, without the swaps.
const CALL_GAS: f32 = 24.0;
/// The size of a routine's `JUMPDEST` and `JUMP`.
const ROUTINE_OVERHEAD_BYTES: usize = 2;

/// A repeat that is worth a routine.
struct OutlineCandidate {
    signature: RoutineSignature,
    /// The positions in the text of the occurrences that become calls.
    positions: Vec<usize>,
    /// The price that outlining saves. It is positive.
    saving: f32,
}

/// A sequence that is to become a routine, and the places that will call it.
struct Outlining {
    signature: RoutineSignature,
    sites: Vec<CodeRange>,
}

pub(super) fn run(code: &mut StackCode, options: &Options) {
    // Homestead's calls ask for all the gas less a fixed margin, which more jumps could use up.
    if options.evm_version == EvmVersion::Homestead {
        return;
    }
    let mut labels = code.reachable_blocks();
    for _ in 0..round_count(options) {
        labels.retain(|&label| call_saving(code, label, code.body_size(label), 0, options) > 0.0);
        let outlinings = RepeatSelector::new(code, &labels, options).select();
        if outlinings.is_empty() {
            break;
        }
        labels.extend(apply(code, outlinings));
    }
}

/// The width of the scheduler's search says how much time the object is worth. The size of code
/// that never goes on a chain is worth none.
fn round_count(options: &Options) -> usize {
    if options.search_width <= OFF_CHAIN_BEAM_WIDTH {
        0
    } else if options.search_width <= BEAM_WIDTH {
        1
    } else {
        MAX_OUTLINING_ROUNDS
    }
}

/// What it saves to replace so many `bytes` of a block by a call.
fn call_saving(
    code: &StackCode,
    label: Label,
    bytes: usize,
    swap_count: usize,
    options: &Options,
) -> f32 {
    let added_bytes = CALL_BYTES as f32 - bytes as f32;
    let gas = CALL_GAS + SIMPLE_INSTRUCTION_GAS * swap_count as f32;
    let frequency = code.blocks[label].frequency;
    -options.cost.price(added_bytes, gas, frequency)
}

/// The state of one round's greedy choice.
struct RepeatSelector<'s> {
    code: &'s StackCode,
    options: &'s Options,
    text: CodeText,
    starts: Vec<RepeatStart>,
    /// The positions of the text that a call will replace.
    taken: FixedBitSet,
}

impl<'s> RepeatSelector<'s> {
    fn new(code: &'s StackCode, labels: &[Label], options: &'s Options) -> Self {
        let text = CodeText::new(code, labels.iter().copied());
        RepeatSelector {
            code,
            options,
            starts: text.starts_longer_than(CALL_BYTES),
            taken: FixedBitSet::with_capacity(text.symbols.len()),
            text,
        }
    }

    fn select(mut self) -> Vec<Outlining> {
        let repeats = repeats::find(&self.text.symbols, &mut self.starts, MAX_OUTLINED_SYMBOLS);
        // Positive floats have the same order as their bits.
        let mut queue = BinaryHeap::new();
        for (index, repeat) in repeats.iter().enumerate() {
            if let Some(candidate) = self.evaluate(repeat) {
                queue.push((candidate.saving.to_bits(), index));
            }
        }

        let mut outlinings = Vec::new();
        while let Some((old_saving, index)) = queue.pop() {
            let Some(candidate) = self.evaluate(&repeats[index]) else {
                continue;
            };
            if candidate.saving.to_bits() < old_saving {
                queue.push((candidate.saving.to_bits(), index));
                continue;
            }
            let length = repeats[index].length;
            let mut sites = Vec::new();
            for position in candidate.positions {
                self.taken.insert_range(position..position + length);
                sites.push(self.text.code_range(position, length));
            }
            let signature = candidate.signature;
            outlinings.push(Outlining { signature, sites });
        }
        outlinings
    }

    /// Prices a repeat by the occurrences that are still free. Returns `None` unless it pays.
    fn evaluate(&self, repeat: &Repeat) -> Option<OutlineCandidate> {
        let code = self.code;
        let starts = &self.starts[repeat.starts.clone()];
        let first = self
            .text
            .code_range(starts[0].position as usize, repeat.length);
        let sequence = first.items_in(code);
        let sizes = sequence.iter().map(|item| code.estimated_size(item.instr));
        let bytes: usize = sizes.sum();
        if starts.len() * bytes.saturating_sub(CALL_BYTES as usize) + JUMP_BYTES <= bytes {
            return None;
        }
        let signature = RoutineSignature::of(sequence, self.options.stack_reach)?;
        let swap_count = signature.swap_count();

        let routine_bytes = bytes + swap_count + ROUTINE_OVERHEAD_BYTES;
        // One of the calls can fall into the routine.
        let added_bytes = routine_bytes as f32 - JUMP_BYTES as f32;
        let mut saving = -self.options.cost.price(added_bytes, 0.0, 0.0);
        let mut positions: Vec<usize> = starts.iter().map(|s| s.position as usize).collect();
        positions.sort_unstable();
        let mut previous_end = 0;
        positions.retain(|&position| {
            let end = position + repeat.length;
            let label = self.text.code_range(position, repeat.length).label;
            let site_saving = call_saving(code, label, bytes, swap_count, self.options);
            let is_free =
                position >= previous_end && !self.taken.contains_any_in_range(position..end);
            if !is_free || site_saving <= 0.0 {
                return false;
            }
            saving += site_saving;
            previous_end = end;
            true
        });
        (positions.len() > 1 && saving > 0.0).then_some(OutlineCandidate {
            signature,
            positions,
            saving,
        })
    }
}

/// Makes the routines and the calls. Returns the blocks that the calls come back to.
fn apply(code: &mut StackCode, outlinings: Vec<Outlining>) -> Vec<Label> {
    let mut calls: Vec<(CodeRange, Label)> = Vec::new();
    for outlining in outlinings {
        let routine = create_routine(code, &outlining);
        calls.extend(outlining.sites.into_iter().map(|site| (site, routine)));
    }

    // Each call splits its block. Going backwards keeps the positions of the other calls valid.
    calls.sort_unstable_by_key(|(site, _)| (site.label, site.items.start));
    let mut continuations = Vec::new();
    for (site, routine) in calls.into_iter().rev() {
        continuations.push(replace_by_call(code, site, routine));
    }
    continuations
}

/// Adds the block of a routine. It keeps only the origins that hold for all its sites.
fn create_routine(code: &mut StackCode, outlining: &Outlining) -> Label {
    let mut sequence = outlining.sites[0].items_in(code).to_vec();
    let mut frequency = 0.0;
    for site in &outlining.sites {
        frequency += code.blocks[site.label].frequency;
        for (item, other) in sequence.iter_mut().zip(site.items_in(code)) {
            item.origin = item.origin.merge(other.origin);
        }
    }
    let routine = code.new_block(frequency);
    code.blocks[routine].items = outlining.signature.build(&sequence);
    routine
}

/// Returns the block that the call comes back to.
///
/// Tools attribute code without a span to the last span that has run. So the call has the span that
/// was the last before the first guard, and the way back restores the last span of all.
fn replace_by_call(code: &mut StackCode, site: CodeRange, routine: Label) -> Label {
    let mut rest = code.blocks[site.label].split_off(site.items.end);
    let sequence = code.blocks[site.label].items.split_off(site.items.start);

    let is_guard = |item: &AsmItem| matches!(item.instr, Instr::PushLabel(_));
    let first_guard = sequence.iter().position(is_guard);
    let call_origin = last_origin(&sequence[..first_guard.unwrap_or(sequence.len())]);
    let after_call = last_origin(&code.blocks[routine].items).or(call_origin);
    let expected = last_origin(&sequence);
    if after_call.map(|origin| origin.span) != expected.map(|origin| origin.span) {
        rest.entry_origin = expected;
    }

    let continuation = code.blocks.push(rest);
    let origin = call_origin.unwrap_or(SourceMapEntry::NONE);
    let block = &mut code.blocks[site.label];
    block.push(Instr::PushLabel(continuation), origin);
    block.set_exit(Exit::Goto(routine), origin);
    continuation
}

/// The origin of the last item that has a span.
fn last_origin(items: &[AsmItem]) -> Option<SourceMapEntry> {
    let mut origins = items.iter().map(|item| item.origin);
    origins.rfind(|origin| !origin.span.is_none())
}
