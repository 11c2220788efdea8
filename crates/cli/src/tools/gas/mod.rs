//! `ferrosol gas`: prints the gas formulas of each contract, and evaluates them for given values of
//! their symbols.

mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use ferrosol::{Artifact, Bound, Formula, GasFormulas, Symbol, SymbolKind, Unit};
use serde_json::{Value, json};

use self::text::MAX_SIGNATURE_WIDTH;
use super::project::{CompilationUnit, ContractPath, ProjectArguments};

/// The name under which the creation code is listed and selected.
const CONSTRUCTOR: &str = "constructor";

/// `--lines` shows at most this many characters of a source line.
const MAX_SOURCE_WIDTH: usize = 60;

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

type ContractFormulas<'p> = (&'p ContractPath, GasFormulas);

impl GasCommand {
    /// Prints the report for the selected contracts and functions.
    pub(super) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        let artifact = if self.lines {
            Artifact::GasByLine
        } else {
            Artifact::GasFormulas
        };
        let (project, output) = self.project.load_and_compile([artifact])?;
        let mut contracts: Vec<ContractFormulas> = project.parse_each(&output, artifact);
        self.select_functions(&mut contracts)?;
        self.check_values(&contracts)?;
        if self.json {
            let json = serde_json::to_string_pretty(&self.to_json(&contracts))?;
            writeln!(out, "{json}")?;
            return Ok(ExitCode::SUCCESS);
        }

        if self.function.is_empty() {
            // A library that has only internal functions is never called, so it is not listed.
            contracts.retain(|(_, formulas)| !formulas.is_library || !formulas.external.is_empty());
        }
        if contracts.is_empty() {
            writeln!(out, "No contract here has code that can be called.")?;
        }
        for (contract, formulas) in &contracts {
            print_header(contract, formulas, out)?;
            self.print_entry_points(&project, formulas, out)?;
            print_unbounded_symbols(formulas, out)?;
            writeln!(out)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Applies `--function`, and drops the contracts that have none of those functions.
    fn select_functions(&self, contracts: &mut Vec<ContractFormulas>) -> Result<()> {
        if self.function.is_empty() {
            return Ok(());
        }
        for wanted in &self.function {
            let mut functions = contracts
                .iter()
                .flat_map(|(_, formulas)| entry_points(formulas));
            let exists =
                functions.any(|(signature, _)| super::is_function_named(signature, wanted));
            ensure!(exists, "there is no function `{wanted}`");
        }

        let is_wanted = |signature: &str| {
            self.function
                .iter()
                .any(|wanted| super::is_function_named(signature, wanted))
        };
        for (_, formulas) in contracts.iter_mut() {
            formulas
                .external
                .retain(|signature, _| is_wanted(signature));
            if !is_wanted(CONSTRUCTOR) {
                formulas.creation = None;
            }
        }
        contracts.retain(|(_, formulas)| entry_points(formulas).next().is_some());
        Ok(())
    }

    /// Rejects a `--with` that repeats an earlier one or matches no symbol.
    fn check_values(&self, contracts: &[ContractFormulas]) -> Result<()> {
        let mut seen = BTreeSet::new();
        for given in &self.with {
            let pattern = &given.pattern;
            ensure!(seen.insert(pattern), "`{pattern}` is given two values");
            let mut symbols = contracts
                .iter()
                .flat_map(|(_, formulas)| all_symbols(formulas));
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

    /// The formulas by file and contract.
    fn to_json(&self, contracts: &[ContractFormulas]) -> BTreeMap<String, BTreeMap<String, Value>> {
        let mut by_file: BTreeMap<String, BTreeMap<String, Value>> = BTreeMap::new();
        for (contract, formulas) in contracts {
            let mut json = json!(formulas);
            if !self.with.is_empty() {
                self.add_values(formulas, &mut json);
            }
            let in_file = by_file.entry(contract.file.clone()).or_default();
            in_file.insert(contract.name.clone(), json);
        }
        by_file
    }

    /// Adds a `value` to the JSON of each formula whose symbols all have one.
    fn add_values(&self, formulas: &GasFormulas, json: &mut Value) {
        for (signature, bound) in entry_points(formulas) {
            if let Some(formula) = bound.formula()
                && let Ok(value) = self.evaluate(formula)
            {
                let entry = match signature {
                    CONSTRUCTOR => &mut json["creation"],
                    _ => &mut json["external"][signature],
                };
                entry["value"] = value.into();
            }
        }
    }

    /// Prints a table with the signatures on the left and their bounds on the right.
    fn print_entry_points(
        &self,
        project: &CompilationUnit,
        formulas: &GasFormulas,
        out: &mut dyn Write,
    ) -> Result<()> {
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
                print_lines(project, formula, out)?;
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

/// Prints the cost of each source line beside its text. A formula has lines only with `--lines`.
fn print_lines(project: &CompilationUnit, formula: &Formula, out: &mut dyn Write) -> Result<()> {
    for costs in formula.lines.chunk_by(|a, b| a.place.file == b.place.file) {
        let source = project.input.sources.get(&costs[0].place.file);
        let content = source.and_then(|source| source.content.as_deref());
        let source_lines: Vec<&str> = content.unwrap_or_default().lines().collect();
        for cost in costs {
            let line = source_lines
                .get(cost.place.line - 1)
                .copied()
                .unwrap_or_default();
            let printable = line
                .trim()
                .chars()
                .filter(|character| !character.is_control());
            let excerpt: String = printable.take(MAX_SOURCE_WIDTH).collect();
            writeln!(
                out,
                "      {:>24}  {excerpt:MAX_SOURCE_WIDTH$}  {}",
                cost.text, cost.place
            )?;
        }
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
