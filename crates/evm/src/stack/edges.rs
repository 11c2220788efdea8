//! Emits terminators, and chooses the layout that each block starts with.
//!
//! All edges into a block must leave the same stack. This is the stack machine's form of leaving
//! SSA: a block parameter is a position in the layout, and each edge puts its argument there.
//!
//! # Algorithm
//!
//! An edge into a block that has no layout yet is put aside as a [`PendingEdge`]. Blocks are
//! visited in reverse postorder, so all forward edges into a block are pending when its turn comes.
//!
//! 1. Each of the hottest few edges offers the layout that is nearest to its own stack, both with
//!    its junk and without. A loop header is only offered layouts without junk.
//! 2. Each offer is priced: the shuffles that all edges would need, weighted by how often they run,
//!    plus a charge for its junk. The cheapest wins.
//! 3. Each edge gets its shuffle and its jump. A back edge comes later, and shuffles to the layout
//!    that its header already has. If another layout would have suited it better, it leaves that as
//!    a [`LayoutHint`] for a further walk.
//!
//! Every edge of a branch or a switch is split, so that its shuffle has a block to go in. Later
//! passes remove the blocks that stay empty.
//!
//! # Example
//!
//! `join` has the parameter `p`, and `x` is live into it. `_` is junk.
//!
//! ```text
//! edge            its stack   its offers       its shuffle if `x p` wins
//! jump join(a)    x a         x p              none
//! jump join(b)    b t x       p x  or  p _ x   SWAP2 SWAP1 POP
//! ```

use std::collections::BTreeMap;

use ferrosol_ir::tuning::backend::{
    COLD_EDGE_WEIGHT, DECISIVE_EDGE_RATIO, JUNK_COST, LAYOUT_WORD_COST, MAX_JUNK_WORDS,
    MAX_LAYOUT_OFFERS, TOLERATED_JUNK_COST,
};
use ferrosol_ir::{Block, Edge, Opcode, Terminator, Value};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::parallel_move::{self, MoveStep, ParameterMove};
use super::steps::SearchStep;
use super::{Scheduler, Stack, StackWord};
use crate::asm::{BlockRole, BlockStart, Exit, Instr, Label};
use crate::bytecode::SourceMapEntry;

/// An edge whose shuffle and jump are yet to be emitted, with the scheduler's state at its start.
pub(super) struct PendingEdge<'f> {
    edge: &'f Edge,
    /// The block of stack code that the shuffle will be appended to.
    label: Label,
    stack: Vec<StackWord>,
    /// As in [`Scheduler::abandoned_words`].
    abandoned_words: usize,
    location: SourceMapEntry,
}

/// For some loop headers, the layout that would have suited the hottest back edge.
pub(super) type LayoutHints = BTreeMap<Block, LayoutHint>;

#[derive(Clone)]
pub(super) struct LayoutHint {
    layout: Vec<StackWord>,
    /// The price of the moves that the back edge would not have needed with that layout.
    saving: f32,
}

pub(super) fn total_saving(hints: &LayoutHints) -> f32 {
    hints.values().map(|hint| hint.saving).sum()
}

/// What a layout does with the dead words of the stack that it is derived from.
#[derive(Clone, Copy, PartialEq)]
enum JunkHandling {
    Keep,
    Remove,
}

