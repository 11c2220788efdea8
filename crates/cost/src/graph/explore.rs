//! Finds the nodes, edges and calls of all functions, with a worklist.
//!
//! A node is a block together with an [`AddressFrame`]. Running the block on the frame tells where
//! its jump goes. A jump is taken for a call if it passes a return address. The callee is then
//! explored on its own, with that address replaced by [`JumpAddress::Caller`], and the caller waits
//! until any return of the callee is found, since that tells what the call does to the stack's
//! height. So each function is explored once, however many chains of calls lead to it.
//!
//! ```text
//! main:  PUSH back  PUSH 7  PUSH f  JUMP    stack [back, 7]: a call of f, which has 1 parameter
//! f:     JUMPDEST  ISZERO  SWAP1  JUMP      entered with [Caller, _]; the jump to Caller is a
//!                                           return, and the stack is then 1 word lower
//! back:  JUMPDEST ...                       main resumes here, with a stack of 1 word
//! ```
//!
//! Any other shared code, such as a merged tail or a function that never returns, gets a node for
//! each frame that reaches it. Treating a call as a plain jump merely inlines the callee, so the
//! heuristic that recognizes calls decides only how large the graphs are.

use std::collections::VecDeque;

use ferrosol_ir::{Block as Node, Opcode};
use indexmap::IndexSet;
use oxc_index::IndexVec;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use super::frame::{AddressFrame, JumpAddress, TopAddress};
use super::{EdgeTarget, FunctionId, NodeData};
use crate::code::{DecodedCode, Position};
use crate::formula::UnboundedReason;

/// All graphs together may have one node for each instruction, and this many more.
const MAX_EXTRA_NODES: usize = 50_000;
/// The EVM's limit on the height of the stack.
const MAX_STACK_HEIGHT: i32 = 1024;

const UNKNOWN_JUMP: EdgeTarget = EdgeTarget::Cut(UnboundedReason::UnknownJump);

/// A function that is being explored. Its inputs and sizes are as in
/// [`RecoveredFunction`](super::RecoveredFunction).
#[derive(Default)]
pub(super) struct DraftFunction {
    /// The block and the frame of each node, in the order of the nodes.
    keys: IndexSet<NodeKey, FxBuildHasher>,
    pub nodes: IndexVec<Node, NodeData>,
    /// What a call of it does to the height of the stack, once a return has been found.
    height_change: Option<i32>,
    /// The calls of it that wait for `height_change`.
    waiting_callers: Vec<CallContinuation>,
    /// The calls that it makes.
    pub calls: Vec<CallEdge>,
    pub inputs: i32,
    pub size: u64,
    pub inlined_size: u64,
}

/// What identifies a node within its function. That of the entry node identifies the function.
#[derive(Clone, PartialEq, Eq, Hash)]
struct NodeKey {
    block: Position,
    frame: AddressFrame,
}

/// A call, as its caller sees it.
#[derive(Clone, Copy)]
pub(super) struct CallEdge {
    /// The node that ends in the call.
    pub node: Node,
    pub callee: FunctionId,
    /// The height of the caller's frame at the call.
    pub height: i32,
    /// How many words the callee may use without moving one of the caller's addresses.
    pub clearance: i32,
}

/// Where a caller goes on when its callee returns.
struct CallContinuation {
    caller: FunctionId,
    /// The node that ends in the call.
    node: Node,
    return_address: JumpAddress,
    /// The caller's frame at the call.
    frame: AddressFrame,
}

enum ExplorerTask {
    /// Find the successors of a new node.
    Explore(FunctionId, Node),
    /// Go on after a call, which changes the height of the stack by this much.
    Resume(CallContinuation, i32),
}

struct GraphExplorer<'c> {
    code: &'c DecodedCode,
    drafts: IndexVec<FunctionId, DraftFunction>,
    functions_by_entry: FxHashMap<NodeKey, FunctionId>,
    worklist: VecDeque<ExplorerTask>,
    /// How many more nodes may be created.
    nodes_left: usize,
}

