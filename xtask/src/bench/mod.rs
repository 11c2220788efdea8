//! Measures the CPU time, wall time, peak memory and code size of several compilers in one run.
//!
//! The compilers take turns, so that a busy machine slows them all alike. Each figure is the
//! minimum over all rounds.

mod usage;
mod workload;

use std::array;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufReader, Seek};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::Value;

use self::workload::Workload;
use crate::measurement::{Contenders, geometric_mean, label, split_release};
use crate::test_bed::{self, Project};

#[derive(clap::Args)]
pub(crate) struct Bench {
    /// Standard JSON requests. `FILE@0.8.N` sets FERROSOL_SOLC_VERSION for that one
    #[arg(required_unless_present = "projects")]
    inputs: Vec<String>,
    /// Measure the real projects of the outside suites too
    #[arg(long)]
    projects: bool,
    /// What to ask of the compilers. Each workload gets a table of its own
    #[arg(
        long = "workload",
        value_enum,
        value_delimiter = ',',
        default_value = "build"
    )]
    workloads: Vec<Workload>,
    #[command(flatten)]
    contenders: Contenders,
    /// How often each compiler builds each input
    #[arg(long, default_value_t = 3)]
    rounds: usize,
    /// Run the inputs as a command, and write what it has used to this file
    #[arg(long, hide = true)]
    report_to: Option<PathBuf>,
}

const COLUMNS: [&str; 4] = ["CPU ms", "wall ms", "peak MiB", "code bytes"];

/// A number for each of the [`COLUMNS`].
type Row = [f64; COLUMNS.len()];

impl Bench {
    pub(crate) fn run(&self) -> Result<()> {
        if let Some(report) = &self.report_to {
            return usage::run_and_report(&self.inputs, report);
        }
        let mut subjects = Vec::new();
        for input in &self.inputs {
            subjects.push(read_input(input)?);
        }
        if self.projects {
            subjects.extend(test_bed::projects()?);
        }
        for &workload in &self.workloads {
            self.run_workload(workload, &subjects)?;
        }
        Ok(())
    }

    /// Prints the table of one workload.
    fn run_workload(&self, workload: Workload, subjects: &[Project]) -> Result<()> {
        let headings = COLUMNS.map(|column| format!("{column:>12}"));
        print_row(&workload.name(), "compiler", &headings.concat());

        let peers = &self.contenders.peers;
        let mut ratios_by_peer: Vec<Vec<Row>> = vec![Vec::new(); peers.len()];
        for subject in subjects {
            self.run_subject(workload, subject, &mut ratios_by_peer)?;
        }

        for (peer, ratios) in peers.iter().zip(ratios_by_peer) {
            let column =
                |index: usize| -> Vec<f64> { ratios.iter().map(|row| row[index]).collect() };
            let means = array::from_fn(|index| geometric_mean(&column(index)));
            let worst = array::from_fn(|index| column(index).into_iter().fold(f64::NAN, f64::max));
            print_ratios(&format!("geometric mean of {}", ratios.len()), peer, &means);
            print_ratios("worst", peer, &worst);
        }
        println!();
        Ok(())
    }

    /// Prints the rows of one subject, and adds a row of ratios for each peer that compiles it.
    fn run_subject(
        &self,
        workload: Workload,
        subject: &Project,
        ratios_by_peer: &mut [Vec<Row>],
    ) -> Result<()> {
        let name = &subject.name;
        let folder = tempfile::tempdir()?;
        let results = if workload == Workload::Forge {
            let copy = test_bed::copy_project(name, folder.path())?;
            self.measure_in_turns(|_, compiler| measure_forge(compiler, &copy, subject))
        } else {
            let own = folder.path().join("own.json");
            let peers = folder.path().join("peers.json");
            fs::write(&own, workload.request(&subject.request).to_string())?;
            fs::write(
                &peers,
                workload.for_peers().request(&subject.request).to_string(),
            )?;
            self.measure_in_turns(|index, compiler| {
                let request = if index == 0 { &own } else { &peers };
                measure_compiler(compiler, request, &subject.release)
            })
        };
        for (compiler, result) in self.contenders.all().zip(&results) {
            let cells = match result {
                Ok(row) => format_cells(row, 1),
                Err(error) => format!("  {error:#}"),
            };
            print_row(name, &label(compiler), &cells);
        }

        let Ok(own) = results[0] else {
            bail!("{} failed on {name}", self.contenders.compiler.display())
        };
        for (index, peer) in self.contenders.peers.iter().enumerate() {
            if let Ok(theirs) = results[1 + index] {
                let ratios = array::from_fn(|column| own[column] / theirs[column]);
                print_ratios(name, peer, &ratios);
                ratios_by_peer[index].push(ratios);
            }
        }
        Ok(())
    }

