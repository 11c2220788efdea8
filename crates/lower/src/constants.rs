//! Decides how each constant gets its value where it is named.
//!
//! The language evaluates a constant's definition at each use, with the checks, the coder and the memory of that place.
//! A small constant is lowered just so. But constants that name one another can double their expansion at each step, so
//! a large one is evaluated here, once, by the IR's interpreter.
//!
//! That run has the strict coder, and if it succeeds, the is_v1 one gives the same word. Likewise a run with unchecked
//! arithmetic is needed only if the checked one fails. All else that a run does is to use memory, which only exposed
//! code can see. A large constant that fails, needs the chain, is more than a word or uses memory in exposed code is a
//! function that each use calls.

use ferrosol_ir::interpret::{self, Budget};
use ferrosol_ir::{MemoryModel, U256, Values};
use ferrosol_sema::hir::{Expr, VariableId, VariableKind};
use ferrosol_source::with_stack;
use rustc_hash::FxHashMap;

use crate::body::{BodyFrame, Lowerer};
use crate::instances::ContractContext;
use crate::registry::Registry;
use crate::routines::{self, Coder};
use crate::{Options, SharedLowering};

/// The most expressions that one use of a constant is expanded to.
const MAX_EXPANDED: usize = 64;
/// What evaluating one definition may take. Past this it is left to run time.
const BUDGET: Budget = Budget {
    steps: 200_000,
    memory_bytes: 1 << 20,
};

/// What is known of a constant. Each field covers the constants that it names, too.
#[derive(Clone, Copy)]
pub(crate) struct ConstantSummary {
    /// The expressions in its expansion.
    size: usize,
    uses_memory: bool,
    /// Whether it can be lowered without a contract.
    is_closed: bool,
    /// The values of a large one with and without checks of arithmetic, if they have been found.
    checked: Option<U256>,
    unchecked: Option<U256>,
}

/// The summaries of some constants, and of all those that they name.
#[derive(Default)]
pub(crate) struct Constants(FxHashMap<VariableId, ConstantSummary>);

impl ConstantSummary {
    fn is_large(self) -> bool {
        self.size > MAX_EXPANDED
    }

    /// The word that stands for the constant in this kind of code, if one does.
    pub(crate) fn folded(self, model: MemoryModel, is_checked: bool) -> Option<U256> {
        let word = if is_checked {
            self.checked
        } else {
            self.unchecked
        };
        word.filter(|_| model == MemoryModel::Bounded || !self.uses_memory)
    }

    fn add_expression(&mut self, expr: &Expr) {
        self.size = self.size.saturating_add(1);
        self.uses_memory |= !expr.ty.is_value_type();
        with_stack(|| expr.each_operand(&mut |operand| self.add_expression(operand)));
    }
}

impl Constants {
    /// Gives the summary of a constant if it is large.
    pub(crate) fn large(
        &mut self,
        shared: &SharedLowering,
        id: VariableId,
    ) -> Option<ConstantSummary> {
        Some(self.summary(shared, id)).filter(|summary| summary.is_large())
    }

    fn summary(&mut self, shared: &SharedLowering, id: VariableId) -> ConstantSummary {
        if let Some(&known) = self.0.get(&id) {
            return known;
        }
        let variables = &shared.program.declarations.variables;
        let uses = &shared.program.initializer_uses[id];
        let value = shared.program.definition(id);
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

        let mut large_ones = FxHashMap::default();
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
                large_ones.insert(named, inner);
            }
        }

        let is_one_word =
            value.ty.is_value_type() && shared.program.declarations.width(value.ty) == 1;
        if summary.is_large() && summary.is_closed && is_one_word {
            summary.checked = fold(shared, value, &large_ones, true);
            summary.unchecked = summary
                .checked
                .or_else(|| fold(shared, value, &large_ones, false));
        }
        self.0.insert(id, summary);
        summary
    }
}

/// Evaluates a closed definition, unless one of the large constants that it names would have to be called.
fn fold<'a>(
    shared: &SharedLowering<'_, 'a>,
    value: &Expr<'a>,
    large_ones: &FxHashMap<VariableId, ConstantSummary>,
    is_checked: bool,
) -> Option<U256> {
    if large_ones
        .values()
        .any(|inner| inner.folded(MemoryModel::Bounded, is_checked).is_none())
    {
        return None;
    }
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
        large_constants: large_ones.clone(),
        ..ContractContext::without_contract(Coder::CALLDATA)
    };
    let memory = context.memory(MemoryModel::Bounded, &shared);
    let entry = routines::build_function(
        &shared,
        memory,
        routines::FunctionHeader {
            name: "constant",
            span: value.span,
            parameter_count: 0,
            result_count: 0,
        },
        |code, _| {
            code.start_heap(false);
            let words = Lowerer::new(code, &context, &BodyFrame::default())
                .with_checks(is_checked)
                .lower_expr(value);
            code.mstore(0, words[0]);
            code.evm_return(0, 32);
            Values::new()
        },
    );
    let (code, _) = shared
        .registry
        .into_program(Default::default(), &shared.program.declarations)
        .ok()?;
    let output = interpret::evaluate(&code, &entry, BUDGET).ok()?;
    Some(U256::from_be_slice(&output))
}
