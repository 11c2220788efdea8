//! The variables of a formula and their names.
//!
//! A name stands for the largest value of all that it is given to, so no choice of names can make a bound wrong.

use ferrosol_ir::U256;
use indexmap::IndexMap;
use oxc_index::IndexVec;
use rustc_hash::FxBuildHasher;

use crate::Analysis;
use crate::code::Position;
use crate::formula::{Place, Symbol, SymbolKind, Term};
use crate::polynomial::{Polynomial, Variable};

/// Longer source text does not serve as a name.
const LONGEST_NAME: usize = 48;

/// An atom that the user can name.
#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub kind: SymbolKind,
    pub name: Name,
    /// The latest instruction that stands for source text, where it was first met.
    pub place: Position,
}

#[derive(Clone, Debug)]
pub(crate) enum Name {
    Given(String),
    /// With the slot, if that is a constant.
    Stored {
        slot: Option<U256>,
        shift: usize,
        is_byte_length: bool,
    },
    Immutable(ferrosol_ir::SymbolId),
    Callee,
    Loop,
}

enum Binding {
    /// An index into the symbols.
    Symbol(usize),
    /// The number of bits in that symbol.
    Bits(usize),
    /// A loop's placeholder, which gets its value when the loop has been analysed.
    Placeholder(Option<Polynomial>),
}

pub(crate) struct Symbols<'a> {
    analysis: &'a Analysis<'a>,
    bindings: IndexVec<Variable, Binding>,
    symbols: IndexMap<String, (Variable, Symbol), FxBuildHasher>,
}

impl<'a> Symbols<'a> {
    pub(crate) fn new(analysis: &'a Analysis<'a>) -> Symbols<'a> {
        Symbols { analysis, bindings: IndexVec::new(), symbols: IndexMap::default() }
    }

    pub(crate) fn placeholder(&mut self) -> Variable {
        self.bindings.push(Binding::Placeholder(None))
    }

    pub(crate) fn define(&mut self, placeholder: Variable, value: Polynomial) {
        self.bindings[placeholder] = Binding::Placeholder(Some(value));
    }

    /// Without the placeholders that have a value.
    pub(crate) fn resolve(&self, polynomial: Polynomial) -> Polynomial {
        let value = |variable: Variable| match &self.bindings[variable] {
            Binding::Placeholder(value) => value.as_ref(),
            _ => None,
        };
        if polynomial.variables().all(|variable| value(variable).is_none()) {
            return polynomial;
        }
        polynomial.substitute(|variable| Some(self.resolve(value(variable)?.clone())))
    }

    pub(crate) fn variable(&mut self, reading: &Reading) -> Variable {
        let name = self.spell(reading);
        if let Some(known) = self.symbols.get(&name) {
            return known.0;
        }
        let variable = self.bindings.push(Binding::Symbol(self.symbols.len()));
        let symbol = Symbol {
            name: name.clone(),
            kind: reading.kind,
            place: self.place(reading.place),
            counts_bits: false,
            offsets: Vec::new(),
        };
        self.symbols.insert(name, (variable, symbol));
        variable
    }

    /// At least the bits of a polynomial's value, if that is a number or no more than a symbol plus one.
    pub(crate) fn bits(&mut self, most: &Polynomial) -> Option<Polynomial> {
        let (variable, extra) = match &most.terms[..] {
            [] => return Some((most.constant + 1.0).log2().ceil().into()),
            [(monomial, ..=1.0)] if monomial.len() == 1 && most.constant <= 1.0 => (monomial[0], most.constant.ceil()),
            _ => return None,
        };
        let Binding::Symbol(index) = self.bindings[variable] else { return None };
        let known = self.bindings.position(|it| matches!(it, Binding::Bits(of) if *of == index));
        Some(Polynomial::from(known.unwrap_or_else(|| self.bindings.push(Binding::Bits(index)))) + extra)
    }

    /// Records an instruction at which a variable shows its value.
    pub(crate) fn see(&mut self, variable: Variable, at: Position) {
        if let Binding::Symbol(index) = self.bindings[variable] {
            self.symbols[index].1.offsets.push(self.analysis.code.instructions[at].offset);
        }
    }

    pub(crate) fn place(&self, position: Position) -> Option<Place> {
        let span = Some(self.analysis.code.instructions[position].span).filter(|span| !span.is_none())?;
        let file = &self.analysis.names.sources()[span.file];
        Some(Place { file: file.name.to_owned(), line: file.position(span.start).line + 1 })
    }

    fn spell(&self, reading: &Reading) -> String {
        let (names, span) = (self.analysis.names, self.analysis.code.instructions[reading.place].span);
        let text = (!span.is_none()).then(|| &names.sources()[span.file].text[span.range()]);
        let located = |what: &str| match self.place(reading.place) {
            Some(Place { file, line }) => format!("{what}@{}:{line}", file.rsplit('/').next().unwrap_or_default()),
            None => what.to_owned(),
        };
        match reading.name {
            Name::Given(ref name) => name.clone(),
            Name::Immutable(symbol) => names.immutable(symbol),
            Name::Loop => located("iterations"),
            Name::Callee => text.and_then(callee).map_or_else(|| located("gas"), |callee| format!("gas({callee})")),
            Name::Stored { slot, shift, is_byte_length } => {
                let written = || {
                    let path = text.filter(|text| is_path(text) && !text.ends_with(')'))?;
                    Some(if is_byte_length && !path.ends_with(".length") {
                        format!("{path}.length")
                    } else {
                        path.into()
                    })
                };
                let declared = slot.and_then(|slot| names.stored(slot, shift));
                declared.or_else(written).unwrap_or_else(|| located(if is_byte_length { "length" } else { "stored" }))
            }
        }
    }

    /// Each coefficient is rounded up to two decimals, and the constant to a whole number.
    pub(crate) fn terms(&self, polynomial: &Polynomial) -> Vec<Term> {
        let term = |(monomial, coefficient): &(crate::polynomial::Monomial, f64)| Term {
            coefficient: (coefficient * 100.0).ceil() / 100.0,
            symbols: monomial.iter().map(|&variable| self.symbol(variable).name).collect(),
        };
        let constant = Term { coefficient: polynomial.constant.ceil(), symbols: Vec::new() };
        (constant.coefficient > 0.0).then_some(constant).into_iter().chain(polynomial.terms.iter().map(term)).collect()
    }

    pub(crate) fn symbol(&self, variable: Variable) -> Symbol {
        match self.bindings[variable] {
            Binding::Symbol(index) => self.symbols[index].1.clone(),
            Binding::Bits(index) => Symbol {
                name: format!("bits({})", self.symbols[index].1.name),
                counts_bits: true,
                ..self.symbols[index].1.clone()
            },
            Binding::Placeholder(_) => panic!("a placeholder has no value"),
        }
    }
}

fn is_path(text: &str) -> bool {
    text.len() <= LONGEST_NAME && text.chars().all(|c| c.is_ascii_alphanumeric() || "_$.[]()".contains(c))
}

/// What a call's text has before its arguments and options.
fn callee(call: &str) -> Option<&str> {
    let mut depth = 0;
    let opening = call.strip_suffix(')')?.rfind(|c| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        depth < 0
    })?;
    let callee = call[..opening].split('{').next()?.trim_end();
    (callee.contains('.') && is_path(callee)).then_some(callee)
}
