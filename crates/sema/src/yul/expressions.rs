//! Checks Yul's expressions: literals, variables, and calls of functions and built-ins.

use ferrosol_source::{ErrorCode, ErrorType, Span, code};
use ferrosol_syntax::yul::YulBuiltin;
use ferrosol_syntax::yul::ast::{self, Ident, Literal, LiteralKind};
use ferrosol_target::{Opcode, Release, U256};
use smallvec::SmallVec;

use super::analyzer::{YulAnalyzer, YulBinding};
use super::{OuterName, Resolution};
use crate::hir::yul::{Callee, Expr, ExprKind, Suffix, YulVariable};
use crate::left_aligned;

/// Stands for an expression whose error has been reported. The tree that holds it is discarded.
const ERROR_EXPR: ExprKind = ExprKind::Word(&U256::ZERO);

/// The first release that warns of `selfdestruct`.
const WARNS_OF_SELFDESTRUCT: Release = Release(18);

/// The endings with which inline assembly names one part of a Solidity variable.
const SUFFIXES: [(&str, Suffix); 5] = [
    (".slot", Suffix::Slot),
    (".offset", Suffix::Offset),
    (".length", Suffix::Length),
    (".address", Suffix::Address),
    (".selector", Suffix::Selector),
];

/// What a function takes and returns.
struct YulSignature {
    arguments: usize,
    results: usize,
    /// The index of an argument that must be a literal. The compiler uses it, and it is not
    /// evaluated at run time.
    literal_argument: Option<usize>,
}

impl YulSignature {
    fn of_builtin(builtin: YulBuiltin) -> YulSignature {
        let (arguments, results, literal_argument) = match builtin {
            YulBuiltin::Opcode(opcode) => (opcode.inputs(), opcode.outputs(), None),
            YulBuiltin::SetImmutable => (3, 0, Some(1)),
            YulBuiltin::Verbatim { inputs, outputs } => {
                (usize::from(inputs) + 1, outputs.into(), Some(0))
            }
            YulBuiltin::DataSize
            | YulBuiltin::DataOffset
            | YulBuiltin::LoadImmutable
            | YulBuiltin::LinkerSymbol
            | YulBuiltin::MemoryGuard => (1, 1, Some(0)),
        };
        YulSignature {
            arguments,
            results,
            literal_argument,
        }
    }
}

