//! The override graph: which member of a contract overrides which members of its bases.
//!
//! Functions, modifiers and public state variables take part. **Needs:** the types of all
//! declarations, and that each base has a smaller id than the contracts that derive from it.
//!
//! # Building the graph
//!
//! Each member has a [key](OverrideKey), and members with equal keys override each other. A
//! contract passes on its own member for each key that it declares, and for each other key what it
//! has inherited. A member directly overrides all that its contract inherits under its key.
//!
//! # Ambiguity
//!
//! A contract that inherits several members under one key must usually override them. To decide,
//! [`Hierarchy::is_ambiguous`] looks at all paths from those members to the members that override
//! nothing. A member that lies on every such path is a *cut vertex*. All that a cut vertex
//! overrides is discarded, and so is the cut vertex itself if it has no body. The inheritance is
//! ambiguous if more than one member is left.
//!
//! ```text
//! interface I { function f() external; }
//! contract A is I { function f() public virtual {} }
//! abstract contract B is I {}
//! contract C is A, B {}
//!
//! C inherits A.f and, through B, I.f. The paths are A.f -> I.f and I.f alone.
//! I.f is on both and has no body, so it is discarded. Only A.f is left, and C is valid.
//! If I were a contract and I.f had a body, both would be left, and C would have to override f.
//! ```

use ferrosol_source::Span;
use ferrosol_syntax::ast::{FunctionKind, Mutability, NodeId, Override, Path, Visibility};
use indexmap::IndexMap;
use oxc_index::{IndexVec, define_index_type};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::CheckContext;
use crate::getters::{GetterSignature, getter_signature};
use crate::hir::{
    Annotation, ContractId, Declarations, Function, PartialAnnotations, Referent, Scope,
    VariableId, VariableKind,
};
use crate::names::Siblings;
use crate::ty::Ty;

define_index_type! {
    /// A node of the override graph.
    pub(super) struct MemberId = u32;
}

/// The number of an interned [`OverrideSignature`]. Members with equal keys override each other.
pub(super) type OverrideKey = usize;

type MemberList = SmallVec<[MemberId; 2]>;
type MembersByKey = IndexMap<OverrideKey, MemberList, FxBuildHasher>;

/// What decides whether one member overrides another.
#[derive(PartialEq, Eq, Hash)]
struct OverrideSignature<'a> {
    name: &'a str,
    /// A variable counts as a function: its getter.
    kind: FunctionKind,
    /// The types as a caller sees them. Empty for the kinds that cannot be overloaded.
    parameters: SmallVec<[Ty<'a>; 4]>,
}

/// A function, a modifier or a public variable. A variable is described by its getter.
pub(super) struct Overridable<'a> {
    pub key: OverrideKey,
    pub name: &'a str,
    pub span: Span,
    /// The contract that declares the member.
    pub contract: ContractId,
    node: NodeId,
    /// `None` for a variable.
    pub kind: Option<FunctionKind>,
    /// The `override` specifier, if one is written.
    pub specifier: Option<Override<'a>>,
    /// The parameters, which can shadow the names in the specifier.
    pub siblings: Siblings<'a>,
    pub visibility: Visibility,
    pub mutability: Mutability,
    pub parameters: &'a [Ty<'a>],
    pub returns: &'a [Ty<'a>],
    pub is_virtual: bool,
    pub is_implemented: bool,
    /// The members that this one overrides directly: its edges in the graph.
    pub overridden: MemberList,
}

/// The override graph of all contracts.
#[derive(Default)]
pub(super) struct Hierarchy<'a> {
    pub members: IndexVec<MemberId, Overridable<'a>>,
    /// The members that each contract declares itself.
    own: IndexVec<ContractId, Vec<MemberId>>,
    /// For each contract, the members that its direct bases pass on under each key.
    pub inherited: IndexVec<ContractId, MembersByKey>,
}

