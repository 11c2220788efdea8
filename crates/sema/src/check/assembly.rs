//! Inline assembly: its flags, and the Solidity names that it may use.

use ferrosol_source::{Phase, Span, with_stack};
use ferrosol_syntax::ast::{self, Mutability};
use ferrosol_syntax::yul::Dialect;
use ferrosol_target::{Opcode, Spaces};

use super::Checker;
use super::expressions::is_literal_arithmetic;
use crate::hir::yul::{Assembly, SolidityRef, Suffix};
use crate::hir::{AssemblyReference, LocalId, VariableId, VariableKind};
use crate::names::Symbol;
use crate::report::Reporter;
use crate::ty::{CallKind, FunctionType, Has, Location, TyKind};
use crate::yul::{self, OuterName, Resolution, Surroundings};

/// The most constants that assembly follows to find a literal.
const MAX_LINKS: usize = 256;

type Fault = (u16, &'static str);

const OPAQUE: Fault = (
    20611,
    "The compiler chooses how a generic, data enum, linear, `code` or `slice` value is held. Copy what assembly needs to a plain variable.",
);

impl<'a> Checker<'_, 'a> {
    pub(super) fn assembly(
        &mut self,
        statement: &ast::Stmt<'a>,
        assembly: &'a ast::Assembly<'a>,
    ) -> Option<&'a Assembly<'a>> {
        let span = statement.span;
        self.uses.has_assembly = true;
        let mut flagged = false;
        for &flag in assembly.flags {
            if flag != "memory-safe" {
                self.report.warning(4430, span, format!("There is no flag `{flag}`.")).during(Phase::SyntaxCheck);
            } else if std::mem::replace(&mut flagged, true) {
                self.report.syntax_error(7026, span, "`memory-safe` is given twice.");
            }
        }
        let commented = statement.doc.is_some_and(|doc| self.comment_marks_safe(span, doc, flagged));
        let dialect = Dialect { target: self.options.target, in_object: false };
        let arena = self.context.arena.get();
        let code = yul::analyze_block(&arena, &assembly.block, dialect, &mut Inline { checker: self, span })?;
        Some(self.alloc(Assembly { code, marked_memory_safe: flagged || commented }))
    }

    fn comment_marks_safe(&mut self, span: Span, doc: &str, flagged: bool) -> bool {
        let mut marked = false;
        let mut warn = |code, message: &str| _ = self.report.warning(code, span, message).during(Phase::DocstringTags);
        let (tags, malformed) = ferrosol_syntax::natspec::parse(doc);
        if malformed.is_some() {
            warn(7828, "This is not valid NatSpec. Use an ordinary comment.");
            return false;
        }
        for tag in tags {
            if tag.name != "solidity" {
                warn(6269, "Assembly takes only the tag `@solidity`.");
                continue;
            }
            let words: Vec<&str> = tag.text.split_whitespace().collect();
            for (index, &word) in words.iter().enumerate() {
                match (words[..index].iter().filter(|&&earlier| earlier == word).count(), word) {
                    (0, "memory-safe-assembly") => marked = true,
                    (0, _) => warn(8787, "The only value of `@solidity` is `memory-safe-assembly`."),
                    (1, _) => warn(4377, "This value is given twice."),
                    _ => {}
                }
            }
        }
        if marked && flagged {
            warn(8544, "The block is marked `memory-safe` already. Remove the comment.");
        }
        if marked && self.options.target.release >= ferrosol_target::Release(31) {
            warn(2424, "This comment is deprecated. Write `assembly (\"memory-safe\")`.");
        }
        marked
    }

    fn local_in_assembly(&self, id: LocalId, name: &OuterName) -> Result<(), Fault> {
        let ty = self.locals.all[id].ty;
        let is_external = matches!(*ty, TyKind::Function(FunctionType { kind: CallKind::External, .. }));
        let has_length = ty.location() == Some(Location::Calldata) && ty.is_dynamically_sized();
        let is_opaque = matches!(*ty, TyKind::Data(_))
            || self.declarations.is_linear(ty)
            || self.declarations.has(ty).contains(Has::TYPE_PARAMETER);
        match name.suffix {
            _ if is_opaque || ty.is_in_code() || ty.location() == Some(Location::Slice) => Err(OPAQUE),
            _ if name.assigned && self.locals.all[id].syntax.is_comptime => {
                Err((20908, "A `comptime` parameter cannot change. Copy it to a local variable."))
            }
            None if ty.is_in_storage() => Err((9068, "Use the `.slot` or the `.offset` of a storage pointer.")),
            None if has_length => Err((1397, "Use the `.offset` or the `.length` of an array in calldata.")),
            None if is_external => Err((9857, "Use the `.address` or the `.selector` of an external function.")),
            None => Ok(()),
            Some(Suffix::Offset) if ty.is_in_storage() && name.assigned => {
                Err((9739, "Only the `.slot` of a storage pointer can be assigned."))
            }
            Some(Suffix::Slot | Suffix::Offset) if ty.is_in_storage() => Ok(()),
            Some(_) if ty.is_in_storage() => Err((4656, "A storage pointer has a `.slot` and an `.offset`.")),
            Some(Suffix::Offset | Suffix::Length) if has_length => Ok(()),
            Some(_) if has_length => Err((1536, "An array in calldata has an `.offset` and a `.length`.")),
            Some(Suffix::Address | Suffix::Selector) if is_external => Ok(()),
            Some(Suffix::Address | Suffix::Selector) if ty.callable().is_some() => {
                Err((8533, "Only an external function has an address and a selector."))
            }
            Some(_) if ty.callable().is_some() => Err((9272, "A function has an `.address` and a `.selector`.")),
            Some(_) => Err((3622, "This variable takes no suffix.")),
        }
    }

    fn variable_in_assembly(&self, id: VariableId, name: &OuterName) -> Result<(), Fault> {
        let variable = &self.declarations.variables[id];
        match (variable.kind, name.suffix) {
            (VariableKind::Immutable, _) => {
                Err((3773, "Assembly cannot name an immutable. Copy it to a local variable."))
            }
            (VariableKind::Code, _) => Err(OPAQUE),
            _ if matches!(*variable.ty, TyKind::Data(_)) => Err(OPAQUE),
            (VariableKind::Constant, _) => self.constant_in_assembly(id, name),
            (_, None) => Err((1408, "Use the `.slot` or the `.offset` of a state variable.")),
            (_, Some(Suffix::Slot | Suffix::Offset)) if name.assigned => {
                Err((4713, "Write to a state variable with `sstore`."))
            }
            (_, Some(Suffix::Slot | Suffix::Offset)) => Ok(()),
            _ => Err((4656, "A state variable has a `.slot` and an `.offset`.")),
        }
    }

    fn constant_in_assembly(&self, id: VariableId, name: &OuterName) -> Result<(), Fault> {
        let variables = &self.declarations.variables;
        let next = |&id: &VariableId| match self.names.path(
            self.declarations,
            variables[id].scope,
            &as_path(variables[id].syntax.value?)?,
        )? {
            Symbol::Variable(next) => Some(next),
            _ => None,
        };
        let (links, root) = std::iter::successors(Some(id), next).take(MAX_LINKS).enumerate().last().unwrap_or((0, id));
        // A qualified name can close a cycle, but assembly does not see the value behind it.
        let is_qualified = |link: VariableId| {
            variables[link].syntax.value.is_some_and(|value| matches!(value.kind, ast::ExprKind::Member { .. }))
        };
        let first_qualified = std::iter::successors(Some(id), next).take(links).find(|&link| is_qualified(link));
        let root = if self.is_next() { root } else { first_qualified.unwrap_or(root) };
        let ty = variables[id].ty;
        match variables[root].syntax.value {
            _ if links + 1 == MAX_LINKS => {
                Err((3558, "This constant is defined through itself, or through 255 others."))
            }
            None if variables[root].kind == VariableKind::Constant => Err((3224, "This constant has no value.")),
            _ if name.assigned => Err((6252, "A constant cannot change.")),
            _ if matches!(name.suffix, Some(Suffix::Slot | Suffix::Offset)) => {
                Err((6617, "A constant has no place in storage."))
            }
            _ if name.suffix.is_some() => Err((3622, "A constant takes no suffix.")),
            Some(value)
                if !is_plain_literal(value)
                    && value.span.file == name.ident.span.file
                    && value.span.start > name.ident.span.start =>
            {
                Err((2249, "Define a computed constant before the assembly that names it."))
            }
            Some(value)
                if ty.is_value_type()
                    && variables[root].kind == VariableKind::Constant
                    && (is_plain_literal(value) || is_literal_arithmetic(value)) =>
            {
                Ok(())
            }
            _ => Err((7615, "Assembly can name only constants whose value is a literal or another such constant.")),
        }
    }
}

