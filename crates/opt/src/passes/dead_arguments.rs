//! Dead argument elimination: removes the parameters that a function does not use, and the results
//! that none of its callers uses. Users know the pass as `signatures`.
//!
//! Every call is direct, so all callers are known. A parameter that always gets the same constant
//! is unused by this time, because `simplify` has put the constant in its place. Callees are visited
//! first, so a parameter that is only passed on to an unused one is unused too.

use ferrosol_ir::{Block, FuncId, Function, Inst, Module, Op, Terminator, Value, Values};
use oxc_index::IndexVec;
use smallvec::{SmallVec, smallvec};

use crate::analysis::{Replacements, use_counts};
use crate::body::{Bodies, call_graph};

/// Which parameters and results of one function are used, by position.
struct SignatureUse {
    parameters: SmallVec<[bool; 8]>,
    results: SmallVec<[bool; 8]>,
}

type SignatureUses = IndexVec<FuncId, SignatureUse>;

impl SignatureUse {
    fn has_unused(&self) -> bool {
        self.parameters.contains(&false) || self.results.contains(&false)
    }
}

/// Shrinks the signatures of an object's functions, and returns those that may have new dead code.
pub(crate) fn run(bodies: &mut Bodies) -> Vec<FuncId> {
    let uses = find_uses(bodies);
    let mut changed = Vec::new();
    for (id, body) in bodies.iter_mut_enumerated() {
        if uses[id].has_unused()
            || body
                .function
                .callees()
                .any(|callee| uses[callee].has_unused())
        {
            // The facts about the parameters are by position, and the positions may shift.
            body.parameters.clear();
            shrink_function(&mut body.function, &uses[id], &uses);
            changed.push(id);
        }
    }
    changed
}

fn find_uses(bodies: &Bodies) -> SignatureUses {
    // Until a function has been visited, its parameters count as used.
    let mut signatures: SignatureUses = bodies
        .iter()
        .map(|body| SignatureUse {
            parameters: smallvec![true; body.function.parameters().len()],
            results: smallvec![false; body.function.result_count],
        })
        .collect();
    for id in call_graph(bodies).bottom_up() {
        let function = &bodies[id].function;
        let counts = count_needed_uses(function, &signatures);
        let parameters = function.parameters().iter();
        signatures[id].parameters = parameters.map(|&parameter| counts[parameter] > 0).collect();
        for inst in function.placed_insts() {
            let Op::Call(callee) = inst.op else {
                continue;
            };
            for (is_used, result) in signatures[callee]
                .results
                .iter_mut()
                .zip(inst.results.iter())
            {
                *is_used |= counts[result] > 0;
            }
        }
    }

    // The signature of the object's entry is fixed from outside.
    signatures[Module::ENTRY].parameters.fill(true);
    signatures[Module::ENTRY].results.fill(true);
    signatures
}

/// How often each value is used, other than as an argument that the callee does not use.
fn count_needed_uses(function: &Function, signatures: &SignatureUses) -> IndexVec<Value, u32> {
    let mut counts = use_counts(function);
    for inst in function.placed_insts() {
        if let Op::Call(callee) = inst.op {
            for (&arg, &is_used) in inst.args.iter().zip(&signatures[callee].parameters) {
                counts[arg] -= u32::from(!is_used);
            }
        }
    }
    counts
}

/// Removes what is unused from a function's own signature, and from each call that it makes.
fn shrink_function(function: &mut Function, own: &SignatureUse, all: &SignatureUses) {
    retain_used(&mut function.blocks[Block::ENTRY].params, &own.parameters);
    function.result_count = own.results.iter().filter(|&&is_used| is_used).count();

    let mut replacements = Replacements::default();
    for block in function.blocks.indices() {
        if let Terminator::Return(values) = &mut function.blocks[block].terminator {
            retain_used(values, &own.results);
        }
        for index in 0..function.blocks[block].insts.len() {
            let inst = function.blocks[block].insts[index];
            if let Op::Call(callee) = function.insts[inst].op {
                shrink_call(function, inst, &all[callee], &mut replacements);
            }
        }
    }
    replacements.apply(function);
}

fn shrink_call(
    function: &mut Function,
    call: Inst,
    callee: &SignatureUse,
    replacements: &mut Replacements,
) {
    retain_used(&mut function.insts[call].args, &callee.parameters);
    if !callee.results.contains(&false) {
        return;
    }

    // The results of an instruction are consecutive values, so those that stay are made anew.
    let mut old_results: Values = function.insts[call].results.iter().collect();
    retain_used(&mut old_results, &callee.results);
    let new_results = function.add_results(call, old_results.len());
    function.insts[call].results = new_results;
    for (old, new) in old_results.into_iter().zip(new_results.iter()) {
        replacements.insert(old, new);
    }
}

fn retain_used(values: &mut Values, is_used: &[bool]) {
    let mut is_used = is_used.iter();
    values.retain(|_| is_used.next() == Some(&true));
}
