//! Recovers the functions of the bytecode, and the control-flow graph of each.
//!
//! A block calls a function if it passes a return address. The caller goes on once any return of the callee has been
//! found, since that tells what the call does to the stack's height. So each function is explored once, however many
//! paths of calls lead to it. Any other shared code, such as a merged tail or a function that never returns, has a
//! node for each frame that reaches it. Whether a jump is taken for a call only decides the size of the graphs.
//!
//! Every graph is reducible: an edge that would enter a loop from the side is cut.

use std::collections::VecDeque;

use ferrosol_ir::{Block as Node, Cfg, Dominators, Loops, Opcode};
use indexmap::IndexSet;
use oxc_index::{IndexVec, define_index_type};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use crate::code::{Action, Code, Position};
use crate::formula::Reason;
use crate::frame::{Address, Frame};

define_index_type! { pub(crate) struct FunctionId = u32; }

/// All graphs together may have so many nodes, and one more for each instruction.
const MAX_EXTRA_NODES: usize = 50_000;
const MAX_STACK_HEIGHT: i32 = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Target {
    Node(Node),
    /// See [`Code::is_ending`].
    Ending(Position),
    /// See [`Code::is_fixed_revert`].
    FixedRevert(Position),
    /// Back to the caller.
    Return,
    /// The call has ended, and not exceptionally.
    Halt,
    /// Nothing is known of what follows.
    Cut(Reason),
}

pub(crate) struct NodeData {
    pub first: Position,
    /// The function that runs between this block and its target. There is no target if it never returns.
    pub callee: Option<FunctionId>,
    /// For a `JUMPI`, the jump comes first.
    pub targets: SmallVec<[Target; 2]>,
    /// Whether a path leads from here to a return.
    pub may_return: bool,
}

pub(crate) struct Function {
    pub nodes: IndexVec<Node, NodeData>,
    pub cfg: Cfg,
    pub loops: Loops,
    /// How many words of the caller's stack it uses, with the return address.
    pub inputs: usize,
    /// The instructions of its nodes.
    pub size: u64,
    /// Its size if every call were replaced by its callee, apart from the calls that close a cycle.
    pub inlined_size: u64,
}

impl FunctionId {
    /// The code that runs first, with the dispatcher and the entry points.
    pub(crate) const ROOT: FunctionId = FunctionId::from_raw_unchecked(0);
}

pub(crate) fn functions(code: &Code) -> IndexVec<FunctionId, Function> {
    let mut explorer = Explorer {
        code,
        drafts: IndexVec::new(),
        by_entry: FxHashMap::default(),
        tasks: VecDeque::new(),
        nodes_left: MAX_EXTRA_NODES + code.instructions.len(),
    };
    explorer.function_at(Code::START, Frame::default());
    while let Some(task) = explorer.tasks.pop_front() {
        match task {
            Task::Explore(function, node) => explorer.explore(function, node),
            Task::Resume(call, height_change) => explorer.resume(call, height_change),
        }
    }
    let mut drafts = explorer.drafts;
    add_callees(&mut drafts);
    drafts.into_iter().map(Draft::finish).collect()
}

/// A function that is being explored.
#[derive(Default)]
struct Draft {
    /// The block and the frame of each node.
    keys: IndexSet<(Position, Frame), FxBuildHasher>,
    nodes: IndexVec<Node, NodeData>,
    /// What a call does to the height of the stack, once a return has been found.
    height_change: Option<i32>,
    /// The calls of this function that wait for that.
    waiting: Vec<Resumption>,
    calls: Vec<Call>,
    inputs: i32,
    size: u64,
    inlined_size: u64,
}

#[derive(Clone, Copy)]
struct Call {
    node: Node,
    callee: FunctionId,
    height: i32,
    /// How many words the callee may use without moving one of the caller's addresses.
    clearance: i32,
}

/// Where a caller goes on.
struct Resumption {
    caller: FunctionId,
    node: Node,
    address: Address,
    frame: Frame,
}

enum Task {
    Explore(FunctionId, Node),
    Resume(Resumption, i32),
}

struct Explorer<'c> {
    code: &'c Code,
    drafts: IndexVec<FunctionId, Draft>,
    by_entry: FxHashMap<(Position, Frame), FunctionId>,
    tasks: VecDeque<Task>,
    nodes_left: usize,
}

