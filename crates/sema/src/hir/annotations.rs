//! What the checker learns about each syntax node. It is recorded only for the AST output.

use bumpalo_herd::Member;
use ferrosol_source::{FileId, Span};
use ferrosol_syntax::ast::NodeId;
use oxc_index::IndexVec;

use super::yul::Suffix;
use crate::ty::Ty;

/// The declaration that a name refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Referent {
    /// A declaration in the sources.
    Node(FileId, NodeId),
    /// A built-in, which the name itself identifies.
    Builtin,
}

/// The semantic information about one syntax node.
#[derive(Clone, Copy, Debug, Default)]
pub struct Annotation<'a> {
    /// The type of an expression, a type name or a declaration.
    pub ty: Option<Ty<'a>>,
    /// For a name, the declaration that it resolves to.
    pub referent: Option<Referent>,
    /// For a name, its overloads. For a function or a variable, what it overrides directly.
    pub related: &'a [Referent],
    /// For a callee, the types of the arguments.
    pub argument_types: Option<&'a [Ty<'a>]>,
    /// For a binary operator, the type in which it computes.
    pub common_type: Option<Ty<'a>>,
    /// Whether the expression is a compile-time constant.
    pub is_constant: bool,
    /// Whether the expression is an lvalue.
    pub is_assignable: bool,
    /// Whether the expression is the target of a write.
    pub is_assigned: bool,
}

impl<'a> Annotation<'a> {
    /// The annotation of a node about which nothing is known.
    pub const EMPTY: Annotation<'a> = Annotation {
        ty: None,
        referent: None,
        related: &[],
        argument_types: None,
        common_type: None,
        is_constant: false,
        is_assignable: false,
        is_assigned: false,
    };

    /// This annotation, with the gaps filled from an `earlier` one of the same node.
    fn completed_by(&self, earlier: &Annotation<'a>) -> Annotation<'a> {
        let related = if self.related.is_empty() {
            earlier.related
        } else {
            self.related
        };
        Annotation {
            ty: self.ty.or(earlier.ty),
            referent: self.referent.or(earlier.referent),
            related,
            common_type: self.common_type.or(earlier.common_type),
            ..*self
        }
    }
}

/// A Solidity declaration that inline assembly names.
#[derive(Clone, Copy, Debug)]
pub struct AssemblyReference {
    /// Where the assembly names it.
    pub span: Span,
    /// The declaration that is named.
    pub referent: Referent,
    /// The member after the name, as in `x.slot`.
    pub suffix: Option<Suffix>,
}

/// The annotations that one piece of checking has produced, before they are merged.
#[derive(Default)]
pub(crate) struct PartialAnnotations<'a> {
    /// A node may occur several times, with different fields filled in.
    pub nodes: Vec<(FileId, NodeId, &'a Annotation<'a>)>,
    /// The references from inline assembly, in any order.
    pub assembly: Vec<AssemblyReference>,
}

impl PartialAnnotations<'_> {
    pub(crate) fn is_empty(&self) -> bool {
        self.nodes.is_empty() && self.assembly.is_empty()
    }
}

/// The annotations of all files.
#[derive(Default)]
pub struct Annotations<'a> {
    /// For each file, indexed by [`NodeId`]. An annotation is large, so it stays in the arena.
    nodes: IndexVec<FileId, Vec<Option<&'a Annotation<'a>>>>,
    /// Sorted by span.
    assembly: Vec<AssemblyReference>,
    /// The names that each file declares or imports, sorted.
    pub exports: IndexVec<FileId, Vec<(&'a str, Vec<Referent>)>>,
}

impl<'a> Annotations<'a> {
    /// Merges partial annotations; a later one takes precedence. `last_nodes` yields the highest
    /// node id of each file.
    pub(crate) fn new(
        arena: &Member<'a>,
        last_nodes: impl Iterator<Item = NodeId>,
        notes: impl IntoIterator<Item = PartialAnnotations<'a>>,
    ) -> Self {
        let mut all = Annotations {
            nodes: last_nodes
                .map(|last| vec![None; last.0 as usize + 1])
                .collect(),
            ..Annotations::default()
        };
        for PartialAnnotations { nodes, assembly } in notes {
            for (file, id, new) in nodes {
                let known = &mut all.nodes[file][id.0 as usize];
                *known = match *known {
                    Some(earlier) => Some(arena.alloc(new.completed_by(earlier))),
                    None => Some(new),
                };
            }
            all.assembly.extend(assembly);
        }
        all.assembly
            .sort_unstable_by_key(|reference| reference.span);
        all
    }

    /// Returns the annotation of a node. It is empty if nothing was recorded.
    pub fn of(&self, file: FileId, id: NodeId) -> &'a Annotation<'a> {
        self.nodes[file][id.0 as usize].unwrap_or(&Annotation::EMPTY)
    }

    /// Returns the references within one assembly block, in source order.
    pub fn within_assembly(&self, block: Span) -> impl Iterator<Item = &AssemblyReference> {
        let first = self
            .assembly
            .partition_point(|reference| reference.span < block);
        self.assembly[first..]
            .iter()
            .take_while(move |reference| block.contains(reference.span))
    }
}
