//! Expressions.

use ferrosol_sema::ty::{TyKind, operator_text};
use ferrosol_source::with_stack;
use ferrosol_syntax::ast::{Denomination, Expr, ExprKind, Ident, StringKind, UnaryOp};
use ferrosol_target::Release;

use super::{AstWriter, TypePosition, TypeText};

impl<'a> AstWriter<'_, 'a> {
    pub(super) fn expr(&mut self, expr: &Expr<'a>) {
        with_stack(|| self.open_expr(expr, false));
        self.close_expr(expr);
    }

    /// Writes the expression that follows `try`.
    pub(super) fn tried_expr(&mut self, expr: &Expr<'a>) {
        with_stack(|| self.open_expr(expr, true));
        self.close_expr(expr);
    }

    fn open_expr(&mut self, expr: &Expr<'a>, is_tried: bool) {
        let Expr { id, span, .. } = *expr;
        match expr.kind {
            ExprKind::Ident(name) => {
                self.open("Identifier", id, span);
                self.word("name", name);
                self.reference("referencedDeclaration", id, name);
                let overloads = self.annotation(id).related;
                self.list("overloadedDeclarations", overloads, |writer, &overload| {
                    writer.referent(overload, name)
                });
            }
            ExprKind::Bool(true) => self.open_literal(expr, "bool", b"true"),
            ExprKind::Bool(false) => self.open_literal(expr, "bool", b"false"),
            ExprKind::Number { text, unit } => {
                self.open_literal(expr, "number", text.as_bytes());
                self.optional("subdenomination", unit.map(unit_keyword), Self::string);
            }
            ExprKind::String { kind, bytes } => self.open_literal(expr, string_kind(kind), bytes),
            ExprKind::Type(name) => {
                self.open("ElementaryTypeNameExpression", id, span);
                self.key("typeName")
                    .type_name_at(name, TypePosition::Expression);
            }
            ExprKind::Tuple(components) => {
                self.open("TupleExpression", id, span);
                self.flag("isInlineArray", false);
                self.list("components", components, |writer, &component| {
                    writer.or_null(component, Self::expr)
                });
            }
            ExprKind::Array(elements) => {
                self.open("TupleExpression", id, span);
                self.flag("isInlineArray", true);
                self.list("components", elements, Self::expr);
            }
            ExprKind::Unary { op, operand } => {
                let is_postfix = matches!(op, UnaryOp::PostIncrement | UnaryOp::PostDecrement);
                self.open("UnaryOperation", id, span);
                self.word("operator", unary_operator_text(op));
                self.flag("prefix", !is_postfix);
                self.reference("function", id, "");
                self.key("subExpression").expr(operand);
            }
            ExprKind::Binary { op, left, right } => {
                self.open("BinaryOperation", id, span);
                self.word("operator", operator_text(op));
                self.reference("function", id, "");
                self.key("leftExpression").expr(left);
                self.key("rightExpression").expr(right);
                let common_type = self.annotation(id).common_type;
                self.key("commonType")
                    .type_description(common_type, TypeText::WithLocation);
            }
            ExprKind::Assign { op, target, value } => {
                self.open("Assignment", id, span);
                self.word("operator", &[op.map_or("", operator_text), "="].concat());
                self.key("leftHandSide").expr(target);
                self.key("rightHandSide").expr(value);
            }
            ExprKind::Conditional {
                condition,
                then,
                otherwise,
            } => {
                self.open("Conditional", id, span);
                self.key("condition").expr(condition);
                self.key("trueExpression").expr(then);
                self.key("falseExpression").expr(otherwise);
            }
            ExprKind::Call {
                callee,
                arguments,
                names,
            } => {
                let kind = self.call_kind(callee);
                self.open("FunctionCall", id, span);
                self.key("expression").expr(callee);
                self.list("arguments", arguments, Self::expr);
                // solc sets this flag during analysis.
                self.flag("tryCall", is_tried && kind.is_some());
                self.argument_names(names);
                self.name_locations(names);
                self.optional("kind", kind, Self::string);
            }
            ExprKind::CallOptions {
                callee,
                values,
                names,
            } => {
                self.open("FunctionCallOptions", id, span);
                self.key("expression").expr(callee);
                self.argument_names(names);
                self.list("options", values, Self::expr);
            }
            ExprKind::Instance { generic, arguments } => {
                self.open("GenericInstance", id, span);
                self.key("expression").expr(generic);
                self.list("typeArguments", arguments, Self::type_name);
            }
            ExprKind::Suffixed { literal, suffix } => {
                self.open("SuffixedLiteral", id, span);
                self.key("literal").expr(literal);
                self.key("suffix").expr(suffix);
            }
            ExprKind::Comptime(inner) => {
                self.open("ComptimeExpression", id, span);
                self.key("expression").expr(inner);
            }
            ExprKind::Lambda(function) => {
                let outer = self.return_parameters;
                self.open("LambdaExpression", id, span);
                self.key("function").function(function);
                self.return_parameters = outer;
            }
            ExprKind::New(name) => {
                self.open("NewExpression", id, span);
                self.key("typeName").type_name(name);
            }
            ExprKind::Member { object, member } => {
                self.open("MemberAccess", id, span);
                self.key("expression").expr(object);
                self.word("memberName", member.text);
                if self.is_at_least(Release(16)) {
                    self.key("memberLocation").location(member.span);
                }
                self.reference("referencedDeclaration", id, "");
            }
            ExprKind::Index { base, index } => {
                self.open("IndexAccess", id, span);
                self.key("baseExpression").expr(base);
                self.optional("indexExpression", index, Self::expr);
            }
            ExprKind::Slice { base, start, end } => {
                self.open("IndexRangeAccess", id, span);
                self.key("baseExpression").expr(base);
                self.optional("startExpression", start, Self::expr);
                self.optional("endExpression", end, Self::expr);
            }
        }
    }

    /// Writes the members that analysis gives to every kind of expression, and ends the node.
    fn close_expr(&mut self, expr: &Expr<'a>) {
        let annotation = self.annotation(expr.id);
        if let Some(types) = annotation.argument_types {
            self.list("argumentTypes", types, |writer, &ty| {
                writer.type_description(Some(ty), TypeText::WithLocation)
            });
        }
        if annotation.ty.is_some() && !matches!(expr.kind, ExprKind::Ident(_)) {
            // solc calls a compile-time constant `isPure`. Its `isConstant` is always false.
            self.flag("isConstant", false);
            self.flag("isLValue", annotation.is_assignable);
            self.flag("isPure", annotation.is_constant);
            self.flag("lValueRequested", annotation.is_assigned);
        }
        self.type_of(expr.id, TypeText::WithLocation);
        self.close();
    }

    /// Starts a literal. It has a `value` only if its bytes are valid UTF-8.
    fn open_literal(&mut self, expr: &Expr<'a>, kind: &str, bytes: &[u8]) {
        self.open("Literal", expr.id, expr.span);
        self.word("kind", kind);
        self.word("hexValue", &const_hex::encode(bytes));
        self.optional("value", str::from_utf8(bytes).ok(), Self::string);
    }

    fn argument_names(&mut self, names: &[Ident<'a>]) {
        self.list("names", names.iter().map(|name| name.text), Self::string);
    }

    fn call_kind(&self, callee: &Expr<'a>) -> Option<&'static str> {
        let kind = match *self.annotation(callee.id).ty? {
            TyKind::TypeOf(named) if matches!(*named, TyKind::Struct(..)) => {
                "structConstructorCall"
            }
            TyKind::TypeOf(_) => "typeConversion",
            _ => "functionCall",
        };
        Some(kind)
    }
}

fn unit_keyword(unit: Denomination) -> &'static str {
    match unit {
        Denomination::Wei => "wei",
        Denomination::Gwei => "gwei",
        Denomination::Ether => "ether",
        Denomination::Seconds => "seconds",
        Denomination::Minutes => "minutes",
        Denomination::Hours => "hours",
        Denomination::Days => "days",
        Denomination::Weeks => "weeks",
        Denomination::Years => "years",
    }
}

fn string_kind(kind: StringKind) -> &'static str {
    match kind {
        StringKind::Plain => "string",
        StringKind::Unicode => "unicodeString",
        StringKind::Hex => "hexString",
    }
}

fn unary_operator_text(op: UnaryOp) -> &'static str {
    match op {
        UnaryOp::Neg => "-",
        UnaryOp::Not => "!",
        UnaryOp::BitNot => "~",
        UnaryOp::Delete => "delete",
        UnaryOp::PreIncrement | UnaryOp::PostIncrement => "++",
        UnaryOp::PreDecrement | UnaryOp::PostDecrement => "--",
    }
}
