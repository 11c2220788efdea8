//! Putting types in the place of type parameters, and finding the types that fit a pattern.
//!
//! A type parameter stands for a whole type, with its location. As a part of a container such a type is either
//! held, and then moves with the container, or it is a [`TyKind::Pointer`].

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Callable, FunctionType, Location, Ty, TyKind};
use crate::hir::{Declarations, Definition, ValueTypeId};

type List<'a> = SmallVec<[Ty<'a>; 4]>;

/// What is known of each of some type parameters.
#[derive(Clone)]
pub(crate) struct Bindings<'a> {
    pub parameters: &'a [Ty<'a>],
    pub found: SmallVec<[Option<Ty<'a>>; 4]>,
}

impl<'a> Bindings<'a> {
    pub(crate) fn new(parameters: &'a [Ty<'a>]) -> Self {
        Bindings {
            parameters,
            found: parameters.iter().map(|_| None).collect(),
        }
    }

    /// Binds `parameter`, if it is one of these and has no type yet.
    pub(crate) fn offer(&mut self, parameter: Ty<'a>, ty: Ty<'a>) {
        if let Some(index) = self.parameters.iter().position(|&other| other == parameter) {
            self.found[index].get_or_insert(ty);
        }
    }

    pub(crate) fn complete(&self) -> Option<List<'a>> {
        self.found.iter().copied().collect()
    }
}

/// Types can share parts, so each is visited once.
pub(crate) struct Substitution<'s, 'a> {
    parameters: &'s [Ty<'a>],
    arguments: &'s [Ty<'a>],
    done: FxHashMap<Ty<'a>, Ty<'a>>,
}

impl<'s, 'a> Substitution<'s, 'a> {
    pub(crate) fn new(parameters: &'s [Ty<'a>], arguments: &'s [Ty<'a>]) -> Self {
        Substitution {
            parameters,
            arguments,
            done: FxHashMap::default(),
        }
    }

    pub(crate) fn apply(&mut self, declarations: &Declarations<'a>, ty: Ty<'a>) -> Ty<'a> {
        if self.parameters.is_empty() {
            return ty;
        } else if let Some(&known) = self.done.get(&ty) {
            return known;
        }
        let types = &declarations.types;
        let result = match *ty {
            TyKind::Parameter(_) => self
                .parameters
                .iter()
                .position(|&it| it == ty)
                .map_or(ty, |index| self.arguments[index]),
            TyKind::Pointer(inner) => {
                types.intern(TyKind::Pointer(self.apply(declarations, inner)))
            }
            TyKind::Slice(inner) => types.intern(TyKind::Slice(self.apply(declarations, inner))),
            TyKind::Mapping { key, value } => types.mapping(
                self.apply(declarations, key),
                self.part(declarations, value, Location::STORED),
            ),
            TyKind::Tuple(components) => types.tuple(
                &components
                    .iter()
                    .map(|it| it.map(|ty| self.apply(declarations, ty)))
                    .collect::<Vec<_>>(),
            ),
            _ if let Some(callable) = ty.callable() => {
                let [parameters, returns] = [callable.parameters, callable.returns]
                    .map(|list| self.apply_to_all(declarations, list));
                types.callable(Callable {
                    parameters,
                    returns,
                    ..callable
                })
            }
            _ => declarations.map_parts(ty, |part, container| {
                self.part(declarations, part, container)
            }),
        };
        self.done.insert(ty, result);
        result
    }

    pub(crate) fn apply_to_all(
        &mut self,
        declarations: &Declarations<'a>,
        list: &[Ty<'a>],
    ) -> &'a [Ty<'a>] {
        declarations.types.store(
            &list
                .iter()
                .map(|&ty| self.apply(declarations, ty))
                .collect::<List>(),
        )
    }

    fn part(
        &mut self,
        declarations: &Declarations<'a>,
        part: Ty<'a>,
        container: Location,
    ) -> Ty<'a> {
        let new = self.apply(declarations, declarations.types.as_part_of(part, container));
        match (*part, new.location()) {
            (TyKind::Parameter(_), Some(own))
                if own != Location::Memory && !container.holds(own) =>
            {
                declarations.types.intern(TyKind::Pointer(new))
            }
            _ => new,
        }
    }
}

