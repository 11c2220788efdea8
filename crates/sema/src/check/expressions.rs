//! The entry point for expressions. It dispatches on their form, and handles `new` itself.

use ferrosol_source::{Phase, Span, code, with_stack};
use ferrosol_syntax::ast::{self, ContractKind, Mutability};
use ferrosol_target::U256;

use super::{Checker, ExprUsage, TypedOperand};
use crate::hir::{ContractId, ExprKind};
use crate::ty::{Callable, CallableKind, DataLocation, Ty, TyKind};

impl<'a> Checker<'_, 'a> {
    /// Checks an expression whose value is read, with no expected type.
    pub(super) fn check_read(&mut self, expr: &'a ast::Expr<'a>) -> TypedOperand<'a> {
        self.check_expr(expr, ExprUsage::Read)
    }

    /// Reports the errors that solc finds in `exprs` before it checks types, such as undeclared
    /// names. It is for the parts of an expression that an error keeps from being type-checked.
    pub(super) fn check_names_only(&mut self, exprs: impl IntoIterator<Item = &'a ast::Expr<'a>>) {
        let checkpoint = self.report.len();
        for expr in exprs {
            self.check_read(expr);
        }
        self.report.retract(checkpoint, |diagnostic| {
            diagnostic.phase >= Phase::TypeCheck
        });
    }

    /// Checks an expression for the given usage, and annotates it.
    pub(super) fn check_expr(
        &mut self,
        expr: &'a ast::Expr<'a>,
        usage: ExprUsage<'_, 'a>,
    ) -> TypedOperand<'a> {
        let mut operand = with_stack(|| self.check_expr_kind(expr, usage));
        match usage {
            // The callee is known, so its arguments can be checked, unless they have been already.
            ExprUsage::Call(given, written) => {
                self.call_site(given, written, std::slice::from_ref(&operand));
            }
            _ if operand.generic.is_none() => {}
            ExprUsage::Qualify if matches!(*operand.ty(), TyKind::TypeOf(_)) => {}
            _ => operand = self.next_uncalled_generic(operand, usage.expected()),
        }
        self.annotate_expr(expr, &operand, usage);
        operand
    }

    fn check_expr_kind(
        &mut self,
        expr: &'a ast::Expr<'a>,
        usage: ExprUsage<'_, 'a>,
    ) -> TypedOperand<'a> {
        let span = expr.span;
        let types = &self.declarations.types;
        match expr.kind {
            ast::ExprKind::Ident(name) => self.check_identifier(span, name, usage),
            ast::ExprKind::Bool(value) => self.word_operand(span, Ty::BOOL, U256::from(value)),
            ast::ExprKind::Number { text, unit } => self.check_number(span, text, unit),
            ast::ExprKind::String { bytes, kind } => self.check_string(span, bytes, kind),
            ast::ExprKind::Type(name) => {
                let ty = types.with_location(
                    self.type_name(name),
                    DataLocation::Storage { pointer: true },
                );
                self.type_operand(span, ty)
            }
            ast::ExprKind::Tuple([Some(inner)]) => self.check_parenthesized(span, inner, usage),
            ast::ExprKind::Tuple(components) => self.check_tuple(span, components, usage),
            ast::ExprKind::Array(elements) => self.check_array_literal(span, elements, usage),
            ast::ExprKind::Unary { op, operand } => self.check_unary(span, op, operand),
            ast::ExprKind::Binary { op, left, right } => self.check_binary(expr, op, left, right),
            ast::ExprKind::Assign { op, target, value } => {
                self.check_assignment(span, op, target, value)
            }
            ast::ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => self.check_conditional(span, condition, [then, otherwise], usage),
            ast::ExprKind::Call {
                callee,
                arguments,
                names,
            } => self.check_call(span, callee, arguments, names, usage.expected()),
            ast::ExprKind::CallOptions {
                callee,
                values,
                names,
            } => self.check_call_options(span, callee, values, names, usage),
            ast::ExprKind::New(name) => self.check_new(span, name),
            ast::ExprKind::Member { object, member } => {
                self.check_member_access(span, object, member.text, usage)
            }
            ast::ExprKind::Index { base, index } => self.check_index(span, base, index, usage),
            ast::ExprKind::Slice { base, start, end } => self.check_slice(span, base, [start, end]),
            ast::ExprKind::Instance { generic, arguments } => {
                self.next_instance_expr(span, generic, arguments, usage)
            }
            ast::ExprKind::Suffixed { literal, suffix } => {
                self.next_suffixed_literal(span, literal, suffix)
            }
            ast::ExprKind::Comptime(inner) => self.next_comptime(span, inner, usage),
            ast::ExprKind::Lambda(function) => self.next_lambda(span, function),
        }
    }

    /// Checks a string literal. Its type holds its bytes, which decide what it converts to.
    fn check_string(
        &mut self,
        span: Span,
        bytes: &'a [u8],
        kind: ast::StringKind,
    ) -> TypedOperand<'a> {
        if kind == ast::StringKind::Unicode && str::from_utf8(bytes).is_err() {
            self.report
                .syntax_error(code::INVALID_UTF8_LITERAL, span, "This is not valid UTF-8.");
        }
        let ty = self.declarations.types.intern(TyKind::StringLiteral(bytes));
        TypedOperand::new(span, ty, ExprKind::Literal(bytes)).constant_if(true)
    }

    /// Checks `(inner)`. The parentheses leave no node, and only widen the operand's written span.
    fn check_parenthesized(
        &mut self,
        span: Span,
        inner: &'a ast::Expr<'a>,
        usage: ExprUsage<'_, 'a>,
    ) -> TypedOperand<'a> {
        if let ExprUsage::Write = usage {
            return TypedOperand {
                written: span,
                is_assignable: true,
                ..self.check_lvalue(inner)
            };
        }

        // The error in `require(c, (E()))` may be in parentheses.
        if self.body.permitted_error_call == Some(span) {
            self.body.permitted_error_call = Some(inner.span);
        }
        let operand = self.check_expr(inner, usage.passed_on());
        if operand.ty() == Ty::UNIT {
            let message = "This has no value to put in parentheses.";
            self.report
                .type_error(code::TUPLE_COMPONENT_WITHOUT_VALUE, inner.span, message);
        }
        TypedOperand {
            written: span,
            ..operand
        }
    }

    /// Builds the operand for an expression that names the type `ty`.
    pub(super) fn type_operand(&self, span: Span, ty: Ty<'a>) -> TypedOperand<'a> {
        if ty.is_error() {
            TypedOperand::error(span)
        } else {
            TypedOperand::zero_sized(span, self.declarations.types.intern(TyKind::TypeOf(ty)))
                .constant_if(true)
        }
    }

    /// Checks `new T`, which is a function that deploys a contract or allocates an array.
    fn check_new(&mut self, span: Span, name: &'a ast::TypeName<'a>) -> TypedOperand<'a> {
        let ty = self.type_name(name);
        self.check_lengths(name);
        let code = match *ty {
            TyKind::Error => return TypedOperand::error(span),
            TyKind::Contract(id) => return self.check_new_contract(span, id, ty),
            _ if ty.element().is_some() => return self.check_new_array(span, name.span, ty),
            _ if matches!(name.kind, ast::TypeNameKind::Named(_)) => code::NEW_NON_CONTRACT,
            _ => code::NEW_INVALID_TYPE,
        };
        self.fatal_error(code, span, "`new` takes a contract or an array type.")
    }

    fn check_new_contract(&mut self, span: Span, id: ContractId, ty: Ty<'a>) -> TypedOperand<'a> {
        let declarations = self.declarations;
        let contract = &declarations.contracts[id];
        if contract.kind == ContractKind::Interface {
            return self.fatal_error(
                code::NEW_INTERFACE,
                span,
                "An interface has no code to deploy.",
            );
        } else if contract.syntax.is_abstract {
            self.report.type_error(
                code::NEW_ABSTRACT_CONTRACT,
                span,
                "An abstract contract cannot be deployed.",
            );
        }
        self.uses.contracts.push((id, span));
        let mutability = contract.constructor.map_or(Mutability::NonPayable, |id| {
            declarations.functions[id].mutability
        });
        let callable = Callable::new(
            CallableKind::Creation(id),
            declarations.constructor_parameters(id),
            self.alloc_slice(&[ty]),
            mutability.max(Mutability::NonPayable),
        );
        TypedOperand::zero_sized(span, declarations.types.callable(callable))
    }

    fn check_new_array(&mut self, span: Span, type_span: Span, ty: Ty<'a>) -> TypedOperand<'a> {
        let declarations = self.declarations;
        if declarations.contains_mapping(ty) {
            return self.fatal_error(
                code::NEW_ARRAY_WITH_MAPPING,
                type_span,
                "A type with a mapping can only be in storage.",
            );
        } else if !ty.is_dynamically_sized() {
            self.report.type_error(
                code::NEW_FIXED_ARRAY,
                type_span,
                "The length goes in parentheses: `new T[](n)`.",
            );
        }
        let returns = self.alloc_slice(&[declarations.place_at(ty, DataLocation::Memory)]);
        self.next_check_type(type_span, returns[0]);
        let callable = Callable::new(
            CallableKind::NewArray,
            self.alloc_slice(&[Ty::UINT256]),
            returns,
            Mutability::Pure,
        );
        TypedOperand::zero_sized(span, declarations.types.callable(callable)).constant_if(true)
    }
}