impl<'a> Hierarchy<'a> {
    pub(super) fn new(declarations: &Declarations<'a>) -> Hierarchy<'a> {
        let mut hierarchy = Hierarchy::default();
        let expected_count = declarations.functions.len();
        hierarchy
            .members
            .reserve(expected_count + declarations.variables.len());
        let mut keys = FxHashMap::with_capacity_and_hasher(expected_count, FxBuildHasher);
        for (id, contract) in declarations.contracts.iter_enumerated() {
            let inherited = hierarchy.collect_inherited(&contract.bases);
            let mut own = Vec::with_capacity(contract.functions.len());
            for mut member in declared_members(declarations, id) {
                let unused_key = keys.len();
                member.key = *keys
                    .entry(member.signature(declarations))
                    .or_insert(unused_key);
                member.overridden = inherited.get(&member.key).cloned().unwrap_or_default();
                own.push(hierarchy.members.push(member));
            }
            hierarchy.own.push(own);
            hierarchy.inherited.push(inherited);
        }
        hierarchy
    }

    /// What `bases` pass on, with each member listed once.
    fn collect_inherited(&self, bases: &[ContractId]) -> MembersByKey {
        let mut inherited = MembersByKey::default();
        let mut add = |key, member| {
            let members = inherited.entry(key).or_default();
            if !members.contains(&member) {
                members.push(member);
            }
        };
        for &base in bases {
            // If a base declares a member twice, which is an error, only the first counts.
            let mut overridden_in_base = FxHashSet::default();
            for &member in &self.own[base] {
                let key = self.members[member].key;
                if overridden_in_base.insert(key) {
                    add(key, member);
                }
            }
            for (&key, members) in &self.inherited[base] {
                if overridden_in_base.contains(&key) {
                    continue;
                }
                for &member in members {
                    add(key, member);
                }
            }
        }
        inherited
    }

    /// The members that a contract declares itself: functions and modifiers, and then variables.
    pub(super) fn own_members(&self, id: ContractId) -> impl Iterator<Item = &Overridable<'a>> {
        self.own[id].iter().map(|&member| &self.members[member])
    }

    /// The keys of the members that a contract declares itself.
    pub(super) fn own_keys(&self, id: ContractId) -> FxHashSet<OverrideKey> {
        self.own_members(id).map(|member| member.key).collect()
    }

    /// The first member of a contract or its bases whose key has no implementation in any of them.
    pub(super) fn find_unimplemented(
        &self,
        declarations: &Declarations,
        id: ContractId,
    ) -> Option<MemberId> {
        let linearization = &declarations.contracts[id].linearization;
        let implemented: FxHashSet<OverrideKey> = linearization
            .iter()
            .flat_map(|&contract| self.own_members(contract))
            .filter(|member| member.is_implemented)
            .map(|member| member.key)
            .collect();
        linearization
            .iter()
            .flat_map(|&contract| &self.own[contract])
            .copied()
            .find(|&member| !implemented.contains(&self.members[member].key))
    }

    /// Whether a contract that inherits all of `members` under one key has to override them.
    pub(super) fn is_ambiguous(&self, members: &[MemberId]) -> bool {
        let mut remaining = members.to_vec();
        for vertex in self.reachable(members, None) {
            if !self.is_cut_vertex(members, vertex) {
                continue;
            }
            let cut = &self.members[vertex];
            let overridden = self.reachable(&cut.overridden, None);
            remaining.retain(|member| !overridden.contains(member));
            if !cut.is_implemented {
                remaining.retain(|&member| member != vertex);
            }
        }
        remaining.len() > 1
    }

    /// Whether every path from `start` to a member that overrides nothing passes through `vertex`.
    fn is_cut_vertex(&self, start: &[MemberId], vertex: MemberId) -> bool {
        self.reachable(start, Some(vertex))
            .iter()
            .all(|&member| !self.members[member].overridden.is_empty())
    }

    /// The members of `start` and all that they override, in the graph without `removed`.
    fn reachable(&self, start: &[MemberId], removed: Option<MemberId>) -> Vec<MemberId> {
        let mut reached = Vec::new();
        let mut worklist = start.to_vec();
        while let Some(member) = worklist.pop() {
            if Some(member) != removed && !reached.contains(&member) {
                reached.push(member);
                worklist.extend(&self.members[member].overridden);
            }
        }
        reached
    }

