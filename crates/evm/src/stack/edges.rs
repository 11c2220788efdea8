//! Terminators. The edges into a block wait until it is reached. It then starts with the stack that is cheapest
//! for them all together, and a loop's back edges shuffle to that.

use ferrosol_ir::{Block, Edge, Opcode, Terminator, Value};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::moves::Stack;
use super::parallel_move::{self, Transfer};
use super::schedule::Step;
use super::{MAX_JUNK, Slot, Walker};
use crate::MapEntry;
use crate::asm::{Exit, Instr, Label, Role};

/// How many edges into a block offer their stacks.
const MAX_OFFERS: usize = 3;

/// An edge whose code ends at `label`, and is yet to fit its target.
pub(super) struct Arrival<'f> {
    label: Label,
    stack: Vec<Slot>,
    /// As in [`Walker::forgotten`].
    forgotten: usize,
    edge: &'f Edge,
    origin: MapEntry,
}

impl<'w> Walker<'w> {
    /// Emits the steps of the current block, and its terminator.
    pub(super) fn finish_block(&mut self, mut steps: Vec<Step<'w>>) {
        let data = &self.plan.function.blocks[self.block];
        if let Terminator::Branch {
            condition: value, ..
        }
        | Terminator::Switch { value, .. } = data.terminator
        {
            self.add_operand_steps(
                &[value],
                false,
                self.plan.function.blocks[self.block].origin,
                &mut steps,
            );
            steps.push(Step::Test(value));
        }
        self.schedule(&steps, |walker, stack| {
            walker.exit_cost(&data.terminator, stack)
        });
        if data.terminator != Terminator::Unreachable {
            self.stand_for(data.origin);
        }
        match &data.terminator {
            Terminator::Jump(edge) => self.follow(edge),
            Terminator::Branch { edges, .. } => {
                let [then, otherwise] = edges.each_ref().map(|edge| self.side_way(edge));
                self.end_with(Exit::Branch { then, otherwise });
                if self.plan.function.ends_in_decision(self.block) {
                    self.code.blocks[self.label].role = Role::Decision;
                }
            }
            Terminator::Switch { cases, edges, .. } => {
                self.stack.push(None);
                let targets: Vec<Label> = edges.iter().map(|edge| self.side_way(edge)).collect();
                let default = targets[cases.len()];
                let mut cases = cases.iter().copied().zip(targets).collect();
                let share = self.test_common_cases(&mut cases, edges);
                self.dispatch(cases, default, share * self.dispatch_frequency());
            }
            Terminator::Return(values) => self.give_back(values),
            Terminator::Unreachable => {
                let block = &self.code.blocks[self.label];
                if block.exit == Exit::None
                    && !block.items.last().is_some_and(
                        |item| matches!(item.instr, Instr::Op(opcode) if opcode.halts()),
                    )
                {
                    self.emit(Instr::Op(Opcode::Invalid));
                }
            }
        }
    }

    fn exit_cost(&self, terminator: &Terminator, stack: &Stack) -> f32 {
        let plan = self.plan;
        let of_edge = |edge: &Edge| {
            let offered = || {
                self.arrivals[edge.target]
                    .first()
                    .map(|first| self.own_layout(&first.stack, first.edge, true))
            };
            let layout = match &self.starts[edge.target] {
                Some(start) => start.1.clone(),
                None if plan.takes_junk[edge.target] && !plan.cfg.is_loop_header(edge.target) => {
                    self.own_layout(stack, edge, false)
                }
                None => offered().unwrap_or_else(|| self.own_layout(stack, edge, true)),
            };
            let weight = (plan.frequencies[edge.target] / plan.frequencies[self.block]).min(1.0);
            self.shuffle_cost(stack, &self.passed(edge, &layout)) * (0.5 + 0.5 * weight)
                + 0.05 * layout.len() as f32
        };
        match terminator {
            Terminator::Return(values) => self.return_cost(stack, values),
            Terminator::Switch { .. } => 0.0,
            _ => terminator.edges().iter().map(of_edge).sum(),
        }
    }

    /// The label at which one of several edges starts. It leaves the current block and stack as they are.
    fn side_way(&mut self, edge: &'w Edge) -> Label {
        let label = self.label;
        let stack = self.stack.clone();
        let way = self.code.new_block(
            (self.plan.frequencies[edge.target] * self.plan.function.frequency)
                .min(self.frequency()),
        );
        self.label = way;
        self.follow(edge);
        (self.label, self.stack) = (label, stack);
        way
    }

    fn follow(&mut self, edge: &'w Edge) {
        let arrival = Arrival {
            label: self.label,
            stack: std::mem::take(&mut self.stack),
            forgotten: self.forgotten,
            edge,
            origin: self.origin,
        };
        match self.starts[edge.target].clone() {
            Some((label, layout)) => self.connect(arrival, label, &layout),
            None => self.arrivals[edge.target].push(arrival),
        }
    }

