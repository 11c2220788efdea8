//! Lays the stack out forward from each function's entry, and emits the code.
//!
//! A call takes its arguments with the first deepest and the return address on top, and leaves its
//! results likewise. A function that never returns takes no address.
//!
//! When a value is out of reach it is marked as spilled, the walk goes on to find others, and the
//! function is laid out again. A spilled value is stored where it is defined and loaded where it is
//! used. Each round spills at least one more, and with all spilled every operand is one push, so this ends.

mod calls;
mod edges;
mod operands;
mod shuffle;

use ferrosol_ir::cost::{block_frequencies, reverting_blocks};
use ferrosol_ir::{
    Block, CallGraph, Cfg, FuncId, Function, InstData, Loops, Module, Monitor, Op, Opcode, Origin, Site, SiteData,
    Spaces, Terminator, Value,
};
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxBuildHasher;

use crate::asm::{Code, Exit, Instr, Item, Label};
use crate::check::{self, Claims};
use crate::constants::{self, Step};
use crate::failures::Failures;
use crate::frames::Frames;
use crate::liveness::{self, LiveIn};
use crate::locals::Naming;
use crate::{InlinedCall, Jump, MapEntry, Options, trees};

/// A word on the stack. `None` is one whose content does not matter.
type Slot = Option<Value>;
/// Each block's label, and the stack that it starts with, once an edge has decided them.
pub(crate) type Starts = IndexVec<Block, Option<(Label, Vec<Slot>)>>;

/// Where junk is free, it is still cleared from a stack taller than this.
const TOLERATED_HEIGHT: usize = 8;

pub(crate) fn lay_out(module: &Module, graph: &CallGraph, options: &Options, monitor: &Monitor) -> (Code, Frames) {
    let mut code = Code::default();
    let mut callees: IndexVec<FuncId, Callee> = IndexVec::new();
    for function in &module.functions {
        code.new_block(function.frequency);
        code.entries.push(MapEntry { span: function.span, ..MapEntry::NONE });
        callees.push(Callee { returns: function.can_return(), is_routine: function.span.is_none(), exits: true });
    }
    for id in graph.bottom_up() {
        let exits = |inst: &InstData| {
            if let Op::Call(callee) = inst.op {
                callees[callee].exits
            } else {
                inst.op.effects().writes.contains(Spaces::EXIT)
            }
        };
        callees[id].exits = module.functions[id].placed_insts().any(exits);
    }
    let mut failures = Failures::default();
    let mut slots = IndexVec::new();
    for (id, function) in module.functions.iter_enumerated() {
        slots.push(monitor.run("stack-layout", &function.name, || {
            let plan = Plan {
                first_site: code.inlined_calls.len() as u32,
                ..Plan::new(id, function, &callees, graph, options)
            };
            let inlined = |site: &SiteData| InlinedCall {
                call: site.call.span,
                callee: site.callee,
                outer: plan.site(site.call),
            };
            code.inlined_calls.extend(function.sites.iter().skip(1).map(inlined));
            let (first_label, mut spilled) = (code.blocks.next_idx(), IndexSet::default());
            loop {
                let before = spilled.len();
                let starts = Walker::new(&plan, &mut code, &mut failures, &mut spilled).walk();
                if spilled.len() == before {
                    if options.verify {
                        let slots = spilled.iter().map(|&value| (!plan.is_cheap(value)).then_some(value)).collect();
                        let lenient = function
                            .blocks
                            .indices()
                            .filter(|&block| plan.takes_junk[block] && !plan.cfg.is_loop_header(block))
                            .collect();
                        let claims = Claims {
                            starts,
                            lenient,
                            slots,
                            live_in: plan.live_in.clone(),
                            return_address: plan.return_address,
                        };
                        check::function(module, id, &code, &claims, failures.by_label(), &|callee| {
                            graph.same_component(id, callee)
                        });
                    }
                    return if spilled.iter().all(|&value| plan.is_cheap(value)) { 0 } else { before as u32 };
                }
                code.blocks.truncate(first_label.index());
                code.blocks[Label::new(id.index())].items.clear();
                failures.forget_from(first_label);
            }
        }));
    }
    (code, Frames::new(graph, &slots))
}

#[derive(Clone, Copy)]
struct Callee {
    returns: bool,
    /// Whether it stands for no source text.
    is_routine: bool,
    /// Whether it can end the call without reverting.
    exits: bool,
}

/// What is known of a function before its stack is laid out.
struct Plan<'p> {
    id: FuncId,
    function: &'p Function,
    callees: &'p IndexVec<FuncId, Callee>,
    graph: &'p CallGraph,
    options: &'p Options,
    cfg: Cfg,
    /// A value past the function's own.
    return_address: Value,
    /// The values that are one instruction without operands, and are made anew at each use.
    free: FixedBitSet,
    deferred: FixedBitSet,
    live_in: LiveIn,
    frequencies: IndexVec<Block, f32>,
    /// The blocks from which control neither returns nor meets other paths, so that nothing need be cleared.
    takes_junk: IndexVec<Block, bool>,
    /// The number of inlined calls in earlier functions.
    first_site: u32,
}

