//! Makes random edits to a project, one on top of the other. After each, a build with the cache of
//! all earlier builds must give exactly the output of a build without a cache.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use ferrosol::{CacheKey, CacheStore, Input, NoFiles, Output, Release, Services};
use serde_json::{Value, json};

use super::edits::{Edit, EditKind};
use super::syntax::{ParsedFile, file_names};
use crate::{process, test_bed, workspace};

/// How many tries may go by without an edit that compiles.
const MAX_TRIES_PER_EDIT: usize = 500;

#[derive(clap::Args)]
pub(super) struct Comparison {
    /// One of the outside projects
    #[arg(default_value = "solmate")]
    project: String,
    /// How many edits to make, apart from those that cause errors and are taken back
    #[arg(long, default_value_t = 200)]
    count: usize,
    /// Chooses the edits
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Turns the optimizer off
    #[arg(long)]
    no_optimizer: bool,
}

impl Comparison {
    pub(super) fn run(&self) -> Result<()> {
        let mut project = test_bed::project(self.project.clone())?;
        project.request["settings"]["optimizer"]["enabled"] = json!(!self.no_optimizer);
        let release = Release::parse(&project.release).context("the release is unknown")?;
        let tallies = edit_and_compare(project.request, release, self.count, self.seed)?;

        println!(
            "{:<18}{:>14}{:>18}",
            "edit", "objects found", "objects compiled"
        );
        for (kind, Tally { hits, misses }) in tallies {
            println!("{:<18}{hits:>14}{misses:>18}", format!("{kind:?}"));
        }
        println!(
            "After each of {} edits, the outputs were equal.",
            self.count
        );
        Ok(())
    }
}

/// Returns how the cache has fared after each kind of edit.
fn edit_and_compare(
    request: Value,
    release: Release,
    count: usize,
    seed: u64,
) -> Result<BTreeMap<EditKind, Tally>> {
    let mut project = EditedProject::new(request, release)?;
    let mut rng = Rng::with_seed(seed);
    let mut tallies: BTreeMap<EditKind, Tally> = BTreeMap::new();
    for number in 1..=count {
        let kind = rng.choice(EditKind::ALL).expect("there are kinds");
        let context = || format!("at edit {number} ({kind:?}) of seed {seed}");
        let tally = project.edit(kind, &mut rng).with_context(context)?;

        let sum = tallies.entry(kind).or_default();
        sum.hits += tally.hits;
        sum.misses += tally.misses;
    }

    let has_hit = tallies.values().any(|tally| tally.hits > 0);
    let has_missed = tallies.values().any(|tally| tally.misses > 0);
    ensure!(has_hit, "the cache was never hit");
    ensure!(has_missed, "the cache was never missed");
    Ok(tallies)
}

/// A request with all edits so far, and the cache that their builds have filled.
struct EditedProject {
    request: Value,
    release: Release,
    store: CountingStore,
}

impl EditedProject {
    /// Selects all that is made from cached code, and builds the project once.
    fn new(mut request: Value, release: Release) -> Result<EditedProject> {
        let parts = "object sourceMap linkReferences functionDebugData".split(' ');
        let mut outputs = vec!["evm.deployedBytecode.immutableReferences".to_owned()];
        for part in parts {
            outputs.push(format!("evm.bytecode.{part}"));
            outputs.push(format!("evm.deployedBytecode.{part}"));
        }
        request["settings"]["outputSelection"] = json!({"*": {"*": outputs}});
        // With this hash in its trailer, a contract's bytes change with every edit that it imports.
        request["settings"]["metadata"] = json!({"bytecodeHash": "ipfs"});

        let project = EditedProject {
            request,
            release,
            store: CountingStore::default(),
        };
        let output = project.build(&project.request, Some(&project.store))?;
        ensure!(!output.has_errors(), "the project does not compile");
        Ok(project)
    }

