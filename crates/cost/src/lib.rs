//! Upper bounds on the gas of a call, as formulas, from the final bytecode.
//!
//! The code is split into functions, each with its control-flow graph. A walk from the start follows every word as a
//! sum of unknowns, and keeps what each branch proves of those sums. Where paths meet, the more expensive one counts.
//! A loop's bound is its number of rounds times the cost of its most expensive round, and the rounds are bounded by
//! what its tests prove.
//!
//! All work is counted against a budget that is linear in the size of the code. An entry point is first walked with
//! every callee in its caller's state, which gives the tightest bound. If that takes too many steps, it is walked again
//! with a summary of each function, made once for the whole code. If that does too, it has no bound.
//!
//! A bound holds for any call that does not end in an exceptional halt, which takes all the gas that it is given.
//! It takes the lengths and offsets in calldata to be below 2^64, and a loop to run fewer than 2^32 rounds.

mod arithmetic;
mod bounds;
mod budget;
mod calldata;
mod calls;
mod code;
mod endings;
mod fact_lists;
mod facts;
mod formula;
mod frame;
mod graph;
mod lines;
mod loops;
mod memory;
mod names;
mod polynomial;
mod prices;
mod shrinking;
mod state;
mod step;
mod symbols;
mod walk;
mod words;

pub use calldata::Shape;
use ferrosol_evm::Bytecode;
use ferrosol_ir::{EvmVersion, SymbolId, U256};
use ferrosol_source::{FileId, Sources, Span};
pub use formula::{
    Bound, Formula, GasFormulas, LineCost, Place, Symbol, SymbolKind, Term, Unbounded, Unit,
};
pub use names::Field;
use oxc_index::IndexVec;
pub use prices::GasSchedule;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::budget::Pool;
use crate::calls::{Inlining, Summaries};
use crate::code::{Code, Site};
use crate::formula::Reason;
use crate::graph::{Function, FunctionId};
use crate::loops::Precedents;
use crate::walk::{Failure, Walk};

/// What is known of the calldata.
#[derive(Clone, Copy, Debug)]
pub enum Entry<'e> {
    /// The selector, and then parameters as in a [`Shape::Tuple`].
    Function(u32, &'e Shape),
    /// It starts with none of these selectors.
    Fallback(&'e [u32]),
    Empty,
    Creation,
}

/// The user's names for what the code reads.
pub trait Names {
    fn sources(&self) -> &Sources<'_>;
    /// The variable, or the length of one, that is this field of a slot or holds it as a part.
    fn stored(&self, slot: U256, field: Field) -> Option<String>;
    fn immutable(&self, symbol: SymbolId) -> String;
    fn is_state_variable(&self, name: &str) -> bool;
}

/// One piece of bytecode, ready for questions about its entries.
pub struct Analysis<'a> {
    code: Code,
    functions: IndexVec<FunctionId, Function>,
    summaries: Summaries,
    precedents: Precedents,
    inlining_pool: Pool,
    summarizing_pool: Pool,
    evm_version: EvmVersion,
    names: &'a dyn Names,
    /// How each file of the code is written within a name.
    file_names: FxHashMap<FileId, &'a str>,
    tariff: GasSchedule<'a>,
    by_line: bool,
}

impl<'a> Analysis<'a> {
    /// `by_line` asks for [`Formula::lines`].
    pub fn new(
        bytecode: &Bytecode,
        evm_version: EvmVersion,
        names: &'a dyn Names,
        tariff: GasSchedule<'a>,
        by_line: bool,
    ) -> Self {
        let code = Code::new(bytecode);
        Analysis {
            functions: graph::functions(&code),
            summaries: Summaries::default(),
            precedents: Precedents::default(),
            inlining_pool: Pool::new(code.instructions.len()),
            summarizing_pool: Pool::new(code.instructions.len()),
            file_names: file_names(&code, names.sources()),
            code,
            evm_version,
            names,
            tariff,
            by_line,
        }
    }

    /// The entries share a budget, so for the same answers they must be asked for in the same order.
    pub fn bound(&self, entry: Entry) -> Bound {
        let mut result = self.walk(entry, Inlining::All, &self.inlining_pool);
        if let Err(Failure {
            reason: Reason::TooComplex,
            ..
        }) = result
        {
            result = self.walk(entry, Inlining::Small, &self.summarizing_pool);
        }
        match result {
            Ok(formula) => Bound::Formula(formula),
            Err(Failure { reason, site }) => Bound::Unbounded(Unbounded {
                reason: reason.text().to_owned(),
                place: self.place(site),
            }),
        }
    }

    fn walk(&self, entry: Entry, inlining: Inlining, pool: &Pool) -> Result<Formula, Failure> {
        let budget = pool.offer();
        let result = Walk::new(self, FunctionId::ROOT, entry, inlining, &budget).run();
        pool.deduct(&budget);
        result
    }

    /// From one.
    fn line(&self, span: Span) -> usize {
        self.names.sources()[span.file].position(span.start).line + 1
    }

    fn place(&self, site: Site) -> Option<Place> {
        let Site::At(span) = site else { return None };
        Some(Place {
            file: self.names.sources()[span.file].name.to_owned(),
            line: self.line(span),
        })
    }
}

/// A file goes without its folders, unless another file of the code would then have the same name.
fn file_names<'s>(code: &Code, sources: &'s Sources) -> FxHashMap<FileId, &'s str> {
    let spans = code.instructions.iter().map(|instruction| instruction.span);
    let files: FxHashSet<FileId> = spans
        .filter(|span| !span.is_none())
        .map(|span| span.file)
        .collect();
    let short = |file: FileId| sources[file].name.rsplit('/').next().unwrap_or_default();
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    for &file in &files {
        *counts.entry(short(file)).or_default() += 1;
    }
    let name = |file: FileId| {
        if counts[short(file)] == 1 {
            short(file)
        } else {
            sources[file].name
        }
    };
    files.into_iter().map(|file| (file, name(file))).collect()
}
