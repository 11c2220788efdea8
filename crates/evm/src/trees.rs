//! Groups the instructions of each block into expression trees, as stack code wants them.
//!
//! An instruction whose result has one use can be *deferred*: it is emitted just before its user,
//! so that the result lands on the stack in the right place. Every other instruction is the *root*
//! of a tree, and the roots keep their order.
//!
//! Only an instruction that writes nothing is deferred. Unless it is pure, it may not move past a
//! root that writes, since that could change its result. Moving past a root must also not make the
//! stack taller. The instruction no longer keeps its result waiting there, so it may keep one of the
//! leaves of its tree waiting instead. Leaves that have a later use anyway do not count.
//!
//! ```text
//! a = sload 0        a root: it may not move past the first store
//! b = add 1, x       deferred: it is pure, and keeps only x waiting
//! sstore 0, 5        a root
//! c = mul a, b       deferred: no root lies between it and its user
//! sstore 1, c        a root
//! ```

use ferrosol_ir::tuning::backend::{MAX_TREE_DEPTH, TREE_LOOKAHEAD};
use ferrosol_ir::{Block, Cfg, Function, InstData, Op, Opcode, Terminator, Value};
use fixedbitset::FixedBitSet;
use oxc_index::{IndexVec, index_vec};

/// Where an operand is needed.
#[derive(Clone, Copy, PartialEq)]
struct TreePosition {
    block: Block,
    /// The tree, counted from the end of the block. The terminator's is number zero.
    tree: u32,
    /// How many roots that write anything come after the operand's use in the block, counting the
    /// root of its own tree.
    later_effects: u32,
    /// How many deferred instructions lie between the operand and the root.
    depth: u8,
}

/// What is known about the uses of a value.
#[derive(Clone, Copy)]
struct Uses {
    count: u32,
    /// Whether a use cannot be part of a tree.
    is_shuffled: bool,
    /// The last use, once it has been visited.
    last: Option<TreePosition>,
}

/// Finds the results of the deferred instructions. The set has room for the return address.
///
/// `is_free` tells which values are pushed anew at each use, and so belong to no tree.
pub(crate) fn find_deferred(
    function: &Function,
    cfg: &Cfg,
    is_free: impl Fn(Value) -> bool,
) -> FixedBitSet {
    let unused = Uses {
        count: 0,
        is_shuffled: false,
        last: None,
    };
    let mut builder = TreeBuilder {
        function,
        is_free,
        uses: index_vec![unused; function.values.len()],
        deferred: FixedBitSet::with_capacity(function.values.len() + 1),
    };
    for &block in &cfg.reverse_postorder {
        builder.count_uses(block);
    }
    // Going backwards, all uses of a value are seen before its definition.
    for &block in cfg.reverse_postorder.iter().rev() {
        builder.visit_terminator(block);
        builder.visit_insts(block);
    }
    builder.deferred
}

struct TreeBuilder<'f, F> {
    function: &'f Function,
    is_free: F,
    uses: IndexVec<Value, Uses>,
    deferred: FixedBitSet,
}

