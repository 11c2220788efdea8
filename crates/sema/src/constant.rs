//! Evaluates the expressions whose value the language needs at compile time: array lengths, storage
//! bases and divisors.
//!
//! The evaluator reads only syntax, so it can run before any type is resolved. Arithmetic on
//! literals is exact. Once a named constant takes part, arithmetic follows its integer type, and
//! overflow is an error.

use ferrosol_source::{Diagnostic, ErrorCode, ErrorType, Phase, Span, code, with_stack};
use ferrosol_syntax::ast::{self, BinaryOp, Elementary, ExprKind, NodeId, TypeNameKind, UnaryOp};
use ferrosol_target::{U256, keccak256, word};
use rustc_hash::FxHashMap;

use crate::hir::{Declarations, Scope};
pub(crate) use crate::ty::PENDING_LENGTH;
use crate::ty::{DataLocation, Rational, Ty, TyKind, is_comparison, operator_text};

/// The maximum length of a chain of constants that are each defined through the next.
const MAX_DEPTH: usize = 32;

/// What a name in a constant expression refers to.
#[derive(Clone, Copy, Debug)]
pub enum NameLookup<'a> {
    /// A constant, with the scope in which its definition is evaluated.
    Constant(Scope, &'a ast::Variable<'a>),
    /// No declaration has the name, so it may be a built-in.
    Undeclared,
    /// Anything else. It makes the expression non-constant.
    Other,
}

/// The value of a constant numeric expression.
#[derive(Clone, Copy, Debug)]
pub struct Number<'a> {
    /// An integer type, or the type of a literal.
    pub ty: Ty<'a>,
    /// The exact value, which fits `ty`.
    pub value: Rational<'a>,
}

/// The value of a subexpression. Strings matter only as the argument of `erc7201`.
#[derive(Clone, Copy)]
enum ConstantValue<'a> {
    Number(Number<'a>),
    Text(&'a [u8]),
}

/// The result of an evaluation. `Ok(None)` means that the value is not known at compile time.
pub(crate) type ConstantResult<T> = Result<Option<T>, Box<Diagnostic>>;

/// Evaluates constant expressions, and caches the values of named constants.
pub struct ConstantEvaluator<'e, 'a> {
    /// Only its `types` need to be complete.
    declarations: &'e Declarations<'a>,
    /// Looks up a name in a scope.
    meaning: &'e dyn Fn(Scope, &str) -> NameLookup<'a>,
    /// Whether a local variable shadows a name in the outermost expression.
    is_local: &'e dyn Fn(&str) -> bool,
    /// Supplies the value of an integer constant that needs more than arithmetic, such as a call.
    /// Only the `next` language allows those.
    pub(crate) computed: &'e dyn Fn(&ast::Variable<'a>) -> ConstantResult<U256>,
    /// The phase to which errors are attributed.
    phase: Phase,
    /// The values of the constants that have been evaluated.
    known: FxHashMap<(Scope, NodeId), Option<ConstantValue<'a>>>,
    /// The number of constant definitions that are being evaluated.
    depth: usize,
}

impl<'e, 'a> ConstantEvaluator<'e, 'a> {
    /// Creates an evaluator. `meaning` looks up names, and `is_local` tells which names are
    /// shadowed by local variables where the expression is written.
    pub fn new(
        declarations: &'e Declarations<'a>,
        meaning: &'e dyn Fn(Scope, &str) -> NameLookup<'a>,
        is_local: &'e dyn Fn(&str) -> bool,
        phase: Phase,
    ) -> Self {
        ConstantEvaluator {
            declarations,
            meaning,
            is_local,
            computed: &|_| Ok(None),
            phase,
            known: FxHashMap::default(),
            depth: 0,
        }
    }

