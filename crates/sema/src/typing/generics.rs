//! Substitutes types for type parameters, and matches types against patterns that contain them.
//!
//! A type parameter stands for a whole type, including its location. A *part* is an element, a
//! field or a type argument of a container. When a part is a type parameter, its argument is either
//! held inline, and then moves with the container, or it is behind a [`TyKind::Pointer`].
//!
//! ```text
//! T[] memory  with T = uint[] memory    an array in memory of arrays in memory
//! T[] memory  with T = uint[] storage   an array in memory of pointers to storage
//! ```

use rustc_hash::FxHashMap;

use crate::hir::{Declarations, TypeDefinition, ValueTypeId};
use crate::ty::{Callable, DataLocation, FunctionType, Ty, TyKind, TypeBindings, TypeList};

/// A mapping from type parameters to type arguments.
pub(crate) struct Substitution<'s, 'a> {
    parameters: &'s [Ty<'a>],
    arguments: &'s [Ty<'a>],
    /// Types can share parts, so without this cache a substitution could take exponential time.
    cache: FxHashMap<Ty<'a>, Ty<'a>>,
}

impl<'s, 'a> Substitution<'s, 'a> {
    /// Maps each of `parameters` to the argument at the same index.
    pub(crate) fn new(parameters: &'s [Ty<'a>], arguments: &'s [Ty<'a>]) -> Self {
        Substitution {
            parameters,
            arguments,
            cache: FxHashMap::default(),
        }
    }

    /// Replaces the type parameters in `ty`.
    pub(crate) fn apply(&mut self, declarations: &Declarations<'a>, ty: Ty<'a>) -> Ty<'a> {
        if self.parameters.is_empty() {
            return ty;
        }
        if let Some(&known) = self.cache.get(&ty) {
            return known;
        }
        let result = self.apply_uncached(declarations, ty);
        self.cache.insert(ty, result);
        result
    }

    fn apply_uncached(&mut self, declarations: &Declarations<'a>, ty: Ty<'a>) -> Ty<'a> {
        let types = &declarations.types;
        match *ty {
            TyKind::Parameter(_) => match self.parameters.iter().position(|&other| other == ty) {
                Some(index) => self.arguments[index],
                None => ty,
            },
            TyKind::Pointer(inner) => {
                types.intern(TyKind::Pointer(self.apply(declarations, inner)))
            }
            TyKind::Slice(inner) => types.intern(TyKind::Slice(self.apply(declarations, inner))),
            TyKind::Mapping { key, value } => {
                let key = self.apply(declarations, key);
                let value = self.apply_to_part(declarations, value, DataLocation::STORED);
                types.mapping(key, value)
            }
            TyKind::Tuple(components) => {
                let components: Vec<_> = components
                    .iter()
                    .map(|component| component.map(|ty| self.apply(declarations, ty)))
                    .collect();
                types.tuple(&components)
            }
            _ if let Some(callable) = ty.callable() => types.callable(Callable {
                parameters: self.apply_to_all(declarations, callable.parameters),
                returns: self.apply_to_all(declarations, callable.returns),
                ..callable
            }),
            _ => declarations.map_parts(ty, |part, container| {
                self.apply_to_part(declarations, part, container)
            }),
        }
    }

    /// Replaces the type parameters in each type of `list`.
    pub(crate) fn apply_to_all(
        &mut self,
        declarations: &Declarations<'a>,
        list: &[Ty<'a>],
    ) -> &'a [Ty<'a>] {
        let substituted: TypeList = list
            .iter()
            .map(|&ty| self.apply(declarations, ty))
            .collect();
        declarations.types.alloc_slice(&substituted)
    }

    /// Replaces the type parameters in a part of a container. An argument that is neither in memory
    /// nor at the container's location cannot be held inline, so it becomes a pointer.
    fn apply_to_part(
        &mut self,
        declarations: &Declarations<'a>,
        part: Ty<'a>,
        container: DataLocation,
    ) -> Ty<'a> {
        let new = self.apply(declarations, declarations.types.as_part_of(part, container));
        match (*part, new.location()) {
            (TyKind::Parameter(_), Some(own))
                if own != DataLocation::Memory && !container.holds(own) =>
            {
                declarations.types.intern(TyKind::Pointer(new))
            }
            _ => new,
        }
    }
}

