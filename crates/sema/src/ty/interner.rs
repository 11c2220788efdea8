//! The interner, which makes equal types the same pointer, and the constructors of compound types.

use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};

use bumpalo_herd::Herd;
use ferrosol_syntax::ast::Elementary;
use ferrosol_target::U256;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{DataLocation, Ty, TyKind};

/// The table is split by hash so that threads seldom wait for the same lock.
const SHARDS: usize = 16;

/// The type interner, which all threads share.
pub struct Types<'a> {
    arena: &'a Herd,
    shards: [Mutex<TypeTable<'a>>; SHARDS],
}

/// The types with each hash. There is nearly always only one. A table that is keyed by the types
/// themselves would hash them again for the lookup, and for each time that it grows.
type TypeTable<'a> = FxHashMap<u64, SmallVec<[&'a TyKind<'a>; 1]>>;

impl<'a> Types<'a> {
    /// Creates an empty interner that allocates in `arena`.
    pub fn new(arena: &'a Herd) -> Self {
        Types {
            arena,
            shards: Default::default(),
        }
    }

    /// Returns the unique type with this structure.
    pub fn intern(&self, kind: TyKind<'a>) -> Ty<'a> {
        if let Some(common) = Ty::predefined(&kind) {
            return common;
        }
        let hash = FxBuildHasher.hash_one(kind);
        let shard = (hash >> 16) as usize % SHARDS;
        let mut table = self.shards[shard]
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let known = table.entry(hash).or_default();
        if let Some(&found) = known.iter().find(|&&other| *other == kind) {
            return Ty(found);
        }
        let stored = &*self.arena.get().alloc(kind);
        known.push(stored);
        Ty(stored)
    }

    /// Copies `items` into the arena, so that types can refer to them.
    pub fn alloc_slice<T: Copy>(&self, items: &[T]) -> &'a [T] {
        self.arena.get().alloc_slice_copy(items)
    }

    /// Returns the type that a keyword names. `location` only affects `bytes` and `string`.
    pub fn elementary(&self, name: Elementary, location: DataLocation) -> Ty<'a> {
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

    /// Returns an array type. The element type is moved to the array's location.
    pub fn array(&self, element: Ty<'a>, length: Option<U256>, location: DataLocation) -> Ty<'a> {
        self.intern(TyKind::Array {
            element: self.as_part_of(element, location),
            length,
            location,
        })
    }

    /// Returns a mapping type, with its key in memory and its value in storage.
    pub fn mapping(&self, key: Ty<'a>, value: Ty<'a>) -> Ty<'a> {
        self.intern(TyKind::Mapping {
            key: self.with_location(key, DataLocation::Memory),
            value: self.as_part_of(value, DataLocation::STORED),
        })
    }

    /// Returns a tuple type. `None` is a gap on the left of an assignment.
    pub fn tuple(&self, components: &[Option<Ty<'a>>]) -> Ty<'a> {
        self.intern(TyKind::Tuple(self.alloc_slice(components)))
    }

    /// Returns the type of a call with these results: a tuple, unless there is exactly one.
    pub fn results(&self, returns: &[Ty<'a>]) -> Ty<'a> {
        match returns {
            [] => Ty::UNIT,
            &[single] => single,
            _ => self.tuple(&returns.iter().copied().map(Some).collect::<Vec<_>>()),
        }
    }

    /// Moves `ty` and its elements to `location`. Value types and mappings are unchanged.
    pub fn with_location(&self, ty: Ty<'a>, location: DataLocation) -> Ty<'a> {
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

    /// Returns the type of an element or field that is declared as `ty`, in a container at
    /// `location`.
    pub fn as_part_of(&self, ty: Ty<'a>, location: DataLocation) -> Ty<'a> {
        self.with_location(ty, location.of_parts())
    }

    /// Returns the type of an expression that accesses an element or field declared as `part`, in a
    /// container at `location`. A pointer is dereferenced implicitly.
    pub fn accessed_in(&self, part: Ty<'a>, location: DataLocation) -> Ty<'a> {
        if let TyKind::Pointer(inner) = *part {
            inner
        } else {
            self.as_part_of(part, location)
        }
    }

    /// Returns the type of a local variable that is initialized from such an element or field.
    pub fn read_from(&self, part: Ty<'a>, location: DataLocation) -> Ty<'a> {
        self.as_pointer(self.accessed_in(part, location))
    }

    /// Turns a type in storage or code into a pointer to it. Any other type is unchanged.
    pub fn as_pointer(&self, ty: Ty<'a>) -> Ty<'a> {
        ty.location()
            .map_or(ty, |location| self.with_location(ty, location.as_pointer()))
    }

    /// Replaces each [`TyKind::Wrapper`] in `ty` by the type that it wraps. The fields of structs
    /// and the signatures of functions are not entered.
    pub fn erase_wrappers(&self, ty: Ty<'a>) -> Ty<'a> {
        let may_hold_wrapper = |layer: Ty| {
            matches!(
                *layer,
                TyKind::Wrapper { .. } | TyKind::Pointer(_) | TyKind::Mapping { .. }
            )
        };
        match *ty {
            TyKind::Tuple(components) => {
                let erased: Vec<_> = components
                    .iter()
                    .map(|component| component.map(|ty| self.erase_wrappers(ty)))
                    .collect();
                self.tuple(&erased)
            }
            TyKind::Slice(inner) => self.intern(TyKind::Slice(self.erase_wrappers(inner))),
            // Most types need no change, and returning early avoids the interner's lock.
            _ if !ty.layers().any(may_hold_wrapper) => ty,
            TyKind::Wrapper { inner, .. } => self.erase_wrappers(inner),
            TyKind::Pointer(inner) => self.intern(TyKind::Pointer(self.erase_wrappers(inner))),
            TyKind::Array {
                element,
                length,
                location,
            } => self.array(self.erase_wrappers(element), length, location),
            TyKind::Mapping { key, value } => {
                self.mapping(self.erase_wrappers(key), self.erase_wrappers(value))
            }
            _ => ty,
        }
    }
}
