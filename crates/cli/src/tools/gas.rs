//! `ferrosol gas`: prints the formulas of each contract, and their values for given symbols.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use ferrosol::{Artifact, Bound, Formula, GasFormulas, Symbol, SymbolKind, Unit};
use serde_json::{Value, json};

use super::project::{Project, ProjectArguments};

const CONSTRUCTOR: &str = "constructor";
/// A longer signature is shortened.
const MAX_SIGNATURE_WIDTH: usize = 40;
/// A formula is broken between its terms to keep within so many columns.
const MAX_LINE_WIDTH: usize = 120;
const MAX_SOURCE_WIDTH: usize = 60;
/// 2^256, which the largest word rounds to.
const MAX_VALUE: f64 = u128::MAX as f64 * u128::MAX as f64;

#[derive(Debug, clap::Args)]
pub(crate) struct Gas {
    #[command(flatten)]
    project: ProjectArguments,
    /// Only the functions with this name or signature. It can be given more than once
    #[arg(long, value_name = "NAME")]
    function: Vec<String>,
    /// Give a symbol a value and print the gas, as in `a.length=10`. `gas*=5000` sets every name that starts so
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    with: Vec<Assignment>,
    /// Show what each source line can cost
    #[arg(long)]
    lines: bool,
    /// Print JSON, by file and contract
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Debug)]
struct Assignment {
    name: String,
    value: f64,
}

type Contract<'p> = (&'p (String, String), GasFormulas);

fn assignment(text: &str) -> Result<Assignment> {
    let (name, value) = text.rsplit_once('=').context("write it as `a.length=10`")?;
    let is_whole = !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_digit());
    ensure!(
        is_whole,
        "the value must be a whole number that is not negative"
    );
    let value: f64 = value.parse()?;
    ensure!(value <= MAX_VALUE, "the value must fit in 256 bits");
    Ok(Assignment {
        name: name.to_owned(),
        value,
    })
}

impl Assignment {
    /// How well it fits a symbol, if at all: a whole name beats any prefix, and a longer prefix a shorter one.
    fn fit(&self, symbol: &Symbol) -> Option<usize> {
        match self.name.strip_suffix('*') {
            Some(prefix) => symbol
                .value_name()
                .starts_with(prefix)
                .then_some(prefix.len()),
            None => (symbol.value_name() == self.name).then_some(usize::MAX),
        }
    }
}

impl Gas {
    pub(crate) fn run(&self, out: &mut dyn Write) -> Result<ExitCode> {
        let artifact = if self.lines {
            Artifact::GasByLine
        } else {
            Artifact::GasFormulas
        };
        let (project, output) = self.project.load_and_compile([artifact])?;
        let mut contracts: Vec<Contract> = project.each(&output, artifact);
        self.select_functions(&mut contracts)?;
        self.check_assignments(&contracts)?;
        if self.json {
            writeln!(
                out,
                "{}",
                serde_json::to_string_pretty(&self.to_json(&contracts))?
            )?;
            return Ok(ExitCode::SUCCESS);
        }
        contracts.retain(|(_, formulas)| {
            !formulas.is_library || !formulas.external.is_empty() || !self.function.is_empty()
        });
        if contracts.is_empty() {
            writeln!(out, "No contract here has code that can be called.")?;
        }
        for contract in &contracts {
            self.print_contract(&project, contract, out)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn select_functions(&self, contracts: &mut Vec<Contract>) -> Result<()> {
        if self.function.is_empty() {
            return Ok(());
        }
        let is_named = |signature: &str, wanted: &str| {
            wanted == signature || wanted == function_name(signature)
        };
        for wanted in &self.function {
            let mut functions = contracts
                .iter()
                .flat_map(|contract| entry_points(&contract.1));
            ensure!(
                functions.any(|function| is_named(function.0, wanted)),
                "there is no function `{wanted}`"
            );
        }
        let is_wanted = |signature: &str| {
            self.function
                .iter()
                .any(|wanted| is_named(signature, wanted))
        };
        contracts.retain_mut(|(_, formulas)| {
            formulas
                .external
                .retain(|signature, _| is_wanted(signature));
            formulas.creation.take_if(|_| !is_wanted(CONSTRUCTOR));
            entry_points(formulas).next().is_some()
        });
        Ok(())
    }

    fn check_assignments(&self, contracts: &[Contract]) -> Result<()> {
        let formulas = contracts
            .iter()
            .flat_map(|contract| entry_points(&contract.1))
            .filter_map(|it| it.1.formula());
        let symbols: Vec<&Symbol> = formulas.flat_map(|formula| &formula.symbols).collect();
        for (index, assignment) in self.with.iter().enumerate() {
            let name = &assignment.name;
            ensure!(
                self.with[..index]
                    .iter()
                    .all(|earlier| earlier.name != *name),
                "`{name}` is given two values"
            );
            if symbols
                .iter()
                .all(|symbol| assignment.fit(symbol).is_none())
            {
                bail!(
                    "no formula has `{name}`. Without `--with`, this command prints the formulas"
                );
            }
        }
        Ok(())
    }

    fn value(&self, symbol: &Symbol) -> Option<f64> {
        let fitting = self
            .with
            .iter()
            .filter_map(|assignment| Some((assignment.fit(symbol)?, assignment.value)));
        fitting
            .max_by_key(|fitting| fitting.0)
            .map(|fitting| fitting.1)
    }

    /// The value of a formula, or else the names that have none.
    fn evaluate<'f>(&self, formula: &'f Formula) -> Result<f64, BTreeSet<&'f str>> {
        let missing: BTreeSet<&str> = formula
            .symbols
            .iter()
            .filter(|symbol| self.value(symbol).is_none())
            .map(Symbol::value_name)
            .collect();
        if missing.is_empty() {
            Ok(formula.at(|it| self.value(it).unwrap_or_default()).ceil())
        } else {
            Err(missing)
        }
    }

