//! Records what the AST output says of each node, if that output is asked for.

use ferrosol_syntax::ast::{self, NodeId};

use super::{Checker, ExprUsage, TypedOperand};
use crate::hir::{Annotation, Callee, Declarations, ExprKind, Referent};
use crate::names::Symbol;
use crate::ty::{DataLocation, Magic, Ty, TyKind};

impl<'a> Declarations<'a> {
    /// Returns the syntax node that declares `symbol`, or `None` for a local variable.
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
            .any(|&parameter| *parameter == TyKind::Magic(Magic::Error))
    })
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn annotate(
        &mut self,
        id: NodeId,
        annotation: impl FnOnce(&Self) -> Annotation<'a>,
    ) {
        if self.options.annotate {
            let annotation = self.alloc(annotation(self));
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

    /// Records what solc's AST says of an expression.
    pub(super) fn annotate_expr(
        &mut self,
        expr: &ast::Expr<'a>,
        operand: &TypedOperand<'a>,
        usage: ExprUsage<'_, 'a>,
    ) {
        self.annotate(expr.id, |checker| Annotation {
            ty: Some(operand.ty()),
            referent: checker.expr_referent(expr, operand),
            related: checker.overloads_of(expr, operand),
            argument_types: checker.argument_types(usage),
            common_type: None,
            is_constant: operand.is_constant,
            is_assignable: is_lvalue_in_ast(expr, operand, usage),
            is_assigned: matches!(usage, ExprUsage::Write),
        });
    }

    /// Returns the declaration that an expression names, or the function behind its operator.
    fn expr_referent(&self, expr: &ast::Expr<'a>, operand: &TypedOperand<'a>) -> Option<Referent> {
        let declarations = self.declarations;
        match (expr.kind, operand.expr.kind) {
            (ast::ExprKind::Tuple(_), _) => None,
            (
                _,
                ExprKind::Call {
                    callee: &Callee::Operator(id),
                    ..
                },
            ) => declarations.referent(Symbol::Function(id)),
            (ast::ExprKind::Member { .. }, ExprKind::Field { object, index })
                if let TyKind::Struct(id, _) = *object.ty =>
            {
                let owner = &declarations.structs[id];
                let field = &owner.syntax.fields[index as usize];
                Some(Referent::Node(owner.scope.file, field.id))
            }
            (ast::ExprKind::Member { member, .. }, ExprKind::Word(_))
                if let TyKind::Enum(id) = *operand.ty() =>
            {
                let owner = &declarations.enums[id];
                let mut variants = owner.syntax.variants.iter();
                let variant = variants.find(|variant| variant.name.text == member.text)?;
                Some(Referent::Node(owner.scope.file, variant.id))
            }
            (ast::ExprKind::Ident(_), _) if operand.symbol.is_none() => Some(Referent::Builtin),
            (ast::ExprKind::Ident(_) | ast::ExprKind::Member { .. }, _) => {
                self.referent(operand.symbol?)
            }
            _ => None,
        }
    }

    /// Returns all declarations of an overloaded identifier, and nothing for any other expression.
    fn overloads_of(&self, expr: &ast::Expr<'a>, operand: &TypedOperand<'a>) -> &'a [Referent] {
        let ast::ExprKind::Ident(name) = expr.kind else {
            return &[];
        };
        if operand.ty().callable().is_none() && !matches!(operand.symbol, Some(Symbol::Variable(_)))
        {
            return &[];
        }
        let symbols = self.lookup(name);
        if symbols.len() <= 1 {
            return &[];
        }
        let referents: Vec<Referent> = self
            .distinct_overloads(&symbols)
            .into_iter()
            .filter(|&symbol| self.release_at_least(26) || !takes_an_error(symbol))
            .filter_map(|symbol| self.referent(symbol))
            .collect();
        self.alloc_slice(&referents)
    }

    /// Returns the types of the arguments, if the expression is called.
    fn argument_types(&self, usage: ExprUsage<'_, 'a>) -> Option<&'a [Ty<'a>]> {
        let ExprUsage::Call(arguments, _) = usage else {
            return None;
        };
        let types = arguments.operands.get()?.iter().map(TypedOperand::ty);
        Some(self.arena.alloc_slice_fill_iter(types))
    }
}

/// Returns `isLValue` of solc's AST, which differs in places from what may really be assigned.
fn is_lvalue_in_ast(expr: &ast::Expr, operand: &TypedOperand, usage: ExprUsage) -> bool {
    match expr.kind {
        ast::ExprKind::Tuple(_) => matches!(usage, ExprUsage::Write),
        ast::ExprKind::CallOptions { .. } => false,
        // solc says this of any member of a struct, even of an attached function.
        ast::ExprKind::Member { .. } if let Some(object) = operand.target.receiver => {
            matches!(*object.ty, TyKind::Struct(_, location) if location != DataLocation::Calldata)
        }
        _ => operand.is_assignable,
    }
}
