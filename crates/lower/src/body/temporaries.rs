//! Gives back the memory that one round of a loop allocates, where no reference to it outlasts the round.
//!
//! Types show every reference. One outlasts the round only if it is assigned to a variable from outside the
//! loop or stored into an object, or if assembly keeps the address. Whether a callee does either is the optimizer's to check.

use ferrosol_ir::{Op, Value, Variable};
use ferrosol_sema::ty::{Location, Ty, TyKind};
use rustc_hash::FxHashSet;

use super::Lowerer;

use crate::routines::{Place, Spot};

/// What has become of a reference to memory.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reference {
    Declared(Variable),
    Assigned(Variable),
    Escaped,
}

/// The free memory pointer before a loop, and the number of references up to there.
#[derive(Clone, Copy)]
pub(super) struct Start(Option<Value>, usize);

fn may_refer_to_memory(ty: Ty) -> bool {
    matches!(*ty, TyKind::Data(_) | TyKind::Pointer(_))
        || matches!(ty.location(), Some(Location::Memory | Location::Slice | Location::Code { .. }))
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn note_declaration(&self, place: &Place<'a>) {
        if let (Spot::Local(variables, _), true) = (&place.spot, may_refer_to_memory(place.ty)) {
            self.references.borrow_mut().push(Reference::Declared(variables[0]));
        }
    }

    pub(super) fn note_assignment(&self, place: &Place<'a>) {
        match (&place.spot, may_refer_to_memory(place.ty)) {
            (Spot::Local(variables, _), true) => self.references.borrow_mut().push(Reference::Assigned(variables[0])),
            (Spot::Storage { .. }, _) => {}
            (_, true) => self.note_leak(),
            _ => {}
        }
    }

    /// The function may keep a reference to new memory where its caller can find it.
    pub(crate) fn note_leak(&self) {
        self.builder().function.attributes.leaks_memory = true;
        self.references.borrow_mut().push(Reference::Escaped);
    }

    pub(super) fn start_loop(&self) -> Start {
        let may_reclaim = !self.discipline.is_unknown && !self.shared.options.follows_source;
        Start(may_reclaim.then(|| self.free_pointer()), self.references.borrow().len())
    }

    pub(super) fn end_round(&self, Start(pointer, first): Start) {
        let mut own = FxHashSet::default();
        let stays_inside = |reference: &Reference| match *reference {
            Reference::Declared(variable) => {
                own.insert(variable);
                true
            }
            Reference::Assigned(variable) => own.contains(&variable),
            Reference::Escaped => false,
        };
        if let Some(pointer) = pointer.filter(|_| self.references.borrow()[first..].iter().all(stays_inside)) {
            self.effect(Op::Reclaim, &[pointer]);
        }
    }
}
