//! The ids of declarations and local variables.
//!
//! Types refer to declarations by id, and declarations have types. The ids are defined here, below
//! both, so that [`crate::ty`] does not depend on [`crate::hir`], which re-exports them.

use oxc_index::define_index_type;

define_index_type! {
    /// A contract, interface or library.
    pub struct ContractId = u32;
}

define_index_type! {
    /// A function, constructor, fallback function, receive function or modifier.
    pub struct FunctionId = u32;
}

define_index_type! {
    /// A state variable or a constant.
    pub struct VariableId = u32;
}

define_index_type! {
    /// A declared struct or an instance of a generic one.
    pub struct StructId = u32;
}

define_index_type! {
    /// An enum, with or without data.
    pub struct EnumId = u32;
}

define_index_type! {
    /// A user-defined type, declared by `type T is U`.
    pub struct ValueTypeId = u32;
}

define_index_type! {
    /// An event declaration.
    pub struct EventId = u32;
}

define_index_type! {
    /// A custom error declaration.
    pub struct ErrorId = u32;
}

define_index_type! {
    /// A trait declaration.
    pub struct TraitId = u32;
}

define_index_type! {
    /// An `impl` block.
    pub struct ImplId = u32;
}

define_index_type! {
    /// A type parameter of a generic declaration.
    pub struct ParameterId = u32;
}

define_index_type! {
    /// A variable of one body: first the parameters, then the results, then the declared locals.
    pub struct LocalId = u32;
}

define_index_type! {
    /// A value that the checker introduces so that an operand is evaluated only once.
    pub struct TemporaryId = u32;
}
