//! `ferrosol gas`: prints the gas formulas of each contract, and evaluates them for given values of
//! their symbols.

mod lines;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use ferrosol::{
    Artifact, Bound, Formula, GasFormulas, Input, LineCost, Selection, Symbol, SymbolKind, Unit,
};
use serde_json::{Value, json};

use self::text::MAX_SIGNATURE_WIDTH;
use super::project::{ContractPath, Needs, ProjectArguments};

/// The name under which the creation code is listed and selected.
const CONSTRUCTOR: &str = "constructor";

/// 2^256, which is the largest word after rounding to `f64`.
const MAX_VALUE: f64 = u128::MAX as f64 * u128::MAX as f64;

/// The arguments of `ferrosol gas`.
#[derive(Debug, clap::Args)]
pub(crate) struct GasCommand {
    #[command(flatten)]
    project: ProjectArguments,
    /// Only the functions with this name or signature. It can be given more than once
    #[arg(long, value_name = "NAME")]
    function: Vec<String>,
    /// Give a symbol a value, as in `a.length=10`, and print the gas. `gas*=5000` sets every name
    /// that starts with `gas`
    #[arg(long, value_name = "NAME=VALUE", value_parser = SymbolValue::parse)]
    with: Vec<SymbolValue>,
    /// Show what each source line can cost
    #[arg(long)]
    lines: bool,
    /// Print JSON, by file and contract
    #[arg(long)]
    json: bool,
}

/// One value of `--with`.
#[derive(Clone, Debug)]
struct SymbolValue {
    /// The name of a symbol, or a prefix followed by `*`.
    pattern: String,
    value: f64,
}

impl SymbolValue {
    fn parse(text: &str) -> Result<SymbolValue> {
        let (pattern, digits) = text.rsplit_once('=').context("write it as `a.length=10`")?;
        let is_whole = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        ensure!(
            is_whole,
            "the value must be a whole number that is not negative"
        );
        let value: f64 = digits.parse()?;
        ensure!(value <= MAX_VALUE, "the value must fit in 256 bits");
        Ok(SymbolValue {
            pattern: pattern.to_owned(),
            value,
        })
    }

    /// How closely the pattern matches a symbol, if it does. An exact name ranks above any prefix,
    /// and a longer prefix above a shorter one.
    fn specificity(&self, symbol: &Symbol) -> Option<usize> {
        let name = symbol.value_name();
        match self.pattern.strip_suffix('*') {
            Some(prefix) => name.starts_with(prefix).then_some(prefix.len()),
            None => (name == self.pattern).then_some(usize::MAX),
        }
    }
}

/// What the report says about one contract.
struct ContractReport<'w> {
    contract: &'w ContractPath,
    formulas: GasFormulas,
    /// What the contract was compiled from.
    input: &'w Input,
}

impl GasCommand {
    /// Prints the report for the selected contracts and functions.
    pub(super) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        let artifact = if self.lines {
            Artifact::GasByLine
        } else {
            Artifact::GasFormulas
        };
        let workload = self.project.workload_for(&Needs {
            outputs: Selection::from_iter([artifact]),
            ..Needs::default()
        })?;
        let mut contracts = Vec::new();
        for unit in &workload.units {
            for (contract, formulas) in unit.parse_each(&unit.output, artifact) {
                contracts.push(ContractReport {
                    contract,
                    formulas,
                    input: &unit.input,
                });
            }
        }
        contracts.sort_by_key(|report| report.contract);
        self.select_functions(&mut contracts)?;
        self.check_values(&contracts)?;
        if self.json {
            workload.print_settings(&mut std::io::stderr())?;
            let json = serde_json::to_string_pretty(&self.to_json(&contracts))?;
            writeln!(out, "{json}")?;
            return Ok(ExitCode::SUCCESS);
        }

