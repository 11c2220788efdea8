//! Computes a function's summary from its code and from the summaries of its callees.

use std::sync::Arc;

use ferrosol_ir::{Cfg, Effects, Function, Op, Spaces, Terminator};

use super::{memory, mod_ref, pressure, size};
use crate::body::{AnalyzedBody, PassContext};
use crate::summary::{EscapeSummary, FunctionSummary};

impl FunctionSummary {
    /// Summarizes a function. The fields `escapes` and `prepared` are left for the pipeline to set.
    pub(crate) fn of(body: &AnalyzedBody, context: &PassContext) -> FunctionSummary {
        let function = &body.function;
        let cfg = Cfg::new(function);
        let mut summary = FunctionSummary {
            effects: Effects::NONE,
            mod_ref: mod_ref::analyze(body, &cfg, context),
            can_return: function.can_return(),
            terminates: !cfg
                .reverse_postorder
                .iter()
                .any(|&block| cfg.is_loop_header(block)),
            is_repeatable: true,
            reaches_recursion: false,
            results: body.results.clone(),
            bytes: size::function_bytes(function),
            pressure: None,
            allocates: false,
            escapes: EscapeSummary::UNKNOWN,
            object_words: returned_object_words(function),
            prepared: None,
        };
        if context.settings.optimize {
            summary.pressure = Some(Arc::new(pressure::analyze(function, &cfg)));
        }

        for &block in &cfg.reverse_postorder {
            // The caller never sees the memory of a block that ends the call.
            let halts = function.blocks[block].terminator == Terminator::Unreachable;
            for inst in function.block_insts(block) {
                summary.effects |= context.effects(inst.op);
                summary.allocates |= !halts && memory::allocates(function, context, inst);
                summary.is_repeatable &= halts || is_repeatable(inst.op, context);
                if let Op::Call(callee) = inst.op {
                    summary.terminates &= context.summaries[callee].terminates;
                    summary.reaches_recursion |= context.summaries[callee].reaches_recursion;
                }
            }
        }
        summary
    }
}

/// Whether an operation reads nothing, and can at most revert.
fn is_repeatable(op: Op, context: &PassContext) -> bool {
    if let Op::Call(callee) = op {
        return context.summaries[callee].is_repeatable;
    }
    let effects = op.effects();
    effects.reads.is_empty() && Spaces::REVERT.contains(effects.writes)
}

/// If a function has one `return`, and that returns only a new object, the object's size in words.
fn returned_object_words(function: &Function) -> Option<u32> {
    let mut returns = function
        .blocks
        .iter()
        .filter_map(|block| match &block.terminator {
            Terminator::Return(values) => Some(values),
            _ => None,
        });
    let &[result] = &returns.next()?[..] else {
        return None;
    };
    if returns.next().is_some() {
        return None;
    }
    match function.definition(result)?.op {
        Op::Object(words) => Some(words),
        _ => None,
    }
}
