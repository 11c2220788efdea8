//! Lays the stack out forward from each function's entry, and emits the code.
//!
//! A call takes its arguments with the first deepest and the return address on top, and leaves its
//! results likewise. A function that never returns takes no address. Without the optimizer the address lies beneath
//! the arguments, where debuggers expect it.
//!
//! When a value is out of reach it is marked as spilled, the walk goes on to find others, and the
//! function is laid out again. A spilled value is stored where it is defined and loaded where it is
//! used.
//!
//! That finds few spills well, and many slowly. So a crowded function has most of its spills chosen beforehand by
//! [`spills`]. If the walks still take too long, the layout gives up and starts over with a stricter [`Spilling`]. With
//! all values spilled every operand is one push, so this ends after a bounded number of walks.
//!
//! Dead words are left where they are while that is cheaper, but only a few, and none during a call that may recurse.
//! If some path of calls could still overflow the stack, its functions are laid out again with a stricter [`Economy`].

mod calls;
mod dispatch;
mod edges;
mod moves;
mod parallel_move;
mod plan;
mod reverts;
mod schedule;
mod shuffle;
mod spills;

use ferrosol_ir::{
    Block, CallGraph, FuncId, Function, InstData, Module, Monitor, Op, Opcode, Origin, Spaces,
    Terminator, Value,
};
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxBuildHasher;

use self::edges::Arrival;
use self::moves::Move;
use self::plan::{Callee, Plan};
use self::spills::{MAX_CROWDED_HEIGHT, Spilling};
use crate::asm::{Code, Exit, Instr, Item, Label, Role};
use crate::check::{self, Claims};
use crate::constants::{self, Step};
use crate::failures::Failures;
use crate::frames::Frames;
use crate::height::{self, MAX_HEIGHT, Usage};
use crate::locals::Naming;
use crate::{Error, InlinedCall, MapEntry, Options, traces};

/// A word on the stack. `None` is one whose content does not matter.
type Slot = Option<Value>;
/// The values that are not kept on the stack. A value's index is that of its slot.
type Spilled = IndexSet<Value, FxBuildHasher>;
/// Each block's label, and the stack that it starts with, once an edge has decided them.
pub(crate) type Starts = IndexVec<Block, Option<(Label, Vec<Slot>)>>;

/// The IR that stack code was made from, and how.
#[derive(Clone, Debug)]
pub struct LayoutDump {
    pub module: Module,
    pub layouts: IndexVec<FuncId, Layout>,
}

#[derive(Clone, Debug)]
pub struct Layout {
    /// At the start of each block, the top last. `None` is junk.
    pub stacks: IndexVec<Block, Vec<Option<Value>>>,
    pub live_in: ferrosol_ir::liveness::LiveIn,
    /// The values that are kept in memory.
    pub spilled: Vec<Value>,
    pub return_address: Value,
}

/// How many stacks the search keeps, in code that a chain could take and in any other.
const BEAM_WIDTHS: [usize; 2] = [8, 2];
/// A module of more instructions is far past any limit on size, as test contracts are.
const MAX_DEPLOYABLE_BYTES: usize = 12_000;
/// More dead words than this are never left on the stack where they can be reached.
const MAX_JUNK: usize = 16;
/// A value that is spilled during a walk stays on its stack. The walk is given up if more than so many have piled up.
const MAX_STRANDED: usize = 32;

/// How much a function gives up to keep the stack low.
#[derive(Clone, Copy, PartialEq)]
enum Economy {
    /// Dead words stay wherever that is cheaper than popping them.
    None,
    /// Only live values stay on the stack during a call.
    BareFrames,
    /// Every value is kept in memory.
    SpillAll,
}

impl Economy {
    fn stricter(self) -> Option<Economy> {
        match self {
            Economy::None => Some(Economy::BareFrames),
            Economy::BareFrames => Some(Economy::SpillAll),
            Economy::SpillAll => None,
        }
    }
}

