//! Computes the properties of a type that depend on the structs in it: what it contains, how large
//! it is, and whether it can cross the ABI.
//!
//! Structs may refer to each other in cycles, and exponentially many paths may lead to one struct,
//! so a plain recursion over fields would not do. Instead, all structs that are reachable from a
//! given one are analyzed together, in linear time, and the results are cached:
//!
//! 1. Build the graph in which each struct points to those that its fields mention.
//! 2. Sort it topologically with Kahn's algorithm. The structs that remain lead to a cycle.
//! 3. Propagate the flags from each struct to its users with a worklist, up to a fixed point.
//!
//! ```text
//! struct Leaf { mapping(uint => uint) m; }    MAPPING
//! struct Node { Node[] children; Leaf l; }    MAPPING, DYNAMIC_SIZE, CYCLE
//! struct Tree { Node root; }                  MAPPING, DYNAMIC_SIZE, CYCLE
//! ```

use ferrosol_source::{ErrorCode, code};
use ferrosol_syntax::ast::{LocationKeyword, TypeName, TypeNameKind};
use ferrosol_target::U256;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::hir::{Declarations, Struct, StructId};
use crate::ty::{
    CallKind, DataLocation, ExpandedSize, FunctionType, PENDING_LENGTH, SizeBound,
    StructProperties, Ty, TyKind, TypeFlags,
};

/// No object in memory or calldata may have this many bytes.
const BYTE_LIMIT: u64 = u32::MAX as u64;
/// The maximum number of fields in the signature of one type. A signature writes out each struct
/// wherever it occurs, so nested structs can double its length at each level.
const MAX_ABI_FIELDS: u32 = 1 << 16;
/// The maximum nesting of structs in the signature of one type.
const MAX_ABI_DEPTH: u32 = 255;
/// The code that solc gives to a type which is too large for its place.
const TOO_LARGE_FOR_ABI: ErrorCode = code::INVALID_FOR_DATA_LOCATION;

/// The reason why a type cannot cross the ABI.
pub struct AbiError {
    /// `None` if solc has this error too. Its code then depends on where the type is used.
    pub code: Option<ErrorCode>,
    /// An explanation for the message.
    pub reason: &'static str,
}

/// Returns the flags of one layer of a type, without regard to its size or to the layers within it.
fn own_flags(layer: Ty) -> TypeFlags {
    match *layer {
        TyKind::Mapping { key, .. } => {
            let is_hashable = key.is_value_type()
                || key.unwrapped().is_byte_string()
                || matches!(*key, TyKind::Parameter(_) | TyKind::Error);
            if is_hashable {
                TypeFlags::MAPPING
            } else {
                TypeFlags::MAPPING | TypeFlags::BAD_KEY
            }
        }
        TyKind::Function(FunctionType {
            kind: CallKind::Internal,
            ..
        }) => TypeFlags::INTERNAL_FUNCTION,
        TyKind::Pointer(inner) if inner.is_in_code() => {
            TypeFlags::POINTER | TypeFlags::CODE_POINTER
        }
        TyKind::Pointer(_) => TypeFlags::POINTER | TypeFlags::NON_CODE_POINTER,
        TyKind::Parameter(_) => TypeFlags::TYPE_PARAMETER,
        TyKind::DataEnum(_) => TypeFlags::DATA_ENUM,
        TyKind::Error
        | TyKind::Array {
            length: Some(PENDING_LENGTH),
            ..
        } => TypeFlags::UNKNOWN,
        _ if layer.is_dynamically_sized() => TypeFlags::DYNAMIC_SIZE,
        _ => TypeFlags::empty(),
    }
}

/// Returns the flags of all layers of a type, but not those of the fields of its struct.
fn flags_of_layers(ty: Ty, size_of: &mut dyn FnMut(StructId) -> SizeBound) -> TypeFlags {
    let mut flags = TypeFlags::empty();
    let mut is_in_static_array = false;
    for layer in ty.layers() {
        flags |= own_flags(layer);
        // An element is no larger than its static array, which has already been measured.
        if !is_in_static_array && SizeBound::of(layer, size_of).is_large() {
            flags |= TypeFlags::LARGE_PART;
        }
        is_in_static_array =
            matches!(*layer, TyKind::Array { length: Some(length), .. } if !length.is_zero());
    }
    flags
}

/// The structs whose properties are being computed. A node is an index into `structs`.
struct StructGraph {
    structs: IndexSet<StructId, FxBuildHasher>,
    /// The flags that are known so far for each node.
    flags: Vec<TypeFlags>,
    /// For each node, the nodes that mention it, once for each field that does.
    users: Vec<Vec<usize>>,
    /// For each node, how many of the nodes that it mentions are not sorted yet. After sorting,
    /// this is above zero exactly for the nodes that lead to a cycle.
    unsorted: Vec<usize>,
}

