//! The signature of the getter that a public state variable has.

use crate::hir::{Declarations, VariableId};
use crate::ty::{DataLocation, Ty, TyKind};

/// The parameter types and the result types of a getter.
pub(crate) struct GetterSignature<'a> {
    /// One type for each mapping key and array index, outermost first.
    pub parameters: &'a [Ty<'a>],
    /// The results. Those of reference type are located in memory.
    pub returns: &'a [Ty<'a>],
}

/// Returns the parameter types and the result types of a state variable's getter.
///
/// A getter takes a key for each mapping and an index for each array. It returns a struct as its
/// fields, without those that are mappings or arrays.
pub(crate) fn getter_signature<'a>(
    declarations: &Declarations<'a>,
    id: VariableId,
) -> GetterSignature<'a> {
    let types = &declarations.types;
    let variable = &declarations.variables[id];
    let mut parameters = Vec::new();
    let mut ty = variable.ty;

    loop {
        let (key, inner) = match *ty.unwrapped() {
            TyKind::Mapping { key, value } => (key, value),
            TyKind::Array { element, .. } => (Ty::UINT256, element),
            _ => break,
        };
        parameters.push(key);
        ty = inner;
    }
    let returned = match *ty.unwrapped() {
        TyKind::Struct(id, _) => declarations
            .fields(id)
            .iter()
            .copied()
            .filter(|field| field.is_in_getter())
            .collect(),
        _ => vec![ty],
    };
    let returns: Vec<_> = returned
        .into_iter()
        .map(|ty| types.with_location(ty, DataLocation::Memory))
        .collect();
    GetterSignature {
        parameters: types.alloc_slice(&parameters),
        returns: types.alloc_slice(&returns),
    }
}
