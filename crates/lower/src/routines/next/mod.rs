//! Code for the types that only the opt-in `next` language has. `docs/next.md` describes them.
//!
//! The classic routines hand a value over to these modules when its type is a data enum
//! (`TyKind::DataEnum`) or a pointer (`TyKind::Pointer`), or when its location is
//! `DataLocation::Code` or `DataLocation::Slice`. No Solidity program has such a value.

mod code_data;
mod pointers;
mod variant_abi;
mod variants;
