//! Builds a function in SSA form from code that assigns to variables.
//!
//! Needs: a block is entered only when all its predecessors have ended, unless it is a loop header.
//! Ensures: a variable read yields the value last assigned on each path, through block parameters
//! (Braun et al., "Simple and Efficient Construction of SSA Form"). Every cycle passes a loop
//! header, where a read that has to stop makes a parameter, so no other block needs a placeholder.
//!
//! A read does not walk back block by block. It goes straight to the highest dominator since which there has been no
//! assignment to the variable and no loop that may hold one, so its cost does not grow with the distance.
//!
//! After a terminator, or in a block that nothing jumps to, the builder is dead: it drops what it is
//! given and yields zeros. Callers therefore need not track reachability.

use ferrosol_source::Span;
use ferrosol_target::{Opcode, U256, word};
use oxc_index::{IndexVec, define_index_type, index_vec};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::{
    Block, Edge, Failure, FuncId, Function, Op, Origin, Site, Terminator, Time, Timeline, Value,
    Values,
};

define_index_type! { pub struct Variable = u32; }

/// A value, or a number that stands for a constant.
pub trait Operand {
    fn into_value(self, function: &mut Function) -> Value;
}

impl Operand for Value {
    fn into_value(self, _: &mut Function) -> Value {
        self
    }
}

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

#[derive(Clone, Default)]
struct Incoming {
    /// Each as a block and the index of its edge.
    edges: SmallVec<[(Block, u32); 2]>,
    is_loop_header: bool,
}

pub struct Builder {
    pub function: Function,
    /// Given to everything emitted.
    pub origin: Origin,
    current: Option<Block>,
    incoming: IndexVec<Block, Incoming>,
    /// The latest value of a variable in a block.
    definitions: FxHashMap<(Block, Variable), Value>,
    /// When each variable is assigned, from its declaration on.
    assignments: IndexVec<Variable, SmallVec<[Time; 2]>>,
    timeline: Timeline,
    /// The loop header parameters whose arguments are yet to be passed, in order of creation.
    open_parameters: Vec<(Block, Variable)>,
}

impl Builder {
    pub fn new(function: Function) -> Builder {
        Builder {
            origin: Origin {
                span: function.span,
                site: Site::ROOT,
            },
            function,
            current: Some(Block::ENTRY),
            incoming: index_vec![Incoming::default()],
            definitions: FxHashMap::default(),
            assignments: IndexVec::new(),
            timeline: Timeline::new(),
            open_parameters: Vec::new(),
        }
    }

    /// A block that has not ended by now is unreachable at its end.
    pub fn finish(mut self) -> Function {
        let headers = self
            .incoming
            .iter_enumerated()
            .filter(|(_, incoming)| incoming.is_loop_header);
        let latches =
            headers.filter_map(|(header, incoming)| Some((header, incoming.edges.last()?.0)));
        self.timeline.close_loops(latches);

        let mut next = 0;
        while let Some(&(header, variable)) = self.open_parameters.get(next) {
            next += 1;
            for (from, edge) in self.incoming[header].edges.clone() {
                let value = self.read_in(from, variable);
                self.function.blocks[from].terminator.edges_mut()[edge as usize]
                    .args
                    .push(value);
            }
        }
        self.function
    }

    /// Sets the span of what follows, and gives the one before.
    pub fn set_span(&mut self, span: Span) -> Span {
        std::mem::replace(&mut self.origin.span, span)
    }

    pub fn is_dead(&self) -> bool {
        self.current.is_none()
    }

    pub fn value(&mut self, operand: impl Operand) -> Value {
        operand.into_value(&mut self.function)
    }

    pub fn as_constant(&self, value: Value) -> Option<U256> {
        self.function.as_constant(value).copied()
    }

    /// A new variable. It may be read only where this declaration has run.
    pub fn declare(&mut self, value: impl Operand) -> Variable {
        let variable = self.assignments.push(SmallVec::new());
        self.assign(variable, value);
        variable
    }

