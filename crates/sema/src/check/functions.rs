//! The rules for the header of a function, constructor or modifier.

use ferrosol_source::{ErrorCode, Phase, Span, code};
use ferrosol_syntax::ast::{self, ContractKind, FunctionKind, Mutability, Visibility};

use super::Checker;
use super::arguments::ArgumentCodes;
use super::next::NextIn;
use crate::hir::{BaseCall, Body, Function, FunctionId, FunctionRef, FunctionRole, ModifierCall};
use crate::names::{Siblings, Symbol};
use crate::ty::{Location, Ty};

impl<'a> Checker<'_, 'a> {
    pub(super) fn function(&mut self, id: FunctionId) -> Option<Body<'a>> {
        let function = &self.declarations.functions[id];
        let syntax = function.syntax;
        (self.function, self.type_parameters) = (Some(id), function.type_parameters);
        if self.next_applies(NextIn::AnyFile) {
            self.next_check_function_header(function);
        }
        self.function_syntax(function);
        self.function_rules(function);
        let variables = || {
            syntax
                .parameters
                .variables
                .iter()
                .chain(syntax.returns.variables)
        };
        self.open_block(variables(), Siblings::are_usable(syntax));
        for (variable, &ty) in variables().zip(function.parameters.iter().chain(function.returns)) {
            self.parameter_rules(function, variable, ty);
            self.locals.activate(variable, ty);
        }
        let (modifiers, base_calls) = self.invocations(function);
        self.kind_rules(function);
        let block = self.block(syntax.body.as_ref()?);
        if function.kind == FunctionKind::Modifier && self.uses.placeholders == 0 {
            self.report.syntax_error(
                code::MODIFIER_WITHOUT_PLACEHOLDER,
                block.span,
                "A modifier runs the function's body at `_;`. Add that.",
            );
        }
        self.warn_of_unused(function, block.statements.is_empty());
        for (local, &writes) in self.locals.all.iter_mut().zip(&self.locals.writes) {
            local.is_assigned = writes > 0;
        }
        let locals = oxc_index::IndexSlice::from_slice(self.slice(&self.locals.all.raw));
        Some(Body {
            locals,
            modifiers,
            base_calls,
            block,
        })
    }

    fn contract_kind(&self) -> Option<ContractKind> {
        self.scope
            .contract
            .map(|id| self.declarations.contracts[id].kind)
    }

    fn function_syntax(&mut self, function: &Function<'a>) {
        let syntax = function.syntax;
        let kind = self.contract_kind();
        let is_free = kind.is_none();
        let has_body = syntax.body.is_some();
        let needs_visibility = !is_free
            && function.role != FunctionRole::Lambda
            && !matches!(
                function.kind,
                FunctionKind::Constructor | FunctionKind::Modifier
            );
        let named_as_contract = function.kind == FunctionKind::Function
            && self
                .scope
                .contract
                .is_some_and(|id| self.declarations.contracts[id].name == function.name);
        let in_interface = kind == Some(ContractKind::Interface);
        let rules = [
            (
                named_as_contract,
                code::FUNCTION_NAMED_AS_CONTRACT,
                "A function cannot have its contract's name. For a constructor, write `constructor`.",
            ),
            (
                needs_visibility && syntax.visibility.is_none(),
                code::VISIBILITY_MISSING,
                "Give the function a visibility, such as `external` or `internal`.",
            ),
            (
                is_free && syntax.visibility.is_some(),
                code::FREE_FUNCTION_VISIBILITY,
                "A free function has no visibility. Remove it.",
            ),
            (
                in_interface && !syntax.modifiers.is_empty(),
                code::INTERFACE_FUNCTION_WITH_MODIFIER,
                "A function in an interface has no modifiers.",
            ),
            (
                !in_interface && !has_body && !syntax.modifiers.is_empty(),
                code::UNIMPLEMENTED_FUNCTION_WITH_MODIFIER,
                "A function without a body has no modifiers.",
            ),
        ];
        for (_, code, message) in rules.into_iter().filter(|rule| rule.0) {
            self.report.syntax_error(code, syntax.span, message);
        }
        if is_free && !has_body && !matches!(function.role, FunctionRole::Required(_)) {
            self.report
                .type_error(
                    code::FREE_FUNCTION_WITHOUT_BODY,
                    syntax.span,
                    "A free function needs a body.",
                )
                .during(Phase::SyntaxCheck);
        }
        if function.kind == FunctionKind::Modifier && syntax.is_virtual && self.since(31) {
            self.report
                .warning(
                    code::VIRTUAL_MODIFIER_DEPRECATED,
                    syntax.span,
                    "Virtual modifiers are deprecated.",
                )
                .during(Phase::SyntaxCheck);
        }
    }

    fn function_rules(&mut self, function: &Function<'a>) {
        let syntax = function.syntax;
        let kind = self.contract_kind();
        let span = syntax.span;
        let in_library = kind == Some(ContractKind::Library);
        if function.kind == FunctionKind::Modifier {
            if syntax.is_virtual && in_library {
                self.report.type_error(
                    code::VIRTUAL_LIBRARY_MODIFIER,
                    span,
                    "A library is not inherited, so nothing in it is `virtual`.",
                );
            }
            if kind == Some(ContractKind::Interface) && self.since(8) {
                self.report.type_error(
                    code::MODIFIER_IN_INTERFACE,
                    span,
                    "An interface has no modifiers.",
                );
            }
            if syntax.body.is_none() && !syntax.is_virtual {
                self.report.type_error(
                    code::UNIMPLEMENTED_MODIFIER_NOT_VIRTUAL,
                    span,
                    "A modifier without a body must be `virtual`.",
                );
            }
            return;
        }
        match kind {
            _ if !syntax.is_virtual => {}
            None => {
                _ = self
                    .report
                    .syntax_error(
                        code::VIRTUAL_FREE_FUNCTION,
                        span,
                        "A free function cannot be `virtual`.",
                    )
                    .during(Phase::TypeCheck)
            }
            _ if function.kind == FunctionKind::Constructor => {
                _ = self.report.type_error(
                    code::VIRTUAL_CONSTRUCTOR,
                    span,
                    "A constructor cannot be `virtual`.",
                )
            }
            Some(ContractKind::Interface) => {
                _ = self.report.warning(
                    code::VIRTUAL_INTERFACE_FUNCTION,
                    span,
                    "Functions in interfaces are `virtual` already.",
                )
            }
            _ if function.visibility == Visibility::Private => {
                _ = self.report.type_error(
                    code::VIRTUAL_PRIVATE_FUNCTION,
                    span,
                    "A private function cannot be `virtual`.",
                )
            }
            _ if in_library => {
                _ = self.report.type_error(
                    code::VIRTUAL_LIBRARY_FUNCTION,
                    span,
                    "A library is not inherited, so nothing in it is `virtual`.",
                )
            }
            _ => {}
        }
        if syntax.overrides.is_some() && kind.is_none() {
            self.report
                .syntax_error(
                    code::FREE_FUNCTION_OVERRIDE,
                    span,
                    "A free function overrides nothing.",
                )
                .during(Phase::TypeCheck);
        }
        if function.mutability == Mutability::Payable {
            let is_internal =
                function.kind == FunctionKind::Function && function.visibility < Visibility::Public;
            let code = if in_library {
                Some(code::PAYABLE_LIBRARY_FUNCTION)
            } else if kind.is_none() {
                Some(code::PAYABLE_FREE_FUNCTION)
            } else {
                is_internal.then_some(code::PAYABLE_INTERNAL_FUNCTION)
            };
            code.inspect(|&code| {
                _ = self.report.type_error(
                    code,
                    span,
                    "Only a contract's public and external functions can be `payable`.",
                )
            });
        }
    }

    fn parameter_rules(
        &mut self,
        function: &Function<'a>,
        variable: &'a ast::Variable<'a>,
        ty: Ty<'a>,
    ) {
        let declarations = self.declarations;
        let in_library = declarations.is_library(function.scope);
        let is_constructor = function.kind == FunctionKind::Constructor;
        let is_abstract = self
            .scope
            .contract
            .is_some_and(|id| declarations.contracts[id].syntax.is_abstract);
        if is_constructor && !is_abstract && variable.location == Some(ast::DataLocation::Storage) {
            self.report
                .type_error(
                    code::CONSTRUCTOR_STORAGE_PARAMETER,
                    variable.span,
                    "Only an abstract contract's constructor can take a storage pointer.",
                )
                .fatal();
        } else if function.visibility >= Visibility::Public && !(is_constructor && is_abstract) {
            if self.next_forbid_internal_location(variable) || function.is_generic() {
                return;
            } else if let Some(fault) = declarations.abi_fault(ty, in_library) {
                self.report
                    .type_error(
                        fault.code.unwrap_or(code::PARAMETER_WITHOUT_ABI_TYPE),
                        variable.span,
                        fault.reason,
                    )
                    .fatal();
                return;
            } else if self.uses_coder_v1() && !ty.fits_coder_v1(in_library) {
                self.report.type_error(
                    code::PARAMETER_NEEDS_CODER_V2,
                    variable.span,
                    "This type needs ABI coder v2.",
                );
            } else if ty.location() == Some(Location::Memory)
                && declarations.size_fault(ty, Location::Memory).is_none()
            {
                declarations
                    .size_fault(ty, Location::Calldata)
                    .inspect(|&reason| {
                        _ = self.report.type_error(
                            code::INVALID_FOR_DATA_LOCATION,
                            variable.span,
                            reason,
                        )
                    });
            }
        }
        self.variable_rules(variable, ty);
        ty.location()
            .inspect(|&location| self.next_check_placement(variable.span, ty, location));
        self.warn_if_huge(variable, ty);
    }

    fn kind_rules(&mut self, function: &Function<'a>) {
        let (syntax, Some(owner)) = (function.syntax, self.scope.contract) else {
            return;
        };
        let owner = &self.declarations.contracts[owner];
        let span = syntax.span;
        let has_body = syntax.body.is_some();
        let is_constructor = function.kind == FunctionKind::Constructor;
        let is_fallback = function.kind == FunctionKind::Fallback;
        let in_interface = owner.kind == ContractKind::Interface;
        let in_library = owner.kind == ContractKind::Library;
        if function.kind == FunctionKind::Modifier {
            return;
        }
        let lacks_body = !in_interface && !has_body;
        let reads_only = function.mutability < Mutability::NonPayable;
        let plain_or_bytes = [function.parameters, function.returns] == [[]; 2]
            || [function.parameters, function.returns]
                == [[Ty::BYTES_CALLDATA], [Ty::BYTES_MEMORY]];
        let rules: [(bool, ErrorCode, Span, &str); 15] = [
            (
                in_interface && has_body,
                code::INTERFACE_FUNCTION_WITH_BODY,
                span,
                "A function in an interface has no body.",
            ),
            (
                in_interface && is_constructor,
                code::INTERFACE_CONSTRUCTOR,
                span,
                "An interface has no constructor.",
            ),
            (
                in_interface && !is_constructor && function.visibility != Visibility::External,
                code::INTERFACE_FUNCTION_NOT_EXTERNAL,
                span,
                "A function in an interface is `external`.",
            ),
            (
                in_library && is_constructor,
                code::LIBRARY_CONSTRUCTOR,
                span,
                "A library has no constructor.",
            ),
            (
                is_constructor && !has_body,
                code::CONSTRUCTOR_WITHOUT_BODY,
                span,
                "A constructor needs a body.",
            ),
            (
                lacks_body && in_library && !is_constructor,
                code::LIBRARY_FUNCTION_WITHOUT_BODY,
                span,
                "A function in a library needs a body.",
            ),
            (
                lacks_body && !in_library && !is_constructor && !syntax.is_virtual,
                code::UNIMPLEMENTED_FUNCTION_NOT_VIRTUAL,
                span,
                "A function without a body must be `virtual`.",
            ),
            (
                is_fallback && in_library,
                code::LIBRARY_FALLBACK,
                span,
                "A library has no fallback function.",
            ),
            (
                is_fallback && reads_only,
                code::FALLBACK_MUTABILITY,
                span,
                "A fallback function is neither `view` nor `pure`.",
            ),
            (
                is_fallback && function.visibility != Visibility::External,
                code::FALLBACK_NOT_EXTERNAL,
                span,
                "Mark `fallback` as `external`.",
            ),
            (
                is_fallback && !plain_or_bytes,
                code::FALLBACK_SIGNATURE,
                syntax.returns.span,
                "`fallback` takes and returns nothing, or takes `bytes calldata` and returns `bytes memory`.",
            ),
            (
                is_constructor && syntax.overrides.is_some(),
                code::CONSTRUCTOR_OVERRIDE,
                span,
                "A constructor overrides nothing.",
            ),
            (
                is_constructor && !function.returns.is_empty(),
                code::CONSTRUCTOR_RESULTS,
                syntax.returns.span,
                "A constructor returns nothing.",
            ),
            (
                is_constructor && reads_only,
                code::CONSTRUCTOR_MUTABILITY,
                span,
                "A constructor is neither `view` nor `pure`.",
            ),
            (
                is_constructor
                    && matches!(
                        syntax.visibility,
                        Some(Visibility::Private | Visibility::External)
                    ),
                code::CONSTRUCTOR_VISIBILITY,
                span,
                "A constructor has no visibility. Remove it.",
            ),
        ];
        for (_, code, span, message) in rules.into_iter().filter(|rule| rule.0) {
            self.report.type_error(code, span, message);
        }
        match (
            syntax.visibility.filter(|_| is_constructor),
            owner.syntax.is_abstract,
        ) {
            (Some(Visibility::Internal), false) => {
                _ = self.report.declaration_error(
                    code::INTERNAL_CONSTRUCTOR_NOT_ABSTRACT,
                    span,
                    "Remove `internal`, and mark the contract `abstract`.",
                )
            }
            (Some(Visibility::Public), true) => {
                _ = self.report.declaration_error(
                    code::PUBLIC_CONSTRUCTOR_IN_ABSTRACT,
                    span,
                    "An abstract contract is not deployed. Remove `public`.",
                )
            }
            (Some(Visibility::Internal | Visibility::Public), _) => {
                _ = self.report.warning(
                    code::CONSTRUCTOR_VISIBILITY_IGNORED,
                    span,
                    "A constructor's visibility has no effect. Remove it.",
                )
            }
            _ => {}
        }
    }

    fn invocations(
        &mut self,
        function: &Function<'a>,
    ) -> (&'a [ModifierCall<'a>], &'a [BaseCall<'a>]) {
        let declarations = self.declarations;
        let bases = self
            .scope
            .contract
            .map_or(&[][..], |id| &declarations.contracts[id].linearization);
        let mut modifiers = Vec::new();
        let mut base_calls = Vec::<BaseCall>::new();
        for call in function
            .syntax
            .modifiers
            .iter()
            .filter(|_| function.role != FunctionRole::Lambda)
        {
            match self.resolve_path(&call.path) {
                Some(symbol @ Symbol::Function(id)) if declarations.is_modifier(symbol) => {
                    let declared = &declarations.functions[id];
                    let is_qualified = call.path.segments.len() > 1;
                    if !declared
                        .scope
                        .contract
                        .is_some_and(|owner| bases.contains(&owner))
                    {
                        self.report.type_error(
                            code::FOREIGN_MODIFIER,
                            call.span,
                            "A modifier is used only in its own contract and those derived from it.",
                        );
                    }
                    if is_qualified && declared.syntax.body.is_none() {
                        self.report.type_error(
                            code::UNIMPLEMENTED_MODIFIER_INVOKED,
                            call.span,
                            "This modifier has no body.",
                        );
                    }
                    let modifier = if declared.is_virtual && !is_qualified {
                        FunctionRef::Virtual(id)
                    } else {
                        FunctionRef::Static(id)
                    };
                    self.uses.modifiers.push(modifier);
                    let arguments = self.invocation_arguments(
                        call,
                        declared.parameters,
                        ArgumentCodes {
                            wrong_count: code::MODIFIER_ARGUMENT_COUNT,
                            wrong_type: code::MODIFIER_ARGUMENT_TYPE,
                        },
                    );
                    modifiers.push(ModifierCall {
                        span: call.span,
                        modifier,
                        arguments,
                    });
                }
                Some(Symbol::Contract(base))
                    if function.kind == FunctionKind::Constructor && bases[1..].contains(&base) =>
                {
                    let arguments = self.invocation_arguments(
                        call,
                        declarations.constructor_parameters(base),
                        ArgumentCodes {
                            wrong_count: code::MODIFIER_ARGUMENT_COUNT,
                            wrong_type: code::MODIFIER_ARGUMENT_TYPE,
                        },
                    );
                    if base_calls.iter().any(|earlier| earlier.base == base) {
                        self.report.declaration_error(
                            code::BASE_CONSTRUCTOR_CALLED_TWICE,
                            call.span,
                            "This base constructor is called twice.",
                        );
                    }
                    self.annotate_type(
                        call.id,
                        declarations.types.intern(crate::ty::TyKind::Contract(base)),
                    );
                    base_calls.push(BaseCall {
                        span: call.span,
                        base,
                        arguments,
                    });
                }
                Some(_) => {
                    _ = self.report.type_error(
                        code::NOT_MODIFIER_OR_BASE,
                        call.span,
                        "This is neither a modifier nor a base to construct.",
                    )
                }
                None => {}
            }
        }
        (self.slice(&modifiers), self.slice(&base_calls))
    }

    fn warn_of_unused(&mut self, function: &Function<'a>, is_empty: bool) {
        if function.kind == FunctionKind::Modifier || is_empty {
            return;
        }
        for (local, _) in self
            .locals
            .all
            .iter()
            .zip(&self.locals.is_used)
            .filter(|(local, used)| !**used && local.syntax.name.is_some())
        {
            let span = local.syntax.span;
            let is_parameter = !function
                .syntax
                .body
                .is_some_and(|body| body.span.contains(span))
                || self.position.clause_variables.contains(&span);
            let (code, advice) = if is_parameter {
                (code::UNUSED_PARAMETER, "Remove its name.")
            } else {
                (code::UNUSED_LOCAL, "Remove it.")
            };
            self.report
                .warning(
                    code,
                    span,
                    format!("`{}` is never used. {advice}", local.syntax.name_text()),
                )
                .during(Phase::StaticAnalysis);
        }
    }
}
