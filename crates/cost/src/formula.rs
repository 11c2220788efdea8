//! The result of the analysis, in the form in which it is written out.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The output `evm.gasFormulas`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GasFormulas {
    /// The bytes of the runtime code, and the most that the chain accepts.
    pub size: usize,
    pub size_limit: usize,
    pub unit: Unit,
    #[serde(default)]
    pub is_library: bool,
    /// Without the deposit for the runtime code. Only gas has it.
    pub creation: Option<Bound>,
    /// By signature, or as `receive` and `fallback`.
    pub external: BTreeMap<String, Bound>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Unit {
    Gas,
    /// Of an Ewasm module. Such a formula is an estimate, and no bound.
    Instructions,
    /// For entering a Stylus program and for its ink. This is an estimate too, and leaves out the EVM's prices of state.
    StylusGas,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Bound {
    Formula(Formula),
    Unbounded(Unbounded),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unbounded {
    #[serde(rename = "unbounded")]
    pub reason: String,
    pub place: Option<Place>,
}

/// Why an entry point has no formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    Recursion,
    TooComplex,
    TooMuchGas,
    UnknownJump,
    IrreducibleLoop,
    UnknownPrices,
}

/// `gas`, plus the price of `memory` bytes of memory. Neither refunds nor the price of the transaction are in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Formula {
    #[serde(rename = "formula")]
    pub text: String,
    pub gas: Vec<Term>,
    /// Empty if the size is a constant, whose price is then in `gas`.
    pub memory: Vec<Term>,
    pub symbols: Vec<Symbol>,
    pub has_loop: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<LineCost>,
}

/// The product of a number and of the symbols with these names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub coefficient: f64,
    pub symbols: Vec<String>,
}

/// It stands for the largest value that it has during the call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    /// Whether it is the number of bits in that value.
    pub counts_bits: bool,
    /// Where it is first met.
    pub place: Option<Place>,
    /// The instructions that yield it, call it, or start a round of it.
    pub offsets: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SymbolKind {
    Argument,
    /// Of an argument, the calldata, returned data or code.
    Length,
    /// A length or a number in storage, or an immutable.
    State,
    /// The gas that a callee uses.
    Callee,
    /// The rounds of a loop that has no other bound.
    Iterations,
    /// The bytes of memory, where an address or a size has no other bound.
    Memory,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    /// From one.
    pub line: usize,
}

/// The most that the code of a line can take in one call, without the growth of memory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineCost {
    #[serde(flatten)]
    pub place: Place,
    #[serde(rename = "formula")]
    pub text: String,
    pub gas: Vec<Term>,
}

impl Reason {
    pub(crate) fn text(self) -> &'static str {
        match self {
            Reason::Recursion => "a function calls itself",
            Reason::TooComplex => "the analysis ran out of steps",
            Reason::TooMuchGas => "the bound is above 2^53 gas",
            Reason::UnknownJump => "a jump cannot be followed",
            Reason::IrreducibleLoop => "a loop has two entries",
            Reason::UnknownPrices => "Amsterdam's prices of state are not final",
        }
    }
}

impl SymbolKind {
    /// Whether it is more than a stand-in for what the analysis could not bound.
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
    pub fn formula(&self) -> Option<&Formula> {
        if let Bound::Formula(formula) = self {
            Some(formula)
        } else {
            None
        }
    }

    pub fn constant(&self) -> Option<u64> {
        self.formula()
            .filter(|formula| formula.symbols.is_empty())
            .map(|formula| formula.at(|_| 0.0) as u64)
    }
}

impl Formula {
    /// `value` gives the value itself for a symbol that counts its bits.
    pub fn at(&self, value: impl Fn(&Symbol) -> f64) -> f64 {
        let value = |symbol: &Symbol| {
            if symbol.counts_bits {
                (value(symbol) + 1.0).log2().ceil()
            } else {
                value(symbol)
            }
        };
        let values: BTreeMap<&String, f64> = self
            .symbols
            .iter()
            .map(|symbol| (&symbol.name, value(symbol)))
            .collect();
        let of_name = |name: &String| values[name];
        let sum = |terms: &[Term]| -> f64 {
            terms
                .iter()
                .map(|term| term.coefficient * term.symbols.iter().map(of_name).product::<f64>())
                .sum()
        };
        sum(&self.gas) + memory_price(sum(&self.memory))
    }

    pub fn is_closed(&self) -> bool {
        self.symbols.iter().all(|symbol| symbol.kind.is_closed())
    }
}

pub(crate) fn memory_price(bytes: f64) -> f64 {
    let words = (bytes / 32.0).ceil();
    3.0 * words + (words * words / 512.0).floor()
}

pub(crate) fn spelled(terms: &[Term]) -> String {
    let term = |term: &Term| {
        let number = (term.coefficient != 1.0 || term.symbols.is_empty())
            .then(|| term.coefficient.to_string());
        number
            .into_iter()
            .chain(term.symbols.iter().cloned())
            .collect::<Vec<_>>()
            .join("·")
    };
    if terms.is_empty() {
        "0".to_owned()
    } else {
        terms.iter().map(term).collect::<Vec<_>>().join(" + ")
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
            Bound::Unbounded(Unbounded {
                reason,
                place: Some(place),
            }) => write!(f, "unbounded: {reason} at {place}"),
            Bound::Unbounded(Unbounded {
                reason,
                place: None,
            }) => write!(f, "unbounded: {reason}"),
        }
    }
}
