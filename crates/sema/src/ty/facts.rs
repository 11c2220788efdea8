//! Questions about a type whose answers depend on the structs in it.
//!
//! Structs may refer to each other in cycles, and one struct may be reached along countless paths.
//! So the answers for all the structs that one reaches are computed together, in linear time, and kept.

use ferrosol_source::{ErrorCode, code};
use ferrosol_syntax::ast::{DataLocation, TypeName, TypeNameKind};
use ferrosol_target::U256;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{CallKind, FunctionType, Location, Ty, TyKind};
use crate::constant::PENDING_LENGTH;
use crate::hir::{Declarations, StructId};

/// A type that takes fewer slots than this is too large for no location.
const MODEST_SLOTS: u64 = 1 << 20;
/// No object in memory or calldata may have this many bytes.
const BYTE_LIMIT: u64 = u32::MAX as u64;
/// A signature and the ABI spell out each struct wherever it occurs, and structs that hold one another can double that
/// text at each step. These bound the fields in the text of one type, and the structs around any of them.
const MAX_ABI_FIELDS: u32 = 1 << 16;
const MAX_ABI_DEPTH: u32 = 255;
/// The code that solc gives to a type which is too large for its place.
const TOO_LARGE_FOR_ABI: ErrorCode = code::INVALID_FOR_DATA_LOCATION;

