//! One forward walk that folds constants, applies rules, numbers values, forwards loads, and drops
//! the checks and branches that known facts decide. They share a walk because each feeds the others.
//!
//! Blocks are visited down the dominator tree, and siblings in reverse postorder, so every
//! predecessor but a loop's back edges comes first. What a check or a branch proves holds in the
//! blocks that it dominates, and is forgotten on leaving them. Blocks that no edge taken reaches are
//! left for `tidy` to remove, and unused instructions for `dead-code`.

mod blocks;
mod state;
mod stores;
mod values;

use ferrosol_ir::{
    Block, Cfg, Dominators, Failure, FuncId, Function, Inst, Op, Opcode, Origin, Spaces,
    Terminator, Value, Values,
};
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use self::blocks::Arrival;
use self::state::State;
use crate::analysis::knowledge::{Knowledge, Mark};
use crate::analysis::{Fact, Replacements, evaluate, use_counts};
use crate::body::{Body, Context};
use crate::pipeline::SPECIALIZE;

pub(crate) fn run(body: &mut Body, context: &Context) {
    let cfg = Cfg::new(&body.function);
    let dominators = Dominators::new(&cfg);
    let function = &mut body.function;
    let mut simplifier = Simplifier {
        context,
        cfg: &cfg,
        dominators: &dominators,
        loop_writes: blocks::writes_in_loops(function, &cfg, context),
        arrivals: index_vec![None; function.blocks.len()],
        uses: use_counts(function),
        replacements: Replacements::default(),
        numbers: FxHashMap::with_capacity_and_hasher(function.insts.len() / 2, Default::default()),
        known: Knowledge::new(function),
        state: State::default(),
        block: Block::ENTRY,
        origin: Origin::NONE,
        kept: Vec::new(),
        halted: false,
        depth: 0,
        calls: Vec::new(),
        results: None,
        after_entry: Mark::START,
        function,
    };
    simplifier.walk(&body.parameters);
    simplifier.known.undo(simplifier.after_entry);
    body.heap_pointers = simplifier.known.values_with(|fact| fact.heap);
    body.small_values = simplifier
        .known
        .values_with(|fact| fact.max.bit_len() <= 128);
    body.calls = Some(simplifier.calls);
    body.results = simplifier.results.unwrap_or_default();
    body.stale = false;
}

struct Simplifier<'a> {
    function: &'a mut Function,
    context: &'a Context<'a>,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    /// For each loop header, the instructions of its loop that change some state.
    loop_writes: FxHashMap<Block, Vec<Inst>>,
    /// What the edges taken so far bring to each block.
    arrivals: IndexVec<Block, Option<Arrival>>,
    /// Close to the number of uses. Only the choice of rules depends on it.
    uses: IndexVec<Value, u32>,
    replacements: Replacements,
    /// The latest instruction for each computation, and its block.
    numbers: FxHashMap<(Op, Values), (Inst, Block)>,
    known: Knowledge,
    state: State,

    block: Block,
    origin: Origin,
    /// The new instructions of `block`.
    kept: Vec<Inst>,
    /// Whether the last of them never lets control go on.
    halted: bool,
    /// How many rules are being applied within each other.
    depth: u32,

    calls: Vec<(FuncId, Vec<Fact>)>,
    results: Option<Vec<Fact>>,
    /// What is known here holds in all other blocks.
    after_entry: Mark,
}

