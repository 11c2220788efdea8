//! Builds a contract for a Wasm host, from the IR that the optimizer has left.
//!
//! On Ewasm every object is a module. On Stylus only the deployed code is: its constructor and whatever it creates
//! are the EVM's.

use std::cell::Cell;

use ferrosol_artifacts::{Json, code, json};
use ferrosol_evm::{Bytecode, Reference};
use ferrosol_ir::{Data, Function, Module, ObjectId, Op, Opcode, Origin, SymbolId, U256, Values};
use ferrosol_source::{Diagnostic, ErrorType, Phase, Span};
use ferrosol_wasm::{Built, Error, Host, Image, Immutables, Pipeline, Unit};
use indexmap::{IndexMap, IndexSet};

use crate::codegen::{Compiled, Describer};
use crate::{Artifact, CodePart, Session};

pub(crate) struct Build<'b> {
    session: &'b Session<'b>,
    compiled: &'b Compiled,
    describer: &'b dyn Describer,
    host: Host,
    /// A Yul object may be runtime code alone.
    deployer: Option<ObjectId>,
    runtime: ObjectId,
    has_image: Cell<bool>,
}

/// Bytecode with the control flow of the module, and for each instruction the price of the module's code that it stands for.
pub(crate) struct Model {
    pub bytecode: Bytecode,
    pub prices: Vec<f64>,
}

impl<'b> Build<'b> {
    /// `None` unless the target is a Wasm host and there is code.
    pub(crate) fn new(
        session: &'b Session,
        compiled: &'b Compiled,
        describer: &'b dyn Describer,
        [root, deployed]: [Option<ObjectId>; 2],
    ) -> Option<Self> {
        let host = session.input.settings.target.host()?;
        let runtime = deployed.or(root)?;
        Some(Build {
            session,
            compiled,
            describer,
            host,
            deployer: deployed.and(root),
            runtime,
            has_image: Cell::new(false),
        })
    }

    /// `None` for an output that does not describe Wasm.
    pub(crate) fn artifact(&self, artifact: Artifact) -> Option<Result<Json, Error>> {
        let hex = |bytes: &[u8]| json(&const_hex::encode(bytes));
        Some(match (artifact, self.deployer) {
            (Artifact::Llvm, _) => self
                .with_unit(self.runtime, false, |unit| {
                    ferrosol_wasm::llvm_text(unit, self.pipeline())
                })
                .map(|text| json(&text)),
            (Artifact::Wasm, _) => self.image(self.runtime).map(|image| hex(&image.module)),
            (Artifact::Creation(CodePart::Object), Some(id)) => {
                self.deployer_code(id).map(|code| hex(&code))
            }
            (Artifact::Creation(CodePart::Object) | Artifact::Runtime(CodePart::Object), _) => {
                self.program().map(hex)
            }
            (Artifact::Runtime(CodePart::ImmutableReferences), _) => {
                self.as_bytecode(self.runtime).map(|bytecode| {
                    code::immutable_references(&bytecode, |symbol| {
                        self.describer.immutable_key(symbol)
                    })
                })
            }
            _ => return None,
        })
    }

    pub(crate) fn warnings(&self, span: Span) -> Vec<Diagnostic> {
        let limit = self.session.target.evm_version.code_size_limit();
        // Code is measured only if an output has asked for it.
        let size = if self.has_image.get() {
            self.program().map_or(0, <[u8]>::len)
        } else {
            0
        };
        if size <= limit {
            return Vec::new();
        }
        let message = format!(
            "The deployed code has {size} bytes, and {:?} accepts {limit}.",
            self.host
        );
        vec![Diagnostic::uncoded(
            Phase::CodeGeneration,
            ErrorType::Warning,
            span,
            message,
        )]
    }

    fn pipeline(&self) -> Pipeline {
        let optimizer = &self.session.input.settings.optimizer;
        optimizer
            .llvm
            .unwrap_or(Pipeline::default_for(self.host, optimizer.runs))
    }

