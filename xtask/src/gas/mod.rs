//! Measures single calls to real contracts, as several compilers build them.
//!
//! Only the calls that a [scenario](crate::scenario) makes to other contracts are counted, not the
//! scenario's own code. A peer is any compiler that takes `--standard-json`, such as an earlier
//! ferrosol. Unless `--via-ir` is given, each compiler builds with `viaIR` off and on. So that the
//! comparison cannot favour the compiler under test, it then gets the higher of each two figures,
//! and a peer the lower.

mod figures;
mod report;
mod warm_loads;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use ferrosol_chain::{ACCOUNTS, Instruments, Observer, TraceStep};
use ferrosol_target::Instruction;
use serde_json::{Value, json};

use self::figures::{CallFigures, Figures};
use self::report::Measured;
use self::warm_loads::WarmLoads;
use crate::measurement::{Contenders, label};
use crate::scenario::{self, Scenario};

#[derive(clap::Args)]
pub(crate) struct Gas {
    #[command(flatten)]
    contenders: Contenders,
    /// The optimizer's `runs` setting
    #[arg(long, default_value_t = 200)]
    runs: u64,
    /// The optimizer's `effort` setting, which the peers do not get
    #[arg(long, conflicts_with = "no_optimizer")]
    effort: Option<String>,
    /// Build without the optimizer
    #[arg(long)]
    no_optimizer: bool,
    /// Build only with `viaIR` on
    #[arg(long)]
    via_ir: bool,
    /// List each call and each contract
    #[arg(long)]
    calls: bool,
    /// Print the instructions that this call runs to standard error, on one line for each build
    #[arg(long, value_name = "CALL")]
    trace: Option<String>,
    /// Only the scenarios whose names start with one of these
    names: Vec<String>,
}

impl Gas {
    pub(crate) fn run(&self) -> Result<()> {
        let peer_settings = json!({ "enabled": !self.no_optimizer, "runs": self.runs });
        let mut own_settings = peer_settings.clone();
        if let Some(effort) = &self.effort {
            own_settings["effort"] = json!(effort);
        }

        let scenarios = scenario::load(&self.names)?;
        ensure!(!scenarios.is_empty(), "no scenario has such a name");
        let mut results = Vec::new();
        for scenario in &scenarios {
            let compiler = &self.contenders.compiler;
            let mut columns = vec![self.measure(compiler, &own_settings, scenario, u64::max)?];
            for peer in &self.contenders.peers {
                columns.push(self.measure(peer, &peer_settings, scenario, u64::min)?);
            }
            results.push(Measured { scenario, columns });
        }

        let labels: Vec<String> = self.contenders.all().map(|path| label(path)).collect();
        if self.calls || self.contenders.peers.is_empty() {
            report::print_details(&labels, &results);
        }
        for (peer, label) in labels.iter().enumerate().skip(1) {
            report::print_ratios(label, peer, &results);
        }
        Ok(())
    }

    /// If the scenario builds both with and without `viaIR`, `choose` decides between the figures.
    fn measure(
        &self,
        compiler: &Path,
        optimizer: &Value,
        scenario: &Scenario,
        choose: fn(u64, u64) -> u64,
    ) -> Result<Figures> {
        let measure = |via_ir: bool| {
            self.measure_build(compiler, optimizer, scenario, via_ir)
                .with_context(|| format!("{} on {}", compiler.display(), scenario.file))
        };
        if self.via_ir {
            return measure(true);
        }
        match (measure(false), measure(true)) {
            (Ok(legacy), Ok(via_ir)) => Ok(legacy.combine(&via_ir, choose)),
            (Ok(only), Err(_)) | (Err(_), Ok(only)) => Ok(only),
            (Err(_), Err(error)) => Err(error),
        }
    }

    fn measure_build(
        &self,
        compiler: &Path,
        optimizer: &Value,
        scenario: &Scenario,
        via_ir: bool,
    ) -> Result<Figures> {
        let outputs = [Scenario::OUTPUTS, Figures::OUTPUTS].concat();
        let request = scenario.request(optimizer.clone(), via_ir, json!({ "*": { "*": outputs } }));
        let answer = ferrosol_compare::ask_compiler(compiler, &request)?;

        let mut steps: Vec<TraceStep> = Vec::new();
        let mut calls = Vec::new();
        scenario.run(&answer, ACCOUNTS[0], |call, chain, transaction| {
            let is_traced = self.trace.as_deref() == Some(call);
            let mut warm_loads = WarmLoads::default();
            let instruments = Instruments {
                probe: Some(&mut warm_loads),
                observer: is_traced.then_some(&mut steps as &mut dyn Observer),
                hook: None,
            };
            let receipt = chain.run_with(transaction, instruments);
            calls.push(CallFigures {
                compute: receipt.inner.compute,
                total: receipt.inner.total,
                warm_loads: warm_loads.count,
            });
            receipt
        })?;

        if !steps.is_empty() {
            // The steps at depth 1 are those of the scenario's own code.
            let inner_steps = steps.iter().filter(|step| step.depth > 1);
            eprintln!("{}", inner_steps.map(format_step).collect::<String>());
        }
        Ok(Figures::new(calls, &answer))
    }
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
