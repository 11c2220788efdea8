//! Escape analysis: where the addresses of new memory can flow.
//!
//! Needs code of the bounded memory model whose allocations are still [`Op::Alloc`] and [`Op::Object`]. There an
//! address that outlives an assembly block is a Solidity reference, and it moves only through values, loads, stores and
//! copies. Assembly that makes a reference marks its function `leaks_memory`.
//!
//! The analysis runs on a region: a whole function, or one iteration of a loop. Memory is *fresh* if the region
//! allocates it. Each value gets the set of [`Sources`] that it may be an address from, and all fresh memory is one
//! place with one such set for its contents. A source escapes when it is stored anywhere but in fresh memory.
//! An operation passes on the sources of its operands unless it is known to give a number.

use std::ops::{BitOr, BitOrAssign};

use ferrosol_ir::{Block, Function, InstData, MemoryModel, Op, Opcode, Spaces, Terminator, Value};
use oxc_index::{IndexVec, index_vec};

use crate::body::Context;

/// Later parameters share the sources of the last of these.
const MAX_PARAMETERS: usize = 31;

/// A set of places that an address may come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Sources(u64);

impl Sources {
    const NONE: Sources = Sources(0);
    const ALL: Sources = Sources(u64::MAX);
    /// An allocation of the region, or the memory past the free memory pointer.
    const FRESH: Sources = Sources(1);
    /// Anything else. A value without this source is surely the address of fresh memory.
    const OTHER: Sources = Sources(2);
    /// The two bits of every parameter.
    const PARAMETERS: u64 = 0x5555_5555_5555_5554;
    const LOADS: u64 = Sources::PARAMETERS << 1;

    fn parameter(index: usize) -> Sources {
        Sources(4 << (2 * index.min(MAX_PARAMETERS - 1)))
    }

    /// All that can be loaded, in one step or several, by way of the parameters in this set.
    fn behind_parameters(self) -> Sources {
        Sources((self.0 & Sources::PARAMETERS) << 1 | self.0 & Sources::LOADS)
    }

    fn meets(self, other: Sources) -> bool {
        self.0 & other.0 != 0
    }

    fn may_be_fresh(self) -> bool {
        self.meets(Sources::FRESH)
    }
}

impl BitOr for Sources {
    type Output = Sources;

    fn bitor(self, other: Sources) -> Sources {
        Sources(self.0 | other.0)
    }
}

impl BitOrAssign for Sources {
    fn bitor_assign(&mut self, other: Sources) {
        self.0 |= other.0;
    }
}

/// What a region does with addresses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Escapes {
    /// Of each result of a function. One that is missing may be from anywhere.
    results: Vec<Sources>,
    /// What fresh memory may hold.
    contents: Sources,
    /// What may be stored in memory that is not fresh.
    escaped: Sources,
    /// Whether the compiler's own code allocates in it. Assembly may store to the free memory pointer for any reason.
    allocates: bool,
}

impl Escapes {
    pub(crate) const UNKNOWN: Escapes = Escapes {
        results: Vec::new(),
        contents: Sources::ALL,
        escaped: Sources::ALL,
        allocates: true,
    };

    /// The summary of a function, in terms of its parameters.
    pub(crate) fn of_function(function: &Function, blocks: &[Block], context: &Context) -> Escapes {
        let mut flow = Flow::new(function, blocks, context);
        for (index, &parameter) in function.parameters().iter().enumerate() {
            flow.values[parameter] = Sources::parameter(index) | Sources::OTHER;
        }
        flow.solve(blocks);
        flow.escapes
    }
}

/// Whether an iteration of a loop allocates, and no address of that memory is left when the next one starts. Such a loop
/// is not within an assembly block, where the free memory pointer may be borrowed. `blocks` has the header first.
pub(crate) fn iteration_leaves_garbage(
    function: &Function,
    blocks: &[Block],
    context: &Context,
) -> bool {
    let mut flow = Flow::new(function, blocks, context);
    flow.solve(blocks);
    let carried = function.blocks[blocks[0]]
        .params
        .iter()
        .any(|&parameter| flow.values[parameter].may_be_fresh());
    flow.escapes.allocates && !carried && !flow.escapes.escaped.may_be_fresh()
}

struct Flow<'f> {
    function: &'f Function,
    context: &'f Context<'f>,
    values: IndexVec<Value, Sources>,
    escapes: Escapes,
    is_changed: bool,
}

