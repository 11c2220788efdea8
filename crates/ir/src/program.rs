//! All the code of a compilation, and the part of it that makes one piece of bytecode.

use indexmap::IndexSet;
use oxc_index::IndexVec;
use rustc_hash::FxBuildHasher;

use crate::{BlobId, Data, FuncId, Function, ObjectId, Op, SymbolId};

/// All the code and data of a compilation.
///
/// Ids depend on what else is compiled. So they may be compared for equality, but their order must
/// not reach the bytecode.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Several objects may share a function.
    pub functions: IndexVec<FuncId, Function>,
    /// The pieces of bytecode to be made.
    pub objects: IndexVec<ObjectId, Object>,
    /// The bytes that code embeds as data or as verbatim bytecode.
    pub blobs: IndexVec<BlobId, Box<[u8]>>,
    /// The names of immutables and libraries.
    pub symbols: IndexVec<SymbolId, String>,
}

/// One piece of bytecode: a contract's creation code, its runtime code, or a Yul object.
#[derive(Clone, Debug)]
pub struct Object {
    /// The name that outputs and diagnostics show.
    pub name: String,
    /// The function in which execution starts. It takes and returns nothing.
    pub entry: FuncId,
    /// Whether the code runs once and pays no deposit.
    pub is_creation: bool,
    /// Where spill slots may start: [`Op::HEAP_BASE`] in Solidity, and the argument of
    /// `memoryguard` in Yul. Without it, the code may use any address.
    pub heap_base: Option<u32>,
    /// Data that is embedded last and in this order, even if no instruction refers to it. Other
    /// data comes in the order of first use.
    pub pinned: Vec<Data>,
}

/// The functions that one object can reach.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// They are numbered in an order that depends on their own code alone.
    pub functions: IndexVec<FuncId, Function>,
}

impl Module {
    /// The function in which execution starts.
    pub const ENTRY: FuncId = FuncId::from_raw_unchecked(0);

    /// Collects the functions that `entry` reaches, and renumbers them in breadth-first order.
    /// `take` is called once for each.
    pub fn reachable_from(entry: FuncId, mut take: impl FnMut(FuncId) -> Function) -> Module {
        // The position of an old id in this set is the new id.
        let mut old_ids: IndexSet<FuncId, FxBuildHasher> = IndexSet::from_iter([entry]);
        let mut functions = IndexVec::new();
        while let Some(&next) = old_ids.get_index(functions.len()) {
            let mut function = take(next);
            function.map_ops(|op| match op {
                Op::Call(callee) => {
                    let (index, _) = old_ids.insert_full(callee);
                    Op::Call(FuncId::new(index))
                }
                _ => op,
            });
            functions.push(function);
        }
        Module { functions }
    }
}

impl Program {
    /// A copy of the functions that an object can reach.
    pub fn module(&self, object: ObjectId) -> Module {
        Module::reachable_from(self.objects[object].entry, |id| self.functions[id].clone())
    }

    /// The data that an object's code refers to, apart from the object itself. What is not pinned
    /// comes first, in the order of first use.
    pub fn used_data(&self, id: ObjectId, module: &Module) -> IndexSet<Data> {
        let mut used = IndexSet::new();
        for inst in module.functions.iter().flat_map(Function::placed_insts) {
            if let Some(data) = inst.op.data()
                && data != Data::Object(id)
            {
                used.insert(data);
            }
        }
        // The sort is stable, and `None` comes before any position.
        let pinned = &self.objects[id].pinned;
        used.sort_by_cached_key(|data| pinned.iter().position(|other| other == data));
        used
    }

    /// All that an object embeds directly: the data that it uses, and the data that is pinned.
    pub fn embedded(&self, id: ObjectId) -> Vec<Data> {
        let mut embedded = self.used_data(id, &self.module(id));
        let pinned = &self.objects[id].pinned;
        embedded.extend(pinned.iter().filter(|&&data| data != Data::Object(id)));
        embedded.into_iter().collect()
    }
}
