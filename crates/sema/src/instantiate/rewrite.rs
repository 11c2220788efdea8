//! Makes a concrete copy of one piece of code.
//!
//! This is a recursive copy of the typed tree. On the way it substitutes the type arguments, erases
//! wrapper types, replaces compile-time expressions and fixed parameters by their values, and
//! resolves each call of a generic function, a trait's function or a trait's operator to an
//! instance.
//!
//! A function is also specialized for the functions that are passed to it by name. This turns an
//! indirect call into a direct one:
//!
//! ```text
//! function run<T>(T x, function(T) returns (T) f) returns (T) { return f(x); }
//!
//! the call          run(n, double)      where n is a uint
//! becomes           run#1(n, <nothing>)
//! and requests      run#1(uint x, <nothing>) returns (uint) { return double(x); }
//! ```
//!
//! The copy may name other functions than the original, so its [`Uses`] are collected anew.

use bumpalo_herd::Member;
use ferrosol_source::{Span, code, with_stack};
use ferrosol_syntax::ast::BinaryOp;

use super::{CodeUnit, ConstValue, FixedArgument, InstanceKey, InstantiationError, Instantiator};
use crate::hir::{
    Arguments, Arm, BaseCall, Block, Body, Builtin, CallOption, Callee, Declarations, Expr,
    ExprKind, FunctionId, FunctionRef, FunctionRole, Local, LocalId, ModifierCall, Stmt, StmtKind,
    TryClause, Uses,
};
use crate::ty::{DataLocation, Ty, TyKind, TypeFlags};
use crate::typing::{OperatorImpl, Substitution};

/// The maximum number of stack words in a value of a data enum.
const MAX_ENUM_WORDS: usize = 256;

type Rewritten<T> = Result<T, InstantiationError>;

/// The state of the copy of one piece of code.
pub(super) struct Rewriter<'r, 'i, 'a> {
    instantiator: &'r mut Instantiator<'i, 'a>,
    arena: Member<'a>,
    /// The code that is being produced.
    unit: CodeUnit,
    /// The type arguments of the instance. The lambdas in it are instantiated with them too.
    type_arguments: &'a [Ty<'a>],
    substitution: Substitution<'a, 'a>,
    /// The fixed arguments of the instance, by parameter.
    values: &'r [Option<FixedArgument>],
    /// Whether the current code is outside all `unchecked` blocks.
    is_checked: bool,
    /// What the copy refers to. Only the calls, the pointers and the variables are recorded.
    uses: Uses,
}

impl<'r, 'i, 'a> Rewriter<'r, 'i, 'a> {
    /// Prepares to copy code that has no type parameters and no fixed arguments.
    pub(super) fn new(instantiator: &'r mut Instantiator<'i, 'a>, unit: CodeUnit) -> Self {
        Rewriter {
            arena: instantiator.setup.arena.get(),
            instantiator,
            unit,
            type_arguments: &[],
            substitution: Substitution::new(&[], &[]),
            values: &[],
            is_checked: true,
            uses: Uses::default(),
        }
    }

    /// Prepares to produce the body of the function `id`, which is the instance with this key.
    pub(super) fn for_instance(
        instantiator: &'r mut Instantiator<'i, 'a>,
        id: FunctionId,
        key: &'r InstanceKey<'a>,
    ) -> Self {
        let parameters = instantiator.program.declarations.functions[key.generic].type_parameters;
        Rewriter {
            type_arguments: key.types,
            substitution: Substitution::new(parameters, key.types),
            values: &key.values,
            ..Rewriter::new(instantiator, CodeUnit::Function(id))
        }
    }

    /// Returns the uses of the copy, given those of the original. A variable in code is dropped if
    /// it was needed only at compile time.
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

