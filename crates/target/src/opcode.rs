//! The opcode table: the name, stack effect, gas and side effects of each instruction.
//!
//! `PUSH`, `DUP` and `SWAP` are not in it, because they only arrange the stack and Yul cannot name
//! them. [`crate::Instruction`] has them.

use std::ops::{BitOr, BitOrAssign};

use crate::EvmVersion;

bitflags::bitflags! {
    /// What an operation can observe or change, apart from its operands and results.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Spaces: u16 {
        /// The memory of the current call.
        const MEMORY = 1;
        /// The persistent storage of the current account.
        const STORAGE = 1 << 1;
        /// The transient storage of the current account.
        const TRANSIENT = 1 << 2;
        /// The data that the last call returned.
        const RETURN_DATA = 1 << 3;
        /// Other accounts, balances, and block and transaction values. Test cheatcodes change
        /// them all during a call, a static one too.
        const WORLD = 1 << 4;
        /// The list of emitted events.
        const LOG = 1 << 5;
        /// The gas left, the size of memory and the program counter. Two reads of these are never
        /// merged.
        const METER = 1 << 6;
        /// As a write: may end the call and undo its effects.
        const REVERT = 1 << 7;
        /// As a write: may end the call and keep its effects.
        const EXIT = 1 << 8;

        /// What code in another frame can see.
        const STATE = Self::STORAGE.bits() | Self::TRANSIENT.bits() | Self::WORLD.bits();
        /// What running code in another frame can change.
        const OUTSIDE = Self::STATE.bits() | Self::RETURN_DATA.bits() | Self::LOG.bits();
    }
}

/// The side effects of an operation. `a | b` is the effects of doing both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Effects {
    /// What the operation can observe.
    pub reads: Spaces,
    /// What the operation can change.
    pub writes: Spaces,
}

impl Effects {
    /// The effects of a pure operation.
    pub const NONE: Effects = Effects::new(Spaces::empty(), Spaces::empty());
    /// The effects to assume of an unknown operation.
    pub const ALL: Effects = Effects::new(Spaces::all(), Spaces::all());

    /// The effects of an operation that observes `reads` and changes `writes`.
    pub const fn new(reads: Spaces, writes: Spaces) -> Effects {
        Effects { reads, writes }
    }

    /// Whether the results depend only on the operands and on values that are constant during the
    /// call, and nothing else happens.
    pub fn is_pure(self) -> bool {
        self == Effects::NONE
    }

    /// Whether tools show the source position of such an operation: stack traces because it can
    /// fail, or gas reports because it can be expensive.
    pub fn is_reported(self) -> bool {
        let unreported_reads = Spaces::MEMORY | Spaces::RETURN_DATA;
        let unreported_writes = Spaces::MEMORY | Spaces::EXIT;
        !unreported_reads.contains(self.reads) || !unreported_writes.contains(self.writes)
    }
}

impl BitOr for Effects {
    type Output = Effects;

    fn bitor(self, other: Effects) -> Effects {
        Effects::new(self.reads | other.reads, self.writes | other.writes)
    }
}

impl BitOrAssign for Effects {
    fn bitor_assign(&mut self, other: Effects) {
        *self = *self | other;
    }
}

/// Memory that an opcode touches, by the indices of its operands.
#[derive(Clone, Copy, Debug)]
pub struct MemoryRange {
    /// The index of the operand that holds the address.
    pub start: usize,
    /// The index of the operand that holds the length. It is `None` for one word, or for the one
    /// byte of `MSTORE8`.
    pub length: Option<usize>,
    /// Whether the range is written rather than read.
    pub is_written: bool,
}

struct OpcodeInfo {
    name: &'static str,
    inputs: u8,
    outputs: u8,
    gas: u16,
    since: EvmVersion,
    effects: Effects,
}

