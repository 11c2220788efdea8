//! The expressions that name a place, and assignments to them.

use ferrosol_ir::{IntType, Op, Value, Values};
use ferrosol_sema::hir::{Builtin, Callee, Expr, ExprKind, TemporaryId, VariableId, VariableKind};
use ferrosol_sema::ty::{Location, Ty, TyKind};
use ferrosol_source::Span;
use smallvec::smallvec;

use super::copies::{PendingCopy, implicitly_converted};
use super::{BodyFrame, Lowerer};
use crate::Symbol;
use crate::instances::CodeUnit;
use crate::routines::{Lvalue, LvalueKind};

/// The left side of an assignment, once its operands have been evaluated.
enum Target<'a> {
    Lvalue(Lvalue<'a>),
    /// An element of an array in memory, whose index has yet to be checked.
    UncheckedElement {
        span: Span,
        ty: Ty<'a>,
        array: Values,
        index: Value,
    },
}

impl<'a> Lowerer<'_, 'a> {
    pub(crate) fn variable(&self, id: VariableId) -> Lvalue<'a> {
        let variable = &self.declarations.variables[id];
        let stored = || {
            let position = self.context.positions[&id];
            (
                self.value(position.slot),
                self.value(8 * u32::from(position.offset)),
            )
        };
        let kind = match variable.kind {
            VariableKind::Storage => LvalueKind::Storage {
                slot: stored().0,
                shift: stored().1,
            },
            VariableKind::Transient => LvalueKind::Transient {
                slot: stored().0,
                shift: stored().1,
            },
            _ if let Some(index) = self.context.constructor_slot(id) => {
                LvalueKind::Memory(self.heap_address(32 * index))
            }
            VariableKind::Immutable => {
                LvalueKind::Immutable(self.shared.registry.symbol(Symbol::Immutable(id)))
            }
            VariableKind::Code => {
                let load = |symbol| {
                    self.op(
                        Op::AssumeRange(IntType {
                            signed: false,
                            bits: 32,
                        }),
                        &[self.op(Op::LoadImmutable(self.shared.registry.symbol(symbol)), &[])],
                    )
                };
                LvalueKind::Value(
                    [Symbol::Immutable(id), Symbol::Length(id)]
                        .into_iter()
                        .take(self.width(variable.ty))
                        .map(load)
                        .collect(),
                )
            }
            VariableKind::Constant => LvalueKind::Value(self.constant(id)),
        };
        Lvalue {
            ty: self.bare(variable.ty),
            kind,
        }
    }

    fn constant(&self, id: VariableId) -> Values {
        let value = self.shared.program.definition(id);
        let Some(summary) = self.context.large_constants.get(&id) else {
            return self.without_marks(|| {
                Lowerer {
                    frame: &BodyFrame::default(),
                    ..*self
                }
                .lower_expr(value)
            });
        };
        if let Some(word) = summary.folded(self.memory.model, self.is_checked) {
            return smallvec![self.value(word)];
        }
        let unit = CodeUnit::Constant {
            id,
            is_checked: self.is_checked,
            coder: self.coder,
        };
        self.call(self.context.instances[&unit], &[], self.width(value.ty))
    }

    pub(super) fn lvalue(&self, expr: &Expr<'a>) -> Lvalue<'a> {
        self.with_span(expr.span, || match expr.kind {
            ExprKind::Local(id) => self.frame.lvalue(id),
            ExprKind::Variable(id) => self.variable(id),
            ExprKind::Field { object, index } if let TyKind::Struct(id, location) = *object.ty => {
                self.field(id, location, self.lower_word(object), index as usize)
            }
            ExprKind::Index { base, index } => {
                let container = self.lower_expr(base);
                match *base.ty {
                    TyKind::Mapping { .. } => {
                        self.mapping_entry(base.ty, container[0], index.ty, &self.lower_expr(index))
                    }
                    _ => self.element(base.ty, &container, self.index_into(base.ty, index)),
                }
            }
            ExprKind::Call {
                callee: Callee::Builtin(Builtin::Push),
                arguments,
            } => self.push(
                arguments.values[0].ty,
                self.lower_word(&arguments.values[0]),
                None,
            ),
            _ => unreachable!("the expression names no place"),
        })
    }

    /// The word that selects an element of an array.
    fn index_into(&self, array: Ty<'a>, index: &Expr<'a>) -> Value {
        let stays_dirty =
            self.shared.options.semantics.storage_indices_stay_dirty && array.is_in_storage();
        match implicitly_converted(index) {
            Some(narrow) if stays_dirty && narrow.ty.is_value_type() => self.lower_word(narrow),
            _ => self.lower_word(index),
        }
    }

    /// Evaluates the operands of an expression that is assigned to.
    fn target(&self, expr: &Expr<'a>) -> Target<'a> {
        if let ExprKind::Index { base, index } = expr.kind
            && base.ty.location() == Some(Location::Memory)
            && self.shared.options.semantics.checks_memory_bounds_late
        {
            let array = self.lower_expr(base);
            return Target::UncheckedElement {
                span: expr.span,
                ty: base.ty,
                array,
                index: self.lower_word(index),
            };
        }
        Target::Lvalue(self.lvalue(expr))
    }

    /// Makes the copy that the value still needs, then the check that the target still needs, and stores.
    /// Gives the place and what was stored.
    fn complete_assignment(
        &self,
        target: Target<'a>,
        value: &PendingCopy<'a>,
    ) -> (Lvalue<'a>, Values) {
        let words = self.finish_copies(value);
        let lvalue = match target {
            Target::Lvalue(lvalue) => lvalue,
            Target::UncheckedElement {
                span,
                ty,
                array,
                index,
            } => self.with_span(span, || self.element(ty, &array, index)),
        };
        self.store(&lvalue, value.ty(), &words);
        (lvalue, words)
    }

    /// The value at a place, or what it points to.
    pub(super) fn value_at(&self, lvalue: &Lvalue<'a>) -> Values {
        let value = self.load(lvalue, self.coder);
        if let TyKind::Pointer(target) = *lvalue.ty {
            self.convert(&value, lvalue.ty, target)
        } else {
            value
        }
    }

    pub(super) fn assign_with(
        &self,
        target: &Expr<'a>,
        temporary: TemporaryId,
        value: &Expr<'a>,
    ) -> Values {
        let lvalue = self.lvalue(target);
        self.set_temporary(temporary, self.value_at(&lvalue));
        self.store(&lvalue, value.ty, &self.lower_expr(value));
        self.value_at(&lvalue)
    }

    pub(super) fn set_temporary(&self, temporary: TemporaryId, value: Values) {
        self.frame.temporaries.borrow_mut().insert(temporary, value);
    }

    /// Gives the value of the assignment.
    pub(super) fn assign(&self, target: &Expr<'a>, value: &Expr<'a>) -> Values {
        let evaluate = |needed| match self.is_copied_late(value) {
            true => self.lower_without_copies(value),
            false if self.memory.quirks.allocates_stored_literals => {
                self.with_literals_in_memory(target, value)
            }
            false => PendingCopy::ready(value.ty, self.lower_first_components(value, needed)),
        };
        let ExprKind::Tuple(components) = target.kind else {
            let value = evaluate(usize::MAX);
            let (lvalue, words) = self.complete_assignment(self.target(target), &value);
            let is_cleaned = matches!(
                lvalue.kind,
                LvalueKind::Memory(_) | LvalueKind::MemoryByte(_)
            ) && lvalue.ty.is_value_type()
                && !self.shared.options.semantics.operators_keep_dirty_bits;
            return match words[..] {
                _ if target.ty.is_copied_into() => self.load(&lvalue, self.coder),
                [word] if is_cleaned => smallvec![self.clean(lvalue.ty, word)],
                _ => words,
            };
        };
        let value = evaluate(
            components
                .iter()
                .rposition(Option::is_some)
                .map_or(0, |last| last + 1),
        );
        let mut stores = Vec::new();
        self.pair_up(target, value, &mut stores);
        for (target, value) in stores.into_iter().rev() {
            self.complete_assignment(target, &value);
        }
        Values::new()
    }

    /// Evaluates the targets in a tuple from left to right, each with its value.
    fn pair_up(
        &self,
        target: &Expr<'a>,
        value: PendingCopy<'a>,
        stores: &mut Vec<(Target<'a>, PendingCopy<'a>)>,
    ) {
        let ExprKind::Tuple(components) = target.kind else {
            return stores.push((self.target(target), value));
        };
        for (component, value) in components.iter().zip(self.components_of(&value)) {
            component.inspect(|component| self.pair_up(component, value, stores));
        }
    }
}
