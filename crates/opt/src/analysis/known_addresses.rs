//! Finds the values that are the same address in every run: interprocedural constant propagation
//! in which the start of the heap is a constant, and the free memory pointer is a variable.
//!
//! # Algorithm
//!
//! An abstract interpreter walks each function in reverse postorder, from the object's entry on.
//! It runs a callee in the *context* of the call, which is what is known of the arguments and of
//! the free memory pointer, and remembers the outcome for that context. A value is known in the end
//! if it is the same in all the contexts of its function.
//!
//! ```text
//! fn @main() {                      fn @allocate(size) -> 1 {
//!   start = heap_start.0              p = mload 64
//!   mstore 64, start                  end = add p, size
//!   a = @allocate(64)                 mstore 64, end
//!   b = @allocate(32)                 ret p
//!   @use(b)                         }
//! ```
//!
//! Here `a` is the start of the heap, and `b` and the parameter of `use` are 64 bytes past it. But
//! `p` is not known, because it differs between the two contexts of `allocate`.
//!
//! The work is linear in the size of the code. A function gets a limited number of contexts of its
//! own, and is then run in the join of all further ones, which can change only once for each
//! argument. A recursive function is run with nothing known.
//!
//! # Why this is sound
//!
//! The analysis only predicts what the code computes, so it holds under every memory model. The
//! free memory pointer is known after a store of a known value to its word. It is forgotten at
//! every other write, unless that starts at a known address past the word, or [`super::memory`]
//! separates the two. No branch is folded, so every call that can run is seen in a context that
//! holds of it.

use ferrosol_ir::tuning::passes::fold_addresses::{MAX_CALL_DEPTH, MAX_INSTS_IN_CONTEXTS};
use ferrosol_ir::{
    Block, CallGraph, Cfg, FuncId, Function, InstData, Module, Op, Opcode, Terminator, U256, Value,
};
use ferrosol_target::word;
use oxc_index::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::memory::{self, MemoryRegion};
use crate::body::{AnalyzedBody, Bodies, PassContext, call_graph};

/// A known address, or offset from the start of the heap, is below this. So no sum of two wraps.
const ADDRESS_LIMIT: u32 = 1 << 24;
/// How often a function is walked again because some loops move the free memory pointer, before
/// all its loops are taken to.
const MAX_RETRIES: usize = 2;

/// An address, or a size, that is fixed once the back end has placed the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum KnownAddress {
    Absolute(u32),
    /// So many bytes past the start of the heap.
    Heap(u32),
}

/// What is known of a word. `None` is the top of the lattice.
type Known = Option<KnownAddress>;

/// What is known of each value of a function. It is empty for a function that is never called.
pub(crate) type KnownValues = IndexVec<Value, Known>;

impl KnownAddress {
    fn absolute(word: U256) -> Known {
        let address = u32::try_from(word).ok()?;
        (address < ADDRESS_LIMIT).then_some(KnownAddress::Absolute(address))
    }

    fn heap(offset: u32) -> Known {
        (offset < ADDRESS_LIMIT).then_some(KnownAddress::Heap(offset))
    }

    /// The result of a pure opcode with two operands.
    fn of_result(opcode: Opcode, a: KnownAddress, b: KnownAddress) -> Known {
        use KnownAddress::{Absolute, Heap};
        match (opcode, a, b) {
            (_, Absolute(a), Absolute(b)) => {
                KnownAddress::absolute(word::eval(opcode, &[U256::from(a), U256::from(b)])?)
            }
            (Opcode::Add, Heap(a), Absolute(b)) | (Opcode::Add, Absolute(a), Heap(b)) => {
                KnownAddress::heap(a + b)
            }
            (Opcode::Sub, Heap(a), Absolute(b)) => a.checked_sub(b).map(Heap),
            (Opcode::Sub, Heap(a), Heap(b)) => a.checked_sub(b).map(Absolute),
            _ => None,
        }
    }

    fn is_past_free_pointer_word(self) -> bool {
        match self {
            KnownAddress::Absolute(address) => address >= Op::ZERO_SLOT,
            KnownAddress::Heap(_) => true,
        }
    }
}

/// What holds of each value of each function in every run of the object.
pub(crate) fn analyze(bodies: &Bodies, context: &PassContext) -> IndexVec<FuncId, KnownValues> {
    let mut solver = Solver {
        bodies,
        context,
        graph: call_graph(bodies),
        functions: index_vec![FunctionState::default(); bodies.len()],
        deferred: vec![Module::ENTRY],
        depth: 0,
    };
    while let Some(id) = solver.deferred.pop() {
        let parameter_count = bodies[id].function.parameters().len();
        solver.outcome_in(id, Boundary::unknown(parameter_count));
    }
    let states = solver.functions.into_iter();
    states.map(|state| state.values).collect()
}

