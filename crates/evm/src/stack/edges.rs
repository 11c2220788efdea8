//! Terminators. The first edge into a block decides the stack that it starts with; the others shuffle to that.

use ferrosol_ir::{Edge, Opcode, Terminator, U256, Value};

use super::{Slot, Walker};
use crate::asm::{Exit, Instr, Label};

/// What one comparison of a switch takes.
const TEST_BYTES: f32 = 12.0;
const TEST_GAS: f32 = 22.0;

impl Walker<'_> {
    pub(super) fn terminator(&mut self) {
        let data = &self.plan.function.blocks[self.block];
        if data.terminator != Terminator::Unreachable {
            self.stand_for(data.origin);
        }
        match &data.terminator {
            Terminator::Jump(edge) => {
                let target = self.follow(edge, true);
                self.end_with(Exit::Goto(target));
            }
            Terminator::Branch { condition, edges } => {
                self.drop_junk();
                self.take_operands(&[*condition], false);
                let [then, otherwise] = edges.each_ref().map(|edge| self.side_way(edge));
                self.end_with(Exit::Branch { then, otherwise });
            }
            Terminator::Switch { value, cases, edges } => {
                self.take_operands(&[*value], false);
                self.stack.push(None);
                let mut targets: Vec<(U256, Label)> =
                    cases.iter().zip(edges).map(|(&case, edge)| (case, self.side_way(edge))).collect();
                let default = self.side_way(&edges[cases.len()]);
                if self.splits(targets.len()) {
                    targets.sort_unstable();
                }
                self.search(&targets, default, self.frequency());
            }
            Terminator::Return(values) => self.give_back(values),
            Terminator::Unreachable => {
                let block = &self.code.blocks[self.label];
                if block.exit == Exit::None
                    && !block.items.last().is_some_and(|item| matches!(item.instr, Instr::Op(opcode) if opcode.halts()))
                {
                    self.emit(Instr::Op(Opcode::Invalid));
                }
            }
        }
    }

    /// Whether halving so many cases saves more than its own test costs.
    fn splits(&self, count: usize) -> bool {
        self.plan.options.cost.price(TEST_BYTES, TEST_GAS * (1.0 - count as f32 / 4.0), self.frequency()) < 0.0
    }

    /// Finds the case of the value on top, which stays there.
    fn search(&mut self, cases: &[(U256, Label)], default: Label, frequency: f32) {
        let test = |walker: &mut Self, word: U256, opcode: Opcode, then: Label| {
            walker.emit(Instr::Dup(1));
            if !(word.is_zero() && opcode == Opcode::Eq) {
                walker.push_constant(word);
            }
            walker.emit(Instr::Op(if word.is_zero() && opcode == Opcode::Eq { Opcode::IsZero } else { opcode }));
            let otherwise = walker.code.new_block(frequency / 2.0);
            walker.end_with(Exit::Branch { then, otherwise });
            walker.label = otherwise;
        };
        if !self.splits(cases.len()) {
            cases.iter().for_each(|&(case, target)| test(self, case, Opcode::Eq, target));
            self.code.blocks[self.label].frequency = self.code.blocks[default].frequency;
            return self.end_with(Exit::Goto(default));
        }
        let ((lower, upper), below) = (cases.split_at(cases.len() / 2), self.code.new_block(frequency / 2.0));
        test(self, upper[0].0, Opcode::Gt, below);
        self.search(upper, default, frequency / 2.0);
        self.label = below;
        self.search(lower, default, frequency / 2.0);
    }

    /// The label at which one of several edges starts. It leaves the current block and stack as they are.
    fn side_way(&mut self, edge: &Edge) -> Label {
        let (label, stack) = (self.label, self.stack.clone());
        let frequency = (self.plan.frequencies[edge.target] * self.plan.function.frequency).min(self.frequency());
        let way = self.code.new_block(frequency);
        self.label = way;
        let target = self.follow(edge, false);
        self.end_with(Exit::Goto(target));
        (self.label, self.stack) = (label, stack);
        if self.code.blocks[way].items.is_empty() { target } else { way }
    }

    /// Makes the stack fit the edge's target, and gives its label.
    fn follow(&mut self, edge: &Edge, is_only: bool) -> Label {
        let plan = self.plan;
        let (parameters, live) = (&plan.function.blocks[edge.target].params, &plan.live_in[edge.target]);
        let is_join = plan.cfg.predecessors(edge.target).len() > 1;
        let is_loop = plan.cfg.is_loop_header(edge.target);
        let takes_anything =
            is_join && !is_loop && plan.takes_junk[edge.target] && parameters.is_empty() && live.is_empty();
        if takes_anything {
            self.stack.clear();
        }
        self.store_arguments(edge);
        let (label, layout) = match self.starts[edge.target].take() {
            Some(start) => start,
            None => {
                let label = self.code.new_block(plan.frequencies[edge.target] * plan.function.frequency);
                (label, self.first_layout(edge, is_loop || is_join && is_only))
            }
        };
        let passed = |slot: &Slot| {
            slot.map(|value| {
                parameters.iter().position(|&parameter| parameter == value).map_or(value, |index| edge.args[index])
            })
        };
        let target: Vec<Slot> = layout.iter().map(passed).collect();
        self.shuffle(&target);
        self.starts[edge.target] = Some((label, layout));
        label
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
        for (&to, from) in parameters.iter().zip(&edge.args) {
            if moves.iter().any(|(overwritten, _)| overwritten == from) {
                self.spilled.insert(to);
            }
        }
        let (later, at_once): (Vec<_>, Vec<_>) = moves.into_iter().partition(|(to, _)| edge.args.contains(to));
        for &(to, from) in &at_once {
            self.push(from);
            self.store_to(to);
        }
        later.iter().for_each(|&(_, from)| self.push(from));
        later.iter().rev().for_each(|&(to, _)| self.store_to(to));
    }

    /// The stack as near to the current one as the target allows: its live values and parameters, each once.
    fn first_layout(&self, edge: &Edge, without_junk: bool) -> Vec<Slot> {
        let (parameters, live) = (&self.plan.function.blocks[edge.target].params, &self.plan.live_in[edge.target]);
        let mut layout: Vec<Slot> = vec![None; self.stack.len()];
        let mut unplaced: Vec<(Value, Value)> =
            parameters.iter().copied().zip(edge.args.iter().copied()).filter(|pair| !self.is_spilled(pair.0)).collect();
        for (index, value) in self.stack.iter().enumerate().rev().filter_map(|(index, slot)| Some((index, (*slot)?))) {
            layout[index] = if live.binary_search(&value).is_ok()
                && !self.is_spilled(value)
                && !layout[index..].contains(&Some(value))
            {
                Some(value)
            } else {
                unplaced.iter().position(|pair| pair.1 == value).map(|at| unplaced.remove(at).0)
            };
        }
        // Junk that lies too deep to reach stays.
        while without_junk && let Some(hole) = layout.iter().rev().take(self.reach() + 1).position(Option::is_none) {
            layout.swap_remove(layout.len() - 1 - hole);
        }
        layout.extend(unplaced.iter().map(|pair| Some(pair.0)));
        layout
    }
}
