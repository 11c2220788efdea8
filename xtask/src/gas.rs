//! The gas of single calls to real contracts, as several compilers build them.
//!
//! Each file in `xtask/contracts` with a contract `Calls` is a scenario. Its external functions run in the
//! order of the source, each as a transaction, and only the gas of the calls that they make is counted. Each
//! compiler builds with `viaIR` off and on. A peer gets the better figure for each call, and the first compiler the worse.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use ferrosol::{Input, Loader};
use ferrosol_chain::{Chain, Status, Step};
use ferrosol_compare::Build;
use ferrosol_target::{EvmVersion, Opcode, keccak256};
use serde_json::{Value, json};

use crate::bench::Compilers;

#[derive(clap::Args)]
pub(crate) struct Gas {
    #[command(flatten)]
    compilers: Compilers,
    #[arg(long, default_value_t = 200)]
    runs: u64,
    /// Print the instructions that this call runs to standard error, on one line for each build
    #[arg(long, value_name = "CALL")]
    trace: Option<String>,
    /// Only these scenarios
    names: Vec<String>,
}

/// Compute gas and all gas.
type Figures = [u64; 2];

/// Reads scenarios and packages, with pragmas that any 0.8 release satisfies, and keeps what it reads.
struct Packages(PathBuf, Mutex<BTreeMap<String, Value>>);

impl Loader for Packages {
    fn load(&self, name: &str) -> Result<String, String> {
        let path = match name.strip_prefix("solmate/") {
            Some(rest) => self.0.join("node_modules/@uniswap/v4-core/lib/solmate").join(rest),
            None if name.starts_with('@') => self.0.join("node_modules").join(name),
            None => self.0.join(name),
        };
        let text =
            fs::read_to_string(path).map_err(|error| format!("{error}. Run `npm install` in {}.", self.0.display()))?;
        let text: String = text
            .split_inclusive('\n')
            .map(|line| if line.starts_with("pragma solidity") { "pragma solidity ^0.8.0;\n" } else { line })
            .collect();
        self.1.lock().expect("nothing panics with the lock").insert(name.to_owned(), json!({ "content": text }));
        Ok(text)
    }
}

impl Gas {
    pub(crate) fn run(&self) -> Result<()> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("contracts");
        let mut names: Vec<String> =
            fs::read_dir(&folder)?.map(|entry| Ok(entry?.file_name().display().to_string())).collect::<Result<_>>()?;
        names.retain(|name| {
            name.ends_with(".sol") && (self.names.is_empty() || self.names.iter().any(|only| name.starts_with(only)))
        });
        names.sort();
        let columns: String =
            self.compilers.all().map(|compiler| format!("{:>20}", Compilers::name(compiler))).collect();
        println!(
            "{:<32}{columns}\n{:32}{}",
            "call",
            "",
            format!("{:>11}{:>9}", "compute", "total").repeat(self.compilers.all().count())
        );
        let mut rows: Vec<Vec<Figures>> = Vec::new();
        for name in names {
            let packages = Packages(folder.clone(), Mutex::default());
            let source = packages.load(&name).map_err(anyhow::Error::msg)?;
            let Some((_, script)) = source.split_once("contract Calls") else { continue };
            let calls: Vec<&str> = script
                .split("function ")
                .filter_map(|rest| Some(rest.lines().next()?.split_once("() external")?.0))
                .collect();
            let input = Input { sources: [(name.clone(), source.as_str().into())].into(), ..Input::default() };
            let output = ferrosol::compile(&input, &packages);
            ensure!(!output.has_errors(), "{name}: {}", output.to_json());
            let sources = packages.1.into_inner()?;
            let best = |(index, compiler): (usize, &PathBuf)| {
                let [legacy, ir] = [false, true].map(|via_ir| self.measure(compiler, &sources, &name, &calls, via_ir));
                match (legacy, ir) {
                    (Ok(a), Ok(b)) => Ok(a
                        .iter()
                        .zip(b)
                        .map(|(a, b)| {
                            std::array::from_fn(
                                |kind| if index == 0 { a[kind].max(b[kind]) } else { a[kind].min(b[kind]) },
                            )
                        })
                        .collect()),
                    (legacy, ir) => legacy.or(ir).with_context(|| format!("{} on {name}", compiler.display())),
                }
            };
            let columns: Vec<Vec<Figures>> = self.compilers.all().enumerate().map(best).collect::<Result<_>>()?;
            for (index, call) in calls.iter().enumerate() {
                let row = rows.push_mut(columns.iter().map(|column| column[index]).collect());
                let cells: String = row.iter().map(|[compute, total]| format!("{compute:>11}{total:>9}")).collect();
                println!("{:<32}{cells}", format!("{} {call}", name.trim_end_matches(".sol")));
            }
        }
        let summary = |title: &str, fold: &dyn Fn(Vec<f64>) -> f64| {
            let cell = |peer: usize, kind: usize| {
                fold(rows.iter().map(|row| row[0][kind] as f64 / row[peer][kind] as f64).collect())
            };
            let cells: String = (1..self.compilers.all().count())
                .map(|peer| format!("{:>11.3}{:>9.3}", cell(peer, 0), cell(peer, 1)))
                .collect();
            println!("{title:<52}{cells}");
        };
        summary("geometric mean of the ratios", &|ratios| crate::bench::geometric_mean(&ratios));
        summary("highest ratio", &|ratios| ratios.into_iter().fold(0.0, f64::max));
        Ok(())
    }

    fn measure(
        &self,
        compiler: &Path,
        sources: &BTreeMap<String, Value>,
        name: &str,
        calls: &[&str],
        via_ir: bool,
    ) -> Result<Vec<Figures>> {
        let request = json!({ "language": "Solidity", "sources": sources, "settings": {
            "evmVersion": "cancun",
            "optimizer": { "enabled": true, "runs": self.runs },
            "outputSelection": { name: { "Calls": ["evm.bytecode.object"] } },
            "viaIR": via_ir,
        } });
        let answer = ferrosol_compare::ask_compiler(compiler, &request)?;
        let mut chain = Chain::new(EvmVersion::Cancun);
        let address = chain
            .deploy(Build::from_output(&answer, name, "Calls").context("there is no code")?.creation)
            .created
            .context("the deployment fails")?;
        let figures = |call: &&str| {
            let selector = keccak256(format!("{call}()"))[..4].to_vec();
            if self.trace.as_deref() == Some(call) {
                let show = |step: Step| match (Opcode::operand_length(step.opcode), step.stack.last()) {
                    (1.., Some(word)) => format!("{word:#x} "),
                    _ => Opcode::mnemonic(step.opcode).unwrap_or_default() + " ",
                };
                eprintln!(
                    "{}",
                    chain
                        .clone()
                        .trace(address, selector.clone())
                        .into_iter()
                        .filter(|step| step.depth > 1)
                        .map(show)
                        .collect::<String>()
                );
            }
            let receipt = chain.call(address, selector);
            ensure!(receipt.outcome.status == Status::Success, "`{call}` fails");
            Ok([receipt.inner.compute, receipt.inner.total])
        };
        calls.iter().map(figures).collect()
    }
}
