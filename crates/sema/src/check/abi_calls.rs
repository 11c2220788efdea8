//! The built-ins that take any number or any type of arguments: `abi.*`, `concat` and `type`.

use ferrosol_source::{Span, code};
use ferrosol_syntax::Feature;
use ferrosol_syntax::ast::Ident;

use super::qualifiers::has_effects;
use super::{Checker, Rejection, TypedOperand};
use crate::hir::{Arguments, Builtin, Callee, Expr, ExprKind};
use crate::ty::{Callable, CallableKind, DataLocation, Ty, TyKind};

impl<'a> Checker<'_, 'a> {
    /// Checks a call of one of the built-ins that have no fixed parameter list.
    pub(super) fn check_variadic_call(
        &mut self,
        span: Span,
        callable: Callable<'a>,
        operands: &[TypedOperand<'a>],
        names: &[Ident],
    ) -> TypedOperand<'a> {
        let ty = self.declarations.types.results(callable.returns);
        let builtin = match callable.kind {
            CallableKind::TypeInfo => return self.check_type_info_call(span, operands),
            CallableKind::Builtin(Builtin::Decode) => return self.check_decode(span, operands),
            CallableKind::Builtin(builtin) => builtin,
            // `abi.encodeCall` is `abi.encodeWithSelector` with checked types.
            _ => Builtin::EncodeWithSelector,
        };
        if !names.is_empty() {
            self.report.type_error(
                if builtin == Builtin::Concat {
                    code::CONCAT_WITH_NAMED_ARGUMENTS
                } else {
                    code::ENCODE_WITH_NAMED_ARGUMENTS
                },
                span,
                "These arguments have no names.",
            );
            return TypedOperand::zero_sized(span, ty);
        }
        let values = match (callable.kind, builtin) {
            (CallableKind::EncodeCall, _) => self.check_encode_call(span, operands),
            (_, Builtin::Concat) => operands
                .iter()
                .map(|operand| self.check_concat_argument(operand, ty))
                .collect(),
            _ if operands.len() < callable.parameters.len() => {
                self.report.type_error(
                    code::ENCODE_SELECTOR_MISSING,
                    span,
                    "The selector or signature is missing.",
                );
                Vec::new()
            }
            _ => {
                let (fixed, rest) = operands.split_at(callable.parameters.len());
                let mut values = Vec::new();
                for (operand, &to) in fixed.iter().zip(callable.parameters) {
                    let converted = self.coerce(operand, to, code::ARGUMENT_TYPE);
                    if converted.ty.is_error() {
                        // It may also have no encoding at all, which solc reports as a second
                        // error.
                        self.check_encoded_argument(operand, false);
                    }
                    values.push(if to.is_value_type() {
                        converted
                    } else {
                        operand.expr
                    });
                }
                values.extend(rest.iter().map(|operand| {
                    self.check_encoded_argument(operand, builtin == Builtin::EncodePacked)
                }));
                values
            }
        };
        self.builtin_call(span, ty, builtin, &values)
    }

    fn builtin_call(
        &self,
        span: Span,
        ty: Ty<'a>,
        builtin: Builtin,
        values: &[Expr<'a>],
    ) -> TypedOperand<'a> {
        let arguments = Arguments {
            values: self.alloc_slice(values),
            written_order: &[],
            has_receiver: false,
        };
        TypedOperand::new(
            span,
            ty,
            ExprKind::Call {
                callee: self.alloc(Callee::Builtin(builtin)),
                arguments,
            },
        )
    }

    /// The type in which a value is encoded or decoded, if it can be.
    fn encoding_type(&self, ty: Ty<'a>) -> Option<Ty<'a>> {
        let mobile = self.declarations.mobile_type(ty)?;
        (self.declarations.abi_error(mobile, false).is_none()
            && (!self.uses_coder_v1() || mobile.fits_coder_v1(false)))
        .then_some(mobile)
    }

    /// Checks an argument of `abi.encode` or one of its variants, and converts it if it is a value.
    fn check_encoded_argument(&mut self, operand: &TypedOperand<'a>, packed: bool) -> Expr<'a> {
        let ty = operand.ty();
        let Rejection { code, message } = match ty.rational() {
            Some(value) if !value.is_integer() => {
                Rejection::new(code::ENCODE_FRACTION, "A fraction has no encoding.")
            }
            Some(value) if value.to_word().is_none() => Rejection::new(
                code::ENCODE_NUMBER_WITHOUT_TYPE,
                "No type holds this number.",
            ),
            Some(_) if packed => Rejection::new(
                code::ENCODE_PACKED_LITERAL,
                "A literal has no width to be packed in. Convert it to a type.",
            ),
            _ if packed && !ty.fits_coder_v1(false) => Rejection::new(
                code::ENCODE_PACKED_TYPE,
                "Structs and nested dynamic arrays cannot be packed.",
            ),
            _ => match self.encoding_type(ty) {
                Some(to) if to.is_value_type() => return self.convert(operand.expr, to),
                Some(_) => return operand.expr,
                None => self
                    .next_abi_error(ty)
                    .unwrap_or(Rejection::new(code::NOT_ENCODABLE, "This has no encoding.")),
            },
        };
        self.report.type_error(code, operand.span(), message);
        operand.expr
    }

    /// Checks an argument of `bytes.concat` or `string.concat`, whose result has the type `joined`.
    fn check_concat_argument(&mut self, operand: &TypedOperand<'a>, joined: Ty<'a>) -> Expr<'a> {
        let ty = operand.ty();
        let is_fixed = joined == Ty::BYTES_MEMORY && matches!(*ty, TyKind::FixedBytes(_));
        if !is_fixed && !self.declarations.converts_implicitly(ty, joined) {
            let code = if joined == Ty::BYTES_MEMORY {
                code::BYTES_CONCAT_ARGUMENT_TYPE
            } else {
                code::STRING_CONCAT_ARGUMENT_TYPE
            };
            let message = self.mismatch_message(ty, joined);
            self.report.type_error(code, operand.span(), message);
        }
        operand.expr
    }

    /// Checks `abi.encodeCall`, and returns the selector followed by the arguments.
    fn check_encode_call(&mut self, span: Span, operands: &[TypedOperand<'a>]) -> Vec<Expr<'a>> {
        let [function, given] = operands else {
            self.report.type_error(
                code::ENCODE_CALL_ARGUMENT_COUNT,
                span,
                "`abi.encodeCall` takes a function and a tuple of its arguments.",
            );
            return Vec::new();
        };
        let Some(callable) = self.check_encoded_function(function) else {
            return Vec::new();
        };
        let arguments = match given.written_components() {
            Some(components) => components,
            None if matches!(*given.ty(), TyKind::Tuple(_)) => {
                self.report.type_error(
                    code::ENCODE_CALL_TUPLE_NOT_INLINE,
                    given.span(),
                    "Write the arguments out as a tuple.",
                );
                return Vec::new();
            }
            None => vec![given.expr],
        };
        if arguments.len() != callable.parameters.len() {
            let code = if matches!(*given.ty(), TyKind::Tuple(_)) {
                code::ENCODE_CALL_TUPLE_LENGTH
            } else {
                code::ENCODE_CALL_NEEDS_TUPLE
            };
            self.report.type_error(
                code,
                span,
                format!(
                    "The function takes {} arguments, and is given {}.",
                    callable.parameters.len(),
                    arguments.len()
                ),
            );
        }

        let mut values: Vec<Expr> = self
            .find_members(span, function, "selector")
            .iter()
            .take(1)
            .map(|selector| selector.expr)
            .collect();
        for (&expr, &parameter) in arguments.iter().zip(callable.parameters) {
            let to = self.declarations.external_view(parameter);
            // The error for a lone argument covers its parentheses too.
            let argument = if !matches!(*given.ty(), TyKind::Tuple(_)) {
                *given
            } else {
                TypedOperand::new(expr.span, expr.ty, expr.kind)
            };
            let converted = self.coerce(&argument, to, code::ENCODE_CALL_ARGUMENT_TYPE);
            values.push(if to.is_value_type() { converted } else { expr });
        }
        values
    }

    /// Checks that the first argument of `abi.encodeCall` is an external function, and returns its
    /// signature.
    fn check_encoded_function(&mut self, function: &TypedOperand<'a>) -> Option<Callable<'a>> {
        let code = match function.ty().callable() {
            Some(callable) => match callable.kind {
                CallableKind::External | CallableKind::Declaration(_) => return Some(callable),
                _ => code::ENCODE_CALL_NOT_EXTERNAL,
            },
            None if function.ty().is_error() => return None,
            None => code::ENCODE_CALL_NOT_FUNCTION,
        };
        let message = "Name an external function, as in `IToken.transfer`.";
        self.report.type_error(code, function.span(), message);
        None
    }

    /// Checks `abi.decode(data, (T, ..))`, whose results have the listed types.
    fn check_decode(&mut self, span: Span, operands: &[TypedOperand<'a>]) -> TypedOperand<'a> {
        let declarations = self.declarations;
        if operands.len() != 2 {
            self.report.type_error(
                code::DECODE_ARGUMENT_COUNT,
                span,
                "`abi.decode` takes the data and a tuple of types.",
            );
        }
        if let Some(data) = operands.first() {
            self.coerce(data, Ty::BYTES_MEMORY, code::DECODE_DATA_TYPE);
        }
        let [data, wanted, ..] = operands else {
            return TypedOperand::zero_sized(span, Ty::UNIT);
        };
        let Some(components) = wanted.written_components() else {
            self.report.type_error(
                code::DECODE_TYPES_NOT_TUPLE,
                wanted.span(),
                "Put the types in parentheses.",
            );
            return TypedOperand::zero_sized(span, Ty::UNIT);
        };
        let mut types = Vec::new();
        for component in &components {
            types.push(self.check_decoded_type(component));
        }

        // Calldata is decoded in place. Any other data is brought into memory first.
        let mut data = if data.ty().location() == Some(DataLocation::Calldata) {
            data.expr
        } else {
            self.convert(data.expr, Ty::BYTES_MEMORY)
        };
        if self.options.evaluates_type_expressions {
            for component in components.into_iter().filter(has_effects) {
                data = *self.before_qualifier(self.alloc(data), self.alloc(component));
            }
        }
        self.builtin_call(
            span,
            declarations.types.results(&types),
            Builtin::Decode,
            &[data],
        )
    }

    /// Checks `type(T)`.
    fn check_type_info_call(
        &mut self,
        span: Span,
        operands: &[TypedOperand<'a>],
    ) -> TypedOperand<'a> {
        let [operand] = operands else {
            return self.fatal_error(
                code::TYPE_INFO_ARGUMENT_COUNT,
                span,
                "`type` takes one type.",
            );
        };
        match *operand.ty() {
            TyKind::TypeOf(ty)
                if matches!(
                    *ty,
                    TyKind::Contract(_) | TyKind::Int { .. } | TyKind::Enum(_)
                ) =>
            {
                if matches!(*ty, TyKind::Enum(_)) {
                    self.require_feature(
                        Feature::ENUM_BOUNDS,
                        code::TYPE_INFO_ARGUMENT_TYPE,
                        operand.span(),
                    );
                }
                let info = TypedOperand::zero_sized(
                    span,
                    self.declarations.types.intern(TyKind::TypeInfo(ty)),
                );
                self.after_type(&operand.expr, info)
            }
            TyKind::Error => TypedOperand::error(span),
            _ => self.fatal_error(
                code::TYPE_INFO_ARGUMENT_TYPE,
                operand.span(),
                "`type` takes a contract, an integer type or an enum.",
            ),
        }
    }

    /// Checks one entry in the type list of `abi.decode`, and returns the type of that result.
    fn check_decoded_type(&mut self, component: &Expr<'a>) -> Ty<'a> {
        let declarations = self.declarations;
        let TyKind::TypeOf(named) = *component.ty else {
            if component.ty.is_error() {
                return Ty::ERROR;
            }
            self.report.type_error(
                code::DECODE_NOT_A_TYPE,
                component.span,
                "This is not a type.",
            );
            return Ty::UNIT;
        };
        let ty = if named == Ty::ADDRESS {
            Ty::PAYABLE
        } else {
            declarations.place_at(named, DataLocation::Memory)
        };
        if self.encoding_type(ty).is_none() {
            let Rejection { code, message } = self.next_abi_error(ty).unwrap_or(Rejection::new(
                code::NOT_DECODABLE,
                "This type cannot be decoded.",
            ));
            self.report.type_error(code, component.span, message);
        } else if let Some(reason) = declarations.size_error(ty, DataLocation::Memory) {
            self.report
                .type_error(code::DECODE_INVALID_FOR_MEMORY, component.span, reason);
        } else {
            self.next_check_type(component.span, ty);
        }
        ty
    }
}
