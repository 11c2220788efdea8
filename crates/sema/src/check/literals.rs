//! Number, address, tuple and array literals.

use super::{Checker, Operand, Usage};
use crate::constant::looks_like_address;
use crate::hir::ExprKind;
use crate::ty::{Location, Ty, TyKind};
use ferrosol_source::{Phase, Span, code};
use ferrosol_syntax::ast::{self, Denomination};
use ferrosol_target::{U256, keccak256};
use smallvec::SmallVec;

impl<'a> Checker<'_, 'a> {
    /// Builds the operand for a number that is computed from literals.
    pub(super) fn rational_operand(&self, span: Span, ty: Ty<'a>) -> Operand<'a> {
        ty.rational()
            .and_then(|value| value.to_word())
            .map_or(Operand::zero_sized(span, ty).constant_if(true), |word| {
                self.word_operand(span, ty, word)
            })
    }

    /// Checks a number literal, which may turn out to be an address.
    pub(super) fn check_number(
        &mut self,
        span: Span,
        text: &str,
        unit: Option<Denomination>,
    ) -> Operand<'a> {
        let is_hex = text.starts_with("0x");
        if text.contains('_') {
            let faults = [
                (code::NUMBER_TRAILING_UNDERSCORE, text.ends_with('_')),
                (code::NUMBER_DOUBLE_UNDERSCORE, text.contains("__")),
                (code::NUMBER_UNDERSCORE_AFTER_POINT, text.contains("._")),
                (code::NUMBER_UNDERSCORE_BEFORE_POINT, text.contains("_.")),
            ];
            let in_exponent = [
                (
                    code::NUMBER_UNDERSCORE_BEFORE_EXPONENT,
                    !is_hex && text.contains("_e"),
                ),
                (
                    code::NUMBER_UNDERSCORE_STARTS_EXPONENT,
                    !is_hex && text.contains("e_"),
                ),
            ];
            for (code, _) in faults
                .into_iter()
                .chain(in_exponent)
                .filter(|fault| fault.1)
            {
                self.report
                    .syntax_error(code, span, "An underscore goes between two digits.");
            }
        }
        if looks_like_address(text, unit) {
            return self.check_address_literal(span, &text[2..].replace('_', ""));
        }
        if is_hex && unit.is_some() {
            return self.fatal_error(
                code::HEX_NUMBER_WITH_UNIT,
                span,
                "A hexadecimal number takes no unit. Multiply by `1` of the unit.",
            );
        }
        if unit == Some(Denomination::Years) {
            self.report.type_error(
                code::YEARS_REMOVED,
                span,
                "Years differ in length. Use `days`.",
            );
        }
        match self.declarations.types.number_literal(text, unit) {
            Some(ty) => self.rational_operand(span, ty),
            None => self.fatal_error(
                code::INVALID_NUMBER_LITERAL,
                span,
                "This number is too large or too precise. A literal has at \
                most 10,000 digits, and an exponent scales it to at most 4096 \
                bits.",
            ),
        }
    }

    /// Checks that an address has 40 digits in the letter case that its hash dictates (EIP-55).
    pub(super) fn check_address_literal(&mut self, span: Span, digits: &str) -> Operand<'a> {
        let lower = digits.to_ascii_lowercase();
        let hash = keccak256(&lower);
        let cased = |(index, digit): (usize, char)| {
            if hash[index / 2] << (4 * (index % 2)) >= 0x80 {
                digit.to_ascii_uppercase()
            } else {
                digit
            }
        };
        let checksummed: String = lower.chars().enumerate().map(cased).collect();
        if digits.len() != 40 || digits != checksummed {
            let advice = if digits.len() == 40 {
                format!("Its checksummed form is 0x{checksummed}.")
            } else {
                "An address has 40 digits.".to_owned()
            };
            let message = format!(
                "This looks like an address. {advice} If it is a number, put \
                    `00` before its digits."
            );
            self.report
                .syntax_error(code::INVALID_ADDRESS_LITERAL, span, message)
                .during(Phase::TypeCheck);
        }
        self.word_operand(
            span,
            Ty::ADDRESS,
            U256::from_str_radix(digits, 16).unwrap_or_default(),
        )
    }

    /// Checks a tuple with no component or several. Only an assignment's target may have gaps.
    pub(super) fn check_tuple(
        &mut self,
        span: Span,
        components: &'a [Option<&'a ast::Expr<'a>>],
        usage: Usage<'_, 'a>,
    ) -> Operand<'a> {
        let mut operands: SmallVec<[Option<Operand>; 4]> = SmallVec::new();
        let expected = usage.expected().map(Ty::components).unwrap_or_default();
        for (index, &component) in components.iter().enumerate() {
            operands.push(match (component, usage) {
                (_, Usage::Write) => component.map(|component| self.check_direct_lvalue(component)),
                (Some(component), _) => Some(self.check_component(
                    component,
                    false,
                    expected.get(index).copied().flatten(),
                )),
                (None, _) => {
                    return self.fatal_error(
                        code::EMPTY_TUPLE_COMPONENT,
                        span,
                        "Only the left side of an assignment can leave components out.",
                    );
                }
            });
        }
        let types: SmallVec<[_; 4]> = operands
            .iter()
            .map(|operand| operand.map(|it| it.ty()))
            .collect();
        let exprs: SmallVec<[_; 4]> = operands
            .iter()
            .map(|operand| operand.map(|it| self.alloc(it.expr)))
            .collect();
        let is_assignable = matches!(usage, Usage::Write);
        Operand {
            is_constant: !is_assignable
                && operands.iter().flatten().all(|operand| operand.is_constant),
            is_assignable,
            ..Operand::new(
                span,
                self.declarations.types.tuple(&types),
                ExprKind::Tuple(self.alloc_slice(&exprs)),
            )
        }
    }

    /// Checks a component of a tuple, or an element of an array literal if `in_array` is set.
    pub(super) fn check_component(
        &mut self,
        expr: &'a ast::Expr<'a>,
        in_array: bool,
        expected: Option<Ty<'a>>,
    ) -> Operand<'a> {
        let operand = self.check_expr(expr, expected.map_or(Usage::Read, Usage::Expect));
        if operand.ty() == Ty::UNIT && in_array {
            return self.fatal_error(
                code::ARRAY_ELEMENT_WITHOUT_VALUE,
                expr.span,
                "This has no value to put in an array.",
            );
        } else if operand.ty() == Ty::UNIT {
            self.report.type_error(
                code::TUPLE_COMPONENT_WITHOUT_VALUE,
                expr.span,
                "This has no value to put in a tuple.",
            );
        } else if operand.ty().rational().is_some()
            && self.declarations.mobile_type(operand.ty()).is_none()
        {
            return self.fatal_error(
                code::TUPLE_NUMBER_WITHOUT_TYPE,
                expr.span,
                "No type holds this number.",
            );
        }
        operand
    }

    /// Checks `[a, b, ..]`, whose elements convert to their common type.
    pub(super) fn check_array_literal(
        &mut self,
        span: Span,
        elements: &'a [ast::Expr<'a>],
        usage: Usage<'_, 'a>,
    ) -> Operand<'a> {
        let declarations = self.declarations;
        if let Usage::Write = usage {
            return self.fatal_error(
                code::ARRAY_LITERAL_ASSIGNED,
                span,
                "An array literal cannot be assigned. Use a tuple.",
            );
        }
        let expected = usage.expected().and_then(|ty| {
            if let TyKind::Array {
                element, length, ..
            } = *ty
            {
                Some((ty, element, length))
            } else {
                None
            }
        });
        let operands: Vec<Operand> = elements
            .iter()
            .map(|element| self.check_component(element, true, expected.map(|it| it.1)))
            .collect();
        // On its way into code, a literal takes the type that it is to have there.
        if let Some((ty, element, length)) = expected.filter(|it| it.0.is_in_code())
            && length.is_none_or(|length| length == U256::from(operands.len()))
        {
            let element = declarations.types.with_location(element, Location::Memory);
            let exprs: Vec<_> = operands
                .iter()
                .map(|operand| self.coerce(operand, element, code::NOT_IMPLICITLY_CONVERTIBLE))
                .collect();
            return Operand::new(
                span,
                declarations.types.with_location(ty, Location::Memory),
                ExprKind::Array(self.alloc_slice(&exprs)),
            );
        }
        if let Some(unfit) = operands
            .iter()
            .find(|it| declarations.mobile_type(it.ty()).is_none())
        {
            return self.fatal_error(
                code::ARRAY_ELEMENT_WITHOUT_TYPE,
                unfit.span(),
                "This is not a value that an array can hold.",
            );
        }
        let first = operands
            .first()
            .and_then(|first| declarations.mobile_type(first.ty()));
        let common = operands.iter().skip(1).fold(first, |common, next| {
            declarations.common_type(common?, next.ty())
        });
        let element = match common {
            Some(ty) if ty.is_error() => return Operand::error(span),
            None => {
                return self.fatal_error(
                    code::ARRAY_WITHOUT_COMMON_TYPE,
                    span,
                    "The elements have no common type. Convert the first to the \
                        type that is meant.",
                );
            }
            Some(ty) if self.next_forbid_linear(span, ty, "be in an array") => {
                return Operand::error(span);
            }
            Some(ty) if !ty.is_nameable() => {
                return self.fatal_error(
                    code::UNNAMEABLE_ARRAY_ELEMENT,
                    span,
                    "An array cannot hold this type.",
                );
            }
            Some(ty) if declarations.contains_mapping(ty) => {
                return self.fatal_error(
                    code::MAPPING_IN_ARRAY_LITERAL,
                    span,
                    "A type with a mapping can only be in storage.",
                );
            }
            Some(ty) => declarations.types.with_location(ty, Location::Memory),
        };
        let exprs: Vec<_> = operands
            .iter()
            .map(|operand| self.convert(operand.expr, element))
            .collect();
        let ty = declarations
            .types
            .array(element, Some(U256::from(exprs.len())), Location::Memory);
        Operand::new(span, ty, ExprKind::Array(self.alloc_slice(&exprs)))
            .constant_if(operands.iter().all(|it| it.is_constant))
    }
}

/// Whether an expression is made of number literals alone.
pub(super) fn is_literal_arithmetic(expr: &ast::Expr) -> bool {
    match expr.kind {
        ast::ExprKind::Number { text, unit } => !looks_like_address(text, unit),
        ast::ExprKind::Unary { operand: inner, .. } | ast::ExprKind::Tuple(&[Some(inner)]) => {
            is_literal_arithmetic(inner)
        }
        ast::ExprKind::Binary { op, left, right } => {
            !crate::ty::is_comparison(op)
                && is_literal_arithmetic(left)
                && is_literal_arithmetic(right)
        }
        _ => false,
    }
}
