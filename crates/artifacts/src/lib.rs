//! Compiler outputs in solc's shapes.
