//! Copies one piece of code, with concrete types, calls of instances, and values in the place of what is evaluated.

use bumpalo_herd::Member;
use ferrosol_source::{Span, code, with_stack};
use ferrosol_syntax::ast::BinaryOp;

use super::{ConstValue, Fixed, Instance, Instantiator, Stop, Task, fault};
use crate::hir::{
    Arguments, Arm, BaseCall, Block, Body, Builtin, CallOption, Callee, Declarations, Expr,
    ExprKind, FunctionId, FunctionRef, FunctionRole, Local, LocalId, ModifierCall, Stmt, StmtKind,
    TryClause, Uses,
};
use crate::ty::{Has, Ty, TyKind};
use crate::typing::{OperatorImpl, Substitution};

/// The most words that a value of a data enum may take on the stack.
const MAX_WORDS: usize = 256;

type Made<T> = Result<T, Stop>;

pub(super) struct Rewriter<'r, 'i, 'a> {
    instantiator: &'r mut Instantiator<'i, 'a>,
    arena: Member<'a>,
    task: Task,
    type_arguments: &'a [Ty<'a>],
    substitution: Substitution<'a, 'a>,
    values: &'r [Option<Fixed>],
    is_checked: bool,
    /// Only its calls, pointers and variables.
    uses: Uses,
}