/// What is known where control enters a function or a block, or returns from a function.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Boundary {
    /// The arguments, or the results.
    values: SmallVec<[Known; 4]>,
    free_pointer: Known,
}

impl Boundary {
    fn unknown(value_count: usize) -> Boundary {
        Boundary {
            values: smallvec![None; value_count],
            free_pointer: None,
        }
    }

    /// Adds another way to reach the boundary that `joined` describes, and returns the result.
    fn join_into(self, joined: &mut Option<Boundary>) -> &Boundary {
        let Some(joined) = joined else {
            return joined.insert(self);
        };
        join_each(&mut joined.values, &self.values);
        if joined.free_pointer != self.free_pointer {
            joined.free_pointer = None;
        }
        joined
    }
}

fn join_each(joined: &mut [Known], others: &[Known]) {
    for (joined, other) in joined.iter_mut().zip(others) {
        if joined != other {
            *joined = None;
        }
    }
}

/// What the runs of one function have shown so far.
#[derive(Clone, Default)]
struct FunctionState {
    /// What holds at its returns, for each context in which it has been run.
    outcomes: FxHashMap<Boundary, Boundary>,
    /// The join of the contexts that have not got a run of their own.
    shared_context: Option<Boundary>,
    /// The join over all the runs.
    values: KnownValues,
}

struct Solver<'a> {
    bodies: &'a Bodies,
    context: &'a PassContext<'a>,
    graph: CallGraph,
    functions: IndexVec<FuncId, FunctionState>,
    /// The functions that have yet to be run with nothing known.
    deferred: Vec<FuncId>,
    /// How many runs are in progress, one within another.
    depth: u32,
}