    fn to_json(&self, contracts: &[Contract]) -> BTreeMap<String, BTreeMap<String, Value>> {
        let mut by_file: BTreeMap<String, BTreeMap<String, Value>> = BTreeMap::new();
        for ((file, name), formulas) in contracts {
            let mut json = json!(formulas);
            for (function, bound) in entry_points(formulas) {
                if !self.with.is_empty()
                    && let Some(Ok(value)) = bound.formula().map(|formula| self.evaluate(formula))
                {
                    let entry = if function == CONSTRUCTOR {
                        &mut json["creation"]
                    } else {
                        &mut json["external"][function]
                    };
                    entry["value"] = value.into();
                }
            }
            by_file
                .entry(file.clone())
                .or_default()
                .insert(name.clone(), json);
        }
        by_file
    }

    fn print_contract(
        &self,
        project: &Project,
        ((file, name), formulas): &Contract,
        out: &mut dyn Write,
    ) -> Result<()> {
        let GasFormulas {
            size,
            size_limit,
            unit,
            ..
        } = *formulas;
        let share = 100.0 * size as f64 / size_limit as f64;
        writeln!(
            out,
            "{file}:{name}\n  {size} bytes, {share:.0}% of the limit of {size_limit}"
        )?;
        match unit {
            Unit::Gas => {}
            Unit::Instructions => writeln!(out, "  estimates of the Wasm instructions that run")?,
            Unit::StylusGas => {
                writeln!(
                    out,
                    "  estimates of the gas on Stylus, without the prices of storage, logs and other accounts"
                )?;
            }
        }
        let labels = labels(
            &entry_points(formulas)
                .map(|function| function.0)
                .collect::<Vec<_>>(),
        );
        let widths = labels.iter().map(|label| label.chars().count());
        let width = widths
            .filter(|&width| width <= MAX_SIGNATURE_WIDTH)
            .max()
            .unwrap_or(0);
        let margin = " ".repeat(width + 4);
        for (label, (_, bound)) in labels.iter().zip(entry_points(formulas)) {
            let gap = if label.chars().count() > width {
                format!("\n{margin}")
            } else {
                "  ".to_owned()
            };
            writeln!(
                out,
                "  {label:width$}{gap}{}",
                wrapped(&bound.to_string(), " + ", &margin)
            )?;
            let Some(formula) = bound.formula() else {
                continue;
            };
            let is_affected = formula
                .symbols
                .iter()
                .any(|symbol| self.value(symbol).is_some());
            match self.evaluate(formula) {
                Ok(value) if is_affected => writeln!(out, "{margin}= {value}")?,
                Err(missing) if is_affected => {
                    let text = format!(
                        "needs a value for {}",
                        Vec::from_iter(missing).join(" and ")
                    );
                    writeln!(out, "{margin}{}", wrapped(&text, " and ", &margin))?;
                }
                _ => {}
            }
            print_lines(project, formula, out)?;
        }
        print_gaps(formulas, out)?;
        Ok(writeln!(out)?)
    }
}

