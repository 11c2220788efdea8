//! Upper bounds on the gas of a call, as formulas, derived from the final bytecode.
//!
//! ```text
//! distribute(address[],uint256)    23863 + 22261·receivers.length
//! ```
//!
//! The analysis is an abstract interpretation. A good order in which to read it is:
//!
//! 1. `code` decodes the bytecode, and `graph` recovers its functions and their control flow.
//! 2. `prover` represents each word as a linear sum of unknowns, called *atoms*, and proves
//!    inequalities between sums from the conditions of branches, called *facts*.
//! 3. `state` and `memory` hold what is known on one path.
//! 4. `walk` runs all paths of an entry point and adds up their gas. Where paths join, the more
//!    expensive one counts. A loop costs its iterations times its most expensive iteration.
//! 5. Gas is a `polynomial` in `variables`, which stand for values that have `names` in the source.
//!    `formula` is the form in which it is written out.
//!
//! All work counts against a `budget` that is linear in the size of the code. An entry point is
//! first walked with every callee in its caller's state, which gives the tightest bound. If that
//! takes too many steps, it is walked again with a summary of each large function. If that does
//! too, it has no bound.
//!
//! A bound holds for any call that does not end in an exceptional halt, which takes all the gas
//! that it is given. It assumes that the lengths and offsets in calldata are below 2^64, and that a
//! loop runs fewer than 2^32 iterations.

mod budget;
mod calldata;
mod code;
mod entry;
mod formula;
mod graph;
mod memory;
mod names;
mod polynomial;
mod prices;
mod prover;
mod site;
mod state;
mod variables;
mod walk;

use ferrosol_evm::Bytecode;
use ferrosol_ir::EvmVersion;
use ferrosol_source::{FileId, Sources, Span};
use oxc_index::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::budget::StepPool;
use crate::code::DecodedCode;
pub use crate::entry::{AbiShape, EntryPoint};
use crate::formula::UnboundedReason;
pub use crate::formula::{
    Bound, Formula, GasFormulas, LineCost, Place, Symbol, SymbolKind, Term, Unbounded, Unit,
};
use crate::graph::{FunctionId, RecoveredFunction};
pub use crate::names::{SlotField, SourceNames};
pub use crate::prices::GasSchedule;
use crate::site::Site;
use crate::walk::{CallStrategy, GuessCache, SummaryCache, Walk, WalkError};

/// One piece of bytecode, prepared for questions about its entry points.
pub struct GasAnalysis<'a> {
    code: DecodedCode,
    functions: IndexVec<FunctionId, RecoveredFunction>,
    summaries: SummaryCache,
    loop_guesses: GuessCache,
    /// The steps for the first attempt at each entry point, with [`CallStrategy::WalkAll`].
    first_attempts: StepPool,
    /// The steps for second attempts, with [`CallStrategy::SummarizeLarge`].
    second_attempts: StepPool,
    evm_version: EvmVersion,
    names: &'a dyn SourceNames,
    /// How each file of the code is written within the name of a symbol.
    file_names: FxHashMap<FileId, &'a str>,
    schedule: GasSchedule<'a>,
    /// Whether formulas include the gas of each line.
    by_line: bool,
}

impl<'a> GasAnalysis<'a> {
    /// Decodes the code and recovers its functions. `by_line` asks for [`Formula::lines`].
    pub fn new(
        bytecode: &Bytecode,
        evm_version: EvmVersion,
        names: &'a dyn SourceNames,
        schedule: GasSchedule<'a>,
        by_line: bool,
    ) -> Self {
        let code = DecodedCode::new(bytecode);
        GasAnalysis {
            functions: graph::recover_functions(&code),
            summaries: SummaryCache::default(),
            loop_guesses: GuessCache::default(),
            first_attempts: StepPool::new(code.instructions.len()),
            second_attempts: StepPool::new(code.instructions.len()),
            file_names: short_file_names(&code, names.sources()),
            code,
            evm_version,
            names,
            schedule,
            by_line,
        }
    }

    /// Bounds the gas of an entry point. All entry points share a budget, so they must be asked for
    /// in the same order to get the same answers.
    pub fn bound(&self, entry: EntryPoint) -> Bound {
        let mut result = self.walk(entry, CallStrategy::WalkAll, &self.first_attempts);
        if result
            .as_ref()
            .is_err_and(|error| error.reason == UnboundedReason::TooComplex)
        {
            result = self.walk(entry, CallStrategy::SummarizeLarge, &self.second_attempts);
        }
        match result {
            Ok(formula) => Bound::Formula(formula),
            Err(error) => Bound::Unbounded(Unbounded {
                reason: error.reason.message().to_owned(),
                place: self.place(error.site),
            }),
        }
    }

    fn walk(
        &self,
        entry: EntryPoint,
        strategy: CallStrategy,
        pool: &StepPool,
    ) -> Result<Formula, WalkError> {
        let budget = pool.offer();
        let result = Walk::new(self, FunctionId::ROOT, entry, strategy, &budget).run();
        pool.deduct(&budget);
        result
    }

    /// The line on which a span starts, counted from one.
    fn line_number(&self, span: Span) -> usize {
        self.names.sources()[span.file].position(span.start).line + 1
    }

    fn place(&self, site: Site) -> Option<Place> {
        let Site::At(span) = site else {
            return None;
        };
        Some(Place {
            file: self.names.sources()[span.file].name.to_owned(),
            line: self.line_number(span),
        })
    }
}

/// Names each file of the code without its folders, unless another would then have the same name.
fn short_file_names<'s>(code: &DecodedCode, sources: &'s Sources) -> FxHashMap<FileId, &'s str> {
    let spans = code.instructions.iter().map(|decoded| decoded.span);
    let files: FxHashSet<FileId> = spans
        .filter(|span| !span.is_none())
        .map(|span| span.file)
        .collect();
    let base_name = |file: FileId| sources[file].name.rsplit('/').next().unwrap_or_default();

    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for &file in &files {
        *counts.entry(base_name(file)).or_default() += 1;
    }
    let mut names = FxHashMap::default();
    for file in files {
        let is_unique = counts[base_name(file)] == 1;
        names.insert(
            file,
            if is_unique {
                base_name(file)
            } else {
                sources[file].name
            },
        );
    }
    names
}
