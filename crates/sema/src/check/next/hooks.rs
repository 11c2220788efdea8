//! The cases that `next` adds to the classic constructs, such as conversions, slices and writes.

use ferrosol_source::{ErrorCode, Span, code};
use ferrosol_syntax::ast::{self, BinaryOp, Mutability, VariableMutability};
use ferrosol_target::U256;
use smallvec::SmallVec;

use super::NextIn;
use crate::check::operand::WriteKind;
use crate::check::{Checker, DEFAULT_LOCATION, Rejection, TYPES_PHASE, TypedOperand};
use crate::hir::{
    Arguments, ContractId, EnumId, Expr, ExprKind, FunctionId, LocalId, StructId, VariableId,
    VariableKind,
};
use crate::names::Symbol;
use crate::ty::{CallableKind, DataLocation, Ty, TyKind, TypeBindings, TypeFlags, operator_text};

/// The error for naming in assembly a value whose representation is not specified.
const OPAQUE: Rejection = Rejection::new(
    code::OPAQUE_VALUE_IN_ASSEMBLY,
    "The compiler chooses how a generic, data enum, linear, `code` \
        or `slice` value is held. Copy what assembly needs to a plain \
        variable.",
);

impl<'a> Checker<'_, 'a> {
    /// Explains an invalid conversion from or to a wrapper or an enum with data.
    pub(in crate::check) fn next_conversion_error(
        &self,
        from: Ty<'a>,
        to: Ty<'a>,
    ) -> Option<Rejection> {
        match (*from, *to) {
            (TyKind::Wrapper { .. }, _) | (_, TyKind::Wrapper { .. }) => Some(Rejection::new(
                code::WRAPPER_CONVERSION,
                " Use `wrap` or `unwrap`.",
            )),
            (TyKind::DataEnum(_), _) | (_, TyKind::DataEnum(_)) => Some(Rejection::new(
                code::DATA_ENUM_CONVERSION,
                " An enum with data is made from a variant, and taken apart by `match`.",
            )),
            _ => None,
        }
    }

    /// Explains a binary operator that a wrapper or an enum with data lacks.
    pub(in crate::check) fn next_operator_error(&self, left: Ty<'a>) -> Option<Rejection> {
        match *left {
            TyKind::Wrapper { .. } => Some(Rejection::new(
                code::WRAPPER_NOT_UNWRAPPED,
                "Bind the operator with `using`, or `unwrap` the value.",
            )),
            TyKind::DataEnum(_) => Some(Rejection::new(
                code::DATA_ENUM_OPERATOR,
                "Bind the operator with `using`, or use `match`.",
            )),
            _ => None,
        }
    }

    /// Explains a write to a `comptime` parameter or through a `code` reference.
    pub(in crate::check) fn next_lvalue_error(&self, target: &Expr<'a>) -> Option<Rejection> {
        match target.kind {
            ExprKind::Local(_) => Some(Rejection::new(
                code::COMPTIME_PARAMETER_ASSIGNED,
                "A `comptime` parameter cannot change. Copy it to a local variable.",
            )),
            ExprKind::Index {
                base: container, ..
            }
            | ExprKind::Field {
                object: container, ..
            } if container.ty.is_in_code() => Some(Rejection::new(
                code::CODE_REFERENCE_ASSIGNED,
                "A `code` reference is read-only. In the constructor, write \
                    through the name of the state variable.",
            )),
            _ => None,
        }
    }

    /// Explains a member that an array in `code` or a wrapper lacks.
    pub(in crate::check) fn next_member_error(
        &self,
        span: Span,
        ty: Ty<'a>,
        name: &str,
    ) -> Option<Rejection> {
        match *ty {
            _ if ty.is_in_code() && matches!(name, "push" | "pop") => Some(Rejection::new(
                code::CODE_RESIZED,
                "; `code` cannot be resized, so assign it a `new` array of the final length",
            )),
            TyKind::Wrapper { .. }
                if !self
                    .find_members(span, &TypedOperand::zero_sized(span, ty.unwrapped()), name)
                    .is_empty() =>
            {
                Some(Rejection::new(
                    code::WRAPPER_NOT_UNWRAPPED,
                    "; `unwrap` it first",
                ))
            }
            _ => None,
        }
    }

    /// Rejects `runtimeCode` of a contract whose constructor appends data to its code.
    pub(in crate::check) fn next_check_runtime_code(&mut self, span: Span, id: ContractId) {
        if self
            .declarations
            .state_variables(id, VariableKind::Code)
            .next()
            .is_some()
        {
            self.report.type_error(
                code::RUNTIME_CODE_WITH_CODE_VARIABLES,
                span,
                "A contract with `code` variables has no fixed runtime code. \
                    Use `creationCode`.",
            );
        }
    }

    /// Rejects a user-defined `c[k]` under `delete` or in a tuple, because no call of `[]=` can
    /// express those writes.
    pub(in crate::check) fn next_forbid_subscript(
        &mut self,
        span: Span,
        place: TypedOperand<'a>,
    ) -> TypedOperand<'a> {
        if let WriteKind::Subscript(_) = place.lvalue {
            self.report.type_error(
                code::INDEX_OPERATOR_NOT_ASSIGNABLE,
                span,
                "`[]=` stands only for an assignment of its own. Write `c[k] = value;`.",
            );
            return TypedOperand::error(span);
        }
        place
    }

    /// Rejects a slice of a wrapper.
    pub(in crate::check) fn next_forbid_wrapper_slice(
        &mut self,
        span: Span,
        array: Ty<'a>,
    ) -> Option<TypedOperand<'a>> {
        let TyKind::Wrapper { .. } = *array else {
            return None;
        };
        let message = format!(
            "`{}` cannot be sliced. `unwrap` it first.",
            self.show(array)
        );
        Some(self.fatal_error(code::WRAPPER_NOT_UNWRAPPED, span, message))
    }

    /// Checks a slice outside calldata. Returns `None` where the classic rules apply.
    pub(in crate::check) fn next_slice(
        &mut self,
        span: Span,
        array: Ty<'a>,
        kind: ExprKind<'a>,
    ) -> Option<TypedOperand<'a>> {
        Some(match array.location() {
            Some(DataLocation::Calldata) => return None,
            Some(DataLocation::Memory | DataLocation::Storage { .. })
                if !self.next_applies(NextIn::ThisFile) =>
            {
                return None;
            }
            _ if array.is_in_storage()
                || !array.is_dynamically_sized()
                || matches!(*array, TyKind::String(_)) =>
            {
                self.fatal_error(
                    code::NOT_SLICEABLE,
                    span,
                    "Only a dynamic array or `bytes` outside storage can be \
                    sliced. Copy it to memory, or convert a string with \
                    `bytes(..)`.",
                )
            }
            _ if array.is_in_code() => {
                TypedOperand::new(span, self.declarations.types.as_pointer(array), kind)
            }
            _ => TypedOperand::new(
                span,
                self.declarations
                    .types
                    .with_location(array, DataLocation::Slice),
                kind,
            ),
        })
    }

    /// Rejects `comptime` on anything but a function parameter of a plain value type.
    pub(in crate::check) fn next_check_comptime_variable(
        &mut self,
        variable: &ast::Variable<'a>,
        ty: Ty<'a>,
    ) {
        let span = variable.span;
        if variable.is_comptime
            && !(ty.is_value_type()
                && ty.callable().is_none()
                && !self.declarations.is_linear(ty)
                && self
                    .parameter_list
                    .iter()
                    .any(|parameter| parameter.id == variable.id))
        {
            self.report
                .type_error(
                    code::MISPLACED_COMPTIME,
                    span,
                    "Only a function's parameter of a plain value type can be \
                        `comptime`. Remove the word.",
                )
                .during(TYPES_PHASE);
        }
    }

    /// Rejects `code` on a state variable that is a value, a constant or an immutable.
    pub(in crate::check) fn next_check_code_variable(
        &mut self,
        variable: &ast::Variable<'a>,
        ty: Ty<'a>,
    ) {
        if !ty.is_error()
            && (ty.location().is_none() || variable.mutability != VariableMutability::Mutable)
        {
            self.report
                .type_error(
                    code::MISPLACED_CODE_LOCATION,
                    variable.span,
                    "`code` is for a state variable of reference type. For a value \
                use `immutable`, and for a constant leave it out.",
                )
                .during(TYPES_PHASE);
        }
    }

    /// Rejects a mapping in a `code` variable or a constant. Returns whether it has done so.
    pub(in crate::check) fn next_forbid_mapping_in_code(
        &mut self,
        variable: &ast::Variable<'a>,
        ty: Ty<'a>,
    ) -> bool {
        if (variable.location == Some(ast::LocationKeyword::Code)
            || variable.mutability == ast::VariableMutability::Constant)
            && self.next_applies(NextIn::ThisFile)
            && self.declarations.contains_mapping(ty)
        {
            self.report
                .type_error(
                    code::MAPPING_IN_CODE,
                    variable.span,
                    "A mapping cannot be in `code`. Use an array that is sorted by key.",
                )
                .fatal();
            return true;
        }
        false
    }

    /// Checks the fields of the variants of an enum with data.
    pub(in crate::check) fn next_check_enum_fields(&mut self, id: EnumId) {
        let syntax = self.declarations.enums[id].syntax;
        if let Some(tuple) = self.declarations.enums[id].tuple {
            for (field, &ty) in syntax
                .variants
                .iter()
                .flat_map(|variant| variant.fields)
                .zip(&self.declarations.fields(tuple)[1..])
            {
                self.check_variable_type(field, ty);
                if !syntax.is_linear {
                    self.next_forbid_linear(field.span, ty, "be in an enum that is not linear");
                }
            }
            self.forbid_mapping_in_enum(
                syntax.span,
                self.declarations.types.intern(TyKind::DataEnum(tuple)),
            );
        }
    }

    /// Checks `a op= b` as `a = a op b`. Returns `None` unless a function or a trait defines the
    /// operator.
    pub(in crate::check) fn next_compound_assignment(
        &mut self,
        span: Span,
        op: BinaryOp,
        target: &'a Expr<'a>,
        value: &'a ast::Expr<'a>,
    ) -> Option<TypedOperand<'a>> {
        let ty = target.ty;
        if !matches!(*ty, TyKind::Parameter(_)) && !self.has_compound_operator(ty, op) {
            return None;
        }

        let (temporary, old) = self.temporary(target);
        let usage = self.next_right_operand_usage(ty, operator_text(op), 2);
        let right = self.check_expr(value, usage);
        let new = self.apply_binary(span, op, old, right);
        let converted = self.coerce(&new, ty, code::NOT_IMPLICITLY_CONVERTIBLE);
        let kind = ExprKind::Update {
            temporary,
            target,
            value: self.alloc(converted),
        };
        Some(TypedOperand::new(span, ty, kind))
    }

    /// Whether a function is bound to `op` for `ty`, and `next` allows it to be used as `op=` here.
    fn has_compound_operator(&self, ty: Ty<'a>, op: BinaryOp) -> bool {
        if !self.next_applies(NextIn::ThisFile) && !self.next_applies(NextIn::HomeOf(ty)) {
            return false;
        }
        self.declarations
            .operator_functions(ty, operator_text(op), 2)
            .next()
            .is_some()
    }

    /// Returns the reason why `ty` has no ABI encoding, if that reason has its own error code.
    pub(in crate::check) fn next_abi_error(&self, ty: Ty<'a>) -> Option<Rejection> {
        let error = self.declarations.abi_error(ty, false)?;
        Some(Rejection::new(error.code?, error.reason))
    }

    /// Finds a variant of a data enum: a value if it has no fields, and otherwise its constructor.
    pub(in crate::check) fn next_variant(
        &self,
        span: Span,
        ty: Ty<'a>,
        tuple: StructId,
        name: &str,
    ) -> Option<TypedOperand<'a>> {
        let id = self.declarations.structs[tuple].owning_enum?;
        let tag = self.declarations.enums[id]
            .syntax
            .variants
            .iter()
            .position(|variant| variant.name.text == name)?;
        let variant = match &self.declarations.variant_fields(ty, tag)[..] {
            [] => TypedOperand::new(
                span,
                ty,
                ExprKind::Variant {
                    tag: tag as u8,
                    fields: Arguments::positional(&[]),
                },
            ),
            fields => self.special_function(
                span,
                CallableKind::Variant(tag as u8),
                fields,
                &[ty],
                Mutability::Pure,
            ),
        };
        Some(TypedOperand {
            symbol: Some(Symbol::Enum(id)),
            ..variant
        })
    }

    /// Instantiates `ty`, a type from the header of function `id`, with the type arguments that
    /// follow from a first argument of type `receiver`. The other type parameters stay.
    pub(in crate::check) fn next_substitute_receiver(
        &self,
        id: FunctionId,
        receiver: Ty<'a>,
        ty: Ty<'a>,
    ) -> Ty<'a> {
        let declarations = self.declarations;
        let function = &self.declarations.functions[id];
        let mut bindings = TypeBindings::new(function.type_parameters);
        bindings.bind_if_free(
            function.parameters[0],
            declarations.mobile_type(receiver).unwrap_or(receiver),
        );
        if !function.type_parameters.is_empty() {
            declarations.bind_within(function.parameters[0], receiver, &mut bindings);
        }
        let arguments: SmallVec<[Ty; 4]> = bindings
            .found
            .iter()
            .zip(function.type_parameters)
            .map(|(found, &own)| found.unwrap_or(own))
            .collect();
        declarations.substitute(ty, function.type_parameters, &arguments)
    }

    /// Whether `path` names a type that has type parameters.
    pub(in crate::check) fn next_names_generic(&self, path: &ast::Path<'a>) -> bool {
        let definition = self
            .names
            .resolve_path(self.declarations, self.scope, path.segments)
            .and_then(Symbol::definition);
        definition.is_some_and(|definition| !self.parameters_of(definition).is_empty())
    }

    /// Explains why assembly cannot read a local variable, or assign it if `is_assigned` is set.
    pub(in crate::check) fn next_local_in_assembly_error(
        &self,
        id: LocalId,
        is_assigned: bool,
    ) -> Option<Rejection> {
        let local = self.locals.all[id];
        let ty = local.ty;
        let is_opaque = matches!(*ty, TyKind::DataEnum(_))
            || self.declarations.is_linear(ty)
            || self
                .declarations
                .type_flags(ty)
                .contains(TypeFlags::TYPE_PARAMETER)
            || ty.is_in_code()
            || ty.location() == Some(DataLocation::Slice);
        if is_opaque {
            return Some(OPAQUE);
        }
        if is_assigned && local.syntax.is_comptime {
            return Some(Rejection::new(
                code::COMPTIME_PARAMETER_ASSIGNED,
                "A `comptime` parameter cannot change. Copy it to a local variable.",
            ));
        }
        None
    }

    /// Explains why assembly cannot name a `code` variable or an enum with data.
    pub(in crate::check) fn next_variable_in_assembly_error(
        &self,
        id: VariableId,
    ) -> Option<Rejection> {
        let variable = &self.declarations.variables[id];
        let is_opaque =
            variable.kind == VariableKind::Code || matches!(*variable.ty, TyKind::DataEnum(_));
        is_opaque.then_some(OPAQUE)
    }

    /// Returns the code for an enum with too many variants, if they have data.
    pub(in crate::check) fn next_too_many_variants_code(&self, id: EnumId) -> Option<ErrorCode> {
        let has_data = self.declarations.enums[id].syntax.has_data();
        has_data.then_some(code::TOO_MANY_VARIANTS)
    }

    /// Reports a wrapper that is defined through itself or through more than `limit` others.
    pub(in crate::check) fn next_report_cyclic_wrapper(&mut self, span: Span, limit: usize) {
        let message = format!(
            "This type is defined through itself, or through over {limit} \
                    others. Put a struct between."
        );
        self.report
            .type_error(code::INVALID_WRAPPED_TYPE, span, message)
            .during(TYPES_PHASE)
            .fatal();
    }

    /// Returns the underlying type of `type W is T`, where `ty` is a `T` that is not a built-in
    /// value type. Only a reference type is valid.
    pub(in crate::check) fn next_wrapped_type(
        &mut self,
        syntax: &ast::ValueType<'a>,
        ty: Ty<'a>,
    ) -> Ty<'a> {
        let (code, message) = match ty.location() {
            None if ty.is_error() => return ty,
            None => (
                code::INVALID_WRAPPED_TYPE,
                "A type wraps a built-in value type or a reference type. For \
                    anything else use a struct.",
            ),
            Some(_) if syntax.is_linear => (
                code::LINEAR_REFERENCE,
                "A reference can be copied, so it cannot be linear. Wrap a \
                    value type, or use a `linear enum`.",
            ),
            Some(_) => {
                let placed = self.declarations.place_at(ty, DataLocation::Memory);
                return self
                    .declarations
                    .types
                    .with_location(placed, DEFAULT_LOCATION);
            }
        };
        self.report
            .type_error(code, syntax.underlying.span, message)
            .during(TYPES_PHASE)
            .fatal();
        Ty::ERROR
    }

    /// Builds an array literal that will be assigned to a `code` array of type `expected`. It takes
    /// the element type and the length of that array. Returns `None` where the classic rules apply.
    pub(in crate::check) fn next_code_array_literal(
        &mut self,
        span: Span,
        elements: &[TypedOperand<'a>],
        expected: Ty<'a>,
    ) -> Option<TypedOperand<'a>> {
        let TyKind::Array {
            element, length, ..
        } = *expected
        else {
            return None;
        };
        if !expected.is_in_code()
            || length.is_some_and(|length| length != U256::from(elements.len()))
        {
            return None;
        }
        let types = &self.declarations.types;
        let element = types.with_location(element, DataLocation::Memory);
        let exprs: Vec<_> = elements
            .iter()
            .map(|operand| self.coerce(operand, element, code::NOT_IMPLICITLY_CONVERTIBLE))
            .collect();
        let ty = types.with_location(expected, DataLocation::Memory);
        Some(TypedOperand::new(
            span,
            ty,
            ExprKind::Array(self.alloc_slice(&exprs)),
        ))
    }
}