fn entry_points(formulas: &GasFormulas) -> impl Iterator<Item = (&str, &Bound)> {
    let external = formulas
        .external
        .iter()
        .map(|(signature, bound)| (signature.as_str(), bound));
    formulas
        .creation
        .iter()
        .map(|bound| (CONSTRUCTOR, bound))
        .chain(external)
}

fn function_name(signature: &str) -> &str {
    signature.split('(').next().unwrap_or(signature)
}

/// Shortens each long signature as far as it stays apart from its overloads.
fn labels(signatures: &[&str]) -> Vec<String> {
    let mut uses: BTreeMap<String, usize> = BTreeMap::new();
    for signature in signatures {
        for form in BTreeSet::from(short_forms(signature)) {
            *uses.entry(form).or_default() += 1;
        }
    }
    let label = |&signature: &&str| {
        let [without_members, without_parameters] = short_forms(signature);
        let mut forms = vec![signature.to_owned()];
        forms.extend(
            [without_members, without_parameters]
                .into_iter()
                .filter(|form| uses[form] == 1),
        );
        let fitting = forms
            .iter()
            .position(|form| form.chars().count() <= MAX_SIGNATURE_WIDTH);
        forms.swap_remove(fitting.unwrap_or(forms.len() - 1))
    };
    signatures.iter().map(label).collect()
}

/// A signature without the members of its structs, and without all its parameters.
fn short_forms(signature: &str) -> [String; 2] {
    [2, 1].map(|hidden_depth| {
        let mut short = String::new();
        let mut depth = 0;
        for character in signature.chars() {
            depth -= i32::from(character == ')');
            if depth < hidden_depth {
                short.push(character);
            } else if short.ends_with('(') {
                short.push('…');
            }
            depth += i32::from(character == '(');
        }
        short
    })
}

/// Breaks text before separators, so that it fits to the right of the margin.
fn wrapped(text: &str, separator: &str, margin: &str) -> String {
    let mut result = String::new();
    let mut column = margin.len();
    let mut rest = text;
    for (index, part) in text.split(separator).enumerate() {
        let mut piece = if index == 0 {
            part.to_owned()
        } else {
            format!("{separator}{part}")
        };
        // `memory(…)` comes last, and starts a line unless all of it fits.
        let unbroken = if part.starts_with("memory(") {
            rest
        } else {
            &piece
        };
        let is_full = column + unbroken.chars().count() > MAX_LINE_WIDTH;
        rest = &rest[piece.len()..];
        if index > 0 && is_full {
            result += &format!("\n{margin}");
            column = margin.len();
            piece.remove(0);
        }
        column += piece.chars().count();
        result += &piece;
    }
    result
}

fn print_lines(project: &Project, formula: &Formula, out: &mut dyn Write) -> Result<()> {
    for in_file in formula.lines.chunk_by(|a, b| a.place.file == b.place.file) {
        let source = project
            .input
            .sources
            .get(&in_file[0].place.file)
            .and_then(|source| source.content.as_ref());
        let source_lines: Vec<&str> = source.iter().flat_map(|text| text.lines()).collect();
        for line in in_file {
            let text = source_lines
                .get(line.place.line - 1)
                .copied()
                .unwrap_or_default();
            let text: String = text
                .trim()
                .chars()
                .filter(|c| !c.is_control())
                .take(MAX_SOURCE_WIDTH)
                .collect();
            writeln!(
                out,
                "      {:>24}  {text:MAX_SOURCE_WIDTH$}  {}",
                line.text, line.place
            )?;
        }
    }
    Ok(())
}

/// Explains, once for a contract, the symbols that stand in for what the analysis could not bound.
fn print_gaps(formulas: &GasFormulas, out: &mut dyn Write) -> Result<()> {
    let symbols = || {
        entry_points(formulas)
            .filter_map(|function| function.1.formula())
            .flat_map(|it| &it.symbols)
    };
    if symbols().any(|symbol| symbol.kind == SymbolKind::Iterations) {
        writeln!(
            out,
            "  iterations@…: no test bounds the rounds of the loop on that line"
        )?;
    }
    let places = symbols()
        .filter(|symbol| symbol.kind == SymbolKind::Memory)
        .map(|symbol| &symbol.place);
    for place in places.collect::<BTreeSet<_>>() {
        let place = place
            .as_ref()
            .map(|place| format!(" at {place}"))
            .unwrap_or_default();
        writeln!(
            out,
            "  memory.size: nothing bounds an address or a size{place}"
        )?;
    }
    Ok(())
}