impl<'a> Declarations<'a> {
    /// Replaces `parameters` by `arguments` in a single type.
    pub(crate) fn substitute(
        &self,
        ty: Ty<'a>,
        parameters: &[Ty<'a>],
        arguments: &[Ty<'a>],
    ) -> Ty<'a> {
        Substitution::new(parameters, arguments).apply(self, ty)
    }

    /// Instantiates a field or the underlying type of a generic declaration, as a part of a
    /// container in memory. `arguments` are in the form in which instances store them.
    pub(crate) fn substitute_in_part(
        &self,
        part: Ty<'a>,
        parameters: &[Ty<'a>],
        arguments: &[Ty<'a>],
    ) -> Ty<'a> {
        let arguments: TypeList = arguments
            .iter()
            .map(|&ty| self.types.read_from(ty, DataLocation::Memory))
            .collect();
        Substitution::new(parameters, &arguments).apply_to_part(self, part, DataLocation::Memory)
    }

    /// Returns the [`TyKind::Wrapper`] for the user-defined type `id` with these type arguments.
    pub(crate) fn wrapper_type(
        &self,
        id: ValueTypeId,
        arguments: &[Ty<'a>],
        location: DataLocation,
    ) -> Ty<'a> {
        let declared = &self.value_types[id];
        let types = &self.types;
        let inner = types.with_location(
            self.substitute_in_part(declared.underlying(), declared.type_parameters, arguments),
            location,
        );
        let arguments: TypeList = arguments
            .iter()
            .map(|&ty| types.as_part_of(ty, DataLocation::STORED))
            .collect();
        if inner.is_error() {
            inner
        } else {
            types.intern(TyKind::Wrapper {
                id,
                arguments: types.alloc_slice(&arguments),
                inner,
            })
        }
    }

    /// Returns the declaration of a struct, enum or user-defined type, with its type arguments.
    pub fn type_definition(&self, ty: Ty<'a>) -> Option<(TypeDefinition, &'a [Ty<'a>])> {
        Some(match *ty {
            TyKind::Struct(id, _) => (
                TypeDefinition::Struct(self.structs[id].declared),
                self.structs[id].arguments,
            ),
            TyKind::DataEnum(tuple) => (
                TypeDefinition::Enum(self.structs[tuple].owning_enum?),
                self.structs[tuple].arguments,
            ),
            TyKind::Enum(id) => (TypeDefinition::Enum(id), &[]),
            TyKind::UserValue(id) => (TypeDefinition::ValueType(id), &[]),
            TyKind::Wrapper { id, arguments, .. } => (TypeDefinition::ValueType(id), arguments),
            _ => return None,
        })
    }

    /// The types that are written within a type: its element, its key and value, or its arguments.
    pub(crate) fn written_parts(&self, ty: Ty<'a>) -> TypeList<'a> {
        match *ty {
            TyKind::Array { element: inner, .. } | TyKind::Pointer(inner) => [inner][..].into(),
            TyKind::Mapping { key, value } => [key, value][..].into(),
            _ => match self.type_definition(ty) {
                Some((_, arguments)) => arguments.into(),
                None => TypeList::new(),
            },
        }
    }

    /// Rebuilds `ty` with `change` applied to its element or its type arguments. `change` also
    /// receives the location of their container.
    fn map_parts(
        &self,
        ty: Ty<'a>,
        mut change: impl FnMut(Ty<'a>, DataLocation) -> Ty<'a>,
    ) -> Ty<'a> {
        let types = &self.types;
        let location = ty.location().unwrap_or(DataLocation::Memory);
        let mut changed = |parts: &[Ty<'a>]| {
            parts
                .iter()
                .map(|&part| change(part, location))
                .collect::<TypeList>()
        };
        match *ty {
            TyKind::Array {
                element, length, ..
            } => types.array(changed(&[element])[0], length, location),
            TyKind::Struct(id, _) if let arguments @ [_, ..] = self.structs[id].arguments => types
                .intern(TyKind::Struct(
                    self.struct_instance(id, changed(arguments)),
                    location,
                )),
            TyKind::DataEnum(id) => types.intern(TyKind::DataEnum(
                self.struct_instance(id, changed(self.structs[id].arguments)),
            )),
            TyKind::Wrapper {
                id,
                arguments: arguments @ [_, ..],
                ..
            } => self.wrapper_type(id, &changed(arguments), location),
            _ => ty,
        }
    }

    /// Gives a written type its location. A part that is written with the location of its container
    /// is held inline rather than through a pointer.
    pub(crate) fn place_at(&self, ty: Ty<'a>, location: DataLocation) -> Ty<'a> {
        let ty = self.types.with_location(ty, location);
        if self.has_next {
            self.map_parts(ty, |part, container| self.place_part(part, container))
        } else {
            ty
        }
    }

    /// Like [`Self::place_at`], for a part of a container at `container`.
    pub(crate) fn place_part(&self, part: Ty<'a>, container: DataLocation) -> Ty<'a> {
        match *part {
            TyKind::Pointer(inner) if inner.location().is_some_and(|own| container.holds(own)) => {
                inner
            }
            _ => self.place_at(part, container.of_parts()),
        }
    }

    /// Pairs the corresponding parts of two types, as they would be read from the location of
    /// `pattern`. Returns `None` if the types have different constructors.
    pub(crate) fn zip_parts(
        &self,
        pattern: Ty<'a>,
        ty: Ty<'a>,
    ) -> Option<impl Iterator<Item = (Ty<'a>, Ty<'a>)>> {
        let ty = match *ty {
            TyKind::Slice(array) => array,
            _ => ty,
        };
        let is_same_constructor = match (*pattern, *ty) {
            (TyKind::Function(a), TyKind::Function(b)) => a.parameters.len() == b.parameters.len(),
            (TyKind::Tuple(_), TyKind::Tuple(_))
            | (TyKind::Mapping { .. }, TyKind::Mapping { .. }) => true,
            (TyKind::Array { length: a, .. }, TyKind::Array { length: b, .. }) => a == b,
            _ => self.type_definition(pattern)?.0 == self.type_definition(ty)?.0,
        };
        if !is_same_constructor {
            return None;
        }

        let location = pattern.location().unwrap_or(DataLocation::Memory);
        let left = self.parts_to_match(pattern, location);
        let right = self.parts_to_match(ty, location);
        if left.len() != right.len() {
            return None;
        }
        Some(left.into_iter().zip(right))
    }

    /// Lists the types directly within `ty`, with the parts of a container read from `location`.
    fn parts_to_match(&self, ty: Ty<'a>, location: DataLocation) -> TypeList<'a> {
        let read = |part| self.types.read_from(part, location);
        match *ty {
            TyKind::Function(FunctionType {
                parameters,
                returns,
                ..
            }) => parameters.iter().chain(returns).copied().collect(),
            TyKind::Tuple(components) => components
                .iter()
                .map(|component| component.unwrap_or(Ty::ERROR))
                .collect(),
            TyKind::Mapping { key, value } => TypeList::from_slice(&[key, read(value)]),
            _ => self.written_parts(ty).into_iter().map(read).collect(),
        }
    }

    /// Binds each type parameter inside `pattern` to the type at the same position in `ty`.
    pub(crate) fn bind_within(&self, pattern: Ty<'a>, ty: Ty<'a>, bindings: &mut TypeBindings<'a>) {
        let Some(pairs) = self.zip_parts(pattern, ty) else {
            return;
        };
        for (pattern, ty) in pairs {
            if ty.is_nameable() {
                bindings.bind_if_free(pattern, ty);
                self.bind_within(pattern, ty, bindings);
            }
        }
    }

    /// Returns the arguments for `parameters` that make `pattern` equal to `ty`, if there are any.
    pub(crate) fn match_pattern(
        &self,
        pattern: Ty<'a>,
        parameters: &'a [Ty<'a>],
        ty: Ty<'a>,
    ) -> Option<TypeList<'a>> {
        let mut bindings = TypeBindings::new(parameters);
        bindings.bind_if_free(pattern, ty);
        self.bind_within(pattern, ty, &mut bindings);
        bindings
            .to_arguments()
            .filter(|arguments| self.substitute(pattern, parameters, arguments) == ty)
    }
}
