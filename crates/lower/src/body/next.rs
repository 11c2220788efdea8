//! The expressions and statements that only the opt-in `next` language has.
//!
//! A `match` becomes a chain of tests: its arms are tried in turn. An enum in storage is read only
//! as far as the patterns look into it.

use ferrosol_ir::{Block, Op, Values};
use ferrosol_sema::hir::{Arguments, Arm, Expr, ExprKind, Pattern, VariableId};
use ferrosol_sema::ty::{DataLocation, Ty, TyKind};

use super::Lowerer;
use crate::LateBoundSymbol;
use crate::routines::{Lvalue, LvalueRepr};

impl<'a> Lowerer<'_, 'a> {
    /// Builds a value of a data enum.
    pub(super) fn lower_variant(&self, ty: Ty<'a>, tag: u8, fields: &Arguments<'a>) -> Values {
        let values = self.lower_arguments(fields);
        let sources = values.iter().zip(fields.values);
        let targets = self.payload(self.variant(ty, tag));
        let payload = sources
            .zip(targets)
            .flat_map(|((value, field), to)| self.convert(value, field.ty, to));
        self.make_variant(ty, tag.into(), payload)
    }

    /// Returns the reference to a `code` variable in deployed code. The constructor has patched in
    /// its offset and, for a dynamic array, its length.
    pub(super) fn code_variable_reference(&self, id: VariableId) -> Values {
        let load = |symbol| {
            let symbol = self.shared.registry.symbol(symbol);
            self.assume_unsigned(32, self.op(Op::LoadImmutable(symbol), &[]))
        };
        let width = self.width(self.declarations.variables[id].ty);
        let symbols = [LateBoundSymbol::Immutable(id), LateBoundSymbol::Length(id)];
        symbols.into_iter().take(width).map(load).collect()
    }

    pub(super) fn lower_match(&self, values: &[Expr<'a>], arms: &[Arm<'a>]) {
        let scrutinees: Vec<Lvalue> = (0..values.len())
            .map(|index| self.lower_scrutinee(&values[index], &values[index + 1..]))
            .collect();
        let after = self.new_block();
        for (index, arm) in arms.iter().enumerate() {
            let next_arm = self.new_block();
            // A `match` is exhaustive, so its last arm needs no test.
            let needs_test = index + 1 < arms.len();
            self.with_span(arm.span, || {
                if needs_test {
                    for (pattern, scrutinee) in arm.patterns.iter().zip(&scrutinees) {
                        self.test_pattern(pattern, scrutinee, next_arm);
                    }
                }
                for (pattern, scrutinee) in arm.patterns.iter().zip(&scrutinees) {
                    self.bind_pattern(pattern, scrutinee);
                }
            });
            self.lower_block(&arm.block);
            for id in arm.patterns.iter().flat_map(Pattern::locals) {
                self.end_debug_range(&self.frame.lvalue(id));
            }
            self.jump(after);
            self.builder().enter(next_arm);
        }
        self.builder().fall_into(after);
    }

    /// Evaluates one value of a `match`. An enum in storage is left there, unless evaluating the
    /// `later` values could change it.
    fn lower_scrutinee(&self, value: &Expr<'a>, later: &[Expr<'a>]) -> Lvalue<'a> {
        let is_lvalue = matches!(
            value.kind,
            ExprKind::Variable(_) | ExprKind::Field { .. } | ExprKind::Index { .. }
        );
        let has_no_effect =
            |expr: &Expr| matches!(expr.kind, ExprKind::Local(_) | ExprKind::Word(_));
        let may_read_lazily = is_lvalue
            && matches!(*value.ty, TyKind::DataEnum(_))
            && later.iter().all(has_no_effect);
        if !may_read_lazily {
            return Lvalue::computed(value.ty, self.lower_expr(value));
        }
        let lvalue = self.lower_lvalue(value);
        if let LvalueRepr::Storage { .. } = lvalue.kind {
            return lvalue;
        }
        Lvalue::computed(value.ty, self.load(&lvalue, self.coder))
    }

    /// Jumps to `otherwise` unless the value matches the pattern.
    fn test_pattern(&self, pattern: &Pattern<'a>, lvalue: &Lvalue<'a>, otherwise: Block) {
        let is_match = match *pattern {
            Pattern::Any | Pattern::Bind(_) => return,
            Pattern::Word(&word) => {
                let value = self.load(lvalue, self.coder);
                self.eq(self.value_to_word(lvalue.ty, &value), word)
            }
            Pattern::Variant { tag, .. } => {
                let actual = match lvalue.kind {
                    LvalueRepr::Storage { slot, .. } => {
                        self.load_tag(lvalue.ty, DataLocation::STORED, slot)
                    }
                    _ => self.load(lvalue, self.coder)[0],
                };
                self.eq(actual, tag)
            }
        };
        let then = self.new_block();
        self.builder().branch(is_match, then, otherwise);
        self.builder().enter(then);
        for (pattern, field) in self.subpatterns(pattern, lvalue) {
            self.test_pattern(pattern, &field, otherwise);
        }
    }

    /// Assigns the variables that a matching pattern declares.
    fn bind_pattern(&self, pattern: &Pattern<'a>, lvalue: &Lvalue<'a>) {
        if let Pattern::Bind(id) = *pattern {
            let local = self.declare_local(id);
            let value = self.convert(&self.load(lvalue, self.coder), lvalue.ty, local.ty);
            self.store(&local, local.ty, &value);
        }
        for (pattern, field) in self.subpatterns(pattern, lvalue) {
            self.bind_pattern(pattern, &field);
        }
    }

    /// Pairs the patterns of a payload with the fields that they apply to.
    fn subpatterns(
        &self,
        pattern: &Pattern<'a>,
        lvalue: &Lvalue<'a>,
    ) -> impl Iterator<Item = (&'a Pattern<'a>, Lvalue<'a>)> + use<'a> {
        let Pattern::Variant { tag, fields } = *pattern else {
            return [].iter().zip(Vec::new());
        };
        let variant = self.variant(lvalue.ty, tag);
        fields.iter().zip(match lvalue.kind {
            LvalueRepr::Storage { slot, .. } => self
                .fields(variant, DataLocation::STORED, slot)
                .skip(1)
                .collect(),
            _ => self.payload_of(variant, &self.load(lvalue, self.coder)),
        })
    }
}
