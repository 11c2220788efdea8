//! Builds a function in SSA form from code that assigns to variables.
//!
//! Needs: a block is entered only when all its predecessors have ended, unless it is a loop's
//! header. Ensures: a read of a variable gives the value that was last assigned on each path.
//!
//! # The algorithm
//!
//! This is the algorithm of Braun et al. ("Simple and Efficient Construction of Static Single
//! Assignment Form", 2013), with block parameters for phi nodes. An assignment records a value for
//! the current block. A read in a block that has no such record looks at the predecessors, and adds
//! a parameter if they disagree. There are three differences from the paper:
//!
//! - Only loop headers are ever unsealed, and all are sealed together by [`Builder::finish`]. A
//!   read that stops at a header adds a parameter, whose arguments are passed then. Every cycle
//!   passes a header, so no other block needs a placeholder.
//! - A read does not walk back block by block. The [`Timeline`] takes it straight to the highest
//!   dominator since which the variable cannot have changed, so its cost does not grow with
//!   distance.
//! - A header's parameter that turns out to be redundant is left for the optimizer to remove.
//!
//! ```text
//! x = 0                         jump b1(0)            the argument is passed by `finish`
//! loop {                    b1(v1):                   the read of x stops at the header
//!     if x {                    branch v1, b2, b3(v1)
//!         x = 7             b2: jump b3(7)
//!     }                     b3(v2):                   the read of x finds v1 and 7
//!     sstore(0, x)              sstore 0, v2
//! }                             jump b1(v2)           the argument is passed by `finish`
//! ```
//!
//! # Unreachable code
//!
//! After a terminator, or in a block that nothing jumps to, the builder has no current block. It
//! then drops what it is given, and gives zeros as results. So callers need not track reachability.

use ferrosol_source::Span;
use ferrosol_target::{Opcode, U256, word};
use oxc_index::{IndexVec, define_index_type, index_vec};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::{
    Block, Edge, Failure, FuncId, Function, Op, Origin, Site, Terminator, Time, Timeline, Value,
    Values,
};

define_index_type! {
    /// A mutable variable of the function under construction. It holds one word.
    pub struct Variable = u32;
}

/// A value, or a number that stands for a constant.
pub trait Operand {
    /// The value itself, or the function's value for the constant.
    fn into_value(self, function: &mut Function) -> Value;
}

impl Operand for Value {
    fn into_value(self, _: &mut Function) -> Value {
        self
    }
}

/// Implements [`Operand`] for types that convert to a word.
macro_rules! constant_operands {
    ($($number:ty)*) => {$(
        impl Operand for $number {
            fn into_value(self, function: &mut Function) -> Value {
                function.constant(U256::from(self))
            }
        }
    )*};
}
constant_operands!(U256 bool u8 u16 u32 u64 usize i32);

/// One edge of a block's terminator.
#[derive(Clone, Copy)]
struct EdgeId {
    source: Block,
    index: u32,
}

impl EdgeId {
    fn push_argument(self, function: &mut Function, argument: Value) {
        let edges = function.blocks[self.source].terminator.edges_mut();
        edges[self.index as usize].args.push(argument);
    }
}

/// What is known so far about the ways into a block.
#[derive(Clone, Default)]
struct BlockInputs {
    /// In the order in which their sources ended.
    edges: SmallVec<[EdgeId; 2]>,
    is_loop_header: bool,
}

/// A parameter of a loop's header, for which the edges do not pass an argument yet.
#[derive(Clone, Copy)]
struct IncompleteParameter {
    header: Block,
    variable: Variable,
}

/// Emits instructions and blocks into one function.
pub struct Builder {
    /// The function so far. It is not valid before [`Builder::finish`].
    pub function: Function,
    /// The origin of each instruction and terminator that is emitted.
    pub origin: Origin,
    /// `None` in unreachable code.
    current: Option<Block>,
    inputs: IndexVec<Block, BlockInputs>,
    /// The latest value of a variable in a block, where it has been assigned or looked up.
    definitions: FxHashMap<(Block, Variable), Value>,
    /// The times at which each variable is assigned, from its declaration on.
    assignments: IndexVec<Variable, SmallVec<[Time; 2]>>,
    timeline: Timeline,
    /// In the order in which they were made, which is also their order within each header.
    incomplete_parameters: Vec<IncompleteParameter>,
}