impl<'p> Plan<'p> {
    fn new(
        id: FuncId,
        function: &'p Function,
        callees: &'p IndexVec<FuncId, Callee>,
        graph: &'p CallGraph,
        options: &'p Options,
    ) -> Self {
        let (cfg, return_address) = (Cfg::new(function), function.values.next_idx());
        let mut free = FixedBitSet::with_capacity(function.values.len() + 1);
        free.extend(function.values.indices().filter(|&value| function.is_constant(value)).map(Value::index));
        let is_push = |inst: &&InstData| {
            inst.args.is_empty()
                && inst.results.len() == 1
                && inst.op.effects().is_pure()
                && !matches!(inst.op, Op::LoadImmutable(_) | Op::LinkSymbol(_))
        };
        free.extend(function.placed_insts().filter(is_push).map(|inst| inst.result().index()));
        free.set(return_address.index(), id == Module::ENTRY);
        let is_free = |value: Value| free[value.index()];
        let live_in = liveness::live_in(function, &cfg, return_address, is_free);
        let reverting = reverting_blocks(function, &cfg, |callee| !callees[callee].returns && !callees[callee].exits);
        let mut takes_junk = index_vec![false; function.blocks.len()];
        for &block in cfg.order.iter().rev() {
            takes_junk[block] = match &function.blocks[block].terminator {
                Terminator::Return(_) => id == Module::ENTRY,
                terminator => terminator.edges().iter().all(|edge| {
                    takes_junk[edge.target]
                        && (cfg.predecessors(edge.target).len() == 1
                            || edge.args.is_empty() && live_in[edge.target].is_empty())
                }),
            };
        }
        let (frequencies, deferred) = (
            block_frequencies(function, &cfg, &Loops::new(&cfg), &reverting),
            trees::deferred(function, &cfg, is_free),
        );
        Plan {
            id,
            function,
            callees,
            graph,
            options,
            cfg,
            return_address,
            free,
            deferred,
            live_in,
            frequencies,
            takes_junk,
            first_site: 0,
        }
    }

    fn site(&self, origin: Origin) -> u32 {
        if origin.site == Site::ROOT { 0 } else { self.first_site + origin.site.raw() }
    }

    fn definition(&self, value: Value) -> Option<&'p InstData> {
        (value != self.return_address).then(|| self.function.definition(value)).flatten()
    }

    /// Whether a spilled value is computed again from constants, and needs no slot.
    fn is_cheap(&self, value: Value) -> bool {
        self.definition(value)
            .is_some_and(|inst| inst.op.effects().is_pure() && inst.args.iter().all(|arg| self.free[arg.index()]))
    }
}

struct Walker<'w> {
    plan: &'w Plan<'w>,
    code: &'w mut Code,
    failures: &'w mut Failures,
    /// A value's index is that of its slot.
    spilled: &'w mut IndexSet<Value, FxBuildHasher>,
    spilled_at_start: usize,
    starts: Starts,
    /// The uses of each value that are still to come in this block, and one more for each successor that needs it.
    remaining: IndexVec<Value, u32>,
    stack: Vec<Slot>,
    block: Block,
    label: Label,
    origin: MapEntry,
}

impl<'w> Walker<'w> {
    fn new(
        plan: &'w Plan<'w>,
        code: &'w mut Code,
        failures: &'w mut Failures,
        spilled: &'w mut IndexSet<Value, FxBuildHasher>,
    ) -> Self {
        let (function, label) = (plan.function, Label::new(plan.id.index()));
        let takes_address = plan.id != Module::ENTRY && plan.callees[plan.id].returns;
        let mut starts = index_vec![None; function.blocks.len()];
        starts[Block::ENTRY] = Some((
            label,
            function
                .parameters()
                .iter()
                .copied()
                .chain(takes_address.then_some(plan.return_address))
                .map(Some)
                .collect(),
        ));
        let (remaining, origin) =
            (index_vec![0; function.values.len() + 1], MapEntry { span: function.span, ..MapEntry::NONE });
        Walker {
            plan,
            code,
            failures,
            spilled_at_start: spilled.len(),
            spilled,
            starts,
            remaining,
            stack: Vec::new(),
            block: Block::ENTRY,
            label,
            origin,
        }
    }

