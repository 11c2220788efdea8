//! The thresholds of the optimizer's passes.

/// The sweeps over an object.
pub mod pipeline {
    /// The cap on how often a function is taken to run in one call of the contract. Higher
    /// values let deeply nested code buy gas with more bytes.
    pub const MAX_FUNCTION_FREQUENCY: f32 = 4096.0;
}

/// How often an external function is taken to be called without a profile, where an ordinary
/// one that changes state has 1. A larger weight spends more bytes on such functions.
pub mod call_mix {
    /// The weight of the most used functions of the token standards.
    pub const COMMON_WEIGHT: f32 = 4.0;

    /// The weight of a function that changes no state, and of the calls that match no selector.
    pub const READ_ONLY_WEIGHT: f32 = 0.5;

    /// The weight of a function that only the owner may call.
    pub const OWNER_ONLY_WEIGHT: f32 = 0.02;

    /// Through how many calls the check of the owner is looked for. More finds more such checks.
    pub const MAX_OWNER_CHECK_DEPTH: u32 = 3;
}

/// `simplify`: folding, value numbering and load forwarding.
pub mod simplify {
    /// The most words of memory, and the most other loads, whose values are remembered. More
    /// forwards more loads, but slows down each store and keeps values live for longer.
    pub const MAX_AVAILABLE_LOADS: usize = 24;

    /// How many rules may be applied within each other. More finds longer chains of rewrites.
    pub const MAX_REWRITE_DEPTH: u32 = 12;

    /// The longest range of memory, in bytes, whose hash is folded or reused. More finds more
    /// hashes, as far as their words are remembered.
    pub const MAX_HASHED_BYTES: u32 = 256;

    /// How many operations deep a loop header looks into a value that the loop computes. More
    /// gives tighter facts about loop variables, in exponential time.
    pub const LOOP_LOOKAHEAD_DEPTH: u32 = 4;
}

/// `tidy`: control-flow graph simplification.
pub mod simplify_cfg {
    /// The most empty blocks that one edge is led past. More removes longer chains of jumps.
    pub const MAX_THREADED_BLOCKS: usize = 16;
}

/// `dead-stores`: dead store elimination.
pub mod dead_stores {
    /// The most overwritten regions of memory, and the most read ones, that are remembered in a
    /// block. More finds more dead stores, and takes longer at each access.
    pub const MAX_TRACKED_REGIONS: usize = 16;

    /// The same limit for overwritten storage slots, with the same effect.
    pub const MAX_TRACKED_SLOTS: usize = 16;
}

/// `split-objects`: scalar replacement of aggregates.
pub mod sroa {
    /// The largest object that is split, in words. More saves memory accesses, but crowds the
    /// stack.
    pub const MAX_OBJECT_WORDS: u32 = 12;
}

/// `static-objects`: fixed addresses for objects.
pub mod static_objects {
    /// The largest static area of an entry point, in words. More places larger objects, but a
    /// call that makes none of them may pay for their memory.
    pub const MAX_AREA_WORDS: u32 = 128;

    /// The bytes of one allocation. More places more objects.
    pub const SITE_BYTES: f32 = 9.0;

    /// The gas of one allocation. More places more objects.
    pub const SITE_GAS: f32 = 24.0;

    /// The bytes that a fixed address saves for each word. More places more large objects.
    pub const WORD_BYTES: f32 = 2.0;

    /// The gas that it saves for each word, with the same effect.
    pub const WORD_GAS: f32 = 15.0;

    /// The bytes that a function saves if the free memory pointer is a constant. More starts
    /// the heaps of more entry points at the same address.
    pub const READ_BYTES: f32 = 6.0;

    /// The gas that it saves, with the same effect.
    pub const READ_GAS: f32 = 24.0;
}

/// `fold-addresses`: constant propagation of addresses.
pub mod fold_addresses {
    /// A function is analyzed anew for a call until it has been analyzed for this many
    /// instructions in all. More follows the free memory pointer through more calls.
    pub const MAX_INSTS_IN_CONTEXTS: usize = 1000;

