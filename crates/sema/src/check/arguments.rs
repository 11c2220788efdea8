//! Matches the arguments of a call to the parameters of its callee, and converts them.

use ferrosol_source::{ErrorCode, Span, code};
use ferrosol_syntax::ast::{self, Ident, Mutability};
use smallvec::SmallVec;

use super::next::NextIn;
use super::usage::{CallInputs, CheckedArguments, LazyArguments};
use super::{Checker, ExprUsage, TypedOperand};
use crate::hir::{Arguments, Builtin, Expr};
use crate::names::Symbol;
use crate::ty::{Callable, CallableKind, DataLocation, Ty, TyKind};

/// The codes that solc gives for wrong arguments, which depend on the kind of callee.
#[derive(Clone, Copy)]
pub(super) struct ArgumentCodes {
    pub wrong_count: ErrorCode,
    pub wrong_type: ErrorCode,
}

impl ArgumentCodes {
    /// Returns the codes for a call of `callee` with `count` arguments.
    fn for_call(callee: &TypedOperand, kind: CallableKind, count: usize) -> Self {
        let wrong_count = match kind {
            CallableKind::LowLevel(_) if count == 0 => code::LOW_LEVEL_CALL_WITHOUT_ARGUMENT,
            CallableKind::LowLevel(_) => code::LOW_LEVEL_CALL_ARGUMENT_COUNT,
            _ if is_hash(kind) => code::HASH_ARGUMENT_COUNT,
            _ if matches!(callee.symbol, Some(Symbol::Struct(_))) => code::STRUCT_ARGUMENT_COUNT,
            _ => code::ARGUMENT_COUNT,
        };
        let wrong_type = match kind {
            CallableKind::LowLevel(_) => code::LOW_LEVEL_CALL_ARGUMENT_TYPE,
            _ if is_hash(kind) => code::HASH_ARGUMENT_TYPE,
            _ => code::ARGUMENT_TYPE,
        };
        ArgumentCodes {
            wrong_count,
            wrong_type,
        }
    }
}

