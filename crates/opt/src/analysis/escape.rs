//! Escape analysis: where the addresses of newly allocated memory can flow.
//!
//! Needs code of the bounded memory model whose allocations are still [`Op::Alloc`] and
//! [`Op::Object`]. There, an address that outlives an assembly block is a Solidity reference, and
//! it moves only through values, loads, stores and copies. Assembly that makes a reference marks
//! its function `leaks_memory`, and then everything escapes.
//!
//! # The algorithm
//!
//! The analysis runs on a region: a whole function, or one iteration of a loop. Memory is *fresh*
//! if the region allocates it. This is a flow-insensitive and field-insensitive points-to analysis
//! with subset constraints, in the style of Andersen's ("Program Analysis and Specialization for
//! the C Programming Language", 1994), over very few abstract objects:
//!
//! - Each value gets the set of [`AddressSources`] that it may be an address from.
//! - All fresh memory is one object, with one such set for its contents.
//! - A source *escapes* when it is stored through an address that is not surely fresh.
//! - An operation passes on the sources of its operands, unless it is known to give a number.
//! - A call applies the callee's summary, with the arguments in place of its parameters.
//!
//! The rules are applied to all instructions until no set grows.
//!
//! ```text
//! f(p):                 p: {parameter 0, other}
//!     a = alloc 32      a: {fresh}
//!     b = alloc 32      b: {fresh}
//!     mstore a, b       fresh memory may hold {fresh}; nothing has escaped
//!     c = mload a       c: {fresh, other}
//!     mstore p, c       p is not surely fresh, so {fresh, other} escapes
//! ```
//!
//! Without the last store, a loop that calls `f` could free `a` and `b` after each iteration.

use ferrosol_ir::{Block, Function, InstData, MemoryModel, Op, Opcode, Spaces, Terminator, Value};
use oxc_index::{IndexVec, index_vec};

use crate::body::PassContext;
use crate::summary::AddressSources;
pub(crate) use crate::summary::EscapeSummary;

impl EscapeSummary {
    /// The summary of a function, in terms of its parameters. `blocks` has the entry first.
    pub(crate) fn of_function(
        function: &Function,
        blocks: &[Block],
        context: &PassContext,
    ) -> EscapeSummary {
        let mut solver = EscapeSolver::new(function, blocks, context);
        for (index, &parameter) in function.parameters().iter().enumerate() {
            solver.sources[parameter] = AddressSources::parameter(index) | AddressSources::OTHER;
        }
        solver.solve(blocks);
        solver.summary
    }
}

/// Whether an iteration of a loop allocates, and no address of that memory is left when the next
/// iteration starts. `blocks` has the header first.
///
/// Only the compiler's own allocations count. So such a loop is never within an assembly block,
/// where the free memory pointer's word may be borrowed.
pub(crate) fn iteration_allocates_only_garbage(
    function: &Function,
    blocks: &[Block],
    context: &PassContext,
) -> bool {
    let mut solver = EscapeSolver::new(function, blocks, context);
    solver.solve(blocks);

    let header_parameters = &function.blocks[blocks[0]].params;
    let is_loop_carried = header_parameters
        .iter()
        .any(|&value| solver.sources[value].may_be_fresh());
    solver.summary.allocates && !is_loop_carried && !solver.summary.escaped.may_be_fresh()
}

/// The state of the fixed-point iteration over one region.
struct EscapeSolver<'f> {
    function: &'f Function,
    context: &'f PassContext<'f>,
    sources: IndexVec<Value, AddressSources>,
    summary: EscapeSummary,
    /// Whether an entry of `sources` has grown in this pass over the region.
    has_grown: bool,
}

impl<'f> EscapeSolver<'f> {
    fn new(function: &'f Function, blocks: &[Block], context: &'f PassContext) -> EscapeSolver<'f> {
        // What the region defines starts empty and grows. Any other value comes from outside and is
        // not fresh. That includes the parameters of the first block.
        let mut sources = index_vec![AddressSources::OTHER; function.values.len()];
        for &block in blocks {
            for result in function
                .block_insts(block)
                .flat_map(|inst| inst.results.iter())
            {
                sources[result] = AddressSources::NONE;
            }
        }
        for &block in &blocks[1..] {
            for &parameter in &function.blocks[block].params {
                sources[parameter] = AddressSources::NONE;
            }
        }