impl Builder {
    /// Starts in the entry block of a new function.
    pub fn new(function: Function) -> Builder {
        Builder {
            origin: Origin {
                span: function.span,
                site: Site::ROOT,
            },
            function,
            current: Some(Block::ENTRY),
            inputs: index_vec![BlockInputs::default()],
            definitions: FxHashMap::default(),
            assignments: IndexVec::new(),
            timeline: Timeline::new(),
            incomplete_parameters: Vec::new(),
        }
    }

    /// Seals the loop headers and returns the function. A block that has not been given a
    /// terminator keeps [`Terminator::Unreachable`].
    pub fn finish(mut self) -> Function {
        for (block, inputs) in self.inputs.iter_enumerated() {
            if inputs.is_loop_header
                && let Some(last) = inputs.edges.last()
            {
                self.timeline.end_loop(block, last.source);
            }
        }
        self.timeline.nest_loops();

        // The search for an argument may add further incomplete parameters.
        let mut next = 0;
        while let Some(&parameter) = self.incomplete_parameters.get(next) {
            next += 1;
            for edge in self.inputs[parameter.header].edges.clone() {
                let argument = self.read_in(edge.source, parameter.variable);
                edge.push_argument(&mut self.function, argument);
            }
        }
        self.function
    }

    /// Sets the span of the code that follows, and returns the previous span.
    pub fn set_span(&mut self, span: Span) -> Span {
        std::mem::replace(&mut self.origin.span, span)
    }

    /// Whether there is no current block, so that emitted code is dropped.
    pub fn is_unreachable(&self) -> bool {
        self.current.is_none()
    }

    /// The value for an operand, which may be a number.
    pub fn value(&mut self, operand: impl Operand) -> Value {
        operand.into_value(&mut self.function)
    }

    /// The word of a value that is a constant.
    pub fn as_constant(&self, value: Value) -> Option<U256> {
        self.function.as_constant(value).copied()
    }
}

/// Variables.
impl Builder {
    /// Declares a variable with its first value. It may be read only where this declaration has
    /// run.
    pub fn declare(&mut self, value: impl Operand) -> Variable {
        let variable = self.assignments.push(SmallVec::new());
        self.assign(variable, value);
        variable
    }

    /// Gives a variable a new value. This emits no instruction.
    pub fn assign(&mut self, variable: Variable, value: impl Operand) {
        let value = self.value(value);
        if let Some(block) = self.current {
            self.definitions.insert((block, variable), value);
            self.assignments[variable].push(self.timeline.time(block));
        }
    }

    /// The current value of a variable. This may add parameters to earlier blocks.
    pub fn read(&mut self, variable: Variable) -> Value {
        match self.current {
            Some(block) => self.read_in(block, variable),
            None => self.value(0),
        }
    }

    /// The latest value of a variable in a block. The search keeps its own stack, because it may
    /// pass a very long chain of blocks.
    fn read_in(&mut self, start: Block, variable: Variable) -> Value {
        let mut stack: SmallVec<[Block; 8]> = smallvec![start];
        while let Some(&block) = stack.last() {
            if self.definitions.contains_key(&(block, variable)) {
                stack.pop();
            } else if let Some(value) = self.value_at_start(block, variable, &mut stack) {
                self.definitions.insert((block, variable), value);
            }
        }
        self.definitions[&(start, variable)]
    }