impl<'a> Declarations<'a> {
    pub(crate) fn substitute(
        &self,
        ty: Ty<'a>,
        parameters: &[Ty<'a>],
        arguments: &[Ty<'a>],
    ) -> Ty<'a> {
        Substitution::new(parameters, arguments).apply(self, ty)
    }

    /// A part of a generic type's definition, in memory, given the type's arguments as parts.
    pub(crate) fn part_with(
        &self,
        part: Ty<'a>,
        parameters: &[Ty<'a>],
        arguments: &[Ty<'a>],
    ) -> Ty<'a> {
        let arguments: List = arguments
            .iter()
            .map(|&ty| self.types.read_from(ty, Location::Memory))
            .collect();
        Substitution::new(parameters, &arguments).part(self, part, Location::Memory)
    }

    /// The user-defined type `id` over a reference type, or with type arguments.
    pub(crate) fn wrapper(
        &self,
        id: ValueTypeId,
        arguments: &[Ty<'a>],
        location: Location,
    ) -> Ty<'a> {
        let declared = &self.value_types[id];
        let types = &self.types;
        let inner = types.with_location(
            self.part_with(declared.underlying(), declared.type_parameters, arguments),
            location,
        );
        let arguments: List = arguments
            .iter()
            .map(|&ty| types.as_part_of(ty, Location::STORED))
            .collect();
        if inner.is_error() {
            inner
        } else {
            types.intern(TyKind::Wrapper {
                id,
                arguments: types.store(&arguments),
                inner,
            })
        }
    }

    /// What declares a type, and the arguments that it is given.
    pub fn definition(&self, ty: Ty<'a>) -> Option<(Definition, &'a [Ty<'a>])> {
        Some(match *ty {
            TyKind::Struct(id, _) => (
                Definition::Struct(self.structs[id].declared),
                self.structs[id].arguments,
            ),
            TyKind::Data(tuple) => (
                Definition::Enum(self.structs[tuple].enumeration?),
                self.structs[tuple].arguments,
            ),
            TyKind::Enum(id) => (Definition::Enum(id), &[]),
            TyKind::UserValue(id) => (Definition::ValueType(id), &[]),
            TyKind::Wrapper { id, arguments, .. } => (Definition::ValueType(id), arguments),
            _ => return None,
        })
    }

    /// The types that are written within a type: its element, its key and value, or its arguments.
    pub(crate) fn written_parts(&self, ty: Ty<'a>) -> List<'a> {
        match *ty {
            TyKind::Array { element: inner, .. } | TyKind::Pointer(inner) => [inner][..].into(),
            TyKind::Mapping { key, value } => [key, value][..].into(),
            _ => self.definition(ty).map_or(&[][..], |it| it.1).into(),
        }
    }

    /// `ty` with its element or its arguments changed. `change` is also told where their container lies.
    pub(crate) fn map_parts(
        &self,
        ty: Ty<'a>,
        mut change: impl FnMut(Ty<'a>, Location) -> Ty<'a>,
    ) -> Ty<'a> {
        let types = &self.types;
        let location = ty.location().unwrap_or(Location::Memory);
        let mut changed = |parts: &[Ty<'a>]| {
            parts
                .iter()
                .map(|&part| change(part, location))
                .collect::<List>()
        };
        match *ty {
            TyKind::Array {
                element, length, ..
            } => types.array(changed(&[element])[0], length, location),
            TyKind::Struct(id, _) if let arguments @ [_, ..] = self.structs[id].arguments => types
                .intern(TyKind::Struct(
                    self.instance(id, changed(arguments)),
                    location,
                )),
            TyKind::Data(id) => types.intern(TyKind::Data(
                self.instance(id, changed(self.structs[id].arguments)),
            )),
            TyKind::Wrapper {
                id,
                arguments: arguments @ [_, ..],
                ..
            } => self.wrapper(id, &changed(arguments), location),
            _ => ty,
        }
    }

    /// A written type at its location. A part that names the location of its container is held by it.
    pub(crate) fn place(&self, ty: Ty<'a>, location: Location) -> Ty<'a> {
        let ty = self.types.with_location(ty, location);
        if self.has_next {
            self.map_parts(ty, |part, container| self.place_part(part, container))
        } else {
            ty
        }
    }

    pub(crate) fn place_part(&self, part: Ty<'a>, container: Location) -> Ty<'a> {
        match *part {
            TyKind::Pointer(inner) if inner.location().is_some_and(|own| container.holds(own)) => {
                inner
            }
            _ => self.place(part, container.of_parts()),
        }
    }

    /// The corresponding parts of two types of one shape, as they are read from where `pattern` lies.
    pub(crate) fn pair_parts(
        &self,
        pattern: Ty<'a>,
        ty: Ty<'a>,
    ) -> Option<impl Iterator<Item = (Ty<'a>, Ty<'a>)>> {
        let lists = |function: FunctionType<'a>| {
            function
                .parameters
                .iter()
                .chain(function.returns)
                .copied()
                .collect()
        };
        let location = pattern.location().unwrap_or(Location::Memory);
        let ty = if let TyKind::Slice(array) = *ty {
            array
        } else {
            ty
        };
        let read = |ty: Ty<'a>| {
            self.written_parts(ty)
                .into_iter()
                .map(|part| self.types.read_from(part, location))
                .collect()
        };
        let [left, right]: [List; 2] = match (*pattern, *ty) {
            (TyKind::Function(a), TyKind::Function(b))
                if a.parameters.len() == b.parameters.len() =>
            {
                [lists(a), lists(b)]
            }
            (TyKind::Tuple(a), TyKind::Tuple(b)) => {
                [a, b].map(|all| all.iter().map(|it| it.unwrap_or(Ty::ERROR)).collect())
            }
            (TyKind::Mapping { key: a, .. }, TyKind::Mapping { key: b, .. }) => {
                [(a, pattern), (b, ty)].map(|(key, ty)| [key, (read(ty) as List)[1]][..].into())
            }
            (TyKind::Array { length: a, .. }, TyKind::Array { length: b, .. }) if a == b => {
                [read(pattern), read(ty)]
            }
            _ if self.definition(pattern)?.0 == self.definition(ty)?.0 => [read(pattern), read(ty)],
            _ => return None,
        };
        (left.len() == right.len()).then(|| left.into_iter().zip(right))
    }

    /// Binds the parameters within `pattern` to what `ty` has in their places.
    pub(crate) fn bind_within(&self, pattern: Ty<'a>, ty: Ty<'a>, bindings: &mut Bindings<'a>) {
        for (pattern, ty) in self
            .pair_parts(pattern, ty)
            .into_iter()
            .flatten()
            .filter(|pair| pair.1.is_nameable())
        {
            bindings.offer(pattern, ty);
            self.bind_within(pattern, ty, bindings);
        }
    }

    /// The arguments with which `pattern` is exactly `ty`.
    pub(crate) fn fit(
        &self,
        pattern: Ty<'a>,
        parameters: &'a [Ty<'a>],
        ty: Ty<'a>,
    ) -> Option<List<'a>> {
        let mut bindings = Bindings::new(parameters);
        bindings.offer(pattern, ty);
        self.bind_within(pattern, ty, &mut bindings);
        bindings
            .complete()
            .filter(|arguments| self.substitute(pattern, parameters, arguments) == ty)
    }
}
