//! Lowering of Solidity and Yul to the IR.
