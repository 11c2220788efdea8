//! Dead store elimination: removes the stores that nothing can read. Users know the pass as
//! `dead-stores`. Memory, storage and the fields of objects follow different rules, so each has a
//! module.

mod fields;
mod memory;
mod storage;

pub(crate) use self::fields::remove_unread_fields;
pub(crate) use self::memory::run_across_calls;
use crate::body::{AnalyzedBody, PassContext};

/// Removes the dead stores of a function.
pub(crate) fn run(body: &mut AnalyzedBody, context: &PassContext) {
    memory::run(body, context);
    storage::run(&mut body.function, context);
}
