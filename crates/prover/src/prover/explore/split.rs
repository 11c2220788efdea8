//! Answers a machine's question by splitting its path into cases.

use ferrosol_target::{Opcode, U256};

use super::{Explorer, Failure, Start, State};
use crate::bounds::{Bound, Level};
use crate::machine::{Machine, Question};
use crate::path::Path;
use crate::prover::undecided;
use crate::term::{Node, Symbol, Term, Terms, WORD};

/// An offset or a size with no more values than this is tried with all of them.
const FEW_VALUES: usize = 16;
/// The same for an offset in the code, such as an entry of a jump table.
const FEW_CODE_OFFSETS: usize = 512;

impl Explorer<'_, '_> {
    pub(super) fn split(
        &mut self,
        mut state: State,
        build: usize,
        question: Question,
        start: &Start,
    ) -> Result<(), Failure> {
        match question {
            Question::Condition(condition) => self.split_on(state, condition),
            Question::Branch(condition) => {
                let repeats = self.level.map_or(1, |level| level.branch_repeats);
                if state.machines[build].count_branch(repeats, &self.prover.terms) {
                    self.split_on(state, condition);
                } else {
                    self.leave_out(&state, Bound::BranchRepeats(repeats), start)?;
                }
            }
            Question::Limit(condition, bound) => {
                self.summary.bounds.insert(bound);
                self.follow(state, &[condition]);
            }
            Question::Value(word) => {
                let pivot = find_pivot(word, FEW_VALUES, &mut state.path, &mut self.prover.terms);
                let values = all_values(pivot, FEW_VALUES, &mut state.path, &self.prover.terms);
                let values = match (values, self.level) {
                    (Some(values), _) => values,
                    (None, Some(level)) => self.some_values(pivot, level, &mut state, start),
                    (None, None) => {
                        return self.leave_out(&state, Bound::Values(Vec::new()), start);
                    }
                };
                self.split_on_values(&state, pivot, &values);
            }
            Question::CodeOffset(word) => {
                let terms = &mut self.prover.terms;
                let pivot = find_pivot(word, FEW_CODE_OFFSETS, &mut state.path, terms);
                match all_values(pivot, FEW_CODE_OFFSETS, &mut state.path, terms) {
                    Some(values) => self.split_on_values(&state, pivot, &values),
                    None => self.give_up(
                        &state,
                        undecided("it uses an unknown offset in its code"),
                        start,
                    )?,
                }
            }
            Question::OutOfTime => return Err(Failure::Exhausted),
            Question::Unsupported(reason) => self.give_up(&state, undecided(reason), start)?,
        }
        Ok(())
    }

    /// Drops a path. With malformed arguments that must not hide a check that only one build has.
    fn leave_out(&mut self, state: &State, bound: Bound, start: &Start) -> Result<(), Failure> {
        if self.level.is_none() && state.machines.iter().any(Machine::has_ended) {
            return self.give_up(
                state,
                undecided("only one build rejects some arguments"),
                start,
            );
        }
        self.summary.bounds.insert(bound);
        Ok(())
    }

    pub(super) fn split_on(&mut self, state: State, condition: Term) {
        let negation = self.prover.terms.not(condition);
        self.follow(state.clone(), &[condition]);
        self.follow(state, &[negation]);
    }

    fn split_on_values(&mut self, state: &State, pivot: Term, values: &[U256]) {
        for &value in values.iter().rev() {
            let value = self.prover.terms.constant(value);
            let has_value = self.prover.terms.apply(Opcode::Eq, &[pivot, value]);
            self.follow(state.clone(), &[has_value]);
        }
    }

    /// The values that the level has for a word that has too many. This adds a bound.
    fn some_values(
        &mut self,
        pivot: Term,
        level: &Level,
        state: &mut State,
        start: &Start,
    ) -> Vec<U256> {
        let (bound, numbers) = candidates(&self.prover.terms.node(pivot), level, state, start);
        let range = state.path.range(pivot, &self.prover.terms);
        let mut values: Vec<U256> = numbers.into_iter().map(U256::from).collect();
        if matches!(bound, Bound::Values(_)) {
            let above = values
                .iter()
                .filter_map(|&value| range.min.checked_add(value));
            values.extend(above.collect::<Vec<U256>>());
        }
        self.summary.bounds.insert(bound);
        values.retain(|&value| range.contains(value));
        values.push(range.min);
        values.sort_unstable();
        values.dedup();
        values
    }
}

fn candidates(pivot: &Node, level: &Level, state: &State, start: &Start) -> (Bound, Vec<usize>) {
    match *pivot {
        Node::Input(Symbol::AnswerSize(transaction, call), _)
            if transaction == start.calldata.transaction =>
        {
            let expected = state.messages[call].expected_size;
            let bound = Bound::AnswerSizes(level.answer_sizes.to_vec());
            (bound, [level.answer_sizes, &[expected]].concat())
        }
        Node::Input(Symbol::Environment(_, Opcode::CallDataSize), _) => {
            match start.calldata.standard_size() {
                0 => {
                    let sizes = level.byte_lengths.to_vec();
                    (Bound::CalldataSize(sizes.clone()), sizes)
                }
                size => {
                    let shorter = [1, WORD]
                        .into_iter()
                        .filter_map(|missing| size.checked_sub(missing));
                    (
                        Bound::NearStandardSize,
                        shorter.chain([size, size + WORD]).collect(),
                    )
                }
            }
        }
        _ => (Bound::Values(level.values.to_vec()), level.values.to_vec()),
    }
}

fn all_values(word: Term, limit: usize, path: &mut Path, terms: &Terms) -> Option<Vec<U256>> {
    let range = path.range(word, terms);
    let spread: usize = (range.max - range.min).saturating_to();
    (spread < limit).then(|| {
        (0..=spread)
            .map(|step| range.min + U256::from(step))
            .collect()
    })
}

/// The part of a word on which to split: the length in `128 + 32 * length`, for example. Any part
/// would be sound.
fn find_pivot(word: Term, few: usize, path: &mut Path, terms: &mut Terms) -> Term {
    let node = terms.node(word);
    let has_few_values = all_values(word, few, path, terms).is_some();
    let inner = match &*node {
        Node::Sum(sum) => sum.parts[0].0,
        Node::Concat(_, slices) => {
            let slice = slices[0];
            let bits = terms.extract(slice.source, slice.from, slice.width);
            let is_field = match *terms.node(slice.source) {
                Node::Input(symbol, _) => symbol.width() == 256,
                Node::Hash(_) => true,
                _ => false,
            };
            match bits == word {
                true if is_field || has_few_values => return word,
                true => slice.source,
                false => bits,
            }
        }

        // An entry of a table is split on its index.
        Node::Operation(_, operands) if !has_few_values => {
            let unknown = operands
                .iter()
                .find(|&&operand| terms.value(operand).is_none());
            let index = find_pivot(*unknown.unwrap_or(&Term::ZERO), few, path, terms);
            match all_values(index, few, path, terms) {
                Some(_) => index,
                None => word,
            }
        }
        _ => word,
    };
    // A part whose value is known already cannot help.
    if inner == word || all_values(inner, 1, path, terms).is_some() {
        return word;
    }
    find_pivot(inner, few, path, terms)
}
