//! Measures how many of the branches that `forge coverage` reaches are reached by a comparison.
//!
//! forge's debug report gives each branch of the source its hits, and an *anchor* in each contract
//! that has it: the offset of an instruction that runs if the branch is taken. So the steps of
//! `compare --tests` are taken here with forge's own unoptimized code as the reference, and a branch
//! counts if a call on which the builds agree has run one of its anchors.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use ferrosol_compare::{Build, Campaign, Contract, Coverage, source_map};
use ferrosol_replay::Recorder;
use ferrosol_target::{EvmVersion, Opcode};
use regex::Regex;
use serde_json::{Value, json};

use super::Site;
use crate::workspace;

const SOURCE_FOLDER: &str = "src/";
/// The default of `--fuzz-cases`.
const FUZZ_CASES: u32 = 4;
/// This is far below the default, to save time.
const SEQUENCES: usize = 30;

/// Counts of the branches that forge reaches.
pub(super) struct BranchCounts {
    /// Those in the project's sources. Some are only in code that a test contract has inlined.
    pub in_sources: usize,
    /// Those of them that are in the code of a contract of the project.
    pub in_contracts: usize,
    /// Those of them that the replay alone reaches.
    pub replayed: usize,
    /// Those that it reaches together with the calls that are generated afterwards.
    pub compared: usize,
}

/// An anchor of a branch that forge has reached.
struct Anchor {
    /// forge's number for the branch.
    branch: usize,
    /// The file that has the branch.
    file: String,
    /// The contract whose code has the anchor, as `file:Name`.
    contract: String,
    is_creation: bool,
    /// forge's report calls this `IC`.
    offset: usize,
}

pub(super) fn measure(site: &Site, ferrosol: &Path) -> Result<BranchCounts> {
    let plain = build(site, false)?;
    let mut contracts = Contract::all_from_outputs(&[&plain, &build(site, true)?])?;
    contracts.retain(|contract| !contract.is_library || !contract.interface.functions.is_empty());
    let mut anchors = anchors(site, ferrosol, &plain)?;
    anchors.retain(|anchor| anchor.file.starts_with(SOURCE_FOLDER));
    let in_sources = count_branches(anchors.iter());
    anchors.retain(|anchor| contracts.iter().any(|known| known.name == anchor.contract));

    let recorder = Recorder {
        ferrosol,
        root: &site.root,
        profile: None,
        arguments: &[],
        random_cases: FUZZ_CASES,
    };
    let evm_version = site.project.request["settings"]["evmVersion"].as_str();
    let evm_version = evm_version
        .and_then(EvmVersion::from_name)
        .context("no EVM version")?;
    let mut coverage = Coverage::new(&contracts);
    let seeds = recorder
        .record()?
        .replay(&contracts, evm_version, &mut coverage)
        .seeds;
    let replayed = count_reached(&anchors, &contracts, &coverage)?;

    let campaign = Campaign {
        evm_version,
        seed: 0,
        sequences: SEQUENCES,
        calls_per_sequence: Campaign::DEFAULT_CALLS,
    };
    let selected: Vec<usize> = (0..contracts.len()).collect();
    ferrosol_compare::fuzz(&contracts, &selected, &seeds, &campaign, &mut coverage);
    Ok(BranchCounts {
        in_sources,
        in_contracts: count_branches(anchors.iter()),
        replayed,
        compared: count_reached(&anchors, &contracts, &coverage)?,
    })
}

/// Builds the contracts of the project's sources as `forge coverage` does, or with the optimizer.
fn build(site: &Site, optimize: bool) -> Result<Value> {
    let mut request = site.project.request.clone();
    let mut selection = json!({});
    for file in request["sources"].as_object().context("no sources")?.keys() {
        if file.starts_with(SOURCE_FOLDER) {
            selection[file] = json!({ "*": Build::OUTPUTS, "": ["ast"] });
        }
    }
    request["settings"]["outputSelection"] = selection;
    request["settings"]["optimizer"] = json!({ "enabled": optimize });
    request["settings"]["viaIR"] = false.into();
    workspace::ask_ferrosol(&request, &site.project.release)
}