impl Simplifier<'_> {
    fn visit_block(&mut self) {
        self.halted = false;
        for inst in std::mem::take(&mut self.function.blocks[self.block].insts) {
            self.visit(inst);
            if self.halted {
                self.function.blocks[self.block].terminator = Terminator::Unreachable;
                break;
            }
        }
        self.visit_terminator();
        self.function.blocks[self.block].insts = self.kept.drain(..).collect();
    }

    fn visit(&mut self, inst: Inst) {
        // A replaced instruction stays whole: the code of a loop is looked into ahead of the walk, and still names it.
        let data = &self.function.insts[inst];
        let op = data.op;
        let mut args = Values::from_slice(&data.args);
        self.origin = data.origin;
        for arg in args.iter_mut() {
            *arg = self.current(*arg);
        }
        match op {
            Op::Guard(failure) => self.guard(failure, args[0], inst),
            Op::Call(callee) => self.call(callee, args, inst),
            Op::Evm(Opcode::MStore | Opcode::SStore | Opcode::TStore) => {
                self.store(op, args, Some(inst))
            }
            Op::Evm(Opcode::Revert) if self.known.fact(self.function, args[1]).max.is_zero() => {
                self.place(Op::Fail(Failure::Bare), Values::new(), Some(inst));
            }
            _ if self.function.insts[inst].results.len() == 1 => {
                let value = self.compute(op, args, Some(inst));
                self.replace(self.function.insts[inst].result(), value);
            }
            _ if self.copies_nothing(op, &args) => {}
            _ => {
                self.place(op, args, Some(inst));
            }
        }
    }

    /// What stands for an operand at this point.
    fn current(&mut self, value: Value) -> Value {
        let value = self.replacements.resolve(value);
        self.known
            .implied_constant(value)
            .map_or(value, |word| self.function.constant(word))
    }

    fn replace(&mut self, old: Value, new: Value) {
        if old != new {
            self.replacements.insert(old, new);
            let moved = self.use_count(old);
            self.uses.resize(self.uses.len().max(new.index() + 1), 0);
            self.uses[new] += moved;
        }
    }

    fn use_count(&self, value: Value) -> u32 {
        self.uses.get(value).copied().unwrap_or(0)
    }

    /// Appends an instruction to the block: `original` if it is given, or else a new one.
    fn place(&mut self, op: Op, args: Values, original: Option<Inst>) -> Inst {
        self.state
            .forget_writes(self.function, self.context, op, &args, |value| {
                self.known.is_heap_pointer(value)
            });
        self.forget_numbers_if_recursive(op);
        self.halted |= op.halts();
        let inst = match original {
            Some(inst) => {
                let data = &mut self.function.insts[inst];
                (data.op, data.args) = (op, args);
                inst
            }
            None => {
                self.function
                    .add_inst(op, args, op.arity().map_or(0, |arity| arity.1), self.origin)
            }
        };
        self.kept.push(inst);
        inst
    }

    fn guard(&mut self, failure: Failure, condition: Value, inst: Inst) {
        let condition = self.as_condition(condition);
        match self.known.truth(self.function, condition) {
            Some(false) => {}
            Some(true) => {
                self.place(Op::Fail(failure), Values::new(), Some(inst));
            }
            None => {
                self.place(
                    Op::Guard(failure),
                    Values::from_slice(&[condition]),
                    Some(inst),
                );
                self.known.assume(self.function, condition, false);
            }
        }
    }

    fn call(&mut self, callee: FuncId, args: Values, inst: Inst) {
        let op = Op::Call(callee);
        let summary = &self.context.summaries[callee];
        let results = self.function.insts[inst].results;
        if let Some(words) = self.evaluated(callee, &args) {
            for (old, word) in results.iter().zip(words) {
                let new = self.function.constant(word);
                self.replace(old, new)
            }
            return;
        }
        // An earlier call with these arguments did not revert, so this one would not.
        let repeatable =
            summary.effects.reads.is_empty() && Spaces::REVERT.contains(summary.effects.writes);
        if repeatable && let Some(earlier) = self.find_number(op, &args) {
            for (old, new) in results
                .iter()
                .zip(self.function.insts[earlier].results.iter())
            {
                self.replace(old, new);
            }
            return;
        }
        if repeatable {
            self.set_number(op, &args, inst);
        }
        self.calls.push((
            callee,
            args.iter()
                .map(|&arg| self.known.fact(self.function, arg))
                .collect(),
        ));
        self.place(op, args, Some(inst));
        for (result, fact) in results.iter().zip(&summary.results) {
            self.known.define(result, *fact);
        }
        self.halted = !summary.returns;
    }

    fn evaluated(&self, callee: FuncId, args: &[Value]) -> Option<evaluate::Words> {
        let prepared = self.context.summaries[callee]
            .prepared
            .filter(|_| self.context.settings.passes.includes(SPECIALIZE))?;
        evaluate::call(self.context.prepared, prepared, self.constants(args)?)
    }

    /// The instruction that has made the same computation on every path to here.
    fn find_number(&self, op: Op, args: &Values) -> Option<Inst> {
        let &(inst, block) = self.numbers.get(&number_key(op, args))?;
        self.dominators.dominates(block, self.block).then_some(inst)
    }

    /// A value that is reused across a recursive call would take a word of the stack at every level.
    fn forget_numbers_if_recursive(&mut self, op: Op) {
        if self.context.may_recurse(op) {
            self.numbers.clear();
        }
    }

    fn set_number(&mut self, op: Op, args: &Values, inst: Inst) {
        self.numbers
            .insert(number_key(op, args), (inst, self.block));
    }
}

fn number_key(op: Op, args: &Values) -> (Op, Values) {
    let mut args = Values::from_slice(args);
    if commutes(op) && args[0] > args[1] {
        args.swap(0, 1);
    }
    (op, args)
}

fn commutes(op: Op) -> bool {
    match op {
        Op::Evm(opcode) => opcode.commuted() == Some(opcode),
        Op::Checked(arithmetic, _) => commutes(Op::Evm(arithmetic.opcode())),
        _ => false,
    }
}
