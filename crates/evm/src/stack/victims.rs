//! Chooses what to spill when a value is out of reach.
//!
//! The value itself can go to memory, or enough of the values above it. Each use of a spilled value
//! costs a load, so the choice goes by how often the uses run. This keeps the variables of a loop
//! on the stack, and spills those that merely live through it.

use ferrosol_ir::Value;
use oxc_index::{IndexVec, index_vec};

use super::Scheduler;
use super::plan::Plan;

/// What spilling each value adds to the price of a function, by the cost model.
pub(super) type SpillPrices = IndexVec<Value, f32>;

/// A load or a store takes this many bytes more than a `DUP`, with an address of one byte.
const ACCESS_BYTES: f32 = 2.0;
/// It also takes this much more gas.
const ACCESS_GAS: f32 = 3.0;

fn compute_spill_prices(plan: &Plan) -> SpillPrices {
    let function = plan.function;
    let mut prices = index_vec![0.0; plan.value_count()];
    for &block in &plan.cfg.reverse_postorder {
        let frequency = plan.frequency_of(block);
        let price = plan.options.cost.price(ACCESS_BYTES, ACCESS_GAS, frequency);
        let data = &function.blocks[block];
        for inst in function.block_insts(block) {
            let results = inst.results.iter();
            let stored = results.filter(|&result| plan.needs_spill_slot(result));
            for value in stored.chain(inst.args.iter().copied()) {
                prices[value] += price;
            }
        }
        for value in data.params.iter().copied().chain(data.terminator.uses()) {
            prices[value] += price;
        }
    }
    // The return address is stored and loaded once in each call.
    let cost = plan.options.cost;
    prices[plan.return_address] = 2.0 * cost.price(ACCESS_BYTES, ACCESS_GAS, function.frequency);
    prices
}

impl Scheduler<'_> {
    /// Spills a value that a `DUP` cannot reach, or else cheaper values that lie in its way.
    ///
    /// Afterwards this walk has spilled at least one value, so its code will be discarded.
    pub(super) fn spill_to_reach(&mut self, value: Value) {
        match self.cheaper_victims(value) {
            Some(victims) => self.spilled.extend(victims),
            None => _ = self.spilled.insert(value),
        }
    }

    /// The values above `value` whose spilling would bring it within reach, if that costs less.
    fn cheaper_victims(&self, value: Value) -> Option<Vec<Value>> {
        let plan = self.plan;
        let position = self.stack.iter().rposition(|&word| word == Some(value))?;
        let above = &self.stack[position + 1..];
        // Far out of reach, the estimate is poor and takes long.
        if !plan.options.optimize || above.len() > 2 * self.reach() {
            return None;
        }

        // The words that this walk has spilled already will be gone in the next.
        let mut excess = (above.len() + 1).saturating_sub(self.reach());
        let mut candidates = Vec::new();
        for (index, &word) in self.stack.iter().enumerate().skip(position + 1) {
            let Some(other) = word else {
                continue;
            };
            // Second copies are operands on their way to an instruction, and would stay.
            if self.stack[..index].contains(&word) {
                continue;
            }
            match self.spilled.get_index_of(&other) {
                Some(slot) if slot >= self.initial_spill_count => excess = excess.saturating_sub(1),
                None if self.outlives_block(other) => candidates.push(other),
                _ => {}
            }
        }
        if candidates.len() < excess {
            return None;
        }

        let prices = plan.spill_prices.get_or_init(|| compute_spill_prices(plan));
        candidates.sort_by(|&a, &b| prices[a].total_cmp(&prices[b]));
        candidates.truncate(excess);
        let total_price: f32 = candidates.iter().map(|&victim| prices[victim]).sum();
        let has_progress = !candidates.is_empty() || self.spilled.len() > self.initial_spill_count;
        (has_progress && total_price < prices[value]).then_some(candidates)
    }

    /// Whether a value is live after the current block, so that it is not about to be consumed.
    fn outlives_block(&self, value: Value) -> bool {
        let edges = self.plan.function.blocks[self.block].terminator.edges();
        let mut live_out = edges.iter().map(|edge| &self.plan.live_in[edge.target]);
        live_out.any(|live| live.binary_search(&value).is_ok())
    }
}
