//! Yul's scopes and statements. No name may shadow another, so one table holds all that is in scope.

use bumpalo_herd::Member;
use ferrosol_source::{ErrorCode, ErrorType, Phase, Span, code, with_stack};
use ferrosol_syntax::yul::Dialect;
use ferrosol_syntax::yul::ast::{self, Ident};
use oxc_index::{IndexSlice, IndexVec};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{OuterName, Resolution, Surroundings};
use crate::hir::yul::{Code, Expr, FuncId, Function, Place, Stmt, StmtKind, Suffix, VarId};
use crate::report::Entry;

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// With the number of functions around its declaration.
    Variable(VarId, usize),
    Function {
        id: FuncId,
        parameters: usize,
        returns: usize,
    },
}

pub(super) struct Analyzer<'s, 'a> {
    pub arena: &'s Member<'a>,
    pub dialect: Dialect,
    pub surroundings: &'s mut dyn Surroundings<'a>,
    pub scope: FxHashMap<&'a str, Meaning>,
    /// The names in `scope`, in order of declaration.
    declared: Vec<&'a str>,
    functions: IndexVec<FuncId, Function<'a>>,
    variable_count: usize,
    function_depth: usize,
    pub failed: bool,
}

impl<'s, 'a> Analyzer<'s, 'a> {
    pub(super) fn new(
        arena: &'s Member<'a>,
        dialect: Dialect,
        surroundings: &'s mut dyn Surroundings<'a>,
    ) -> Self {
        let (scope, declared, functions) = Default::default();
        Analyzer {
            arena,
            dialect,
            surroundings,
            scope,
            declared,
            functions,
            variable_count: 0,
            function_depth: 0,
            failed: false,
        }
    }

    pub(super) fn code(mut self, block: &ast::Block<'a>) -> Option<Code<'a>> {
        let statements = self.block(block);
        let functions = IndexSlice::from_slice(self.arena.alloc_slice_copy(&self.functions.raw));
        (!self.failed).then_some(Code {
            span: block.span,
            statements,
            functions,
            variable_count: self.variable_count,
        })
    }

    pub(super) fn error(
        &mut self,
        kind: ErrorType,
        code: ErrorCode,
        span: Span,
        message: impl Into<String>,
    ) -> Entry<'_> {
        self.failed = true;
        self.surroundings.report().add(kind, code, span, message)
    }

