//! An upper bound on the gas of one call, by following every path through the bytecode with the
//! words that are known. There is none where a path loops, calls out, or touches memory of unknown extent.
//!
//! Every account and slot is taken to be cold, and every store to be the dearest kind.

use std::collections::BTreeMap;

use ferrosol_target::{Opcode, Spaces, U256, word};

/// The most instructions that are followed over all paths.
const MOST_STEPS: usize = 50_000;
const COLD_ACCOUNT: u64 = 2600;
const COLD_SLOT: u64 = 2100;
const NEW_SLOT: u64 = 20_000;

/// What is known of the calldata.
#[derive(Clone, Copy, Debug)]
pub enum Entry {
    /// It starts with this selector.
    Selector(u32),
    /// It is empty, as in a creation or a plain transfer.
    Empty,
}

#[derive(Clone, Default)]
struct Path {
    position: usize,
    gas: u64,
    stack: Vec<Option<U256>>,
    /// The known words of memory, by address.
    words: BTreeMap<u64, U256>,
    memory_words: u64,
}

pub fn most_gas(code: &[u8], entry: Entry) -> Option<u64> {
    let (mut pending, mut most, mut steps) = (vec![Path::default()], 0, 0..MOST_STEPS);
    while let Some(mut path) = pending.pop() {
        while path.step(code, entry, &mut pending)? {
            steps.next()?;
        }
        most = most.max(path.gas + 3 * path.memory_words + path.memory_words.pow(2) / 512);
    }
    Some(most)
}

impl Path {
    /// Runs one instruction, and gives whether the path goes on. `None` means that there is no bound.
    fn step(&mut self, code: &[u8], entry: Entry, forks: &mut Vec<Path>) -> Option<bool> {
        let byte = code.get(self.position).copied().unwrap_or(0);
        self.position += 1;
        let depth = |first: u8| self.stack.len().checked_sub(usize::from(byte - first) + 1);
        match byte {
            0x5f..=0x7f => {
                let operand = code.get(self.position..self.position + usize::from(byte - 0x5f))?;
                // A full word of zeros is the place of an immutable.
                self.stack
                    .push(Some(U256::from_be_slice(operand)).filter(|word| operand.len() < 20 || !word.is_zero()));
                self.position += operand.len();
            }
            0x80..=0x8f => self.stack.push(self.stack[depth(0x80)?]),
            0x90..=0x9f => {
                let (index, top) = (depth(0x8f)?, self.stack.len() - 1);
                self.stack.swap(index, top);
            }
            _ => return self.operation(Opcode::from_byte(byte)?, code.len(), entry, forks),
        }
        self.gas += if byte == 0x5f { 2 } else { 3 };
        Some(true)
    }

    fn operation(&mut self, opcode: Opcode, code_size: usize, entry: Entry, forks: &mut Vec<Path>) -> Option<bool> {
        let args: Vec<Option<U256>> = (0..opcode.inputs()).map(|_| self.stack.pop()).collect::<Option<_>>()?;
        let small = |index: usize| u32::try_from(args[index]?).ok().map(u64::from);
        let mut bytes = 0;
        for range in opcode.memory_ranges() {
            bytes = range.length.map_or(Some(32), small)?;
            if bytes > 0 {
                let start = small(range.start)?;
                self.memory_words = self.memory_words.max((start + bytes).div_ceil(32));
                self.words.retain(|&address, _| !range.is_written || address + 32 <= start || address >= start + bytes);
            }
        }
        self.gas += match opcode {
            Opcode::SLoad => COLD_SLOT,
            Opcode::SStore => COLD_SLOT + NEW_SLOT,
            Opcode::Balance | Opcode::ExtCodeSize | Opcode::ExtCodeHash => COLD_ACCOUNT,
            Opcode::ExtCodeCopy => COLD_ACCOUNT + 3 * bytes.div_ceil(32),
            Opcode::SelfDestruct => 5000 + 25_000 + COLD_ACCOUNT,
            Opcode::Exp => 10 + 50 * args[1].map_or(32, |exponent| exponent.byte_len() as u64),
            Opcode::Keccak256 => 30 + 6 * bytes.div_ceil(32),
            Opcode::CallDataCopy | Opcode::CodeCopy | Opcode::ReturnDataCopy | Opcode::MCopy => {
                3 + 3 * bytes.div_ceil(32)
            }
            _ if opcode.effects().writes.contains(Spaces::OUTSIDE) => return None,
            _ if opcode.effects().writes == Spaces::LOG => u64::from(opcode.gas()) + 8 * bytes,
            _ => opcode.gas().into(),
        };
        let result = match (opcode, entry) {
            (Opcode::CallDataSize | Opcode::CallDataLoad, Entry::Empty) => Some(U256::ZERO),
            (Opcode::CodeSize, Entry::Selector(_)) => Some(U256::from(code_size)),
            // Only the selector is known of the first word, and only the dispatcher reads that word.
            (Opcode::CallDataLoad, Entry::Selector(selector)) if small(0) == Some(0) && self.stack.is_empty() => {
                Some(U256::from(selector) << 224)
            }
            (Opcode::MLoad, _) => self.words.get(&small(0)?).copied(),
            _ => args.iter().copied().collect::<Option<Vec<_>>>().and_then(|words| word::eval(opcode, &words)),
        };
        self.stack.extend((opcode.outputs() == 1).then_some(result));
        match (opcode, args.get(1)) {
            (Opcode::MStore, Some(&Some(word))) => _ = self.words.insert(small(0)?, word),
            (Opcode::JumpI, Some(None)) => forks.push(Path { position: small(0)? as usize, ..self.clone() }),
            (Opcode::JumpI, Some(Some(U256::ZERO))) => {}
            (Opcode::Jump | Opcode::JumpI, _) => self.position = small(0)? as usize,
            _ => {}
        }
        Some(!opcode.halts())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_dearer_branch_counts() {
        // callvalue push1 5 jumpi stop jumpdest push0 sload stop
        assert_eq!(
            most_gas(&[0x34, 0x60, 5, 0x57, 0x00, 0x5b, 0x5f, 0x54, 0x00], Entry::Empty),
            Some(2 + 3 + 10 + 1 + 2 + 2100)
        );
    }

    #[test]
    fn a_loop_has_no_bound() {
        // jumpdest callvalue push0 jumpi
        assert_eq!(most_gas(&[0x5b, 0x34, 0x5f, 0x57], Entry::Empty), None);
    }
}
