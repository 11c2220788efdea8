//! Number, address, tuple and array literals.

use ferrosol_source::{Phase, Span, code};
use ferrosol_syntax::ast::{self, Denomination};
use ferrosol_target::{U256, keccak256};
use smallvec::SmallVec;

use super::{Checker, ExprUsage, TypedOperand};
use crate::constant::looks_like_address;
use crate::hir::ExprKind;
use crate::ty::{DataLocation, Ty, TyKind};

/// The number of hexadecimal digits in an address.
const ADDRESS_DIGITS: usize = 40;

impl<'a> Checker<'_, 'a> {
    /// Builds the operand for a number that is computed from literals.
    pub(super) fn rational_operand(&self, span: Span, ty: Ty<'a>) -> TypedOperand<'a> {
        ty.rational().and_then(|value| value.to_word()).map_or(
            TypedOperand::zero_sized(span, ty).constant_if(true),
            |word| self.word_operand(span, ty, word),
        )
    }

    /// Checks a number literal, which may turn out to be an address.
    pub(super) fn check_number(
        &mut self,
        span: Span,
        text: &str,
        unit: Option<Denomination>,
    ) -> TypedOperand<'a> {
        let is_hex = text.starts_with("0x");
        if text.contains('_') {
            self.check_underscores(span, text, is_hex);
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
    fn check_address_literal(&mut self, span: Span, digits: &str) -> TypedOperand<'a> {
        let lower = digits.to_ascii_lowercase();
        let hash = keccak256(&lower);
        // A letter is in upper case if the top bit of its nibble of the hash is set.
        let cased = |(index, digit): (usize, char)| {
            if hash[index / 2] << (4 * (index % 2)) >= 0x80 {
                digit.to_ascii_uppercase()
            } else {
                digit
            }
        };
        let checksummed: String = lower.chars().enumerate().map(cased).collect();
        if digits.len() != ADDRESS_DIGITS || digits != checksummed {
            let advice = if digits.len() == ADDRESS_DIGITS {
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
        usage: ExprUsage<'_, 'a>,
    ) -> TypedOperand<'a> {
        let mut operands: SmallVec<[Option<TypedOperand>; 4]> = SmallVec::new();
        let expected = usage.expected().map(Ty::components).unwrap_or_default();
        for (index, &component) in components.iter().enumerate() {
            operands.push(match (component, usage) {
                (_, ExprUsage::Write) => {
                    component.map(|component| self.check_direct_lvalue(component))
                }
                (Some(component), _) => {
                    let expected = expected.get(index).copied().flatten();
                    let operand = self.check_component(component, false, expected);
                    Some(self.require_type_for_number(operand))
                }
                (None, _) => {
                    self.check_names_only(components[index..].iter().flatten().copied());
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
            .map(|operand| operand.map(|operand| operand.ty()))
            .collect();
        let exprs: SmallVec<[_; 4]> = operands
            .iter()
            .map(|operand| operand.map(|operand| self.alloc(operand.expr)))
            .collect();
        let is_assignable = matches!(usage, ExprUsage::Write);
        TypedOperand {
            is_constant: !is_assignable
                && operands.iter().flatten().all(|operand| operand.is_constant),
            is_assignable,
            ..TypedOperand::new(
                span,
                self.declarations.types.tuple(&types),
                ExprKind::Tuple(self.alloc_slice(&exprs)),
            )
        }
    }

    /// Checks a component of a tuple, or an element of an array literal if `in_array` is set.
    fn check_component(
        &mut self,
        expr: &'a ast::Expr<'a>,
        in_array: bool,
        expected: Option<Ty<'a>>,
    ) -> TypedOperand<'a> {
        let operand = self.check_expr(expr, expected.map_or(ExprUsage::Read, ExprUsage::Expect));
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
        }
        operand
    }

    /// Rejects a number that no type can hold, which is one of several components or elements.
    fn require_type_for_number(&mut self, operand: TypedOperand<'a>) -> TypedOperand<'a> {
        let ty = operand.ty();
        if ty.rational().is_some() && self.declarations.mobile_type(ty).is_none() {
            let message = "No type holds this number.";
            return self.fatal_error(code::TUPLE_NUMBER_WITHOUT_TYPE, operand.span(), message);
        }
        operand
    }

    /// Checks `[a, b, ..]`, whose elements convert to their common type.
    pub(super) fn check_array_literal(
        &mut self,
        span: Span,
        elements: &'a [ast::Expr<'a>],
        usage: ExprUsage<'_, 'a>,
    ) -> TypedOperand<'a> {
        let declarations = self.declarations;
        if let ExprUsage::Write = usage {
            self.check_names_only(elements);
            return self.fatal_error(
                code::ARRAY_LITERAL_ASSIGNED,
                span,
                "An array literal cannot be assigned. Use a tuple.",
            );
        }
        let expected_element = match usage.expected().map(|ty| *ty) {
            Some(TyKind::Array { element, .. }) => Some(element),
            _ => None,
        };
        let (operands, common) = self.check_elements(elements, expected_element);
        if let Some(expected) = usage.expected()
            && let Some(array) = self.next_code_array_literal(span, &operands, expected)
        {
            return array;
        }

        let Some(element) = self.check_element_type(span, common) else {
            return TypedOperand::error(span);
        };
        let exprs: Vec<_> = operands
            .iter()
            .map(|operand| self.convert(operand.expr, element))
            .collect();
        let ty =
            declarations
                .types
                .array(element, Some(U256::from(exprs.len())), DataLocation::Memory);
        TypedOperand::new(span, ty, ExprKind::Array(self.alloc_slice(&exprs)))
            .constant_if(operands.iter().all(|operand| operand.is_constant))
    }

    /// Checks the elements of an array literal, and returns them with their common type, if they
    /// have one.
    fn check_elements(
        &mut self,
        elements: &'a [ast::Expr<'a>],
        expected: Option<Ty<'a>>,
    ) -> (Vec<TypedOperand<'a>>, Option<Ty<'a>>) {
        let declarations = self.declarations;
        let mut operands = Vec::with_capacity(elements.len());
        let mut common = None;
        for (index, element) in elements.iter().enumerate() {
            let mut operand = self.check_component(element, true, expected);
            if elements.len() > 1 {
                operand = self.require_type_for_number(operand);
            }
            // Once two elements have no common type, that is the error to report.
            let may_have_common_type = index == 0 || common.is_some();
            if may_have_common_type && declarations.mobile_type(operand.ty()).is_none() {
                let message = "This is not a value that an array can hold.";
                operand = self.fatal_error(code::ARRAY_ELEMENT_WITHOUT_TYPE, element.span, message);
            }

            common = match index {
                0 => declarations.mobile_type(operand.ty()),
                _ => common.and_then(|common| declarations.common_type(common, operand.ty())),
            };
            operands.push(operand);
        }
        (operands, common)
    }

    /// Returns the element type of an array literal whose elements have the type `common`, or
    /// `None` after an error.
    fn check_element_type(&mut self, span: Span, common: Option<Ty<'a>>) -> Option<Ty<'a>> {
        let declarations = self.declarations;
        let (code, message) = match common {
            None => (
                code::ARRAY_WITHOUT_COMMON_TYPE,
                "The elements have no common type. Convert the first to the type that is meant.",
            ),
            Some(ty) if ty.is_error() => return None,
            Some(ty) if self.next_forbid_linear(span, ty, "be in an array") => return None,
            Some(ty) if !ty.is_nameable() => (
                code::UNNAMEABLE_ARRAY_ELEMENT,
                "An array cannot hold this type.",
            ),
            Some(ty) if declarations.contains_mapping(ty) => (
                code::MAPPING_IN_ARRAY_LITERAL,
                "A type with a mapping can only be in storage.",
            ),
            Some(ty) => return Some(declarations.types.with_location(ty, DataLocation::Memory)),
        };
        self.report.type_error(code, span, message).fatal();
        None
    }

    /// Reports each kind of misplaced `_` in a number. In a hexadecimal one, `e` is a digit.
    fn check_underscores(&mut self, span: Span, text: &str, is_hex: bool) {
        let misplacements = [
            (code::NUMBER_TRAILING_UNDERSCORE, text.ends_with('_')),
            (code::NUMBER_DOUBLE_UNDERSCORE, text.contains("__")),
            (code::NUMBER_UNDERSCORE_AFTER_POINT, text.contains("._")),
            (code::NUMBER_UNDERSCORE_BEFORE_POINT, text.contains("_.")),
            (
                code::NUMBER_UNDERSCORE_BEFORE_EXPONENT,
                !is_hex && text.contains("_e"),
            ),
            (
                code::NUMBER_UNDERSCORE_STARTS_EXPONENT,
                !is_hex && text.contains("e_"),
            ),
        ];
        for (code, is_present) in misplacements {
            if is_present {
                self.report
                    .syntax_error(code, span, "An underscore goes between two digits.");
            }
        }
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