// Terminators.
impl<'a> Scheduler<'a> {
    /// Emits the steps of the current block, and then its terminator.
    pub(super) fn emit_block(&mut self, steps: &[SearchStep<'a>]) {
        let block = &self.plan.function.blocks[self.block];
        self.schedule(steps, |scheduler, stack| {
            scheduler.exit_cost(&block.terminator, stack)
        });

        if block.terminator != Terminator::Unreachable {
            self.set_location(block.origin);
        }
        match &block.terminator {
            Terminator::Jump(edge) => self.leave_by(edge),
            Terminator::Branch { edges, .. } => self.emit_branch(edges),
            Terminator::Switch { cases, edges, .. } => {
                // Unlike a branch, a switch leaves its operand on the stack, as junk.
                self.stack.push(None);
                let targets: Vec<Label> = edges.iter().map(|edge| self.split_edge(edge)).collect();
                self.emit_switch(cases, edges, &targets);
            }
            Terminator::Return(values) => self.emit_return(values),
            Terminator::Unreachable => self.emit_unreachable(),
        }
    }

    fn emit_branch(&mut self, edges: &'a [Edge; 2]) {
        let then = self.split_edge(&edges[0]);
        let otherwise = self.split_edge(&edges[1]);
        self.set_exit(Exit::Branch { then, otherwise });
        if self.plan.function.ends_in_decision(self.block) {
            self.set_role(BlockRole::Decision);
        }
    }

    /// Emits `INVALID`, unless the code has already halted or jumped away.
    fn emit_unreachable(&mut self) {
        let block = &self.code.blocks[self.label];
        let has_halted = matches!(block.last_instr(), Some(Instr::Op(opcode)) if opcode.halts());
        if block.exit == Exit::None && !has_halted {
            self.emit(Instr::Op(Opcode::Invalid));
        }
    }

    /// Gives one of several edges a block of its own, and returns the label of that. The current
    /// block and stack stay as they are.
    fn split_edge(&mut self, edge: &'a Edge) -> Label {
        let source_label = self.label;
        let source_stack = self.stack.clone();
        let frequency = self.plan.frequency_of(edge.target).min(self.frequency());
        let edge_label = self.code.new_block(frequency);

        self.label = edge_label;
        self.leave_by(edge);

        self.label = source_label;
        self.stack = source_stack;
        edge_label
    }

    /// Completes an edge at once if its target has a layout, and otherwise leaves it pending.
    fn leave_by(&mut self, edge: &'a Edge) {
        let pending = PendingEdge {
            edge,
            label: self.label,
            stack: std::mem::take(&mut self.stack),
            abandoned_words: self.abandoned_words,
            location: self.location,
        };
        match self.starts[edge.target].clone() {
            Some(start) => {
                self.recommend_layout(&pending, &start.stack);
                self.complete_edge(pending, &start);
            }
            None => self.pending_edges[edge.target].push(pending),
        }
    }

    /// Records the layout that is nearest to the stack of a back edge, if that beats `layout`.
    fn recommend_layout(&mut self, back_edge: &PendingEdge, layout: &[StackWord]) {
        if self.plan.replanning_walks() == 0 {
            return;
        }
        let PendingEdge { edge, stack, .. } = back_edge;
        let cost = |layout| self.shuffle_cost(stack, &self.substitute_arguments(edge, layout));
        let nearest = self.nearest_layout(stack, edge, JunkHandling::Remove);
        let saving = (cost(layout) - cost(&nearest)) * self.move_price(back_edge);
        let known = self.new_hints.get(&edge.target);
        if saving > known.map_or(0.0, |hint| hint.saving) {
            let layout = nearest;
            self.new_hints
                .insert(edge.target, LayoutHint { layout, saving });
        }
    }

    /// Estimates the cost of the moves that leaving the current block with `stack` would take.
    fn exit_cost(&self, terminator: &Terminator, stack: &Stack) -> f32 {
        match terminator {
            Terminator::Return(values) => self.return_cost(stack, values),
            Terminator::Switch { .. } => 0.0,
            _ => {
                let edges = terminator.edges().iter();
                edges.map(|edge| self.edge_cost(edge, stack)).sum()
            }
        }
    }

    /// Guesses the layout that the target of an edge will have, and prices the shuffle to it.
    fn edge_cost(&self, edge: &Edge, stack: &Stack) -> f32 {
        let layout = if let Some(start) = &self.starts[edge.target] {
            start.stack.clone()
        } else if self.plan.accepts_any_stack(edge.target) {
            self.nearest_layout(stack, edge, JunkHandling::Keep)
        } else if let Some(hint) = self.hints.get(&edge.target) {
            hint.layout.clone()
        } else if let Some(rival) = self.decisive_edge(edge) {
            self.nearest_layout(&rival.stack, rival.edge, JunkHandling::Remove)
        } else {
            self.nearest_layout(stack, edge, JunkHandling::Remove)
        };

        let probability = self.plan.edge_probability(self.block, edge);
        let weight = COLD_EDGE_WEIGHT + (1.0 - COLD_EDGE_WEIGHT) * probability;
        let shuffle_cost = self.shuffle_cost(stack, &self.substitute_arguments(edge, &layout));
        shuffle_cost * weight + LAYOUT_WORD_COST * layout.len() as f32
    }

    /// The hottest of the first edges that wait for the target of `edge`, unless `edge` is so much
    /// hotter that it will decide the layout itself.
    fn decisive_edge(&self, edge: &Edge) -> Option<&PendingEdge<'a>> {
        let rivals = self.pending_edges[edge.target]
            .iter()
            .take(MAX_LAYOUT_OFFERS);
        let (_, hottest) = crate::cheapest(rivals, |rival| -self.move_price(rival))?;
        let frequency = self.plan.frequency_of(edge.target).min(self.frequency());
        let own_price = self.plan.options.instruction_price(frequency);
        (own_price <= DECISIVE_EDGE_RATIO * self.move_price(hottest)).then_some(hottest)
    }
}

