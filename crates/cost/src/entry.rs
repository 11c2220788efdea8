//! Describes an entry point of a contract, by what is known about its calldata.

/// The calls that one formula covers.
#[derive(Clone, Copy, Debug)]
pub enum EntryPoint<'e> {
    /// The calldata has this selector, and then parameters that are encoded as this tuple.
    Function(u32, &'e AbiShape),
    /// The calldata starts with none of these selectors.
    Fallback(&'e [u32]),
    /// There is no calldata, as in a call of `receive`.
    Empty,
    /// The code is creation code. It has no calldata, since its arguments follow the code.
    Creation,
}

/// As much of a type as its ABI encoding shows.
#[derive(Clone, Debug)]
pub enum AbiShape {
    /// A value type, which takes one word.
    Word,
    /// `bytes` or `string`: a length, and then that many bytes.
    Bytes,
    /// An array of these elements, with its length if that is fixed.
    Array(Box<AbiShape>, Option<u64>),
    /// A struct or a list of parameters, with the name of each member.
    Tuple(Vec<(String, AbiShape)>),
}