    /// The value of a variable at the start of a block. If that depends on blocks where it has not
    /// been looked up yet, this pushes those onto `stack` and returns `None`.
    fn value_at_start(
        &mut self,
        block: Block,
        variable: Variable,
        stack: &mut SmallVec<[Block; 8]>,
    ) -> Option<Value> {
        let mut value_at_end = |source: Block| {
            let value = self.definitions.get(&(source, variable)).copied();
            if value.is_none() {
                stack.push(source);
            }
            value
        };

        let assignments = &self.assignments[variable];
        if let Some(dominator) = self.timeline.dominator_with_same_value(block, assignments) {
            return value_at_end(dominator);
        }
        let inputs = &self.inputs[block];
        if inputs.is_loop_header {
            self.incomplete_parameters.push(IncompleteParameter {
                header: block,
                variable,
            });
            return Some(self.function.add_parameter(block));
        }
        let values: Values = inputs
            .edges
            .iter()
            .filter_map(|edge| value_at_end(edge.source))
            .collect();
        if values.len() < inputs.edges.len() {
            return None;
        }
        Some(self.merge(block, &values))
    }

    /// A value that is `values[i]` when `block` is entered by its edge `i`.
    fn merge(&mut self, block: Block, values: &[Value]) -> Value {
        let first = *values
            .first()
            .expect("a variable is read only after its declaration");
        if values.iter().all(|&value| value == first) {
            return first;
        }
        for (edge, &value) in self.inputs[block].edges.iter().zip(values) {
            edge.push_argument(&mut self.function, value);
        }
        self.function.add_parameter(block)
    }
}

/// Instructions.
impl Builder {
    /// Emits any operation without folding it, and returns its results.
    pub fn emit(&mut self, op: Op, args: &[Value], result_count: usize) -> Values {
        let Some(block) = self.current else {
            return smallvec![self.value(0); result_count];
        };
        let inst = self
            .function
            .add_inst(op, Values::from_slice(args), result_count, self.origin);
        self.function.blocks[block].insts.push(inst);
        if op.halts() {
            self.unreachable();
        }
        self.function.insts[inst].results.iter().collect()
    }

    /// Emits an operation with one result, unless it folds to a constant or to one of its operands.
    pub fn op(&mut self, op: impl Into<Op>, args: &[Value]) -> Value {
        let op = op.into();
        if let Op::Evm(opcode) = op
            && let Some(folded) = self.fold(opcode, args)
        {
            return folded;
        }
        self.emit(op, args, 1)[0]
    }

    /// Like [`Builder::op`], for one operand that may be a number.
    pub fn unary(&mut self, op: impl Into<Op>, a: impl Operand) -> Value {
        let args = [self.value(a)];
        self.op(op, &args)
    }

    /// Like [`Builder::op`], for two operands that may be numbers.
    pub fn binary(&mut self, op: impl Into<Op>, a: impl Operand, b: impl Operand) -> Value {
        let args = [self.value(a), self.value(b)];
        self.op(op, &args)
    }

    /// Emits an operation that has no result.
    pub fn effect(&mut self, op: impl Into<Op>, args: &[Value]) {
        self.emit(op.into(), args, 0);
    }

    /// Emits an operation with two operands and no result: a store, `RETURN` or `REVERT`.
    pub fn binary_effect(&mut self, op: impl Into<Op>, a: impl Operand, b: impl Operand) {
        let args = [self.value(a), self.value(b)];
        self.effect(op, &args);
    }

    /// Emits a call to another function of the IR, and returns its results.
    pub fn call(&mut self, callee: FuncId, args: &[Value], result_count: usize) -> Values {
        self.emit(Op::Call(callee), args, result_count)
    }

    /// Emits a check that reverts if `condition` is not zero.
    pub fn fail_if(&mut self, condition: Value, failure: Failure) {
        match self.as_constant(condition) {
            Some(U256::ZERO) => {}
            Some(_) => self.effect(Op::Fail(failure), &[]),
            None => self.effect(Op::Guard(failure), &[condition]),
        }
    }

    /// Emits a check that reverts if `condition` is zero.
    pub fn fail_unless(&mut self, condition: Value, failure: Failure) {
        let is_violated = self.unary(Opcode::IsZero, condition);
        self.fail_if(is_violated, failure);
    }