    /// Makes one edit that compiles, and compares the two builds.
    fn edit(&mut self, kind: EditKind, rng: &mut Rng) -> Result<Tally> {
        let names = file_names(&self.request)?;
        for _ in 0..MAX_TRIES_PER_EDIT {
            let name = rng.choice(&names).context("there are no files")?;
            let parsed = ParsedFile::new(&self.request, name, self.release)?;
            let Some(Edit { file, text }) = kind.apply(&parsed, rng) else {
                continue;
            };
            let mut edited = self.request.clone();
            edited["sources"][&file] = json!({"content": text});

            self.store.take_tally();
            let cached = self.build(&edited, Some(&self.store))?;
            let cold = self.build(&edited, None)?;
            if cached.to_json() != cold.to_json() {
                let folder = workspace::path("target/rebuilds");
                process::write(&folder.join("before.json"), &self.request.to_string())?;
                process::write(&folder.join("after.json"), &edited.to_string())?;
                bail!(
                    "the outputs differ after an edit to {file}; the requests are in {}",
                    folder.display()
                );
            }
            if !cold.has_errors() {
                self.request = edited;
                return Ok(self.store.take_tally());
            }
        }
        bail!("no such edit compiles")
    }

    fn build(&self, request: &Value, cache: Option<&dyn CacheStore>) -> Result<Output> {
        let mut input = match Input::from_json(request.to_string().as_bytes()) {
            Ok(input) => input,
            Err(error) => bail!("{}", error.text),
        };
        input.options.release = self.release;
        let services = Services {
            cache,
            ..Services::default()
        };
        Ok(ferrosol::compile_with(&input, &NoFiles, services))
    }
}

/// The entries that builds have found, and those that they have had to write.
#[derive(Clone, Copy, Default)]
struct Tally {
    hits: usize,
    misses: usize,
}

/// A cache in memory that counts how it is used.
#[derive(Default)]
struct CountingStore {
    entries: Mutex<HashMap<CacheKey, Vec<u8>>>,
    tally: Mutex<Tally>,
}

impl CountingStore {
    fn take_tally(&self) -> Tally {
        std::mem::take(&mut self.tally.lock().unwrap())
    }
}

impl CacheStore for CountingStore {
    fn open(&self) -> Option<u128> {
        Some(0)
    }

    fn read(&self, key: CacheKey) -> Option<Vec<u8>> {
        let content = self.entries.lock().unwrap().get(&key)?.clone();
        self.tally.lock().unwrap().hits += 1;
        Some(content)
    }

    fn write(&self, key: CacheKey, content: Vec<u8>) {
        self.entries.lock().unwrap().insert(key, content);
        self.tally.lock().unwrap().misses += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// It has what the examples lack: a contract that creates others, a linked library, a modifier
    /// with several uses, and a string that is embedded as data.
    const FACTORY: &str = r#"
        pragma solidity >=0.8.0;
        library Fees { function charge(uint x) external pure returns (uint) { return x / 100; } }
        contract Vault {
            uint public immutable limit;
            uint total;
            modifier capped(uint x) { if (x > limit && total != 0) revert("capped"); _; }
            constructor(uint x) { limit = x + 1; }
            function add(uint x) external capped(x) { uint fee = Fees.charge(x); total += x - fee; }
            function take(uint x) external capped(x) { if (x < 5) total -= x; else total = 0; }
            function terms() external pure returns (string memory) {
                return "A text of more than a hundred bytes is copied from the code, and is not "
                    "stored word by word, since that would take more instructions than the copy.";
            }
        }
        contract Factory { function make() external returns (Vault) { return new Vault(7); } }
    "#;

    fn compare_on_own_sources(optimize: bool) -> BTreeMap<EditKind, Tally> {
        let token = process::read(&workspace::path("examples/Token.sol")).unwrap();
        let request = json!({
            "language": "Solidity",
            "sources": {"Factory.sol": {"content": FACTORY}, "Token.sol": {"content": token}},
            "settings": {"optimizer": {"enabled": optimize}},
        });
        edit_and_compare(request, Release::LATEST, 40, 1).unwrap()
    }

    #[test]
    fn optimized_code_is_compiled_again_only_if_it_changes() {
        let tallies = compare_on_own_sources(true);
        assert_eq!(tallies[&EditKind::AddComment].misses, 0);
        assert_eq!(tallies[&EditKind::RenameLocal].misses, 0);
        assert_eq!(tallies[&EditKind::MoveFunction].misses, 0);
        assert!(tallies[&EditKind::ChangeOperator].misses > 0);
    }

    #[test]
    fn unoptimized_code_is_compiled_again_only_if_it_changes() {
        let tallies = compare_on_own_sources(false);
        assert_eq!(tallies[&EditKind::AddComment].misses, 0);
        assert_eq!(tallies[&EditKind::RenameLocal].misses, 0);
        assert!(tallies[&EditKind::ChangeOperator].misses > 0);
    }
}
