//! `ferrosol gas`: prints the formulas of each contract.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use ferrosol::{Artifact, Bound, GasFormulas, SymbolKind};

use super::project::{Project, ProjectArguments};

#[derive(Debug, clap::Args)]
pub(crate) struct Gas {
    #[command(flatten)]
    project: ProjectArguments,
    /// Show what each source line can cost
    #[arg(long)]
    lines: bool,
    /// Print JSON, by file and contract
    #[arg(long)]
    json: bool,
}

impl Gas {
    pub(crate) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        let project = self.project.load()?;
        let artifact = if self.lines { Artifact::GasByLine } else { Artifact::GasFormulas };
        let all: Vec<(&(String, String), GasFormulas)> = project.each(&project.compile([artifact])?, artifact);
        if self.json {
            let mut by_file: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
            all.iter().for_each(|((file, name), formulas)| _ = by_file.entry(file).or_default().insert(name, formulas));
            writeln!(out, "{}", serde_json::to_string_pretty(&by_file)?)?;
            return Ok(ExitCode::SUCCESS);
        }
        for ((file, name), GasFormulas { size, size_limit, unit, creation, external }) in &all {
            let share = 100.0 * *size as f64 / *size_limit as f64;
            writeln!(out, "{file}:{name}\n  {size} bytes, {share:.0}% of the limit of {size_limit}")?;
            if *unit == ferrosol::Unit::Instructions {
                writeln!(out, "  estimates of the Wasm instructions that run")?;
            } else if *unit == ferrosol::Unit::StylusGas {
                writeln!(
                    out,
                    "  estimates of the gas on Stylus, without the prices of storage, logs and other accounts"
                )?;
            }
            let width = external.keys().map(String::len).filter(|&length| length <= 48).max().unwrap_or(0).max(11);
            for (function, bound) in
                creation.iter().map(|bound| ("constructor", bound)).chain(external.iter().map(|it| (&**it.0, it.1)))
            {
                writeln!(out, "  {function:width$}  {bound}")?;
                details(&project, bound, out)?;
            }
            writeln!(out)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn details(project: &Project, bound: &Bound, out: &mut dyn Write) -> Result<()> {
    let Some(formula) = bound.formula() else { return Ok(()) };
    for symbol in &formula.symbols {
        let reason = match symbol.kind {
            SymbolKind::Iterations => "no test bounds the rounds of the loop",
            SymbolKind::Memory => "nothing bounds an address or a size",
            _ => continue,
        };
        let place = symbol.place.as_ref().map(|place| format!(" at {place}")).unwrap_or_default();
        writeln!(out, "      {}: {reason}{place}", symbol.name)?;
    }
    for line in &formula.lines {
        let text = project.input.sources.get(&line.place.file).and_then(|source| source.content.as_ref());
        let text = text.and_then(|text| text.lines().nth(line.place.line - 1)).unwrap_or_default();
        let text: String = text.trim().chars().filter(|c| !c.is_control()).take(60).collect();
        writeln!(out, "      {:>24}  {text:60}  {}", line.text, line.place)?;
    }
    Ok(())
}