/// Explores the code from its start. The first function is [`FunctionId::ROOT`].
pub(super) fn explore(code: &DecodedCode) -> IndexVec<FunctionId, DraftFunction> {
    let mut explorer = GraphExplorer {
        code,
        drafts: IndexVec::new(),
        functions_by_entry: FxHashMap::default(),
        worklist: VecDeque::new(),
        nodes_left: MAX_EXTRA_NODES + code.instructions.len(),
    };
    explorer.intern_function(DecodedCode::START, AddressFrame::default());
    while let Some(task) = explorer.worklist.pop_front() {
        match task {
            ExplorerTask::Explore(function, node) => explorer.explore_node(function, node),
            ExplorerTask::Resume(caller, height_change) => explorer.resume(caller, height_change),
        }
    }
    explorer.drafts
}

impl GraphExplorer<'_> {
    /// Returns the function that is entered at this block with this frame. A new one is queued.
    fn intern_function(&mut self, block: Position, frame: AddressFrame) -> FunctionId {
        let entry = NodeKey { block, frame };
        let function = *self
            .functions_by_entry
            .entry(entry.clone())
            .or_insert_with(|| self.drafts.push(DraftFunction::default()));
        self.intern_node(function, entry);
        function
    }

    /// Returns the node with this key. A new one is queued.
    fn intern_node(&mut self, function: FunctionId, key: NodeKey) -> Node {
        let draft = &mut self.drafts[function];
        let first = key.block;
        let (index, is_new) = draft.keys.insert_full(key);
        let node = Node::new(index);
        if is_new {
            draft.nodes.push(NodeData {
                first,
                callee: None,
                successors: SmallVec::new(),
                may_return: false,
            });
            self.worklist
                .push_back(ExplorerTask::Explore(function, node));
            self.nodes_left = self.nodes_left.saturating_sub(1);
        }
        node
    }

    /// Runs the block of a node, and records its successors or its call.
    fn explore_node(&mut self, function: FunctionId, node: Node) {
        let code = self.code;
        let draft = &mut self.drafts[function];
        let NodeKey { block, mut frame } = draft.keys[node.index()].clone();
        draft.inputs = draft
            .inputs
            .max(code.stack_effect(block).depth - frame.height);
        draft.size += code.block(block).count() as u64;
        let destination = frame.run_block(code, block);

        // `None` stands for a jump to a word that is not known to be an address.
        let end = code.block_end(block);
        let fallthrough = Some(JumpAddress::Block(end + 1));
        let addresses: SmallVec<[Option<JumpAddress>; 2]> = match code.instructions[end].opcode() {
            // No bound covers an exceptional halt, so the path just ends.
            Some(Opcode::Invalid) => return,
            Some(opcode) if opcode.halts() => {
                draft.nodes[node].successors.push(EdgeTarget::Halt);
                return;
            }
            Some(Opcode::Jump) => match code.jump_tables.get(&end) {
                Some(table) => table
                    .iter()
                    .map(|&case| Some(JumpAddress::Block(case)))
                    .collect(),
                None => smallvec![destination],
            },
            Some(Opcode::JumpI) => smallvec![destination, fallthrough],
            _ => smallvec![fallthrough],
        };

        if let [Some(JumpAddress::Block(entry))] = addresses[..]
            && let Some(top) = frame.top()
            && self.is_call(function, entry, &frame, top)
        {
            let callee = self.intern_function(entry, AddressFrame::of_callee(top.depth));
            let continuation = CallContinuation {
                caller: function,
                node,
                return_address: top.address,
                frame,
            };
            self.add_call(callee, continuation);
            return;
        }
        for address in addresses {
            let successor = match address {
                Some(address) => self.follow_jump(function, address, &frame),
                None => UNKNOWN_JUMP,
            };
            self.drafts[function].nodes[node].successors.push(successor);
        }
    }

    /// Whether going to `entry` looks like a call that has `top` as its return address.
    fn is_call(
        &self,
        function: FunctionId,
        entry: Position,
        frame: &AddressFrame,
        top: TopAddress,
    ) -> bool {
        let code = self.code;
        if code.is_ending(entry) {
            return false;
        }
        let passes_own_address = top.address == JumpAddress::Caller;

        if let Some(&parameter_count) = code.parameter_counts.get(&entry) {
            // The return address lies on top of the arguments or beneath them. A tail call passes
            // the function's own address, and a tail call of the function itself is a loop.
            let is_in_place = top.depth == 0 || top.depth as usize == parameter_count;
            let is_loop =
                passes_own_address && entry == self.drafts[function].nodes[Node::ENTRY].first;
            return is_in_place && !is_loop;
        }

        // The assembler does not list a function that starts with shared code, so this goes by the
        // stack alone. An outlined routine is no function, since it works on its caller's stack.
        !passes_own_address
            && top.depth == 0
            && frame.block_address_count() == 1
            && !code.jumps_straight_back(entry)
    }

    /// Records a call. The caller resumes at once if the callee is known to return.
    fn add_call(&mut self, callee: FunctionId, mut continuation: CallContinuation) {
        let caller = &mut self.drafts[continuation.caller];
        caller.nodes[continuation.node].callee = Some(callee);
        caller.calls.push(CallEdge {
            node: continuation.node,
            callee,
            height: continuation.frame.height,
            clearance: continuation.frame.pass_top_to_callee(),
        });
        match self.drafts[callee].height_change {
            Some(height_change) => self.resume(continuation, height_change),
            None => self.drafts[callee].waiting_callers.push(continuation),
        }
    }

    /// Adds the edge from a call to its return address.
    fn resume(&mut self, continuation: CallContinuation, height_change: i32) {
        let CallContinuation {
            caller,
            node,
            return_address,
            mut frame,
        } = continuation;
        frame.height += height_change;

        // A callee must not pop any address but its own.
        let is_intact = frame.top().is_none_or(|top| top.depth >= 0);
        let successor = if is_intact {
            self.follow_jump(caller, return_address, &frame)
        } else {
            UNKNOWN_JUMP
        };
        self.drafts[caller].nodes[node].successors.push(successor);
    }

    /// Returns the successor for a jump that leaves this frame behind.
    fn follow_jump(
        &mut self,
        function: FunctionId,
        address: JumpAddress,
        frame: &AddressFrame,
    ) -> EdgeTarget {
        let JumpAddress::Block(block) = address else {
            return self.follow_return(function, frame.height);
        };
        let code = self.code;
        if code.is_ending(block) {
            let draft = &mut self.drafts[function];
            draft.inputs = draft.inputs.max(code.ending_depth(block) - frame.height);
            return if code.is_fixed_revert(block) {
                EdgeTarget::FixedRevert(block)
            } else {
                EdgeTarget::Ending(block)
            };
        }
        // A function that never returns is called by a plain jump, so its recursion shows only as a
        // stack that keeps growing.
        if frame.height > MAX_STACK_HEIGHT {
            return EdgeTarget::Cut(UnboundedReason::Recursion);
        }
        if self.nodes_left == 0 {
            return EdgeTarget::Cut(UnboundedReason::TooComplex);
        }
        let frame = frame.clone();
        EdgeTarget::Node(self.intern_node(function, NodeKey { block, frame }))
    }

    /// Records a return, and wakes the callers that wait for one. All returns of a function must
    /// leave the stack at the same height.
    fn follow_return(&mut self, function: FunctionId, height: i32) -> EdgeTarget {
        let draft = &mut self.drafts[function];
        if *draft.height_change.get_or_insert(height) != height {
            return UNKNOWN_JUMP;
        }
        for continuation in draft.waiting_callers.drain(..) {
            self.worklist
                .push_back(ExplorerTask::Resume(continuation, height));
        }
        EdgeTarget::Return
    }
}
