//! Yul objects: each becomes one piece of bytecode, with its children as data.

use std::cell::{Cell, RefCell};

use ferrosol_ir::{self as ir, BlobId, Data, FuncId, ObjectId, Op, SymbolId, Value, Values};
use ferrosol_sema::hir::yul::{Callee, Child, Object, SolidityRef};
use indexmap::IndexSet;
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use crate::emitter::Emitter;
use crate::yul::{self, Host};

pub struct LoweredYul {
    pub program: ir::Program,
    pub root: ObjectId,
    /// The first object within the root, which solc reports as `deployedBytecode`.
    pub deployed: Option<ObjectId>,
}

pub fn lower_object(object: &Object) -> LoweredYul {
    let mut lowering = Lowering::default();
    let root = lowering.object(object, true);
    let Lowering { mut program, blobs, symbols, children } = lowering;
    program.blobs = blobs.into_inner().into_iter().map(Box::from).collect();
    program.symbols = symbols.into_inner().into_iter().map(|name| String::from_utf8_lossy(name).into_owned()).collect();
    let deployed = children[&root].iter().find_map(|&child| if let Data::Object(id) = child { Some(id) } else { None });
    LoweredYul { program, root, deployed }
}

#[derive(Default)]
struct Lowering<'a> {
    program: ir::Program,
    blobs: RefCell<IndexVec<BlobId, &'a [u8]>>,
    symbols: RefCell<IndexSet<&'a [u8]>>,
    children: FxHashMap<ObjectId, Vec<Data>>,
}

impl<'a> Lowering<'a> {
    fn object(&mut self, object: &Object<'a>, is_root: bool) -> ObjectId {
        let mut pinned = Vec::new();
        let children: Vec<Data> = (object.children.iter())
            .map(|child| match *child {
                Child::Object(ref inner) => Data::Object(self.object(inner, false)),
                Child::Data { name, bytes } => {
                    let data = Data::Blob(self.blobs.borrow_mut().push(bytes));
                    pinned.extend((name == ".metadata").then_some(data));
                    data
                }
            })
            .collect();
        let id = self.program.objects.next_idx();
        let is_creation = is_root && children.iter().any(|child| matches!(child, Data::Object(_)));
        self.children.insert(id, children);

        let entry = self.program.functions.next_idx();
        let ids = (1..=object.code.functions.len()).map(|index| FuncId::new(entry.index() + index)).collect();
        let (emitter, _) = Emitter::new(object.name, object.code.span, 0, 0);
        let host = InObject { lowering: self, id, heap_base: Cell::new(None) };
        let functions = yul::lower(&emitter, &host, &object.code, &ids);
        let heap_base = host.heap_base.get();
        emitter.builder().ret(&[]);
        self.program.functions.push(emitter.finish());
        self.program.functions.extend(functions);
        self.program.objects.push(ir::Object { name: object.name.to_owned(), entry, is_creation, heap_base, pinned })
    }
}

struct InObject<'o, 'a> {
    lowering: &'o Lowering<'a>,
    id: ObjectId,
    heap_base: Cell<Option<u32>>,
}

impl<'a> InObject<'_, 'a> {
    fn data(&self, path: &[u32]) -> Data {
        path.iter().fold(Data::Object(self.id), |outer, &index| match outer {
            Data::Object(id) => self.lowering.children[&id][index as usize],
            Data::Blob(_) => outer,
        })
    }

    fn symbol(&self, name: &'a [u8]) -> SymbolId {
        SymbolId::new(self.lowering.symbols.borrow_mut().insert_full(name).0)
    }
}

impl<'a> Host<'a> for InObject<'_, 'a> {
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
            Callee::SetImmutable(name) => (Op::SetImmutable(self.symbol(name)), 0),
            Callee::LoadImmutable(name) => (Op::LoadImmutable(self.symbol(name)), 1),
            Callee::LinkerSymbol(name) => (Op::LinkSymbol(self.symbol(name)), 1),
            Callee::Verbatim { bytes, results } => {
                (Op::Verbatim(self.lowering.blobs.borrow_mut().push(bytes)), results.into())
            }
            // Spill slots lie at the guarded address. Only one address can be guarded, and only one above the zero slot.
            Callee::MemoryGuard(&word) => match u32::try_from(word)
                .ok()
                .filter(|&base| base >= crate::routines::HEAP_BASE && self.heap_base.get().unwrap_or(base) == base)
            {
                Some(base) => {
                    self.heap_base.set(Some(base));
                    (Op::HeapStart(0), 1)
                }
                None => return smallvec::smallvec![emitter.value(word)],
            },
            Callee::Opcode(_) | Callee::Function(_) => unreachable!("these are not special"),
        };
        emitter.builder().emit(op, arguments, result_count)
    }
}
