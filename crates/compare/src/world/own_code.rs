//! Tells whether a difference may come from the bytes of the compared code.
//!
//! Two correct builds have different code, so they differ in a call that hashes, measures or hands
//! out that code. Such a call shows nothing about them. It is recognized by running it again, and
//! noting each word and each piece of data that is derived from code.

use std::collections::BTreeSet;

use alloy_dyn_abi::DynSolValue;
use ferrosol_chain::{Bytes, Observer, Receipt, TraceStep};
use ferrosol_target::{Opcode, U256, keccak256};
use memchr::memmem;

use crate::build::Contract;

/// Shorter code could be found in any data by chance.
const MIN_CODE_BYTES: usize = 16;
/// The bytes of a hash that make an address.
const ADDRESS_BYTES: usize = 20;

/// Watches one build's run of a transaction for what it derives from code.
#[derive(Clone)]
pub struct CodeReads {
    /// The build's pieces of code, and the ends of the hashes that are derived from them.
    needles: BTreeSet<Bytes>,
    /// The top two words of the stack before the instruction that is running.
    operands: [U256; 2],
    /// The sizes of the pieces of code, and those that have been read.
    sizes: BTreeSet<U256>,
    /// The results of one operation on such a size.
    from_sizes: BTreeSet<U256>,
    /// Those of them that `EXTCODESIZE` gave. Code also uses its own size to find its arguments.
    account_sizes: BTreeSet<U256>,
    derived: BTreeSet<Vec<u8>>,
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
        let mut reads = CodeReads {
            needles: BTreeSet::new(),
            operands: [U256::ZERO; 2],
            sizes: BTreeSet::new(),
            from_sizes: BTreeSet::new(),
            account_sizes: BTreeSet::new(),
            derived: BTreeSet::new(),
        };
        for code in pieces_of_code(contracts, build) {
            if code.len() >= MIN_CODE_BYTES {
                reads.needles.insert(code.clone().into());
                reads.sizes.insert(U256::from(code.len()));
                reads.follow_hash(U256::from_be_bytes(keccak256(code)));
            }
        }
        reads
    }

    /// Forgets a transaction, but keeps looking for the hashes that it has derived. A constructor
    /// may have put them into immutables.
    pub(super) fn end_transaction(&mut self) {
        self.account_sizes.clear();
        self.derived.clear();
    }

    fn follow_hash(&mut self, hash: U256) {
        let bytes = hash.to_be_bytes::<32>();
        let end = &bytes[bytes.len() - ADDRESS_BYTES..];
        self.needles.insert(Bytes::copy_from_slice(end));
    }

    /// Returns whether the data has anything that comes from code.
    fn search(&mut self, data: &[u8]) -> bool {
        let mut is_found = false;
        for needle in &self.needles {
            if needle.len() <= data.len() && memmem::find(data, needle).is_some() {
                self.derived.insert(needle.to_vec());
                is_found = true;
            }
        }
        is_found
    }

    /// All that the run has derived from code. `visible` is the data that can be seen from outside.
    /// A size counts only if it is in there or has been computed with, because most code asks only
    /// whether it is zero.
    pub fn derived(mut self, visible: &[u8]) -> Vec<Vec<u8>> {
        let sizes = self
            .sizes
            .union(&self.from_sizes)
            .map(|size| size.to_be_bytes_vec().into());
        self.needles.extend(sizes);
        self.search(visible);
        self.derived.into_iter().collect()
    }
}

/// The data that a receipt shows.
pub(super) fn visible_data(receipt: &Receipt) -> Vec<u8> {
    let mut visible = receipt.outcome.output.clone();
    for call in &receipt.outcome.calls {
        visible.extend_from_slice(&call.data);
    }
    for log in &receipt.outcome.logs {
        visible.extend(log.topics.iter().flat_map(U256::to_be_bytes::<32>));
        visible.extend_from_slice(&log.data);
    }
    for slot in receipt
        .changes
        .storage
        .iter()
        .chain(&receipt.transient_storage)
    {
        visible.extend(slot.word.to_be_bytes::<32>());
    }
    visible
}

impl Observer for CodeReads {
    fn step(&mut self, step: TraceStep) {
        let mut from_top = step.stack.iter().rev().copied();
        let top = [(); 2].map(|()| from_top.next().unwrap_or_default());
        let operands = std::mem::replace(&mut self.operands, top);
        let result = top[0];
        match Opcode::from_byte(step.opcode) {
            Some(Opcode::ExtCodeHash) => {
                self.derived.insert(result.to_be_bytes_vec());
                self.follow_hash(result);
            }
            Some(opcode @ (Opcode::ExtCodeSize | Opcode::CodeSize)) if !result.is_zero() => {
                self.sizes.insert(result);
                if opcode == Opcode::ExtCodeSize {
                    self.account_sizes.insert(result);
                }
            }
            Some(Opcode::ExtCodeCopy) => {
                // The code that is copied has been measured before.
                let sizes = self.account_sizes.iter().map(U256::to_be_bytes_vec);
                self.derived.extend(sizes);
            }
            Some(Opcode::Keccak256) => {
                let [start, length] = operands.map(|word| word.saturating_to::<usize>());
                let hashed = step.memory.get(start..start.saturating_add(length));
                if self.search(hashed.unwrap_or_default()) {
                    self.follow_hash(result);
                }
            }
            Some(opcode) if opcode.effects().is_pure() && opcode.inputs() == 2 => {
                // A constructor subtracts two sizes to measure its arguments.
                let [first, second] = operands.map(|operand| self.sizes.contains(&operand));
                if first != second && result > U256::ONE {
                    self.from_sizes.insert(result);
                }
                let tests_for_code = operands.contains(&U256::ZERO);
                for operand in operands {
                    if !tests_for_code && self.account_sizes.contains(&operand) {
                        self.derived.insert(operand.to_be_bytes_vec());
                    }
                }
            }
            _ => {}
        }
    }
}
