//! The built-in functions. Each has a type of its own, so types must be able to name them.

use ferrosol_syntax::ast::BinaryOp;

/// A function that the language provides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    /// `assert(condition)`.
    Assert,
    /// `require(condition)`, with or without a message.
    Require,
    /// `revert()`, with or without a message.
    Revert,
    /// `keccak256(data)`.
    Keccak256,
    /// `sha256(data)`, which calls a precompile.
    Sha256,
    /// `ripemd160(data)`, which calls a precompile.
    Ripemd160,
    /// `ecrecover(hash, v, r, s)`, which calls a precompile.
    Ecrecover,
    /// `erc7201(id)`: the base slot of a storage namespace.
    Erc7201,
    /// `addmod(a, b, modulus)`.
    AddMod,
    /// `mulmod(a, b, modulus)`.
    MulMod,
    /// `blockhash(number)`.
    BlockHash,
    /// `blobhash(index)`.
    BlobHash,
    /// `selfdestruct(recipient)`.
    SelfDestruct,
    /// `address.send(amount)`, which returns false on failure.
    Send,
    /// `address.transfer(amount)`, which reverts on failure.
    Transfer,
    /// `array.push()` and `array.push(value)`.
    Push,
    /// `array.pop()`.
    Pop,
    /// `bytes.concat` and `string.concat`.
    Concat,
    /// `abi.encode`.
    Encode,
    /// `abi.encodePacked`.
    EncodePacked,
    /// `abi.encodeWithSelector`. A call of `abi.encodeCall` is rewritten to this.
    EncodeWithSelector,
    /// `abi.encodeWithSignature`.
    EncodeWithSignature,
    /// `abi.decode`. Its only argument is the data; the type of the call says what to decode.
    Decode,
    /// An operator that a trait bound gives to a type parameter. It is always checked.
    TraitOperator(BinaryOp),
}
