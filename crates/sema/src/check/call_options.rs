//! The options of a call, as in `f{value: v, gas: g}`.

use ferrosol_source::{Span, code};
use ferrosol_syntax::ast::{self, Ident, Mutability};
use ferrosol_target::Opcode;

use super::operand::CallTarget;
use super::{Checker, ExprUsage, Rejection, TypedOperand};
use crate::hir::{CallOption, Expr, ExprKind, OptionKind};
use crate::ty::{Callable, CallableKind, Ty};

impl<'a> Checker<'_, 'a> {
    /// Checks `callee{..}`, and returns the callee with the options attached to it.
    pub(super) fn check_call_options(
        &mut self,
        span: Span,
        callee: &'a ast::Expr<'a>,
        values: &'a [ast::Expr<'a>],
        names: &'a [Ident<'a>],
        usage: ExprUsage<'_, 'a>,
    ) -> TypedOperand<'a> {
        let usage = match usage {
            ExprUsage::Call(..) => usage,
            _ => ExprUsage::Read,
        };
        let callee = self.check_expr(callee, usage);
        let Some(mut callable) = self.check_takes_options(span, callee.ty()) else {
            self.check_names_only(values);
            return TypedOperand::error(span);
        };

        if callable.options != Default::default() {
            self.report.type_error(
                code::OPTIONS_GIVEN_TWICE,
                span,
                "Give all the options in one pair of braces.",
            );
        }
        let options = self.check_option_values(span, &mut callable, values, names);

        // The function and its options are still evaluated if no call follows.
        let receiver = callee
            .target
            .receiver
            .unwrap_or_else(|| self.alloc(callee.expr));
        let parts: Vec<Expr> = std::iter::once(*receiver)
            .chain(options.iter().map(|option| *option.value))
            .collect();
        let expr = Expr {
            span,
            ty: self.declarations.types.callable(callable),
            kind: ExprKind::ZeroSized(self.alloc_slice(&parts)),
        };
        TypedOperand {
            expr,
            written: span,
            is_constant: false,
            target: CallTarget {
                receiver: Some(receiver),
                options: self.alloc_slice(&options),
                ..callee.target
            },
            ..callee
        }
    }

    /// Returns the signature of a function that can be given options, or `None` after an error.
    fn check_takes_options(&mut self, span: Span, callee: Ty<'a>) -> Option<Callable<'a>> {
        if callee.is_error() {
            return None;
        }
        let Some(callable) = callee.callable() else {
            let message = "Options go between a function and its arguments.";
            self.fatal_error(code::OPTIONS_ON_NON_FUNCTION, span, message);
            return None;
        };
        if !matches!(
            callable.kind,
            CallableKind::Creation(_) | CallableKind::External | CallableKind::LowLevel(_)
        ) {
            let message = "Only external calls and `new` take options.";
            self.fatal_error(code::OPTIONS_ON_INTERNAL_CALL, span, message);
            return None;
        }
        Some(callable)
    }

    /// Checks each `name: value`, and records in `callable` which options are given.
    fn check_option_values(
        &mut self,
        span: Span,
        callable: &mut Callable<'a>,
        values: &'a [ast::Expr<'a>],
        names: &'a [Ident<'a>],
    ) -> Vec<CallOption<'a>> {
        callable.options = Default::default();
        let mut options = Vec::new();
        for (name, value) in names.iter().zip(values) {
            let kind = match self.option_kind(name.text, *callable) {
                Ok(kind) => kind,
                Err(Rejection { code, message }) => {
                    self.report.type_error(code, span, message);
                    self.check_names_only([value]);
                    continue;
                }
            };
            let (ty, is_given) = match kind {
                OptionKind::Salt => (Ty::BYTES32, &mut callable.options.salt),
                OptionKind::Value => (Ty::UINT256, &mut callable.options.value),
                OptionKind::Gas => (Ty::UINT256, &mut callable.options.gas),
            };
            if *is_given {
                let message = format!("`{}` is given twice.", name.text);
                self.report
                    .type_error(code::DUPLICATE_CALL_OPTION, span, message);
            }
            *is_given = true;
            let value = self.check_as(value, ty);
            options.push(CallOption { kind, value });
        }
        options
    }

    /// Returns the option called `name`, or the reason why `callable` does not take it.
    fn option_kind(&self, name: &str, callable: Callable<'a>) -> Result<OptionKind, Rejection> {
        let is_creation = matches!(callable.kind, CallableKind::Creation(_));
        match (name, callable.kind) {
            ("salt", _) if !is_creation => Err(Rejection::new(
                code::SALT_WITHOUT_NEW,
                "`salt` is for `new`.",
            )),
            ("salt", _) if !self.options.target.evm_version.has(Opcode::Create2) => {
                Err(Rejection::new(
                    code::SALT_NEEDS_CONSTANTINOPLE,
                    "`salt` needs `evmVersion` constantinople or later.",
                ))
            }
            ("salt", _) => Ok(OptionKind::Salt),
            ("value", CallableKind::LowLevel(Opcode::DelegateCall)) => Err(Rejection::new(
                code::VALUE_OPTION_ON_DELEGATECALL,
                "`delegatecall` sends no Ether.",
            )),
            ("value", CallableKind::LowLevel(Opcode::StaticCall)) => Err(Rejection::new(
                code::VALUE_OPTION_ON_STATICCALL,
                "`staticcall` sends no Ether.",
            )),
            ("value", _) if callable.mutability != Mutability::Payable => Err(Rejection::new(
                code::VALUE_OPTION_ON_NON_PAYABLE,
                "Only what is `payable` can be sent Ether.",
            )),
            ("value", _) => Ok(OptionKind::Value),
            ("gas", _) if is_creation => Err(Rejection::new(
                code::GAS_OPTION_ON_NEW,
                "`new` takes no `gas` option.",
            )),
            ("gas", _) => Ok(OptionKind::Gas),
            _ => Err(Rejection::new(
                code::UNKNOWN_CALL_OPTION,
                "The options are `value`, `gas` and `salt`.",
            )),
        }
    }
}
