//! Yul's expressions: literals, variables, and calls of functions and built-ins.

use ferrosol_source::{ErrorCode, ErrorType, Span, code};
use ferrosol_syntax::yul::Builtin;
use ferrosol_syntax::yul::ast::{self, Ident, Literal, LiteralKind};
use ferrosol_target::{Opcode, Release, U256};
use smallvec::SmallVec;

use super::statements::{Analyzer, Meaning};
use crate::hir::yul::{Callee, Expr, ExprKind};
use crate::left_aligned;

/// Stands for an expression whose fault has been reported.
const BROKEN: ExprKind = ExprKind::Word(&U256::ZERO);

impl<'a> Analyzer<'_, 'a> {
    pub(super) fn literal(&mut self, literal: &Literal<'a>) -> Option<U256> {
        let (code, message) = match literal.kind {
            LiteralKind::Bool(value) => return Some(U256::from(value)),
            LiteralKind::Number(Some(word)) => return Some(word),
            LiteralKind::String(bytes) if bytes.len() <= 32 => return Some(left_aligned(bytes)),
            LiteralKind::String(_) => (code::YUL_STRING_TOO_LONG, "A word holds at most 32 bytes."),
            LiteralKind::Number(None) => (
                code::YUL_NUMBER_TOO_LARGE,
                "This number does not fit in 256 bits.",
            ),
        };
        self.error(ErrorType::Type, code, literal.span, message);
        None
    }

    pub(super) fn single(&mut self, expr: &ast::Expr<'a>) -> Expr<'a> {
        let (checked, count) = self.expr(expr);
        if count != 1 {
            self.error(
                ErrorType::Type,
                code::YUL_EXPECTED_ONE_VALUE,
                checked.span,
                format!("This gives {count} values where one is needed."),
            );
        }
        checked
    }

    /// An expression with the number of its values.
    pub(super) fn expr(&mut self, expr: &ast::Expr<'a>) -> (Expr<'a>, usize) {
        let (span, kind, count) = match *expr {
            ast::Expr::Literal(literal) => (
                literal.span,
                self.literal(literal)
                    .map_or(BROKEN, |word| ExprKind::Word(self.arena.alloc(word))),
                1,
            ),
            ast::Expr::Ident(ident) => (
                ident.span,
                self.place(ident, false).map_or(BROKEN, ExprKind::Read),
                1,
            ),
            ast::Expr::Call {
                span,
                callee,
                arguments,
            } => {
                let (kind, count) = self.call(span, callee, arguments);
                (span, kind, count)
            }
        };
        (Expr { span, kind }, count)
    }

    fn call(
        &mut self,
        span: Span,
        name: Ident<'a>,
        arguments: &[ast::Expr<'a>],
    ) -> (ExprKind<'a>, usize) {
        let builtin = self.dialect.builtin(name.text);
        // The numbers of operands and results, and the operand that is a literal.
        let (inputs, outputs, literal) = match (builtin, self.scope.get(name.text).copied()) {
            (Some(Builtin::Opcode(opcode)), _) => (opcode.inputs(), opcode.outputs(), None),
            (Some(Builtin::SetImmutable), _) => (3, 0, Some(1)),
            (Some(Builtin::Verbatim { inputs, outputs }), _) => {
                (usize::from(inputs) + 1, outputs.into(), Some(0))
            }
            (Some(_), _) => (1, 1, Some(0)),
            (
                None,
                Some(Meaning::Function {
                    parameters,
                    returns,
                    ..
                }),
            ) => (parameters, returns, None),
            (None, meaning) => {
                self.no_function(name, meaning.is_some());
                for argument in arguments.iter() {
                    self.single(argument);
                }
                return (BROKEN, 0);
            }
        };
        if arguments.len() != inputs {
            self.error(
                ErrorType::Type,
                code::YUL_ARGUMENT_COUNT,
                name.span,
                format!(
                    "`{}` takes {inputs} arguments, and is given {}.",
                    name.text,
                    arguments.len()
                ),
            );
        }
        let evaluated = arguments
            .iter()
            .enumerate()
            .filter(|(index, _)| Some(*index) != literal || arguments.len() != inputs);
        let values: SmallVec<[Expr; 4]> = evaluated
            .map(|(_, argument)| self.single(argument))
            .collect();
        let callee = match (builtin, self.scope.get(name.text)) {
            (Some(Builtin::Opcode(opcode)), _) => Some(self.opcode(span, name, opcode)),
            (Some(builtin), _) => literal
                .and_then(|index| arguments.get(index))
                .and_then(|argument| self.with_literal(name, builtin, argument)),
            (None, Some(&Meaning::Function { id, .. })) => Some(Callee::Function(id)),
            _ => None,
        };
        (
            callee.map_or(BROKEN, |callee| ExprKind::Call {
                callee,
                arguments: self.arena.alloc_slice_copy(&values),
            }),
            outputs,
        )
    }

    fn opcode(&mut self, call: Span, name: Ident<'a>, opcode: Opcode) -> Callee<'a> {
        let release = self.dialect.target.release;
        self.surroundings.opcode(opcode, call);
        match opcode {
            Opcode::Pc => {
                _ = self.error(
                    ErrorType::Syntax,
                    code::YUL_PC,
                    name.span,
                    "`pc` has no meaning in Yul.",
                )
            }
            Opcode::SelfDestruct if release >= Release(18) => {
                self.surroundings.report().warning(
                    code::YUL_SELFDESTRUCT_DEPRECATED,
                    name.span,
                    "`selfdestruct` is deprecated, and since Cancun rarely deletes anything.",
                );
            }
            Opcode::TStore => {
                self.surroundings.report().warning(
                    code::YUL_TRANSIENT_STORAGE_COMPOSABILITY,
                    name.span,
                    "Transient storage lasts for the whole transaction. Clear it before the call ends.",
                );
            }
            _ => {}
        }
        Callee::Opcode(opcode)
    }

    fn with_literal(
        &mut self,
        name: Ident<'a>,
        builtin: Builtin,
        argument: &ast::Expr<'a>,
    ) -> Option<Callee<'a>> {
        let ast::Expr::Literal(literal) = argument else {
            self.error(
                ErrorType::Type,
                code::YUL_EXPECTED_LITERAL_ARGUMENT,
                name.span,
                format!("`{}` takes a literal.", name.text),
            );
            return None;
        };
        let (code, message) = match (builtin, literal.kind) {
            (Builtin::MemoryGuard, LiteralKind::Number(_)) => {
                return self
                    .literal(literal)
                    .map(|word| Callee::MemoryGuard(self.arena.alloc(word)));
            }
            (Builtin::MemoryGuard, _) => {
                (code::YUL_LITERAL_ARGUMENT_KIND, "This must be a number.")
            }
            (Builtin::DataSize | Builtin::DataOffset, LiteralKind::String(name)) => {
                match self.surroundings.data_path(name) {
                    Some(path) if builtin == Builtin::DataSize => {
                        return Some(Callee::DataSize(self.arena.alloc_slice_copy(&path)));
                    }
                    Some(path) => {
                        return Some(Callee::DataOffset(self.arena.alloc_slice_copy(&path)));
                    }
                    None => (
                        code::YUL_UNKNOWN_DATA_NAME,
                        "No object or data has this name.",
                    ),
                }
            }
            (Builtin::Verbatim { .. }, LiteralKind::String([])) => (
                code::YUL_EMPTY_VERBATIM,
                "`verbatim` needs at least one byte.",
            ),
            (Builtin::Verbatim { outputs, .. }, LiteralKind::String(bytes)) => {
                return Some(Callee::Verbatim {
                    bytes,
                    results: outputs,
                });
            }
            (Builtin::SetImmutable, LiteralKind::String(name)) => {
                return Some(Callee::SetImmutable(name));
            }
            (Builtin::LoadImmutable, LiteralKind::String(name)) => {
                return Some(Callee::LoadImmutable(name));
            }
            (_, LiteralKind::String(name)) => return Some(Callee::LinkerSymbol(name)),
            _ => (
                code::YUL_LITERAL_ARGUMENT_KIND,
                "This must be a string literal.",
            ),
        };
        self.error(ErrorType::Type, code, literal.span, message);
        None
    }

    fn no_function(&mut self, name: Ident<'a>, is_variable: bool) {
        if is_variable {
            self.error(
                ErrorType::Type,
                code::YUL_VARIABLE_CALLED,
                name.span,
                "This is a variable, and not a function.",
            );
            return;
        }
        let evm_version = self.dialect.target.evm_version;
        let missing = Opcode::from_name(name.text).filter(|&opcode| !evm_version.has(opcode));
        if let Some((opcode, code)) =
            missing.and_then(|opcode| Some((opcode, too_new_code(opcode)?)))
        {
            self.error(
                ErrorType::Type,
                code,
                name.span,
                format!(
                    "`{}` needs `evmVersion` {} or later.",
                    name.text,
                    opcode.since().name()
                ),
            );
            return;
        }
        let scope = std::mem::take(&mut self.scope);
        let known = scope
            .keys()
            .copied()
            .chain(Opcode::ALL.iter().map(|opcode| opcode.name()));
        self.error(
            ErrorType::Declaration,
            code::YUL_FUNCTION_NOT_FOUND,
            name.span,
            format!("There is no function `{}`.", name.text),
        )
        .suggest(name.text, known);
        self.scope = scope;
    }
}

/// solc's code for using an opcode before its EVM version.
fn too_new_code(opcode: Opcode) -> Option<ErrorCode> {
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