impl Explorer<'_> {
    fn function_at(&mut self, entry: Position, frame: Frame) -> FunctionId {
        let function = *self
            .by_entry
            .entry((entry, frame.clone()))
            .or_insert_with(|| self.drafts.push(Draft::default()));
        self.node(function, entry, frame);
        function
    }

    fn node(&mut self, function: FunctionId, first: Position, frame: Frame) -> Node {
        let draft = &mut self.drafts[function];
        let (index, is_new) = draft.keys.insert_full((first, frame));
        if is_new {
            draft.nodes.push(NodeData {
                first,
                callee: None,
                targets: SmallVec::new(),
                may_return: false,
            });
            self.tasks
                .push_back(Task::Explore(function, Node::new(index)));
            self.nodes_left = self.nodes_left.saturating_sub(1);
        }
        Node::new(index)
    }

    fn explore(&mut self, function: FunctionId, node: Node) {
        let code = self.code;
        let draft = &mut self.drafts[function];
        let (first, mut frame) = draft.keys[node.index()].clone();
        draft.inputs = draft
            .inputs
            .max(code.stack_effect(first).depth - frame.height);
        draft.size += code.block(first).count() as u64;
        let destination = frame.run(code, first);

        let last = code.instructions[first].last;
        let next = Some(Address::Block(last + 1));
        let successors: SmallVec<[Option<Address>; 2]> =
            match (code.instructions[last].action, code.tables.get(&last)) {
                (Action::Op(Opcode::Invalid), _) => return,
                (Action::Op(opcode), _) if opcode.halts() => {
                    return draft.nodes[node].targets.push(Target::Halt);
                }
                (Action::Op(Opcode::Jump), Some(table)) => table
                    .iter()
                    .map(|&block| Some(Address::Block(block)))
                    .collect(),
                (Action::Op(Opcode::Jump), None) => smallvec![destination],
                (Action::Op(Opcode::JumpI), _) => smallvec![destination, next],
                _ => smallvec![next],
            };
        if let [Some(Address::Block(entry))] = successors[..]
            && let Some((address, depth)) = frame.top()
            && self.is_call(function, entry, &frame)
        {
            let callee = self.function_at(entry, Frame::of_callee(depth));
            return self.call(
                callee,
                Resumption {
                    caller: function,
                    node,
                    address,
                    frame,
                },
            );
        }
        let target = |successor: Option<Address>| match successor {
            Some(address) => self.target(function, address, &frame),
            None => Target::Cut(Reason::UnknownJump),
        };
        let targets = successors.into_iter().map(target).collect();
        self.drafts[function].nodes[node].targets = targets;
    }

    fn is_call(&self, function: FunctionId, entry: Position, frame: &Frame) -> bool {
        let code = self.code;
        let Some((address, depth)) = frame.top() else {
            return false;
        };
        if code.is_ending(entry) {
            return false;
        }
        match code.function_entries.get(&entry) {
            // The address lies on top of the arguments or beneath them. A tail call passes the function's own, and
            // one of the function itself is a loop.
            Some(&parameter_count) => {
                let is_loop = address == Address::Caller
                    && entry == self.drafts[function].nodes[Node::ENTRY].first;
                (depth == 0 || depth as usize == parameter_count) && !is_loop
            }
            // A function that starts with shared code is not listed. A single block that jumps back is no function.
            None => {
                let ends_in_jump = code.instructions[code.instructions[entry].last].action
                    == Action::Op(Opcode::Jump);
                let jumps_back = ends_in_jump && code.sole_successor(entry).is_none();
                address != Address::Caller && depth == 0 && frame.block_count() == 1 && !jumps_back
            }
        }
    }

    fn call(&mut self, callee: FunctionId, mut resumption: Resumption) {
        let Resumption {
            caller,
            node,
            ref mut frame,
            ..
        } = resumption;
        self.drafts[caller].nodes[node].callee = Some(callee);
        self.drafts[caller].calls.push(Call {
            node,
            callee,
            height: frame.height,
            clearance: frame.pass_top(),
        });
        match self.drafts[callee].height_change {
            Some(height_change) => self.resume(resumption, height_change),
            None => self.drafts[callee].waiting.push(resumption),
        }
    }

    fn resume(
        &mut self,
        Resumption {
            caller,
            node,
            address,
            mut frame,
        }: Resumption,
        height_change: i32,
    ) {
        frame.height += height_change;
        // A callee must not take away any address but its own.
        let is_intact = frame.top().is_none_or(|(_, depth)| depth >= 0);
        let target = if is_intact {
            self.target(caller, address, &frame)
        } else {
            Target::Cut(Reason::UnknownJump)
        };
        self.drafts[caller].nodes[node].targets.push(target);
    }

    fn target(&mut self, function: FunctionId, address: Address, frame: &Frame) -> Target {
        let code = self.code;
        let draft = &mut self.drafts[function];
        match address {
            Address::Caller => {
                if *draft.height_change.get_or_insert(frame.height) != frame.height {
                    return Target::Cut(Reason::UnknownJump);
                }
                self.tasks.extend(
                    draft
                        .waiting
                        .drain(..)
                        .map(|waiting| Task::Resume(waiting, frame.height)),
                );
                Target::Return
            }
            Address::Block(first) if code.is_ending(first) => {
                draft.inputs = draft.inputs.max(code.ending_depth(first) - frame.height);
                if code.is_fixed_revert(first) {
                    Target::FixedRevert(first)
                } else {
                    Target::Ending(first)
                }
            }
            // A function that never returns is called by a plain jump, so its recursion only shows as a growing stack.
            Address::Block(_) if frame.height > MAX_STACK_HEIGHT => Target::Cut(Reason::Recursion),
            Address::Block(_) if self.nodes_left == 0 => Target::Cut(Reason::TooComplex),
            Address::Block(first) => Target::Node(self.node(function, first, frame.clone())),
        }
    }
}

