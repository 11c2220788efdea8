//! Which words fit 64 bits, for a back end on which that is cheaper.
//!
//! Every parameter and result starts out as taken to be zero, and is widened until all that is passed to it fits.

use ferrosol_ir::{
    Block, Cfg, Dominators, FuncId, Function, Inst, Module, Op, Opcode, Terminator, Value,
};
use ferrosol_target::word::low_mask;
use fixedbitset::FixedBitSet;
use oxc_index::{IndexVec, index_vec};

use super::Fact;
use super::knowledge::{Knowledge, Mark};

const NARROW_BITS: usize = 64;
/// Such a back end has no larger memory.
const SIZE_BITS: usize = 32;
/// From this round on, whatever must still grow becomes a whole word.
const LAST_CAREFUL_ROUND: usize = 8;

#[derive(Clone, Debug)]
pub struct Widths {
    /// The values that fit wherever they are used. Constants are not among them.
    pub values: FixedBitSet,
    /// A bit for each of an instruction's first operands that fits there.
    pub operands: IndexVec<Inst, u8>,
    pub results: Vec<bool>,
}

/// The bits that each parameter of a block or a function, and each result, is taken to have.
struct Assumed {
    parameters: IndexVec<FuncId, IndexVec<Value, usize>>,
    results: IndexVec<FuncId, Vec<usize>>,
    step: usize,
    has_grown: bool,
}

pub fn widths(module: &Module) -> IndexVec<FuncId, Widths> {
    let mut assumed = Assumed {
        parameters: module
            .functions
            .iter()
            .map(|function| index_vec![0; function.values.len()])
            .collect(),
        results: module
            .functions
            .iter()
            .map(|function| vec![0; function.result_count])
            .collect(),
        step: 16,
        has_grown: false,
    };
    for round in 0.. {
        assumed.step = if round < LAST_CAREFUL_ROUND {
            assumed.step
        } else {
            256
        };
        let all = module
            .functions
            .indices()
            .map(|id| assumed.walk(module, id))
            .collect();
        if !std::mem::take(&mut assumed.has_grown) {
            return all;
        }
    }
    unreachable!("no width passes 256")
}

impl Assumed {
    fn pass(bits: &mut usize, fact: &Fact, step: usize) -> bool {
        let needed = fact.max.bit_len();
        let before = *bits;
        if needed > before {
            *bits = if needed > NARROW_BITS {
                256
            } else {
                needed.next_multiple_of(step)
            };
        }
        *bits != before
    }

    fn walk(&mut self, module: &Module, id: FuncId) -> Widths {
        let function = &module.functions[id];
        let cfg = Cfg::new(function);
        let mut knowledge = Knowledge::new(function);
        let dominators = Dominators::new(&cfg);
        let mut widths = Widths {
            values: FixedBitSet::with_capacity(function.values.len()),
            operands: index_vec![0; function.insts.len()],
            results: self.results[id]
                .iter()
                .map(|&bits| bits <= NARROW_BITS)
                .collect(),
        };
        let mut ends: IndexVec<Block, Mark> = index_vec![Mark::START; function.blocks.len()];
        for block in dominators.preorder(&cfg) {
            knowledge.undo(ends[dominators.parent(block)]);
            if let &[from] = cfg.predecessors(block) {
                let index = function.blocks[from]
                    .terminator
                    .edges()
                    .iter()
                    .position(|edge| edge.target == block);
                assume_edge(function, from, index.unwrap_or_default(), &mut knowledge);
            }
            let mut define = |knowledge: &mut Knowledge, value: Value, fact: Fact| {
                widths
                    .values
                    .set(value.index(), fact.max.bit_len() <= NARROW_BITS);
                knowledge.define(value, fact);
            };
            for &parameter in &function.blocks[block].params {
                define(
                    &mut knowledge,
                    parameter,
                    Fact::at_most(low_mask(self.parameters[id][parameter])),
                );
            }
            for &inst in &function.blocks[block].insts {
                let data = &function.insts[inst];
                let fits =
                    |arg: &Value| knowledge.fact(function, *arg).max.bit_len() <= NARROW_BITS;
                widths.operands[inst] = data
                    .args
                    .iter()
                    .zip(0..u8::BITS)
                    .map(|(arg, bit)| u8::from(fits(arg)) << bit)
                    .sum();
                for (index, result) in data.results.iter().enumerate() {
                    let fact = match data.op {
                        Op::Call(callee) => Fact::at_most(low_mask(self.results[callee][index])),
                        Op::Evm(
                            Opcode::CallDataSize
                            | Opcode::ReturnDataSize
                            | Opcode::CodeSize
                            | Opcode::MSize,
                        ) => Fact::at_most(low_mask(SIZE_BITS)),
                        op => knowledge.of_result(function, op, &data.args),
                    };
                    define(&mut knowledge, result, fact);
                }
                match data.op {
                    Op::Guard(_) => knowledge.assume(function, data.args[0], false),
                    Op::Call(callee) => {
                        self.pass_all(
                            callee,
                            module.functions[callee].parameters(),
                            &data.args,
                            function,
                            &knowledge,
                        );
                    }
                    _ => {}
                }
            }
            ends[block] = knowledge.mark();
            for (index, edge) in function.blocks[block].terminator.edges().iter().enumerate() {
                assume_edge(function, block, index, &mut knowledge);
                self.pass_all(
                    id,
                    &function.blocks[edge.target].params,
                    &edge.args,
                    function,
                    &knowledge,
                );
                knowledge.undo(ends[block]);
            }
            if let Terminator::Return(values) = &function.blocks[block].terminator {
                for (bits, &value) in self.results[id].iter_mut().zip(values) {
                    self.has_grown |=
                        Assumed::pass(bits, &knowledge.fact(function, value), self.step);
                }
            }
        }
        widths
    }

    fn pass_all(
        &mut self,
        to: FuncId,
        parameters: &[Value],
        args: &[Value],
        from: &Function,
        knowledge: &Knowledge,
    ) {
        for (&parameter, &arg) in parameters.iter().zip(args) {
            self.has_grown |= Assumed::pass(
                &mut self.parameters[to][parameter],
                &knowledge.fact(from, arg),
                self.step,
            );
        }
    }
}

fn assume_edge(function: &Function, from: Block, index: usize, knowledge: &mut Knowledge) {
    if let Terminator::Branch { condition, .. } = function.blocks[from].terminator {
        knowledge.assume(function, condition, index == 0);
    }
}