    /// The result of an opcode, if all its operands are constants or one is an identity element.
    fn fold(&mut self, opcode: Opcode, args: &[Value]) -> Option<Value> {
        let constants: Option<SmallVec<[U256; 3]>> =
            args.iter().map(|&arg| self.as_constant(arg)).collect();
        if let Some(operands) = constants {
            let result = word::eval(opcode, &operands)?;
            return Some(self.value(result));
        }

        let &[a, b] = args else {
            return None;
        };
        let is = |value: Value, word: U256| self.function.as_constant(value) == Some(&word);
        match opcode {
            Opcode::Add | Opcode::Or | Opcode::Xor if is(a, U256::ZERO) => Some(b),
            Opcode::Add | Opcode::Or | Opcode::Xor | Opcode::Sub if is(b, U256::ZERO) => Some(a),
            Opcode::Shl | Opcode::Shr | Opcode::Sar if is(a, U256::ZERO) => Some(b),
            Opcode::Mul if is(a, U256::ONE) => Some(b),
            Opcode::Mul | Opcode::Div if is(b, U256::ONE) => Some(a),
            Opcode::And if is(a, U256::MAX) => Some(b),
            Opcode::And if is(b, U256::MAX) => Some(a),
            _ => None,
        }
    }
}

/// Control flow.
impl Builder {
    /// Makes a block without parameters, to be entered later.
    pub fn new_block(&mut self) -> Block {
        self.new_block_with_parameters(0)
    }

    /// Makes a block to which each jump passes `parameter_count` values. [`Builder::enter`] returns
    /// the parameters that receive them.
    pub fn new_block_with_parameters(&mut self, parameter_count: usize) -> Block {
        self.inputs.push(BlockInputs::default());
        self.function.add_block(parameter_count)
    }

    /// Continues in `block`, and returns its parameters. The previous block must have ended.
    pub fn enter(&mut self, block: Block) -> Values {
        debug_assert!(self.is_unreachable(), "the block before has no terminator");
        let inputs = &self.inputs[block];
        if inputs.edges.is_empty() {
            self.current = None;
        } else {
            self.current = Some(block);
            let predecessors = inputs.edges.iter().rev().map(|edge| edge.source);
            self.timeline
                .enter(block, predecessors, inputs.is_loop_header);
        }
        self.function.blocks[block].params.clone()
    }

    /// Jumps to `block` and continues there.
    pub fn fall_into(&mut self, block: Block) {
        self.jump(block, &[]);
        self.enter(block);
    }

    /// Continues in a new loop header, and returns it so that later code can jump back to it.
    pub fn enter_loop(&mut self) -> Block {
        let header = self.new_block();
        self.inputs[header].is_loop_header = true;
        self.fall_into(header);
        header
    }

    /// Ends the block with a jump. `args` are for the parameters that the target was made with.
    pub fn jump(&mut self, target: Block, args: &[Value]) {
        self.terminate(Terminator::Jump(Edge::new(target, args)));
    }

    /// Ends the block with a branch. Only a condition of zero is false.
    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) {
        let edges = [Edge::new(if_true, &[]), Edge::new(if_false, &[])];
        self.terminate(Terminator::Branch { condition, edges });
    }

    /// Ends the block with a switch. The constants of the cases must be distinct.
    pub fn switch(&mut self, value: Value, cases: &[(U256, Block)], default: Block) {
        let targets = cases.iter().map(|&(_, target)| target).chain([default]);
        let edges = targets.map(|target| Edge::new(target, &[])).collect();
        let cases = cases.iter().map(|&(word, _)| word).collect();
        self.terminate(Terminator::Switch {
            value,
            cases,
            edges,
        });
    }

    /// Ends the block with a return from the function.
    pub fn ret(&mut self, values: &[Value]) {
        self.terminate(Terminator::Return(Values::from_slice(values)));
    }

    /// Ends the block after a call that never returns.
    pub fn unreachable(&mut self) {
        self.terminate(Terminator::Unreachable);
    }

    fn terminate(&mut self, terminator: Terminator) {
        let Some(source) = self.current.take() else {
            return;
        };
        for (edge, index) in terminator.edges().iter().zip(0..) {
            self.inputs[edge.target]
                .edges
                .push(EdgeId { source, index });
        }
        let data = &mut self.function.blocks[source];
        data.terminator = terminator;
        data.origin = self.origin;
    }
}
