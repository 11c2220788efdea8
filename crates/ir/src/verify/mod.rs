//! The verifier. It checks what every pass needs and must keep, in the blocks that the entry
//! reaches:
//!
//! - The graph is reducible, and nothing jumps to the entry.
//! - Each value is defined once, where its entry in the table says, and that place dominates its
//!   uses.
//! - Operations, calls, edges and returns have the right numbers of operands and results.
//! - An operation that halts ends its block, and the cases of a switch are distinct.
//! - At the word level, no semantic operation is left.

mod program;

use std::fmt;

use ferrosol_source::Span;
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use crate::arity::Arity;
use crate::text::{FunctionNames, Listing};
use crate::{
    Block, Cfg, Dominators, Edge, FuncId, Function, Inst, Op, Opcode, Origin, Terminator, Value,
    ValueDef,
};

/// Which operations may appear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// All operations.
    Semantic,
    /// Only those that the back end knows: see [`Op::is_semantic`].
    Word,
}

/// The first rule that the verifier has found broken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    /// The name of the function.
    pub function: String,
    /// The block and its line, as [`crate::text::print_function`] shows them.
    pub place: String,
    /// What is wrong there.
    pub message: String,
    /// The source text of that line.
    pub span: Span,
}

impl VerifyError {
    fn new(
        function: &Function,
        place: String,
        message: impl Into<String>,
        span: Span,
    ) -> VerifyError {
        VerifyError {
            function: function.name.to_string(),
            place,
            message: message.into(),
            span,
        }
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

/// Checks a set of functions, and the calls between them.
pub fn verify(functions: &IndexVec<FuncId, Function>, level: Level) -> Result<(), VerifyError> {
    let signature = |id: FuncId| {
        let callee = functions.get(id)?;
        Some(Arity::new(callee.parameters().len(), callee.result_count))
    };
    for function in functions {
        if let Some(missing) = function.callees().find(|&callee| callee >= functions.len()) {
            let message = format!("the callee {missing:?} does not exist");
            return Err(VerifyError::new(
                function,
                "a call".to_owned(),
                message,
                function.span,
            ));
        }
        verify_function(function, level, signature)?;
    }
    Ok(())
}

/// Checks one function. A call is checked against its callee only if `signature` knows that callee.
pub fn verify_function(
    function: &Function,
    level: Level,
    signature: impl Fn(FuncId) -> Option<Arity>,
) -> Result<(), VerifyError> {
    let cfg = Cfg::new(function);
    let mut verifier = Verifier {
        function,
        level,
        signature: &signature,
        cfg: &cfg,
        dominators: Dominators::new(&cfg),
        defining_block: index_vec![None; function.values.len()],
    };
    // In reverse postorder, a definition comes before all that it dominates.
    for &block in &cfg.reverse_postorder {
        verifier.check_block(block)?;
    }
    Ok(())
}

/// The line of a block at which a rule is broken.
enum BlockLine {
    Label,
    Inst(Inst),
    Terminator,
}

/// A broken rule. It becomes text only when it is reported, since that needs the values numbered.
enum Violation {
    /// A value, and the rest of a sentence about it.
    Value(Value, &'static str),
    /// There is a wrong number of something.
    Count { what: &'static str, expected: usize },
    /// A whole message.
    Other(&'static str),
}

fn require(condition: bool, message: &'static str) -> Result<(), Violation> {
    if condition {
        Ok(())
    } else {
        Err(Violation::Other(message))
    }
}

fn require_count(what: &'static str, expected: usize, found: usize) -> Result<(), Violation> {
    if expected == found {
        Ok(())
    } else {
        Err(Violation::Count { what, expected })
    }
}

struct Verifier<'a> {
    function: &'a Function,
    level: Level,
    signature: &'a dyn Fn(FuncId) -> Option<Arity>,
    cfg: &'a Cfg,
    dominators: Dominators,
    /// For each value whose definition has been passed, the block of that definition.
    defining_block: IndexVec<Value, Option<Block>>,
}

impl Verifier<'_> {
    fn check_block(&mut self, block: Block) -> Result<(), VerifyError> {
        let function = self.function;
        let data = &function.blocks[block];
        for &parameter in &data.params {
            self.define(parameter, ValueDef::Parameter(block), block)
                .map_err(|violation| describe(function, block, BlockLine::Label, violation))?;
        }
        for (index, &inst) in data.insts.iter().enumerate() {
            let may_halt =
                index + 1 == data.insts.len() && data.terminator == Terminator::Unreachable;
            self.check_inst(block, inst, may_halt)
                .map_err(|violation| describe(function, block, BlockLine::Inst(inst), violation))?;
        }
        self.check_terminator(block)
            .map_err(|violation| describe(function, block, BlockLine::Terminator, violation))
    }

    fn check_inst(&mut self, block: Block, id: Inst, may_halt: bool) -> Result<(), Violation> {
        let inst = &self.function.insts[id];
        let arity = match inst.op {
            Op::Call(callee) => (self.signature)(callee),
            op => op.arity(),
        };
        if let Some(arity) = arity {
            require_count("operands", arity.operands, inst.args.len())?;
            require_count("results", arity.results, inst.results.len())?;
        }

        let is_reserved = matches!(
            inst.op,
            Op::Evm(Opcode::Jump | Opcode::JumpI | Opcode::JumpDest | Opcode::Pop)
        );
        require(!is_reserved, "the opcode belongs to the back end")?;
        require(
            may_halt || !inst.op.halts(),
            "it halts, so only `unreachable` may follow",
        )?;
        let fits_level = self.level == Level::Semantic || !inst.op.is_semantic();
        require(fits_level, "it is not at the word level")?;
        self.check_origin(inst.origin)?;

        for &arg in &inst.args {
            self.check_use(arg, block)?;
        }
        for result in inst.results.iter() {
            self.define(result, ValueDef::Result(id), block)?;
        }
        Ok(())
    }

    fn check_terminator(&self, block: Block) -> Result<(), Violation> {
        let data = &self.function.blocks[block];
        for edge in data.terminator.edges() {
            self.check_edge(block, edge)?;
        }
        match &data.terminator {
            Terminator::Return(values) => {
                require_count("results", self.function.result_count, values.len())?;
            }
            Terminator::Switch { cases, edges, .. } => {
                require_count("edges", cases.len() + 1, edges.len())?;
                let distinct: FxHashSet<_> = cases.iter().collect();
                require(distinct.len() == cases.len(), "a case is repeated")?;
            }
            _ => {}
        }
        self.check_origin(data.origin)?;
        for value in data.terminator.uses() {
            self.check_use(value, block)?;
        }
        Ok(())
    }

    fn check_edge(&self, source: Block, edge: &Edge) -> Result<(), Violation> {
        require(edge.target != Block::ENTRY, "it jumps to the entry")?;
        let parameter_count = self.function.blocks[edge.target].params.len();
        require_count("arguments on an edge", parameter_count, edge.args.len())?;
        // A graph is reducible if the target of each backward edge dominates its source.
        if self.cfg.is_back_edge(source, edge.target) {
            let is_natural_loop = self.dominators.dominates(edge.target, source);
            require(
                is_natural_loop,
                "it closes a loop that has more than one entry",
            )?;
        }
        Ok(())
    }

    fn check_origin(&self, origin: Origin) -> Result<(), Violation> {
        require(
            origin.site < self.function.sites.len(),
            "its inlining site is not of this function",
        )
    }

    fn define(
        &mut self,
        value: Value,
        definition: ValueDef,
        block: Block,
    ) -> Result<(), Violation> {
        if self.function.values.get(value) != Some(&definition) {
            return Err(Violation::Value(value, "is recorded as defined elsewhere"));
        }
        if self.defining_block[value].replace(block).is_some() {
            return Err(Violation::Value(value, "is defined twice"));
        }
        Ok(())
    }

    fn check_use(&self, value: Value, block: Block) -> Result<(), Violation> {
        match self.defining_block.get(value) {
            Some(&Some(defining)) if self.dominators.dominates(defining, block) => Ok(()),
            Some(None) if self.function.is_constant(value) => Ok(()),
            _ => Err(Violation::Value(
                value,
                "is not defined on every path to here",
            )),
        }
    }
}

/// Makes an error that quotes the line at which a rule is broken.
fn describe(
    function: &Function,
    block: Block,
    line: BlockLine,
    violation: Violation,
) -> VerifyError {
    let callees = FunctionNames::default();
    let listing = Listing::new(function, &callees);
    let data = &function.blocks[block];
    let (text, origin) = match line {
        BlockLine::Label => (listing.label(block, &data.params), data.origin),
        BlockLine::Inst(id) => {
            let inst = &function.insts[id];
            (listing.inst(inst).to_string(), inst.origin)
        }
        BlockLine::Terminator => (listing.terminator(&data.terminator), data.origin),
    };
    let message = match violation {
        Violation::Value(value, predicate) => format!("{} {predicate}", listing.value(value)),
        Violation::Count { what, expected } => format!("the number of {what} must be {expected}"),
        Violation::Other(message) => message.to_owned(),
    };
    let place = format!("{} `{text}`", listing.label(block, &[]));
    VerifyError::new(function, place, message, origin.span)
}