/// Lays out all functions, so that no path of calls without recursion overflows the stack.
pub(crate) fn lay_out(
    module: &Module,
    graph: &CallGraph,
    options: &Options,
    monitor: &Monitor,
) -> Result<(Code, Frames), Error> {
    let callees = describe_callees(module, graph, options);
    let is_huge = module
        .functions
        .iter()
        .map(|function| function.insts.len())
        .sum::<usize>()
        > MAX_DEPLOYABLE_BYTES;
    let beam_width = if options.optimize {
        BEAM_WIDTHS[usize::from(is_huge)]
    } else {
        1
    };
    // Code around `verbatim` may have nowhere to spill, so no estimate may ask for that.
    let mut all_insts = module.functions.iter().flat_map(Function::placed_insts);
    let has_verbatim = all_insts.any(|inst| matches!(inst.op, Op::Verbatim(_)));
    let first_spilling = if has_verbatim {
        Spilling::OnDemand
    } else {
        Spilling::IfCrowded
    };
    let mut economies = index_vec![Economy::None; module.functions.len()];
    loop {
        let mut code = Code::default();
        for function in &module.functions {
            let entry = code.new_block(function.frequency);
            code.blocks[entry].landing = Some(traces::landing(function, options));
            code.is_entry_point.push(function.attributes.is_entry_point);
        }
        let mut failures = Failures::default();
        let mut slot_counts = IndexVec::new();
        let mut usages = IndexVec::new();
        for (id, function) in module.functions.iter_enumerated() {
            let (slot_count, usage) = monitor.run("stack-layout", &function.name, || {
                let first_site = code.inlined_calls.len() as u32;
                let plan_with = |spilling| Plan {
                    first_site,
                    beam_width,
                    ..Plan::new(
                        id,
                        function,
                        &callees,
                        graph,
                        options,
                        economies[id],
                        spilling,
                    )
                };
                let spilling = if economies[id] == Economy::SpillAll {
                    Spilling::All
                } else {
                    first_spilling
                };
                lay_out_function(
                    module,
                    plan_with(spilling),
                    plan_with,
                    &mut code,
                    &mut failures,
                )
            });
            slot_counts.push(slot_count);
            usages.push(usage);
        }

        let overflowing = height::overflowing(graph, &usages);
        if overflowing.is_empty() {
            return Ok((code, Frames::new(graph, &slot_counts)));
        }
        if overflowing
            .iter()
            .all(|&id| economies[id].stricter().is_none())
        {
            return Err(overflow_error(module, &overflowing, &usages));
        }
        for id in overflowing {
            economies[id] = economies[id].stricter().unwrap_or(economies[id]);
        }
    }
}

fn describe_callees(
    module: &Module,
    graph: &CallGraph,
    options: &Options,
) -> IndexVec<FuncId, Callee> {
    let needs = traces::needs(module, graph);
    let mut callees: IndexVec<FuncId, Callee> = IndexVec::new();
    for (id, function) in module.functions.iter_enumerated() {
        callees.push(Callee {
            returns: function.can_return(),
            is_routine: function.span.is_none(),
            is_recursive: graph.is_recursive(id),
            reaches_recursion: graph.reaches_recursion(id),
            exits: true,
            needs: needs[id],
            is_entry_point: function.attributes.is_entry_point,
            takes_address_first: traces::takes_address_first(function, options),
        });
    }
    for id in graph.bottom_up() {
        let exits = |inst: &InstData| match inst.op {
            Op::Call(callee) => callees[callee].exits,
            op => op.effects().writes.contains(Spaces::EXIT),
        };
        callees[id].exits = module.functions[id].placed_insts().any(exits);
    }
    callees
}

/// With all values spilled, what is left on the stack is the arguments and the results of calls.
fn overflow_error(
    module: &Module,
    overflowing: &[FuncId],
    usages: &IndexVec<FuncId, Usage>,
) -> Error {
    let tallest = overflowing
        .iter()
        .max_by_key(|&&id| usages[id].greatest())
        .expect("some function overflows");
    let function = &module.functions[*tallest];
    let message = format!(
        "`{}` may need more than the {MAX_HEIGHT} words of the EVM's stack. Pass fewer arguments and results.",
        function.name
    );
    Error {
        span: function.span,
        message,
    }
}

