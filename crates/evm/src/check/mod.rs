//! Checks the scheduler's stack code against the IR by symbolic execution.
//!
//! This is translation validation: each result of the scheduler is checked, so the scheduler itself
//! need not be trusted. The checker has its own model of the stack. From the scheduler it takes
//! only the code and the [`Claims`] about where each IR block starts and what the stack holds
//! there. A false claim cannot hide an error, because every edge is checked against the claim for
//! its target.
//!
//! It runs before the spill slots have addresses and before [`crate::asm_passes`]. From there on,
//! [`spills`] checks those addresses, and [`bytes`] checks the final bytes against the stack code.
//!
//! # Algorithm
//!
//! Each IR block is checked by itself.
//!
//! 1. Every value of the block gets a [term](terms), which says how it is computed. The
//!    instructions that write any state, its *effects*, are listed in order.
//! 2. The stack code runs on terms, from the claimed stack ([`step`]). An instruction that writes
//!    nothing builds a term. Any other must be the IR's next effect, with equal terms as operands.
//! 3. Every path is followed until it leaves the block ([`control`]). It must then have had all the
//!    effects, and arrive where the IR's terminator goes under the same condition, with the stack
//!    and the spill slots that the target expects.
//!
//! So computations may be reordered, repeated or dropped, but effects may not.
//!
//! # Example
//!
//! ```text
//! IR:  d = sub a, b;  sstore 0, d;  jump next(a)         claimed stack: a b
//!
//! DUP2      a b a
//! SUB       a sub(a, b)
//! PUSH 0    a sub(a, b) 0
//! SSTORE    a                the next effect is sstore(0, sub(a, b)), so this matches
//! to next   a                `next` starts with its parameter, whose argument is a
//! ```

pub(crate) mod bytes;
mod control;
pub(crate) mod spills;
mod step;
mod terms;
#[cfg(test)]
mod tests;
mod values;

use ferrosol_ir::liveness::LiveIn;
use ferrosol_ir::{
    Block, Failure, FuncId, Function, InstData, Module, Op, Terminator, U256, Value,
};
use rustc_hash::FxHashMap;

use self::terms::{StackTerm, StackTermTable};
use crate::asm::{BlockStart, BlockStarts, Label, StackCode};

/// What the scheduler claims about the code of one function.
pub(crate) struct Claims<'c> {
    /// The label and the stack of each reachable block.
    pub starts: &'c BlockStarts,
    /// The blocks whose edges may leave junk beneath an empty layout.
    pub accept_any_stack: Vec<Block>,
    /// The value in each spill slot, if the slot is used.
    pub spill_slots: Vec<Option<Value>>,
    /// The values that are live into each block, whether on the stack or in memory.
    pub live_in: LiveIn,
    /// The value that stands for the return address.
    pub return_address: Value,
    /// The largest `n` for which the EVM has `DUPn` and `SWAPn`.
    pub stack_reach: usize,
    /// The most words that the function itself has on the stack.
    pub max_height: usize,
    /// The failure that each block of shared revert code raises.
    pub failures: &'c FxHashMap<Label, Failure>,
    /// Whether a callee has its return address beneath its arguments.
    pub takes_address_first: &'c dyn Fn(FuncId) -> bool,
    /// Whether a callee may overwrite this function's spill slots.
    pub may_reenter: &'c dyn Fn(FuncId) -> bool,
}

/// Says how the code differs from the IR.
type CodeMismatch = &'static str;

type CheckResult<T = ()> = Result<T, CodeMismatch>;

fn require(holds: bool, mismatch: CodeMismatch) -> CheckResult {
    if holds { Ok(()) } else { Err(mismatch) }
}