    /// Decides the stack that a block starts with, and completes the edges that lead to it.
    pub(super) fn admit(&mut self, block: Block) {
        let plan = self.plan;
        let mut arrivals = std::mem::take(&mut self.arrivals[block]);
        let is_loop = plan.cfg.is_loop_header(block);
        if arrivals.len() > 1
            && !is_loop
            && plan.takes_junk[block]
            && plan.function.blocks[block].params.is_empty()
            && plan.live_in[block].is_empty()
            && arrivals
                .iter()
                .all(|arrival| arrival.forgotten + arrival.stack.len() <= MAX_JUNK)
        {
            for arrival in &mut arrivals {
                arrival.forgotten += arrival.stack.len();
                arrival.stack.clear();
            }
        }
        self.forgotten = arrivals
            .iter()
            .map(|arrival| arrival.forgotten)
            .max()
            .unwrap_or(0);
        let weight = |arrival: &Arrival| {
            plan.options
                .cost
                .price(1.0, 3.0, self.code.blocks[arrival.label].frequency)
        };
        arrivals.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        let total = |layout: &Vec<Slot>| {
            let junk = layout.iter().filter(|slot| slot.is_none()).count() as f32;
            let moving: f32 = arrivals
                .iter()
                .map(|it| weight(it) * self.shuffle_cost(&it.stack, &self.passed(it.edge, layout)))
                .sum();
            moving
                + junk
                    * plan.options.cost.price(
                        1.0,
                        3.0,
                        plan.frequencies[block] * plan.function.frequency,
                    )
                    * if plan.takes_junk[block] { 0.2 } else { 1.5 }
        };
        let layout = match &arrivals[..] {
            [only] => self.own_layout(&only.stack, only.edge, is_loop),
            all => {
                let offers = all.iter().take(MAX_OFFERS).flat_map(|it| {
                    [true, is_loop]
                        .map(|without_junk| self.own_layout(&it.stack, it.edge, without_junk))
                });
                offers
                    .map(|layout| (total(&layout), layout))
                    .min_by(|a, b| a.0.total_cmp(&b.0))
                    .expect("an edge has led to the block")
                    .1
            }
        };
        let label = self
            .code
            .new_block(plan.frequencies[block] * plan.function.frequency);
        for arrival in arrivals {
            self.connect(arrival, label, &layout);
        }
        self.starts[block] = Some((label, layout));
    }

    fn connect(&mut self, arrival: Arrival, label: Label, layout: &[Slot]) {
        (self.label, self.stack, self.origin) = (arrival.label, arrival.stack, arrival.origin);
        self.store_arguments(arrival.edge);
        self.shuffle(&self.passed(arrival.edge, layout));
        self.end_with(Exit::Goto(label));
    }

    /// A layout of an edge's target, with arguments in the place of parameters.
    fn passed(&self, edge: &Edge, layout: &[Slot]) -> Stack {
        let parameters = &self.plan.function.blocks[edge.target].params;
        let argument = |value: Value| {
            parameters
                .iter()
                .position(|&parameter| parameter == value)
                .map_or(value, |index| edge.args[index])
        };
        layout.iter().map(|slot| slot.map(argument)).collect()
    }

    /// Passes the arguments of spilled parameters, as a parallel move.
    fn store_arguments(&mut self, edge: &Edge) {
        if self.spilled.is_empty() {
            return;
        }
        let parameters = &self.plan.function.blocks[edge.target].params;
        let moves: Vec<(Value, Value)> = parameters
            .iter()
            .copied()
            .zip(edge.args.iter().copied())
            .filter(|&(to, from)| self.is_spilled(to) && to != from)
            .collect();
        // A parameter that stays on the stack reads its argument only afterwards, so it must join the move.
        let overwritten: FxHashSet<Value> = moves.iter().map(|&(to, _)| to).collect();
        for (&to, from) in parameters.iter().zip(&edge.args) {
            if overwritten.contains(from) {
                self.spilled.insert(to);
            }
        }
        for transfer in parallel_move::sequence(&moves) {
            match transfer {
                Transfer::Push(value) => self.push(value),
                Transfer::Store(value) => self.store_to(value),
            }
        }
    }

    /// The stack as near to a given one as the edge's target allows: its live values and parameters, each once.
    fn own_layout(&self, stack: &[Slot], edge: &Edge, without_junk: bool) -> Vec<Slot> {
        let parameters = &self.plan.function.blocks[edge.target].params;
        let live = &self.plan.live_in[edge.target];
        let mut layout: Vec<Slot> = vec![None; stack.len()];
        let mut unplaced: Vec<(Value, Value)> = parameters
            .iter()
            .copied()
            .zip(edge.args.iter().copied())
            .filter(|pair| !self.is_spilled(pair.0))
            .collect();
        let mut placed = FixedBitSet::with_capacity(live.len());
        for (index, value) in stack
            .iter()
            .enumerate()
            .rev()
            .filter_map(|(index, slot)| Some((index, (*slot)?)))
        {
            layout[index] = if let Ok(position) = live.binary_search(&value)
                && !self.is_spilled(value)
                && !placed.put(position)
            {
                Some(value)
            } else {
                unplaced
                    .iter()
                    .position(|pair| pair.1 == value)
                    .map(|at| unplaced.remove(at).0)
            };
        }
        // Junk that lies too deep to reach stays.
        while without_junk
            && let Some(hole) = layout
                .iter()
                .rev()
                .take(self.reach() + 1)
                .position(Option::is_none)
        {
            layout.swap_remove(layout.len() - 1 - hole);
        }
        layout.extend(unplaced.iter().map(|pair| Some(pair.0)));
        layout
    }
}
