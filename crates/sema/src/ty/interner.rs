//! The table that makes equal types one pointer. Threads share it.

use std::hash::BuildHasher;
use std::sync::{Mutex, OnceLock, PoisonError};

use bumpalo_herd::Herd;
use ferrosol_syntax::ast::Elementary;
use ferrosol_target::U256;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::facts::StructFacts;
use super::{Location, Ty, TyKind};

const SHARDS: usize = 16;

pub struct Types<'a> {
    arena: &'a Herd,
    shards: [Mutex<FxHashSet<&'a TyKind<'a>>>; SHARDS],
    pub(super) struct_facts: OnceLock<StructFacts>,
}

impl<'a> Types<'a> {
    pub fn new(arena: &'a Herd) -> Self {
        Types { arena, shards: Default::default(), struct_facts: OnceLock::new() }
    }

    pub fn intern(&self, kind: TyKind<'a>) -> Ty<'a> {
        if let Some(common) = Ty::predefined(&kind) {
            return common;
        }
        let shard = (FxBuildHasher.hash_one(kind) >> 32) as usize % SHARDS;
        let mut known = self.shards[shard].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&found) = known.get(&kind) {
            return Ty(found);
        }
        let stored = &*self.arena.get().alloc(kind);
        known.insert(stored);
        Ty(stored)
    }

    /// Copies `items` to where types may refer to them.
    pub fn store<T: Copy>(&self, items: &[T]) -> &'a [T] {
        self.arena.get().alloc_slice_copy(items)
    }

    /// The type that a keyword names. `location` matters to `bytes` and `string` alone.
    pub fn elementary(&self, name: Elementary, location: Location) -> Ty<'a> {
        self.intern(match name {
            Elementary::Bool => TyKind::Bool,
            Elementary::Address { payable } => TyKind::Address { payable },
            Elementary::Int { signed, bits } => TyKind::Int { signed, bits },
            Elementary::Fixed { signed, bits, decimals } => TyKind::Fixed { signed, bits, decimals },
            Elementary::FixedBytes(size) => TyKind::FixedBytes(size),
            Elementary::Bytes => TyKind::Bytes(location),
            Elementary::String => TyKind::String(location),
        })
    }

    pub fn array(&self, element: Ty<'a>, length: Option<U256>, location: Location) -> Ty<'a> {
        self.intern(TyKind::Array { element: self.as_part_of(element, location), length, location })
    }

    pub fn tuple(&self, components: &[Option<Ty<'a>>]) -> Ty<'a> {
        self.intern(TyKind::Tuple(self.store(components)))
    }

    /// The type of a call with these results.
    pub fn results(&self, returns: &[Ty<'a>]) -> Ty<'a> {
        match returns {
            [] => Ty::UNIT,
            &[single] => single,
            _ => self.tuple(&returns.iter().copied().map(Some).collect::<Vec<_>>()),
        }
    }

    /// `ty` moved to `location`, elements included. Value types and mappings stay as they are.
    pub fn with_location(&self, ty: Ty<'a>, location: Location) -> Ty<'a> {
        self.intern(match *ty {
            _ if ty.location() == Some(location) => return ty,
            TyKind::Bytes(_) => TyKind::Bytes(location),
            TyKind::String(_) => TyKind::String(location),
            TyKind::Struct(id, _) => TyKind::Struct(id, location),
            TyKind::Array { element, length, .. } => return self.array(element, length, location),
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
