//! Names, types and checks. Gives a typed tree in which every name is resolved and every conversion
//! is explicit. Nothing here knows the IR or JSON.

pub mod constant;
pub mod hir;
pub mod ty;