/// Declares [`Opcode`] and its lookup functions from the rows of the table.
macro_rules! opcodes {
    ($(
        $variant:ident: $name:literal $byte:literal $inputs:literal -> $outputs:literal
        $gas:literal $since:ident [$($read:ident)*] [$($write:ident)*];
    )*) => {
        /// An instruction that takes all its operands from the stack.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u8)]
        pub enum Opcode {
            $(#[doc = concat!("`", $name, "` in Yul.")] $variant = $byte,)*
        }

        impl Opcode {
            /// Every opcode, in the order of their bytes.
            pub const ALL: &[Opcode] = &[$(Opcode::$variant),*];

            /// The opcode with this name in Yul. The caller must map `difficulty` to `prevrandao`.
            pub fn from_name(name: &str) -> Option<Opcode> {
                match name {
                    $($name => Some(Opcode::$variant),)*
                    _ => None,
                }
            }

            /// The opcode that `byte` encodes, if it is in the table.
            pub fn from_byte(byte: u8) -> Option<Opcode> {
                match byte {
                    $($byte => Some(Opcode::$variant),)*
                    _ => None,
                }
            }

            #[inline]
            fn info(self) -> &'static OpcodeInfo {
                match self {
                    $(Opcode::$variant => const {
                        &OpcodeInfo {
                            name: $name,
                            inputs: $inputs,
                            outputs: $outputs,
                            gas: $gas,
                            since: EvmVersion::$since,
                            effects: Effects::new(
                                Spaces::empty()$(.union(Spaces::$read))*,
                                Spaces::empty()$(.union(Spaces::$write))*,
                            ),
                        }
                    },)*
                }
            }
        }
    };
}

