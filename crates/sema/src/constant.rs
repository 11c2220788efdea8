//! Evaluates the expressions whose value the language needs at compile time: array lengths, storage
//! bases and divisors.
//!
//! It reads syntax alone, so it can run before any type is resolved. Literals are exact; once a named
//! constant takes part, arithmetic is that of its integer type, and overflow is an error.

use ferrosol_source::{Diagnostic, ErrorCode, ErrorType, Phase, Span, code, with_stack};
use ferrosol_syntax::ast::{self, BinaryOp, Elementary, ExprKind, NodeId, TypeNameKind, UnaryOp};
use ferrosol_target::{U256, keccak256, word};
use rustc_hash::FxHashMap;

use crate::hir::{Declarations, Scope};
use crate::ty::{Location, Rational, Ty, TyKind, is_comparison, operator_text};

/// The most constants that may be defined one through the next.
const MAX_DEPTH: usize = 32;

/// The length of an array until the constant that it depends on has been computed.
pub(crate) const PENDING_LENGTH: U256 = U256::from_limbs([u64::MAX, 0, u64::MAX, 0]);

/// What a name in a constant expression stands for.
#[derive(Clone, Copy, Debug)]
pub enum Meaning<'a> {
    Constant(Scope, &'a ast::Variable<'a>),
    /// No declaration has the name, so it may be a built-in.
    Undeclared,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Number<'a> {
    /// An integer type, or the type of a literal.
    pub ty: Ty<'a>,
    pub value: Rational<'a>,
}

#[derive(Clone, Copy)]
enum Value<'a> {
    Number(Number<'a>),
    Text(&'a [u8]),
}

pub(crate) type Outcome<T> = Result<Option<T>, Box<Diagnostic>>;

pub struct Evaluator<'e, 'a> {
    /// Only its `types` need to be complete.
    declarations: &'e Declarations<'a>,
    meaning: &'e dyn Fn(Scope, &str) -> Meaning<'a>,
    is_local: &'e dyn Fn(&str) -> bool,
    /// The value of an integer constant that takes more than arithmetic, where such a one may be used.
    pub(crate) computed: &'e dyn Fn(&ast::Variable<'a>) -> Outcome<U256>,
    phase: Phase,
    known: FxHashMap<(Scope, NodeId), Option<Value<'a>>>,
    depth: usize,
}

impl<'e, 'a> Evaluator<'e, 'a> {
    /// `is_local` tells which names local variables hide where the expression stands.
    pub fn new(
        declarations: &'e Declarations<'a>,
        meaning: &'e dyn Fn(Scope, &str) -> Meaning<'a>,
        is_local: &'e dyn Fn(&str) -> bool,
        phase: Phase,
    ) -> Self {
        Evaluator {
            declarations,
            meaning,
            is_local,
            computed: &|_| Ok(None),
            phase,
            known: FxHashMap::default(),
            depth: 0,
        }
    }

