//! The variables of one walk's polynomials.
//!
//! There is one variable for each [name](crate::names), and these become the symbols of the
//! formula. There are also placeholders, which stand for the totals of a loop while it is being
//! analyzed. They get their values afterwards, and are then substituted away.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use oxc_index::IndexVec;
use rustc_hash::FxBuildHasher;

use crate::GasAnalysis;
use crate::budget::StepBudget;
use crate::code::Position;
use crate::entry::EntryPoint;
use crate::formula::{Symbol, Term};
use crate::names::NamedValue;
use crate::polynomial::{Polynomial, Variable};
use crate::prover::words::WORD_BITS;
use crate::site::Site;

/// What a variable stands for.
enum VariableBinding {
    /// The value of the symbol with this index.
    Symbol(usize),
    /// The number of bits in the value of the symbol with this index.
    BitLength(usize),
    /// A total of a loop, with its value once the loop has been analyzed.
    Placeholder(Option<Polynomial>),
}

struct SymbolEntry {
    variable: Variable,
    /// The variable for the number of its bits, if that has been needed.
    bit_length: Option<Variable>,
    /// The first value that got this name.
    named: NamedValue,
    /// The instructions at which its value shows. See [`Symbol::offsets`].
    uses: BTreeSet<Position>,
}

/// A variable of a function summary, in a form that other walks can import.
pub(crate) struct ExportedVariable {
    pub named: NamedValue,
    /// Whether the variable is the number of bits in that value.
    pub counts_bits: bool,
    uses: Vec<Position>,
}

/// Creates variables, and remembers what each stands for.
pub(crate) struct VariableTable<'a> {
    analysis: &'a GasAnalysis<'a>,
    entry: EntryPoint<'a>,
    budget: &'a StepBudget,
    bindings: IndexVec<Variable, VariableBinding>,
    /// The symbols by their printed names.
    symbols: IndexMap<String, SymbolEntry, FxBuildHasher>,
}

impl<'a> VariableTable<'a> {
    pub(crate) fn new(
        analysis: &'a GasAnalysis<'a>,
        entry: EntryPoint<'a>,
        budget: &'a StepBudget,
    ) -> Self {
        VariableTable {
            analysis,
            entry,
            budget,
            bindings: IndexVec::new(),
            symbols: IndexMap::default(),
        }
    }

    pub(crate) fn new_placeholder(&mut self) -> Variable {
        self.bindings.push(VariableBinding::Placeholder(None))
    }

    /// Gives a placeholder its value, which may contain other placeholders.
    pub(crate) fn define(&mut self, placeholder: Variable, value: Polynomial) {
        self.bindings[placeholder] = VariableBinding::Placeholder(Some(value));
    }

    /// Substitutes away the placeholders that have a value.
    pub(crate) fn resolve(&self, polynomial: Polynomial) -> Polynomial {
        self.resolve_within(polynomial, self.budget)
    }

    /// Resolves the price of a line, which is part of a total that has fitted the budget. It spends
    /// no steps, so that asking for lines cannot change a formula.
    pub(crate) fn resolve_for_line(&self, polynomial: Polynomial) -> Polynomial {
        self.resolve_within(polynomial, &StepBudget::unlimited())
    }

    fn resolve_within(&self, polynomial: Polynomial, budget: &StepBudget) -> Polynomial {
        let definition = |variable: Variable| match &self.bindings[variable] {
            VariableBinding::Placeholder(value) => value.as_ref(),
            _ => None,
        };
        budget.spend_on_items(polynomial.terms.len());
        if polynomial
            .variables()
            .all(|variable| definition(variable).is_none())
        {
            return polynomial;
        }
        let resolved = |variable| Some(self.resolve_within(definition(variable)?.clone(), budget));
        polynomial.substitute(resolved, budget)
    }

    /// The variable for a value. All values whose names are printed alike share it.
    pub(crate) fn variable_for(&mut self, named: &NamedValue) -> Variable {
        let name = named.format(self.analysis, self.entry);
        let binding = VariableBinding::Symbol(self.symbols.len());
        let create = || SymbolEntry {
            variable: self.bindings.push(binding),
            bit_length: None,
            named: named.clone(),
            uses: BTreeSet::new(),
        };
        self.symbols.entry(name).or_insert_with(create).variable
    }

