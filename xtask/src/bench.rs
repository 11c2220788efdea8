//! Measures the CPU time, wall time, peak memory and code size of several compilers in one run.
//!
//! The compilers take turns, so that a busy machine slows them all alike. Each figure is the
//! minimum over all rounds.

use std::array;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Seek};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;
use wait4::Wait4;

use crate::measurement::{Contenders, geometric_mean, label, split_release};

#[derive(clap::Args)]
pub(crate) struct Bench {
    /// Standard JSON requests. `FILE@0.8.N` sets FERROSOL_SOLC_VERSION for that one
    #[arg(required = true)]
    inputs: Vec<String>,
    #[command(flatten)]
    contenders: Contenders,
    /// How often each compiler builds each input
    #[arg(long, default_value_t = 3)]
    rounds: usize,
}

const COLUMNS: [&str; 4] = ["CPU ms", "wall ms", "peak MiB", "code bytes"];

/// A number for each of the [`COLUMNS`].
type Row = [f64; COLUMNS.len()];

impl Bench {
    pub(crate) fn run(&self) -> Result<()> {
        // This process's allocator has turned huge pages off, and the peers would inherit that.
        #[cfg(target_os = "linux")]
        rustix::thread::disable_transparent_huge_pages(false)?;

        let headings = COLUMNS.map(|column| format!("{column:>12}"));
        print_row("input", "compiler", &headings.concat());

        let peers = &self.contenders.peers;
        let mut ratios_by_peer: Vec<Vec<Row>> = vec![Vec::new(); peers.len()];
        for input in &self.inputs {
            self.run_input(input, &mut ratios_by_peer)?;
        }

        for (peer, ratios) in peers.iter().zip(ratios_by_peer) {
            let means = array::from_fn(|column| {
                let column: Vec<f64> = ratios.iter().map(|row| row[column]).collect();
                geometric_mean(&column)
            });
            print_ratios("geometric mean", peer, &means);
        }
        Ok(())
    }

    /// Prints the rows of one input, and adds a row of ratios for each peer that compiles it.
    fn run_input(&self, input: &str, ratios_by_peer: &mut [Vec<Row>]) -> Result<()> {
        let (path, release) = split_release(input);
        let input_label = label(path.as_ref());
        let results = self.measure_in_turns(path.as_ref(), release);
        for (compiler, result) in self.contenders.all().zip(&results) {
            let cells = match result {
                Ok(row) => format_cells(row, 1),
                Err(error) => format!("  {error:#}"),
            };
            print_row(&input_label, &label(compiler), &cells);
        }

        let Ok(own) = results[0] else {
            bail!("{} failed on {path}", self.contenders.compiler.display())
        };
        for (index, peer) in self.contenders.peers.iter().enumerate() {
            if let Ok(theirs) = results[1 + index] {
                let ratios = array::from_fn(|column| own[column] / theirs[column]);
                print_ratios(&input_label, peer, &ratios);
                ratios_by_peer[index].push(ratios);
            }
        }
        Ok(())
    }

    /// Returns the lowest figures of each compiler. A compiler that fails is not run again.
    fn measure_in_turns(&self, input: &Path, release: &str) -> Vec<Result<Row>> {
        let unmeasured = [f64::INFINITY; COLUMNS.len()];
        let mut results: Vec<Result<Row>> = self.contenders.all().map(|_| Ok(unmeasured)).collect();
        for _ in 0..self.rounds {
            for (compiler, result) in self.contenders.all().zip(&mut results) {
                let Ok(lowest) = *result else {
                    continue;
                };
                *result = measure(compiler, input, release)
                    .map(|row| array::from_fn(|column| lowest[column].min(row[column])));
            }
        }
        results
    }
}

fn print_row(input: &str, compiler: &str, cells: &str) {
    println!("{input:<24}{compiler:<20}{cells}");
}

fn print_ratios(input: &str, peer: &Path, ratios: &Row) {
    let title = format!("  over {}", label(peer));
    print_row(input, &title, &format_cells(ratios, 3));
}

fn format_cells(row: &Row, decimals: usize) -> String {
    row.map(|figure| format!("{figure:>12.decimals$}")).concat()
}

/// Runs a compiler once.
fn measure(compiler: &Path, input: &Path, release: &str) -> Result<Row> {
    let mut output = tempfile::tempfile()?;
    let mut command = Command::new(compiler);
    command
        .arg("--standard-json")
        .stdin(File::open(input)?)
        .stdout(output.try_clone()?);
    if !release.is_empty() {
        command.env("FERROSOL_SOLC_VERSION", release);
    }

    let start = Instant::now();
    let usage = command
        .spawn()
        .with_context(|| format!("cannot start {}", compiler.display()))?
        .wait4()?;
    let wall_time = start.elapsed();
    ensure!(usage.status.success(), "{}", usage.status);

    output.rewind()?;
    let answer: Answer = serde_json::from_reader(BufReader::new(output))?;
    answer.ensure_compiled()?;
    let cpu_time = usage.rusage.utime + usage.rusage.stime;
    Ok([
        1e3 * cpu_time.as_secs_f64(),
        1e3 * wall_time.as_secs_f64(),
        usage.rusage.maxrss as f64 / f64::from(1 << 20),
        answer.deployed_bytes() as f64,
    ])
}

/// The parts of an answer in Standard JSON that the figures need.
#[derive(Deserialize)]
struct Answer {
    #[serde(default)]
    errors: Vec<Value>,
    #[serde(default)]
    contracts: BTreeMap<String, BTreeMap<String, ContractOutputs>>,
}

#[derive(Deserialize)]
struct ContractOutputs {
    evm: Option<EvmOutputs>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EvmOutputs {
    deployed_bytecode: Option<BytecodeOutputs>,
}

#[derive(Deserialize)]
struct BytecodeOutputs {
    #[serde(default)]
    object: String,
}

impl Answer {
    /// Fails with the first line of the first error, which fits in a row of the table.
    fn ensure_compiled(&self) -> Result<()> {
        let is_error = |message: &&Value| message["severity"] == "error";
        let Some(error) = self.errors.iter().find(is_error) else {
            return Ok(());
        };
        let message = error["message"].as_str().unwrap_or_default();
        bail!("{}", message.lines().next().unwrap_or_default())
    }

    /// The total size of the deployed code of all contracts.
    fn deployed_bytes(&self) -> usize {
        self.contracts
            .values()
            .flat_map(BTreeMap::values)
            .filter_map(|contract| contract.evm.as_ref()?.deployed_bytecode.as_ref())
            .map(|code| code.object.len() / 2)
            .sum()
    }
}
