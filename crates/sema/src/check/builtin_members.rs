//! The members that the language gives to arrays, addresses, functions, `block`, `msg`, `tx`, `abi`
//! and `type(T)`.

use ferrosol_source::Span;
use ferrosol_syntax::ast::{ContractKind, Mutability};
use ferrosol_target::word::low_mask;
use ferrosol_target::{Opcode, U256, keccak256};
use smallvec::smallvec;

use super::operand::{MemberCandidates, MemberForm};
use super::{Checker, TypedOperand};
use crate::hir::{Builtin, Expr, ExprKind, ExternalFunction, Property};
use crate::names::Symbol;
use crate::ty::{Callable, CallableKind, DataLocation, Magic, Ty, TyKind};

/// A selector is a `bytes4`, so it lies in the top four bytes of its word.
const SELECTOR_SHIFT: usize = 224;

impl<'a> Checker<'_, 'a> {
    /// Finds `length`, `push` or `pop` of an array or `bytes`. `push` has two overloads.
    pub(super) fn array_members(
        &self,
        span: Span,
        object: &TypedOperand<'a>,
        name: &str,
    ) -> MemberCandidates<'a> {
        let ty = object.ty();
        let is_resizable = ty.is_in_storage() && ty.is_dynamically_sized();
        let pointer = self
            .declarations
            .types
            .with_location(ty, DataLocation::Storage { pointer: true });
        let method = |builtin, parameters: &[Ty<'a>], returns: &[Ty<'a>]| {
            self.bind_receiver(
                object,
                self.special_function(
                    span,
                    CallableKind::Builtin(builtin),
                    parameters,
                    returns,
                    Mutability::NonPayable,
                ),
                true,
            )
        };
        let element = ty
            .element()
            .zip(ty.location())
            .map(|(element, location)| self.declarations.types.accessed_in(element, location));
        // A string has no members of its own.
        if let TyKind::String(_) = *ty {
            return MemberCandidates::new();
        }
        match (name, element) {
            ("length", Some(_)) => {
                smallvec![self.property(span, object, Property::Length, Ty::UINT256)]
            }
            ("push", Some(element)) if is_resizable => smallvec![
                method(Builtin::Push, &[pointer], &[element]),
                method(Builtin::Push, &[pointer, element], &[])
            ],
            ("pop", Some(_)) if is_resizable => smallvec![method(Builtin::Pop, &[pointer], &[])],
            _ => MemberCandidates::new(),
        }
    }

    /// Finds a member of an address. `send` and `transfer` exist only if it is `payable`.
    pub(super) fn address_member(
        &self,
        span: Span,
        object: &TypedOperand<'a>,
        payable: bool,
        name: &str,
    ) -> Option<TypedOperand<'a>> {
        let low_level = |opcode, mutability| {
            let member = self.special_function(
                span,
                CallableKind::LowLevel(opcode),
                &[Ty::BYTES_MEMORY],
                &[Ty::BOOL, Ty::BYTES_MEMORY],
                mutability,
            );
            self.bind_receiver(object, member, false)
        };
        let payment = |builtin, returns: &[Ty<'a>]| {
            self.bind_receiver(
                object,
                self.special_function(
                    span,
                    CallableKind::Builtin(builtin),
                    &[Ty::UINT256],
                    returns,
                    Mutability::NonPayable,
                ),
                false,
            )
        };
        Some(match name {
            "balance" => self.property(span, object, Property::Balance, Ty::UINT256),
            "code" => self.property(span, object, Property::Code, Ty::BYTES_MEMORY),
            "codehash" => self.property(span, object, Property::CodeHash, Ty::BYTES32),
            "call" => low_level(Opcode::Call, Mutability::Payable),
            "callcode" => low_level(Opcode::CallCode, Mutability::Payable),
            "delegatecall" => low_level(Opcode::DelegateCall, Mutability::NonPayable),
            "staticcall" => low_level(Opcode::StaticCall, Mutability::View),
            "send" if payable => payment(Builtin::Send, &[Ty::BOOL]),
            "transfer" if payable => payment(Builtin::Transfer, &[]),
            _ => return None,
        })
    }

    /// Finds a member of a function, an event or an error, such as `.selector`.
    pub(super) fn function_member(
        &self,
        span: Span,
        object: &TypedOperand<'a>,
        name: &str,
    ) -> Option<TypedOperand<'a>> {
        let callable = object.ty().callable()?;
        let is_call = matches!(
            callable.kind,
            CallableKind::External | CallableKind::LowLevel(_)
        );
        let is_creation = matches!(callable.kind, CallableKind::Creation(_));

        // `.value(..)` and `.gas(..)` are found only so that their removal can be explained.
        let setter = match name {
            "selector" => return self.selector_member(span, object, callable),
            "address" if callable.kind == CallableKind::External => {
                return Some(self.property(span, object, Property::Address, Ty::ADDRESS));
            }
            "value" if (is_call || is_creation) && callable.mutability == Mutability::Payable => {
                CallableKind::SetValue
            }
            "gas" if is_call => CallableKind::SetGas,
            _ => return None,
        };
        Some(self.special_function(
            span,
            setter,
            &[Ty::UINT256],
            &[object.ty()],
            Mutability::Pure,
        ))
    }

    /// Builds `object.selector`, if `object` has one. Only that of an external function value is
    /// computed at run time.
    fn selector_member(
        &self,
        span: Span,
        object: &TypedOperand<'a>,
        callable: Callable<'a>,
    ) -> Option<TypedOperand<'a>> {
        let declarations = self.declarations;
        let known =
            |ty, word| self.after_qualifier(&object.expr, self.word_operand(span, ty, word));
        let known_selector =
            |selector: u32| known(Ty::BYTES4, U256::from(selector) << SELECTOR_SHIFT);
        let declared = match (callable.kind, object.symbol) {
            (CallableKind::Declaration(id), _) | (_, Some(Symbol::Function(id))) => {
                Some(&declarations.functions[id])
            }
            _ => None,
        };

        Some(match callable.kind {
            CallableKind::External => match object.expr.kind {
                ExprKind::ExternalFunction { address, selector }
                    if matches!(address.kind, ExprKind::Environment(Opcode::Address)) =>
                {
                    known_selector(selector).constant_if(declared.is_some())
                }
                _ => self.property(span, object, Property::Selector, Ty::BYTES4),
            },
            CallableKind::Declaration(_) | CallableKind::Library => {
                let value = known_selector(declared?.external?.selector);
                if !callable.attached {
                    return Some(value);
                }
                // The receiver of an attached function is still evaluated.
                let kind = ExprKind::Sequence {
                    first: self.alloc(object.expr),
                    value: self.alloc(value.expr),
                };
                TypedOperand::new(span, Ty::BYTES4, kind)
            }
            CallableKind::Internal => {
                let inherited = declared.filter(|function| {
                    self.scope.contract.is_some() && function.scope.contract != self.scope.contract
                })?;
                known_selector(inherited.external?.selector)
                    .constant_if(object.member != MemberForm::NotMember)
            }
            CallableKind::Error(id) => known_selector(ExternalFunction::selector_of(
                declarations.errors[id].signature,
            )),
            CallableKind::Event(id) if !declarations.events[id].syntax.is_anonymous => {
                let topic = keccak256(declarations.events[id].signature);
                known(Ty::BYTES32, U256::from_be_bytes(topic))
            }
            _ => return None,
        })
    }

    /// Finds a member of `block`, `msg`, `tx` or `abi`.
    pub(super) fn environment_member(
        &self,
        span: Span,
        magic: Magic,
        name: &str,
    ) -> Option<TypedOperand<'a>> {
        let read = |opcode, ty| TypedOperand::new(span, ty, ExprKind::Environment(opcode));
        let coder = |kind, parameters: &[Ty<'a>], returns: &[Ty<'a>]| {
            self.special_function(span, kind, parameters, returns, Mutability::Pure)
                .constant_if(true)
        };
        let encoder = |builtin, parameters: &[Ty<'a>]| {
            coder(
                CallableKind::Builtin(builtin),
                parameters,
                &[Ty::BYTES_MEMORY],
            )
        };
        Some(match (magic, name) {
            (Magic::Block, "coinbase") => read(Opcode::Coinbase, Ty::PAYABLE),
            (Magic::Block, "difficulty") => read(Opcode::PrevRandao, Ty::UINT256),
            (Magic::Block, "slotnum") => read(Opcode::SlotNum, Ty::int(false, 64)),
            (
                Magic::Block,
                "timestamp" | "number" | "gaslimit" | "prevrandao" | "chainid" | "basefee"
                | "blobbasefee",
            )
            | (Magic::Transaction, "gasprice") => read(Opcode::from_name(name)?, Ty::UINT256),
            (Magic::Block, "blockhash") => self.special_function(
                span,
                CallableKind::Builtin(Builtin::BlockHash),
                &[Ty::UINT256],
                &[Ty::BYTES32],
                Mutability::View,
            ),
            (Magic::Message, "sender") => read(Opcode::Caller, Ty::ADDRESS),
            (Magic::Message, "value") => read(Opcode::CallValue, Ty::UINT256),
            (Magic::Message, "gas") => read(Opcode::Gas, Ty::UINT256),
            (Magic::Message, "data") => {
                TypedOperand::new(span, Ty::BYTES_CALLDATA, ExprKind::Calldata)
            }
            (Magic::Message, "sig") => TypedOperand::new(span, Ty::BYTES4, ExprKind::Selector),
            (Magic::Transaction, "origin") => read(Opcode::Origin, Ty::ADDRESS),
            (Magic::Abi, "encode") => encoder(Builtin::Encode, &[]),
            (Magic::Abi, "encodePacked") => encoder(Builtin::EncodePacked, &[]),
            (Magic::Abi, "encodeWithSelector") => {
                encoder(Builtin::EncodeWithSelector, &[Ty::BYTES4])
            }
            (Magic::Abi, "encodeWithSignature") => {
                encoder(Builtin::EncodeWithSignature, &[Ty::STRING_MEMORY])
            }
            (Magic::Abi, "encodeCall") => coder(CallableKind::EncodeCall, &[], &[Ty::BYTES_MEMORY]),
            (Magic::Abi, "decode") => coder(CallableKind::Builtin(Builtin::Decode), &[], &[]),
            _ => return None,
        })
    }

    /// Finds a member of `type(T)`.
    pub(super) fn type_info_member(
        &self,
        span: Span,
        ty: Ty<'a>,
        name: &str,
    ) -> Option<TypedOperand<'a>> {
        let declarations = self.declarations;
        let operand = match (*ty, name) {
            (TyKind::Int { signed, bits }, "max") => {
                self.word_operand(span, ty, low_mask(usize::from(bits - u16::from(signed))))
            }
            (TyKind::Int { signed: true, bits }, "min") => {
                self.word_operand(span, ty, !low_mask(usize::from(bits - 1)))
            }
            (TyKind::Int { .. } | TyKind::Enum(_), "min") => {
                self.word_operand(span, ty, U256::ZERO)
            }
            (TyKind::Enum(id), "max") => self.word_operand(
                span,
                ty,
                U256::from(declarations.enums[id].syntax.variants.len() - 1),
            ),
            (TyKind::Contract(id), "name") => {
                let bytes = declarations.contracts[id].name.as_bytes();
                let literal = Expr {
                    span,
                    ty: declarations.types.intern(TyKind::StringLiteral(bytes)),
                    kind: ExprKind::Literal(bytes),
                };
                TypedOperand::new(
                    span,
                    Ty::STRING_MEMORY,
                    ExprKind::Convert(self.alloc(literal)),
                )
            }
            (TyKind::Contract(id), "creationCode") if declarations.is_deployable(id) => {
                TypedOperand::new(span, Ty::BYTES_MEMORY, ExprKind::CreationCode(id))
            }
            (TyKind::Contract(id), "runtimeCode") if declarations.is_deployable(id) => {
                TypedOperand::new(span, Ty::BYTES_MEMORY, ExprKind::RuntimeCode(id))
            }
            (TyKind::Contract(id), "interfaceId")
                if !declarations.is_deployable(id)
                    && declarations.contracts[id].kind != ContractKind::Library =>
            {
                // ERC-165: the XOR of the contract's own selectors, without the inherited ones.
                let contract = &declarations.contracts[id];
                let functions = contract
                    .functions
                    .iter()
                    .filter_map(|&id| declarations.functions[id].external);
                let own = functions.chain(
                    contract
                        .variables
                        .iter()
                        .filter_map(|&id| declarations.variables[id].getter),
                );
                self.word_operand(
                    span,
                    Ty::BYTES4,
                    U256::from(own.fold(0, |all, function| all ^ function.selector))
                        << SELECTOR_SHIFT,
                )
            }
            _ => return None,
        };
        Some(operand.constant_if(true))
    }
}
