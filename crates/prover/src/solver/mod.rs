//! Asks an SMT solver whether conditions can all hold, and remembers those that cannot.

mod bit_vectors;
mod integers;
mod script;
#[cfg(test)]
mod tests;

use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use ferrosol_smt::{CoreOrModel, Question};
use rustc_hash::FxHashSet;

use self::bit_vectors::BitVectors;
use self::integers::Integers;
use self::script::{condition_name, encode, word_name};
use crate::counterexample::Assignment;
use crate::term::{Node, Term, Terms};
use crate::trace::trace;

/// How much of the EVM's arithmetic a question keeps. The rest is left as unknown functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Precision {
    /// Sums, slices and comparisons.
    Linear,
    /// Those and all operations on bits.
    Bitwise,
    /// All but powers and hashes.
    Exact,
}

/// One question must not take the time of a whole proof.
const QUERY_TIME: Duration = Duration::from_secs(8);

pub(crate) enum Answer {
    Impossible,
    /// The values may be wrong for hashes, and for operations that were left uninterpreted.
    Possible(Assignment),
    Unknown,
}

pub(crate) struct Solver {
    process: ferrosol_smt::Solver,
    /// Sets of conditions that cannot all hold. One of them often settles hundreds of paths.
    cores: Vec<Vec<Term>>,
}

impl Solver {
    pub(crate) fn start(program: &Path) -> io::Result<Solver> {
        Ok(Solver {
            process: ferrosol_smt::Solver::start(program)?,
            cores: Vec::new(),
        })
    }

    /// Whether an earlier answer shows that these conditions cannot all hold.
    pub(crate) fn has_refuted(&self, conditions: &[Term]) -> bool {
        if self.cores.is_empty() {
            return false;
        }
        let conditions: FxHashSet<&Term> = conditions.iter().collect();
        let mut cores = self.cores.iter();
        cores.any(|core| core.iter().all(|condition| conditions.contains(condition)))
    }

    pub(crate) fn check(
        &mut self,
        conditions: &[Term],
        precision: Precision,
        terms: &Terms,
        deadline: Instant,
    ) -> io::Result<Answer> {
        let subterms = terms.subterms(conditions.iter().copied());
        let mut inputs = subterms.clone();
        inputs.retain(|&term| matches!(*terms.node(term), Node::Input(..)));
        let question = Question {
            script: match precision {
                Precision::Linear => encode(Integers::new(&subterms, terms), &subterms, terms),
                Precision::Bitwise => encode(BitVectors { multiplies: false }, &subterms, terms),
                Precision::Exact => encode(BitVectors { multiplies: true }, &subterms, terms),
            },
            assumptions: conditions
                .iter()
                .map(|&term| condition_name(term))
                .collect(),
            wanted: inputs.iter().map(|&term| word_name(term)).collect(),
        };

        let started = Instant::now();
        let deadline = deadline.min(started + QUERY_TIME);
        let answer = self.process.check_assuming(&question, deadline)?;
        trace!(
            "the solver took {:?} for {} terms at {precision:?} precision",
            started.elapsed(),
            subterms.len()
        );
        Ok(match answer {
            Some(CoreOrModel::Core(core)) => {
                let core: Vec<Term> = core.into_iter().map(|index| conditions[index]).collect();
                trace!("these cannot all hold:{}", terms.show_list(&core));
                self.cores.push(core);
                Answer::Impossible
            }
            Some(CoreOrModel::Model(values)) => {
                Answer::Possible(inputs.into_iter().zip(values).collect())
            }
            None => Answer::Unknown,
        })
    }
}
