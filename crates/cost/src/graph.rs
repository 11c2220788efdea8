//! The graph of the code, with a node for each block under each stack of return addresses.
//!
//! Calls and returns are then plain edges, and every cycle is a loop. The graph is reducible: an edge that would
//! enter a loop from the side is cut, as is one into a recursion.

use ferrosol_ir::{Block as Node, Cfg, Dominators, Loops, Opcode};
use indexmap::IndexSet;
use oxc_index::IndexVec;
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use crate::code::{Action, Code, Position};

const MOST_NODES: usize = 400_000;
const MOST_STACK: usize = 1024;
pub(crate) const TOO_LARGE: &str = "there are too many paths";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Target {
    Node(Node),
    /// See [`Code::is_ending`].
    Ending(Position),
    /// With the reason why nothing is known beyond.
    Cut(&'static str),
}

pub(crate) struct NodeData {
    pub first: Position,
    /// For a `JUMPI`, the jump comes first.
    pub targets: SmallVec<[Target; 2]>,
}

pub(crate) struct Graph {
    pub nodes: IndexVec<Node, NodeData>,
    pub cfg: Cfg,
    pub loops: Loops,
}

/// Which words are return addresses, each known by the instruction that pushed it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Context {
    stack: Vec<Option<Position>>,
    /// By address.
    spilled: Vec<(usize, Position)>,
}

impl Graph {
    pub(crate) fn new(code: &Code) -> Graph {
        let mut known: IndexSet<(Position, Context), FxBuildHasher> = IndexSet::default();
        let mut nodes: IndexVec<Node, NodeData> = IndexVec::new();
        known.insert((Code::START, Context::default()));
        while let Some((first, mut context)) = known.get_index(nodes.len()).cloned() {
            let successors = context.run(code, first);
            let target = |block: Position| match () {
                () if code.is_ending(block) => Target::Ending(block),
                () if known.len() >= MOST_NODES => Target::Cut(TOO_LARGE),
                () => Target::Node(Node::new(known.insert_full((block, context.clone())).0)),
            };
            let targets = match successors {
                Ok(blocks) => blocks.into_iter().map(target).collect(),
                Err(reason) => smallvec![Target::Cut(reason); 2],
            };
            nodes.push(NodeData { first, targets });
        }
        let cfg = loop {
            let as_node = |target: &Target| if let Target::Node(node) = *target { Some(node) } else { None };
            let cfg = Cfg::from_edges(nodes.len(), |node| nodes[node].targets.iter().filter_map(as_node));
            let (dominators, mut is_reducible) = (Dominators::new(&cfg), true);
            for &from in &cfg.order {
                for target in &mut nodes[from].targets {
                    if as_node(target).is_some_and(|to| cfg.is_back_edge(from, to) && !dominators.dominates(to, from)) {
                        (*target, is_reducible) = (Target::Cut("a loop has two entries"), false);
                    }
                }
            }
            if is_reducible {
                break cfg;
            }
        };
        Graph { nodes, loops: Loops::new(&cfg), cfg }
    }
}

impl Context {
    /// Runs a block, and gives those that can follow.
    fn run(&mut self, code: &Code, first: Position) -> Result<SmallVec<[Position; 2]>, &'static str> {
        let address = |pushed: Option<Position>| match code.instructions[pushed?].action {
            Action::PushAddress(target) => Some(target),
            _ => None,
        };
        let spill_slot = |pushed: Option<Position>| match code.instructions[pushed?].action {
            Action::Push(word) => Some(word.saturating_to()).filter(|slot| code.spill_area.contains(slot)),
            Action::PushZero => Some(0).filter(|slot| code.spill_area.contains(slot)),
            _ => None,
        };
        let mut top = None;
        for (position, instruction) in code.block(first) {
            let height = self.stack.len();
            top = self.stack.last().copied().flatten();
            match instruction.action {
                Action::Dup(depth) => self.stack.push(self.stack[height - usize::from(depth)]),
                Action::Swap(depth) => self.stack.swap(height - 1, height - 1 - usize::from(depth)),
                Action::Op(opcode) => {
                    let slot = spill_slot(top).filter(|_| matches!(opcode, Opcode::MLoad | Opcode::MStore));
                    // A return address is loaded once, to return.
                    let taken = self.spilled.extract_if(.., |spilled| Some(spilled.0) == slot).last();
                    if let (Opcode::MStore, Some(slot)) = (opcode, slot) {
                        let stored = self.stack[height - 2].filter(|&word| address(Some(word)).is_some());
                        self.spilled.extend(stored.map(|word| (slot, word)));
                    }
                    self.stack.truncate(height - opcode.inputs());
                    self.stack.extend((opcode.outputs() == 1).then(|| taken.map(|spilled| spilled.1)));
                }
                _ => self.stack.push(Some(position)),
            }
        }
        self.stack.iter_mut().for_each(|word| *word = word.filter(|_| address(*word).is_some()));
        let last = code.instructions[first].last;
        let mut pushed_here = self.stack.iter().flatten().filter(|word| (first..=last).contains(*word));
        if self.stack.len() > MOST_STACK
            || pushed_here.any(|word| self.stack.iter().flatten().filter(|other| *other == word).count() > 1)
        {
            return Err("a function calls itself");
        }
        let jumped_to = || match code.tables.get(&last) {
            Some(targets) => Ok(SmallVec::from_slice(targets)),
            None => address(top).map(|target| smallvec![target]).ok_or("a jump cannot be followed"),
        };
        match code.instructions[last].action {
            Action::Op(Opcode::Jump) => jumped_to(),
            Action::Op(Opcode::JumpI) => Ok(smallvec![jumped_to()?[0], last + 1]),
            Action::Op(opcode) if opcode.halts() => Ok(SmallVec::new()),
            _ => Ok(smallvec![last + 1]),
        }
    }
}
