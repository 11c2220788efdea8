//! CPU time, wall time, peak memory and code size of several compilers, in one run.
//!
//! The compilers take turns, so that a busy machine slows them alike, and each figure is the least of its rounds.

use std::fs::File;
use std::io::{BufReader, Seek};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use wait4::Wait4;

#[derive(clap::Args)]
pub(crate) struct Bench {
    /// Standard JSON requests. `FILE@0.8.N` sets FERROSOL_SOLC_VERSION for that one
    #[arg(required = true)]
    inputs: Vec<String>,
    #[command(flatten)]
    compilers: Compilers,
    #[arg(long, default_value_t = 3)]
    rounds: usize,
}

#[derive(clap::Args)]
pub(crate) struct Compilers {
    /// The compiler to measure
    #[arg(long, default_value = "target/release/ferrosol")]
    compiler: PathBuf,
    /// Other compilers that take `--standard-json`
    #[arg(long)]
    peer: Vec<PathBuf>,
}

impl Compilers {
    pub(crate) fn all(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.compiler).chain(&self.peer)
    }

    pub(crate) fn name(path: &Path) -> String {
        path.file_stem().unwrap_or_default().display().to_string()
    }
}

pub(crate) fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

const COLUMNS: [&str; 4] = ["CPU ms", "wall ms", "peak MiB", "code bytes"];
type Figures = [f64; 4];

impl Bench {
    pub(crate) fn run(&self) -> Result<()> {
        // This process's allocator has turned huge pages off, and the peers would inherit that.
        #[cfg(target_os = "linux")]
        rustix::thread::disable_transparent_huge_pages(false)?;
        let compilers = Vec::from_iter(self.compilers.all());
        let peers = &self.compilers.peer;
        let name = Compilers::name;
        let mut ratios: Vec<Vec<Figures>> = vec![Vec::new(); peers.len()];
        println!(
            "{:<24}{:<20}{}",
            "input",
            "compiler",
            COLUMNS.map(|column| format!("{column:>12}")).concat()
        );
        for input in &self.inputs {
            let (path, release) = input.split_once('@').unwrap_or((input, ""));
            let mut least: Vec<Result<Figures>> =
                compilers.iter().map(|_| Ok([f64::INFINITY; 4])).collect();
            for _ in 0..self.rounds {
                for (compiler, least) in compilers.iter().zip(&mut least) {
                    if let Ok(known) = *least {
                        *least = measure(compiler, path.as_ref(), release)
                            .map(|new| std::array::from_fn(|index| known[index].min(new[index])));
                    }
                }
            }
            let row = |label: &str, text: String| {
                println!("{:<24}{label:<20}{text}", name(path.as_ref()))
            };
            for (compiler, figures) in compilers.iter().zip(&least) {
                row(
                    &name(compiler),
                    figures
                        .as_ref()
                        .map_or_else(|error| format!("  {error:#}"), |figures| cells(figures, 1)),
                );
            }
            let Ok(own) = least[0] else {
                bail!("{} failed on {path}", compilers[0].display())
            };
            for ((peer, figures), ratios) in peers.iter().zip(&least[1..]).zip(&mut ratios) {
                if let Ok(theirs) = figures {
                    row(
                        &format!("  over {}", name(peer)),
                        cells(
                            ratios
                                .push_mut(std::array::from_fn(|index| own[index] / theirs[index])),
                            3,
                        ),
                    );
                }
            }
        }
        for (peer, ratios) in peers.iter().zip(ratios) {
            let mean = |index: usize| {
                geometric_mean(&ratios.iter().map(|ratio| ratio[index]).collect::<Vec<_>>())
            };
            println!(
                "{:<24}{:<20}{}",
                "geometric mean",
                format!("  over {}", name(peer)),
                cells(&std::array::from_fn(mean), 3)
            );
        }
        Ok(())
    }
}

fn cells(figures: &Figures, decimals: usize) -> String {
    figures
        .map(|figure| format!("{figure:>12.decimals$}"))
        .concat()
}

fn measure(compiler: &Path, input: &Path, release: &str) -> Result<Figures> {
    let mut answer = tempfile::tempfile()?;
    let mut command = Command::new(compiler);
    command
        .arg("--standard-json")
        .stdin(File::open(input)?)
        .stdout(answer.try_clone()?);
    if !release.is_empty() {
        command.env("FERROSOL_SOLC_VERSION", release);
    }
    let start = Instant::now();
    let usage = command
        .spawn()
        .with_context(|| format!("cannot start {}", compiler.display()))?
        .wait4()?;
    let wall = start.elapsed();
    ensure!(usage.status.success(), "{}", usage.status);

    answer.rewind()?;
    let answer: Answer = serde_json::from_reader(BufReader::new(answer))?;
    if let Some(error) = answer
        .errors
        .iter()
        .find(|error| error["severity"] == "error")
    {
        bail!(
            "{}",
            error["message"]
                .as_str()
                .unwrap_or_default()
                .lines()
                .next()
                .unwrap_or_default()
        );
    }
    let code = answer
        .contracts
        .values()
        .flat_map(|file| file.values())
        .filter_map(|contract| contract.evm.as_ref()?.deployed_bytecode.as_ref());
    let cpu = usage.rusage.utime + usage.rusage.stime;
    let bytes = code.map(|code| code.object.len() / 2).sum::<usize>();
    Ok([
        1e3 * cpu.as_secs_f64(),
        1e3 * wall.as_secs_f64(),
        usage.rusage.maxrss as f64 / f64::from(1 << 20),
        bytes as f64,
    ])
}

/// As little of an answer as the figures need.
#[derive(serde::Deserialize)]
struct Answer {
    #[serde(default)]
    errors: Vec<Value>,
    #[serde(default)]
    contracts: std::collections::BTreeMap<String, std::collections::BTreeMap<String, Contract>>,
}

#[derive(serde::Deserialize)]
struct Contract {
    evm: Option<Evm>,
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Evm {
    deployed_bytecode: Option<Code>,
}

#[derive(serde::Deserialize)]
struct Code {
    #[serde(default)]
    object: String,
}
