//! Relieves the stack of a function that would spill: a sum with a constant, or an argument in calldata, is computed anew at each use.
//!
//! Such values are mostly the addresses of an object's fields, of which only the object's own need then be kept.

use ferrosol_ir::{Function, Inst, InstData, Op, Opcode, Value};
use oxc_index::{IndexVec, index_vec};

/// Says whether the function has any such value.
pub(crate) fn run(function: &mut Function) -> bool {
    let mut uses: IndexVec<Value, u32> = index_vec![0; function.values.len()];
    let operands = function
        .placed_insts()
        .flat_map(|inst| inst.args.iter().copied());
    for value in operands.chain(
        function
            .blocks
            .iter()
            .flat_map(|block| block.terminator.uses()),
    ) {
        uses[value] += 1;
    }
    let is_cheap = |inst: &InstData| match inst.op {
        Op::Evm(Opcode::Add) => {
            function.is_constant(inst.args[0])
                && uses[inst.args[1]] > 1
                && function.definition(inst.args[1]).is_none_or(|base| {
                    !matches!(base.op, Op::Evm(Opcode::Add | Opcode::CallDataLoad))
                        || !function.is_constant(base.args[0])
                })
        }
        Op::Evm(Opcode::CallDataLoad) => function.is_constant(inst.args[0]),
        _ => false,
    };
    let cheap: IndexVec<Value, bool> = function
        .values
        .indices()
        .map(|value| function.definition(value).is_some_and(is_cheap))
        .collect();
    if !cheap.contains(&true) {
        return false;
    }
    for block in function.blocks.indices() {
        let mut insts: Vec<Inst> = Vec::new();
        for inst in std::mem::take(&mut function.blocks[block].insts) {
            for index in 0..function.insts[inst].args.len() {
                let value = function.insts[inst].args[index];
                if let Some(InstData { op, args, .. }) = function
                    .definition(value)
                    .filter(|_| cheap.get(value) == Some(&true))
                    .cloned()
                {
                    let copy = *insts.push_mut(function.add_inst(
                        op,
                        args,
                        1,
                        function.insts[inst].origin,
                    ));
                    function.insts[inst].args[index] = function.insts[copy].result();
                    uses[value] -= 1;
                }
            }
            insts.push(inst);
        }
        function.blocks[block].insts = insts;
    }
    let is_dead = |inst: &InstData| {
        inst.results
            .iter()
            .any(|result| cheap.get(result) == Some(&true) && uses[result] == 0)
    };
    for block in function.blocks.iter_mut() {
        block.insts.retain(|&inst| !is_dead(&function.insts[inst]));
    }
    true
}
