// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;
pragma experimental next;

uint256 constant OVERFLOW = 0x11;
uint256 constant EMPTY_POP = 0x31;
uint256 constant OUT_OF_BOUNDS = 0x32;

/// Reverts with `Panic(reason)`, as the language's own checks do.
function panic(uint256 reason) pure {
    assembly ("memory-safe") {
        mstore(0, 0x4e487b71)
        mstore(32, reason)
        revert(28, 36)
    }
}
