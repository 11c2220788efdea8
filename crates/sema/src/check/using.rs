//! Resolves and checks `using .. for` directives, and finds the functions that they attach.

use ferrosol_source::{FileId, Phase, Span, code};
use ferrosol_syntax::ast::{
    self, AttachedFunctions, ContractKind, FunctionKind, Mutability, Visibility,
};
use smallvec::SmallVec;

use super::Checker;
use super::next::NextIn;
use crate::hir::{FunctionId, Scope};
use crate::names::{Attachment, Symbol};
use crate::ty::{DataLocation, Ty, TyKind};

impl<'c, 'a> Checker<'c, 'a> {
    /// Resolves a directive. It runs before any function's type is known.
    pub(crate) fn resolve_using_directive(
        &mut self,
        directive: &'a ast::Using<'a>,
    ) -> Vec<Attachment<'a>> {
        self.check_using_syntax(directive);

        let named: Vec<_> = match &directive.attached {
            AttachedFunctions::Library(path) => self
                .attached_library(path)
                .map(|symbol| (path, None, symbol))
                .into_iter()
                .collect(),
            AttachedFunctions::Functions(list) => list
                .iter()
                .filter_map(|(path, operator)| {
                    Some((path, *operator, self.attached_function(path)?))
                })
                .collect(),
        };
        for &(path, _, symbol) in named.iter() {
            self.annotate_name(path.id, Some(symbol));
        }
        let target = directive.target.map(|name| match name.kind {
            ast::TypeNameKind::Named(ref path)
                if self.next_applies(NextIn::AnyFile) && self.next_names_generic(path) =>
            {
                self.named_type(name.span, path, &[], true)
            }
            _ => self.declarations.place_at(
                self.type_name(name),
                DataLocation::Storage { pointer: true },
            ),
        });
        named
            .into_iter()
            .map(|(path, operator, symbol)| Attachment {
                directive,
                path,
                operator,
                symbol,
                target,
            })
            .collect()
    }

    /// Resolves the `L` of `using L for T`. Returns `None` after an error.
    fn attached_library(&mut self, path: &ast::Path<'a>) -> Option<Symbol<'a>> {
        match self
            .names
            .resolve_path(self.declarations, self.scope, path.segments)
        {
            Some(symbol @ Symbol::Contract(id)) if self.declarations.contract_is_library(id) => {
                Some(symbol)
            }
            Some(_) => {
                let message = "Name a library, or put functions in braces.";
                self.report
                    .type_error(code::USING_NOT_LIBRARY, path.span, message)
                    .during(Phase::DeclarationTypes)
                    .fatal();
                None
            }
            None => {
                let message = "No single library has this name.";
                self.report
                    .declaration_error(code::USING_NAME_NOT_FOUND_OR_AMBIGUOUS, path.span, message)
                    .during(Phase::ResolveNames)
                    .fatal();
                None
            }
        }
    }

    /// Resolves one `f` of `using {f, ..} for T`. Returns `None` if it is not a function.
    fn attached_function(&mut self, path: &ast::Path<'a>) -> Option<Symbol<'a>> {
        let own = self
            .scope
            .contract
            .and_then(|id| self.names.contracts[id].get(path.segments[0].text));
        let found = match own.map(|symbols| &symbols[..]) {
            // Since 0.8.18 an external function hides other functions here too.
            Some(&[symbol])
                if path.segments.len() == 1
                    && (self.release_at_least(18) || self.next_applies(NextIn::ThisFile)) =>
            {
                Some(symbol)
            }
            _ => self
                .names
                .resolve_path(self.declarations, self.scope, path.segments),
        };
        match found {
            Some(symbol @ Symbol::Function(id))
                if self.declarations.functions[id].kind == FunctionKind::Function =>
            {
                let scope = self.declarations.functions[id].scope;
                if scope.contract.is_some() && !self.declarations.is_in_library(scope) {
                    let message = "Only free functions and those of libraries can be attached.";
                    self.report
                        .type_error(code::USING_CONTRACT_FUNCTION, path.span, message)
                        .during(Phase::DeclarationTypes);
                }
                Some(symbol)
            }
            Some(_) => {
                let message = "This is not a function.";
                self.report
                    .type_error(code::USING_NOT_FUNCTION, path.span, message)
                    .during(Phase::DeclarationTypes)
                    .fatal();
                None
            }
            None => {
                let message = "No single function has this name.";
                self.report
                    .declaration_error(code::USING_NAME_NOT_FOUND_OR_AMBIGUOUS, path.span, message)
                    .during(Phase::ResolveNames)
                    .fatal();
                None
            }
        }
    }

    /// Returns the attachments that apply here to a value of type `ty`: those of the contract,
    /// those of the file, and the `global` ones of the type's own file.
    pub(super) fn attachments_for(&self, ty: Ty<'a>) -> impl Iterator<Item = &'c Attachment<'a>> {
        let names = self.names;
        let types = &self.declarations.types;
        let in_file = |file: FileId| {
            names
                .attachments
                .get(&Scope {
                    file,
                    contract: None,
                })
                .into_iter()
                .flatten()
        };
        let in_contract = self
            .scope
            .contract
            .and_then(|_| names.attachments.get(&self.scope))
            .into_iter()
            .flatten();
        let global = self
            .declarations
            .declaring_scope(ty)
            .into_iter()
            .flat_map(move |home| in_file(home.file))
            .filter(|attachment| attachment.directive.is_global);

        // Targets are kept as storage pointers, so that the data location makes no difference.
        let unplaced = types.with_location(ty, DataLocation::Storage { pointer: true });
        // A directive for a generic type without arguments applies to all of its instances.
        let open = match self.declarations.type_definition(ty) {
            Some((definition, [_, ..])) => {
                Some(self.type_with(definition, self.parameters_of(definition)))
            }
            _ => None,
        };
        in_contract
            .chain(in_file(self.scope.file))
            .chain(global)
            .filter(move |attachment| {
                attachment
                    .target
                    .is_none_or(|target| target == unplaced || Some(target) == open)
            })
    }

    /// The functions that define an operator with `arity` operands for a type.
    pub(super) fn operator_definitions(
        &self,
        ty: Ty<'a>,
        operator: &str,
        arity: usize,
    ) -> SmallVec<[FunctionId; 1]> {
        let mut found = SmallVec::new();
        if matches!(*ty, TyKind::UserValue(_)) && !self.next_applies(NextIn::HomeOf(ty)) {
            for attachment in self
                .attachments_for(ty)
                .filter(|attachment| attachment.operator == Some(operator))
            {
                if let Symbol::Function(id) = attachment.symbol
                    && self.declarations.functions[id].parameters.len() == arity
                    && self.declarations.functions[id].parameters[0] == ty
                    && !found.contains(&id)
                {
                    found.push(id);
                }
            }
        }
        found
    }

    /// Checks the directives of the current scope against the types of their functions.
    pub(super) fn check_using_directives(&mut self) {
        let all = self
            .names
            .attachments
            .get(&self.scope)
            .map_or(&[][..], Vec::as_slice);
        let subject = self.report.subject;
        for group in all.chunk_by(|a, b| a.directive.span == b.directive.span) {
            let directive = group[0].directive;
            let Some(target) = group[0].target else {
                continue;
            };
            self.report.subject = directive.span;
            if let Some(name) = directive.target {
                self.check_lengths(name);
            }
            // Such a directive has been rejected as a whole.
            if directive.is_global && self.scope.contract.is_some() {
                continue;
            }
            if directive.is_global && !target.is_error() {
                self.check_global_target(directive.span, target);
            }
            for attachment in group.iter() {
                self.check_attachment(attachment, target);
            }
        }
        self.report.subject = subject;
    }

    /// Checks that the target of a `global` directive is declared at the top level of this file.
    fn check_global_target(&mut self, span: Span, target: Ty<'a>) {
        match self.declarations.declaring_scope(target) {
            Some(home) if home == self.scope => {}
            Some(_) => {
                let message = "`global` is for types defined at the top of this file.";
                self.report
                    .type_error(code::USING_GLOBAL_FOREIGN_TYPE, span, message);
            }
            None => {
                let message = "`global` is for structs, enums and value types.";
                self.report
                    .type_error(code::USING_GLOBAL_BUILTIN_TYPE, span, message);
            }
        }
    }

    /// Checks that a function can be attached to `target`, or bound to one of its operators.
    fn check_attachment(&mut self, attachment: &Attachment<'a>, target: Ty<'a>) {
        let Symbol::Function(id) = attachment.symbol else {
            return;
        };
        let declarations = self.declarations;
        let span = attachment.path.span;
        let function = &declarations.functions[id];
        let Some(&first) = function.parameters.first() else {
            self.report
                .type_error(
                    code::USING_FUNCTION_WITHOUT_PARAMETERS,
                    span,
                    "A function without parameters cannot be attached.",
                )
                .fatal();
            return;
        };
        if function.visibility == Visibility::Private
            && function.scope.contract != self.scope.contract
            && self.release_at_least(18)
        {
            self.report.type_error(
                code::USING_PRIVATE_FUNCTION,
                span,
                "A private function can be attached only within its library.",
            );
        }
        let unplaced = |ty| {
            declarations
                .types
                .with_location(ty, DataLocation::Storage { pointer: true })
        };
        let Some(operator) = attachment.operator else {
            if !declarations.converts_implicitly(
                target,
                unplaced(self.next_substitute_receiver(id, target, first)),
            ) {
                let message = format!(
                    "The first parameter is `{}`, which `{}` does not convert to.",
                    self.show(first),
                    self.show(target)
                );
                self.report
                    .type_error(code::USING_RECEIVER_MISMATCH, span, message);
            }
            return;
        };
        if !attachment.directive.is_global {
            self.report.type_error(
                code::OPERATOR_NOT_GLOBAL,
                span,
                "Operators are defined in a `global` directive.",
            );
        }
        if self.next_applies(NextIn::HomeOf(target)) {
            return self.next_check_operator_binding(attachment, id, operator, target);
        }
        self.check_value_type_operator(span, id, operator, target);
    }

    /// Checks where `*` and `global` may stand.
    fn check_using_syntax(&mut self, directive: &ast::Using<'a>) {
        let in_file = self.scope.contract.is_none();
        let is_list = matches!(directive.attached, AttachedFunctions::Functions(_));
        let in_interface = self
            .scope
            .contract
            .is_some_and(|id| self.declarations.contracts[id].kind == ContractKind::Interface);
        if in_file && directive.target.is_none() {
            let message = "Outside a contract, name the type in place of `*`.";
            self.report
                .syntax_error(code::USING_WILDCARD_AT_FILE_LEVEL, directive.span, message);
        }
        if !in_file && is_list && directive.target.is_none() {
            let message = "To attach single functions, name the type in place of `*`.";
            self.report
                .syntax_error(code::USING_LIST_WITH_WILDCARD, directive.span, message);
        }
        if directive.is_global && directive.target.is_none() {
            let message = "`global` needs a type in place of `*`.";
            self.report
                .syntax_error(code::USING_GLOBAL_WITH_WILDCARD, directive.span, message);
        }
        if directive.is_global && !in_file {
            let message = "`global` is for directives outside contracts.";
            self.report
                .syntax_error(code::USING_GLOBAL_IN_CONTRACT, directive.span, message);
        }
        if in_interface {
            let message = "An interface has no code to attach functions in.";
            self.report
                .syntax_error(code::USING_IN_INTERFACE, directive.span, message);
        }
    }

    /// Checks that a function has the signature which `operator` needs on the value type `target`.
    fn check_value_type_operator(
        &mut self,
        span: Span,
        id: FunctionId,
        operator: &str,
        target: Ty<'a>,
    ) {
        let function = &self.declarations.functions[id];
        let first = function.parameters[0];
        if function.mutability != Mutability::Pure || function.scope.contract.is_some() {
            self.report.type_error(
                code::OPERATOR_NOT_PURE_FREE_FUNCTION,
                span,
                "An operator is defined by a pure free function.",
            );
        }
        if !matches!(*target, TyKind::UserValue(_)) {
            self.report.type_error(
                code::OPERATOR_NOT_ON_VALUE_TYPE,
                span,
                "Only user-defined value types can have operators.",
            );
            return;
        }
        let arity = function.parameters.len();
        let arity_fits = match operator {
            "~" => arity == 1,
            "-" => arity <= 2,
            _ => arity == 2,
        };
        if !arity_fits || function.parameters.iter().any(|&ty| ty != target) {
            let message = format!(
                "`{operator}` needs one parameter of type `{}` for each operand.",
                self.show(target)
            );
            self.report.type_error(
                code::OPERATOR_PARAMETERS,
                function.syntax.parameters.span,
                message,
            );
        }
        let result = if matches!(operator, "==" | "!=" | "<" | "<=" | ">" | ">=") {
            Ty::BOOL
        } else {
            target
        };
        if function.returns != [result] || (result == target && first != target) {
            self.report.type_error(
                code::OPERATOR_RESULT,
                function.syntax.returns.span,
                format!("`{operator}` must return one `{}`.", self.show(result)),
            );
        }
        if self.operator_definitions(target, operator, arity).len() > 1 {
            self.report.type_error(
                code::OPERATOR_DEFINED_TWICE,
                span,
                format!("`{operator}` is defined more than once for this type."),
            );
        }
    }
}
