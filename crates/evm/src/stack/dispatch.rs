//! Finds the case of a switch: by a row of comparisons, by halving, or by a table, whichever the cost model likes best.
//!
//! A table is indexed by a few neighbouring bits of the value. Each entry leads to the cases that share them.

use ferrosol_ir::{Edge, Module, Opcode, U256};

use super::Walker;
use crate::asm::{Exit, Instr, Label};
use crate::table::Table;

/// What one comparison takes.
const TEST_BYTES: f32 = 12.0;
const TEST_GAS: f32 = 22.0;
const LEAST_PROFILED: f32 = 3.0;
const MAX_COMMON: usize = 8;
const USUAL_CASES: f32 = 32.0;
const MAX_INDEX_BITS: u32 = 8;

type Case = (U256, Label);

impl Walker<'_> {
    /// Every call in a profile has paid for the dispatcher, so that is the last place to save bytes in.
    pub(super) fn dispatch_frequency(&self) -> f32 {
        let is_profiled = self.plan.function.counts.is_some() && self.plan.id == Module::ENTRY;
        if is_profiled {
            self.frequency().max(LEAST_PROFILED)
        } else {
            self.frequency()
        }
    }

    /// With a profile, tests first for the cases that are taken often enough. Gives the share of the others.
    pub(super) fn test_common_cases(&mut self, cases: &mut Vec<Case>, edges: &[Edge]) -> f32 {
        let plan = self.plan;
        let frequency = self.dispatch_frequency();
        if plan.function.counts.is_none() || frequency == 0.0 {
            return 1.0;
        }
        let share =
            |edge: &Edge| (plan.frequencies[edge.target] / plan.frequencies[self.block]).min(1.0);
        let mut shared: Vec<(f32, Case)> = edges.iter().map(share).zip(cases.drain(..)).collect();
        shared.sort_by(|a, b| b.0.total_cmp(&a.0));
        cases.extend(shared.iter().map(|it| it.1));
        let left =
            |count: usize| (1.0 - shared[..count].iter().map(|it| it.0).sum::<f32>()).max(0.0);
        let price = |count: usize| {
            let tests: f32 = (0..count).map(left).sum();
            let rest = &cases[count..];
            let reached = frequency * left(count);
            plan.options
                .cost
                .for_dispatch()
                .price(0.0, TEST_GAS * tests, frequency)
                + self
                    .best_table(rest, reached)
                    .map_or_else(|| self.search_price(rest.len(), reached), |best| best.0)
        };
        let prices = (0..=cases.len().min(MAX_COMMON)).map(|count| (price(count), count));
        let count = prices
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(0, |best| best.1);
        for (index, (case, target)) in cases.drain(..count).enumerate() {
            self.test(case, Opcode::Eq, target, 2.0 * frequency * left(index + 1));
        }
        left(count)
    }

    /// The value is on top of the stack, and stays there.
    pub(super) fn dispatch(&mut self, mut cases: Vec<Case>, default: Label, frequency: f32) {
        // A contract with many functions is called more often in all.
        let Some((_, table)) = self.best_table(
            &cases,
            frequency * (cases.len() as f32 / USUAL_CASES).max(1.0),
        ) else {
            if self.splits(cases.len(), frequency) {
                cases.sort_unstable();
            }
            return self.search(&cases, default, frequency);
        };
        let start = self.label;
        let buckets = buckets(&cases, &table);
        let share = frequency / buckets.len() as f32;
        let entry = |bucket: &Vec<Case>| {
            let label = if bucket.is_empty() {
                return default;
            } else {
                self.code.new_block(share)
            };
            self.label = label;
            self.compare_each(bucket, default, share);
            label
        };
        let targets = buckets.iter().map(entry).collect();
        self.label = start;
        self.code.tables.push(Table { targets, ..table });
        self.emit(Instr::JumpTable(self.code.tables.len() as u32 - 1));
    }

    /// A table without its targets and its price, if one is cheaper than a search.
    fn best_table(&self, cases: &[Case], frequency: f32) -> Option<(f32, Table)> {
        let options = self.plan.options;
        (options.optimize
            && options.has_short_addresses
            && options.evm_version.has(Opcode::Shr)
            && cases.len() > 3)
            .then_some(())?;
        let price = |table: &Table| {
            let tests: usize = buckets(cases, table)
                .iter()
                .map(|bucket| bucket.len() * (bucket.len() + 1) / 2)
                .sum();
            options.cost.for_dispatch().price(
                table.bytes() as f32,
                table.gas() + TEST_GAS * tests as f32 / cases.len() as f32,
                frequency,
            )
        };
        let width = cases.iter().map(|case| case.0.bit_len()).max()?.min(32) as u32;
        let most_bits = (cases.len().ilog2() + 2).min(MAX_INDEX_BITS);
        let tables = (2..=most_bits).flat_map(|bits| {
            (0..=width.saturating_sub(bits)).map(move |shift| Table {
                shift,
                bits,
                targets: Vec::new(),
            })
        });
        let (least, table) = tables
            .map(|table| (price(&table), table))
            .min_by(|a, b| a.0.total_cmp(&b.0))?;
        (least < self.search_price(cases.len(), frequency)).then_some((least, table))
    }

    /// Without the bytes of the comparisons for equality, which every way needs.
    fn search_price(&self, count: usize, frequency: f32) -> f32 {
        let price = |bytes, gas| {
            self.plan
                .options
                .cost
                .for_dispatch()
                .price(bytes, gas, frequency)
        };
        match self.splits(count, frequency) {
            true => {
                price(TEST_BYTES, TEST_GAS)
                    + 2.0 * self.search_price(count.div_ceil(2), frequency / 2.0)
            }
            false => price(0.0, TEST_GAS * (count + 1) as f32 / 2.0),
        }
    }

    /// Whether halving so many cases saves more than its own test costs.
    fn splits(&self, count: usize, frequency: f32) -> bool {
        self.plan.options.cost.for_dispatch().price(
            TEST_BYTES,
            TEST_GAS * (1.0 - count as f32 / 4.0),
            frequency,
        ) < 0.0
    }

    fn search(&mut self, cases: &[Case], default: Label, frequency: f32) {
        if !self.splits(cases.len(), frequency) {
            return self.compare_each(cases, default, frequency);
        }
        let (lower, upper) = cases.split_at(cases.len() / 2);
        let below = self.code.new_block(frequency / 2.0);
        self.test(upper[0].0, Opcode::Gt, below, frequency);
        self.search(upper, default, frequency / 2.0);
        self.label = below;
        self.search(lower, default, frequency / 2.0);
    }

    fn compare_each(&mut self, cases: &[Case], default: Label, frequency: f32) {
        for &(case, target) in cases.iter() {
            self.test(case, Opcode::Eq, target, frequency);
        }
        self.code.blocks[self.label].frequency = self.code.blocks[default].frequency;
        self.end_with(Exit::Goto(default));
    }

    fn test(&mut self, word: U256, opcode: Opcode, then: Label, frequency: f32) {
        self.emit(Instr::Dup(1));
        if word.is_zero() && opcode == Opcode::Eq {
            self.emit(Instr::Op(Opcode::IsZero));
        } else {
            self.push_constant(word);
            self.emit(Instr::Op(opcode));
        }
        let otherwise = self.code.new_block(frequency / 2.0);
        self.end_with(Exit::Branch { then, otherwise });
        self.label = otherwise;
    }
}

fn buckets(cases: &[Case], table: &Table) -> Vec<Vec<Case>> {
    let mut buckets = vec![Vec::new(); 1 << table.bits];
    for case in cases.iter() {
        buckets[table.index_of(case.0)].push(*case);
    }
    buckets
}
