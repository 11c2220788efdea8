//! Measures the gas of single calls to real contracts, as several compilers build them.
//!
//! Only the calls that a [scenario](crate::scenario) makes to other contracts are counted, not the
//! scenario's own code. Each compiler builds with `viaIR` off and on. So that the comparison cannot
//! favour the compiler under test, it gets the higher figure for each call, and a peer the lower.

use std::path::Path;

use anyhow::Result;
use ferrosol_chain::{ACCOUNTS, GasUsed as CallGas, TraceStep};
use ferrosol_target::Instruction;
use serde_json::json;

use crate::measurement::{Contenders, geometric_mean, label};
use crate::scenario::{self, Scenario};

#[derive(clap::Args)]
pub(crate) struct Gas {
    #[command(flatten)]
    contenders: Contenders,
    /// The optimizer's `runs` setting
    #[arg(long, default_value_t = 200)]
    runs: u64,
    /// Print the instructions that this call runs to standard error, on one line for each build
    #[arg(long, value_name = "CALL")]
    trace: Option<String>,
    /// Only these scenarios
    names: Vec<String>,
}

impl Gas {
    pub(crate) fn run(&self) -> Result<()> {
        self.print_headings();

        // Each compiler has a column, with an entry for each call of each scenario.
        let mut columns: Vec<Vec<CallGas>> = self.contenders.all().map(|_| Vec::new()).collect();
        for scenario in scenario::load(&self.names)? {
            let first_row = columns[0].len();
            columns[0].extend(self.measure(&self.contenders.compiler, &scenario, u64::max)?);
            for (peer, column) in self.contenders.peers.iter().zip(&mut columns[1..]) {
                column.extend(self.measure(peer, &scenario, u64::min)?);
            }

            for (index, call) in scenario.calls.iter().enumerate() {
                let title = format!("{} {call}", scenario.file.trim_end_matches(".sol"));
                print!("{title:<32}");
                for column in &columns {
                    let gas = &column[first_row + index];
                    print!("{:>11}{:>9}", gas.compute, gas.total);
                }
                println!();
            }
        }

        print_summary("geometric mean of the ratios", &columns, geometric_mean);
        print_summary("highest ratio", &columns, maximum);
        Ok(())
    }

    fn print_headings(&self) {
        let mut names = String::new();
        let mut units = String::new();
        for compiler in self.contenders.all() {
            names += &format!("{:>20}", label(compiler));
            units += &format!("{:>11}{:>9}", "compute", "total");
        }
        println!("{:<32}{names}\n{:32}{units}", "call", "");
    }

    /// Returns the gas of each call. If the scenario builds both with and without `viaIR`, `choose`
    /// decides between the two figures.
    fn measure(
        &self,
        compiler: &Path,
        scenario: &Scenario,
        choose: fn(u64, u64) -> u64,
    ) -> Result<Vec<CallGas>> {
        let builds = [false, true].map(|via_ir| self.measure_build(compiler, scenario, via_ir));
        let [legacy, via_ir] = match builds {
            [Ok(legacy), Ok(via_ir)] => [legacy, via_ir],
            [Ok(only), Err(_)] | [Err(_), Ok(only)] => return Ok(only),
            [Err(_), Err(error)] => {
                return Err(error.context(format!("{} on {}", compiler.display(), scenario.file)));
            }
        };
        let chosen = legacy.iter().zip(via_ir).map(|(legacy, via_ir)| CallGas {
            compute: choose(legacy.compute, via_ir.compute),
            total: choose(legacy.total, via_ir.total),
        });
        Ok(chosen.collect())
    }

    fn measure_build(
        &self,
        compiler: &Path,
        scenario: &Scenario,
        via_ir: bool,
    ) -> Result<Vec<CallGas>> {
        let optimizer = json!({ "enabled": true, "runs": self.runs });
        let selection = json!({ &scenario.file: { "Calls": ["evm.bytecode.object"] } });
        let request = scenario.request(optimizer, via_ir, selection);
        let answer = ferrosol_compare::ask_compiler(compiler, &request)?;

        let mut steps: Vec<TraceStep> = Vec::new();
        let is_traced = |call: &str| self.trace.as_deref() == Some(call);
        let receipts = scenario.run(&answer, ACCOUNTS[0], &mut steps, is_traced)?;
        if !steps.is_empty() {
            // The steps at depth 1 are those of the scenario's own code.
            let inner_steps = steps.iter().filter(|step| step.depth > 1);
            eprintln!("{}", inner_steps.map(format_step).collect::<String>());
        }
        Ok(receipts.iter().map(|receipt| receipt.inner).collect())
    }
}

/// Prints, for each peer, a summary of the ratios of the first column to the peer's column.
fn print_summary(title: &str, columns: &[Vec<CallGas>], summarize: fn(&[f64]) -> f64) {
    print!("{title:<52}");
    for peer_column in &columns[1..] {
        let mut compute = Vec::new();
        let mut total = Vec::new();
        for (own, theirs) in columns[0].iter().zip(peer_column) {
            compute.push(own.compute as f64 / theirs.compute as f64);
            total.push(own.total as f64 / theirs.total as f64);
        }
        print!("{:>11.3}{:>9.3}", summarize(&compute), summarize(&total));
    }
    println!();
}

fn maximum(ratios: &[f64]) -> f64 {
    ratios.iter().copied().fold(0.0, f64::max)
}

/// Shows a push by the word on top of the stack, and any other instruction by its mnemonic.
fn format_step(step: &TraceStep) -> String {
    let instruction = Instruction::decode(&[step.opcode], 0).expect("the code has one byte");
    match (instruction, step.stack.last()) {
        (Instruction::Push { width: 1.., .. }, Some(word)) => format!("{word:#x} "),
        (Instruction::Unknown(_), _) => " ".to_owned(),
        _ => format!("{instruction} "),
    }
}
