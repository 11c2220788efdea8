//! What a call to a function can do, as seen by its caller. Declared mutability plays no part.

use std::sync::Arc;

use ferrosol_ir::{Block, Cfg, Effects, FuncId, Function, Op, Spaces, Terminator};
use oxc_index::{IndexVec, index_vec};

use super::liveness::{self, Transfer};
use super::memory::{self, Area, Region};
use super::pressure::Pressure;
use super::{Fact, size};
use crate::body::{Body, Context};

#[derive(Clone, Debug)]
pub(crate) struct Summary {
    pub effects: Effects,
    /// The memory whose content at the call may be read.
    pub memory_read: Area,
    /// The memory that may have changed when the call returns.
    pub memory_written: Area,
    pub returns: bool,
    /// Whether it has no loop and no recursion, so that a call without effects can go.
    pub terminates: bool,
    /// What holds of each result. Empty if nothing is known.
    pub results: Vec<Fact>,
    pub bytes: f32,
    /// `None` where nothing is inlined.
    pub pressure: Option<Arc<Pressure>>,
    /// Whether it may move the free memory pointer.
    pub allocates: bool,
    /// As in [`ferrosol_ir::Attributes`], with its callees.
    pub leaks_memory: bool,
    /// The words of the new object that is its one result.
    pub object_words: Option<u32>,
    /// The function in [`Context::prepared`] that does the same.
    pub prepared: Option<FuncId>,
}

impl Summary {
    /// Also of the functions on a cycle, as they see each other.
    pub(crate) const UNKNOWN: Summary = Summary {
        effects: Effects::ALL,
        memory_read: Area::ALL,
        memory_written: Area::ALL,
        returns: true,
        terminates: false,
        results: Vec::new(),
        bytes: f32::INFINITY,
        pressure: None,
        allocates: true,
        leaks_memory: true,
        object_words: None,
        prepared: None,
    };

    pub(crate) fn of(body: &Body, context: &Context) -> Summary {
        let function = &body.function;
        let cfg = Cfg::new(function);
        let mut summary = Summary {
            terminates: !cfg.order.iter().any(|&block| cfg.is_loop_header(block)),
            returns: function.can_return(),
            results: body.results.clone(),
            bytes: size::function_bytes(function),
            pressure: context.settings.optimize.then(|| Arc::new(Pressure::of(function, &cfg))),
            allocates: false,
            leaks_memory: function.attributes.leaks_memory,
            object_words: returned_object(function),
            prepared: None,
            effects: Effects::NONE,
            memory_read: Area::NONE,
            memory_written: Area::NONE,
        };
        let mut low_bytes: IndexVec<Block, Transfer<u128>> = index_vec![Transfer::default(); function.blocks.len()];
        for &block in &cfg.order {
            // The caller never sees the memory of a block that ends the call.
            let halts = function.blocks[block].terminator == Terminator::Unreachable;
            for inst in function.block_insts(block) {
                summary.effects |= context.effects(inst.op);
                if let Op::Call(callee) = inst.op {
                    summary.terminates &= context.summaries[callee].terminates;
                    summary.leaks_memory |= context.summaries[callee].leaks_memory;
                    summary.allocates |= context.summaries[callee].allocates;
                }
                let access =
                    memory::access(function, context, inst.op, &inst.args, |value| body.is_heap_pointer(value));
                let read = access.read.map_or(Area::NONE, |region| region.area);
                let overwritten =
                    access.write.filter(|_| access.overwrites).map_or(0, |region| region.certain_low_bytes());
                low_bytes[block] = low_bytes[block].then(Transfer { read: read.low, overwritten });
                summary.memory_read.high |= read.high;
                if let Some(region) = access.write.filter(|_| !halts) {
                    summary.memory_written = summary.memory_written.union(region.area);
                    summary.allocates |= region == Region::free_pointer();
                }
            }
        }
        let live = liveness::live_at_ends(function, &cfg, &low_bytes, 0, 0);
        summary.memory_read.low = low_bytes[Block::ENTRY].live_before(live[Block::ENTRY]);
        summary
    }

    pub(crate) fn always_reverts(&self) -> bool {
        !self.returns && !self.effects.writes.contains(Spaces::EXIT)
    }
}

fn returned_object(function: &Function) -> Option<u32> {
    let mut returns = function
        .blocks
        .iter()
        .filter_map(|block| if let Terminator::Return(values) = &block.terminator { Some(values) } else { None });
    let ([value], None) = (&returns.next()?[..], returns.next()) else { return None };
    if let Op::Object(words) = function.definition(*value)?.op { Some(words) } else { None }
}
