//! The stack scheduler, spilling, and the layout of the final code.
//!
//! The scheduler counts costs in *moves*, where a `DUP` or a `SWAP` is one move. *Junk* is a dead
//! word on the stack, the *reach* is how deep those two instructions go, and a *walk* is one
//! attempt to schedule a function.

// The beam search within a block.

/// How many stacks the search keeps in optimized code. A wider beam finds slightly shorter
/// code, and the scheduler's time grows in proportion.
pub const BEAM_WIDTH: usize = 4;

/// In a block that is not expected to run, the beam is narrower by this factor. Such blocks are
/// mostly short, so a smaller factor saves few bytes.
pub const COLD_BEAM_DIVISOR: usize = 4;

/// An IR instruction takes at least this many bytes on average. A module that is past the size
/// limit by this measure gets a greedy schedule. A smaller number searches in larger modules.
pub const MIN_BYTES_PER_INST: usize = 3;

/// A stack whose rank is worse than the best by more than this many moves leaves the beam. A
/// larger margin keeps the beam fuller, which takes longer.
pub const BEAM_MARGIN: f32 = 2.6;

/// The cost in moves of a dead word that must be cleared later. A higher cost makes the search
/// consume values at their last use, and pop junk earlier.
pub const JUNK_COST: f32 = 1.2;

/// The cost in moves of a dead word that may stay for good. A higher cost gives lower stacks
/// and more moves in code that never returns.
pub const TOLERATED_JUNK_COST: f32 = 0.2;

/// Above a live word that lies deeper, even junk that may stay has the full [`JUNK_COST`]. A
/// larger height saves pops, and pushes more live values out of reach.
pub const MAX_JUNK_TOLERANT_HEIGHT: usize = 7;

/// A block of at most this many IR instructions that ends the call tolerates junk at any
/// height. A larger limit lets longer blocks ignore their junk.
pub const MAX_SHORT_BLOCK_INSTS: usize = 8;

/// What a copy of a live value is worth beyond the push that it saves, in moves. It breaks ties
/// in favour of copying early. A larger bonus keeps more copies.
pub const LIVE_COPY_BONUS: f32 = 0.01;

/// A constant whose push costs more moves than this may be kept on the stack for its later
/// uses. A higher threshold keeps fewer constants.
pub const EXPENSIVE_PUSH_COST: f32 = 2.5;

/// How many later uses of a kept constant count towards its worth. With more, the search holds
/// on to constants harder.
pub const MAX_COUNTED_CONSTANT_USES: u32 = 3;

/// A value is copied early only if what is needed next stays this many words within the reach.
/// More headroom means fewer early copies, and more swaps instead.
pub const PREFETCH_HEADROOM: usize = 2;

/// When more dead words than this have piled up, some are cleared at any cost. A larger limit
/// saves pops, and makes stacks taller.
pub const MAX_JUNK_WORDS: usize = 16;

/// The search starts again when its window on a tall stack has shrunk below this many words. It
/// must exceed the reach. A larger minimum restarts the search more often.
pub const MIN_WINDOW: usize = 32;

/// How many words of a tall stack the search sees when it starts. It lies between the other two
/// bounds. A larger window makes each step slower.
pub const INITIAL_WINDOW: usize = 64;

/// A stack of more words is tall, and a window that has grown past this is cut again. A larger
/// maximum restarts the search less often, and makes each step slower.
pub const MAX_WINDOW: usize = 96;

/// The most levels of deferred instructions in an expression tree. Deeper trees need fewer
/// swaps, but pile more operands up on the stack and recurse deeper.
pub const MAX_TREE_DEPTH: u8 = 8;

/// Through how many levels of operands the search for a tree's leaves looks, when it decides
/// whether the tree may wait. With more levels, longer chains of checks wait for their guard.
pub const TREE_LOOKAHEAD: usize = 4;

/// The reach on an EVM that has `DUPN` and `SWAPN`. A larger reach spills less in extreme
/// functions, and makes each step on a tall stack slower.
pub const MAX_STACK_REACH: usize = 64;

