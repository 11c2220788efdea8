//! Recovers the functions of the bytecode, and the control-flow graph of each.
//!
//! The EVM has no call instruction: a call and a return are both jumps to an address on the stack.
//! [`explore`] follows those addresses from the start of the code, and finds the functions and
//! their edges. This file then finishes each graph.
//!
//! It ensures that:
//!
//! - every graph is reducible. An edge that enters a loop other than by its header is cut;
//! - all paths to a node have a stack of the same height, which is enough for the node's block;
//! - wherever control flow could not be followed, there is a [`EdgeTarget::Cut`]. A walk that
//!   reaches one gives up, so no path is ever left out of a bound.

mod explore;
mod frame;

use ferrosol_ir::{Block as Node, Cfg, Dominators, Loops};
use oxc_index::{IndexVec, define_index_type};
use smallvec::SmallVec;

use self::explore::DraftFunction;
use crate::code::{DecodedCode, Position};
use crate::formula::UnboundedReason;

define_index_type! {
    /// A function that was found in the bytecode.
    pub(crate) struct FunctionId = u32;
}

impl FunctionId {
    /// The code that runs first, with the dispatcher and the entry points.
    pub(crate) const ROOT: FunctionId = FunctionId::from_raw_unchecked(0);
}

/// Where control goes after a node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum EdgeTarget {
    Node(Node),
    /// To an [ending](DecodedCode::is_ending). Those are shared widely, so they get no nodes.
    Ending(Position),
    /// To an ending that is a [fixed revert](DecodedCode::is_fixed_revert).
    FixedRevert(Position),
    /// Back to the caller.
    Return,
    /// Nowhere: the external call has ended, and not exceptionally.
    Halt,
    /// To somewhere that the analysis cannot follow.
    Cut(UnboundedReason),
}

impl EdgeTarget {
    fn as_node(self) -> Option<Node> {
        match self {
            EdgeTarget::Node(node) => Some(node),
            _ => None,
        }
    }
}

/// A basic block, as it is reached with one arrangement of addresses on the stack.
pub(crate) struct NodeData {
    /// The first instruction of the block.
    pub first: Position,
    /// The function that runs between this block and its successor. If that function never returns,
    /// there is no successor.
    pub callee: Option<FunctionId>,
    /// For a `JUMPI`, the taken branch comes first. For a jump table, they are in its order.
    pub successors: SmallVec<[EdgeTarget; 2]>,
    /// Whether some path leads from here to a return.
    pub may_return: bool,
}

/// The control-flow graph of one function.
pub(crate) struct RecoveredFunction {
    pub nodes: IndexVec<Node, NodeData>,
    pub cfg: Cfg,
    pub loops: Loops,
    /// How many words of the caller's stack it uses, the return address included.
    pub inputs: usize,
    /// The number of instructions in its nodes.
    pub size: u64,
    /// Its size if every call were inlined, apart from the calls that close a cycle.
    pub inlined_size: u64,
}

/// Finds all functions that can be reached from the start of the code.
pub(crate) fn recover_functions(code: &DecodedCode) -> IndexVec<FunctionId, RecoveredFunction> {
    let mut drafts = explore::explore(code);
    account_for_callees(&mut drafts);
    drafts.into_iter().map(finish).collect()
}

/// Adds to each function's inputs and inlined size those of its callees, bottom-up.
fn account_for_callees(drafts: &mut IndexVec<FunctionId, DraftFunction>) {
    // The call graph is put in a `Cfg` to get its reverse postorder.
    let callees = |caller: Node| {
        let calls = drafts.raw[caller.index()].calls.iter();
        calls.map(|call| Node::new(call.callee.index()))
    };
    let callers_first = Cfg::from_edges(drafts.len(), callees).reverse_postorder;

    for node in callers_first.into_iter().rev() {
        let caller = FunctionId::new(node.index());
        let mut inlined_size = drafts[caller].size;
        for call in std::mem::take(&mut drafts[caller].calls) {
            inlined_size = inlined_size.saturating_add(drafts[call.callee].inlined_size);
            let callee_inputs = drafts[call.callee].inputs;
            let draft = &mut drafts[caller];
            draft.inputs = draft.inputs.max(callee_inputs - call.height);

            // The caller was explored as if its other addresses stayed in place during the call.
            if callee_inputs > call.clearance {
                let cut = EdgeTarget::Cut(UnboundedReason::UnknownJump);
                draft.nodes[call.node].successors.fill(cut);
            }
        }
        drafts[caller].inlined_size = inlined_size;
    }
}

fn finish(draft: DraftFunction) -> RecoveredFunction {
    let mut nodes = draft.nodes;
    let cfg = make_reducible(&mut nodes);
    mark_returning_nodes(&mut nodes, &cfg);
    RecoveredFunction {
        nodes,
        loops: Loops::new(&cfg),
        cfg,
        inputs: draft.inputs as usize,
        size: draft.size,
        inlined_size: draft.inlined_size,
    }
}

/// Cuts each retreating edge whose target does not dominate its source, until there is none.
fn make_reducible(nodes: &mut IndexVec<Node, NodeData>) -> Cfg {
    loop {
        let cfg = Cfg::from_edges(nodes.len(), |node| {
            nodes[node]
                .successors
                .iter()
                .filter_map(|successor| successor.as_node())
        });
        let dominators = Dominators::new(&cfg);
        let mut is_reducible = true;
        for &from in &cfg.reverse_postorder {
            for successor in &mut nodes[from].successors {
                if let Some(to) = successor.as_node()
                    && cfg.is_back_edge(from, to)
                    && !dominators.dominates(to, from)
                {
                    *successor = EdgeTarget::Cut(UnboundedReason::IrreducibleLoop);
                    is_reducible = false;
                }
            }
        }
        if is_reducible {
            return cfg;
        }
    }
}

/// Sets [`NodeData::may_return`], by searching backwards from the returns.
fn mark_returning_nodes(nodes: &mut IndexVec<Node, NodeData>, cfg: &Cfg) {
    let returns = |&node: &Node| nodes[node].successors.contains(&EdgeTarget::Return);
    let mut worklist: Vec<Node> = cfg
        .reverse_postorder
        .iter()
        .copied()
        .filter(returns)
        .collect();
    while let Some(node) = worklist.pop() {
        if !nodes[node].may_return {
            nodes[node].may_return = true;
            worklist.extend(cfg.predecessors(node));
        }
    }
}