impl<'a> Checker<'_, 'a> {
    /// Checks the callee and the arguments of a call. In `next` the callee comes first, so that its
    /// parameters give the arguments their expected types.
    pub(super) fn check_callee_and_arguments(
        &mut self,
        callee: &'a ast::Expr<'a>,
        syntax: &'a [ast::Expr<'a>],
        names: &'a [Ident<'a>],
        expected: Option<Ty<'a>>,
    ) -> (TypedOperand<'a>, CheckedArguments<'a>) {
        let is_require = matches!(callee.kind, ast::ExprKind::Ident("require"));
        let given = LazyArguments {
            syntax,
            names,
            expected,
            is_require,
            operands: Default::default(),
        };
        // solc checks the arguments first.
        if !self.next_applies(NextIn::ThisFile) {
            self.call_site(&given, &[], &[]);
        }
        (
            self.check_expr(callee, ExprUsage::Call(&given, &[])),
            given.operands.into_inner().unwrap_or_default(),
        )
    }

    /// Checks the arguments of a call of one of `candidates`, unless they are checked already. An
    /// argument is expected to have a type only if all candidates agree on it.
    pub(super) fn call_site<'g>(
        &mut self,
        given: &'g LazyArguments<'a>,
        written: &'a [Ty<'a>],
        candidates: &[TypedOperand<'a>],
    ) -> CallInputs<'g, 'a> {
        let empty = CallInputs {
            operands: &[],
            names: given.names,
            expected: given.expected,
            written,
        };
        let operands = given.operands.get_or_init(|| {
            let mut operands = CheckedArguments::with_capacity(given.syntax.len());
            for (index, argument) in given.syntax.iter().enumerate() {
                let site = CallInputs {
                    operands: &operands,
                    ..empty
                };
                let mut wanted = candidates.iter().filter_map(|candidate| {
                    self.next_expected_argument_type(candidate, site, given.syntax.len())
                });
                let usage = wanted
                    .next()
                    .filter(|&first| wanted.all(|other| other == first))
                    .flatten()
                    .map_or(ExprUsage::Read, ExprUsage::Expect);
                self.body.permitted_error_call =
                    (given.is_require && index == 1).then_some(argument.span);
                operands.push(self.check_expr(argument, usage));
            }
            operands
        });
        CallInputs { operands, ..empty }
    }

    /// Returns the index of the parameter that receives the argument written at position `place`.
    /// Returns `None` if the argument has a name that no parameter has.
    pub(super) fn parameter_index(
        &self,
        callee: &TypedOperand<'a>,
        callable: Callable<'a>,
        names: &[Ident],
        place: usize,
    ) -> Option<usize> {
        names.get(place).map_or(Some(place), |name| {
            self.parameter_names(callee, callable)
                .iter()
                .position(|&parameter| parameter == name.text)
        })
    }

    /// Returns the signature of `S(..)`, which takes the fields and returns the struct in memory.
    pub(super) fn struct_constructor(&self, id: crate::hir::StructId) -> Callable<'a> {
        let types = &self.declarations.types;
        let fields = self.arena.alloc_slice_fill_iter(
            self.declarations
                .fields(id)
                .iter()
                .map(|&field| types.read_from(field, DataLocation::Memory)),
        );
        Callable::new(
            CallableKind::Internal,
            fields,
            self.alloc_slice(&[types.intern(TyKind::Struct(id, DataLocation::Memory))]),
            Mutability::Pure,
        )
    }

    /// Returns the names that named arguments can use. The receiver of an attached function has
    /// none.
    fn parameter_names(&self, callee: &TypedOperand<'a>, callable: Callable<'a>) -> Vec<&'a str> {
        let declarations = self.declarations;
        let variables = match (callee.symbol, callable.kind) {
            (_, CallableKind::Creation(id)) => declarations.contracts[id]
                .constructor
                .map_or(&[][..], |id| {
                    declarations.functions[id].syntax.parameters.variables
                }),
            (Some(Symbol::Function(id)), _) => {
                declarations.functions[id].syntax.parameters.variables
            }
            (Some(Symbol::Event(id)), _) => declarations.events[id].syntax.parameters.variables,
            (Some(Symbol::Error(id)), _) => declarations.errors[id].syntax.parameters.variables,
            (Some(Symbol::Struct(id)), _) => declarations.structs[id].syntax.fields,
            (Some(Symbol::Enum(id)), CallableKind::Variant(tag)) => {
                declarations.enums[id].syntax.variants[usize::from(tag)].fields
            }
            (Some(Symbol::Variable(id)), CallableKind::External) => {
                return declarations.getter_parameter_names(id);
            }
            _ => &[],
        };
        variables
            .iter()
            .skip(usize::from(callable.attached))
            .map(ast::Variable::name_text)
            .collect()
    }

    /// Whether a call with these arguments could mean `candidate`.
    pub(super) fn accepts_arguments(
        &self,
        candidate: &TypedOperand<'a>,
        site: CallInputs<'_, 'a>,
    ) -> bool {
        let Some(callable) = self.next_signature_at(candidate, site) else {
            return false;
        };
        let parameters = callable.open_parameters();
        let fits = |(place, operand): (usize, &TypedOperand<'a>)| {
            self.parameter_index(candidate, callable, site.names, place)
                .is_some_and(|index| {
                    self.declarations
                        .converts_implicitly(operand.ty(), parameters[index])
                })
        };
        site.operands.len() == parameters.len() && site.operands.iter().enumerate().all(fits)
    }

    /// Returns the index in `known` of each argument's name, or `None` after an error.
    fn match_named_arguments(
        &mut self,
        span: Span,
        known: &[&str],
        operands: &[TypedOperand<'a>],
        names: &[Ident],
    ) -> Option<Vec<u32>> {
        let mut has_duplicate = false;
        for (index, name) in names.iter().enumerate() {
            if names[index + 1..]
                .iter()
                .any(|other| other.text == name.text)
            {
                let message = format!("`{}` is given twice.", name.text);
                self.report.type_error(
                    code::DUPLICATE_NAMED_ARGUMENT,
                    operands[index].span(),
                    message,
                );
                has_duplicate = true;
            }
        }
        if has_duplicate {
            return None;
        }

        let mut order = Vec::with_capacity(names.len());
        for name in names {
            match known.iter().position(|&parameter| parameter == name.text) {
                Some(index) => order.push(index as u32),
                None => {
                    let message = format!("There is no parameter `{}`.", name.text);
                    self.report
                        .type_error(code::UNKNOWN_NAMED_ARGUMENT, span, message)
                        .suggest(name.text, known.iter().copied());
                }
            }
        }
        (order.len() == names.len()).then_some(order)
    }

    /// Matches arguments to parameters and converts them. Returns `None` if they cannot be matched.
    pub(super) fn bind_arguments(
        &mut self,
        span: Span,
        callee: &TypedOperand<'a>,
        callable: Callable<'a>,
        operands: &[TypedOperand<'a>],
        names: &[Ident],
    ) -> Option<Arguments<'a>> {
        let codes = ArgumentCodes::for_call(callee, callable.kind, operands.len());
        let parameter_count = callable.open_parameters().len();
        if operands.len() != parameter_count {
            self.report_argument_count(codes, span, parameter_count, operands.len());
            return None;
        }
        if callable.kind == CallableKind::Builtin(Builtin::Erc7201) && !is_text(operands[0].ty()) {
            let message = "`erc7201` takes a string.";
            self.report
                .type_error(code::ERC7201_ARGUMENT_TYPE, operands[0].span(), message);
        }

        let mut order = Vec::new();
        if !names.is_empty() {
            let known = self.parameter_names(callee, callable);
            order = self.match_named_arguments(span, &known, operands, names)?;
        }
        let values = self.convert_arguments(callee, callable, operands, &order, codes.wrong_type);
        self.check_results_fit_coder(span, callable);

        if callable.attached && !order.is_empty() {
            // The receiver is written first, and takes the first parameter.
            for index in &mut order {
                *index += 1;
            }
            order.insert(0, 0);
        }
        Some(Arguments {
            values,
            written_order: self.alloc_slice(&order),
            has_receiver: callable.attached,
        })
    }

    /// Converts the receiver and the arguments, and returns them in the order of the parameters.
    /// `order` has the parameter index of each named argument, and is empty for positional ones.
    fn convert_arguments(
        &mut self,
        callee: &TypedOperand<'a>,
        callable: Callable<'a>,
        operands: &[TypedOperand<'a>],
        order: &[u32],
        wrong_type: ErrorCode,
    ) -> &'a [Expr<'a>] {
        let kind = callable.kind;
        let is_encoded = calls_other_contract(kind)
            || matches!(kind, CallableKind::Event(_) | CallableKind::Error(_));
        // These read a reference where it lies, so it needs no copy into memory first.
        let reads_in_place = is_encoded
            || is_hash(kind)
            || matches!(
                kind,
                CallableKind::LowLevel(_)
                    | CallableKind::Builtin(Builtin::Require | Builtin::Revert)
            );
        let in_library = kind == CallableKind::Library;

        let receiver = match callee.target.receiver {
            Some(expr) if callable.attached => {
                Some(TypedOperand::new(expr.span, expr.ty, expr.kind))
            }
            _ => None,
        };
        let by_parameter = (0..operands.len()).map(|index| {
            let position = order
                .iter()
                .position(|&parameter| parameter as usize == index);
            operands[position.unwrap_or(index)]
        });
        let mut values: SmallVec<[Expr; 4]> = SmallVec::new();
        for (operand, &to) in receiver
            .into_iter()
            .chain(by_parameter)
            .zip(callable.parameters)
        {
            let mut value = self.coerce(&operand, to, wrong_type);
            // A receiver is converted at once, before the other arguments are evaluated.
            let is_receiver = receiver.is_some() && values.is_empty();
            if reads_in_place && !is_receiver && !value.ty.is_error() {
                value = self.convert_for_encoding(operand.expr, to);
            }
            values.push(value);
            if is_encoded && self.uses_coder_v1() && !to.fits_coder_v1(in_library) {
                let message = "This type needs ABI coder v2.";
                self.report
                    .type_error(code::ARGUMENT_NEEDS_CODER_V2, operand.span(), message);
            }
        }
        self.alloc_slice(&values)
    }

    /// Reports each result of an external call that this file's ABI coder cannot decode.
    fn check_results_fit_coder(&mut self, span: Span, callable: Callable<'a>) {
        if !calls_other_contract(callable.kind) || !self.uses_coder_v1() {
            return;
        }
        for ty in callable.returns {
            if !ty.fits_coder_v1(callable.kind == CallableKind::Library) {
                let message = "A result of this call needs ABI coder v2.";
                self.report
                    .type_error(code::RESULT_NEEDS_CODER_V2, span, message);
            }
        }
    }

    fn report_argument_count(
        &mut self,
        codes: ArgumentCodes,
        span: Span,
        wanted: usize,
        given: usize,
    ) {
        let message = format!("This takes {wanted} arguments, and is given {given}.");
        self.report.type_error(codes.wrong_count, span, message);
    }

    /// Checks and converts the arguments of a modifier or a base constructor.
    pub(super) fn check_invocation_arguments(
        &mut self,
        call: &ast::Invocation<'a>,
        parameters: &[Ty<'a>],
        codes: ArgumentCodes,
    ) -> &'a [Expr<'a>] {
        let mut operands = Vec::new();
        for (index, argument) in call.arguments.unwrap_or_default().iter().enumerate() {
            let usage = parameters
                .get(index)
                .copied()
                .map_or(ExprUsage::Read, ExprUsage::Expect);
            operands.push(self.check_expr(argument, usage));
        }
        if operands.len() != parameters.len() {
            self.report_argument_count(codes, call.span, parameters.len(), operands.len());
            // Only in an inheritance list does solc go on to check the types.
            if codes.wrong_count != code::BASE_ARGUMENT_COUNT {
                return &[];
            }
        }
        let pairs = operands.iter().zip(parameters);
        let arguments: Vec<_> = pairs
            .map(|(operand, &ty)| self.coerce(operand, ty, codes.wrong_type))
            .collect();
        self.alloc_slice(&arguments)
    }
}

/// Whether a value is a string or a string literal, valid or not.
fn is_text(ty: Ty) -> bool {
    match *ty {
        TyKind::Slice(whole) => is_text(whole),
        TyKind::String(_) | TyKind::StringLiteral(_) | TyKind::Error => true,
        _ => false,
    }
}

fn is_hash(kind: CallableKind) -> bool {
    matches!(
        kind,
        CallableKind::Builtin(Builtin::Keccak256 | Builtin::Sha256 | Builtin::Ripemd160)
    )
}

/// Whether the call ABI-encodes its arguments and sends them to other code.
fn calls_other_contract(kind: CallableKind) -> bool {
    matches!(
        kind,
        CallableKind::External | CallableKind::Library | CallableKind::Creation(_)
    )
}