    pub fn assign(&mut self, variable: Variable, value: impl Operand) {
        let value = self.value(value);
        if let Some(block) = self.current {
            self.definitions.insert((block, variable), value);
            self.assignments[variable].push(self.timeline.time(block));
        }
    }

    pub fn read(&mut self, variable: Variable) -> Value {
        match self.current {
            Some(block) => self.read_in(block, variable),
            None => self.value(0),
        }
    }

    fn read_in(&mut self, start: Block, variable: Variable) -> Value {
        let mut pending: SmallVec<[Block; 8]> = smallvec![start];
        while let Some(&block) = pending.last() {
            if self.definitions.contains_key(&(block, variable)) {
                pending.pop();
                continue;
            }
            let Incoming {
                edges,
                is_loop_header,
            } = &self.incoming[block];
            let dominator = self
                .timeline
                .dominator_with_same_value(block, &self.assignments[variable]);
            let value = if let Some(dominator) = dominator {
                let Some(&value) = self.definitions.get(&(dominator, variable)) else {
                    pending.push(dominator);
                    continue;
                };
                value
            } else if *is_loop_header {
                self.open_parameters.push((block, variable));
                self.function.add_parameter(block)
            } else {
                let known = |from: Block| self.definitions.get(&(from, variable)).copied();
                let Some(values) = edges
                    .iter()
                    .map(|&(from, _)| known(from))
                    .collect::<Option<Values>>()
                else {
                    pending.extend(
                        edges
                            .iter()
                            .map(|edge| edge.0)
                            .filter(|&from| known(from).is_none()),
                    );
                    continue;
                };
                self.join(block, &values)
            };
            self.definitions.insert((block, variable), value);
        }
        self.definitions[&(start, variable)]
    }

    /// The value that is `values[i]` when `block` is entered by its edge `i`.
    fn join(&mut self, block: Block, values: &[Value]) -> Value {
        let first = *values
            .first()
            .expect("a variable is read only after its declaration");
        if values.iter().all(|&value| value == first) {
            return first;
        }
        for (&(from, edge), &value) in self.incoming[block].edges.iter().zip(values) {
            self.function.blocks[from].terminator.edges_mut()[edge as usize]
                .args
                .push(value);
        }
        self.function.add_parameter(block)
    }

    /// Emits any operation as it is.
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

    /// Emits an operation with one result, unless that is a constant or one of the operands.
    pub fn op(&mut self, op: impl Into<Op>, args: &[Value]) -> Value {
        let op = op.into();
        self.fold(op, args)
            .unwrap_or_else(|| self.emit(op, args, 1)[0])
    }

    pub fn unary(&mut self, op: impl Into<Op>, a: impl Operand) -> Value {
        let args = [self.value(a)];
        self.op(op, &args)
    }

    pub fn binary(&mut self, op: impl Into<Op>, a: impl Operand, b: impl Operand) -> Value {
        let args = [self.value(a), self.value(b)];
        self.op(op, &args)
    }

    /// Emits an operation without results.
    pub fn effect(&mut self, op: impl Into<Op>, args: &[Value]) {
        self.emit(op.into(), args, 0);
    }

    /// Emits an operation with two operands and no result: a store, `RETURN` or `REVERT`.
    pub fn effect2(&mut self, op: impl Into<Op>, a: impl Operand, b: impl Operand) {
        let args = [self.value(a), self.value(b)];
        self.effect(op, &args);
    }

    pub fn call(&mut self, callee: FuncId, args: &[Value], result_count: usize) -> Values {
        self.emit(Op::Call(callee), args, result_count)
    }

    /// Fails unless `condition` is zero.
    pub fn fail_if(&mut self, condition: Value, failure: Failure) {
        match self.as_constant(condition) {
            Some(U256::ZERO) => {}
            Some(_) => self.effect(Op::Fail(failure), &[]),
            None => self.effect(Op::Guard(failure), &[condition]),
        }
    }

    pub fn fail_unless(&mut self, condition: Value, failure: Failure) {
        let violated = self.unary(Opcode::IsZero, condition);
        self.fail_if(violated, failure);
    }