    /// Copies each of `items` with `copy`, and allocates the results in the arena.
    fn copy_all<T, U: Copy>(
        &mut self,
        items: &[T],
        mut copy: impl FnMut(&mut Self, &T) -> Rewritten<U>,
    ) -> Rewritten<&'a [U]> {
        let copies = items
            .iter()
            .map(|item| copy(self, item))
            .collect::<Rewritten<Vec<U>>>()?;
        Ok(self.arena.alloc_slice_copy(&copies))
    }

    fn substitute(&mut self, ty: Ty<'a>) -> Ty<'a> {
        self.substitution
            .apply(&self.instantiator.program.declarations, ty)
    }

    /// Substitutes the type arguments in `ty`, checks the result, and erases its wrappers.
    fn concrete_type(&mut self, ty: Ty<'a>, span: Span) -> Rewritten<Ty<'a>> {
        let ty = self.substitute(ty);
        let declarations = self.declarations();
        let is_too_wide = |layer| declarations.stack_width(layer) > MAX_ENUM_WORDS;
        for component in ty.components().into_iter().flatten() {
            if declarations
                .type_flags(component)
                .contains(TypeFlags::UNKNOWN)
            {
                return Err(InstantiationError::ReportedElsewhere);
            }
            if component.innermost_aggregate().is_some() && component.layers().any(is_too_wide) {
                let message = format!(
                    "A value of this enum takes over {MAX_ENUM_WORDS} words of stack. Put its larger payloads into structs."
                );
                return Err(InstantiationError::new(
                    code::MATCH_TOO_COMPLEX,
                    span,
                    message,
                ));
            }
        }
        Ok(declarations.types.erase_wrappers(ty))
    }

    /// Copies the body of a function or a modifier.
    pub(super) fn copy_body(&mut self, body: &Body<'a>) -> Rewritten<Body<'a>> {
        let locals = self.copy_all(body.locals.as_raw_slice(), |rewriter, local| {
            Ok(Local {
                ty: rewriter.concrete_type(local.ty, local.syntax.span)?,
                ..*local
            })
        })?;
        let modifiers = self.copy_all(body.modifiers, |rewriter, call| {
            Ok(ModifierCall {
                arguments: rewriter.copy_exprs(call.arguments)?,
                ..*call
            })
        })?;
        Ok(Body {
            locals: oxc_index::IndexSlice::from_slice(locals),
            modifiers,
            base_calls: self.copy_base_calls(body.base_calls)?,
            block: self.copy_block(&body.block)?,
        })
    }

    /// Copies the arguments for base constructors.
    pub(super) fn copy_base_calls(
        &mut self,
        calls: &[BaseCall<'a>],
    ) -> Rewritten<&'a [BaseCall<'a>]> {
        self.copy_all(calls, |rewriter, call| {
            Ok(BaseCall {
                arguments: rewriter.copy_exprs(call.arguments)?,
                ..*call
            })
        })
    }

    fn copy_block(&mut self, block: &Block<'a>) -> Rewritten<Block<'a>> {
        let was_checked = self.is_checked;
        self.is_checked &= !block.unchecked;
        let statements = self.copy_all(block.statements, Self::copy_statement)?;
        self.is_checked = was_checked;
        Ok(Block {
            statements,
            ..*block
        })
    }

    fn copy_substatement(&mut self, statement: &Stmt<'a>) -> Rewritten<&'a Stmt<'a>> {
        let copy = self.copy_statement(statement)?;
        Ok(self.arena.alloc(copy))
    }

    fn copy_statement(&mut self, statement: &Stmt<'a>) -> Rewritten<Stmt<'a>> {
        with_stack(|| self.copy_statement_kind(statement))
    }

    /// Copies the parts of a statement. No statement changes its form.
    fn copy_statement_kind(&mut self, statement: &Stmt<'a>) -> Rewritten<Stmt<'a>> {
        use StmtKind::*;
        let kind = match statement.kind {
            Block(ref block) => Block(self.copy_block(block)?),
            Declare { locals, value } => Declare {
                locals,
                value: self.copy_optional(value)?,
            },
            Expr(expr) => Expr(self.copy_operand(expr)?),
            If {
                condition,
                then,
                otherwise,
            } => If {
                condition: self.copy_operand(condition)?,
                then: self.copy_substatement(then)?,
                otherwise: otherwise
                    .map(|branch| self.copy_substatement(branch))
                    .transpose()?,
            },
            Loop {
                init,
                condition,
                step,
                body,
            } => Loop {
                init: init.map(|init| self.copy_substatement(init)).transpose()?,
                condition: self.copy_optional(condition)?,
                step: self.copy_optional(step)?,
                body: self.copy_substatement(body)?,
            },
            DoWhile { body, condition } => DoWhile {
                body: self.copy_substatement(body)?,
                condition: self.copy_operand(condition)?,
            },
            Return(value) => Return(self.copy_optional(value)?),
            Emit { event, arguments } => Emit {
                event,
                arguments: self.copy_arguments(arguments)?,
            },
            Revert { error, arguments } => Revert {
                error,
                arguments: self.copy_arguments(arguments)?,
            },
            Try { call, clauses } => Try {
                call: self.copy_operand(call)?,
                clauses: self.copy_all(clauses, |rewriter, clause| {
                    Ok(TryClause {
                        block: rewriter.copy_block(&clause.block)?,
                        ..*clause
                    })
                })?,
            },
            Match { values, arms } => Match {
                values: self.copy_exprs(values)?,
                arms: self.copy_all(arms, |rewriter, arm| {
                    Ok(Arm {
                        block: rewriter.copy_block(&arm.block)?,
                        ..*arm
                    })
                })?,
            },
            kind @ (Continue | Break | Assembly(_) | Placeholder) => kind,
        };
        Ok(Stmt { kind, ..*statement })
    }

    /// Copies an expression into the arena.
    pub(super) fn copy_operand(&mut self, expr: &Expr<'a>) -> Rewritten<&'a Expr<'a>> {
        let copy = self.copy_expr(expr)?;
        Ok(self.arena.alloc(copy))
    }

    fn copy_optional(&mut self, expr: Option<&Expr<'a>>) -> Rewritten<Option<&'a Expr<'a>>> {
        expr.map(|expr| self.copy_operand(expr)).transpose()
    }

    fn copy_exprs(&mut self, exprs: &[Expr<'a>]) -> Rewritten<&'a [Expr<'a>]> {
        self.copy_all(exprs, Self::copy_expr)
    }

    fn copy_arguments(&mut self, arguments: Arguments<'a>) -> Rewritten<Arguments<'a>> {
        Ok(Arguments {
            values: self.copy_exprs(arguments.values)?,
            ..arguments
        })
    }

    fn copy_expr(&mut self, expr: &Expr<'a>) -> Rewritten<Expr<'a>> {
        with_stack(|| self.copy_expr_kind(expr))
    }

    fn copy_expr_kind(&mut self, expr: &Expr<'a>) -> Rewritten<Expr<'a>> {
        use ExprKind::*;
        let span = expr.span;
        let ty = self.concrete_type(expr.ty, expr.span)?;
        let kind = match expr.kind {
            // These are the expressions that instantiation changes, or whose uses it records.
            _ if let Some(id) = self.known_function(expr)? => {
                self.function_value(FunctionRef::Static(id))
            }
            InternalFunction(named) => self.function_value(named),
            Local(id) if let Some(FixedArgument::Word(word)) = self.fixed_argument(id) => {
                Word(self.arena.alloc(word))
            }
            Variable(id) => {
                self.uses.variables.push(id);
                Variable(id)
            }
            Comptime(inner) => self.evaluate(inner)?,
            Call { callee, arguments } => self.copy_call(span, callee, arguments)?,
            // All others are copied with their operands, in order.
            ExternalFunction { address, selector } => ExternalFunction {
                address: self.copy_operand(address)?,
                selector,
            },
            ZeroSized(operands) => ZeroSized(self.copy_exprs(operands)?),
            Sequence { first, value } => Sequence {
                first: self.copy_operand(first)?,
                value: self.copy_operand(value)?,
            },
            Convert(inner) => Convert(self.copy_operand(inner)?),
            Tuple(components) => Tuple(self.copy_all(components, |rewriter, &component| {
                rewriter.copy_optional(component)
            })?),
            Array(elements) => Array(self.copy_exprs(elements)?),
            Struct(fields) => Struct(self.copy_arguments(fields)?),
            Variant { tag, fields } => Variant {
                tag,
                fields: self.copy_arguments(fields)?,
            },
            NewArray(length) => NewArray(self.copy_operand(length)?),
            Field { object, index } => Field {
                object: self.copy_operand(object)?,
                index,
            },
            Index { base, index } => Index {
                base: self.copy_operand(base)?,
                index: self.copy_operand(index)?,
            },
            Slice { base, start, end } => Slice {
                base: self.copy_operand(base)?,
                start: self.copy_optional(start)?,
                end: self.copy_optional(end)?,
            },
            Property { object, property } => Property {
                object: self.copy_operand(object)?,
                property,
            },
            Unary { op, operand } => Unary {
                op,
                operand: self.copy_operand(operand)?,
            },
            Binary { op, left, right } => Binary {
                op,
                left: self.copy_operand(left)?,
                right: self.copy_operand(right)?,
            },
            Conditional {
                condition,
                then,
                otherwise,
            } => Conditional {
                condition: self.copy_operand(condition)?,
                then: self.copy_operand(then)?,
                otherwise: self.copy_operand(otherwise)?,
            },
            Assign { target, value } => Assign {
                target: self.copy_operand(target)?,
                value: self.copy_operand(value)?,
            },
            CompoundAssign { op, target, value } => CompoundAssign {
                op,
                target: self.copy_operand(target)?,
                value: self.copy_operand(value)?,
            },
            IncDec {
                op,
                postfix,
                target,
            } => IncDec {
                op,
                postfix,
                target: self.copy_operand(target)?,
            },
            Delete(target) => Delete(self.copy_operand(target)?),
            Let {
                temporary,
                value,
                body,
            } => Let {
                temporary,
                value: self.copy_operand(value)?,
                body: self.copy_operand(body)?,
            },
            Update {
                temporary,
                target,
                value,
            } => Update {
                temporary,
                target: self.copy_operand(target)?,
                value: self.copy_operand(value)?,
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

    fn function_value(&mut self, named: FunctionRef) -> ExprKind<'a> {
        self.uses.pointers.push(named);
        ExprKind::InternalFunction(named)
    }

    fn fixed_argument(&self, id: LocalId) -> Option<FixedArgument> {
        self.values.get(id.index()).copied().flatten()
    }

    /// Returns the function that an expression evaluates to, if that is known at compile time and
    /// is the same in every contract.
    fn known_function(&mut self, expr: &Expr<'a>) -> Rewritten<Option<FunctionId>> {
        match expr.kind {
            ExprKind::Lambda(generic) => {
                let key = InstanceKey {
                    generic,
                    types: self.type_arguments,
                    values: Vec::new(),
                };
                self.instantiator
                    .instantiate(key, self.unit, expr.span)
                    .map(Some)
            }
            ExprKind::InternalFunction(FunctionRef::Static(id)) => Ok(Some(id)),
            ExprKind::Local(id)
                if let Some(FixedArgument::Function(id)) = self.fixed_argument(id) =>
            {
                Ok(Some(id))
            }
            ExprKind::Convert(inner) if matches!(*inner.ty, TyKind::Function(_)) => {
                self.known_function(inner)
            }
            _ => Ok(None),
        }
    }

    /// Evaluates an expression at compile time, and returns its value as a literal.
    fn evaluate(&mut self, expr: &Expr<'a>) -> Rewritten<ExprKind<'a>> {
        // What the expression refers to is not needed at run time, so it is collected separately.
        let outer_uses = std::mem::take(&mut self.uses);
        let expr = self.copy_expr(expr)?;
        let uses = std::mem::replace(&mut self.uses, outer_uses);

        if !self.can_outlive_evaluation(expr.ty) {
            let message = format!(
                "`{}` cannot outlive its evaluation. Compute one value, without pointers or functions in it.",
                self.declarations().show(expr.ty)
            );
            return Err(InstantiationError::new(
                code::EVALUATION_RESULT_TYPE,
                expr.span,
                message,
            ));
        }
        if let ExprKind::Word(_) = expr.kind {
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

    /// Whether a value of this type is plain data, which still has its meaning at run time.
    fn can_outlive_evaluation(&self, ty: Ty<'a>) -> bool {
        let contains_pointer = self
            .declarations()
            .type_flags(ty)
            .intersects(TypeFlags::POINTER | TypeFlags::INTERNAL_FUNCTION);
        let is_pointer = ty.is_in_storage()
            || ty.location() == Some(DataLocation::Calldata)
            || matches!(*ty, TyKind::Function(_));
        ty.is_nameable() && !is_pointer && !contains_pointer
    }

    /// Copies a call. One whose target is known here becomes a direct call of an instance.
    fn copy_call(
        &mut self,
        span: Span,
        callee: &Callee<'a>,
        arguments: Arguments<'a>,
    ) -> Rewritten<ExprKind<'a>> {
        let callee = match *callee {
            Callee::Internal(FunctionRef::Static(id)) | Callee::Operator(id) => {
                return self.call_instance(span, id, &[], arguments);
            }
            Callee::Generic(id, types) => return self.call_generic(span, id, types, arguments),
            Callee::Builtin(Builtin::TraitOperator(op)) => {
                return self.call_trait_operator(span, op, arguments);
            }
            Callee::Internal(named) => {
                self.uses.calls.push(named);
                Callee::Internal(named)
            }
            Callee::Pointer(pointer) => {
                if let Some(id) = self.known_function(pointer)? {
                    return self.call_instance(span, id, &[], arguments);
                }
                self.uses.calls_pointer = true;
                Callee::Pointer(self.copy_operand(pointer)?)
            }
            Callee::External { function, options } => Callee::External {
                options: self.copy_options(options)?,
                function: self.copy_operand(function)?,
            },
            Callee::Create { contract, options } => Callee::Create {
                contract,
                options: self.copy_options(options)?,
            },
            Callee::LowLevel {
                opcode,
                address,
                options,
            } => Callee::LowLevel {
                opcode,
                options: self.copy_options(options)?,
                address: self.copy_operand(address)?,
            },
            Callee::RequireWithError { condition, error } => Callee::RequireWithError {
                condition: self.copy_operand(condition)?,
                error,
            },
            other @ (Callee::Library { .. } | Callee::Builtin(_)) => other,
        };
        let arguments = self.copy_arguments(arguments)?;
        Ok(self.new_call(callee, arguments))
    }

    fn copy_options(&mut self, options: &[CallOption<'a>]) -> Rewritten<&'a [CallOption<'a>]> {
        self.copy_all(options, |rewriter, option| {
            Ok(CallOption {
                value: rewriter.copy_operand(option.value)?,
                ..*option
            })
        })
    }

    fn new_call(&self, callee: Callee<'a>, arguments: Arguments<'a>) -> ExprKind<'a> {
        ExprKind::Call {
            callee: self.arena.alloc(callee),
            arguments,
        }
    }

    /// Copies a call of a generic function. A trait's function is replaced by its definition in the
    /// impl for the first type argument.
    fn call_generic(
        &mut self,
        span: Span,
        id: FunctionId,
        types: &[Ty<'a>],
        arguments: Arguments<'a>,
    ) -> Rewritten<ExprKind<'a>> {
        let declarations = &self.instantiator.program.declarations;
        let types = self.substitution.apply_to_all(declarations, types);
        let function = &declarations.functions[id];
        let FunctionRole::InTrait(owner) = function.role else {
            return self.call_instance(span, id, types, arguments);
        };

        let found = declarations.trait_solver().find_impl(types[0], owner);
        let (impl_id, impl_types) = found.ok_or(InstantiationError::ReportedElsewhere)?;
        let mut defined = declarations.impls[impl_id].functions.iter().copied();
        let definition = defined
            .find(|&own| declarations.functions[own].name == function.name)
            .ok_or(InstantiationError::ReportedElsewhere)?;
        self.call_instance(span, definition, impl_types, arguments)
    }

    /// Copies an operator on a type parameter. It stays built in, or it becomes a call of the
    /// function that is bound to the operator for the type argument.
    fn call_trait_operator(
        &mut self,
        span: Span,
        op: BinaryOp,
        arguments: Arguments<'a>,
    ) -> Rewritten<ExprKind<'a>> {
        let ty = self.substitute(arguments.values[0].ty);
        let operator = self.declarations().trait_solver().find_operator(ty, op);
        let OperatorImpl::Call(id, types) =
            operator.ok_or(InstantiationError::ReportedElsewhere)?
        else {
            let arguments = self.copy_arguments(arguments)?;
            return Ok(self.new_call(Callee::Builtin(Builtin::TraitOperator(op)), arguments));
        };

        // The parameters of the function need not have exactly the type of the operands.
        let declarations = self.declarations();
        let function = &declarations.functions[id];
        let operands = arguments.values.iter().zip(function.parameters);
        let converted = operands.map(|(operand, &parameter)| Expr {
            span,
            ty: declarations.substitute(parameter, function.type_parameters, types),
            kind: ExprKind::Convert(operand),
        });
        let values = self.arena.alloc_slice_fill_iter(converted);
        self.call_instance(span, id, types, Arguments::positional(values))
    }

    /// Copies the arguments of a call, and calls the instance of `id` that is specialized for
    /// `types` and for the arguments that are known. `id` may already be an instance, if it has
    /// been passed as a function.
    fn call_instance(
        &mut self,
        span: Span,
        id: FunctionId,
        types: &'a [Ty<'a>],
        arguments: Arguments<'a>,
    ) -> Rewritten<ExprKind<'a>> {
        let parameters = self.declarations().functions[id]
            .syntax
            .parameters
            .variables;
        let mut fixed = Vec::new();
        let values = self.copy_all(arguments.values, |rewriter, argument| {
            let index = fixed.len();
            if rewriter.can_fix_function(id, index)
                && let Some(function) = rewriter.known_function(argument)?
            {
                fixed.push(Some(FixedArgument::Function(function)));
                // The instance does not read this parameter, so no pointer needs to be created.
                return Ok(Expr {
                    ty: rewriter.concrete_type(argument.ty, span)?,
                    kind: ExprKind::ZeroSized(&[]),
                    ..*argument
                });
            }
            let value = rewriter.copy_expr(argument)?;
            fixed.push(match value.kind {
                ExprKind::Word(&word) if parameters[index].is_comptime => {
                    Some(FixedArgument::Word(word))
                }
                _ => None,
            });
            Ok(value)
        })?;
        if fixed.iter().all(Option::is_none) {
            fixed.clear();
        }

        let key = InstanceKey {
            generic: id,
            types,
            values: fixed,
        };
        let instance = FunctionRef::Static(self.instantiator.instantiate(key, self.unit, span)?);
        self.uses.calls.push(instance);
        Ok(self.new_call(
            Callee::Internal(instance),
            Arguments {
                values,
                ..arguments
            },
        ))
    }

    /// Whether the parameter at `index` of `id` can be replaced by the function that is passed for
    /// it. That is not so if it is assigned, or if assembly could inspect the value of the pointer.
    fn can_fix_function(&self, id: FunctionId, index: usize) -> bool {
        let Some(Some(body)) = self.instantiator.original_bodies.get(id) else {
            return false;
        };
        !self.instantiator.original_uses[id].has_assembly
            && !body.locals[LocalId::new(index)].is_assigned
    }
}
