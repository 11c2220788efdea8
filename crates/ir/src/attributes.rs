//! What a function declares about itself to the optimizer and the back end.

/// The attributes of one function. The default fits a function that has no assembly and no hints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes {
    /// Whether the source demands or forbids inlining.
    pub inlining: Inlining,
    /// Whether the source forbids specializing the function for constant arguments.
    pub never_specialize: bool,
    /// Whether only the dispatcher calls the function, before it has touched memory. Such a
    /// function is never inlined.
    pub is_entry_point: bool,
    /// What the optimizer may assume about memory.
    pub memory: MemoryModel,
    /// Whether a call of the contract that runs this function may use any address, so that no spill
    /// slot is safe.
    pub unsafe_memory: bool,
    /// Whether the function, or one that it calls, may write to any address on a path that then
    /// ends the call. Only their own spill slots are in danger, since no caller runs again.
    pub overwrites_frames: bool,
    /// Whether the function may keep the address of memory that it allocates, in a way that data
    /// flow does not show.
    pub leaks_memory: bool,
    /// For debuggers, one bit for each word of the parameters and then of the results. It is set if
    /// the word continues the variable of the word before, as the length of a slice does.
    pub continuation_words: u64,
    /// Whether the return address lies beneath the arguments on the EVM's stack, and not on top of
    /// them. The back end decides this, so the text form does not have it.
    pub takes_address_first: bool,
}

impl Attributes {
    /// Takes on the memory hazards of other code, when this function comes to contain that code or
    /// to replace it.
    pub fn add_hazards(&mut self, other: Attributes) {
        self.unsafe_memory |= other.unsafe_memory;
        self.overwrites_frames |= other.overwrites_frames;
        self.leaks_memory |= other.leaks_memory;
    }
}

/// What the optimizer may assume about memory in a function. Each model assumes less than the one
/// before it, so the maximum of two models is valid for both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum MemoryModel {
    /// Addresses have a provenance. In every call of the contract that runs the function, an
    /// address that is computed from an allocation stays within it, and one that is computed from
    /// the free memory pointer stays past that. No address is ever observed as a number.
    #[default]
    Bounded,
    /// Memory is an array of bytes, and any word may be any address.
    Exposed,
    /// As in `Exposed`, and `MSIZE` may be read too, which observes every access.
    Measured,
}

/// Who decides whether calls to a function are inlined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Inlining {
    /// The cost model decides for each call.
    #[default]
    ByCost,
    /// Calls are inlined whatever that costs.
    Always,
    /// No call is inlined.
    Never,
}
