//! Lowers a switch, such as a contract's dispatcher, to comparisons and jump tables.
//!
//! The operand is on top of the stack and stays there, so every path leaves the same stack.
//!
//! # Algorithm
//!
//! The cost model chooses among three forms:
//!
//! - A *linear search* compares the operand with each case in turn.
//! - A *binary search* halves the sorted cases for as long as the gas that this saves is worth the
//!   bytes of the extra comparison. Each part that is left gets a linear search.
//! - A *jump table* is indexed by a few neighbouring bits of the operand, as a hash table would be.
//!   Each entry leads to a linear search of the cases that have those bits, its *bucket*. All
//!   choices of bits are priced ([`pricing`]), and the cheapest is taken.
//!
//! The prices weigh each case by how often it is taken, so a hot case tends to get a bucket to
//! itself, and a linear search tests it first. With a profile, the hottest few cases may be tested
//! before any of these forms.
//!
//! # Example
//!
//! ```text
//! cases 0x10 0x21 0x32 0x42, with a table on bits 0 and 1:
//!
//! index 0:  DUP1 PUSH 0x10 EQ JUMPI, then the default
//! index 1:  DUP1 PUSH 0x21 EQ JUMPI, then the default
//! index 2:  DUP1 PUSH 0x32 EQ JUMPI, DUP1 PUSH 0x42 EQ JUMPI, then the default
//! index 3:  the default
//! ```

mod pricing;

use ferrosol_ir::tuning::backend::{
    DISPATCH_WEIGHT, MAX_PEELED_CASES, MIN_PROFILED_DISPATCH_FREQUENCY,
};
use ferrosol_ir::{Edge, Failure, Module, Op, Opcode, U256};

use self::pricing::{COMPARISON_GAS, SwitchCase, SwitchPricer, total_frequency};
use super::Scheduler;
use crate::asm::{Exit, Instr, JumpTable, Label};