    /// Evaluates `expr`, or returns `None` if it is not a constant number. An error is fatal.
    pub fn number(&mut self, scope: Scope, expr: &ast::Expr<'a>) -> ConstantResult<Number<'a>> {
        Ok(match self.value(scope, expr)? {
            Some(ConstantValue::Number(number)) => Some(number),
            _ => None,
        })
    }

    fn value(&mut self, scope: Scope, expr: &ast::Expr<'a>) -> ConstantResult<ConstantValue<'a>> {
        with_stack(|| self.value_by_kind(scope, expr))
    }

    fn value_by_kind(
        &mut self,
        scope: Scope,
        expr: &ast::Expr<'a>,
    ) -> ConstantResult<ConstantValue<'a>> {
        let number = match expr.kind {
            ExprKind::Tuple([Some(inner)]) => return self.value(scope, inner),
            ExprKind::String { bytes, .. } => return Ok(Some(ConstantValue::Text(bytes))),
            ExprKind::Ident(name) => match self.meaning_of(scope, name) {
                NameLookup::Constant(home, constant) => return self.constant(home, constant),
                _ => None,
            },
            ExprKind::Number { text, unit } => self.literal(text, unit),
            ExprKind::Unary { op, operand } => self.unary(scope, expr.span, op, operand)?,
            ExprKind::Binary { op, left, right } if !is_comparison(op) => {
                self.binary(scope, expr.span, op, left, right)?
            }
            ExprKind::Call {
                callee,
                arguments: [argument],
                ..
            } if self.is_erc7201(scope, callee) => match self.value(scope, argument)? {
                Some(ConstantValue::Text(id)) => Some(Number {
                    ty: Ty::UINT256,
                    value: Rational::from_word(erc7201(id)),
                }),
                _ => None,
            },
            _ => {
                self.evaluate_operands(scope, expr)?;
                None
            }
        };
        Ok(number.map(ConstantValue::Number))
    }

    /// Evaluates the operands of an expression that is not constant itself, because solc reports
    /// an overflow in any of them. `next` is exempt: there, a constant may be costly to compute.
    fn evaluate_operands(
        &mut self,
        scope: Scope,
        expr: &ast::Expr<'a>,
    ) -> Result<(), Box<Diagnostic>> {
        let mut result = Ok(());
        if self.declarations.units[scope.file].syntax.is_next {
            return result;
        }
        expr.for_each_operand(|operand| {
            if result.is_ok() {
                result = self.value(scope, operand).map(drop);
            }
        });
        result
    }

    fn literal(&self, text: &str, unit: Option<ast::Denomination>) -> Option<Number<'a>> {
        let ty = self.declarations.types.number_literal(text, unit)?;
        Some(Number {
            ty,
            value: ty.rational()?,
        })
    }

