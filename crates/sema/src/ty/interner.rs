//! The table that makes equal types one pointer. Threads share it.

use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};

use bumpalo_herd::Herd;
use ferrosol_syntax::ast::Elementary;
use ferrosol_target::U256;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Location, Ty, TyKind};

const SHARDS: usize = 16;

pub struct Types<'a> {
    arena: &'a Herd,
    shards: [Mutex<FxHashSet<&'a TyKind<'a>>>; SHARDS],
}

impl<'a> Types<'a> {
    pub fn new(arena: &'a Herd) -> Self {
        Types {
            arena,
            shards: Default::default(),
        }
    }

    pub fn intern(&self, kind: TyKind<'a>) -> Ty<'a> {
        if let Some(common) = Ty::predefined(&kind) {
            return common;
        }
        let shard = (FxBuildHasher.hash_one(kind) >> 32) as usize % SHARDS;
        let mut known = self.shards[shard]
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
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
            Elementary::Fixed {
                signed,
                bits,
                decimals,
            } => TyKind::Fixed {
                signed,
                bits,
                decimals,
            },
            Elementary::FixedBytes(size) => TyKind::FixedBytes(size),
            Elementary::Bytes => TyKind::Bytes(location),
            Elementary::String => TyKind::String(location),
        })
    }

    pub fn array(&self, element: Ty<'a>, length: Option<U256>, location: Location) -> Ty<'a> {
        self.intern(TyKind::Array {
            element: self.as_part_of(element, location),
            length,
            location,
        })
    }

    pub fn mapping(&self, key: Ty<'a>, value: Ty<'a>) -> Ty<'a> {
        self.intern(TyKind::Mapping {
            key: self.with_location(key, Location::Memory),
            value: self.as_part_of(value, Location::STORED),
        })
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
            TyKind::Array {
                element, length, ..
            } => return self.array(element, length, location),
            TyKind::Wrapper {
                id,
                arguments,
                inner,
            } => TyKind::Wrapper {
                id,
                arguments,
                inner: self.with_location(inner, location),
            },
            _ => return ty,
        })
    }

    /// The type of an element or field declared as `ty`, in a container at `location`.
    pub fn as_part_of(&self, ty: Ty<'a>, location: Location) -> Ty<'a> {
        self.with_location(ty, location.of_parts())
    }

    /// The type of an expression that names such a part. A pointer stands for what it points to.
    pub fn named_in(&self, part: Ty<'a>, location: Location) -> Ty<'a> {
        if let TyKind::Pointer(inner) = *part {
            inner
        } else {
            self.as_part_of(part, location)
        }
    }

    /// The type of a variable that such a part is read into.
    pub fn read_from(&self, part: Ty<'a>, location: Location) -> Ty<'a> {
        self.as_pointer(self.named_in(part, location))
    }

    pub fn as_pointer(&self, ty: Ty<'a>) -> Ty<'a> {
        ty.location()
            .map_or(ty, |location| self.with_location(ty, location.as_pointer()))
    }

    /// `ty` with each [`TyKind::Wrapper`] that code could meet in it replaced by what it wraps.
    pub fn bare(&self, ty: Ty<'a>) -> Ty<'a> {
        match *ty {
            TyKind::Tuple(components) => self.tuple(
                &components
                    .iter()
                    .map(|it| it.map(|ty| self.bare(ty)))
                    .collect::<Vec<_>>(),
            ),
            TyKind::Slice(inner) => self.intern(TyKind::Slice(self.bare(inner))),
            _ if !ty.layers().any(|layer| {
                matches!(
                    *layer,
                    TyKind::Wrapper { .. } | TyKind::Pointer(_) | TyKind::Mapping { .. }
                )
            }) =>
            {
                ty
            }
            TyKind::Wrapper { inner, .. } => self.bare(inner),
            TyKind::Pointer(inner) => self.intern(TyKind::Pointer(self.bare(inner))),
            TyKind::Array {
                element,
                length,
                location,
            } => self.array(self.bare(element), length, location),
            TyKind::Mapping { key, value } => self.mapping(self.bare(key), self.bare(value)),
            _ => ty,
        }
    }
}