    /// Returns the lowest figures of each compiler. A compiler that fails is not run again.
    /// `measure` gets its position among the contenders, and its path.
    fn measure_in_turns(&self, measure: impl Fn(usize, &Path) -> Result<Row>) -> Vec<Result<Row>> {
        let unmeasured = [f64::NAN; COLUMNS.len()];
        let mut results: Vec<Result<Row>> = self.contenders.all().map(|_| Ok(unmeasured)).collect();
        for _ in 0..self.rounds {
            for (index, compiler) in self.contenders.all().enumerate() {
                let Ok(lowest) = results[index] else {
                    continue;
                };
                results[index] = measure(index, compiler)
                    .map(|row| array::from_fn(|column| lowest[column].min(row[column])));
            }
        }
        results
    }
}

/// Reads the request that `FILE@0.8.N` names.
fn read_input(input: &str) -> Result<Project> {
    let (path, release) = split_release(input);
    let text = fs::read(path).with_context(|| format!("cannot read {path}"))?;
    Ok(Project {
        name: label(path.as_ref()),
        request: serde_json::from_slice(&text)?,
        release: release.to_owned(),
    })
}

fn print_row(input: &str, compiler: &str, cells: &str) {
    println!("{input:<24}{compiler:<20}{cells}");
}

fn print_ratios(input: &str, peer: &Path, ratios: &Row) {
    let title = format!("  over {}", label(peer));
    print_row(input, &title, &format_cells(ratios, 3));
}

/// A figure that a workload does not have is not a number, and is left blank.
fn format_cells(row: &Row, decimals: usize) -> String {
    let format_cell = |figure: f64| {
        if figure.is_nan() {
            " ".repeat(12)
        } else {
            format!("{figure:>12.decimals$}")
        }
    };
    row.map(format_cell).concat()
}

/// Runs a compiler once.
fn measure_compiler(compiler: &Path, input: &Path, release: &str) -> Result<Row> {
    let mut output = tempfile::tempfile()?;
    let mut command = Command::new(compiler);
    command.arg("--standard-json");
    set_release(&mut command, release);
    let [cpu_time, wall_time, peak_memory] = usage::measure(
        &command,
        File::open(input)?.into(),
        output.try_clone()?.into(),
    )?;

    output.rewind()?;
    let answer: Answer = serde_json::from_reader(BufReader::new(output))?;
    answer.ensure_compiled()?;
    Ok([
        cpu_time,
        wall_time,
        peak_memory,
        answer.deployed_bytes() as f64,
    ])
}

/// Runs a cold `forge build` once, in a copy of a project. The times include forge's own.
fn measure_forge(compiler: &Path, copy: &Path, project: &Project) -> Result<Row> {
    let is_via_ir = project.request["settings"]["viaIR"] == true;
    let mut command = test_bed::forge(copy, &path::absolute(compiler)?);
    command
        .args(["build", "--force"])
        .env("FOUNDRY_PROFILE", if is_via_ir { "ir" } else { "legacy" });
    set_release(&mut command, &project.release);
    let [cpu_time, wall_time, peak_memory] =
        usage::measure(&command, Stdio::null(), Stdio::null())?;
    Ok([cpu_time, wall_time, peak_memory, f64::NAN])
}

fn set_release(command: &mut Command, release: &str) {
    if !release.is_empty() {
        command.env("FERROSOL_SOLC_VERSION", release);
    }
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
