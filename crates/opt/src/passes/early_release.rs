//! Lets the locals of a function that reaches a recursion die at their last use. Users know the
//! pass as `early-release`. It is required.
//!
//! Without the optimizer, [`Op::DebugEnd`] keeps each local on the stack to the end of its scope,
//! for debuggers. In a recursion those words would add up at every level, and the stack would
//! overflow at a depth that solc's IR pipeline reaches. So each such instruction is given a
//! constant to keep instead. It still ends the scope of its name.

use ferrosol_ir::{Op, U256};

use crate::body::{AnalyzedBody, PassContext};

/// Stops [`Op::DebugEnd`] from keeping values alive, if the function reaches a recursion.
pub(crate) fn run(body: &mut AnalyzedBody, context: &PassContext) {
    if !context.reaches_recursion {
        return;
    }
    let function = &mut body.function;
    for inst in function.insts.indices() {
        if let Op::DebugEnd(_) = function.insts[inst].op {
            function.insts[inst].args[0] = function.constant(U256::ZERO);
        }
    }
}
