//! The built-in functions and reserved names of Yul.
//!
//! They depend on the EVM version and on the release. An opcode that came after 0.8.0 takes its
//! name only where it is available, so that older code that uses the name still compiles.

use ferrosol_target::{EvmVersion, Opcode, Release};

use crate::Target;

/// Everything that decides which names are built in.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// The release and the EVM version.
    pub target: Target,
    /// Whether the code belongs to a Yul object rather than to inline assembly.
    pub in_object: bool,
}

/// A function that Yul provides. Inline assembly has only the opcodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum YulBuiltin {
    /// An EVM instruction.
    Opcode(Opcode),
    /// `datasize("name")`: the length of an object or a data section.
    DataSize,
    /// `dataoffset("name")`: where an object or a data section starts in the code.
    DataOffset,
    /// `setimmutable(offset, "name", value)`: writes an immutable into a copy of the code in
    /// memory.
    SetImmutable,
    /// `loadimmutable("name")`: the value that `setimmutable` wrote.
    LoadImmutable,
    /// `linkersymbol("library")`: an address that the linker fills in.
    LinkerSymbol,
    /// `memoryguard(size)`: the first free address after the memory that the compiler reserves.
    MemoryGuard,
    /// `verbatim_<inputs>i_<outputs>o("bytes", ..)`: bytecode that is inserted unchanged.
    Verbatim {
        /// How many words the bytecode takes from the stack.
        inputs: u8,
        /// How many words it leaves there.
        outputs: u8,
    },
}

impl Dialect {
    /// The built-in function with this name, if the dialect has one.
    pub fn builtin(self, name: &str) -> Option<YulBuiltin> {
        let has_prevrandao =
            self.target.evm_version >= EvmVersion::Paris && self.target.release >= Release(18);
        match Opcode::from_name(name) {
            Some(Opcode::Jump | Opcode::JumpI | Opcode::JumpDest) => None,
            Some(Opcode::PrevRandao) => {
                has_prevrandao.then_some(YulBuiltin::Opcode(Opcode::PrevRandao))
            }
            // Before Byzantium the byte is an invalid instruction, which reverts all the same.
            Some(Opcode::Revert) => Some(YulBuiltin::Opcode(Opcode::Revert)),
            Some(opcode) => {
                let is_known =
                    first_release(opcode).is_none_or(|first| self.target.release >= first);
                (is_known && self.target.evm_version.has(opcode))
                    .then_some(YulBuiltin::Opcode(opcode))
            }
            None if name == "difficulty" => {
                (!has_prevrandao).then_some(YulBuiltin::Opcode(Opcode::PrevRandao))
            }
            None if self.in_object => object_builtin(name),
            None => None,
        }
    }

    /// Whether a name that is not a built-in function here still cannot be declared.
    pub fn is_reserved(self, name: &str) -> bool {
        let is_numbered = |stem: &str, numbers: std::ops::RangeInclusive<u8>| {
            name.strip_prefix(stem)
                .and_then(small_number)
                .is_some_and(|number| numbers.contains(&number))
        };
        // `push0` is reserved from 0.8.20 on.
        let first_push = u8::from(self.target.release < Release(20));
        match Opcode::from_name(name) {
            Some(opcode) => first_release(opcode).is_none(),
            None if name.starts_with("verbatim") => self.in_object,
            None => {
                name == "difficulty"
                    || object_builtin(name)
                        .is_some_and(|builtin| builtin != YulBuiltin::MemoryGuard)
                    || is_numbered("push", first_push..=32)
                    || is_numbered("dup", 1..=16)
                    || is_numbered("swap", 1..=16)
            }
        }
    }

    /// Whether the release warns that a name which may still be declared will be reserved.
    pub fn will_be_reserved(self, name: &str) -> bool {
        let warns_since = match (name, Opcode::from_name(name).and_then(first_release)) {
            ("memoryguard", _) => Release(35),
            ("dupn" | "swapn" | "exchange", _) => Release(38),
            (_, Some(first)) => first.max(Release(35)),
            (_, None) => return false,
        };
        self.target.release >= warns_since
    }
}

/// The release that gave an opcode its name, if that was after 0.8.0.
fn first_release(opcode: Opcode) -> Option<Release> {
    Some(Release(match opcode {
        Opcode::BaseFee => 7,
        Opcode::PrevRandao => 18,
        Opcode::BlobHash | Opcode::BlobBaseFee | Opcode::MCopy | Opcode::TLoad | Opcode::TStore => {
            24
        }
        Opcode::Clz => 31,
        Opcode::SlotNum => 37,
        _ => return None,
    }))
}

/// The built-in function with this name among those that only Yul objects have.
fn object_builtin(name: &str) -> Option<YulBuiltin> {
    Some(match name {
        "datasize" => YulBuiltin::DataSize,
        "dataoffset" => YulBuiltin::DataOffset,
        "datacopy" => YulBuiltin::Opcode(Opcode::CodeCopy),
        "setimmutable" => YulBuiltin::SetImmutable,
        "loadimmutable" => YulBuiltin::LoadImmutable,
        "linkersymbol" => YulBuiltin::LinkerSymbol,
        "memoryguard" => YulBuiltin::MemoryGuard,
        _ => {
            let (inputs, outputs) = name
                .strip_prefix("verbatim_")?
                .strip_suffix('o')?
                .split_once("i_")?;
            YulBuiltin::Verbatim {
                inputs: small_number(inputs)?,
                outputs: small_number(outputs)?,
            }
        }
    })
}

/// Parses a number below 100 that has no leading zero.
fn small_number(digits: &str) -> Option<u8> {
    match digits.as_bytes() {
        [_] | [b'1'..=b'9', _] => digits.parse().ok(),
        _ => None,
    }
}
