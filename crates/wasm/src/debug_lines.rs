//! Debug information by which the instructions that LLVM generates are traced back to IR blocks.
//!
//! The blocks of all functions are numbered in order from one, and a block's number is presented
//! to LLVM as its source line. LLVM keeps lines through its passes and prints them in its assembly,
//! where `costs` reads them. Line zero is for code that belongs to no block.

use std::fmt::Write;

use ferrosol_ir::{Block, FuncId, Function};
use oxc_index::IndexVec;

/// The metadata nodes that describe the module as a whole.
const HEADER: &str = r#"!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "blocks", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
"#;

/// Metadata nodes from this number on come in pairs, one for each line: the line's location, and
/// the function that starts at the line, if one does.
const FIRST_LINE_NODE: usize = 10;

/// The lines of one function's blocks.
#[derive(Clone, Copy)]
pub(crate) struct FunctionLines {
    first_line: usize,
}

impl FunctionLines {
    /// For a function that comes after functions with `earlier_blocks` blocks in all.
    pub(crate) fn after(earlier_blocks: usize) -> FunctionLines {
        FunctionLines {
            first_line: earlier_blocks + 1,
        }
    }

    /// The number of the metadata node that describes the function.
    pub(crate) fn scope_node(self) -> usize {
        self.location_node(Block::ENTRY) + 1
    }

    /// The number of the metadata node that gives a block's line.
    pub(crate) fn location_node(self, block: Block) -> usize {
        FIRST_LINE_NODE + 2 * self.line(block)
    }

    fn line(self, block: Block) -> usize {
        self.first_line + block.index()
    }
}

/// Defines the metadata nodes for all functions and blocks of a module.
pub(crate) fn metadata(functions: &IndexVec<FuncId, Function>) -> String {
    let mut text = HEADER.to_owned();
    let mut earlier_blocks = 0;
    for function in functions {
        let lines = FunctionLines::after(earlier_blocks);
        let scope = lines.scope_node();
        let first = lines.first_line;
        _ = writeln!(
            text,
            "!{scope} = distinct !DISubprogram(name: \"f\", file: !1, line: {first}, \
             scopeLine: {first}, type: !3, spFlags: DISPFlagDefinition, unit: !0)"
        );
        for block in function.blocks.indices() {
            let node = lines.location_node(block);
            let line = lines.line(block);
            _ = writeln!(text, "!{node} = !DILocation(line: {line}, scope: !{scope})");
        }
        earlier_blocks += function.blocks.len();
    }
    text
}
