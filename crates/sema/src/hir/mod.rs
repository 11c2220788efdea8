//! The high-level intermediate representation: the typed tree that lowering and the artifacts read.

mod annotations;
mod body;
mod declarations;
mod queries;
mod structs;
mod uses;
pub mod yul;

pub(crate) use annotations::PartialAnnotations;
pub use annotations::{Annotation, Annotations, AssemblyReference, Referent};
pub use body::*;
pub use declarations::*;
use ferrosol_source::FileId;
use oxc_index::IndexVec;
pub(crate) use structs::PackedLayout;
pub use structs::{StoragePosition, Struct, Structs};
pub use uses::{CodeKind, Reachable, Uses};

pub use crate::ids::*;
pub use crate::ty::Builtin;

/// A checked program. Once analysis has succeeded, its code is concrete: it has no type parameter,
/// no [`TyKind::Wrapper`](crate::ty::TyKind) and nothing left to evaluate at compile time. Generic
/// functions keep their checked bodies, but only their instances are called.
pub struct Program<'a> {
    /// Everything that is declared outside function bodies.
    pub declarations: Declarations<'a>,
    /// The body of each function and modifier, or `None` if it has no implementation.
    pub bodies: IndexVec<FunctionId, Option<Body<'a>>>,
    /// For a constant, its value converted to its type. For a state variable with an initializer,
    /// an [`ExprKind::Assign`] to it.
    pub initializers: IndexVec<VariableId, Option<&'a Expr<'a>>>,
    /// The arguments in each contract's inheritance list.
    pub base_arguments: IndexVec<ContractId, &'a [BaseCall<'a>]>,
    /// What the body of each function refers to.
    pub function_uses: IndexVec<FunctionId, Uses>,
    /// What the initializer of each variable refers to.
    pub initializer_uses: IndexVec<VariableId, Uses>,
    /// What the inheritance list of each contract refers to.
    pub base_argument_uses: IndexVec<ContractId, Uses>,
    /// What is reachable from the code of each contract.
    pub reachable: IndexVec<ContractId, Reachable>,
}

/// Where a declaration is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    /// The file that contains it.
    pub file: FileId,
    /// The enclosing contract, or `None` at file level.
    pub contract: Option<ContractId>,
}
