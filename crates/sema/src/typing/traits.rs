//! Trait resolution: decides which types implement which traits and operators.
//!
//! The solver searches backwards from the goal. A type implements a trait if it is a type parameter
//! with that bound, if the compiler provides the trait for it, or if it matches the target of an
//! impl whose own bounds hold for the matched arguments. Results are memoized. A goal that is met
//! again while it is being solved counts as false, so an impl cannot justify itself.
//!
//! ```text
//! impls:  Show for uint;  Show for Box<T> where T: Show
//! goal:   Box<uint>: Show   matches the second impl with T = uint, which leaves the goal
//!         uint: Show        matches the first impl, which has no bounds, so both goals hold
//! ```
//!
//! The first matching impl is the only one, because impls whose targets unify are rejected.

use ferrosol_syntax::ast::BinaryOp;
use rustc_hash::FxHashMap;

use crate::hir::{BuiltinTrait, Declarations, FunctionId, ImplId, Scope, TraitId, TypeDefinition};
use crate::ty::{Ty, TyKind, TypeBindings, is_comparison, operator_text};

/// Unification has no occurs check, so this limit makes it terminate. It is deeper than any type
/// that can be instantiated.
const MAX_UNIFICATION_DEPTH: u32 = 128;

/// How an operator applies to two values of one type.
pub(crate) enum OperatorImpl<'a> {
    /// The language's own operator applies.
    BuiltIn,
    /// A function with these type arguments is bound to the operator.
    Call(FunctionId, &'a [Ty<'a>]),
}

/// Answers trait queries and memoizes the answers.
pub(crate) struct TraitSolver<'s, 'a> {
    declarations: &'s Declarations<'a>,
    known: FxHashMap<(Ty<'a>, TraitId), bool>,
}

impl<'a> Declarations<'a> {
    /// Creates a solver with an empty cache.
    pub(crate) fn trait_solver(&self) -> TraitSolver<'_, 'a> {
        TraitSolver {
            declarations: self,
            known: FxHashMap::default(),
        }
    }

    /// Returns the scope that declares a struct, enum or user-defined type.
    pub(crate) fn declaring_scope(&self, ty: Ty<'a>) -> Option<Scope> {
        let (definition, _) = self.type_definition(ty)?;
        let (scope, ..) = self.declaration_of(definition);
        Some(scope)
    }

    /// Whether the type is declared `linear`, so that each value must be used exactly once.
    pub(crate) fn is_linear(&self, ty: Ty<'a>) -> bool {
        match self.type_definition(ty) {
            Some((TypeDefinition::Enum(id), _)) => self.enums[id].syntax.is_linear,
            Some((TypeDefinition::ValueType(id), _)) => self.value_types[id].syntax.is_linear,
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
            .type_definition(ty)
            .and_then(|(definition, _)| self.operators.get(&definition))
            .into_iter()
            .flatten();
        bound
            .filter(move |&&(text, id)| {
                text == operator && self.functions[id].parameters.len() == arity
            })
            .map(|&(_, id)| id)
    }

    /// The traits that a type parameter is declared to have.
    pub(crate) fn bounds(&self, parameter: Ty<'a>) -> &[TraitId] {
        if let TyKind::Parameter(id) = *parameter {
            &self.type_parameters[id].bounds
        } else {
            &[]
        }
    }

    /// Returns the bounds of a type parameter together with their supertraits, transitively.
    fn all_bounds(&self, parameter: Ty<'a>) -> Vec<TraitId> {
        let mut all = self.bounds(parameter).to_vec();
        let mut next = 0;
        while let Some(&id) = all.get(next) {
            let required = self.bounds(self.traits[id].type_parameters[0]);
            let new: Vec<_> = required
                .iter()
                .filter(|required| !all.contains(required))
                .collect();
            all.extend(new);
            next += 1;
        }
        all
    }

    /// Whether the bounds of a type parameter imply the given built-in trait.
    pub(crate) fn has_builtin_bound(&self, parameter: Ty<'a>, provided: BuiltinTrait) -> bool {
        self.all_bounds(parameter)
            .into_iter()
            .any(|id| self.traits[id].builtin == Some(provided))
    }

    /// Whether some type matches both patterns. Bounds are ignored.
    pub(crate) fn patterns_overlap(&self, a: Ty<'a>, b: Ty<'a>) -> bool {
        self.unify(a, b, &mut FxHashMap::default(), 0)
    }

    /// Unifies two types, and records in `bound` what their type parameters must be.
    fn unify(
        &self,
        a: Ty<'a>,
        b: Ty<'a>,
        bound: &mut FxHashMap<Ty<'a>, Ty<'a>>,
        depth: u32,
    ) -> bool {
        if a == b {
            return true;
        }
        if depth == MAX_UNIFICATION_DEPTH {
            return false;
        }
        if let TyKind::Parameter(_) = *a {
            if let Some(&known) = bound.get(&a) {
                return self.unify(known, b, bound, depth + 1);
            }
            bound.insert(a, b);
            return true;
        }
        if let TyKind::Parameter(_) = *b {
            return self.unify(b, a, bound, depth + 1);
        }

        // A declared type without arguments unifies only with itself.
        if a.location() != b.location() || matches!(self.type_definition(a), Some((_, []))) {
            return false;
        }
        let Some(mut pairs) = self.zip_parts(a, b) else {
            return false;
        };
        pairs.all(|(a, b)| self.unify(a, b, bound, depth + 1))
    }
}

impl<'a> TraitSolver<'_, 'a> {
    /// Whether `ty` implements the trait.
    pub(crate) fn implements(&mut self, ty: Ty<'a>, id: TraitId) -> bool {
        let declarations = self.declarations;
        let declared = &self.declarations.traits[id];
        if let Some(&known) = self.known.get(&(ty, id)) {
            return known;
        }
        // This provisional answer is what a cyclic goal sees.
        self.known.insert((ty, id), false);
        let holds = match declared.builtin {
            _ if ty.is_error() || declarations.all_bounds(ty).contains(&id) => true,
            Some(BuiltinTrait::Value) => ty.is_value_type(),
            Some(BuiltinTrait::Operator(op)) => {
                self.find_operator(ty, op).is_some()
                    && self
                        .first_unmet_bound(declared.type_parameters, &[ty])
                        .is_none()
            }
            None => self.find_impl(ty, id).is_some(),
        };
        self.known.insert((ty, id), holds);
        holds
    }