/// Whether a type name, or its innermost element, is written with the location `memory`.
fn is_declared_in_memory(name: &TypeName) -> bool {
    match name.kind {
        TypeNameKind::Located { location, .. } => location == LocationKeyword::Memory,
        TypeNameKind::Array { element, .. } => is_declared_in_memory(element),
        _ => false,
    }
}

impl<'a> Declarations<'a> {
    /// Computes and caches the properties of these structs and of all that they reach.
    pub(crate) fn compute_struct_properties(&self, roots: impl Iterator<Item = StructId>) {
        let mut sizes = FxHashMap::default();
        let mut graph = self.build_struct_graph(roots, &mut sizes);
        let expanded = self.expand_in_topological_order(&mut graph);
        self.propagate_flags(&mut graph);

        for (node, &id) in graph.structs.iter().enumerate() {
            let properties = StructProperties {
                flags: graph.flags[node],
                size: self.struct_size(id, &mut sizes),
                expanded: expanded[node],
            };
            // Another thread may have stored the same result first.
            _ = self.structs[id].properties.set(properties);
        }
    }

    /// Collects the roots and the structs that they reach, stopping at those with cached
    /// properties.
    fn build_struct_graph(
        &self,
        roots: impl Iterator<Item = StructId>,
        sizes: &mut FxHashMap<StructId, SizeBound>,
    ) -> StructGraph {
        let mut structs: IndexSet<StructId, FxBuildHasher> = roots.collect();
        let mut flags = Vec::new();
        let mut edges = Vec::new();
        while let Some(&id) = structs.get_index(flags.len()) {
            let user = flags.len();
            let mut own = self.flags_of_fields(id, sizes);
            for used in self
                .fields(id)
                .iter()
                .filter_map(|field| field.innermost_aggregate())
            {
                match self.structs[used].properties.get() {
                    Some(known) => own |= known.flags,
                    None => edges.push((user, structs.insert_full(used).0)),
                }
            }
            flags.push(own);
        }

        let mut users = vec![Vec::new(); structs.len()];
        let mut unsorted = vec![0; structs.len()];
        for (user, used) in edges {
            users[used].push(user);
            unsorted[user] += 1;
        }
        StructGraph {
            structs,
            flags,
            users,
            unsorted,
        }
    }

    /// Returns the flags of a struct's own fields, without those of the structs that they mention.
    fn flags_of_fields(
        &self,
        id: StructId,
        sizes: &mut FxHashMap<StructId, SizeBound>,
    ) -> TypeFlags {
        let mut flags = TypeFlags::empty();
        for &field in self.fields(id) {
            flags |= flags_of_layers(field, &mut |inner| self.struct_size(inner, sizes));
        }
        let Struct {
            owning_enum: enumeration,
            syntax,
            ..
        } = self.structs[id];
        if enumeration.is_none()
            && syntax
                .fields
                .iter()
                .any(|field| is_declared_in_memory(field.ty))
        {
            flags |= TypeFlags::NON_CODE_POINTER;
        }
        flags
    }

    /// Sorts the graph, and computes the expanded size of each node that leads to no cycle.
    fn expand_in_topological_order(&self, graph: &mut StructGraph) -> Vec<ExpandedSize> {
        let count = graph.structs.len();
        let mut ready: Vec<usize> = (0..count)
            .filter(|&node| graph.unsorted[node] == 0)
            .collect();
        let mut expanded = vec![ExpandedSize::default(); count];
        while let Some(node) = ready.pop() {
            let of_struct = |inner| match graph.structs.get_index_of(&inner) {
                Some(sorted) => expanded[sorted],
                None => self.properties(inner).expanded,
            };
            expanded[node] = self.expanded_size(graph.structs[node], of_struct);
            for &user in &graph.users[node] {
                graph.unsorted[user] -= 1;
                if graph.unsorted[user] == 0 {
                    ready.push(user);
                }
            }
        }
        expanded
    }

    /// Passes the flags of each node of a sorted graph on to its users until nothing changes.
    fn propagate_flags(&self, graph: &mut StructGraph) {
        let mut worklist: Vec<usize> = (0..graph.structs.len()).collect();
        while let Some(node) = worklist.pop() {
            let mut flags = graph.flags[node];
            if graph.unsorted[node] > 0 {
                flags |= TypeFlags::CYCLE;
            }
            if self.structs[graph.structs[node]].owning_enum.is_some() {
                if flags.contains(TypeFlags::CYCLE) {
                    flags |= TypeFlags::RECURSIVE_ENUM;
                }
                if flags.contains(TypeFlags::MAPPING) {
                    flags |= TypeFlags::MAPPING_IN_ENUM;
                }
            }
            graph.flags[node] = flags;

            for &user in &graph.users[node] {
                if !graph.flags[user].contains(flags) {
                    graph.flags[user] |= flags;
                    worklist.push(user);
                }
            }
        }
    }

