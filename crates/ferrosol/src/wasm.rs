//! Builds a contract for a Wasm host, from the IR that the optimizer has left.
//!
//! On Ewasm every object is a module. On Stylus only the deployed code is: its constructor and whatever it creates
//! are the EVM's.

use std::cell::OnceCell;

use ferrosol_artifacts::{Json, json};
use ferrosol_evm::Bytecode;
use ferrosol_ir::{Data, Module, ObjectId, Op, Opcode, Origin, SymbolId, U256, Values};
use ferrosol_source::{Diagnostic, ErrorType, Phase, Span};
use ferrosol_wasm::{Error, Host, Immutables, Pipeline, Text, Unit};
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
    module: OnceCell<Result<Vec<u8>, Error>>,
    program: OnceCell<Result<Vec<u8>, Error>>,
}

/// Bytecode with the control flow of the module, and for each instruction the module's instructions that it stands for.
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
        let (host, runtime) = (session.input.settings.target.host()?, deployed.or(root)?);
        let (module, program) = Default::default();
        Some(Build { session, compiled, describer, host, deployer: deployed.and(root), runtime, module, program })
    }

    /// `None` for an output that does not describe Wasm.
    pub(crate) fn artifact(&self, artifact: Artifact) -> Option<Result<Json, Error>> {
        let hex = |bytes: Result<Vec<u8>, Error>| bytes.map(|bytes| json(&const_hex::encode(bytes)));
        Some(match artifact {
            Artifact::Llvm => self.text(self.runtime, false, false).map(|text| json(&text.code)),
            Artifact::Wasm => hex(self.module()),
            Artifact::Runtime(CodePart::Object) => hex(self.program()),
            Artifact::Creation(CodePart::Object) => {
                hex(self.deployer.map_or_else(|| self.program(), |id| self.deploy(id)))
            }
            _ => return None,
        })
    }

    pub(crate) fn warnings(&self, span: Span) -> Vec<Diagnostic> {
        let (limit, names) = (self.session.target.evm_version.code_size_limit(), &self.compiled.program.symbols);
        let size = self.program.get().and_then(|it| it.as_ref().ok()).map(Vec::len).filter(|&size| size > limit);
        let too_large =
            size.map(|size| format!("The deployed code has {size} bytes, and {:?} accepts {limit}.", self.host));
        let stored = self
            .immutables(self.runtime)
            .symbols()
            .map(|symbol| &names[symbol])
            .find(|name| *name != "library_deploy_address");
        let stored = stored.map(|name| {
            format!(
                "`{name}` is kept in storage, so code that reaches this contract by `delegatecall` reads it as zero."
            )
        });
        let warning = |message| Diagnostic::uncoded(Phase::CodeGeneration, ErrorType::Warning, span, message);
        too_large.into_iter().chain(stored).map(warning).collect()
    }

    fn pipeline(&self) -> Pipeline {
        let optimizer = &self.session.input.settings.optimizer;
        optimizer.llvm.unwrap_or(Pipeline::for_runs(optimizer.runs))
    }

    fn module(&self) -> Result<Vec<u8>, Error> {
        self.module.get_or_init(|| self.link(self.runtime)).clone()
    }

    /// What the account holds.
    pub(crate) fn program(&self) -> Result<Vec<u8>, Error> {
        let packed =
            |module: Vec<u8>| if self.host == Host::Stylus { ferrosol_wasm::stylus_program(&module) } else { module };
        self.program.get_or_init(|| self.module().map(packed)).clone()
    }

    fn link(&self, id: ObjectId) -> Result<Vec<u8>, Error> {
        let (text, name) = (self.text(id, true, false)?, &self.compiled.program.objects[id].name);
        let llvm = self.session.llvm()?;
        let module = self.session.monitor.run("llvm", name, || llvm.link(&text, self.pipeline()))?;
        Ok(match &self.describer.trailer(id)[..] {
            [] => module,
            trailer => ferrosol_wasm::with_section(module, "metadata", trailer),
        })
    }

    fn immutables(&self, id: ObjectId) -> Immutables {
        Immutables::of(id, self.compiled.optimized(id), &self.compiled.program.symbols, |it| {
            self.describer.is_code_offset(it)
        })
    }

    fn embedded(&self, id: ObjectId) -> IndexSet<Data> {
        self.compiled.program.used_data(id, self.compiled.optimized(id))
    }

    fn inner_objects(&self, id: ObjectId) -> impl Iterator<Item = ObjectId> {
        self.embedded(id).into_iter().filter_map(|data| if let Data::Object(inner) = data { Some(inner) } else { None })
    }

    fn without_immutables(&self, id: ObjectId) -> Module {
        let mut module = self.compiled.optimized(id).clone();
        self.immutables(id).load(&mut module);
        self.inner_objects(id).for_each(|inner| self.immutables(inner).store(&mut module));
        Immutables::drop_the_rest(&mut module);
        module
    }

    /// Without `needs_data`, embedded modules are left empty if LLVM is missing.
    fn text(&self, id: ObjectId, needs_data: bool, has_lines: bool) -> Result<Text, Error> {
        let program = &self.compiled.program;
        let content = |data: Data| match (data, self.host) {
            (Data::Blob(id), _) => Ok(program.blobs[id].to_vec()),
            (Data::Object(_), Host::Ewasm) if !needs_data && self.session.llvm().is_err() => Ok(Vec::new()),
            (Data::Object(id), Host::Ewasm) if id == self.runtime => self.module(),
            (Data::Object(id), Host::Ewasm) => self.link(id),
            (Data::Object(id), Host::Stylus) => {
                self.linked(self.compiled.bytecode(self.session, id, self.describer).clone())
            }
        };
        let contents: IndexMap<Data, Vec<u8>> =
            self.embedded(id).into_iter().map(|data| Ok((data, content(data)?))).collect::<Result<_, Error>>()?;
        let object = &program.objects[id];
        // Yul does not say which of its inner objects are deployers. Taking one for that does no harm.
        let deploys_yul =
            self.session.input.language == crate::Language::Yul && self.inner_objects(id).next().is_some();
        let unit = Unit {
            module: &self.without_immutables(id),
            id,
            host: self.host,
            is_deployer: self.host == Host::Ewasm && id != self.runtime && (object.is_creation || deploys_yul),
            heap_base: object.heap_base.unwrap_or(0),
            data: contents.iter().map(|(&data, bytes)| (data, &bytes[..])).collect(),
            library: &|symbol| self.library(symbol),
        };
        self.session.monitor.run("llvm-text", &object.name, || ferrosol_wasm::translate(&unit, has_lines))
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

    fn linked(&self, mut bytecode: Bytecode) -> Result<Vec<u8>, Error> {
        self.compiled.link_libraries(self.session, &mut bytecode);
        match bytecode.link_references.first() {
            Some(reference) => Err(Error::unlinked(Span::NONE, &self.compiled.program.symbols[reference.symbol])),
            None => Ok(bytecode.bytes),
        }
    }

    fn deploy(&self, id: ObjectId) -> Result<Vec<u8>, Error> {
        if self.host == Host::Ewasm {
            return self.link(id);
        }
        let (mut module, program) = (self.compiled.optimized(id).clone(), Bytecode::opaque(self.program()?));
        self.immutables(self.runtime).store(&mut module);
        let embedded = |inner| {
            if inner == self.runtime { &program } else { self.compiled.bytecode(self.session, inner, self.describer) }
        };
        self.linked(self.assemble(module, id, true)?.link(embedded, &self.compiled.program.blobs, &[]))
    }

    fn assemble(&self, module: Module, id: ObjectId, optimize: bool) -> Result<ferrosol_evm::Assembly, Error> {
        let (settings, object) = (self.compiled.settings(id), &self.compiled.program.objects[id]);
        let mut options = ferrosol_evm::Options::new(
            settings.evm_version,
            optimize && settings.optimize,
            settings.cost_model(object),
        );
        options.verify = settings.verify;
        let assembly = ferrosol_evm::assemble(module, id, object, &options, &self.session.monitor);
        assembly.map_err(|error| Error { span: error.span, message: error.message })
    }

    /// Each block of the IR starts with a mark, which carries the block's cost.
    pub(crate) fn model(&self) -> Result<Model, Error> {
        let costs = self.session.llvm()?.block_costs(&self.text(self.runtime, true, true)?, self.pipeline())?;
        let (mut module, mut number) = (self.compiled.optimized(self.runtime).clone(), 0);
        for function in &mut module.functions {
            for block in function.blocks.indices() {
                number += 1;
                let mark = function.add_inst(
                    Op::Mark,
                    Values::new(),
                    0,
                    Origin { span: Span { end: number, ..Span::NONE }, ..Origin::NONE },
                );
                function.blocks[block].insts.insert(0, mark);
            }
        }
        let embedded = |inner| self.compiled.bytecode(self.session, inner, self.describer);
        let bytecode = self.assemble(module, self.runtime, false)?.link(embedded, &self.compiled.program.blobs, &[]);
        let is_mark = |(offset, span): &(usize, Span)| {
            span.is_none() && span.end > 0 && bytecode.bytes[*offset] == Opcode::JumpDest as u8
        };
        let spans = Opcode::offsets(&bytecode.bytes).zip(bytecode.source_map.iter().map(|entry| entry.span));
        // The block's own label may have the same span, and comes first.
        let marks: IndexMap<u32, usize> =
            spans.enumerate().filter(|it| is_mark(&it.1)).map(|(index, it)| (it.1.end, index)).collect();
        let mut prices = vec![0.0; bytecode.source_map.len()];
        marks.into_iter().for_each(|(number, index)| prices[index] = costs[number as usize - 1]);
        Ok(Model { bytecode, prices })
    }
}
