//! The numbers by which outputs name files and syntax nodes.

use ferrosol_source::{FileId, Sources};
use ferrosol_syntax::ast::NodeId;
use oxc_index::{IndexVec, index_vec};

/// As in solc, files are numbered in the order of their names, and nodes in the order of parsing.
#[derive(Debug)]
pub struct Numbering {
    by_name: Vec<FileId>,
    source_indices: IndexVec<FileId, u32>,
    earlier_nodes: IndexVec<FileId, u64>,
}

impl Numbering {
    /// Files are in solc's order of parsing, and `last_nodes` holds the highest id of each.
    pub fn new(sources: &Sources<'_>, last_nodes: impl IntoIterator<Item = NodeId>) -> Numbering {
        let mut by_name: Vec<FileId> = sources.indices().collect();
        by_name.sort_unstable_by_key(|&file| sources[file].name);
        let mut source_indices = index_vec![0; sources.len()];
        for (file, index) in by_name.iter().copied().zip(0..) {
            source_indices[file] = index;
        }
        let before = |total: &mut u64, last: NodeId| {
            Some(std::mem::replace(total, *total + u64::from(last.0)))
        };
        Numbering {
            by_name,
            source_indices,
            earlier_nodes: last_nodes.into_iter().scan(0, before).collect(),
        }
    }

    /// The number that stands for `file` in source maps and in `src` fields.
    pub fn source_index(&self, file: FileId) -> u32 {
        self.source_indices[file]
    }

    /// The files in the order of their source indices.
    pub fn by_name(&self) -> &[FileId] {
        &self.by_name
    }

    /// The id of a node in the AST output.
    pub fn node(&self, file: FileId, node: NodeId) -> u64 {
        self.earlier_nodes[file] + u64::from(node.0)
    }
}