impl Scheduler<'_> {
    /// Emits a switch. `targets` has a label for each of `edges`, and the default comes last.
    pub(super) fn emit_switch(&mut self, words: &[U256], edges: &[Edge], targets: &[Label]) {
        let plan = self.plan;
        let default = targets[words.len()];
        let mut cases = Vec::with_capacity(words.len());
        for (index, &word) in words.iter().enumerate() {
            cases.push(SwitchCase {
                word,
                target: targets[index],
                frequency: self.case_frequency(&edges[index], words.len()),
            });
        }
        cases.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));

        let default_op = self.last_op(&edges[words.len()]);
        let pricer = SwitchPricer {
            options: plan.options,
            joins_guards: plan.options.optimize
                && plan.id == Module::ENTRY
                && default_op == Some(Op::Fail(Failure::Empty)),
        };
        if self.is_profiled() {
            self.peel_hot_cases(&mut cases, pricer);
        }
        match pricer.best_table(&cases) {
            Some((_, table)) => self.emit_table(table, &cases, default),
            None => self.emit_search(&cases, default, pricer),
        }
    }

    /// Whether the function has the counts of a profile. An estimate has none for spans.
    fn is_profiled(&self) -> bool {
        let counts = self.plan.function.counts.as_ref();
        counts.is_some_and(|counts| !counts.spans.is_empty())
    }

    /// How often the case that leaves by `edge` is taken in one call of the contract.
    fn case_frequency(&self, edge: &Edge, case_count: usize) -> f32 {
        let plan = self.plan;
        let mut frequency = self.frequency();
        if self.is_profiled() {
            // Every call in a profile has paid for the dispatcher, so that is the last place to
            // save bytes in.
            if plan.id == Module::ENTRY {
                frequency = frequency.max(MIN_PROFILED_DISPATCH_FREQUENCY);
            }
            return frequency * plan.edge_probability(self.block, edge);
        }
        if !plan.options.optimize {
            // A contract with more entry points is called more often in all, as the optimizer too
            // assumes.
            let count = case_count as f32;
            let is_dispatcher = plan.id == Module::ENTRY;
            return frequency / if is_dispatcher { count.sqrt() } else { count };
        }
        match self.last_op(edge) {
            // The optimizer has estimated how popular each entry point is.
            Some(Op::Call(callee)) if plan.callees[callee].is_entry_point => {
                DISPATCH_WEIGHT * self.code.blocks[Label::of_function(callee)].frequency
            }
            _ => frequency * plan.edge_probability(self.block, edge),
        }
    }

    /// The operation of the last instruction in the target of `edge`.
    fn last_op(&self, edge: &Edge) -> Option<Op> {
        let last = self.plan.function.block_insts(edge.target).next_back();
        last.map(|inst| inst.op)
    }

    /// Emits tests for the cases that are hot enough to come first, and removes them from `cases`.
    fn peel_hot_cases(&mut self, cases: &mut Vec<SwitchCase>, pricer: SwitchPricer) {
        let price_of_peeling = |&count: &usize| {
            let comparisons: f32 = (0..count).map(|i| total_frequency(&cases[i..])).sum();
            pricer.price(0.0, COMPARISON_GAS * comparisons) + pricer.best_price(&cases[count..])
        };
        let counts = 0..=cases.len().min(MAX_PEELED_CASES);
        let (_, count) = crate::cheapest(counts, price_of_peeling).expect("zero is a candidate");
        self.emit_equality_tests(cases, count);
        cases.drain(..count);
    }

    /// Emits the search of each bucket, and ends the current block with the jump through `table`.
    fn emit_table(&mut self, mut table: JumpTable, cases: &[SwitchCase], default: Label) {
        let mut buckets = vec![Vec::new(); table.entry_count()];
        for &case in cases {
            buckets[table.index_of(case.word)].push(case);
        }

        let start = self.label;
        for bucket in &buckets {
            if bucket.is_empty() {
                table.targets.push(default);
            } else {
                self.label = self.code.new_block(total_frequency(bucket));
                table.targets.push(self.label);
                self.emit_linear_search(bucket, default);
            }
        }

        self.label = start;
        self.emit(Instr::JumpTable(self.code.tables.len() as u32));
        self.code.tables.push(table);
    }

    /// Emits a binary search while that pays, and then a linear one.
    fn emit_search(&mut self, cases: &[SwitchCase], default: Label, pricer: SwitchPricer) {
        let Some(halves) = pricer.halve(cases) else {
            self.emit_linear_search(cases, default);
            return;
        };
        let lower_label = self.code.new_block(total_frequency(&halves.lower));
        let upper_frequency = total_frequency(&halves.upper);
        self.emit_comparison(halves.pivot, Opcode::Gt, lower_label, upper_frequency);
        self.emit_search(&halves.upper, default, pricer);
        self.label = lower_label;
        self.emit_search(&halves.lower, default, pricer);
    }

    fn emit_linear_search(&mut self, cases: &[SwitchCase], default: Label) {
        self.emit_equality_tests(cases, cases.len());
        self.code.blocks[self.label].frequency = self.code.blocks[default].frequency;
        self.set_exit(Exit::Goto(default));
    }

    /// Compares the operand with each of the first `count` cases in turn.
    fn emit_equality_tests(&mut self, cases: &[SwitchCase], count: usize) {
        let mut remaining = total_frequency(cases);
        for case in &cases[..count] {
            remaining = (remaining - case.frequency).max(0.0);
            self.emit_comparison(case.word, Opcode::Eq, case.target, remaining);
        }
    }

    /// Branches to `then` if `opcode(word, operand)` holds, and otherwise goes on in a new block,
    /// which has this `frequency`.
    fn emit_comparison(&mut self, word: U256, opcode: Opcode, then: Label, frequency: f32) {
        self.emit(Instr::Dup(1));
        if word.is_zero() && opcode == Opcode::Eq {
            self.emit(Instr::Op(Opcode::IsZero));
        } else {
            self.emit_constant(word);
            self.emit(Instr::Op(opcode));
        }
        let otherwise = self.code.new_block(frequency);
        self.set_exit(Exit::Branch { then, otherwise });
        self.label = otherwise;
    }
}
