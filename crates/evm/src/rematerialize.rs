//! Rematerialization on the IR, which relieves the stack of a function that spills.
//!
//! Two kinds of value are computed again before each instruction that uses them, so that they need
//! not be kept:
//!
//! - A constant plus a base that has other uses. These are mostly the addresses of an object's
//!   fields, and only the object's own address then has to be kept.
//! - A load from a constant offset in calldata, which is an argument of the call.
//!
//! Both are pure, so the copies give the same result. Timings call this step `recompute`. The
//! scheduler also rematerializes by itself, but only values that depend on no other value.

use ferrosol_ir::{Block, Function, InstData, Op, Opcode, Value};
use oxc_index::{IndexVec, index_vec};

/// Returns whether the function has any value of these kinds.
pub(crate) fn run(function: &mut Function) -> bool {
    let mut use_counts = count_uses(function);
    let is_chosen: IndexVec<Value, bool> = function
        .values
        .indices()
        .map(|value| should_rematerialize(function, value, &use_counts))
        .collect();
    if !is_chosen.contains(&true) {
        return false;
    }

    // The copies are newer than `is_chosen`, and are not chosen themselves.
    let is_chosen = |value: Value| is_chosen.get(value) == Some(&true);
    for block in function.blocks.indices() {
        copy_before_uses(function, block, is_chosen, &mut use_counts);
    }

    // An original stays if a terminator uses it.
    let is_dead = |value: Value| is_chosen(value) && use_counts[value] == 0;
    for block in &mut function.blocks {
        block
            .insts
            .retain(|&inst| !function.insts[inst].results.iter().any(is_dead));
    }
    true
}

fn count_uses(function: &Function) -> IndexVec<Value, u32> {
    let mut use_counts = index_vec![0; function.values.len()];
    for &value in function.placed_insts().flat_map(|inst| &inst.args) {
        use_counts[value] += 1;
    }
    for block in &function.blocks {
        for value in block.terminator.uses() {
            use_counts[value] += 1;
        }
    }
    use_counts
}

fn should_rematerialize(
    function: &Function,
    value: Value,
    use_counts: &IndexVec<Value, u32>,
) -> bool {
    let candidate = |value: Value| {
        let has_right_form = |inst: &&InstData| {
            matches!(inst.op, Op::Evm(Opcode::Add | Opcode::CallDataLoad))
                && function.is_constant(inst.args[0])
        };
        function.definition(value).filter(has_right_form)
    };
    let Some(inst) = candidate(value) else {
        return false;
    };
    if inst.op == Op::Evm(Opcode::CallDataLoad) {
        return true;
    }
    // The copies of a sum use its base, so the base must not be one that may be removed.
    let base = inst.args[1];
    use_counts[base] > 1 && candidate(base).is_none()
}

/// Gives each use of a chosen value by an instruction of `block` its own copy of the definition.
fn copy_before_uses(
    function: &mut Function,
    block: Block,
    is_chosen: impl Fn(Value) -> bool,
    use_counts: &mut IndexVec<Value, u32>,
) {
    for user in std::mem::take(&mut function.blocks[block].insts) {
        for index in 0..function.insts[user].args.len() {
            let value = function.insts[user].args[index];
            if is_chosen(value)
                && let Some(original) = function.definition(value)
            {
                let origin = function.insts[user].origin;
                let copy = function.add_inst(original.op, original.args.clone(), 1, origin);
                function.blocks[block].insts.push(copy);
                function.insts[user].args[index] = function.insts[copy].result();
                use_counts[value] -= 1;
            }
        }
        function.blocks[block].insts.push(user);
    }
}
