//! Runs code at compile time: a whole call on constants, or as much of a function as some constants decide.

use ferrosol_ir::{Block, Cfg, FuncId, Function, InstData, Op, Terminator, U256, Value};
use ferrosol_target::word;
use oxc_index::{IndexVec, index_vec};
use smallvec::{SmallVec, smallvec};

use super::size;

/// The instructions and blocks that one call may take.
const MAX_STEPS: u32 = 2000;
const MAX_DEPTH: u32 = 8;

pub(crate) type Words = SmallVec<[U256; 3]>;

/// The known values of one function.
struct Known<'k> {
    function: &'k Function,
    words: IndexVec<Value, Option<U256>>,
}

impl<'k> Known<'k> {
    fn new(function: &'k Function) -> Known<'k> {
        Known {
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

    fn all(&self, values: &[Value]) -> Option<Words> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    fn set(
        &mut self,
        values: impl IntoIterator<Item = Value>,
        words: impl IntoIterator<Item = Option<U256>>,
    ) {
        for (value, word) in values.into_iter().zip(words) {
            self.words[value] = word;
        }
    }

    /// The results of an instruction that does nothing else on these operands.
    fn fold(&self, inst: &InstData) -> Option<Words> {
        match (inst.op, &self.all(&inst.args)?[..]) {
            (Op::Evm(opcode), operands) => word::eval(opcode, operands).map(|word| smallvec![word]),
            (Op::Checked(arithmetic, ty), &[a, b]) => {
                ty.checked(arithmetic, a, b).map(|word| smallvec![word])
            }
            (Op::AssumeRange(_), &[word]) => Some(smallvec![word]),
            (Op::Guard(_), [U256::ZERO]) => Some(Words::new()),
            _ => None,
        }
    }

    /// The index of the one edge that is taken.
    fn choice(&self, terminator: &Terminator) -> Option<usize> {
        match terminator {
            Terminator::Jump(_) => Some(0),
            Terminator::Branch { condition, .. } => {
                Some(usize::from(self.get(*condition)?.is_zero()))
            }
            Terminator::Switch { value, cases, .. } => self.get(*value).map(|word| {
                cases
                    .iter()
                    .position(|&case| case == word)
                    .unwrap_or(cases.len())
            }),
            Terminator::Return(_) | Terminator::Unreachable => None,
        }
    }
}

/// The results of a call that soon returns, and on its way touches nothing.
pub(crate) fn call(
    functions: &IndexVec<FuncId, Function>,
    callee: FuncId,
    arguments: Words,
) -> Option<Words> {
    run(
        functions,
        &functions[callee],
        arguments,
        &mut { MAX_STEPS },
        MAX_DEPTH,
    )
}

fn run(
    functions: &IndexVec<FuncId, Function>,
    function: &Function,
    mut words: Words,
    steps: &mut u32,
    depth: u32,
) -> Option<Words> {
    (!function.attributes.never_specialize).then_some(())?;
    let mut known = Known::new(function);
    let mut block = Block::ENTRY;
    loop {
        let data = &function.blocks[block];
        *steps = steps.checked_sub(1)?;
        known.set(data.params.iter().copied(), words.into_iter().map(Some));
        for inst in function.block_insts(block) {
            *steps = steps.checked_sub(1)?;
            let results = match inst.op {
                Op::Call(callee) => run(
                    functions,
                    &functions[callee],
                    known.all(&inst.args)?,
                    steps,
                    depth.checked_sub(1)?,
                )?,
                // Only `reclaim` could use it, since any other use would not fold.
                Op::FreePointer => {
                    known.words[inst.result()] = None;
                    continue;
                }
                Op::Reclaim => continue,
                _ => known.fold(inst)?,
            };
            known.set(inst.results.iter(), results.into_iter().map(Some));
        }
        if let Terminator::Return(values) = &data.terminator {
            return known.all(values);
        }
        let edge = &data.terminator.edges()[known.choice(&data.terminator)?];
        (block, words) = (edge.target, known.all(&edge.args)?);
    }
}

/// What is left of a function when some of its arguments are constants.
pub(crate) struct Residue {
    pub bytes: f32,
    /// Of what folds away on the paths that remain.
    pub gas_saved: f32,
}

pub(crate) fn residue(
    function: &Function,
    arguments: impl Iterator<Item = Option<U256>>,
) -> Residue {
    let cfg = Cfg::new(function);
    let mut known = Known::new(function);
    let mut residue = Residue {
        bytes: 0.0,
        gas_saved: 0.0,
    };
    let mut arrivals = index_vec![0_u32; function.blocks.len()];
    known.set(function.parameters().iter().copied(), arguments);
    arrivals[Block::ENTRY] = 1;
    for &block in &cfg.order {
        let data = &function.blocks[block];
        if arrivals[block] == 0 {
            continue;
        } else if cfg.is_loop_header(block) {
            known.set(data.params.iter().copied(), std::iter::repeat(None));
        }
        for inst in function.block_insts(block) {
            match known.fold(inst) {
                Some(results) => {
                    residue.gas_saved += size::inst_gas(inst);
                    known.set(inst.results.iter(), results.into_iter().map(Some));
                }
                None => {
                    let pushed = inst.args.iter().filter_map(|&arg| known.words[arg]);
                    residue.bytes += size::inst_bytes(function, inst)
                        + pushed
                            .map(|word| size::constant_bytes(word) - 1.0)
                            .sum::<f32>();
                }
            }
        }
        let edges = data.terminator.edges();
        let taken = known
            .choice(&data.terminator)
            .map_or(edges, |index| &edges[index..=index]);
        if taken.len() < edges.len() {
            residue.gas_saved += size::BRANCH_GAS;
        } else {
            residue.bytes += size::terminator_bytes(function, &data.terminator);
        }
        for edge in taken
            .iter()
            .filter(|edge| !cfg.is_back_edge(block, edge.target))
        {
            for (&parameter, &argument) in
                function.blocks[edge.target].params.iter().zip(&edge.args)
            {
                known.words[parameter] = known.get(argument).filter(|&word| {
                    arrivals[edge.target] == 0 || known.words[parameter] == Some(word)
                });
            }
            arrivals[edge.target] += 1;
        }
    }
    residue
}
