//! The further checks of a whole program that was read from text, and so may refer to anything.

use std::ops::Range;

use oxc_index::{IndexVec, index_vec};

use super::{Level, VerifyError, verify};
use crate::{Data, Object, ObjectId, Op, Opcode, Program};

/// The size of an [`Op::Object`] and the offset of an [`Op::HeapStart`] must be below this.
const IMMEDIATE_LIMIT: u32 = 1_000_000;
/// The addresses at which an object's heap may start.
const HEAP_BASES: Range<u32> = Op::HEAP_BASE..1 << 24;

impl Program {
    /// Checks the functions, and all that they and the objects refer to. `has_opcode` says which
    /// opcodes the target has.
    pub fn verify(&self, has_opcode: impl Fn(Opcode) -> bool) -> Result<(), VerifyError> {
        verify(&self.functions, Level::Semantic)?;

        for function in &self.functions {
            for inst in function.placed_insts() {
                if let Some(message) = self.operation_error(inst.op, &has_opcode) {
                    let place = format!("`{}`", inst.op);
                    return Err(VerifyError::new(function, place, message, inst.origin.span));
                }
            }
        }

        let is_finite = self.finite_objects();
        for (id, object) in self.objects.iter_enumerated() {
            if let Some(message) = self.object_error(object, is_finite[id]) {
                let entry = &self.functions[object.entry];
                let place = format!("object {}", id.index());
                return Err(VerifyError::new(entry, place, message, entry.span));
            }
        }
        Ok(())
    }

    fn has_data(&self, data: Data) -> bool {
        match data {
            Data::Object(id) => id < self.objects.len(),
            Data::Blob(id) => id < self.blobs.len(),
        }
    }

    fn operation_error(&self, op: Op, has_opcode: impl Fn(Opcode) -> bool) -> Option<&'static str> {
        let message = match op {
            Op::DataOffset(data) | Op::DataSize(data) if !self.has_data(data) => {
                "there is no such object or blob"
            }
            Op::Verbatim(id) if !self.has_data(Data::Blob(id)) => "there is no such blob",
            Op::LoadImmutable(id) | Op::SetImmutable(id) | Op::LinkSymbol(id)
                if id >= self.symbols.len() =>
            {
                "there is no such symbol"
            }
            Op::Call(callee) if self.objects.iter().any(|object| object.entry == callee) => {
                "the entry of an object cannot be called"
            }
            Op::Evm(Opcode::Pc) => "the opcode belongs to the back end",
            Op::Evm(opcode) if !has_opcode(opcode) => "this EVM version lacks the opcode",
            Op::HeapStart(IMMEDIATE_LIMIT..) | Op::Object(IMMEDIATE_LIMIT..) => {
                "its number must be below a million"
            }
            _ => return None,
        };
        Some(message)
    }

    fn object_error(&self, object: &Object, is_finite: bool) -> Option<&'static str> {
        let entry = &self.functions[object.entry];
        if !entry.parameters().is_empty() || entry.result_count > 0 {
            Some("an entry takes and returns nothing")
        } else if !is_finite {
            Some("it embeds itself, or something that does not exist")
        } else if object
            .heap_base
            .is_some_and(|base| !HEAP_BASES.contains(&base))
        {
            Some("the heap starts from 128 to 2^24")
        } else {
            None
        }
    }

    /// An object is *finite* if all that it embeds exists and is finite. This finds the least set
    /// with that property, which leaves out every cycle.
    fn finite_objects(&self) -> IndexVec<ObjectId, bool> {
        let embedded: IndexVec<ObjectId, Vec<Data>> =
            self.objects.indices().map(|id| self.embedded(id)).collect();
        let mut is_finite: IndexVec<ObjectId, bool> = index_vec![false; self.objects.len()];
        loop {
            let is_finite_data = |&data: &Data| match data {
                Data::Object(id) => self.has_data(data) && is_finite[id],
                Data::Blob(_) => self.has_data(data),
            };
            let is_next =
                |&id: &ObjectId| !is_finite[id] && embedded[id].iter().all(is_finite_data);
            match self.objects.indices().rfind(is_next) {
                Some(id) => is_finite[id] = true,
                None => return is_finite,
            }
        }
    }
}