// Layouts.
impl Scheduler<'_> {
    /// Chooses the layout of a block, and completes the edges that have waited for it.
    pub(super) fn choose_block_start(&mut self, block: Block) {
        let mut edges = std::mem::take(&mut self.pending_edges[block]);
        if self.can_abandon_stacks(block, &edges) {
            for edge in &mut edges {
                edge.abandoned_words += edge.stack.len();
                edge.stack.clear();
            }
        }
        let abandoned_words = edges.iter().map(|edge| edge.abandoned_words);
        self.abandoned_words = abandoned_words.max().unwrap_or(0);

        edges.sort_by(|a, b| self.move_price(b).total_cmp(&self.move_price(a)));
        let start = BlockStart {
            stack: self.cheapest_layout(block, &edges),
            label: self.code.new_block(self.plan.frequency_of(block)),
        };
        for edge in edges {
            self.complete_edge(edge, &start);
        }
        self.starts[block] = Some(start);
    }

    /// Whether the edges into a join need not agree at all, because it reads nothing from the stack
    /// and never has to clear it.
    fn can_abandon_stacks(&self, block: Block, edges: &[PendingEdge]) -> bool {
        let plan = self.plan;
        let is_low = |edge: &PendingEdge| edge.abandoned_words + edge.stack.len() <= MAX_JUNK_WORDS;
        edges.len() > 1
            && plan.accepts_any_stack(block)
            && plan.function.blocks[block].params.is_empty()
            && plan.live_in[block].is_empty()
            && edges.iter().all(is_low)
    }

    /// The price of one move on an edge, by the cost model.
    fn move_price(&self, edge: &PendingEdge) -> f32 {
        let frequency = self.code.blocks[edge.label].frequency;
        self.plan.options.instruction_price(frequency)
    }

    /// Picks the cheapest of the layouts that the edges offer. The hottest edge comes first.
    fn cheapest_layout(&self, block: Block, edges: &[PendingEdge]) -> Vec<StackWord> {
        if let Some(hint) = self.hints.get(&block) {
            return hint.layout.clone();
        }
        // Junk in a loop would be in the way in every iteration.
        let lazy_handling = if self.plan.cfg.is_loop_header(block) {
            JunkHandling::Remove
        } else {
            JunkHandling::Keep
        };
        if let [only] = edges {
            return self.nearest_layout(&only.stack, only.edge, lazy_handling);
        }

        let offers = edges.iter().take(MAX_LAYOUT_OFFERS).flat_map(|pending| {
            [JunkHandling::Remove, lazy_handling]
                .map(|junk| self.nearest_layout(&pending.stack, pending.edge, junk))
        });
        let (_, layout) = crate::cheapest(offers, |layout| self.layout_price(block, layout, edges))
            .expect("an edge leads to the block");
        layout
    }

    /// The price of all the shuffles that a layout needs, and of the junk that it keeps.
    fn layout_price(&self, block: Block, layout: &[StackWord], edges: &[PendingEdge]) -> f32 {
        let plan = self.plan;
        let shuffle_price = |pending: &PendingEdge| {
            let target = self.substitute_arguments(pending.edge, layout);
            self.move_price(pending) * self.shuffle_cost(&pending.stack, &target)
        };
        let shuffles: f32 = edges.iter().map(shuffle_price).sum();

        let junk_words = layout.iter().filter(|word| word.is_none()).count() as f32;
        let move_price = plan.options.instruction_price(plan.frequency_of(block));
        let junk_cost = if plan.tolerates_junk[block] {
            TOLERATED_JUNK_COST
        } else {
            JUNK_COST
        };
        shuffles + junk_words * move_price * junk_cost
    }

    /// The layout for the target of `edge` that is nearest to `stack`. It has each live value and
    /// each parameter once, unless that is spilled.
    fn nearest_layout(
        &self,
        stack: &[StackWord],
        edge: &Edge,
        junk: JunkHandling,
    ) -> Vec<StackWord> {
        let live = &self.plan.live_in[edge.target];
        let mut placed_live = FixedBitSet::with_capacity(live.len());
        let mut unplaced: Vec<ParameterMove> = self
            .assignments(edge)
            .filter(|assignment| !self.is_spilled(assignment.target))
            .collect();

        // The topmost copy of a live value stays. Any other word may become a parameter.
        let mut layout: Vec<StackWord> = vec![None; stack.len()];
        for (position, &word) in stack.iter().enumerate().rev() {
            let Some(value) = word else {
                continue;
            };
            if let Ok(live_index) = live.binary_search(&value)
                && !self.is_spilled(value)
                && !placed_live.contains(live_index)
            {
                placed_live.insert(live_index);
                layout[position] = Some(value);
            } else if let Some(index) = unplaced.iter().position(|open| open.source == value) {
                layout[position] = Some(unplaced.remove(index).target);
            }
        }

        if junk == JunkHandling::Remove {
            self.fill_holes_from_top(&mut layout);
        }
        layout.extend(unplaced.iter().map(|assignment| Some(assignment.target)));
        layout
    }

    /// Removes junk as `SWAP` and `POP` would. Junk that lies too deep to reach stays.
    fn fill_holes_from_top(&self, layout: &mut Vec<StackWord>) {
        loop {
            let mut within_reach = layout.iter().rev().take(self.reach() + 1);
            let Some(depth) = within_reach.position(Option::is_none) else {
                return;
            };
            layout.swap_remove(layout.len() - 1 - depth);
        }
    }
}

