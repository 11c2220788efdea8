//! The rules for the header of a function, constructor or modifier.

use ferrosol_source::{Phase, code};
use ferrosol_syntax::ast::{self, ContractKind, FunctionKind, Mutability, Visibility};

use super::Checker;
use super::arguments::ArgumentCodes;
use super::next::NextIn;
use crate::hir::{BaseCall, Body, Function, FunctionId, FunctionRef, FunctionRole, ModifierCall};
use crate::names::{Siblings, Symbol};
use crate::ty::{DataLocation, Ty};

/// The codes for wrong arguments of a modifier or a base constructor in a function header.
const HEADER_ARGUMENT_CODES: ArgumentCodes = ArgumentCodes {
    wrong_count: code::MODIFIER_ARGUMENT_COUNT,
    wrong_type: code::MODIFIER_ARGUMENT_TYPE,
};

/// The modifiers and the base constructor calls in a function header, each in source order.
#[derive(Default)]
struct HeaderInvocations<'a> {
    modifiers: &'a [ModifierCall<'a>],
    base_calls: &'a [BaseCall<'a>],
}

impl<'a> Checker<'_, 'a> {
    /// Checks the header and the body of a function or modifier. Returns `None` if it has no body.
    pub(super) fn check_function(&mut self, id: FunctionId) -> Option<Body<'a>> {
        let function = &self.declarations.functions[id];
        let syntax = function.syntax;
        self.function = Some(id);
        self.type_parameters = function.type_parameters;
        if self.next_applies(NextIn::AnyFile) {
            self.next_check_function_header(function);
        }
        self.check_function_syntax(function);
        self.check_function_specifiers(function);

        // The parameters and then the results are the first locals. Modifier arguments can see
        // them.
        let variables = || {
            syntax
                .parameters
                .variables
                .iter()
                .chain(syntax.returns.variables)
        };
        self.open_block(variables(), Siblings::are_usable(syntax));
        for (variable, &ty) in variables().zip(function.parameters.iter().chain(function.returns)) {
            self.check_parameter(function, variable, ty);
            self.locals.activate(variable, ty);
        }
        let HeaderInvocations {
            modifiers,
            base_calls,
        } = self.check_invocations(function);
        self.check_function_kind(function);
        let block = syntax.body.as_ref().map(|body| self.check_block(body));
        // solc checks these after the body, so a fatal error in the body hides them.
        match function.kind {
            FunctionKind::Fallback => self.check_fallback(function),
            FunctionKind::Constructor => self.check_constructor(function),
            _ => {}
        }

        let block = block?;
        if function.kind == FunctionKind::Modifier && self.uses.placeholders == 0 {
            self.report.syntax_error(
                code::MODIFIER_WITHOUT_PLACEHOLDER,
                block.span,
                "A modifier runs the function's body at `_;`. Add that.",
            );
        }
        self.warn_about_unused_variables(function, block.statements.is_empty());
        for (local, &writes) in self.locals.all.iter_mut().zip(&self.locals.writes) {
            local.is_assigned = writes > 0;
        }
        let locals = oxc_index::IndexSlice::from_slice(self.alloc_slice(&self.locals.all.raw));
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

    fn in_abstract_contract(&self) -> bool {
        self.scope
            .contract
            .is_some_and(|id| self.declarations.contracts[id].syntax.is_abstract)
    }

    /// Checks the rules that solc applies to a header before it resolves any name.
    fn check_function_syntax(&mut self, function: &Function<'a>) {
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
        if named_as_contract {
            let message = "A function cannot have its contract's name. \
                           For a constructor, write `constructor`.";
            self.report
                .syntax_error(code::FUNCTION_NAMED_AS_CONTRACT, syntax.span, message);
        }
        if needs_visibility && syntax.visibility.is_none() {
            let message = "Give the function a visibility, such as `external` or `internal`.";
            self.report
                .syntax_error(code::VISIBILITY_MISSING, syntax.span, message);
        }
        if is_free && syntax.visibility.is_some() {
            let message = "A free function has no visibility. Remove it.";
            self.report
                .syntax_error(code::FREE_FUNCTION_VISIBILITY, syntax.span, message);
        }
        if in_interface && !syntax.modifiers.is_empty() {
            let message = "A function in an interface has no modifiers.";
            self.report
                .syntax_error(code::INTERFACE_FUNCTION_WITH_MODIFIER, syntax.span, message);
        }
        if !in_interface && !has_body && !syntax.modifiers.is_empty() {
            let message = "A function without a body has no modifiers.";
            self.report.syntax_error(
                code::UNIMPLEMENTED_FUNCTION_WITH_MODIFIER,
                syntax.span,
                message,
            );
        }
        if is_free && !has_body && !matches!(function.role, FunctionRole::InTrait(_)) {
            self.report
                .type_error(
                    code::FREE_FUNCTION_WITHOUT_BODY,
                    syntax.span,
                    "A free function needs a body.",
                )
                .during(Phase::SyntaxCheck);
        }
        if function.kind == FunctionKind::Modifier && syntax.is_virtual && self.release_at_least(31)
        {
            self.report
                .warning(
                    code::VIRTUAL_MODIFIER_DEPRECATED,
                    syntax.span,
                    "Virtual modifiers are deprecated.",
                )
                .during(Phase::SyntaxCheck);
        }
    }

    /// Checks where `virtual`, `override` and `payable` may stand.
    fn check_function_specifiers(&mut self, function: &Function<'a>) {
        let syntax = function.syntax;
        let kind = self.contract_kind();
        let span = syntax.span;
        let in_library = kind == Some(ContractKind::Library);
        if function.kind == FunctionKind::Modifier {
            self.check_modifier_specifiers(function);
            return;
        }
        if syntax.is_virtual {
            self.check_virtual_function(function);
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
            if let Some(code) = code {
                let message = "Only a contract's public and external functions can be `payable`.";
                self.report.type_error(code, span, message);
            }
        }
    }

    /// Checks a parameter or a result, which needs an ABI type if other contracts can call the
    /// function.
    fn check_parameter(
        &mut self,
        function: &Function<'a>,
        variable: &'a ast::Variable<'a>,
        ty: Ty<'a>,
    ) {
        let declarations = self.declarations;
        let in_library = declarations.is_in_library(function.scope);
        let is_constructor = function.kind == FunctionKind::Constructor;
        let is_abstract = self.in_abstract_contract();
        if is_constructor
            && !is_abstract
            && variable.location == Some(ast::LocationKeyword::Storage)
        {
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
            } else if let Some(error) = declarations.abi_error(ty, in_library) {
                self.report
                    .type_error(
                        error.code.unwrap_or(code::PARAMETER_WITHOUT_ABI_TYPE),
                        variable.span,
                        error.reason,
                    )
                    .fatal();
                return;
            } else if self.uses_coder_v1() && !ty.fits_coder_v1(in_library) {
                self.report.type_error(
                    code::PARAMETER_NEEDS_CODER_V2,
                    variable.span,
                    "This type needs ABI coder v2.",
                );
            } else if ty.location() == Some(DataLocation::Memory)
                && declarations.size_error(ty, DataLocation::Memory).is_none()
            {
                // The argument arrives in calldata, so it must also fit there.
                if let Some(reason) = declarations.size_error(ty, DataLocation::Calldata) {
                    self.report
                        .type_error(code::INVALID_FOR_DATA_LOCATION, variable.span, reason);
                }
            }
        }
        self.check_local(variable, ty);
    }

    /// Checks which functions an interface or a library may have, and which need a body.
    fn check_function_kind(&mut self, function: &Function<'a>) {
        let Some(owner) = self.scope.contract else {
            return;
        };
        let syntax = function.syntax;
        let owner = &self.declarations.contracts[owner];
        let span = syntax.span;
        let has_body = syntax.body.is_some();
        let is_constructor = function.kind == FunctionKind::Constructor;

        let in_interface = owner.kind == ContractKind::Interface;
        let in_library = owner.kind == ContractKind::Library;
        if function.kind == FunctionKind::Modifier {
            return;
        }
        let lacks_body = !in_interface && !has_body;

        if in_interface && has_body {
            let message = "A function in an interface has no body.";
            self.report
                .type_error(code::INTERFACE_FUNCTION_WITH_BODY, span, message);
        }
        if in_interface && is_constructor {
            let message = "An interface has no constructor.";
            self.report
                .type_error(code::INTERFACE_CONSTRUCTOR, span, message);
        }
        if in_interface && !is_constructor && function.visibility != Visibility::External {
            let message = "A function in an interface is `external`.";
            self.report
                .type_error(code::INTERFACE_FUNCTION_NOT_EXTERNAL, span, message);
        }
        if in_library && is_constructor {
            let message = "A library has no constructor.";
            self.report
                .type_error(code::LIBRARY_CONSTRUCTOR, span, message);
        }
        if is_constructor && !has_body {
            let message = "A constructor needs a body.";
            self.report
                .type_error(code::CONSTRUCTOR_WITHOUT_BODY, span, message);
        }
        if lacks_body && in_library && !is_constructor {
            let message = "A function in a library needs a body.";
            self.report
                .type_error(code::LIBRARY_FUNCTION_WITHOUT_BODY, span, message);
        }
        if lacks_body && !in_library && !is_constructor && !syntax.is_virtual {
            let message = "A function without a body must be `virtual`.";
            self.report
                .type_error(code::UNIMPLEMENTED_FUNCTION_NOT_VIRTUAL, span, message);
        }
    }

    /// Checks the modifiers and the base constructor calls in a header.
    fn check_invocations(&mut self, function: &Function<'a>) -> HeaderInvocations<'a> {
        let declarations = self.declarations;
        let bases = self
            .scope
            .contract
            .map_or(&[][..], |id| &declarations.contracts[id].linearization);
        let mut modifiers = Vec::new();
        let mut base_calls = Vec::<BaseCall>::new();
        // The modifiers of a lambda have been rejected already.
        if function.role == FunctionRole::Lambda {
            return HeaderInvocations::default();
        }
        if self.scope.contract.is_none() && !function.syntax.modifiers.is_empty() {
            let message = "A free function has no modifiers.";
            self.report
                .syntax_error(
                    code::FREE_FUNCTION_WITH_MODIFIER,
                    function.syntax.span,
                    message,
                )
                .during(Phase::TypeCheck);
        }
        for call in function.syntax.modifiers {
            match self.resolve_path(&call.path) {
                Some(symbol @ Symbol::Function(id)) if declarations.is_modifier(symbol) => {
                    modifiers.push(self.check_modifier_call(call, id));
                }
                Some(Symbol::Contract(id)) if declarations.contract_is_library(id) => {
                    self.check_names_only(call.arguments.unwrap_or_default());
                    self.report_library_as_base(&call.path);
                }
                Some(Symbol::Contract(base))
                    if function.kind == FunctionKind::Constructor && bases[1..].contains(&base) =>
                {
                    let arguments = self.check_invocation_arguments(
                        call,
                        declarations.constructor_parameters(base),
                        HEADER_ARGUMENT_CODES,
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
                    for argument in call.arguments.unwrap_or_default() {
                        self.check_read(argument);
                    }
                    self.report.type_error(
                        code::NOT_MODIFIER_OR_BASE,
                        call.span,
                        "This is neither a modifier nor a base to construct.",
                    );
                }
                None => {}
            }
        }
        HeaderInvocations {
            modifiers: self.alloc_slice(&modifiers),
            base_calls: self.alloc_slice(&base_calls),
        }
    }

    /// Warns about named variables that are never used. As in solc, a modifier or a function whose
    /// body `is_empty` gets no such warning.
    fn warn_about_unused_variables(&mut self, function: &Function<'a>, is_empty: bool) {
        if function.kind == FunctionKind::Modifier || is_empty {
            return;
        }
        for &span in &self.body.function_type_parameters {
            let message = "Nothing can use a parameter of a function type. Remove its name.";
            self.report
                .warning(code::UNUSED_PARAMETER, span, message)
                .during(Phase::StaticAnalysis);
        }
        for (local, &is_used) in self.locals.all.iter().zip(&self.locals.is_used) {
            if is_used || local.syntax.name.is_none() {
                continue;
            }
            let span = local.syntax.span;
            let is_parameter = !function
                .syntax
                .body
                .is_some_and(|body| body.span.contains(span))
                || self.body.clause_variables.contains(&span);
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

    /// Checks where a modifier may be declared, and when it may or must be `virtual`.
    fn check_modifier_specifiers(&mut self, function: &Function<'a>) {
        let syntax = function.syntax;
        let kind = self.contract_kind();
        let span = syntax.span;
        let in_library = kind == Some(ContractKind::Library);
        if syntax.is_virtual && in_library {
            self.report.type_error(
                code::VIRTUAL_LIBRARY_MODIFIER,
                span,
                "A library is not inherited, so nothing in it is `virtual`.",
            );
        }
        if kind == Some(ContractKind::Interface) && self.release_at_least(8) {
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
    }

    /// Reports a `virtual` that is not allowed or has no effect.
    fn check_virtual_function(&mut self, function: &Function<'a>) {
        let syntax = function.syntax;
        let kind = self.contract_kind();
        let span = syntax.span;
        let in_library = kind == Some(ContractKind::Library);
        match kind {
            None => {
                self.report
                    .syntax_error(
                        code::VIRTUAL_FREE_FUNCTION,
                        span,
                        "A free function cannot be `virtual`.",
                    )
                    .during(Phase::TypeCheck);
            }
            _ if function.kind == FunctionKind::Constructor => {
                self.report.type_error(
                    code::VIRTUAL_CONSTRUCTOR,
                    span,
                    "A constructor cannot be `virtual`.",
                );
            }
            Some(ContractKind::Interface) => {
                self.report.warning(
                    code::VIRTUAL_INTERFACE_FUNCTION,
                    span,
                    "Functions in interfaces are `virtual` already.",
                );
            }
            _ if function.visibility == Visibility::Private => {
                self.report.type_error(
                    code::VIRTUAL_PRIVATE_FUNCTION,
                    span,
                    "A private function cannot be `virtual`.",
                );
            }
            _ if in_library => {
                self.report.type_error(
                    code::VIRTUAL_LIBRARY_FUNCTION,
                    span,
                    "A library is not inherited, so nothing in it is `virtual`.",
                );
            }
            _ => {}
        }
    }

    /// Checks the header of a fallback function.
    fn check_fallback(&mut self, function: &Function<'a>) {
        let in_library = self.contract_kind() == Some(ContractKind::Library);
        let syntax = function.syntax;
        let span = syntax.span;
        let reads_only = function.mutability < Mutability::NonPayable;
        let is_plain = function.parameters.is_empty() && function.returns.is_empty();
        let passes_bytes =
            function.parameters == [Ty::BYTES_CALLDATA] && function.returns == [Ty::BYTES_MEMORY];
        if in_library {
            let message = "A library has no fallback function.";
            self.report
                .type_error(code::LIBRARY_FALLBACK, span, message);
        }
        if reads_only {
            let message = "A fallback function is neither `view` nor `pure`.";
            self.report
                .type_error(code::FALLBACK_MUTABILITY, span, message);
        }
        if function.visibility != Visibility::External {
            let message = "Mark `fallback` as `external`.";
            self.report
                .type_error(code::FALLBACK_NOT_EXTERNAL, span, message);
        }
        if !is_plain && !passes_bytes {
            let message = "`fallback` takes and returns nothing, or takes `bytes \
    calldata` and returns `bytes memory`.";
            self.report
                .type_error(code::FALLBACK_SIGNATURE, syntax.returns.span, message);
        }
    }

    /// Checks the header of a constructor.
    fn check_constructor(&mut self, function: &Function<'a>) {
        let is_abstract = self.in_abstract_contract();
        let syntax = function.syntax;
        let span = syntax.span;
        if syntax.overrides.is_some() {
            let message = "A constructor overrides nothing.";
            self.report
                .type_error(code::CONSTRUCTOR_OVERRIDE, span, message);
        }
        if !function.returns.is_empty() {
            let message = "A constructor returns nothing.";
            self.report
                .type_error(code::CONSTRUCTOR_RESULTS, syntax.returns.span, message);
        }
        if function.mutability < Mutability::NonPayable {
            let message = "A constructor is neither `view` nor `pure`.";
            self.report
                .type_error(code::CONSTRUCTOR_MUTABILITY, span, message);
        }
        if matches!(
            syntax.visibility,
            Some(Visibility::Private | Visibility::External)
        ) {
            let message = "A constructor has no visibility. Remove it.";
            self.report
                .type_error(code::CONSTRUCTOR_VISIBILITY, span, message);
        }
        match (syntax.visibility, is_abstract) {
            (Some(Visibility::Internal), false) => {
                self.report.declaration_error(
                    code::INTERNAL_CONSTRUCTOR_NOT_ABSTRACT,
                    span,
                    "Remove `internal`, and mark the contract `abstract`.",
                );
            }
            (Some(Visibility::Public), true) => {
                self.report.declaration_error(
                    code::PUBLIC_CONSTRUCTOR_IN_ABSTRACT,
                    span,
                    "An abstract contract is not deployed. Remove `public`.",
                );
            }
            (Some(Visibility::Internal | Visibility::Public), _) => {
                self.report.warning(
                    code::CONSTRUCTOR_VISIBILITY_IGNORED,
                    span,
                    "A constructor's visibility has no effect. Remove it.",
                );
            }
            _ => {}
        }
    }

    /// Checks the use of a modifier. A qualified name such as `Base.m` is not looked up virtually.
    fn check_modifier_call(
        &mut self,
        call: &ast::Invocation<'a>,
        id: FunctionId,
    ) -> ModifierCall<'a> {
        let declarations = self.declarations;
        let declared = &declarations.functions[id];
        let is_qualified = call.path.segments.len() > 1;
        let is_inherited = declared
            .scope
            .contract
            .is_some_and(|owner| self.inherits_from(owner));
        if self.scope.contract.is_some() && !is_inherited {
            self.report.type_error(
                code::FOREIGN_MODIFIER,
                call.span,
                "A modifier is used only in its own contract and those derived \
                                from it.",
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
        let arguments =
            self.check_invocation_arguments(call, declared.parameters, HEADER_ARGUMENT_CODES);
        ModifierCall {
            span: call.span,
            modifier,
            arguments,
        }
    }
}
