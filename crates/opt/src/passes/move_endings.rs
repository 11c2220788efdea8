//! Moves into a function the code that ends the external call after it returns, if that code is the
//! same at all its calls. Users know the pass as `move-endings`.
//!
//! The function then never returns: it needs no return address, and need not clear its stack. The
//! moved code, called an ending, may use only constants and the function's results. It takes the
//! span of each return, so it must hold nothing whose place a tool reports: it may only compute,
//! use memory, and end the call successfully.

use ferrosol_ir::tuning::passes::move_endings::MAX_ENDING_INSTS;
use ferrosol_ir::{Block, FuncId, Function, Inst, Module, Op, Terminator, U256, Value, Values};
use oxc_index::{IndexVec, index_vec};

use super::edit::append_inst;
use crate::body::{Bodies, FunctionSummaries};

/// An instruction of an ending, in a form that can be compared between callers.
#[derive(Clone, PartialEq)]
struct EndingInst {
    op: Op,
    operands: Vec<EndingOperand>,
}

#[derive(Clone, Copy, PartialEq)]
enum EndingOperand {
    Constant(U256),
    /// An index among the results of the call and of the instructions after it.
    Result(usize),
}

/// Where a call instruction is.
#[derive(Clone, Copy)]
struct CallPosition {
    caller: FuncId,
    block: Block,
    index: usize,
}

/// What follows the calls to one function.
#[derive(Clone)]
enum Continuation {
    NotCalled,
    Common {
        ending: Vec<EndingInst>,
        calls: Vec<CallPosition>,
    },
    /// The endings differ, or some call has none.
    Varying,
}

impl Continuation {
    fn add_call(&mut self, call: CallPosition, new_ending: Option<Vec<EndingInst>>) {
        match (&mut *self, new_ending) {
            (Continuation::NotCalled, Some(ending)) => {
                *self = Continuation::Common {
                    ending,
                    calls: vec![call],
                };
            }
            (Continuation::Common { ending, calls }, Some(new)) if *ending == new => {
                calls.push(call)
            }
            _ => *self = Continuation::Varying,
        }
    }
}

/// Moves the common endings within an object, and updates the summaries of their new owners.
pub(crate) fn run(bodies: &mut Bodies, summaries: &mut FunctionSummaries) {
    for (callee, continuation) in find_continuations(bodies).into_iter_enumerated() {
        let Continuation::Common { ending, calls } = continuation else {
            continue;
        };
        for call in calls {
            bodies[call.caller].function.blocks[call.block]
                .insts
                .truncate(call.index + 1);
        }
        replace_returns(&mut bodies[callee].function, &ending);

        let summary = &mut summaries[callee];
        summary.can_return = false;
        for inst in &ending {
            summary.effects |= inst.op.effects();
        }
    }
}

fn find_continuations(bodies: &Bodies) -> IndexVec<FuncId, Continuation> {
    let mut continuations = index_vec![Continuation::NotCalled; bodies.len()];
    // The entry is also called from outside.
    continuations[Module::ENTRY] = Continuation::Varying;
    for (caller, body) in bodies.iter_enumerated() {
        let function = &body.function;
        for (block, data) in function.blocks.iter_enumerated() {
            for (index, &inst) in data.insts.iter().enumerate() {
                let Op::Call(callee) = function.insts[inst].op else {
                    continue;
                };
                let mut ending = None;
                if data.terminator == Terminator::Unreachable && caller != callee {
                    ending = extract_ending(function, &data.insts[index..]);
                }
                continuations[callee].add_call(
                    CallPosition {
                        caller,
                        block,
                        index,
                    },
                    ending,
                );
            }
        }
    }
    continuations
}

/// Describes what follows a call, if it can move. `insts` is the call and the rest of its block.
fn extract_ending(function: &Function, insts: &[Inst]) -> Option<Vec<EndingInst>> {
    let rest = &insts[1..];
    if rest.len() > MAX_ENDING_INSTS || !function.insts[*rest.last()?].op.halts() {
        return None;
    }
    let results: Vec<Value> = insts
        .iter()
        .flat_map(|&inst| function.insts[inst].results.iter())
        .collect();

    let mut ending = Vec::new();
    for &inst in rest {
        let data = &function.insts[inst];
        if data.op.effects().is_reported() {
            return None;
        }
        let mut operands = Vec::new();
        for &arg in &data.args {
            operands.push(match function.as_constant(arg) {
                Some(&word) => EndingOperand::Constant(word),
                None => EndingOperand::Result(results.iter().position(|&result| result == arg)?),
            });
        }
        ending.push(EndingInst {
            op: data.op,
            operands,
        });
    }
    Some(ending)
}

/// Replaces each return of a function by a copy of `ending`.
fn replace_returns(function: &mut Function, ending: &[EndingInst]) {
    for block in function.blocks.indices() {
        let Terminator::Return(results) = &function.blocks[block].terminator else {
            continue;
        };
        let mut results = results.clone();
        let origin = function.blocks[block].origin;
        for EndingInst { op, operands } in ending {
            let mut args = Values::new();
            for &operand in operands {
                args.push(match operand {
                    EndingOperand::Constant(word) => function.constant(word),
                    EndingOperand::Result(index) => results[index],
                });
            }
            let inst = append_inst(function, block, *op, &args, origin);
            results.extend(function.insts[inst].results.iter());
        }
        function.blocks[block].terminator = Terminator::Unreachable;
    }
}
