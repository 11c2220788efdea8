//! Everything that is written as a call: function calls, conversions and struct constructors.

use ferrosol_source::{Phase, Span, code};
use ferrosol_syntax::Feature;
use ferrosol_syntax::ast::{self, Ident, Mutability};
use ferrosol_target::Opcode;

use super::operand::LvalueKind;
use super::qualifiers::has_effects;
use super::usage::CallSite;
use super::{Checker, Operand};
use crate::hir::{Arguments, Builtin, Callee, Expr, ExprKind, StructId};
use crate::names::Symbol;
use crate::ty::{CallKind, Callable, CallableKind, FunctionType, Location, Ty, TyKind};

impl<'a> Checker<'_, 'a> {
    pub(super) fn check_call(
        &mut self,
        span: Span,
        callee: &'a ast::Expr<'a>,
        arguments: &'a [ast::Expr<'a>],
        names: &'a [Ident<'a>],
        expected: Option<Ty<'a>>,
    ) -> Operand<'a> {
        let permitted_error_call = self.body.permitted_error_call;
        let (callee, operands) =
            self.check_callee_and_arguments(callee, arguments, names, expected);
        self.body.permitted_error_call = permitted_error_call;
        if let (Some(CallableKind::Builtin(Builtin::AddMod | Builtin::MulMod)), [_, _, modulus]) =
            (callee.ty().callable().map(|it| it.kind), arguments)
            && operands[2].is_constant
        {
            self.forbid_zero_divisor(code::ZERO_MODULUS, span, modulus);
        }
        self.apply_callee(
            span,
            callee,
            CallSite {
                operands: &operands,
                names,
                expected,
                written: &[],
            },
        )
    }

    /// Builds a call, a conversion or a struct value from a checked callee and checked arguments.
    pub(super) fn apply_callee(
        &mut self,
        span: Span,
        callee: Operand<'a>,
        site: CallSite<'_, 'a>,
    ) -> Operand<'a> {
        let (
            Some(callee),
            CallSite {
                operands, names, ..
            },
        ) = (self.next_specialize(span, callee, site), site)
        else {
            return Operand::error(span);
        };
        let is_constant = operands.iter().all(|operand| operand.is_constant);
        match (*callee.ty(), callee.ty().callable()) {
            (TyKind::Error, _) => Operand::error(span),
            (TyKind::TypeOf(ty), _) => {
                let value = match *ty {
                    TyKind::Struct(id, _) => {
                        self.check_struct_constructor(span, &callee, id, operands, names)
                    }
                    _ => self.check_conversion(span, ty, operands, names),
                };
                self.after_type(&callee.expr, value.constant_if(is_constant))
            }
            (_, Some(callable)) => {
                self.accesses.extend(
                    (callable.mutability > Mutability::Pure)
                        .then_some((callable.mutability.min(Mutability::NonPayable), span)),
                );
                let mut result = self.check_function_call(span, &callee, callable, operands, names);
                if callable.is_builtin() {
                    result = self.after_type(&callee.expr, result);
                } else if let CallableKind::Creation(_) = callable.kind {
                    result = self
                        .after_qualifier(callee.target.receiver.unwrap_or(&callee.expr), result);
                }
                result.constant_if(
                    result.ty().is_error()
                        || (is_constant && callee.is_constant && callable.keeps_constness()),
                )
            }
            _ => self.fatal_error(
                code::NOT_CALLABLE,
                span,
                format!("`{}` cannot be called.", self.show(callee.ty())),
            ),
        }
    }

    /// Checks the explicit conversion `T(x)`. A reference keeps its data location.
    fn check_conversion(
        &mut self,
        span: Span,
        to: Ty<'a>,
        operands: &[Operand<'a>],
        names: &[Ident],
    ) -> Operand<'a> {
        let declarations = self.declarations;
        if let TyKind::Super(_) = *to {
            return self.fatal_error(
                code::CONVERSION_TO_SUPER,
                span,
                "Nothing converts to `super`.",
            );
        }
        let ([operand], []) = (operands, names) else {
            let code = if operands.len() == 1 {
                code::CONVERSION_WITH_NAMED_ARGUMENT
            } else {
                code::CONVERSION_ARGUMENT_COUNT
            };
            self.report
                .type_error(code, span, "A conversion takes one value, without a name.");
            return Operand::zero_sized(span, to);
        };
        let from = operand.ty();
        let location = from
            .location()
            .filter(|_| from.is_reference())
            .filter(|&at| at != Location::Slice || !matches!(*to, TyKind::String(_)))
            .map_or(Location::Memory, |at| {
                if from.is_in_storage() {
                    at.as_pointer()
                } else {
                    at
                }
            });
        let to = declarations.types.with_location(to, location);
        if !declarations.converts_explicitly(from, to) {
            let (code, advice) = match (*from, *to) {
                (TyKind::Address { .. }, TyKind::Contract(_)) => (
                    code::ADDRESS_TO_PAYABLE_CONTRACT,
                    " The contract takes Ether, so convert with `payable(..)` first.",
                ),
                (
                    TyKind::Function(FunctionType {
                        kind: CallKind::External,
                        ..
                    }),
                    TyKind::Address { .. },
                ) => (code::FUNCTION_TO_ADDRESS, " Use the function's `.address`."),
                _ if let Some(error) = self.next_conversion_error(from, to) => error,
                _ => (code::NOT_EXPLICITLY_CONVERTIBLE, ""),
            };
            self.report.type_error(
                code,
                span,
                format!(
                    "`{}` does not convert to `{}`.{advice}",
                    self.show(from),
                    self.show(to)
                ),
            );
            return Operand::zero_sized(span, to);
        }
        if from.is_reference() && matches!(*to, TyKind::FixedBytes(_)) {
            self.require_feature(
                Feature::BYTES_TO_FIXED_BYTES,
                code::NOT_EXPLICITLY_CONVERTIBLE,
                span,
            );
        }
        match *from {
            TyKind::TypeOf(named) if let TyKind::Contract(library) = *named => self.after_type(
                &operand.expr,
                Operand::new(span, to, ExprKind::Library(library)),
            ),
            _ => Operand::new(span, to, self.convert(operand.expr, to).kind),
        }
    }

    fn check_struct_constructor(
        &mut self,
        span: Span,
        callee: &Operand<'a>,
        id: StructId,
        operands: &[Operand<'a>],
        names: &'a [Ident<'a>],
    ) -> Operand<'a> {
        let types = &self.declarations.types;
        let ty = types.intern(TyKind::Struct(id, Location::Memory));
        if self.declarations.contains_mapping(ty) {
            return self.fatal_error(
                code::STRUCT_WITH_MAPPING_CONSTRUCTED,
                span,
                "A struct with a mapping exists only in storage.",
            );
        }
        let callee = Operand {
            symbol: Some(Symbol::Struct(id)),
            ..*callee
        };
        let arguments =
            self.bind_arguments(span, &callee, self.struct_constructor(id), operands, names);
        arguments.map_or(Operand::zero_sized(span, ty), |arguments| {
            Operand::new(span, ty, ExprKind::Struct(arguments))
        })
    }

    fn check_function_call(
        &mut self,
        span: Span,
        callee: &Operand<'a>,
        callable: Callable<'a>,
        operands: &[Operand<'a>],
        names: &'a [Ident<'a>],
    ) -> Operand<'a> {
        let declarations = self.declarations;
        if callable.is_variadic() {
            return self.check_variadic_call(span, callable, operands, names);
        }
        let failed = Operand::zero_sized(span, self.result_type(callable));
        if let CallableKind::Declaration(id) = callable.kind {
            let owner = declarations.functions[id].scope.contract;
            let is_base = self.scope.contract.zip(owner).is_some_and(|(here, owner)| {
                declarations.contracts[here].linearization.contains(&owner)
            });
            match is_base && declarations.functions[id].syntax.body.is_none() {
                true => self.report.type_error(
                    code::UNIMPLEMENTED_BASE_FUNCTION_CALLED,
                    span,
                    "This function has no body to call.",
                ),
                false => self.report.type_error(
                    code::FUNCTION_CALLED_ON_CONTRACT_TYPE,
                    span,
                    "Call this function on an address of its contract.",
                ),
            };
            return failed;
        }
        if callable.kind == CallableKind::LowLevel(Opcode::StaticCall)
            && !self.options.target.evm_version.has(Opcode::StaticCall)
        {
            self.report.type_error(
                code::STATICCALL_NEEDS_BYZANTIUM,
                span,
                "`staticcall` needs `evmVersion` byzantium or later.",
            );
        }
        let Some(mut arguments) = self.bind_arguments(span, callee, callable, operands, names)
        else {
            return failed;
        };
        let whole = self.alloc(callee.expr);
        let receiver = callee.target.receiver.unwrap_or(whole);
        let options = callee.target.options;
        let target = match callable.kind {
            CallableKind::Internal => match callee.target.function {
                Some(named) => 'target: {
                    self.uses.calls.push(named);
                    let Some(generic) = callee.generic else {
                        break 'target Callee::Internal(named);
                    };
                    let parameters = declarations.functions[named.declared()]
                        .syntax
                        .parameters
                        .variables;
                    let values: Vec<Expr> = arguments
                        .values
                        .iter()
                        .zip(parameters)
                        .map(|(&value, it)| {
                            if it.is_comptime {
                                self.next_evaluate_at_compile_time(value)
                            } else {
                                value
                            }
                        })
                        .collect();
                    arguments.values = self.alloc_slice(&values);
                    Callee::Generic(named.declared(), generic.arguments.unwrap_or_default())
                }
                None => {
                    self.uses.calls_pointer = true;
                    Callee::Pointer(whole)
                }
            },
            CallableKind::External => Callee::External {
                function: receiver,
                options,
            },
            CallableKind::Library => self.library_callee(span, callee),
            CallableKind::Creation(contract) => Callee::Create { contract, options },
            CallableKind::LowLevel(opcode) => Callee::LowLevel {
                opcode,
                address: receiver,
                options,
            },
            CallableKind::Builtin(builtin @ (Builtin::Send | Builtin::Transfer)) => {
                arguments = Arguments {
                    values: self.alloc_slice(&[*receiver, arguments.values[0]]),
                    written_order: &[],
                    has_receiver: true,
                };
                Callee::Builtin(builtin)
            }
            // An error's call is kept as a struct of its arguments until the `require` around it
            // takes them.
            CallableKind::Builtin(Builtin::Require)
                if let [condition, raised] = arguments.values
                    && let Some(Symbol::Error(error)) = operands[1].symbol =>
            {
                self.require_feature(
                    Feature::REQUIRE_WITH_ERROR,
                    code::NO_MATCHING_OVERLOAD,
                    callee.span(),
                );
                let (condition, raised) = match raised.kind {
                    ExprKind::Then { first, value } => {
                        (self.before_qualifier(condition, first), value)
                    }
                    _ => (condition, raised),
                };
                let ExprKind::Struct(given) = raised.kind else {
                    return failed;
                };
                arguments = given;
                Callee::RequireWithError { condition, error }
            }
            CallableKind::Builtin(builtin) => Callee::Builtin(builtin),
            CallableKind::NewArray => {
                return Operand::new(span, failed.ty(), ExprKind::NewArray(&arguments.values[0]));
            }
            CallableKind::Wrap | CallableKind::Unwrap => {
                return Operand::new(span, failed.ty(), ExprKind::Convert(&arguments.values[0]));
            }
            CallableKind::Variant(tag) => {
                let value = Operand::new(
                    span,
                    failed.ty(),
                    ExprKind::Variant {
                        tag,
                        fields: arguments,
                    },
                );
                return self.after_qualifier(&callee.expr, value);
            }
            CallableKind::GasLeft => {
                return Operand::new(span, Ty::UINT256, ExprKind::Environment(Opcode::Gas));
            }
            CallableKind::Error(id) => {
                if self.body.permitted_error_call != Some(span) {
                    self.report
                        .type_error(
                            code::ERROR_OUTSIDE_REVERT,
                            span,
                            "An error is raised with `revert` or `require`.",
                        )
                        .during(Phase::PostTypeCheck);
                }
                self.uses.errors.push(id);
                let raised = Operand::new(span, failed.ty(), ExprKind::Struct(arguments));
                return self.after_qualifier(
                    &callee.expr,
                    Operand {
                        symbol: Some(Symbol::Error(id)),
                        ..raised
                    },
                );
            }
            CallableKind::Event(_) => {
                self.report
                    .type_error(
                        code::EVENT_OUTSIDE_EMIT,
                        span,
                        "An event is sent with `emit`.",
                    )
                    .during(Phase::PostTypeCheck);
                return failed;
            }
            _ => return failed,
        };
        let is_assignable =
            callable.kind == CallableKind::Builtin(Builtin::Push) && operands.is_empty();
        Operand {
            is_assignable,
            lvalue: if is_assignable && failed.ty().is_in_code() {
                LvalueKind::MaybePointer
            } else {
                LvalueKind::Plain
            },
            ..Operand::new(
                span,
                failed.ty(),
                ExprKind::Call {
                    callee: self.alloc(target),
                    arguments,
                },
            )
        }
    }

    /// The target of a call to a public or external function of a library.
    fn library_callee(&mut self, span: Span, callee: &Operand<'a>) -> Callee<'a> {
        let declarations = self.declarations;
        if let Some(Symbol::Function(function)) = callee.symbol {
            let declared = &declarations.functions[function];
            if declared.scope.contract == self.scope.contract {
                let message = "A library cannot call its own functions from outside. Call \
                    this one by its bare name.";
                self.report
                    .type_error(code::LIBRARY_CALLS_ITSELF_EXTERNALLY, span, message)
                    .during(Phase::StaticAnalysis);
            }
            if let Some(external) = declared.external
                && !has_effects(&callee.expr)
            {
                return Callee::Library {
                    function,
                    selector: external.selector,
                };
            }
        }
        Callee::External {
            function: self.alloc(callee.expr),
            options: &[],
        }
    }

    /// Before Byzantium a result of unknown size cannot be read.
    fn result_type(&self, callable: Callable<'a>) -> Ty<'a> {
        let types = &self.declarations.types;
        let leaves_frame = matches!(
            callable.kind,
            CallableKind::External | CallableKind::Library | CallableKind::LowLevel(_)
        );
        if !leaves_frame || self.options.target.evm_version.has(Opcode::ReturnDataSize) {
            return types.results(callable.returns);
        }
        let readable = |&ty: &Ty<'a>| {
            if self.declarations.is_dynamically_encoded(ty) && !ty.is_in_storage() {
                types.intern(TyKind::Inaccessible)
            } else {
                ty
            }
        };
        types.results(&callable.returns.iter().map(readable).collect::<Vec<_>>())
    }
}
