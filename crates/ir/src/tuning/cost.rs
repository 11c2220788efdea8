//! The cost model, which prices every choice between bytes and gas.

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