// Name, byte, stack inputs and outputs, typical gas when warm, first version, [reads], [writes].
opcodes! {
    Stop:           "stop"           0x00  0 -> 0      0  Homestead       [] [EXIT];
    Add:            "add"            0x01  2 -> 1      3  Homestead       [] [];
    Mul:            "mul"            0x02  2 -> 1      5  Homestead       [] [];
    Sub:            "sub"            0x03  2 -> 1      3  Homestead       [] [];
    Div:            "div"            0x04  2 -> 1      5  Homestead       [] [];
    SDiv:           "sdiv"           0x05  2 -> 1      5  Homestead       [] [];
    Mod:            "mod"            0x06  2 -> 1      5  Homestead       [] [];
    SMod:           "smod"           0x07  2 -> 1      5  Homestead       [] [];
    AddMod:         "addmod"         0x08  3 -> 1      8  Homestead       [] [];
    MulMod:         "mulmod"         0x09  3 -> 1      8  Homestead       [] [];
    Exp:            "exp"            0x0a  2 -> 1     60  Homestead       [] [];
    SignExtend:     "signextend"     0x0b  2 -> 1      5  Homestead       [] [];
    Lt:             "lt"             0x10  2 -> 1      3  Homestead       [] [];
    Gt:             "gt"             0x11  2 -> 1      3  Homestead       [] [];
    SLt:            "slt"            0x12  2 -> 1      3  Homestead       [] [];
    SGt:            "sgt"            0x13  2 -> 1      3  Homestead       [] [];
    Eq:             "eq"             0x14  2 -> 1      3  Homestead       [] [];
    IsZero:         "iszero"         0x15  1 -> 1      3  Homestead       [] [];
    And:            "and"            0x16  2 -> 1      3  Homestead       [] [];
    Or:             "or"             0x17  2 -> 1      3  Homestead       [] [];
    Xor:            "xor"            0x18  2 -> 1      3  Homestead       [] [];
    Not:            "not"            0x19  1 -> 1      3  Homestead       [] [];
    Byte:           "byte"           0x1a  2 -> 1      3  Homestead       [] [];
    Shl:            "shl"            0x1b  2 -> 1      3  Constantinople  [] [];
    Shr:            "shr"            0x1c  2 -> 1      3  Constantinople  [] [];
    Sar:            "sar"            0x1d  2 -> 1      3  Constantinople  [] [];
    Clz:            "clz"            0x1e  1 -> 1      5  Osaka           [] [];
    Keccak256:      "keccak256"      0x20  2 -> 1     42  Homestead       [MEMORY] [];
    Address:        "address"        0x30  0 -> 1      2  Homestead       [] [];
    Balance:        "balance"        0x31  1 -> 1    100  Homestead       [WORLD] [];
    Origin:         "origin"         0x32  0 -> 1      2  Homestead       [WORLD] [];
    Caller:         "caller"         0x33  0 -> 1      2  Homestead       [] [];
    CallValue:      "callvalue"      0x34  0 -> 1      2  Homestead       [] [];
    CallDataLoad:   "calldataload"   0x35  1 -> 1      3  Homestead       [] [];
    CallDataSize:   "calldatasize"   0x36  0 -> 1      2  Homestead       [] [];
    CallDataCopy:   "calldatacopy"   0x37  3 -> 0      9  Homestead       [] [MEMORY];
    CodeSize:       "codesize"       0x38  0 -> 1      2  Homestead       [] [];
    CodeCopy:       "codecopy"       0x39  3 -> 0      9  Homestead       [] [MEMORY];
    GasPrice:       "gasprice"       0x3a  0 -> 1      2  Homestead       [WORLD] [];
    ExtCodeSize:    "extcodesize"    0x3b  1 -> 1    100  Homestead       [WORLD] [];
    ExtCodeCopy:    "extcodecopy"    0x3c  4 -> 0    106  Homestead       [WORLD] [MEMORY];
    ReturnDataSize: "returndatasize" 0x3d  0 -> 1      2  Byzantium       [RETURN_DATA] [];
    ReturnDataCopy: "returndatacopy" 0x3e  3 -> 0      9  Byzantium       [RETURN_DATA] [MEMORY REVERT];
    ExtCodeHash:    "extcodehash"    0x3f  1 -> 1    100  Constantinople  [WORLD] [];
    BlockHash:      "blockhash"      0x40  1 -> 1     20  Homestead       [WORLD] [];
    Coinbase:       "coinbase"       0x41  0 -> 1      2  Homestead       [WORLD] [];
    Timestamp:      "timestamp"      0x42  0 -> 1      2  Homestead       [WORLD] [];
    Number:         "number"         0x43  0 -> 1      2  Homestead       [WORLD] [];
    PrevRandao:     "prevrandao"     0x44  0 -> 1      2  Homestead       [WORLD] [];
    GasLimit:       "gaslimit"       0x45  0 -> 1      2  Homestead       [WORLD] [];
    ChainId:        "chainid"        0x46  0 -> 1      2  Istanbul        [WORLD] [];
    SelfBalance:    "selfbalance"    0x47  0 -> 1      5  Istanbul        [WORLD] [];
    BaseFee:        "basefee"        0x48  0 -> 1      2  London          [WORLD] [];
    BlobHash:       "blobhash"       0x49  1 -> 1      3  Cancun          [WORLD] [];
    BlobBaseFee:    "blobbasefee"    0x4a  0 -> 1      2  Cancun          [WORLD] [];
    SlotNum:        "slotnum"        0x4b  0 -> 1      2  Amsterdam       [WORLD] [];
    Pop:            "pop"            0x50  1 -> 0      2  Homestead       [] [];
    MLoad:          "mload"          0x51  1 -> 1      3  Homestead       [MEMORY] [];
    MStore:         "mstore"         0x52  2 -> 0      3  Homestead       [] [MEMORY];
    MStore8:        "mstore8"        0x53  2 -> 0      3  Homestead       [] [MEMORY];
    SLoad:          "sload"          0x54  1 -> 1    100  Homestead       [STORAGE] [];
    SStore:         "sstore"         0x55  2 -> 0    100  Homestead       [] [STORAGE];
    Jump:           "jump"           0x56  1 -> 0      8  Homestead       [] [];
    JumpI:          "jumpi"          0x57  2 -> 0     10  Homestead       [] [];
    Pc:             "pc"             0x58  0 -> 1      2  Homestead       [METER] [METER];
    MSize:          "msize"          0x59  0 -> 1      2  Homestead       [MEMORY METER] [METER];
    Gas:            "gas"            0x5a  0 -> 1      2  Homestead       [METER] [METER];
    JumpDest:       "jumpdest"       0x5b  0 -> 0      1  Homestead       [] [];
    TLoad:          "tload"          0x5c  1 -> 1    100  Cancun          [TRANSIENT] [];
    TStore:         "tstore"         0x5d  2 -> 0    100  Cancun          [] [TRANSIENT];
    MCopy:          "mcopy"          0x5e  3 -> 0      9  Cancun          [MEMORY] [MEMORY];
    Log0:           "log0"           0xa0  2 -> 0    375  Homestead       [MEMORY] [LOG];
    Log1:           "log1"           0xa1  3 -> 0    750  Homestead       [MEMORY] [LOG];
    Log2:           "log2"           0xa2  4 -> 0   1125  Homestead       [MEMORY] [LOG];
    Log3:           "log3"           0xa3  5 -> 0   1500  Homestead       [MEMORY] [LOG];
    Log4:           "log4"           0xa4  6 -> 0   1875  Homestead       [MEMORY] [LOG];
    Create:         "create"         0xf0  3 -> 1  32000  Homestead       [MEMORY STATE] [OUTSIDE];
    Call:           "call"           0xf1  7 -> 1    100  Homestead       [MEMORY STATE] [MEMORY OUTSIDE];
    CallCode:       "callcode"       0xf2  7 -> 1    100  Homestead       [MEMORY STATE] [MEMORY OUTSIDE];
    Return:         "return"         0xf3  2 -> 0      0  Homestead       [MEMORY] [EXIT];
    DelegateCall:   "delegatecall"   0xf4  6 -> 1    100  Homestead       [MEMORY STATE] [MEMORY OUTSIDE];
    Create2:        "create2"        0xf5  4 -> 1  32000  Constantinople  [MEMORY STATE] [OUTSIDE];
    StaticCall:     "staticcall"     0xfa  6 -> 1    100  Byzantium       [MEMORY STATE] [MEMORY OUTSIDE];
    Revert:         "revert"         0xfd  2 -> 0      0  Byzantium       [MEMORY] [REVERT];
    Invalid:        "invalid"        0xfe  0 -> 0      0  Homestead       [] [REVERT];
    SelfDestruct:   "selfdestruct"   0xff  1 -> 0   5000  Homestead       [WORLD] [WORLD EXIT];
}