    /// The longest chain of calls that is followed. More takes more of the compiler's stack.
    pub const MAX_CALL_DEPTH: u32 = 32;
}

/// `pass-slots`: passing a slot that the caller has hashed.
pub mod pass_slots {
    /// The bytes of keeping and passing one more argument. More passes fewer slots.
    pub const ARGUMENT_BYTES: f32 = 1.5;

    /// The gas of that argument, with the same effect.
    pub const ARGUMENT_GAS: f32 = 8.0;

    /// The bytes of loading a slot. More passes more contents of slots.
    pub const LOAD_BYTES: f32 = 3.0;

    /// The gas of loading a slot that is warm, with the same effect.
    pub const LOAD_GAS: f32 = 100.0;

    /// A function with this many parameters gets no more. More crowds the stack.
    pub const MAX_PARAMETERS: usize = 9;
}

/// `reclaim`: freeing the memory of an iteration.
pub mod reclaim {
    /// The most loops that are examined in one function. Each further one costs an escape
    /// analysis.
    pub const MAX_LOOPS_PER_FUNCTION: usize = 48;
}

/// All loop passes.
pub mod loops {
    /// The most loops that a pass visits in one function. Each further one costs an analysis of
    /// the whole function.
    pub const MAX_LOOPS_PER_FUNCTION: usize = 48;

    /// How many values are examined to find the way in which a loop's variable moves. More
    /// bounds the variables of loops with more branches.
    pub const MAX_TREND_STEPS: u32 = 32;

    /// The most terms of an address that is compared with that of an array's length. More
    /// hoists lengths past stores to more deeply nested elements.
    pub const MAX_ADDRESS_TERMS: usize = 8;
}

/// `hoist`: loop rotation and loop-invariant code motion.
pub mod licm {
    /// The most hoisted values that stay on the stack throughout one loop. More saves gas in
    /// each iteration until values have to be spilled.
    pub const MAX_HOISTED_VALUES: usize = 4;

    /// The largest loop header, in bytes, that is copied to rotate its loop. More rotates more
    /// loops.
    pub const MAX_ROTATED_HEADER_BYTES: f32 = 40.0;

    /// The gas that rotation is taken to save: a load or a hash in each of a few iterations
    /// after the first. More rotates colder loops.
    pub const ROTATION_SAVED_GAS: f32 = 300.0;

    /// The most pairs of a load and another instruction that are examined in one loop. More
    /// hoists loads out of larger loops, and takes longer.
    pub const MAX_ALIAS_QUERIES: usize = 50_000;
}

/// `hoist`: keeping a storage slot on the stack during a loop.
pub mod scalar_promotion {
    /// The most slots that are promoted in one loop. Each further one takes a word of the
    /// stack.
    pub const MAX_PROMOTED_SLOTS: usize = 3;

    /// The most exits that a loop may have, apart from reverts. Each further one gets a copy of
    /// the store.
    pub const MAX_EXITS: usize = 2;

    /// The largest loop, in bytes, whose first iteration is peeled. More peels larger loops.
    pub const MAX_PEELED_BYTES: f32 = 200.0;

    /// The gas that peeling is taken to save: a load and a store in each of a few iterations
    /// after the first two. More peels colder loops.
    pub const PEELING_SAVED_GAS: f32 = 600.0;
}

/// `unroll`: full loop unrolling.
pub mod unroll {
    /// The most iterations that an unrolled loop may have. More unrolls longer loops.
    pub const MAX_TRIP_COUNT: usize = 64;

    /// The most bytes that unrolling one loop may add. More unrolls larger loops.
    pub const MAX_GROWTH_BYTES: f32 = 2400.0;

    /// The bytes of counting, testing and jumping back, which a copy does not have. More makes
    /// unrolling look cheaper.
    pub const LOOP_OVERHEAD_BYTES: f32 = 20.0;

    /// The gas of the same code in one iteration. More unrolls more loops.
    pub const LOOP_OVERHEAD_GAS: f32 = 40.0;

    /// The fewest bytes that a copy of the body is taken to have. More unrolls fewer tiny
    /// loops.
    pub const MIN_COPY_BYTES: f32 = 1.0;

