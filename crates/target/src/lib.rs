//! Facts about the compilation target: EVM versions, opcodes, 256-bit words and solc releases.
//!
//! Each fact is declared once here. The front end, the optimizer and the back end all read it.

mod instruction;
mod opcode;
pub mod stack;
mod version;
pub mod word;

pub use instruction::{Instruction, instructions};
pub use opcode::{Effects, MemoryRange, Opcode, Spaces};
pub use version::{EvmVersion, Release, SHORT_STACK_REACH};
pub use word::{U256, keccak256};
