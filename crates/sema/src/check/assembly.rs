//! SolidityScope assembly: its flags, and the Solidity names that it may use.

use ferrosol_source::{ErrorCode, Phase, Span, code, with_stack};
use ferrosol_syntax::ast::{self, Mutability};
use ferrosol_syntax::yul::Dialect;
use ferrosol_target::{Opcode, Spaces};

use super::Checker;
use super::literals::is_literal_arithmetic;
use super::next::NextIn;
use crate::hir::yul::{Assembly, SolidityRef, Suffix};
use crate::hir::{AssemblyReference, LocalId, VariableId, VariableKind};
use crate::names::Symbol;
use crate::report::Reporter;
use crate::ty::{CallKind, FunctionType, Location, TyKind};
use crate::yul::{self, OuterName, Resolution, Surroundings};

/// The most constants that assembly follows to find a literal.
const MAX_CONSTANT_CHAIN: usize = 256;

type AssemblyError = (ErrorCode, &'static str);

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
        let code = yul::analyze_block(
            &arena,
            &assembly.block,
            dialect,
            &mut SolidityScope {
                checker: self,
                span,
            },
        )?;
        Some(self.alloc(Assembly {
            code,
            marked_memory_safe: flagged || commented,
        }))
    }

    /// Whether a NatSpec comment marks the block as memory-safe. `flagged` says that its flag does.
    fn comment_marks_memory_safe(&mut self, span: Span, doc: &str, flagged: bool) -> bool {
        let mut marked = false;
        let mut warn = |code, message: &str| {
            _ = self
                .report
                .warning(code, span, message)
                .during(Phase::DocstringTags)
        };
        let (tags, malformed) = ferrosol_syntax::natspec::parse(doc);
        if malformed.is_some() {
            warn(
                code::INVALID_ASSEMBLY_NATSPEC,
                "This is not valid NatSpec. Use an ordinary comment.",
            );
            return false;
        }
        for tag in tags {
            if tag.name != "solidity" {
                warn(
                    code::UNKNOWN_ASSEMBLY_TAG,
                    "Assembly takes only the tag `@solidity`.",
                );
                continue;
            }
            let words: Vec<&str> = tag.text.split_whitespace().collect();
            for (index, &word) in words.iter().enumerate() {
                match (
                    words[..index]
                        .iter()
                        .filter(|&&earlier| earlier == word)
                        .count(),
                    word,
                ) {
                    (0, "memory-safe-assembly") => marked = true,
                    (0, _) => warn(
                        code::UNKNOWN_ASSEMBLY_TAG_VALUE,
                        "The only value of `@solidity` is `memory-safe-assembly`.",
                    ),
                    (1, _) => warn(
                        code::REPEATED_ASSEMBLY_TAG_VALUE,
                        "This value is given twice.",
                    ),
                    _ => {}
                }
            }
        }
        if marked && flagged {
            warn(
                code::MEMORY_SAFE_FLAG_AND_COMMENT,
                "The block is marked `memory-safe` already. Remove the comment.",
            );
        }
        if marked && self.options.target.release >= ferrosol_target::Release(31) {
            warn(
                code::MEMORY_SAFE_COMMENT_DEPRECATED,
                "This comment is deprecated. Write `assembly (\"memory-safe\")`.",
            );
        }
        marked
    }

    fn check_local_in_assembly(&self, id: LocalId, name: &OuterName) -> Result<(), AssemblyError> {
        let ty = self.locals.all[id].ty;
        let is_external = matches!(
            *ty,
            TyKind::Function(FunctionType {
                kind: CallKind::External,
                ..
            })
        );
        let has_length = ty.location() == Some(Location::Calldata) && ty.is_dynamically_sized();

        if let Some(error) = self.next_local_in_assembly_error(id, name.is_assigned) {
            return Err(error);
        }
        match name.suffix {
            None if ty.is_in_storage() => Err((
                code::ASSEMBLY_STORAGE_POINTER_NEEDS_SUFFIX,
                "Use the `.slot` or the `.offset` of a storage pointer.",
            )),
            None if has_length => Err((
                code::ASSEMBLY_CALLDATA_ARRAY_NEEDS_SUFFIX,
                "Use the `.offset` or the `.length` of an array in calldata.",
            )),
            None if is_external => Err((
                code::ASSEMBLY_FUNCTION_NEEDS_SUFFIX,
                "Use the `.address` or the `.selector` of an external function.",
            )),
            None => Ok(()),
            Some(Suffix::Offset) if ty.is_in_storage() && name.is_assigned => Err((
                code::ASSEMBLY_STORAGE_OFFSET_ASSIGNED,
                "Only the `.slot` of a storage pointer can be assigned.",
            )),
            Some(Suffix::Slot | Suffix::Offset) if ty.is_in_storage() => Ok(()),
            Some(_) if ty.is_in_storage() => Err((
                code::ASSEMBLY_STORAGE_SUFFIX,
                "A storage pointer has a `.slot` and an `.offset`.",
            )),
            Some(Suffix::Offset | Suffix::Length) if has_length => Ok(()),
            Some(_) if has_length => Err((
                code::ASSEMBLY_CALLDATA_SUFFIX,
                "An array in calldata has an `.offset` and a `.length`.",
            )),
            Some(Suffix::Address | Suffix::Selector) if is_external => Ok(()),
            Some(Suffix::Address | Suffix::Selector) if ty.callable().is_some() => Err((
                code::ASSEMBLY_INTERNAL_FUNCTION_SUFFIX,
                "Only an external function has an address and a selector.",
            )),
            Some(_) if ty.callable().is_some() => Err((
                code::ASSEMBLY_FUNCTION_SUFFIX,
                "A function has an `.address` and a `.selector`.",
            )),
            Some(_) => Err((
                code::ASSEMBLY_UNSUPPORTED_SUFFIX,
                "This variable takes no suffix.",
            )),
        }
    }

    fn check_variable_in_assembly(
        &self,
        id: VariableId,
        name: &OuterName,
    ) -> Result<(), AssemblyError> {
        let variable = &self.declarations.variables[id];
        match (variable.kind, name.suffix) {
            (VariableKind::Immutable, _) => Err((
                code::ASSEMBLY_IMMUTABLE,
                "Assembly cannot name an immutable. Copy it to a local variable.",
            )),
            _ if let Some(error) = self.next_variable_in_assembly_error(id) => Err(error),
            (VariableKind::Constant, _) => self.check_constant_in_assembly(id, name),
            (_, None) => Err((
                code::ASSEMBLY_STATE_VARIABLE_NEEDS_SUFFIX,
                "Use the `.slot` or the `.offset` of a state variable.",
            )),
            (_, Some(Suffix::Slot | Suffix::Offset)) if name.is_assigned => Err((
                code::ASSEMBLY_STATE_VARIABLE_ASSIGNED,
                "Write to a state variable with `sstore`.",
            )),
            (_, Some(Suffix::Slot | Suffix::Offset)) => Ok(()),
            _ => Err((
                code::ASSEMBLY_STORAGE_SUFFIX,
                "A state variable has a `.slot` and an `.offset`.",
            )),
        }
    }

    /// Follows a chain of constants to its end, which must be a literal or arithmetic on literals.
    fn check_constant_in_assembly(
        &self,
        id: VariableId,
        name: &OuterName,
    ) -> Result<(), AssemblyError> {
        let variables = &self.declarations.variables;
        let referenced = |&id: &VariableId| {
            let path = as_path(variables[id].syntax.value?)?;
            match self
                .names
                .resolve_path(self.declarations, variables[id].scope, &path)?
            {
                Symbol::Variable(other) => Some(other),
                _ => None,
            }
        };
        let chain = || std::iter::successors(Some(id), referenced);
        let (links, mut root) = chain()
            .take(MAX_CONSTANT_CHAIN)
            .enumerate()
            .last()
            .unwrap_or((0, id));

        // solc follows a qualified name to find a cycle, but not to find the value.
        if !self.next_applies(NextIn::ThisFile) {
            let is_qualified = |&link: &VariableId| {
                let value = variables[link].syntax.value;
                value.is_some_and(|value| matches!(value.kind, ast::ExprKind::Member { .. }))
            };
            root = chain().take(links).find(is_qualified).unwrap_or(root);
        }

        let ty = variables[id].ty;
        match variables[root].syntax.value {
            _ if links + 1 == MAX_CONSTANT_CHAIN => Err((
                code::ASSEMBLY_CYCLIC_CONSTANT,
                "This constant is defined through itself, or through 255 others.",
            )),
            None if variables[root].kind == VariableKind::Constant => Err((
                code::ASSEMBLY_CONSTANT_WITHOUT_VALUE,
                "This constant has no value.",
            )),
            _ if name.is_assigned => Err((
                code::ASSEMBLY_CONSTANT_ASSIGNED,
                "A constant cannot change.",
            )),
            _ if matches!(name.suffix, Some(Suffix::Slot | Suffix::Offset)) => Err((
                code::ASSEMBLY_CONSTANT_SUFFIX,
                "A constant has no place in storage.",
            )),
            _ if name.suffix.is_some() => Err((
                code::ASSEMBLY_UNSUPPORTED_SUFFIX,
                "A constant takes no suffix.",
            )),
            Some(value)
                if !is_plain_literal(value)
                    && value.span.file == name.ident.span.file
                    && value.span.start > name.ident.span.start =>
            {
                Err((
                    code::ASSEMBLY_CONSTANT_DEFINED_LATER,
                    "Define a computed constant before the assembly that names it.",
                ))
            }
            Some(value)
                if ty.is_value_type()
                    && variables[root].kind == VariableKind::Constant
                    && (is_plain_literal(value) || is_literal_arithmetic(value)) =>
            {
                Ok(())
            }
            _ => Err((
                code::ASSEMBLY_CONSTANT_NOT_LITERAL,
                "Assembly can name only constants whose value is a literal or \
                    another such constant.",
            )),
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

/// The names in `a.b.c`.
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
        checker.accesses.push((needs, span));
    }

    fn resolve(&mut self, name: OuterName<'a>) -> Resolution {
        let checker = &mut *self.checker;
        let span = name.ident.span;
        let resolution_error = |checker: &mut Checker, code, message: &str| {
            checker
                .report
                .declaration_error(code, span, message)
                .during(Phase::ResolveNames);
            Resolution::Reported
        };
        let checked = match checker.lookup(name.name)[..] {
            [] if name.name.ends_with("_slot") || name.name.ends_with("_offset") => {
                return resolution_error(
                    checker,
                    code::ASSEMBLY_UNDERSCORE_SUFFIX,
                    "Write `.slot` or `.offset`, with a dot.",
                );
            }
            [] => return Resolution::Undeclared,
            [_, _, ..] => {
                return resolution_error(
                    checker,
                    code::ASSEMBLY_OVERLOADED_NAME,
                    "This name is overloaded.",
                );
            }
            [Symbol::Local(_)] if name.inside_function => {
                return resolution_error(
                    checker,
                    code::ASSEMBLY_FUNCTION_CAPTURES_LOCAL,
                    "An assembly function cannot see Solidity's local variables.",
                );
            }
            [Symbol::Local(id)] => {
                checker.locals.is_used[id] = true;
                checker.locals.writes[id] += u32::from(name.is_assigned);
                checker
                    .check_local_in_assembly(id, &name)
                    .map(|()| SolidityRef::Local(id, name.suffix))
            }
            [Symbol::Variable(id)] => {
                checker.uses.variables.push(id);
                checker
                    .check_variable_in_assembly(id, &name)
                    .map(|()| SolidityRef::Variable(id, name.suffix))
            }
            _ if name.suffix.is_some() => Err((
                code::ASSEMBLY_SUFFIX_ON_NON_VARIABLE,
                "Only variables take a suffix.",
            )),
            [Symbol::Builtin(_)] => return Resolution::Undeclared,
            _ if name.is_assigned => Err((
                code::ASSEMBLY_NON_VARIABLE_ASSIGNED,
                "Assembly assigns only to local variables.",
            )),
            [Symbol::Function(_)] => {
                checker.report.declaration_error(
                    code::ASSEMBLY_NAMES_FUNCTION,
                    span,
                    "Assembly cannot name a Solidity function.",
                );
                return Resolution::Reported;
            }
            [Symbol::Contract(id)] if checker.declarations.contract_is_library(id) => {
                Ok(SolidityRef::Library(id))
            }
            [Symbol::Contract(_)] => Err((
                code::ASSEMBLY_NAMES_CONTRACT,
                "Of contracts, assembly can name only libraries.",
            )),
            _ => return Resolution::Undeclared,
        };
        if checker.options.annotate
            && let Some(&symbol) = checker.lookup(name.name).first()
            && let Some(referent) = checker.referent(symbol)
        {
            let suffix = name.suffix;
            checker.notes.assembly.push(AssemblyReference {
                span,
                referent,
                suffix,
            });
        }
        match checked {
            Ok(reference) => Resolution::Found(reference),
            Err((code, message)) => {
                checker.report.type_error(code, span, message);
                Resolution::Reported
            }
        }
    }
}