impl<'f> Flow<'f> {
    fn new(function: &'f Function, blocks: &[Block], context: &'f Context) -> Flow<'f> {
        // What the region defines starts empty and grows. All else, with the first block's parameters, is not fresh.
        let mut values = index_vec![Sources::OTHER; function.values.len()];
        for &block in blocks {
            for result in function
                .block_insts(block)
                .flat_map(|inst| inst.results.iter())
            {
                values[result] = Sources::NONE;
            }
        }
        for &parameter in blocks[1..]
            .iter()
            .flat_map(|&block| &function.blocks[block].params)
        {
            values[parameter] = Sources::NONE;
        }
        let results = vec![Sources::NONE; function.result_count];
        let escapes = Escapes {
            results,
            contents: Sources::NONE,
            escaped: Sources::NONE,
            allocates: false,
        };
        Flow {
            function,
            context,
            values,
            escapes,
            is_changed: false,
        }
    }

    /// Sets only grow, so this reaches a fixed point.
    fn solve(&mut self, blocks: &[Block]) {
        let function = self.function;
        if function.attributes.leaks_memory {
            self.escapes = Escapes::UNKNOWN;
            return;
        }
        loop {
            let contents = self.escapes.contents;
            for &block in blocks {
                for inst in function.block_insts(block) {
                    self.visit(inst);
                }
                self.visit_terminator(&function.blocks[block].terminator);
            }
            if !std::mem::take(&mut self.is_changed) && self.escapes.contents == contents {
                return;
            }
        }
    }

    fn add(&mut self, value: Value, sources: Sources) {
        let grown = self.values[value] | sources;
        self.is_changed |= grown != self.values[value];
        self.values[value] = grown;
    }

    /// What can be loaded, in one step or several, from an address with these sources.
    fn behind(&self, address: Sources) -> Sources {
        let stored = if address.may_be_fresh() {
            self.escapes.contents
        } else {
            Sources::NONE
        };
        stored | (stored | address).behind_parameters() | Sources::OTHER
    }

    fn store(&mut self, address: Value, stored: Sources) {
        self.escapes.contents |= stored;
        if self.values[address].meets(Sources::OTHER) {
            self.escapes.escaped |= stored;
        }
    }

    fn visit(&mut self, inst: &InstData) {
        let effects = inst.op.effects();
        self.escapes.allocates |= matches!(inst.op, Op::Alloc | Op::Object(_));
        let sources = match (inst.op, &inst.args[..]) {
            (Op::Call(callee), _) => {
                return self.visit_call(inst, &self.context.summaries[callee].escapes);
            }
            // Exposed code moves the free memory pointer with a plain store, and nothing is known of what is free.
            _ if self.function.attributes.memory != MemoryModel::Bounded
                && (effects.reads | effects.writes).contains(Spaces::MEMORY) =>
            {
                self.escapes.escaped = Sources::ALL;
                Sources::ALL
            }
            (Op::Alloc | Op::Object(_) | Op::FreePointer, _) => Sources::FRESH,
            (Op::Evm(Opcode::MLoad), &[address]) => self.behind(self.values[address]),
            (Op::Evm(Opcode::MStore), &[address, value]) => {
                return self.store(address, self.values[value]);
            }
            (Op::Evm(Opcode::MCopy), &[to, from, _]) => {
                return self.store(to, self.behind(self.values[from]));
            }
            (Op::Evm(Opcode::Add), &[a, b]) => {
                // An offset from a fresh address stays within its allocation.
                let a = self.values[a];
                let b = self.values[b];
                let is_surely_fresh = !a.meets(Sources::OTHER) || !b.meets(Sources::OTHER);
                if is_surely_fresh {
                    Sources((a | b).0 & !Sources::OTHER.0)
                } else {
                    a | b
                }
            }
            (op, _) if gives_number(op) => Sources::OTHER,
            (_, args) => args
                .iter()
                .fold(Sources::OTHER, |all, &arg| all | self.values[arg]),
        };
        for result in inst.results.iter() {
            self.add(result, sources);
        }
    }

    fn visit_call(&mut self, call: &InstData, callee: &Escapes) {
        self.escapes.allocates |= callee.allocates;
        for (index, result) in call.results.iter().enumerate() {
            let sources = self.in_caller(
                callee.results.get(index).copied().unwrap_or(Sources::ALL),
                &call.args,
            );
            self.add(result, sources);
        }
        self.escapes.contents |= self.in_caller(callee.contents, &call.args);
        // The callee may store into what is fresh to its caller.
        let escaped = self.in_caller(callee.escaped, &call.args);
        self.escapes.contents |= escaped;
        self.escapes.escaped |= escaped;
    }

    /// What a callee's sources stand for at a call with these arguments.
    fn in_caller(&self, sources: Sources, args: &[Value]) -> Sources {
        let mut found = Sources(sources.0 & (Sources::FRESH | Sources::OTHER).0);
        for (index, &arg) in args.iter().enumerate() {
            let parameter = Sources::parameter(index);
            if sources.meets(parameter) {
                found |= self.values[arg];
            }
            if sources.meets(parameter.behind_parameters()) {
                found |= self.behind(self.values[arg]);
            }
        }
        found
    }

    fn visit_terminator(&mut self, terminator: &Terminator) {
        if let Terminator::Return(values) = terminator {
            for (result, &value) in self.escapes.results.iter_mut().zip(values) {
                *result |= self.values[value];
            }
        }
        for edge in terminator.edges() {
            for (&parameter, &argument) in self.function.blocks[edge.target]
                .params
                .iter()
                .zip(&edge.args)
            {
                self.add(parameter, self.values[argument]);
            }
        }
    }
}

/// Whether no reference can be made from the result. A difference is a length or an offset.
fn gives_number(op: Op) -> bool {
    use Opcode::*;
    matches!(
        op,
        Op::Checked(..)
            | Op::MappingSlot
            | Op::DataSlot
            | Op::Evm(
                Sub | Lt
                    | Gt
                    | Eq
                    | IsZero
                    | Keccak256
                    | Call
                    | StaticCall
                    | DelegateCall
                    | Create
                    | Create2
            )
    )
}
