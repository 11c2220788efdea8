//! Lowers Yul objects. Each becomes one piece of bytecode, with its children as data.
//!
//! Code may copy several children at once, so they must be laid out as solc lays them out. Only the
//! children whose offset is taken are embedded, in this order:
//!
//! 1. the child objects, in source order;
//! 2. the objects nested within those, the last one mentioned first;
//! 3. the data, ordered by Keccak-256 hash, with each content only once;
//! 4. `.metadata`.

use std::cell::RefCell;

use ferrosol_ir::{self as ir, BlobId, Data, FuncId, ObjectId, Op, SymbolId, U256, Value, Values};
use ferrosol_sema::hir::yul::{Callee, Child, Object, SolidityRef};
use ferrosol_target::keccak256;
use indexmap::IndexSet;
use oxc_index::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::emitter::Emitter;
use crate::yul::{self, YulHost};

/// The arguments of `memoryguard` at which spill slots may lie: above the zero slot, and low enough
/// that the back end's 32-bit addresses do not overflow. Any other argument is treated as a plain
/// number.
const HEAP_BASES: std::ops::Range<u32> = Op::HEAP_BASE..1 << 24;

/// The IR of a Yul object and of all the objects within it.
pub struct LoweredYul {
    /// Has one IR object for each Yul object.
    pub program: ir::Program,
    /// The outermost object.
    pub root: ObjectId,
    /// The first object within the root, which solc reports as `deployedBytecode`.
    pub deployed: Option<ObjectId>,
}

/// Lowers a checked Yul object.
pub fn lower_yul_object(object: &Object) -> LoweredYul {
    let mut lowerer = ObjectLowerer::default();
    let root = lowerer.add_object(object, 0);
    let ObjectLowerer {
        mut program,
        blobs,
        symbols,
        children,
        ..
    } = lowerer;
    program.blobs = blobs.into_inner().into_iter().map(Box::from).collect();
    program.symbols = symbols
        .into_inner()
        .into_iter()
        .map(|symbol| String::from_utf8_lossy(symbol.name).into_owned())
        .collect();

    // Yul makes no promise about memory.
    for function in &mut program.functions {
        function.attributes.memory = ir::MemoryModel::Exposed;
    }
    program.propagate_memory_models();

    let deployed = children[&root].iter().find_map(|&child| match child {
        Data::Object(id) => Some(id),
        Data::Blob(_) => None,
    });
    LoweredYul {
        program,
        root,
        deployed,
    }
}

/// An immutable or a linker symbol.
#[derive(PartialEq, Eq, Hash)]
struct YulSymbol<'a> {
    name: &'a [u8],
    /// For an immutable, the nesting depth of the objects that load it. An object sets only the
    /// immutables of its children.
    depth: Option<usize>,
}

#[derive(Default)]
struct ObjectLowerer<'a> {
    program: ir::Program,
    blobs: RefCell<IndexVec<BlobId, &'a [u8]>>,
    /// The blob for each content of a `data` child.
    blobs_by_content: FxHashMap<&'a [u8], BlobId>,
    symbols: RefCell<IndexSet<YulSymbol<'a>>>,
    /// The children of each object, in source order.
    children: FxHashMap<ObjectId, Vec<Data>>,
}

impl<'a> ObjectLowerer<'a> {
    /// Lowers an object that is nested in `depth` others, after its children.
    fn add_object(&mut self, object: &Object<'a>, depth: usize) -> ObjectId {
        let mut children = Vec::new();
        let mut metadata = None;
        for child in object.children.iter() {
            let data = match *child {
                Child::Object(ref inner) => Data::Object(self.add_object(inner, depth + 1)),
                Child::Data {
                    name: ".metadata",
                    bytes,
                } => *metadata.insert(Data::Blob(self.blobs.get_mut().push(bytes))),
                Child::Data { bytes, .. } => {
                    let entry = self.blobs_by_content.entry(bytes);
                    Data::Blob(*entry.or_insert_with(|| self.blobs.get_mut().push(bytes)))
                }
            };
            children.push(data);
        }
        let id = self.program.objects.next_idx();
        let has_child_object = children
            .iter()
            .any(|child| matches!(child, Data::Object(_)));
        self.children.insert(id, children);

        let entry = self.program.functions.next_idx();
        let mut host = ObjectHost {
            lowering: self,
            id,
            depth,
            heap_base: None,
            guards: RefCell::default(),
        };
        let mut functions = host.lower_code(object, entry);
        // Spill slots lie at the guarded address, so all guards must name the same one. That is
        // known only once all the code has been seen, and the code is then lowered again.
        let heap_base = host.heap_base_of_guards();
        if let Some(base) = heap_base {
            host.heap_base = heap_base;
            functions = host.lower_code(object, entry);
            for function in &mut functions {
                note_broken_guard(function, base);
            }
        }
        self.program.functions.extend(functions);
        self.program.objects.push(ir::Object {
            name: object.name.to_owned(),
            entry,
            is_creation: depth == 0 && has_child_object,
            heap_base,
            pinned: Vec::new(),
        });

        let mut pinned = self.layout(id);
        pinned.extend(metadata);
        self.program.objects[id].pinned = pinned;
        id
    }