    /// Returns the first argument that does not satisfy a bound of its parameter, with that bound.
    pub(crate) fn first_unmet_bound(
        &mut self,
        parameters: &[Ty<'a>],
        arguments: &[Ty<'a>],
    ) -> Option<(Ty<'a>, TraitId)> {
        let declarations = self.declarations;
        for (&parameter, &argument) in parameters.iter().zip(arguments) {
            for &bound in declarations.bounds(parameter) {
                if !self.implements(argument, bound) {
                    return Some((argument, bound));
                }
            }
        }
        None
    }

    /// Returns the impl of a trait for `ty`, with the impl's type arguments.
    pub(crate) fn find_impl(&mut self, ty: Ty<'a>, id: TraitId) -> Option<(ImplId, &'a [Ty<'a>])> {
        let declarations = self.declarations;
        for &impl_id in &declarations.traits[id].impls {
            let candidate = &declarations.impls[impl_id];
            if let Some(arguments) =
                declarations.match_pattern(candidate.target, candidate.type_parameters, ty)
                && self
                    .first_unmet_bound(candidate.type_parameters, &arguments)
                    .is_none()
            {
                return Some((impl_id, declarations.types.alloc_slice(&arguments)));
            }
        }
        None
    }

    /// Finds how `op` applies to two values of type `ty`. A comparison must return `bool`, and any
    /// other operator must return `ty`.
    pub(crate) fn find_operator(&mut self, ty: Ty<'a>, op: BinaryOp) -> Option<OperatorImpl<'a>> {
        let declarations = self.declarations;
        let Some(id) = declarations
            .operator_functions(ty, operator_text(op), 2)
            .next()
        else {
            // Fixed-point operators pass type checking, but no code can be generated for them.
            let is_built_in = !matches!(*ty, TyKind::Fixed { .. })
                && declarations.binary_result(op, ty, ty) == Ok(ty);
            return is_built_in.then_some(OperatorImpl::BuiltIn);
        };

        let function = &declarations.functions[id];
        let mut bindings = TypeBindings::new(function.type_parameters);
        declarations.bind_within(function.parameters[0], ty, &mut bindings);
        let arguments = bindings.to_arguments()?;

        let instantiate = |&pattern: &Ty<'a>| {
            declarations.substitute(pattern, function.type_parameters, &arguments)
        };
        let mut parameters = function.parameters.iter().map(instantiate);
        let returns = function.returns.iter().map(instantiate);
        let result = if is_comparison(op) { Ty::BOOL } else { ty };
        let applies = parameters.all(|parameter| declarations.converts_implicitly(ty, parameter))
            && returns.eq([result])
            && self
                .first_unmet_bound(function.type_parameters, &arguments)
                .is_none();
        if !applies {
            return None;
        }
        Some(OperatorImpl::Call(
            id,
            declarations.types.alloc_slice(&arguments),
        ))
    }
}
