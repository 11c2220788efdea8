//! Tells whether a difference may come from the bytes of the compared code.
//!
//! Two correct builds have different code, so they differ in a call that hashes, measures or hands
//! out that code. Such a call shows nothing about them. It is recognized by running it again, and
//! noting each word and each piece of data that is derived from code.

use alloy_dyn_abi::DynSolValue;
use ferrosol_chain::{Observer, Receipt, TraceStep};
use ferrosol_target::{Opcode, U256, keccak256};
use memchr::memmem;

use crate::build::Contract;

/// Shorter code could be found in any data by chance.
const MIN_CODE_BYTES: usize = 16;

/// Watches one build's run of a transaction for what it derives from code.
pub struct CodeReads {
    /// The build's pieces of code, and their hashes.
    needles: Vec<Vec<u8>>,
    /// The top two words of the stack before the instruction that is running.
    operands: [U256; 2],
    sizes: Vec<U256>,
    derived: Vec<Vec<u8>>,
}

fn pieces_of_code(contracts: &[Contract], build: usize) -> impl Iterator<Item = &Vec<u8>> {
    let builds = contracts
        .iter()
        .map(move |contract| &contract.builds[build]);
    builds
        .flat_map(|build| [Some(&build.creation), build.runtime.as_ref()])
        .flatten()
}

/// Which piece of code an output is, if it is one as a `bytes` value and nothing else.
pub(super) fn returned_code(contracts: &[Contract], build: usize, output: &[u8]) -> Option<usize> {
    pieces_of_code(contracts, build).position(|code| {
        output.len() > code.len() && DynSolValue::Bytes(code.clone()).abi_encode() == output
    })
}

impl CodeReads {
    /// Looks for the code that these contracts have in the build with this index.
    pub fn new(contracts: &[Contract], build: usize) -> CodeReads {
        let mut needles = Vec::new();
        for code in pieces_of_code(contracts, build) {
            if code.len() >= MIN_CODE_BYTES {
                needles.extend([code.clone(), keccak256(code).to_vec()]);
            }
        }
        CodeReads {
            needles,
            operands: [U256::ZERO; 2],
            sizes: Vec::new(),
            derived: Vec::new(),
        }
    }

    fn search(&mut self, data: &[u8]) {
        let found = self
            .needles
            .iter()
            .filter(|needle| memmem::find(data, needle).is_some());
        self.derived.extend(found.cloned());
    }

    /// All that the run has derived from code. `visible` is the data that can be seen from outside.
    /// A size counts only if it is in there, because most code asks only whether it is zero.
    pub fn derived(mut self, visible: &[u8]) -> Vec<Vec<u8>> {
        self.needles
            .extend(self.sizes.iter().map(U256::to_be_bytes_vec));
        self.search(visible);
        self.derived
    }

    /// Like [`CodeReads::derived`], for what a receipt shows.
    pub(super) fn finish(self, receipt: &Receipt) -> Vec<Vec<u8>> {
        let mut visible = receipt.outcome.output.clone();
        for call in &receipt.outcome.calls {
            visible.extend_from_slice(&call.data);
        }
        for log in &receipt.outcome.logs {
            visible.extend(log.topics.iter().flat_map(U256::to_be_bytes::<32>));
            visible.extend_from_slice(&log.data);
        }
        for slot in &receipt.changes.storage {
            visible.extend(slot.word.to_be_bytes::<32>());
        }
        self.derived(&visible)
    }
}

impl Observer for CodeReads {
    fn step(&mut self, step: TraceStep) {
        let mut from_top = step.stack.iter().rev().copied();
        let top = [(); 2].map(|()| from_top.next().unwrap_or_default());
        let [start, length] =
            std::mem::replace(&mut self.operands, top).map(|word| word.saturating_to::<usize>());
        match Opcode::from_byte(step.opcode) {
            Some(Opcode::ExtCodeHash) => self.derived.push(top[0].to_be_bytes_vec()),
            Some(Opcode::ExtCodeSize | Opcode::CodeSize) if !top[0].is_zero() => {
                self.sizes.push(top[0])
            }
            // The code that is copied has been measured before.
            Some(Opcode::ExtCodeCopy) => self
                .derived
                .extend(self.sizes.last().map(U256::to_be_bytes_vec)),
            Some(Opcode::Keccak256) => {
                let hashed = step.memory.get(start..start.saturating_add(length));
                self.search(hashed.unwrap_or_default());
            }
            _ => {}
        }
    }
}
