//! The EVM code of all objects, each linked when it is first asked for.

use std::sync::OnceLock;

use ferrosol_evm::{Bytecode, LinkInputs, ObjectAssembly};
use ferrosol_ir::{ObjectId, SymbolId};
use oxc_index::IndexVec;

use crate::backend::CodeContext;

/// The instructions and the final bytes of each object.
#[derive(Default)]
pub(crate) struct EvmCode {
    objects: IndexVec<ObjectId, EvmObject>,
}

struct EvmObject {
    assembly: ObjectAssembly,
    bytecode: OnceLock<Bytecode>,
}

impl EvmCode {
    /// Takes the instructions of all objects, in the order of their ids.
    pub(super) fn assembled(assemblies: Vec<ObjectAssembly>) -> EvmCode {
        let objects = assemblies.into_iter().map(|assembly| EvmObject {
            assembly,
            bytecode: OnceLock::new(),
        });
        EvmCode {
            objects: objects.collect(),
        }
    }

    pub(super) fn assembly(&self, id: ObjectId) -> &ObjectAssembly {
        &self.objects[id].assembly
    }

    /// The final bytes of an object, with the address of each library that the settings give.
    pub(crate) fn bytecode(&self, context: CodeContext, id: ObjectId) -> &Bytecode {
        let bytecode = &self.objects[id].bytecode;
        bytecode.get_or_init(|| self.link(context, id))
    }

    fn link(&self, context: CodeContext, id: ObjectId) -> Bytecode {
        let program = context.program;
        let assembly = self.assembly(id);
        let trailer = context.describer.trailer(id);
        let embedded = |inner| self.bytecode(context, inner);
        // The embedded objects are linked first, so that their time is not counted twice.
        for inner in assembly.embedded_objects() {
            embedded(inner);
        }

        let monitor = &context.session.monitor;
        let mut bytecode = monitor.run("link", &program.objects[id].name, || {
            assembly.link(embedded, &program.blobs, &trailer)
        });
        link_libraries(context, &mut bytecode);

        if context.session.options().verify {
            let inputs = LinkInputs {
                embedded: &embedded,
                blobs: &program.blobs,
                trailer: &trailer,
                library_address: &|symbol| library_address(context, symbol),
            };
            monitor.run("verify-bytes", &program.objects[id].name, || {
                assembly.verify(&bytecode, &inputs);
            });
        }
        bytecode
    }
}

fn library_address(context: CodeContext, symbol: SymbolId) -> Option<[u8; 20]> {
    let name = &context.program.symbols[symbol];
    Some(context.session.settings().library_address(name)?.0)
}

/// Writes the library addresses that the settings give. The other references stay unresolved.
pub(crate) fn link_libraries(context: CodeContext, bytecode: &mut Bytecode) {
    bytecode.link_references.retain(|reference| {
        let Some(address) = library_address(context, reference.symbol) else {
            return true;
        };
        bytecode.bytes[reference.offset..][..address.len()].copy_from_slice(&address);
        false
    });
}