        workload.print_settings(out)?;
        if self.function.is_empty() {
            contracts.retain(|report| can_be_called(&report.formulas));
        }
        if contracts.is_empty() {
            writeln!(out, "No contract here has code that can be called.")?;
        }
        for report in &contracts {
            print_header(report.contract, &report.formulas, out)?;
            self.print_entry_points(report, out)?;
            print_unbounded_symbols(&report.formulas, out)?;
            writeln!(out)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Applies `--function`, and drops the contracts that have none of those functions.
    fn select_functions(&self, contracts: &mut Vec<ContractReport>) -> Result<()> {
        if self.function.is_empty() {
            return Ok(());
        }
        for wanted in &self.function {
            let mut functions = contracts
                .iter()
                .flat_map(|report| entry_points(&report.formulas));
            let exists =
                functions.any(|(signature, _)| super::is_function_named(signature, wanted));
            ensure!(exists, "there is no function `{wanted}`");
        }

        let is_wanted = |signature: &str| {
            self.function
                .iter()
                .any(|wanted| super::is_function_named(signature, wanted))
        };
        for ContractReport { formulas, .. } in contracts.iter_mut() {
            formulas
                .external
                .retain(|signature, _| is_wanted(signature));
            if !is_wanted(CONSTRUCTOR) {
                formulas.creation = None;
            }
        }
        contracts.retain(|report| entry_points(&report.formulas).next().is_some());
        Ok(())
    }

    /// Rejects a `--with` that repeats an earlier one or matches no symbol.
    fn check_values(&self, contracts: &[ContractReport]) -> Result<()> {
        let mut seen = BTreeSet::new();
        for given in &self.with {
            let pattern = &given.pattern;
            ensure!(seen.insert(pattern), "`{pattern}` is given two values");
            let mut symbols = contracts
                .iter()
                .flat_map(|report| all_symbols(&report.formulas));
            ensure!(
                symbols.any(|symbol| given.specificity(symbol).is_some()),
                "no formula has `{pattern}`. Without `--with`, this command prints the formulas"
            );
        }
        Ok(())
    }

    /// The value that the most specific `--with` gives to a symbol.
    fn value_of(&self, symbol: &Symbol) -> Option<f64> {
        let matching = self
            .with
            .iter()
            .filter(|given| given.specificity(symbol).is_some());
        let best = matching.max_by_key(|given| given.specificity(symbol))?;
        Some(best.value)
    }

    /// Evaluates a formula, rounding up. The error lists the names that have no value.
    fn evaluate<'f>(&self, formula: &'f Formula) -> Result<f64, BTreeSet<&'f str>> {
        let missing: BTreeSet<&str> = formula
            .symbols
            .iter()
            .filter(|symbol| self.value_of(symbol).is_none())
            .map(Symbol::value_name)
            .collect();
        if !missing.is_empty() {
            return Err(missing);
        }
        let value = formula.at(|symbol| self.value_of(symbol).unwrap_or_default());
        Ok(value.ceil())
    }

    /// Evaluates the cost of one line of a formula, if all its symbols have a value.
    fn evaluate_line(&self, formula: &Formula, line: &LineCost) -> Option<f64> {
        let mut symbols = Vec::new();
        for name in line.gas.iter().flat_map(|term| &term.symbols) {
            let symbol = formula.symbols.iter().find(|symbol| symbol.name == *name)?;
            symbols.push(symbol.clone());
        }
        let of_line = Formula {
            gas: line.gas.clone(),
            symbols,
            ..Formula::default()
        };
        self.evaluate(&of_line).ok()
    }

    /// The formulas by file and contract.
    fn to_json(&self, contracts: &[ContractReport]) -> BTreeMap<String, BTreeMap<String, Value>> {
        let mut by_file: BTreeMap<String, BTreeMap<String, Value>> = BTreeMap::new();
        for ContractReport {
            contract, formulas, ..
        } in contracts
        {
            let mut json = json!(formulas);
            if !self.with.is_empty() {
                self.add_values(formulas, &mut json);
            }
            let in_file = by_file.entry(contract.file.clone()).or_default();
            in_file.insert(contract.name.clone(), json);
        }
        by_file
    }

    /// Adds a `value` to the JSON of each formula and each line whose symbols all have one.
    fn add_values(&self, formulas: &GasFormulas, json: &mut Value) {
        for (signature, bound) in entry_points(formulas) {
            let Some(formula) = bound.formula() else {
                continue;
            };
            let entry = match signature {
                CONSTRUCTOR => &mut json["creation"],
                _ => &mut json["external"][signature],
            };
            if let Ok(value) = self.evaluate(formula) {
                entry["value"] = value.into();
            }
            for (index, line) in formula.lines.iter().enumerate() {
                if let Some(value) = self.evaluate_line(formula, line) {
                    entry["lines"][index]["value"] = value.into();
                }
            }
        }
    }

    /// Prints a table with the signatures on the left and their bounds on the right.
    fn print_entry_points(&self, report: &ContractReport, out: &mut dyn Write) -> Result<()> {
        let formulas = &report.formulas;
        let signatures: Vec<&str> = entry_points(formulas)
            .map(|(signature, _)| signature)
            .collect();
        let labels = text::shorten_signatures(&signatures);
        let width = labels
            .iter()
            .map(|label| label.chars().count())
            .filter(|&width| width <= MAX_SIGNATURE_WIDTH)
            .max()
            .unwrap_or(0);
        // The left column has two spaces on each side.
        let margin = " ".repeat(width + 4);

        for (label, (_, bound)) in labels.iter().zip(entry_points(formulas)) {
            let bound_text = text::wrap(&bound.to_string(), " + ", &margin);
            if label.chars().count() > width {
                writeln!(out, "  {label}\n{margin}{bound_text}")?;
            } else {
                writeln!(out, "  {label:width$}  {bound_text}")?;
            }
            if let Some(formula) = bound.formula() {
                self.print_value(formula, &margin, out)?;
                let show = |line: &LineCost| match self.evaluate_line(formula, line) {
                    Some(value) => value.to_string(),
                    None => line.text.clone(),
                };
                lines::print(&formula.lines, show, report.input, out)?;
            }
        }
        Ok(())
    }

    /// If `--with` sets any symbol of a formula, prints its value or the symbols still missing.
    fn print_value(&self, formula: &Formula, margin: &str, out: &mut dyn Write) -> Result<()> {
        if formula
            .symbols
            .iter()
            .all(|symbol| self.value_of(symbol).is_none())
        {
            return Ok(());
        }
        match self.evaluate(formula) {
            Ok(value) => writeln!(out, "{margin}= {value}")?,
            Err(missing) => {
                let names = Vec::from_iter(missing).join(" and ");
                let message = format!("needs a value for {names}");
                writeln!(out, "{margin}{}", text::wrap(&message, " and ", margin))?;
            }
        }
        Ok(())
    }
}

