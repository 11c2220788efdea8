//! Records a profile: how often each function is called, and how often each piece of source runs.
//!
//! The recorder counts the runs of each instruction. A range of source text has run as often as the
//! most frequent instruction that the source map gives to it.

use std::collections::BTreeMap;

use ferrosol_chain::{Observer, TraceStep};
use serde_json::{Map, Value, json};

use crate::catalogue::{Catalogue, CompiledContract};
use crate::source_map;

/// The version of the profile's format.
const FORMAT_VERSION: u32 = 1;

/// An observer that collects the profile which `optimizer.profile` reads.
pub struct ProfileRecorder {
    catalogue: Catalogue,
    /// The name of each source, by its id.
    source_names: BTreeMap<usize, String>,
    /// The contracts that have been called, by their index in the catalogue.
    records: BTreeMap<usize, ContractRecord>,
    frames: Vec<RecordedFrame>,
}

#[derive(Default)]
struct ContractRecord {
    code: Vec<u8>,
    /// The number of calls of each function, by signature.
    calls: BTreeMap<String, u64>,
    /// How often the instruction at each offset has run.
    visits: Vec<u64>,
}

struct RecordedFrame {
    calldata: Vec<u8>,
    /// The contract whose deployed code runs in the frame, if it is a known one.
    contract: Option<usize>,
}

impl ProfileRecorder {
    /// The outputs that [`ProfileRecorder::new`] needs. They must come from a build without the
    /// optimizer, because only that has code of its own for each piece of source.
    pub const OUTPUTS: [&str; 7] = [
        "abi",
        "evm.bytecode.linkReferences",
        "evm.bytecode.object",
        "evm.deployedBytecode.object",
        "evm.deployedBytecode.sourceMap",
        "evm.methodIdentifiers",
        "metadata",
    ];

    /// Takes the Standard JSON answer that the code to be observed comes from.
    pub fn new(output: &Value) -> ProfileRecorder {
        let mut source_names = BTreeMap::new();
        for (name, source) in output["sources"].as_object().into_iter().flatten() {
            if let Some(id) = source["id"].as_u64() {
                source_names.insert(id as usize, name.clone());
            }
        }
        ProfileRecorder {
            catalogue: Catalogue::new(output),
            source_names,
            records: BTreeMap::new(),
            frames: Vec::new(),
        }
    }

    /// The profile of every contract that has been called.
    pub fn profile(&self) -> Value {
        let mut contracts = Map::new();
        for (&index, record) in &self.records {
            let contract = &self.catalogue.contracts[index];
            let sources = self.source_profiles(contract, record);
            let profile = json!({ "calls": record.calls, "sources": sources });
            contracts.insert(contract.name.clone(), profile);
        }
        json!({ "version": FORMAT_VERSION, "contracts": contracts })
    }

    /// The counts in each source of a contract, with the hash that shows when they are stale.
    fn source_profiles(
        &self,
        contract: &CompiledContract,
        record: &ContractRecord,
    ) -> Map<String, Value> {
        // The counts are kept by the name of the source, and then by start and end.
        let mut counts: BTreeMap<&str, BTreeMap<[usize; 2], u64>> = BTreeMap::new();
        let map = contract.code_outputs(false)["sourceMap"].as_str();
        for instruction in source_map::read(&record.code, map.unwrap_or_default()) {
            if let Some(range) = instruction.range
                && let Some(name) = self.source_names.get(&range.source)
            {
                let in_source = counts.entry(name).or_default();
                let count = in_source
                    .entry([range.start, range.start + range.length])
                    .or_default();
                *count = record.visits[instruction.offset].max(*count);
            }
        }

        let metadata = contract.outputs["metadata"].as_str().unwrap_or_default();
        let metadata: Value = serde_json::from_str(metadata).unwrap_or_default();
        let mut profiles = Map::new();
        for (name, source) in metadata["sources"].as_object().into_iter().flatten() {
            let in_source = counts.get(name.as_str()).into_iter().flatten();
            let rows: Value = in_source
                .map(|([start, end], count)| json!([start, end, count]))
                .collect();
            let profile = json!({ "keccak256": source["keccak256"], "counts": rows });
            profiles.insert(name.clone(), profile);
        }
        profiles
    }
}

impl Observer for ProfileRecorder {
    fn enter(&mut self, calldata: Option<&[u8]>) {
        self.frames.push(RecordedFrame {
            calldata: calldata.unwrap_or_default().to_vec(),
            contract: None,
        });
    }

    fn start(&mut self, code: &[u8]) {
        let Some(identity) = self.catalogue.identify(code) else {
            return;
        };
        if identity.is_creation {
            return;
        }
        let frame = self.frames.last_mut().expect("a frame has begun");
        frame.contract = Some(identity.contract);

        let record = self.records.entry(identity.contract).or_default();
        if record.code.is_empty() {
            record.code = code.to_vec();
        }
        // The EVM runs one `STOP` past the end of the code.
        let offset_count = record.visits.len().max(code.len() + 1);
        record.visits.resize(offset_count, 0);

        let contract = &self.catalogue.contracts[identity.contract];
        let function = contract.function(&frame.calldata).unwrap_or("fallback");
        *record.calls.entry(function.to_owned()).or_default() += 1;
    }

    fn step(&mut self, step: TraceStep) {
        if let Some(contract) = self.frames.last().and_then(|frame| frame.contract)
            && let Some(record) = self.records.get_mut(&contract)
        {
            record.visits[step.offset] += 1;
        }
    }

    fn leave(&mut self, _: u64, _: Option<&[u8]>, _: bool) {
        self.frames.pop();
    }
}
