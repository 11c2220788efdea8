//! What overrides what, and whether it may. Functions, modifiers and public variables take part.

use ferrosol_source::{Phase, Span, code};
use ferrosol_syntax::ast::{ContractKind, FunctionKind, Mutability, NodeId, Override, Visibility};
use ferrosol_target::Release;
use indexmap::IndexMap;
use oxc_index::{IndexVec, define_index_type};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::Context;
use crate::getters::getter_signature;
use crate::hir::{Annotation, ContractId, Declarations, Notes, Referent, Scope, VariableKind};
use crate::names::{Siblings, Symbol};
use crate::report::Reporter;
use crate::ty::Ty;

define_index_type! { struct MemberId = u32; }

/// Members with equal keys override each other.
type Key = usize;
type Members = SmallVec<[MemberId; 2]>;

struct Member<'a> {
    key: Key,
    name: &'a str,
    span: Span,
    contract: ContractId,
    node: NodeId,
    /// `None` for a variable.
    kind: Option<FunctionKind>,
    overrides: Option<Override<'a>>,
    siblings: Siblings<'a>,
    visibility: Visibility,
    mutability: Mutability,
    parameters: &'a [Ty<'a>],
    returns: &'a [Ty<'a>],
    is_virtual: bool,
    is_implemented: bool,
    /// What it overrides directly.
    bases: Members,
}

pub(super) struct Hierarchy<'a> {
    members: IndexVec<MemberId, Member<'a>>,
    own: IndexVec<ContractId, Vec<MemberId>>,
    /// For each contract, the members that its direct bases offer under each key.
    inherited: IndexVec<ContractId, IndexMap<Key, Members, FxBuildHasher>>,
}

