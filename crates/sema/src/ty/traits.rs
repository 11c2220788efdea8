//! Which types have which traits and operators.

use ferrosol_syntax::ast::BinaryOp;
use rustc_hash::FxHashMap;

use super::generics::Bindings;
use super::{Ty, TyKind, is_comparison, operator_text};
use crate::hir::{Declarations, Definition, FunctionId, ImplId, Provided, Scope, TraitId};

/// Deeper than any type that can be instantiated.
const MAX_UNIFIED: u32 = 128;

/// How an operator applies to two values of one type.
pub(crate) enum Operation<'a> {
    BuiltIn,
    Call(FunctionId, &'a [Ty<'a>]),
}

/// Answers questions about traits. One that is met again while it is open has the answer no.
pub(crate) struct Solver<'s, 'a> {
    declarations: &'s Declarations<'a>,
    known: FxHashMap<(Ty<'a>, TraitId), bool>,
}

impl<'a> Declarations<'a> {
    pub(crate) fn solver(&self) -> Solver<'_, 'a> {
        Solver {
            declarations: self,
            known: FxHashMap::default(),
        }
    }

    /// Where a declared type is defined.
    pub(crate) fn home_of(&self, ty: Ty<'a>) -> Option<Scope> {
        Some(self.declaration_of(self.definition(ty)?.0).0)
    }

    pub(crate) fn is_linear(&self, ty: Ty<'a>) -> bool {
        match self.definition(ty) {
            Some((Definition::Enum(id), _)) => self.enums[id].syntax.is_linear,
            Some((Definition::ValueType(id), _)) => self.value_types[id].syntax.is_linear,
            _ => false,
        }
    }

    /// The functions that a `global` directive gives a type for an operator with `arity` operands.
    pub(crate) fn operator_functions(
        &self,
        ty: Ty<'a>,
        operator: &str,
        arity: usize,
    ) -> impl Iterator<Item = FunctionId> {
        let bound = self
            .definition(ty)
            .and_then(|(definition, _)| self.operators.get(&definition))
            .into_iter()
            .flatten();
        bound
            .filter(move |it| it.0 == operator && self.functions[it.1].parameters.len() == arity)
            .map(|it| it.1)
    }

    /// The traits that a type parameter is declared to have.
    pub(crate) fn bounds(&self, parameter: Ty<'a>) -> &[TraitId] {
        if let TyKind::Parameter(id) = *parameter {
            &self.type_parameters[id].bounds
        } else {
            &[]
        }
    }

    /// The traits that a type parameter has, with those that they require.
    pub(crate) fn all_bounds(&self, parameter: Ty<'a>) -> Vec<TraitId> {
        let mut all = self.bounds(parameter).to_vec();
        let mut next = 0;
        while let Some(&id) = all.get(next) {
            let required = self.bounds(self.traits[id].type_parameters[0]);
            all.extend(
                required
                    .iter()
                    .filter(|it| !all.contains(it))
                    .collect::<Vec<_>>(),
            );
            next += 1;
        }
        all
    }

    pub(crate) fn is_provided(&self, parameter: Ty<'a>, provided: Provided) -> bool {
        self.all_bounds(parameter)
            .into_iter()
            .any(|id| self.traits[id].provided == Some(provided))
    }

    /// Whether some type fits both patterns, whatever the bounds.
    pub(crate) fn overlap(&self, a: Ty<'a>, b: Ty<'a>) -> bool {
        self.unify(a, b, &mut FxHashMap::default(), 0)
    }