    /// How many iterations of a loop of unknown length run for one test. More saves more in
    /// long loops, and leaves more loops too short to gain.
    pub const PARTIAL_FACTOR: usize = 4;

    /// The gas of a loop's test and of its labels. More unrolls more loops partially.
    pub const TEST_GAS: f32 = 24.0;

    /// The most gas that one iteration of a partially unrolled loop may take. More unrolls loops
    /// in which the test matters less.
    pub const MAX_PARTIAL_ITERATION_GAS: f32 = 300.0;
}

/// `duplicate-tails`: copies of a join for the edges that simplify it.
pub mod tail_duplication {
    /// How often the pass runs on a function that it keeps changing. More follows a constant
    /// through more joins.
    pub const MAX_ROUNDS: usize = 4;

    /// The most copies in one round. More helps in larger functions, and takes longer.
    pub const MAX_COPIES: usize = 32;

    /// The most instructions of a block that is copied. More copies longer blocks.
    pub const MAX_INSTS: usize = 64;

    /// How many dominators of an edge are searched for branches. More finds conditions that
    /// were tested earlier.
    pub const MAX_DOMINATORS: usize = 8;

    /// The gas of the jump and the shuffle into a block that ends its function. More copies
    /// more such blocks.
    pub const EXIT_GAS: f32 = 10.0;

    /// The most bytes that a copy may have for each unit of gas that it saves. More spends more
    /// of the size limit on small gains.
    pub const MAX_BYTES_PER_GAS: f32 = 8.0;
}

/// `inline`: inlining by cost.
pub mod inline {
    /// The bytes that copies may add to an object in one sweep, besides those for its
    /// instructions. The budgets only keep growth linear: `runs` decides how much is wanted.
    pub const OBJECT_GROWTH_BYTES: f32 = 6000.0;

    /// The same budget for one caller, with the same effect.
    pub const CALLER_GROWTH_BYTES: f32 = 2400.0;

    /// The bytes that either budget gets for each instruction, with the same effect.
    pub const GROWTH_BYTES_PER_INST: f32 = 4.0;

    /// The bytes by which high `runs` may enlarge even the smallest object. More trades size for
    /// gas.
    pub const MIN_GROWTH_ALLOWANCE_BYTES: f32 = 100.0;

    /// The most values that caller and callee may keep on the stack together. More inlines more
    /// calls, and risks more spills.
    pub const MAX_STACK_HEIGHT: usize = 32;

    /// The same limit where spills or words on the stack are dear: around recursion, whose depth
    /// each word lowers, and in code whose spills would shift all of memory.
    pub const CAUTIOUS_STACK_HEIGHT: usize = 13;

    /// By what fraction the estimates for a call are taken to be wrong, when a search orders the
    /// decisions to try again. More tries large callees sooner.
    pub const ESTIMATE_ERROR: f32 = 0.3;

    /// A callee that keeps no more values than this on the stack is exempt from that limit.
    /// More exempts more callees.
    pub const MAX_HARMLESS_PRESSURE: usize = 3;

    /// The largest callee, in instructions, that is examined for what constant arguments would
    /// fold. More finds more such calls, and takes longer.
    pub const MAX_EXAMINED_INSTS: usize = 500;

    /// The largest callee, in bytes, that is inlined early into a function which is itself
    /// always inlined. More repeats more work along a chain of such functions.
    pub const MAX_BYTES_INTO_FORCED_CALLER: f32 = 200.0;

    /// Without the optimizer, a routine of one block and at most this size is inlined at every
    /// call. A larger limit gives less gas and more bytes.
    pub const MAX_TINY_ROUTINE_BYTES: f32 = 20.0;

    /// The bytes saved for each word of a returned object that can be split. More inlines more
    /// functions that return objects.
    pub const OBJECT_WORD_BYTES: f32 = 9.0;

    /// The gas saved for each such word, with the same effect.
    pub const OBJECT_WORD_GAS: f32 = 30.0;

    /// The bytes that a call takes to move one argument or result. More inlines more calls.
    pub const OPERAND_BYTES: f32 = 0.7;

    /// The gas of the same move, with the same effect.
    pub const OPERAND_GAS: f32 = 3.0;

