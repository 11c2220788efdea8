//! Groups the instructions of each block into expression trees, as stack code wants them.
//!
//! An instruction whose result has one use can be *deferred*: it is emitted just before its user,
//! so that the result lands on the stack in the right place. Every other instruction is the *root*
//! of a tree, and the roots keep their order.
//!
//! Only an instruction that writes nothing is deferred. It may move past a root only if it is pure,
//! so that the root cannot change its result, and if at most one of its operands takes room on the
//! stack, so that waiting does not make the stack taller.
//!
//! ```text
//! a = sload 0        a root: it may not move past the first store
//! b = add 1, x       deferred: it is pure, and keeps only x waiting
//! sstore 0, 5        a root
//! c = mul a, b       deferred: no root lies between it and its user
//! sstore 1, c        a root
//! ```

use ferrosol_ir::tuning::backend::MAX_TREE_DEPTH;
use ferrosol_ir::{Block, Cfg, Function, InstData, Op, Opcode, Terminator, Value};
use fixedbitset::FixedBitSet;
use oxc_index::{IndexVec, index_vec};

/// Where an operand is needed.
#[derive(Clone, Copy, PartialEq)]
struct TreePosition {
    block: Block,
    /// The tree, counted from the end of the block. The terminator's is number zero.
    tree: u32,
    /// How many deferred instructions lie between the operand and the root.
    depth: u8,
}

/// The uses of a value that have been seen.
#[derive(Clone, Copy, PartialEq)]
enum UseSites {
    None,
    One(TreePosition),
    /// Several, or one that cannot be part of a tree.
    Many,
}

impl UseSites {
    fn add(&mut self, position: TreePosition) {
        *self = match self {
            UseSites::None => UseSites::One(position),
            UseSites::One(_) | UseSites::Many => UseSites::Many,
        };
    }
}

/// Finds the results of the deferred instructions. The set has room for the return address.
///
/// `is_free` tells which values are pushed anew at each use, and so belong to no tree.
pub(crate) fn find_deferred(
    function: &Function,
    cfg: &Cfg,
    is_free: impl Fn(Value) -> bool,
) -> FixedBitSet {
    let mut builder = TreeBuilder {
        function,
        is_free,
        uses: index_vec![UseSites::None; function.values.len()],
        deferred: FixedBitSet::with_capacity(function.values.len() + 1),
    };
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
    uses: IndexVec<Value, UseSites>,
    deferred: FixedBitSet,
}

impl<F: Fn(Value) -> bool> TreeBuilder<'_, F> {
    /// Only the operand of a branch or a switch can be a tree. All else is placed by a shuffle.
    fn visit_terminator(&mut self, block: Block) {
        let terminator = &self.function.blocks[block].terminator;
        for &value in terminator.operands() {
            match terminator {
                Terminator::Return(_) => self.uses[value] = UseSites::Many,
                _ => self.uses[value].add(TreePosition {
                    block,
                    tree: 0,
                    depth: 0,
                }),
            }
        }
        for &value in terminator.edges().iter().flat_map(|edge| &edge.args) {
            self.uses[value] = UseSites::Many;
        }
    }

    fn visit_insts(&mut self, block: Block) {
        let mut tree = 0;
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
                && let UseSites::One(user) = self.uses[inst.result()]
                && user.block == block
                && user.depth < MAX_TREE_DEPTH
                && (user.tree == tree || self.may_cross_roots(inst))
            {
                self.deferred.insert(inst.result().index());
                TreePosition {
                    depth: user.depth + 1,
                    ..user
                }
            } else {
                tree += 1;
                TreePosition {
                    block,
                    tree,
                    depth: 0,
                }
            };
            for &arg in &inst.args {
                self.uses[arg].add(operand_position);
            }
        }
    }

    fn may_cross_roots(&self, inst: &InstData) -> bool {
        let on_stack = inst.args.iter().filter(|&&arg| !(self.is_free)(arg));
        inst.op.effects().is_pure() && on_stack.count() <= 1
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
