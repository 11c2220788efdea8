//! Removes the parameters that a function does not use, and the results that no caller does.
//!
//! `simplify` has already put a constant in place of any parameter that is always given it. Every
//! call is direct, so all callers are known.

use ferrosol_ir::{Block, FuncId, Op, Terminator, Value};
use oxc_index::IndexVec;
use smallvec::SmallVec;

use crate::analysis::{Replacements, use_counts};
use crate::body::Body;

type Mask = SmallVec<[bool; 8]>;

fn retain<A: smallvec::Array>(items: &mut SmallVec<A>, mask: &Mask) {
    let mut mask = mask.iter();
    items.retain(|_| mask.next().is_some_and(|&kept| kept));
}

/// Gives the functions that may now have dead code.
pub(crate) fn run(bodies: &mut IndexVec<FuncId, Body>) -> Vec<FuncId> {
    let mut results: IndexVec<FuncId, Mask> = bodies
        .iter()
        .map(|body| smallvec::smallvec![false; body.function.result_count])
        .collect();
    let mut parameters: IndexVec<FuncId, Mask> = IndexVec::new();
    for function in bodies.iter().map(|body| &body.function) {
        let uses = use_counts(function);
        parameters.push(
            function
                .parameters()
                .iter()
                .map(|&parameter| uses[parameter] > 0)
                .collect(),
        );
        for inst in function.placed_insts() {
            if let Op::Call(callee) = inst.op {
                for (used, result) in results[callee].iter_mut().zip(inst.results.iter()) {
                    *used |= uses[result] > 0;
                }
            }
        }
    }
    // What the entry takes and gives is fixed from outside.
    parameters.raw[0].fill(true);
    results.raw[0].fill(true);
    let shrinks = |id: FuncId| parameters[id].iter().chain(&results[id]).any(|&used| !used);

    let mut changed = Vec::new();
    for (id, body) in bodies
        .iter_mut_enumerated()
        .filter(|(id, body)| shrinks(*id) || body.function.callees().any(shrinks))
    {
        body.parameters.clear();
        let function = &mut body.function;
        let mut replacements = Replacements::default();
        retain(&mut function.blocks[Block::ENTRY].params, &parameters[id]);
        function.result_count = results[id].iter().filter(|&&used| used).count();
        for block in function.blocks.indices() {
            if let Terminator::Return(values) = &mut function.blocks[block].terminator {
                retain(values, &results[id]);
            }
            for index in 0..function.blocks[block].insts.len() {
                let inst = function.blocks[block].insts[index];
                let Op::Call(callee) = function.insts[inst].op else {
                    continue;
                };
                retain(&mut function.insts[inst].args, &parameters[callee]);
                if results[callee].contains(&false) {
                    let mut kept: SmallVec<[Value; 4]> =
                        function.insts[inst].results.iter().collect();
                    retain(&mut kept, &results[callee]);
                    function.insts[inst].results = function.add_results(inst, kept.len());
                    for (old, new) in kept.into_iter().zip(function.insts[inst].results.iter()) {
                        replacements.insert(old, new);
                    }
                }
            }
        }
        replacements.apply(function);
        changed.push(id);
    }
    changed
}
