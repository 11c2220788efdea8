//! `a.b`: chooses among the members of that name, and checks the one chosen.

use ferrosol_source::{Phase, Span, code};
use ferrosol_syntax::Feature;
use ferrosol_syntax::ast::{self, FunctionKind, Mutability};
use ferrosol_target::{EvmVersion, Opcode};

use super::next::NextIn;
use super::operand::MemberForm;
use super::{Checker, ExprUsage, Rejection, TypedOperand};
use crate::hir::{Builtin, ContractId, Expr, ExprKind, Property, VariableKind};
use crate::names::Symbol;
use crate::suggestions::NameList;
use crate::ty::{CallKind, Callable, CallableKind, DataLocation, FunctionType, Magic, TyKind};

/// Whether an expression is written as `this.name`.
fn is_member_of_this(expr: &ast::Expr) -> bool {
    let ast::ExprKind::Member { object, .. } = expr.kind else {
        return false;
    };
    matches!(object.kind, ast::ExprKind::Ident("this"))
}

impl<'a> Checker<'_, 'a> {
    /// Checks `object.name`, and resolves overloads if it is called.
    pub(super) fn check_member_access(
        &mut self,
        span: Span,
        object: &'a ast::Expr<'a>,
        name: &'a str,
        usage: ExprUsage<'_, 'a>,
    ) -> TypedOperand<'a> {
        let is_own_selector = name == "selector" && is_member_of_this(object);
        let earlier_accesses = self.accesses.len();
        let object = self.check_expr(object, ExprUsage::Qualify);
        if object.ty().is_error() {
            return TypedOperand::error(span);
        }
        let mut candidates = self.find_members(span, &object, name);
        let count = candidates.len();
        if let (ExprUsage::Call(given, written), 2..) = (usage, count) {
            let site = self.call_site(given, written, &candidates);
            if site
                .operands
                .iter()
                .any(|argument| argument.ty().is_error())
            {
                return TypedOperand::error(span);
            }
            candidates.retain(|candidate| {
                candidate.ty().callable().is_none() || self.accepts_arguments(candidate, site)
            });
        }
        let member = match candidates[..] {
            [member] => member,
            [] => return self.report_missing_member(span, &object, name, count > 0),
            _ => {
                return self.fatal_error(
                    code::AMBIGUOUS_MEMBER,
                    span,
                    format!("More than one `{name}` fits here."),
                );
            }
        };
        if let Some(feature) = self.feature_of_member(&object, &member, name) {
            self.require_feature(feature, code::MEMBER_NOT_FOUND, span);
        }
        if is_own_selector {
            // `this.f.selector` is a constant, and does not read `this`.
            self.accesses.truncate(earlier_accesses);
        }
        let is_constant = (member.is_constant
            && (is_own_selector || self.keeps_constness(&object, &member)))
            || (name == "selector"
                && object.member == MemberForm::FunctionOfConstant
                && !object.is_parenthesized());
        let form = if object.is_constant && matches!(member.symbol, Some(Symbol::Function(_))) {
            MemberForm::FunctionOfConstant
        } else {
            MemberForm::Member
        };
        let member = TypedOperand {
            member: form,
            is_constant,
            ..member
        };
        let qualified = self.keep_qualifier_effects(&object, member);
        // If the qualifier has side effects, the function is called through a pointer.
        let is_indirect = member.target.function.is_some() && qualified.target.function.is_none();
        self.record_use(&member, if is_indirect { ExprUsage::Read } else { usage });
        self.check_chosen_member(&object, &member, name, usage);
        qualified
    }

    /// Whether a member whose value is known may also be the value of a constant. solc has allowed
    /// more kinds of member over time, so the answer depends on the release.
    fn keeps_constness(&self, object: &TypedOperand<'a>, member: &TypedOperand<'a>) -> bool {
        let first_release = match (*object.ty(), member.symbol) {
            (
                TyKind::Function(FunctionType {
                    kind: CallKind::External,
                    ..
                }),
                _,
            ) => return false,
            (_, None)
                if matches!(object.symbol, Some(Symbol::Function(_)))
                    && object.is_parenthesized() =>
            {
                return self.next_applies(NextIn::ThisFile);
            }
            (TyKind::TypeOf(_), Some(Symbol::Variable(_))) => 16,
            (TyKind::TypeOf(named), _) if named.is_byte_string() => 32,
            (
                TyKind::Special(Callable {
                    kind: CallableKind::Error(_) | CallableKind::Event(_),
                    ..
                }),
                _,
            ) => 32,
            _ => 0,
        };
        self.release_at_least(first_release) || self.next_applies(NextIn::ThisFile)
    }

    /// The feature that a member needs, if 0.8.0 lacks it.
    fn feature_of_member(
        &self,
        object: &TypedOperand<'a>,
        member: &TypedOperand<'a>,
        name: &str,
    ) -> Option<Feature> {
        let declarations = self.declarations;
        match (*object.ty(), name) {
            (TyKind::Magic(Magic::Abi), "encodeCall") => Some(Feature::ENCODE_CALL),
            (TyKind::Magic(Magic::Block), "basefee") => Some(Feature::BASE_FEE),
            (TyKind::Magic(Magic::Block), "blobbasefee") => Some(Feature::BLOB_BASE_FEE),
            (TyKind::Magic(Magic::Block), "slotnum") => Some(Feature::SLOT_NUMBER),
            (TyKind::Magic(Magic::Block), "prevrandao") => Some(Feature::PREVRANDAO),
            (
                TyKind::Special(Callable {
                    kind: CallableKind::Event(_),
                    ..
                }),
                "selector",
            ) => Some(Feature::EVENT_SELECTORS),
            (TyKind::TypeOf(named), "concat") if named.is_byte_string() => Some(Feature::CONCAT),
            (TyKind::TypeOf(named), _) if matches!(member.symbol, Some(Symbol::Event(_))) => {
                let TyKind::Contract(owner) = *named else {
                    return None;
                };
                let is_base = self.inherits_from(owner);
                (!is_base && !declarations.contract_is_library(owner))
                    .then_some(Feature::FOREIGN_EVENTS)
            }
            _ => None,
        }
    }

    /// Returns `member`, preceded by the side effects of an `object` that has no run-time value.
    fn keep_qualifier_effects(
        &self,
        object: &TypedOperand<'a>,
        member: TypedOperand<'a>,
    ) -> TypedOperand<'a> {
        let needs_address = member
            .ty()
            .callable()
            .is_some_and(|callable| callable.kind == CallableKind::Library);
        match *object.ty() {
            TyKind::TypeOf(named)
                if matches!(*named, TyKind::Contract(_) | TyKind::Super(_)) && !needs_address =>
            {
                self.after_type(&object.expr, member)
            }
            TyKind::TypeOf(_) | TyKind::TypeInfo(_) | TyKind::Module(_) | TyKind::Magic(_) => {
                self.after_qualifier(&object.expr, member)
            }
            _ => member,
        }
    }

    /// Reports that `object` has no usable member `name`, with the most likely reason.
    fn report_missing_member(
        &mut self,
        span: Span,
        object: &TypedOperand<'a>,
        name: &str,
        is_overloaded: bool,
    ) -> TypedOperand<'a> {
        let ty = object.ty();
        let in_storage = TypedOperand::zero_sized(
            span,
            self.declarations
                .types
                .with_location(ty, DataLocation::Storage { pointer: true }),
        );
        let Rejection {
            code,
            message: advice,
        } = match (*ty, ty.callable()) {
            _ if is_overloaded => {
                Rejection::new(code::MEMBER_NOT_FOUND, " that takes these arguments")
            }
            _ if let Some(error) = self.next_member_error(span, ty, name) => error,
            _ if !self.find_members(span, &in_storage, name).is_empty()
                && in_storage.ty() != ty =>
            {
                Rejection::new(code::MEMBER_NEEDS_STORAGE, " outside storage")
            }
            (_, Some(callable)) if name == "value" => match callable.kind {
                CallableKind::Creation(_) => Rejection::new(
                    code::VALUE_ON_NON_PAYABLE_CONSTRUCTOR,
                    ", since the constructor is not `payable`",
                ),
                CallableKind::Library => Rejection::new(
                    code::VALUE_ON_DELEGATECALL,
                    ", since a library takes no Ether",
                ),
                CallableKind::LowLevel(Opcode::DelegateCall) => Rejection::new(
                    code::VALUE_ON_DELEGATECALL,
                    ", since `delegatecall` sends no Ether",
                ),
                _ => Rejection::new(
                    code::VALUE_ON_NON_PAYABLE_FUNCTION,
                    ", since the function is not `payable`",
                ),
            },
            (_, Some(callable))
                if let [result] = callable.returns
                    && matches!(**result, TyKind::Struct(..) | TyKind::Contract(_)) =>
            {
                Rejection::new(
                    code::MEMBER_OF_UNCALLED_FUNCTION,
                    "; perhaps the function should be called first",
                )
            }
            (TyKind::Contract(_), _) if self.address_member(span, object, true, name).is_some() => {
                Rejection::new(
                    code::ADDRESS_MEMBER_ON_CONTRACT,
                    "; convert it with `address(..)` first",
                )
            }
            (TyKind::Address { .. }, _) if matches!(name, "send" | "transfer") => Rejection::new(
                code::MEMBER_NEEDS_PAYABLE_ADDRESS,
                "; convert it with `payable(..)` first",
            ),
            _ => Rejection::new(code::MEMBER_NOT_FOUND, ""),
        };
        let message = format!("`{}` has no member `{name}`{advice}.", self.show(ty));
        let entry = self.report.type_error(code, span, message).fatal();
        match *ty {
            TyKind::Struct(id, _) => entry.suggest_later(name, NameList::Fields(id), []),
            TyKind::Contract(id) => entry.suggest_later(name, NameList::Interface(id), []),
            _ => {}
        }
        TypedOperand::error(span)
    }

    /// Records what the chosen member reads, and reports if it is deprecated or unavailable.
    fn check_chosen_member(
        &mut self,
        object: &TypedOperand<'a>,
        member: &TypedOperand<'a>,
        name: &str,
        usage: ExprUsage,
    ) {
        let declarations = self.declarations;
        let span = member.span();
        let evm_version = self.options.target.evm_version;
        let kind = self.function.map(|id| declarations.functions[id].kind);
        if let TyKind::TypeOf(named) = *object.ty() {
            self.next_forbid_foreign_linear(span, named);
        }
        self.record_storage_member(object, member, usage);

        match member.expr.kind {
            ExprKind::Property {
                property: Property::Balance | Property::Code | Property::CodeHash,
                ..
            } => {
                self.require_mutability(Mutability::View, span);
                if name == "codehash" && !evm_version.has(Opcode::ExtCodeHash) {
                    self.report.type_error(
                        code::CODEHASH_NEEDS_CONSTANTINOPLE,
                        span,
                        "`codehash` needs `evmVersion` constantinople or later.",
                    );
                }
            }
            ExprKind::Environment(opcode) => self.check_environment_read(span, opcode, name),
            ExprKind::Calldata if kind == Some(FunctionKind::Receive) => {
                self.report
                    .type_error(
                        code::MSG_DATA_IN_RECEIVE,
                        span,
                        "`receive` runs only when there is no calldata.",
                    )
                    .during(Phase::StaticAnalysis);
            }
            ExprKind::CreationCode(id) => self.uses.contracts.push((id, span)),
            ExprKind::RuntimeCode(id) => self.check_runtime_code(span, id),
            ExprKind::ExternalFunction {
                address:
                    Expr {
                        kind: ExprKind::Environment(Opcode::Address),
                        span: this,
                        ..
                    },
                ..
            } if kind == Some(FunctionKind::Constructor) => {
                let message = "The contract has no code while its constructor runs, so a \
                    call through `this` fails.";
                self.report
                    .warning(code::THIS_IN_CONSTRUCTOR, *this, message)
                    .during(Phase::StaticAnalysis);
            }
            _ => {}
        }
        self.check_builtin_method(object, member, name);
    }

    /// Records the state access of a member that is a state variable or lies in storage.
    fn record_storage_member(
        &mut self,
        object: &TypedOperand<'a>,
        member: &TypedOperand<'a>,
        usage: ExprUsage,
    ) {
        let span = member.span();
        // Naming a state variable counts as an access, even if it is a getter that is not called.
        // `record_use` may have recorded that already.
        if let Some(Symbol::Variable(id)) = member.symbol
            && self.declarations.variables[id].kind != VariableKind::Constant
            && self
                .accesses
                .last()
                .is_none_or(|access| access.span != span)
        {
            self.record_state_access(span, usage);
        }

        let is_stored = match member.expr.kind {
            ExprKind::Field { .. } => object.ty().is_in_storage(),
            ExprKind::Property {
                property: Property::Length,
                ..
            } => object.ty().is_in_storage() && object.ty().is_dynamically_sized(),
            _ => false,
        };
        if is_stored {
            self.record_state_access(span, usage);
        }
    }

    /// Records a read of `block`, `msg` or `tx`, and checks that the EVM version has its opcode.
    fn check_environment_read(&mut self, span: Span, opcode: Opcode, name: &str) {
        let evm_version = self.options.target.evm_version;
        let needed = if opcode == Opcode::CallValue {
            Mutability::Payable
        } else {
            Mutability::View
        };
        self.require_mutability(needed, span);

        let is_since_paris = evm_version >= EvmVersion::Paris;
        match name {
            "gas" => {
                self.report
                    .type_error(
                        code::MSG_GAS_REMOVED,
                        span,
                        "`msg.gas` is gone. Use `gasleft()`.",
                    )
                    .during(Phase::StaticAnalysis);
            }
            "difficulty" if is_since_paris && self.release_at_least(18) => {
                self.report.warning(
                    code::DIFFICULTY_SINCE_PARIS,
                    span,
                    "Since Paris this is `block.prevrandao`.",
                );
            }
            "prevrandao" if !is_since_paris => {
                self.report.warning(
                    code::PREVRANDAO_BEFORE_PARIS,
                    span,
                    "Before Paris this is `block.difficulty`.",
                );
            }
            _ => {}
        }
        let code = match opcode {
            _ if evm_version.has(opcode) => return,
            Opcode::ChainId => code::CHAINID_UNAVAILABLE,
            Opcode::BaseFee => code::BASEFEE_UNAVAILABLE,
            Opcode::BlobBaseFee => code::BLOBBASEFEE_UNAVAILABLE,
            _ => code::SLOTNUM_UNAVAILABLE,
        };
        self.report.type_error(
            code,
            span,
            format!(
                "`{name}` needs `evmVersion` {} or later.",
                opcode.since().name()
            ),
        );
    }

    /// Reports a built-in method that is deprecated or removed, or that cannot take this element
    /// type.
    fn check_builtin_method(
        &mut self,
        object: &TypedOperand<'a>,
        member: &TypedOperand<'a>,
        name: &str,
    ) {
        let declarations = self.declarations;
        let span = member.span();
        match member
            .ty()
            .callable()
            .map(|callable| (callable.kind, callable.parameters))
        {
            Some((CallableKind::SetGas | CallableKind::SetValue, _)) => {
                self.report.type_error(
                    code::OPTION_MEMBER_REMOVED,
                    span,
                    format!("Write `{{{name}: ..}}` in its place."),
                );
            }
            Some((CallableKind::Builtin(Builtin::Push), &[_, element]))
                if declarations.contains_mapping(element) =>
            {
                self.report.type_error(
                    code::PUSH_COPIES_MAPPING,
                    span,
                    "A type with a mapping cannot be copied. Use `push()` without \
                        an argument.",
                );
            }
            Some((CallableKind::Builtin(Builtin::Push), &[_, element])) => {
                self.next_note_stored(span, element)
            }
            Some((CallableKind::Builtin(Builtin::Send | Builtin::Transfer), _))
                if self.release_at_least(31) =>
            {
                self.report.warning(
                    code::SEND_OR_TRANSFER_DEPRECATED,
                    span,
                    format!(
                        "`{name}` is deprecated. \
                         Use `call{{value: ..}}(\"\")` and check its result."
                    ),
                );
            }
            Some((CallableKind::Builtin(Builtin::BlockHash), _))
                if *object.ty() == TyKind::Magic(Magic::Block) =>
            {
                self.report
                    .type_error(
                        code::BLOCK_BLOCKHASH_REMOVED,
                        span,
                        "`block.blockhash` is gone. Use `blockhash`.",
                    )
                    .during(Phase::StaticAnalysis);
            }
            Some((CallableKind::LowLevel(Opcode::CallCode), _)) => {
                self.report
                    .type_error(
                        code::CALLCODE_REMOVED,
                        span,
                        "`callcode` is gone. Use `delegatecall`.",
                    )
                    .during(Phase::StaticAnalysis);
            }
            _ => {}
        }
    }

    /// Checks `type(C).runtimeCode`, which exists only if the constructor does not change the code.
    fn check_runtime_code(&mut self, span: Span, id: ContractId) {
        let declarations = self.declarations;
        self.uses.runtime_codes.push((id, span));
        self.uses.contracts.push((id, span));
        if declarations
            .state_variables(id, VariableKind::Immutable)
            .next()
            .is_some()
        {
            self.report.type_error(
                code::RUNTIME_CODE_WITH_IMMUTABLES,
                span,
                "A contract with immutables has no fixed runtime code.",
            );
        } else {
            self.next_check_runtime_code(span, id);
        }
    }
}
