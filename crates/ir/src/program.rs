//! All the code of a compilation, and the part of it that makes one piece of bytecode.

use oxc_index::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;

use crate::{Data, Function, Op};

define_index_type! { pub struct FuncId = u32; DEBUG_FORMAT = "f{}"; }
define_index_type! { pub struct ObjectId = u32; }
define_index_type! { pub struct BlobId = u32; }
define_index_type! {
    /// The name of an immutable or a library.
    pub struct SymbolId = u32;
}

/// Functions are shared among objects. Ids depend on what else is compiled, so they may be compared
/// for equality, but their order must not reach the bytecode.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub functions: IndexVec<FuncId, Function>,
    pub objects: IndexVec<ObjectId, Object>,
    pub blobs: IndexVec<BlobId, Box<[u8]>>,
    pub symbols: IndexVec<SymbolId, String>,
}

/// One piece of bytecode: a contract's creation code, its runtime code, or a Yul object.
#[derive(Clone, Debug)]
pub struct Object {
    pub name: String,
    /// Takes and returns nothing.
    pub entry: FuncId,
    /// Whether the code runs once and pays no deposit.
    pub is_creation: bool,
    /// Where spill slots may start: `0x80` in Solidity, the argument of `memoryguard` in Yul.
    /// Without it the code may use any address.
    pub heap_base: Option<u32>,
    /// Embedded last and in this order, even if no instruction refers to it. Other data comes in order of first use.
    pub pinned: Vec<Data>,
}

/// The functions that one object can reach, numbered in an order that depends on them alone.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub functions: IndexVec<FuncId, Function>,
}

impl Module {
    pub const ENTRY: FuncId = FuncId::from_raw_unchecked(0);

    /// Collects what `entry` reaches, asking `take` once for each function.
    pub fn reachable_from(entry: FuncId, mut take: impl FnMut(FuncId) -> Function) -> Module {
        let mut order = vec![entry];
        let mut renumbered = FxHashMap::from_iter([(entry, Module::ENTRY)]);
        let mut functions = IndexVec::new();
        while let Some(&next) = order.get(functions.len()) {
            let mut function = take(next);
            function.map_ops(|op| match op {
                Op::Call(callee) => Op::Call(*renumbered.entry(callee).or_insert_with(|| {
                    order.push(callee);
                    FuncId::new(order.len() - 1)
                })),
                _ => op,
            });
            functions.push(function);
        }
        Module { functions }
    }
}

impl Program {
    pub fn module(&self, object: ObjectId) -> Module {
        Module::reachable_from(self.objects[object].entry, |id| self.functions[id].clone())
    }
}