bitflags::bitflags! {
    /// What a type holds, at any depth.
    #[derive(Clone, Copy, Default, PartialEq)]
    pub(crate) struct Has: u16 {
        /// A struct that mentions itself.
        const CYCLE = 1;
        /// A data enum that has such a cycle.
        const RECURSIVE_ENUM = 1 << 1;
        const MAPPING = 1 << 2;
        const INTERNAL_FUNCTION = 1 << 3;
        const DYNAMIC_SIZE = 1 << 4;
        /// A part of at least [`MODEST_SLOTS`].
        const LARGE_PART = 1 << 5;
        const CODE_POINTER = 1 << 6;
        /// Any other pointer, or a field that names `memory`.
        const PASSING_POINTER = 1 << 7;
        const TYPE_PARAMETER = 1 << 8;
        /// A fault, or a length that is yet to be computed.
        const UNKNOWN = 1 << 9;
        /// A mapping whose key cannot be hashed.
        const BAD_KEY = 1 << 10;
        const MAPPING_IN_ENUM = 1 << 11;
        /// Any pointer at all.
        const POINTER = 1 << 12;
        const DATA_ENUM = 1 << 13;
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Facts {
    has: Has,
    size: Size,
    spelling: Spelling,
}

/// How large a struct is once all the structs that it mentions are spelt out. It is zero for a recursive one.
#[derive(Clone, Copy, Default)]
struct Spelling {
    fields: u32,
    depth: u32,
}

pub struct AbiFault {
    /// `None` where solc has one, which depends on the place.
    pub code: Option<ErrorCode>,
    pub reason: &'static str,
}

#[derive(Clone, Copy)]
struct Size {
    /// At least the slots that a value takes. `None` is 2^256 or more.
    slots: Option<U256>,
    /// The words of its encoding, if that is static.
    words: u64,
}

impl Size {
    const ONE: Size = Size {
        slots: Some(U256::ONE),
        words: 1,
    };

    fn of(ty: Ty, of_struct: &mut dyn FnMut(StructId) -> Size) -> Size {
        match *ty.unwrapped() {
            TyKind::Struct(id, _) | TyKind::Data(id) => of_struct(id),
            TyKind::Array {
                element,
                length: Some(length),
                ..
            } => {
                let Size { slots, words } = Size::of(element, of_struct);
                Size {
                    slots: slots.and_then(|slots| slots.checked_mul(length)),
                    words: words.saturating_mul(length.saturating_to()),
                }
            }
            _ => Size::ONE,
        }
    }

    fn is_large(self) -> bool {
        self.slots
            .is_none_or(|slots| slots >= U256::from(MODEST_SLOTS))
    }
}

/// What the layers of a type hold, apart from the struct within them.
fn in_layers(ty: Ty, size_of: &mut dyn FnMut(StructId) -> Size) -> Has {
    let mut is_in_static_array = false;
    let of_layer = |layer: Ty| {
        let own = match *layer {
            TyKind::Mapping { key, .. }
                if key.is_value_type()
                    || key.unwrapped().is_byte_string()
                    || matches!(*key, TyKind::Parameter(_) | TyKind::Error) =>
            {
                Has::MAPPING
            }
            TyKind::Mapping { .. } => Has::MAPPING | Has::BAD_KEY,
            TyKind::Function(FunctionType {
                kind: CallKind::Internal,
                ..
            }) => Has::INTERNAL_FUNCTION,
            TyKind::Pointer(inner) => {
                Has::POINTER
                    | if inner.is_in_code() {
                        Has::CODE_POINTER
                    } else {
                        Has::PASSING_POINTER
                    }
            }
            TyKind::Parameter(_) => Has::TYPE_PARAMETER,
            TyKind::Data(_) => Has::DATA_ENUM,
            TyKind::Error
            | TyKind::Array {
                length: Some(PENDING_LENGTH),
                ..
            } => Has::UNKNOWN,
            _ if layer.is_dynamically_sized() => Has::DYNAMIC_SIZE,
            _ => Has::empty(),
        };
        // An element is no larger than its static array, which has been measured.
        let is_large = !is_in_static_array && Size::of(layer, size_of).is_large();
        is_in_static_array =
            matches!(*layer, TyKind::Array { length: Some(length), .. } if !length.is_zero());
        if is_large { own | Has::LARGE_PART } else { own }
    };
    ty.layers().map(of_layer).collect()
}

fn names_memory(name: &TypeName) -> bool {
    match name.kind {
        TypeNameKind::Located { location, .. } => location == DataLocation::Memory,
        TypeNameKind::Array { element, .. } => names_memory(element),
        _ => false,
    }
}

impl<'a> Declarations<'a> {
    /// Finds the facts of these structs and of all that they reach.
    pub(crate) fn learn_facts(&self, roots: impl Iterator<Item = StructId>) {
        let mut new: IndexSet<StructId, FxBuildHasher> = roots.collect();
        // Each mention of a struct without facts, as the indices of its user and itself.
        let mut mentions = Vec::new();
        let mut next = 0;
        let mut sizes = FxHashMap::default();
        let mut has = Vec::<Has>::new();
        while let Some(&id) = new.get_index(next) {
            let this = &self.structs[id];
            let own = has.push_mut(
                self.fields(id)
                    .iter()
                    .map(|&field| in_layers(field, &mut |id| self.struct_size(id, &mut sizes)))
                    .collect(),
            );
            own.set(
                Has::PASSING_POINTER,
                own.contains(Has::PASSING_POINTER)
                    || this.enumeration.is_none()
                        && this.syntax.fields.iter().any(|it| names_memory(it.ty)),
            );
            for used in self
                .fields(id)
                .iter()
                .filter_map(|field| field.linked_struct())
            {
                match self.structs[used].facts.get() {
                    Some(known) => *own |= known.has,
                    None => mentions.push((next, new.insert_full(used).0)),
                }
            }
            next += 1;
        }
        let mut users = vec![Vec::new(); new.len()];
        let mut unfinished = vec![0; new.len()];
        for (user, used) in mentions {
            users[used].push(user);
            unfinished[user] += 1;
        }
        // What is left after taking away the structs that mention no remaining one leads to a cycle.
        let mut finite: Vec<usize> = (0..new.len())
            .filter(|&index| unfinished[index] == 0)
            .collect();
        let mut spellings = vec![Spelling::default(); new.len()];
        while let Some(index) = finite.pop() {
            spellings[index] = self.spelling(new[index], |inner| match new.get_index_of(&inner) {
                Some(known) => spellings[known],
                None => self.facts(inner).spelling,
            });
            for &user in &users[index] {
                unfinished[user] -= 1;
                finite.extend((unfinished[user] == 0).then_some(user));
            }
        }
        let mut changed: Vec<usize> = (0..new.len()).collect();
        while let Some(index) = changed.pop() {
            let own = &mut has[index];
            *own |= if unfinished[index] > 0 {
                Has::CYCLE
            } else {
                Has::empty()
            };
            for (cause, effect) in [
                (Has::CYCLE, Has::RECURSIVE_ENUM),
                (Has::MAPPING, Has::MAPPING_IN_ENUM),
            ] {
                *own |= if self.structs[new[index]].enumeration.is_some() && own.contains(cause) {
                    effect
                } else {
                    Has::empty()
                };
            }
            let own = *own;
            for &user in &users[index] {
                changed.extend((!has[user].contains(own)).then_some(user));
                has[user] |= own;
            }
        }
        for ((id, has), spelling) in new.into_iter().zip(has).zip(spellings) {
            _ = self.structs[id].facts.set(Facts {
                has,
                size: self.struct_size(id, &mut sizes),
                spelling,
            });
        }
    }

    fn spelling(&self, id: StructId, of_struct: impl Fn(StructId) -> Spelling) -> Spelling {
        let mut total = Spelling::default();
        for field in self.fields(id) {
            let inner = field.linked_struct().map(&of_struct).unwrap_or_default();
            total.fields = total.fields.saturating_add(inner.fields).saturating_add(1);
            total.depth = total.depth.max(inner.depth + 1);
        }
        total
    }

    fn struct_size(&self, id: StructId, known: &mut FxHashMap<StructId, Size>) -> Size {
        if let Some(&size) = self.structs[id]
            .facts
            .get()
            .map(|facts| &facts.size)
            .or(known.get(&id))
        {
            return size;
        }
        // A struct that holds itself has been reported. It counts as one slot there.
        known.insert(id, Size::ONE);
        let mut total = Size {
            slots: Some(U256::ONE),
            words: 0,
        };
        for &field in self.fields(id) {
            let size = Size::of(field, &mut |inner| self.struct_size(inner, known));
            total.slots = total
                .slots
                .zip(size.slots)
                .and_then(|(sum, slots)| sum.checked_add(slots));
            total.words = total.words.saturating_add(size.words);
        }
        known.insert(id, total);
        total
    }

    fn facts(&self, id: StructId) -> Facts {
        self.structs[id].facts.get().copied().unwrap_or_else(|| {
            self.learn_facts([id].into_iter());
            self.facts(id)
        })
    }

    fn size(&self, ty: Ty<'a>) -> Size {
        Size::of(ty, &mut |id| self.facts(id).size)
    }

    pub(crate) fn has(&self, ty: Ty<'a>) -> Has {
        in_layers(ty, &mut |id| self.facts(id).size)
            | ty.linked_struct()
                .map_or(Has::empty(), |id| self.facts(id).has)
    }

    /// Whether the struct mentions itself, or a struct that does.
    pub fn is_recursive(&self, id: StructId) -> bool {
        self.facts(id).has.contains(Has::CYCLE)
    }

    /// Whether the type is a mapping or holds one.
    pub fn contains_mapping(&self, ty: Ty<'a>) -> bool {
        self.has(ty).contains(Has::MAPPING)
    }

    pub fn contains_data_enum(&self, ty: Ty<'a>) -> bool {
        self.has_next && self.has(ty).contains(Has::DATA_ENUM)
    }

    /// Whether the ABI encodes the type behind an offset.
    pub fn is_dynamically_encoded(&self, ty: Ty<'a>) -> bool {
        self.has(ty).contains(Has::DYNAMIC_SIZE)
    }

    /// At least the number of slots that the type takes in storage. `None` is 2^256 or more.
    pub fn storage_bound(&self, ty: Ty<'a>) -> Option<U256> {
        self.size(ty).slots
    }

    /// Why the type cannot cross the ABI, if it cannot. Libraries take storage pointers too.
    pub fn abi_fault(&self, ty: Ty<'a>, in_library: bool) -> Option<AbiFault> {
        let has = self.has(ty);
        let by_pointer = in_library && ty.is_in_storage();
        let spelling = ty
            .linked_struct()
            .map(|id| self.facts(id).spelling)
            .unwrap_or_default();
        let (code, reason) = match () {
            () if !ty.is_nameable() && !ty.is_error() => {
                (None, "It is not a value that can be encoded.")
            }
            () if self.is_linear(ty) => (
                Some(code::LINEAR_ESCAPES),
                "A linear value cannot leave the contract. Unwrap it first.",
            ),
            () if has.contains(Has::POINTER) && !by_pointer => (
                Some(code::POINTER_ENCODED),
                "A pointer means nothing outside its contract. Copy what it points to into memory.",
            ),
            () if has.contains(Has::TYPE_PARAMETER) => (
                Some(code::TYPE_PARAMETER_ENCODED),
                "A type parameter may stand for something without an encoding. Encode it in a function of a trait.",
            ),
            () if has.contains(Has::RECURSIVE_ENUM) => (
                Some(code::RECURSIVE_ENUM_IN_STORAGE),
                "A recursive enum has no encoding. Flatten it into an array first.",
            ),
            () if has.contains(Has::CYCLE) && !by_pointer => (
                None,
                "A recursive struct has no encoding; only a library can take one, as a storage pointer.",
            ),
            () if has.contains(Has::MAPPING) && !in_library => (
                None,
                "A mapping has no encoding; only internal and library functions can take one.",
            ),
            () if has.contains(Has::INTERNAL_FUNCTION) => (
                None,
                "An internal function means nothing outside its contract.",
            ),
            () if (spelling.fields > MAX_ABI_FIELDS || spelling.depth > MAX_ABI_DEPTH)
                && !by_pointer =>
            {
                (
                    Some(TOO_LARGE_FOR_ABI),
                    "With all its structs spelt out, it is past the limit of 65,536 fields or of 255 structs deep.",
                )
            }
            () => return None,
        };
        Some(AbiFault { code, reason })
    }

    /// Why a value of the type could not exist at `location`, if it could not.
    pub fn size_fault(&self, ty: Ty<'a>, location: Location) -> Option<&'static str> {
        if matches!(location, Location::Storage { .. }) && self.has_part_without_layout(ty) {
            return Some("A part of it needs more slots than storage has.");
        }
        let inner = |outer: Ty<'a>| match *outer.unwrapped().kind() {
            TyKind::Array { ref element, .. } if matches!(**element, TyKind::Array { .. }) => {
                std::slice::from_ref(element)
            }
            TyKind::Struct(id, _) | TyKind::Data(id) => self.fields(id),
            _ => &[],
        };
        self.large_parts(ty, inner)
            .into_iter()
            .any(|part| self.exceeds(part, location))
            .then_some(match location {
                Location::Storage { .. } => "It needs more slots than storage has.",
                Location::Memory | Location::Code { .. } | Location::Slice => {
                    "It needs 4 GiB of memory or more."
                }
                Location::Calldata => "It needs 4 GiB of calldata or more.",
            })
    }

    /// Whether the type, or one behind its mappings and dynamic arrays, does not fit in storage even when packed.
    fn has_part_without_layout(&self, ty: Ty<'a>) -> bool {
        let overflows = |&part: &Ty<'a>| {
            self.storage_bound(part).is_none() && self.storage_slots(part) == U256::MAX
        };
        self.parts_of_at_least(ty, U256::MAX).iter().any(overflows)
    }

    fn exceeds(&self, ty: Ty<'a>, location: Location) -> bool {
        let words = match (*ty.unwrapped(), location) {
            (_, Location::Storage { .. }) => return self.storage_bound(ty).is_none(),
            (
                TyKind::Array {
                    length: Some(_), ..
                },
                Location::Memory | Location::Code { .. },
            ) => self.memory_words(ty),
            (
                TyKind::Array {
                    element,
                    length: Some(length),
                    ..
                },
                Location::Calldata,
            ) => {
                if self.is_dynamically_encoded(element) {
                    length.saturating_to()
                } else {
                    self.size(ty).words
                }
            }
            _ => 0,
        };
        words.saturating_mul(32) >= BYTE_LIMIT
    }

    fn memory_words(&self, ty: Ty<'a>) -> u64 {
        match *ty {
            TyKind::Array {
                element,
                length: Some(length),
                ..
            } => self
                .memory_words(element)
                .saturating_mul(length.saturating_to()),
            TyKind::Struct(id, _) => self.fields(id).len() as u64,
            _ => 1,
        }
    }

    /// The distinct types within `ty`, itself included, that take at least `slots` slots.
    pub fn parts_of_at_least(&self, ty: Ty<'a>, slots: U256) -> Vec<Ty<'a>> {
        let inner = |outer: Ty<'a>| match *outer.unwrapped().kind() {
            TyKind::Array {
                element: ref inner, ..
            }
            | TyKind::Mapping {
                value: ref inner, ..
            } => std::slice::from_ref(inner),
            TyKind::Struct(id, _) | TyKind::Data(id) => self.fields(id),
            _ => &[],
        };
        let mut parts = self.large_parts(ty, inner);
        parts.retain(|&part| self.storage_bound(part).is_none_or(|bound| bound >= slots));
        parts
    }

    /// The distinct types that `inner` reaches from `ty` and that are large or hold something large.
    fn large_parts(&self, ty: Ty<'a>, inner: impl Fn(Ty<'a>) -> &'a [Ty<'a>]) -> Vec<Ty<'a>> {
        let matters = |part| self.has(part).contains(Has::LARGE_PART);
        if ty.location().is_none() || !matters(ty) {
            return Vec::new();
        }
        let mut parts = vec![ty];
        let mut seen = FxHashSet::from_iter([ty]);
        let mut next = 0;
        while let Some(&outer) = parts.get(next) {
            let within = inner(outer).iter().map(|&part| {
                self.types
                    .with_location(part, Location::Storage { pointer: false })
            });
            parts.extend(within.filter(|&part| matters(part) && seen.insert(part)));
            next += 1;
        }
        parts
    }
}