/// Checks the code of the function `id`.
///
/// # Panics
///
/// Panics if the code differs from the IR, which is a bug in the scheduler.
pub(crate) fn check_function(module: &Module, id: FuncId, code: &StackCode, claims: &Claims) {
    for (block, start) in claims.starts.iter_enumerated() {
        if let Some(start) = start
            && let Err(mismatch) = BlockChecker::new(module, id, block, code, claims).check(start)
        {
            let name = &module.functions[id].name;
            panic!("the stack code of {block:?} in `{name}` differs from the IR: {mismatch}");
        }
    }
}

/// Checks the code of one IR block.
struct BlockChecker<'c> {
    module: &'c Module,
    id: FuncId,
    function: &'c Function,
    block: Block,
    code: &'c StackCode,
    claims: &'c Claims<'c>,
    terms: StackTermTable,
    /// The terms of the values that the block computes.
    defined: FxHashMap<Value, StackTerm>,
    /// The instructions of the block that write any state, in order.
    effects: Vec<&'c InstData>,
}

/// The symbolic state of one path through the block's stack code.
#[derive(Clone)]
struct CheckedPath {
    /// The block of stack code that the path has reached.
    label: Label,
    stack: Vec<StackTerm>,
    /// The content of each spill slot that is known.
    spill_slots: FxHashMap<u32, StackTerm>,
    /// How many of the block's effects have happened.
    effect_count: usize,
    /// The edge of the terminator that a test on this path has selected, if one has.
    selected_edge: Option<usize>,
    /// What the path has found out about the operand of a switch.
    operand: OperandFacts,
}

/// The values that the operand of a switch can still have.
#[derive(Clone)]
struct OperandFacts {
    min: U256,
    max: U256,
    /// The indices of the cases that it has been found to differ from.
    excluded_cases: Vec<usize>,
}

impl<'c> BlockChecker<'c> {
    /// Gives each value of the block its term, and lists the effects.
    fn new(
        module: &'c Module,
        id: FuncId,
        block: Block,
        code: &'c StackCode,
        claims: &'c Claims<'c>,
    ) -> Self {
        let function = &module.functions[id];
        let mut checker = BlockChecker {
            module,
            id,
            function,
            block,
            code,
            claims,
            terms: StackTermTable::default(),
            defined: FxHashMap::default(),
            effects: Vec::new(),
        };
        for inst in function.block_insts(block) {
            if matches!(inst.op, Op::DebugEnd(_)) {
                continue;
            }
            if inst.op.effects().writes.is_empty() {
                checker.define(inst, checker.effects.len());
            } else {
                checker.effects.push(inst);
            }
        }
        checker
    }

    fn check(mut self, start: &BlockStart) -> CheckResult {
        let stack = start.stack.iter().map(|&word| match word {
            Some(value) => self.term_of(value),
            None => self.terms.unknown(),
        });
        let stack = stack.collect();

        // At the entry no slot is filled yet, since even spilled parameters arrive on the stack.
        let mut spill_slots = FxHashMap::default();
        if self.block != Block::ENTRY {
            for (slot, value) in self.slots_live_into(self.block) {
                spill_slots.insert(slot, self.term_of(value));
            }
        }

        self.run_from_start(CheckedPath {
            label: start.label,
            stack,
            spill_slots,
            effect_count: 0,
            selected_edge: None,
            operand: OperandFacts {
                min: U256::ZERO,
                max: U256::MAX,
                excluded_cases: Vec::new(),
            },
        })
    }

    /// The spill slots that must be filled when `block` starts, each with its value.
    fn slots_live_into(&self, block: Block) -> impl Iterator<Item = (u32, Value)> + use<'c> {
        let parameters = &self.function.blocks[block].params;
        let live_in = &self.claims.live_in[block];
        let slots = (0..).zip(&self.claims.spill_slots);
        slots
            .filter_map(|(slot, &value)| Some((slot, value?)))
            .filter(|(_, value)| parameters.contains(value) || live_in.contains(value))
    }

    fn terminator(&self) -> &'c Terminator {
        &self.function.blocks[self.block].terminator
    }

    fn has_had_all_effects(&self, path: &CheckedPath) -> bool {
        path.effect_count == self.effects.len()
    }
}