impl<'a> Hierarchy<'a> {
    pub(super) fn new(declarations: &Declarations<'a>) -> Hierarchy<'a> {
        let mut hierarchy = Hierarchy {
            members: IndexVec::new(),
            own: IndexVec::new(),
            inherited: IndexVec::new(),
        };
        let mut keys = FxHashMap::default();
        for (id, contract) in declarations.contracts.iter_enumerated() {
            let mut inherited: IndexMap<Key, Members, _> = IndexMap::default();
            for &base in &contract.bases {
                let own = hierarchy.own[base]
                    .iter()
                    .map(|&member| (hierarchy.members[member].key, member));
                let hidden: FxHashSet<Key> = own.clone().map(|own| own.0).collect();
                let passed_on = hierarchy.inherited[base]
                    .iter()
                    .filter(|(key, _)| !hidden.contains(key));
                for (key, member) in
                    own.chain(passed_on.flat_map(|(&key, members)| {
                        members.iter().map(move |&member| (key, member))
                    }))
                {
                    let offered = inherited.entry(key).or_default();
                    offered.extend((!offered.contains(&member)).then_some(member));
                }
            }
            let own = members_of(declarations, id).map(|mut member| {
                let kind = member.kind.unwrap_or(FunctionKind::Function);
                let compared = if kind == FunctionKind::Function {
                    member.parameters
                } else {
                    &[]
                };
                let parameters: SmallVec<[Ty; 4]> = compared
                    .iter()
                    .map(|&ty| declarations.as_seen_outside(ty))
                    .collect();
                let next = keys.len();
                member.key = *keys.entry((member.name, kind, parameters)).or_insert(next);
                member.bases = inherited.get(&member.key).cloned().unwrap_or_default();
                hierarchy.members.push(member)
            });
            let own = own.collect();
            hierarchy.own.push(own);
            hierarchy.inherited.push(inherited);
        }
        hierarchy
    }

    pub(super) fn check(&self, context: Context<'_, 'a>, id: ContractId, report: &mut Reporter) {
        let declarations = context.declarations;
        let contract = &declarations.contracts[id];
        let inherited = || {
            self.inherited[id]
                .values()
                .map(|members| &self.members[members[0]])
        };
        let modifiers: FxHashSet<&str> = inherited()
            .filter(|it| it.is_modifier())
            .map(|it| it.name)
            .collect();
        for member in self.own[id].iter().map(|&member| &self.members[member]) {
            let changes_kind = match member.is_modifier() {
                true => inherited().any(|other| other.name == member.name && !other.is_modifier()),
                false => modifiers.contains(member.name),
            };
            if changes_kind {
                let code = member.kind.map_or(code::VARIABLE_OVERRIDES_MODIFIER, |_| {
                    if member.is_modifier() {
                        code::MODIFIER_OVERRIDES_FUNCTION
                    } else {
                        code::FUNCTION_OVERRIDES_MODIFIER
                    }
                });
                report.type_error(
                    code,
                    member.span,
                    "A modifier overrides, and is overridden by, a modifier only.",
                );
            }
            for &base in member.bases.iter() {
                check_pair(declarations, member, &self.members[base], report);
            }
            self.check_list(context, member, report);
        }
        for variable in contract
            .variables
            .iter()
            .map(|&id| &declarations.variables[id])
        {
            if variable.visibility != Visibility::Public && variable.syntax.overrides.is_some() {
                report.type_error(
                    code::OVERRIDE_ON_NON_PUBLIC_VARIABLE,
                    variable.syntax.span,
                    "Only a public state variable can override.",
                );
            }
        }

        let own_keys: FxHashSet<Key> = self.own[id]
            .iter()
            .map(|&member| self.members[member].key)
            .collect();
        for (_, members) in self.inherited[id]
            .iter()
            .filter(|(key, members)| members.len() > 1 && !own_keys.contains(key))
        {
            if self.is_ambiguous(members) {
                let name = self.members[members[0]].name;
                report.type_error(
                    code::AMBIGUOUS_INHERITED_MEMBER,
                    contract.syntax.span,
                    format!("Several bases define `{name}`. Override it here."),
                );
            }
        }
        if contract.kind == ContractKind::Contract && !contract.syntax.is_abstract {
            self.check_implemented(declarations, id, report);
        }
    }

    /// What each member overrides, what its `override(..)` names, and what each contract lacks.
    pub(super) fn notes(&self, context: Context<'_, 'a>) -> Notes<'a> {
        let declarations = context.declarations;
        let arena = context.arena.get();
        let mut notes = Notes::default();
        let relate = |members: &[MemberId]| Annotation {
            related: arena.alloc_slice_fill_iter(
                members
                    .iter()
                    .map(|&id| Referent::Node(self.members[id].span.file, self.members[id].node)),
            ),
            ..Annotation::default()
        };
        for member in self
            .members
            .iter()
            .filter(|member| !member.bases.is_empty())
        {
            let scope = Scope {
                file: member.span.file,
                contract: Some(member.contract),
            };
            notes
                .nodes
                .push((scope.file, member.node, relate(&member.bases)));
            for path in member.overrides.iter().flat_map(|list| list.bases) {
                let referent = context
                    .names
                    .path(declarations, scope, path.segments)
                    .and_then(|base| declarations.referent(base));
                notes.nodes.push((
                    scope.file,
                    path.id,
                    Annotation {
                        referent,
                        ..Annotation::default()
                    },
                ));
            }
        }
        for (id, contract) in declarations.contracts.iter_enumerated() {
            notes.nodes.push((
                contract.file,
                contract.syntax.id,
                relate(self.unimplemented(declarations, id).as_slice()),
            ));
        }
        notes
    }

    /// The first member of a contract or its bases that has no implementation.
    fn unimplemented(&self, declarations: &Declarations, id: ContractId) -> Option<MemberId> {
        let all = || {
            declarations.contracts[id]
                .linearization
                .iter()
                .flat_map(|&base| &self.own[base])
                .copied()
        };
        let implemented: FxHashSet<Key> = all()
            .map(|id| &self.members[id])
            .filter(|it| it.is_implemented)
            .map(|it| it.key)
            .collect();
        all().find(|&id| !implemented.contains(&self.members[id].key))
    }

    fn check_implemented(
        &self,
        declarations: &Declarations,
        id: ContractId,
        report: &mut Reporter,
    ) {
        let contract = &declarations.contracts[id];
        if let Some(missing) = self
            .unimplemented(declarations, id)
            .map(|id| &self.members[id])
        {
            let message = format!(
                "`{}` has no implementation. Give it one, or mark the contract `abstract`.",
                missing.name
            );
            report
                .type_error(
                    code::CONTRACT_MUST_BE_ABSTRACT,
                    contract.syntax.span,
                    message,
                )
                .note(missing.span, "It is declared here.");
        }
    }