impl<'r, 'i, 'a> Rewriter<'r, 'i, 'a> {
    pub(super) fn new(
        instantiator: &'r mut Instantiator<'i, 'a>,
        task: Task,
        (parameters, type_arguments): (&'a [Ty<'a>], &'a [Ty<'a>]),
        values: &'r [Option<Fixed>],
    ) -> Self {
        let arena = instantiator.setup.arena.get();
        let substitution = Substitution::new(parameters, type_arguments);
        Rewriter {
            instantiator,
            arena,
            task,
            type_arguments,
            substitution,
            values,
            is_checked: true,
            uses: Uses::default(),
        }
    }

    /// What the copy names, given what the original does.
    pub(super) fn into_uses(self, mut original: Uses) -> Uses {
        original.variables.retain(|&id| {
            !self.declarations().variables[id].ty.is_in_code() || self.uses.variables.contains(&id)
        });
        Uses {
            calls: self.uses.calls,
            pointers: self.uses.pointers,
            calls_pointer: self.uses.calls_pointer,
            ..original
        }
    }

    fn declarations(&self) -> &Declarations<'a> {
        &self.instantiator.program.declarations
    }

    fn each<T, U: Copy>(
        &mut self,
        items: &[T],
        mut copy: impl FnMut(&mut Self, &T) -> Made<U>,
    ) -> Made<&'a [U]> {
        let copies = items
            .iter()
            .map(|item| copy(self, item))
            .collect::<Made<Vec<U>>>()?;
        Ok(self.arena.alloc_slice_copy(&copies))
    }

    fn substituted(&mut self, ty: Ty<'a>) -> Ty<'a> {
        self.substitution
            .apply(&self.instantiator.program.declarations, ty)
    }

    fn ty(&mut self, ty: Ty<'a>, span: Span) -> Made<Ty<'a>> {
        let ty = self.substituted(ty);
        let declarations = self.declarations();
        for part in ty.components().into_iter().flatten() {
            if declarations.has(part).contains(Has::UNKNOWN) {
                return Err(Stop(None));
            } else if part.linked_struct().is_some()
                && part
                    .layers()
                    .any(|layer| declarations.width(layer) > MAX_WORDS)
            {
                return Err(fault(
                    code::MATCH_TOO_COMPLEX,
                    span,
                    format!(
                        "A value of this enum takes over {MAX_WORDS} words of stack. Put its larger payloads into structs."
                    ),
                ));
            }
        }
        Ok(declarations.types.bare(ty))
    }

    pub(super) fn body(&mut self, body: &Body<'a>) -> Made<Body<'a>> {
        let locals = self.each(body.locals.as_raw_slice(), |it, local| {
            Ok(Local {
                ty: it.ty(local.ty, local.syntax.span)?,
                ..*local
            })
        })?;
        let modifiers = self.each(body.modifiers, |it, call| {
            Ok(ModifierCall {
                arguments: it.exprs(call.arguments)?,
                ..*call
            })
        })?;
        Ok(Body {
            locals: oxc_index::IndexSlice::from_slice(locals),
            modifiers,
            base_calls: self.base_calls(body.base_calls)?,
            block: self.block(&body.block)?,
        })
    }

    pub(super) fn base_calls(&mut self, calls: &[BaseCall<'a>]) -> Made<&'a [BaseCall<'a>]> {
        self.each(calls, |it, call| {
            Ok(BaseCall {
                arguments: it.exprs(call.arguments)?,
                ..*call
            })
        })
    }

    fn block(&mut self, block: &Block<'a>) -> Made<Block<'a>> {
        let outer = self.is_checked;
        self.is_checked &= !block.unchecked;
        let statements = self.each(block.statements, Self::statement)?;
        self.is_checked = outer;
        Ok(Block {
            statements,
            ..*block
        })
    }

    fn nested(&mut self, statement: &Stmt<'a>) -> Made<&'a Stmt<'a>> {
        self.statement(statement)
            .map(|copy| &*self.arena.alloc(copy))
    }

    fn statement(&mut self, statement: &Stmt<'a>) -> Made<Stmt<'a>> {
        with_stack(|| self.statement_by_kind(statement))
    }

    fn statement_by_kind(&mut self, statement: &Stmt<'a>) -> Made<Stmt<'a>> {
        use StmtKind::*;
        let kind = match statement.kind {
            Block(ref block) => Block(self.block(block)?),
            Declare { locals, value } => Declare {
                locals,
                value: self.optional(value)?,
            },
            Expr(expr) => Expr(self.boxed(expr)?),
            If {
                condition,
                then,
                otherwise,
            } => If {
                condition: self.boxed(condition)?,
                then: self.nested(then)?,
                otherwise: otherwise.map(|it| self.nested(it)).transpose()?,
            },
            Loop {
                init,
                condition,
                step,
                body,
            } => Loop {
                init: init.map(|it| self.nested(it)).transpose()?,
                condition: self.optional(condition)?,
                step: self.optional(step)?,
                body: self.nested(body)?,
            },
            DoWhile { body, condition } => DoWhile {
                body: self.nested(body)?,
                condition: self.boxed(condition)?,
            },
            Return(value) => Return(self.optional(value)?),
            Emit { event, arguments } => Emit {
                event,
                arguments: self.arguments(arguments)?,
            },
            Revert { error, arguments } => Revert {
                error,
                arguments: self.arguments(arguments)?,
            },
            Try { call, clauses } => Try {
                call: self.boxed(call)?,
                clauses: self.each(clauses, |it, clause| {
                    Ok(TryClause {
                        block: it.block(&clause.block)?,
                        ..*clause
                    })
                })?,
            },
            Match { values, arms } => Match {
                values: self.exprs(values)?,
                arms: self.each(arms, |it, arm| {
                    Ok(Arm {
                        block: it.block(&arm.block)?,
                        ..*arm
                    })
                })?,
            },
            kind @ (Continue | Break | Assembly(_) | Placeholder) => kind,
        };
        Ok(Stmt { kind, ..*statement })
    }

    pub(super) fn boxed(&mut self, expr: &Expr<'a>) -> Made<&'a Expr<'a>> {
        self.expr(expr).map(|copy| &*self.arena.alloc(copy))
    }

    fn optional(&mut self, expr: Option<&Expr<'a>>) -> Made<Option<&'a Expr<'a>>> {
        expr.map(|expr| self.boxed(expr)).transpose()
    }

    fn exprs(&mut self, exprs: &[Expr<'a>]) -> Made<&'a [Expr<'a>]> {
        self.each(exprs, Self::expr)
    }

    fn arguments(&mut self, arguments: Arguments<'a>) -> Made<Arguments<'a>> {
        Ok(Arguments {
            values: self.exprs(arguments.values)?,
            ..arguments
        })
    }

    fn expr(&mut self, expr: &Expr<'a>) -> Made<Expr<'a>> {
        with_stack(|| self.expr_by_kind(expr))
    }

    fn expr_by_kind(&mut self, expr: &Expr<'a>) -> Made<Expr<'a>> {
        use ExprKind::*;
        let span = expr.span;
        let ty = self.ty(expr.ty, expr.span)?;
        let kind = match expr.kind {
            _ if let Some(id) = self.named_function(expr)? => {
                InternalFunction(*self.uses.pointers.push_mut(FunctionRef::Static(id)))
            }
            InternalFunction(named) => InternalFunction(*self.uses.pointers.push_mut(named)),
            Local(id) if let Some(Fixed::Word(word)) = self.fixed(id) => {
                Word(self.arena.alloc(word))
            }
            Variable(id) => Variable(*self.uses.variables.push_mut(id)),
            Comptime(inner) => self.evaluated(inner)?,
            Call { callee, arguments } => self.call(span, callee, arguments)?,
            ExternalFunction { address, selector } => ExternalFunction {
                address: self.boxed(address)?,
                selector,
            },
            ZeroSized(operands) => ZeroSized(self.exprs(operands)?),
            Then { first, value } => Then {
                first: self.boxed(first)?,
                value: self.boxed(value)?,
            },
            Convert(inner) => Convert(self.boxed(inner)?),
            Tuple(components) => {
                Tuple(self.each(components, |it, &component| it.optional(component))?)
            }
            Array(elements) => Array(self.exprs(elements)?),
            Struct(fields) => Struct(self.arguments(fields)?),
            Variant { tag, fields } => Variant {
                tag,
                fields: self.arguments(fields)?,
            },
            NewArray(length) => NewArray(self.boxed(length)?),
            Field { object, index } => Field {
                object: self.boxed(object)?,
                index,
            },
            Index { base, index } => Index {
                base: self.boxed(base)?,
                index: self.boxed(index)?,
            },
            Slice { base, start, end } => Slice {
                base: self.boxed(base)?,
                start: self.optional(start)?,
                end: self.optional(end)?,
            },
            Property { object, property } => Property {
                object: self.boxed(object)?,
                property,
            },
            Unary { op, operand } => Unary {
                op,
                operand: self.boxed(operand)?,
            },
            Binary { op, left, right } => Binary {
                op,
                left: self.boxed(left)?,
                right: self.boxed(right)?,
            },
            Conditional {
                condition,
                then,
                otherwise,
            } => Conditional {
                condition: self.boxed(condition)?,
                then: self.boxed(then)?,
                otherwise: self.boxed(otherwise)?,
            },
            Assign { target, value } => Assign {
                target: self.boxed(target)?,
                value: self.boxed(value)?,
            },
            CompoundAssign { op, target, value } => CompoundAssign {
                op,
                target: self.boxed(target)?,
                value: self.boxed(value)?,
            },
            Step {
                op,
                postfix,
                target,
            } => Step {
                op,
                postfix,
                target: self.boxed(target)?,
            },
            Delete(target) => Delete(self.boxed(target)?),
            Let {
                temporary,
                value,
                body,
            } => Let {
                temporary,
                value: self.boxed(value)?,
                body: self.boxed(body)?,
            },
            Update {
                temporary,
                target,
                value,
            } => Update {
                temporary,
                target: self.boxed(target)?,
                value: self.boxed(value)?,
            },
            kind @ (Word(_)
            | Literal(_)
            | Local(_)
            | Environment(_)
            | Calldata
            | Selector
            | Library(_)
            | CreationCode(_)
            | RuntimeCode(_)
            | Temporary(_)
            | ConstData { .. }
            | Lambda(_)) => kind,
        };
        Ok(Expr { span, ty, kind })
    }

    fn fixed(&self, id: LocalId) -> Option<Fixed> {
        self.values.get(id.index()).copied().flatten()
    }

    /// The function that an expression stands for, whatever the contract.
    fn named_function(&mut self, expr: &Expr<'a>) -> Made<Option<FunctionId>> {
        match expr.kind {
            ExprKind::Lambda(generic) => self
                .instantiator
                .function_for(
                    Instance {
                        generic,
                        types: self.type_arguments,
                        values: Vec::new(),
                    },
                    self.task,
                    expr.span,
                )
                .map(Some),
            ExprKind::InternalFunction(FunctionRef::Static(id)) => Ok(Some(id)),
            ExprKind::Local(id) if let Some(Fixed::Function(id)) = self.fixed(id) => Ok(Some(id)),
            ExprKind::Convert(inner) if matches!(*inner.ty, TyKind::Function(_)) => {
                self.named_function(inner)
            }
            _ => Ok(None),
        }
    }

    fn evaluated(&mut self, expr: &Expr<'a>) -> Made<ExprKind<'a>> {
        let outer = std::mem::take(&mut self.uses);
        let expr = self.expr(expr)?;
        let uses = std::mem::replace(&mut self.uses, outer);
        let has = self.declarations().has(expr.ty);
        let is_pointer = expr.ty.is_in_storage()
            || expr.ty.location() == Some(crate::ty::Location::Calldata)
            || matches!(*expr.ty, TyKind::Function(_));
        if !expr.ty.is_nameable()
            || is_pointer
            || has.intersects(Has::POINTER | Has::INTERNAL_FUNCTION)
        {
            let message = format!(
                "`{}` cannot outlive its evaluation. Compute one value, without pointers or functions in it.",
                self.declarations().show(expr.ty)
            );
            return Err(fault(code::EVALUATION_RESULT_TYPE, expr.span, message));
        } else if let ExprKind::Word(_) = expr.kind {
            return Ok(expr.kind);
        }
        Ok(
            match self.instantiator.evaluate(&expr, &uses, self.is_checked)? {
                ConstValue::Word(word) => ExprKind::Word(self.arena.alloc(word)),
                ConstValue::Bytes { bytes, length } => ExprKind::ConstData {
                    bytes: self.arena.alloc_slice_copy(&bytes),
                    length,
                },
            },
        )
    }

    fn call(
        &mut self,
        span: Span,
        callee: &Callee<'a>,
        arguments: Arguments<'a>,
    ) -> Made<ExprKind<'a>> {
        let mut options = |all: &[CallOption<'a>]| {
            self.each(all, |it, option| {
                Ok(CallOption {
                    value: it.boxed(option.value)?,
                    ..*option
                })
            })
        };
        let callee = match *callee {
            Callee::Internal(FunctionRef::Static(id)) | Callee::Operator(id) => {
                return self.direct_call(span, id, &[], arguments);
            }
            Callee::Generic(id, types) => {
                let types = self
                    .substitution
                    .apply_to_all(&self.instantiator.program.declarations, types);
                let (id, types) = self.implementation(id, types).ok_or(Stop(None))?;
                return self.direct_call(span, id, types, arguments);
            }
            Callee::Builtin(Builtin::Operate(op)) => return self.operation(span, op, arguments),
            Callee::Internal(named) => Callee::Internal(*self.uses.calls.push_mut(named)),
            Callee::Pointer(pointer) => {
                if let Some(id) = self.named_function(pointer)? {
                    return self.direct_call(span, id, &[], arguments);
                }
                self.uses.calls_pointer = true;
                Callee::Pointer(self.boxed(pointer)?)
            }
            Callee::External {
                function,
                options: all,
            } => Callee::External {
                options: options(all)?,
                function: self.boxed(function)?,
            },
            Callee::Create {
                contract,
                options: all,
            } => Callee::Create {
                contract,
                options: options(all)?,
            },
            Callee::LowLevel {
                opcode,
                address,
                options: all,
            } => Callee::LowLevel {
                opcode,
                options: options(all)?,
                address: self.boxed(address)?,
            },
            Callee::RequireWithError { condition, error } => Callee::RequireWithError {
                condition: self.boxed(condition)?,
                error,
            },
            other @ (Callee::Library { .. } | Callee::Builtin(_)) => other,
        };
        Ok(ExprKind::Call {
            callee: self.arena.alloc(callee),
            arguments: self.arguments(arguments)?,
        })
    }

    /// For a function of a trait, the one in the impl for its type. Any other is itself.
    fn implementation(
        &self,
        id: FunctionId,
        types: &'a [Ty<'a>],
    ) -> Option<(FunctionId, &'a [Ty<'a>])> {
        let declarations = self.declarations();
        let FunctionRole::Required(owner) = declarations.functions[id].role else {
            return Some((id, types));
        };
        let (found, types) = declarations.solver().find_impl(types[0], owner)?;
        let has_name =
            |&own: &FunctionId| declarations.functions[own].name == declarations.functions[id].name;
        Some((
            declarations.impls[found]
                .functions
                .iter()
                .copied()
                .find(has_name)?,
            types,
        ))
    }

    fn operation(
        &mut self,
        span: Span,
        op: BinaryOp,
        arguments: Arguments<'a>,
    ) -> Made<ExprKind<'a>> {
        let ty = self.substituted(arguments.values[0].ty);
        let OperatorImpl::Call(id, types) = self
            .declarations()
            .solver()
            .find_operator(ty, op)
            .ok_or(Stop(None))?
        else {
            return Ok(ExprKind::Call {
                callee: self.arena.alloc(Callee::Builtin(Builtin::Operate(op))),
                arguments: self.arguments(arguments)?,
            });
        };
        let declarations = self.declarations();
        let function = &self.declarations().functions[id];
        let convert = |(value, &pattern): (&'a Expr<'a>, &Ty<'a>)| Expr {
            span,
            ty: declarations.substitute(pattern, function.type_parameters, types),
            kind: ExprKind::Convert(value),
        };
        let values = self.arena.alloc_slice_fill_iter(
            arguments
                .values
                .iter()
                .zip(function.parameters)
                .map(convert),
        );
        self.direct_call(span, id, types, Arguments::plain(values))
    }

    /// `id` may be an instance already, where it has been passed as a function.
    fn direct_call(
        &mut self,
        span: Span,
        id: FunctionId,
        types: &'a [Ty<'a>],
        arguments: Arguments<'a>,
    ) -> Made<ExprKind<'a>> {
        let declared = self.declarations().functions[id]
            .syntax
            .parameters
            .variables;
        // Assembly could look at the value of a pointer.
        let locals = self
            .instantiator
            .bodies
            .get(id)
            .copied()
            .flatten()
            .filter(|_| !self.instantiator.uses[id].has_assembly)
            .map(|body| body.locals);
        let mut fixed = Vec::new();
        let values = self.each(arguments.values, |it, argument| {
            let may_fix =
                locals.is_some_and(|locals| !locals[LocalId::new(fixed.len())].is_assigned);
            if may_fix && let Some(function) = it.named_function(argument)? {
                fixed.push(Some(Fixed::Function(function)));
                return Ok(Expr {
                    ty: it.ty(argument.ty, span)?,
                    kind: ExprKind::ZeroSized(&[]),
                    ..*argument
                });
            }
            let value = it.expr(argument)?;
            fixed.push(
                if let (true, ExprKind::Word(&word)) =
                    (declared[fixed.len()].is_comptime, value.kind)
                {
                    Some(Fixed::Word(word))
                } else {
                    None
                },
            );
            Ok(value)
        })?;
        let instance = Instance {
            generic: id,
            types,
            values: if fixed.iter().any(Option::is_some) {
                fixed
            } else {
                Vec::new()
            },
        };
        let named = *self.uses.calls.push_mut(FunctionRef::Static(
            self.instantiator.function_for(instance, self.task, span)?,
        ));
        Ok(ExprKind::Call {
            callee: self.arena.alloc(Callee::Internal(named)),
            arguments: Arguments {
                values,
                ..arguments
            },
        })
    }
}
