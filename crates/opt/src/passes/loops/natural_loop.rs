//! The description of one loop that the loop passes share.

use ferrosol_ir::{
    Block, Cfg, Dominators, Function, Inst, InstData, Loops, Terminator, Value, ValueDef,
};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use crate::analysis::size;
use crate::body::PassContext;
use crate::passes::edit::split_edge;

/// A natural loop with one back edge, which is entered by one jump.
pub(super) struct NaturalLoop {
    /// The graph of the whole function.
    pub cfg: Cfg,
    /// The dominator tree of the whole function.
    pub dominators: Dominators,
    /// The loop's blocks in reverse postorder, so the header is first.
    pub blocks: Vec<Block>,
    /// The block outside the loop that jumps to the header, and nowhere else.
    pub preheader: Block,
    /// The source of the back edge.
    pub latch: Block,
    /// How often the loop is entered in one call of the contract.
    pub frequency: f32,
    /// The same blocks as a set.
    members: FixedBitSet,
    /// The values that the loop defines.
    defined: FxHashSet<Value>,
}

/// An edge that leaves a loop.
#[derive(Clone, Copy)]
pub(super) struct LoopExit {
    /// The block inside the loop.
    pub source: Block,
    /// The block outside the loop.
    pub target: Block,
}

/// The two arguments that a parameter of a loop header gets.
pub(super) struct HeaderArguments {
    /// From the preheader.
    pub initial: Value,
    /// From the latch.
    pub next: Value,
}

impl NaturalLoop {
    /// Analyzes the innermost loop around a block, and gives it a preheader if it has none.
    ///
    /// Returns `None` if there is no such loop, if it has another shape, or if it is not expected
    /// to run, as on a path that always reverts.
    pub(super) fn around(
        function: &mut Function,
        member: Block,
        context: &PassContext,
    ) -> Option<NaturalLoop> {
        let cfg = Cfg::new(function);
        let loops = Loops::new(&cfg);
        let header = loops.enclosing(member).next()?;
        // Predecessors are in reverse postorder, so the back edge comes last.
        let &[preheader, latch] = cfg.predecessors(header) else {
            return None;
        };
        if !cfg.is_reachable(member) {
            return None;
        }
        if !matches!(function.blocks[preheader].terminator, Terminator::Jump(_)) {
            split_edge(function, preheader, header);
            return NaturalLoop::around(function, member, context);
        }

        let frequency = function.frequency * context.block_frequencies(function)[preheader];
        let is_expected_to_run = frequency > 0.0;
        if !is_expected_to_run {
            return None;
        }

        let blocks: Vec<Block> = cfg
            .reverse_postorder
            .iter()
            .copied()
            .filter(|&block| loops.contains(header, block))
            .collect();
        let mut defined = FxHashSet::default();
        for &block in &blocks {
            defined.extend(&function.blocks[block].params);
            defined.extend(
                function
                    .block_insts(block)
                    .flat_map(|inst| inst.results.iter()),
            );
        }
        Some(NaturalLoop {
            dominators: Dominators::new(&cfg),
            members: blocks.iter().map(|block| block.index()).collect(),
            cfg,
            blocks,
            preheader,
            latch,
            frequency,
            defined,
        })
    }

    pub(super) fn header(&self) -> Block {
        self.blocks[0]
    }

    pub(super) fn contains(&self, block: Block) -> bool {
        self.members.contains(block.index())
    }

    /// Whether a value is defined outside the loop.
    pub(super) fn is_invariant(&self, value: Value) -> bool {
        !self.defined.contains(&value)
    }

    pub(super) fn has_invariant_operands(&self, inst: &InstData) -> bool {
        inst.args.iter().all(|&arg| self.is_invariant(arg))
    }

    /// Records that the definition of a value moves out of the loop.
    pub(super) fn mark_invariant(&mut self, value: Value) {
        self.defined.remove(&value);
    }

    /// Whether every iteration that reaches the back edge passes through `block`.
    pub(super) fn runs_every_iteration(&self, block: Block) -> bool {
        self.dominators.dominates(block, self.latch)
    }

    /// The loop's instructions in reverse postorder, each with its block.
    pub(super) fn insts<'f>(
        &'f self,
        function: &'f Function,
    ) -> impl Iterator<Item = (Block, Inst)> {
        self.blocks.iter().flat_map(|&block| {
            let insts = &function.blocks[block].insts;
            insts.iter().map(move |&inst| (block, inst))
        })
    }

    pub(super) fn exits<'f>(&'f self, function: &'f Function) -> impl Iterator<Item = LoopExit> {
        let edges = self.blocks.iter().flat_map(|&source| {
            let edges = function.blocks[source].terminator.edges();
            edges.iter().map(move |edge| LoopExit {
                source,
                target: edge.target,
            })
        });
        edges.filter(|edge| !self.contains(edge.target))
    }

    /// The estimated size of the loop's code.
    pub(super) fn bytes(&self, function: &Function) -> f32 {
        self.blocks
            .iter()
            .map(|&block| size::block_bytes(function, block))
            .sum()
    }

    /// The position of a value among the parameters of the header, if it is one of them.
    pub(super) fn parameter_index(&self, function: &Function, value: Value) -> Option<usize> {
        if function.values[value] != ValueDef::Parameter(self.header()) {
            return None;
        }
        let parameters = &function.blocks[self.header()].params;
        parameters.iter().position(|&parameter| parameter == value)
    }

    /// The arguments for `parameter`, if it is a parameter of the header.
    pub(super) fn header_arguments(
        &self,
        function: &Function,
        parameter: Value,
    ) -> Option<HeaderArguments> {
        let index = self.parameter_index(function, parameter)?;
        let argument_from = |source: Block| {
            let edges = function.blocks[source].terminator.edges();
            let edge = edges.iter().find(|edge| edge.target == self.header())?;
            Some(edge.args[index])
        };
        Some(HeaderArguments {
            initial: argument_from(self.preheader)?,
            next: argument_from(self.latch)?,
        })
    }
}
