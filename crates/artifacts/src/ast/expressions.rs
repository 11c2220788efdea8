//! Expressions.

use ferrosol_sema::ty::{TyKind, operator_text};
use ferrosol_source::with_stack;
use ferrosol_syntax::ast::*;

use super::Writer;
use super::declarations::Place;

impl<'a> Writer<'_, 'a> {
    pub(super) fn child(&mut self, key: &str, expr: &Expr<'a>) -> &mut Self {
        self.key(key).expr(expr);
        self
    }

    pub(super) fn expr(&mut self, expr: &Expr<'a>) {
        self.expr_as(expr, false);
    }

    fn literal(&mut self, expr: &Expr<'a>, kind: &str, bytes: &[u8]) -> &mut Self {
        self.open("Literal", expr.id, expr.span)
            .text("kind", kind)
            .text("hexValue", &const_hex::encode(bytes));
        self.optional("value", str::from_utf8(bytes).ok(), |it, value| {
            _ = it.string(value)
        })
    }

    fn names(&mut self, names: &[Ident<'a>]) -> &mut Self {
        self.list("names", names, |it, name| _ = it.string(name.text))
    }

    pub(super) fn expr_as(&mut self, expr: &Expr<'a>, is_tried: bool) {
        with_stack(|| self.expr_by_kind(expr, is_tried))
    }

    fn expr_by_kind(&mut self, expr: &Expr<'a>, is_tried: bool) {
        let id = expr.id;
        let span = expr.span;
        let annotation = self.annotation(expr.id);
        match expr.kind {
            ExprKind::Ident(name) => {
                self.open("Identifier", id, span)
                    .text("name", name)
                    .reference("referencedDeclaration", id, name);
                self.list(
                    "overloadedDeclarations",
                    annotation.related,
                    |it, &other| _ = it.referent(other, name),
                )
            }
            ExprKind::Bool(value) => {
                self.literal(expr, "bool", if value { b"true" } else { b"false" })
            }
            ExprKind::Number { text, unit } => {
                let unit = unit.map(|unit| {
                    [
                        "wei", "gwei", "ether", "seconds", "minutes", "hours", "days", "weeks",
                        "years",
                    ][unit as usize]
                });
                self.literal(expr, "number", text.as_bytes()).optional(
                    "subdenomination",
                    unit,
                    |it, unit| _ = it.string(unit),
                )
            }
            ExprKind::String { kind, bytes } => self.literal(
                expr,
                ["string", "unicodeString", "hexString"][kind as usize],
                bytes,
            ),
            ExprKind::Type(name) => self
                .open("ElementaryTypeNameExpression", id, span)
                .optional("typeName", Some(name), |it, name| {
                    it.type_name_in(name, Place::Expression)
                }),
            ExprKind::Tuple(components) => self
                .open("TupleExpression", id, span)
                .flag("isInlineArray", false)
                .list("components", components, |it, component| {
                    it.or_null(*component, Self::expr)
                }),
            ExprKind::Array(elements) => self
                .open("TupleExpression", id, span)
                .flag("isInlineArray", true)
                .list("components", elements, Self::expr),
            ExprKind::Unary { op, operand } => {
                let operator = ["-", "!", "~", "delete", "++", "--", "++", "--"][op as usize];
                self.open("UnaryOperation", id, span)
                    .text("operator", operator)
                    .flag(
                        "prefix",
                        !matches!(op, UnaryOp::PostIncrement | UnaryOp::PostDecrement),
                    );
                self.reference("function", id, "")
                    .child("subExpression", operand)
            }
            ExprKind::Binary { op, left, right } => {
                self.open("BinaryOperation", id, span)
                    .text("operator", operator_text(op))
                    .reference("function", id, "");
                self.child("leftExpression", left)
                    .child("rightExpression", right)
                    .key("commonType")
                    .describe(annotation.common_type, true);
                &mut *self
            }
            ExprKind::Assign { op, target, value } => self
                .open("Assignment", id, span)
                .text("operator", &[op.map_or("", operator_text), "="].concat())
                .child("leftHandSide", target)
                .child("rightHandSide", value),
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => self
                .open("Conditional", id, span)
                .child("condition", condition)
                .child("trueExpression", then)
                .child("falseExpression", otherwise),
            ExprKind::Call {
                callee,
                arguments,
                names,
            } => {
                let kind = self.annotation(callee.id).ty.map(|ty| match *ty {
                    TyKind::TypeOf(named) if matches!(*named, TyKind::Struct(..)) => {
                        "structConstructorCall"
                    }
                    TyKind::TypeOf(_) => "typeConversion",
                    _ => "functionCall",
                });
                self.open("FunctionCall", id, span)
                    .child("expression", callee)
                    .list("arguments", arguments, Self::expr)
                    .flag("tryCall", is_tried && kind.is_some());
                self.names(names)
                    .name_locations(names)
                    .optional("kind", kind, |it, kind| _ = it.string(kind))
            }
            ExprKind::CallOptions {
                callee,
                values,
                names,
            } => self
                .open("FunctionCallOptions", id, span)
                .child("expression", callee)
                .names(names)
                .list("options", values, Self::expr),
            ExprKind::Instance { generic, arguments } => self
                .open("GenericInstance", id, span)
                .child("expression", generic)
                .list("typeArguments", arguments, Self::type_name),
            ExprKind::Suffixed { literal, suffix } => self
                .open("SuffixedLiteral", id, span)
                .child("literal", literal)
                .child("suffix", suffix),
            ExprKind::Comptime(inner) => self
                .open("ComptimeExpression", id, span)
                .child("expression", inner),
            ExprKind::Lambda(function) => {
                let results = self.results;
                self.open("LambdaExpression", id, span)
                    .key("function")
                    .function(function)
                    .close();
                self.results = results;
                &mut *self
            }
            ExprKind::New(name) => self.open("NewExpression", id, span).optional(
                "typeName",
                Some(name),
                Self::type_name,
            ),
            ExprKind::Member { object, member } => {
                self.open("MemberAccess", id, span)
                    .child("expression", object)
                    .text("memberName", member.text)
                    .since(16, |it| it.key("memberLocation").location(member.span));
                self.reference("referencedDeclaration", id, "")
            }
            ExprKind::Index { base, index } => self
                .open("IndexAccess", id, span)
                .child("baseExpression", base)
                .optional("indexExpression", index, Self::expr),
            ExprKind::Slice { base, start, end } => self
                .open("IndexRangeAccess", id, span)
                .child("baseExpression", base)
                .optional("startExpression", start, Self::expr)
                .optional("endExpression", end, Self::expr),
        };
        if let Some(types) = annotation.argument_types {
            self.list("argumentTypes", types, |it, &ty| {
                it.describe(Some(ty), true)
            });
        }
        if annotation.ty.is_some() && !matches!(expr.kind, ExprKind::Ident(_)) {
            self.raw(",\"isConstant\":false")
                .flag("isLValue", annotation.is_assignable)
                .flag("isPure", annotation.is_constant)
                .flag("lValueRequested", annotation.is_assigned);
        }
        self.typed(id, true).close();
    }
}
