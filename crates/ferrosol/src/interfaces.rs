//! The ABI and the metadata of each contract, which need no code.
//!
//! Several steps use them: they are outputs, and the metadata's hash ends the runtime code. The parts
//! that contracts share are made when they are first asked for, and are kept.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use ferrosol_artifacts::abi::AbiEntries;
use ferrosol_artifacts::metadata::{self, BytecodeHash, MetadataOutput};
use ferrosol_artifacts::{Json, Numbering, natspec};
use ferrosol_sema::hir::{ContractId, Program};
use ferrosol_source::{FileId, Sources};
use fixedbitset::FixedBitSet;
use oxc_index::IndexVec;
use rayon::prelude::*;
use serde_json::json;

use crate::input::{Artifact, Machine, Profile, RevertStrings};
use crate::session::Session;

/// An analyzed program, with the descriptions of its contracts that have been made so far.
pub(crate) struct Interfaces<'c, 'a> {
    pub session: &'c Session<'c>,
    pub sources: &'c Sources<'a>,
    pub program: &'c Program<'a>,
    pub numbering: &'c Numbering,
    abi_entries: AbiEntries<'c, 'a>,
    /// The metadata that has been made for a trailer, until it is taken as an output.
    unclaimed_metadata: IndexVec<ContractId, Mutex<Option<Json>>>,
    trailers: IndexVec<ContractId, OnceLock<Vec<u8>>>,
    /// Each file's entry in the `sources` of metadata, which holds its hashes.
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
            abi_entries: AbiEntries::new(program),
            unclaimed_metadata: contracts.iter().map(|_| Mutex::default()).collect(),
            trailers: contracts.iter().map(|_| OnceLock::new()).collect(),
            file_entries: sources.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    pub(crate) fn abi(&self, id: ContractId) -> Json {
        let name = self.program.declarations.contracts[id].name;
        let monitor = &self.session.monitor;
        monitor.run("abi", name, || self.abi_entries.abi(id))
    }

    /// A contract's metadata document. It lists every file that the contract reaches, and so can be
    /// large. That is why it is not kept.
    pub(crate) fn metadata(&self, id: ContractId) -> Json {
        let unclaimed = self.unclaimed_metadata(id).take();
        unclaimed.unwrap_or_else(|| self.make_metadata(id))
    }

    fn unclaimed_metadata(&self, id: ContractId) -> MutexGuard<'_, Option<Json>> {
        let locked = self.unclaimed_metadata[id].lock();
        locked.unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether runtime code ends with a hash of the metadata.
    pub(crate) fn hashes_metadata(&self) -> bool {
        let settings = &self.session.settings().metadata;
        settings.append_cbor && settings.bytecode_hash != Some(BytecodeHash::None)
    }

    /// The bytes that end a contract's runtime code, with the hash of its metadata.
    pub(crate) fn trailer(&self, id: ContractId) -> &[u8] {
        self.trailers[id].get_or_init(|| {
            let settings = self.session.settings();
            let hash = settings.metadata.bytecode_hash.unwrap_or_default();
            let release = self.session.target.release;
            let document = (hash != BytecodeHash::None).then(|| self.metadata(id));
            let text = || document.as_ref().map_or("", Json::get).into();
            let trailer = metadata::trailer(release, hash, settings.experimental, text);
            if self.session.selected_anywhere.contains(Artifact::Metadata) {
                *self.unclaimed_metadata(id) = document;
            }
            trailer
        })
    }

    /// The given files and all that they import, directly or not, sorted by name.
    pub(crate) fn reached_files(&self, roots: Vec<FileId>) -> impl Iterator<Item = FileId> {
        // The set holds source indices, whose order is that of the names.
        let mut reached = FixedBitSet::with_capacity(self.sources.len());
        let mut pending = roots;
        while let Some(file) = pending.pop() {
            let was_reached = reached.put(self.numbering.source_index(file) as usize);
            if !was_reached {
                pending.extend(&self.program.declarations.units[file].imports);
            }
        }
        let by_name = self.numbering.files_by_name();
        reached.into_ones().map(move |index| by_name[index])
    }