    /// How many times smaller a call is if it needs no return address. More inlines fewer
    /// functions that never return.
    pub const NO_RETURN_BYTES_DIVISOR: f32 = 2.0;

    /// How many times less gas such a call takes, with the same effect.
    pub const NO_RETURN_GAS_DIVISOR: f32 = 2.5;
}

/// `inline`: splitting the slow path off a function that may return early.
pub mod partial_inlining {
    /// The largest test before the early return, in bytes. More splits more functions.
    pub const MAX_HEAD_BYTES: f32 = 40.0;

    /// The smallest slow path, in bytes. A smaller one is better inlined with the rest.
    pub const MIN_TAIL_BYTES: f32 = 30.0;

    /// The most values that the slow path may need. More splits more functions.
    pub const MAX_TAIL_PARAMETERS: usize = 8;
}

/// `heap-start`: sharing the first store to the free memory pointer.
pub mod heap_start {
    /// The bytes of that store. More shares it more often.
    pub const STORE_BYTES: f32 = 5.0;

    /// The gas of that store. More shares it less often.
    pub const STORE_GAS: f32 = 15.0;
}

/// `ether-check`: moving the dispatcher's check for Ether into the entry points.
pub mod ether_check {
    /// The bytes of the check as a guard of its own. More moves it less often.
    pub const CHECK_BYTES: f32 = 4.0;

    /// The gas of that guard. More moves it more often.
    pub const CHECK_GAS: f32 = 15.0;

    /// The bytes that the check adds to another guard. More moves it less often.
    pub const JOINED_CHECK_BYTES: f32 = 2.0;

    /// The gas that it adds there, with the same effect.
    pub const JOINED_CHECK_GAS: f32 = 5.0;
}

/// `move-endings`: moving the end of a call into the callee.
pub mod move_endings {
    /// The most instructions in an ending. More moves longer endings, which are copied to every
    /// return.
    pub const MAX_ENDING_INSTS: usize = 4;
}

/// `join-guards`: testing several checks with one jump.
pub mod join_guards {
    /// The most instructions between two guards that are joined. More saves jumps, but buries
    /// the earlier condition deeper on the stack.
    pub const MAX_INSTS_BETWEEN: usize = 12;

    /// The greatest address, offset and length of an access to memory that runs before a check
    /// which preceded it. More joins more checks, and lets a failing call waste more gas.
    pub const MAX_SPECULATED_BYTES: u32 = 2048;

    /// The most checks that one piece of cold code repeats. More saves jumps, and keeps more
    /// values on the stack.
    pub const MAX_RETESTED_CHECKS: usize = 5;

    /// The most instructions that cold code repeats for one condition. With more, fewer
    /// conditions are kept on the stack.
    pub const MAX_RECOMPUTED_INSTS: usize = 10;

    /// The bytes that keep a value for cold code, and then drop it. More joins fewer checks.
    pub const KEPT_VALUE_BYTES: f32 = 2.0;

    /// The gas of the same moves, with the same effect.
    pub const KEPT_VALUE_GAS: f32 = 8.0;
}

/// `if-conversion`: replacing a branch by arithmetic.
pub mod if_conversion {
    /// The most instructions in an arm that is made to run always. The cost model rules out
    /// much longer ones, so more mostly takes time.
    pub const MAX_ARM_INSTS: usize = 4;

    /// The gas of a jump and its label. More converts more branches that have two arms.
    pub const JUMP_GAS: f32 = 12.0;
}

/// `expand`: lowering to the word level.
pub mod expand {
    /// The bytes of hashing a slot at run time. More replaces more hashes of constants by a
    /// push.
    pub const HASH_BYTES: f32 = 12.0;

    /// The gas of the same code, with the same effect.
    pub const HASH_GAS: f32 = 60.0;

    /// The bytes that checking a product by a division takes beyond a comparison with a limit,
    /// apart from the constants. More compares with the limit more often.
    pub const DIVISION_BYTES: f32 = 2.0;

    /// The gas of the same code, with the same effect.
    pub const DIVISION_GAS: f32 = 8.0;
}
