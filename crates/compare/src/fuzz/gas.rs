//! Chooses the gas limit of a generated call.
//!
//! A loop over a random count would spend the whole search running out of gas. So a function gets
//! about as much as it has been seen to need, and less the more often it has run out. Now and then
//! it still gets the full limit, with which a loop that is endless in one build is a difference.

use fastrand::Rng;

use crate::world::{GAS_LIMIT, RUNAWAY_FACTOR};

/// A function that seldom runs out of gas gets at least this much.
const MIN_GAS: u64 = 1_000_000;
/// One that often does still gets this much more than its cheapest successful call has used.
const LOOP_GAS: u64 = 200_000;
/// The limit is halved after each this many calls that ran out of gas.
const OVERRUNS_PER_HALVING: u32 = 8;
/// At first, one call in this many gets the full limit.
const FULL_LIMIT_ODDS: u32 = 32;

/// What the calls of one function have needed.
#[derive(Default)]
pub(super) struct GasUse {
    /// The gas of the cheapest successful call, if there was one.
    least: Option<u64>,
    /// The gas of the dearest successful call. A function that differs counts as having used none.
    most: Option<u64>,
    /// How many calls ran out of gas.
    overruns: u32,
}

impl GasUse {
    pub(super) fn add_success(&mut self, gas: u64) {
        self.least = Some(self.least.map_or(gas, |least| least.min(gas)));
        self.most = self.most.max(Some(gas));
    }

    pub(super) fn add_overrun(&mut self) {
        self.overruns += 1;
    }

    /// The difference may be an endless loop, so later calls get little gas.
    pub(super) fn add_difference(&mut self) {
        self.most.get_or_insert(0);
    }

    /// Returns `None` for the full limit.
    pub(super) fn draw_limit(&self, rng: &mut Rng) -> Option<u64> {
        let is_unknown = self.most.is_none() && self.overruns == 0;
        if is_unknown || rng.u32(..FULL_LIMIT_ODDS + self.overruns) == 0 {
            return None;
        }
        let generous = self
            .most
            .map_or(GAS_LIMIT, |most| 2 * RUNAWAY_FACTOR * most);
        let halvings = self.overruns / OVERRUNS_PER_HALVING;
        let lowered = generous.clamp(MIN_GAS, GAS_LIMIT).unbounded_shr(halvings);
        let floor = self.least.map_or(MIN_GAS, |least| 2 * least + LOOP_GAS);
        Some(lowered.max(floor).min(GAS_LIMIT))
    }
}

#[test]
fn only_a_function_that_keeps_running_out_of_gas_gets_little() {
    let mut rng = Rng::with_seed(0);
    let mut usual_limit = |gas_use: &GasUse| (0..9).find_map(|_| gas_use.draw_limit(&mut rng));
    let mut gas_use = GasUse::default();
    assert_eq!(usual_limit(&gas_use), None);

    gas_use.add_success(5_000);
    gas_use.add_success(900_000);
    assert_eq!(usual_limit(&gas_use), Some(GAS_LIMIT));

    (0..100).for_each(|_| gas_use.add_overrun());
    assert_eq!(usual_limit(&gas_use), Some(10_000 + LOOP_GAS));
}
