//! Yul objects: each becomes one piece of bytecode, with its children as data.
//!
//! Code may copy several children at once, so they are laid out as solc lays them out. Only those whose offset is
//! taken are embedded. Objects come first, in the order of the source, then the objects within those, the last to be
//! mentioned first. Data follows in the order of its Keccak hashes, each content once, and `.metadata` ends it all.

use std::cell::RefCell;

use ferrosol_ir::{self as ir, BlobId, Data, FuncId, ObjectId, Op, SymbolId, U256, Value, Values};
use ferrosol_sema::hir::yul::{Callee, Child, Object, SolidityRef};
use ferrosol_target::keccak256;
use indexmap::IndexSet;
use oxc_index::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::emitter::Emitter;
use crate::yul::{self, Host};

/// The arguments of `memoryguard` at which spill slots may lie: above the zero slot, and so low that the back end's
/// 32-bit addresses do not overflow. Any other argument is a plain number.
const HEAP_BASES: std::ops::Range<u32> = Op::HEAP_BASE..1 << 24;

pub struct LoweredYul {
    pub program: ir::Program,
    pub root: ObjectId,
    /// The first object within the root, which solc reports as `deployedBytecode`.
    pub deployed: Option<ObjectId>,
}

pub fn lower_object(object: &Object) -> LoweredYul {
    let mut lowering = Lowering::default();
    let root = lowering.object(object, 0);
    let Lowering {
        mut program,
        blobs,
        symbols,
        children,
        ..
    } = lowering;
    program.blobs = blobs.into_inner().into_iter().map(Box::from).collect();
    program.symbols = symbols
        .into_inner()
        .into_iter()
        .map(|(name, _)| String::from_utf8_lossy(name).into_owned())
        .collect();
    // Yul makes no promise about memory.
    for function in &mut program.functions {
        function.attributes.memory = ir::MemoryModel::Exposed;
    }
    program.spread_memory_models();
    let deployed = children[&root].iter().find_map(|&child| {
        if let Data::Object(id) = child {
            Some(id)
        } else {
            None
        }
    });
    LoweredYul {
        program,
        root,
        deployed,
    }
}

#[derive(Default)]
struct Lowering<'a> {
    program: ir::Program,
    blobs: RefCell<IndexVec<BlobId, &'a [u8]>>,
    /// The blob for each content of a `data` child.
    blobs_by_content: FxHashMap<&'a [u8], BlobId>,
    /// Each name, and for an immutable the depth of the objects that load it. An object sets only its children's.
    symbols: RefCell<IndexSet<(&'a [u8], Option<usize>)>>,
    children: FxHashMap<ObjectId, Vec<Data>>,
}

impl<'a> Lowering<'a> {
    fn object(&mut self, object: &Object<'a>, depth: usize) -> ObjectId {
        let mut children = Vec::new();
        let mut metadata = None;
        for child in object.children.iter() {
            children.push(match *child {
                Child::Object(ref inner) => Data::Object(self.object(inner, depth + 1)),
                Child::Data {
                    name: ".metadata",
                    bytes,
                } => *metadata.insert(Data::Blob(self.blobs.get_mut().push(bytes))),
                Child::Data { bytes, .. } => Data::Blob(
                    *self
                        .blobs_by_content
                        .entry(bytes)
                        .or_insert_with(|| self.blobs.get_mut().push(bytes)),
                ),
            });
        }
        let id = self.program.objects.next_idx();
        let is_creation = depth == 0
            && children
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
        let mut functions = host.functions(object, entry);
        // Spill slots lie at the guarded address, so all guards must name the same. That is known only now.
        let heap_base = host.heap_base_of_guards();
        if heap_base.is_some() {
            host.heap_base = heap_base;
            functions = host.functions(object, entry);
        }
        if let Some(base) = heap_base {
            for function in &mut functions {
                note_broken_guard(function, base);
            }
        }
        self.program.functions.extend(functions);
        let name = object.name.to_owned();
        self.program.objects.push(ir::Object {
            name,
            entry,
            is_creation,
            heap_base,
            pinned: Vec::new(),
        });

        let mut pinned = self.layout(id);
        pinned.extend(metadata);
        self.program.objects[id].pinned = pinned;
        id
    }

    /// What follows the code of an object, in order, but for `.metadata`.
    fn layout(&self, id: ObjectId) -> Vec<Data> {
        let mut mentioned = IndexSet::new();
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

/// Tells the back end where code plainly uses the memory at `base`, which its guard has given away. That works with
/// solc as long as solc needs no spill slots.
fn note_broken_guard(function: &mut ir::Function, base: u32) {
    for block in function.blocks.indices() {
        let is_broken = function.block_insts(block).any(|inst| {
            matches!(inst.op, Op::Evm(opcode) if yul::reaches_from_fixed_address(function, opcode, &inst.args, base))
        });
        if is_broken && function.blocks[block].terminator == ir::Terminator::Unreachable {
            function.attributes.overwrites_frames = true;
        } else if is_broken {
            function.attributes.unsafe_memory = true;
        }
    }
}

struct ObjectHost<'o, 'a> {
    lowering: &'o Lowering<'a>,
    id: ObjectId,
    /// How many objects lie around this one.
    depth: usize,
    /// What `memoryguard` guards. Without it, `memoryguard` gives its argument.
    heap_base: Option<u32>,
    /// The arguments of the calls of `memoryguard` that have been lowered.
    guards: RefCell<Vec<U256>>,
}

impl<'a> ObjectHost<'_, 'a> {
    /// The entry of the object, which gets the id `entry`, and then the functions that it defines.
    fn functions(&self, object: &Object<'a>, entry: FuncId) -> Vec<ir::Function> {
        let ids = (1..=object.code.functions.len())
            .map(|index| FuncId::new(entry.index() + index))
            .collect();
        let (emitter, _) = Emitter::new(object.name, object.code.span, 0, 0);
        let defined = yul::lower(&emitter, self, &object.code, &ids);
        emitter.builder().ret(&[]);
        std::iter::once(emitter.finish()).chain(defined).collect()
    }

    fn heap_base_of_guards(&self) -> Option<u32> {
        let guards = self.guards.borrow();
        let (first, others) = guards.split_first()?;
        let base = u32::try_from(*first).ok()?;
        (HEAP_BASES.contains(&base) && others.iter().all(|other| other == first)).then_some(base)
    }

    fn data(&self, path: &[u32]) -> Data {
        path.iter()
            .fold(Data::Object(self.id), |outer, &index| match outer {
                Data::Object(id) => self.lowering.children[&id][index as usize],
                Data::Blob(_) => outer,
            })
    }

    fn symbol(&self, name: &'a [u8], depth: Option<usize>) -> SymbolId {
        SymbolId::new(
            self.lowering
                .symbols
                .borrow_mut()
                .insert_full((name, depth))
                .0,
        )
    }
}

impl<'a> Host<'a> for ObjectHost<'_, 'a> {
    fn read(&self, _: &Emitter, _: SolidityRef) -> Value {
        unreachable!("an object names nothing of Solidity")
    }

    fn write(&self, _: &Emitter, _: SolidityRef, _: Value) {
        unreachable!("an object names nothing of Solidity")
    }

    fn special(&self, emitter: &Emitter, callee: Callee<'a>, arguments: &[Value]) -> Values {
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
            Callee::Opcode(_) | Callee::Function(_) => unreachable!("these are not special"),
        };
        emitter.builder().emit(op, arguments, result_count)
    }
}
