//! The execution counts of a profile, for profile-guided optimization.

use ferrosol_source::Span;
use ferrosol_target::U256;
use rustc_hash::FxHashMap;

/// How often the parts of one object ran in a profile.
#[derive(Debug, Default)]
pub struct ProfileCounts {
    /// How often each piece of source text ran, summed over all its callers.
    pub spans: FxHashMap<Span, f32>,
    /// How often each selector was called. Every selector of the contract has an entry.
    pub selectors: FxHashMap<U256, f32>,
    /// The number of calls that matched no selector.
    pub unmatched: f32,
}
