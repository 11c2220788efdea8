//! Checks an object's final bytes against the scheduler's stack code, which the [parent
//! module](super) has checked against the IR.
//!
//! This covers all that lies between the two: the addresses of spill slots, the late passes, jump
//! tables, the assembler and the linker. The bytes are decoded afresh. From the linker the check
//! takes only its [`Placement`], and a false claim there cannot hide an error, because each claim
//! that is used is also proved.
//!
//! The bytes are shown to have the same effects on the same operands, to branch on the same
//! conditions, and to jump only to a `JUMPDEST`. Gas and the greatest height of the stack may
//! differ. The bytes of `verbatim` are taken to be whole instructions.
//!
//! # Algorithm
//!
//! The proof is a simulation ([`lockstep`]). A claim says that the stack code from a label and the
//! bytes from an address do the same, if they start with the same stack. To prove it, both run on
//! terms ([`source`], [`target`]) from a stack of unknown words.
//!
//! - Each side moves and computes words by itself, so the two may do that differently.
//! - An instruction that reads or writes any state must be met by the same one, with equal terms as
//!   operands. A branch must be met by one on the same condition or on its opposite.
//!   A branch on an `or` may count as two, one for each operand.
//! - When the stack code reaches a label, the bytes must reach its address with the same stack. The
//!   path ends there, and that label's claim is proved in turn. If they do not, as when two blocks
//!   have been joined, the path goes on.
//!
//! A return address is a label on one side and a number on the other. The two count as the same
//! word if the claim for that label holds, so it is proved too.
//!
//! [`words`] has the identities that the check knows. A late pass that relies on another one makes
//! it fail, until that is added.
//!
//! # Example
//!
//! ```text
//! stack code                     bytes                        the stack starts as: x y
//! a: SWAP1 LT ISZERO             10: GT                       both compute lt(x, y)
//!    branch b, else c            11: PUSH 40  13: JUMPI       on opposite conditions
//!                                14: …                        leaves the claims b at 14, c at 40
//! ```

mod image;
mod lockstep;
mod source;
mod stack;
mod target;
mod words;

use std::fmt;

use ferrosol_ir::{BlobId, Data, EvmVersion, Object, ObjectId, SymbolId};
use rustc_hash::FxHashMap;

use self::image::CodeImage;
use super::CodeMismatch;
use super::spills::SpillLayout;
use crate::Blobs;
use crate::asm::{LIBRARY_ADDRESS_BYTES, Label, StackCode};
use crate::bytecode::Bytecode;

/// What an object's bytes must agree with.
#[derive(Debug)]
pub(crate) struct Reference {
    /// The name of the object.
    pub name: String,
    code: StackCode,
    spills: SpillLayout,
    pinned: Vec<Data>,
}

impl Reference {
    /// Copies the scheduler's code, and has the original record what becomes of its labels.
    pub(crate) fn new(code: &mut StackCode, spills: SpillLayout, object: &Object) -> Reference {
        code.aliases = code.blocks.indices().collect();
        Reference {
            name: object.name.clone(),
            code: code.clone(),
            spills,
            pinned: object.pinned.clone(),
        }
    }
}

/// What goes into an object's bytes beside its own instructions.
pub struct LinkInputs<'i, 'a> {
    /// Supplies the final bytecode of each embedded object.
    pub embedded: &'i dyn Fn(ObjectId) -> &'a Bytecode,
    /// The data sections and `verbatim` blocks of the program.
    pub blobs: &'a Blobs,
    /// The bytes that come last.
    pub trailer: &'i [u8],
    /// The address that has been written for a library, if one has.
    pub library_address: &'i dyn Fn(SymbolId) -> Option<[u8; LIBRARY_ADDRESS_BYTES]>,
}

impl<'a> LinkInputs<'_, 'a> {
    fn content(&self, data: Data) -> &'a [u8] {
        match data {
            Data::Object(id) => &(self.embedded)(id).bytes,
            Data::Blob(id) => &self.blobs[id],
        }
    }
}

/// Where the linker claims to have put things.
#[derive(Default)]
pub(crate) struct Placement {
    /// The address for each of the scheduler's labels that still has one.
    pub labels: FxHashMap<Label, usize>,
    /// The offset of each piece of data that follows the code.
    pub data: FxHashMap<Data, usize>,
    /// The `verbatim` block that starts at each address, unless it is empty.
    pub verbatim: FxHashMap<usize, BlobId>,
}

/// A linked object, with all that it was made from.
pub(crate) struct LinkedObject<'o, 'a> {
    pub id: ObjectId,
    pub evm_version: EvmVersion,
    pub reference: &'o Reference,
    /// The objects whose immutables this one sets, in the order of the stores.
    pub embedded_objects: Vec<ObjectId>,
    pub inputs: &'o LinkInputs<'o, 'a>,
    pub placement: Placement,
    pub bytecode: &'o Bytecode,
}

/// Says how and where the bytes differ from the stack code.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct ByteMismatch {
    pub reason: CodeMismatch,
    /// The address that the path had reached, if the mismatch is on a path.
    pub address: Option<usize>,
}

impl fmt::Display for ByteMismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.address {
            Some(address) => write!(formatter, "{}, near byte {address}", self.reason),
            None => formatter.write_str(self.reason),
        }
    }
}

impl LinkedObject<'_, '_> {
    pub(crate) fn check(&self) -> Result<(), ByteMismatch> {
        let image = CodeImage::read(self).map_err(|reason| ByteMismatch {
            reason,
            address: None,
        })?;
        lockstep::prove_claims(self, &image)
    }
}