    /// Looks up a name. Local variables are not visible within the definition of a constant.
    fn meaning_of(&self, scope: Scope, name: &str) -> NameLookup<'a> {
        if self.depth == 0 && (self.is_local)(name) {
            NameLookup::Other
        } else {
            (self.meaning)(scope, name)
        }
    }

    /// Whether `callee` is the built-in `erc7201`, rather than a declaration that shadows it.
    fn is_erc7201(&self, scope: Scope, callee: &ast::Expr<'a>) -> bool {
        let ExprKind::Ident(name @ "erc7201") = callee.kind else {
            return false;
        };
        matches!(self.meaning_of(scope, name), NameLookup::Undeclared)
    }

    /// Evaluates a named constant and converts the value to its declared type.
    fn constant(
        &mut self,
        scope: Scope,
        constant: &'a ast::Variable<'a>,
    ) -> ConstantResult<ConstantValue<'a>> {
        let TypeNameKind::Elementary(declared) = constant.ty.kind else {
            return Ok(None);
        };
        let Some(definition) = constant.value else {
            return Ok(None);
        };
        if let Some(&known) = self.known.get(&(scope, constant.id)) {
            return Ok(known);
        }
        if self.depth == MAX_DEPTH {
            let message = format!(
                "This constant is defined through itself, or through more than {MAX_DEPTH} others."
            );
            return Err(self.error(code::CYCLIC_CONSTANT_EVALUATION, constant.span, message));
        }
        self.depth += 1;
        let value = self.value(scope, definition);
        self.depth -= 1;
        let value = match value? {
            Some(ConstantValue::Number(number)) => {
                let ty = self
                    .declarations
                    .types
                    .elementary(declared, DataLocation::Memory);
                self.convert(number.value, ty).map(ConstantValue::Number)
            }
            None if let Elementary::Int { signed, bits } = declared
                && self.declarations.units[scope.file].syntax.is_next =>
            {
                let word = (self.computed)(constant)?;
                word.and_then(|word| self.decode_word(word, signed, bits))
                    .map(ConstantValue::Number)
            }
            text if declared == Elementary::String => text,
            _ => None,
        };
        self.known.insert((scope, constant.id), value);
        Ok(value)
    }

    /// Interprets a stack word as a value of the given integer type.
    fn decode_word(&self, word: U256, signed: bool, bits: u16) -> Option<Number<'a>> {
        let value = if signed && word::is_negative(word) {
            Rational::from_word(word::magnitude(word))
                .unary(UnaryOp::Neg, &self.declarations.types)?
        } else {
            Rational::from_word(word)
        };
        Some(Number {
            ty: Ty::int(signed, bits),
            value,
        })
    }

    fn unary(
        &mut self,
        scope: Scope,
        span: Span,
        op: UnaryOp,
        operand: &ast::Expr<'a>,
    ) -> ConstantResult<Number<'a>> {
        let Some(operand) = self.number(scope, operand)? else {
            return Ok(None);
        };
        let Ok(ty) = self.declarations.unary_result(op, operand.ty) else {
            return Ok(None);
        };
        let Some(value) = operand.value.unary(op, &self.declarations.types) else {
            return Ok(None);
        };
        self.checked_result(value, ty, code::CONSTANT_UNARY_OVERFLOW, span)
    }

    fn binary(
        &mut self,
        scope: Scope,
        span: Span,
        op: BinaryOp,
        left: &ast::Expr<'a>,
        right: &ast::Expr<'a>,
    ) -> ConstantResult<Number<'a>> {
        // The right operand may report an error even if the left one is not constant.
        let left = self.value(scope, left)?;
        let right = self.value(scope, right)?;
        let (Some(left), Some(right)) = (left, right) else {
            return Ok(None);
        };
        let (ConstantValue::Number(left), ConstantValue::Number(right)) = (left, right) else {
            let message = format!("`{}` does not apply to a string.", operator_text(op));
            return Err(self.error(code::CONSTANT_OPERATOR_MISMATCH, span, message));
        };
        let ty = self
            .declarations
            .binary_result(op, left.ty, right.ty)
            .map_err(|advice| {
                let left = self.declarations.show(left.ty);
                let right = self.declarations.show(right.ty);
                let message = format!(
                    "`{}` does not apply to `{left}` and `{right}`. {advice}",
                    operator_text(op)
                );
                self.error(
                    code::CONSTANT_OPERATOR_MISMATCH,
                    span,
                    message.trim_end().into(),
                )
            })?;
        // The type of an operation on two literals already holds its value.
        if let Some(value) = ty.rational() {
            return Ok(Some(Number { ty, value }));
        }
        let Some(left) = self.convert(left.value, ty) else {
            return Ok(None);
        };
        let Some(right) = self.convert(right.value, ty) else {
            return Ok(None);
        };
        match left.value.binary(op, right.value, &self.declarations.types) {
            Some(value) => self.checked_result(value, ty, code::CONSTANT_BINARY_OVERFLOW, span),
            None => Ok(None),
        }
    }

    /// Converts the result of an operator to its type, and reports `code` if it overflows.
    fn checked_result(
        &self,
        value: Rational<'a>,
        ty: Ty<'a>,
        code: ErrorCode,
        span: Span,
    ) -> ConstantResult<Number<'a>> {
        let overflow = || {
            let message = format!(
                "This constant overflows `{}`. Use a wider type.",
                self.declarations.show(ty)
            );
            self.error(code, span, message)
        };
        self.convert(value, ty).ok_or_else(overflow).map(Some)
    }

    /// Rounds `value` towards zero for an integer type. Returns `None` if it does not fit.
    fn convert(&self, value: Rational<'a>, ty: Ty<'a>) -> Option<Number<'a>> {
        match *ty {
            TyKind::Rational { .. } => Some(Number { ty, value }),
            TyKind::Int { signed, bits } => {
                let value = value.truncated(&self.declarations.types);
                value.fits(signed, bits).then_some(Number { ty, value })
            }
            _ => None,
        }
    }

    fn error(&self, code: ErrorCode, span: Span, message: String) -> Box<Diagnostic> {
        Box::new(Diagnostic::new(self.phase, ErrorType::Type, code, span, message).fatal())
    }
}

/// Whether a literal has the 40 hex digits of an address, or is off by one and so was probably
/// meant as an address.
pub(crate) fn looks_like_address(text: &str, unit: Option<ast::Denomination>) -> bool {
    let digits = text.strip_prefix("0x").map_or(0, |digits| {
        digits.bytes().filter(|&digit| digit != b'_').count()
    });
    unit.is_none() && (39..=41).contains(&digits)
}

/// The base slot of a storage namespace, as ERC-7201 defines it.
pub fn erc7201(id: &[u8]) -> U256 {
    let before = U256::from_be_bytes(keccak256(id)).wrapping_sub(U256::ONE);
    U256::from_be_bytes(keccak256(before.to_be_bytes::<32>())) & !U256::from(0xff)
}
