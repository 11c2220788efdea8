//! Gives memory to the objects that have not been split, and turns each [`Op::Reclaim`] into a
//! store to the free memory pointer. Users know the pass as `place-objects`. It is required.
//!
//! All objects change at once, because alias analysis takes an object to be apart from every
//! address that is computed from the free memory pointer.

use ferrosol_ir::{Op, Opcode, U256};

use super::edit::object_bytes;
use crate::body::{AnalyzedBody, PassContext};

/// Lowers every [`Op::Object`] and [`Op::Reclaim`] of a function.
pub(crate) fn run(body: &mut AnalyzedBody, _: &PassContext) {
    let function = &mut body.function;
    // The attribute only serves to decide what may be reclaimed, which is settled here.
    function.attributes.leaks_memory = false;
    for inst in function.insts.indices() {
        let (op, first_operand) = match function.insts[inst].op {
            Op::Object(words) => (Op::Alloc, object_bytes(words)),
            Op::Reclaim => (Opcode::MStore.into(), U256::from(Op::FREE_POINTER)),
            _ => continue,
        };
        let first_operand = function.constant(first_operand);
        function.insts[inst].op = op;
        function.insts[inst].args.insert(0, first_operand);
        body.is_stale = true;
    }
}
