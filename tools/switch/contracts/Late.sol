// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

contract Late {
    function next(uint8 value) external pure returns (uint8) {
        return value + 1;
    }
}
