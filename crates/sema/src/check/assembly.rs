//! Inline assembly: its flags, and the Solidity names that it may use.
//!
//! The Yul code is analyzed by [`crate::yul`], which asks [`SolidityScope`] about each name that
//! Yul does not declare. A Yul variable is one word, so a Solidity variable that is not held in one
//! word is named in parts, by a suffix:
//!
//! ```text
//! state variable, storage pointer    x.slot     x.offset
//! dynamic array in calldata          x.offset   x.length
//! external function                  x.address  x.selector
//! ```

use ferrosol_source::{ErrorCode, Phase, Span, code, with_stack};
use ferrosol_syntax::ast::{self, Mutability};
use ferrosol_syntax::yul::Dialect;
use ferrosol_target::{Opcode, Spaces};

use super::literals::is_literal_arithmetic;
use super::next::NextIn;
use super::{Checker, Rejection};
use crate::hir::yul::{Assembly, SolidityRef, Suffix};
use crate::hir::{AssemblyReference, LocalId, VariableId, VariableKind};
use crate::names::Symbol;
use crate::report::Reporter;
use crate::ty::{CallKind, DataLocation, FunctionType, TyKind};
use crate::yul::{self, OuterName, Resolution, Surroundings};

/// A chain of constants that name each other counts as cyclic once it has this many links.
const MAX_CONSTANT_CHAIN: usize = 256;

