//! Checks what every pass needs and must keep, in the blocks that the entry reaches:
//!
//! - The graph is reducible, and nothing jumps to the entry.
//! - Each value is defined once, where its table entry says, and that place dominates its uses.
//! - Operations, calls, edges and returns have the right numbers of operands and results.
//! - An operation that halts ends its block, and the cases of a switch are distinct.
//! - At the word level, no semantic operation is left.

use std::fmt;

use ferrosol_source::Span;
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use crate::text::{FunctionNames, Listing};
use crate::{
    Block, Cfg, Dominators, FuncId, Function, Inst, Op, Opcode, Origin, Terminator, Value, ValueDef,
};

/// Which operations may appear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Semantic,
    Word,
}

/// The numbers of a function's parameters and results.
pub type Signature = (usize, usize);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    pub function: String,
    /// The block and its line, as [`crate::text::print_function`] shows them.
    pub place: String,
    pub message: String,
    pub span: Span,
}

pub fn verify(functions: &IndexVec<FuncId, Function>, level: Level) -> Result<(), VerifyError> {
    let signature = |id| {
        functions
            .get(id)
            .map(|callee: &Function| (callee.parameters().len(), callee.result_count))
    };
    functions.iter().try_for_each(|function| {
        if let Some(missing) = function
            .callees()
            .find(|&callee| signature(callee).is_none())
        {
            let message = format!("the callee {missing:?} does not exist");
            return Err(VerifyError {
                function: function.name.to_string(),
                place: "a call".to_owned(),
                message,
                span: function.span,
            });
        }
        verify_function(function, level, signature)
    })
}

/// Calls to a function whose `signature` is `None` are not checked against it.
pub fn verify_function(
    function: &Function,
    level: Level,
    signature: impl Fn(FuncId) -> Option<Signature>,
) -> Result<(), VerifyError> {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let defined_in = index_vec![None; function.values.len()];
    let mut verifier = Verifier {
        function,
        level,
        signature: &signature,
        cfg: &cfg,
        dominators,
        defined_in,
    };
    // In reverse postorder a definition comes before all that it dominates.
    for &block in &cfg.order {
        verifier
            .block(block)
            .map_err(|(place, fault)| describe(function, block, place, fault))?;
    }
    Ok(())
}

enum Place {
    Label,
    Inst(Inst),
    Terminator,
}