    /// What the account holds.
    pub(crate) fn program(&self) -> Result<&'b [u8], Error> {
        Ok(&self.image(self.runtime)?.code)
    }

    fn image(&self, id: ObjectId) -> Result<&'b Image, Error> {
        Ok(&self.built(id)?.image)
    }

    /// An object goes through LLVM once, however many others embed it.
    fn built(&self, id: ObjectId) -> Result<&'b Built, Error> {
        self.has_image.set(true);
        let metadata = self.describer.trailer(id);
        let size_limit = self.session.target.evm_version.code_size_limit();
        let build = |unit: &Unit| {
            self.session
                .llvm()?
                .build(unit, self.pipeline(), &metadata, size_limit)
        };
        self.compiled
            .wasm(id)
            .get_or_init(|| self.with_unit(id, true, build))
            .as_ref()
            .map_err(Clone::clone)
    }

    /// An object's image, in the form in which other objects embed it.
    fn as_bytecode(&self, id: ObjectId) -> Result<Bytecode, Error> {
        let image = self.image(id)?;
        let mut bytecode = Bytecode::opaque(image.code.clone());
        for (symbol, offset) in self.immutables(id).references(image) {
            bytecode
                .immutable_references
                .push(Reference { symbol, offset });
        }
        Ok(bytecode)
    }

    fn immutables(&self, id: ObjectId) -> Immutables {
        Immutables::of(self.compiled.optimized(id), |symbol| {
            self.describer.is_code_offset(symbol)
        })
    }

    fn embedded(&self, id: ObjectId) -> IndexSet<Data> {
        self.compiled
            .program
            .used_data(id, self.compiled.optimized(id))
    }

    fn inner_objects(&self, id: ObjectId) -> impl Iterator<Item = ObjectId> {
        self.embedded(id).into_iter().filter_map(|data| {
            if let Data::Object(inner) = data {
                Some(inner)
            } else {
                None
            }
        })
    }

    /// An object's IR. If it is the constructor of a contract with `code` variables, it puts them into the image.
    fn with_code_data(&self, id: ObjectId) -> Result<Module, Error> {
        let mut module = self.compiled.optimized(id).clone();
        let sets_code_data = module
            .functions
            .iter()
            .flat_map(Function::placed_insts)
            .any(|inst| matches!(inst.op, Op::SetImmutable(symbol) if self.describer.is_code_offset(symbol)));
        if sets_code_data && let Some(runtime) = self.describer.runtime_of(id) {
            self.immutables(runtime)
                .append_code_data(self.image(runtime)?, &mut module);
        }
        Ok(module)
    }

    /// Runs `work` on what the back end takes of an object.
    ///
    /// Without `needs_data`, embedded modules are left empty if LLVM is missing.
    fn with_unit<T>(
        &self,
        id: ObjectId,
        needs_data: bool,
        work: impl FnOnce(&Unit) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let program = &self.compiled.program;
        let mut contents: IndexMap<Data, Bytecode> = IndexMap::new();
        for data in self.embedded(id) {
            let content = match (data, self.host) {
                (Data::Blob(blob), _) => Bytecode::opaque(program.blobs[blob].to_vec()),
                (Data::Object(_), Host::Ewasm) if !needs_data && self.session.llvm().is_err() => {
                    Bytecode::default()
                }
                (Data::Object(inner), Host::Ewasm) => self.as_bytecode(inner)?,
                (Data::Object(inner), Host::Stylus) => self.linked(
                    self.compiled
                        .bytecode(self.session, inner, self.describer)
                        .clone(),
                )?,
            };
            contents.insert(data, content);
        }
        let mut module = self.with_code_data(id)?;
        let references = contents
            .values()
            .flat_map(|content| &content.immutable_references);
        ferrosol_wasm::store_immutables(&mut module, references.map(|it| (it.symbol, it.offset)));

        let object = &program.objects[id];
        // Yul does not say which of its inner objects are deployers. Taking one for that does no harm.
        let deploys_yul = self.session.input.language == crate::Language::Yul
            && self.inner_objects(id).next().is_some();
        let unit = Unit {
            module: &module,
            immutables: &self.immutables(id),
            id,
            host: self.host,
            is_deployer: self.host == Host::Ewasm
                && id != self.runtime
                && (object.is_creation || deploys_yul),
            heap_base: object.heap_base.unwrap_or(0),
            data: contents
                .iter()
                .map(|(&data, content)| (data, &content.bytes[..]))
                .collect(),
            library: &|symbol| self.library(symbol),
        };
        self.session
            .monitor
            .run("llvm", &object.name, || work(&unit))
    }

    fn library(&self, symbol: SymbolId) -> Result<U256, String> {
        let name = &self.compiled.program.symbols[symbol];
        self.session
            .input
            .settings
            .library_address(name)
            .map(|address| U256::from_be_slice(&address.0))
            .ok_or(name.clone())
    }

    fn linked(&self, mut bytecode: Bytecode) -> Result<Bytecode, Error> {
        self.compiled.link_libraries(self.session, &mut bytecode);
        match bytecode.link_references.first() {
            Some(reference) => Err(Error::unlinked(
                Span::NONE,
                &self.compiled.program.symbols[reference.symbol],
            )),
            None => Ok(bytecode),
        }
    }

    fn deployer_code(&self, id: ObjectId) -> Result<Vec<u8>, Error> {
        if self.host == Host::Ewasm {
            return Ok(self.image(id)?.code.clone());
        }
        let program = self.as_bytecode(self.runtime)?;
        let embedded = |inner| {
            if inner == self.runtime {
                &program
            } else {
                self.compiled.bytecode(self.session, inner, self.describer)
            }
        };
        let assembly = self.assemble(self.with_code_data(id)?, id, true)?;
        Ok(self
            .linked(assembly.link(embedded, &self.compiled.program.blobs, &[]))?
            .bytes)
    }

    fn assemble(
        &self,
        module: Module,
        id: ObjectId,
        optimize: bool,
    ) -> Result<ferrosol_evm::Assembly, Error> {
        let settings = self.compiled.settings(id);
        let object = &self.compiled.program.objects[id];
        let mut options = ferrosol_evm::Options::new(
            settings.evm_version,
            optimize && settings.optimize,
            settings.cost_model(object),
        );
        options.verify = settings.verify;
        let assembly = ferrosol_evm::assemble(module, id, object, &options, &self.session.monitor);
        assembly.map_err(|error| Error {
            span: error.span,
            message: error.message,
        })
    }

    /// Each block of the IR starts with a mark, which carries the block's cost.
    pub(crate) fn model(&self) -> Result<Model, Error> {
        let built = self.built(self.runtime)?;
        let costs = self.with_unit(self.runtime, true, |unit| {
            self.session.llvm()?.block_costs(unit, built)
        })?;
        let mut module = self.compiled.optimized(self.runtime).clone();
        let mut number = 0;
        for function in &mut module.functions {
            for block in function.blocks.indices() {
                number += 1;
                let mark = function.add_inst(
                    Op::Mark,
                    Values::new(),
                    0,
                    Origin {
                        span: Span {
                            end: number,
                            ..Span::NONE
                        },
                        ..Origin::NONE
                    },
                );
                function.blocks[block].insts.insert(0, mark);
            }
        }
        let embedded = |inner| self.compiled.bytecode(self.session, inner, self.describer);
        let bytecode = self.assemble(module, self.runtime, false)?.link(
            embedded,
            &self.compiled.program.blobs,
            &[],
        );
        let is_mark = |(offset, span): &(usize, Span)| {
            span.is_none() && span.end > 0 && bytecode.bytes[*offset] == Opcode::JumpDest as u8
        };
        let spans = Opcode::offsets(&bytecode.bytes)
            .zip(bytecode.source_map.iter().map(|entry| entry.span));
        // The block's own label may have the same span, and comes first.
        let marks: IndexMap<u32, usize> = spans
            .enumerate()
            .filter(|it| is_mark(&it.1))
            .map(|(index, it)| (it.1.end, index))
            .collect();
        let mut prices = vec![0.0; bytecode.source_map.len()];
        for (number, index) in marks {
            prices[index] = costs[number as usize - 1];
        }
        Ok(Model { bytecode, prices })
    }
}
