//! The declarations that only the `next` language has: type parameters, traits and their
//! implementations, lambdas, and enums with data.
//!
//! Nothing here runs unless a file has `pragma experimental next`.

mod collect;
mod finiteness;
mod traits;

pub(super) use collect::NextCollector;
pub(super) use finiteness::{check_instances, report_recursive_enum};
pub(super) use traits::TraitFacts;
