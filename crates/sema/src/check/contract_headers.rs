//! The header of a contract: its inheritance list and its storage layout specifier.

use ferrosol_source::{Phase, code};
use ferrosol_syntax::ast::{self, ContractKind};
use ferrosol_target::U256;

use super::Checker;
use super::arguments::ArgumentCodes;
use crate::hir::{BaseCall, ContractId};
use crate::names::Symbol;
use crate::ty::TyKind;

/// The checked header of a contract.
pub(super) struct ContractHeader<'a> {
    /// The base constructor calls in the inheritance list.
    pub base_calls: &'a [BaseCall<'a>],
    /// The first storage slot, which `layout at` sets.
    pub base_slot: U256,
}

impl<'a> Checker<'_, 'a> {
    /// Checks the header of a contract and its `using` directives.
    pub(super) fn check_contract_header(&mut self, id: ContractId) -> ContractHeader<'a> {
        let declarations = self.declarations;
        let contract = &declarations.contracts[id];
        self.scope.contract = Some(id);
        self.sees_members = false;
        let base_slot = contract
            .syntax
            .layout
            .map_or(U256::ZERO, |layout| self.check_base_slot(layout.base_slot));
        let mut calls = Vec::new();
        for (&base, call) in contract.bases.iter().zip(contract.syntax.bases) {
            let base_kind = declarations.contracts[base].kind;
            self.annotate_name(call.path.id, Some(Symbol::Contract(base)));
            if contract.kind == ContractKind::Interface && base_kind != ContractKind::Interface {
                self.report.type_error(
                    code::INTERFACE_INHERITS_CONTRACT,
                    call.span,
                    "An interface inherits only from interfaces.",
                );
            }
            if base_kind == ContractKind::Library {
                self.report
                    .type_error(
                        code::LIBRARY_AS_BASE,
                        call.path.span,
                        "A library cannot be inherited.",
                    )
                    .during(Phase::DeclarationTypes);
            }
            if call.arguments.is_some() {
                // A constructor in an interface is an error, and counts for nothing.
                let parameters = match base_kind {
                    ContractKind::Interface => &[],
                    _ => declarations.constructor_parameters(base),
                };
                let arguments = self.check_invocation_arguments(
                    call,
                    parameters,
                    ArgumentCodes {
                        wrong_count: code::BASE_ARGUMENT_COUNT,
                        wrong_type: code::BASE_ARGUMENT_TYPE,
                    },
                );
                calls.push(BaseCall {
                    span: call.span,
                    base,
                    arguments,
                });
            }
        }
        self.sees_members = true;
        self.check_using_directives();
        ContractHeader {
            base_calls: self.alloc_slice(&calls),
            base_slot,
        }
    }

    /// Evaluates the slot of `layout at`. Returns zero after an error.
    fn check_base_slot(&mut self, expr: &'a ast::Expr<'a>) -> U256 {
        let operand = self.check_read(expr);
        let phase = Phase::PostTypeContractLevel;
        let (code, message) = match *operand.ty() {
            TyKind::Error => return U256::ZERO,
            _ if !operand.is_constant => (
                code::BASE_SLOT_NOT_CONSTANT,
                "The base slot must be known at compile time.",
            ),
            TyKind::Int { .. } | TyKind::Rational { .. } => {
                match self
                    .evaluate_constant(expr, phase)
                    .map(|number| number.value)
                {
                    None => (
                        code::BASE_SLOT_NOT_EVALUABLE,
                        "The base slot is a literal, or arithmetic on literals and constants.",
                    ),
                    Some(value) if !value.is_integer() => (
                        code::BASE_SLOT_NOT_INTEGER,
                        "The base slot is not a whole number.",
                    ),
                    Some(value) => match value.to_word() {
                        Some(slot) if !value.is_negative() => return slot,
                        _ => (
                            code::BASE_SLOT_OUT_OF_RANGE,
                            "The base slot is outside the range of `uint256`.",
                        ),
                    },
                }
            }
            _ => (code::BASE_SLOT_NOT_INTEGER, "The base slot is an integer."),
        };
        self.report
            .type_error(code, expr.span, message)
            .during(phase);
        U256::ZERO
    }
}