    fn unify(
        &self,
        a: Ty<'a>,
        b: Ty<'a>,
        bound: &mut FxHashMap<Ty<'a>, Ty<'a>>,
        depth: u32,
    ) -> bool {
        match (*a, *b) {
            _ if a == b || depth == MAX_UNIFIED => a == b,
            (TyKind::Parameter(_), _) => match bound.get(&a) {
                Some(&known) => self.unify(known, b, bound, depth + 1),
                None => bound.insert(a, b).is_none(),
            },
            (_, TyKind::Parameter(_)) => self.unify(b, a, bound, depth + 1),
            _ if a.location() != b.location()
                || self.definition(a).is_some_and(|it| it.1.is_empty()) =>
            {
                false
            }
            _ => self
                .pair_parts(a, b)
                .is_some_and(|mut pairs| pairs.all(|(a, b)| self.unify(a, b, bound, depth + 1))),
        }
    }
}

impl<'a> Solver<'_, 'a> {
    pub(crate) fn has(&mut self, ty: Ty<'a>, id: TraitId) -> bool {
        let declarations = self.declarations;
        let declared = &self.declarations.traits[id];
        if let Some(&known) = self.known.get(&(ty, id)) {
            return known;
        }
        self.known.insert((ty, id), false);
        let holds = match declared.provided {
            _ if ty.is_error() || declarations.all_bounds(ty).contains(&id) => true,
            Some(Provided::Value) => ty.is_value_type(),
            Some(Provided::Operator(op)) => {
                self.operation(ty, op).is_some()
                    && self.unmet(declared.type_parameters, &[ty]).is_none()
            }
            None => self.implementation(ty, id).is_some(),
        };
        self.known.insert((ty, id), holds);
        holds
    }

    /// The first argument that lacks a trait which its parameter asks for.
    pub(crate) fn unmet(
        &mut self,
        parameters: &[Ty<'a>],
        arguments: &[Ty<'a>],
    ) -> Option<(Ty<'a>, TraitId)> {
        let declarations = self.declarations;
        let required = parameters
            .iter()
            .zip(arguments)
            .flat_map(|(&parameter, &ty)| {
                declarations
                    .bounds(parameter)
                    .iter()
                    .map(move |&id| (ty, id))
            });
        required.into_iter().find(|&(ty, id)| !self.has(ty, id))
    }

    /// The impl of a trait for a type, with its type arguments.
    pub(crate) fn implementation(
        &mut self,
        ty: Ty<'a>,
        id: TraitId,
    ) -> Option<(ImplId, &'a [Ty<'a>])> {
        let declarations = self.declarations;
        declarations.traits[id].impls.iter().find_map(|&candidate| {
            let it = &declarations.impls[candidate];
            let arguments = declarations.fit(it.target, it.type_parameters, ty)?;
            self.unmet(it.type_parameters, &arguments)
                .is_none()
                .then(|| (candidate, declarations.types.store(&arguments)))
        })
    }

    /// How `op` takes two values of a type to `bool`, or for arithmetic to that type.
    pub(crate) fn operation(&mut self, ty: Ty<'a>, op: BinaryOp) -> Option<Operation<'a>> {
        let declarations = self.declarations;
        let Some(id) = declarations
            .operator_functions(ty, operator_text(op), 2)
            .next()
        else {
            let is_computable = !matches!(*ty, TyKind::Fixed { .. });
            return (is_computable && declarations.binary_result(op, ty, ty) == Ok(ty))
                .then_some(Operation::BuiltIn);
        };
        let function = &declarations.functions[id];
        let mut bindings = Bindings::new(function.type_parameters);
        declarations.bind_within(function.parameters[0], ty, &mut bindings);
        let arguments = bindings.complete()?;
        let actual = |&pattern: &Ty<'a>| {
            declarations.substitute(pattern, function.type_parameters, &arguments)
        };
        let fits = function
            .parameters
            .iter()
            .map(actual)
            .all(|to| declarations.converts_implicitly(ty, to))
            && function
                .returns
                .iter()
                .map(actual)
                .eq([if is_comparison(op) { Ty::BOOL } else { ty }])
            && self.unmet(function.type_parameters, &arguments).is_none();
        fits.then(|| Operation::Call(id, declarations.types.store(&arguments)))
    }
}