impl<F: Fn(Value) -> bool> TreeBuilder<'_, F> {
    fn count_uses(&mut self, block: Block) {
        for inst in self.function.block_insts(block) {
            for &arg in &inst.args {
                self.uses[arg].count += 1;
            }
        }
        for value in self.function.blocks[block].terminator.uses() {
            self.uses[value].count += 1;
        }
    }

    fn add_use(&mut self, value: Value, position: TreePosition) {
        let last = self.uses[value].last.get_or_insert(position);
        if last.block == position.block && position.tree < last.tree {
            *last = position;
        }
    }

    /// Only the operand of a branch or a switch can be a tree. All else is placed by a shuffle.
    fn visit_terminator(&mut self, block: Block) {
        let terminator = &self.function.blocks[block].terminator;
        let position = TreePosition {
            block,
            tree: 0,
            later_effects: 0,
            depth: 0,
        };
        for value in terminator.uses() {
            self.add_use(value, position);
        }
        let mut set_shuffled = |values: &[Value]| {
            for &value in values {
                self.uses[value].is_shuffled = true;
            }
        };
        if let Terminator::Return(values) = terminator {
            set_shuffled(values);
        }
        for edge in terminator.edges() {
            set_shuffled(&edge.args);
        }
    }

    fn visit_insts(&mut self, block: Block) {
        let mut tree = 0;
        let mut effects = 0;
        let mut gas_operand = None;
        for inst in self.function.block_insts(block).rev() {
            // `GAS` counts as an effect. It may still wait for an external call that directly
            // follows it, so that it is pushed last.
            let is_call_gas = inst.op == Op::Evm(Opcode::Gas) && gas_operand == Some(inst.result());
            gas_operand = call_gas_operand(inst, gas_operand);

            let writes_nothing = inst.results.len() == 1 && inst.op.effects().writes.is_empty();
            let is_movable = writes_nothing || is_call_gas;
            if is_movable && (self.is_free)(inst.result()) {
                continue;
            }

            let operand_position = if is_movable
                && let Some(user) = self.only_user(inst.result())
                && user.block == block
                && user.depth < MAX_TREE_DEPTH
                && (user.tree == tree
                    || (writes_nothing && self.may_cross_roots(inst, user, effects)))
            {
                self.deferred.insert(inst.result().index());
                TreePosition {
                    depth: user.depth + 1,
                    ..user
                }
            } else {
                tree += 1;
                effects += u32::from(!writes_nothing);
                TreePosition {
                    block,
                    tree,
                    later_effects: effects,
                    depth: 0,
                }
            };
            for &arg in &inst.args {
                self.add_use(arg, operand_position);
            }
        }
    }

    /// The use of a value, if it has just one and that can be part of a tree.
    fn only_user(&self, value: Value) -> Option<TreePosition> {
        let uses = &self.uses[value];
        if uses.count != 1 || uses.is_shuffled {
            return None;
        }
        uses.last
    }

    /// Whether `inst`, which has so many `later_effects` after it in its block, may wait for `user`.
    fn may_cross_roots(&self, inst: &InstData, user: TreePosition, later_effects: u32) -> bool {
        let keeps_its_result = inst.op.effects().is_pure() || user.later_effects == later_effects;
        keeps_its_result && self.count_waiting_leaves(inst, user, TREE_LOOKAHEAD) <= 1
    }

    /// Estimates how many values would stay on the stack only because `inst` waits for `user`. It
    /// looks through so many `levels` of operands that could be deferred too.
    fn count_waiting_leaves(&self, inst: &InstData, user: TreePosition, levels: usize) -> usize {
        let count_for = |&arg: &Value| {
            let uses = &self.uses[arg];
            let is_live_anyway = uses
                .last
                .is_some_and(|last| last.block != user.block || last.tree <= user.tree);
            if is_live_anyway || (self.is_free)(arg) {
                return 0;
            }
            match self.function.definition(arg) {
                Some(inner) if levels > 0 && uses.count == 1 && inner.op.effects().is_pure() => {
                    self.count_waiting_leaves(inner, user, levels - 1).min(1)
                }
                _ => 1,
            }
        };
        inst.args.iter().map(count_for).sum()
    }
}

/// The value from which `inst` takes the gas for an external call, if it is such a call, or if it
/// subtracts a reserve to give `next_gas_operand`, the gas operand of the instruction after it.
fn call_gas_operand(inst: &InstData, next_gas_operand: Option<Value>) -> Option<Value> {
    match inst.op {
        Op::Evm(Opcode::Call | Opcode::CallCode | Opcode::DelegateCall | Opcode::StaticCall) => {
            Some(inst.args[0])
        }
        Op::Evm(Opcode::Sub) if next_gas_operand == Some(inst.result()) => Some(inst.args[0]),
        _ => None,
    }
}