    fn expanded_size(
        &self,
        id: StructId,
        of_struct: impl Fn(StructId) -> ExpandedSize,
    ) -> ExpandedSize {
        let mut total = ExpandedSize::default();
        for field in self.fields(id) {
            let inner = field
                .innermost_aggregate()
                .map(&of_struct)
                .unwrap_or_default();
            total.fields = total.fields.saturating_add(inner.fields).saturating_add(1);
            total.depth = total.depth.max(inner.depth + 1);
        }
        total
    }

    /// Measures a struct. `known` memoizes the sizes of structs that have no cached properties yet.
    fn struct_size(&self, id: StructId, known: &mut FxHashMap<StructId, SizeBound>) -> SizeBound {
        if let Some(properties) = self.structs[id].properties.get() {
            return properties.size;
        }
        if let Some(&size) = known.get(&id) {
            return size;
        }
        // This entry ends the recursion for a struct that contains itself, which is reported
        // elsewhere.
        known.insert(id, SizeBound::ONE);
        let mut total = SizeBound {
            slots: Some(U256::ONE),
            words: 0,
        };
        for &field in self.fields(id) {
            let size = SizeBound::of(field, &mut |inner| self.struct_size(inner, known));
            total.slots = total
                .slots
                .zip(size.slots)
                .and_then(|(sum, slots)| sum.checked_add(slots));
            total.words = total.words.saturating_add(size.words);
        }
        known.insert(id, total);
        total
    }

    /// Returns the properties of a struct, and computes them on first use.
    fn properties(&self, id: StructId) -> StructProperties {
        if let Some(&known) = self.structs[id].properties.get() {
            return known;
        }
        self.compute_struct_properties(std::iter::once(id));
        self.properties(id)
    }

    fn size(&self, ty: Ty<'a>) -> SizeBound {
        SizeBound::of(ty, &mut |id| self.properties(id).size)
    }

    /// Returns what the type contains, at any depth.
    pub(crate) fn type_flags(&self, ty: Ty<'a>) -> TypeFlags {
        let flags = flags_of_layers(ty, &mut |id| self.properties(id).size);
        match ty.innermost_aggregate() {
            Some(id) => flags | self.properties(id).flags,
            None => flags,
        }
    }

    /// Whether the struct mentions itself, or a struct that does.
    pub fn is_recursive(&self, id: StructId) -> bool {
        self.properties(id).flags.contains(TypeFlags::CYCLE)
    }

    /// Whether the type is a mapping or holds one.
    pub fn contains_mapping(&self, ty: Ty<'a>) -> bool {
        self.type_flags(ty).contains(TypeFlags::MAPPING)
    }

    /// Whether the type is an enum with data or holds one.
    pub fn contains_data_enum(&self, ty: Ty<'a>) -> bool {
        self.has_next && self.type_flags(ty).contains(TypeFlags::DATA_ENUM)
    }

    /// Whether the ABI encodes the type behind an offset.
    pub fn is_dynamically_encoded(&self, ty: Ty<'a>) -> bool {
        self.type_flags(ty).contains(TypeFlags::DYNAMIC_SIZE)
    }

    /// Returns an upper bound on the slots that the type takes in storage. `None` means 2^256 or
    /// more.
    pub fn storage_bound(&self, ty: Ty<'a>) -> Option<U256> {
        self.size(ty).slots
    }

