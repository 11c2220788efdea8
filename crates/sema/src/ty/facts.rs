//! Questions about a type whose answers depend on the structs in it.
//!
//! Structs may refer to each other in cycles, and one struct may be reached along countless paths.
//! So the answers for all structs are computed together, in linear time, on the first question;
//! every struct's fields must be resolved by then.

use ferrosol_target::U256;
use fixedbitset::FixedBitSet;
use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use super::{CallKind, FunctionType, Location, Ty, TyKind};
use crate::hir::{Declarations, StructId};

/// A type that takes fewer slots than this is too large for no location.
const MODEST_SLOTS: u64 = 1 << 20;
/// No object in memory or calldata may have this many bytes.
const BYTE_LIMIT: u64 = u32::MAX as u64;

pub(super) struct StructFacts {
    /// The structs that mention themselves, or a struct that does.
    recursive: FixedBitSet,
    with_mapping: FixedBitSet,
    with_internal_function: FixedBitSet,
    dynamic: FixedBitSet,
    /// The structs with a part, at any depth, of at least [`MODEST_SLOTS`].
    with_large_part: FixedBitSet,
    sizes: IndexVec<StructId, Size>,
}

#[derive(Clone, Copy)]
struct Size {
    /// At least the slots that a value takes. `None` is 2^256 or more.
    slots: Option<U256>,
    /// The words of its encoding, if that is static.
    words: u64,
}

impl Size {
    const ONE: Size = Size { slots: Some(U256::ONE), words: 1 };