/// The moves that a function is expected to save in each call if its return address lies
/// beneath its arguments. With more, that is chosen even where more callers need a swap for it.
pub const ADDRESS_FIRST_SAVING: f32 = 2.0;

// Layouts and shuffles on edges.

/// The share of a function's price that new layouts for its loops must promise to save, if one
/// more walk is allowed. With a smaller share, more large functions are walked three times.
pub const MIN_REPLANNING_GAIN: f32 = 0.005;

/// An edge ignores the stacks of the earlier edges into its target if a move on it has more than
/// this many times their price. With a larger ratio, more edges adapt to earlier ones.
pub const DECISIVE_EDGE_RATIO: f32 = 1.5;

/// For each so many stacks of the beam, one more walk may try other layouts for loop headers.
/// A smaller number means more walks.
pub const WIDTH_PER_REPLANNING_WALK: usize = 4;

/// How many of the hottest edges into a block offer their stacks as its layout. Each further
/// offer is priced against every edge.
pub const MAX_LAYOUT_OFFERS: usize = 3;

/// The weight of the shuffle on an edge that is never taken, where one that is always taken has
/// weight 1. A larger weight cares more for bytes and less for gas.
pub const COLD_EDGE_WEIGHT: f32 = 0.5;

/// The cost in moves of each word that a block hands to a successor. A higher cost favours low
/// stacks over short shuffles.
pub const LAYOUT_WORD_COST: f32 = 0.05;

/// The cost in moves of a shuffle that needs a spill. A higher cost accepts longer shuffles to
/// avoid one.
pub const FAILED_SHUFFLE_COST: f32 = 100.0;

/// This many words at the top take part in a shuffle even if they are in their places. It must
/// exceed the reach. A larger window makes shuffles of tall stacks slower.
pub const SHUFFLE_WINDOW: usize = 64;

/// If a shuffle of more words than this fails, all its values are spilled at once. A larger
/// limit spills less, and takes more walks.
pub const MAX_SHUFFLED_WORDS: usize = 32;

// Spilling.

/// A function is crowded if the linear scan has to spill more values than this. A larger limit
/// leaves more functions to spilling on demand, which spills less but takes longer.
pub const MAX_UNCROWDED_SPILLS: usize = 32;

/// The words of stack that the scan allows when it tests whether a function is crowded. With
/// more, fewer functions are.
pub const MAX_UNCROWDED_HEIGHT: usize = 256;

/// The most live values that a crowded function keeps on the stack. A larger height spills
/// less, and takes more work at each edge.
pub const MAX_CROWDED_HEIGHT: usize = 64;

/// Once a walk has spilled more values than this, it gives up if its stack is taller than
/// [`MAX_CROWDED_HEIGHT`] by as many words. A larger limit lets hopeless walks run longer.
pub const MAX_STRANDED_SPILLS: usize = 32;

/// How often a large function is walked with one spill strategy. Real contracts need about half
/// as many walks. More walks may spill less, and take longer.
pub const MAX_WALKS: usize = 10;

/// The same limit for the scan that allows the full reach. Where that does not settle at once,
/// a scan with a margin spills less in all, so more walks rarely help.
pub const MAX_WALKS_WITHOUT_MARGIN: usize = 2;

/// A small function may be walked more often, until this many values have been walked over in
/// all. A larger budget may spill less, and takes longer.
pub const MAX_WALKED_VALUES: usize = 10_000;

/// In how many steps the scan's allowed depth falls from the reach to nothing. More steps spill
/// fewer values needlessly, and take more walks.
pub const SPILL_DEPTH_STEPS: usize = 4;

// Switches.

/// The fewest cases for which a jump table is priced. A higher minimum gives small switches a
/// search even where a table would be cheaper.
pub const MIN_TABLE_CASES: usize = 4;

/// The narrowest index of a jump table, in bits. A higher minimum rules out the smallest
/// tables.
pub const MIN_TABLE_BITS: u32 = 2;

