//! The type arguments that inference has found so far.

use smallvec::SmallVec;

use super::Ty;

/// A list of types that is usually short.
pub(crate) type TypeList<'a> = SmallVec<[Ty<'a>; 4]>;

/// A partial assignment of types to type parameters.
#[derive(Clone)]
pub(crate) struct TypeBindings<'a> {
    /// The type parameters to solve for.
    pub parameters: &'a [Ty<'a>],
    /// The type of each parameter, once it is known.
    pub found: SmallVec<[Option<Ty<'a>>; 4]>,
}

impl<'a> TypeBindings<'a> {
    /// Starts with every parameter unbound.
    pub(crate) fn new(parameters: &'a [Ty<'a>]) -> Self {
        TypeBindings {
            parameters,
            found: parameters.iter().map(|_| None).collect(),
        }
    }

    /// Binds `parameter` to `ty`, unless it is already bound or is not one of these parameters.
    pub(crate) fn bind_if_free(&mut self, parameter: Ty<'a>, ty: Ty<'a>) {
        if let Some(index) = self.parameters.iter().position(|&other| other == parameter) {
            self.found[index].get_or_insert(ty);
        }
    }

    /// Returns the type arguments, if every parameter is bound.
    pub(crate) fn to_arguments(&self) -> Option<TypeList<'a>> {
        self.found.iter().copied().collect()
    }
}
