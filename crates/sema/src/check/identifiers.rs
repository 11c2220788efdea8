//! Resolves a bare name, chooses among its overloads, and records what the body uses.

use ferrosol_source::{Phase, Span, code};
use ferrosol_syntax::ast::{FunctionKind, Mutability};
use ferrosol_target::Opcode;
use smallvec::{SmallVec, smallvec};

use super::literals::is_literal_arithmetic;
use super::next::NextIn;
use super::operand::CallTarget;
use super::usage::CallInputs;
use super::{Checker, ExprUsage, TypedOperand};
use crate::hir::{ExprKind, FunctionId, FunctionRef, VariableKind};
use crate::names::{OverloadSet, Symbol};
use crate::suggestions::NameList;
use crate::ty::{Callable, CallableKind, Magic, Ty, TyKind};

impl<'a> Checker<'_, 'a> {
    /// Returns the declarations that a bare name can refer to here. `this` and `super` are not
    /// among them.
    pub(super) fn lookup(&self, name: &str) -> OverloadSet<'a> {
        match self
            .locals
            .get(name)
            .map(Symbol::Local)
            .or_else(|| self.next_type_parameter(name))
        {
            Some(own) => smallvec![own],
            None => self
                .names
                .lookup(self.declarations, self.name_scope(), name),
        }
    }

    pub(super) fn report_undeclared(&mut self, name: &str, span: Span) -> TypedOperand<'a> {
        let scope = self.name_scope();
        let message = format!("`{name}` is not declared, or not visible here.");
        let entry = self
            .report
            .declaration_error(code::UNDECLARED, span, message)
            .during(Phase::ResolveNames);
        entry.suggest_later(name, NameList::InScope(scope), self.locals.names());
        TypedOperand::error(span)
    }

    /// Checks a bare name. `usage` decides among its overloads.
    pub(super) fn check_identifier(
        &mut self,
        span: Span,
        name: &'a str,
        usage: ExprUsage<'_, 'a>,
    ) -> TypedOperand<'a> {
        let declarations = self.declarations;
        let symbols = self.lookup(name);
        let operand = match (&symbols[..], name, self.scope.contract) {
            _ if self.next_forbid_capture(span, name) => return TypedOperand::error(span),
            ([], "builtin", _) if self.next_applies(NextIn::ThisFile) => {
                return TypedOperand::zero_sized(
                    span,
                    declarations.types.intern(TyKind::Magic(Magic::Builtins)),
                );
            }
            ([], "this", Some(id)) => {
                self.require_mutability(Mutability::View, span);
                return TypedOperand::new(
                    span,
                    declarations.types.intern(TyKind::Contract(id)),
                    ExprKind::Environment(Opcode::Address),
                );
            }
            ([], "super", Some(id)) if !declarations.contract_is_library(id) => {
                return self
                    .type_operand(span, declarations.types.intern(TyKind::Super(id)))
                    .constant_if(false);
            }
            ([], ..) => return self.report_undeclared(name, span),
            (&[Symbol::Builtin(_)], ..) => {
                self.check_obsolete_builtin(span, name);
                self.symbol_operand(span, symbols[0], true)
            }
            (&[symbol], ..) => self.symbol_operand(span, symbol, true),
            _ => self.resolve_overload(span, name, &symbols, usage),
        };
        if let ExprKind::Variable(id) = operand.expr.kind
            && operand.is_constant
        {
            self.uses.unqualified_constants.push(id);
        }
        self.record_use(&operand, usage);
        operand
    }

    /// Removes the functions and events that an earlier one with the same parameters overrides.
    pub(super) fn distinct_overloads(&self, symbols: &[Symbol<'a>]) -> SmallVec<[Symbol<'a>; 4]> {
        let distinct = symbols.iter().enumerate().filter(|&(index, &symbol)| {
            !symbols[..index]
                .iter()
                .any(|&other| self.hides(other, symbol))
        });
        distinct.map(|(_, &symbol)| symbol).collect()
    }

    /// Whether `earlier` overrides `later`. An override comes before what it overrides.
    fn hides(&self, earlier: Symbol<'a>, later: Symbol<'a>) -> bool {
        match (
            self.declared_parameters(earlier),
            self.declared_parameters(later),
        ) {
            (Some(own), Some(other)) => own == other,
            _ => false,
        }
    }

    fn declared_parameters(&self, symbol: Symbol<'a>) -> Option<&'a [Ty<'a>]> {
        match symbol {
            Symbol::Function(id) => Some(self.declarations.functions[id].parameters),
            Symbol::Event(id) => Some(self.declarations.events[id].parameters),
            _ => None,
        }
    }

    /// A quick test for [`Self::accepts_arguments`], which needs an operand for each overload. It is
    /// false only if that is false too. It reads nothing of a symbol but the types of its
    /// parameters, so an override and what it hides get the same answer.
    fn may_accept(&self, symbol: Symbol<'a>, site: CallInputs<'_, 'a>) -> bool {
        let Some(parameters) = self.declared_parameters(symbol) else {
            return true;
        };
        if parameters.len() != site.operands.len() {
            return false;
        }
        // Names can reorder the arguments, and a generic function's types are not final.
        if !site.names.is_empty() || self.next_applies(NextIn::AnyFile) {
            return true;
        }
        let mut pairs = site.operands.iter().zip(parameters);
        pairs.all(|(operand, &to)| self.declarations.converts_implicitly(operand.ty(), to))
    }

    /// Chooses among the declarations of a name, by the arguments of the call.
    fn resolve_overload(
        &mut self,
        span: Span,
        name: &str,
        symbols: &[Symbol<'a>],
        usage: ExprUsage<'_, 'a>,
    ) -> TypedOperand<'a> {
        if symbols[1..]
            .iter()
            .all(|&other| self.hides(symbols[0], other))
        {
            return self.symbol_operand(span, symbols[0], true);
        }
        let ExprUsage::Call(given, written) = usage else {
            let message = format!("`{name}` is overloaded, so it must be called.");
            return self.fatal_error(code::NO_MATCHING_VARIABLE, span, message);
        };

        // The overloads guide the check of the arguments, unless those are checked already.
        let mut callees = Vec::new();
        if given.operands.get().is_none() {
            for symbol in self.distinct_overloads(symbols) {
                callees.push(self.symbol_operand(span, symbol, true));
            }
        }
        let site = self.call_site(given, written, &callees);
        if site
            .operands
            .iter()
            .any(|argument| argument.ty().is_error())
        {
            return TypedOperand::error(span);
        }

        let mut plausible: SmallVec<[Symbol; 4]> = SmallVec::new();
        for &symbol in symbols {
            if self.may_accept(symbol, site) {
                plausible.push(symbol);
            }
        }
        let mut candidates = self.distinct_overloads(&plausible);
        candidates.retain(|symbol| {
            self.accepts_arguments(&self.symbol_operand(span, *symbol, true), site)
        });
        match candidates[..] {
            [symbol] => self.symbol_operand(span, symbol, true),
            [] => {
                let message = format!("No `{name}` takes these arguments.");
                self.fatal_error(code::NO_MATCHING_OVERLOAD, span, message)
            }
            _ => {
                let message =
                    format!("More than one `{name}` fits. Convert the arguments to choose.");
                self.fatal_error(code::AMBIGUOUS_OVERLOAD, span, message)
            }
        }
    }

    /// Builds the operand that names `symbol`. Only a bare name, without a qualifier, is virtual.
    pub(super) fn symbol_operand(
        &self,
        span: Span,
        symbol: Symbol<'a>,
        is_bare: bool,
    ) -> TypedOperand<'a> {
        let declarations = self.declarations;
        let types = &self.declarations.types;
        let special = |kind, parameters, returns, mutability| {
            TypedOperand::zero_sized(
                span,
                types.callable(Callable::new(kind, parameters, returns, mutability)),
            )
        };
        let operand = match symbol {
            Symbol::Local(id) => {
                let local = self.locals.all[id];
                TypedOperand {
                    is_assignable: !local.syntax.is_comptime,
                    ..TypedOperand::new(span, local.ty, ExprKind::Local(id))
                }
            }
            Symbol::Variable(id) => {
                let is_constant = declarations.variables[id].kind == VariableKind::Constant;
                TypedOperand {
                    is_constant,
                    is_assignable: !is_constant,
                    ..TypedOperand::new(span, declarations.variables[id].ty, ExprKind::Variable(id))
                }
            }
            Symbol::Function(id) => self.function_operand(span, id, is_bare),
            Symbol::Event(id) => special(
                CallableKind::Event(id),
                declarations.events[id].parameters,
                &[],
                Mutability::NonPayable,
            ),
            Symbol::Error(id) => {
                let returns = self.alloc_slice(&[types.intern(TyKind::Magic(Magic::Error))]);
                special(
                    CallableKind::Error(id),
                    declarations.errors[id].parameters,
                    returns,
                    Mutability::Pure,
                )
            }
            Symbol::Module(file, _) => {
                TypedOperand::zero_sized(span, types.intern(TyKind::Module(file))).constant_if(true)
            }
            Symbol::Builtin(ty) => {
                TypedOperand::zero_sized(span, ty).constant_if(ty.callable().is_some())
            }
            _ => self.declared_type_operand(span, symbol),
        };
        TypedOperand {
            symbol: Some(symbol),
            ..operand
        }
    }

    /// Builds the operand that names a function or a modifier.
    fn function_operand(&self, span: Span, id: FunctionId, is_bare: bool) -> TypedOperand<'a> {
        let function = &self.declarations.functions[id];
        if function.kind == FunctionKind::Modifier {
            let ty = self
                .declarations
                .types
                .intern(TyKind::Modifier(function.parameters));
            return TypedOperand::zero_sized(span, ty);
        }
        let named = if is_bare && function.is_virtual {
            FunctionRef::Virtual(id)
        } else {
            FunctionRef::Static(id)
        };
        self.internal_function(span, named, id)
    }

    /// Builds the operand that names a type or a trait, which is generic if it has type parameters.
    fn declared_type_operand(&self, span: Span, symbol: Symbol<'a>) -> TypedOperand<'a> {
        let generic = if let Symbol::Trait(id) = symbol {
            self.next_generic(self.declarations.traits[id].type_parameters)
        } else if let Some(definition) = symbol.definition()
            && let parameters @ [_, ..] = self.parameters_of(definition)
        {
            self.next_generic(parameters)
        } else {
            None
        };
        let ty = self.declared_type(symbol).unwrap_or(Ty::ERROR);
        TypedOperand {
            generic,
            ..self.type_operand(span, ty)
        }
    }

    /// Builds the operand for the function `id` as an internal function. `named` says how a call of
    /// it is dispatched.
    pub(super) fn internal_function(
        &self,
        span: Span,
        named: FunctionRef,
        id: FunctionId,
    ) -> TypedOperand<'a> {
        let function = &self.declarations.functions[id];
        let mutability = function.mutability.min(Mutability::NonPayable);
        let ty = self.declarations.types.callable(Callable::new(
            CallableKind::Internal,
            function.parameters,
            function.returns,
            mutability,
        ));
        TypedOperand {
            symbol: Some(Symbol::Function(id)),
            target: CallTarget {
                function: Some(named),
                ..CallTarget::default()
            },
            generic: if function.is_generic() {
                self.next_generic(function.type_parameters)
            } else {
                None
            },
            ..TypedOperand::new(span, ty, ExprKind::InternalFunction(named))
        }
    }

    /// Records a use of a declaration, for the warnings and the whole-program checks that follow.
    pub(super) fn record_use(&mut self, operand: &TypedOperand<'a>, usage: ExprUsage<'_, 'a>) {
        let is_written = matches!(usage, ExprUsage::Write);
        match operand.expr.kind {
            ExprKind::Local(id) => {
                self.locals.is_used[id] = true;
                self.locals.writes[id] += u32::from(is_written);
            }
            ExprKind::InternalFunction(named) => {
                if !matches!(named, FunctionRef::Static(_)) {
                    self.uses.overridable.push((named, operand.span()));
                }
                if !matches!(usage, ExprUsage::Call(..)) {
                    self.uses.pointers.push(named);
                }
            }
            // An attached function that is not called counts as reached.
            _ if let Some(named) = operand.target.function
                && operand.generic.is_none()
                && !matches!(usage, ExprUsage::Call(..)) =>
            {
                self.uses.pointers.push(named);
            }
            ExprKind::Variable(id) => {
                self.uses.variables.push(id);
                let variable = &self.declarations.variables[id];
                let is_literal = || variable.syntax.value.is_some_and(is_literal_arithmetic);
                match variable.kind {
                    VariableKind::Constant => {}
                    VariableKind::Immutable if is_written => {
                        self.check_immutable_assignment(operand.span())
                    }
                    // As in solc, an immutable that is initialized by a literal may be read by
                    // `pure` code.
                    VariableKind::Immutable if is_literal() => {}
                    _ => self.record_state_access(operand.span(), usage),
                }
            }
            _ if matches!(*operand.ty(), TyKind::Modifier(_)) => {
                self.report
                    .type_error(
                        code::MODIFIER_AS_EXPRESSION,
                        operand.span(),
                        "A modifier is named only in a function's header.",
                    )
                    .during(Phase::PostTypeCheck);
            }
            _ => {}
        }
    }

    /// Records that the code reads or writes state, for the mutability check.
    pub(super) fn record_state_access(&mut self, span: Span, usage: ExprUsage) {
        let needed = match usage {
            ExprUsage::Write => Mutability::NonPayable,
            _ => Mutability::View,
        };
        self.require_mutability(needed, span);
    }

    fn check_immutable_assignment(&mut self, span: Span) {
        if self
            .function
            .is_some_and(|id| self.declarations.functions[id].kind != FunctionKind::Constructor)
        {
            let message = "An immutable is assigned only where it is declared, or \
                    directly in a constructor.";
            self.report
                .type_error(code::IMMUTABLE_ASSIGNED, span, message)
                .during(Phase::Immutables);
        }
    }

    /// Reports a built-in that has been removed or deprecated.
    fn check_obsolete_builtin(&mut self, span: Span, name: &str) {
        let (code, message) = match name {
            "now" => (code::NOW_REMOVED, "`now` is gone. Use `block.timestamp`."),
            "sha3" => (code::SHA3_REMOVED, "`sha3` is gone. Use `keccak256`."),
            "suicide" => (
                code::SUICIDE_REMOVED,
                "`suicide` is gone. Use `selfdestruct`.",
            ),
            "selfdestruct" if self.release_at_least(18) => {
                let message =
                    "`selfdestruct` is deprecated, and since Cancun rarely deletes anything.";
                self.report
                    .warning(code::SELFDESTRUCT_DEPRECATED, span, message);
                return;
            }
            _ => return,
        };
        self.report.type_error(code, span, message);
    }
}
