//! The outputs of Solidity contracts, once their code has been compiled.

use std::sync::OnceLock;

use ferrosol_artifacts::storage_layout::storage_layout;
use ferrosol_artifacts::{Json, Numbering, abi, ethdebug, json, natspec};
use ferrosol_cost::GasFormulas;
use ferrosol_ir::{ObjectId, SymbolId};
use ferrosol_lower::{ContractObjects, LateBoundSymbol};
use ferrosol_sema::hir::{ContractId, Declarations, VariableId, VariableKind};
use ferrosol_source::{Diagnostic, Sources, Span};
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use crate::backend::evm::EvmBackend;
use crate::backend::{CodeContext, CodeObjects};
use crate::code_outputs::{self, CollectedOutputs, OutputRequest};
use crate::codegen::CompiledProgram;
use crate::costs::{self, ContractCosts};
use crate::describer::Describer;
use crate::explanation::{self, ExplainedObject};
use crate::input::{Artifact, Selection};
use crate::interfaces::Interfaces;

/// Connects the contracts of the sources with the objects and symbols of the compiled program.
pub(crate) struct Contracts<'c, 'a> {
    interfaces: &'c Interfaces<'c, 'a>,
    compiled: &'c CompiledProgram,
    /// The objects of each contract that has been given code.
    objects: FxHashMap<ContractId, ContractObjects>,
    /// The contract that each piece of runtime code belongs to.
    runtime_owners: FxHashMap<ObjectId, ContractId>,
    /// What each symbol of the program stands for.
    symbols: IndexVec<SymbolId, LateBoundSymbol>,
    /// The AST id of each function, by its span.
    function_ids: OnceLock<FxHashMap<Span, u64>>,
    debug_symbols: OnceLock<ethdebug::DebugSymbols<'c, 'a>>,
}

impl<'c, 'a> Contracts<'c, 'a> {
    pub(crate) fn new(
        interfaces: &'c Interfaces<'c, 'a>,
        compiled: &'c CompiledProgram,
        objects: FxHashMap<ContractId, ContractObjects>,
        symbols: IndexVec<SymbolId, LateBoundSymbol>,
    ) -> Self {
        let runtime_owners = objects
            .iter()
            .map(|(&id, objects)| (objects.runtime, id))
            .collect();
        Contracts {
            interfaces,
            compiled,
            objects,
            runtime_owners,
            symbols,
            function_ids: OnceLock::new(),
            debug_symbols: OnceLock::new(),
        }
    }

    /// Makes the selected outputs of a contract.
    pub(crate) fn describe(&self, id: ContractId, selection: Selection) -> CollectedOutputs {
        let objects = self.objects.get(&id);
        let request = OutputRequest {
            selection,
            objects: CodeObjects {
                creation: objects.map(|objects| objects.creation),
                runtime: objects.map(|objects| objects.runtime),
            },
            span: self.declarations().contracts[id].syntax.span,
        };
        code_outputs::collect(self.compiled, self.context(), request, |artifact| {
            self.source_artifact(id, artifact)
        })
    }

    /// The objects of a contract that has been given code.
    pub(crate) fn objects_of(&self, id: ContractId) -> ContractObjects {
        self.objects[&id]
    }

    /// Makes an output that needs the contract's declarations. Returns `None` for any other, and
    /// for one that the target does not have.
    fn source_artifact(
        &self,
        id: ContractId,
        artifact: Artifact,
    ) -> Result<Option<Json>, Diagnostic> {
        let program = self.interfaces.program;
        let declarations = self.declarations();
        let layout = |kind| storage_layout(declarations, id, kind, self.numbering());
        let has_code = self.objects.contains_key(&id);
        let evm_backend = self.compiled.backend.as_evm();

        let output = match (artifact, evm_backend) {
            (Artifact::Abi, _) => self.interfaces.abi(id),
            (Artifact::MethodIdentifiers, _) => abi::method_identifiers(declarations, id),
            (Artifact::Metadata, _) => self.interfaces.metadata(id).quoted(),
            (Artifact::Userdoc, _) => natspec::userdoc(program, id),
            (Artifact::Devdoc, _) => natspec::devdoc(program, id),
            (Artifact::StorageLayout, _) => layout(VariableKind::Storage),
            (Artifact::TransientStorageLayout, _) => layout(VariableKind::Transient),
            _ if artifact.is_cost_report() && !has_code => json(&()),
            (Artifact::GasFormulas, _) => json(&self.gas_formulas(id, false)?),
            (Artifact::GasByLine, _) => json(&self.gas_formulas(id, true)?),
            (Artifact::GasEstimates, Some(_)) => {
                json(&costs::solc_estimates(self.gas_formulas(id, false)?))
            }
            (Artifact::Explanation, Some(backend)) => json(&self.explanation(id, backend)),
            _ => return Ok(None),
        };
        Ok(Some(output))
    }

