//! What testing needs to know of a piece of bytecode.

use std::ops::Range;

use ferrosol_target::{Instruction, U256, instructions};

use crate::build::CodeLayout;

/// The selector of `Panic(uint256)`.
pub(crate) const PANIC_SELECTOR: [u8; 4] = [0x4e, 0x48, 0x7b, 0x71];

/// The operands of the code's pushes.
pub(crate) fn constants(code: &[u8]) -> impl Iterator<Item = U256> {
    instructions(code).filter_map(|(_, instruction)| match instruction {
        Instruction::Push { width: 1.., value } => Some(value),
        _ => None,
    })
}

/// One of the two ways out of a conditional jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Edge(usize);

impl Edge {
    pub(crate) fn new(offset: usize, is_taken: bool) -> Edge {
        Edge(2 * offset + usize::from(is_taken))
    }

    /// Where the `JUMPI` is.
    pub(crate) fn offset(self) -> usize {
        self.0 / 2
    }

    pub(crate) fn is_taken(self) -> bool {
        self.0 % 2 == 1
    }

    pub(crate) fn opposite(self) -> Edge {
        Edge(self.0 ^ 1)
    }
}

/// A piece of code, with the bytes that vary between its deployments.
pub(crate) struct CodePattern {
    pub bytes: Vec<u8>,
    /// In the order of the code.
    variables: Vec<VariableBytes>,
}

struct VariableBytes {
    range: Range<usize>,
    /// Where the first place is that holds the same value.
    first_copy: usize,
}

impl CodePattern {
    /// Takes code as a compiler gives it.
    pub(crate) fn new(bytes: &[u8], layout: &CodeLayout) -> CodePattern {
        // A library leaves room for its own address, which the layout does not list.
        let mut pattern =
            CodePattern::with_variable_pushes(bytes, |width, value| width >= 20 && value.is_zero());
        let links = layout.links.chunks(1);
        for copies in layout.immutables.values().map(Vec::as_slice).chain(links) {
            for range in copies {
                pattern
                    .variables
                    .retain(|known| !overlap(&known.range, range));
                pattern.variables.push(VariableBytes {
                    range: range.clone(),
                    first_copy: copies[0].start,
                });
            }
        }
        pattern
            .variables
            .sort_by_key(|variable| variable.range.start);
        pattern
    }

    /// Takes code that a constructor has returned. Any push of a whole word may be an immutable,
    /// unless its value is a selector or a text, which end in zeros, or a mask, which starts with
    /// ones.
    pub(crate) fn of_deployed(bytes: &[u8]) -> CodePattern {
        CodePattern::with_variable_pushes(bytes, |width, value| {
            let is_aligned_left = !value.is_zero() && value.trailing_zeros() >= 192;
            width == 32 && !is_aligned_left && value.leading_ones() < 32
        })
    }

    fn with_variable_pushes(bytes: &[u8], is_variable: fn(u8, U256) -> bool) -> CodePattern {
        let mut variables = Vec::new();
        for (offset, instruction) in instructions(bytes) {
            if let Instruction::Push { width, value } = instruction
                && is_variable(width, value)
            {
                variables.push(VariableBytes {
                    range: offset + 1..bytes.len().min(offset + instruction.size()),
                    first_copy: offset + 1,
                });
            }
        }
        CodePattern {
            bytes: bytes.to_vec(),
            variables,
        }
    }

    /// If any of these bytes vary, returns a number that is the same for all copies of their value.
    pub(crate) fn variable(&self, range: &Range<usize>) -> Option<usize> {
        let index = self
            .variables
            .partition_point(|variable| variable.range.end <= range.start);
        let variable = self.variables.get(index)?;
        overlap(&variable.range, range).then_some(variable.first_copy)
    }

    /// Whether `code` starts with this code, whatever it has in the bytes that vary.
    pub(crate) fn is_prefix_of(&self, code: &[u8]) -> bool {
        let mut start = 0;
        for variable in &self.variables {
            let fixed = start..variable.range.start;
            if code.get(fixed.clone()) != self.bytes.get(fixed) {
                return false;
            }
            start = variable.range.end;
        }
        code.get(start..self.bytes.len()) == self.bytes.get(start..)
    }
}

fn overlap(first: &Range<usize>, second: &Range<usize>) -> bool {
    first.start < second.end && second.start < first.end
}
