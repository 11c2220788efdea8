//! The tuning weights of the cost model, the optimizer and the back end.
//!
//! A weight here changes how good the code is and how long a build takes. None of them can change
//! what a program does. Facts about the EVM, and limits that soundness rests on, stay beside the
//! code that needs them.
//!
//! # How to tune a weight again
//!
//! Change one weight at a time, and compare a release build with one from before the change:
//!
//! - `cargo xtask gas` measures the gas of calls to real contracts.
//! - `cargo xtask bench` measures the time of a build.
//!
//! Keep the change if gas or size improves by geometric mean and the other does not get worse. Then
//! refresh the snapshots with `UPDATE_EXPECT=1 cargo test --workspace`. Each weight's comment says
//! what it means and which way the output moves when it grows.

/// The cost model, which prices every choice between bytes and gas.
pub mod cost {
    // How often code is assumed to run.

    /// The number of iterations of a loop without a profile. A larger value spends more bytes on
    /// making loops cheap.
    pub const LOOP_ITERATIONS: f32 = 8.0;

    /// The same for a loop that calls, logs or stores, with the same effect.
    pub const HEAVY_LOOP_ITERATIONS: f32 = 3.0;

    /// The odds that two words are equal where a branch compares them. A larger value spends more
    /// bytes on that case.
    pub const EQUALITY_ODDS: f32 = 0.5;

    /// The odds that a number is not zero where a branch tests it, with the same effect.
    pub const NONZERO_ODDS: f32 = 2.0;

    /// The greatest number of times that a loop's header runs in one call of its function: that of
    /// four nested loops. A larger value spends more bytes on deeper nests.
    pub const MAX_LOOP_FREQUENCY: f32 =
        LOOP_ITERATIONS * LOOP_ITERATIONS * LOOP_ITERATIONS * LOOP_ITERATIONS;

    /// What is added to the probability of each edge in a profile, since other calls may take an
    /// edge that the profile never took. A larger value spends more bytes on such paths.
    pub const MIN_EDGE_PROBABILITY: f32 = 0.002;

    // Estimates of code size before the stack is laid out. Unless a comment says otherwise, a
    // larger estimate makes the optimizer less willing to copy such code by inlining or unrolling.

    /// The bytes of a call: the pushes of the return label and of the callee's label, the jump, and
    /// the return label. A larger value inlines more.
    pub const CALL_BYTES: f32 = 8.0;

    /// The bytes of a function's label, and of its jump back with the swap before it. A larger
    /// value makes it more attractive to inline all calls to a function.
    pub const FRAME_BYTES: f32 = 3.0;

    /// The bytes of the push of a label, the jump, and the label.
    pub const JUMP_BYTES: f32 = 4.5;

    /// The average bytes of an unconditional jump, which takes none if its target comes next.
    pub const FALLTHROUGH_JUMP_BYTES: f32 = JUMP_BYTES / 2.0;

    /// The bytes of the copy and the comparison for one case of a switch.
    pub const CASE_TEST_BYTES: f32 = 2.0;

    /// The average bytes for an operand that is not a constant. Many operands are on top of the
    /// stack already, and the rest take a `DUP` or a `SWAP`.
    pub const OPERAND_BYTES: f32 = 0.5;

    /// The bytes, beyond one push opcode, that compute a mask of low bits.
    pub const MASK_CONSTANT_BYTES: usize = 4;

    /// The bytes that shift the significant bytes of a constant into place.
    pub const SHIFT_CONSTANT_BYTES: usize = 3;

    /// The bytes of an operation that becomes about one short push and one opcode, such as a guard
    /// or a load of the free memory pointer.
    pub const SHORT_OPERATION_BYTES: f32 = 3.0;

    /// The bytes of checked arithmetic.
    pub const CHECKED_BYTES: f32 = 6.0;

    /// The bytes of an allocation.
    pub const ALLOCATION_BYTES: f32 = 9.0;

    /// The bytes that hash a key and a slot.
    pub const MAPPING_SLOT_BYTES: f32 = 10.0;

    /// The bytes that hash a slot alone.
    pub const DATA_SLOT_BYTES: f32 = 7.0;

    /// The average bytes that the start of the heap adds to the code that uses it.
    pub const HEAP_START_BYTES: f32 = 1.5;

    // Estimates of gas. A larger estimate inlines more calls where that removes such code.

    /// The gas of a call and its return.
    pub const CALL_GAS: f32 = 30.0;