/// Adds to each function's inputs and size those of its callees.
fn add_callees(drafts: &mut IndexVec<FunctionId, Draft>) {
    let callees = |caller: Node| {
        drafts.raw[caller.index()]
            .calls
            .iter()
            .map(|call| Node::new(call.callee.index()))
    };
    let callers_first = Cfg::from_edges(drafts.len(), callees).reverse_postorder;
    for caller in callers_first
        .into_iter()
        .rev()
        .map(|caller| FunctionId::new(caller.index()))
    {
        let mut inlined_size = drafts[caller].size;
        for call in std::mem::take(&mut drafts[caller].calls) {
            inlined_size = inlined_size.saturating_add(drafts[call.callee].inlined_size);
            let used = drafts[call.callee].inputs;
            let draft = &mut drafts[caller];
            draft.inputs = draft.inputs.max(used - call.height);
            if used > call.clearance {
                draft.nodes[call.node]
                    .targets
                    .fill(Target::Cut(Reason::UnknownJump));
            }
        }
        drafts[caller].inlined_size = inlined_size;
    }
}

impl Draft {
    fn finish(self) -> Function {
        let Draft {
            mut nodes,
            inputs,
            size,
            inlined_size,
            ..
        } = self;
        let cfg = make_reducible(&mut nodes);
        let mut pending: Vec<Node> = cfg
            .reverse_postorder
            .iter()
            .copied()
            .filter(|&node| nodes[node].targets.contains(&Target::Return))
            .collect();
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut nodes[node].may_return, true) {
                pending.extend(cfg.predecessors(node));
            }
        }
        Function {
            nodes,
            loops: Loops::new(&cfg),
            cfg,
            inputs: inputs as usize,
            size,
            inlined_size,
        }
    }
}

fn make_reducible(nodes: &mut IndexVec<Node, NodeData>) -> Cfg {
    let as_node = |target: &Target| {
        if let Target::Node(node) = *target {
            Some(node)
        } else {
            None
        }
    };
    loop {
        let cfg = Cfg::from_edges(nodes.len(), |node| {
            nodes[node].targets.iter().filter_map(as_node)
        });
        let dominators = Dominators::new(&cfg);
        let mut is_reducible = true;
        for &from in &cfg.reverse_postorder {
            for target in &mut nodes[from].targets {
                if as_node(target)
                    .is_some_and(|to| cfg.is_back_edge(from, to) && !dominators.dominates(to, from))
                {
                    *target = Target::Cut(Reason::IrreducibleLoop);
                    is_reducible = false;
                }
            }
        }
        if is_reducible {
            return cfg;
        }
    }
}
