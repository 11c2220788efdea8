//! What checking learns of each syntax node. It is recorded only for the AST output.

use ferrosol_source::{FileId, Span};
use ferrosol_syntax::ast::NodeId;
use oxc_index::IndexVec;

use super::yul::Suffix;
use crate::ty::Ty;

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Referent {
    Node(FileId, NodeId),
    /// Known by its name.
    Builtin,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Annotation<'a> {
    pub ty: Option<Ty<'a>>,
    pub referent: Option<Referent>,
    /// Of a name: its overloads. Of a function or a variable: what it overrides directly.
    pub related: &'a [Referent],
    /// Of something that is called: the types of the arguments.
    pub argument_types: Option<&'a [Ty<'a>]>,
    /// Of a binary operator: the type in which it computes.
    pub common_type: Option<Ty<'a>>,
    pub is_constant: bool,
    pub is_assignable: bool,
    pub is_assigned: bool,
}

/// A Solidity declaration that inline assembly names.
#[derive(Clone, Copy, Debug)]
pub struct AssemblyReference {
    pub span: Span,
    pub referent: Referent,
    pub suffix: Option<Suffix>,
}

/// Part of what is known of the nodes of one file.
#[derive(Default)]
pub(crate) struct Notes<'a> {
    pub nodes: Vec<(FileId, NodeId, Annotation<'a>)>,
    pub assembly: Vec<AssemblyReference>,
}

#[derive(Default)]
pub struct Annotations<'a> {
    nodes: IndexVec<FileId, Vec<Annotation<'a>>>,
    /// In the order of their spans.
    assembly: Vec<AssemblyReference>,
    /// The names that each file declares or imports, sorted.
    pub exports: IndexVec<FileId, Vec<(&'a str, Vec<Referent>)>>,
}

impl<'a> Annotations<'a> {
    pub(crate) fn new(
        node_counts: impl Iterator<Item = NodeId>,
        notes: impl IntoIterator<Item = Notes<'a>>,
    ) -> Self {
        let mut all = Annotations {
            nodes: node_counts
                .map(|last| vec![Annotation::default(); last.0 as usize + 1])
                .collect(),
            ..Annotations::default()
        };
        for Notes { nodes, assembly } in notes {
            for (file, id, new) in nodes {
                let old = &mut all.nodes[file][id.0 as usize];
                let related = if new.related.is_empty() {
                    old.related
                } else {
                    new.related
                };
                *old = Annotation {
                    ty: new.ty.or(old.ty),
                    referent: new.referent.or(old.referent),
                    related,
                    common_type: new.common_type.or(old.common_type),
                    ..new
                };
            }
            all.assembly.extend(assembly);
        }
        all.assembly
            .sort_unstable_by_key(|reference| reference.span);
        all
    }

    pub fn of(&self, file: FileId, id: NodeId) -> &Annotation<'a> {
        &self.nodes[file][id.0 as usize]
    }

    pub fn within_assembly(&self, block: Span) -> impl Iterator<Item = &AssemblyReference> {
        self.assembly[self
            .assembly
            .partition_point(|reference| reference.span < block)..]
            .iter()
            .take_while(move |reference| block.contains(reference.span))
    }
}
