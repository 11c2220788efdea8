//! The ABI and the metadata of each contract, which need no code. Each is made once, on demand.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use ferrosol_artifacts::metadata::{self, Interface};
use ferrosol_artifacts::{Json, Numbering, abi, natspec};
use ferrosol_sema::hir::{ContractId, Program};
use ferrosol_source::{FileId, Sources};
use fixedbitset::FixedBitSet;
use oxc_index::IndexVec;
use rayon::prelude::*;
use serde_json::json;

use crate::{Artifact, RevertStrings, Session};

pub(crate) struct Interfaces<'c, 'a> {
    pub session: &'c Session<'c>,
    pub sources: &'c Sources<'a>,
    pub program: &'c Program<'a>,
    numbering: &'c Numbering,
    abis: IndexVec<ContractId, OnceLock<Json>>,
    metadata: IndexVec<ContractId, OnceLock<String>>,
    trailers: IndexVec<ContractId, OnceLock<Vec<u8>>>,
    /// As metadata records it.
    optimizer: serde_json::Value,
    /// Each file's entry in metadata.
    file_entries: IndexVec<FileId, OnceLock<String>>,
}

impl<'c, 'a> Interfaces<'c, 'a> {
    pub(crate) fn new(
        session: &'c Session<'c>,
        sources: &'c Sources<'a>,
        program: &'c Program<'a>,
        numbering: &'c Numbering,
    ) -> Self {
        let contracts = &program.declarations.contracts;
        Interfaces {
            session,
            sources,
            program,
            numbering,
            optimizer: json!(session.input.settings.optimizer),
            abis: contracts.iter().map(|_| OnceLock::new()).collect(),
            metadata: contracts.iter().map(|_| OnceLock::new()).collect(),
            trailers: contracts.iter().map(|_| OnceLock::new()).collect(),
            file_entries: sources.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    pub(crate) fn abi(&self, id: ContractId) -> &Json {
        self.abis[id].get_or_init(|| {
            self.session
                .monitor
                .run("abi", self.program.declarations.contracts[id].name, || {
                    abi::abi(self.program, id)
                })
        })
    }

    pub(crate) fn metadata(&self, id: ContractId) -> &str {
        self.metadata[id].get_or_init(|| self.document(id))
    }

    /// The bytes that end a contract's runtime code.
    pub(crate) fn trailer(&self, id: ContractId) -> &[u8] {
        let settings = &self.session.input.settings;
        // Metadata lists every file that a contract reaches, so it is not kept if only its hash is needed.
        let text = || {
            let is_kept = self.metadata[id].get().is_some()
                || settings
                    .output_selection
                    .anywhere()
                    .contains(Artifact::Metadata);
            if is_kept {
                Cow::Borrowed(self.metadata(id))
            } else {
                Cow::Owned(self.document(id))
            }
        };
        let hash = settings.metadata.bytecode_hash.unwrap_or_default();
        self.trailers[id].get_or_init(|| metadata::trailer(hash, settings.experimental, text))
    }

    fn document(&self, id: ContractId) -> String {
        let contract = &self.program.declarations.contracts[id];
        let abi = self.abi(id);
        self.session.monitor.run("metadata", contract.name, || {
            let devdoc = natspec::devdoc(self.program, id);
            let userdoc = natspec::userdoc(self.program, id);
            let output = Interface {
                abi,
                devdoc: &devdoc,
                userdoc: &userdoc,
            };
            let sources: Vec<&str> = self
                .reached_files(vec![contract.file])
                .map(|file| self.file_entry(file))
                .collect();
            metadata::document(
                self.session.target.release,
                output,
                self.recorded_settings(id),
                &sources,
            )
        })
    }

    /// The given files and all that they import, sorted by name.
    pub(crate) fn reached_files(&self, mut pending: Vec<FileId>) -> impl Iterator<Item = FileId> {
        let mut reached = FixedBitSet::with_capacity(self.sources.len());
        while let Some(file) = pending.pop() {
            if !reached.put(self.numbering.source_index(file) as usize) {
                pending.extend(&self.program.declarations.units[file].imports);
            }
        }
        reached
            .into_ones()
            .map(|index| self.numbering.by_name()[index])
    }

    /// Hashes ahead the files that these contracts reach. Otherwise all threads wait in turn for each shared file.
    pub(crate) fn hash_files(&self, contracts: &[ContractId]) {
        let homes = contracts
            .iter()
            .map(|&id| self.program.declarations.contracts[id].file);
        let mut files: Vec<FileId> = self.reached_files(homes.collect()).collect();
        files.sort_by_key(|&file| std::cmp::Reverse(self.sources[file].text.len()));
        files.into_iter().par_bridge().for_each(|file| {
            self.session
                .monitor
                .run("metadata", self.sources[file].name, || {
                    self.file_entry(file)
                });
        });
    }

    fn file_entry(&self, file: FileId) -> &str {
        self.file_entries[file].get_or_init(|| {
            let source = &self.sources[file];
            let license = self.program.declarations.units[file].syntax.license;
            metadata::source(
                source.name,
                source.text,
                license,
                self.session.input.settings.metadata.use_literal_content,
            )
        })
    }

    /// The settings that the code depends on.
    fn recorded_settings(&self, id: ContractId) -> serde_json::Value {
        let settings = &self.session.input.settings;
        let contract = &self.program.declarations.contracts[id];
        let mut remappings: Vec<String> = settings
            .remappings
            .iter()
            .map(ToString::to_string)
            .collect();
        remappings.sort();
        let libraries: BTreeMap<_, _> = settings
            .library_addresses()
            .into_iter()
            .map(|(name, address)| (name, address.to_string()))
            .collect();
        let mut recorded = json!({
            "compilationTarget": { self.sources[contract.file].name: contract.name },
            "evmVersion": self.session.target.evm_version.name(),
            "libraries": libraries,
            "metadata": { "bytecodeHash": settings.metadata.bytecode_hash.unwrap_or_default() },
            "optimizer": self.optimizer,
            "remappings": remappings,
        });
        if settings.target != crate::Machine::Evm {
            recorded["target"] = json!(settings.target);
            recorded["llvmVersion"] = json!(self.session.llvm().ok().map(|llvm| &llvm.version));
        }
        if settings.metadata.use_literal_content {
            recorded["metadata"]["useLiteralContent"] = true.into();
        }
        if !settings.metadata.append_cbor {
            recorded["metadata"]["appendCBOR"] = false.into();
        }
        if settings.debug.revert_strings != RevertStrings::Default {
            recorded["debug"] = json!({ "revertStrings": settings.debug.revert_strings });
        }
        for (key, _) in [
            ("viaIR", settings.via_ir()),
            ("experimental", settings.experimental),
        ]
        .into_iter()
        .filter(|flag| flag.1)
        {
            recorded[key] = true.into();
        }
        recorded
    }
}