/// Appends the code of one function. Gives the number of its spill slots, and how it uses the stack.
fn lay_out_function<'p>(
    module: &Module,
    mut plan: Plan<'p>,
    plan_with: impl Fn(Spilling) -> Plan<'p>,
    code: &mut Code,
    failures: &mut Failures,
) -> (u32, Usage) {
    for site in plan.function.sites.iter().skip(1) {
        code.inlined_calls.push(InlinedCall {
            call: site.call.span,
            callee: site.callee,
            outer: plan.site(site.call),
        });
    }
    let (starts, usage, spilled) = loop {
        match walk_until_settled(&plan, code, failures) {
            Some(walked) => break walked,
            None => plan = plan_with(plan.spilling.stricter(plan.options.stack_reach)),
        }
    };

    if plan.options.explains {
        code.layouts.push(Layout {
            stacks: starts
                .iter()
                .map(|start| start.clone().map(|start| start.1).unwrap_or_default())
                .collect(),
            live_in: plan.all_live_in(),
            spilled: spilled
                .iter()
                .copied()
                .filter(|&value| !plan.is_cheap(value))
                .collect(),
            return_address: plan.return_address,
        });
    }
    if plan.options.verify {
        let is_lenient = |&block: &Block| plan.takes_junk[block] && !plan.cfg.is_loop_header(block);
        let claims = Claims {
            starts,
            lenient: plan.function.blocks.indices().filter(is_lenient).collect(),
            slots: spilled
                .iter()
                .map(|&value| (!plan.is_cheap(value)).then_some(value))
                .collect(),
            live_in: plan.all_live_in(),
            return_address: plan.return_address,
            greatest_height: usage.greatest(),
            takes_address_first: &|callee| plan.callees[callee].takes_address_first,
        };
        let reenters = |callee| plan.graph.same_component(plan.id, callee);
        check::function(
            module,
            plan.id,
            code,
            &claims,
            failures.by_label(),
            &reenters,
        );
    }
    let needs_slots = spilled.iter().any(|&value| !plan.is_cheap(value));
    (if needs_slots { spilled.len() as u32 } else { 0 }, usage)
}

/// Walks the function until a walk needs no further spill, and keeps the code of that one. `None` if it gives up.
fn walk_until_settled(
    plan: &Plan,
    code: &mut Code,
    failures: &mut Failures,
) -> Option<(Starts, Usage, Spilled)> {
    let first_label = code.blocks.next_idx();
    let first_table = code.tables.len();
    let mut spilled = plan.spilled.clone();
    for walks_left in (0..plan
        .spilling
        .max_walks(plan.function, plan.options.stack_reach))
        .rev()
    {
        let spilled_before = spilled.len();
        let walked = Walker {
            is_last_walk: walks_left == 0,
            ..Walker::new(plan, code, failures, &mut spilled)
        }
        .walk();
        let has_given_up = walked.is_none();
        if let Some((starts, usage)) = walked
            && spilled.len() == spilled_before
        {
            return Some((starts, usage, spilled));
        }
        // The walk has found values out of reach, so its code is taken back.
        code.blocks.truncate(first_label.index());
        code.tables.truncate(first_table);
        let entry = &mut code.blocks[Label::new(plan.id.index())];
        entry.items.clear();
        entry.exit = Exit::None;
        entry.role = Role::Plain;
        failures.forget_from(first_label);
        if has_given_up {
            break;
        }
    }
    None
}

struct Walker<'w> {
    plan: &'w Plan<'w>,
    code: &'w mut Code,
    failures: &'w mut Failures,
    spilled: &'w mut Spilled,
    /// How many values were spilled when the walk began.
    spilled_before: usize,
    /// Whether no walk would follow to make use of a further spill.
    is_last_walk: bool,
    has_given_up: bool,
    /// The results of the instructions that have not been scheduled yet.
    undefined: FixedBitSet,
    starts: Starts,
    arrivals: IndexVec<Block, Vec<Arrival<'w>>>,
    /// The uses of each value that are still to come in this block, and one more for each successor that needs it.
    remaining: IndexVec<Value, u32>,
    stack: Vec<Slot>,
    /// The most dead words that lie beneath `stack`, left there by edges into blocks that accept any stack.
    forgotten: usize,
    usage: Usage,
    block: Block,
    label: Label,
    origin: MapEntry,
}

