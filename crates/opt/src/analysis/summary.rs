//! What a call to a function can do, as seen by its caller. Declared mutability plays no part.

use std::sync::Arc;

use ferrosol_ir::{Cfg, Effects, FuncId, Function, Op, Spaces, Terminator};

use super::escape::Escapes;
use super::mod_ref::ModRef;
use super::pressure::Pressure;
use super::{Fact, memory, size};
use crate::body::{Body, Context};

#[derive(Clone, Debug)]
pub(crate) struct Summary {
    pub effects: Effects,
    pub mod_ref: ModRef,
    pub returns: bool,
    /// Whether it has no loop and no recursion, so that a call without effects can go.
    pub terminates: bool,
    /// Whether it is on a cycle of calls, or leads to one.
    pub reaches_recursion: bool,
    /// What holds of each result. Empty if nothing is known.
    pub results: Vec<Fact>,
    pub bytes: f32,
    /// `None` where nothing is inlined.
    pub pressure: Option<Arc<Pressure>>,
    /// Whether it may move the free memory pointer.
    pub allocates: bool,
    /// Known only while functions are prepared, when their allocations are still whole.
    pub escapes: Escapes,
    /// The words of the new object that is its one result.
    pub object_words: Option<u32>,
    /// The function in [`Context::prepared`] that does the same.
    pub prepared: Option<FuncId>,
}

impl Summary {
    /// Also of the functions on a cycle, as they see each other.
    pub(crate) const UNKNOWN: Summary = Summary {
        effects: Effects::ALL,
        mod_ref: ModRef::UNKNOWN,
        returns: true,
        terminates: false,
        reaches_recursion: true,
        results: Vec::new(),
        bytes: f32::INFINITY,
        pressure: None,
        allocates: true,
        escapes: Escapes::UNKNOWN,
        object_words: None,
        prepared: None,
    };

    pub(crate) fn of(body: &Body, context: &Context) -> Summary {
        let function = &body.function;
        let cfg = Cfg::new(function);
        let mut summary = Summary {
            effects: Effects::NONE,
            mod_ref: ModRef::of(body, &cfg, context),
            returns: function.can_return(),
            terminates: !cfg.order.iter().any(|&block| cfg.is_loop_header(block)),
            reaches_recursion: false,
            results: body.results.clone(),
            bytes: size::function_bytes(function),
            pressure: context
                .settings
                .optimize
                .then(|| Arc::new(Pressure::of(function, &cfg))),
            allocates: false,
            escapes: Escapes::UNKNOWN,
            object_words: returned_object(function),
            prepared: None,
        };
        for &block in &cfg.order {
            // The caller never sees the memory of a block that ends the call.
            let returns = function.blocks[block].terminator != Terminator::Unreachable;
            for inst in function.block_insts(block) {
                summary.effects |= context.effects(inst.op);
                summary.allocates |= returns && memory::allocates(function, context, inst);
                if let Op::Call(callee) = inst.op {
                    summary.terminates &= context.summaries[callee].terminates;
                    summary.reaches_recursion |= context.summaries[callee].reaches_recursion;
                }
            }
        }
        summary
    }

    pub(crate) fn always_reverts(&self) -> bool {
        !self.returns && !self.effects.writes.contains(Spaces::EXIT)
    }
}

fn returned_object(function: &Function) -> Option<u32> {
    let mut returns = function.blocks.iter().filter_map(|block| {
        if let Terminator::Return(values) = &block.terminator {
            Some(values)
        } else {
            None
        }
    });
    let ([value], None) = (&returns.next()?[..], returns.next()) else {
        return None;
    };
    if let Op::Object(words) = function.definition(*value)?.op {
        Some(words)
    } else {
        None
    }
}