    /// Gives how each block starts.
    fn walk(mut self) -> Starts {
        let (plan, function) = (self.plan, self.plan.function);
        for &block in &plan.cfg.order {
            (self.label, self.stack) =
                self.starts[block].clone().expect("an edge has led to each block before it is visited");
            self.block = block;
            function.block_insts(block).flat_map(|inst| &inst.args).for_each(|&arg| self.remaining[arg] += 1);
            self.needed_at_end(block).for_each(|value| self.remaining[value] += 1);
            if block == Block::ENTRY {
                self.store_spilled(self.stack.len());
            } else {
                self.stand_for(
                    function.block_insts(block).next().map_or(function.blocks[block].origin, |inst| inst.origin),
                );
            }
            let tail_call = self.tail_call(block);
            let is_root = |inst: &&InstData| {
                inst.results.len() != 1 || !(plan.free[inst.result().index()] || plan.deferred[inst.result().index()])
            };
            for inst in function
                .block_insts(block)
                .take(function.blocks[block].insts.len() - usize::from(tail_call.is_some()))
                .filter(is_root)
            {
                self.drop_junk();
                self.instruction(inst);
            }
            match tail_call {
                Some(call) => self.jump_to_callee(call),
                None => self.terminator(),
            }
            function
                .block_insts(block)
                .flat_map(|inst| inst.args.iter().copied())
                .chain(self.needed_at_end(block))
                .for_each(|value| self.remaining[value] = 0);
        }
        self.starts
    }

