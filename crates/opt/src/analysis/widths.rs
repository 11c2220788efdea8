//! Bit-width inference: which words fit 64 bits, for a back end on which those are cheaper.
//!
//! The analysis is optimistic and covers the whole module. It first assumes that every parameter of
//! a block or a function, and every result, has no bits at all. Each iteration then walks every
//! function under the current assumptions, and widens those that an argument does not fit. When an
//! iteration widens nothing, the assumptions hold by induction over any run.

use ferrosol_ir::tuning::analysis::{MAX_GRADUAL_WIDENINGS, WIDENING_STEP_BITS};
use ferrosol_ir::{
    Block, Cfg, Dominators, FuncId, Function, Inst, Module, Op, Opcode, Terminator, Value,
};
use fixedbitset::FixedBitSet;
use oxc_index::{IndexVec, index_vec};

use super::environment::{EnvironmentCheckpoint, ValueEnvironment};
use crate::lattice::LatticeValue;

/// A value is *narrow* if it fits this many bits.
const NARROW_BITS: usize = 64;
/// The width of a value about which nothing is known.
const WORD_BITS: usize = 256;
/// The back end that uses the widths has 32-bit addresses, so no size is wider than this.
const SIZE_BITS: usize = 32;

/// The values of one function that fit 64 bits.
#[derive(Clone, Debug)]
pub struct Widths {
    /// The values that fit wherever they are used. Constants are not among them.
    pub values: FixedBitSet,
    /// For each instruction, a bit for each of its first eight operands that fits at that point.
    pub operands: IndexVec<Inst, u8>,
    /// Whether each of the function's results fits.
    pub results: Vec<bool>,
}

/// Finds the values that fit 64 bits in each function of a module.
pub fn infer_widths(module: &Module) -> IndexVec<FuncId, Widths> {
    let mut assumptions = WidthAssumptions::new(module);
    let mut iteration = 0;
    loop {
        if iteration == MAX_GRADUAL_WIDENINGS {
            assumptions.widening.step = WORD_BITS;
        }
        assumptions.widening.has_widened = false;
        let mut widths = IndexVec::with_capacity(module.functions.len());
        for id in module.functions.indices() {
            widths.push(WidthWalk::new(module, id, &mut assumptions).run());
        }
        if !assumptions.widening.has_widened {
            return widths;
        }
        iteration += 1;
    }
}

/// The number of bits that each parameter and each result is assumed to have.
struct WidthAssumptions {
    /// For the parameters of all blocks of each function, the entry included.
    parameters: IndexVec<FuncId, IndexVec<Value, usize>>,
    results: IndexVec<FuncId, Vec<usize>>,
    widening: Widening,
}

impl WidthAssumptions {
    fn new(module: &Module) -> WidthAssumptions {
        let mut parameters = IndexVec::with_capacity(module.functions.len());
        let mut results = IndexVec::with_capacity(module.functions.len());
        for function in &module.functions {
            parameters.push(index_vec![0; function.values.len()]);
            results.push(vec![0; function.result_count]);
        }
        let widening = Widening {
            step: WIDENING_STEP_BITS,
            has_widened: false,
        };
        WidthAssumptions {
            parameters,
            results,
            widening,
        }
    }
}

/// The widening operator, which makes the iteration end soon.
struct Widening {
    /// A width is rounded up to a multiple of this.
    step: usize,
    /// Whether an assumption has changed in this iteration.
    has_widened: bool,
}

impl Widening {
    /// Widens an assumed width so that a value that is passed there fits.
    fn widen(&mut self, width: &mut usize, passed: &LatticeValue) {
        let needed = passed.max.bit_len();
        if needed > *width {
            *width = if needed > NARROW_BITS {
                WORD_BITS
            } else {
                needed.next_multiple_of(self.step)
            };
            self.has_widened = true;
        }
    }
}

/// One walk down the dominator tree of one function.
struct WidthWalk<'w> {
    module: &'w Module,
    id: FuncId,
    function: &'w Function,
    assumptions: &'w mut WidthAssumptions,
    environment: ValueEnvironment,
    widths: Widths,
}

