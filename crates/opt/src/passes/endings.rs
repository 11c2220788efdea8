//! Moves into a function the code that ends the call after each of its returns, if that is the same at all its calls.
//!
//! The function then never returns: it needs no return address, and need not clear its stack. The code may use
//! only constants and the function's results. It takes the span of each return, so it must hold nothing whose place
//! a tool reports: it may only compute, use memory, and end the call successfully.

use ferrosol_ir::{
    Block, Effects, FuncId, Function, Inst, Module, Op, Origin, Terminator, U256, Value, Values,
};
use oxc_index::{IndexVec, index_vec};

use crate::analysis::Summary;
use crate::body::Body;

/// It is copied to each return.
const MAX_INSTS: usize = 4;

/// An operand: a constant, or the index among the call's results and those of the instructions after it.
#[derive(Clone, Copy, PartialEq)]
enum Operand {
    Word(U256),
    Result(usize),
}

type Ending = Vec<(Op, Vec<Operand>)>;

#[derive(Clone)]
enum Calls {
    None,
    /// Each as its caller, its block and its place there.
    Alike(Ending, Vec<(FuncId, Block, usize)>),
    Different,
}

pub(crate) fn run(bodies: &mut IndexVec<FuncId, Body>, summaries: &mut IndexVec<FuncId, Summary>) {
    let mut calls = index_vec![Calls::None; bodies.len()];
    calls[Module::ENTRY] = Calls::Different;
    for (caller, function) in bodies.iter().map(|body| &body.function).enumerate() {
        for (block, data) in function.blocks.iter_enumerated() {
            for (index, &inst) in data.insts.iter().enumerate() {
                let Op::Call(callee) = function.insts[inst].op else {
                    continue;
                };
                let site = (FuncId::new(caller), block, index);
                let ending = (data.terminator == Terminator::Unreachable && site.0 != callee)
                    .then(|| ending(function, &data.insts[index..]))
                    .flatten();
                match (&mut calls[callee], ending) {
                    (Calls::None, Some(ending)) => calls[callee] = Calls::Alike(ending, vec![site]),
                    (Calls::Alike(known, sites), Some(ending)) if *known == ending => {
                        sites.push(site)
                    }
                    _ => calls[callee] = Calls::Different,
                }
            }
        }
    }

    for (callee, calls) in calls.into_iter_enumerated() {
        let Calls::Alike(ending, sites) = calls else {
            continue;
        };
        for (caller, block, index) in sites {
            bodies[caller].function.blocks[block]
                .insts
                .truncate(index + 1);
        }
        end_returns(&mut bodies[callee].function, &ending);
        (summaries[callee].returns, summaries[callee].effects) = (
            false,
            summaries[callee].effects
                | ending
                    .iter()
                    .fold(Effects::NONE, |all, step| all | step.0.effects()),
        );
    }
}

/// What follows the first of these instructions, which is a call.
fn ending(function: &Function, insts: &[Inst]) -> Option<Ending> {
    let rest = Some(&insts[1..]).filter(|rest| {
        rest.len() <= MAX_INSTS
            && rest
                .last()
                .is_some_and(|&last| function.insts[last].op.halts())
    })?;
    let results: Vec<Value> = insts
        .iter()
        .flat_map(|&inst| function.insts[inst].results.iter())
        .collect();
    let operand = |value: &Value| {
        function
            .as_constant(*value)
            .map(|&word| Operand::Word(word))
            .or_else(|| {
                results
                    .iter()
                    .position(|result| result == value)
                    .map(Operand::Result)
            })
    };
    let step = |&inst: &Inst| {
        let inst = Some(&function.insts[inst]).filter(|inst| !inst.op.effects().is_reported())?;
        Some((
            inst.op,
            inst.args.iter().map(operand).collect::<Option<_>>()?,
        ))
    };
    rest.iter().map(step).collect()
}

fn end_returns(function: &mut Function, ending: &Ending) {
    for block in function.blocks.indices() {
        let Terminator::Return(results) = &function.blocks[block].terminator else {
            continue;
        };
        let mut results: Values = results.clone();
        let origin: Origin = function.blocks[block].origin;
        for (op, operands) in ending {
            let value = |operand: &Operand| match *operand {
                Operand::Word(word) => function.constant(word),
                Operand::Result(index) => results[index],
            };
            let args = operands.iter().map(value).collect();
            let inst = function.add_inst(*op, args, op.arity().map_or(0, |arity| arity.1), origin);
            results.extend(function.insts[inst].results.iter());
            function.blocks[block].insts.push(inst);
        }
        function.blocks[block].terminator = Terminator::Unreachable;
    }
}
