//! Prices the forms of a switch, and searches for the cheapest jump table.
//!
//! No price includes the bytes of the comparisons for equality, which every form needs. All lists
//! of cases have the most frequent first, which is the order in which a linear search tests them.

use ferrosol_ir::tuning::backend::{
    MAX_TABLE_BITS, MAX_TABLE_SPARE_BITS, MIN_TABLE_BITS, MIN_TABLE_CASES, TABLE_OPERAND_BITS,
};
use ferrosol_ir::{Opcode, U256};

use crate::Options;
use crate::asm::{JumpTable, Label};

/// The size of one step of a binary search: `DUP1 PUSH4 GT PUSH2 JUMPI` and a `JUMPDEST`.
const COMPARISON_BYTES: f32 = 12.0;
/// The gas of `DUP1 PUSH EQ PUSH JUMPI`.
pub(super) const COMPARISON_GAS: f32 = 22.0;
/// The bytes that a bucket saves, net of its `JUMPDEST`, when its last comparison joins a guard.
const JOINED_BUCKET_BYTES: f32 = 3.0;
/// The gas that such a comparison saves: it has an `OR` in place of `PUSH JUMPI`.
const JOINED_COMPARISON_GAS: f32 = 10.0;

#[derive(Clone, Copy)]
pub(super) struct SwitchCase {
    pub word: U256,
    pub target: Label,
    /// How often it is taken in one call of the contract.
    pub frequency: f32,
}

pub(super) fn total_frequency(cases: &[SwitchCase]) -> f32 {
    cases.iter().map(|case| case.frequency).sum()
}

/// What the prices of one switch depend on, apart from its cases.
#[derive(Clone, Copy)]
pub(super) struct SwitchPricer<'p> {
    pub options: &'p Options,
    /// Whether the last comparison of a linear search is expected to join the first guard of its
    /// target, as it does in a dispatcher without a fallback.
    pub joins_guards: bool,
}

/// The cases that a table has sent to one entry so far.
#[derive(Clone, Copy, Default)]
struct BucketLoad {
    case_count: f32,
    last_frequency: f32,
}

impl SwitchPricer<'_> {
    /// The price of code that has `bytes`, and that takes `gas` in one call of the contract.
    pub(super) fn price(self, bytes: f32, gas: f32) -> f32 {
        self.options.cost.price(bytes, gas, 1.0)
    }

    /// The price of the cheapest form for these cases.
    pub(super) fn best_price(self, cases: &[SwitchCase]) -> f32 {
        match self.best_table(cases) {
            Some((price, _)) => price,
            None => self.search_price(cases),
        }
    }

    /// The price and the shape of the cheapest table, if it beats a search. It has no targets yet.
    pub(super) fn best_table(self, cases: &[SwitchCase]) -> Option<(f32, JumpTable)> {
        let options = self.options;
        let allows_tables =
            options.optimize && options.has_short_addresses && options.evm_version.has(Opcode::Shr);
        if !allows_tables || cases.len() < MIN_TABLE_CASES {
            return None;
        }

        let widest_case = cases.iter().map(|case| case.word.bit_len()).max()? as u32;
        let operand_bits = widest_case.min(TABLE_OPERAND_BITS);
        let max_bits = (cases.len().ilog2() + MAX_TABLE_SPARE_BITS).min(MAX_TABLE_BITS);
        let frequency = total_frequency(cases);
        let mut best_price = self.search_price(cases);
        let mut best = None;
        let mut buckets = Vec::new();
        for bits in MIN_TABLE_BITS..=max_bits {
            for shift in 0..=operand_bits.saturating_sub(bits) {
                let table = JumpTable::by_field(shift, bits);
                let look_up = self.price(table.bytes() as f32, table.gas() * frequency);
                // Most tables would lose even if each case had a bucket to itself.
                let bucket_count = cases.len().min(table.entry_count());
                if look_up + self.comparisons_price(frequency, frequency, bucket_count)
                    >= best_price
                {
                    continue;
                }

                buckets.clear();
                buckets.resize(table.entry_count(), BucketLoad::default());
                let index_of = |case: &SwitchCase| table.index_of_short(case.word.wrapping_to());
                let indices = cases.iter().map(index_of);
                let price = look_up + self.buckets_price(cases, indices, &mut buckets);
                if price < best_price {
                    best_price = price;
                    best = Some(table);
                }
            }
        }
        best.map(|table| (best_price, table))
    }

    /// The price of a linear search in each of the empty `buckets`, once each case has been added
    /// to the one at its index.
    fn buckets_price(
        self,
        cases: &[SwitchCase],
        indices: impl Iterator<Item = usize>,
        buckets: &mut [BucketLoad],
    ) -> f32 {
        // The nth case of a bucket is found by n comparisons.
        let mut comparisons = 0.0;
        let mut last_comparisons = 0.0;
        let mut used_buckets = 0;
        for (case, index) in cases.iter().zip(indices) {
            let bucket = &mut buckets[index];
            used_buckets += usize::from(bucket.case_count == 0.0);
            bucket.case_count += 1.0;
            comparisons += bucket.case_count * case.frequency;
            last_comparisons += case.frequency - bucket.last_frequency;
            bucket.last_frequency = case.frequency;
        }
        self.comparisons_price(comparisons, last_comparisons, used_buckets)
    }

    /// The price of so many `comparisons` in a call, of which some are the last in one of the buckets
    /// and succeed.
    fn comparisons_price(
        self,
        comparisons: f32,
        last_comparisons: f32,
        used_buckets: usize,
    ) -> f32 {
        let mut price = self.price(0.0, COMPARISON_GAS * comparisons);
        if self.joins_guards {
            let saved_bytes = JOINED_BUCKET_BYTES * used_buckets as f32;
            price -= self.price(saved_bytes, JOINED_COMPARISON_GAS * last_comparisons);
        }
        price
    }

    /// The price of a binary search for as long as that pays, and then a linear one.
    fn search_price(self, cases: &[SwitchCase]) -> f32 {
        match self.halve(cases) {
            Some(halves) => {
                self.price(COMPARISON_BYTES, COMPARISON_GAS * total_frequency(cases))
                    + self.search_price(&halves.lower)
                    + self.search_price(&halves.upper)
            }
            None => self.linear_price(cases),
        }
    }

    fn linear_price(self, cases: &[SwitchCase]) -> f32 {
        self.buckets_price(cases, std::iter::repeat(0), &mut [BucketLoad::default()])
    }

    /// Splits the cases at their median, if that saves more than the comparison costs.
    pub(super) fn halve(self, cases: &[SwitchCase]) -> Option<Halves> {
        if cases.len() < 2 {
            return None;
        }
        let mut words: Vec<U256> = cases.iter().map(|case| case.word).collect();
        let (_, &mut pivot, _) = words.select_nth_unstable(cases.len() / 2);
        let (lower, upper): (Vec<_>, Vec<_>) = cases.iter().partition(|case| case.word < pivot);

        let comparison = self.price(COMPARISON_BYTES, COMPARISON_GAS * total_frequency(cases));
        let price = comparison + self.linear_price(&lower) + self.linear_price(&upper);
        (price < self.linear_price(cases)).then_some(Halves {
            pivot,
            lower,
            upper,
        })
    }
}

/// One step of a binary search.
pub(super) struct Halves {
    /// The least word in `upper`.
    pub pivot: U256,
    pub lower: Vec<SwitchCase>,
    pub upper: Vec<SwitchCase>,
}