    fn needed_at_end(&self, block: Block) -> impl Iterator<Item = Value> + use<'w> {
        let (plan, terminator) = (self.plan, &self.plan.function.blocks[block].terminator);
        let live_out = terminator.edges().iter().flat_map(|edge| plan.live_in[edge.target].iter().copied());
        terminator
            .uses()
            .chain(live_out)
            .chain(matches!(terminator, Terminator::Return(_)).then_some(plan.return_address))
    }

    fn frequency(&self) -> f32 {
        self.plan.frequencies[self.block] * self.plan.function.frequency
    }

    fn reach(&self) -> usize {
        self.plan.options.stack_reach
    }

    fn stand_for(&mut self, origin: Origin) {
        self.origin = MapEntry {
            span: origin.span,
            jump: Jump::Regular,
            modifier_depth: self.plan.function.sites[origin.site].modifier_depth,
            site: self.plan.site(origin),
        };
    }

    fn emit(&mut self, instr: Instr) {
        self.code.blocks[self.label].items.push(Item { instr, origin: self.origin });
    }

    fn end_with(&mut self, exit: Exit) {
        let block = &mut self.code.blocks[self.label];
        (block.exit, block.origin) = (exit, self.origin);
    }

    fn is_spilled(&self, value: Value) -> bool {
        !self.spilled.is_empty() && self.spilled.contains(&value)
    }

    /// Whether this walk's code will be thrown away.
    fn has_spilled_anew(&self) -> bool {
        self.spilled.len() > self.spilled_at_start
    }

    /// Whether a value can be had without a copy on the stack.
    fn is_pushable(&self, value: Value) -> bool {
        self.plan.free[value.index()] || self.is_spilled(value)
    }

    fn depth_of(&self, value: Value) -> Option<usize> {
        self.stack.iter().rev().position(|&slot| slot == Some(value))
    }

    /// Whether nothing is lost if the word at this index goes.
    fn is_junk(&self, index: usize) -> bool {
        self.stack[index].is_none_or(|value| self.remaining[value] == 0)
    }

    fn swap(&mut self, depth: usize) {
        if depth > 0 {
            let top = self.stack.len() - 1;
            self.stack.swap(top, top - depth);
            self.emit(Instr::Swap(depth as u8));
        }
    }

    fn pop(&mut self) {
        self.stack.pop();
        self.emit(Instr::Op(Opcode::Pop));
    }

    /// Pops what is dead from the top. On a tall stack, also clears junk from below.
    fn drop_junk(&mut self) {
        let is_tall = self.stack.len() > TOLERATED_HEIGHT.min(self.reach());
        if is_tall || !self.plan.takes_junk[self.block] {
            while !self.stack.is_empty() && self.is_junk(self.stack.len() - 1) {
                self.pop();
            }
        }
        while self.is_crowded() && self.clear_one() {}
    }

    /// Whether something that is still needed lies near the end of the stack's reach.
    fn is_crowded(&self) -> bool {
        let margin = self.reach() * 3 / 4;
        self.stack.len() > margin
            && (self.stack.len().saturating_sub(self.reach() + 4)..self.stack.len() - margin)
                .any(|index| !self.is_junk(index))
    }

    /// Removes the nearest junk within reach, if there is any.
    fn clear_one(&mut self) -> bool {
        let height = self.stack.len();
        let Some(depth) = (0..height.min(self.reach() + 1)).find(|depth| self.is_junk(height - 1 - depth)) else {
            return false;
        };
        self.swap(depth);
        self.pop();
        true
    }

    /// Puts a copy of a value on top.
    fn push(&mut self, value: Value) {
        let plan = self.plan;
        if !self.is_pushable(value) {
            match self.depth_of(value).filter(|&depth| depth < self.reach()) {
                Some(depth) => self.emit(Instr::Dup(depth as u8 + 1)),
                None => _ = self.spilled.insert(value),
            }
        } else if let Some(inst) = plan.definition(value).filter(|_| plan.is_cheap(value)) {
            inst.args.iter().rev().for_each(|&arg| self.push(arg));
            self.stack.truncate(self.stack.len() - inst.args.len());
            self.emit(instr_of(inst.op));
        } else if let Some(index) = self.spilled.get_index_of(&value) {
            self.emit(Instr::Slot(plan.id, index as u32));
            self.emit(Instr::Op(Opcode::MLoad));
        } else {
            self.push_constant(
                *plan.function.as_constant(value).expect("a free value without a definition is a constant"),
            );
        }
        self.stack.push(Some(value));
    }

    /// Emits the code for a constant, and leaves the model of the stack to the caller.
    fn push_constant(&mut self, word: ferrosol_ir::U256) {
        if let Ok(small) = u32::try_from(word) {
            return self.emit(Instr::Push(small));
        }
        for step in constants::recipe(word, self.frequency(), self.plan.options) {
            let instr = match step {
                Step::Push(word) => self.code.push_of(word),
                Step::Op(opcode) => Instr::Op(opcode),
            };
            self.emit(instr);
        }
    }

    /// Moves the top of the stack to the slot of a spilled value.
    fn store_to(&mut self, value: Value) {
        match self.spilled.get_index_of(&value).filter(|_| !self.plan.is_cheap(value)) {
            Some(index) => [Instr::Slot(self.plan.id, index as u32), Instr::Op(Opcode::MStore)]
                .into_iter()
                .for_each(|instr| self.emit(instr)),
            None => self.emit(Instr::Op(Opcode::Pop)),
        }
        self.stack.pop();
    }

    /// Stores the spilled ones among the top `count` values, which have just been defined.
    fn store_spilled(&mut self, mut count: usize) {
        while !self.spilled.is_empty()
            && let Some(depth) =
                self.stack.iter().rev().take(count).position(|slot| slot.is_some_and(|value| self.is_spilled(value)))
        {
            // What keeps a value out of reach must be spilled too.
            self.swap(if depth <= self.reach() { depth } else { 0 });
            match self.stack[self.stack.len() - 1] {
                Some(value) => {
                    self.spilled.insert(value);
                    self.store_to(value);
                }
                None => self.pop(),
            }
            count -= 1;
        }
    }

    fn instruction(&mut self, inst: &InstData) {
        self.stand_for(inst.origin);
        match inst.op {
            Op::Call(callee) => return self.call(callee, inst),
            Op::Guard(failure) => {
                self.take_operands(&inst.args, false);
                let label = self.failures.block(self.code, failure, self.origin, self.plan.options);
                [Instr::PushLabel(label), Instr::Op(Opcode::JumpI)].into_iter().for_each(|instr| self.emit(instr));
            }
            Op::Release(_) => {
                self.remaining[inst.args[0]] -= 1;
                self.emit(instr_of(inst.op));
            }
            Op::Fail(failure) => {
                let label = self.failures.block(self.code, failure, self.origin, self.plan.options);
                self.end_with(Exit::Goto(label));
            }
            Op::Evm(opcode) if let Some(commuted) = opcode.commuted() => {
                let exchanged = self.take_operands(&inst.args, true);
                self.emit(Instr::Op(if exchanged { commuted } else { opcode }));
            }
            op => {
                self.take_operands(&inst.args, false);
                self.emit(instr_of(op));
            }
        }
        self.stack.extend(inst.results.iter().map(Some));
        self.store_spilled(inst.results.len());
    }
}

pub(crate) fn instr_of(op: Op) -> Instr {
    match op {
        Op::Evm(opcode) => Instr::Op(opcode),
        Op::Mark => Instr::Op(Opcode::JumpDest),
        Op::Name(word) => Instr::Name(Naming::Give(word)),
        Op::Release(word) => Instr::Name(Naming::Take(word)),
        Op::HeapStart(offset) => Instr::HeapStart(offset),
        Op::DataOffset(data) => Instr::DataOffset(data),
        Op::DataSize(data) => Instr::DataSize(data),
        Op::LoadImmutable(symbol) => Instr::LoadImmutable(symbol),
        Op::SetImmutable(symbol) => Instr::SetImmutable(symbol),
        Op::LinkSymbol(symbol) => Instr::LinkSymbol(symbol),
        Op::Verbatim(blob) => Instr::Verbatim(blob),
        _ => unreachable!("{op:?} is not one instruction"),
    }
}
