//! Reads the bytes from front to back, as the EVM does to find its jump destinations, and checks
//! all that does not depend on a path: the placeholders, the data and the trailer.

use std::collections::BTreeSet;

use ferrosol_ir::{Data, Opcode, SymbolId, U256};
use ferrosol_target::Instruction;
use rustc_hash::FxHashMap;

use super::LinkedObject;
use crate::asm::{Instr, LIBRARY_ADDRESS_BYTES, WORD_BYTES};
use crate::bytecode::SymbolReference;
use crate::check::{CheckResult, require};

/// The instructions of an object's own code.
pub(super) struct CodeImage {
    /// The instruction that starts at each address, if one does.
    instructions: Vec<Option<Instruction>>,
    /// What the push at an address stands for, if its operand is filled in later.
    pub placeholders: FxHashMap<usize, Instr>,
}

impl CodeImage {
    pub(super) fn read(object: &LinkedObject) -> CheckResult<CodeImage> {
        let bytecode = object.bytecode;
        let mut image = CodeImage {
            instructions: decode(object)?,
            placeholders: FxHashMap::default(),
        };
        for reference in &bytecode.immutable_references {
            image.add_placeholder(reference, WORD_BYTES, Instr::LoadImmutable)?;
        }
        let mut in_data = BTreeSet::new();
        for reference in &bytecode.link_references {
            if reference.offset < bytecode.code_size {
                image.add_placeholder(reference, LIBRARY_ADDRESS_BYTES, Instr::LinkSymbol)?;
            } else {
                in_data.insert((reference.offset, reference.symbol));
            }
        }
        check_data(object)?;
        let are_listed = in_data == embedded_link_references(object);
        require(
            are_listed,
            "the libraries of embedded code are listed wrongly",
        )?;
        Ok(image)
    }

    fn add_placeholder(
        &mut self,
        reference: &SymbolReference,
        width: usize,
        meaning: fn(SymbolId) -> Instr,
    ) -> CheckResult {
        let address = reference.offset.wrapping_sub(1);
        let placeholder = Instruction::Push {
            width: width as u8,
            value: U256::ZERO,
        };
        let earlier = self.placeholders.insert(address, meaning(reference.symbol));
        let is_right = self.instruction_at(address) == Some(placeholder) && earlier.is_none();
        require(is_right, "a reference is not to a placeholder of its own")
    }

    pub(super) fn size(&self) -> usize {
        self.instructions.len()
    }

    pub(super) fn instruction_at(&self, address: usize) -> Option<Instruction> {
        *self.instructions.get(address)?
    }

    /// The address that a word is, provided that code may jump there.
    pub(super) fn jump_destination(&self, word: U256) -> CheckResult<usize> {
        let address = word.saturating_to();
        let is_valid = self.instruction_at(address) == Some(Instruction::Op(Opcode::JumpDest));
        require(is_valid, "it jumps to no JUMPDEST")?;
        Ok(address)
    }
}

fn decode(object: &LinkedObject) -> CheckResult<Vec<Option<Instruction>>> {
    const CUT_OFF: &str = "the code is cut off";
    let bytecode = object.bytecode;
    let code = bytecode.bytes.get(..bytecode.code_size).ok_or(CUT_OFF)?;
    let mut instructions = vec![None; code.len()];
    let mut address = 0;
    while let Some(instruction) = Instruction::decode(code, address) {
        if let Some(&blob) = object.placement.verbatim.get(&address) {
            let blob = &object.inputs.blobs[blob];
            require(code[address..].starts_with(blob), "verbatim code differs")?;
            address += blob.len();
        } else {
            instructions[address] = Some(instruction);
            address += instruction.size();
        }
    }
    require(address == code.len(), CUT_OFF)?;
    Ok(instructions)
}

/// Requires that each piece of data is where it is claimed to be, between code and trailer.
fn check_data(object: &LinkedObject) -> CheckResult {
    let bytecode = object.bytecode;
    let before_trailer = bytecode.bytes.strip_suffix(object.inputs.trailer);
    let before_trailer = before_trailer.ok_or("the trailer differs")?;

    let placed = &object.placement.data;
    for (&data, &offset) in placed {
        let found = before_trailer.get(offset..).unwrap_or_default();
        let is_there =
            offset >= bytecode.code_size && found.starts_with(object.inputs.content(data));
        require(is_there, "embedded data differs")?;
        if let Data::Object(id) = data {
            let is_listed = object.embedded_objects.contains(&id);
            require(is_listed, "an embedded object gets no immutables")?;
        }
    }
    let mut pinned = object.reference.pinned.iter();
    let has_pinned = pinned.all(|data| placed.contains_key(data));
    require(has_pinned, "pinned data is missing")
}

/// The offset and the library of each placeholder within the embedded objects.
fn embedded_link_references(object: &LinkedObject) -> BTreeSet<(usize, SymbolId)> {
    let mut references = BTreeSet::new();
    for (&data, &offset) in &object.placement.data {
        if let Data::Object(id) = data {
            for reference in &(object.inputs.embedded)(id).link_references {
                references.insert((offset + reference.offset, reference.symbol));
            }
        }
    }
    references
}
