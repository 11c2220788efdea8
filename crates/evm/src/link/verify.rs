//! Hands a linked object to the checker, with the linker's claims about where things are.

#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

use super::ObjectAssembly;
use super::data::DataSection;
use super::encode::Encoder;
use crate::asm::Instr;
use crate::bytecode::Bytecode;
use crate::check::bytes::{ByteMismatch, LinkInputs, LinkedObject, Placement, Reference};

impl ObjectAssembly {
    /// Checks that `bytecode`, which [`ObjectAssembly::link`] has made from `inputs`, does what the
    /// scheduler's stack code does.
    ///
    /// # Panics
    ///
    /// Panics if it does not, which is a bug in the back end, or if the object was assembled without
    /// [`Options::verify`](crate::Options::verify).
    pub fn verify(&self, bytecode: &Bytecode, inputs: &LinkInputs) {
        let reference = self.reference.as_ref().expect("the stack code was kept");
        if let Err(mismatch) = self.compare(reference, bytecode, inputs) {
            let name = &reference.name;
            panic!("the bytes of `{name}` differ from its stack code: {mismatch}");
        }
    }

    fn compare(
        &self,
        reference: &Reference,
        bytecode: &Bytecode,
        inputs: &LinkInputs,
    ) -> Result<(), ByteMismatch> {
        let object = LinkedObject {
            id: self.id,
            evm_version: self.evm_version,
            reference,
            embedded_objects: self.embedded_objects().collect(),
            inputs,
            placement: self.placement(inputs, bytecode.code_size),
            bytecode,
        };
        object.check()
    }

    /// Lays the object out once more, so that a build without the check has nothing to record.
    fn placement(&self, inputs: &LinkInputs, code_size: usize) -> Placement {
        let items = self.expand_immutable_stores(inputs.embedded);
        let section = DataSection::new(self, inputs.embedded, inputs.blobs, inputs.trailer);
        let encoder = Encoder::new(self, &items, &section, inputs.blobs);

        let mut placement = Placement::default();
        let mut addresses = FxHashMap::default();
        for (address, instr) in encoder.placed_instrs() {
            match instr {
                Instr::Label { label, .. } => {
                    addresses.insert(label, address);
                }
                Instr::Verbatim(blob) if !inputs.blobs[blob].is_empty() => {
                    placement.verbatim.insert(address, blob);
                }
                _ => {}
            }
        }
        for (label, alias) in self.code.aliases.iter_enumerated() {
            if let Some(&address) = addresses.get(alias) {
                placement.labels.insert(label, address);
            }
        }
        for &data in &self.appended {
            if let Some(offset) = section.offset_of(data) {
                placement.data.insert(data, code_size + offset);
            }
        }
        placement
    }
}
