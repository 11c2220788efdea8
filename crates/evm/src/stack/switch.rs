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
//!   choices of bits are priced, and the cheapest is taken.
//!
//! With a profile, the hottest few cases may be tested before any of these.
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

use ferrosol_ir::tuning::backend::{
    MAX_PEELED_CASES, MAX_TABLE_BITS, MAX_TABLE_SPARE_BITS, MIN_PROFILED_DISPATCH_FREQUENCY,
    MIN_TABLE_BITS, MIN_TABLE_CASES, TABLE_OPERAND_BITS, TYPICAL_CASE_COUNT,
};
use ferrosol_ir::{Edge, Module, Opcode, U256};

use super::Scheduler;
use crate::asm::{Exit, Instr, JumpTable, Label};

/// The size of one step of a binary search: `DUP1 PUSH4 GT PUSH2 JUMPI` and a `JUMPDEST`.
const COMPARISON_BYTES: f32 = 12.0;
/// The gas of `DUP1 PUSH EQ PUSH JUMPI`.
const COMPARISON_GAS: f32 = 22.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SwitchCase {
    word: U256,
    target: Label,
}

// Emitting.
impl Scheduler<'_> {
    /// Emits a switch. `targets` has a label for each of `edges`, and the default comes last.
    pub(super) fn emit_switch(&mut self, words: &[U256], edges: &[Edge], targets: &[Label]) {
        let default = targets[words.len()];
        let mut cases: Vec<SwitchCase> = words
            .iter()
            .zip(targets)
            .map(|(&word, &target)| SwitchCase { word, target })
            .collect();

        let remaining_share = self.peel_hot_cases(&mut cases, edges);
        let frequency = remaining_share * self.switch_frequency();

        // A contract with many functions is called more often in all.
        let popularity = (cases.len() as f32 / TYPICAL_CASE_COUNT).max(1.0);
        if let Some((_, table)) = self.best_table(&cases, frequency * popularity) {
            self.emit_table(table, &cases, default, frequency);
            return;
        }
        if self.should_halve(cases.len(), frequency) {
            cases.sort_unstable();
        }
        self.emit_search(&cases, default, frequency);
    }

    /// How often the switch is taken to run. Every call in a profile has paid for the dispatcher,
    /// so that is the last place to save bytes in.
    fn switch_frequency(&self) -> f32 {
        let is_profiled = self.plan.function.counts.is_some();
        if is_profiled && self.plan.id == Module::ENTRY {
            self.frequency().max(MIN_PROFILED_DISPATCH_FREQUENCY)
        } else {
            self.frequency()
        }
    }

    /// With a profile, emits tests for the cases that are hot enough to come first, and removes
    /// them from `cases`. Returns the share of the runs that get past those tests.
    fn peel_hot_cases(&mut self, cases: &mut Vec<SwitchCase>, edges: &[Edge]) -> f32 {
        let plan = self.plan;
        let frequency = self.switch_frequency();
        if plan.function.counts.is_none() || frequency == 0.0 {
            return 1.0;
        }

        let shares = edges
            .iter()
            .map(|edge| plan.edge_probability(self.block, edge));
        let mut hottest_first: Vec<(f32, SwitchCase)> = shares.zip(cases.drain(..)).collect();
        hottest_first.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        cases.extend(hottest_first.iter().map(|&(_, case)| case));

        // The share of the runs that take none of the first `count` cases.
        let share_after = |count: usize| {
            let taken: f32 = hottest_first[..count].iter().map(|&(share, _)| share).sum();
            (1.0 - taken).max(0.0)
        };
        let price_of_peeling = |&count: &usize| {
            let comparisons: f32 = (0..count).map(share_after).sum();
            self.switch_price(0.0, COMPARISON_GAS * comparisons, frequency)
                + self.best_price(&cases[count..], frequency * share_after(count))
        };
        let counts = 0..=cases.len().min(MAX_PEELED_CASES);
        let (_, count) = crate::cheapest(counts, price_of_peeling).expect("zero is a candidate");

        for (index, case) in cases.drain(..count).enumerate() {
            // A comparison is taken to fail half of the time, which the factor makes up for.
            let test_frequency = 2.0 * frequency * share_after(index + 1);
            self.emit_comparison(case.word, Opcode::Eq, case.target, test_frequency);
        }
        share_after(count)
    }

    /// Emits the search of each bucket, and ends the current block with the jump through `table`.
    fn emit_table(
        &mut self,
        mut table: JumpTable,
        cases: &[SwitchCase],
        default: Label,
        frequency: f32,
    ) {
        let start = self.label;
        let buckets = fill_buckets(cases, &table);
        let bucket_frequency = frequency / buckets.len() as f32;
        for bucket in &buckets {
            if bucket.is_empty() {
                table.targets.push(default);
            } else {
                self.label = self.code.new_block(bucket_frequency);
                table.targets.push(self.label);
                self.emit_linear_search(bucket, default, bucket_frequency);
            }
        }

        self.label = start;
        self.emit(Instr::JumpTable(self.code.tables.len() as u32));
        self.code.tables.push(table);
    }

    /// Emits a binary search while that pays, for which `cases` must be sorted, then a linear one.
    fn emit_search(&mut self, cases: &[SwitchCase], default: Label, frequency: f32) {
        if !self.should_halve(cases.len(), frequency) {
            self.emit_linear_search(cases, default, frequency);
            return;
        }
        let (lower, upper) = cases.split_at(cases.len() / 2);
        let lower_label = self.code.new_block(frequency / 2.0);
        self.emit_comparison(upper[0].word, Opcode::Gt, lower_label, frequency);
        self.emit_search(upper, default, frequency / 2.0);
        self.label = lower_label;
        self.emit_search(lower, default, frequency / 2.0);
    }

    fn emit_linear_search(&mut self, cases: &[SwitchCase], default: Label, frequency: f32) {
        for case in cases {
            self.emit_comparison(case.word, Opcode::Eq, case.target, frequency);
        }
        self.code.blocks[self.label].frequency = self.code.blocks[default].frequency;
        self.set_exit(Exit::Goto(default));
    }

    /// Branches to `then` if `opcode(word, operand)` holds, and otherwise goes on in a new block.
    fn emit_comparison(&mut self, word: U256, opcode: Opcode, then: Label, frequency: f32) {
        self.emit(Instr::Dup(1));
        if word.is_zero() && opcode == Opcode::Eq {
            self.emit(Instr::Op(Opcode::IsZero));
        } else {
            self.emit_constant(word);
            self.emit(Instr::Op(opcode));
        }
        let otherwise = self.code.new_block(frequency / 2.0);
        self.set_exit(Exit::Branch { then, otherwise });
        self.label = otherwise;
    }
}