    /// Gives `None` if the expression is no constant number. An error is fatal to the phase.
    pub fn number(&mut self, scope: Scope, expr: &ast::Expr<'a>) -> Outcome<Number<'a>> {
        Ok(match self.value(scope, expr)? {
            Some(Value::Number(number)) => Some(number),
            _ => None,
        })
    }

    fn value(&mut self, scope: Scope, expr: &ast::Expr<'a>) -> Outcome<Value<'a>> {
        with_stack(|| self.value_by_kind(scope, expr))
    }

    fn value_by_kind(&mut self, scope: Scope, expr: &ast::Expr<'a>) -> Outcome<Value<'a>> {
        let number = match expr.kind {
            ExprKind::Tuple([Some(inner)]) => return self.value(scope, inner),
            ExprKind::String { bytes, .. } => return Ok(Some(Value::Text(bytes))),
            ExprKind::Ident(name) => match self.meaning_of(scope, name) {
                Meaning::Constant(home, constant) => return self.constant(home, constant),
                _ => None,
            },
            ExprKind::Number { text, unit } if !looks_like_address(text, unit) => {
                let ty = self.declarations.types.number_literal(text, unit);
                ty.and_then(|ty| {
                    Some(Number {
                        ty,
                        value: ty.rational()?,
                    })
                })
            }
            ExprKind::Unary { op, operand } => self.unary(scope, expr.span, op, operand)?,
            ExprKind::Binary { op, left, right } if !is_comparison(op) => {
                self.binary(scope, expr.span, op, left, right)?
            }
            ExprKind::Call {
                callee,
                arguments: [argument],
                ..
            } if self.is_erc7201(scope, callee) => match self.value(scope, argument)? {
                Some(Value::Text(id)) => Some(Number {
                    ty: Ty::UINT256,
                    value: Rational::from_word(erc7201(id)),
                }),
                _ => None,
            },
            _ => None,
        };
        Ok(number.map(Value::Number))
    }

    fn meaning_of(&self, scope: Scope, name: &str) -> Meaning<'a> {
        if self.depth == 0 && (self.is_local)(name) {
            Meaning::Other
        } else {
            (self.meaning)(scope, name)
        }
    }

    fn is_erc7201(&self, scope: Scope, callee: &ast::Expr<'a>) -> bool {
        matches!(callee.kind, ExprKind::Ident(name @ "erc7201") if matches!(self.meaning_of(scope, name), Meaning::Undeclared))
    }

    fn constant(&mut self, scope: Scope, constant: &'a ast::Variable<'a>) -> Outcome<Value<'a>> {
        let (TypeNameKind::Elementary(declared), Some(definition)) =
            (constant.ty.kind, constant.value)
        else {
            return Ok(None);
        };
        if let Some(&known) = self.known.get(&(scope, constant.id)) {
            return Ok(known);
        }
        if self.depth == MAX_DEPTH {
            let message = format!(
                "This constant is defined through itself, or through more than {MAX_DEPTH} others."
            );
            return Err(self.fault(code::CYCLIC_CONSTANT_EVALUATION, constant.span, message));
        }
        self.depth += 1;
        let value = self.value(scope, definition);
        self.depth -= 1;
        let value = match value? {
            Some(Value::Number(Number { value, .. })) => self
                .converted(
                    value,
                    self.declarations
                        .types
                        .elementary(declared, Location::Memory),
                )
                .map(Value::Number),
            None if let Elementary::Int { signed, bits } = declared
                && self.declarations.units[scope.file].syntax.is_next =>
            {
                let number = |word: U256| match signed && word::is_negative(word) {
                    true => Rational::from_word(word::magnitude(word))
                        .unary(UnaryOp::Neg, &self.declarations.types),
                    false => Some(Rational::from_word(word)),
                };
                (self.computed)(constant)?.and_then(number).map(|value| {
                    Value::Number(Number {
                        ty: Ty::int(signed, bits),
                        value,
                    })
                })
            }
            text => text.filter(|_| declared == Elementary::String),
        };
        self.known.insert((scope, constant.id), value);
        Ok(value)
    }

    fn unary(
        &mut self,
        scope: Scope,
        span: Span,
        op: UnaryOp,
        operand: &ast::Expr<'a>,
    ) -> Outcome<Number<'a>> {
        let Some(operand) = self.number(scope, operand)? else {
            return Ok(None);
        };
        let ty = self.declarations.unary_result(op, operand.ty).ok();
        let Some((ty, value)) = ty.zip(operand.value.unary(op, &self.declarations.types)) else {
            return Ok(None);
        };
        self.result(value, ty, code::CONSTANT_UNARY_OVERFLOW, span)
    }

    fn binary(
        &mut self,
        scope: Scope,
        span: Span,
        op: BinaryOp,
        left: &ast::Expr<'a>,
        right: &ast::Expr<'a>,
    ) -> Outcome<Number<'a>> {
        let (Some(left), Some(right)) = (self.number(scope, left)?, self.number(scope, right)?)
        else {
            return Ok(None);
        };
        let ty = self
            .declarations
            .binary_result(op, left.ty, right.ty)
            .map_err(|advice| {
                let [left, right] = [left, right].map(|operand| self.declarations.show(operand.ty));
                let message = format!(
                    "`{}` does not apply to `{left}` and `{right}`. {advice}",
                    operator_text(op)
                );
                self.fault(
                    code::CONSTANT_OPERATOR_MISMATCH,
                    span,
                    message.trim_end().into(),
                )
            })?;
        if let Some(value) = ty.rational() {
            return Ok(Some(Number { ty, value }));
        }
        let operands = self
            .converted(left.value, ty)
            .zip(self.converted(right.value, ty));
        match operands
            .and_then(|(left, right)| left.value.binary(op, right.value, &self.declarations.types))
        {
            Some(value) => self.result(value, ty, code::CONSTANT_BINARY_OVERFLOW, span),
            None => Ok(None),
        }
    }

    fn result(
        &self,
        value: Rational<'a>,
        ty: Ty<'a>,
        code: ErrorCode,
        span: Span,
    ) -> Outcome<Number<'a>> {
        let overflow = || {
            let message = format!(
                "This constant overflows `{}`. Use a wider type.",
                self.declarations.show(ty)
            );
            self.fault(code, span, message)
        };
        self.converted(value, ty).ok_or_else(overflow).map(Some)
    }

    fn converted(&self, value: Rational<'a>, ty: Ty<'a>) -> Option<Number<'a>> {
        match *ty {
            TyKind::Rational { .. } => Some(Number { ty, value }),
            TyKind::Int { signed, bits } => {
                let value = value.truncated(&self.declarations.types);
                value.fits(signed, bits).then_some(Number { ty, value })
            }
            _ => None,
        }
    }

    fn fault(&self, code: ErrorCode, span: Span, message: String) -> Box<Diagnostic> {
        Box::new(Diagnostic::new(self.phase, ErrorType::Type, code, span, message).fatal())
    }
}

/// Whether a literal is an address, or so near one in length that it was probably meant as one.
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