impl Solver<'_> {
    /// What holds after a call, given what holds before it.
    fn call(&mut self, callee: FuncId, before: Boundary) -> Boundary {
        let function = &self.bodies[callee].function;
        let written = self.context.summaries[callee].mod_ref.written.memory;
        let may_move_pointer = written.intersects(MemoryRegion::free_pointer().area);
        let pointer_before = before.free_pointer;

        let mut after = if self.graph.is_recursive(callee) || self.depth == MAX_CALL_DEPTH {
            self.deferred.push(callee);
            Boundary::unknown(function.result_count)
        } else {
            // A context of its own is worth a run only if the pointer after the call depends on it.
            let state = &mut self.functions[callee];
            let has_budget = state.outcomes.len() * function.insts.len() < MAX_INSTS_IN_CONTEXTS;
            let context = if may_move_pointer && has_budget {
                before
            } else {
                before.join_into(&mut state.shared_context).clone()
            };
            self.outcome_in(callee, context)
        };
        if !may_move_pointer {
            after.free_pointer = pointer_before;
        }
        after
    }

    /// Runs a function in a context, unless that has been done before.
    fn outcome_in(&mut self, id: FuncId, context: Boundary) -> Boundary {
        if let Some(outcome) = self.functions[id].outcomes.get(&context) {
            return outcome.clone();
        }
        self.depth += 1;
        let run = self.run(id, &context);
        self.depth -= 1;

        let state = &mut self.functions[id];
        if state.outcomes.is_empty() {
            state.values = run.values;
        } else {
            join_each(&mut state.values.raw, &run.values.raw);
        }
        let result_count = self.bodies[id].function.result_count;
        let outcome = run.outcome.unwrap_or(Boundary::unknown(result_count));
        state.outcomes.insert(context, outcome.clone());
        outcome
    }

    /// Walks a function on the assumption that its loops leave the free memory pointer as they find
    /// it, and again for as long as some loop turns out not to.
    fn run(&mut self, id: FuncId, context: &Boundary) -> Run {
        let body = &self.bodies[id];
        let cfg = Cfg::new(&body.function);
        let mut moving_loops = FxHashSet::default();
        for _ in 0..MAX_RETRIES {
            let run = self.walk(body, &cfg, context, &moving_loops);
            if run.refuted_loops.is_empty() {
                return run;
            }
            moving_loops.extend(run.refuted_loops);
        }
        moving_loops.extend(&cfg.reverse_postorder);
        self.walk(body, &cfg, context, &moving_loops)
    }

    /// Visits each block once. The headers in `moving_loops` forget the free memory pointer.
    fn walk(
        &mut self,
        body: &AnalyzedBody,
        cfg: &Cfg,
        context: &Boundary,
        moving_loops: &FxHashSet<Block>,
    ) -> Run {
        let function = &body.function;
        let mut run = Run::new(function);
        let mut inputs: IndexVec<Block, Option<Boundary>> = index_vec![None; function.blocks.len()];
        let mut pointers_at_start: IndexVec<Block, Known> = index_vec![None; function.blocks.len()];
        inputs[Block::ENTRY] = Some(context.clone());

        for &block in &cfg.reverse_postorder {
            let data = &function.blocks[block];
            let mut input = inputs[block].take().expect("a forward edge leads here");
            if cfg.is_loop_header(block) {
                input.values.fill(None);
                if moving_loops.contains(&block) {
                    input.free_pointer = None;
                }
            }
            for (&parameter, known) in data.params.iter().zip(input.values) {
                run.values[parameter] = known;
            }
            run.free_pointer = input.free_pointer;
            pointers_at_start[block] = input.free_pointer;

            for inst in function.block_insts(block) {
                self.visit(body, inst, &mut run);
            }

            if let Terminator::Return(values) = &data.terminator {
                run.boundary(values).join_into(&mut run.outcome);
            }
            for edge in data.terminator.edges() {
                if !cfg.is_back_edge(block, edge.target) {
                    run.boundary(&edge.args).join_into(&mut inputs[edge.target]);
                    continue;
                }
                let assumed = pointers_at_start[edge.target];
                if assumed.is_some() && assumed != run.free_pointer {
                    run.refuted_loops.push(edge.target);
                }
            }
        }
        run
    }

    fn visit(&mut self, body: &AnalyzedBody, inst: &InstData, run: &mut Run) {
        const POINTER_WORD: Known = Some(KnownAddress::Absolute(Op::FREE_POINTER));
        let apply = |opcode, a: Known, b: Known| KnownAddress::of_result(opcode, a?, b?);

        match (inst.op, &inst.args[..]) {
            (Op::Call(callee), args) => {
                let after = self.call(callee, run.boundary(args));
                for (result, known) in inst.results.iter().zip(after.values) {
                    run.values[result] = known;
                }
                run.free_pointer = after.free_pointer;
            }
            (Op::HeapStart(offset), _) => run.values[inst.result()] = KnownAddress::heap(offset),
            (Op::FreePointer, _) => run.values[inst.result()] = run.free_pointer,
            (Op::Alloc, &[size]) => {
                run.values[inst.result()] = run.free_pointer;
                run.free_pointer = apply(Opcode::Add, run.free_pointer, run.values[size]);
            }
            (Op::Evm(Opcode::MLoad), &[address]) if run.values[address] == POINTER_WORD => {
                run.values[inst.result()] = run.free_pointer;
            }
            (Op::Evm(Opcode::MStore), &[address, value]) if run.values[address] == POINTER_WORD => {
                run.free_pointer = run.values[value];
            }
            (Op::Evm(opcode), &[a, b]) if opcode.effects().is_pure() => {
                run.values[inst.result()] = apply(opcode, run.values[a], run.values[b]);
            }
            _ if run.free_pointer.is_some() && !self.keeps_pointer(body, inst, run) => {
                run.free_pointer = None;
            }
            _ => {}
        }
    }

    /// Whether an instruction surely does not write to the word of the free memory pointer.
    fn keeps_pointer(&self, body: &AnalyzedBody, inst: &InstData, run: &Run) -> bool {
        if let Op::Evm(opcode) = inst.op
            && let Some(range) = opcode.memory_ranges().iter().find(|range| range.is_written)
            && let Some(start) = run.values[inst.args[range.start]]
            && start.is_past_free_pointer_word()
        {
            return true;
        }
        let in_heap = |value| body.is_heap_pointer(value);
        let access = memory::access(&body.function, self.context, inst.op, &inst.args, in_heap);
        access
            .write
            .is_none_or(|written| !written.may_overlap(&MemoryRegion::free_pointer()))
    }
}

/// One walk over a function in one context.
struct Run {
    values: KnownValues,
    /// The free memory pointer at the current point.
    free_pointer: Known,
    /// What holds at the returns so far.
    outcome: Option<Boundary>,
    /// The loop headers at which the walk has wrongly assumed to know the free memory pointer.
    refuted_loops: Vec<Block>,
}

impl Run {
    /// The state in which only the constants are known.
    fn new(function: &Function) -> Run {
        let of_constant = |value| KnownAddress::absolute(*function.as_constant(value)?);
        Run {
            values: function.values.indices().map(of_constant).collect(),
            free_pointer: None,
            outcome: None,
            refuted_loops: Vec::new(),
        }
    }

    /// What is known if control leaves the current point with these values.
    fn boundary(&self, values: &[Value]) -> Boundary {
        Boundary {
            values: values.iter().map(|&value| self.values[value]).collect(),
            free_pointer: self.free_pointer,
        }
    }
}
