//! The typed tree: what lowering and the artifacts read.

mod annotations;
mod body;
mod declarations;
mod queries;
mod structs;
mod uses;
pub mod yul;

pub(crate) use annotations::Notes;
pub use annotations::{Annotation, Annotations, AssemblyReference, Referent};
pub use body::*;
pub use declarations::*;
use oxc_index::IndexVec;
pub use structs::{Struct, Structs};
pub use uses::{Reach, Stage, Uses};

/// A program without errors. Its code is concrete: it has no type parameter, no [`TyKind::Wrapper`](crate::ty::TyKind)
/// and nothing left to evaluate. Generic functions keep their bodies as they are checked, and only their instances are called.
pub struct Program<'a> {
    pub declarations: Declarations<'a>,
    /// `None` where a function has no implementation.
    pub bodies: IndexVec<FunctionId, Option<Body<'a>>>,
    /// The value of a constant, converted to its type, or an [`ExprKind::Assign`] to a state variable.
    pub initializers: IndexVec<VariableId, Option<&'a Expr<'a>>>,
    /// The arguments in each contract's inheritance list.
    pub base_arguments: IndexVec<ContractId, &'a [BaseCall<'a>]>,
    pub function_uses: IndexVec<FunctionId, Uses>,
    pub initializer_uses: IndexVec<VariableId, Uses>,
    pub base_argument_uses: IndexVec<ContractId, Uses>,
    pub reach: IndexVec<ContractId, Reach>,
}