    fn gas_formulas(&self, id: ContractId, by_line: bool) -> Result<GasFormulas, Diagnostic> {
        let ContractObjects { creation, runtime } = self.objects_of(id);
        let backend = &self.compiled.backend;
        let model = backend.gas_model(self.context(), creation, runtime)?;
        Ok(self.costs(id).formulas(&model, by_line))
    }

    fn explanation(&self, id: ContractId, backend: &EvmBackend) -> Option<serde_json::Value> {
        let ContractObjects { creation, runtime } = self.objects_of(id);
        let model = backend.exact_gas_model(self.context(), creation, runtime);
        let object = ExplainedObject {
            contract: id,
            id: runtime,
            lowered: self.compiled.lowered.as_ref()?,
            requested_settings: &self.compiled.settings,
            chosen_settings: &self.compiled.optimized[runtime].settings,
            bytecode: &model.runtime,
            formulas: self.costs(id).formulas(&model, true),
        };
        Some(explanation::explain(self.interfaces, &object))
    }

    fn costs(&self, id: ContractId) -> ContractCosts<'_, 'a> {
        ContractCosts {
            session: self.interfaces.session,
            sources: self.interfaces.sources,
            declarations: self.declarations(),
            id,
            symbols: &self.symbols,
        }
    }

    fn context(&self) -> CodeContext<'_> {
        self.compiled.context(self.interfaces.session, self)
    }

    fn declarations(&self) -> &'c Declarations<'a> {
        &self.interfaces.program.declarations
    }
}

impl Describer for Contracts<'_, '_> {
    fn sources(&self) -> &Sources<'_> {
        self.interfaces.sources
    }

    fn numbering(&self) -> &Numbering {
        self.interfaces.numbering
    }

    /// As in solc, the key of a variable is its AST id. All places under one key hold the same
    /// value, so the length of a `code` variable has a key of its own.
    fn immutable_key(&self, symbol: SymbolId) -> String {
        let ast_id = |id: VariableId| {
            let syntax = self.declarations().variables[id].syntax;
            self.numbering().node_id(syntax.span.file, syntax.id)
        };
        match self.symbols[symbol] {
            LateBoundSymbol::Immutable(id) => ast_id(id).to_string(),
            LateBoundSymbol::Length(id) => format!("{}.length", ast_id(id)),
            _ => self.compiled.program.symbols[symbol].clone(),
        }
    }

    fn trailer(&self, object: ObjectId) -> Vec<u8> {
        let appends_cbor = self.interfaces.session.settings().metadata.append_cbor;
        match self.runtime_owners.get(&object) {
            Some(&contract) if appends_cbor => self.interfaces.trailer(contract).to_vec(),
            _ => Vec::new(),
        }
    }

    fn is_code_offset(&self, symbol: SymbolId) -> bool {
        match self.symbols[symbol] {
            LateBoundSymbol::Immutable(id) => {
                self.declarations().variables[id].kind == VariableKind::Code
            }
            _ => false,
        }
    }

    fn runtime_of(&self, creation: ObjectId) -> Option<ObjectId> {
        let mut contracts = self.objects.values();
        let objects = contracts.find(|objects| objects.creation == creation)?;
        Some(objects.runtime)
    }

    fn function_id(&self, span: Span) -> Option<u64> {
        let ids = self.function_ids.get_or_init(|| {
            let mut ids = FxHashMap::default();
            for function in &self.declarations().functions {
                let syntax = function.syntax;
                let id = self.numbering().node_id(function.scope.file, syntax.id);
                ids.insert(syntax.span, id);
            }
            ids
        });
        ids.get(&span).copied()
    }

    fn with_debug_symbols(
        &self,
        describe: &dyn Fn(Option<&ethdebug::DebugSymbols>) -> Json,
    ) -> Json {
        let interfaces = self.interfaces;
        let symbols = self
            .debug_symbols
            .get_or_init(|| ethdebug::DebugSymbols::new(interfaces.program, interfaces.numbering));
        describe(Some(symbols))
    }
}