impl<'w> WidthWalk<'w> {
    fn new(module: &'w Module, id: FuncId, assumptions: &'w mut WidthAssumptions) -> WidthWalk<'w> {
        let function = &module.functions[id];
        let widths = Widths {
            values: FixedBitSet::with_capacity(function.values.len()),
            operands: index_vec![0; function.insts.len()],
            results: assumptions.results[id]
                .iter()
                .map(|&width| width <= NARROW_BITS)
                .collect(),
        };
        WidthWalk {
            module,
            id,
            function,
            assumptions,
            environment: ValueEnvironment::new(function),
            widths,
        }
    }

    fn run(mut self) -> Widths {
        let function = self.function;
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        let mut at_block_end: IndexVec<Block, EnvironmentCheckpoint> =
            index_vec![EnvironmentCheckpoint::START; function.blocks.len()];
        for block in dominators.preorder(&cfg) {
            self.environment
                .roll_back(at_block_end[dominators.immediate_dominator(block)]);
            self.enter_block(&cfg, block);
            for &inst in &function.blocks[block].insts {
                self.visit_inst(inst);
            }
            at_block_end[block] = self.environment.checkpoint();
            self.visit_terminator(block);
        }
        self.widths
    }

    fn enter_block(&mut self, cfg: &Cfg, block: Block) {
        self.environment
            .assume_only_entry(self.function, cfg, block);
        for &parameter in &self.function.blocks[block].params {
            let width = self.assumptions.parameters[self.id][parameter];
            self.define(parameter, LatticeValue::unsigned(width));
        }
    }

    fn visit_inst(&mut self, id: Inst) {
        let function = self.function;
        let inst = &function.insts[id];
        for (&arg, bit) in inst.args.iter().zip(0..u8::BITS) {
            if is_narrow(&self.environment.lookup(function, arg)) {
                self.widths.operands[id] |= 1 << bit;
            }
        }
        for (index, result) in inst.results.iter().enumerate() {
            let known = match inst.op {
                Op::Call(callee) => LatticeValue::unsigned(self.assumptions.results[callee][index]),
                Op::Evm(
                    Opcode::CallDataSize
                    | Opcode::ReturnDataSize
                    | Opcode::CodeSize
                    | Opcode::MSize,
                ) => LatticeValue::unsigned(SIZE_BITS),
                op => self.environment.of_result(function, op, &inst.args),
            };
            self.define(result, known);
        }
        match inst.op {
            Op::Guard(_) => self.environment.assume(function, inst.args[0], false),
            Op::Call(callee) => self.pass_arguments(callee, Block::ENTRY, &inst.args),
            _ => {}
        }
    }

    fn visit_terminator(&mut self, block: Block) {
        let terminator = &self.function.blocks[block].terminator;
        let checkpoint = self.environment.checkpoint();
        for (index, edge) in terminator.edges().iter().enumerate() {
            self.assume_edge_taken(terminator, index);
            self.pass_arguments(self.id, edge.target, &edge.args);
            self.environment.roll_back(checkpoint);
        }
        if let Terminator::Return(values) = terminator {
            for (width, &value) in self.assumptions.results[self.id].iter_mut().zip(values) {
                self.assumptions
                    .widening
                    .widen(width, &self.environment.lookup(self.function, value));
            }
        }
    }

    fn define(&mut self, value: Value, known: LatticeValue) {
        self.widths.values.set(value.index(), is_narrow(&known));
        self.environment.define(value, known);
    }

    fn assume_edge_taken(&mut self, terminator: &Terminator, index: usize) {
        if let Terminator::Branch { condition, .. } = *terminator {
            self.environment
                .assume(self.function, condition, index == 0);
        }
    }

    /// Widens the parameters of a block, in this function or in a callee, to fit some arguments.
    fn pass_arguments(&mut self, owner: FuncId, target: Block, args: &[Value]) {
        let parameters = &self.module.functions[owner].blocks[target].params;
        for (&parameter, &arg) in parameters.iter().zip(args) {
            let width = &mut self.assumptions.parameters[owner][parameter];
            self.assumptions
                .widening
                .widen(width, &self.environment.lookup(self.function, arg));
        }
    }
}

fn is_narrow(known: &LatticeValue) -> bool {
    known.max.bit_len() <= NARROW_BITS
}
