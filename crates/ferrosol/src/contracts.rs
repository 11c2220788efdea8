//! The selected outputs of each contract. What several of them need is made once, on demand.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use ferrosol_artifacts::ethdebug::Symbols;
use ferrosol_artifacts::metadata::{self, Interface};
use ferrosol_artifacts::storage_layout::storage_layout;
use ferrosol_artifacts::{Json, Numbering, abi, json, natspec};
use ferrosol_cost::{Entry, most_gas};
use ferrosol_ir::{ObjectId, SymbolId};
use ferrosol_lower::{ContractObjects, Symbol};
use ferrosol_sema::hir::{ContractId, Program, VariableKind};
use ferrosol_source::{Diagnostic, FileId, Sources, Span};
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;
use serde_json::json;

use crate::codegen::{Compiled, Describer};
use crate::{Artifact, Artifacts, RevertStrings, Selection, Session};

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
    abis: IndexVec<ContractId, OnceLock<Json>>,
    metadata: IndexVec<ContractId, OnceLock<String>>,
    /// Each file's entry in metadata.
    file_entries: IndexVec<FileId, OnceLock<Json>>,
    function_ids: OnceLock<FxHashMap<Span, u64>>,
}

impl<'c, 'a> Contracts<'c, 'a> {
    pub(crate) fn new(
        session: &'c Session<'c>,
        sources: &'c Sources<'a>,
        program: &'c Program<'a>,
        numbering: &'c Numbering,
        compiled: &'c Compiled,
        (objects, symbols): (FxHashMap<ContractId, ContractObjects>, IndexVec<SymbolId, Symbol>),
    ) -> Self {
        let contracts = &program.declarations.contracts;
        Contracts {
            session,
            sources,
            program,
            numbering,
            compiled,
            owners: objects.iter().map(|(&id, objects)| (objects.runtime, id)).collect(),
            objects,
            symbols,
            abis: contracts.iter().map(|_| OnceLock::new()).collect(),
            metadata: contracts.iter().map(|_| OnceLock::new()).collect(),
            file_entries: sources.iter().map(|_| OnceLock::new()).collect(),
            function_ids: OnceLock::new(),
        }
    }

    /// The outputs, and the warnings about the contract's code.
    pub(crate) fn describe(&self, id: ContractId, selection: Selection) -> (Artifacts, Vec<Diagnostic>) {
        let (declarations, session) = (&self.program.declarations, self.session);
        let objects =
            self.objects.get(&id).map_or([None; 2], |objects| [Some(objects.creation), Some(objects.runtime)]);
        let artifact = |artifact| {
            Some(match artifact {
                Artifact::Abi => self.abi(id).clone(),
                Artifact::MethodIdentifiers => abi::method_identifiers(declarations, id),
                Artifact::Metadata => json(self.metadata(id)),
                Artifact::GasEstimates => json(&self.objects.get(&id).map(|&objects| self.gas_estimates(id, objects))),
                Artifact::Userdoc => natspec::userdoc(self.program, id),
                Artifact::Devdoc => natspec::devdoc(self.program, id),
                Artifact::StorageLayout => storage_layout(declarations, id, VariableKind::Storage, self.numbering),
                Artifact::TransientStorageLayout => {
                    storage_layout(declarations, id, VariableKind::Transient, self.numbering)
                }
                _ => self.compiled.artifact(session, artifact, objects, self)?,
            })
        };
        let artifacts =
            Artifacts(selection.iter().filter_map(|selected| Some((selected, artifact(selected)?))).collect());
        (artifacts, self.compiled.size_warnings(session, objects, declarations.contracts[id].syntax.span, self))
    }

    fn gas_estimates(&self, id: ContractId, objects: ContractObjects) -> serde_json::Value {
        const DEPOSIT_PER_BYTE: u64 = 200;
        let [creation, runtime] =
            [objects.creation, objects.runtime].map(|object| &self.compiled.bytecode(self.session, object, self).bytes);
        let show = |gas: Option<u64>| gas.map_or("infinite".to_owned(), |gas| gas.to_string());
        let contract = &self.program.declarations.contracts[id];
        let (deposit, execution) = (DEPOSIT_PER_BYTE * runtime.len() as u64, most_gas(creation, Entry::Empty));
        let functions = contract
            .interface
            .iter()
            .map(|function| (function.signature, most_gas(runtime, Entry::Selector(function.selector))));
        let external: BTreeMap<_, _> = functions
            .chain(contract.fallback.map(|_| ("", None)))
            .map(|(signature, gas)| (signature, show(gas)))
            .collect();
        json!({
          "creation": { "codeDepositCost": deposit.to_string(), "executionCost": show(execution), "totalCost": show(execution.map(|gas| gas + deposit)) },
          "external": external,
        })
    }