impl<'a> Checker<'_, 'a> {
    /// Checks an `assembly` statement. Returns `None` if its Yul has an error.
    pub(super) fn check_assembly(
        &mut self,
        statement: &ast::Stmt<'a>,
        assembly: &'a ast::Assembly<'a>,
    ) -> Option<&'a Assembly<'a>> {
        let span = statement.span;
        self.uses.has_assembly = true;
        let flagged = self.check_assembly_flags(span, assembly.flags);
        let commented = statement
            .doc
            .is_some_and(|doc| self.comment_marks_memory_safe(span, doc, flagged));
        let dialect = Dialect {
            target: self.options.target,
            in_object: false,
        };
        let arena = self.context.arena.get();
        let mut scope = SolidityScope {
            checker: self,
            span,
        };
        let code = yul::analyze_block(&arena, &assembly.block, dialect, &mut scope)?;
        Some(self.alloc(Assembly {
            code,
            marked_memory_safe: flagged || commented,
        }))
    }

    /// Checks the NatSpec comment of a block, and returns whether it marks the block as
    /// memory-safe. `flagged` says whether the block also has the `memory-safe` flag.
    fn comment_marks_memory_safe(&mut self, span: Span, doc: &str, flagged: bool) -> bool {
        let (tags, malformed) = ferrosol_syntax::natspec::parse(doc);
        if malformed.is_some() {
            let message = "This is not valid NatSpec. Use an ordinary comment.";
            self.warn_about_comment(code::INVALID_ASSEMBLY_NATSPEC, span, message);
            return false;
        }

        let mut marked = false;
        for tag in tags {
            if tag.name == "solidity" {
                marked |= self.check_solidity_tag(span, &tag.text);
            } else {
                let message = "Assembly takes only the tag `@solidity`.";
                self.warn_about_comment(code::UNKNOWN_ASSEMBLY_TAG, span, message);
            }
        }

        if marked && flagged {
            let message = "The block is marked `memory-safe` already. Remove the comment.";
            self.warn_about_comment(code::MEMORY_SAFE_FLAG_AND_COMMENT, span, message);
        }
        if marked && self.release_at_least(31) {
            let message = "This comment is deprecated. Write `assembly (\"memory-safe\")`.";
            self.warn_about_comment(code::MEMORY_SAFE_COMMENT_DEPRECATED, span, message);
        }
        marked
    }

    /// Checks the values of a `@solidity` tag, and returns whether `memory-safe-assembly` is one.
    fn check_solidity_tag(&mut self, span: Span, text: &str) -> bool {
        let mut marked = false;
        let values: Vec<&str> = text.split_whitespace().collect();
        for (index, &value) in values.iter().enumerate() {
            let repeats = values[..index]
                .iter()
                .filter(|&&earlier| earlier == value)
                .count();
            match repeats {
                0 if value == "memory-safe-assembly" => marked = true,
                0 => {
                    let message = "The only value of `@solidity` is `memory-safe-assembly`.";
                    self.warn_about_comment(code::UNKNOWN_ASSEMBLY_TAG_VALUE, span, message);
                }
                1 => {
                    let message = "This value is given twice.";
                    self.warn_about_comment(code::REPEATED_ASSEMBLY_TAG_VALUE, span, message);
                }
                // A repeated value is reported only once.
                _ => {}
            }
        }
        marked
    }

    fn warn_about_comment(&mut self, code: ErrorCode, span: Span, message: &str) {
        self.report
            .warning(code, span, message)
            .during(Phase::DocstringTags);
    }

    /// Checks that a local variable is named with a suffix that its type has, or with none if it is
    /// a single word.
    fn check_local_in_assembly(&self, id: LocalId, name: &OuterName) -> Result<(), Rejection> {
        let ty = self.locals.all[id].ty;
        let is_external = matches!(
            *ty,
            TyKind::Function(FunctionType {
                kind: CallKind::External,
                ..
            })
        );
        let has_length = ty.location() == Some(DataLocation::Calldata) && ty.is_dynamically_sized();

        if let Some(error) = self.next_local_in_assembly_error(id, name.is_assigned) {
            return Err(error);
        }
        match name.suffix {
            None if ty.is_in_storage() => Err(Rejection::new(
                code::ASSEMBLY_STORAGE_POINTER_NEEDS_SUFFIX,
                "Use the `.slot` or the `.offset` of a storage pointer.",
            )),
            None if has_length => Err(Rejection::new(
                code::ASSEMBLY_CALLDATA_ARRAY_NEEDS_SUFFIX,
                "Use the `.offset` or the `.length` of an array in calldata.",
            )),
            None if is_external => Err(Rejection::new(
                code::ASSEMBLY_FUNCTION_NEEDS_SUFFIX,
                "Use the `.address` or the `.selector` of an external function.",
            )),
            None => Ok(()),
            Some(Suffix::Offset) if ty.is_in_storage() && name.is_assigned => Err(Rejection::new(
                code::ASSEMBLY_STORAGE_OFFSET_ASSIGNED,
                "Only the `.slot` of a storage pointer can be assigned.",
            )),
            Some(Suffix::Slot | Suffix::Offset) if ty.is_in_storage() => Ok(()),
            Some(_) if ty.is_in_storage() => Err(Rejection::new(
                code::ASSEMBLY_STORAGE_SUFFIX,
                "A storage pointer has a `.slot` and an `.offset`.",
            )),
            Some(Suffix::Offset | Suffix::Length) if has_length => Ok(()),
            Some(_) if has_length => Err(Rejection::new(
                code::ASSEMBLY_CALLDATA_SUFFIX,
                "An array in calldata has an `.offset` and a `.length`.",
            )),
            Some(Suffix::Address | Suffix::Selector) if is_external => Ok(()),
            Some(Suffix::Address | Suffix::Selector) if ty.callable().is_some() => {
                Err(Rejection::new(
                    code::ASSEMBLY_INTERNAL_FUNCTION_SUFFIX,
                    "Only an external function has an address and a selector.",
                ))
            }
            Some(_) if ty.callable().is_some() => Err(Rejection::new(
                code::ASSEMBLY_FUNCTION_SUFFIX,
                "A function has an `.address` and a `.selector`.",
            )),
            Some(_) => Err(Rejection::new(
                code::ASSEMBLY_UNSUPPORTED_SUFFIX,
                "This variable takes no suffix.",
            )),
        }
    }

    /// Checks a use of a state variable or a constant. Assembly sees only where a state variable is
    /// stored, and not its value.
    fn check_variable_in_assembly(
        &self,
        id: VariableId,
        name: &OuterName,
    ) -> Result<(), Rejection> {
        let variable = &self.declarations.variables[id];
        match (variable.kind, name.suffix) {
            (VariableKind::Immutable, _) => Err(Rejection::new(
                code::ASSEMBLY_IMMUTABLE,
                "Assembly cannot name an immutable. Copy it to a local variable.",
            )),
            _ if let Some(error) = self.next_variable_in_assembly_error(id) => Err(error),
            (VariableKind::Constant, _) => self.check_constant_in_assembly(id, name),
            (_, None) => Err(Rejection::new(
                code::ASSEMBLY_STATE_VARIABLE_NEEDS_SUFFIX,
                "Use the `.slot` or the `.offset` of a state variable.",
            )),
            (_, Some(Suffix::Slot | Suffix::Offset)) if name.is_assigned => Err(Rejection::new(
                code::ASSEMBLY_STATE_VARIABLE_ASSIGNED,
                "Write to a state variable with `sstore`.",
            )),
            (_, Some(Suffix::Slot | Suffix::Offset)) => Ok(()),
            _ => Err(Rejection::new(
                code::ASSEMBLY_STORAGE_SUFFIX,
                "A state variable has a `.slot` and an `.offset`.",
            )),
        }
    }

    /// Checks a use of a constant. It may name other constants, but the last of them must be a
    /// literal or arithmetic on literals.
    fn check_constant_in_assembly(
        &self,
        id: VariableId,
        name: &OuterName,
    ) -> Result<(), Rejection> {
        let variables = &self.declarations.variables;
        let Some(root) = self.find_defining_constant(id) else {
            return Err(Rejection::new(
                code::ASSEMBLY_CYCLIC_CONSTANT,
                "This constant is defined through itself, or through 255 others.",
            ));
        };

        let ty = variables[id].ty;
        match variables[root].syntax.value {
            None if variables[root].kind == VariableKind::Constant => Err(Rejection::new(
                code::ASSEMBLY_CONSTANT_WITHOUT_VALUE,
                "This constant has no value.",
            )),
            _ if name.is_assigned => Err(Rejection::new(
                code::ASSEMBLY_CONSTANT_ASSIGNED,
                "A constant cannot change.",
            )),
            _ if matches!(name.suffix, Some(Suffix::Slot | Suffix::Offset)) => Err(Rejection::new(
                code::ASSEMBLY_CONSTANT_SUFFIX,
                "A constant has no place in storage.",
            )),

            Some(value)
                if !is_plain_literal(value)
                    && value.span.file == name.ident.span.file
                    && value.span.start > name.ident.span.start =>
            {
                Err(Rejection::new(
                    code::ASSEMBLY_CONSTANT_DEFINED_LATER,
                    "Define a computed constant before the assembly that names it.",
                ))
            }
            Some(value)
                if ty.is_value_type()
                    && variables[root].kind == VariableKind::Constant
                    && (is_plain_literal(value) || is_literal_arithmetic(value)) =>
            {
                match name.suffix {
                    None => Ok(()),
                    Some(_) => Err(Rejection::new(
                        code::ASSEMBLY_UNSUPPORTED_SUFFIX,
                        "A constant takes no suffix.",
                    )),
                }
            }
            _ => Err(Rejection::new(
                code::ASSEMBLY_CONSTANT_NOT_LITERAL,
                "Assembly can name only constants whose value is a literal or \
                    another such constant.",
            )),
        }
    }

    /// Follows constants of the form `A = B` from `start`, and returns the one whose value counts.
    /// Returns `None` if the chain is cyclic or too long.
    fn find_defining_constant(&self, start: VariableId) -> Option<VariableId> {
        let chain = || std::iter::successors(Some(start), |&id| self.aliased_variable(id));
        let (links, last) = chain().take(MAX_CONSTANT_CHAIN).enumerate().last()?;
        if links + 1 == MAX_CONSTANT_CHAIN {
            return None;
        }
        if self.next_applies(NextIn::ThisFile) {
            return Some(last);
        }

        // solc follows a qualified name such as `L.B` to find a cycle, but not to find the value.
        let is_qualified = |&id: &VariableId| {
            let value = self.declarations.variables[id].syntax.value;
            value.is_some_and(|value| matches!(value.kind, ast::ExprKind::Member { .. }))
        };
        Some(chain().take(links).find(is_qualified).unwrap_or(last))
    }

    /// Returns the variable that `id` stands for, if it is a constant whose value is only a name.
    fn aliased_variable(&self, id: VariableId) -> Option<VariableId> {
        let variable = &self.declarations.variables[id];
        if variable.kind != VariableKind::Constant {
            return None;
        }
        let path = as_path(variable.syntax.value?)?;
        match self
            .names
            .resolve_path(self.declarations, variable.scope, &path)?
        {
            Symbol::Variable(other) => Some(other),
            _ => None,
        }
    }

    /// Reports a name that assembly cannot resolve, in the phase in which solc resolves names.
    fn report_unresolved(&mut self, code: ErrorCode, span: Span, message: &str) -> Resolution {
        self.report
            .declaration_error(code, span, message)
            .during(Phase::ResolveNames);
        Resolution::Reported
    }

    /// Checks the use of `symbol` in assembly, and records it for the later checks.
    fn resolve_in_assembly(&mut self, symbol: Symbol<'a>, name: &OuterName<'a>) -> Resolution {
        let span = name.ident.span;
        let checked = match symbol {
            Symbol::Local(id) => {
                self.locals.is_used[id] = true;
                self.locals.writes[id] += u32::from(name.is_assigned);
                self.check_local_in_assembly(id, name)
                    .map(|()| SolidityRef::Local(id, name.suffix))
            }
            Symbol::Variable(id) => {
                self.uses.variables.push(id);
                self.check_variable_in_assembly(id, name)
                    .map(|()| SolidityRef::Variable(id, name.suffix))
            }
            _ if name.suffix.is_some() => Err(Rejection::new(
                code::ASSEMBLY_SUFFIX_ON_NON_VARIABLE,
                "Only variables take a suffix.",
            )),
            Symbol::Builtin(_) => return Resolution::Undeclared,
            _ if name.is_assigned => Err(Rejection::new(
                code::ASSEMBLY_NON_VARIABLE_ASSIGNED,
                "Assembly assigns only to local variables.",
            )),
            Symbol::Function(_) if !self.declarations.is_modifier(symbol) => {
                let message = "Assembly cannot name a Solidity function.";
                self.report
                    .declaration_error(code::ASSEMBLY_NAMES_FUNCTION, span, message);
                return Resolution::Reported;
            }
            Symbol::Contract(id) if self.declarations.contract_is_library(id) => {
                Ok(SolidityRef::Library(id))
            }
            Symbol::Contract(_) => Err(Rejection::new(
                code::ASSEMBLY_NAMES_CONTRACT,
                "Of contracts, assembly can name only libraries.",
            )),
            _ => return Resolution::Undeclared,
        };

        if self.options.annotate
            && let Some(referent) = self.referent(symbol)
        {
            self.notes.assembly.push(AssemblyReference {
                span,
                referent,
                suffix: name.suffix,
            });
        }
        match checked {
            Ok(reference) => Resolution::Found(reference),
            Err(Rejection { code, message }) => {
                self.report.type_error(code, span, message);
                Resolution::Reported
            }
        }
    }

    /// Checks the flags of `assembly ("..")`, and returns whether `memory-safe` is among them.
    fn check_assembly_flags(&mut self, span: Span, flags: &[&str]) -> bool {
        let mut flagged = false;
        for &flag in flags {
            if flag != "memory-safe" {
                self.report
                    .warning(
                        code::UNKNOWN_ASSEMBLY_FLAG,
                        span,
                        format!("There is no flag `{flag}`."),
                    )
                    .during(Phase::SyntaxCheck);
            } else if std::mem::replace(&mut flagged, true) {
                self.report.syntax_error(
                    code::REPEATED_MEMORY_SAFE_FLAG,
                    span,
                    "`memory-safe` is given twice.",
                );
            }
        }
        flagged
    }
}

