//! Matches the arguments of a call to the parameters of its callee, and converts them.

use super::next::NextIn;
use super::usage::{CallSite, LazyArguments, Operands};
use super::{Checker, Operand, Usage};
use crate::hir::{Arguments, Builtin, Expr};
use crate::names::Symbol;
use crate::ty::{Callable, CallableKind, Location, Ty, TyKind};
use ferrosol_source::{Span, code};
use ferrosol_syntax::ast::{self, Ident, Mutability};
use smallvec::SmallVec;

use ferrosol_source::ErrorCode;

/// The codes that solc gives for wrong arguments, which depend on the kind of callee.
#[derive(Clone, Copy)]
pub(super) struct ArgumentCodes {
    pub wrong_count: ErrorCode,
    pub wrong_type: ErrorCode,
}

impl<'a> Checker<'_, 'a> {
    /// Checks both parts of a call. In `next` the callee comes first, so that it can guide
    /// inference.
    pub(super) fn check_callee_and_arguments(
        &mut self,
        callee: &'a ast::Expr<'a>,
        syntax: &'a [ast::Expr<'a>],
        names: &'a [Ident<'a>],
        expected: Option<Ty<'a>>,
    ) -> (Operand<'a>, Operands<'a>) {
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
            self.check_expr(callee, Usage::Call(&given, &[])),
            given.operands.into_inner().unwrap_or_default(),
        )
    }

    /// Checks the arguments of a call of one of `candidates`, unless they are checked already. An
    /// argument is expected to have a type only if all candidates agree on it.
    pub(super) fn call_site<'g>(
        &mut self,
        given: &'g LazyArguments<'a>,
        written: &'a [Ty<'a>],
        candidates: &[Operand<'a>],
    ) -> CallSite<'g, 'a> {
        let empty = CallSite {
            operands: &[],
            names: given.names,
            expected: given.expected,
            written,
        };
        let operands = given.operands.get_or_init(|| {
            let mut operands = Operands::new();
            for (index, argument) in given.syntax.iter().enumerate() {
                let site = CallSite {
                    operands: &operands,
                    ..empty
                };
                let mut wanted = candidates.iter().filter_map(|it| {
                    self.next_expected_argument_type(it, site, given.syntax.len())
                });
                let usage = wanted
                    .next()
                    .filter(|&first| wanted.all(|other| other == first))
                    .flatten()
                    .map_or(Usage::Read, Usage::Expect);
                self.body.permitted_error_call =
                    (given.is_require && index == 1).then_some(argument.span);
                operands.push(self.check_expr(argument, usage));
            }
            operands
        });
        CallSite { operands, ..empty }
    }

    /// The parameter of the argument that is written at `place`.
    pub(super) fn parameter_index(
        &self,
        callee: &Operand<'a>,
        callable: Callable<'a>,
        names: &[Ident],
        place: usize,
    ) -> Option<usize> {
        names.get(place).map_or(Some(place), |name| {
            self.parameter_names(callee, callable)
                .iter()
                .position(|&it| it == name.text)
        })
    }

    pub(super) fn struct_constructor(&self, id: crate::hir::StructId) -> Callable<'a> {
        let types = &self.declarations.types;
        let fields = self.arena.alloc_slice_fill_iter(
            self.declarations
                .fields(id)
                .iter()
                .map(|&field| types.read_from(field, Location::Memory)),
        );
        Callable::new(
            CallableKind::Internal,
            fields,
            self.alloc_slice(&[types.intern(TyKind::Struct(id, Location::Memory))]),
            Mutability::Pure,
        )
    }

    /// The names of the parameters that a call gives arguments to.
    pub(super) fn parameter_names(
        &self,
        callee: &Operand<'a>,
        callable: Callable<'a>,
    ) -> Vec<&'a str> {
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
        candidate: &Operand<'a>,
        site: CallSite<'_, 'a>,
    ) -> bool {
        let Some(callable) = self.next_signature_at(candidate, site) else {
            return false;
        };
        let parameters = callable.open_parameters();
        let fits = |(place, operand): (usize, &Operand<'a>)| {
            self.parameter_index(candidate, callable, site.names, place)
                .is_some_and(|index| {
                    self.declarations
                        .converts_implicitly(operand.ty(), parameters[index])
                })
        };
        site.operands.len() == parameters.len() && site.operands.iter().enumerate().all(fits)
    }

    /// For each argument as written, the index of its parameter.
    pub(super) fn written_order(
        &mut self,
        span: Span,
        known: &[&str],
        operands: &[Operand<'a>],
        names: &[Ident],
    ) -> Option<Vec<u32>> {
        let repeated = names.iter().enumerate().position(|(index, name)| {
            names[index + 1..]
                .iter()
                .any(|other| other.text == name.text)
        });
        if let Some(index) = repeated {
            self.report.type_error(
                code::DUPLICATE_NAMED_ARGUMENT,
                operands[index].span(),
                format!("`{}` is given twice.", names[index].text),
            );
            return None;
        }
        let index_of = |name: &Ident| {
            let index = known.iter().position(|&it| it == name.text);
            if index.is_none() {
                self.report
                    .type_error(
                        code::UNKNOWN_NAMED_ARGUMENT,
                        span,
                        format!("There is no parameter `{}`.", name.text),
                    )
                    .suggest(name.text, known.iter().copied());
            }
            Some(index? as u32)
        };
        names
            .iter()
            .map(index_of)
            .collect::<Vec<_>>()
            .into_iter()
            .collect()
    }

    /// Matches arguments to parameters and converts them. Returns `None` if they cannot be matched.
    pub(super) fn bind_arguments(
        &mut self,
        span: Span,
        callee: &Operand<'a>,
        callable: Callable<'a>,
        operands: &[Operand<'a>],
        names: &[Ident],
    ) -> Option<Arguments<'a>> {
        let parameters = callable.open_parameters();
        let is_hash = matches!(
            callable.kind,
            CallableKind::Builtin(Builtin::Keccak256 | Builtin::Sha256 | Builtin::Ripemd160)
        );
        let codes = match callable.kind {
            CallableKind::LowLevel(_) => ArgumentCodes {
                wrong_count: if operands.is_empty() {
                    code::LOW_LEVEL_CALL_WITHOUT_ARGUMENT
                } else {
                    code::LOW_LEVEL_CALL_ARGUMENT_COUNT
                },
                wrong_type: code::LOW_LEVEL_CALL_ARGUMENT_TYPE,
            },
            _ if is_hash => ArgumentCodes {
                wrong_count: code::HASH_ARGUMENT_COUNT,
                wrong_type: code::HASH_ARGUMENT_TYPE,
            },
            _ if matches!(callee.symbol, Some(Symbol::Struct(_))) => ArgumentCodes {
                wrong_count: code::STRUCT_ARGUMENT_COUNT,
                wrong_type: code::ARGUMENT_TYPE,
            },
            _ => ArgumentCodes {
                wrong_count: code::ARGUMENT_COUNT,
                wrong_type: code::ARGUMENT_TYPE,
            },
        };
        if operands.len() != parameters.len() {
            self.report.type_error(
                codes.wrong_count,
                span,
                format!(
                    "This takes {} arguments, and is given {}.",
                    parameters.len(),
                    operands.len()
                ),
            );
            return None;
        }
        if callable.kind == CallableKind::Builtin(Builtin::Erc7201) && !is_text(operands[0].ty()) {
            self.report.type_error(
                code::ERC7201_ARGUMENT_TYPE,
                operands[0].span(),
                "`erc7201` takes a string.",
            );
        }
        let mut order = match names {
            [] => Vec::new(),
            _ => self.written_order(
                span,
                &self.parameter_names(callee, callable),
                operands,
                names,
            )?,
        };
        let leaves_frame = matches!(
            callable.kind,
            CallableKind::External | CallableKind::Library | CallableKind::Creation(_)
        );
        let is_encoded = leaves_frame
            || matches!(
                callable.kind,
                CallableKind::Event(_) | CallableKind::Error(_)
            );
        // These read their bytes where they lie, like the ABI.
        let reads_in_place = is_encoded
            || is_hash
            || matches!(
                callable.kind,
                CallableKind::LowLevel(_)
                    | CallableKind::Builtin(Builtin::Require | Builtin::Revert)
            );
        let in_library = callable.kind == CallableKind::Library;
        let receiver = callee
            .target
            .receiver
            .filter(|_| callable.attached)
            .map(|&expr| Operand::new(expr.span, expr.ty, expr.kind));
        let by_parameter = (0..parameters.len()).map(|index| {
            operands[order
                .iter()
                .position(|&to| to as usize == index)
                .unwrap_or(index)]
        });
        let mut values: SmallVec<[Expr; 4]> = SmallVec::new();
        for (operand, &to) in receiver
            .into_iter()
            .chain(by_parameter)
            .zip(callable.parameters)
        {
            let converted = self.coerce(&operand, to, codes.wrong_type);
            // A receiver becomes a value of the parameter's type at once, before the other
            // arguments run.
            let is_receiver = receiver.is_some() && values.is_empty();
            values.push(
                if !reads_in_place || is_receiver || converted.ty.is_error() {
                    converted
                } else {
                    self.convert_for_encoding(operand.expr, to)
                },
            );
            if is_encoded && self.uses_coder_v1() && !to.fits_coder_v1(in_library) {
                self.report.type_error(
                    code::ARGUMENT_NEEDS_CODER_V2,
                    operand.span(),
                    "This type needs ABI coder v2.",
                );
            }
        }
        if leaves_frame && self.uses_coder_v1() {
            for _ in callable
                .returns
                .iter()
                .filter(|ty| !ty.fits_coder_v1(in_library))
            {
                self.report.type_error(
                    code::RESULT_NEEDS_CODER_V2,
                    span,
                    "A result of this call needs ABI coder v2.",
                );
            }
        }
        if callable.attached && !order.is_empty() {
            order = std::iter::once(0)
                .chain(order.iter().map(|index| index + 1))
                .collect();
        }
        Some(Arguments {
            values: self.alloc_slice(&values),
            written_order: self.alloc_slice(&order),
            has_receiver: callable.attached,
        })
    }

    /// The arguments of a modifier or a base constructor.
    pub(super) fn check_invocation_arguments(
        &mut self,
        call: &ast::Invocation<'a>,
        parameters: &[Ty<'a>],
        codes: ArgumentCodes,
    ) -> &'a [Expr<'a>] {
        let operands: Vec<_> = call
            .arguments
            .unwrap_or_default()
            .iter()
            .enumerate()
            .map(|(index, argument)| {
                self.check_expr(
                    argument,
                    parameters
                        .get(index)
                        .map_or(Usage::Read, |&ty| Usage::Expect(ty)),
                )
            })
            .collect();
        if operands.len() != parameters.len() {
            let message = format!(
                "This takes {} arguments, and is given {}.",
                parameters.len(),
                operands.len()
            );
            self.report
                .type_error(codes.wrong_count, call.span, message);
            return &[];
        }
        let arguments: Vec<_> = operands
            .iter()
            .zip(parameters)
            .map(|(operand, &ty)| self.coerce(operand, ty, codes.wrong_type))
            .collect();
        self.alloc_slice(&arguments)
    }
}

/// Whether a value is a string or a string literal, valid or not.
pub(super) fn is_text(ty: Ty) -> bool {
    match *ty {
        TyKind::Slice(whole) => is_text(whole),
        TyKind::String(_) | TyKind::StringLiteral(_) | TyKind::Error => true,
        _ => false,
    }
}
