//! Decides how each constant gets its value where it is used.
//!
//! The language evaluates a constant's definition at each use, with the arithmetic checks, the
//! coder and the memory of that place. A small constant is lowered in just that way. But constants
//! that name one another can double their expansion at each step, so a large one is folded here,
//! once, by the IR interpreter.
//!
//! Folding uses coder v2: if that succeeds, coder v1 would produce the same word. Likewise, a run
//! with unchecked arithmetic is needed only if the checked run fails. The only other effect of an
//! evaluation is on memory, which only exposed code can observe. A large constant that fails, reads
//! the chain, is more than one word, or uses memory in exposed code becomes a function that each
//! use calls.

use ferrosol_ir::interpret::{self, Budget};
use ferrosol_ir::{MemoryModel, U256, Values};
use ferrosol_sema::hir::{Expr, VariableId, VariableKind};
use ferrosol_source::with_stack;
use rustc_hash::FxHashMap;

use crate::body::{BodyFrame, Lowerer};
use crate::context::{ConstantSummary, ContractContext};
use crate::registry::Registry;
use crate::routines::{self, Coder, FunctionHeader};
use crate::{Options, SharedLowering};

/// A constant whose expansion has more expressions than this is large.
const MAX_EXPANDED: usize = 64;

/// The limits for folding one definition. Past them it is evaluated at run time.
const BUDGET: Budget = Budget {
    steps: 200_000,
    memory_bytes: 1 << 20,
};

/// A cache of the summaries of constants.
#[derive(Default)]
pub(crate) struct Constants(FxHashMap<VariableId, ConstantSummary>);

impl ConstantSummary {
    fn is_large(self) -> bool {
        self.size > MAX_EXPANDED
    }

    /// Accounts for an expression and all its operands.
    fn add_expression(&mut self, expr: &Expr) {
        self.size = self.size.saturating_add(1);
        self.uses_memory |= !expr.ty.is_value_type();
        with_stack(|| expr.for_each_operand(&mut |operand| self.add_expression(operand)));
    }
}

impl Constants {
    pub(crate) fn summary_if_large(
        &mut self,
        shared: &SharedLowering,
        id: VariableId,
    ) -> Option<ConstantSummary> {
        let summary = self.summary(shared, id);
        summary.is_large().then_some(summary)
    }

    /// Summarizes a constant after the constants that it names, and folds it if it is large.
    fn summary(&mut self, shared: &SharedLowering, id: VariableId) -> ConstantSummary {
        if let Some(&known) = self.0.get(&id) {
            return known;
        }
        let variables = &shared.program.declarations.variables;
        let uses = &shared.program.initializer_uses[id];
        let value = shared.program.constant_value(id);
        let names_code =
            !uses.calls.is_empty() || !uses.pointers.is_empty() || !uses.contracts.is_empty();
        let is_closed = !names_code && !uses.calls_pointer && !variables[id].ty.is_in_code();
        let mut summary = ConstantSummary {
            size: 0,
            uses_memory: false,
            is_closed,
            checked: None,
            unchecked: None,
        };
        summary.add_expression(value);

        // Include the constants that this one names.
        let mut large_operands = FxHashMap::default();
        for &named in &uses.variables {
            if variables[named].kind != VariableKind::Constant {
                summary.is_closed = false;
                continue;
            }
            let inner = self.summary(shared, named);
            summary.size = summary.size.saturating_add(inner.size);
            summary.uses_memory |= inner.uses_memory;
            summary.is_closed &= inner.is_closed;
            if inner.is_large() {
                large_operands.insert(named, inner);
            }
        }

        // Only a value of one word can replace a use.
        let is_one_word =
            value.ty.is_value_type() && shared.program.declarations.stack_width(value.ty) == 1;
        if summary.is_large() && summary.is_closed && is_one_word {
            summary.checked = fold(shared, value, &large_operands, true);
            summary.unchecked = summary
                .checked
                .or_else(|| fold(shared, value, &large_operands, false));
        }
        self.0.insert(id, summary);
        summary
    }
}

/// Evaluates a closed definition. It gives up if one of the large constants that the definition
/// names has not been folded, and so would have to be called.
fn fold<'a>(
    shared: &SharedLowering<'_, 'a>,
    value: &Expr<'a>,
    large_operands: &FxHashMap<VariableId, ConstantSummary>,
    is_checked: bool,
) -> Option<U256> {
    let is_folded =
        |inner: &ConstantSummary| inner.folded(MemoryModel::Bounded, is_checked).is_some();
    if !large_operands.values().all(is_folded) {
        return None;
    }

    // The definition becomes a program of its own, so that it adds nothing to the real one.
    let options = Options {
        follows_source: false,
        ..shared.options
    };
    let shared = SharedLowering {
        options,
        registry: Registry::default(),
        ..*shared
    };
    let context = ContractContext {
        large_constants: large_operands.clone(),
        ..ContractContext::without_contract(Coder::CALLDATA)
    };
    let memory = context.bounded_memory();
    let header = FunctionHeader {
        name: "constant",
        span: value.span,
        parameter_count: 0,
        result_count: 0,
    };
    let entry = routines::build_function(&shared, memory, header, |code, _| {
        code.start_heap(false);
        let frame = BodyFrame::default();
        let lowerer = Lowerer::new(code, &context, &frame).with_checks(is_checked);
        code.mstore(0, lowerer.lower_expr(value)[0]);
        code.evm_return(0, 32);
        Values::new()
    });

    let declarations = &shared.program.declarations;
    let (program, _) = shared
        .registry
        .into_program(Default::default(), declarations)
        .ok()?;
    let output = interpret::evaluate(&program, &entry, BUDGET).ok()?;
    Some(U256::from_be_slice(&output))
}
