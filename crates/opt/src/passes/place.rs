//! Gives memory to the objects that are left, and makes a store of each [`Op::Reclaim`].
//!
//! All objects change at once, since alias analysis takes an object to be apart from whatever is found by way of the
//! free memory pointer.

use ferrosol_ir::{Op, Opcode, U256, Values};

use crate::body::{Body, Context};

pub(crate) fn run(body: &mut Body, _: &Context) {
    let function = &mut body.function;
    function.attributes.leaks_memory = false;
    for inst in function.insts.indices() {
        let (op, operand) = match function.insts[inst].op {
            Op::Object(words) => (Op::Alloc, U256::from(words) << 5),
            Op::Reclaim => (Opcode::MStore.into(), U256::from(Op::FREE_POINTER)),
            _ => continue,
        };
        let mut args = Values::from_slice(&[function.constant(operand)]);
        args.extend_from_slice(&function.insts[inst].args);
        function.insts[inst].op = op;
        function.insts[inst].args = args;
        body.stale = true;
    }
}