    /// The gas of a conditional jump.
    pub const BRANCH_GAS: f32 = 18.0;

    /// The gas that brings one operand to the top of the stack.
    pub const OPERAND_GAS: f32 = 3.0;

    /// The gas of a guard that passes.
    pub const GUARD_GAS: f32 = 13.0;

    /// The gas of any other operation that expands to several opcodes, such as checked arithmetic.
    pub const EXPANDED_OPERATION_GAS: f32 = 25.0;
}

/// How far the optimizer's analyses look before they give up. Giving up is always sound.
pub mod analysis {
    // Values and aliasing.

    /// Through how many operations a condition is followed to learn about its operands. A larger
    /// value learns more from compound conditions.
    pub const MAX_CONDITION_DEPTH: u32 = 6;

    /// Through how many upper bounds, each of the one before, a comparison is decided. A larger
    /// value removes more bounds checks.
    pub const MAX_BOUND_STEPS: usize = 3;

    /// Through how many additions an address is followed to its allocation. A larger value shows
    /// more accesses to memory to be disjoint.
    pub const MAX_PROVENANCE_DEPTH: u32 = 3;

    /// Through how many nested mappings two storage slots are compared. A larger value shows more
    /// slots to differ.
    pub const MAX_MAPPING_DEPTH: u32 = 4;

    /// How many instructions and blocks a call on constants may run at compile time. A larger value
    /// folds longer loops.
    pub const MAX_EVALUATION_STEPS: u32 = 2000;

    /// How many calls may be nested within a call that runs at compile time. A larger value folds
    /// deeper recursion.
    pub const MAX_EVALUATION_DEPTH: u32 = 8;

    /// How many live values the estimate of stack pressure counts. Far fewer already rule out
    /// inlining, so a larger value only takes time. It must fit a `u8`.
    pub const MAX_COUNTED_PRESSURE: usize = 64;

    /// Bit-width inference rounds widths up to a multiple of this many bits. A larger value needs
    /// fewer iterations, and finds fewer narrow values.
    pub const WIDENING_STEP_BITS: usize = 16;

    /// After this many iterations of bit-width inference, whatever must still grow becomes a whole
    /// word. A larger value finds narrow values along longer chains of calls.
    pub const MAX_GRADUAL_WIDENINGS: usize = 8;

    // The exposure analysis. A larger limit proves more assembly bounded, and takes more time.

    /// In how many levels of Solidity callers a failed proof is tried again.
    pub const MAX_CALLER_DEPTH: u8 = 3;

    /// The most instructions of a callee that is inlined only for the bounds that it may show.
    pub const MAX_HELPER_INSTS: usize = 24;

    /// How many instructions may be inlined into one function for its proof.
    pub const MAX_INLINED_FOR_PROOF: usize = 3000;

    /// How many additions may lie between an induction variable and its next value.
    pub const MAX_INDUCTION_ADDITIONS: usize = 8;

    /// How many written intervals of memory are remembered in an assembly block. The oldest is
    /// forgotten first.
    pub const MAX_TRACKED_WRITES: usize = 48;

    /// How many known inequalities the proof of one inequality may combine.
    pub const MAX_PROOF_DEPTH: u32 = 5;

    /// How many eliminations the proof of one inequality may try.
    pub const MAX_PROOF_STEPS: u32 = 400;
}

/// The thresholds of the optimizer's passes.
pub mod passes {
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
}

/// The searches that compile an object several times.
pub mod search {
    /// The most `runs` that count at normal effort. Beyond that, a kilobyte buys about one gas, and
    /// the code would outgrow solc's. A larger value gives larger and slightly cheaper code.
    pub const MAX_NORMAL_RUNS: u64 = 5_000;

    /// The most `runs` with which the searches start at high effort. Hardly any choice changes
    /// beyond that, so a larger value only widens the interval that is bisected.
    pub const MAX_HIGH_EFFORT_RUNS: u64 = 100_000;

    /// By what fraction of its size `runs` may enlarge an object through inlining, at normal effort.
    /// With a larger value, more contracts become larger than solc's.
    pub const NORMAL_GROWTH: f32 = 0.5;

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
}

/// The stack scheduler, spilling, and the layout of the final code.
///
/// The scheduler counts costs in *moves*, where a `DUP` or a `SWAP` is one move. *Junk* is a dead
/// word on the stack, the *reach* is how deep those two instructions go, and a *walk* is one
/// attempt to schedule a function.
pub mod backend {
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
}