impl<'w> Walker<'w> {
    fn new(
        plan: &'w Plan<'w>,
        code: &'w mut Code,
        failures: &'w mut Failures,
        spilled: &'w mut Spilled,
    ) -> Self {
        let function = plan.function;
        let label = Label::new(plan.id.index());
        let mut starts = index_vec![None; function.blocks.len()];
        starts[Block::ENTRY] = Some((
            label,
            plan.entry_stack(plan.id, function.parameters()).to_vec(),
        ));
        let remaining = index_vec![0; function.values.len() + 1];
        let origin = MapEntry {
            span: function.span,
            ..MapEntry::NONE
        };
        Walker {
            plan,
            code,
            failures,
            spilled_before: spilled.len(),
            spilled,
            is_last_walk: false,
            has_given_up: false,
            undefined: function
                .placed_insts()
                .flat_map(|inst| inst.results.iter())
                .map(Value::index)
                .collect(),
            starts,
            arrivals: function.blocks.iter().map(|_| Vec::new()).collect(),
            remaining,
            stack: Vec::new(),
            forgotten: 0,
            usage: Usage::default(),
            block: Block::ENTRY,
            label,
            origin,
        }
    }

    /// Gives how each block starts and how tall the stack gets, unless it gives up.
    fn walk(mut self) -> Option<(Starts, Usage)> {
        let plan = self.plan;
        let function = self.plan.function;
        for &block in &plan.cfg.order {
            if block != Block::ENTRY {
                self.admit(block);
            }
            (self.label, self.stack) = self.starts[block]
                .clone()
                .expect("the block has been admitted");
            self.block = block;
            self.note_height();
            for &arg in function.block_insts(block).flat_map(|inst| &inst.args) {
                self.remaining[arg] += 1;
            }
            for value in self.needed_at_end(block) {
                self.remaining[value] += 1;
            }
            if block == Block::ENTRY {
                self.store_spilled(self.stack.len());
            } else {
                self.stand_for(
                    function
                        .block_insts(block)
                        .next()
                        .map_or(function.blocks[block].origin, |inst| inst.origin),
                );
            }
            let tail_call = self.tail_call(block);
            let is_root = |inst: &&InstData| {
                inst.results.len() != 1
                    || !(plan.free[inst.result().index()] || plan.deferred[inst.result().index()])
            };
            let mut steps = Vec::with_capacity(function.blocks[block].insts.len() + 1);
            let insts = function
                .block_insts(block)
                .take(function.blocks[block].insts.len() - usize::from(tail_call.is_some()));
            for inst in insts.filter(is_root) {
                self.add_steps(inst, true, &mut steps);
            }
            match tail_call {
                Some(call) => self.jump_to_callee(call, steps),
                None => self.finish_block(steps),
            }
            if self.has_given_up {
                return None;
            }
            for value in function
                .block_insts(block)
                .flat_map(|inst| inst.args.iter().copied())
                .chain(self.needed_at_end(block))
            {
                self.remaining[value] = 0;
            }
        }
        Some((self.starts, self.usage))
    }

    /// Gives up if the rest of the walk would be in vain, or if the stack has grown so tall that it would be slow.
    fn check_progress(&mut self) {
        let stranded = self.spilled.len() - self.spilled_before;
        let max_height = if stranded > MAX_STRANDED {
            MAX_CROWDED_HEIGHT + MAX_STRANDED
        } else {
            MAX_HEIGHT
        };
        let is_too_tall = self.stack.len() > max_height && self.plan.spilling != Spilling::All;
        self.has_given_up |= is_too_tall || (self.is_last_walk && stranded > 0);
    }

