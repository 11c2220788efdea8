//! The type arguments that inference has found so far.

use smallvec::SmallVec;

use super::Ty;

/// A list of types that is usually short.
pub(crate) type TypeList<'a> = SmallVec<[Ty<'a>; 4]>;

/// A partial assignment of types to type parameters.
#[derive(Clone)]
// RENAME TypeBindings
pub(crate) struct Bindings<'a> {
    /// The type parameters to solve for.
    pub parameters: &'a [Ty<'a>],
    /// The type of each parameter, once it is known.
    pub found: SmallVec<[Option<Ty<'a>>; 4]>,
}

impl<'a> Bindings<'a> {
    /// Starts with every parameter unbound.
    pub(crate) fn new(parameters: &'a [Ty<'a>]) -> Self {
        Bindings {
            parameters,
            found: parameters.iter().map(|_| None).collect(),
        }
    }

    /// Binds `parameter` to `ty`, unless it is already bound or is not one of these parameters.
    // RENAME bind_if_free
    pub(crate) fn offer(&mut self, parameter: Ty<'a>, ty: Ty<'a>) {
        if let Some(index) = self.parameters.iter().position(|&other| other == parameter) {
            self.found[index].get_or_insert(ty);
        }
    }

    /// Returns the type arguments, if every parameter is bound.
    // RENAME to_arguments
    pub(crate) fn complete(&self) -> Option<TypeList<'a>> {
        self.found.iter().copied().collect()
    }
}
