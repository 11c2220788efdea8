//! The state of the analysis of one outermost block, and Yul's rules for declaring names.
//!
//! No name in Yul may shadow another, so one table holds all that is in scope.

use bumpalo_herd::Member;
use ferrosol_source::{ErrorCode, ErrorType, Phase, Span, code};
use ferrosol_syntax::yul::Dialect;
use ferrosol_syntax::yul::ast::{Ident, Stmt, StmtKind};
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use super::Surroundings;
use crate::hir::yul::{FuncId, Function, VarId};
use crate::report::DiagnosticBuilder;

/// What a Yul declaration binds its name to.
#[derive(Clone, Copy)]
pub(super) enum YulBinding {
    Variable {
        id: VarId,
        /// The number of functions around the declaration. A function cannot use a variable from
        /// outside itself, although the name is taken there too.
        function_depth: usize,
    },
    Function {
        id: FuncId,
        parameter_count: usize,
        return_count: usize,
    },
}

/// Checks one outermost block, and builds its resolved tree.
pub(super) struct YulAnalyzer<'s, 'a> {
    pub arena: &'s Member<'a>,
    pub dialect: Dialect,
    pub surroundings: &'s mut dyn Surroundings<'a>,
    /// Every name that is in scope.
    pub scope: FxHashMap<&'a str, YulBinding>,
    /// The names in `scope`, in the order of their declaration.
    pub declared: Vec<&'a str>,
    /// All functions of the block, however deeply they are nested.
    pub functions: IndexVec<FuncId, Function<'a>>,
    /// The number of variables so far, which is also the next id.
    pub variable_count: usize,
    /// The number of functions around the current statement.
    pub function_depth: usize,
    /// The statements of each block around the current statement, up to the innermost function.
    pub open_blocks: Vec<&'a [Stmt<'a>]>,
    /// Whether a name has been declared twice.
    pub has_clash: bool,
    pub has_errors: bool,
}

impl<'s, 'a> YulAnalyzer<'s, 'a> {
    pub(super) fn new(
        arena: &'s Member<'a>,
        dialect: Dialect,
        surroundings: &'s mut dyn Surroundings<'a>,
    ) -> Self {
        YulAnalyzer {
            arena,
            dialect,
            surroundings,
            scope: FxHashMap::default(),
            declared: Vec::new(),
            functions: IndexVec::new(),
            variable_count: 0,
            function_depth: 0,
            open_blocks: Vec::new(),
            has_clash: false,
            has_errors: false,
        }
    }

    /// Reports an error, after which the block yields no tree.
    pub(super) fn error(
        &mut self,
        kind: ErrorType,
        code: ErrorCode,
        span: Span,
        message: impl Into<String>,
    ) -> DiagnosticBuilder<'_> {
        self.has_errors = true;
        self.surroundings.report().add(kind, code, span, message)
    }

    pub(super) fn type_error(&mut self, code: ErrorCode, span: Span, message: impl Into<String>) {
        self.error(ErrorType::Type, code, span, message);
    }

    pub(super) fn declaration_error(
        &mut self,
        code: ErrorCode,
        span: Span,
        message: impl Into<String>,
    ) -> DiagnosticBuilder<'_> {
        self.error(ErrorType::Declaration, code, span, message)
    }

    pub(super) fn warn(&mut self, code: ErrorCode, span: Span, message: impl Into<String>) {
        self.surroundings.report().warning(code, span, message);
    }

    /// Runs `work` in a new scope, and then removes the names that it has declared.
    pub(super) fn in_new_scope<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer_count = self.declared.len();
        let result = work(self);
        for name in self.declared.drain(outer_count..) {
            self.scope.remove(name);
        }
        result
    }

    /// Adds a name to the current scope. A clash is reported at `statement`, which declares it.
    pub(super) fn declare(&mut self, name: Ident<'a>, statement: Span, binding: YulBinding) {
        self.check_name(name.text, name.span);
        if self.scope.contains_key(name.text) {
            let code = match binding {
                YulBinding::Function { .. } => code::YUL_FUNCTION_ALREADY_DECLARED,
                YulBinding::Variable { .. } => code::YUL_VARIABLE_ALREADY_DECLARED,
            };
            let message = format!("`{}` is already declared.", name.text);
            self.declaration_error(code, statement, message);
            self.has_clash = true;
            return;
        }
        self.scope.insert(name.text, binding);
        self.declared.push(name.text);
    }

    /// Declares the variables of one statement, and returns their ids.
    pub(super) fn declare_variables(
        &mut self,
        names: &[Ident<'a>],
        statement: Span,
    ) -> &'a [VarId] {
        let first = self.variable_count;
        self.variable_count += names.len();
        let ids: &[VarId] = self
            .arena
            .alloc_slice_fill_with(names.len(), |index| VarId::new(first + index));
        for (&name, &id) in names.iter().zip(ids) {
            let function_depth = self.function_depth;
            self.declare(name, statement, YulBinding::Variable { id, function_depth });
        }
        ids
    }

    /// Whether an enclosing block has a `let` for `name`. If the name is not in scope, that `let`
    /// is still to come.
    pub(super) fn is_declared_in_open_block(&self, name: &str) -> bool {
        let mut statements = self.open_blocks.iter().copied().flatten();
        statements.any(|statement| match statement.kind {
            StmtKind::Let { names, .. } => names.iter().any(|declared| declared.text == name),
            _ => false,
        })
    }

    /// Reports a name that no declaration may have.
    fn check_name(&mut self, name: &str, span: Span) {
        if !self.dialect.in_object {
            self.check_name_in_inline_assembly(name, span);
        }

        let message = "A dot in a name goes between two other characters.";
        if name.ends_with('.') {
            let code = code::YUL_NAME_ENDS_WITH_DOT;
            self.error(ErrorType::Syntax, code, span, message);
        }
        if name.contains("..") {
            let code = code::YUL_NAME_WITH_DOUBLE_DOT;
            self.error(ErrorType::Syntax, code, span, message);
        }

        if self.dialect.is_reserved(name) {
            let message = format!("The name `{name}` is reserved.");
            self.declaration_error(code::YUL_RESERVED_NAME, span, message);
        } else if self.dialect.will_be_reserved(name) {
            let message = format!("The name `{name}` will be reserved. Choose another.");
            self.warn(code::YUL_FUTURE_RESERVED_NAME, span, message);
        }
    }

    /// Reports a name that could be confused with one of Solidity's, such as `x.slot` or `this`.
    fn check_name_in_inline_assembly(&mut self, name: &str, span: Span) {
        if name.contains('.') {
            let message = "A name in inline assembly has no dot.";
            self.declaration_error(code::ASSEMBLY_NAME_WITH_DOT, span, message)
                .during(Phase::ResolveNames);
        }
        if matches!(name, "this" | "super" | "_") {
            let message = format!("The name `{name}` has a meaning of its own.");
            self.declaration_error(code::ASSEMBLY_RESERVED_NAME, span, message)
                .during(Phase::ResolveNames);
        }
    }
}
