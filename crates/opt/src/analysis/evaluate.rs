//! Partial evaluation: runs a whole call on constant arguments at compile time, or estimates how
//! much of a function would fold away if it were inlined with some constant arguments.

use ferrosol_ir::tuning::analysis::{MAX_EVALUATION_DEPTH, MAX_EVALUATION_STEPS};
use ferrosol_ir::{
    Block, Cfg, Edge, FuncId, Function, InstData, Op, Terminator, U256, Value, ValueDef,
};
use ferrosol_target::word;
use oxc_index::{IndexVec, index_vec};
use smallvec::{SmallVec, smallvec};

use super::size;

/// The operands or the results of one instruction or call.
pub(crate) type ConstantList = SmallVec<[U256; 3]>;

/// The values of one activation of a function that have folded to constants.
struct FoldedValues<'f> {
    function: &'f Function,
    /// `None` for a value that is unknown, and for one that is a constant in the IR already.
    words: IndexVec<Value, Option<U256>>,
}

impl<'f> FoldedValues<'f> {
    fn new(function: &'f Function) -> FoldedValues<'f> {
        FoldedValues {
            function,
            words: index_vec![None; function.values.len()],
        }
    }

    fn get(&self, value: Value) -> Option<U256> {
        self.function
            .as_constant(value)
            .copied()
            .or(self.words[value])
    }

    /// The words of several values, if all are known.
    fn get_all(&self, values: &[Value]) -> Option<ConstantList> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    fn set_all(&mut self, values: impl Iterator<Item = Value>, words: ConstantList) {
        for (value, word) in values.zip(words) {
            self.words[value] = Some(word);
        }
    }

    /// The results of an instruction, if its operands are known and it has no effect on those.
    fn fold(&self, inst: &InstData) -> Option<ConstantList> {
        let operands = self.get_all(&inst.args)?;
        let result = match (inst.op, &operands[..]) {
            (Op::Evm(opcode), operands) => word::eval(opcode, operands)?,
            (Op::Checked(arithmetic, ty), &[a, b]) => ty.checked(arithmetic, a, b)?,
            (Op::AssumeRange(_), &[word]) => word,
            (Op::Guard(_), [U256::ZERO]) => return Some(ConstantList::new()),
            _ => return None,
        };
        Some(smallvec![result])
    }

    /// The edge that a terminator takes, if that is known.
    fn taken_edge<'t>(&self, terminator: &'t Terminator) -> Option<&'t Edge> {
        match *terminator {
            Terminator::Jump(ref edge) => Some(edge),
            Terminator::Branch {
                condition: value, ..
            }
            | Terminator::Switch { value, .. } => terminator.edge_for(self.get(value)?),
            Terminator::Return(_) | Terminator::Unreachable => None,
        }
    }
}

/// The results of a call on constants, if it returns within the budget and has no effect.
pub(crate) fn fold_call(
    functions: &IndexVec<FuncId, Function>,
    callee: FuncId,
    arguments: ConstantList,
) -> Option<ConstantList> {
    let mut folder = CallFolder {
        functions,
        steps_left: MAX_EVALUATION_STEPS,
    };
    folder.run(callee, arguments, MAX_EVALUATION_DEPTH)
}

/// An interpreter for calls that have no effect. It gives up at anything else.
struct CallFolder<'f> {
    functions: &'f IndexVec<FuncId, Function>,
    steps_left: u32,
}

impl CallFolder<'_> {
    fn run(
        &mut self,
        id: FuncId,
        mut arguments: ConstantList,
        depth_left: u32,
    ) -> Option<ConstantList> {
        let function = &self.functions[id];
        if function.attributes.never_specialize {
            return None;
        }
        let mut folded = FoldedValues::new(function);
        let mut block = Block::ENTRY;
        loop {
            self.take_step()?;
            let data = &function.blocks[block];
            folded.set_all(data.params.iter().copied(), arguments);
            for inst in function.block_insts(block) {
                self.take_step()?;
                let results = match inst.op {
                    Op::Call(callee) => self.run(
                        callee,
                        folded.get_all(&inst.args)?,
                        depth_left.checked_sub(1)?,
                    )?,
                    // The pointer stays unknown, so any use of it other than `reclaim` gives up.
                    Op::FreePointer | Op::Reclaim => continue,
                    _ => folded.fold(inst)?,
                };
                folded.set_all(inst.results.iter(), results);
            }

            if let Terminator::Return(values) = &data.terminator {
                return folded.get_all(values);
            }
            let edge = folded.taken_edge(&data.terminator)?;
            block = edge.target;
            arguments = folded.get_all(&edge.args)?;
        }
    }

    fn take_step(&mut self) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        Some(())
    }
}