impl<'a> YulAnalyzer<'_, 'a> {
    /// Checks an expression, and returns it with the number of values that it gives.
    pub(super) fn check_expr(&mut self, expr: &ast::Expr<'a>) -> (Expr<'a>, usize) {
        match *expr {
            ast::Expr::Literal(literal) => {
                let span = literal.span;
                let kind = match self.check_literal(literal) {
                    Some(word) => ExprKind::Word(self.arena.alloc(word)),
                    None => ERROR_EXPR,
                };
                (Expr { span, kind }, 1)
            }
            ast::Expr::Ident(ident) => {
                let span = ident.span;
                let place = self.resolve_variable(ident, false);
                let kind = place.map_or(ERROR_EXPR, ExprKind::Read);
                (Expr { span, kind }, 1)
            }
            ast::Expr::Call {
                span,
                callee,
                arguments,
            } => {
                let (kind, count) = self.check_call(callee, arguments, span);
                (Expr { span, kind }, count)
            }
        }
    }

    /// Checks an expression that must give exactly one value.
    pub(super) fn check_single_value(&mut self, expr: &ast::Expr<'a>) -> Expr<'a> {
        let (checked, count) = self.check_expr(expr);
        if count != 1 {
            let message = format!("This gives {count} values where one is needed.");
            self.type_error(code::YUL_EXPECTED_ONE_VALUE, checked.span, message);
        }
        checked
    }

    /// Returns the word that a literal stands for, or reports that it does not fit in one.
    pub(super) fn check_literal(&mut self, literal: &Literal<'a>) -> Option<U256> {
        match literal.kind {
            LiteralKind::Bool(value) => Some(U256::from(value)),
            LiteralKind::Number(Some(word)) => Some(word),
            LiteralKind::String(bytes) if bytes.len() <= U256::BYTES => Some(left_aligned(bytes)),
            LiteralKind::String(_) => {
                let message = "A word holds at most 32 bytes.";
                self.type_error(code::YUL_STRING_TOO_LONG, literal.span, message);
                None
            }
            LiteralKind::Number(None) => {
                let message = "This number does not fit in 256 bits.";
                self.type_error(code::YUL_NUMBER_TOO_LARGE, literal.span, message);
                None
            }
        }
    }

    /// Finds the Yul or Solidity variable that a name reads or assigns. Returns `None` after an
    /// error.
    pub(super) fn resolve_variable(
        &mut self,
        ident: Ident<'a>,
        is_assigned: bool,
    ) -> Option<YulVariable> {
        match self.scope.get(ident.text) {
            Some(&YulBinding::Variable { id, function_depth })
                if function_depth == self.function_depth =>
            {
                // A parameter or return variable of a Yul function can have the name of a local
                // variable of Solidity. The name then means the latter, and so is an error.
                let names_outer_local =
                    function_depth > 0 && self.surroundings.has_local(ident.text);
                if !names_outer_local {
                    return Some(YulVariable::Yul(id));
                }
            }
            Some(YulBinding::Function { .. }) => {
                let code = if is_assigned {
                    code::YUL_FUNCTION_ASSIGNED
                } else {
                    code::YUL_FUNCTION_AS_VALUE
                };
                self.type_error(code, ident.span, "This is a function, and not a variable.");
                return None;
            }
            Some(YulBinding::Variable { .. }) | None => {}
        }

        let (name, suffix) = split_suffix(ident.text);
        let outer_name = OuterName {
            ident,
            name,
            suffix,
            is_assigned,
            inside_function: self.function_depth > 0,
        };
        match self.surroundings.resolve(outer_name) {
            Resolution::Found(variable) => return Some(YulVariable::Solidity(variable)),
            Resolution::Reported => self.has_errors = true,
            Resolution::Undeclared => self.report_unknown_variable(ident, is_assigned),
        }
        None
    }

    fn report_unknown_variable(&mut self, ident: Ident<'a>, is_assigned: bool) {
        if self.is_declared_in_open_block(ident.text) {
            let code = if is_assigned {
                code::YUL_ASSIGNED_BEFORE_DECLARATION
            } else {
                code::YUL_READ_BEFORE_DECLARATION
            };
            let message = format!("`{}` can be used only after its `let`.", ident.text);
            self.declaration_error(code, ident.span, message);
            return;
        }

        let code = if is_assigned {
            code::YUL_UNDECLARED_ASSIGNED
        } else {
            code::YUL_UNDECLARED
        };
        let message = format!("No variable `{}` is visible here.", ident.text);
        self.has_errors = true;
        self.surroundings
            .report()
            .declaration_error(code, ident.span, message)
            .suggest(ident.text, self.declared.iter().copied());
    }

    /// Checks the call at `span`, and returns it with the number of its results.
    fn check_call(
        &mut self,
        name: Ident<'a>,
        arguments: &[ast::Expr<'a>],
        span: Span,
    ) -> (ExprKind<'a>, usize) {
        if let Some(builtin) = self.dialect.builtin(name.text) {
            let arity = YulSignature::of_builtin(builtin);
            let arguments_checked = self.check_arguments(name, arguments, &arity);
            let literal = arity
                .literal_argument
                .and_then(|index| arguments.get(index));
            let callee = match (builtin, literal) {
                (YulBuiltin::Opcode(opcode), _) => Some(self.check_opcode(name, opcode, span)),
                (_, Some(literal)) => self.check_literal_argument(name, builtin, literal),
                (_, None) => None,
            };
            let call = callee.map_or(ERROR_EXPR, |callee| ExprKind::Call {
                callee,
                arguments: arguments_checked,
            });
            return (call, arity.results);
        }

        match self.scope.get(name.text) {
            Some(&YulBinding::Function {
                id,
                parameter_count,
                return_count,
            }) => {
                let arity = YulSignature {
                    arguments: parameter_count,
                    results: return_count,
                    literal_argument: None,
                };
                let arguments = self.check_arguments(name, arguments, &arity);
                let callee = Callee::Function(id);
                return (ExprKind::Call { callee, arguments }, return_count);
            }
            _ if self.is_variable_of_current_function(name.text) => {
                let message = "This is a variable, and not a function.";
                self.type_error(code::YUL_VARIABLE_CALLED, name.span, message);
            }
            _ => self.report_unknown_function(name),
        }
        // The arguments may have errors of their own.
        for argument in arguments {
            self.check_single_value(argument);
        }
        (ERROR_EXPR, 0)
    }

    /// Whether `name` is a variable that the code here can use, now or after a later `let`.
    fn is_variable_of_current_function(&self, name: &str) -> bool {
        match self.scope.get(name) {
            Some(&YulBinding::Variable { function_depth, .. }) => {
                function_depth == self.function_depth
            }
            _ => self.is_declared_in_open_block(name),
        }
    }

    /// Checks the number of arguments, and returns those that are evaluated at run time.
    fn check_arguments(
        &mut self,
        name: Ident<'a>,
        arguments: &[ast::Expr<'a>],
        arity: &YulSignature,
    ) -> &'a [Expr<'a>] {
        let mut skipped = arity.literal_argument;
        if arguments.len() != arity.arguments {
            let message = format!(
                "`{}` takes {} arguments, and is given {}.",
                name.text,
                arity.arguments,
                arguments.len()
            );
            self.type_error(code::YUL_ARGUMENT_COUNT, name.span, message);
            // It is not known which argument was meant as the literal, so all are checked as
            // values.
            skipped = None;
        }
        let mut values: SmallVec<[Expr; 4]> = SmallVec::new();
        for (index, argument) in arguments.iter().enumerate() {
            if Some(index) != skipped {
                values.push(self.check_single_value(argument));
            }
        }
        self.arena.alloc_slice_copy(&values)
    }

    /// Tells the surroundings of the use of an opcode, and reports those that are forbidden or
    /// dangerous.
    fn check_opcode(&mut self, name: Ident<'a>, opcode: Opcode, call: Span) -> Callee<'a> {
        self.surroundings.record_opcode(opcode, call);
        match opcode {
            Opcode::Pc => {
                let message = "`pc` has no meaning in Yul.";
                self.error(ErrorType::Syntax, code::YUL_PC, name.span, message);
            }
            Opcode::SelfDestruct if self.dialect.target.release >= WARNS_OF_SELFDESTRUCT => {
                let message =
                    "`selfdestruct` is deprecated, and since Cancun rarely deletes anything.";
                self.warn(code::YUL_SELFDESTRUCT_DEPRECATED, name.span, message);
            }
            Opcode::TStore => {
                let message = "Transient storage lasts for the whole transaction. \
                               Clear it before the call ends.";
                self.warn(
                    code::YUL_TRANSIENT_STORAGE_COMPOSABILITY,
                    name.span,
                    message,
                );
            }
            _ => {}
        }
        Callee::Opcode(opcode)
    }

    /// Checks the literal argument of a built-in, and returns a callee that includes it.
    fn check_literal_argument(
        &mut self,
        name: Ident<'a>,
        builtin: YulBuiltin,
        argument: &ast::Expr<'a>,
    ) -> Option<Callee<'a>> {
        let ast::Expr::Literal(literal) = argument else {
            let message = format!("`{}` takes a literal.", name.text);
            self.type_error(code::YUL_EXPECTED_LITERAL_ARGUMENT, name.span, message);
            return None;
        };
        let span = literal.span;
        match (builtin, literal.kind) {
            (YulBuiltin::MemoryGuard, LiteralKind::Number(_)) => {
                let size = self.check_literal(literal)?;
                Some(Callee::MemoryGuard(self.arena.alloc(size)))
            }
            (YulBuiltin::MemoryGuard, _) => {
                let message = "This must be a number.";
                self.type_error(code::YUL_LITERAL_ARGUMENT_KIND, span, message);
                None
            }
            (YulBuiltin::DataSize, LiteralKind::String(name)) => {
                self.resolve_data_name(name, span).map(Callee::DataSize)
            }
            (YulBuiltin::DataOffset, LiteralKind::String(name)) => {
                self.resolve_data_name(name, span).map(Callee::DataOffset)
            }
            (YulBuiltin::Verbatim { .. }, LiteralKind::String([])) => {
                let message = "`verbatim` needs at least one byte.";
                self.type_error(code::YUL_EMPTY_VERBATIM, span, message);
                None
            }
            (YulBuiltin::Verbatim { outputs, .. }, LiteralKind::String(bytes)) => {
                Some(Callee::Verbatim {
                    bytes,
                    results: outputs,
                })
            }
            (YulBuiltin::SetImmutable, LiteralKind::String(name)) => {
                Some(Callee::SetImmutable(name))
            }
            (YulBuiltin::LoadImmutable, LiteralKind::String(name)) => {
                Some(Callee::LoadImmutable(name))
            }
            (YulBuiltin::LinkerSymbol, LiteralKind::String(name)) => {
                Some(Callee::LinkerSymbol(name))
            }
            _ => {
                let message = "This must be a string literal.";
                self.type_error(code::YUL_LITERAL_ARGUMENT_KIND, span, message);
                None
            }
        }
    }

    /// The indices of the children that lead to the object or data section `name`.
    fn resolve_data_name(&mut self, name: &[u8], span: Span) -> Option<&'a [u32]> {
        let Some(path) = self.surroundings.data_path(name) else {
            let message = "No object or data has this name.";
            self.type_error(code::YUL_UNKNOWN_DATA_NAME, span, message);
            return None;
        };
        Some(self.arena.alloc_slice_copy(&path))
    }

    /// Reports a call of a name that is not declared, and may be an opcode of a later EVM version.
    fn report_unknown_function(&mut self, name: Ident<'a>) {
        if let Some(opcode) = Opcode::from_name(name.text)
            && !self.dialect.target.evm_version.has(opcode)
            && let Some(code) = unavailable_opcode_code(opcode)
        {
            let version = opcode.since().name();
            let message = format!("`{}` needs `evmVersion` {version} or later.", name.text);
            self.type_error(code, name.span, message);
            return;
        }

        let message = format!("There is no function `{}`.", name.text);
        let opcodes = Opcode::ALL.iter().map(|opcode| opcode.name());
        let known = self.scope.keys().copied().chain(opcodes);
        self.has_errors = true;
        self.surroundings
            .report()
            .declaration_error(code::YUL_FUNCTION_NOT_FOUND, name.span, message)
            .suggest(name.text, known);
    }
}