    fn needed_at_end(&self, block: Block) -> impl Iterator<Item = Value> + use<'w> {
        let plan = self.plan;
        let terminator = &self.plan.function.blocks[block].terminator;
        let live_out = terminator
            .edges()
            .iter()
            .flat_map(|edge| plan.live_in[edge.target].iter().copied());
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
            modifier_depth: self.plan.function.sites[origin.site].modifier_depth,
            site: self.plan.site(origin),
            ..MapEntry::NONE
        };
    }

    fn emit(&mut self, instr: Instr) {
        self.code.blocks[self.label].items.push(Item {
            instr,
            origin: self.origin,
        });
    }

    fn end_with(&mut self, exit: Exit) {
        let block = &mut self.code.blocks[self.label];
        (block.exit, block.origin) = (exit, self.origin);
    }

    fn is_spilled(&self, value: Value) -> bool {
        !self.spilled.is_empty() && self.spilled.contains(&value)
    }

    /// To be called whenever the stack has grown.
    fn note_height(&mut self) {
        self.usage.note_height(self.forgotten + self.stack.len());
    }

    /// Whether a value can be had without a copy on the stack.
    fn is_pushable(&self, value: Value) -> bool {
        self.plan.free[value.index()] || self.is_spilled(value)
    }

    fn swap(&mut self, depth: usize) {
        if depth > 0 {
            let top = self.stack.len() - 1;
            self.stack.swap(top, top - depth);
            self.emit(Instr::Swap(depth as u8));
        }
    }

    /// Puts a copy of a value on top.
    fn push(&mut self, value: Value) {
        let plan = self.plan;
        let wants_copy = !self.is_pushable(value) || plan.push_costs[value] > 1.0;
        if let Some(depth) = wants_copy
            .then(|| self.copy_depth(&self.stack, value))
            .flatten()
        {
            self.emit(Instr::Dup(depth as u8 + 1));
        } else if !self.is_pushable(value) {
            self.spilled.insert(value);
        } else if let Some(inst) = plan.definition(value).filter(|_| plan.is_cheap(value)) {
            for &arg in inst.args.iter().rev() {
                self.push(arg);
            }
            self.stack.truncate(self.stack.len() - inst.args.len());
            self.emit(instr_of(inst.op));
        } else if let Some(index) = self.spilled.get_index_of(&value) {
            self.emit(Instr::Slot(plan.id, index as u32));
            self.emit(Instr::Op(Opcode::MLoad));
        } else {
            self.push_constant(
                *plan
                    .function
                    .as_constant(value)
                    .expect("a free value without a definition is a constant"),
            );
        }
        self.stack.push(Some(value));
        self.note_height();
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
        match self
            .spilled
            .get_index_of(&value)
            .filter(|_| !self.plan.is_cheap(value))
        {
            Some(index) => {
                for instr in [
                    Instr::Slot(self.plan.id, index as u32),
                    Instr::Op(Opcode::MStore),
                ] {
                    self.emit(instr);
                }
            }
            None => self.emit(Instr::Op(Opcode::Pop)),
        }
        self.stack.pop();
    }

    /// Stores the spilled ones among the top `count` values, which have just been defined.
    fn store_spilled(&mut self, mut count: usize) {
        while !self.spilled.is_empty()
            && let Some(depth) = self
                .stack
                .iter()
                .rev()
                .take(count)
                .position(|slot| slot.is_some_and(|value| self.is_spilled(value)))
        {
            // What keeps a value out of reach must be spilled too.
            self.swap(if depth <= self.reach() { depth } else { 0 });
            match self.stack[self.stack.len() - 1] {
                Some(value) => {
                    self.spilled.insert(value);
                    self.store_to(value);
                }
                None => self.make(Move::Pop),
            }
            count -= 1;
        }
    }

    /// Emits an instruction whose operands are on top, above the values that a call has `lifted`.
    fn instruction(&mut self, inst: &InstData, exchanged: bool, lifted: &[Value]) {
        if !matches!(inst.op, Op::DebugEnd(_)) {
            self.stack.truncate(self.stack.len() - inst.args.len());
        }
        match inst.op {
            Op::Call(callee) => self.call(callee, inst.args.len()),
            Op::Guard(failure) => self.guard(failure, inst),
            Op::Fail(failure) => self.fail(failure),
            Op::Evm(Opcode::Revert) => self.revert(inst),
            Op::Evm(opcode) if exchanged => self.emit(Instr::Op(
                opcode
                    .commuted()
                    .expect("only operands that commute are exchanged"),
            )),
            op => self.emit(instr_of(op)),
        }
        self.stack.extend(inst.results.iter().map(Some));
        self.note_height();
        self.store_spilled(lifted.len() + inst.results.len());
    }
}

pub(crate) fn instr_of(op: Op) -> Instr {
    match op {
        Op::Evm(opcode) => Instr::Op(opcode),
        Op::Mark => Instr::Op(Opcode::JumpDest),
        Op::DebugValue(word) => Instr::Name(Naming::Give(word)),
        Op::DebugEnd(word) => Instr::Name(Naming::Take(word)),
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
