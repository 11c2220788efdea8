//! The selected outputs of each contract.

use std::sync::OnceLock;

use ferrosol_artifacts::ethdebug::Symbols;
use ferrosol_artifacts::storage_layout::storage_layout;
use ferrosol_artifacts::{Json, Numbering, abi, json, natspec};

use ferrosol_ir::{ObjectId, SymbolId};
use ferrosol_lower::{ContractObjects, Symbol};
use ferrosol_sema::hir::{ContractId, Program, VariableKind};
use ferrosol_source::{Diagnostic, Sources, Span};
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use crate::codegen::{Built, Compiled, Describer};
use crate::costs::Costs;
use crate::interfaces::Interfaces;
use crate::wasm::Build;
use crate::{Artifact, Artifacts, Selection, Session, explanation};

pub(crate) struct Contracts<'c, 'a> {
    session: &'c Session<'c>,
    sources: &'c Sources<'a>,
    program: &'c Program<'a>,
    numbering: &'c Numbering,
    compiled: &'c Compiled,
    objects: FxHashMap<ContractId, ContractObjects>,
    symbols: IndexVec<SymbolId, Symbol>,
    /// The contract of each piece of runtime code.
    owners: FxHashMap<ObjectId, ContractId>,
    interfaces: &'c Interfaces<'c, 'a>,
    function_ids: OnceLock<FxHashMap<Span, u64>>,
    variables: OnceLock<Symbols<'c, 'a>>,
}

impl<'c, 'a> Contracts<'c, 'a> {
    pub(crate) fn new(
        interfaces: &'c Interfaces<'c, 'a>,
        numbering: &'c Numbering,
        compiled: &'c Compiled,
        (objects, symbols): (
            FxHashMap<ContractId, ContractObjects>,
            IndexVec<SymbolId, Symbol>,
        ),
    ) -> Self {
        let &Interfaces {
            session,
            sources,
            program,
            ..
        } = interfaces;
        Contracts {
            session,
            sources,
            program,
            numbering,
            compiled,
            owners: objects
                .iter()
                .map(|(&id, objects)| (objects.runtime, id))
                .collect(),
            objects,
            symbols,
            interfaces,
            function_ids: OnceLock::new(),
            variables: OnceLock::new(),
        }
    }

    /// The outputs, and the warnings about the contract's code.
    pub(crate) fn describe(
        &self,
        id: ContractId,
        selection: Selection,
    ) -> (Artifacts, Vec<Diagnostic>) {
        let declarations = &self.program.declarations;
        let session = self.session;
        let objects = self.objects.get(&id).map_or([None; 2], |objects| {
            [Some(objects.creation), Some(objects.runtime)]
        });
        let artifact = |artifact, wasm: Option<&Build>| {
            Some(Ok(match artifact {
                Artifact::Abi => self.interfaces.abi(id).clone(),
                Artifact::MethodIdentifiers => abi::method_identifiers(declarations, id),
                Artifact::Metadata => json(self.interfaces.metadata(id)),
                Artifact::GasEstimates => json(&self.costs(id).map(|costs| costs.estimates())),
                Artifact::GasFormulas | Artifact::GasByLine => {
                    match (self.costs(id), wasm, artifact == Artifact::GasByLine) {
                        (Some(costs), Some(wasm), by_line) => {
                            return Some(
                                costs.of_wasm(wasm, by_line).map(|formulas| json(&formulas)),
                            );
                        }
                        (costs, _, by_line) => json(&costs.map(|costs| costs.formulas(by_line))),
                    }
                }
                Artifact::Explanation => json(&self.explanation(id)),
                Artifact::Userdoc => natspec::userdoc(self.program, id),
                Artifact::Devdoc => natspec::devdoc(self.program, id),
                Artifact::StorageLayout => {
                    storage_layout(declarations, id, VariableKind::Storage, self.numbering)
                }
                Artifact::TransientStorageLayout => {
                    storage_layout(declarations, id, VariableKind::Transient, self.numbering)
                }
                _ => return None,
            }))
        };
        self.compiled.describe(
            session,
            selection,
            (objects, declarations.contracts[id].syntax.span),
            self,
            artifact,
        )
    }

    fn costs(&self, id: ContractId) -> Option<Costs<'_, 'a>> {
        let objects = self.objects.get(&id)?;
        let code = [objects.creation, objects.runtime]
            .map(|object| self.compiled.bytecode(self.session, object, self));
        Some(Costs {
            session: self.session,
            sources: self.sources,
            declarations: &self.program.declarations,
            id,
            symbols: &self.symbols,
            code,
        })
    }

    fn explanation(&self, id: ContractId) -> Option<serde_json::Value> {
        let costs = self.costs(id)?;
        let subject = self
            .compiled
            .subject(self.objects[&id].runtime, costs.code[1])?;
        Some(explanation::explain(subject, &costs))
    }

    pub(crate) fn built(&self, id: ContractId) -> [Built; 2] {
        let objects = self.objects[&id];
        [objects.creation, objects.runtime]
            .map(|object| self.compiled.built(self.session, object, self))
    }

    pub(crate) fn symbol(&self, id: SymbolId) -> Symbol {
        self.symbols[id]
    }
}

impl Describer for Contracts<'_, '_> {
    fn sources(&self) -> &Sources<'_> {
        self.sources
    }

    fn numbering(&self) -> &Numbering {
        self.numbering
    }

    fn trailer(&self, object: ObjectId) -> Vec<u8> {
        let owner = self
            .owners
            .get(&object)
            .filter(|_| self.session.input.settings.metadata.append_cbor);
        owner
            .map(|&id| self.interfaces.trailer(id).to_vec())
            .unwrap_or_default()
    }

    fn immutable_key(&self, symbol: SymbolId) -> String {
        let (Symbol::Immutable(id) | Symbol::Length(id)) = self.symbols[symbol] else {
            return self.compiled.program.symbols[symbol].clone();
        };
        let syntax = self.program.declarations.variables[id].syntax;
        self.numbering.node(syntax.span.file, syntax.id).to_string()
    }

    fn is_code_offset(&self, symbol: SymbolId) -> bool {
        matches!(self.symbols[symbol], Symbol::Immutable(id) if self.program.declarations.variables[id].kind == VariableKind::Code)
    }

    fn runtime_of(&self, creation: ObjectId) -> Option<ObjectId> {
        self.objects
            .values()
            .find(|objects| objects.creation == creation)
            .map(|objects| objects.runtime)
    }

    fn with_symbols(&self, work: &dyn Fn(Option<&Symbols>) -> Json) -> Json {
        work(Some(
            self.variables
                .get_or_init(|| Symbols::new(self.program, self.numbering)),
        ))
    }

    fn function_id(&self, span: Span) -> Option<u64> {
        let all = || {
            self.program
                .declarations
                .functions
                .iter()
                .map(|it| {
                    (
                        it.syntax.span,
                        self.numbering.node(it.scope.file, it.syntax.id),
                    )
                })
                .collect()
        };
        self.function_ids.get_or_init(all).get(&span).copied()
    }
}