/// The estimated cost of a copy of a function, in which some arguments may be constants.
#[derive(Clone, Copy, Default)]
pub(crate) struct InlineCost {
    /// The size of the code that neither folds away nor is shared with other copies.
    pub bytes: f32,
    /// The expected gas of the code that folds away on the paths that remain.
    pub gas_saved: f32,
}

/// Estimates the cost of inlining a function, given the arguments that are constants.
///
/// This is conditional constant propagation in one pass: a block counts only if an edge that may be
/// taken leads to it, and the parameters of a loop's header are unknown. `frequencies` says how often
/// each block runs in one call.
pub(crate) fn inline_cost(
    function: &Function,
    frequencies: &IndexVec<Block, f32>,
    arguments: impl Iterator<Item = Option<U256>>,
) -> InlineCost {
    let cfg = Cfg::new(function);
    let mut estimator = InlineCostEstimator {
        function,
        folded: FoldedValues::new(function),
        is_reached: index_vec![false; function.blocks.len()],
        cost: InlineCost::default(),
    };
    let mut total = InlineCost::default();
    for (&parameter, argument) in function.parameters().iter().zip(arguments) {
        estimator.folded.words[parameter] = argument;
    }
    estimator.is_reached[Block::ENTRY] = true;

    for &block in &cfg.reverse_postorder {
        if !estimator.is_reached[block] {
            continue;
        }
        let cost = estimator.visit_block(&cfg, block);
        total.gas_saved += cost.gas_saved * frequencies[block];
        total.bytes += if frequencies[block] == 0.0 {
            cost.bytes.min(shared_revert_bytes(function, block))
        } else {
            cost.bytes
        };
    }
    total
}

/// The bytes that a copy adds to a block which leads only to a revert. The back end merges the
/// copies of such code, so that each has only to put the operands in place and jump.
fn shared_revert_bytes(function: &Function, block: Block) -> f32 {
    let is_local = |value: Value| match function.values[value] {
        ValueDef::Constant(_) => true,
        ValueDef::Parameter(_) => false,
        ValueDef::Result(inst) => function.blocks[block].insts.contains(&inst),
    };
    let operands = function.block_insts(block).flat_map(|inst| &inst.args);
    match operands.filter(|&&operand| !is_local(operand)).count() {
        0 => 0.0,
        count => size::JUMP_BYTES + count as f32,
    }
}

struct InlineCostEstimator<'f> {
    function: &'f Function,
    folded: FoldedValues<'f>,
    /// Whether an edge that may be taken leads to each block.
    is_reached: IndexVec<Block, bool>,
    /// The cost of the block that is being visited.
    cost: InlineCost,
}

impl InlineCostEstimator<'_> {
    fn visit_block(&mut self, cfg: &Cfg, block: Block) -> InlineCost {
        let function = self.function;
        let data = &function.blocks[block];
        if cfg.is_loop_header(block) {
            for &parameter in &data.params {
                self.folded.words[parameter] = None;
            }
        }
        for inst in function.block_insts(block) {
            self.visit_inst(inst);
        }

        let edges = data.terminator.edges();
        let possible_edges = match self.folded.taken_edge(&data.terminator) {
            Some(edge) => std::slice::from_ref(edge),
            None => edges,
        };
        if possible_edges.len() < edges.len() {
            self.cost.gas_saved += size::BRANCH_GAS;
        } else {
            self.cost.bytes += size::terminator_bytes(function, &data.terminator);
        }
        for edge in possible_edges {
            if !cfg.is_back_edge(block, edge.target) {
                self.follow_edge(edge);
            }
        }
        std::mem::take(&mut self.cost)
    }

    fn visit_inst(&mut self, inst: &InstData) {
        if let Some(results) = self.folded.fold(inst) {
            self.cost.gas_saved += size::inst_gas(inst);
            self.folded.set_all(inst.results.iter(), results);
            return;
        }
        // An operand that has folded becomes a push, in place of about one byte to reach it.
        let folded_operands = inst.args.iter().filter_map(|&arg| self.folded.words[arg]);
        let push_bytes: f32 = folded_operands
            .map(|word| size::constant_bytes(word) - 1.0)
            .sum();
        self.cost.bytes += size::inst_bytes(self.function, inst) + push_bytes;
    }

    /// A parameter stays a constant only if all the edges that may be taken agree on it.
    fn follow_edge(&mut self, edge: &Edge) {
        let is_first_edge = !self.is_reached[edge.target];
        let parameters = &self.function.blocks[edge.target].params;
        for (&parameter, &argument) in parameters.iter().zip(&edge.args) {
            let passed = self.folded.get(argument);
            let agrees = is_first_edge || self.folded.words[parameter] == passed;
            self.folded.words[parameter] = if agrees { passed } else { None };
        }
        self.is_reached[edge.target] = true;
    }
}
