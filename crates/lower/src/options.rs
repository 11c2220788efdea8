//! The settings that affect lowering, including every difference between solc's two pipelines that
//! a program can observe.

use ferrosol_ir::EvmVersion;

/// The settings of lowering.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// Decides which opcodes the code may use.
    pub evm_version: EvmVersion,
    /// Which of solc's pipelines to follow where they differ.
    pub semantics: Semantics,
    /// Which reverts carry a reason string.
    pub revert_strings: RevertStrings,
    /// Whether each statement and each `require` keeps code of its own, for coverage tools and
    /// debuggers.
    pub follows_source: bool,
}

/// The rules in which solc's legacy pipeline and its IR pipeline (`viaIR`) differ.
/// `docs/semantics.md` has an example of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Semantics {
    /// The order in which operands and arguments are evaluated.
    pub(crate) order: EvaluationOrder,
    /// Arguments and assigned values are copied between locations only where they are used.
    pub(crate) copies_late: bool,
    /// The index of an element in memory that is assigned to is checked only when the value is
    /// stored.
    pub(crate) checks_memory_bounds_late: bool,
    /// An index into an array in storage is used with whatever high bits assembly has left in it.
    pub(crate) storage_indices_stay_dirty: bool,
    /// An enum is checked as soon as it is read from memory, and not only where it is used.
    pub(crate) checks_enums_on_load: bool,
    /// A contract with no payable function rejects Ether before it looks at the selector.
    pub(crate) rejects_ether_before_dispatch: bool,
    /// `pop` from long `bytes` in storage clears the rest of the last slot, and not only the byte
    /// that it removes.
    pub(crate) pop_clears_rest_of_slot: bool,
    /// `push()` onto short `bytes` in storage clears the slot past the new byte.
    pub(crate) push_clears_rest_of_slot: bool,
    /// All state variables are initialized before any constructor runs or gets its arguments.
    pub(crate) initializers_run_first: bool,
    /// The arguments of base constructors are evaluated in the order of the contracts that give
    /// them, and not in the order of the constructors that receive them.
    pub(crate) base_arguments_follow_giver: bool,
    /// Each `_` of a modifier finds the parameters and results as the one before left them.
    pub(crate) placeholders_share_variables: bool,
    /// `delete` of a struct in storage leaves the bytes that no field uses.
    pub(crate) delete_keeps_padding: bool,
    /// An allocation that ends past 2^64 reverts with `Panic(0x41)`, and does not run out of gas.
    pub(crate) huge_allocation_panics: bool,
    /// `push` onto an array of 2^64 elements or more reverts with `Panic(0x41)`.
    pub(crate) huge_push_panics: bool,
    /// `wrap` and `unwrap` clean the bits beyond the type's.
    pub(crate) wrapping_cleans: bool,
    /// A library can be deployed with Ether.
    pub(crate) libraries_take_ether: bool,
    /// `pragma abicoder v1` selects decoding that lets dirty values pass.
    pub(crate) honours_coder_v1: bool,
    /// An array without offsets in it is copied from calldata to memory unchecked: it may lie
    /// outside the calldata, and
    /// elements of value types may be dirty.
    pub(crate) copies_arrays_unchecked: bool,
    /// Bitwise and logical operators, and assignments to memory, pass on the dirty bits of their
    /// operands.
    pub(crate) operators_keep_dirty_bits: bool,
    /// A call checks that its target has code before it encodes its arguments.
    pub(crate) checks_target_first: bool,
    /// If all assembly that uses memory is marked `memory-safe`, the heap may start higher, above
    /// spill slots.
    pub(crate) marks_allow_spills: bool,
    /// What exposed code leaves in memory.
    pub(crate) memory: MemoryQuirks,
}