fn is_plain_literal(value: &ast::Expr) -> bool {
    matches!(value.kind, ast::ExprKind::Number { .. } | ast::ExprKind::Bool(_) | ast::ExprKind::String { .. })
}

/// The names in `a.b.c`.
fn as_path<'a>(expr: &ast::Expr<'a>) -> Option<Vec<ast::Ident<'a>>> {
    match expr.kind {
        ast::ExprKind::Ident(text) => Some(vec![ast::Ident { text, span: expr.span }]),
        ast::ExprKind::Member { object, member } => Some([with_stack(|| as_path(object))?, vec![member]].concat()),
        _ => None,
    }
}

struct Inline<'i, 'c, 'a> {
    checker: &'i mut Checker<'c, 'a>,
    span: Span,
}

impl<'a> Surroundings<'a> for Inline<'_, '_, 'a> {
    fn report(&mut self) -> &mut Reporter {
        &mut self.checker.report
    }

    fn declaration_of(&self, name: &str) -> Option<Span> {
        match self.checker.lookup(name).first() {
            Some(&Symbol::Local(id)) => Some(self.checker.locals.all[id].syntax.span),
            Some(&symbol) => Some(self.checker.declarations.span_of(symbol)),
            None => (matches!(name, "this" | "super") && self.checker.scope.contract.is_some()).then_some(Span::NONE),
        }
    }

    fn has_local(&self, name: &str) -> bool {
        self.checker.locals.get(name).is_some()
    }

    fn opcode(&mut self, opcode: Opcode, span: Span) {
        let checker = &mut *self.checker;
        if opcode == Opcode::MSize && checker.options.optimize {
            checker.report.syntax_error(
                6553,
                self.span,
                "The optimizer changes what `msize` gives. Turn it off, or do without `msize`.",
            );
        }
        let effects = opcode.effects();
        let needs = match opcode {
            Opcode::StaticCall | Opcode::Address | Opcode::Caller | Opcode::CallValue | Opcode::Gas => Mutability::View,
            _ if effects.writes.intersects(Spaces::STATE | Spaces::LOG) => Mutability::NonPayable,
            _ if effects.reads.intersects(Spaces::STATE) => Mutability::View,
            _ => return,
        };
        checker.accesses.push((needs, span));
    }

    fn resolve(&mut self, name: OuterName<'a>) -> Resolution {
        let (checker, span) = (&mut *self.checker, name.ident.span);
        let early = |checker: &mut Checker, code, message: &str| {
            checker.report.declaration_error(code, span, message).during(Phase::ResolveNames);
            Resolution::Reported
        };
        let checked = match checker.lookup(name.name)[..] {
            [] if name.name.ends_with("_slot") || name.name.ends_with("_offset") => {
                return early(checker, 9467, "Write `.slot` or `.offset`, with a dot.");
            }
            [] => return Resolution::Undeclared,
            [_, _, ..] => return early(checker, 4718, "This name is overloaded."),
            [Symbol::Local(_)] if name.inside_function => {
                return early(checker, 6578, "An assembly function cannot see Solidity's local variables.");
            }
            [Symbol::Local(id)] => {
                checker.locals.is_used[id] = true;
                checker.locals.writes[id] += u32::from(name.assigned);
                checker.local_in_assembly(id, &name).map(|()| SolidityRef::Local(id, name.suffix))
            }
            [Symbol::Variable(id)] => {
                checker.uses.variables.push(id);
                checker.variable_in_assembly(id, &name).map(|()| SolidityRef::Variable(id, name.suffix))
            }
            _ if name.suffix.is_some() => Err((7944, "Only variables take a suffix.")),
            [Symbol::Builtin(_)] => return Resolution::Undeclared,
            _ if name.assigned => Err((1990, "Assembly assigns only to local variables.")),
            [Symbol::Function(_)] => {
                checker.report.declaration_error(2025, span, "Assembly cannot name a Solidity function.");
                return Resolution::Reported;
            }
            [Symbol::Contract(id)] if checker.declarations.names_library(id) => Ok(SolidityRef::Library(id)),
            [Symbol::Contract(_)] => Err((4977, "Of contracts, assembly can name only libraries.")),
            _ => return Resolution::Undeclared,
        };
        if checker.options.annotate {
            let referent = checker.lookup(name.name).first().and_then(|&symbol| checker.referent(symbol));
            checker.notes.assembly.extend(referent.map(|referent| AssemblyReference {
                span,
                referent,
                suffix: name.suffix,
            }));
        }
        checked.map_or_else(
            |(code, message)| {
                checker.report.type_error(code, span, message);
                Resolution::Reported
            },
            Resolution::Found,
        )
    }
}