    /// The annotations for the AST output: what each member overrides, and the first member that
    /// each contract leaves unimplemented.
    pub(super) fn annotate(&self, context: CheckContext<'_, 'a>) -> PartialAnnotations<'a> {
        let declarations = context.declarations;
        let arena = context.arena.get();
        let referent_of = |&id: &MemberId| {
            let member = &self.members[id];
            Referent::Node(member.span.file, member.node)
        };
        let relate_to = |members: &[MemberId]| {
            &*arena.alloc(Annotation {
                related: arena.alloc_slice_fill_iter(members.iter().map(referent_of)),
                ..Annotation::default()
            })
        };

        let mut notes = PartialAnnotations::default();
        for member in &self.members {
            if member.overridden.is_empty() {
                continue;
            }
            let file = member.span.file;
            notes
                .nodes
                .push((file, member.node, relate_to(&member.overridden)));
        }
        for (id, contract) in declarations.contracts.iter_enumerated() {
            let annotation = relate_to(self.find_unimplemented(declarations, id).as_slice());
            notes
                .nodes
                .push((contract.file, contract.syntax.id, annotation));
        }
        notes
    }
}

/// The members that a contract declares. Their keys and edges are not filled in yet.
fn declared_members<'a>(
    declarations: &Declarations<'a>,
    id: ContractId,
) -> impl Iterator<Item = Overridable<'a>> {
    let contract = &declarations.contracts[id];
    let functions = contract
        .functions
        .iter()
        .map(|&function| &declarations.functions[function])
        .filter(|function| function.kind != FunctionKind::Constructor)
        .map(move |function| Overridable::of_function(function, id));
    let variables = contract
        .variables
        .iter()
        .filter(|&&variable| declarations.variables[variable].visibility == Visibility::Public)
        .map(move |&variable| Overridable::of_variable(declarations, variable, id));
    functions.chain(variables)
}

impl<'a> Overridable<'a> {
    fn of_function(function: &Function<'a>, contract: ContractId) -> Self {
        Overridable {
            key: 0,
            name: function.name,
            span: function.syntax.span,
            contract,
            node: function.syntax.id,
            kind: Some(function.kind),
            specifier: function.syntax.overrides,
            siblings: Siblings::of_function(function.syntax),
            visibility: function.visibility,
            mutability: function.mutability,
            parameters: function.parameters,
            returns: function.returns,
            is_virtual: function.is_virtual,
            is_implemented: function.syntax.body.is_some(),
            overridden: MemberList::new(),
        }
    }

    fn of_variable(declarations: &Declarations<'a>, id: VariableId, contract: ContractId) -> Self {
        let variable = &declarations.variables[id];
        let GetterSignature {
            parameters,
            returns,
        } = getter_signature(declarations, id);
        Overridable {
            key: 0,
            name: variable.name,
            span: variable.syntax.span,
            contract,
            node: variable.syntax.id,
            kind: None,
            specifier: variable.syntax.overrides,
            siblings: Siblings::NONE,
            visibility: Visibility::External,
            mutability: match variable.kind {
                VariableKind::Constant => Mutability::Pure,
                _ => Mutability::View,
            },
            parameters,
            returns,
            is_virtual: false,
            is_implemented: true,
            overridden: MemberList::new(),
        }
    }

    fn signature(&self, declarations: &Declarations<'a>) -> OverrideSignature<'a> {
        let kind = self.kind.unwrap_or(FunctionKind::Function);
        let compared = match kind {
            FunctionKind::Function => self.parameters,
            _ => &[],
        };
        OverrideSignature {
            name: self.name,
            kind,
            parameters: compared
                .iter()
                .map(|&ty| declarations.external_view(ty))
                .collect(),
        }
    }

    pub(super) fn is_variable(&self) -> bool {
        self.kind.is_none()
    }

    pub(super) fn is_modifier(&self) -> bool {
        self.kind == Some(FunctionKind::Modifier)
    }

    pub(super) fn is_function(&self) -> bool {
        !self.is_variable() && !self.is_modifier()
    }

    /// The scope in which the member is declared.
    pub(super) fn scope(&self) -> Scope {
        Scope {
            file: self.span.file,
            contract: Some(self.contract),
        }
    }

    /// The names in `override(A, B)`.
    pub(super) fn listed_bases(&self) -> &'a [Path<'a>] {
        self.specifier.map_or(&[], |specifier| specifier.bases)
    }
}
