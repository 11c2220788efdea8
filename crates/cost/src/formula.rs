//! The result of the analysis, in the form in which it is written out.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::prices;

/// The bounds for all entry points of one contract. This is the output `evm.gasFormulas`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GasFormulas {
    /// The size of the runtime code, in bytes.
    pub size: usize,
    /// The largest runtime code that the chain accepts, in bytes.
    pub size_limit: usize,
    /// What the formulas count.
    pub unit: Unit,
    /// Whether the contract is a library.
    #[serde(default)]
    pub is_library: bool,
    /// The bound for the constructor, without the deposit for the runtime code. It exists only if
    /// the unit is [`Unit::Gas`].
    pub creation: Option<Bound>,
    /// The bound for each function by its signature, and for `receive` and `fallback` by those
    /// names.
    pub external: BTreeMap<String, Bound>,
}

/// What a formula counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Unit {
    /// The gas of the EVM.
    Gas,
    /// The instructions that an Ewasm module runs. Such a formula is an estimate, not a bound.
    Instructions,
    /// The gas for entering a Stylus program and for its ink. This is an estimate too, and leaves
    /// out the EVM's prices of state.
    StylusGas,
}

/// The result for one entry point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Bound {
    /// No call takes more gas than this formula gives.
    Formula(Formula),
    /// The analysis found no formula.
    Unbounded(Unbounded),
}

/// Why and where the analysis of an entry point gave up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unbounded {
    /// The reason, as a phrase for the user.
    #[serde(rename = "unbounded")]
    pub reason: String,
    /// The line at which it gave up, if that is known.
    pub place: Option<Place>,
}

/// Why an entry point has no formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnboundedReason {
    /// A function may call itself.
    Recursion,
    /// The budget of steps or of nodes ran out.
    TooComplex,
    /// A number of the formula is too large to be exact.
    TooMuchGas,
    /// A jump goes to a word that is not known to be an address.
    UnknownJump,
    /// A loop can be entered other than by its header.
    IrreducibleLoop,
    /// The EVM version has no final price for an instruction.
    UnknownPrices,
}

/// An upper bound on the gas of a call: `gas`, plus the price of `memory` bytes of memory. It
/// includes neither refunds nor the price of the transaction.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Formula {
    /// The formula as it is shown to the user.
    #[serde(rename = "formula")]
    pub text: String,
    /// The terms whose sum is the gas, apart from that for `memory`.
    pub gas: Vec<Term>,
    /// The terms whose sum is the bytes of memory. They are empty if the size is a constant, whose
    /// price is then in `gas`.
    pub memory: Vec<Term>,
    /// Every symbol that the terms use.
    pub symbols: Vec<Symbol>,
    /// Whether the call may run some loop more than once.
    pub has_loop: bool,
    /// The gas of each source line, if that was asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<LineCost>,
}

/// The product of a number and of some symbols.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    /// The number, which is positive.
    pub coefficient: f64,
    /// The names of the symbols. A name is repeated for a power, and the constant term has none.
    pub symbols: Vec<String>,
}

/// A variable of a formula. It stands for the largest value that its name has during the call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Symbol {
    /// The name as the formula prints it, such as `receivers.length` or `bits(n)`.
    pub name: String,
    /// Where the value comes from.
    pub kind: SymbolKind,
    /// Whether the symbol is the number of bits in the value, rather than the value.
    pub counts_bits: bool,
    /// Where the value is first read.
    pub place: Option<Place>,
    /// The offsets of the instructions that yield the value, make the call, or start an iteration
    /// of the loop.
    pub offsets: Vec<u32>,
}

/// Where the value of a symbol comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SymbolKind {
    /// An argument of the function, or a part of one.
    Argument,
    /// The length of an argument, of the calldata, of returned data or of code.
    Length,
    /// A length or a number in storage, or an immutable.
    State,
    /// The gas that a callee uses.
    Callee,
    /// The iterations of a loop that has no other bound.
    Iterations,
    /// The bytes of memory, where an address or a size has no other bound.
    Memory,
}

