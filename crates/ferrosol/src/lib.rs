//! A Solidity and Yul compiler.
