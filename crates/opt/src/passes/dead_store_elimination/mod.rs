//! Dead store elimination: removes the stores that nothing can read. Users know the pass as
//! `dead-stores`. Memory and storage follow different rules, so each has a module.

mod memory;
mod storage;

use crate::body::{AnalyzedBody, PassContext};

/// Removes the dead stores of a function.
pub(crate) fn run(body: &mut AnalyzedBody, context: &PassContext) {
    // `MSIZE` sees every store to memory, even one whose value is never read.
    if !body.function.is_measured() {
        memory::run(body, context);
    }
    storage::run(&mut body.function, context);
}