/// A line of source code.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// The name of the source file.
    pub file: String,
    /// The number of the line, counted from one.
    pub line: usize,
}

/// The most gas that the code of a line can take in one call, without the expansion of memory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineCost {
    /// The line that the gas is charged to.
    #[serde(flatten)]
    pub place: Place,
    /// The gas as it is shown to the user.
    #[serde(rename = "formula")]
    pub text: String,
    /// The terms whose sum is the gas.
    pub gas: Vec<Term>,
}

impl UnboundedReason {
    pub(crate) fn message(self) -> &'static str {
        match self {
            UnboundedReason::Recursion => "a function calls itself",
            UnboundedReason::TooComplex => "the analysis ran out of steps",
            UnboundedReason::TooMuchGas => "the bound is above 2^53 gas",
            UnboundedReason::UnknownJump => "a jump cannot be followed",
            UnboundedReason::IrreducibleLoop => "a loop has two entries",
            UnboundedReason::UnknownPrices => "Amsterdam's prices of state are not final",
        }
    }
}

impl SymbolKind {
    /// Whether such a symbol is a real input of the call, and not a stand-in for something that the
    /// analysis could not bound.
    pub fn is_closed(self) -> bool {
        !matches!(self, SymbolKind::Iterations | SymbolKind::Memory)
    }
}

impl Symbol {
    /// The name of the value, without the `bits(…)` around it.
    pub fn value_name(&self) -> &str {
        if !self.counts_bits {
            return &self.name;
        }
        self.name
            .strip_prefix("bits(")
            .and_then(|rest| rest.strip_suffix(')'))
            .unwrap_or(&self.name)
    }
}

impl Bound {
    /// The formula, unless the entry point is unbounded.
    pub fn formula(&self) -> Option<&Formula> {
        match self {
            Bound::Formula(formula) => Some(formula),
            Bound::Unbounded(_) => None,
        }
    }

    /// The gas, if the bound is a plain number.
    pub fn constant(&self) -> Option<u64> {
        let formula = self.formula()?;
        formula
            .symbols
            .is_empty()
            .then(|| formula.at(|_| 0.0) as u64)
    }
}

impl Formula {
    /// Evaluates the formula. For a symbol that counts bits, `value` must give the value itself.
    pub fn at(&self, value: impl Fn(&Symbol) -> f64) -> f64 {
        let mut values: BTreeMap<&String, f64> = BTreeMap::new();
        for symbol in &self.symbols {
            let mut number = value(symbol);
            if symbol.counts_bits {
                number = (number + 1.0).log2().ceil();
            }
            values.insert(&symbol.name, number);
        }
        let evaluate = |term: &Term| {
            let factors = term.symbols.iter().map(|name| values[name]);
            term.coefficient * factors.product::<f64>()
        };
        let gas: f64 = self.gas.iter().map(evaluate).sum();
        let memory_bytes: f64 = self.memory.iter().map(evaluate).sum();
        gas + prices::memory_expansion(memory_bytes)
    }

    /// Whether all its symbols are [closed](SymbolKind::is_closed).
    pub fn is_closed(&self) -> bool {
        self.symbols.iter().all(|symbol| symbol.kind.is_closed())
    }
}

/// Writes a sum of terms, such as `120 + 35·n + n·m`.
pub(crate) fn format_terms(terms: &[Term]) -> String {
    if terms.is_empty() {
        return "0".to_owned();
    }
    let summands: Vec<String> = terms.iter().map(format_term).collect();
    summands.join(" + ")
}

fn format_term(term: &Term) -> String {
    if term.symbols.is_empty() {
        return term.coefficient.to_string();
    }
    let product = term.symbols.join("·");
    if term.coefficient == 1.0 {
        product
    } else {
        format!("{}·{product}", term.coefficient)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Bound::Formula(formula) => f.write_str(&formula.text),
            Bound::Unbounded(Unbounded { reason, place }) => match place {
                Some(place) => write!(f, "unbounded: {reason} at {place}"),
                None => write!(f, "unbounded: {reason}"),
            },
        }
    }
}