    fn abi(&self, id: ContractId) -> &Json {
        self.abis[id].get_or_init(|| {
            self.session.monitor.run("abi", self.program.declarations.contracts[id].name, || abi::abi(self.program, id))
        })
    }

    fn metadata(&self, id: ContractId) -> &str {
        self.metadata[id].get_or_init(|| {
            let (contract, abi) = (&self.program.declarations.contracts[id], self.abi(id));
            self.session.monitor.run("metadata", contract.name, || {
                let output = Interface {
                    abi,
                    devdoc: &natspec::devdoc(self.program, id),
                    userdoc: &natspec::userdoc(self.program, id),
                };
                metadata::document(
                    self.session.target.release,
                    output,
                    self.recorded_settings(id),
                    self.reached_files(contract.file),
                )
            })
        })
    }

    fn reached_files(&self, start: FileId) -> BTreeMap<&str, &serde_json::value::RawValue> {
        let units = &self.program.declarations.units;
        let literal = self.session.input.settings.metadata.use_literal_content;
        let (mut reached, mut pending) = (BTreeMap::new(), vec![start]);
        while let Some(file) = pending.pop() {
            let entry = self.file_entries[file]
                .get_or_init(|| metadata::source(self.sources[file].text, units[file].syntax.license, literal));
            if reached.insert(self.sources[file].name, &**entry).is_none() {
                pending.extend(&units[file].imports);
            }
        }
        reached
    }

    /// The settings that the code depends on.
    fn recorded_settings(&self, id: ContractId) -> serde_json::Value {
        let (settings, contract) = (&self.session.input.settings, &self.program.declarations.contracts[id]);
        let mut remappings: Vec<String> = settings.remappings.iter().map(ToString::to_string).collect();
        remappings.sort();
        let libraries: BTreeMap<_, _> =
            settings.library_addresses().into_iter().map(|(name, address)| (name, address.to_string())).collect();
        let mut recorded = json!({
            "compilationTarget": { self.sources[contract.file].name: contract.name },
            "evmVersion": self.session.target.evm_version.name(),
            "libraries": libraries,
            "metadata": { "bytecodeHash": settings.metadata.bytecode_hash.unwrap_or_default() },
            "optimizer": settings.optimizer,
            "remappings": remappings,
        });
        if settings.metadata.use_literal_content {
            recorded["metadata"]["useLiteralContent"] = true.into();
        }
        if !settings.metadata.append_cbor {
            recorded["metadata"]["appendCBOR"] = false.into();
        }
        if settings.debug.revert_strings != RevertStrings::Default {
            recorded["debug"] = json!({ "revertStrings": settings.debug.revert_strings });
        }
        for (key, _) in
            [("viaIR", settings.via_ir()), ("experimental", settings.experimental)].into_iter().filter(|flag| flag.1)
        {
            recorded[key] = true.into();
        }
        recorded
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
        let settings = &self.session.input.settings;
        let owner = self.owners.get(&object).filter(|_| settings.metadata.append_cbor);
        owner
            .map(|&id| {
                metadata::trailer(settings.metadata.bytecode_hash.unwrap_or_default(), settings.experimental, || {
                    self.metadata(id)
                })
            })
            .unwrap_or_default()
    }

    fn immutable_key(&self, symbol: SymbolId) -> String {
        let Symbol::Immutable(id) = self.symbols[symbol] else { return self.compiled.program.symbols[symbol].clone() };
        let syntax = self.program.declarations.variables[id].syntax;
        self.numbering.node(syntax.span.file, syntax.id).to_string()
    }

    fn with_symbols(&self, work: &dyn Fn(Option<&Symbols>) -> Json) -> Json {
        work(Some(&Symbols::new(self.program, self.numbering)))
    }

    fn function_id(&self, span: Span) -> Option<u64> {
        let all = || {
            self.program
                .declarations
                .functions
                .iter()
                .map(|it| (it.syntax.span, self.numbering.node(it.scope.file, it.syntax.id)))
                .collect()
        };
        self.function_ids.get_or_init(all).get(&span).copied()
    }
}
