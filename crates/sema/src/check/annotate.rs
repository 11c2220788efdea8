//! Records what the AST output says of each node, if that output is asked for.

use ferrosol_syntax::ast::{self, NodeId};

use super::{Checker, Operand, Usage};
use crate::hir::{Annotation, Callee, Declarations, ExprKind, Referent};
use crate::names::Symbol;
use crate::ty::{Magic, Ty, TyKind};

impl<'a> Declarations<'a> {
    /// `None` for a local variable.
    pub(crate) fn referent(&self, symbol: Symbol<'a>) -> Option<Referent> {
        let file = self.span_of(symbol).file;
        let id = match symbol {
            Symbol::Contract(id) => self.contracts[id].syntax.id,
            Symbol::Function(id) => self.functions[id].syntax.id,
            Symbol::Variable(id) => self.variables[id].syntax.id,
            Symbol::Struct(id) => self.structs[id].syntax.id,
            Symbol::Enum(id) => self.enums[id].syntax.id,
            Symbol::ValueType(id) => self.value_types[id].syntax.id,
            Symbol::Event(id) => self.events[id].syntax.id,
            Symbol::Error(id) => self.errors[id].syntax.id,
            Symbol::Module(_, span) => {
                self.units[file]
                    .syntax
                    .items
                    .iter()
                    .find_map(|item| match item {
                        ast::Item::Import(import) if import.span == span => Some(import.id),
                        _ => None,
                    })?
            }
            Symbol::Trait(id) => self.traits[id].syntax.id,
            Symbol::TypeParameter(id) => self.type_parameters[id].syntax.id,
            Symbol::Builtin(_) => return Some(Referent::Builtin),
            Symbol::Local(_) | Symbol::Sibling => return None,
        };
        Some(Referent::Node(file, id))
    }
}

/// Whether this is the overload of `require` that older releases lack.
fn takes_an_error(symbol: Symbol) -> bool {
    let Symbol::Builtin(ty) = symbol else {
        return false;
    };
    ty.callable().is_some_and(|callable| {
        callable
            .parameters
            .iter()
            .any(|&it| *it == TyKind::Magic(Magic::Error))
    })
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn annotate(
        &mut self,
        id: NodeId,
        annotation: impl FnOnce(&Self) -> Annotation<'a>,
    ) {
        if self.options.annotate {
            let annotation = annotation(self);
            self.notes.nodes.push((self.scope.file, id, annotation));
        }
    }

    pub(super) fn annotate_type(&mut self, id: NodeId, ty: Ty<'a>) {
        self.annotate(id, |_| Annotation {
            ty: Some(ty),
            ..Annotation::default()
        });
    }

    pub(super) fn annotate_name(&mut self, id: NodeId, symbol: Option<Symbol<'a>>) {
        self.annotate(id, |checker| Annotation {
            referent: symbol.and_then(|symbol| checker.referent(symbol)),
            ..Annotation::default()
        });
    }

    pub(super) fn referent(&self, symbol: Symbol<'a>) -> Option<Referent> {
        match symbol {
            Symbol::Local(id) => Some(Referent::Node(
                self.scope.file,
                self.locals.all[id].syntax.id,
            )),
            _ => self.declarations.referent(symbol),
        }
    }

    pub(super) fn annotate_expr(
        &mut self,
        expr: &ast::Expr<'a>,
        operand: &Operand<'a>,
        usage: Usage<'_, 'a>,
    ) {
        self.annotate(expr.id, |checker| {
            let declarations = checker.declarations;
            let referent = match (expr.kind, operand.expr.kind) {
                (_, ExprKind::Call { callee: &Callee::Operator(id), .. })
                    if !matches!(expr.kind, ast::ExprKind::Tuple(_)) =>
                {
                    declarations.referent(Symbol::Function(id))
                }
                (ast::ExprKind::Member { .. }, ExprKind::Field { object, index })
                    if let TyKind::Struct(id, _) = *object.ty =>
                {
                    Some(Referent::Node(
                        declarations.structs[id].scope.file,
                        declarations.structs[id].syntax.fields[index as usize].id,
                    ))
                }
                (ast::ExprKind::Member { member, .. }, ExprKind::Word(_)) if let TyKind::Enum(id) = *operand.ty() => {
                    let variant =
                        declarations.enums[id].syntax.variants.iter().find(|variant| variant.name.text == member.text);
                    variant.map(|variant| Referent::Node(declarations.enums[id].scope.file, variant.id))
                }
                (ast::ExprKind::Ident(_), _) => {
                    operand.symbol.map_or(Some(Referent::Builtin), |symbol| checker.referent(symbol))
                }
                (ast::ExprKind::Member { .. }, _) => operand.symbol.and_then(|symbol| checker.referent(symbol)),
                _ => None,
            };
            let may_overload = operand.ty().callable().is_some() || matches!(operand.symbol, Some(Symbol::Variable(_)));
            let symbols = if let (ast::ExprKind::Ident(name), true) = (expr.kind, may_overload) {
                checker.lookup(name)
            } else {
                Default::default()
            };
            let overloads = (symbols.len() > 1).then(|| checker.distinct_overloads(&symbols)).into_iter().flatten();
            let overloads = overloads.filter(|&symbol| checker.release_at_least(26) || !takes_an_error(symbol));
            let related: Vec<Referent> = overloads.filter_map(|symbol| checker.referent(symbol)).collect();
            Annotation {
                ty: Some(operand.ty()),
                referent,
                related: checker.alloc_slice(&related),
                argument_types: if let Usage::Call(given, _) = usage
                    && let Some(arguments) = given.operands.get()
                {
                    Some(checker.arena.alloc_slice_fill_iter(arguments.iter().map(Operand::ty)))
                } else {
                    None
                },
                common_type: None,
                is_constant: operand.is_constant,
                is_assignable: match expr.kind {
                    ast::ExprKind::Tuple(_) => matches!(usage, Usage::Write),
                    ast::ExprKind::CallOptions { .. } => false,
                    // solc says this of any member of a struct, an attached function too.
                    ast::ExprKind::Member { .. } if let Some(object) = operand.target.receiver => {
                        matches!(*object.ty, TyKind::Struct(_, location) if location != crate::ty::Location::Calldata)
                    }
                    _ => operand.is_assignable,
                },
                is_assigned: matches!(usage, Usage::Write),
            }
        });
    }
}
