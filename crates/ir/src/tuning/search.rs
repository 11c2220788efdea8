//! The searches that compile an object several times.

/// The most `runs` that count at normal effort. Beyond that, a kilobyte buys about one gas, and
/// the code would outgrow solc's. A larger value gives larger and slightly cheaper code.
pub const MAX_NORMAL_RUNS: u64 = 5_000;

/// The most `runs` with which the searches start at high effort. Hardly any choice changes
/// beyond that, so a larger value only widens the interval that is bisected.
pub const MAX_HIGH_EFFORT_RUNS: u64 = 100_000;

/// By what fraction of its size `runs` may enlarge an object through inlining, at normal effort.
/// With a larger value, more contracts become larger than solc's.
pub const NORMAL_GROWTH: f32 = 0.3;

/// The same at high effort, where the size limit is what counts.
pub const HIGH_EFFORT_GROWTH: f32 = 100.0;

/// The most `runs` that count for code that is not meant for the EVM of a chain, such as tests.
/// A larger value makes such code cheaper, and its build slower.
pub const MAX_OFF_CHAIN_RUNS: u64 = 200;

/// The width of the stack scheduler's beam for such code. At 1, nothing is outlined either.
pub const OFF_CHAIN_BEAM_WIDTH: usize = 1;

/// The width of that beam at high effort. A wider one finds slightly shorter code.
pub const HIGH_EFFORT_BEAM_WIDTH: usize = 32;

/// An object that reaches more instructions than this before any pass cannot keep to the size
/// limit. A larger value spends time on more objects that do not fit in the end.
pub const MAX_DEPLOYABLE_LOWERED_INSTS: usize = 60_000;

/// Compact code of more than this many times the size limit is not made smaller, as it would
/// not fit even so. A larger factor makes more attempts that fail.
pub const MAX_OVERSIZE_FACTOR: f32 = 1.4;

/// The `runs` of compact code, which lower values make only a little smaller.
pub const COMPACT_RUNS: u64 = 200;

/// The number of bisections that fit an object to the size limit at normal effort. Each further
/// one compiles the object once more, and halves the logarithm of the error in `runs`.
pub const NORMAL_FIT_STEPS: usize = 3;

/// The same at high effort.
pub const HIGH_EFFORT_FIT_STEPS: usize = 7;

/// The bounds of the search for the factor by which the gas of profiled code weighs more.
pub const PROFILE_WEIGHTS: (f32, f32) = (0.0625, 256.0);

/// The number of bisections for that factor, which narrow it down to a ratio of 1.07.
pub const PROFILE_STEPS: usize = 7;

/// How many bytes of code the search at high effort may generate for one object, over all its
/// attempts. Its time grows in proportion.
pub const MAX_SEARCHED_BYTES: usize = 1_500_000;

/// Up to these `runs`, that search tries leaving out each pass. A pass that reshapes a loop
/// changes its estimated frequency too, so at higher `runs` the search would be misled.
pub const MAX_RUNS_TO_OMIT_PASSES: u64 = 20;

/// The most attempts of that search, which limits it for small objects.
pub const MAX_SEARCH_STEPS: usize = 300;