// The code on an edge.
impl<'a> Scheduler<'a> {
    /// Emits the spill stores, the shuffle and the jump of an edge.
    fn complete_edge(&mut self, pending: PendingEdge, start: &BlockStart) {
        self.label = pending.label;
        self.stack = pending.stack;
        self.location = pending.location;
        self.store_spilled_arguments(pending.edge);
        self.emit_shuffle(&self.substitute_arguments(pending.edge, &start.stack));
        self.set_exit(Exit::Goto(start.label));
    }

    /// Pairs each parameter of an edge's target with its argument.
    fn assignments<'e>(&self, edge: &'e Edge) -> impl Iterator<Item = ParameterMove> + use<'a, 'e> {
        let parameters = &self.plan.function.blocks[edge.target].params;
        let pairs = parameters.iter().zip(&edge.args);
        pairs.map(|(&target, &source)| ParameterMove { target, source })
    }

    /// The stack that an edge must leave: its target's layout, with arguments for parameters.
    fn substitute_arguments(&self, edge: &Edge, layout: &[StackWord]) -> Stack {
        let parameters = &self.plan.function.blocks[edge.target].params;
        let substitute = |value: Value| {
            let index = parameters.iter().position(|&parameter| parameter == value);
            index.map_or(value, |index| edge.args[index])
        };
        layout.iter().map(|word| word.map(substitute)).collect()
    }

    /// Stores the arguments of spilled parameters to their slots, as a parallel move.
    fn store_spilled_arguments(&mut self, edge: &Edge) {
        if self.spilled.is_empty() {
            return;
        }
        let stores: Vec<ParameterMove> = self
            .assignments(edge)
            .filter(|store| self.is_spilled(store.target) && store.target != store.source)
            .collect();

        // A parameter on the stack reads its argument only in the shuffle, after the stores. If
        // they overwrite that argument, the parameter is spilled too, and the next walk has it
        // right.
        let overwritten: FxHashSet<Value> = stores.iter().map(|store| store.target).collect();
        for assignment in self.assignments(edge) {
            if overwritten.contains(&assignment.source) {
                self.spilled.insert(assignment.target);
            }
        }

        for step in parallel_move::sequentialize(&stores) {
            match step {
                MoveStep::Push(value) => self.emit_push(value),
                MoveStep::Store(value) => self.emit_spill_store(value),
            }
        }
    }
}