    fn fold(&mut self, op: Op, args: &[Value]) -> Option<Value> {
        let Op::Evm(opcode) = op else { return None };
        let constant = |value: Value| self.as_constant(value);
        if let Some(words) = args
            .iter()
            .map(|&arg| constant(arg))
            .collect::<Option<SmallVec<[U256; 3]>>>()
        {
            return word::eval(opcode, &words).map(|word| self.value(word));
        }
        let &[a, b] = args else { return None };
        let (left_identity, right_identity) = match opcode {
            Opcode::Add | Opcode::Or | Opcode::Xor => (Some(U256::ZERO), Some(U256::ZERO)),
            Opcode::Mul => (Some(U256::ONE), Some(U256::ONE)),
            Opcode::And => (Some(U256::MAX), Some(U256::MAX)),
            Opcode::Shl | Opcode::Shr | Opcode::Sar => (Some(U256::ZERO), None),
            Opcode::Sub => (None, Some(U256::ZERO)),
            Opcode::Div => (None, Some(U256::ONE)),
            _ => return None,
        };
        let is = |value: Value, identity: Option<U256>| {
            identity.is_some() && constant(value) == identity
        };
        is(a, left_identity)
            .then_some(b)
            .or(is(b, right_identity).then_some(a))
    }

    pub fn new_block(&mut self) -> Block {
        self.new_block_with(0)
    }

    /// A block whose jumps pass it `parameter_count` values, which [`Builder::enter`] gives.
    pub fn new_block_with(&mut self, parameter_count: usize) -> Block {
        self.incoming.push(Incoming::default());
        self.function.add_block(parameter_count)
    }

    /// Continues in `block`, and gives its parameters. The block before must have ended.
    pub fn enter(&mut self, block: Block) -> Values {
        debug_assert!(self.is_dead(), "the block before has no terminator");
        let Incoming {
            edges,
            is_loop_header,
        } = &self.incoming[block];
        self.current = (!edges.is_empty()).then_some(block);
        if self.current.is_some() {
            self.timeline.enter(
                block,
                edges.iter().rev().map(|&(source, _)| source),
                *is_loop_header,
            );
        }
        self.function.blocks[block].params.clone()
    }

    /// Jumps to `block` and continues there.
    pub fn fall_into(&mut self, block: Block) {
        self.jump(block, &[]);
        self.enter(block);
    }

    /// Continues in a new block that later code may jump back to.
    pub fn enter_loop(&mut self) -> Block {
        let header = self.new_block();
        self.incoming[header].is_loop_header = true;
        self.fall_into(header);
        header
    }

    pub fn jump(&mut self, target: Block, args: &[Value]) {
        self.terminate(Terminator::Jump(Edge::new(target, args)));
    }

    /// Goes to `then` unless the condition is zero.
    pub fn branch(&mut self, condition: Value, then: Block, otherwise: Block) {
        self.terminate(Terminator::Branch {
            condition,
            edges: [Edge::new(then, &[]), Edge::new(otherwise, &[])],
        });
    }

    pub fn switch(&mut self, value: Value, cases: &[(U256, Block)], default: Block) {
        let edges = cases
            .iter()
            .map(|case| case.1)
            .chain([default])
            .map(|target| Edge::new(target, &[]))
            .collect();
        self.terminate(Terminator::Switch {
            value,
            cases: cases.iter().map(|case| case.0).collect(),
            edges,
        });
    }

    pub fn ret(&mut self, values: &[Value]) {
        self.terminate(Terminator::Return(Values::from_slice(values)));
    }

    /// Ends the block after a call that never returns.
    pub fn unreachable(&mut self) {
        self.terminate(Terminator::Unreachable);
    }

    fn terminate(&mut self, terminator: Terminator) {
        let Some(block) = self.current.take() else {
            return;
        };
        for (index, edge) in terminator.edges().iter().enumerate() {
            self.incoming[edge.target].edges.push((block, index as u32));
        }
        let data = &mut self.function.blocks[block];
        (data.terminator, data.origin) = (terminator, self.origin);
    }
}