/// A library that has only internal functions is never called, so reports in text leave it out.
pub(super) fn can_be_called(formulas: &GasFormulas) -> bool {
    !formulas.is_library || !formulas.external.is_empty()
}

/// The constructor and the external functions, each with its signature.
fn entry_points(formulas: &GasFormulas) -> impl Iterator<Item = (&str, &Bound)> {
    let creation = formulas.creation.iter().map(|bound| (CONSTRUCTOR, bound));
    let external = formulas
        .external
        .iter()
        .map(|(signature, bound)| (signature.as_str(), bound));
    creation.chain(external)
}

fn all_symbols(formulas: &GasFormulas) -> impl Iterator<Item = &Symbol> {
    entry_points(formulas)
        .filter_map(|(_, bound)| bound.formula())
        .flat_map(|formula| &formula.symbols)
}

/// Prints a contract's name and size, and the unit of its formulas if that is not gas.
fn print_header(
    contract: &ContractPath,
    formulas: &GasFormulas,
    out: &mut dyn Write,
) -> Result<()> {
    let size = formulas.size;
    let limit = formulas.size_limit;
    let percent = 100.0 * size as f64 / limit as f64;
    writeln!(out, "{contract}")?;
    writeln!(out, "  {size} bytes, {percent:.0}% of the limit of {limit}")?;
    match formulas.unit {
        Unit::Gas => {}
        Unit::Instructions => writeln!(out, "  estimates of the Wasm instructions that run")?,
        Unit::StylusGas => writeln!(
            out,
            "  estimates of the gas on Stylus, without the prices of storage, logs and other \
             accounts"
        )?,
    }
    Ok(())
}

/// Explains, once for each contract, the symbols that stand for what the analysis could not bound.
fn print_unbounded_symbols(formulas: &GasFormulas, out: &mut dyn Write) -> Result<()> {
    if all_symbols(formulas).any(|symbol| symbol.kind == SymbolKind::Iterations) {
        writeln!(
            out,
            "  iterations@…: no test bounds the iterations of the loop on that line"
        )?;
    }
    let places: BTreeSet<_> = all_symbols(formulas)
        .filter(|symbol| symbol.kind == SymbolKind::Memory)
        .map(|symbol| &symbol.place)
        .collect();
    for place in places {
        write!(out, "  memory.size: nothing bounds an address or a size")?;
        if let Some(place) = place {
            write!(out, " at {place}")?;
        }
        writeln!(out)?;
    }
    Ok(())
}