/// Runs `forge coverage`, with as many fuzz runs as the project asks for.
fn anchors(site: &Site, ferrosol: &Path, output: &Value) -> Result<Vec<Anchor>> {
    let mut command = Command::new(ferrosol);
    command
        .args(["forge", "coverage", "--report", "debug"])
        .current_dir(&site.root);
    // Its status tells of tests that compare code or gas with solc's.
    let report = String::from_utf8(command.output()?.stdout)?;

    let mut files = BTreeMap::new();
    for (name, source) in output["sources"].as_object().context("no sources")? {
        files.insert(source["id"].to_string(), name);
    }
    let file_with = |id: &str| files.get(id).context("forge has compiled other files");
    let heading = Regex::new(r#"^Anchors for Contract "(\w+)".*source ID (\d+)"#)?;
    let row =
        Regex::new(r"^- +(\w+) IC (\d+) -> Item (\d+): Branch .*source ID: (\d+).*hits: [1-9]")?;

    let mut anchors = Vec::new();
    let mut contract = String::new();
    for line in report.lines() {
        if let Some(found) = heading.captures(line) {
            contract = format!("{}:{}", file_with(&found[2])?, &found[1]);
        } else if let Some(found) = row.captures(line) {
            anchors.push(Anchor {
                branch: found[3].parse()?,
                file: file_with(&found[4])?.to_string(),
                contract: contract.clone(),
                is_creation: &found[1] == "creation",
                offset: found[2].parse()?,
            });
        }
    }
    Ok(anchors)
}

fn count_branches<'a>(anchors: impl Iterator<Item = &'a Anchor>) -> usize {
    let branches: BTreeSet<usize> = anchors.map(|anchor| anchor.branch).collect();
    branches.len()
}

fn count_reached(anchors: &[Anchor], contracts: &[Contract], coverage: &Coverage) -> Result<usize> {
    let mut reached = Vec::new();
    for (index, contract) in contracts.iter().enumerate() {
        for is_creation in [true, false] {
            let code = Code::of(&contract.builds[0], is_creation);
            let mut offsets = BTreeSet::new();
            for (jump, is_taken) in coverage.taken_edges(index, 0, is_creation) {
                code.follow(jump, is_taken, &mut offsets);
            }
            for anchor in anchors {
                if anchor.contract == contract.name && anchor.is_creation == is_creation {
                    ensure!(
                        code.offsets.contains(&anchor.offset),
                        "forge has run other code"
                    );
                    if offsets.contains(&anchor.offset) {
                        reached.push(anchor);
                    }
                }
            }
        }
    }
    Ok(count_branches(reached.into_iter()))
}

struct Code<'b> {
    bytes: &'b [u8],
    /// Where the instructions start.
    offsets: BTreeSet<usize>,
}

impl Code<'_> {
    fn of(build: &Build, is_creation: bool) -> Code<'_> {
        let (bytes, layout) = match &build.runtime {
            Some(bytes) if !is_creation => (bytes, &build.runtime_layout),
            _ => (&build.creation, &build.creation_layout),
        };
        let mapped = source_map::read(bytes, layout.source_map.as_deref().unwrap_or_default());
        let offsets = mapped.iter().map(|known| known.offset).collect();
        Code { bytes, offsets }
    }

    /// Adds the instructions that are sure to run after one way out of the `JUMPI` at `jump`.
    fn follow(&self, jump: usize, is_taken: bool, visited: &mut BTreeSet<usize>) {
        let mut next = if is_taken {
            self.target_of(jump)
        } else {
            Some(jump + 1)
        };
        while let Some(offset) = next
            && visited.insert(offset)
        {
            next = match self.bytes.get(offset).copied().and_then(Opcode::from_byte) {
                Some(Opcode::Jump) => self.target_of(offset),
                Some(Opcode::JumpI) => None,
                Some(opcode) if opcode.halts() => None,
                // `PUSH`, `DUP` and `SWAP` have no `Opcode`.
                _ => self.offsets.range(offset + 1..).next().copied(),
            };
        }
    }

    /// Where a jump goes, if the instruction before it pushes that.
    fn target_of(&self, jump: usize) -> Option<usize> {
        let push = *self.offsets.range(..jump).next_back()?;
        let digits = &self.bytes[push + 1..jump];
        let target = digits
            .iter()
            .fold(0, |high, &low| high << 8 | usize::from(low));
        (!digits.is_empty()).then_some(target)
    }
}