/// Splits `x.slot` into `x` and its suffix. A name without a known suffix is returned whole.
fn split_suffix(text: &str) -> (&str, Option<Suffix>) {
    for (ending, suffix) in SUFFIXES {
        if let Some(name) = text.strip_suffix(ending) {
            return (name, Some(suffix));
        }
    }
    (text, None)
}

/// solc's code for using an opcode before its EVM version.
fn unavailable_opcode_code(opcode: Opcode) -> Option<ErrorCode> {
    Some(match opcode {
        Opcode::ReturnDataCopy => code::YUL_RETURNDATACOPY_UNAVAILABLE,
        Opcode::ReturnDataSize => code::YUL_RETURNDATASIZE_UNAVAILABLE,
        Opcode::StaticCall => code::YUL_STATICCALL_UNAVAILABLE,
        Opcode::Shl => code::YUL_SHL_UNAVAILABLE,
        Opcode::Shr => code::YUL_SHR_UNAVAILABLE,
        Opcode::Sar => code::YUL_SAR_UNAVAILABLE,
        Opcode::Create2 => code::YUL_CREATE2_UNAVAILABLE,
        Opcode::ExtCodeHash => code::YUL_EXTCODEHASH_UNAVAILABLE,
        Opcode::ChainId => code::YUL_CHAINID_UNAVAILABLE,
        Opcode::SelfBalance => code::YUL_SELFBALANCE_UNAVAILABLE,
        Opcode::BaseFee => code::YUL_BASEFEE_UNAVAILABLE,
        Opcode::BlobBaseFee => code::YUL_BLOBBASEFEE_UNAVAILABLE,
        Opcode::BlobHash => code::YUL_BLOBHASH_UNAVAILABLE,
        Opcode::MCopy => code::YUL_MCOPY_UNAVAILABLE,
        Opcode::TLoad | Opcode::TStore => code::YUL_TRANSIENT_STORAGE_UNAVAILABLE,
        Opcode::Clz => code::YUL_CLZ_UNAVAILABLE,
        _ => return None,
    })
}
