//! Without the optimizer, moves each routine that has only one call into its caller. Users see the
//! pass as `inline-routines`.
//!
//! A routine is a function that the compiler has generated, such as the decoder of one list of
//! arguments. Its copy stands for the text of the call, so tools see no difference. Only entry
//! points and other routines take such copies. A function from the source keeps all its variables
//! on the stack for debuggers, and a routine's values on top of those could push them out of reach.

use ferrosol_ir::{FuncId, Function, Inlining};
use oxc_index::{IndexVec, index_vec};

use super::inline::{self, InlinePolicy};
use super::simplify_cfg;
use crate::body::{AnalyzedBody, Bodies, PassContext, call_graph};

/// Inlines the routines of an object that have one call, and empties them.
pub(crate) fn run(bodies: &mut Bodies, context: &PassContext) {
    let graph = call_graph(bodies);
    let is_movable = find_movable(bodies);

    // Callees come first, so a routine that moves has no such call left in it.
    for id in graph.bottom_up() {
        let moved = || {
            graph.callees[id]
                .iter()
                .filter(|&&callee| is_movable[callee])
        };
        let takes_copies = !has_variables(&bodies[id].function) && !graph.is_recursive(id);
        if !takes_copies || moved().next().is_none() {
            continue;
        }

        let mut body = std::mem::replace(&mut bodies[id], AnalyzedBody::placeholder());
        let inlinable = |callee: FuncId| is_movable[callee].then(|| &bodies[callee].function);
        inline::run(&mut body, context, inlinable, InlinePolicy::All);
        simplify_cfg::run(&mut body, context);
        bodies[id] = body;
        for &callee in moved() {
            bodies[callee] = AnalyzedBody::placeholder();
        }
    }
}

/// For each function, whether it is a routine with one call that may be inlined.
fn find_movable(bodies: &Bodies) -> IndexVec<FuncId, bool> {
    let mut call_counts = index_vec![0_u32; bodies.len()];
    for body in bodies {
        for callee in body.function.callees() {
            call_counts[callee] += 1;
        }
    }
    let is_movable = |(body, &call_count): (&AnalyzedBody, &u32)| {
        let function = &body.function;
        // Recursive functions and entry points are marked never to be inlined.
        call_count == 1
            && function.span.is_none()
            && function.attributes.inlining != Inlining::Never
    };
    bodies.iter().zip(&call_counts).map(is_movable).collect()
}

fn has_variables(function: &Function) -> bool {
    !function.span.is_none() && !function.attributes.is_entry_point
}