impl EvmVersion {
    /// Whether `opcode` exists in this version.
    pub fn has(self, opcode: Opcode) -> bool {
        self >= opcode.since()
    }
}

impl Opcode {
    /// The name of the opcode in Yul, which is in lowercase.
    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// How many words the opcode pops from the stack.
    #[inline]
    pub fn inputs(self) -> usize {
        self.info().inputs.into()
    }

    /// How many words the opcode pushes: zero or one.
    #[inline]
    pub fn outputs(self) -> usize {
        self.info().outputs.into()
    }

    /// The gas of a typical use, for the cost model: warm accounts and slots, two words of data.
    pub fn gas(self) -> u32 {
        self.info().gas.into()
    }

    /// The first EVM version that has the opcode.
    pub fn since(self) -> EvmVersion {
        self.info().since
    }

    /// What the opcode can observe and change, whatever its operands are.
    #[inline]
    pub fn effects(self) -> Effects {
        self.info().effects
    }

    /// The ranges of memory that the opcode touches. A range that it reads comes first.
    pub fn memory_ranges(self) -> &'static [MemoryRange] {
        use Opcode::*;
        const fn read(start: usize, length: Option<usize>) -> MemoryRange {
            MemoryRange {
                start,
                length,
                is_written: false,
            }
        }
        const fn write(start: usize, length: Option<usize>) -> MemoryRange {
            MemoryRange {
                start,
                length,
                is_written: true,
            }
        }
        match self {
            MLoad => const { &[read(0, None)] },
            MStore | MStore8 => const { &[write(0, None)] },
            CallDataCopy | CodeCopy | ReturnDataCopy => const { &[write(0, Some(2))] },
            ExtCodeCopy => const { &[write(1, Some(3))] },
            MCopy => const { &[read(1, Some(2)), write(0, Some(2))] },
            Keccak256 | Return | Revert | Log0 | Log1 | Log2 | Log3 | Log4 => {
                const { &[read(0, Some(1))] }
            }
            Create | Create2 => const { &[read(1, Some(2))] },
            Call | CallCode => const { &[read(3, Some(4)), write(5, Some(6))] },
            DelegateCall | StaticCall => const { &[read(2, Some(3)), write(4, Some(5))] },
            _ => &[],
        }
    }

    /// Whether the opcode always ends the call.
    pub fn halts(self) -> bool {
        matches!(
            self,
            Opcode::Stop | Opcode::Return | Opcode::Revert | Opcode::Invalid | Opcode::SelfDestruct
        )
    }

    /// The opcode that gives the same result with its two operands exchanged.
    pub fn commuted(self) -> Option<Opcode> {
        match self {
            Opcode::Add | Opcode::Mul | Opcode::Eq | Opcode::And | Opcode::Or | Opcode::Xor => {
                Some(self)
            }
            Opcode::Lt => Some(Opcode::Gt),
            Opcode::Gt => Some(Opcode::Lt),
            Opcode::SLt => Some(Opcode::SGt),
            Opcode::SGt => Some(Opcode::SLt),
            _ => None,
        }
    }
}