// Pricing. No price includes the bytes of the comparisons for equality, which every form needs.
impl Scheduler<'_> {
    fn switch_price(&self, bytes: f32, gas: f32, frequency: f32) -> f32 {
        let cost_model = self.plan.options.cost.for_dispatch();
        cost_model.price(bytes, gas, frequency)
    }

    /// The price of the cheapest form for these cases.
    fn best_price(&self, cases: &[SwitchCase], frequency: f32) -> f32 {
        match self.best_table(cases, frequency) {
            Some((price, _)) => price,
            None => self.search_price(cases.len(), frequency),
        }
    }

    /// The price and the shape of the cheapest table, if it beats a search. It has no targets yet.
    fn best_table(&self, cases: &[SwitchCase], frequency: f32) -> Option<(f32, JumpTable)> {
        let options = self.plan.options;
        let allows_tables =
            options.optimize && options.has_short_addresses && options.evm_version.has(Opcode::Shr);
        if !allows_tables || cases.len() < MIN_TABLE_CASES {
            return None;
        }

        let widest_case = cases.iter().map(|case| case.word.bit_len()).max()? as u32;
        let operand_bits = widest_case.min(TABLE_OPERAND_BITS);
        let max_bits = (cases.len().ilog2() + MAX_TABLE_SPARE_BITS).min(MAX_TABLE_BITS);
        let tables = (MIN_TABLE_BITS..=max_bits).flat_map(|bits| {
            let shifts = 0..=operand_bits.saturating_sub(bits);
            shifts.map(move |shift| JumpTable::without_targets(shift, bits))
        });

        let (price, table) =
            crate::cheapest(tables, |table| self.table_price(table, cases, frequency))?;
        (price < self.search_price(cases.len(), frequency)).then_some((price, table))
    }

    /// The price of a table if all cases are equally likely.
    fn table_price(&self, table: &JumpTable, cases: &[SwitchCase], frequency: f32) -> f32 {
        // The nth case of a bucket is found by n comparisons.
        let comparisons: usize = fill_buckets(cases, table)
            .iter()
            .map(|bucket| bucket.len() * (bucket.len() + 1) / 2)
            .sum();
        let gas = table.gas() + COMPARISON_GAS * comparisons as f32 / cases.len() as f32;
        self.switch_price(table.bytes() as f32, gas, frequency)
    }

    /// The price of [`Scheduler::emit_search`] for `count` cases that are equally likely.
    fn search_price(&self, count: usize, frequency: f32) -> f32 {
        if self.should_halve(count, frequency) {
            self.switch_price(COMPARISON_BYTES, COMPARISON_GAS, frequency)
                + 2.0 * self.search_price(count.div_ceil(2), frequency / 2.0)
        } else {
            self.switch_price(0.0, COMPARISON_GAS * (count + 1) as f32 / 2.0, frequency)
        }
    }

    /// Whether halving pays. It adds one comparison, and saves `count / 4` of them on average.
    fn should_halve(&self, count: usize, frequency: f32) -> bool {
        let added_gas = COMPARISON_GAS * (1.0 - count as f32 / 4.0);
        self.switch_price(COMPARISON_BYTES, added_gas, frequency) < 0.0
    }
}

/// Groups the cases by their index in a table.
fn fill_buckets(cases: &[SwitchCase], table: &JumpTable) -> Vec<Vec<SwitchCase>> {
    let mut buckets = vec![Vec::new(); table.entry_count()];
    for &case in cases {
        buckets[table.index_of(case.word)].push(case);
    }
    buckets
}
