//! The table that makes equal types one pointer. Threads share it.

use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};

use bumpalo_herd::Herd;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Location, Ty, TyKind};

const SHARDS: usize = 16;

pub struct Types<'a> {
    arena: &'a Herd,
    shards: [Mutex<FxHashSet<&'a TyKind<'a>>>; SHARDS],
}

impl<'a> Types<'a> {
    pub fn new(arena: &'a Herd) -> Self {
        Types { arena, shards: Default::default() }
    }

    pub fn intern(&self, kind: TyKind<'a>) -> Ty<'a> {
        let shard = (FxBuildHasher.hash_one(kind) >> 32) as usize % SHARDS;
        let mut known = self.shards[shard].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&found) = known.get(&kind) {
            return Ty(found);
        }
        let stored = &*self.arena.get().alloc(kind);
        known.insert(stored);
        Ty(stored)
    }

    /// `ty` moved to `location`, elements included. Value types and mappings stay as they are.
    pub fn with_location(&self, ty: Ty<'a>, location: Location) -> Ty<'a> {
        self.intern(match *ty {
            TyKind::Bytes(_) => TyKind::Bytes(location),
            TyKind::String(_) => TyKind::String(location),
            TyKind::Struct(id, _) => TyKind::Struct(id, location),
            TyKind::Array { element, length, .. } => {
                TyKind::Array { element: self.as_part_of(element, location), length, location }
            }
            _ => return ty,
        })
    }

    /// The type of an element or field declared as `ty`, in a container at `location`.
    pub fn as_part_of(&self, ty: Ty<'a>, location: Location) -> Ty<'a> {
        match location {
            Location::Storage { .. } => self.with_location(ty, Location::Storage { pointer: false }),
            _ => self.with_location(ty, location),
        }
    }
}
