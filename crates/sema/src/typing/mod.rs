//! The typing rules that need to look at declarations.
//!
//! [`crate::ty`] defines types, which name declarations only by id. Whether one contract converts
//! to another, or what a struct contains, depends on those declarations. Each file here adds the
//! queries on one such subject as methods of [`Declarations`](crate::hir::Declarations).

mod conversion;
mod display;
mod generics;
mod operators;
mod properties;
mod structs;
mod traits;

pub(crate) use self::generics::Substitution;
pub(crate) use self::traits::OperatorImpl;