    fn block(&mut self, block: &ast::Block<'a>) -> &'a [Stmt<'a>] {
        let outer = self.declared.len();
        let statements = self.statements(block);
        self.close_scope(outer);
        statements
    }

    fn close_scope(&mut self, outer: usize) {
        for name in self.declared.drain(outer..) {
            self.scope.remove(name);
        }
    }

    /// The statements of a block, whose scope is left open. Functions are visible in all of it.
    fn statements(&mut self, block: &ast::Block<'a>) -> &'a [Stmt<'a>] {
        let mut next_function = self.functions.next_idx();
        for statement in block.statements {
            if let ast::StmtKind::Function(function) = statement.kind {
                let id = self.functions.push(Function {
                    span: statement.span,
                    name: function.name.text,
                    parameters: &[],
                    returns: &[],
                    statements: &[],
                });
                let meaning = Meaning::Function {
                    id,
                    parameters: function.parameters.len(),
                    returns: function.returns.len(),
                };
                self.declare(
                    Ident {
                        span: statement.span,
                        ..function.name
                    },
                    statement.span,
                    meaning,
                );
            }
        }
        let mut checked: SmallVec<[Stmt; 8]> = SmallVec::new();
        for statement in block.statements {
            if let ast::StmtKind::Function(function) = statement.kind {
                self.function(next_function, statement.span, function);
                next_function += 1;
            } else {
                checked.extend(self.statement(statement).map(|kind| Stmt {
                    span: statement.span,
                    kind,
                }));
            }
        }
        self.arena.alloc_slice_copy(&checked)
    }

    fn declare(
        &mut self,
        Ident { text: name, span }: Ident<'a>,
        statement: Span,
        meaning: Meaning,
    ) {
        let is_function = matches!(meaning, Meaning::Function { .. });
        if !self.dialect.in_object {
            if name.contains('.') {
                self.error(
                    ErrorType::Declaration,
                    code::ASSEMBLY_NAME_WITH_DOT,
                    span,
                    "A name in inline assembly has no dot.",
                )
                .during(Phase::ResolveNames);
            }
            if matches!(name, "this" | "super" | "_") {
                self.error(
                    ErrorType::Declaration,
                    code::ASSEMBLY_RESERVED_NAME,
                    span,
                    format!("The name `{name}` has a meaning of its own."),
                )
                .during(Phase::ResolveNames);
            }
        }
        for (code, _) in [
            (code::YUL_NAME_ENDS_WITH_DOT, name.ends_with('.')),
            (code::YUL_NAME_WITH_DOUBLE_DOT, name.contains("..")),
        ]
        .into_iter()
        .filter(|fault| fault.1)
        {
            self.error(
                ErrorType::Syntax,
                code,
                span,
                "A dot in a name goes between two other characters.",
            );
        }
        if self.dialect.is_reserved(name) {
            self.error(
                ErrorType::Declaration,
                code::YUL_RESERVED_NAME,
                span,
                format!("The name `{name}` is reserved."),
            );
        } else if self.dialect.will_be_reserved(name) {
            self.surroundings.report().warning(
                code::YUL_FUTURE_RESERVED_NAME,
                span,
                format!("The name `{name}` will be reserved. Choose another."),
            );
        }
        if self.scope.contains_key(name) {
            self.error(
                ErrorType::Declaration,
                if is_function {
                    code::YUL_FUNCTION_ALREADY_DECLARED
                } else {
                    code::YUL_VARIABLE_ALREADY_DECLARED
                },
                statement,
                format!("`{name}` is already declared."),
            );
        } else {
            self.scope.insert(name, meaning);
            self.declared.push(name);
        }
    }

    fn variables(&mut self, names: &[Ident<'a>], statement: Span) -> &'a [VarId] {
        let first = self.variable_count;
        self.variable_count += names.len();
        for (index, &name) in names.iter().enumerate() {
            self.declare(
                name,
                statement,
                Meaning::Variable(VarId::new(first + index), self.function_depth),
            );
        }
        self.arena
            .alloc_slice_fill_with(names.len(), |index| VarId::new(first + index))
    }

    fn function(&mut self, id: FuncId, span: Span, function: &ast::Function<'a>) {
        let outer = self.declared.len();
        self.function_depth += 1;
        let parameters = self.variables(function.parameters, span);
        let returns = self.variables(function.returns, span);
        let statements = self.block(&function.body);
        self.function_depth -= 1;
        self.close_scope(outer);
        self.functions[id] = Function {
            parameters,
            returns,
            statements,
            ..self.functions[id]
        };
    }

    /// The variable that a name reads or assigns.
    pub(super) fn place(&mut self, ident: Ident<'a>, assigned: bool) -> Option<Place> {
        match self.scope.get(ident.text) {
            Some(&Meaning::Variable(id, depth))
                if depth == self.function_depth
                    && !(depth > 0 && self.surroundings.has_local(ident.text)) =>
            {
                return Some(Place::Yul(id));
            }
            Some(Meaning::Function { .. }) => {
                self.error(
                    ErrorType::Type,
                    if assigned {
                        code::YUL_FUNCTION_ASSIGNED
                    } else {
                        code::YUL_FUNCTION_AS_VALUE
                    },
                    ident.span,
                    "This is a function, and not a variable.",
                );
                return None;
            }
            _ => {}
        }
        let suffixes = [
            (".slot", Suffix::Slot),
            (".offset", Suffix::Offset),
            (".length", Suffix::Length),
            (".address", Suffix::Address),
            (".selector", Suffix::Selector),
        ];
        let split = suffixes
            .into_iter()
            .find_map(|(text, suffix)| Some((ident.text.strip_suffix(text)?, Some(suffix))));
        let (name, suffix) = split.unwrap_or((ident.text, None));
        match self.surroundings.resolve(OuterName {
            ident,
            name,
            suffix,
            assigned,
            inside_function: self.function_depth > 0,
        }) {
            Resolution::Found(found) => return Some(Place::Solidity(found)),
            Resolution::Reported => self.failed = true,
            Resolution::Undeclared => {
                let declared = std::mem::take(&mut self.declared);
                let message = format!("No variable `{}` is visible here.", ident.text);
                self.error(
                    ErrorType::Declaration,
                    if assigned {
                        code::YUL_UNDECLARED_ASSIGNED
                    } else {
                        code::YUL_UNDECLARED
                    },
                    ident.span,
                    message,
                )
                .suggest(ident.text, declared.iter().copied());
                self.declared = declared;
            }
        }
        None
    }

    /// An expression that must give `wanted` values, or else `code` is reported at `span`.
    fn values(
        &mut self,
        expr: &ast::Expr<'a>,
        wanted: usize,
        (kind, code, span): (ErrorType, ErrorCode, Span),
    ) -> &'a Expr<'a> {
        let (checked, count) = self.expr(expr);
        if count != wanted {
            self.error(
                kind,
                code,
                span,
                format!("This gives {count} values where {wanted} are needed."),
            );
        }
        self.arena.alloc(checked)
    }

    fn statement(&mut self, statement: &ast::Stmt<'a>) -> Option<StmtKind<'a>> {
        with_stack(|| self.statement_by_kind(statement))
    }

    fn statement_by_kind(&mut self, statement: &ast::Stmt<'a>) -> Option<StmtKind<'a>> {
        let span = statement.span;
        Some(match statement.kind {
            ast::StmtKind::Block(ref block) => StmtKind::Block(self.block(block)),
            ast::StmtKind::Let { names, value } => {
                let value = value.map(|value| {
                    self.values(
                        value,
                        names.len(),
                        (
                            ErrorType::Declaration,
                            code::YUL_DECLARATION_VALUE_COUNT,
                            span,
                        ),
                    )
                });
                for name in names {
                    if let Some(other) = self.surroundings.declaration_of(name.text) {
                        let message = format!(
                            "`{}` is already declared outside the assembly block.",
                            name.text
                        );
                        self.error(
                            ErrorType::Declaration,
                            code::ASSEMBLY_SHADOWS_DECLARATION,
                            name.span,
                            message,
                        )
                        .during(Phase::ResolveNames)
                        .note(other, "It is declared here.");
                    }
                }
                StmtKind::Let {
                    variables: self.variables(names, span),
                    value,
                }
            }
            ast::StmtKind::Assign { names, value } => {
                let mut seen = FxHashSet::default();
                for name in names
                    .iter()
                    .filter(|name| names.len() > 1 && !seen.insert(name.text))
                {
                    self.error(
                        ErrorType::Declaration,
                        code::YUL_VARIABLE_ASSIGNED_TWICE,
                        span,
                        format!("`{}` is assigned twice.", name.text),
                    );
                }
                let value = self.values(
                    value,
                    names.len(),
                    (
                        ErrorType::Declaration,
                        code::YUL_ASSIGNMENT_VALUE_COUNT,
                        span,
                    ),
                );
                let targets: SmallVec<[Place; 2]> = names
                    .iter()
                    .filter_map(|&name| self.place(name, true))
                    .collect();
                StmtKind::Assign {
                    targets: self.arena.alloc_slice_copy(&targets),
                    value,
                }
            }
            ast::StmtKind::Expr(expr) => {
                let failed_before = std::mem::take(&mut self.failed);
                let (checked, count) = self.expr(expr);
                if count > 0 && !self.failed {
                    self.error(
                        ErrorType::Type,
                        code::YUL_UNUSED_RESULT,
                        span,
                        "The result is not used. Assign it, or drop it with `pop`.",
                    );
                }
                self.failed |= failed_before;
                StmtKind::Expr(self.arena.alloc(checked))
            }
            ast::StmtKind::If {
                condition,
                ref body,
            } => StmtKind::If {
                condition: self.arena.alloc(self.single(condition)),
                body: self.block(body),
            },
            ast::StmtKind::Switch { value, cases } => self.switch(span, value, cases),
            ast::StmtKind::For(parts) => {
                let outer = self.declared.len();
                let init = self.statements(&parts.init);
                let condition = self.arena.alloc(self.single(&parts.condition));
                let body = self.block(&parts.body);
                let step = self.block(&parts.step);
                self.close_scope(outer);
                StmtKind::For {
                    init,
                    condition,
                    step,
                    body,
                }
            }
            ast::StmtKind::Function(_) => return None,
            ast::StmtKind::Break => StmtKind::Break,
            ast::StmtKind::Continue => StmtKind::Continue,
            ast::StmtKind::Leave => StmtKind::Leave,
        })
    }

    fn switch(
        &mut self,
        span: Span,
        value: &ast::Expr<'a>,
        cases: &[ast::Case<'a>],
    ) -> StmtKind<'a> {
        if let [ast::Case { value: None, .. }] = cases {
            self.surroundings.report().warning(
                code::YUL_SWITCH_WITH_ONLY_DEFAULT,
                span,
                "This switch has only a default. Use a plain block.",
            );
        }
        let value = self.arena.alloc(self.single(value));
        let (mut checked, mut default, mut seen) = (Vec::new(), None, FxHashSet::default());
        for case in cases {
            let word = case.value.map(|literal| self.literal(literal));
            if word.flatten().is_some_and(|word| !seen.insert(word)) {
                self.error(
                    ErrorType::Declaration,
                    code::YUL_DUPLICATE_CASE,
                    case.span,
                    "An earlier case has this value.",
                );
            }
            let body = self.block(&case.body);
            match word {
                Some(word) => checked.push(crate::hir::yul::Case {
                    word: word.unwrap_or_default(),
                    span: case.span,
                    body,
                }),
                None => default = Some(body),
            }
        }
        StmtKind::Switch {
            value,
            cases: self.arena.alloc_slice_copy(&checked),
            default,
        }
    }
}
