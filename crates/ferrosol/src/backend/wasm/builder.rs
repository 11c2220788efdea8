//! Builds the modules of one contract, and the code that deploys them.

use std::sync::atomic::Ordering;

use ferrosol_evm::{Bytecode, ObjectAssembly, SymbolReference};
use ferrosol_ir::{Data, Function, Module, ObjectId, Op, SymbolId, U256};
use ferrosol_source::Span;
use ferrosol_wasm::{BuiltModule, Error, Host, Immutables, Pipeline, Toolchain, TranslationUnit};
use indexmap::{IndexMap, IndexSet};

use super::WasmBackend;
use crate::backend::{CodeContext, evm};
use crate::input::Language;

/// Builds what the outputs of one contract need. The modules themselves are kept in the back end.
pub(super) struct ContractBuilder<'b> {
    pub backend: &'b WasmBackend,
    pub context: CodeContext<'b>,
    /// The creation code. A Yul object may be runtime code alone.
    pub deployer: Option<ObjectId>,
    pub runtime: ObjectId,
}

/// Whether a translation unit has to hold the modules that its object embeds.
#[derive(Clone, Copy, PartialEq)]
enum EmbeddedModules {
    Required,
    /// They are left empty, because there is no LLVM to build them with.
    Omitted,
}

impl<'b> ContractBuilder<'b> {
    /// The code that the contract's account holds.
    pub(super) fn deployed_code(&self) -> Result<&'b [u8], Error> {
        Ok(&self.built(self.runtime)?.image.code)
    }

    /// The code of a transaction that deploys the contract, without the constructor's arguments.
    pub(super) fn deployer_code(&self, id: ObjectId) -> Result<Vec<u8>, Error> {
        if self.backend.host == Host::Ewasm {
            return Ok(self.built(id)?.image.code.clone());
        }

        // On Stylus it is the EVM's creation code, with the program in place of the runtime code.
        let program = self.embeddable_image(self.runtime)?;
        let optimize = self.context.optimized[id].settings.optimize;
        let assembly = self.assemble_for_evm(self.module_with_code_data(id)?, id, optimize)?;
        let bytecode = self.link(&assembly, |inner| {
            if inner == self.runtime {
                Ok(program.clone())
            } else {
                Ok(self.evm_bytecode(inner))
            }
        })?;
        Ok(self.link_all_libraries(bytecode)?.bytes)
    }

    /// The runtime code as LLVM IR. This works without LLVM's tools.
    pub(super) fn llvm_text(&self) -> Result<String, Error> {
        let is_ewasm_factory =
            self.backend.host == Host::Ewasm && self.embeds_objects(self.runtime);
        let embedded_modules = if is_ewasm_factory && self.toolchain().version().is_err() {
            EmbeddedModules::Omitted
        } else {
            EmbeddedModules::Required
        };
        self.with_unit(self.runtime, embedded_modules, |unit| {
            ferrosol_wasm::llvm_text(unit, self.pipeline())
        })
    }

    /// The estimated cost of each block of the runtime code's IR.
    pub(super) fn block_costs(&self) -> Result<Vec<f64>, Error> {
        let built = self.built(self.runtime)?;
        self.with_unit(self.runtime, EmbeddedModules::Required, |unit| {
            ferrosol_wasm::block_costs(self.toolchain(), unit, built)
        })
    }

    /// An object's module, which is built when it is first asked for.
    pub(super) fn built(&self, id: ObjectId) -> Result<&'b BuiltModule, Error> {
        let objects = &self.backend.objects;
        let is_requested = &objects[self.runtime].is_requested;
        is_requested.store(true, Ordering::Relaxed);

        let built = objects[id].built.get_or_init(|| self.build(id));
        built.as_ref().map_err(Clone::clone)
    }

    /// An object's image in the form in which other objects embed it: as bytes, with the offsets
    /// of its immutables.
    pub(super) fn embeddable_image(&self, id: ObjectId) -> Result<Bytecode, Error> {
        let image = &self.built(id)?.image;
        let mut bytecode = Bytecode::opaque(image.code.clone());
        for (symbol, offset) in self.immutables(id).references(image) {
            let reference = SymbolReference { symbol, offset };
            bytecode.immutable_references.push(reference);
        }
        Ok(bytecode)
    }

    /// The code of another contract that a Stylus program or its constructor holds.
    fn evm_bytecode(&self, id: ObjectId) -> Bytecode {
        self.backend.evm_code.bytecode(self.context, id).clone()
    }

    /// Links EVM code, with the bytes that `content` gives for each object that it embeds.
    pub(super) fn link(
        &self,
        assembly: &ObjectAssembly,
        content: impl Fn(ObjectId) -> Result<Bytecode, Error>,
    ) -> Result<Bytecode, Error> {
        let mut embedded = IndexMap::new();
        for inner in assembly.embedded_objects() {
            embedded.insert(inner, content(inner)?);
        }
        Ok(assembly.link(|inner| &embedded[&inner], &self.context.program.blobs, &[]))
    }

    /// The bytes that a module holds for an object that it embeds.
    pub(super) fn embedded_code(&self, id: ObjectId) -> Result<Bytecode, Error> {
        match self.backend.host {
            Host::Ewasm => self.embeddable_image(id),
            // A new Stylus program cannot be called until it is activated, but EVM code can.
            Host::Stylus => self.link_all_libraries(self.evm_bytecode(id)),
        }
    }

    /// Assembles a changed copy of an object's IR. The result has no source map that a tool reads,
    /// so nothing is spent on stack traces.
    pub(super) fn assemble_for_evm(
        &self,
        module: Module,
        id: ObjectId,
        optimize: bool,
    ) -> Result<ObjectAssembly, Error> {
        let settings = &self.context.optimized[id].settings;
        let object = &self.context.program.objects[id];
        let cost_model = settings.cost_model(object);
        let mut options = ferrosol_evm::Options::new(settings.evm_version, optimize, cost_model);
        options.verify = settings.verify;

        let monitor = &self.context.session.monitor;
        ferrosol_evm::assemble(module, id, object, &options, monitor).map_err(|error| Error {
            span: error.span,
            message: error.message,
        })
    }

    fn build(&self, id: ObjectId) -> Result<BuiltModule, Error> {
        let metadata = self.context.describer.trailer(id);
        let size_limit = self.context.session.target.evm_version.code_size_limit();
        self.with_unit(id, EmbeddedModules::Required, |unit| {
            ferrosol_wasm::build(
                self.toolchain(),
                unit,
                self.pipeline(),
                &metadata,
                size_limit,
            )
        })
    }

    /// Gathers what `ferrosol_wasm` needs to know of an object, and passes it to `work`.
    fn with_unit<T>(
        &self,
        id: ObjectId,
        embedded_modules: EmbeddedModules,
        work: impl FnOnce(&TranslationUnit) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut contents = IndexMap::new();
        for data in self.embedded_data(id) {
            contents.insert(data, self.content_of(data, embedded_modules)?);
        }

        let embedded_bytes: usize = contents.values().map(|content| content.bytes.len()).sum();
        if embedded_bytes > evm::MAX_OBJECT_BYTES {
            let error = evm::too_large_error(self.context.program, id);
            return Err(Error {
                span: error.span,
                message: error.message,
            });
        }

        let mut module = self.module_with_code_data(id)?;
        let references = contents
            .values()
            .flat_map(|content| &content.immutable_references)
            .map(|reference| (reference.symbol, reference.offset));
        ferrosol_wasm::store_immutables(&mut module, references);

        let object = &self.context.program.objects[id];
        let data = contents
            .iter()
            .map(|(&data, content)| (data, &content.bytes[..]));
        let unit = TranslationUnit {
            module: &module,
            immutables: &self.immutables(id),
            id,
            host: self.backend.host,
            is_deployer: self.is_deployer_module(id),
            heap_base: object.heap_base.unwrap_or(0),
            data: data.collect(),
            library: &|symbol| self.library_address(symbol),
        };
        let monitor = &self.context.session.monitor;
        monitor.run("llvm", &object.name, || work(&unit))
    }

    /// The bytes that a module holds for a blob or an object that it embeds.
    fn content_of(&self, data: Data, embedded_modules: EmbeddedModules) -> Result<Bytecode, Error> {
        match data {
            Data::Blob(id) => Ok(Bytecode::opaque(self.context.program.blobs[id].to_vec())),
            Data::Object(_) if embedded_modules == EmbeddedModules::Omitted => {
                Ok(Bytecode::default())
            }
            Data::Object(id) => self.embedded_code(id),
        }
    }

    /// Whether an object becomes an Ewasm module that takes the arguments of a constructor.
    fn is_deployer_module(&self, id: ObjectId) -> bool {
        if self.backend.host != Host::Ewasm || id == self.runtime {
            return false;
        }
        // Yul does not say which of its inner objects are deployers. Any object that embeds another
        // is taken for one, which does no harm if it is wrong.
        let is_yul = self.context.session.input.language == Language::Yul;
        self.context.program.objects[id].is_creation || (is_yul && self.embeds_objects(id))
    }

    /// A copy of an object's IR. If the object is the constructor of a contract with `code`
    /// variables, the copy puts their data into the image that it deploys.
    fn module_with_code_data(&self, id: ObjectId) -> Result<Module, Error> {
        let describer = self.context.describer;
        let mut module = self.context.optimized[id].module.clone();
        let sets_code_offset = |op| match op {
            Op::SetImmutable(symbol) => describer.is_code_offset(symbol),
            _ => false,
        };
        let has_code_data = module
            .functions
            .iter()
            .flat_map(Function::placed_insts)
            .any(|inst| sets_code_offset(inst.op));

        if has_code_data && let Some(runtime) = describer.runtime_of(id) {
            let image = &self.built(runtime)?.image;
            let immutables = self.immutables(runtime);
            immutables.append_code_data(image, &mut module);
        }
        Ok(module)
    }

    fn immutables(&self, id: ObjectId) -> Immutables {
        Immutables::of(&self.context.optimized[id].module, |symbol| {
            self.context.describer.is_code_offset(symbol)
        })
    }

    fn embedded_data(&self, id: ObjectId) -> IndexSet<Data> {
        let module = &self.context.optimized[id].module;
        self.context.program.used_data(id, module)
    }

    fn embeds_objects(&self, id: ObjectId) -> bool {
        let embedded = self.embedded_data(id);
        embedded.iter().any(|data| matches!(data, Data::Object(_)))
    }

    /// The address that the settings give for a library, or else the library's name.
    fn library_address(&self, symbol: SymbolId) -> Result<U256, String> {
        let name = &self.context.program.symbols[symbol];
        match self.context.session.settings().library_address(name) {
            Some(address) => Ok(U256::from_be_slice(&address.0)),
            None => Err(name.clone()),
        }
    }

    /// Links EVM code that goes into a module or deploys one. No library may be left for later.
    fn link_all_libraries(&self, mut bytecode: Bytecode) -> Result<Bytecode, Error> {
        evm::link_libraries(self.context, &mut bytecode);
        if let Some(reference) = bytecode.link_references.first() {
            let name = &self.context.program.symbols[reference.symbol];
            return Err(Error::unlinked(Span::NONE, name));
        }
        Ok(bytecode)
    }

    fn toolchain(&self) -> &dyn Toolchain {
        self.context.session.services.toolchain
    }

    fn pipeline(&self) -> Pipeline {
        let optimizer = &self.context.session.settings().optimizer;
        let default = Pipeline::default_for(self.backend.host, optimizer.runs);
        optimizer.llvm.unwrap_or(default)
    }
}