/// The widest index of a jump table, in bits. Each further bit allows a table of twice the
/// size.
pub const MAX_TABLE_BITS: u32 = 8;

/// By how many bits an index may exceed the base-2 logarithm of the number of cases. More bits
/// allow sparser tables, which have fewer collisions and more bytes.
pub const MAX_TABLE_SPARE_BITS: u32 = 2;

/// How many low bits of the operand are searched for a good index. A selector has 32. More bits
/// make the search slower.
pub const TABLE_OPERAND_BITS: u32 = 32;

/// The factor on the frequency of an entry point, when the search for its selector is priced.
/// Those frequencies are generous to rare entry points. A larger factor gives larger tables.
pub const DISPATCH_WEIGHT: f32 = 0.5;

/// With a profile, the most hot cases that are tested before the others. Each further one
/// prices all tables once more.
pub const MAX_PEELED_CASES: usize = 8;

/// With a profile, the dispatcher is taken to run at least this often in a call. A higher
/// frequency spends more bytes on it to save gas.
pub const MIN_PROFILED_DISPATCH_FREQUENCY: f32 = 3.0;

// Constants and the late passes.

/// The shortest run of equal low bits for which a constant may be made by a shift. A shift
/// takes three bytes, so shorter runs cannot pay. A higher minimum pushes more constants whole.
pub const MIN_SHIFTED_RUN_BITS: usize = 16;

/// A module of at most this many IR instructions is first compiled with jump tables, which need
/// addresses of two bytes. With a larger limit, more modules turn out too long and are compiled
/// twice.
pub const MAX_SHORT_ADDRESS_INSTS: usize = 32_766;

/// The most empty blocks that one pass of jump threading leads a jump past. A larger limit
/// removes longer chains of jumps.
pub const MAX_THREADED_BLOCKS: usize = 7;

/// A block of at most this many instructions that halts or returns is not merged with an equal
/// one, unless it is never expected to run. A larger limit saves jumps and costs bytes.
pub const MAX_UNMERGED_BLOCK_ITEMS: usize = 2;

/// The longest tail that tail merging looks for, in instructions. A larger limit may share
/// more, and fills a larger table.
pub const MAX_MERGED_TAIL_ITEMS: usize = 48;

/// The most bytes that tail duplication copies in place of one jump. A larger limit removes
/// more jumps at very high `runs`.
pub const MAX_DUPLICATED_BYTES: usize = 200;

/// The longest sequence that is outlined, in instructions. A larger limit shares long runs in
/// fewer calls, and takes longer on code that repeats itself.
pub const MAX_OUTLINED_SYMBOLS: usize = 200;

/// How often the code is searched for sequences to outline, if the scheduler's search is wider
/// than usual. Otherwise it is searched once. Each further round finds much less.
pub const MAX_OUTLINING_ROUNDS: usize = 3;

/// The factor on the gas of a jump to a shared tail. The jump is always in the colder block, and
/// tail duplication can undo it. A larger factor shares fewer tails.
pub const MERGED_TAIL_GAS_WEIGHT: f32 = 0.25;

/// After how many of its first blocks the first chain of the layout may be cut. More finds
/// slightly better places.
pub const MAX_FIRST_CHAIN_CUTS: usize = 4;

/// The factor on what a fall-through saves after a branch. A branch has two targets to fall
/// into, so a block with only one wins a tie. At 1 it no longer does.
pub const BRANCH_FALL_THROUGH_DISCOUNT: f32 = 0.99;

/// The price, by the cost model, of inverting a branch where that adds no instruction. It only
/// breaks ties in favour of the branch as it is. A higher price inverts fewer.
pub const FREE_INVERSION_PRICE: f32 = 1.0;

/// A branch that falls into neither target is inverted if its second target runs more than this
/// many times as often as its first. A higher ratio inverts fewer.
pub const HOT_OUTCOME_RATIO: f32 = 2.0;