    fn of(ty: Ty, of_struct: &mut dyn FnMut(StructId) -> Size) -> Size {
        match *ty {
            TyKind::Struct(id, _) => of_struct(id),
            TyKind::Array { element, length: Some(length), .. } => {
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
        self.slots.is_none_or(|slots| slots >= U256::from(MODEST_SLOTS))
    }
}

/// The type itself, then the elements or mapped values within it, down to a type that has none.
fn layers(ty: Ty) -> impl Iterator<Item = Ty> {
    std::iter::successors(Some(ty), |outer| match **outer {
        TyKind::Array { element: inner, .. } | TyKind::Mapping { value: inner, .. } => Some(inner),
        _ => None,
    })
}

/// Whether the type is one of `structs` or a layer of it passes `test`.
fn has_layer(ty: Ty, structs: &FixedBitSet, test: impl Fn(Ty) -> bool) -> bool {
    layers(ty).any(|layer| test(layer) || matches!(*layer, TyKind::Struct(id, _) if structs[id.index()]))
}

fn is_mapping(ty: Ty) -> bool {
    matches!(*ty, TyKind::Mapping { .. })
}

fn is_internal_function(ty: Ty) -> bool {
    matches!(*ty, TyKind::Function(FunctionType { kind: CallKind::Internal, .. }))
}

impl StructFacts {
    fn new(declarations: &Declarations) -> StructFacts {
        let mut known = index_vec![None; declarations.structs.len()];
        let sizes: IndexVec<StructId, Size> =
            declarations.structs.indices().map(|id| struct_size(declarations, id, &mut known)).collect();
        let holders = users(declarations);
        let having = |test: &dyn Fn(Ty) -> bool| {
            let has_it = |&id: &StructId| declarations.structs[id].fields.iter().any(|&field| layers(field).any(test));
            let mut pending: Vec<StructId> = declarations.structs.indices().filter(has_it).collect();
            let mut found = FixedBitSet::with_capacity(sizes.len());
            while let Some(id) = pending.pop() {
                if !found.put(id.index()) {
                    pending.extend(&holders[id]);
                }
            }
            found
        };
        StructFacts {
            recursive: recursive_structs(declarations),
            with_mapping: having(&is_mapping),
            with_internal_function: having(&is_internal_function),
            dynamic: having(&|ty| ty.is_dynamically_sized()),
            with_large_part: having(&|ty| Size::of(ty, &mut |id| sizes[id]).is_large()),
            sizes,
        }
    }
}

fn struct_size(declarations: &Declarations, id: StructId, known: &mut IndexVec<StructId, Option<Size>>) -> Size {
    if let Some(size) = known[id] {
        return size;
    }
    // A struct that holds itself has been reported. It counts as one slot there.
    known[id] = Some(Size::ONE);
    let mut total = Size { slots: Some(U256::ONE), words: 0 };
    for &field in declarations.structs[id].fields {
        let size = Size::of(field, &mut |inner| struct_size(declarations, inner, known));
        total.slots = total.slots.zip(size.slots).and_then(|(sum, slots)| sum.checked_add(slots));
        total.words = total.words.saturating_add(size.words);
    }
    *known[id].insert(total)
}

/// For each struct, the structs with a field that names it, once for each mention.
fn users(declarations: &Declarations) -> IndexVec<StructId, Vec<StructId>> {
    let mut users = index_vec![Vec::new(); declarations.structs.len()];
    for (user, declared) in declarations.structs.iter_enumerated() {
        declared.fields.iter().filter_map(|field| field.innermost_struct()).for_each(|used| users[used].push(user));
    }
    users
}

/// Takes away the structs that mention no remaining struct, until none is left to take.
fn recursive_structs(declarations: &Declarations) -> FixedBitSet {
    let users = users(declarations);
    let mut mentions: IndexVec<StructId, usize> = index_vec![0; users.len()];
    users.iter().flatten().for_each(|&user| mentions[user] += 1);
    let mut finite: Vec<StructId> = mentions.indices().filter(|&id| mentions[id] == 0).collect();
    let mut remaining = FixedBitSet::with_capacity(users.len());
    remaining.insert_range(..);
    while let Some(id) = finite.pop() {
        remaining.remove(id.index());
        for &user in &users[id] {
            mentions[user] -= 1;
            finite.extend((mentions[user] == 0).then_some(user));
        }
    }
    remaining
}

impl<'a> Declarations<'a> {
    fn struct_facts(&self) -> &StructFacts {
        self.types.struct_facts.get_or_init(|| StructFacts::new(self))
    }

    fn size(&self, ty: Ty<'a>) -> Size {
        Size::of(ty, &mut |id| self.struct_facts().sizes[id])
    }

    /// Whether the struct mentions itself, or a struct that does.
    pub fn is_recursive(&self, id: StructId) -> bool {
        self.struct_facts().recursive[id.index()]
    }

    /// Whether the type is a mapping or holds one.
    pub fn contains_mapping(&self, ty: Ty<'a>) -> bool {
        has_layer(ty, &self.struct_facts().with_mapping, is_mapping)
    }

    /// Whether the ABI encodes the type behind an offset.
    pub fn is_dynamically_encoded(&self, ty: Ty<'a>) -> bool {
        has_layer(ty, &self.struct_facts().dynamic, |layer| layer.is_dynamically_sized())
    }

    /// At least the number of slots that the type takes in storage. `None` is 2^256 or more.
    pub fn storage_bound(&self, ty: Ty<'a>) -> Option<U256> {
        self.size(ty).slots
    }

    /// Why the type cannot cross the ABI, if it cannot. Libraries take storage pointers too.
    pub fn abi_fault(&self, ty: Ty<'a>, in_library: bool) -> Option<&'static str> {
        let facts = self.struct_facts();
        let by_pointer = in_library && ty.is_in_storage();
        if !ty.is_nameable() && !ty.is_error() {
            Some("It is not a value that can be encoded.")
        } else if !by_pointer && has_layer(ty, &facts.recursive, |_| false) {
            Some("A recursive struct has no encoding; only a library can take one, as a storage pointer.")
        } else if !in_library && self.contains_mapping(ty) {
            Some("A mapping has no encoding; only internal and library functions can take one.")
        } else if has_layer(ty, &facts.with_internal_function, is_internal_function) {
            Some("An internal function means nothing outside its contract.")
        } else {
            None
        }
    }

    /// Why a value of the type could not exist at `location`, if it could not.
    pub fn size_fault(&self, ty: Ty<'a>, location: Location) -> Option<&'static str> {
        let inner = |outer: Ty<'a>| match *outer.kind() {
            TyKind::Array { ref element, .. } if matches!(**element, TyKind::Array { .. }) => {
                std::slice::from_ref(element)
            }
            TyKind::Struct(id, _) => self.structs[id].fields,
            _ => &[],
        };
        self.large_parts(ty, inner).into_iter().any(|part| self.exceeds(part, location)).then_some(match location {
            Location::Storage { .. } => "It needs more slots than storage has.",
            Location::Memory => "It needs 4 GiB of memory or more.",
            Location::Calldata => "It needs 4 GiB of calldata or more.",
        })
    }

    fn exceeds(&self, ty: Ty<'a>, location: Location) -> bool {
        let words = match (*ty, location) {
            (_, Location::Storage { .. }) => return self.storage_bound(ty).is_none(),
            (TyKind::Array { length: Some(_), .. }, Location::Memory) => self.memory_words(ty),
            (TyKind::Array { element, length: Some(length), .. }, Location::Calldata) => {
                if self.is_dynamically_encoded(element) { length.saturating_to() } else { self.size(ty).words }
            }
            _ => 0,
        };
        words.saturating_mul(32) >= BYTE_LIMIT
    }

    fn memory_words(&self, ty: Ty<'a>) -> u64 {
        match *ty {
            TyKind::Array { element, length: Some(length), .. } => {
                self.memory_words(element).saturating_mul(length.saturating_to())
            }
            TyKind::Struct(id, _) => self.structs[id].fields.len() as u64,
            _ => 1,
        }
    }

    /// The distinct types within `ty`, itself included, that take at least `slots` slots.
    pub fn parts_of_at_least(&self, ty: Ty<'a>, slots: U256) -> Vec<Ty<'a>> {
        let inner = |outer: Ty<'a>| match *outer.kind() {
            TyKind::Array { element: ref inner, .. } | TyKind::Mapping { value: ref inner, .. } => {
                std::slice::from_ref(inner)
            }
            TyKind::Struct(id, _) => self.structs[id].fields,
            _ => &[],
        };
        let mut parts = self.large_parts(ty, inner);
        parts.retain(|&part| self.storage_bound(part).is_none_or(|bound| bound >= slots));
        parts
    }

    /// The distinct types that `inner` reaches from `ty` and that are large or hold something large.
    fn large_parts(&self, ty: Ty<'a>, inner: impl Fn(Ty<'a>) -> &'a [Ty<'a>]) -> Vec<Ty<'a>> {
        let matters = |part| {
            has_layer(part, &self.struct_facts().with_large_part, |layer| {
                Size::of(layer, &mut |id| self.struct_facts().sizes[id]).is_large()
            })
        };
        if ty.location().is_none() || !matters(ty) {
            return Vec::new();
        }
        let (mut parts, mut seen) = (vec![ty], FxHashSet::from_iter([ty]));
        let mut next = 0;
        while let Some(&outer) = parts.get(next) {
            let within =
                inner(outer).iter().map(|&part| self.types.with_location(part, Location::Storage { pointer: false }));
            parts.extend(within.filter(|&part| matters(part) && seen.insert(part)));
            next += 1;
        }
        parts
    }
}
