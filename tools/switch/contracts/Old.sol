// SPDX-License-Identifier: MIT
pragma solidity 0.7.6;

contract Old {
    // Only before 0.8 does this wrap around.
    function next(uint8 value) external pure returns (uint8) {
        return value + 1;
    }
}
