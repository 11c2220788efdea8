//! The variables of a formula: one for each [name](crate::names), and placeholders for what a loop has yet to show.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use oxc_index::IndexVec;
use rustc_hash::FxBuildHasher;

use crate::budget::Budget;
use crate::code::{Position, Site};
use crate::formula::{Symbol, Term};
use crate::names::Reading;
use crate::polynomial::{Monomial, Polynomial, Variable};
use crate::{Analysis, Entry};

const WORD_BITS: f64 = 256.0;

enum Binding {
    /// An index into the symbols.
    Symbol(usize),
    /// The number of bits in that symbol.
    Bits(usize),
    /// A loop's placeholder, which gets its value when the loop has been analysed.
    Placeholder(Option<Polynomial>),
}

struct SymbolData {
    variable: Variable,
    /// The variable for the number of its bits.
    bits: Option<Variable>,
    reading: Reading,
    sightings: BTreeSet<Position>,
}

/// A variable of a summary, in a form that other walks can take over.
pub(crate) struct Exported {
    pub reading: Reading,
    pub counts_bits: bool,
    sightings: Vec<Position>,
}

pub(crate) struct Symbols<'a> {
    analysis: &'a Analysis<'a>,
    entry: Entry<'a>,
    budget: &'a Budget,
    bindings: IndexVec<Variable, Binding>,
    symbols: IndexMap<String, SymbolData, FxBuildHasher>,
}

impl<'a> Symbols<'a> {
    pub(crate) fn new(
        analysis: &'a Analysis<'a>,
        entry: Entry<'a>,
        budget: &'a Budget,
    ) -> Symbols<'a> {
        Symbols {
            analysis,
            entry,
            budget,
            bindings: IndexVec::new(),
            symbols: IndexMap::default(),
        }
    }

    pub(crate) fn placeholder(&mut self) -> Variable {
        self.bindings.push(Binding::Placeholder(None))
    }

    pub(crate) fn define(&mut self, placeholder: Variable, value: Polynomial) {
        self.bindings[placeholder] = Binding::Placeholder(Some(value));
    }

    /// Without the placeholders that have a value.
    pub(crate) fn resolve(&self, polynomial: Polynomial) -> Polynomial {
        self.resolve_within(polynomial, self.budget)
    }

    /// The lines are parts of a total that has fitted the budget. They spend none, so asking for them changes nothing.
    pub(crate) fn resolve_for_line(&self, polynomial: Polynomial) -> Polynomial {
        self.resolve_within(polynomial, &Budget::unlimited())
    }

    fn resolve_within(&self, polynomial: Polynomial, budget: &Budget) -> Polynomial {
        let value = |variable: Variable| match &self.bindings[variable] {
            Binding::Placeholder(value) => value.as_ref(),
            _ => None,
        };
        budget.spend_on_items(polynomial.terms.len());
        if polynomial
            .variables()
            .all(|variable| value(variable).is_none())
        {
            return polynomial;
        }
        polynomial.substitute(
            |variable| Some(self.resolve_within(value(variable)?.clone(), budget)),
            budget,
        )
    }

    pub(crate) fn variable(&mut self, reading: &Reading) -> Variable {
        let name = reading.spell(self.analysis, self.entry);
        let binding = Binding::Symbol(self.symbols.len());
        let new = || SymbolData {
            variable: self.bindings.push(binding),
            bits: None,
            reading: reading.clone(),
            sightings: BTreeSet::new(),
        };
        self.symbols.entry(name).or_insert_with(new).variable
    }

    /// A bound on the bits of a word that has this bound. It is of use for a number, or a symbol plus at most one.
    pub(crate) fn bits(&mut self, most: Option<Polynomial>) -> Polynomial {
        let Some(most) = most else {
            return WORD_BITS.into();
        };
        let variable = match &most.terms[..] {
            [] => return (most.constant + 1.0).log2().ceil().into(),
            [(monomial, ..=1.0)] if monomial.len() == 1 && most.constant <= 1.0 => monomial[0],
            _ => return WORD_BITS.into(),
        };
        let Binding::Symbol(index) = self.bindings[variable] else {
            return WORD_BITS.into();
        };
        let bits = *self.symbols[index]
            .bits
            .get_or_insert_with(|| self.bindings.push(Binding::Bits(index)));
        Polynomial::from(bits) + most.constant.ceil()
    }

    /// Records an instruction at which a variable shows its value.
    pub(crate) fn see(&mut self, variable: Variable, at: Position) {
        if let Binding::Symbol(index) = self.bindings[variable] {
            self.symbols[index].sightings.insert(at);
        }
    }

    pub(crate) fn export(&self, variable: Variable) -> Exported {
        let (index, counts_bits) = self.symbol_index(variable);
        let data = &self.symbols[index];
        Exported {
            reading: data.reading.clone(),
            counts_bits,
            sightings: data.sightings.iter().copied().collect(),
        }
    }

    /// The variable for what a summary's variable reads, when the function is called from this site.
    pub(crate) fn import(&mut self, exported: &Exported, call: Site) -> Variable {
        self.budget.spend(1);
        self.budget.spend_on_items(exported.sightings.len());
        let site = exported.reading.site.called_from(call);
        let variable = self.variable(&Reading {
            site,
            ..exported.reading.clone()
        });
        for &position in &exported.sightings {
            self.see(variable, position);
        }
        variable
    }

    /// Each coefficient is rounded up to two decimals, and the constant to a whole number.
    pub(crate) fn terms(&self, polynomial: &Polynomial) -> Vec<Term> {
        let term = |(monomial, coefficient): &(Monomial, f64)| Term {
            coefficient: (coefficient * 100.0).ceil() / 100.0,
            symbols: monomial
                .iter()
                .map(|&variable| self.name(variable))
                .collect(),
        };
        let constant = Term {
            coefficient: polynomial.constant.ceil(),
            symbols: Vec::new(),
        };
        (constant.coefficient > 0.0)
            .then_some(constant)
            .into_iter()
            .chain(polynomial.terms.iter().map(term))
            .collect()
    }

    pub(crate) fn symbol(&self, variable: Variable) -> Symbol {
        let (index, counts_bits) = self.symbol_index(variable);
        let SymbolData {
            reading, sightings, ..
        } = &self.symbols[index];
        Symbol {
            name: self.name(variable),
            kind: reading.kind,
            counts_bits,
            place: self.analysis.place(reading.site),
            offsets: sightings
                .iter()
                .map(|&position| self.analysis.code.instructions[position].offset)
                .collect(),
        }
    }

    fn name(&self, variable: Variable) -> String {
        let (index, counts_bits) = self.symbol_index(variable);
        let name = &self.symbols.keys()[index];
        if counts_bits {
            format!("bits({name})")
        } else {
            name.clone()
        }
    }

    /// The symbol of a variable, and whether the variable counts its bits.
    fn symbol_index(&self, variable: Variable) -> (usize, bool) {
        match self.bindings[variable] {
            Binding::Symbol(index) => (index, false),
            Binding::Bits(index) => (index, true),
            Binding::Placeholder(_) => panic!("a placeholder has no value"),
        }
    }
}
