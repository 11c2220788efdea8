//! Finds the instructions that can wait until their one user needs them, and so land on the stack in
//! the right place.
//!
//! An instruction waits only if it changes nothing, and then either passes nothing but others that
//! wait, or is pure and has at most one operand that takes room on the stack.

use ferrosol_ir::{Block, Cfg, Function, Op, Opcode, Terminator, Value};
use fixedbitset::FixedBitSet;
use oxc_index::{IndexVec, index_vec};

/// The deepest tree. It bounds the recursion, and the operands that pile up on the stack.
const MAX_DEPTH: u8 = 8;

/// The one use of a value: in which block, after how many roots counted from its end, and how deep in a tree.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    None,
    One(Block, u32, u8),
    Many,
}

/// The results of the instructions that wait.
pub(crate) fn deferred(
    function: &Function,
    cfg: &Cfg,
    is_free: impl Fn(Value) -> bool,
) -> FixedBitSet {
    let mut uses: IndexVec<Value, Use> = index_vec![Use::None; function.values.len()];
    let mut deferred = FixedBitSet::with_capacity(function.values.len() + 1);
    // A value may be used by a block that comes later in the order, but never by one that comes earlier.
    for &block in cfg.order.iter().rev() {
        let terminator = &function.blocks[block].terminator;
        let note = |uses: &mut IndexVec<Value, Use>, value: Value, place: Use| {
            uses[value] = if uses[value] == Use::None {
                place
            } else {
                Use::Many
            }
        };
        for value in terminator.uses() {
            note(&mut uses, value, Use::One(block, 0, 0));
        }
        for &value in terminator.edges().iter().flat_map(|edge| &edge.args) {
            uses[value] = Use::Many;
        }
        if let Terminator::Return(values) = terminator {
            for &value in values.iter() {
                uses[value] = Use::Many;
            }
        }
        // `gas()` may wait for the call that it directly comes before, so that it is pushed last.
        let mut roots = 0;
        let mut allowance = None;
        for inst in function.block_insts(block).rev() {
            let effects = inst.op.effects();
            let is_light =
                || effects.is_pure() && inst.args.iter().filter(|&&arg| !is_free(arg)).count() <= 1;
            let feeds_call = inst.op == Op::Evm(Opcode::Gas) && allowance == Some(inst.result());
            allowance = match inst.op {
                Op::Evm(
                    Opcode::Call | Opcode::CallCode | Opcode::DelegateCall | Opcode::StaticCall,
                ) => Some(inst.args[0]),
                Op::Evm(Opcode::Sub) if allowance == Some(inst.result()) => Some(inst.args[0]),
                _ => None,
            };
            let place = match (inst.results.len() == 1 && effects.writes.is_empty() || feeds_call)
                .then(|| uses[inst.result()])
            {
                Some(_) if is_free(inst.result()) => continue,
                Some(Use::One(user, root, depth))
                    if user == block && depth < MAX_DEPTH && (root == roots || is_light()) =>
                {
                    deferred.insert(inst.result().index());
                    Use::One(block, root, depth + 1)
                }
                _ => {
                    roots += 1;
                    Use::One(block, roots, 0)
                }
            };
            for &arg in inst.args.iter() {
                note(&mut uses, arg, place);
            }
        }
    }
    deferred
}