    /// `override(A, B)` names exactly the bases that are overridden, if there are several.
    fn check_list(&self, context: Context<'_, 'a>, member: &Member<'a>, report: &mut Reporter) {
        let declarations = context.declarations;
        let scope = Scope {
            file: member.span.file,
            contract: Some(member.contract),
        };
        let mut named = Vec::new();
        for path in member.overrides.iter().flat_map(|list| list.bases) {
            match context
                .names
                .path_among(declarations, scope, member.siblings, path.segments)
            {
                Some(Symbol::Contract(base)) if declarations.names_library(base) => {
                    report
                        .type_error(code::LIBRARY_AS_TYPE, path.span, "A library is not a base.")
                        .during(Phase::DeclarationTypes);
                }
                Some(Symbol::Contract(base)) if named.contains(&base) => {
                    _ = report.type_error(
                        code::DUPLICATE_IN_OVERRIDE_LIST,
                        path.span,
                        "This base is named twice.",
                    )
                }
                Some(Symbol::Contract(base)) => named.push(base),
                Some(_) => {
                    _ = report
                        .type_error(
                            code::OVERRIDE_LIST_NOT_CONTRACT,
                            path.span,
                            "This is not a contract.",
                        )
                        .during(Phase::PostTypeCheck)
                }
                None => {
                    report
                        .declaration_error(
                            code::PATH_NOT_FOUND_OR_AMBIGUOUS,
                            path.span,
                            "No single declaration has this name.",
                        )
                        .during(Phase::ResolveNames)
                        .fatal();
                }
            }
        }
        let expected: Vec<ContractId> = member
            .bases
            .iter()
            .map(|&base| self.members[base].contract)
            .collect();
        let span = member.overrides.map_or(member.span, |list| list.span);
        if member.overrides.is_some() && expected.is_empty() {
            report.type_error(
                code::OVERRIDES_NOTHING,
                span,
                "No base has anything for this to override. Remove `override`.",
            );
        }
        let wanted = || {
            expected
                .iter()
                .map(|&id| declarations.contracts[id].name)
                .collect::<Vec<_>>()
                .join(", ")
        };
        if expected.len() > 1 && expected.iter().any(|base| !named.contains(base)) {
            report.type_error(
                code::OVERRIDE_LIST_INCOMPLETE,
                span,
                format!("Name every overridden base: `override({})`.", wanted()),
            );
        }
        if named.iter().any(|base| !expected.contains(base)) {
            report.type_error(
                code::OVERRIDE_LIST_EXCESS,
                span,
                format!("Name only the overridden bases: `override({})`.", wanted()),
            );
        }
    }

    /// Whether more than one of `members` is left without those that one of them has already overridden on every path.
    fn is_ambiguous(&self, members: &[MemberId]) -> bool {
        let mut left = members.to_vec();
        for cut in self.reached(members, None) {
            let bypassed = self
                .reached(members, Some(cut))
                .iter()
                .any(|&other| self.members[other].bases.is_empty());
            if !bypassed {
                let below = self.reached(&self.members[cut].bases, None);
                left.retain(|member| {
                    !below.contains(member) && (*member != cut || self.members[cut].is_implemented)
                });
            }
        }
        left.len() > 1
    }

    /// `start` and all that it overrides, by paths that do not pass `without`.
    fn reached(&self, start: &[MemberId], without: Option<MemberId>) -> Vec<MemberId> {
        let mut reached = Vec::new();
        let mut pending = start.to_vec();
        while let Some(member) = pending.pop() {
            if Some(member) != without && !reached.contains(&member) {
                reached.push(member);
                pending.extend(&self.members[member].bases);
            }
        }
        reached
    }
}

impl Member<'_> {
    fn is_modifier(&self) -> bool {
        self.kind == Some(FunctionKind::Modifier)
    }
}

