//! Expressions by their form: literals, names, tuples and `new`. The other forms have files of their own.

use ferrosol_source::{Phase, Span, code, with_stack};
use ferrosol_syntax::ast::{self, ContractKind, Denomination, FunctionKind, Mutability};
use ferrosol_target::{Opcode, U256, keccak256};
use smallvec::{SmallVec, smallvec};

use super::next::NextIn;
use super::operand::CallTarget;
use super::{Checker, Operand, Use};
use crate::constant::looks_like_address;
use crate::hir::{ExprKind, FunctionRef, VariableKind};
use crate::names::{Symbol, Symbols};
use crate::suggestions::NameList;
use crate::ty::{Callable, CallableKind, Location, Magic, Ty, TyKind};

impl<'a> Checker<'_, 'a> {
    pub(super) fn read(&mut self, expr: &'a ast::Expr<'a>) -> Operand<'a> {
        self.expr(expr, Use::Read)
    }

    pub(super) fn expr(&mut self, expr: &'a ast::Expr<'a>, usage: Use<'_, 'a>) -> Operand<'a> {
        let mut operand = with_stack(|| self.expr_kind(expr, usage));
        match usage {
            Use::Call(given, written) => _ = self.site(given, written, &[operand]),
            _ if operand.generic.is_none() => {}
            Use::Qualify if matches!(*operand.ty(), TyKind::TypeOf(_)) => {}
            _ => operand = self.next_uncalled_generic(operand, usage.expected()),
        }
        self.annotate_expr(expr, &operand, usage);
        operand
    }

    fn expr_kind(&mut self, expr: &'a ast::Expr<'a>, usage: Use<'_, 'a>) -> Operand<'a> {
        let span = expr.span;
        let types = &self.declarations.types;
        match expr.kind {
            ast::ExprKind::Ident(name) => self.identifier(span, name, usage),
            ast::ExprKind::Bool(value) => self.word(span, Ty::BOOL, U256::from(value)),
            ast::ExprKind::Number { text, unit } => self.number(span, text, unit),
            ast::ExprKind::String { bytes, kind } => {
                if kind == ast::StringKind::Unicode && str::from_utf8(bytes).is_err() {
                    self.report.syntax_error(
                        code::INVALID_UTF8_LITERAL,
                        span,
                        "This is not valid UTF-8.",
                    );
                }
                Operand::new(
                    span,
                    types.intern(TyKind::StringLiteral(bytes)),
                    ExprKind::Literal(bytes),
                )
                .constant_if(true)
            }
            ast::ExprKind::Type(name) => {
                let ty =
                    types.with_location(self.type_name(name), Location::Storage { pointer: true });
                self.type_operand(span, ty)
            }
            ast::ExprKind::Tuple([Some(inner)]) => match usage {
                Use::Write => Operand {
                    written: span,
                    is_assignable: true,
                    ..self.place(inner)
                },
                _ => {
                    if self.position.announced == Some(span) {
                        self.position.announced = Some(inner.span);
                    }
                    let operand = self.expr(inner, usage.passed_on());
                    if operand.ty() == Ty::UNIT {
                        self.report.type_error(
                            code::TUPLE_COMPONENT_WITHOUT_VALUE,
                            inner.span,
                            "This has no value to put in parentheses.",
                        );
                    }
                    Operand {
                        written: span,
                        ..operand
                    }
                }
            },
            ast::ExprKind::Tuple(components) => self.tuple(span, components, usage),
            ast::ExprKind::Array(elements) => self.array_literal(span, elements, usage),
            ast::ExprKind::Unary { op, operand } => self.unary(span, op, operand),
            ast::ExprKind::Binary { op, left, right } => self.binary(expr, op, left, right),
            ast::ExprKind::Assign { op, target, value } => self.assignment(span, op, target, value),
            ast::ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => self.conditional(span, condition, [then, otherwise], usage),
            ast::ExprKind::Call {
                callee,
                arguments,
                names,
            } => self.call(span, callee, arguments, names, usage.expected()),
            ast::ExprKind::CallOptions {
                callee,
                values,
                names,
            } => self.call_options(span, callee, values, names, usage),
            ast::ExprKind::New(name) => self.creation(span, name),
            ast::ExprKind::Member { object, member } => {
                self.member(span, object, member.text, usage)
            }
            ast::ExprKind::Index { base, index } => self.index(span, base, index, usage),
            ast::ExprKind::Slice { base, start, end } => self.range(span, base, [start, end]),
            ast::ExprKind::Instance { generic, arguments } => {
                self.next_instance_expr(span, generic, arguments, usage)
            }
            ast::ExprKind::Suffixed { literal, suffix } => {
                self.next_suffixed_literal(span, literal, suffix)
            }
            ast::ExprKind::Comptime(inner) => self.next_comptime(span, inner, usage),
            ast::ExprKind::Lambda(function) => self.next_lambda(span, function),
        }
    }

    /// An expression that names a type.
    pub(super) fn type_operand(&self, span: Span, ty: Ty<'a>) -> Operand<'a> {
        if ty.is_error() {
            Operand::error(span)
        } else {
            Operand::inert(span, self.declarations.types.intern(TyKind::TypeOf(ty)))
                .constant_if(true)
        }
    }

    /// A number computed from literals.
    pub(super) fn rational(&self, span: Span, ty: Ty<'a>) -> Operand<'a> {
        ty.rational()
            .and_then(|value| value.to_word())
            .map_or(Operand::inert(span, ty).constant_if(true), |word| {
                self.word(span, ty, word)
            })
    }

    fn number(&mut self, span: Span, text: &str, unit: Option<Denomination>) -> Operand<'a> {
        let is_hex = text.starts_with("0x");
        if text.contains('_') {
            let faults = [
                (code::NUMBER_TRAILING_UNDERSCORE, text.ends_with('_')),
                (code::NUMBER_DOUBLE_UNDERSCORE, text.contains("__")),
                (code::NUMBER_UNDERSCORE_AFTER_POINT, text.contains("._")),
                (code::NUMBER_UNDERSCORE_BEFORE_POINT, text.contains("_.")),
            ];
            let in_exponent = [
                (
                    code::NUMBER_UNDERSCORE_BEFORE_EXPONENT,
                    !is_hex && text.contains("_e"),
                ),
                (
                    code::NUMBER_UNDERSCORE_STARTS_EXPONENT,
                    !is_hex && text.contains("e_"),
                ),
            ];
            for (code, _) in faults
                .into_iter()
                .chain(in_exponent)
                .filter(|fault| fault.1)
            {
                self.report
                    .syntax_error(code, span, "An underscore goes between two digits.");
            }
        }
        if looks_like_address(text, unit) {
            return self.address(span, &text[2..].replace('_', ""));
        }
        if is_hex && unit.is_some() {
            return self.give_up(
                code::HEX_NUMBER_WITH_UNIT,
                span,
                "A hexadecimal number takes no unit. Multiply by `1` of the unit.",
            );
        }
        if unit == Some(Denomination::Years) {
            self.report.type_error(
                code::YEARS_REMOVED,
                span,
                "Years differ in length. Use `days`.",
            );
        }
        match self.declarations.types.number_literal(text, unit) {
            Some(ty) => self.rational(span, ty),
            None => self.give_up(code::INVALID_NUMBER_LITERAL, span, "This number is too large or too precise. A literal has at most 10,000 digits, and an exponent scales it to at most 4096 bits."),
        }
    }

    /// An address has 40 digits, in the case that its hash dictates (EIP-55).
    fn address(&mut self, span: Span, digits: &str) -> Operand<'a> {
        let lower = digits.to_ascii_lowercase();
        let hash = keccak256(&lower);
        let cased = |(index, digit): (usize, char)| {
            if hash[index / 2] << (4 * (index % 2)) >= 0x80 {
                digit.to_ascii_uppercase()
            } else {
                digit
            }
        };
        let checksummed: String = lower.chars().enumerate().map(cased).collect();
        if digits.len() != 40 || digits != checksummed {
            let advice = if digits.len() == 40 {
                format!("Its checksummed form is 0x{checksummed}.")
            } else {
                "An address has 40 digits.".to_owned()
            };
            let message = format!(
                "This looks like an address. {advice} If it is a number, put `00` before its digits."
            );
            self.report
                .syntax_error(code::INVALID_ADDRESS_LITERAL, span, message)
                .during(Phase::TypeCheck);
        }
        self.word(
            span,
            Ty::ADDRESS,
            U256::from_str_radix(digits, 16).unwrap_or_default(),
        )
    }

    /// All that a bare name can mean here, apart from `this` and `super`.
    pub(super) fn lookup(&self, name: &str) -> Symbols<'a> {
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

    pub(super) fn undeclared(&mut self, name: &str, span: Span) -> Operand<'a> {
        let scope = self.name_scope();
        let message = format!("`{name}` is not declared, or not visible here.");
        let entry = self
            .report
            .declaration_error(code::UNDECLARED, span, message)
            .during(Phase::ResolveNames);
        entry.suggest_later(name, NameList::InScope(scope), self.locals.names());
        Operand::error(span)
    }

    fn identifier(&mut self, span: Span, name: &'a str, usage: Use<'_, 'a>) -> Operand<'a> {
        let declarations = self.declarations;
        let symbols = self.lookup(name);
        let operand = match (&symbols[..], name, self.scope.contract) {
            _ if self.next_forbid_capture(span, name) => return Operand::error(span),
            ([], "builtin", _) if self.next_applies(NextIn::ThisFile) => {
                return Operand::inert(
                    span,
                    declarations.types.intern(TyKind::Magic(Magic::Builtins)),
                );
            }
            ([], "this", Some(id)) => {
                self.accesses.push((Mutability::View, span));
                return Operand::new(
                    span,
                    declarations.types.intern(TyKind::Contract(id)),
                    ExprKind::Environment(Opcode::Address),
                );
            }
            ([], "super", Some(id)) if !declarations.names_library(id) => {
                return self
                    .type_operand(span, declarations.types.intern(TyKind::Super(id)))
                    .constant_if(false);
            }
            ([], ..) => return self.undeclared(name, span),
            (&[Symbol::Builtin(_)], "now" | "sha3" | "suicide" | "selfdestruct", _) => {
                match name {
                    "now" => {
                        _ = self.report.type_error(
                            code::NOW_REMOVED,
                            span,
                            "`now` is gone. Use `block.timestamp`.",
                        )
                    }
                    "sha3" => {
                        _ = self.report.type_error(
                            code::SHA3_REMOVED,
                            span,
                            "`sha3` is gone. Use `keccak256`.",
                        )
                    }
                    "suicide" => {
                        _ = self.report.type_error(
                            code::SUICIDE_REMOVED,
                            span,
                            "`suicide` is gone. Use `selfdestruct`.",
                        )
                    }
                    _ if self.since(18) => _ = self.report.warning(
                        code::SELFDESTRUCT_DEPRECATED,
                        span,
                        "`selfdestruct` is deprecated, and since Cancun rarely deletes anything.",
                    ),
                    _ => {}
                }
                self.named(span, symbols[0], true)
            }
            (&[symbol], ..) => self.named(span, symbol, true),
            _ => self.overloaded(span, name, &symbols, usage),
        };
        if let ExprKind::Variable(id) = operand.expr.kind
            && operand.is_constant
        {
            self.uses.bare_constants.push(id);
        }
        self.note_use(&operand, usage);
        operand
    }

    pub(super) fn distinct_overloads(&self, symbols: &[Symbol<'a>]) -> SmallVec<[Symbol<'a>; 4]> {
        let declarations = self.declarations;
        let parameters = |symbol| match symbol {
            Symbol::Function(id) => Some(declarations.functions[id].parameters),
            Symbol::Event(id) => Some(declarations.events[id].parameters),
            _ => None,
        };
        // An override comes before what it overrides, and hides it.
        let hides = |a, b| {
            parameters(a)
                .zip(parameters(b))
                .is_some_and(|(a, b)| a == b)
        };
        let distinct = symbols.iter().enumerate().filter(|&(index, &symbol)| {
            !symbols[..index].iter().any(|&other| hides(other, symbol))
        });
        distinct.map(|(_, &symbol)| symbol).collect()
    }

    fn overloaded(
        &mut self,
        span: Span,
        name: &str,
        symbols: &[Symbol<'a>],
        usage: Use<'_, 'a>,
    ) -> Operand<'a> {
        let mut candidates = self.distinct_overloads(symbols);
        let is_call = match usage {
            _ if candidates.len() == 1 => false,
            Use::Call(given, written) => {
                // The overloads guide the check of the arguments, unless those are checked already.
                let mut callees = Vec::new();
                if given.operands.get().is_none() {
                    callees.extend(
                        candidates
                            .iter()
                            .map(|&symbol| self.named(span, symbol, true)),
                    );
                }
                let site = self.site(given, written, &callees);
                candidates.retain(|symbol| self.accepts(&self.named(span, *symbol, true), site));
                if site
                    .operands
                    .iter()
                    .any(|argument| argument.ty().is_error())
                {
                    return Operand::error(span);
                }
                true
            }
            _ => {
                candidates.retain(|symbol| matches!(symbol, Symbol::Variable(_)));
                false
            }
        };

        match candidates[..] {
            [symbol] => self.named(span, symbol, true),
            [] if is_call => {
                let message = format!("No `{name}` takes these arguments.");
                self.give_up(code::NO_MATCHING_OVERLOAD, span, message)
            }
            [] => {
                let message = format!("`{name}` is overloaded, so it must be called.");
                self.give_up(code::NO_MATCHING_VARIABLE, span, message)
            }
            _ => {
                let code = if is_call {
                    code::AMBIGUOUS_OVERLOAD
                } else {
                    code::AMBIGUOUS_VARIABLE
                };
                let message =
                    format!("More than one `{name}` fits. Convert the arguments to choose.");
                self.give_up(code, span, message)
            }
        }
    }

    /// A declaration as an expression. Only a bare name reaches an override.
    pub(super) fn named(&self, span: Span, symbol: Symbol<'a>, is_bare: bool) -> Operand<'a> {
        let declarations = self.declarations;
        let types = &self.declarations.types;
        let special = |kind, parameters, returns, mutability| {
            Operand::inert(
                span,
                types.callable(Callable::new(kind, parameters, returns, mutability)),
            )
        };
        let operand = match symbol {
            Symbol::Local(id) => {
                let local = self.locals.all[id];
                Operand {
                    is_assignable: !local.syntax.is_comptime,
                    ..Operand::new(span, local.ty, ExprKind::Local(id))
                }
            }
            Symbol::Variable(id) => {
                let is_constant = declarations.variables[id].kind == VariableKind::Constant;
                Operand {
                    is_constant,
                    is_assignable: !is_constant,
                    ..Operand::new(span, declarations.variables[id].ty, ExprKind::Variable(id))
                }
            }
            Symbol::Function(id) => {
                let function = &declarations.functions[id];
                if function.kind == FunctionKind::Modifier {
                    Operand::inert(span, types.intern(TyKind::Modifier(function.parameters)))
                } else {
                    self.internal_function(
                        span,
                        if is_bare && function.is_virtual {
                            FunctionRef::Virtual(id)
                        } else {
                            FunctionRef::Static(id)
                        },
                        id,
                    )
                }
            }
            Symbol::Event(id) => special(
                CallableKind::Event(id),
                declarations.events[id].parameters,
                &[],
                Mutability::NonPayable,
            ),
            Symbol::Error(id) => {
                let returns = self.slice(&[types.intern(TyKind::Magic(Magic::Error))]);
                special(
                    CallableKind::Error(id),
                    declarations.errors[id].parameters,
                    returns,
                    Mutability::Pure,
                )
            }
            Symbol::Module(file, _) => {
                Operand::inert(span, types.intern(TyKind::Module(file))).constant_if(true)
            }
            Symbol::Builtin(ty) => Operand::inert(span, ty).constant_if(ty.callable().is_some()),
            Symbol::Trait(id) => Operand {
                generic: self.next_generic(declarations.traits[id].type_parameters),
                ..self.type_operand(span, types.intern(TyKind::Trait(id)))
            },
            _ => {
                let parameters = symbol
                    .definition()
                    .map(|definition| self.parameters_of(definition))
                    .filter(|all| !all.is_empty());
                Operand {
                    generic: parameters.and_then(|all| self.next_generic(all)),
                    ..self.type_operand(span, self.declared_type(symbol).unwrap_or(Ty::ERROR))
                }
            }
        };
        Operand {
            symbol: Some(symbol),
            ..operand
        }
    }

    pub(super) fn internal_function(
        &self,
        span: Span,
        named: FunctionRef,
        id: crate::hir::FunctionId,
    ) -> Operand<'a> {
        let function = &self.declarations.functions[id];
        let mutability = function.mutability.min(Mutability::NonPayable);
        let ty = self.declarations.types.callable(Callable::new(
            CallableKind::Internal,
            function.parameters,
            function.returns,
            mutability,
        ));
        Operand {
            symbol: Some(Symbol::Function(id)),
            target: CallTarget {
                function: Some(named),
                ..CallTarget::default()
            },
            generic: function
                .is_generic()
                .then(|| self.next_generic(function.type_parameters))
                .flatten(),
            ..Operand::new(span, ty, ExprKind::InternalFunction(named))
        }
    }

    /// Records what naming a declaration means for the code around it.
    pub(super) fn note_use(&mut self, operand: &Operand<'a>, usage: Use<'_, 'a>) {
        let is_written = matches!(usage, Use::Write);
        match operand.expr.kind {
            ExprKind::Local(id) => {
                self.locals.is_used[id] = true;
                self.locals.writes[id] += u32::from(is_written);
            }
            ExprKind::InternalFunction(named) => {
                if !matches!(named, FunctionRef::Static(_)) {
                    self.uses.overridable.push((named, operand.span()));
                }
                if !matches!(usage, Use::Call(..)) {
                    self.uses.pointers.push(named);
                }
            }
            // An attached function that is not called counts as reached.
            _ if let Some(named) = operand.target.function
                && operand.generic.is_none()
                && !matches!(usage, Use::Call(..)) =>
            {
                self.uses.pointers.push(named);
            }
            ExprKind::Variable(id) => {
                self.uses.variables.push(id);
                let variable = &self.declarations.variables[id];
                let is_literal = || variable.syntax.value.is_some_and(is_literal_arithmetic);
                match variable.kind {
                    VariableKind::Constant => {}
                    VariableKind::Immutable if is_written => self.assign_immutable(operand.span()),
                    VariableKind::Immutable if is_literal() => {}
                    _ => self.touch_state(operand.span(), usage),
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

    pub(super) fn touch_state(&mut self, span: Span, usage: Use) {
        self.accesses.push((
            if let Use::Write = usage {
                Mutability::NonPayable
            } else {
                Mutability::View
            },
            span,
        ));
    }

    fn assign_immutable(&mut self, span: Span) {
        if self
            .function
            .is_some_and(|id| self.declarations.functions[id].kind != FunctionKind::Constructor)
        {
            let message =
                "An immutable is assigned only where it is declared, or directly in a constructor.";
            self.report
                .type_error(code::IMMUTABLE_ASSIGNED, span, message)
                .during(Phase::Immutables);
        }
    }

    /// Checks an expression that is written to.
    pub(super) fn place(&mut self, expr: &'a ast::Expr<'a>) -> Operand<'a> {
        let operand = self.expr(expr, Use::Write);
        if operand.is_assignable {
            self.next_note_write(&operand.expr);
            return operand;
        }
        let in_calldata =
            |object: &crate::hir::Expr| object.ty.location() == Some(Location::Calldata);
        let (code, message) = match operand.expr.kind {
            _ if let Some(error) = self.next_lvalue_error(&operand.expr) => error,
            ExprKind::Variable(_) => (code::CONSTANT_ASSIGNED, "A constant cannot change."),
            ExprKind::Index { base, .. } if matches!(*base.ty, TyKind::FixedBytes(_)) => (
                code::FIXED_BYTES_ELEMENT_ASSIGNED,
                "Single bytes of a `bytesN` cannot be assigned.",
            ),
            ExprKind::Index { base, .. } if in_calldata(base) => {
                (code::CALLDATA_ARRAY_ASSIGNED, "Calldata is read-only.")
            }
            ExprKind::Field { object, .. } if in_calldata(object) => {
                (code::CALLDATA_STRUCT_ASSIGNED, "Calldata is read-only.")
            }
            ExprKind::Property { object, .. } if object.ty.element().is_some() => (
                code::LENGTH_ASSIGNED,
                "The length is read-only. Use `push` and `pop` on storage arrays.",
            ),
            _ => (
                code::NOT_AN_LVALUE,
                "This is not something that can be assigned.",
            ),
        };
        self.report.type_error(code, expr.span, message);
        operand
    }

    /// A place that must be more than a call of `[]=`.
    pub(super) fn whole_place(&mut self, expr: &'a ast::Expr<'a>) -> Operand<'a> {
        let place = self.place(expr);
        self.next_forbid_subscript(expr.span, place)
    }

    fn tuple(
        &mut self,
        span: Span,
        components: &'a [Option<&'a ast::Expr<'a>>],
        usage: Use<'_, 'a>,
    ) -> Operand<'a> {
        let mut operands: SmallVec<[Option<Operand>; 4]> = SmallVec::new();
        let expected = usage.expected().map(Ty::components).unwrap_or_default();
        for (index, &component) in components.iter().enumerate() {
            operands.push(match (component, usage) {
                (_, Use::Write) => component.map(|component| self.whole_place(component)),
                (Some(component), _) => {
                    Some(self.component(component, false, expected.get(index).copied().flatten()))
                }
                (None, _) => {
                    return self.give_up(
                        code::EMPTY_TUPLE_COMPONENT,
                        span,
                        "Only the left side of an assignment can leave components out.",
                    );
                }
            });
        }
        let types: SmallVec<[_; 4]> = operands
            .iter()
            .map(|operand| operand.map(|it| it.ty()))
            .collect();
        let exprs: SmallVec<[_; 4]> = operands
            .iter()
            .map(|operand| operand.map(|it| self.alloc(it.expr)))
            .collect();
        let is_assignable = matches!(usage, Use::Write);
        Operand {
            is_constant: !is_assignable
                && operands.iter().flatten().all(|operand| operand.is_constant),
            is_assignable,
            ..Operand::new(
                span,
                self.declarations.types.tuple(&types),
                ExprKind::Tuple(self.slice(&exprs)),
            )
        }
    }

    fn component(
        &mut self,
        expr: &'a ast::Expr<'a>,
        in_array: bool,
        expected: Option<Ty<'a>>,
    ) -> Operand<'a> {
        let operand = self.expr(expr, expected.map_or(Use::Read, Use::Expect));
        if operand.ty() == Ty::UNIT && in_array {
            return self.give_up(
                code::ARRAY_ELEMENT_WITHOUT_VALUE,
                expr.span,
                "This has no value to put in an array.",
            );
        } else if operand.ty() == Ty::UNIT {
            self.report.type_error(
                code::TUPLE_COMPONENT_WITHOUT_VALUE,
                expr.span,
                "This has no value to put in a tuple.",
            );
        } else if operand.ty().rational().is_some()
            && self.declarations.mobile_type(operand.ty()).is_none()
        {
            return self.give_up(
                code::TUPLE_NUMBER_WITHOUT_TYPE,
                expr.span,
                "No type holds this number.",
            );
        }
        operand
    }

    fn array_literal(
        &mut self,
        span: Span,
        elements: &'a [ast::Expr<'a>],
        usage: Use<'_, 'a>,
    ) -> Operand<'a> {
        let declarations = self.declarations;
        if let Use::Write = usage {
            return self.give_up(
                code::ARRAY_LITERAL_ASSIGNED,
                span,
                "An array literal cannot be assigned. Use a tuple.",
            );
        }
        let expected = usage.expected().and_then(|ty| {
            if let TyKind::Array {
                element, length, ..
            } = *ty
            {
                Some((ty, element, length))
            } else {
                None
            }
        });
        let operands: Vec<Operand> = elements
            .iter()
            .map(|element| self.component(element, true, expected.map(|it| it.1)))
            .collect();
        // On its way into code, a literal takes the type that it is to have there.
        if let Some((ty, element, length)) = expected.filter(|it| it.0.is_in_code())
            && length.is_none_or(|length| length == U256::from(operands.len()))
        {
            let element = declarations.types.with_location(element, Location::Memory);
            let exprs: Vec<_> = operands
                .iter()
                .map(|operand| self.coerce(operand, element, code::NOT_IMPLICITLY_CONVERTIBLE))
                .collect();
            return Operand::new(
                span,
                declarations.types.with_location(ty, Location::Memory),
                ExprKind::Array(self.slice(&exprs)),
            );
        }
        if let Some(unfit) = operands
            .iter()
            .find(|it| declarations.mobile_type(it.ty()).is_none())
        {
            return self.give_up(
                code::ARRAY_ELEMENT_WITHOUT_TYPE,
                unfit.span(),
                "This is not a value that an array can hold.",
            );
        }
        let first = operands
            .first()
            .and_then(|first| declarations.mobile_type(first.ty()));
        let common = operands.iter().skip(1).fold(first, |common, next| {
            declarations.common_type(common?, next.ty())
        });
        let element = match common {
            Some(ty) if ty.is_error() => return Operand::error(span),
            None => {
                return self.give_up(
                    code::ARRAY_WITHOUT_COMMON_TYPE,
                    span,
                    "The elements have no common type. Convert the first to the type that is meant.",
                );
            }
            Some(ty) if self.next_forbid_linear(span, ty, "be in an array") => {
                return Operand::error(span);
            }
            Some(ty) if !ty.is_nameable() => {
                return self.give_up(
                    code::UNNAMEABLE_ARRAY_ELEMENT,
                    span,
                    "An array cannot hold this type.",
                );
            }
            Some(ty) if declarations.contains_mapping(ty) => {
                return self.give_up(
                    code::MAPPING_IN_ARRAY_LITERAL,
                    span,
                    "A type with a mapping can only be in storage.",
                );
            }
            Some(ty) => declarations.types.with_location(ty, Location::Memory),
        };
        let exprs: Vec<_> = operands
            .iter()
            .map(|operand| self.convert(operand.expr, element))
            .collect();
        let ty = declarations
            .types
            .array(element, Some(U256::from(exprs.len())), Location::Memory);
        Operand::new(span, ty, ExprKind::Array(self.slice(&exprs)))
            .constant_if(operands.iter().all(|it| it.is_constant))
    }

    fn creation(&mut self, span: Span, name: &'a ast::TypeName<'a>) -> Operand<'a> {
        let declarations = self.declarations;
        let ty = self.type_name(name);
        self.check_lengths(name);
        let callable = match *ty {
            TyKind::Error => return Operand::error(span),
            TyKind::Contract(id) => {
                let contract = &declarations.contracts[id];
                if contract.kind == ContractKind::Interface {
                    return self.give_up(
                        code::NEW_INTERFACE,
                        span,
                        "An interface has no code to deploy.",
                    );
                } else if contract.syntax.is_abstract {
                    self.report.type_error(
                        code::NEW_ABSTRACT_CONTRACT,
                        span,
                        "An abstract contract cannot be deployed.",
                    );
                }
                self.uses.contracts.push((id, span));
                let mutability = contract.constructor.map_or(Mutability::NonPayable, |id| {
                    declarations.functions[id].mutability
                });
                Callable::new(
                    CallableKind::Creation(id),
                    declarations.constructor_parameters(id),
                    self.slice(&[ty]),
                    mutability.max(Mutability::NonPayable),
                )
            }
            _ if ty.element().is_some() => {
                if declarations.contains_mapping(ty) {
                    return self.give_up(
                        code::NEW_ARRAY_WITH_MAPPING,
                        name.span,
                        "A type with a mapping can only be in storage.",
                    );
                } else if !ty.is_dynamically_sized() {
                    self.report.type_error(
                        code::NEW_FIXED_ARRAY,
                        name.span,
                        "The length goes in parentheses: `new T[](n)`.",
                    );
                }
                let returns = self.slice(&[declarations.place(ty, Location::Memory)]);
                self.next_check_type(name.span, returns[0]);
                Callable::new(
                    CallableKind::NewArray,
                    self.slice(&[Ty::UINT256]),
                    returns,
                    Mutability::Pure,
                )
            }
            _ if matches!(name.kind, ast::TypeNameKind::Named(_)) => {
                return self.give_up(
                    code::NEW_NON_CONTRACT,
                    span,
                    "`new` takes a contract or an array type.",
                );
            }
            _ => {
                return self.give_up(
                    code::NEW_INVALID_TYPE,
                    span,
                    "`new` takes a contract or an array type.",
                );
            }
        };
        Operand::inert(span, declarations.types.callable(callable))
            .constant_if(callable.kind == CallableKind::NewArray)
    }
}

/// Whether an expression is made of number literals alone.
pub(super) fn is_literal_arithmetic(expr: &ast::Expr) -> bool {
    match expr.kind {
        ast::ExprKind::Number { text, unit } => !looks_like_address(text, unit),
        ast::ExprKind::Unary { operand: inner, .. } | ast::ExprKind::Tuple(&[Some(inner)]) => {
            is_literal_arithmetic(inner)
        }
        ast::ExprKind::Binary { op, left, right } => {
            !crate::ty::is_comparison(op)
                && is_literal_arithmetic(left)
                && is_literal_arithmetic(right)
        }
        _ => false,
    }
}