enum Fault {
    Of(Value, &'static str),
    Count(&'static str, usize),
    Plain(&'static str),
}

fn require(holds: bool, message: &'static str) -> Result<(), Fault> {
    if holds {
        Ok(())
    } else {
        Err(Fault::Plain(message))
    }
}

fn require_count(what: &'static str, expected: usize, found: usize) -> Result<(), Fault> {
    if expected == found {
        Ok(())
    } else {
        Err(Fault::Count(what, expected))
    }
}

struct Verifier<'a> {
    function: &'a Function,
    level: Level,
    signature: &'a dyn Fn(FuncId) -> Option<Signature>,
    cfg: &'a Cfg,
    dominators: Dominators,
    defined_in: IndexVec<Value, Option<Block>>,
}

impl Verifier<'_> {
    fn block(&mut self, block: Block) -> Result<(), (Place, Fault)> {
        let data = &self.function.blocks[block];
        for &parameter in &data.params {
            self.define(parameter, ValueDef::Parameter(block), block)
                .map_err(|fault| (Place::Label, fault))?;
        }
        for (index, &inst) in data.insts.iter().enumerate() {
            let may_halt =
                index + 1 == data.insts.len() && data.terminator == Terminator::Unreachable;
            self.inst(block, inst, may_halt)
                .map_err(|fault| (Place::Inst(inst), fault))?;
        }
        self.terminator(block)
            .map_err(|fault| (Place::Terminator, fault))
    }

    fn inst(&mut self, block: Block, inst: Inst, may_halt: bool) -> Result<(), Fault> {
        let data = &self.function.insts[inst];
        let arity = if let Op::Call(callee) = data.op {
            (self.signature)(callee)
        } else {
            data.op.arity()
        };
        if let Some((operands, results)) = arity {
            require_count("operands", operands, data.args.len())?;
            require_count("results", results, data.results.len())?;
        }
        let moves = matches!(
            data.op,
            Op::Evm(Opcode::Jump | Opcode::JumpI | Opcode::JumpDest | Opcode::Pop)
        );
        require(!moves, "the opcode belongs to the back end")?;
        require(
            may_halt || !data.op.halts(),
            "it halts, so only `unreachable` may follow",
        )?;
        require(
            self.level == Level::Semantic || !data.op.is_semantic(),
            "it is not at the word level",
        )?;
        self.origin(data.origin)?;
        data.args
            .iter()
            .try_for_each(|&arg| self.usable(arg, block))?;
        data.results
            .iter()
            .try_for_each(|result| self.define(result, ValueDef::Result(inst), block))
    }

    fn terminator(&self, block: Block) -> Result<(), Fault> {
        let terminator = &self.function.blocks[block].terminator;
        for edge in terminator.edges() {
            require(edge.target != Block::ENTRY, "it jumps to the entry")?;
            require_count(
                "arguments on an edge",
                self.function.blocks[edge.target].params.len(),
                edge.args.len(),
            )?;
            let natural = !self.cfg.is_back_edge(block, edge.target)
                || self.dominators.dominates(edge.target, block);
            require(natural, "it closes a loop that has more than one entry")?;
        }
        match terminator {
            Terminator::Return(values) => {
                require_count("results", self.function.result_count, values.len())?
            }
            Terminator::Switch { cases, edges, .. } => {
                require_count("edges", cases.len() + 1, edges.len())?;
                require(
                    cases.iter().collect::<FxHashSet<_>>().len() == cases.len(),
                    "a case is repeated",
                )?;
            }
            _ => {}
        }
        self.origin(self.function.blocks[block].origin)?;
        terminator
            .uses()
            .try_for_each(|value| self.usable(value, block))
    }

    fn origin(&self, origin: Origin) -> Result<(), Fault> {
        require(
            self.function.sites.get(origin.site).is_some(),
            "its inlining site is not of this function",
        )
    }

    fn define(&mut self, value: Value, definition: ValueDef, block: Block) -> Result<(), Fault> {
        if self.function.values.get(value) != Some(&definition) {
            return Err(Fault::Of(value, "is recorded as defined elsewhere"));
        }
        self.defined_in[value]
            .replace(block)
            .map_or(Ok(()), |_| Err(Fault::Of(value, "is defined twice")))
    }

    fn usable(&self, value: Value, block: Block) -> Result<(), Fault> {
        match self.defined_in.get(value) {
            Some(&Some(home)) if self.dominators.dominates(home, block) => Ok(()),
            Some(None) if self.function.is_constant(value) => Ok(()),
            _ => Err(Fault::Of(value, "is not defined on every path to here")),
        }
    }
}

fn describe(function: &Function, block: Block, place: Place, fault: Fault) -> VerifyError {
    let callees = FunctionNames::default();
    let listing = Listing::new(function, &callees);
    let data = &function.blocks[block];
    let (line, origin) = match place {
        Place::Label => (listing.label(block, &data.params), data.origin),
        Place::Inst(inst) => (
            listing.inst(&function.insts[inst]).to_string(),
            function.insts[inst].origin,
        ),
        Place::Terminator => (listing.terminator(&data.terminator), data.origin),
    };
    let message = match fault {
        Fault::Of(value, predicate) => format!("{} {predicate}", listing.value(value)),
        Fault::Count(what, expected) => format!("the number of {what} must be {expected}"),
        Fault::Plain(message) => message.to_owned(),
    };
    VerifyError {
        function: function.name.to_string(),
        place: format!("{} `{line}`", listing.label(block, &[])),
        message,
        span: origin.span,
    }
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "invalid IR in `{}` at {}: {}",
            self.function, self.place, self.message
        )
    }
}

impl std::error::Error for VerifyError {}
