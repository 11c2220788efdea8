//! The expressions that denote an lvalue: variables, fields, elements and `push()`.

use ferrosol_ir::{Value, Values};
use ferrosol_sema::hir::{Builtin, Callee, Expr, ExprKind, VariableId, VariableKind};
use ferrosol_sema::ty::{Ty, TyKind};
use smallvec::smallvec;

use super::copies::implicitly_converted;
use super::{BodyFrame, Lowerer};
use crate::LateBoundSymbol;
use crate::context::LoweringUnit;
use crate::routines::{Lvalue, LvalueRepr};

impl<'a> Lowerer<'_, 'a> {
    /// Returns a state variable or a constant. For a constant, this emits its evaluation.
    pub(crate) fn variable(&self, id: VariableId) -> Lvalue<'a> {
        let variable = &self.declarations.variables[id];
        let kind = match variable.kind {
            VariableKind::Storage | VariableKind::Transient => {
                let position = self.context.positions[&id];
                let slot = self.value(position.slot);
                let shift = self.value(8 * u32::from(position.offset));
                if variable.kind == VariableKind::Storage {
                    LvalueRepr::Storage { slot, shift }
                } else {
                    LvalueRepr::Transient { slot, shift }
                }
            }
            _ if let Some(index) = self.context.constructor_slot(id) => {
                LvalueRepr::Memory(self.heap_address(32 * index))
            }
            VariableKind::Immutable => {
                LvalueRepr::Immutable(self.shared.registry.symbol(LateBoundSymbol::Immutable(id)))
            }
            VariableKind::Code => LvalueRepr::Value(self.code_variable_reference(id)),
            VariableKind::Constant => LvalueRepr::Value(self.lower_constant(id)),
        };
        Lvalue {
            ty: self.bare(variable.ty),
            kind,
        }
    }

    /// Expands a small constant in place. A large one is a folded word, or else a call.
    fn lower_constant(&self, id: VariableId) -> Values {
        let definition = self.shared.program.constant_value(id);
        let Some(summary) = self.context.large_constants.get(&id) else {
            let frame = &BodyFrame::default();
            let lowerer = Lowerer { frame, ..*self };
            return self.without_marks(|| lowerer.lower_expr(definition));
        };
        if let Some(word) = summary.folded(self.memory.model, self.is_checked) {
            return smallvec![self.value(word)];
        }
        let unit = LoweringUnit::Constant {
            id,
            is_checked: self.is_checked,
            coder: self.coder,
        };
        self.call(
            self.context.instances[&unit],
            &[],
            self.width(definition.ty),
        )
    }

    /// Evaluates the operands of an lvalue expression and checks its index, but does not read it.
    pub(super) fn lower_lvalue(&self, expr: &Expr<'a>) -> Lvalue<'a> {
        self.with_span(expr.span, || match expr.kind {
            ExprKind::Local(id) => self.frame.lvalue(id),
            ExprKind::Variable(id) => self.variable(id),
            ExprKind::Field { object, index } if let TyKind::Struct(id, location) = *object.ty => {
                self.field(id, location, self.lower_word(object), index as usize)
            }
            ExprKind::Index { base, index } => self.lower_index(base, index),
            ExprKind::Call {
                callee: Callee::Builtin(Builtin::Push),
                arguments,
            } => {
                let array = &arguments.values[0];
                self.push(array.ty, self.lower_word(array), None)
            }
            _ => unreachable!("the expression is not an lvalue"),
        })
    }

    fn lower_index(&self, base: &Expr<'a>, index: &Expr<'a>) -> Lvalue<'a> {
        let container = self.lower_expr(base);
        if let TyKind::Mapping { .. } = *base.ty {
            self.mapping_entry(base.ty, container[0], index.ty, &self.lower_expr(index))
        } else {
            self.element(
                self.lowered_type(base),
                &container,
                self.index_into(base.ty, index),
            )
        }
    }

    /// Evaluates an index into an array. Under some semantics, a narrow index into storage skips
    /// the conversion that would clean it.
    fn index_into(&self, array: Ty<'a>, index: &Expr<'a>) -> Value {
        let stays_dirty = self.semantics().storage_indices_stay_dirty && array.is_in_storage();
        match implicitly_converted(index) {
            Some(narrow) if stays_dirty && narrow.ty.is_value_type() => self.lower_word(narrow),
            _ => self.lower_word(index),
        }
    }

    /// Reads an lvalue, and follows it if it holds a pointer.
    pub(super) fn value_at(&self, lvalue: &Lvalue<'a>) -> Values {
        let value = self.load(lvalue, self.coder);
        if let TyKind::Pointer(target) = *lvalue.ty {
            self.convert(&value, lvalue.ty, target)
        } else {
            value
        }
    }
}