/// The differences between solc's pipelines in what they leave in memory. Only exposed code
/// imitates them: in bounded code every field is false.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct MemoryQuirks {
    /// Every allocation that ends past 2^64 reverts with `Panic(0x41)`.
    pub checks_allocations: bool,
    /// The allocation for an encoding or for the constructor's arguments is not rounded up to whole
    /// words.
    pub packs_encodings: bool,
    /// A struct is allocated after its fields have been evaluated.
    pub allocates_structs_late: bool,
    /// Bytes that are hashed are first copied to an allocation, if they are not in memory.
    pub allocates_to_hash: bool,
    /// A call allocates all the data that it gets back, and not only the part that it decodes.
    pub allocates_all_return_data: bool,
    /// A literal is assigned to storage through a copy in memory.
    pub allocates_stored_literals: bool,
    /// The input of a low-level call is copied even if it lies in memory.
    pub copies_call_input: bool,
    /// A precompiled contract writes its output at the free memory pointer, and not in scratch
    /// memory.
    pub precompiles_use_heap: bool,
    /// A selector is computed last and merged into the first word of its encoding, so it clears no
    /// bytes after it.
    pub merges_selectors: bool,
    /// The rest of the last word is not cleared in `new bytes`, nor in a literal of more than a
    /// word.
    pub leaves_bytes_unpadded: bool,
    /// A copy of any flat array from calldata is followed by a word of zeros, as one of `bytes` is.
    pub pads_calldata_arrays: bool,
    /// A copy of empty `bytes` from storage writes only the length.
    pub skips_empty_bytes: bool,
    /// The components of a tuple that declares variables are copied from the last to the first.
    pub declares_backwards: bool,
    /// Encodings are padded as by coder v1. This follows the source's pragma, and not the pipeline.
    pub encodes_like_v1: bool,
}

impl MemoryQuirks {
    fn new(via_ir: bool) -> MemoryQuirks {
        MemoryQuirks {
            checks_allocations: via_ir,
            packs_encodings: !via_ir,
            allocates_structs_late: via_ir,
            allocates_to_hash: via_ir,
            allocates_all_return_data: !via_ir,
            allocates_stored_literals: !via_ir,
            copies_call_input: !via_ir,
            precompiles_use_heap: !via_ir,
            merges_selectors: !via_ir,
            leaves_bytes_unpadded: !via_ir,
            pads_calldata_arrays: !via_ir,
            skips_empty_bytes: !via_ir,
            declares_backwards: !via_ir,
            encodes_like_v1: false,
        }
    }
}

/// The order of evaluation within an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EvaluationOrder {
    /// From left to right, as in the IR pipeline.
    AsWritten,
    /// The order that leaves operands on the stack as their consumer takes them, as in the legacy
    /// pipeline. For example, the right operand of an operator comes first.
    Stack,
}

impl Semantics {
    /// Returns the rules of solc for this value of `viaIR`.
    pub fn new(via_ir: bool) -> Semantics {
        Semantics {
            order: if via_ir {
                EvaluationOrder::AsWritten
            } else {
                EvaluationOrder::Stack
            },
            copies_late: via_ir,
            checks_memory_bounds_late: via_ir,
            storage_indices_stay_dirty: via_ir,
            checks_enums_on_load: via_ir,
            rejects_ether_before_dispatch: !via_ir,
            pop_clears_rest_of_slot: !via_ir,
            push_clears_rest_of_slot: via_ir,
            initializers_run_first: !via_ir,
            base_arguments_follow_giver: via_ir,
            placeholders_share_variables: !via_ir,
            delete_keeps_padding: !via_ir,
            huge_allocation_panics: via_ir,
            huge_push_panics: via_ir,
            wrapping_cleans: via_ir,
            libraries_take_ether: !via_ir,
            honours_coder_v1: !via_ir,
            copies_arrays_unchecked: !via_ir,
            operators_keep_dirty_bits: via_ir,
            checks_target_first: via_ir,
            marks_allow_spills: via_ir,
            memory: MemoryQuirks::new(via_ir),
        }
    }
}

/// The value of `settings.debug.revertStrings`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RevertStrings {
    /// Only the reasons that the source gives are kept.
    #[default]
    Default,
    /// `require` and `revert` drop their reason strings.
    Strip,
    /// The compiler's own checks revert with reasons too.
    Debug,
}
