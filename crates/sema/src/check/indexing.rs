//! Checks index accesses `a[i]` and slices `a[i:j]`.

use ferrosol_source::{ErrorCode, Span, code};
use ferrosol_syntax::ast;
use ferrosol_target::U256;

use super::next::NextIn;
use super::{Checker, ExprUsage, TypedOperand};
use crate::hir::{Expr, ExprKind};
use crate::ty::{DataLocation, Ty, TyKind};

impl<'a> Checker<'_, 'a> {
    /// Checks `base[index]`, which is an element, a mapping value or an array type.
    pub(super) fn check_index(
        &mut self,
        span: Span,
        base: &'a ast::Expr<'a>,
        index: Option<&'a ast::Expr<'a>>,
        usage: ExprUsage,
    ) -> TypedOperand<'a> {
        let base = self.check_read(base);
        let ty = base.ty();
        let (key, element, length) = match *ty {
            TyKind::TypeOf(element) => {
                let array = self
                    .array_type(span, element, index)
                    .constant_if(base.is_constant);
                return self.after_qualifier(&base.expr, array);
            }
            TyKind::Array {
                element, length, ..
            } => (Ty::UINT256, element, length),
            TyKind::Bytes(_) | TyKind::String(_) | TyKind::Slice(_) => {
                (Ty::UINT256, ty.element().unwrap_or(Ty::ERROR), None)
            }
            TyKind::Mapping { key, value } => (key, value, None),
            TyKind::FixedBytes(size) => (Ty::UINT256, Ty::fixed_bytes(1), Some(U256::from(size))),
            TyKind::Error => (ty, ty, None),
            _ if let Some(key) = index
                && self.next_applies(NextIn::HomeOf(ty)) =>
            {
                return self.next_subscript(span, base, key, usage);
            }
            _ => {
                self.check_names_only(index);
                let message = format!("`{}` cannot be indexed.", self.show(ty));
                return self.fatal_error(code::NOT_INDEXABLE, base.span(), message);
            }
        };
        let whole = self.check_indexed_slice(span, ty);
        let Some(index) = index else {
            return self
                .report_missing_index(span, ty, element)
                .constant_if(base.is_constant);
        };

        let is_string = matches!(*whole, TyKind::String(_));
        if is_string {
            let message = "A string cannot be indexed. Convert it with `bytes(..)`.";
            self.report.type_error(code::STRING_INDEXED, span, message);
        }
        let operand = self.check_expr(index, ExprUsage::Expect(key));
        let index = if is_string {
            operand.expr
        } else {
            self.coerce_index(&operand, key)
        };
        if index.ty.is_error() && !operand.ty().is_error() && matches!(*ty, TyKind::FixedBytes(_)) {
            let message = "An index is an unsigned integer.";
            return self.fatal_error(code::FIXED_BYTES_INDEX_TYPE, span, message);
        }
        if let Some(length) = length
            && operand.ty().rational().is_some()
        {
            self.check_literal_index(span, ty, &index, length);
        }

        if ty.is_in_storage() {
            self.record_state_access(span, usage);
        }
        let kind = ExprKind::Index {
            base: self.alloc(base.expr),
            index: self.alloc(index),
        };
        self.part_operand(span, &base, element, kind)
            .constant_if(base.is_constant && operand.is_constant)
    }

    /// Checks that `container` can be indexed if it is a slice, and returns the type of the whole
    /// array. Any other type is returned as it is.
    fn check_indexed_slice(&mut self, span: Span, container: Ty<'a>) -> Ty<'a> {
        let TyKind::Slice(array) = *container else {
            return container;
        };
        if !is_sliceable(array) {
            let message = "Only a slice of a dynamic array in calldata can be indexed.";
            self.report
                .type_error(code::INVALID_SLICE_INDEXED, span, message);
        }
        array
    }

    /// Reports `a[]` where `a` is a value, and returns a placeholder for an `element`.
    fn report_missing_index(
        &mut self,
        span: Span,
        container: Ty<'a>,
        element: Ty<'a>,
    ) -> TypedOperand<'a> {
        if !container.is_error() {
            self.report
                .type_error(missing_index_code(container), span, "The index is missing.");
        }
        TypedOperand {
            is_assignable: true,
            ..TypedOperand::zero_sized(span, element)
        }
    }

    /// Converts an index to the `key` type. A `bytes` or `string` key is hashed in place, so it is
    /// checked but not converted.
    fn coerce_index(&mut self, operand: &TypedOperand<'a>, key: Ty<'a>) -> Expr<'a> {
        let converted = self.coerce(operand, key, code::NOT_IMPLICITLY_CONVERTIBLE);
        if key.unwrapped().is_byte_string() && !converted.ty.is_error() {
            operand.expr
        } else {
            converted
        }
    }

    /// Reports a literal `index` that is not less than the fixed `length` of its container.
    fn check_literal_index(
        &mut self,
        span: Span,
        container: Ty<'a>,
        index: &Expr<'a>,
        length: U256,
    ) {
        if let ExprKind::Word(&position) = index.kind
            && position >= length
        {
            let message = format!("The index is past the end: the length is {length}.");
            self.report
                .type_error(out_of_bounds_code(container), span, message);
        }
    }

    /// Checks `T[]` or `T[n]` where it is written as an expression, as in `abi.decode`.
    fn array_type(
        &mut self,
        span: Span,
        element: Ty<'a>,
        length: Option<&'a ast::Expr<'a>>,
    ) -> TypedOperand<'a> {
        match *element {
            TyKind::Contract(id) if self.declarations.contract_is_library(id) => {
                self.report
                    .type_error(code::LIBRARY_INDEXED, span, "A library is not a type.");
            }
            TyKind::Super(_) => {
                self.report
                    .type_error(code::SUPER_INDEXED, span, "`super` is not a type.");
            }
            _ => {}
        }
        let mut fixed_length = None;
        if let Some(length) = length {
            let operand = self.check_read(length);
            match (
                self.coerce(&operand, Ty::UINT256, code::NOT_IMPLICITLY_CONVERTIBLE)
                    .kind,
                operand.ty().rational(),
            ) {
                (ExprKind::Word(&length), Some(_)) => fixed_length = Some(length),
                (ExprKind::ZeroSized(_), _) => fixed_length = Some(U256::ONE),
                _ => {
                    return self.fatal_error(
                        code::TYPE_INDEX_NOT_LITERAL,
                        length.span,
                        "The length here must be a literal.",
                    );
                }
            }
        }
        self.type_operand(
            span,
            self.declarations
                .types
                .array(element, fixed_length, DataLocation::Memory),
        )
    }

    /// Checks `base[start:end]`.
    pub(super) fn check_slice(
        &mut self,
        span: Span,
        base: &'a ast::Expr<'a>,
        bounds: [Option<&'a ast::Expr<'a>>; 2],
    ) -> TypedOperand<'a> {
        let base = self.check_read(base);
        let [start, end] = bounds.map(|bound| bound.map(|bound| self.check_as(bound, Ty::UINT256)));
        let array = match *base.ty() {
            TyKind::Error => return TypedOperand::error(span),
            TyKind::TypeOf(_) => {
                self.report
                    .type_error(code::TYPE_SLICED, span, "A type cannot be sliced.");
                return TypedOperand::zero_sized(span, base.ty());
            }
            TyKind::Slice(array) => array,
            _ => base.ty(),
        };
        if let Some(error) = self.next_forbid_wrapper_slice(span, array) {
            return error;
        }
        let Some(element) = array.element() else {
            return self.fatal_error(code::NON_ARRAY_SLICED, span, "Only arrays can be sliced.");
        };
        let kind = ExprKind::Slice {
            base: self.alloc(base.expr),
            start,
            end,
        };
        if let Some(slice) = self.next_slice(span, array, kind) {
            return slice;
        }
        if !is_sliceable(array) {
            self.report.type_error(
                code::SLICE_NOT_DYNAMIC_CALLDATA,
                span,
                "Only dynamic arrays in calldata can be sliced.",
            );
        } else if self.declarations.is_dynamically_encoded(element) {
            self.report.type_error(
                code::SLICE_OF_DYNAMIC_ELEMENTS,
                span,
                "An array whose elements vary in size cannot be sliced.",
            );
        }
        TypedOperand::new(
            span,
            self.declarations.types.intern(TyKind::Slice(array)),
            kind,
        )
    }
}

/// Whether classic Solidity can take a slice of `array`.
fn is_sliceable(array: Ty) -> bool {
    array.location() == Some(DataLocation::Calldata) && array.is_dynamically_sized()
}

/// Returns solc's code for `a[]`, where `a` is a value of type `container`.
fn missing_index_code(container: Ty) -> ErrorCode {
    match *container {
        TyKind::Mapping { .. } => code::MAPPING_KEY_MISSING,
        TyKind::FixedBytes(_) => code::FIXED_BYTES_INDEX_MISSING,
        _ => code::ARRAY_INDEX_MISSING,
    }
}

/// Returns solc's code for a literal index past the end of a `container`.
fn out_of_bounds_code(container: Ty) -> ErrorCode {
    match *container {
        TyKind::FixedBytes(_) => code::FIXED_BYTES_INDEX_OUT_OF_BOUNDS,
        _ => code::ARRAY_INDEX_OUT_OF_BOUNDS,
    }
}
