//! The rules for state variables and constants, and their initializers.

use ferrosol_source::{Phase, code};
use ferrosol_syntax::ast::{ContractKind, Visibility};

use super::next::NextIn;
use super::{Checker, ExprUsage, TypedOperand};
use crate::getters::{GetterSignature, getter_signature};
use crate::hir::{Expr, ExprKind, VariableId, VariableKind};
use crate::ty::{CallKind, DataLocation, FunctionType, TyKind};

impl<'a> Checker<'_, 'a> {
    /// Checks a variable, and returns a constant's value or the assignment that initializes it.
    pub(super) fn check_state_variable(&mut self, id: VariableId) -> Option<&'a Expr<'a>> {
        let declarations = self.declarations;
        let variable = &declarations.variables[id];
        let ty = variable.ty;
        let span = variable.syntax.span;
        if variable
            .scope
            .contract
            .is_some_and(|id| declarations.contracts[id].kind == ContractKind::Interface)
        {
            self.report
                .type_error(
                    code::INTERFACE_VARIABLE,
                    span,
                    "An interface has no variables.",
                )
                .during(Phase::PostTypeCheck);
        }

        let operand = variable
            .syntax
            .value
            .map(|value| self.check_expr(value, ExprUsage::Expect(ty)));
        // In `next`, the compiler evaluates a constant that calls a function or lies in code.
        let is_evaluated = variable.kind == VariableKind::Constant
            && self.next_applies(NextIn::ThisFile)
            && operand.is_some_and(|operand| !operand.is_constant || ty.is_in_code());
        let value = operand.map(|operand| self.convert_initializer(id, &operand, is_evaluated));

        self.next_forbid_linear(span, ty, "be a state variable or a constant");
        match variable.kind {
            VariableKind::Storage => self.next_check_stored_variable(span, ty),
            VariableKind::Code => {
                self.next_check_placement(span, ty, DataLocation::Code { pointer: false })
            }
            _ => {}
        }
        self.check_constant_or_immutable(id, operand, is_evaluated);

        if variable.visibility == Visibility::Public {
            self.check_getter(id);
        }
        self.check_variable_type(variable.syntax, ty);
        self.warn_if_huge(variable.syntax, ty);

        let value = self.alloc(value?);
        if variable.kind == VariableKind::Constant {
            return Some(value);
        }
        Some(self.initializing_assignment(id, value))
    }

    /// Converts the initial value of a variable to its type. `is_evaluated` says that the compiler
    /// computes the value, which it does in memory.
    fn convert_initializer(
        &mut self,
        id: VariableId,
        operand: &TypedOperand<'a>,
        is_evaluated: bool,
    ) -> Expr<'a> {
        let declarations = self.declarations;
        let variable = &declarations.variables[id];
        let ty = variable.ty;
        if declarations.contains_mapping(ty) {
            let message = "A type with a mapping cannot be assigned.";
            self.report
                .type_error(code::MAPPING_INITIALIZER, variable.syntax.span, message);
            return operand.expr;
        }
        if !is_evaluated {
            return self.coerce(operand, ty, code::NOT_IMPLICITLY_CONVERTIBLE);
        }

        let in_memory = declarations.types.with_location(ty, DataLocation::Memory);
        let value = self.coerce(operand, in_memory, code::NOT_IMPLICITLY_CONVERTIBLE);
        Expr {
            ty,
            ..self.next_evaluate_at_compile_time(value)
        }
    }

    /// Builds the assignment that gives a state variable its initial value during construction.
    fn initializing_assignment(&mut self, id: VariableId, value: &'a Expr<'a>) -> &'a Expr<'a> {
        let variable = &self.declarations.variables[id];
        let ty = variable.ty;
        let span = variable.syntax.span;
        self.uses.variables.push(id);

        let target = self.alloc(Expr {
            span,
            ty,
            kind: ExprKind::Variable(id),
        });
        self.next_note_write(target);
        let kind = ExprKind::Assign { target, value };
        self.alloc(Expr { span, ty, kind })
    }

    /// Checks that the getter of a public variable has something to return, and can encode it.
    fn check_getter(&mut self, id: VariableId) {
        let declarations = self.declarations;
        let variable = &declarations.variables[id];
        let ty = variable.ty;
        let span = variable.syntax.span;
        let GetterSignature {
            parameters,
            returns,
        } = getter_signature(declarations, id);
        if self.uses_coder_v1()
            && !parameters
                .iter()
                .chain(returns)
                .all(|ty| ty.fits_coder_v1(false))
        {
            self.report.type_error(
                code::GETTER_NEEDS_CODER_V2,
                span,
                "The getter needs ABI coder v2.",
            );
        }
        let is_recursive = ty
            .innermost_struct()
            .is_some_and(|id| declarations.is_recursive(id));
        if returns.is_empty() && !is_recursive {
            self.report.type_error(
                code::GETTER_RETURNS_NOTHING,
                span,
                "The struct has only mappings and arrays, so its getter would \
                        give nothing.",
            );
        } else if variable.getter.is_none() || returns.is_empty() {
            let mut errors = returns
                .iter()
                .filter_map(|&ty| declarations.abi_error(ty, false));
            let (code, reason) = errors
                .find_map(|error| Some((error.code?, error.reason)))
                .unwrap_or((code::GETTER_WITHOUT_ABI_TYPE, "Its type has no encoding."));
            self.report.type_error(
                code,
                span,
                format!("This variable cannot be public. {reason}"),
            );
        }
    }

    /// Checks the value of a constant and the type of an immutable. `is_evaluated` says that the
    /// compiler computes the `operand`, which then need not be a constant expression.
    fn check_constant_or_immutable(
        &mut self,
        id: VariableId,
        operand: Option<TypedOperand<'a>>,
        is_evaluated: bool,
    ) {
        let declarations = self.declarations;
        let variable = &declarations.variables[id];
        let ty = variable.ty;
        let span = variable.syntax.span;
        match (variable.kind, operand) {
            (VariableKind::Constant, None) => {
                self.report.type_error(
                    code::CONSTANT_WITHOUT_VALUE,
                    span,
                    "A constant needs a value.",
                );
            }
            (
                VariableKind::Constant,
                Some(TypedOperand {
                    is_constant: false,
                    written,
                    ..
                }),
            ) if !is_evaluated => {
                self.report.type_error(
                    code::CONSTANT_VALUE_NOT_CONSTANT,
                    written,
                    "This value is not known at compile time. Use `immutable`.",
                );
            }
            (VariableKind::Immutable, _) if !ty.is_value_type() => {
                self.report.type_error(
                    code::IMMUTABLE_REFERENCE_TYPE,
                    span,
                    "Only value types can be immutable.",
                );
            }
            (VariableKind::Immutable, _)
                if matches!(
                    *ty,
                    TyKind::Function(FunctionType {
                        kind: CallKind::External,
                        ..
                    })
                ) =>
            {
                self.report.type_error(
                    code::IMMUTABLE_EXTERNAL_FUNCTION,
                    span,
                    "An external function cannot be immutable.",
                );
            }
            _ => {}
        }
    }
}