fn members_of<'a>(
    declarations: &Declarations<'a>,
    contract: ContractId,
) -> impl Iterator<Item = Member<'a>> {
    let own = &declarations.contracts[contract];
    let functions = own
        .functions
        .iter()
        .map(|&id| &declarations.functions[id])
        .filter(|it| it.kind != FunctionKind::Constructor);
    let functions = functions.map(move |it| Member {
        key: 0,
        name: it.name,
        span: it.syntax.span,
        contract,
        node: it.syntax.id,
        kind: Some(it.kind),
        overrides: it.syntax.overrides,
        siblings: Siblings::of_function(it.syntax),
        visibility: it.visibility,
        mutability: it.mutability,
        parameters: it.parameters,
        returns: it.returns,
        is_virtual: it.is_virtual,
        is_implemented: it.syntax.body.is_some(),
        bases: Members::new(),
    });
    let variables = own
        .variables
        .iter()
        .filter(|&&id| declarations.variables[id].visibility == Visibility::Public);
    functions.chain(variables.map(move |&id| {
        let it = &declarations.variables[id];
        let (parameters, returns) = getter_signature(declarations, id);
        Member {
            key: 0,
            name: it.name,
            span: it.syntax.span,
            contract,
            node: it.syntax.id,
            kind: None,
            overrides: it.syntax.overrides,
            siblings: Siblings::NONE,
            visibility: Visibility::External,
            mutability: if it.kind == VariableKind::Constant {
                Mutability::Pure
            } else {
                Mutability::View
            },
            parameters,
            returns,
            is_virtual: false,
            is_implemented: true,
            bases: Members::new(),
        }
    }))
}

fn check_pair<'a>(
    declarations: &Declarations<'a>,
    new: &Member<'a>,
    old: &Member<'a>,
    report: &mut Reporter,
) {
    if old.kind.is_none() {
        report
            .type_error(
                code::PUBLIC_VARIABLE_OVERRIDDEN,
                old.span,
                "A public state variable cannot be overridden.",
            )
            .note(new.span, "It is overridden here.");
    } else if !old.is_virtual {
        report
            .type_error(
                code::OVERRIDDEN_NOT_VIRTUAL,
                old.span,
                "Mark this `virtual` so that it can be overridden.",
            )
            .note(new.span, "It is overridden here.");
    }
    let old_is_function = old.kind.is_some() && !old.is_modifier();
    let from_interface =
        old_is_function && declarations.contracts[old.contract].kind == ContractKind::Interface;
    // A file in the next language has the rules of the latest release.
    let release = if declarations.units[new.span.file].syntax.is_next {
        Release::LATEST
    } else {
        declarations.release
    };
    let needs_keyword = !from_interface || release < Release(8);
    let widens = (old.visibility, new.visibility) == (Visibility::External, Visibility::Public);
    let compares_types = old_is_function
        && !matches!(
            new.kind,
            Some(FunctionKind::Fallback | FunctionKind::Receive)
        );
    let returns_differ = compares_types && !declarations.same_outside(new.returns, old.returns);
    let compares_locations = compares_types
        && !returns_differ
        && new.kind.is_some()
        && old.visibility != Visibility::External
        && release >= Release(14);
    let loosens = new.mutability > old.mutability
        || (old.mutability == Mutability::Payable && new.mutability != old.mutability);
    let rules = [
        (
            new.is_modifier() && new.parameters != old.parameters,
            code::OVERRIDE_CHANGES_MODIFIER_PARAMETERS,
            "An override keeps the modifier's parameters.",
        ),
        (
            new.overrides.is_none() && needs_keyword,
            code::OVERRIDE_SPECIFIER_MISSING,
            "This overrides something in a base. Mark it `override`.",
        ),
        (
            new.kind.is_none() && old.visibility != Visibility::External,
            code::VARIABLE_OVERRIDES_NON_EXTERNAL,
            "A variable overrides only an external function.",
        ),
        (
            new.kind.is_some() && new.visibility != old.visibility && !widens,
            code::OVERRIDE_CHANGES_VISIBILITY,
            "An override keeps the visibility.",
        ),
        (
            returns_differ,
            code::OVERRIDE_CHANGES_RESULTS,
            "An override keeps the result types.",
        ),
        (
            compares_locations && new.parameters != old.parameters,
            code::OVERRIDE_CHANGES_PARAMETER_LOCATION,
            "An override keeps the parameters' data locations.",
        ),
        (
            compares_locations && new.returns != old.returns,
            code::OVERRIDE_CHANGES_RESULT_LOCATION,
            "An override keeps the results' data locations.",
        ),
        (
            old_is_function && loosens,
            code::OVERRIDE_CHANGES_MUTABILITY,
            "An override may only tighten mutability, and keeps `payable`.",
        ),
        (
            old.is_implemented && !new.is_implemented,
            code::OVERRIDE_WITHOUT_BODY,
            "An override of something implemented needs a body.",
        ),
    ];
    for (_, code, message) in rules.into_iter().filter(|rule| rule.0) {
        report
            .type_error(code, new.span, message)
            .note(old.span, "The overridden declaration is here.");
    }
}
