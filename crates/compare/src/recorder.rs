//! Counts the calls of each function and the runs of each piece of source text, and makes a profile of them.

use std::collections::BTreeMap;

use ferrosol_chain::{Observer, Step};
use ferrosol_target::Opcode;
use serde_json::{Value, json};

use crate::{Catalogue, code};

pub struct Recorder {
    catalogue: Catalogue,
    /// The name of each source by its number.
    sources: BTreeMap<i64, String>,
    records: BTreeMap<usize, Record>,
    /// For each frame: its calldata, and its contract if that is known and deployed.
    frames: Vec<(Vec<u8>, Option<usize>)>,
}

#[derive(Default)]
struct Record {
    code: Vec<u8>,
    calls: BTreeMap<String, u64>,
    /// By offset.
    visits: Vec<u64>,
}

impl Recorder {
    /// What an answer must have. Only a build without the optimizer has code for each piece of text.
    pub const OUTPUTS: [&str; 7] = [
        "abi",
        "evm.bytecode.linkReferences",
        "evm.bytecode.object",
        "evm.deployedBytecode.object",
        "evm.deployedBytecode.sourceMap",
        "evm.methodIdentifiers",
        "metadata",
    ];

    pub fn new(output: &Value) -> Recorder {
        let sources = output["sources"].as_object().into_iter().flatten();
        Recorder {
            catalogue: Catalogue::new(output),
            sources: sources
                .filter_map(|(name, source)| Some((source["id"].as_i64()?, name.clone())))
                .collect(),
            records: BTreeMap::new(),
            frames: Vec::new(),
        }
    }

    /// Has each contract that was called.
    pub fn profile(&self) -> Value {
        let contract = |(&index, record): (&usize, &Record)| {
            let (name, outputs) = &self.catalogue.contracts[index];
            let mut counts: BTreeMap<&str, BTreeMap<[i64; 2], u64>> = BTreeMap::new();
            let source_map = outputs["evm"]["deployedBytecode"]["sourceMap"]
                .as_str()
                .unwrap_or_default();
            for (offset, entry) in Opcode::offsets(&record.code).zip(code::source_map(source_map)) {
                let [start, length, source] = entry.range;
                if let Some(file) = self.sources.get(&source) {
                    let count = counts
                        .entry(file)
                        .or_default()
                        .entry([start, start + length])
                        .or_default();
                    *count = record.visits[offset].max(*count);
                }
            }
            let metadata: Value =
                serde_json::from_str(outputs["metadata"].as_str().unwrap_or_default())
                    .unwrap_or_default();
            let file = |(file, source): (&String, &Value)| {
                let counts = counts
                    .get(&**file)
                    .into_iter()
                    .flatten()
                    .map(|([start, end], count)| json!([start, end, count]));
                (
                    file.clone(),
                    json!({ "keccak256": source["keccak256"], "counts": counts.collect::<Vec<_>>() }),
                )
            };
            let sources = Value::from_iter(
                metadata["sources"]
                    .as_object()
                    .into_iter()
                    .flatten()
                    .map(file),
            );
            (
                name.clone(),
                json!({ "calls": record.calls, "sources": sources }),
            )
        };
        json!({ "version": 1, "contracts": Value::from_iter(self.records.iter().map(contract)) })
    }
}

impl Observer for Recorder {
    fn enter(&mut self, calldata: Option<&[u8]>) {
        self.frames
            .push((calldata.unwrap_or_default().to_vec(), None));
    }

    fn start(&mut self, code: &[u8]) {
        let frame = self.frames.last_mut().expect("a frame has begun");
        frame.1 = self
            .catalogue
            .find(code)
            .filter(|found| !found.is_creation)
            .map(|found| found.contract);
        if let Some(contract) = frame.1 {
            let record = self.records.entry(contract).or_insert_with(|| Record {
                code: code.to_vec(),
                ..Record::default()
            });
            record
                .visits
                .resize(record.visits.len().max(code.len() + 1), 0);
            *record
                .calls
                .entry(
                    self.catalogue
                        .function(contract, &frame.0)
                        .unwrap_or("fallback")
                        .to_owned(),
                )
                .or_default() += 1;
        }
    }

    fn step(&mut self, step: Step) {
        if let Some(record) = self
            .frames
            .last()
            .and_then(|frame| self.records.get_mut(&frame.1?))
        {
            record.visits[step.offset] += 1;
        }
    }

    fn leave(&mut self, _: u64, _: Option<&[u8]>, _: bool) {
        self.frames.pop();
    }
}
