//! Work on loops, the innermost first. Each change leaves folding and dead code to the passes that follow.
//!
//! Needs a tidy function. A change of shape makes the analyses stale, so a function gets a limited number of them.

mod counters;
mod duplicate;
mod hoist;
mod promote;
mod unroll;

use ferrosol_ir::{
    Block, Cfg, Dominators, Edge, Function, Inst, Loops, Op, Origin, Terminator, Value, ValueDef,
    Values,
};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use crate::body::{Body, Context};

/// So many times the instructions of a function may be walked for the sake of its loops.
const MAX_VISITS: usize = 48;

/// A natural loop with one back edge, which is entered by one jump.
struct Loop {
    cfg: Cfg,
    dominators: Dominators,
    /// In reverse postorder, so the header is first.
    blocks: Vec<Block>,
    members: FixedBitSet,
    before: Block,
    latch: Block,
    /// The values that the loop defines.
    varying: FxHashSet<Value>,
    /// How often it is entered in one call of the contract.
    frequency: f32,
}

/// A step on one loop. It says whether it changed the loop's blocks, after which the loop is found anew.
type Step = fn(&mut Body, &mut Loop, &Context) -> bool;

pub(crate) fn hoist(body: &mut Body, context: &Context) {
    each_loop(
        body,
        context,
        &[
            hoist::rotate_for_storage,
            hoist::run,
            promote::peel_first_store,
            promote::run,
        ],
    );
}

pub(crate) fn unroll(body: &mut Body, context: &Context) {
    each_loop(body, context, &[unroll::run]);
}

pub(crate) fn step_pointers(body: &mut Body, context: &Context) {
    each_loop(body, context, &[counters::step_pointer]);
}

fn each_loop(body: &mut Body, context: &Context, steps: &[Step]) {
    let cfg = Cfg::new(&body.function);
    // A loop is known by its latch, which rotation keeps within it.
    let latches = cfg.order.iter().rev().filter_map(|&header| {
        cfg.predecessors(header)
            .last()
            .filter(|_| cfg.is_loop_header(header))
    });
    for &latch in latches.take(MAX_VISITS) {
        let mut found = None;
        for step in steps {
            found = found.or_else(|| Loop::around(&mut body.function, latch, context));
            let Some(current) = &mut found else { break };
            if step(body, current, context) {
                found = None;
            }
        }
    }
}

impl Loop {
    /// The innermost loop around a block.
    fn around(function: &mut Function, member: Block, context: &Context) -> Option<Loop> {
        let cfg = Cfg::new(function);
        let loops = Loops::new(&cfg);
        let header = loops.around(member).next()?;
        let (&[before, latch], true) = (cfg.predecessors(header), cfg.is_reachable(member)) else {
            return None;
        };
        if !matches!(function.blocks[before].terminator, Terminator::Jump(_)) {
            split_edge(function, before, header);
            return Loop::around(function, member, context);
        }
        let frequency = function.frequency * context.block_frequencies(function)[before];
        let blocks: Vec<Block> = cfg
            .order
            .iter()
            .copied()
            .filter(|&block| loops.contains(header, block))
            .collect();
        let defined = |&block: &Block| {
            function.blocks[block].params.iter().copied().chain(
                function
                    .block_insts(block)
                    .flat_map(|inst| inst.results.iter()),
            )
        };
        let varying = blocks.iter().flat_map(defined).collect();
        let members = blocks.iter().map(|block| block.index()).collect();
        (frequency > 0.0).then(|| Loop {
            dominators: Dominators::new(&cfg),
            cfg,
            blocks,
            members,
            before,
            latch,
            varying,
            frequency,
        })
    }

    fn header(&self) -> Block {
        self.blocks[0]
    }

    fn contains(&self, block: Block) -> bool {
        self.members.contains(block.index())
    }

    fn is_invariant(&self, value: Value) -> bool {
        !self.varying.contains(&value)
    }

    fn runs_every_round(&self, block: Block) -> bool {
        self.dominators.dominates(block, self.latch)
    }

    fn insts<'f>(&'f self, function: &'f Function) -> impl Iterator<Item = (Block, Inst)> {
        self.blocks.iter().flat_map(|&block| {
            function.blocks[block]
                .insts
                .iter()
                .map(move |&inst| (block, inst))
        })
    }

    /// Each way out, with the block that it leaves.
    fn exits<'f>(&'f self, function: &'f Function) -> impl Iterator<Item = (Block, Block)> {
        let edges = self.blocks.iter().flat_map(|&block| {
            function.blocks[block]
                .terminator
                .edges()
                .iter()
                .map(move |edge| (block, edge.target))
        });
        edges.filter(|edge| !self.contains(edge.1))
    }

    /// What a parameter of the header is given on entry, and what for the next round.
    fn arguments(&self, function: &Function, parameter: Value) -> Option<[Value; 2]> {
        (function.values[parameter] == ValueDef::Parameter(self.header())).then_some(())?;
        let index = function.blocks[self.header()]
            .params
            .iter()
            .position(|&other| other == parameter)?;
        let passed = |from: Block| {
            function.blocks[from]
                .terminator
                .edges()
                .iter()
                .find(|edge| edge.target == self.header())
                .map(|edge| edge.args[index])
        };
        Some([passed(self.before)?, passed(self.latch)?])
    }
}

/// Puts a new block on the first edge between two, and gives it.
pub(super) fn split_edge(function: &mut Function, from: Block, to: Block) -> Block {
    let middle = function.add_block(0);
    let origin = function.blocks[from].origin;
    let edge = function.blocks[from]
        .terminator
        .edges_mut()
        .iter_mut()
        .find(|edge| edge.target == to)
        .expect("the blocks are joined");
    function.blocks[middle].terminator =
        Terminator::Jump(std::mem::replace(edge, Edge::new(middle, &[])));
    function.blocks[middle].origin = origin;
    middle
}

fn append(
    function: &mut Function,
    block: Block,
    op: impl Into<Op>,
    args: &[Value],
    origin: Origin,
) -> Inst {
    let op = op.into();
    let inst = function.add_inst(
        op,
        Values::from_slice(args),
        op.arity().map_or(0, |arity| arity.1),
        origin,
    );
    *function.blocks[block].insts.push_mut(inst)
}