fn is_plain_literal(value: &ast::Expr) -> bool {
    matches!(
        value.kind,
        ast::ExprKind::Number { .. } | ast::ExprKind::Bool(_) | ast::ExprKind::String { .. }
    )
}

/// Returns the segments of `a.b.c`, or `None` if the expression is not made of names alone.
fn as_path<'a>(expr: &ast::Expr<'a>) -> Option<Vec<ast::Ident<'a>>> {
    match expr.kind {
        ast::ExprKind::Ident(text) => Some(vec![ast::Ident {
            text,
            span: expr.span,
        }]),
        ast::ExprKind::Member { object, member } => {
            Some([with_stack(|| as_path(object))?, vec![member]].concat())
        }
        _ => None,
    }
}

/// Lets the Yul analysis look up the Solidity names around the assembly statement at `span`.
struct SolidityScope<'i, 'c, 'a> {
    checker: &'i mut Checker<'c, 'a>,
    span: Span,
}

impl<'a> Surroundings<'a> for SolidityScope<'_, '_, 'a> {
    fn report(&mut self) -> &mut Reporter {
        &mut self.checker.report
    }

    fn declaration_of(&self, name: &str) -> Option<Span> {
        match self.checker.lookup(name).first() {
            Some(&Symbol::Local(id)) => Some(self.checker.locals.all[id].syntax.span),
            Some(&symbol) => Some(self.checker.declarations.span_of(symbol)),
            None => (matches!(name, "this" | "super") && self.checker.scope.contract.is_some())
                .then_some(Span::NONE),
        }
    }

    fn has_local(&self, name: &str) -> bool {
        self.checker.locals.get(name).is_some()
    }

    fn record_opcode(&mut self, opcode: Opcode, span: Span) {
        let checker = &mut *self.checker;
        if opcode == Opcode::MSize && checker.options.optimize {
            checker.report.syntax_error(
                code::MSIZE_WITH_OPTIMIZER,
                self.span,
                "The optimizer changes what `msize` gives. Turn it off, or do \
                    without `msize`.",
            );
        }
        let effects = opcode.effects();
        let needs = match opcode {
            Opcode::StaticCall
            | Opcode::Address
            | Opcode::Caller
            | Opcode::CallValue
            | Opcode::Gas => Mutability::View,
            _ if effects.writes.intersects(Spaces::STATE | Spaces::LOG) => Mutability::NonPayable,
            _ if effects.reads.intersects(Spaces::STATE) => Mutability::View,
            _ => return,
        };
        checker.require_mutability(needs, span);
    }

    fn resolve(&mut self, name: OuterName<'a>) -> Resolution {
        let checker = &mut *self.checker;
        let span = name.ident.span;
        match checker.lookup(name.name)[..] {
            // `x_slot` and `x_offset` are how Solidity spelled the suffixes before 0.7.
            [] if name.name.ends_with("_slot") || name.name.ends_with("_offset") => {
                let message = "Write `.slot` or `.offset`, with a dot.";
                checker.report_unresolved(code::ASSEMBLY_UNDERSCORE_SUFFIX, span, message)
            }
            [] => Resolution::Undeclared,
            [Symbol::Local(_)] if name.inside_function => {
                let message = "An assembly function cannot see Solidity's local variables.";
                checker.report_unresolved(code::ASSEMBLY_FUNCTION_CAPTURES_LOCAL, span, message)
            }
            [symbol] => checker.resolve_in_assembly(symbol, &name),
            [_, _, ..] => {
                let message = "This name is overloaded.";
                checker.report_unresolved(code::ASSEMBLY_OVERLOADED_NAME, span, message)
            }
        }
    }
}