    /// Hashes the files that these contracts reach, in parallel and the largest first. If that were
    /// left to the first use, all threads would wait in turn for each file that contracts share.
    pub(crate) fn hash_files(&self, contracts: &[ContractId]) {
        let declarations = &self.program.declarations;
        let roots = contracts.iter().map(|&id| declarations.contracts[id].file);
        let mut files: Vec<FileId> = self.reached_files(roots.collect()).collect();
        files.sort_by_key(|&file| Reverse(self.sources[file].text.len()));

        let monitor = &self.session.monitor;
        files.into_iter().par_bridge().for_each(|file| {
            let name = self.sources[file].name;
            monitor.run("metadata", name, || self.file_entry(file));
        });
    }

    fn make_metadata(&self, id: ContractId) -> Json {
        let contract = &self.program.declarations.contracts[id];
        let abi = self.abi(id);
        self.session.monitor.run("metadata", contract.name, || {
            let interface = MetadataOutput {
                abi: &abi,
                devdoc: &natspec::devdoc(self.program, id),
                userdoc: &natspec::userdoc(self.program, id),
            };
            let sources: Vec<&str> = self
                .reached_files(vec![contract.file])
                .map(|file| self.file_entry(file))
                .collect();
            let release = self.session.target.release;
            metadata::document(release, interface, self.recorded_settings(id), &sources)
        })
    }

    fn file_entry(&self, file: FileId) -> &str {
        self.file_entries[file].get_or_init(|| {
            let source = &self.sources[file];
            let license = self.program.declarations.units[file].syntax.license;
            let has_content = self.session.settings().metadata.use_literal_content;
            metadata::source_entry(source.name, source.text, license, has_content)
        })
    }

    /// The settings that a contract's code depends on. As in solc, most are left out while they
    /// have their default values.
    fn recorded_settings(&self, id: ContractId) -> serde_json::Value {
        let settings = self.session.settings();
        let contract = &self.program.declarations.contracts[id];
        let remappings = settings.remappings.iter();
        let mut remappings: Vec<String> = remappings.map(ToString::to_string).collect();
        // Of two rules for one context and prefix the later applies, so they keep their order.
        remappings.sort_by_cached_key(|rule| rule.split_inclusive('=').next().map(str::to_owned));

        let mut recorded = json!({
            "compilationTarget": { self.sources[contract.file].name: contract.name },
            "evmVersion": self.session.target.evm_version.name(),
            "libraries": settings.library_addresses(),
            "metadata": { "bytecodeHash": settings.metadata.bytecode_hash.unwrap_or_default() },
            "optimizer": settings.optimizer,
            "remappings": remappings,
        });
        if let Some(profile) = &settings.optimizer.profile {
            recorded["optimizer"]["profile"] = self.recorded_profile(profile, id);
        }
        if settings.target != Machine::Evm {
            recorded["target"] = json!(settings.target);
            recorded["llvmVersion"] = json!(self.session.services.toolchain.version().ok());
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
        if settings.via_ir() {
            recorded["viaIR"] = true.into();
        }
        if settings.experimental {
            recorded["experimental"] = true.into();
        }
        // A program that embeds the compiler may turn on serde_json's feature `preserve_order`.
        recorded.sort_all_objects();
        recorded
    }

    /// The part of a profile that a contract's code depends on: its own counts, and those of the
    /// contracts that it embeds.
    fn recorded_profile(&self, profile: &Profile, id: ContractId) -> serde_json::Value {
        let mut contracts = BTreeMap::new();
        for contract in ferrosol_lower::with_embedded_contracts(self.program, &[id]) {
            let name = self.program.declarations.qualified_name(contract);
            contracts.extend(profile.contracts.get_key_value(&name));
        }
        json!({ "contracts": contracts, "version": profile.version })
    }
}
