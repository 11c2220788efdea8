//! Sets safe memory attributes on a program that the exposure analysis has not seen.

use crate::{CallGraph, Function, MemoryModel, Op, Opcode, Program};

impl Program {
    /// Gives all the functions of each object a memory model that allows for what any of them does.
    pub fn propagate_memory_models(&mut self) {
        let graph = CallGraph::new(&self.functions);
        for object in &self.objects {
            let reached = graph.reachable_from([object.entry]);
            let mut weakest = MemoryModel::Bounded;
            for &id in &reached {
                weakest = weakest.max(required_model(&self.functions[id]));
            }
            for id in reached {
                let model = &mut self.functions[id].attributes.memory;
                *model = weakest.max(*model);
            }
        }
    }

    /// Prepares a program that was written by hand, whose addresses may flow in ways that escape
    /// analysis does not follow.
    ///
    /// Afterwards the optimizer adds no [`Op::Reclaim`]. Those that the author wrote stay, except
    /// in a function that can call one with the attribute `leaks_memory`.
    pub fn disable_inferred_reclaims(&mut self) {
        let graph = CallGraph::new(&self.functions);
        // Callees come first, so the attribute propagates all the way up.
        for component in &graph.components {
            let mut callees = component.iter().flat_map(|&id| &graph.callees[id]);
            if !callees.any(|&callee| self.functions[callee].attributes.leaks_memory) {
                continue;
            }
            for &id in component {
                let function = &mut self.functions[id];
                function.attributes.leaks_memory = true;
                for block in &mut function.blocks {
                    block
                        .insts
                        .retain(|&inst| function.insts[inst].op != Op::Reclaim);
                }
            }
        }
        for function in &mut self.functions {
            function.attributes.leaks_memory = true;
        }
    }
}

/// The strongest model that a function's own code allows.
fn required_model(function: &Function) -> MemoryModel {
    let may_read_size = |op: Op| matches!(op, Op::Evm(Opcode::MSize) | Op::Verbatim(_));
    if function.placed_insts().any(|inst| may_read_size(inst.op)) {
        MemoryModel::Measured
    } else if function.attributes.unsafe_memory {
        MemoryModel::Exposed
    } else {
        MemoryModel::Bounded
    }
}
