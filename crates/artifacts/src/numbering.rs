//! The numbers by which outputs name files and syntax nodes.

use ferrosol_source::{FileId, Sources};
use ferrosol_syntax::ast::NodeId;
use oxc_index::{IndexVec, index_vec};

/// As in solc, files are numbered in the order of their names, and nodes in the order of parsing.
#[derive(Debug)]
pub struct Numbering {
    by_name: Vec<FileId>,
    source_indices: IndexVec<FileId, u32>,
    /// The parser numbers each file's nodes on their own. This counts those of all earlier files.
    node_offsets: IndexVec<FileId, u64>,
}

impl Numbering {
    /// `sources` must be in solc's order of parsing. `last_nodes` has the highest node id of each
    /// file, in the same order.
    pub fn new(sources: &Sources<'_>, last_nodes: impl IntoIterator<Item = NodeId>) -> Numbering {
        let mut by_name: Vec<FileId> = sources.indices().collect();
        by_name.sort_unstable_by_key(|&file| sources[file].name);
        let mut source_indices = index_vec![0; sources.len()];
        for (file, index) in by_name.iter().copied().zip(0..) {
            source_indices[file] = index;
        }

        let mut node_offsets = IndexVec::new();
        let mut node_count = 0;
        for last in last_nodes {
            node_offsets.push(node_count);
            node_count += u64::from(last.0);
        }
        Numbering {
            by_name,
            source_indices,
            node_offsets,
        }
    }

    /// The number that stands for `file` in source maps and in `src` fields.
    pub fn source_index(&self, file: FileId) -> u32 {
        self.source_indices[file]
    }

    /// The files in the order of their source indices.
    pub fn files_by_name(&self) -> &[FileId] {
        &self.by_name
    }

    /// The id of a node in the AST output, which is unique across files.
    pub fn node_id(&self, file: FileId, node: NodeId) -> u64 {
        self.node_offsets[file] + u64::from(node.0)
    }
}