        let summary = EscapeSummary {
            results: vec![AddressSources::NONE; function.result_count],
            fresh_contents: AddressSources::NONE,
            escaped: AddressSources::NONE,
            allocates: false,
        };
        EscapeSolver {
            function,
            context,
            sources,
            summary,
            has_grown: false,
        }
    }

    /// Iterates to a fixed point, which exists because the sets are finite and only grow.
    fn solve(&mut self, blocks: &[Block]) {
        let function = self.function;
        if function.attributes.leaks_memory {
            self.summary = EscapeSummary::UNKNOWN;
            return;
        }
        loop {
            self.has_grown = false;
            let contents_before = self.summary.fresh_contents;
            for &block in blocks {
                for inst in function.block_insts(block) {
                    self.visit_inst(inst);
                }
                self.visit_terminator(&function.blocks[block].terminator);
            }
            if !self.has_grown && self.summary.fresh_contents == contents_before {
                return;
            }
        }
    }

    fn add_sources(&mut self, value: Value, added: AddressSources) {
        let grown = self.sources[value] | added;
        self.has_grown |= grown != self.sources[value];
        self.sources[value] = grown;
    }

    /// What can be loaded through an address, in one step or in several.
    fn reachable_from(&self, address: Value) -> AddressSources {
        let address = self.sources[address];
        let contents = if address.may_be_fresh() {
            self.summary.fresh_contents
        } else {
            AddressSources::NONE
        };
        contents | (contents | address).reachable_from_parameters() | AddressSources::OTHER
    }

    fn record_store(&mut self, address: Value, stored: AddressSources) {
        self.summary.fresh_contents |= stored;
        if !self.sources[address].is_surely_fresh() {
            self.summary.escaped |= stored;
        }
    }

    fn visit_inst(&mut self, inst: &InstData) {
        self.summary.allocates |= matches!(inst.op, Op::Alloc | Op::Object(_));
        let result_sources = match (inst.op, &inst.args[..]) {
            (Op::Call(callee), _) => {
                self.visit_call(inst, &self.context.summaries[callee].escapes);
                return;
            }
            // Exposed code moves the free memory pointer with plain stores, so nothing is known
            // about which memory is free.
            (op, _) if self.is_exposed_access(op) => {
                self.summary.escaped = AddressSources::ALL;
                AddressSources::ALL
            }
            (Op::Alloc | Op::Object(_) | Op::FreePointer, _) => AddressSources::FRESH,
            (Op::Evm(Opcode::MLoad), &[address]) => self.reachable_from(address),
            (Op::Evm(Opcode::MStore), &[address, value]) => {
                self.record_store(address, self.sources[value]);
                return;
            }
            (Op::Evm(Opcode::MCopy), &[destination, source, _]) => {
                self.record_store(destination, self.reachable_from(source));
                return;
            }
            (Op::Evm(Opcode::Add), &[a, b]) => sources_of_sum(self.sources[a], self.sources[b]),
            (op, _) if gives_number(op) => AddressSources::OTHER,
            (_, args) => args
                .iter()
                .fold(AddressSources::OTHER, |all, &arg| all | self.sources[arg]),
        };
        for result in inst.results.iter() {
            self.add_sources(result, result_sources);
        }
    }

    /// Whether an operation touches memory in a function whose model is not the bounded one.
    fn is_exposed_access(&self, op: Op) -> bool {
        let effects = op.effects();
        self.function.attributes.memory != MemoryModel::Bounded
            && (effects.reads | effects.writes).contains(Spaces::MEMORY)
    }

    fn visit_call(&mut self, call: &InstData, callee: &EscapeSummary) {
        self.summary.allocates |= callee.allocates;
        for (index, result) in call.results.iter().enumerate() {
            let returned = callee
                .results
                .get(index)
                .copied()
                .unwrap_or(AddressSources::ALL);
            self.add_sources(result, self.substitute_arguments(returned, &call.args));
        }
        self.summary.fresh_contents |= self.substitute_arguments(callee.fresh_contents, &call.args);

        // What escapes from the callee may be stored anywhere, also in the caller's fresh memory.
        let escaped = self.substitute_arguments(callee.escaped, &call.args);
        self.summary.fresh_contents |= escaped;
        self.summary.escaped |= escaped;
    }

    /// Translates a set from a callee's summary into the caller's terms.
    fn substitute_arguments(&self, in_callee: AddressSources, args: &[Value]) -> AddressSources {
        let mut in_caller = in_callee.without_parameters();
        for (index, &arg) in args.iter().enumerate() {
            let parameter = AddressSources::parameter(index);
            if in_callee.intersects(parameter) {
                in_caller |= self.sources[arg];
            }
            if in_callee.intersects(parameter.reachable_from_parameters()) {
                in_caller |= self.reachable_from(arg);
            }
        }
        in_caller
    }

    fn visit_terminator(&mut self, terminator: &Terminator) {
        if let Terminator::Return(values) = terminator {
            for (result, &value) in self.summary.results.iter_mut().zip(values) {
                *result |= self.sources[value];
            }
        }
        for edge in terminator.edges() {
            let parameters = &self.function.blocks[edge.target].params;
            for (&parameter, &argument) in parameters.iter().zip(&edge.args) {
                self.add_sources(parameter, self.sources[argument]);
            }
        }
    }
}

/// In bounded code, an offset from a fresh address stays within its allocation. So a sum is surely
/// fresh if one of its operands is.
fn sources_of_sum(a: AddressSources, b: AddressSources) -> AddressSources {
    if a.is_surely_fresh() || b.is_surely_fresh() {
        (a | b).without(AddressSources::OTHER)
    } else {
        a | b
    }
}

/// Whether no reference can be made from an operation's result. That holds for `SUB` too, because a
/// difference is a length or an offset.
fn gives_number(op: Op) -> bool {
    match op {
        Op::Checked(..) | Op::MappingSlot | Op::DataSlot => true,
        Op::Evm(opcode) => matches!(
            opcode,
            Opcode::Sub
                | Opcode::Lt
                | Opcode::Gt
                | Opcode::Eq
                | Opcode::IsZero
                | Opcode::Keccak256
                | Opcode::Call
                | Opcode::StaticCall
                | Opcode::DelegateCall
                | Opcode::Create
                | Opcode::Create2
        ),
        _ => false,
    }
}