    /// Returns the reason why the type cannot cross the ABI, if there is one. A library may also
    /// take storage pointers, which it receives as slot numbers.
    pub fn abi_error(&self, ty: Ty<'a>, in_library: bool) -> Option<AbiError> {
        let error = |code, reason| Some(AbiError { code, reason });
        let flags = self.type_flags(ty);
        let by_pointer = in_library && ty.is_in_storage();

        // Only the first reason that applies is reported.
        if !ty.is_nameable() && !ty.is_error() {
            return error(None, "It is not a value that can be encoded.");
        }
        if self.is_linear(ty) {
            return error(
                Some(code::LINEAR_ESCAPES),
                "A linear value cannot leave the contract. Unwrap it first.",
            );
        }
        if flags.contains(TypeFlags::POINTER) && !by_pointer {
            return error(
                Some(code::POINTER_ENCODED),
                "A pointer means nothing outside its contract. Copy what it points to into memory.",
            );
        }
        if flags.contains(TypeFlags::TYPE_PARAMETER) {
            return error(
                Some(code::TYPE_PARAMETER_ENCODED),
                "A type parameter may stand for something without an encoding. Encode it in a function of a trait.",
            );
        }
        if flags.contains(TypeFlags::RECURSIVE_ENUM) {
            return error(
                Some(code::RECURSIVE_ENUM_IN_STORAGE),
                "A recursive enum has no encoding. Flatten it into an array first.",
            );
        }
        if flags.contains(TypeFlags::CYCLE) && !by_pointer {
            return error(
                None,
                "A recursive struct has no encoding; only a library can take one, as a storage pointer.",
            );
        }
        if flags.contains(TypeFlags::MAPPING) && !in_library {
            return error(
                None,
                "A mapping has no encoding; only internal and library functions can take one.",
            );
        }
        if flags.contains(TypeFlags::INTERNAL_FUNCTION) {
            return error(
                None,
                "An internal function means nothing outside its contract.",
            );
        }

        let expanded = self.properties(ty.innermost_aggregate()?).expanded;
        if (expanded.fields > MAX_ABI_FIELDS || expanded.depth > MAX_ABI_DEPTH) && !by_pointer {
            return error(
                Some(TOO_LARGE_FOR_ABI),
                "With all its structs spelt out, it is past the limit of 65,536 fields or of 255 structs deep.",
            );
        }
        None
    }

    /// Returns the reason why the type is too large for `location`, if it is.
    pub fn size_error(&self, ty: Ty<'a>, location: DataLocation) -> Option<&'static str> {
        if matches!(location, DataLocation::Storage { .. }) && self.has_part_without_layout(ty) {
            return Some("A part of it needs more slots than storage has.");
        }
        let inner = |outer: Ty<'a>| match *outer.unwrapped().kind() {
            TyKind::Array { ref element, .. } if matches!(**element, TyKind::Array { .. }) => {
                std::slice::from_ref(element)
            }
            TyKind::Struct(id, _) | TyKind::DataEnum(id) => self.fields(id),
            _ => &[],
        };
        let parts = self.large_parts(ty, inner);
        if !parts
            .into_iter()
            .any(|part| self.exceeds_limit(part, location))
        {
            return None;
        }
        Some(match location {
            DataLocation::Storage { .. } => "It needs more slots than storage has.",
            DataLocation::Memory | DataLocation::Code { .. } | DataLocation::Slice => {
                "It needs 4 GiB of memory or more."
            }
            DataLocation::Calldata => "It needs 4 GiB of calldata or more.",
        })
    }

    /// Whether the type, or a type behind its mappings and dynamic arrays, does not fit in storage
    /// even when it is packed.
    fn has_part_without_layout(&self, ty: Ty<'a>) -> bool {
        let overflows = |&part: &Ty<'a>| {
            self.storage_bound(part).is_none() && self.storage_slots(part) == U256::MAX
        };
        self.parts_of_at_least(ty, U256::MAX).iter().any(overflows)
    }

    /// Whether `ty` itself, apart from what it points to, is too large for `location`.
    fn exceeds_limit(&self, ty: Ty<'a>, location: DataLocation) -> bool {
        let words = match (*ty.unwrapped(), location) {
            (_, DataLocation::Storage { .. }) => return self.storage_bound(ty).is_none(),
            (
                TyKind::Array {
                    length: Some(_), ..
                },
                DataLocation::Memory | DataLocation::Code { .. },
            ) => self.memory_words(ty),
            (
                TyKind::Array {
                    element,
                    length: Some(length),
                    ..
                },
                DataLocation::Calldata,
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

    /// Returns the size in memory that solc's limit applies to: nested static arrays multiply, and
    /// a struct takes one word for each field.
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
            TyKind::Struct(id, _) | TyKind::DataEnum(id) => self.fields(id),
            _ => &[],
        };
        let mut parts = self.large_parts(ty, inner);
        parts.retain(|&part| self.storage_bound(part).is_none_or(|bound| bound >= slots));
        parts
    }

    /// Returns the distinct types that are large or hold something large, among `ty` and the types
    /// that `inner` reaches from it.
    fn large_parts(&self, ty: Ty<'a>, inner: impl Fn(Ty<'a>) -> &'a [Ty<'a>]) -> Vec<Ty<'a>> {
        let has_large_part = |part| self.type_flags(part).contains(TypeFlags::LARGE_PART);
        if ty.location().is_none() || !has_large_part(ty) {
            return Vec::new();
        }
        let mut parts = vec![ty];
        let mut seen = FxHashSet::from_iter([ty]);
        let mut next = 0;
        while let Some(&outer) = parts.get(next) {
            for &part in inner(outer) {
                let part = self.types.with_location(part, DataLocation::STORED);
                if has_large_part(part) && seen.insert(part) {
                    parts.push(part);
                }
            }
            next += 1;
        }
        parts
    }
}