    /// Bounds the number of bits in a word that has this bound. The result is better than the width
    /// of a word only for a number, and for one symbol plus at most one.
    pub(crate) fn bound_bit_length(&mut self, bound: Option<Polynomial>) -> Polynomial {
        let whole_word = Polynomial::from(f64::from(WORD_BITS));
        let Some(bound) = bound else {
            return whole_word;
        };
        let variable = match &bound.terms[..] {
            [] => return (bound.constant + 1.0).log2().ceil().into(),
            [(monomial, ..=1.0)] if monomial.len() == 1 && bound.constant <= 1.0 => monomial[0],
            _ => return whole_word,
        };
        let VariableBinding::Symbol(index) = self.bindings[variable] else {
            return whole_word;
        };
        let create = || self.bindings.push(VariableBinding::BitLength(index));
        let bit_length = *self.symbols[index].bit_length.get_or_insert_with(create);
        // Adding one to a number adds at most one bit.
        Polynomial::from(bit_length) + bound.constant.ceil()
    }

    /// Records an instruction at which the value of a variable shows.
    pub(crate) fn record_use(&mut self, variable: Variable, position: Position) {
        if let VariableBinding::Symbol(index) = self.bindings[variable] {
            self.symbols[index].uses.insert(position);
        }
    }

    /// Describes a variable of a summary for the walks that will use it.
    pub(crate) fn export(&self, variable: Variable) -> ExportedVariable {
        let symbol = &self.symbols[self.symbol_index(variable)];
        ExportedVariable {
            named: symbol.named.clone(),
            counts_bits: self.counts_bits(variable),
            uses: symbol.uses.iter().copied().collect(),
        }
    }

    /// The variable for the value behind a summary's variable, at a call from this site.
    pub(crate) fn import(&mut self, exported: &ExportedVariable, call_site: Site) -> Variable {
        self.budget.spend(1);
        self.budget.spend_on_items(exported.uses.len());
        let site = exported.named.site.called_from(call_site);
        let variable = self.variable_for(&NamedValue {
            site,
            ..exported.named.clone()
        });
        for &position in &exported.uses {
            self.record_use(variable, position);
        }
        variable
    }

    /// Converts a resolved polynomial for output. The constant is rounded up to a whole number, and
    /// each coefficient to two decimals.
    pub(crate) fn to_terms(&self, polynomial: &Polynomial) -> Vec<Term> {
        let mut terms = Vec::with_capacity(polynomial.terms.len() + 1);
        let constant = polynomial.constant.ceil();
        if constant > 0.0 {
            terms.push(Term {
                coefficient: constant,
                symbols: Vec::new(),
            });
        }
        for (monomial, coefficient) in &polynomial.terms {
            terms.push(Term {
                coefficient: (coefficient * 100.0).ceil() / 100.0,
                symbols: monomial
                    .iter()
                    .map(|&variable| self.name(variable))
                    .collect(),
            });
        }
        terms
    }

    /// Describes a variable for output.
    pub(crate) fn to_symbol(&self, variable: Variable) -> Symbol {
        let symbol = &self.symbols[self.symbol_index(variable)];
        let instructions = &self.analysis.code.instructions;
        Symbol {
            name: self.name(variable),
            kind: symbol.named.kind,
            counts_bits: self.counts_bits(variable),
            place: self.analysis.place(symbol.named.site),
            offsets: symbol
                .uses
                .iter()
                .map(|&position| instructions[position].offset)
                .collect(),
        }
    }

    fn name(&self, variable: Variable) -> String {
        let name = &self.symbols.keys()[self.symbol_index(variable)];
        if self.counts_bits(variable) {
            format!("bits({name})")
        } else {
            name.clone()
        }
    }

    fn counts_bits(&self, variable: Variable) -> bool {
        matches!(self.bindings[variable], VariableBinding::BitLength(_))
    }

    /// The symbol behind a variable of a resolved polynomial.
    fn symbol_index(&self, variable: Variable) -> usize {
        match self.bindings[variable] {
            VariableBinding::Symbol(index) | VariableBinding::BitLength(index) => index,
            VariableBinding::Placeholder(_) => panic!("a placeholder has no value"),
        }
    }
}
