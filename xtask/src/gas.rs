//! The gas of single calls to real contracts, as several compilers build them.
//!
//! Only the gas of the calls that a scenario makes is counted. Each compiler builds with `viaIR` off and on. A peer
//! gets the better figure for each call, and the first compiler the worse.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ferrosol_chain::{ACCOUNTS, TraceStep};
use ferrosol_target::Opcode;
use serde_json::json;

use crate::bench::Compilers;
use crate::scenario::{Scenario, scenarios};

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

impl Gas {
    pub(crate) fn run(&self) -> Result<()> {
        let columns: String = self
            .compilers
            .all()
            .map(|compiler| format!("{:>20}", Compilers::name(compiler)))
            .collect();
        println!(
            "{:<32}{columns}\n{:32}{}",
            "call",
            "",
            format!("{:>11}{:>9}", "compute", "total").repeat(self.compilers.all().count())
        );
        let mut rows: Vec<Vec<Figures>> = Vec::new();
        for scenario in scenarios(&self.names)? {
            let Scenario {
                file: name, calls, ..
            } = &scenario;
            let best = |(index, compiler): (usize, &PathBuf)| {
                let [legacy, ir] =
                    [false, true].map(|via_ir| self.measure(compiler, &scenario, via_ir));
                match (legacy, ir) {
                    (Ok(a), Ok(b)) => Ok(a
                        .iter()
                        .zip(b)
                        .map(|(a, b)| {
                            std::array::from_fn(|kind| {
                                if index == 0 {
                                    a[kind].max(b[kind])
                                } else {
                                    a[kind].min(b[kind])
                                }
                            })
                        })
                        .collect()),
                    (legacy, ir) => legacy
                        .or(ir)
                        .with_context(|| format!("{} on {name}", compiler.display())),
                }
            };
            let columns: Vec<Vec<Figures>> = self
                .compilers
                .all()
                .enumerate()
                .map(best)
                .collect::<Result<_>>()?;
            for (index, call) in calls.iter().enumerate() {
                let row = rows.push_mut(columns.iter().map(|column| column[index]).collect());
                let cells: String = row
                    .iter()
                    .map(|[compute, total]| format!("{compute:>11}{total:>9}"))
                    .collect();
                println!(
                    "{:<32}{cells}",
                    format!("{} {call}", name.trim_end_matches(".sol"))
                );
            }
        }
        let summary = |title: &str, fold: &dyn Fn(Vec<f64>) -> f64| {
            let cell = |peer: usize, kind: usize| {
                fold(
                    rows.iter()
                        .map(|row| row[0][kind] as f64 / row[peer][kind] as f64)
                        .collect(),
                )
            };
            let cells: String = (1..self.compilers.all().count())
                .map(|peer| format!("{:>11.3}{:>9.3}", cell(peer, 0), cell(peer, 1)))
                .collect();
            println!("{title:<52}{cells}");
        };
        summary("geometric mean of the ratios", &|ratios| {
            crate::bench::geometric_mean(&ratios)
        });
        summary("highest ratio", &|ratios| {
            ratios.into_iter().fold(0.0, f64::max)
        });
        Ok(())
    }

    fn measure(&self, compiler: &Path, scenario: &Scenario, via_ir: bool) -> Result<Vec<Figures>> {
        let selection = json!({ &scenario.file: { "Calls": ["evm.bytecode.object"] } });
        let request = scenario.request(
            json!({ "enabled": true, "runs": self.runs }),
            via_ir,
            selection,
        );
        let answer = ferrosol_compare::ask_compiler(compiler, &request)?;
        let mut steps = Vec::new();
        let receipts = scenario.run(&answer, ACCOUNTS[0], &mut steps, |call| {
            self.trace.as_deref() == Some(call)
        })?;
        let show = |step: &TraceStep| match (Opcode::operand_length(step.opcode), step.stack.last())
        {
            (1.., Some(word)) => format!("{word:#x} "),
            _ => Opcode::mnemonic(step.opcode).unwrap_or_default() + " ",
        };
        if !steps.is_empty() {
            eprintln!(
                "{}",
                steps
                    .iter()
                    .filter(|step| step.depth > 1)
                    .map(show)
                    .collect::<String>()
            );
        }
        Ok(receipts
            .iter()
            .map(|receipt| [receipt.inner.compute, receipt.inner.total])
            .collect())
    }
}
