//! Upper bounds on the gas of a call, as formulas, from the final bytecode.
//!
//! The code becomes a graph in which each internal call has its own copy of the callee. One walk over it follows
//! every word as a sum of unknowns, and keeps what each branch proves of those sums. Where ways meet, the dearer
//! counts. A loop costs its rounds times its dearest round, and its rounds are bounded by what its tests prove.
//!
//! A bound holds for any call that does not end in an exceptional halt, which takes all the gas that it is given.
//! It takes the lengths and offsets in calldata to be below 2^64, and a loop to run fewer than 2^32 rounds.

mod arithmetic;
mod bounds;
mod calldata;
mod code;
mod facts;
mod formula;
mod graph;
mod loops;
mod memory;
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
use ferrosol_source::Sources;
pub use formula::{Bound, Formula, GasFormulas, LineCost, Place, Symbol, SymbolKind, Term, Unbounded, Unit};
pub use prices::Tariff;

use crate::code::Code;
use crate::graph::Graph;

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
    /// The value that starts so many bits from the low end of a slot: a variable, or the length of one.
    fn stored(&self, slot: U256, shift: usize) -> Option<String>;
    fn immutable(&self, symbol: SymbolId) -> String;
}

/// One piece of bytecode, ready for questions about its entries.
pub struct Analysis<'a> {
    code: Code,
    graph: Graph,
    evm_version: EvmVersion,
    names: &'a dyn Names,
    tariff: Tariff<'a>,
}

impl<'a> Analysis<'a> {
    pub fn new(bytecode: &Bytecode, evm_version: EvmVersion, names: &'a dyn Names, tariff: Tariff<'a>) -> Self {
        let code = Code::new(bytecode);
        Analysis { graph: Graph::new(&code), code, evm_version, names, tariff }
    }

    /// `by_line` asks for [`Formula::lines`].
    pub fn bound(&self, entry: Entry, by_line: bool) -> Bound {
        walk::Walk::new(self, entry, by_line).run()
    }
}
