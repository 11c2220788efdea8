//! `match`: the arms are tried in turn. An enum in storage is read only as far as the patterns look.

use ferrosol_ir::Block;
use ferrosol_sema::hir::{Arm, Expr, ExprKind, Pattern};
use ferrosol_sema::ty::{Location, TyKind};

use super::Lowerer;
use crate::routines::{Lvalue, LvalueKind};

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn match_statement(&self, values: &[Expr<'a>], arms: &[Arm<'a>]) {
        let changes_nothing = |later: &[Expr]| {
            later
                .iter()
                .all(|it| matches!(it.kind, ExprKind::Local(_) | ExprKind::Word(_)))
        };
        let matched = |(index, value): (usize, &Expr<'a>)| {
            let is_place = matches!(
                value.kind,
                ExprKind::Variable(_) | ExprKind::Field { .. } | ExprKind::Index { .. }
            );
            let words = match (is_place
                && matches!(*value.ty, TyKind::Data(_))
                && changes_nothing(&values[index + 1..]))
            .then(|| self.lvalue(value))
            {
                Some(
                    lvalue @ Lvalue {
                        kind: LvalueKind::Storage { .. },
                        ..
                    },
                ) => return lvalue,
                Some(lvalue) => self.load(&lvalue, self.coder),
                None => self.lower_expr(value),
            };
            Lvalue {
                ty: value.ty,
                kind: LvalueKind::Value(words),
            }
        };
        let places: Vec<Lvalue> = values.iter().enumerate().map(matched).collect();
        let after = self.new_block();
        for (index, arm) in arms.iter().enumerate() {
            let next = self.new_block();
            let pairs = || arm.patterns.iter().zip(&places);
            self.with_span(arm.span, || {
                // Some arm fits, so the last needs no test.
                for (pattern, lvalue) in pairs().filter(|_| index + 1 < arms.len()) {
                    self.test(pattern, lvalue, next);
                }
                for (pattern, lvalue) in pairs() {
                    self.bind(pattern, lvalue);
                }
            });
            self.lower_block(&arm.block);
            for id in arm.patterns.iter().flat_map(Pattern::locals) {
                self.end_debug_range(&self.frame.lvalue(id));
            }
            self.builder().jump(after, &[]);
            self.builder().enter(next);
        }
        self.builder().fall_into(after);
    }

    fn test(&self, pattern: &Pattern<'a>, lvalue: &Lvalue<'a>, otherwise: Block) {
        let fits = match (*pattern, &lvalue.kind) {
            (Pattern::Any | Pattern::Bind(_), _) => return,
            (Pattern::Word(&word), _) => self.eq(
                self.value_to_word(lvalue.ty, &self.load(lvalue, self.coder)),
                word,
            ),
            (Pattern::Variant { tag, .. }, &LvalueKind::Storage { slot, .. }) => {
                self.eq(self.load_tag(lvalue.ty, Location::STORED, slot), tag)
            }
            (Pattern::Variant { tag, .. }, _) => self.eq(self.load(lvalue, self.coder)[0], tag),
        };
        let then = self.new_block();
        self.builder().branch(fits, then, otherwise);
        self.builder().enter(then);
        for (pattern, field) in self.within_pattern(pattern, lvalue) {
            self.test(pattern, &field, otherwise);
        }
    }

    fn bind(&self, pattern: &Pattern<'a>, lvalue: &Lvalue<'a>) {
        if let Pattern::Bind(id) = *pattern {
            let local = self.declare_local(id);
            self.store(
                &local,
                local.ty,
                &self.convert(&self.load(lvalue, self.coder), lvalue.ty, local.ty),
            );
        }
        for (pattern, field) in self.within_pattern(pattern, lvalue) {
            self.bind(pattern, &field);
        }
    }

    /// The patterns of a payload, each with its field.
    fn within_pattern(
        &self,
        pattern: &Pattern<'a>,
        lvalue: &Lvalue<'a>,
    ) -> impl Iterator<Item = (&'a Pattern<'a>, Lvalue<'a>)> + use<'a> {
        let Pattern::Variant { tag, fields } = *pattern else {
            return [].iter().zip(Vec::new());
        };
        let variant = self.variant(lvalue.ty, tag);
        fields.iter().zip(match lvalue.kind {
            LvalueKind::Storage { slot, .. } => self
                .fields(variant, Location::STORED, slot)
                .skip(1)
                .collect(),
            _ => self.payload_of(variant, &self.load(lvalue, self.coder)),
        })
    }
}
