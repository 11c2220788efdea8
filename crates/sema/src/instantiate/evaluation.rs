//! Compile-time evaluation of an expression.
//!
//! This crate has no interpreter. It makes all code that the expression can run concrete, and then
//! calls the [`Evaluate`] callback, which lowers that code to the IR and interprets it.

use ferrosol_source::{Diagnostic, Span, code};
use ferrosol_target::U256;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{CodeUnit, InstantiationError, Instantiator};
use crate::hir::{Expr, FunctionId, FunctionRef, Program, Uses, VariableKind};

/// The maximum length of a chain of evaluations in which each needs the value of the next.
const MAX_EVALUATION_DEPTH: usize = 256;

type FunctionSet = IndexSet<FunctionId, FxBuildHasher>;

/// A request to evaluate an expression. The expression and all code that it reaches are concrete.
pub struct ConstEvalRequest<'q, 'a> {
    /// The expression to evaluate.
    pub expr: &'q Expr<'a>,
    /// Whether its arithmetic is checked, which it is outside `unchecked` blocks.
    pub is_checked: bool,
    /// What the expression itself refers to.
    pub uses: &'q Uses,
    /// All functions that it reaches, directly or not.
    pub functions: &'q FunctionSet,
    /// Those of `functions` that are used as values.
    pub pointers: &'q FunctionSet,
}

/// The result of an evaluation.
pub enum ConstValue {
    /// A value of a value type, in its stack form.
    Word(U256),
    /// A value of any other type.
    Bytes {
        /// The data, in the layout of the `code` location.
        bytes: Vec<u8>,
        /// The number of elements, for a dynamic array.
        length: u32,
    },
}

/// The callback that evaluates an expression, or returns the error that running it has caused.
pub type Evaluate<'e, 'a> = &'e (
        dyn Fn(&Program<'a>, ConstEvalRequest<'_, 'a>) -> Result<ConstValue, Box<Diagnostic>> + Sync
    );

/// The functions that an expression can run.
#[derive(Default)]
struct ReachedFunctions {
    all: FunctionSet,
    /// Those that are used as values.
    pointers: FunctionSet,
}

impl<'a> Instantiator<'_, 'a> {
    /// Evaluates a concrete expression that refers to `uses`.
    pub(super) fn evaluate(
        &mut self,
        expr: &Expr<'a>,
        uses: &Uses,
        is_checked: bool,
    ) -> Result<ConstValue, InstantiationError> {
        if self.has_hit_limit {
            return Err(InstantiationError::ReportedElsewhere);
        }
        if self.evaluation_depth == MAX_EVALUATION_DEPTH {
            let message = format!(
                "Over {MAX_EVALUATION_DEPTH} evaluations wait for one another here. Declare constants before those that use them."
            );
            return Err(InstantiationError::new(
                code::EVALUATION_LIMIT,
                expr.span,
                message,
            ));
        }
        self.evaluation_depth += 1;
        let reached = self.complete_reachable(expr.span, uses);
        self.evaluation_depth -= 1;
        let reached = reached?;

        let request = ConstEvalRequest {
            expr,
            is_checked,
            uses,
            functions: &reached.all,
            pointers: &reached.pointers,
        };
        let result = (self.setup.evaluate)(self.program, request);
        // If one evaluation has used up its budget, each further one could do the same.
        if let Err(error) = &result
            && error.code == Some(code::EVALUATION_LIMIT)
        {
            self.has_hit_limit = true;
        }
        result.map_err(InstantiationError::Unreported)
    }

    /// Makes all code concrete that the expression at `span` reaches through `uses`, breadth first.
    fn complete_reachable(
        &mut self,
        span: Span,
        uses: &Uses,
    ) -> Result<ReachedFunctions, InstantiationError> {
        let mut reached = ReachedFunctions::default();
        let mut queue = IndexSet::<CodeUnit, FxBuildHasher>::default();
        let mut next = 0;
        let mut current_uses = uses;
        let mut current_span = span;
        loop {
            if self.depends_on_contract(current_uses) {
                let message = "This runs code that depends on the contract: on a `virtual` function, a state variable or a contract's code. Use constants and free functions.";
                let failure =
                    InstantiationError::new(code::EVALUATION_INPUT_UNKNOWN, span, message);
                return Err(failure.with_note(current_span, "That code is here."));
            }
            for named in &current_uses.pointers {
                reached.pointers.insert(named.declared());
            }
            for named in current_uses.functions() {
                reached.all.insert(named.declared());
                queue.insert(CodeUnit::Function(named.declared()));
            }
            for &id in &current_uses.variables {
                queue.insert(CodeUnit::Initializer(id));
            }

            let Some(&unit) = queue.get_index(next) else {
                return Ok(reached);
            };
            next += 1;
            self.complete(unit)?;
            current_span = self.span_of(unit);
            current_uses = match unit {
                CodeUnit::Function(id) => &self.program.function_uses[id],
                CodeUnit::Initializer(id) => &self.program.initializer_uses[id],
                CodeUnit::BaseArguments(id) => &self.program.base_argument_uses[id],
            };
        }
    }

    /// Whether code with these uses needs a particular contract in order to run.
    fn depends_on_contract(&self, uses: &Uses) -> bool {
        let variables = &self.program.declarations.variables;
        uses.functions()
            .any(|named| !matches!(named, FunctionRef::Static(_)))
            || uses
                .variables
                .iter()
                .any(|&id| variables[id].kind != VariableKind::Constant)
            || !uses.contracts.is_empty()
    }
}
