//! `match`: the arms are tried in turn. An enum in storage is read only as far as the patterns look.

use ferrosol_ir::Block;
use ferrosol_sema::hir::{Arm, Expr, ExprKind, Pattern};
use ferrosol_sema::ty::{Location, TyKind};

use super::Lowerer;
use crate::routines::{Place, Spot};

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
            .then(|| self.place(value))
            {
                Some(
                    place @ Place {
                        spot: Spot::Storage { .. },
                        ..
                    },
                ) => return place,
                Some(place) => self.load(&place, self.coder),
                None => self.expr(value),
            };
            Place {
                ty: value.ty,
                spot: Spot::Value(words),
            }
        };
        let places: Vec<Place> = values.iter().enumerate().map(matched).collect();
        let after = self.new_block();
        for (index, arm) in arms.iter().enumerate() {
            let next = self.new_block();
            let pairs = || arm.patterns.iter().zip(&places);
            self.at(arm.span, || {
                // Some arm fits, so the last needs no test.
                for (pattern, place) in pairs().filter(|_| index + 1 < arms.len()) {
                    self.test(pattern, place, next);
                }
                for (pattern, place) in pairs() {
                    self.bind(pattern, place);
                }
            });
            self.block(&arm.block);
            for id in arm.patterns.iter().flat_map(Pattern::locals) {
                self.release(&self.frame.place(id));
            }
            self.builder().jump(after, &[]);
            self.builder().enter(next);
        }
        self.builder().fall_into(after);
    }

    fn test(&self, pattern: &Pattern<'a>, place: &Place<'a>, otherwise: Block) {
        let fits = match (*pattern, &place.spot) {
            (Pattern::Any | Pattern::Bind(_), _) => return,
            (Pattern::Word(&word), _) => {
                self.eq(self.as_word(place.ty, &self.load(place, self.coder)), word)
            }
            (Pattern::Variant { tag, .. }, &Spot::Storage { slot, .. }) => {
                self.eq(self.tag_at(place.ty, Location::STORED, slot), tag)
            }
            (Pattern::Variant { tag, .. }, _) => self.eq(self.load(place, self.coder)[0], tag),
        };
        let then = self.new_block();
        self.builder().branch(fits, then, otherwise);
        self.builder().enter(then);
        for (pattern, field) in self.within_pattern(pattern, place) {
            self.test(pattern, &field, otherwise);
        }
    }

    fn bind(&self, pattern: &Pattern<'a>, place: &Place<'a>) {
        if let Pattern::Bind(id) = *pattern {
            let local = self.declared(id);
            self.store(
                &local,
                local.ty,
                &self.convert(&self.load(place, self.coder), place.ty, local.ty),
            );
        }
        for (pattern, field) in self.within_pattern(pattern, place) {
            self.bind(pattern, &field);
        }
    }

    /// The patterns of a payload, each with its field.
    fn within_pattern(
        &self,
        pattern: &Pattern<'a>,
        place: &Place<'a>,
    ) -> impl Iterator<Item = (&'a Pattern<'a>, Place<'a>)> + use<'a> {
        let Pattern::Variant { tag, fields } = *pattern else {
            return [].iter().zip(Vec::new());
        };
        let variant = self.variant(place.ty, tag);
        fields.iter().zip(match place.spot {
            Spot::Storage { slot, .. } => self
                .fields(variant, Location::STORED, slot)
                .skip(1)
                .collect(),
            _ => self.payload_of(variant, &self.load(place, self.coder)),
        })
    }
}
