//! The expressions that name a place, and assignments to them.

use ferrosol_ir::{IntType, Op, Value, Values};
use ferrosol_sema::hir::{Builtin, Callee, Expr, ExprKind, TemporaryId, VariableId, VariableKind};
use ferrosol_sema::ty::{Location, Ty, TyKind};
use ferrosol_source::Span;
use smallvec::smallvec;

use super::copies::{Pending, implicitly_converted};
use super::{Frame, Lowerer};
use crate::Symbol;
use crate::instances::Unit;
use crate::routines::{Place, Spot};

/// The left side of an assignment, once its operands have been evaluated.
enum Target<'a> {
    Place(Place<'a>),
    /// An element of an array in memory, whose index has yet to be checked.
    UncheckedElement {
        span: Span,
        ty: Ty<'a>,
        array: Values,
        index: Value,
    },
}

impl<'a> Lowerer<'_, 'a> {
    pub(crate) fn variable(&self, id: VariableId) -> Place<'a> {
        let variable = &self.declarations.variables[id];
        let stored = || {
            let position = self.context.positions[&id];
            (
                self.value(position.slot),
                self.value(8 * u32::from(position.offset)),
            )
        };
        let spot = match variable.kind {
            VariableKind::Storage => Spot::Storage {
                slot: stored().0,
                shift: stored().1,
            },
            VariableKind::Transient => Spot::Transient {
                slot: stored().0,
                shift: stored().1,
            },
            _ if let Some(index) = self.context.resident_index(id) => {
                Spot::Memory(self.heap_address(32 * index))
            }
            VariableKind::Immutable => {
                Spot::Immutable(self.shared.registry.symbol(Symbol::Immutable(id)))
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
                Spot::Value(
                    [Symbol::Immutable(id), Symbol::Length(id)]
                        .into_iter()
                        .take(self.width(variable.ty))
                        .map(load)
                        .collect(),
                )
            }
            VariableKind::Constant => Spot::Value(self.constant(id)),
        };
        Place {
            ty: self.bare(variable.ty),
            spot,
        }
    }

    fn constant(&self, id: VariableId) -> Values {
        let value = self.shared.program.definition(id);
        let Some(summary) = self.context.large_constants.get(&id) else {
            return self.without_marks(|| {
                Lowerer {
                    frame: &Frame::default(),
                    ..*self
                }
                .expr(value)
            });
        };
        if let Some(word) = summary.folded(self.memory.model, self.is_checked) {
            return smallvec![self.value(word)];
        }
        let unit = Unit::Constant {
            id,
            is_checked: self.is_checked,
            coder: self.coder,
        };
        self.call(self.context.instances[&unit], &[], self.width(value.ty))
    }

    pub(super) fn place(&self, expr: &Expr<'a>) -> Place<'a> {
        self.at(expr.span, || match expr.kind {
            ExprKind::Local(id) => self.frame.place(id),
            ExprKind::Variable(id) => self.variable(id),
            ExprKind::Field { object, index } if let TyKind::Struct(id, location) = *object.ty => {
                self.field(id, location, self.word(object), index as usize)
            }
            ExprKind::Index { base, index } => {
                let container = self.expr(base);
                match *base.ty {
                    TyKind::Mapping { .. } => {
                        self.entry(base.ty, container[0], index.ty, &self.expr(index))
                    }
                    _ => self.element(base.ty, &container, self.index_into(base.ty, index)),
                }
            }
            ExprKind::Call {
                callee: Callee::Builtin(Builtin::Push),
                arguments,
            } => self.push(
                arguments.values[0].ty,
                self.word(&arguments.values[0]),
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
            Some(narrow) if stays_dirty && narrow.ty.is_value_type() => self.word(narrow),
            _ => self.word(index),
        }
    }

    /// Evaluates the operands of an expression that is assigned to.
    fn target(&self, expr: &Expr<'a>) -> Target<'a> {
        if let ExprKind::Index { base, index } = expr.kind
            && base.ty.location() == Some(Location::Memory)
            && self.shared.options.semantics.checks_memory_bounds_late
        {
            let array = self.expr(base);
            return Target::UncheckedElement {
                span: expr.span,
                ty: base.ty,
                array,
                index: self.word(index),
            };
        }
        Target::Place(self.place(expr))
    }

    /// Makes the copy that the value still needs, then the check that the target still needs, and stores.
    /// Gives the place and what was stored.
    fn complete_assignment(&self, target: Target<'a>, value: &Pending<'a>) -> (Place<'a>, Values) {
        let words = self.copied(value);
        let place = match target {
            Target::Place(place) => place,
            Target::UncheckedElement {
                span,
                ty,
                array,
                index,
            } => self.at(span, || self.element(ty, &array, index)),
        };
        self.store(&place, value.ty(), &words);
        (place, words)
    }

    /// The value at a place, or what it points to.
    pub(super) fn value_at(&self, place: &Place<'a>) -> Values {
        let value = self.load(place, self.coder);
        if let TyKind::Pointer(target) = *place.ty {
            self.convert(&value, place.ty, target)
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
        let place = self.place(target);
        self.hold(temporary, self.value_at(&place));
        self.store(&place, value.ty, &self.expr(value));
        self.value_at(&place)
    }

    pub(super) fn hold(&self, temporary: TemporaryId, value: Values) {
        self.frame.temporaries.borrow_mut().insert(temporary, value);
    }

    /// Gives the value of the assignment.
    pub(super) fn assign(&self, target: &Expr<'a>, value: &Expr<'a>) -> Values {
        let evaluate = |needed| match self.is_copied_late(value) {
            true => self.before_copies(value),
            false if self.memory.habits.allocates_stored_literals => {
                self.with_literals_in_memory(target, value)
            }
            false => Pending::ready(value.ty, self.first_components(value, needed)),
        };
        let ExprKind::Tuple(components) = target.kind else {
            let value = evaluate(usize::MAX);
            let (place, words) = self.complete_assignment(self.target(target), &value);
            let is_cleaned = matches!(place.spot, Spot::Memory(_) | Spot::MemoryByte(_))
                && place.ty.is_value_type()
                && !self.shared.options.semantics.operators_keep_dirty_bits;
            return match words[..] {
                _ if target.ty.is_copied_into() => self.load(&place, self.coder),
                [word] if is_cleaned => smallvec![self.clean(place.ty, word)],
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
        value: Pending<'a>,
        stores: &mut Vec<(Target<'a>, Pending<'a>)>,
    ) {
        let ExprKind::Tuple(components) = target.kind else {
            return stores.push((self.target(target), value));
        };
        for (component, value) in components.iter().zip(self.components_of(&value)) {
            component.inspect(|component| self.pair_up(component, value, stores));
        }
    }
}
