//! Everything that is written as a call: function calls, conversions and struct constructors.

use ferrosol_source::{Phase, Span, code};
use ferrosol_syntax::Feature;
use ferrosol_syntax::ast::{self, Ident, Mutability};
use ferrosol_target::Opcode;

use super::operand::WriteKind;
use super::qualifiers::has_effects;
use super::usage::CallInputs;
use super::{Checker, Rejection, TypedOperand};
use crate::hir::{Arguments, Builtin, Callee, ErrorId, ExprKind, FunctionId, StructId};
use crate::names::Symbol;
use crate::ty::{CallKind, Callable, CallableKind, DataLocation, FunctionType, Ty, TyKind};

impl<'a> Checker<'_, 'a> {
    /// Checks `callee(arguments)`. `expected` only guides the inference of type arguments.
    pub(super) fn check_call(
        &mut self,
        span: Span,
        callee: &'a ast::Expr<'a>,
        arguments: &'a [ast::Expr<'a>],
        names: &'a [Ident<'a>],
        expected: Option<Ty<'a>>,
    ) -> TypedOperand<'a> {
        let permitted_error_call = self.body.permitted_error_call;
        let (callee, operands) =
            self.check_callee_and_arguments(callee, arguments, names, expected);
        self.body.permitted_error_call = permitted_error_call;
        let kind = callee.ty().callable().map(|callable| callable.kind);
        if let Some(CallableKind::Builtin(Builtin::AddMod | Builtin::MulMod)) = kind
            && let [_, _, modulus] = arguments
            && operands[2].is_constant
        {
            self.forbid_zero_divisor(code::ZERO_MODULUS, span, modulus);
        }
        self.apply_callee(
            span,
            callee,
            CallInputs {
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
        callee: TypedOperand<'a>,
        site: CallInputs<'_, 'a>,
    ) -> TypedOperand<'a> {
        let Some(callee) = self.next_specialize(span, callee, site) else {
            return TypedOperand::error(span);
        };
        let CallInputs {
            operands, names, ..
        } = site;
        let has_constant_arguments = operands.iter().all(|operand| operand.is_constant);
        if callee.ty().is_error() {
            return TypedOperand::error(span);
        }
        if let TyKind::TypeOf(ty) = *callee.ty() {
            let value = match *ty {
                TyKind::Struct(id, _) => {
                    self.check_struct_constructor(span, &callee, id, operands, names)
                }
                _ => self.check_conversion(span, ty, operands, names),
            };
            return self.after_type(&callee.expr, value.constant_if(has_constant_arguments));
        }
        let Some(callable) = callee.ty().callable() else {
            let message = format!("`{}` cannot be called.", self.show(callee.ty()));
            return self.fatal_error(code::NOT_CALLABLE, span, message);
        };

        if callable.mutability > Mutability::Pure {
            // Calling a payable function does not require the caller to be payable.
            self.require_mutability(callable.mutability.min(Mutability::NonPayable), span);
        }
        let mut result = self.check_function_call(span, &callee, callable, operands, names);
        if callable.is_builtin() {
            result = self.after_type(&callee.expr, result);
        } else if let CallableKind::Creation(_) = callable.kind {
            let qualifier = callee.target.receiver.unwrap_or(&callee.expr);
            result = self.after_qualifier(qualifier, result);
        }
        result.called = Some(callable.kind);
        let is_constant =
            has_constant_arguments && callee.is_constant && callable.keeps_constness();
        result.constant_if(is_constant || result.ty().is_error())
    }

    /// Checks the explicit conversion `T(x)`. A reference keeps its data location.
    fn check_conversion(
        &mut self,
        span: Span,
        to: Ty<'a>,
        operands: &[TypedOperand<'a>],
        names: &[Ident],
    ) -> TypedOperand<'a> {
        let declarations = self.declarations;
        if let TyKind::Super(_) = *to {
            return self.fatal_error(
                code::CONVERSION_TO_SUPER,
                span,
                "Nothing converts to `super`.",
            );
        }
        if operands.len() != 1 || !names.is_empty() {
            let code = if operands.len() == 1 {
                code::CONVERSION_WITH_NAMED_ARGUMENT
            } else {
                code::CONVERSION_ARGUMENT_COUNT
            };
            self.report
                .type_error(code, span, "A conversion takes one value, without a name.");
            return TypedOperand::zero_sized(span, to);
        }
        let operand = &operands[0];
        let from = operand.ty();
        let location = match from.location() {
            _ if !from.is_reference() => DataLocation::Memory,
            // A string cannot be a slice, so that conversion copies.
            Some(DataLocation::Slice) if matches!(*to, TyKind::String(_)) => DataLocation::Memory,
            Some(location) if from.is_in_storage() => location.as_pointer(),
            Some(location) => location,
            None => DataLocation::Memory,
        };
        let to = declarations.types.with_location(to, location);
        if !declarations.converts_explicitly(from, to) {
            self.report_invalid_conversion(span, from, to);
            return TypedOperand::zero_sized(span, to);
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
                TypedOperand::new(span, to, ExprKind::Library(library)),
            ),
            _ => TypedOperand::new(span, to, self.convert(operand.expr, to).kind),
        }
    }

    /// Checks `S(..)`, which builds a struct in memory from its fields.
    fn check_struct_constructor(
        &mut self,
        span: Span,
        callee: &TypedOperand<'a>,
        id: StructId,
        operands: &[TypedOperand<'a>],
        names: &'a [Ident<'a>],
    ) -> TypedOperand<'a> {
        let types = &self.declarations.types;
        let ty = types.intern(TyKind::Struct(id, DataLocation::Memory));
        if self.declarations.contains_mapping(ty) {
            return self.fatal_error(
                code::STRUCT_WITH_MAPPING_CONSTRUCTED,
                span,
                "A struct with a mapping exists only in storage.",
            );
        }
        let callee = TypedOperand {
            symbol: Some(Symbol::Struct(id)),
            ..*callee
        };
        let arguments =
            self.bind_arguments(span, &callee, self.struct_constructor(id), operands, names);
        arguments.map_or(TypedOperand::zero_sized(span, ty), |arguments| {
            TypedOperand::new(span, ty, ExprKind::Struct(arguments))
        })
    }

    /// Checks a call of anything but a type, and builds its node.
    fn check_function_call(
        &mut self,
        span: Span,
        callee: &TypedOperand<'a>,
        callable: Callable<'a>,
        operands: &[TypedOperand<'a>],
        names: &'a [Ident<'a>],
    ) -> TypedOperand<'a> {
        if callable.is_variadic() {
            return self.check_variadic_call(span, callable, operands, names);
        }
        let ty = self.result_type(callable);
        // A call with an error keeps its result type, so that the code around it is still checked.
        let failed = TypedOperand::zero_sized(span, ty);
        if let CallableKind::Declaration(id) = callable.kind {
            self.report_uncallable_declaration(span, id);
            return failed;
        }
        if callable.kind == CallableKind::LowLevel(Opcode::StaticCall)
            && !self.options.target.evm_version.has(Opcode::StaticCall)
        {
            let message = "`staticcall` needs `evmVersion` byzantium or later.";
            self.report
                .type_error(code::STATICCALL_NEEDS_BYZANTIUM, span, message);
        }
        let Some(mut arguments) = self.bind_arguments(span, callee, callable, operands, names)
        else {
            return failed;
        };

        let Some(target) =
            self.resolve_callee(span, callee, callable.kind, operands, &mut arguments)
        else {
            return self.build_non_call(failed, callee, callable.kind, arguments);
        };
        if self.options.skips_constant_reasons {
            self.drop_constant_reason(target, operands, &mut arguments);
        }
        let kind = ExprKind::Call {
            callee: self.alloc(target),
            arguments,
        };
        let mut call = TypedOperand::new(span, ty, kind);
        // `array.push()` returns a reference to the new element.
        if callable.kind == CallableKind::Builtin(Builtin::Push) && operands.is_empty() {
            call.is_assignable = true;
            if ty.is_in_code() {
                call.lvalue = WriteKind::MaybePointer;
            }
        }
        call
    }

    /// Reports a call of `C.f` where `f` can only be named, as in `C.f.selector`.
    fn report_uncallable_declaration(&mut self, span: Span, id: FunctionId) {
        let function = &self.declarations.functions[id];
        let is_inherited = function
            .scope
            .contract
            .is_some_and(|owner| self.inherits_from(owner));
        if is_inherited && function.syntax.body.is_none() {
            let message = "This function has no body to call.";
            self.report
                .type_error(code::UNIMPLEMENTED_BASE_FUNCTION_CALLED, span, message);
        } else {
            let message = "Call this function on an address of its contract.";
            self.report
                .type_error(code::FUNCTION_CALLED_ON_CONTRACT_TYPE, span, message);
        }
    }

    /// Finds the target of a call, and adapts `arguments` to it. Returns `None` if the typed tree
    /// does not represent this kind of callee by a call, or after an error.
    fn resolve_callee(
        &mut self,
        span: Span,
        callee: &TypedOperand<'a>,
        kind: CallableKind,
        operands: &[TypedOperand<'a>],
        arguments: &mut Arguments<'a>,
    ) -> Option<Callee<'a>> {
        let value = self.alloc(callee.expr);
        let receiver = callee.target.receiver.unwrap_or(value);
        let options = callee.target.options;
        Some(match kind {
            CallableKind::Internal => match callee.target.function {
                Some(function) => {
                    self.uses.calls.push(function);
                    match callee.generic {
                        Some(generic) => {
                            self.next_generic_callee(function.declared(), generic, arguments)
                        }
                        None => Callee::Internal(function),
                    }
                }
                None => {
                    self.uses.calls_pointer = true;
                    Callee::Pointer(value)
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
                *arguments = Arguments {
                    values: self.alloc_slice(&[*receiver, arguments.values[0]]),
                    written_order: &[],
                    has_receiver: true,
                };
                Callee::Builtin(builtin)
            }
            CallableKind::Builtin(Builtin::Require)
                if arguments.values.len() == 2
                    && let Some(Symbol::Error(error)) = operands[1].symbol =>
            {
                self.require_with_error(callee.span(), error, arguments)?
            }
            CallableKind::Builtin(builtin) => Callee::Builtin(builtin),
            _ => return None,
        })
    }

    /// Replaces a constant reason of `require` or `revert` by an empty literal. Evaluating it could
    /// otherwise overflow, or allocate memory.
    fn drop_constant_reason(
        &self,
        target: Callee<'a>,
        operands: &[TypedOperand<'a>],
        arguments: &mut Arguments<'a>,
    ) {
        let index = match target {
            Callee::Builtin(Builtin::Require) => 1,
            Callee::Builtin(Builtin::Revert) => 0,
            _ => return,
        };
        if !operands.get(index).is_some_and(|reason| reason.is_constant) {
            return;
        }
        let mut values = arguments.values.to_vec();
        values[index].ty = self.declarations.types.intern(TyKind::StringLiteral(&[]));
        values[index].kind = ExprKind::Literal(&[]);
        arguments.values = self.alloc_slice(&values);
    }

    /// Builds the target of `require(condition, E(..))`, and replaces `arguments` by those of `E`.
    ///
    /// Until here, `E(..)` has been kept as a struct of its arguments.
    fn require_with_error(
        &mut self,
        span: Span,
        error: ErrorId,
        arguments: &mut Arguments<'a>,
    ) -> Option<Callee<'a>> {
        self.require_feature(
            Feature::REQUIRE_WITH_ERROR,
            code::NO_MATCHING_OVERLOAD,
            span,
        );
        let mut condition = &arguments.values[0];
        let mut raised = &arguments.values[1];
        if let ExprKind::Sequence { first, value } = raised.kind {
            condition = self.before_qualifier(condition, first);
            raised = value;
        }
        let ExprKind::Struct(error_arguments) = raised.kind else {
            return None;
        };
        *arguments = error_arguments;
        Some(Callee::RequireWithError { condition, error })
    }

    /// Builds the node for something that is written as a call but is not one, such as `new
    /// T[](n)`. `placeholder` has the span and the type of the result, and is returned after an
    /// error.
    fn build_non_call(
        &mut self,
        placeholder: TypedOperand<'a>,
        callee: &TypedOperand<'a>,
        kind: CallableKind,
        arguments: Arguments<'a>,
    ) -> TypedOperand<'a> {
        let span = placeholder.span();
        let node = |kind| TypedOperand::new(span, placeholder.ty(), kind);
        match kind {
            CallableKind::NewArray => node(ExprKind::NewArray(&arguments.values[0])),
            CallableKind::Wrap | CallableKind::Unwrap => {
                node(ExprKind::Convert(&arguments.values[0]))
            }
            CallableKind::Variant(tag) => {
                let value = node(ExprKind::Variant {
                    tag,
                    fields: arguments,
                });
                self.after_qualifier(&callee.expr, value)
            }
            CallableKind::GasLeft => {
                TypedOperand::new(span, Ty::UINT256, ExprKind::Environment(Opcode::Gas))
            }
            CallableKind::Error(id) => {
                if self.body.permitted_error_call != Some(span) {
                    let message = "An error is raised with `revert` or `require`.";
                    self.report
                        .type_error(code::ERROR_OUTSIDE_REVERT, span, message)
                        .during(Phase::PostTypeCheck);
                }
                self.uses.errors.push(id);
                let mut raised = node(ExprKind::Struct(arguments));
                raised.symbol = Some(Symbol::Error(id));
                self.after_qualifier(&callee.expr, raised)
            }
            CallableKind::Event(_) => {
                let message = "An event is sent with `emit`.";
                self.report
                    .type_error(code::EVENT_OUTSIDE_EMIT, span, message)
                    .during(Phase::PostTypeCheck);
                placeholder
            }
            _ => placeholder,
        }
    }

    /// The target of a call to a public or external function of a library.
    fn library_callee(&mut self, span: Span, callee: &TypedOperand<'a>) -> Callee<'a> {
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

    /// Returns the type of a call. Before Byzantium there is no `returndatasize`, so a dynamically
    /// sized result of another contract is inaccessible.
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

    /// Reports an explicit conversion that does not exist, with advice if there is another way.
    fn report_invalid_conversion(&mut self, span: Span, from: Ty<'a>, to: Ty<'a>) {
        let Rejection {
            code,
            message: advice,
        } = match (*from, *to) {
            (TyKind::Address { .. }, TyKind::Contract(_)) => Rejection::new(
                code::ADDRESS_TO_PAYABLE_CONTRACT,
                " The contract takes Ether, so convert with `payable(..)` first.",
            ),
            (
                TyKind::Function(FunctionType {
                    kind: CallKind::External,
                    ..
                }),
                TyKind::Address { .. },
            ) => Rejection::new(code::FUNCTION_TO_ADDRESS, " Use the function's `.address`."),
            _ if let Some(error) = self.next_conversion_error(from, to) => error,
            _ => Rejection::new(code::NOT_EXPLICITLY_CONVERTIBLE, ""),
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
    }
}
