//! Extracts one object of a program, with all that it embeds, as a program that stands alone.

use std::hash::Hash;

use indexmap::IndexSet;

use crate::{BlobId, Data, FuncId, Module, Object, ObjectId, Op, Program, SymbolId};

impl Program {
    /// A program of `root` and all that it embeds, with the code that `module` gives for each
    /// object.
    ///
    /// Ids are numbered in the order of first use, so the result does not depend on what else was
    /// compiled.
    pub fn excerpt<'m>(&self, root: ObjectId, module: impl Fn(ObjectId) -> &'m Module) -> Program {
        let mut ids = ExcerptIds::default();
        ids.objects.insert(root);

        let mut excerpt = Program::default();
        while let Some(&id) = ids.objects.get_index(excerpt.objects.len()) {
            let entry = excerpt.functions.next_idx();
            for mut function in module(id).functions.clone() {
                // The dispatcher may have taken over the first steps of an entry point, and so may
                // have touched memory before it calls.
                function.attributes.is_entry_point = false;
                function.map_ops(|op| ids.renumber_op(op, entry));
                excerpt.functions.push(function);
            }
            let object = &self.objects[id];
            let pinned = object
                .pinned
                .iter()
                .map(|&data| ids.renumber_data(data))
                .collect();
            excerpt.objects.push(Object {
                entry,
                pinned,
                ..object.clone()
            });
        }

        for id in ids.blobs {
            excerpt.blobs.push(self.blobs[id].clone());
        }
        for id in ids.symbols {
            excerpt.symbols.push(self.symbols[id].clone());
        }
        excerpt
    }
}

/// The old ids that the excerpt uses. The position of each in its set is its new id.
#[derive(Default)]
struct ExcerptIds {
    objects: IndexSet<ObjectId>,
    blobs: IndexSet<BlobId>,
    symbols: IndexSet<SymbolId>,
}

impl ExcerptIds {
    /// `entry` is the new id of the first function of the operation's module.
    fn renumber_op(&mut self, op: Op, entry: FuncId) -> Op {
        match op {
            Op::Call(callee) => Op::Call(entry + callee),
            Op::DataOffset(data) => Op::DataOffset(self.renumber_data(data)),
            Op::DataSize(data) => Op::DataSize(self.renumber_data(data)),
            Op::Verbatim(id) => Op::Verbatim(renumber(&mut self.blobs, id)),
            Op::LoadImmutable(id) => Op::LoadImmutable(renumber(&mut self.symbols, id)),
            Op::SetImmutable(id) => Op::SetImmutable(renumber(&mut self.symbols, id)),
            Op::LinkSymbol(id) => Op::LinkSymbol(renumber(&mut self.symbols, id)),
            _ => op,
        }
    }

    fn renumber_data(&mut self, data: Data) -> Data {
        match data {
            Data::Object(id) => Data::Object(renumber(&mut self.objects, id)),
            Data::Blob(id) => Data::Blob(renumber(&mut self.blobs, id)),
        }
    }
}

fn renumber<Id: Eq + Hash + From<usize>>(used: &mut IndexSet<Id>, id: Id) -> Id {
    let (index, _) = used.insert_full(id);
    Id::from(index)
}