    /// Returns what follows the code of an object, in order, except for `.metadata`.
    fn layout(&self, id: ObjectId) -> Vec<Data> {
        let mut mentioned = IndexSet::new();
        // The children whose offset is really used.
        let mut located = FxHashSet::default();
        for function in &self.program.module(id).functions {
            let mut used: FxHashSet<Value> = function
                .placed_insts()
                .flat_map(|inst| inst.args.clone())
                .collect();
            used.extend(
                function
                    .blocks
                    .iter()
                    .flat_map(|block| block.terminator.uses()),
            );
            for inst in function.placed_insts() {
                mentioned.extend(inst.op.data());
                if let Op::DataOffset(data) = inst.op
                    && data != Data::Object(id)
                    && used.contains(&inst.result())
                {
                    located.insert(data);
                }
            }
        }

        let candidates: IndexSet<Data> = self.children[&id]
            .iter()
            .chain(mentioned.iter().rev())
            .copied()
            .collect();
        let mut layout: Vec<Data> = candidates
            .into_iter()
            .filter(|data| located.contains(data))
            .collect();
        // The sort is stable, so the objects keep their order.
        layout.sort_by_cached_key(|&data| match data {
            Data::Object(_) => None,
            Data::Blob(blob) => Some(keccak256(self.blobs.borrow()[blob])),
        });
        layout
    }
}

/// Tells the back end where code plainly uses the memory at `base`, although its `memoryguard` has
/// handed that memory to the compiler. Such code works with solc as long as solc needs no spill
/// slots.
fn note_broken_guard(function: &mut ir::Function, base: u32) {
    for block in function.blocks.indices() {
        let is_broken = function.block_insts(block).any(|inst| {
            let Op::Evm(opcode) = inst.op else {
                return false;
            };
            yul::reaches_from_fixed_address(function, opcode, &inst.args, base)
        });
        if is_broken && function.blocks[block].terminator == ir::Terminator::Unreachable {
            function.attributes.overwrites_frames = true;
        } else if is_broken {
            function.attributes.unsafe_memory = true;
        }
    }
}

/// The surroundings of the code of one object.
struct ObjectHost<'o, 'a> {
    lowering: &'o ObjectLowerer<'a>,
    id: ObjectId,
    /// The number of objects that enclose this one.
    depth: usize,
    /// The address that `memoryguard` guards. Without one, `memoryguard` returns its argument.
    heap_base: Option<u32>,
    /// The arguments of the calls of `memoryguard` that have been lowered.
    guards: RefCell<Vec<U256>>,
}

impl<'a> ObjectHost<'_, 'a> {
    /// Returns the entry of the object, which gets the id `entry`, followed by the functions that
    /// it defines.
    fn lower_code(&self, object: &Object<'a>, entry: FuncId) -> Vec<ir::Function> {
        let ids = (1..=object.code.functions.len())
            .map(|index| FuncId::new(entry.index() + index))
            .collect();
        let (emitter, _) = Emitter::new(object.name, object.code.span, 0, 0);
        let defined = yul::lower(&emitter, self, &object.code, &ids);
        emitter.builder().ret(&[]);
        std::iter::once(emitter.finish()).chain(defined).collect()
    }

    /// Returns the address that all guards name, if they agree and spill slots can lie there.
    fn heap_base_of_guards(&self) -> Option<u32> {
        let guards = self.guards.borrow();
        let (first, others) = guards.split_first()?;
        let base = u32::try_from(*first).ok()?;
        (HEAP_BASES.contains(&base) && others.iter().all(|other| other == first)).then_some(base)
    }

    /// Resolves a path of child indices, starting from this object.
    fn data(&self, path: &[u32]) -> Data {
        let mut data = Data::Object(self.id);
        for &index in path {
            if let Data::Object(id) = data {
                data = self.lowering.children[&id][index as usize];
            }
        }
        data
    }

    fn symbol(&self, name: &'a [u8], depth: Option<usize>) -> SymbolId {
        let mut symbols = self.lowering.symbols.borrow_mut();
        let (index, _) = symbols.insert_full(YulSymbol { name, depth });
        SymbolId::new(index)
    }
}

impl<'a> YulHost<'a> for ObjectHost<'_, 'a> {
    fn read(&self, _: &Emitter, _: SolidityRef) -> Value {
        unreachable!("an object names nothing of Solidity")
    }

    fn write(&self, _: &Emitter, _: SolidityRef, _: Value) {
        unreachable!("an object names nothing of Solidity")
    }

    fn emit_builtin(&self, emitter: &Emitter, callee: Callee<'a>, arguments: &[Value]) -> Values {
        let (op, result_count) = match callee {
            Callee::DataSize(path) => (Op::DataSize(self.data(path)), 1),
            Callee::DataOffset(path) => (Op::DataOffset(self.data(path)), 1),
            Callee::SetImmutable(name) => {
                (Op::SetImmutable(self.symbol(name, Some(self.depth + 1))), 0)
            }
            Callee::LoadImmutable(name) => {
                (Op::LoadImmutable(self.symbol(name, Some(self.depth))), 1)
            }
            Callee::LinkerSymbol(name) => (Op::LinkSymbol(self.symbol(name, None)), 1),
            Callee::Verbatim { bytes, results } => (
                Op::Verbatim(self.lowering.blobs.borrow_mut().push(bytes)),
                results.into(),
            ),
            Callee::MemoryGuard(_) if self.heap_base.is_some() => (Op::HeapStart(0), 1),
            Callee::MemoryGuard(&word) => {
                self.guards.borrow_mut().push(word);
                return smallvec::smallvec![emitter.value(word)];
            }
            Callee::Opcode(_) | Callee::Function(_) => unreachable!("the host does not emit these"),
        };
        emitter.builder().emit(op, arguments, result_count)
    }
}
